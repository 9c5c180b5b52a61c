import tempfile
from pathlib import Path

from tests.support.indexer.packages import (
    HardLink, Symlink, make_deb, make_rpm, make_source_rpm, make_zip, strip_cpio,
)

FILES = {
    "/a": b"hello",
    "/b": HardLink("/a"),
    "/c": b"",
    "/d/.build-id/ab/cdef.debug": Symlink("../../../a"),
}


def write(folder):
    provides = ["debuginfo(build-id) = 0123abcd"]
    make_rpm(folder / "plain", FILES, "none", provides=provides)
    make_rpm(folder / "zstd", FILES, "zstd")
    make_source_rpm(folder / "source", {"a.c": b"int a;", "a.patch": b"-"})
    make_deb(folder / "deb", FILES, "none", fields={"Source": "a (2)", "Build-Ids": "ab01\n cd02"})
    with tempfile.TemporaryDirectory() as scratch:
        stripped = strip_cpio(make_rpm(Path(scratch) / "rpm", FILES, "none"))
        (folder / "stripped").write_bytes(stripped.read_bytes())
        (folder / "zip").write_bytes(make_zip(Path(scratch) / "a.zip", FILES).read_bytes())
