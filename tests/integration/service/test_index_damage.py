"""Whatever happens to the index, it is noticed and mended, and nothing is a miss meanwhile."""

import os
import random
import shutil
import signal
import sqlite3
from contextlib import closing

import pytest

from tests.support.elf.copies import Copies
from tests.support.indexer.index_file import PAGE_SIZE, page_checksum
from tests.support.programs import relinfo
from tests.support.server.process import wait_until
from tests.support.service.listed import await_file

COUNT = 60


class Site:
    """Two packages and an upload."""

    def __init__(self, serve, copies, folder):
        self.copies, self.folder = copies, folder
        for number in range(2):
            copies.pack(folder / f"packages/{number}.tar", range(number, COUNT, 3))
        (folder / "tokens").write_text("write w\n")
        self.flags = ["--disable-search", "--upload-dir", folder / "uploads",
                      "--token-file", folder / "tokens", folder / "packages"]
        self.server = serve(*self.flags)
        upload = copies.pack(folder / "2.tar", range(2, COUNT, 3)).read_bytes()
        assert self.server.request("PUT", "/api/v1/packages/2.tar", upload,
                                   {"Authorization": "Bearer w"}).status == 201
        self.server.rescan()

    def check(self, server):
        for number in range(COUNT):
            path = f"/buildid/{self.copies.build_id(number)}/debuginfo"
            assert await_file(server, path) == self.copies.portable(number)
        wait_until(lambda: server.get("/healthz").status == 200, "health")


@pytest.fixture(scope="module")
def copies(module):
    return Copies(module(), COUNT)


@pytest.fixture
def site(serve, copies, tmp_path):
    return Site(serve, copies, tmp_path)


@pytest.fixture(scope="module")
def stopped_site(serve_shared, copies, tmp_path_factory):
    site = Site(serve_shared, copies, tmp_path_factory.mktemp("site"))
    site.server.stop()
    return site


def overwrite(path, offset, data):
    """As rot does, it leaves the file's time alone."""
    before = path.stat()
    with path.open("r+b") as file:
        file.seek(offset)
        file.write(data)
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))


def damage_at_random(path, seed):
    chance, contents = random.Random(seed), path.read_bytes()
    # Most of so small an index is room to grow.
    offset = chance.choice([at for at, byte in enumerate(contents) if byte])
    page = offset - offset % PAGE_SIZE
    other = chance.choice([at for at in range(0, len(contents), PAGE_SIZE) if at != page])
    overwrite(path, *[
        (offset, bytes([contents[offset] ^ 1 << chance.randrange(8)])),
        (offset, chance.randbytes(chance.randrange(4, 200))),
        (offset - offset % 512, bytes(512)),
        (page, contents[other:other + PAGE_SIZE]),
    ][seed % 4])


def seeds(quick):
    return [*range(quick), *(pytest.param(n, marks=pytest.mark.slow) for n in range(quick, 60))]


def check_rebuilding(serve, site, state, damage):
    shutil.copytree(site.server.state, state)
    damage(state / "index.sqlite")
    damaged = (state / "index.sqlite").read_bytes()
    server = serve(*site.flags, state=state, wait=False)
    site.check(server)
    wait_until(lambda: "the index is damaged" in server.log, "it to be noticed")
    site.check(server)
    assert [path.read_bytes() for path in state.glob("*.damaged-*[0-9]")] == [damaged]


@pytest.mark.parametrize("seed", seeds(4))
def test_random_damage_between_runs(serve, stopped_site, tmp_path, seed):
    check_rebuilding(serve, stopped_site, tmp_path / "s", lambda path: damage_at_random(path, seed))


DAMAGE = {
    "header": lambda path: overwrite(path, 0, b"\xa5" * 100),
    "room for checksums": lambda path: overwrite(path, 20, b"\0"),
    "format": lambda path: overwrite(path, 62, b"\1"),
    "application": lambda path: overwrite(path, 70, b"\1"),
    "truncated": lambda path: os.truncate(path, path.stat().st_size - 100),
}


@pytest.mark.parametrize("damage", DAMAGE)
def test_damage_to_what_the_file_says_it_is(serve, stopped_site, tmp_path, damage):
    check_rebuilding(serve, stopped_site, tmp_path / "s", DAMAGE[damage])


@pytest.mark.parametrize("seed", seeds(1))
def test_random_damage_under_the_server(site, seed):
    damage_at_random(site.server.index, 100 + seed)
    site.check(site.server)
    site.server.process.send_signal(signal.SIGUSR2)
    wait_until(lambda: "the index is damaged" in site.server.log, "it to be noticed")
    site.check(site.server)


