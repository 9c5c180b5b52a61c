""".BTF_ids, with BTF that pahole made, in every class and byte order."""

import functools
import json

import pytest

from tests.support.elf.modules import build_id_of
from tests.support.inspector.btf import Build, Group
from tests.support.programs import relinfo, run
from tests.support.server.openapi import check_answer

ENDIAN = {"x86_64": "little", "arm": "little", "s390x": "big", "powerpc": "big"}
FUNCTIONS = ["func key_put", "func path_get"]
KERNEL_GROUPS = [
    Group("list", "arguments", ["struct path", None, "union key", "typedef handle"]),
    Group("set", "allowed", [None, *FUNCTIONS]),
    Group("set8", "kfuncs", FUNCTIONS, {"func key_put": 0x2, "func path_get": 0x405}),
    Group("set", "empty", []),
]
MODULE_GROUPS = [
    Group("list", "conn_ids", ["struct conn___init", "struct path"]),
    Group("set8", "conn_kfuncs", ["func conn_put", "func conn_get"], {"func conn_get": 1}),
]


@pytest.fixture(scope="module")
def builds(tmp_path_factory):
    """builds(cpu) is a kernel and its module."""
    @functools.cache
    def build(cpu="x86_64"):
        folder = tmp_path_factory.mktemp(cpu)
        kernel = Build(folder, cpu)
        return kernel, Build(folder, cpu, kernel)

    return build


def ask(path, *flags):
    answer = json.loads(relinfo("btf-ids", "--json", *flags, path).stdout)
    check_answer("get", "/buildid/00/btf-ids", answer)
    return answer


def expected(build, groups):
    def entries(group):
        found = [
            (build.ids.get(member, 0), member,
             group.flags.get(member, 0) if group.kind == "set8" else None)
            for member in group.members
        ]
        return found if group.kind == "list" else sorted(found)

    return [(group.kind, group.name, entries(group)) for group in groups]


def contents(answer):
    return [
        (item["kind"], item["name"], [
            (entry["id"], entry["kind"] and f"{entry['kind']} {entry['name']}", entry["flags"])
            for entry in item["entries"]
        ])
        for item in answer["items"]
    ]


def problems(answer):
    found = [problem for item in answer["items"] for problem in item["problems"]]
    assert len(found) == answer["problem_count"]
    return found


@pytest.mark.parametrize("cpu", ENDIAN)
def test_kernel_ids_are_resolved(builds, tmp_path, cpu):
    kernel, _ = builds(cpu)
    answer = ask(kernel.link(tmp_path / "vmlinux", KERNEL_GROUPS))
    assert contents(answer) == expected(kernel, KERNEL_GROUPS)
    assert (answer["endian"], answer["base"], answer["id_count"]) == (ENDIAN[cpu], "none", 9)
    assert not problems(answer) and not answer["byte_swapped"]
    assert [item["flags"] for item in answer["items"]] == [None, None, 1, None]


def test_module_builds_on_the_kernel_of_its_release_and_cpu(builds, serve, tmp_path):
    for cpu in ENDIAN:
        builds(cpu)[0].link(tmp_path / f"vmlinux-{cpu}", KERNEL_GROUPS)
        builds(cpu)[1].link(tmp_path / f"{cpu}.ko", MODULE_GROUPS)
    server = serve(tmp_path)
    for cpu in ENDIAN:
        answer = server.api(f"/buildid/{build_id_of(tmp_path / f'{cpu}.ko')}/btf-ids")
        assert contents(answer) == expected(builds(cpu)[1], MODULE_GROUPS)
        assert (answer["base"], problems(answer)) == ("kernel", [])
        assert answer["kernel"] == build_id_of(tmp_path / f"vmlinux-{cpu}")


def test_ambiguous_kernel_is_reported_until_one_is_chosen(builds, serve, tmp_path):
    kernel, module = builds()
    ids = [build_id_of(kernel.link(tmp_path / f"vmlinux-{n}", KERNEL_GROUPS[n:])) for n in (0, 1)]
    route = f"/buildid/{build_id_of(module.link(tmp_path / 'conn.ko', MODULE_GROUPS))}/btf-ids"
    server = serve(tmp_path)
    assert all(build_id in server.api(route)["names_missing"] for build_id in ids)
    assert contents(server.api(f"{route}?kernel={ids[1]}")) == expected(module, MODULE_GROUPS)
    assert server.get(f"/api/v1{route}?kernel=abcd").status == 404


def test_module_with_its_own_base_needs_no_kernel(builds, tmp_path):
    kernel, module = builds("s390x")
    base = f'.section .BTF.base, ""\n.incbin "{kernel.btf}"'
    answer = ask(module.link(tmp_path / "conn.ko", MODULE_GROUPS, extra=base))
    assert (contents(answer), answer["base"]) == (expected(module, MODULE_GROUPS), "embedded")


def test_without_a_base_ids_come_with_the_reason(builds, tmp_path):
    _, module = builds()
    answer = ask(module.link(tmp_path / "conn.ko", MODULE_GROUPS))
    assert "no vmlinux of release 6.12.0-btf" in answer["names_missing"]
    assert [(e["id"], e["name"], e["symbol"]) for e in answer["items"][0]["entries"]] == [
        (module.ids[member], None, member) for member in MODULE_GROUPS[0].members
    ]
    assert not problems(answer)


