"""What a running server holds of the memory and the disk, from /proc."""

import re
from contextlib import suppress
from pathlib import Path

from tests.support.programs import IS_SANITIZED


def memory(server, field):
    """VmRSS or VmHWM in bytes; but 0 under a sanitizer, which holds on to freed memory."""
    status = Path(f"/proc/{server.process.pid}/status").read_text()
    return int(re.search(rf"{field}:\s+(\d+)", status)[1]) * 1024 * (not IS_SANITIZED)


def unnamed_files(server, least_size):
    """The inodes of those that it has open."""
    found = set()
    for link in Path(f"/proc/{server.process.pid}/fd").iterdir():
        with suppress(FileNotFoundError):
            status = link.stat()
            if not status.st_nlink and status.st_size >= least_size:
                found.add(status.st_ino)
    return found
