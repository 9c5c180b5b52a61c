"""Searching a kernel's types, members, functions and variables."""

import os
import shutil
import signal
from urllib.parse import urlencode

import pytest

from tests.support.elf.kernels import Workshop, all_pages, debug_files
from tests.support.elf.modules import build_id_of
from tests.support.indexer.packages import make_deb
from tests.support.programs import run
from tests.support.server.openapi import problem_from
from tests.support.server.process import wait_until


@pytest.fixture(scope="module")
def shop(tmp_path_factory):
    return Workshop(tmp_path_factory.mktemp("shop"))


@pytest.fixture(scope="module")
def package(shop):
    """vmlinux comes last, as in Debian's packages. Two of the drivers have the same types."""
    drivers = [shop.driver("1.0", name, slots) for name, slots in [("a", 1), ("b", 1), ("c", 2)]]
    return make_deb(shop.folder / "one.deb", debug_files(*drivers, shop.vmlinux("1.0")))


@pytest.fixture(scope="module")
def library(shop):
    path = shop.folder / "libshapes.so"
    source = "namespace shapes { class Circle { int radius; } unit; }"
    run("clang-19", "-g", "-shared", "-nostdlib", "-Wl,--build-id", "-xc++", "-", "-o", path,
        input=source)
    return path


def settled(server):
    wait_until(lambda: not server.api("/status")["background_jobs"], "the search index")
    return server


@pytest.fixture(scope="module")
def server(serve_shared, shop, package, library):
    other = shop.vmlinux("2.0", cpu="aarch64").full
    return serve_shared("-F", "-U", package, other, library)


def search(server, q, *fields, **arguments):
    answer = server.api("/search?" + urlencode({"q": q, **arguments}))
    assert answer["complete"]
    rows = [tuple(hit[field] for field in fields) for hit in answer["items"]]
    return [row[0] if len(fields) == 1 else row for row in rows] if fields else answer["items"]


def stored_indexes(server):
    """Those of search. Another index's key has the size of an ELF file, not a count of them."""
    return [path for path in server.store.rglob("*.raw") if int(path.name[16:32], 16) < 100]


def test_exact_comes_before_prefix_before_substring(server):
    assert search(server, "queue", "match", "kind", "name", release="1.0") == [
        ("exact", "struct", "queue"),
        ("exact", "member", "queue"),
        ("exact", "enumerator", "QUEUE"),
        ("prefix", "struct", "queue_limits"),
        ("prefix", "function", "queue_work"),
        ("substring", "struct", "run_queue"),
    ]


def test_a_type_that_modules_share_with_vmlinux_is_listed_once(server, shop):
    found = search(server, "run_queue", "build_id", "file", release="1.0")
    assert found == [(shop.vmlinux("1.0").build_id, "vmlinux")]


def test_different_types_of_one_name_are_all_listed(server):
    found = sorted(search(server, "driver_state", "size", "file"))
    assert [size for size, _ in found] == [40, 48]
    assert found[0][1] in ("a", "b") and found[1][1] == "c"


def test_a_hit_leads_to_its_type(serve, package):
    server = serve(package)
    hits = search(server, "driver_state")
    assert len(hits) == 2
    for hit in hits:
        layout = server.api("/buildid/{build_id}/types/{kind}/{name}?id={id}".format(**hit))
        assert layout["size"] == hit["size"]


@pytest.mark.parametrize("name, kind, parent", [
    ("depth", "struct", "queue"),
    ("waiters", "struct", "queue"),
    ("counter", "typedef", "atomic_t"),
])
def test_a_member_names_the_type_that_has_it(server, name, kind, parent):
    [found] = search(server, name, "parent", release="1.0")
    assert (found["kind"], found["name"]) == (kind, parent)
    assert [found["id"]] == search(server, parent, "id", release="1.0", kind=kind, limit=1)