@pytest.mark.parametrize("cpu", ENDIAN)
@pytest.mark.parametrize("swap, flagged", [(["ids"], 4), (["flags"], 1), (["ids", "flags"], 4)])
def test_byte_swapped_section_is_flagged_and_read_as_meant(builds, tmp_path, cpu, swap, flagged):
    kernel, _ = builds(cpu)
    answer = ask(kernel.link(tmp_path / "vmlinux", KERNEL_GROUPS, swap))
    assert answer["byte_swapped"] and contents(answer) == expected(kernel, KERNEL_GROUPS)
    assert [problem["code"] for problem in problems(answer)] == ["byte_swapped"] * flagged
    assert f"its {' and '.join(swap)} only" in answer["items"][2]["problems"][0]["detail"]


def test_swapping_is_seen_without_names(builds, tmp_path):
    answer = ask(builds("powerpc")[1].link(tmp_path / "conn.ko", MODULE_GROUPS, ["ids"]))
    assert answer["names_missing"] and answer["byte_swapped"]


def faults(ids, last):
    low, high = sorted(ids[member] for member in FUNCTIONS)
    return {
        "zero in a list": (Group("list", "g", ["struct gone"]), "zero_id", 0, "struct gone"),
        "zero in a set": (Group("set", "g", [*FUNCTIONS, "func gone"]), "zero_id", 4, "func gone"),
        "past the end": (
            Group("list", "g", ["struct path"], ids=[last + 1]), "out_of_range", 0, str(last)),
        "one swapped word": (
            Group("list", "g", ["struct path"], ids=[1 << 24]), "out_of_range", 0, "16777216"),
        "other type": (
            Group("list", "g", ["struct path"], ids=[low]), "wrong_type", 0, "not struct path"),
        "stranger": (
            Group("set", "g", FUNCTIONS[:1], ids=[ids["union key"]]), "wrong_type", 4, "union key"),
        "unsorted": (Group("set8", "g", FUNCTIONS, ids=[high, low]), "unsorted", 16, "follows"),
        "miscounted": (Group("set", "g", FUNCTIONS, count=3), "miscounted", 0, "holds 2"),
    }


@pytest.mark.parametrize("case", [
    "zero in a list", "zero in a set", "past the end", "one swapped word", "other type",
    "stranger", "unsorted", "miscounted",
])
def test_fault_is_flagged_at_its_offset(builds, tmp_path, case):
    kernel, _ = builds()
    group, code, offset, words = faults(kernel.ids, kernel.last_id)[case]
    answer = ask(kernel.link(tmp_path / "vmlinux", [group, *KERNEL_GROUPS]))
    [problem] = problems(answer)
    assert (problem["code"], problem["offset"]) == (code, offset) and words in problem["detail"]


def test_symbols_come_from_the_debuginfo_of_a_stripped_kernel(builds, tmp_path):
    kernel, _ = builds()
    whole = kernel.link(tmp_path / "whole", KERNEL_GROUPS)
    run("objcopy", "--only-keep-debug", whole, tmp_path / "vmlinux.debug")
    run("strip", whole, "-o", tmp_path / "vmlinux")
    answer = ask(tmp_path / "vmlinux", "--with", tmp_path / "vmlinux.debug")
    assert contents(answer) == expected(kernel, KERNEL_GROUPS)
    assert [item["name"] for item in ask(tmp_path / "vmlinux")["items"]] == [None]


def test_pages_count_the_whole_section(builds, serve, tmp_path):
    path = builds()[0].link(tmp_path / "vmlinux", KERNEL_GROUPS, ["flags"])
    server, route = serve(path), f"/buildid/{build_id_of(path)}/btf-ids"
    first = server.api(f"{route}?limit=1")
    rest = server.api(f"{route}?cursor={first['next']}")
    assert first["items"] + rest["items"] == ask(path)["items"]
    assert first["problem_count"] == 1


@pytest.mark.parametrize("extra, message", [
    (".byte 1", "the last word is cut short at offset 0x10"),
    (".byte 0\n__BTF_ID__func__f__1: .skip 7", "not on one of the section's words at offset 0x11"),
    ("__BTF_ID__set__s: .long 1\n.size __BTF_ID__set__s, 8", "cut short at offset 0x10"),
    ("__BTF_ID__set8__s: .long 0", "cut short at offset 0x10"),
])
def test_damage_gets_422_with_its_offset(builds, serve, tmp_path, extra, message):
    path = builds()[0].link(tmp_path / "vmlinux", KERNEL_GROUPS[:1], extra=extra)
    response = serve(path).get(f"/api/v1/buildid/{build_id_of(path)}/btf-ids")
    assert response.status == 422 and message in response.json()["detail"]


def test_file_without_the_section_says_so(module):
    result = relinfo("btf-ids", module().full, check=False)
    assert result.returncode and "sensor has no .BTF_ids section" in result.stderr


def test_relinfo_prints_for_people(builds, tmp_path):
    kernel, module = builds()
    path = module.link(tmp_path / "conn.ko", MODULE_GROUPS)
    output = relinfo("btf-ids", path, "-k", kernel.link(tmp_path / "vmlinux", [])).stdout
    assert f"{module.ids['func conn_get']} func conn_get, flags 0x1\n" in output
    assert output.endswith("ids: 4, problems: 0\n")
