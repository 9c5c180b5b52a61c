"""The lists of kernels, files and problems, and a file's summary and sections."""

import io
import re
import tarfile
from types import SimpleNamespace
from urllib.parse import quote, urlencode

import pytest

from tests.support.elf.kernels import Workshop, all_pages, debug_files
from tests.support.elf.modules import build_id_of
from tests.support.indexer.packages import make_deb
from tests.support.programs import run
from tests.support.server.openapi import problem_from
from tests.support.service.upstream import PATIENT


@pytest.fixture(scope="module")
def site(serve_shared, tmp_path_factory):
    """Release 1.0 has one build, 2.0 has two, and 3.0 has only a module."""
    shop, folder = Workshop(tmp_path_factory.mktemp("shop")), tmp_path_factory.mktemp("site")
    s = SimpleNamespace(
        folder=folder,
        vmlinux=shop.vmlinux("1.0"),
        net=shop.driver("1.0", "net"),
        net_failover=shop.driver("1.0", "net_failover"),
        virtio_net=shop.driver("1.0", "virtio_net"),
        first=shop.vmlinux("2.0", 1),
        second=shop.vmlinux("2.0", 2),
        first_disk=shop.driver("2.0", "disk", 1),
        second_disk=shop.driver("2.0", "disk", 2),
        outside=shop.driver("2.0", "outside"),
        lonely=shop.driver("3.0", "lonely", cpu="aarch64"),
        library=shop.folder / "libanswer.so.1",
        split=shop.folder / "split.debug",
    )
    source = "".join(f"int answer_{i};" for i in range(42))
    run("gcc", "-g", "-shared", "-Wl,--build-id", "-xc", "-", "-o", s.library, input=source)
    run("objcopy", "--only-keep-debug", "--compress-debug-sections", s.library, s.split)
    run("strip", s.library)
    packages = {
        "one-dbg": debug_files(s.vmlinux, s.net, s.net_failover, s.virtio_net),
        "one": {"/lib/modules/1.0/net.ko": s.net.stripped},
        "first-dbg": debug_files(s.first, s.first_disk),
        "second-dbg": debug_files(s.second, s.second_disk),
        "second": {"/lib/modules/2.0/disk.ko": s.second_disk.stripped},
        "extra": debug_files(s.outside, s.lonely),
        "library": {"/usr/lib/libanswer.so.1": s.library},
        "library-dbg": {"/usr/lib/debug/.build-id/ab/cdef.debug": s.split},
    }
    for name, files in packages.items():
        make_deb(folder / f"{name}.deb", files, "gzip")
    for name in "cut", "short":
        (folder / f"{name}.deb").write_bytes((folder / "one-dbg.deb").read_bytes()[:900])
    s.server = serve_shared(folder)
    return s


def files(site, field="name", **arguments):
    return [item[field] for item in site.server.api("/files?" + urlencode(arguments))["items"]]


def test_kernels_are_listed_with_their_module_counts(site):
    listed = all_pages(site.server, "/kernels", 3)
    assert [(k["release"], k["arch"], k["build_id"], k["modules"]) for k in listed] == [
        ("1.0", "x86_64", site.vmlinux.build_id, 3),
        *(("2.0", "x86_64", id, 2) for id in sorted([site.first.build_id, site.second.build_id])),
        ("3.0", "aarch64", None, 1),
    ]


def test_kernels_are_filtered(site):
    expected = {"arch=arm64": ["3.0"], "release=2.0": ["2.0"] * 2, "release=2": []}
    for query, releases in expected.items():
        assert [k["release"] for k in site.server.api("/kernels?" + query)["items"]] == releases


def test_kernels_are_sorted_by_version_or_by_likeness(site, serve, tmp_path):
    newest_first = [
        "6.12.1-amd64", "6.2.0-1-amd64", "6.1.0-50-amd64", "6.1.0-12-cloud-amd64", "6.1.0-11-amd64",
        "6.1.0-10-amd64", "6.1.0-9-amd64", "5.10.0-8-cloud-amd64",
    ]
    placeholder = "x" * 20
    module = Workshop(tmp_path / "shop").driver(placeholder, "led")
    (served := tmp_path / "served").mkdir()
    for number, release in enumerate(newest_first):
        copy = module.stripped.read_bytes().replace(
            placeholder.encode(), release.encode().ljust(len(placeholder)))
        copy = copy.replace(bytes.fromhex(module.build_id), bytes([number + 1]) * 20)
        (served / f"{number}.ko").write_bytes(copy)
    server = serve("-F", served)

    def releases(**arguments):
        return [kernel["release"] for kernel in all_pages(server, "/kernels", 3, **arguments)]

    assert releases(sort="newest") == newest_first
    assert releases(near="6.1.0-12-amd64") == [
        "6.1.0-50-amd64", "6.1.0-11-amd64", "6.1.0-10-amd64", "6.1.0-9-amd64", "6.2.0-1-amd64",
        "6.12.1-amd64", "6.1.0-12-cloud-amd64", "5.10.0-8-cloud-amd64",
    ]
    assert releases(near="6.1.0-10-amd64")[:3] == [f"6.1.0-{n}-amd64" for n in (10, 11, 9)]
    flavours = [kernel["flavour"] for kernel in server.api("/kernels?sort=newest")["items"]]
    assert flavours[2:4] == ["amd64", "cloud-amd64"]
    for query in "sort=oldest", "sort=newest&near=6.1":
        assert server.get(f"/api/v1/kernels?{query}").status == 400


