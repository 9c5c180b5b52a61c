"""First scans, rescans and grooming, while files come and go."""

import os
import shutil
import signal
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from tests.support.elf.copies import Copies
from tests.support.elf.userspace import build_program
from tests.support.indexer.packages import make_deb, make_rpm, make_tar
from tests.support.programs import run
from tests.support.server.process import wait_until
from tests.support.service.gate import Gate

GROOMS = 'thread_work_total{role="groom"}'
DEBS_SCANNED = 'scanned_files_total{source=".deb archive"}'


@pytest.fixture(scope="module")
def copies(module):
    return Copies(module(), 1)


@pytest.fixture(scope="module")
def program(tmp_path_factory):
    return build_program(tmp_path_factory.mktemp("program"))


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "packages").mkdir()
    return tmp_path / "packages"


@pytest.fixture
def gate(folder, tmp_path):
    return Gate(folder, tmp_path)


def ask(server, copies, number):
    return server.get(f"/buildid/{copies.build_id(number)}/debuginfo")


def served(server, copies, count=4):
    return [number for number in range(count) if ask(server, copies, number).status == 200]


def groom(server):
    before = wait_until(lambda: server.metrics()[GROOMS], "the first grooming")
    server.process.send_signal(signal.SIGUSR2)
    wait_until(lambda: server.metrics()[GROOMS] > before, "grooming")


def listing_deb(path, copies, held, listed):
    files = {f"/m{number}.ko": copies.original(number) for number in held}
    return make_deb(path, files, fields={"Build-Ids": " ".join(map(copies.build_id, listed))})


def test_a_request_waits_for_the_first_scan(serve, copies, folder, gate):
    copies.pack(folder / "a.tar")
    server = serve(*gate.flags, "--startup-wait=1000", folder, wait=False)
    gate.wait_until_reached()
    with ThreadPoolExecutor(2) as pool:
        hit, miss = (pool.submit(ask, server, copies, number) for number in (0, 1))
        assert server.api("/status")["scanning"] and not hit.done() and not miss.done()
        gate.open()
        assert copies.is_right(hit.result(), 0)
        assert miss.result().status == 404


def test_a_long_first_scan_gives_503_and_never_404(serve, copies, folder, gate):
    copies.pack(folder / "a.tar")
    server = serve(*gate.flags, "--startup-wait=0", folder, wait=False)
    for rest in ("debuginfo", "executable", "section/.text", "source/a.c"):
        response = server.get(f"/buildid/{copies.build_id(0)}/{rest}")
        assert response.status == 503 and response.headers["Retry-After"]


def test_a_listed_id_is_served_ahead_of_the_scan(serve, copies, folder, gate):
    for number in range(3):
        listing_deb(folder / f"{number}.deb", copies, [number], [number])
    server = serve(*gate.flags, "--startup-wait=0", folder, wait=False)
    gate.wait_until_reached()
    assert server.metrics()["relinfod_listed_packages_total"] == 3
    with ThreadPoolExecutor(20) as pool:
        list(pool.map(lambda _: copies.check(server, 1), range(20)))
    assert server.metrics()[DEBS_SCANNED] == 1
    gate.open()
    server.wait_for_scans(1)
    assert server.metrics()[DEBS_SCANNED] == 3
    assert "ELF files: 3," in server.log


def test_an_id_in_an_rpms_header_is_served_ahead_of_the_scan(serve, copies, folder, gate):
    provides = [f"debuginfo(build-id) = {copies.build_id(0)}"]
    make_rpm(folder / "a.rpm", {"/m.ko": copies.original(0)}, provides=provides)
    server = serve(*gate.flags, "--startup-wait=0", folder, wait=False)
    gate.wait_until_reached()
    copies.check(server, 0)


def test_a_list_that_is_wrong_misleads_nobody(serve, copies, folder, gate):
    listing_deb(folder / "a.deb", copies, held=[0], listed=[1])
    server = serve(*gate.flags, "--startup-wait=0", folder, wait=False)
    gate.wait_until_reached()
    assert ask(server, copies, 1).status == 503
    gate.open()
    server.wait_for_scans(1)
    assert served(server, copies) == [0]


def test_a_passive_server_gives_503_for_a_listed_id(serve, copies, folder, gate):
    listing_deb(folder / "a.deb", copies, [0], [0])
    active = serve(*gate.flags, folder, wait=False)
    gate.wait_until_reached()
    passive = serve("--passive", state=active.state)
    assert [ask(passive, copies, number).status for number in (0, 1)] == [503, 404]
    gate.open()
    active.wait_for_scans(1)
    copies.check(passive, 0)


