"""GET /api/v1/history and relinfo history, on small kernels from tests/fixtures/history."""

import json
import shutil

import pytest

from tests.support.elf.aged_kernels import SOURCES, build_aged_kernel
from tests.support.elf.modules import build_id_of
from tests.support.indexer.packages import make_deb
from tests.support.inspector.layouts import pahole
from tests.support.programs import relinfo, run
from tests.support.server.openapi import problem_from
from tests.support.server.process import wait_until

NINE, TEN, CANDIDATE, FINAL = AMD64 = [
    "6.1.0-9-amd64", "6.1.0-10-amd64", "6.2.0-rc3-amd64", "6.2.0-1-amd64",
]
KERNELS = [
    *((release, age, "x86_64") for release, age in zip(AMD64, [1, 1, 2, 3])),
    ("6.1.0-9-cloud-amd64", 1, "x86_64"),
    ("6.1.0-9-686-pae", 1, "i386"),
    ("5.14.0-70.el9.s390x", 1, "s390x"),
    ("5.14.0-162.el9.s390x", 3, "s390x"),
]


@pytest.fixture(scope="module")
def tree(tmp_path_factory):
    top = tmp_path_factory.mktemp("kernels")
    for kernel in KERNELS:
        build_aged_kernel(top / kernel[0], *kernel)
    return top


@pytest.fixture(scope="module")
def server(serve_shared, tree):
    return serve_shared("-F", tree)


def spans(answer, *keys):
    return [(span["releases"], *(span[key] for key in keys)) for span in answer["items"]]


def amd64(server, subject, *keys):
    separator = "&" if "?" in subject else "?"
    return spans(server.api(f"/history/{subject}{separator}flavour=amd64"), *keys)


def counts(answer):
    return [answer["kernels"][key] for key in ("searched", "pending", "skipped")]


def test_each_kernel_agrees_with_pahole(server, tree):
    layouts = {release: pahole(tree / release / "vmlinux")["task"] for release, *_ in KERNELS}
    for member in [None, "pid", "state", "__state", "cpu", "dying", "loads", "parent"]:
        answer = server.api("/history/struct/task" + (f"?member={member}" if member else ""))
        assert counts(answer) == [len(KERNELS), 0, 0] and "warning" not in answer
        ours = {release: span for span in answer["items"] for release in span["releases"]}
        for release, (layout,) in layouts.items():
            span = ours[release]
            assert build_id_of(tree / release / "vmlinux") in span["build_ids"]
            place = {name: (bit, bits) for name, bit, bits in layout.members}.get(member)
            if not member:
                assert span["size"] == layout.size
            elif span["present"]:
                assert place == (span.get("bit_offset", 8 * span["offset"]),
                                 span.get("bit_size", 8 * span["size"]))
            else:
                assert place is None and span["offset"] is None


def test_spans_come_by_cpu_flavour_and_version(server):
    assert spans(server.api("/history/struct/task?member=pid"), "arch", "flavour", "changes") == [
        (["6.1.0-9-686-pae"], "i386", "686-pae", None),
        (["5.14.0-70.el9.s390x", "5.14.0-162.el9.s390x"], "s390x", None, None),
        (AMD64, "x86_64", "amd64", None),
        (["6.1.0-9-cloud-amd64"], "x86_64", "cloud-amd64", None),
    ]


def test_cpus_and_flavours_share_one_order_of_versions(server):
    items = server.api("/history/struct/task?member=pid")["items"]
    assert [span["version_ranks"] for span in items] == [[2], [0, 1], [2, 3, 4, 5], [2]]


