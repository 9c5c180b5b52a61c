"""The store is a bounded cache: whatever happens to it, answers stay right."""

import functools
import os

import pytest

from tests.support.elf.copies import Copies
from tests.support.indexer.packages import make_tar
from tests.support.server.process import wait_until

LIMIT = 64 << 10


@pytest.fixture
def copies(module):
    return Copies(module(), 40)


@pytest.fixture
def serve(serve):
    """The search index would compete for the store."""
    return functools.partial(serve, "--disable-search")


def entries(server):
    return [path for path in server.store.rglob("*") if path.is_file()]


def extractions(server):
    return server.metrics()["relinfod_extractions_total"]


def test_the_scan_fills_the_store(serve, copies, tmp_path):
    server = serve(copies.pack(tmp_path / "a.tar.xz"))
    for number in range(copies.count):
        copies.check(server, number)
    assert extractions(server) == 0


@pytest.mark.parametrize("name", ["a.tar", "a.tar.xz", "a.tar.zst"])
def test_a_small_store_stays_within_its_bound(serve, copies, tmp_path, name):
    server = serve(f"--store-size={LIMIT}", copies.pack(tmp_path / name))
    for number in [*range(copies.count), 0, 20, 0]:
        copies.check(server, number)
        assert server.api("/status")["store"]["bytes"] <= LIMIT
    assert extractions(server) > 0
    server.stop()
    assert 0 < sum(path.stat().st_size for path in entries(server)) <= LIMIT


def test_a_file_larger_than_the_whole_store_is_served(serve, copies, tmp_path):
    server = serve("--store-size=1K", copies.pack(tmp_path / "a.tar.xz"))
    copies.check(server, 7)
    assert server.get(f"/linked/buildid/{copies.build_id(7)}/section/.debug_info").status == 200
    assert entries(server) == []


def test_a_deleted_store_is_refilled_with_neighbours(serve, copies, tmp_path):
    server = serve(copies.pack(tmp_path / "a.tar.xz"))
    server.delete_store()
    copies.check(server, 20)
    wait_until(lambda: len(entries(server)) == copies.count, "the neighbours")
    copies.check(server, 0)
    copies.check(server, 39)
    assert extractions(server) == 1


def test_scanning_does_not_evict_what_was_used(serve, module, copies, tmp_path):
    copies.pack(tmp_path / "a.tar")
    server = serve(f"--store-size={LIMIT}", tmp_path)
    copies.check(server, 0)
    Copies(module("hexagon"), 40).pack(tmp_path / "b.tar")
    server.rescan()
    copies.check(server, 0)
    assert extractions(server) == 0


def test_a_smaller_bound_after_a_restart_keeps_what_was_used(serve, copies, tmp_path):
    package = copies.pack(tmp_path / "a.tar")
    first = serve(package)
    copies.check(first, 3)
    first.stop()
    second = serve("--store-size=16K", package, state=first.state)
    assert sum(path.stat().st_size for path in entries(second)) <= 16 << 10
    copies.check(second, 3)
    assert extractions(second) == 0


def flip_a_bit(path, other):
    with path.open("r+b") as file:
        file.seek(100)
        byte = file.read(1)[0]
        file.seek(100)
        file.write(bytes([byte ^ 1]))


DAMAGE = {
    "bit": flip_a_bit,
    "truncated": lambda path, other: os.truncate(path, 200),
    "emptied": lambda path, other: os.truncate(path, 0),
    "swapped": lambda path, other: path.write_bytes(other),
}


@pytest.mark.parametrize("damage", DAMAGE)
@pytest.mark.parametrize("coding", ["identity", "zstd"])
def test_a_damaged_entry_is_made_again(serve, module, tmp_path, damage, coding):
    copies = Copies(module(), 2)
    server = serve(copies.pack(tmp_path / "a.tar"))
    first, second = entries(server)
    for path, other in [(first, second.read_bytes()), (second, first.read_bytes())]:
        DAMAGE[damage](path, other)
    copies.check(server, 0, coding)
    copies.check(server, 1, coding)
    assert server.metrics()["relinfod_store_damaged_total"] == 2


def test_the_plain_copy_of_a_large_file_is_whole(serve, module, tmp_path):
    contents = module().full.read_bytes() + bytes(range(251)) * 150_000
    server = serve(make_tar(tmp_path / "a.tar", {"/a.ko": contents}))
    response = server.get(f"/buildid/{module().build_id}/executable", {"Range": "bytes=1-"})
    assert response.status == 206 and response.body == contents[1:]
