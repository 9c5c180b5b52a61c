"""Crashes, full disks, damaged indexes and changing packages: no wrong answer, nothing lost."""

import http.client
import os
import random
import re
import shutil
import signal
import socket
import sqlite3
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from pathlib import Path

import pytest

from tests.support.elf.copies import Copies
from tests.support.indexer.index_file import edited
from tests.support.indexer.packages import make_tar
from tests.support.programs import RELINFO, RELINFOD, run
from tests.support.server.process import wait_until
from tests.support.service.stalling import stalled_fetch

KEPT_FILES = re.compile(r"index\.sqlite(-wal|-shm|\.lock)?|log-\d+|[0-9a-f]{64}\.(zst|raw)")


def refused_start(index, *flags):
    command = [RELINFOD, "-d", index, "-p0", "--listen-address=127.0.0.1", *flags]
    result = run(*command, check=False, timeout=60)
    assert result.returncode == 1
    return result.stderr


@pytest.mark.parametrize("rounds", [12, pytest.param(300, marks=pytest.mark.slow)])
@pytest.mark.timeout(1800)
def test_kill_9_during_scans_evictions_and_uploads(serve, module, tmp_path, rounds):
    chance = random.Random(9)
    per_package = 20
    copies = Copies(module(), 2 * per_package * rounds)
    (tmp_path / "tokens").write_text("write w\n")
    uploads, scanned, state = tmp_path / "uploads", tmp_path / "packages", tmp_path / "state"
    flags = ["--store-size=96K", "--upload-dir", uploads, "--token-file", tmp_path / "tokens"]
    promised, sent = [], {}

    def work(server, name, numbers, asked):
        with suppress(OSError, http.client.HTTPException):
            headers = {"Authorization": "Bearer w"}
            if server.request("PUT", f"/api/v1/packages/{name}", sent[name], headers).status == 201:
                promised.extend(numbers)
            for number in asked:
                copies.check(server, number)

    for turn in range(rounds):
        numbers = range(2 * per_package * turn, 2 * per_package * (turn + 1))
        name = f"{turn}.tar.zst"
        copies.pack(scanned / name, numbers[:per_package])
        promised.extend(numbers[:per_package])
        sent[name] = copies.pack(tmp_path / name, numbers[per_package:]).read_bytes()

        server = serve(*flags, scanned, state=state, wait=False)
        with ThreadPoolExecutor(1) as pool:
            asked = chance.choices(promised, k=200)
            working = pool.submit(work, server, name, numbers[per_package:], asked)
            time.sleep(chance.random() ** 3 * 0.3)
            server.kill()
            working.result()

    server = serve(*flags, scanned, state=state)
    for number in promised:
        copies.check(server, number)
    assert server.api("/status")["counts"]["problems"] == 0
    assert "damaged" not in "".join(log.read_text() for log in state.glob("log-*"))
    assert all(path.read_bytes() == sent[path.name] for path in uploads.iterdir())
    files = [path.name for path in state.rglob("*") if path.is_file()]
    assert [name for name in files if not KEPT_FILES.fullmatch(name)] == []


def with_small_disk(disk, size):
    disk.mkdir()
    mount = f'mount -t tmpfs -o size={size} none "$0" && exec "$@"'
    return ["unshare", "-rm", "sh", "-c", mount, disk]


def fill(server, disk):
    """Returns the file to delete."""
    filler = Path(f"/proc/{server.process.pid}/root{disk}/filler")
    with pytest.raises(OSError), filler.open("wb", buffering=0) as file:
        while True:
            file.write(bytes(1 << 20))
    return filler


def test_a_full_disk_keeps_serving_and_recovers(serve, module, tmp_path):
    copies = Copies(module(), 20)
    packages, disk = tmp_path / "packages", tmp_path / "disk"
    copies.pack(packages / "old.tar", range(10))
    wrapper = with_small_disk(disk, "24m")
    server = serve("-d", disk / "index", "--startup-wait=0", packages, wrapper=wrapper)
    beside = ["nsenter", "-U", "-m", "--preserve-credentials", f"-t{server.process.pid}"]
    passive = serve("--passive", "-d", disk / "index", "--store", tmp_path / "store",
                    "--disable-search", wrapper=beside)
    snapshot = [*beside, RELINFO, "snapshot", disk / "index", "-o", tmp_path / "snapshot"]

    filler = fill(server, disk)
    copies.pack(packages / "new.tar", range(10, 20))
    server.rescan()
    for number in range(10):
        copies.check(server, number)
    assert server.get(f"/linked/buildid/{copies.build_id(0)}/debuginfo").status == 503
    for each in server, passive:
        assert each.get(f"/buildid/{copies.build_id(15)}/debuginfo").status == 503
    assert "a scan is held up" in run(*snapshot, check=False).stderr
    assert "full" in server.log

    filler.unlink()
    server.rescan()
    copies.check(server, 15)
    assert passive.get("/buildid/00aa/debuginfo").status == 404
    run(*snapshot)
    assert server.get(f"/linked/buildid/{copies.build_id(0)}/debuginfo").status == 200