def test_the_status_counts_files_as_they_are_listed(site):
    counts = site.server.api("/status?count=build_ids")["counts"]
    assert (counts["build_ids"], counts["elf_files"]) == (len(files(site)), 14)
    assert "build_ids" not in site.server.api("/status")["counts"]
    assert site.server.get("/api/v1/status?count=kernels").status == 400


def test_each_build_id_is_listed_once_in_order_of_name(site):
    assert files(site) == [
        "disk", "disk", "libanswer.so.1", "lonely", "net", "net_failover", "outside", "virtio_net",
        "vmlinux", "vmlinux", "vmlinux",
    ]


@pytest.mark.parametrize("arguments", [{}, {"q": "n"}, {"name": "vmlinux"}, {"release": "1.0"}])
def test_pages_of_files_add_up_to_the_whole(site, arguments):
    paged = [item["build_id"] for item in all_pages(site.server, "/files", 1, **arguments)]
    assert len(paged) > 2
    assert paged == files(site, "build_id", **arguments)


@pytest.mark.parametrize("name", ["net_failover", "net-failover", "net-failover.ko.xz"])
def test_a_module_is_found_by_any_spelling(site, name):
    assert files(site, "build_id", name=name) == [site.net_failover.build_id]


def test_a_name_must_match_in_full(site):
    assert files(site, name="net") == ["net"]


def test_part_of_a_name_ranks_starts_first(site):
    assert files(site, q="net") == ["net", "net_failover", "virtio_net"]
    assert files(site, q="T-FAIL") == ["net_failover"]
    assert files(site, q="disk", release="1.0") == []


@pytest.mark.parametrize("text", ["%", "n_t", "\\"])
def test_no_character_is_a_wildcard(site, text):
    assert files(site, q=text) == []


@pytest.mark.parametrize("digits", [6, 7, 40])
def test_the_start_of_a_build_id_finds_its_file(site, digits):
    assert files(site, q=site.net.build_id[:digits].upper()) == ["net"]


def test_files_are_filtered_by_kind_and_cpu(site):
    assert files(site, kind="kernel") == ["vmlinux"] * 3
    assert files(site, kind="library,module", q="l")[:2] == ["libanswer.so.1", "lonely"]
    assert files(site, arch="arm64") == ["lonely"]


def test_a_banner_stands_for_its_release(site):
    banner = "[    0.000000] Linux version 1.0 (tests) #1 SMP"
    assert files(site, release=banner) == ["net", "net_failover", "virtio_net", "vmlinux"]


@pytest.mark.parametrize("sent, release", [
    ("6.12.1+deb12-amd64", "6.12.1+deb12-amd64"),
    ("6.12.1+", "6.12.1+"),
    ("6.12.1%2Bdeb12", "6.12.1+deb12"),
    ("6.12.1+%231+SMP", "6.12.1"),
    ("Linux+version+6.12.1%2Bdeb12+%28tests%29+%231", "6.12.1+deb12"),
    ("Linux+version+6.12.1+%28tests%29+%231", "6.12.1"),
    ("Linux+version+6.12.1+deb12+(tests)+%231", "6.12.1+deb12"),
    ("Linux+version+6.12.1++(tests)", "6.12.1+"),
    ("Linux+version+6.12.1+deb12", "6.12.1+deb12"),
    ("Linux%20version%206.12.1+deb12%20(tests)", "6.12.1+deb12"),
])
def test_a_plus_in_a_release_is_a_plus(site, sent, release):
    detail = problem_from(site.server, f"/search?q=queue&release={sent}", 404)["detail"]
    assert f"release {release} is" in detail


@pytest.mark.parametrize("route", ["/files?", "/search?q=queue&"])
def test_a_release_with_two_builds_is_ambiguous(site, route):
    candidates = problem_from(site.server, route + "release=2.0", 409)["candidates"]
    assert {(k["build_id"], k["path"]) for k in candidates} == {
        (site.first.build_id, str(site.folder / "first-dbg.deb")),
        (site.second.build_id, str(site.folder / "second-dbg.deb")),
    }


def test_a_build_has_its_own_modules_and_those_of_no_build(site):
    for kernel, disk in (site.first, site.first_disk), (site.second, site.second_disk):
        found = files(site, "build_id", kernel=kernel.build_id)
        assert found == [disk.build_id, site.outside.build_id, kernel.build_id]