@pytest.mark.parametrize("make, name", [(make_deb, "a.deb"), (make_rpm, "a.rpm")])
def test_a_package_that_is_being_copied_is_indexed_once_whole(
    serve, copies, folder, tmp_path, make, name
):
    files = {"/a.ko": copies.original(0), "/b": os.urandom(300_000), "/c.ko": copies.original(1)}
    whole = make(tmp_path / name, files, "gzip").read_bytes()
    (folder / name).write_bytes(whole[: len(whole) // 2])
    server = serve(folder)
    assert served(server, copies) == []
    with (folder / name).open("ab") as package:
        package.write(whole[len(whole) // 2:])
    server.rescan()
    assert served(server, copies) == [0, 1]
    assert server.api("/status")["counts"]["problems"] == 0


@pytest.mark.parametrize("deleted, kept", [("a.tar", "b.tar"), ("b.tar", "a.tar")])
def test_one_of_two_copies_is_deleted(serve, copies, folder, deleted, kept):
    shutil.copy(copies.pack(folder / "a.tar"), folder / "b.tar")
    server = serve(folder)
    (folder / deleted).unlink()
    server.delete_store()
    response = ask(server, copies, 0)
    assert copies.is_right(response, 0)
    assert response.headers["X-DEBUGINFOD-ARCHIVE"] == str(folder / kept)


@pytest.mark.parametrize("order", [1, -1])
def test_debuginfo_is_the_copy_with_dwarf(serve, program, folder, tmp_path, order):
    run("objcopy", "--strip-debug", program.debug, tmp_path / "symbols")
    server = serve(folder)
    for number, file in enumerate([program.stripped, program.full, tmp_path / "symbols"][::order]):
        make_tar(folder / f"{number}.tar", {"/bin/greeter": file})
        server.rescan()
    assert server.fetch(program.url()) == program.full.read_bytes()
    assert server.fetch(program.url("executable")) == program.stripped.read_bytes()


def test_symbols_alone_are_not_served_while_dwarf_may_still_turn_up(
    serve, program, folder, gate, tmp_path
):
    run("objcopy", "--strip-debug", program.debug, folder / "symbols")
    first = serve(folder / "symbols")
    first.stop()
    shutil.copy(program.debug, folder)
    server = serve(*gate.flags, "--startup-wait=1000", folder, state=first.state, wait=False)
    gate.wait_until_reached()
    with ThreadPoolExecutor(1) as pool:
        asked = pool.submit(server.fetch, program.url())
        assert server.api("/status")["scanning"]
        gate.open()
        assert asked.result() == program.debug.read_bytes()


def test_a_hundred_identical_requests_cause_one_extraction(serve, copies, folder):
    copies.pack(folder / "a.tar.xz")
    server = serve("--disable-search", folder)
    server.delete_store()
    with ThreadPoolExecutor(100) as pool:
        list(pool.map(lambda _: copies.check(server, 0, "zstd"), range(100)))
    assert server.metrics()["relinfod_extractions_total"] == 1


@pytest.mark.parametrize(
    "name", ["a b+c~d", "100%25%s", "it's \"quoted\"\\", "caf\udce9", "two\r\nX-Evil: lines"]
)
def test_odd_names_are_served(serve, copies, folder, tmp_path, name):
    (folder / name).write_bytes(copies.original(0))
    make_tar(tmp_path / "a.tar", {f"/{name}.ko": copies.original(1)}, "cat")
    shutil.copy(tmp_path / "a.tar", folder / f"{name}.tar")
    copies.pack(tmp_path / "b.tar", [2]).rename(folder / f"{name} $(false); .odd")
    server = serve("-F", "-Z.tar", "-Z.odd=cat --", folder)
    server.delete_store()
    for number in range(3):
        response = ask(server, copies, number)
        assert copies.is_right(response, number)
        assert not response.headers.defects and "X-Evil" not in response.headers
        assert server.api(f"/buildid/{copies.build_id(number)}")["kind"] == "module"
    if name.isprintable():
        assert ask(server, copies, 1).headers["X-DEBUGINFOD-FILE"] == f"/{name}.ko"


def test_rescans_notice_what_was_added_replaced_renamed_and_deleted(serve, copies, folder):
    for number, name in enumerate(["replaced", "renamed", "deleted"]):
        copies.pack(folder / f"{name}.tar", [number])
    server = serve(folder)
    copies.pack(folder / "replaced.tar", [3])
    copies.pack(folder / "new/added.tar", [4])
    (folder / "renamed.tar").rename(folder / "moved.tar")
    (folder / "deleted.tar").unlink()
    server.rescan()
    assert served(server, copies, 5) == [1, 3, 4]
    assert ask(server, copies, 1).headers["X-DEBUGINFOD-ARCHIVE"] == str(folder / "moved.tar")
    assert server.api("/status")["counts"]["packages"] == 3


def test_rescans_come_by_themselves(serve, copies, folder):
    server = serve("-t1", folder)
    copies.pack(folder / "a.tar")
    wait_until(lambda: served(server, copies, 1), "a rescan")


def test_sigusr2_scans_only_if_a_file_is_missing(serve, copies, folder):
    copies.pack(folder / "a.tar")
    server = serve("-t0", "-g0", folder)
    copies.pack(folder / "new.tar", [1])
    groom(server)
    assert served(server, copies) == [0]
    (folder / "a.tar").rename(folder / "b.tar")
    groom(server)
    assert served(server, copies) == [0, 1]
    assert server.metrics()['groomed_total{decision="stale"}'] == 1


@pytest.mark.parametrize(
    "flags, expected",
    [(["-I", "/(a|b).tar$"], [0, 1]), (["-X", "/a.tar"], [1, 2]),
     (["--include=/[ab].tar", "--exclude=/b.tar"], [0])],
)
def test_include_and_exclude(serve, copies, folder, flags, expected):
    for number, name in enumerate("abc"):
        copies.pack(folder / f"{name}.tar", [number])
    assert served(serve(*flags, folder), copies) == expected


@pytest.mark.parametrize("flags, expected", [([], [0, 1]), (["-r"], [1])])
def test_only_regex_groom_forgets_what_is_excluded_later(serve, copies, folder, flags, expected):
    for number in range(2):
        copies.pack(folder / f"{number}.tar", [number])
    first = serve(folder)
    first.stop()
    server = serve("-X", "/0.tar", *flags, folder, state=first.state)
    groom(server)
    assert served(server, copies) == expected


@pytest.mark.parametrize("flags, expected", [([], []), (["-L"], [0, 1])])
def test_symbolic_links_are_followed_only_with_l(serve, copies, folder, tmp_path, flags, expected):
    (folder / "a.tar").symlink_to(copies.pack(tmp_path / "a.tar", [0]))
    (folder / "more").symlink_to(copies.pack(tmp_path / "more/b.tar", [1]).parent)
    (folder / "loop").symlink_to(folder)
    (folder / "dangling.tar").symlink_to("nowhere")
    assert served(serve(*flags, folder), copies) == expected


@pytest.mark.parametrize("depth", [0, 1, 2])
def test_max_depth_counts_as_find_does(serve, copies, folder, depth):
    for number, name in enumerate(["0.tar", "a/1.tar", "a/b/2.tar"]):
        copies.pack(folder / name, [number])
    names = run("find", folder, "-maxdepth", str(depth), "-type", "f", "-printf", "%f\n").stdout
    expected = sorted(int(name[0]) for name in names.split())
    assert served(serve(f"-M{depth}", folder), copies) == expected


def test_maxigroom_shrinks_the_index(serve, copies, folder):
    def pages(server):
        with closing(sqlite3.connect(server.index)) as index:
            return index.execute("PRAGMA page_count").fetchone()[0]

    copies.pack(folder / "a.tar")
    make_tar(folder / "b.tar", {f"/{number:0200}": b"x" for number in range(500)})
    first = serve(folder)
    first.stop()
    before = pages(first)
    (folder / "b.tar").unlink()
    server = serve("-G", folder, state=first.state)
    copies.check(server, 0)
    server.stop()
    assert pages(server) < before / 2


def test_the_upload_folder_is_scanned_whatever_the_patterns(serve, copies, folder, tmp_path):
    copies.pack(folder / "a.tar")
    (tmp_path / "tokens").write_text("write 0123456789abcdef0123\n")
    server = serve("--upload-dir", folder, "--token-file", tmp_path / "tokens", "-r", "-X", ".")
    groom(server)
    copies.check(server, 0)
