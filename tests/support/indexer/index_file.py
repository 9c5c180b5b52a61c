"""The file of an index that no server has open."""

import sqlite3
import zlib
from contextlib import closing, contextmanager

PAGE_SIZE = 4096


def page_checksum(page, number):
    return zlib.crc32(page[:-4], number).to_bytes(4, "big")


@contextmanager
def edited(path):
    """Yields a connection. Afterwards the pages get the checksums that a server would write."""
    with closing(sqlite3.connect(path)) as connection, connection:
        yield connection
    with path.open("r+b") as file:
        for number, page in enumerate(iter(lambda: file.read(PAGE_SIZE), b""), 1):
            file.seek(number * PAGE_SIZE - 4)
            file.write(page_checksum(page, number))