def put_older_copy(site, put):
    """It lacks the upload, and half of the packages."""
    put(site.folder / "older/index.sqlite", site.server.index)


def put_junk(site):
    (site.folder / "junk").write_bytes(b"junk" * 5000)
    os.replace(site.folder / "junk", site.server.index)


def delete_all(site):
    for path in site.server.state.glob("index.sqlite*"):
        path.rename(site.folder / path.name)


MISHAPS = {
    "deleted": (lambda site: site.server.index.unlink(), "has been deleted"),
    "all deleted": (delete_all, "the index /"),
    "log deleted": (lambda site: os.unlink(f"{site.server.index}-wal"), "has lost its -wal"),
    "emptied": (lambda site: os.truncate(site.server.index, 0), "changed by another program"),
    "junk": (put_junk, "has been replaced"),
    "older": (lambda site: put_older_copy(site, os.replace), "has been replaced"),
    "older, in place": (lambda site: put_older_copy(site, shutil.copy), "changed by another"),
}


@pytest.mark.parametrize("mishap", MISHAPS)
def test_the_index_is_taken_from_under_the_server(serve, site, mishap):
    act, message = MISHAPS[mishap]
    if mishap.startswith("older"):
        serve(site.folder / "packages/0.tar", state=site.folder / "older").stop()
    server = site.server
    scans = server.api("/status")["scans_completed"]
    act(site)

    def is_mended():
        await_file(server, f"/buildid/{site.copies.build_id(2)}/debuginfo")
        status = server.get("/api/v1/status")
        return status.status == 200 and status.json()["scans_completed"] > scans

    wait_until(is_mended, "the scan")
    assert message in server.log
    site.check(server)
    server.stop()
    assert "0 read (0 B), 3 unchanged" in serve(*site.flags, state=server.state).log


def test_health_is_bad_while_the_index_cannot_be_mended(site):
    server, notes = site.server, site.folder / "notes"
    with closing(sqlite3.connect(notes)) as other:
        other.execute("CREATE TABLE notes (text)")
    contents = notes.read_bytes()
    notes.rename(server.index)
    wait_until(lambda: "some other program" in server.log, "it to be noticed")
    assert server.get("/healthz").status == 503
    assert server.get(f"/buildid/{site.copies.build_id(0)}/debuginfo").status == 503
    assert server.index.read_bytes() == contents
    server.index.unlink()
    site.check(server)
    assert server.log.count("some other program") == 1


def test_a_replica_is_unhealthy_until_it_gets_a_sound_snapshot(serve, stopped_site, tmp_path):
    index = tmp_path / "index.sqlite"
    relinfo("snapshot", stopped_site.server.index, "-o", index)
    overwrite(index, index.read_bytes().index(b"/m0.ko"), b"X")
    replica = serve("--passive", "--disable-search", state=tmp_path, wait=False)
    assert replica.get(f"/buildid/{stopped_site.copies.build_id(0)}/debuginfo").status == 503
    assert replica.get("/healthz").status == 503
    wait_until(lambda: "cannot rebuild it" in replica.log, "the log")
    relinfo("snapshot", stopped_site.server.index, "-o", index)
    stopped_site.check(replica)


def has_checksums(path):
    contents = path.read_bytes()
    pages = [contents[at:at + PAGE_SIZE] for at in range(0, len(contents), PAGE_SIZE)]
    return all(page[-4:] == page_checksum(page, number) for number, page in enumerate(pages, 1))


def test_an_index_without_checksums_gets_them_and_needs_no_scan(serve, stopped_site, tmp_path):
    index = tmp_path / "index.sqlite"
    uri = f"file:{stopped_site.server.index}?immutable=1"
    with closing(sqlite3.connect(uri, uri=True)) as old, closing(sqlite3.connect(index)) as new:
        new.executescript("\n".join(old.iterdump()))
        for name in "application_id", "user_version":
            new.execute(f"PRAGMA {name} = {old.execute(f'PRAGMA {name}').fetchone()[0]}")
    assert not has_checksums(index)
    server = serve(*stopped_site.flags, state=tmp_path)
    server.stop()
    assert "0 read (0 B), 3 unchanged" in server.log and has_checksums(index)


def test_a_snapshot_larger_than_the_cache_has_checksums(site):
    with closing(sqlite3.connect(site.server.index, timeout=60)) as index, index:
        index.execute("PRAGMA wal_autocheckpoint = 0")
        index.execute("INSERT INTO chunk_digests VALUES (1, zeroblob(24 << 20))")
    relinfo("snapshot", site.server.index, "-o", site.folder / "snapshot")
    assert has_checksums(site.folder / "snapshot")