def test_a_summary_joins_twins_from_two_packages(site):
    summary = site.server.api(f"/buildid/{build_id_of(site.library).upper()}")
    assert (summary["name"], summary["kind"]) == ("libanswer.so.1", "library")
    assert summary["debuginfo"]["path"] == str(site.folder / "library-dbg.deb")
    assert summary["debuginfo"]["size"] == site.split.stat().st_size
    assert summary["debuginfo"]["dwarf"]
    assert summary["executable"]["member"] == "/usr/lib/libanswer.so.1"


def test_a_summary_names_a_modules_kernel_unless_that_is_a_guess(site):
    def kernel_of(module):
        return site.server.api(f"/buildid/{module.build_id}")["kernel"]

    assert kernel_of(site.second_disk) == site.second.build_id
    assert kernel_of(site.outside) is None
    assert kernel_of(site.lonely) is None


def test_a_summary_comes_from_upstream(site, serve):
    relay = serve(*PATIENT, env={"DEBUGINFOD_URLS": site.server.url})
    assert relay.api(f"/buildid/{site.net.build_id}")["name"] == "net"


def test_problems_are_listed(site):
    problems = all_pages(site.server, "/problems", 1)
    expected = [str(site.folder / name) for name in ("cut.deb", "short.deb")]
    assert sorted(p["path"] for p in problems) == expected
    assert all(p["reason"] for p in problems)


@pytest.mark.parametrize("role, attribute", [("debuginfo", "split"), ("executable", "library")])
def test_sections_agree_with_readelf(site, role, attribute):
    table = run("readelf", "-SW", getattr(site, attribute)).stdout
    rows = re.findall(r"\[ *([1-9]\d*)\] (\S+) +(\S+) +(\w{16}) (\w+) (\w+) ", table)
    path = f"/buildid/{build_id_of(site.library)}/sections"
    assert len(rows) > 10
    assert [
        (s["index"], s["name"], s["type"], int(s["address"] or "0", 16), s["offset"], s["size"])
        for s in all_pages(site.server, path, 7, role=role)
    ] == [(int(i), name, kind, *(int(n, 16) for n in rest)) for i, name, kind, *rest in rows]


def test_a_compressed_section_tells_its_full_size(site):
    details = run("readelf", "-tW", site.split).stdout
    expected = [int(size, 16) for size in re.findall(r"ZLIB, (\w+),", details)]
    sections = site.server.api(f"/buildid/{build_id_of(site.library)}/sections")["items"]
    assert expected
    assert [s["uncompressed_size"] for s in sections if "compressed" in s["flags"]] == expected


def test_a_modules_sections_have_no_address(site):
    sections = site.server.api(f"/buildid/{site.net.build_id}/sections")["items"]
    text = next(s for s in sections if s["name"] == ".text")
    assert (text["address"], text["flags"]) == (None, ["alloc", "execute"])


@pytest.mark.parametrize("path, status, word", [
    ("/files?kind=module,driver", 400, "kind: 'driver'"),
    ("/files?cursor=00ff", 400, "cursor"),
    ("/files?cursor=page2", 400, "cursor"),
    ("/files?limit=0", 400, "limit"),
    ("/files?colour=red", 400, "colour"),
    ("/files?kernel=xyz", 400, "kernel"),
    ("/files?kernel=abcd", 404, "kernel"),
    ("/files?kernel={net}", 400, "not a vmlinux"),
    ("/files?kernel={vmlinux}&release=2.0", 400, "is release 1.0"),
    ("/files?release=" + quote("Linux version "), 400, "release"),
    ("/buildid/abcd", 404, "abcd"),
    ("/buildid/{net}/sections?role=source", 400, "role"),
])
def test_a_bad_question_names_its_fault(site, path, status, word):
    path = path.format(net=site.net.build_id, vmlinux=site.vmlinux.build_id)
    assert word in problem_from(site.server, path, status)["detail"]


def test_a_rare_kind_or_cpu_is_found_among_thousands_of_files(site, serve, tmp_path):
    """The list is then made in another way."""
    common, old_id = site.net.stripped.read_bytes(), bytes.fromhex(site.net.build_id)
    with tarfile.open(tmp_path / "many.tar", "w") as archive:
        for number in range(4100):
            member = tarfile.TarInfo(f"{number}.ko")
            member.size = len(common)
            copy = common.replace(old_id, number.to_bytes(20, "big")).replace(b"=net", b"=ata")
            archive.addfile(member, io.BytesIO(copy))
    rare = site.folder / "library.deb", site.folder / "extra.deb"
    server = serve("--store-size=1", "-Z", ".tar", "-U", tmp_path, *rare)
    assert server.api("/status")["counts"]["elf_files"] == 4103
    for query, names in {"kind=library": ["libanswer.so.1"], "arch=arm64": ["lonely"]}.items():
        assert [item["name"] for item in server.api("/files?" + query)["items"]] == names
