"""Packages that are touched, moved, unmounted or rotted: what the server has is never a miss."""

import os
import shutil
import signal

import pytest

from tests.support.elf.copies import Copies
from tests.support.elf.kernels import Workshop
from tests.support.indexer.serving import listed_problems
from tests.support.inspector.changes import package_kernels
from tests.support.programs import run
from tests.support.server.process import wait_until
from tests.support.service.gate import Gate

ROTTED = "damaged since it was scanned"


@pytest.fixture(scope="module")
def copies(module):
    return Copies(module(), 3)


@pytest.fixture
def folder(tmp_path):
    return tmp_path / "packages"


def ask(server, copies, number, view=""):
    return server.get(f"{view}/buildid/{copies.build_id(number)}/debuginfo")


def package_count(server):
    return server.api("/status")["counts"]["packages"]


def touch(path):
    os.utime(path, (1, 1))
    return path


def copy_anew(path):
    contents = path.read_bytes()
    path.unlink()
    path.write_bytes(contents)
    return touch(path)


def move(path):
    (path.parent / "pool").mkdir()
    return path.rename(path.parent / "pool" / f"moved-{path.name}")


CHANGES = [touch, copy_anew, move]


@pytest.mark.parametrize("change", CHANGES)
def test_the_store_serves_a_changed_package_until_it_is_scanned(
    serve, copies, folder, tmp_path, change
):
    package = copies.pack(folder / "a.tar")
    gate = Gate(tmp_path / "later", tmp_path)
    server = serve("-t0", *gate.flags, folder)
    routes = [f"/buildid/{copies.build_id(0)}/types", "/files", "/search?q=sensor"]
    answers = [server.api(route)["items"] for route in routes]
    assert all(answers)

    changed = change(package)
    (tmp_path / "later/large.gate").rename(folder / "large.gate")
    copies.check(server, 0)
    gate.wait_until_reached()
    for number in range(3):
        copies.check(server, number)
    assert [server.api(route)["items"] for route in routes] == answers

    gate.open()
    wait_until(lambda: not server.api("/status")["scanning"], "the scan")
    assert ask(server, copies, 0).headers["X-DEBUGINFOD-ARCHIVE"] == str(changed)
    assert package_count(server) == 2


@pytest.mark.parametrize("change", CHANGES)
def test_a_changed_package_is_served_without_the_store(serve, copies, folder, change):
    package = copies.pack(folder / "a.tar.zst")
    server = serve("-t0", "--disable-search", "--startup-wait=100", folder)
    server.delete_store()
    change(package)
    for number in range(3):
        copies.check(server, number)


def test_symbols_alone_do_not_stand_in_for_a_touched_package(serve, module, folder):
    folder.mkdir()
    for file in module().full, module().stripped:
        shutil.copy(file, folder / f"{file.stat().st_size}.ko")
    run("objcopy", "--strip-debug", module().full, folder / "symbols.ko")
    server = serve("-t0", folder)
    touch(folder / f"{module().full.stat().st_size}.ko")
    route = f"/original/buildid/{module().build_id}/debuginfo"
    assert server.fetch(route) == module().full.read_bytes()


def test_other_bytes_of_the_same_size_are_never_served_for_an_old_id(serve, copies, folder):
    package = copies.pack(folder / "a.tar", [0])
    server = serve("-t0", "--disable-search", folder)
    server.delete_store()
    touch(copies.pack(package, [1]))
    assert ask(server, copies, 0).status in (503, 404)
    wait_until(lambda: ask(server, copies, 0).status == 404, "the scan")
    copies.check(server, 1)
    assert listed_problems(server) == {}


def test_a_deleted_package_is_forgotten_without_waiting_for_a_rescan(serve, copies, folder):
    copies.pack(folder / "a.tar", [0])
    copies.pack(folder / "b.tar", [1])
    server = serve("-t0", folder)
    (folder / "a.tar").unlink()
    wait_until(lambda: ask(server, copies, 0).status == 404, "the scan")


@pytest.mark.parametrize("share", [0, 0.5])
def test_a_copy_that_stalls_halfway_costs_nothing(serve, copies, folder, share):
    package = copies.pack(folder / "a.tar.zst")
    contents = package.read_bytes()
    server = serve("-t0", folder)
    package.write_bytes(contents[:int(share * len(contents))])
    server.rescan()
    assert ROTTED in listed_problems(server)["a.tar.zst"]
    copies.check(server, 0)
    package.write_bytes(contents)
    copies.check(server, 1)
    wait_until(lambda: not listed_problems(server), "the scan")
    assert server.api("/status")["counts"]["problems"] == 0


def test_a_touched_upload_is_served(serve, copies, tmp_path):
    (tmp_path / "tokens").write_text("write w\n")
    server = serve("-t0", "--upload-dir", tmp_path / "up", "--token-file", tmp_path / "tokens")
    body = copies.pack(tmp_path / "a.tar").read_bytes()
    assert server.request("PUT", "/api/v1/packages/a.tar", body,
                          {"Authorization": "Bearer w"}).status == 201
    touch(tmp_path / "up/a.tar")
    copies.check(server, 0)
    server.rescan()
    copies.check(server, 1)
    (tmp_path / "up/a.tar").unlink()
    server.rescan()
    assert ask(server, copies, 0).status == 404


