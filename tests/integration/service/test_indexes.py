"""A file's indexes are made once, outlast its other entries, and are mended."""

import os
import random
import string
import tarfile
import time

import pytest

from tests.support.elf.copies import Copies
from tests.support.programs import TOP, run
from tests.support.server.process import wait_until

INDEXES = "*1d1d1d1d.raw"
KINDS = 2
DAY = 24 * 60 * 60


@pytest.fixture
def copies(module):
    return Copies(module(), 40)


def ask(server, build_id):
    request = {"modules": [{"build_id": build_id}], "addresses": [hex(n) for n in range(0, 64, 4)]}
    types = server.api(f"/buildid/{build_id}/types?kind=struct")
    layout = server.api(f"/buildid/{build_id}/types/struct/{types['items'][0]['name']}")
    lines = server.api("/symbolize", request)
    assert layout["members"] and lines["results"][0]["frames"][0]["line"]
    return types, layout, lines, server.api(f"/buildid/{build_id}/sections")


def requests(server, result):
    return sum(count for name, count in server.metrics().items()
               if name.startswith("relinfod_index_requests_total") and f'"{result}"' in name)


def settle(server):
    wait_until(lambda: not server.api("/status")["background_jobs"], "the background work")


def test_after_a_restart_questions_need_no_file(serve, copies, tmp_path):
    package = copies.pack(tmp_path / "a.tar", [0])
    expected = ask(serve("--disable-indexes", package), copies.build_id(0))
    first = serve(package)
    first.stop()
    for entry in first.store.rglob("*.zst"):
        entry.unlink()
    server = serve(package, state=first.state)
    assert ask(server, copies.build_id(0)) == expected
    assert not server.metrics().get("relinfod_extractions_total")
    assert set(server.store.rglob("*.raw")) == set(server.store.rglob(INDEXES))


def test_the_first_question_has_them_made(serve, copies, tmp_path):
    server = serve("--disable-search", copies.pack(tmp_path / "a.tar", [0, 1]))
    assert not list(server.store.rglob(INDEXES))
    first = ask(server, copies.build_id(0))
    settle(server)
    misses, hits = requests(server, "miss"), requests(server, "hit")
    assert len(list(server.store.rglob(INDEXES))) == KINDS
    assert ask(server, copies.build_id(0)) == first
    assert requests(server, "miss") == misses > 0 and requests(server, "hit") > hits


def test_they_can_be_turned_off(serve, copies, tmp_path):
    server = serve("--disable-indexes", copies.pack(tmp_path / "a.tar", [0]))
    ask(server, copies.build_id(0))
    settle(server)
    assert len(list(server.store.rglob(INDEXES))) == 1, "that of search alone"
    assert requests(server, "hit") == 0