@pytest.mark.parametrize("query, releases", [
    ("arch=amd64&from=6.1.0-10", [TEN, CANDIDATE, FINAL]),
    ("flavour=amd64&to=6.1", [NINE, TEN]),
    ("flavour=amd64&to=6.1.0-9", [NINE]),
    ("from=6.2", [FINAL]),
    (f"from={TEN}&to=6.2-rc3", [TEN, CANDIDATE]),
    ("flavour=cloud", ["6.1.0-9-cloud-amd64"]),
    ("flavour=none&from=5.14.0-100", ["5.14.0-162.el9.s390x"]),
    ("arch=mips", []),
])
def test_filters(server, query, releases):
    answer = server.api(f"/history/struct/task?{query}")
    assert [release for span in answer["items"] for release in span["releases"]] == releases
    assert counts(answer) == [len(releases), 0, 0] and ("warning" in answer) == (not releases)


def test_a_types_changes_are_those_of_diff(server):
    for subject in "struct/task", "enum/zone":
        first, *later = server.api(f"/history/{subject}?flavour=amd64")["items"]
        assert first["releases"] == [NINE, TEN] and later
        for before, span in zip([first, *later], later):
            ids = f"from={before['build_ids'][-1]}&to={span['build_ids'][0]}"
            diff = server.api(f"/diff?{ids}&type={subject}")
            assert "members" in span["changes"].pop("differences")
            assert span["changes"] == {key: diff[key] for key in span["changes"]}


def test_members_enumerators_typedefs_and_variables(server):
    assert amd64(server, "struct/task?member=loads[1][2].weight", "offset", "size", "type") == [
        ([NINE, TEN], 24 + 5 * 8, 8, "long int"),
        ([CANDIDATE], 32 + 5 * 8, 8, "long int"),
        ([FINAL], 32 + 5 * 16 + 8, 8, "long int"),
    ]
    assert amd64(server, "enum/zone?member=ZONE_NORMAL", "value") == [
        (AMD64[:2], 1), (AMD64[2:], 2),
    ]
    assert amd64(server, "typedef/sector_t", "type", "size") == [
        (AMD64[:2], "int", 4), (AMD64[2:], "long long int", 8),
    ]
    assert amd64(server, "variable/last_sector", "type", "size") == [
        (AMD64[:2], "sector_t", 4), (AMD64[2:], "sector_t", 8),
    ]

    assert amd64(server, "variable/ticks", "present", "type") == [(AMD64, True, None)]

    def verdicts(member):
        return [
            (verdict, entry["name"], entry["differences"])
            for _, changes in amd64(server, f"struct/task?member={member}", "changes")[1:]
            for verdict in ("added", "removed", "changed", "moved") for entry in changes[verdict]
        ]

    assert verdicts("state") == [("removed", "state", [])]
    assert verdicts("comm") == [("added", "comm", [])]
    assert verdicts("dying") == [("moved", "dying", ["offset"])] * 2
    assert verdicts("frozen")[1] == ("changed", "frozen", ["bit_size"])


@pytest.mark.parametrize("name, file, module", [
    ("pick", "vmlinux", "vmlinux"), ("tunnel_pick", "tunnel.ko", "tunnel"),
])
def test_whether_a_function_can_be_attached_to(server, tree, name, file, module):
    items = server.api(f"/history/function/{name}?flavour=amd64")["items"]
    assert [(span["releases"], span["attach"], span["module"]) for span in items] == [
        ([NINE, TEN], "symbol", module), ([CANDIDATE], "renamed", module),
        ([FINAL], "inlined", module),
    ]
    symbols = run("nm", "-j", tree / CANDIDATE / file).stdout.split()
    assert items[1]["symbols"] == [each for each in symbols if each.startswith(name + ".")]
    assert len({span["signature"] for span in items}) == 1 and "int factor" in items[0]["signature"]
    assert items[2]["changes"]["changed"][0]["differences"] == ["attach", "symbols"]