@pytest.mark.parametrize("covered", ["", "mirror", ".."], ids=["it", "a part", "its parent"])
def test_a_folder_that_is_not_mounted_stays_in_the_index(serve, copies, tmp_path, covered):
    """An empty file system over the folder looks as its mount point would."""
    folder = tmp_path / "share/packages"
    copies.pack(folder / "mirror/pool/a.tar.zst")
    server = serve("-t0", "--disable-search", "--startup-wait=100", folder,
                   wrapper=["unshare", "-rm"])
    inside = ["nsenter", "-U", "-m", "--preserve-credentials", f"-t{server.process.pid}"]
    point = (folder / covered).resolve()
    run(*inside, "sh", "-c", 'mount -t tmpfs none "$0" && touch -d 2001-01-01 "$0"', point)
    for _ in range(2):
        server.rescan()
    assert package_count(server) == 1 and server.log.count("as if it were not mounted") == 1
    copies.check(server, 0)
    server.delete_store()
    assert ask(server, copies, 0).status == 503

    run(*inside, "umount", point)
    copies.check(server, 1)
    server.rescan()
    assert server.log.count("scan done") == 1


@pytest.mark.parametrize("end", ["time", "SIGUSR2"])
def test_a_folder_that_stays_empty_is_forgotten(serve, copies, folder, end):
    package = copies.pack(folder / "a.tar")
    first = serve(folder)
    first.stop()
    package.unlink()
    server = serve("-g1" if end == "time" else "-g0", folder, state=first.state, wait=False)
    wait_until(lambda: "as if it were not mounted" in server.log, "the scan")
    if end == "SIGUSR2":
        server.wait_for_scans(1)
        copies.check(server, 0)
        server.process.send_signal(signal.SIGUSR2)
    wait_until(lambda: not package_count(server), "grooming")


def rewrite(path, contents):
    before = path.stat()
    path.write_bytes(contents)
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))


def rot(path):
    """Returns what the file held."""
    contents = path.read_bytes()
    at = contents.index(b".debug_info") if path.suffix != ".xz" else len(contents) // 2
    rewrite(path, contents[:at] + bytes([contents[at] ^ 1]) + contents[at + 1:])
    return contents


@pytest.mark.parametrize("name", ["a.tar", "a.tar.xz", "a.ko"])
def test_a_rotted_package_is_a_problem_until_it_is_restored(serve, copies, folder, name):
    folder.mkdir()
    package = folder / name
    if name == "a.ko":
        package.write_bytes(copies.original(0))
    else:
        copies.pack(package, [0])
    server = serve("--disable-search", folder)
    sound = rot(package)
    assert [ask(server, copies, 0, "/original").status for _ in range(3)] == [503, 422, 422]
    server.rescan()
    (reason,) = listed_problems(server).values()
    assert ROTTED in reason and server.log.count(ROTTED) == 1
    assert server.api("/status")["counts"]["problems"] == 1
    copies.check(server, 0)

    rewrite(package, sound)
    assert ask(server, copies, 0, "/original").body == copies.original(0)
    wait_until(lambda: not listed_problems(server), "the problem to go")
    assert server.api("/status")["counts"]["problems"] == 0


def test_a_sound_copy_takes_the_place_of_a_rotted_one(serve, copies, folder):
    touch(copies.pack(folder / "old.tar", [0]))
    newer = copies.pack(folder / "new.tar", [0])
    server = serve("--disable-search", folder)
    server.delete_store()
    rot(newer)
    assert ask(server, copies, 0).status == 503
    copies.check(server, 0)


def test_rot_that_background_work_meets_is_a_problem(serve, copies, folder):
    package = copies.pack(folder / "a.tar", [0])
    first = serve("--disable-search", folder)
    first.stop()
    first.delete_store()
    rot(package)
    server = serve(folder, state=first.state)
    assert ROTTED in listed_problems(server)["m0.ko"]


@pytest.mark.parametrize("size", [None, 0], ids=["overwritten", "emptied"])
def test_a_search_index_that_is_written_to_is_made_again(serve, copies, folder, size):
    server = serve("--disable-indexes", copies.pack(folder / "a.tar"))
    expected = server.api("/search?q=sensor")
    (entry,) = server.store.rglob("*1d1d1d1d.raw")
    sound = entry.read_bytes()
    with entry.open("r+b") as file:
        file.write(sound.replace(b"sensor", b"censor"))
        file.truncate(size)

    def is_mended():
        answer = server.api("/search?q=sensor")
        assert answer == expected or not answer["complete"]
        return answer == expected

    wait_until(is_mended, "the search index")
    assert entry.read_bytes() == sound


def test_kernels_are_not_compared_by_a_search_index_that_is_written_to(serve, folder, tmp_path):
    old, new = package_kernels(Workshop(tmp_path / "workshop"), folder)
    server = serve("--disable-indexes", folder)
    route = f"/diff?from={old['vmlinux'].build_id}&to={new['vmlinux'].build_id}&modules=1"
    assert [item["name"] for item in server.api(route)["items"]] == ["driver_state"]
    for entry in server.store.rglob("*1d1d1d1d.raw"):
        os.truncate(entry, 0)
    answer = server.api(route)
    assert answer["items"] or "the modules are left out" in answer["warning"]