def test_functions_and_variables_are_listed_for_each_file(server):
    assert sorted(search(server, "driver_probe", "file", kind="function")) == ["a", "b", "c"]
    assert search(server, "jiff", "kind", "name", release="1.0") == [("variable", "jiffies")]


def test_a_declaration_is_no_hit(server):
    assert search(server, "only_declared") == []


def test_a_keyword_narrows_the_kind(server):
    expected = ["queue", "queue_limits", "run_queue"]
    assert search(server, " struct  queue ", "name", release="1.0") == expected
    assert search(server, "queue", "name", release="1.0", kind="type") == expected


def test_without_a_release_every_kernel_is_searched_the_newest_first(server, shop):
    assert search(server, "run_queue", "release", "arch") == [("2.0", "aarch64"), ("1.0", "x86_64")]
    assert search(server, "run_queue", "release", arch="arm64") == ["2.0"]
    assert search(server, "run_queue", "release", kernel=shop.vmlinux("1.0").build_id) == ["1.0"]


def test_files_outside_any_kernel_are_searched(server, library):
    found = search(server, "circle", "kind", "name", "build_id", "release")
    assert found == [("class", "shapes::Circle", build_id_of(library), None)]
    assert search(server, "circle", release="1.0") == search(server, "circle", arch="riscv64") == []


@pytest.mark.parametrize("q", ["e", "queue", "d"])
def test_pages_of_hits_add_up_to_the_whole(server, q):
    whole = search(server, q, limit=1000)
    assert len(whole) > 6
    assert all_pages(server, "/search", 2, q=q) == whole


def test_a_match_never_spans_two_names(server):
    assert search(server, "queue\nqueue") == []


@pytest.mark.parametrize("query, status, word", [
    ("", 400, "q:"),
    ("q=+", 400, "q:"),
    ("q=a&kind=macro", 400, "kind: 'macro'"),
    ("q=a&cursor=18446744073709551615", 400, "cursor"),
    ("q=a&release=9.9", 404, "9.9"),
])
def test_a_bad_question_names_its_fault(server, query, status, word):
    assert word in problem_from(server, "/search?" + query, status)["detail"]


def test_indexing_leaves_stored_files_unused_and_makes_no_copies(serve, package):
    server = serve(package)
    packed = [path.stat() for path in server.store.rglob("*.zst")]
    assert len(packed) == 4 and len(stored_indexes(server)) == 1
    assert all(status.st_atime <= status.st_mtime for status in packed)


@pytest.mark.parametrize("flags", [[], ["--passive"]])
def test_the_index_survives_a_restart(serve, package, flags):
    first = serve(package)
    first.stop()
    [path] = stored_indexes(first)
    inode = path.stat().st_ino
    second = serve(*(flags or [package]), state=first.state)
    assert len(search(second, "driver_state")) == 2
    assert len(second.workers()) <= 1 and path.stat().st_ino == inode, "none builds it again"


@pytest.mark.parametrize("flags", [[], ["--passive"]])
def test_the_index_is_made_again_when_the_store_is_deleted(serve, package, flags):
    first = serve(package)
    first.stop()
    first.delete_store()
    second = serve(*(flags or [package]), state=first.state)
    assert len(search(second, "driver_state")) == 2
    assert list(second.store.rglob("*.zst")) == []


def test_a_damaged_index_is_made_again(serve, package):
    first = serve(package)
    first.stop()
    [path] = stored_indexes(first)
    sound = path.read_bytes()
    path.write_bytes(sound.replace(b"driver_state", b"driver_stale"))
    assert len(search(serve(package, state=first.state), "driver_state")) == 2
    assert path.read_bytes() == sound


def test_search_works_with_no_room_in_the_store(serve, package):
    server = serve("--store-size=1", package)
    assert len(search(server, "driver_state")) == 2


def test_search_can_be_turned_off(serve, package):
    server = serve("--disable-search", package)
    answer = server.api("/search?q=driver_state&release=1.0")
    assert (answer["items"], answer["files"]) == ([], {"indexed": 0, "pending": 0, "skipped": 4})
    assert stored_indexes(server) == []


