"""A server's state with 100 indexed kernels: copies of vmlinux with other ids and releases.

As a program, it writes the package of the copy whose number a file holds.
"""

import hashlib
import shlex
import shutil
import sqlite3
import sys
import tarfile
from contextlib import closing
from pathlib import Path

from tests.bench import debian
from tests.bench.kernel import vmlinux
from tests.bench.servers import Running

COUNT = 100
INDEX_SUFFIX = "1d1d1d1d.raw"
TRAILER_SIZE = 64


def build_id(number: int) -> str:
    return hashlib.sha1(f"copy {number}".encode()).hexdigest()


def write_package(number: int) -> None:
    release = vmlinux().release.encode()
    data = bytearray(vmlinux().path.read_bytes())
    for old, new in [
        (bytes.fromhex(vmlinux().build_id), bytes.fromhex(build_id(number))),
        (b"Linux version " + release, b"Linux version " + b"6.%03d" % number + release[5:]),
    ]:
        # Both are in the loaded part, which comes first.
        place = -1
        while (place := data.find(old, place + 1, 64 << 20)) >= 0:
            data[place:place + len(old)] = new
    member = tarfile.TarInfo("vmlinux")
    member.size = len(data)
    sys.stdout.buffer.writelines([member.tobuf(), data, bytes(-len(data) % 512 + 1024)])


def arguments(state: Path, *options: str) -> list[str | Path]:
    command = ["env", f"XDG_CACHE_HOME={debian.CACHE.parent}", sys.executable, "-m", __spec__.name]
    return [f"-Z.copy={shlex.join(command)}", "--disable-search", *options, state / "packages"]


def _scan_copies(state: Path) -> None:
    (state / "packages").mkdir()
    for number in range(COUNT):
        (state / "packages" / f"{number}.copy").write_text(str(number))
    # Nothing fits in this store, so the scan writes nothing.
    with Running(True, *arguments(state, "--store-size=1"), state=state) as server:
        server.wait_for_scan()


def _digests(state: Path) -> dict[str, int]:
    query = "SELECT build_id, digest FROM elves JOIN members USING (package, number)"
    with closing(sqlite3.connect(state / "index")) as index:
        return {key.hex(): digest % 2**64 for key, digest in index.execute(query)}


def prepare() -> Path:
    state = debian.CACHE / "copies"
    if not (state / "scanned").exists():
        shutil.rmtree(state, ignore_errors=True)
        state.mkdir()
        _scan_copies(state)
        assert len(_digests(state)) == COUNT
        (state / "scanned").touch()
    return state


def with_indexes_of(indexed: Path) -> Path:
    """Gives each copy the indexes of the real vmlinux, as making them again only takes time."""
    state = prepare()
    store = state / "index.store/v1"
    shutil.rmtree(store, ignore_errors=True)
    real = f"{_digests(indexed)[vmlinux().build_id]:016x}"
    for path in indexed.rglob(f"{real}*{INDEX_SUFFIX}"):
        entry = bytearray(path.read_bytes())
        for digest in _digests(state).values():
            entry[-TRAILER_SIZE:8 - TRAILER_SIZE] = digest.to_bytes(8, "little")
            name = f"{digest:016x}{path.name[16:]}"
            (store / name[:2]).mkdir(parents=True, exist_ok=True)
            (store / name[:2] / name).write_bytes(entry)
    return state


if __name__ == "__main__":
    write_package(int(Path(sys.argv[1]).read_text()))