def test_names_as_they_are_pasted(server, tree):
    clone = server.api("/history/function/tunnel_pick?flavour=amd64")["items"][1]["symbols"][0]
    for pasted, plain in [
        (f"function/{clone}", "function/tunnel_pick"), ("struct/struct%20task", "struct/task"),
        ("struct/packet?module=tunnel.ko", "struct/packet?module=tunnel"),
    ]:
        assert server.api(f"/history/{pasted}") == server.api(f"/history/{plain}")
    assert f"renamed to {clone}" in relinfo("history", "function", clone, tree / CANDIDATE).stdout
    assert "dots" in problem_from(server, "/history/struct/task-%3Epid", 400)["detail"]


def test_a_function_in_assembly(server):
    assert amd64(server, "function/tunnel_cipher", "attach", "module", "signature") == [
        (AMD64, "symbol", "tunnel", None),
    ]
    assert {hit["file"] for hit in server.api("/search?q=tunnel_cipher")["items"]} == {"tunnel"}


def test_a_name_is_followed_from_a_module_into_vmlinux(server):
    for subject in "struct/tunnel", "function/tunnel_open", "variable/tunnel":
        assert amd64(server, subject, "module") == [(AMD64[:3], "tunnel"), ([FINAL], "vmlinux")]
    assert amd64(server, "struct/tunnel?module=tunnel", "present") == [
        (AMD64[:3], True), ([FINAL], False),
    ]


def test_things_that_share_a_name(server):
    for subject, key, own, other in [
        ("struct/context", "size", 4, 32),
        ("function/show", "signature", "int show(void)", "long int show(int slot)"),
    ]:
        answer = server.api(f"/history/{subject}?flavour=amd64")
        assert spans(answer, key) == [(AMD64, own)] and "several things" in answer["warning"]
        [alternative] = answer["items"][0]["alternatives"]
        assert (alternative[key], alternative["file"]) == (other, str(SOURCES / "other.c"))
        assert amd64(server, f"{subject}?file=other.c", key) == [
            (AMD64[:2], None), (AMD64[2:], other),
        ]


@pytest.mark.parametrize("subject, kind, near", [
    ("struct/tsak", "struct", "task"),
    ("union/task", "struct", "task"),
    ("variable/pick", "function", "pick"),
    ("function/start_kernle", "function", "start_kernel"),
    ("struct/pakcet?module=tunnel", "struct", "packet"),
    ("struct/task?member=cpus", "member", "cpu"),
    ("struct/task?member=loads[0][0].wieght", "member", "loads[0][0].weight"),
    ("enum/zone?member=ZONE_NORMA", "enumerator", "ZONE_NORMAL"),
])
def test_an_unknown_name_gets_near_ones(server, subject, kind, near):
    problem = problem_from(server, f"/history/{subject}", 404)
    assert problem["suggestions"][0] == {"kind": kind, "name": near} and near in problem["detail"]


def test_questions_that_have_no_answer(server):
    through = problem_from(server, "/history/struct/task?member=parent.pid", 404)
    assert "the type of parent is struct task *" in through["detail"]
    for path in "loads[2][0]", "loads[0]", "pid[0]":
        problem_from(server, f"/history/struct/task?member={path}", 404)
    for wrong in ["macro/x", "function/pick?member=a", "struct/task?member=a..b",
                  "struct/task?member=a[", "struct/task?from=new", "struct/task?from=7&to=6"]:
        problem_from(server, f"/history/{wrong}", 400)


QUESTIONS = [("struct", "task"), ("struct", "task.dying"), ("struct", "tunnel"),
             ("function", "tunnel_pick"), ("function", "tunnel_cipher"), ("function", "show")]