def test_damage_under_a_worker_is_noticed_and_mended(serve, copies, tmp_path):
    server = serve("--disable-search", copies.pack(tmp_path / "a.tar", [0]))
    expected = ask(server, copies.build_id(0))
    settle(server)
    assert ask(server, copies.build_id(0)) == expected
    sound = {path: path.read_bytes() for path in server.store.rglob(INDEXES)}
    for path, data in sound.items():
        with path.open("r+b") as file:
            file.seek(len(data) // 2)
            file.write(bytes(byte ^ 0x55 for byte in data[len(data) // 2:-64]))
    assert ask(server, copies.build_id(0)) == expected
    settle(server)
    assert {path: path.read_bytes() for path in sound} == sound
    assert ask(server, copies.build_id(0)) == expected
    assert server.metrics()["relinfod_store_damaged_total"] == 2


def test_the_store_evicts_them_last(serve, copies, tmp_path):
    server = serve("--disable-search", "--store-size=96K", copies.pack(tmp_path / "a.tar"))
    ask(server, copies.build_id(0))
    settle(server)
    indexes = set(server.store.rglob(INDEXES))
    for number in range(1, copies.count):
        copies.check(server, number)
    assert server.metrics()["relinfod_store_evictions_total"] > 10
    assert len(indexes) == KINDS and set(server.store.rglob(INDEXES)) == indexes


def test_they_leave_a_quarter_of_the_store_to_files(serve, copies, tmp_path):
    server = serve("--store-size=128K", copies.pack(tmp_path / "a.tar"))
    blocks = sum(-(-path.stat().st_size // 4096) for path in server.store.rglob(INDEXES))
    assert 64 < 4 * blocks <= 96


def age(paths, seconds):
    for path in paths:
        os.utime(path, (time.time() - seconds,) * 2)


def test_long_unused_ones_make_way_for_those_of_new_files(serve, copies, tmp_path):
    first = serve("--store-size=128K", copies.pack(tmp_path / "old.tar", range(20)))
    first.stop()
    age(first.store.rglob(INDEXES), 8 * DAY)
    package = copies.pack(tmp_path / "new.tar", [20, 21])
    server = serve("--store-size=128K", package, state=first.state)
    ask(server, copies.build_id(21))
    assert requests(server, "miss") == 0
    assert sum(-(-path.stat().st_size // 4096) for path in server.store.rglob("*.*")) <= 32


def library_of(path, source, build_id, *flags):
    run("gcc", "-g", "-shared", "-nostdlib", f"-Wl,--build-id=0x{build_id}", "-xc", "-", "-o", path,
        *flags, input=source)
    return path


def test_one_that_cannot_be_kept_is_tried_again_only_the_next_day(serve, tmp_path):
    names = random.Random(0)
    members = "".join(f"int m{names.randbytes(20).hex()};" for _ in range(1000))
    library = library_of(tmp_path / "a.so", f"struct wide {{ {members} }} wide;", "11" * 20)

    def ask_and_list(server):
        assert server.api(f"/buildid/{'11' * 20}/types/struct/wide")["size"] == 4000
        settle(server)
        return {(path, path.stat().st_mtime) for path in server.store.rglob(INDEXES)}

    small = serve("--disable-search", "--store-size=16K", "-F", library)
    noted = ask_and_list(small)
    assert len(noted) == KINDS
    small.stop()
    server = serve("--disable-search", "-F", library, state=small.state)
    assert ask_and_list(server) == noted
    age(server.store.rglob(INDEXES), 2 * DAY)
    assert max(path.stat().st_size for path, _ in ask_and_list(server)) > 16 << 10


def test_a_supplement_that_must_be_waited_for_has_not_changed(serve, tmp_path):
    """Where the kernel's caches cannot be asked, the first look for any file is put off."""
    served, shim = tmp_path / "served", tmp_path / "slow_disk.so"
    served.mkdir()
    source = "struct s { int a, b, c; }; int f(struct s *s) { return s->b; }"
    files = [library_of(served / f"{n}.so", source, n * 40) for n in "12"]
    run("dwz", "-m", served / "common.debug", *files)
    run("gcc", "-shared", "-fPIC", TOP / "tests/fixtures/slow_disk.c", "-o", shim)
    server = serve("-F", served, env={
        "LD_PRELOAD": shim, "ASAN_OPTIONS": "verify_asan_link_order=0",
        "SLOW_CALLS": "cached", "SLOW_PATH": served, "SLOW_GATE": served,
    })
    request = {"modules": [{"build_id": "1" * 40}], "addresses": ["0x1000"]}
    assert server.api("/symbolize", request)["results"][0]["frames"][0]["function"] == "f"
    assert requests(server, "miss") == 0 < requests(server, "hit")


def test_one_question_can_open_all_files_of_a_kernel(serve, tmp_path):
    first = library_of(tmp_path / "a.so", "int f(void) { return 1; }", "11" * 20).read_bytes()
    ids = [f"{number:040x}" for number in range(1, 1200)]
    (tmp_path / "served").mkdir()
    for each in ids:
        (tmp_path / "served" / each).write_bytes(first.replace(b"\x11" * 20, bytes.fromhex(each)))
    server = serve("--disable-indexes", "--disable-search", "-F", tmp_path / "served")
    answer = server.api("/symbolize", {
        "modules": [{"build_id": each, "bias": hex(n << 20)} for n, each in enumerate(ids)],
        "addresses": [hex((n << 20) + 0x1000) for n in range(len(ids))],
    })
    assert {result.get("error") or result["frames"][0]["function"]
            for result in answer["results"]} == {"f"}


def test_a_compressed_section_still_tells_its_size(serve, tmp_path):
    source = "".join(f"int variable_{number};" for number in range(100))
    server = serve("-F", library_of(tmp_path / "a.so", source, "11" * 20, "-gz"))
    sections = server.api(f"/buildid/{'11' * 20}/sections")["items"]
    [info] = [each for each in sections if each["name"] == ".debug_info"]
    assert info["uncompressed_size"] > info["size"]


def test_short_names_of_different_kinds_stay_apart(serve, tmp_path):
    kinds = random.Random(0).choices(["struct", "union"], k=len(string.ascii_letters))
    sizes = {(kind, f"ab{letter}"): ord(letter)
             for kind, letter in zip(kinds, string.ascii_letters)}
    source = "".join(f"{kind} {name} {{ char c[{size}]; }} {name};"
                     for (kind, name), size in sizes.items())
    server = serve("-F", library_of(tmp_path / "a.so", source, "11" * 20))
    for (kind, name), size in sizes.items():
        layout = server.api(f"/buildid/{'11' * 20}/types/{kind}/{name}")
        assert (layout["size"], layout["alternatives"]) == (size, [])


@pytest.fixture
def large_package(copies, tmp_path):
    filler = tmp_path / "filler"
    filler.write_bytes(random.Random(0).randbytes(16 << 20))
    package = copies.pack(tmp_path / "large.tar", [0, 1])
    with tarfile.open(package, "a") as tar:
        tar.add(filler, "filler")
    return package


def compressed(server):
    return {path.name: path.read_bytes() for path in server.store.rglob("*.zst")}


def test_what_a_scan_stores_plain_ends_as_small_as_any(serve, copies, large_package, tmp_path):
    at_once = serve("--disable-search", copies.pack(tmp_path / "small.tar", [0, 1]))
    server = serve("--disable-search", large_package)
    assert len(server.workers()) > len(at_once.workers()), "one has compressed them"
    assert not list(server.store.rglob("*.raw"))
    assert compressed(server) == compressed(at_once)
    copies.check(server, 1, "zstd")


def test_compressing_goes_on_after_a_restart(serve, copies, tmp_path):
    package = copies.pack(tmp_path / "a.tar", [0])
    first = serve("--disable-search", package)
    expected = compressed(first)
    first.get(f"/buildid/{copies.build_id(0)}/debuginfo", {"Range": "bytes=0-3"})
    first.stop()
    [packed], [plain] = first.store.rglob("*.zst"), first.store.rglob("*.raw")
    packed.unlink()
    os.utime(plain, (0, plain.stat().st_mtime))
    server = serve("--disable-search", package, state=first.state)
    assert compressed(server) == expected and not plain.exists()
