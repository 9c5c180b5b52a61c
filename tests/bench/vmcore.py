"""From a dump and a URL to every task's backtrace, beside crash with its files on disk."""

import json
import re
import time
from pathlib import Path

from tests.bench import debian
from tests.bench.results import Results
from tests.bench.servers import PORT, URL, Running
from tests.support.cli import debian_crashes
from tests.support.programs import RELINFO, run
from tests.support.service.relay import Relay

KERNEL = "6.1", "amd64"
MEMORY = 256
WORK = "every backtrace of a dump"


def prepare() -> tuple[Path, Path, Path]:
    """The debug tree, and the folders of a dump and of one ten times as large."""
    package = debian_crashes.debug_package(*KERNEL)
    tree = debian.cached("guest-tree", lambda folder: run("dpkg-deb", "-x", package, folder))
    small, large = (debian_crashes.crashed(*KERNEL, memory=size) for size in [MEMORY, 10 * MEMORY])
    return tree, small, large


def measure(*command: str | Path, **options: object) -> tuple[float, float, str]:
    """Seconds, the most MB that were resident, and the output."""
    start = time.perf_counter()
    result = run("time", "-f", "%M", *command, **options)
    return time.perf_counter() - start, int(result.stderr.split()[-1]) * 1024 / 1e6, result.stdout


def ours(url: str, dump: Path) -> tuple[float, float]:
    seconds, megabytes, text = measure(RELINFO, "vmcore", "--all", "--json", "--server", url, dump)
    tasks = json.loads(text)["tasks"]
    assert len(tasks) > 50 and {task["end"] for task in tasks} == {"outermost"}
    return seconds, megabytes


def theirs(tree: Path, dump: Path) -> tuple[float, float]:
    """It is not asked for lines, nor given the modules' debuginfo."""
    vmlinux = next(tree.glob("usr/lib/debug/boot/vmlinux-*"))
    seconds, megabytes, text = measure("crash", "-s", vmlinux, dump, input="foreach bt\nquit\n")
    assert len(re.findall(r"(?m)^PID: ", text)) > 50, text
    return seconds, megabytes


def every_backtrace(results: Results) -> None:
    """The server has its indexes, and has been asked nothing."""
    tree, small, large = prepare()
    dump = small / "vmcore.elf"
    files = debian_crashes.debug_package(*KERNEL), small / "crasher.ko", large / "crasher.ko"
    with Running(True, "-F", *files) as server:
        server.wait_for_scan()
        server.wait_for_background()
        seconds, megabytes = ours(URL, dump)
        larger = ours(URL, large / "vmcore.elf")
        with Relay(PORT) as relay:
            ours(relay.url, dump)
    their_seconds, their_megabytes = theirs(tree, dump)
    on_disk = next(tree.glob("usr/lib/debug/boot/vmlinux-*")).stat().st_size

    for work, unit, own, who, other in [
        (WORK, "s", seconds, "crash", their_seconds),
        (f"{WORK}: memory", "MB", megabytes, "crash", their_megabytes),
        (f"{WORK}: downloaded", "MB", relay.passed / 1e6, "vmlinux", on_disk / 1e6),
        ("memory for a dump ten times as large", "MB", larger[1], "the small one", megabytes),
    ]:
        results.add(work, unit, "ours", own)
        results.add(work, unit, who, other)