def test_relinfo_says_the_same_of_a_server_of_folders_and_of_packages(server, tree, tmp_path):
    packages = [
        make_deb(tmp_path / f"{release}.deb",
                 {f"/usr/lib/debug/{path.name}": path for path in (tree / release).iterdir()})
        for release, *_ in KERNELS
    ]
    for question in QUESTIONS:
        served = relinfo("history", *question, "--server", server.url).stdout
        assert served == relinfo("history", *question, tree).stdout
        assert served == relinfo("history", *question, *packages).stdout
    assert relinfo("history", "struct", "task.cpu", "--flavour=amd64", tree).stdout == (
        "struct task.cpu in 4 kernels\n\nx86_64, amd64\n"
        f"{NINE} to {TEN} (2 kernels): short int at 16, 2 bytes, in vmlinux\n"
        f"{CANDIDATE} to {FINAL} (2 kernels): short int at 24, 2 bytes, in vmlinux\n"
    )
    modules = [tree / release / "tunnel.ko" for release in AMD64]
    alone = json.loads(relinfo("history", "struct", "tunnel", "--json", *modules).stdout)
    assert spans(alone, "size") == [(AMD64[:3], 8)] and counts(alone) == [3, 0, 1]
    unknown = relinfo("history", "struct", "tsak", tree, check=False)
    assert unknown.returncode == 1 and "near it: struct task" in unknown.stderr


def test_a_package_of_many_modules_is_searched(tree, tmp_path):
    files = {f"/{number:02}/tunnel.ko": tree / TEN / "tunnel.ko" for number in range(20)}
    files |= {f"/z/{path.name}": path for path in (tree / NINE).iterdir()}
    package = make_deb(tmp_path / "many.deb", files)
    answer = json.loads(relinfo("history", "struct", "packet", "--json", package).stdout)
    assert spans(answer, "module") == [([NINE], "tunnel")]


def test_without_indexes_the_answers_are_the_same(serve, server, tree):
    plain = serve("-F", tree, "--disable-indexes")
    for kind, subject in QUESTIONS:
        path = f"/history/{kind}/" + subject.replace(".", "?member=")
        assert plain.api(path) == server.api(path)


def settled(server, path):
    wait_until(lambda: not server.api(path)["kernels"]["pending"], "the indexes")
    return server.api(path)


def test_without_search_modules_are_not_taken_as_empty(serve, tree):
    server = serve("-F", tree, "--disable-search")
    path = "/history/struct/tunnel?flavour=amd64"
    first = server.api(path)
    assert (first["items"], counts(first)) == ([], [0, 4, 0])
    answer = settled(server, path)
    assert spans(answer, "module", "modules_searched") == [([FINAL], "vmlinux", False)]
    assert counts(answer) == [1, 0, 3] and "--disable-search" in answer["warning"]
    assert spans(settled(server, path + "&module=tunnel"), "size")[0] == (AMD64[:3], 8)


def test_a_damaged_index_is_made_again(serve, tree):
    server = serve("-F", tree / NINE, "--disable-search")
    path = "/history/struct/task?member=cpu"
    expected = settled(server, path)
    server.stop()
    for entry in server.store.rglob("*1d1d1d1d.raw"):
        data = bytearray(entry.read_bytes())
        data[-100] ^= 1
        entry.write_bytes(data)
    again = serve("-F", tree / NINE, "--disable-search", state=server.state)
    first = again.api(path)
    assert first == expected or counts(first) == [0, 1, 0]
    assert "will be made again" in again.log
    again.wait_for_scans(1)
    hits = 'relinfod_index_requests_total{kind="types",result="hit"}'
    before = again.metrics().get(hits, 0)
    assert again.api(path) == expected and again.metrics()[hits] > before


def test_what_cannot_be_searched_is_told(serve, server, tree, tmp_path):
    shutil.copytree(tree / NINE, tmp_path / NINE)
    run("strip", "--strip-debug", tree / TEN / "vmlinux", "-o", tmp_path / "vmlinux")
    answer = serve("-F", tmp_path, "--upstream", server.url).api("/history/struct/task")
    assert spans(answer, "present") == [([NINE], True)] and counts(answer) == [1, 0, 1]
    assert answer["kernels"]["left_out"][0]["release"] == TEN
    assert "upstream servers are left out" in answer["warning"]