def test_search_follows_rescans(serve, shop, package, tmp_path):
    shutil.copy(package, tmp_path)
    server = serve(tmp_path)
    added = make_deb(tmp_path / "more.deb", debug_files(shop.driver("1.0", "d", 3)))
    server.rescan()
    assert sorted(search(server, "driver_state", "size")) == [40, 48, 56]

    make_deb(added, debug_files(shop.driver("1.0", "d", 4)))
    server.rescan()
    assert sorted(search(server, "driver_state", "size")) == [40, 48, 64]
    assert search(server, "run_queue", "file") == ["vmlinux"]
    assert len(stored_indexes(server)) == 1


def test_a_shared_type_outlives_the_module_that_it_was_listed_for(serve, shop, tmp_path):
    for name in "ab":
        make_deb(tmp_path / f"{name}.deb", debug_files(shop.driver("1.0", name, 1)))
    server = serve(tmp_path)
    [owner] = search(server, "driver_state", "file")
    (tmp_path / f"{owner}.deb").unlink()
    server.process.send_signal(signal.SIGUSR2)
    wait_until(lambda: server.api("/status")["counts"]["packages"] == 1, "grooming")
    assert search(settled(server), "driver_state", "file") == list({"a", "b"} - {owner})


def test_an_answer_says_when_it_is_not_complete(serve, shop, package, tmp_path):
    """The indexing worker is held still while a new module waits for it."""
    shutil.copy(package, tmp_path)
    first = serve("--disable-search", tmp_path)
    first.stop()
    server = serve(tmp_path, state=first.state)
    indexer = max(server.workers(), key=lambda pid: os.getpriority(os.PRIO_PROCESS, pid))
    os.kill(indexer, signal.SIGSTOP)
    try:
        make_deb(tmp_path / "more.deb", debug_files(shop.driver("1.0", "d", 3)))
        server.process.send_signal(signal.SIGUSR1)
        wait_until(lambda: server.api("/search?q=a")["files"]["pending"], "the survey")
        answer = server.api("/search?q=driver_state")
        assert (answer["complete"], len(answer["items"])) == (False, 2)
        assert answer["files"] == {"indexed": 4, "pending": 1, "skipped": 0}
    finally:
        os.kill(indexer, signal.SIGCONT)
    assert len(search(settled(server), "driver_state")) == 3


def test_a_file_with_broken_dwarf_spoils_only_itself(serve, shop, package, tmp_path):
    (tmp_path / "junk").write_bytes(b"no end")
    run("llvm-objcopy-19", f"--update-section=.debug_str={tmp_path / 'junk'}",
        shop.vmlinux("3.0").full, tmp_path / "vmlinux")
    driver = shop.driver("3.0", "a").full
    answer = serve("-F", tmp_path / "vmlinux", driver).api("/search?q=run_queue")
    assert [hit["file"] for hit in answer["items"]] == ["a"]
    assert answer["complete"] and answer["files"] == {"indexed": 1, "pending": 0, "skipped": 1}


def test_a_package_that_was_away_is_indexed_when_it_returns(serve, package, tmp_path):
    copy = shutil.copy(package, tmp_path / "one.deb")
    first = serve(copy)
    first.stop()
    first.delete_store()
    os.rename(copy, tmp_path / "away")
    passive = serve("--passive", state=first.state, wait=False)
    wait_until(lambda: "must wait" in passive.log, "the first try")
    answer = passive.api("/search?q=driver_state")
    assert answer["files"]["pending"] == 4 and not answer["complete"]
    assert stored_indexes(passive) == []

    os.rename(tmp_path / "away", copy)
    wait_until(lambda: passive.api("/search?q=driver_state")["complete"], "the next try")
    assert len(search(passive, "driver_state")) == 2