@pytest.mark.parametrize("end", ["stop", "kill"])
def test_a_server_starts_on_a_full_disk(serve, module, tmp_path, end):
    copies = Copies(module(), 2)
    packages, disk = tmp_path / "packages", tmp_path / "disk"
    copies.pack(packages / "old.tar", [0])
    # It keeps the disk mounted from one run to the next.
    host = serve(wrapper=with_small_disk(disk, "24m"))
    wrapper = ["nsenter", "-U", "-m", "--preserve-credentials", f"-t{host.process.pid}"]
    flags = ["-d", disk / "index", "--startup-wait=0", packages]
    first = serve(*flags, wrapper=wrapper)
    types = first.api(f"/buildid/{copies.build_id(0)}/types")
    first.wait_for_scans(1)
    getattr(first, end)()
    Path(f"/proc/{host.process.pid}/root{disk}/index-shm").unlink(missing_ok=True)
    filler = fill(host, disk)
    copies.pack(packages / "new.tar", [1])

    server = serve(*flags, wrapper=wrapper, wait=False)
    copies.check(server, 0)
    wait_until(lambda: "scan done" in server.log and server.api("/status")["store"]["entries"] > 1,
               "the store to be listed")
    assert server.api(f"/buildid/{copies.build_id(0)}/types") == types
    assert server.get(f"/buildid/{copies.build_id(1)}/debuginfo").status == 503
    assert server.get("/healthz").status == 200 and "the disk of the index is full" in server.log

    filler.unlink()
    wait_until(lambda: "has room again" in server.log, "it to be noticed")
    server.rescan()
    copies.check(server, 1)
    run(*wrapper, RELINFO, "snapshot", disk / "index", "-o", tmp_path / "snapshot")


def test_a_package_that_a_full_store_held_up_is_no_miss(serve, module, tmp_path):
    """The index has room, and could record the failure; but clients remember a 404."""
    packages, disk = tmp_path / "packages", tmp_path / "disk"
    packages.mkdir()
    wrapper = with_small_disk(disk, "100m")
    server = serve("--store", disk, "--startup-wait=0", packages, wrapper=wrapper)
    filler = fill(server, disk)
    make_tar(packages / "a.tar.zst", {"/a.ko": module().full.read_bytes() + bytes(40 << 20)})
    server.rescan()
    assert server.get(f"/buildid/{module().build_id}/debuginfo").status == 503
    assert "No space left" in server.log

    filler.unlink()
    server.rescan()
    assert server.get(f"/buildid/{module().build_id}/debuginfo").status == 200


def test_a_package_too_large_for_the_disk_is_a_problem_and_holds_up_no_miss(serve, tmp_path):
    package, disk = tmp_path / "a.tar.zst", tmp_path / "disk"
    make_tar(package, {"/a.ko": b"\x7fELF" + bytes(40 << 20)})
    server = serve("--store", disk, package, wrapper=with_small_disk(disk, "20m"))
    assert "No space left" in server.api("/problems")["items"][0]["reason"]
    assert server.get("/buildid/00aa/debuginfo").status == 404


def test_a_passing_fault_in_a_rescan_costs_nothing_that_was_served(serve, module, tmp_path):
    """A package with a problem is read again when a limit changes; this time it cannot be."""
    package = make_tar(tmp_path / "a.tar", {"/a.ko": module().full, "/bad.ko.xz": b"\xfd7zXZ\0!"})
    first = serve(package)
    assert first.api("/status")["counts"]["problems"] == 1
    first.stop()
    package.chmod(0)
    # In a user namespace that maps nobody, even root is held to the file's mode.
    second = serve("--max-members=99", package, state=first.state, wrapper=["unshare", "-U"])
    assert "left for the next scan: cannot open: Permission denied" in second.log
    assert second.get(f"/buildid/{module().build_id}/debuginfo").status == 200


@pytest.mark.parametrize("outer", [1, 2], ids=["further out", "its own"])
def test_an_archive_that_seems_to_hold_itself_is_refused(serve, module, tmp_path, outer):
    """Editing the index stands in for a file that was made to have the same hash."""
    inner = make_tar(tmp_path / "1.tar", {"/a.ko": module().full})
    for number in (2, 3, 4):
        inner = make_tar(tmp_path / f"{number}.tar", {f"/{number - 1}.tar": inner})
    server = serve("--max-archive-depth=3", inner)
    server.delete_store()
    with closing(sqlite3.connect(server.index)) as index, index:
        index.execute(
            "UPDATE members SET (digest, size) ="
            " (SELECT digest, size FROM members WHERE number = ?) WHERE number = 3", [outer]
        )
    response = server.get(f"/buildid/{module().build_id}/debuginfo")
    assert response.status == 422 and "holds itself" in response.text


def test_an_index_of_a_newer_format_is_refused_untouched(serve, module):
    server = serve(module().full)
    server.stop()
    with edited(server.index) as index:
        index.execute("PRAGMA user_version = 1000")
    before = server.index.read_bytes()
    assert "format 1000, from a newer relinfod" in refused_start(server.index)
    assert server.index.read_bytes() == before


def test_another_programs_database_is_refused_untouched(tmp_path):
    with closing(sqlite3.connect(tmp_path / "notes")) as notes:
        notes.execute("CREATE TABLE notes (text)")
    before = (tmp_path / "notes").read_bytes()
    assert "some other program" in refused_start(tmp_path / "notes")
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [before]


def test_a_second_active_server_is_refused_but_a_passive_one_serves(serve, module, tmp_path):
    server = serve(module().full)
    assert "another relinfod is using it" in refused_start(server.index)
    passive = serve("--passive", "-d", server.index, "--store", tmp_path / "store")
    assert passive.get(f"/buildid/{module().build_id}/debuginfo").status == 200


@pytest.mark.parametrize("same_stamp", [False, True])
def test_a_package_replaced_under_a_request_never_gives_other_bytes(
    serve, module, tmp_path, same_stamp
):
    copies = Copies(module(), 2)
    package = copies.pack(tmp_path / "a.tar", [0])
    stamp = package.stat()
    server = serve(package)
    with stalled_fetch(server, copies.build_id(0)) as (future, _):
        copies.pack(package, [1])
        if same_stamp:
            os.utime(package, ns=(stamp.st_atime_ns, stamp.st_mtime_ns))
    assert future.result().status == 503 and "changed" in future.result().text


def test_sigterm_finishes_the_responses_under_way(serve, module, tmp_path):
    contents = module().full.read_bytes() + bytes(24 << 20)
    server = serve(make_tar(tmp_path / "a.tar.zst", {"/a.ko": contents}))
    connection = server.connect()
    connection.request("GET", f"/original/buildid/{module().build_id}/debuginfo")
    download = connection.getresponse()
    start = download.read(1000)

    def is_refusing():
        with suppress(OSError), socket.create_connection(("127.0.0.1", server.port)):
            return False
        return True

    with stalled_fetch(server, module().build_id) as (future, _):
        server.process.send_signal(signal.SIGTERM)
        wait_until(is_refusing, "the server to stop listening")
    assert future.result().status == 200
    assert start + download.read() == contents
    assert server.process.wait(60) == 0


def test_the_store_can_be_deleted_between_runs(serve, module):
    first = serve(module().full)
    expected = first.fetch(f"/buildid/{module().build_id}/debuginfo")
    first.stop()
    first.delete_store()
    second = serve(module().full, state=first.state)
    assert second.fetch(f"/buildid/{module().build_id}/debuginfo") == expected


def test_a_package_that_cannot_be_looked_at_is_still_served_from_the_store(serve, module, tmp_path):
    """A loop of links makes stat() fail without saying that the file is gone, as a share may."""
    share = tmp_path / "share"
    server = serve(make_tar(share / "a.tar", {"/a.ko": module().full}))
    shutil.rmtree(share)
    share.symlink_to(share)
    assert server.get(f"/buildid/{module().build_id}/debuginfo").status == 200
    assert server.get(f"/original/buildid/{module().build_id}/debuginfo").status == 503
