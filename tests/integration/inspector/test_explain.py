"""A report's `code` and `explanation`, for faults that really happen under qemu-user."""

import json
import re
from functools import cache
from pathlib import Path
from types import SimpleNamespace

import pytest

from tests.support.inspector.faults import CPUS, TASK, build, observe, oops_of
from tests.support.inspector.symbolizer import link
from tests.support.programs import RELINFOD, relinfo, run

# What each function of faults.c does. A list is of members that the address does not tell apart.
ACCESSES = {
    "read_member": "item->value",
    "write_nested": "device->stats.tx.errors",
    "read_element": "device->slots[3].hits",
    "read_indexed": "device->counts[5]",
    "write_grid": "device->grid[2][5]",
    "read_flexible": "device->tail[9]",
    "read_union_by_size": "device->by_size.halves[1]",
    "read_union": ["device->owner", "device->cookie"],
    "read_bit": ["device->is_up", "device->is_busy"],
    "read_group": "device->target",
    "write_scalar": "*out",
    "read_buffer": "buffer[77]",
    "read_poisoned": "item->cookie",
    "read_inlined": "inner->value",
    "read_container": "device->after_bits",
    "update_atomic": "device->users.counter",
    "read_unnamed": None,
    "read_behind": None,
}
# Without a fitting mode of address, these go through a register that is no variable.
COMPUTED = {"read_indexed", "read_buffer", "update_atomic"}
# Here the compiler gives the pointer of read_inlined() no location at the load.
UNLOCATED = {
    ("i386", "clang-19"), ("s390x", "clang-19"), ("aarch64", "aarch64-linux-gnu-gcc"),
}

BUILDS = [
    *((name, "clang-19") for name in CPUS),
    ("x86_64", "gcc"),
    ("x86_64", "gcc -gdwarf-4"),
    pytest.param("aarch64", "aarch64-linux-gnu-gcc", marks=pytest.mark.slow),
]


@pytest.fixture(scope="module")
def crashed(tmp_path_factory):
    @cache
    def crash(name, compiler):
        kernel = build(tmp_path_factory.mktemp(name), CPUS[name], *compiler.split())
        faults = observe(kernel, CPUS[name])
        logs = [oops_of(fault, CPUS[name]) for fault in faults]
        reports = decode("".join(logs), kernel)
        assert [fault["function"] for fault in faults] == list(ACCESSES)
        both = list(zip(faults, reports, strict=True))
        return SimpleNamespace(kernel=kernel, logs=logs, both=both)

    return lambda name, compiler="clang-19": crash(name, compiler)


def decode(log, *files):
    return json.loads(relinfo("oops", "--json", "--report", *files, input=log).stdout)["reports"]


@pytest.mark.parametrize("name, compiler", BUILDS)
def test_the_access_is_that_of_the_source(crashed, name, compiler):
    for fault, report in crashed(name, compiler).both:
        function, explanation = fault["function"], report["explanation"]
        found = explanation["access"] or explanation.get("candidates")
        assert "note" not in explanation
        if not found and function in COMPUTED and name not in ("x86_64", "i386", "aarch64"):
            continue
        if function == "read_inlined" and (name, compiler) in UNLOCATED:
            assert not found and "inner" not in str(fault["variables"])
            continue
        if function == "read_bit" and explanation["size"] == 8:
            assert found.pop() == "device->after_bits"
        assert found == ACCESSES[function], function
        if found and function != "update_atomic":
            assert function.startswith(explanation["direction"])
            assert explanation["pointer"] == re.search(r"\w+", str(found))[0]


@pytest.mark.parametrize("name, compiler", BUILDS)
def test_the_variables_are_those_that_gdb_finds(crashed, name, compiler):
    for fault, report in crashed(name, compiler).both:
        variables = report["explanation"]["variables"]
        ours = {
            (each["name"], each["type"].replace("long int", "long"), int(each["value"], 16))
            for each in variables
        }
        known = {tuple(each[:3]) for each in fault["variables"]}
        in_registers = {tuple(each[:3]) for each in fault["variables"] if each[3]}
        # gcc gives it a range of no length, which gdb cannot use.
        merged = {("inner", "struct item *", 0)} if fault["function"] == "read_inlined" else set()
        assert in_registers <= ours <= known | merged, fault["function"]
        for each in variables:
            held = int(report["registers"][each["register"]], 16) + each.get("register_offset", 0)
            assert held % 2**32 == int(each["value"], 16) % 2**32


def test_values_are_also_given_by_their_types(crashed):
    _, report = crashed("x86_64").both[0]
    assert [
        (each["name"], each["register"], each["text"], each["function"])
        for each in report["explanation"]["variables"]
    ] == [
        ("item", "rdi", "NULL", "read_member"),
        ("error", "rsi", "-22", "read_member"),
        ("mode", "rdx", "MODE_FAST", "read_member"),
    ]


@pytest.mark.parametrize("flags, access", [([], "item->value"), (["-Dvalue=worth"], None)])
def test_builds_that_nothing_tells_apart_must_agree(crashed, tmp_path, flags, access):
    first = crashed("x86_64")
    second = build(tmp_path, CPUS["x86_64"], "clang-19", *flags)
    [report] = decode(first.logs[0], first.kernel, second)
    assert report["explanation"]["access"] == access
    assert access or "different variables" in report["explanation"]["note"]


def assembled(cpu, text):
    """The bytes that LLVM makes of one instruction."""
    triple = "thumbv7" if "-mthumb" in cpu.flags else cpu.triple
    if "powerpc" in triple:
        text = re.sub(r"\br(\d)", r"\1", text)
    listing = run("llvm-mc-19", f"-triple={triple}", "-show-encoding", input=text + "\n").stdout
    return "".join(re.findall(r"0x(\w\w)[,\]]", listing.partition("encoding:")[2]))


@pytest.mark.parametrize("name", [name for name in CPUS if name != "riscv64"])
def test_code_has_the_instructions_of_gdb_and_llvm(crashed, name):
    for fault, report in crashed(name).both:
        expected = dict(fault["code"])
        [trapping] = [each for each in report["code"] if each["trapping"]]
        assert trapping["offset"] == fault["offset"]
        assert not any("uncertain" in each for each in report["code"])
        assert [(each["offset"], len(bytes.fromhex(each["bytes"]))) for each in report["code"]] == [
            (offset, len(text) // 2) for offset, text in expected.items()
        ]
        if fault["function"] in ("read_member", "write_nested", "read_indexed"):
            assert assembled(CPUS[name], trapping["text"]) == expected[fault["offset"]]


def test_code_that_begins_within_an_instruction_is_certain_only_where_it_is_right(crashed):
    """Each instruction of a kernel, with the 42 bytes before it, as x86 prints them."""
    kernel = crashed("x86_64", "gcc").kernel
    listing = run("llvm-objdump-19", "-d", "--section=.text", kernel).stdout
    found = re.findall(r"^ *(\w+): ((?:\w\w )+)", listing, re.M)
    starts = [int(address, 16) - int(found[0][0], 16) for address, _ in found]
    code = "".join(text for _, text in found).split()
    traps = [start for start in starts if 42 <= start < len(code) - 22]
    log = "".join(
        f"Oops: 0000 [#1]\n{TASK}\nRIP: 0010:unknown+0x2a0/0x400\n"
        f"Code: {' '.join(code[at - 42:at])} <{code[at]}> {' '.join(code[at + 1:at + 22])}\n"
        "---[ end trace 0000000000000000 ]---\n"
        for at in traps
    )
    certain = 0
    for at, report in zip(traps, decode(log, kernel), strict=True):
        assert " ".join(each["bytes"] for each in report["code"]) == " ".join(code[at - 42:at + 22])
        assert [each["offset"] for each in report["code"] if each["trapping"]] == [0x2A0]
        for each in report["code"]:
            if each["text"] and "uncertain" not in each:
                assert at + each["offset"] - 0x2A0 in starts
                certain += each["offset"] < 0x2A0
    assert len(traps) > 50 and certain > 4 * len(traps)


@pytest.mark.parametrize("lines, text", [
    ("TSTATE: 0000004411001601 TPC: 0000000000401000 TNPC: 0000000000401004 Y: 00000000\n"
     "Instruction DUMP: 9de3bf50  01000000 <c25e2018> 81cfe008", "ldx [%i0+0x18], %g1"),
    ("PC: [<00401000>] unknown+0x2/0x10\nd0: 00000000    d1: 00000000\n"
     "Code: 4e71 <2028> 0018 4e75", "move.l $18(a0), d0"),
], ids=["sparc64", "m68k"])
def test_cpus_that_gdb_does_not_run_here(crashed, lines, text):
    [report] = decode(f"Oops: 00000000\n{TASK}\n{lines}\n", crashed("x86_64").kernel)
    assert [each["text"] for each in report["code"] if each["trapping"]] == [text]


def test_a_cpu_that_capstone_lacks_has_its_bytes_and_a_note(crashed):
    [report] = decode(
        f"Oops[#1]:\n{TASK}\n  ERA: 9000000000201000 unknown+0x4/0x10\n"
        "Code: 03400000 <28c06084> 4c000020\n", crashed("x86_64").kernel,
    )
    assert [(each["bytes"], each["text"], each["trapping"]) for each in report["code"]] == [
        ("03400000", None, False), ("28c06084", None, True), ("4c000020", None, False),
    ]
    assert "does not know this CPU" in report["code_note"]


@pytest.mark.parametrize("compiler", ["clang-19", "gcc"])
def test_a_module_is_explained_as_the_same_code_in_vmlinux(crashed, compiler, tmp_path):
    case = crashed("x86_64", compiler)
    (tmp_path / "info.s").write_text('.section .modinfo,"a"\n.asciz "vermagic=6.12.0-demo SMP"\n')
    run("as", "info.s", "-o", "info.o", cwd=tmp_path)
    module = link(tmp_path / "faults.ko", [case.kernel.with_name("faults.o"), tmp_path / "info.o"],
                  "-r")
    reports = decode(re.sub(r"/0x\w+", r"\g<0> [faults]", "".join(case.logs)), module)
    assert [each["explanation"] for each in reports] == [r["explanation"] for _, r in case.both]


def test_a_pc_without_a_name_is_explained_where_kaslr_moved_it_from(crashed):
    case = crashed("x86_64")
    starts = {line.split()[2]: int(line.split()[0], 16)
              for line in run("nm", "--defined-only", case.kernel).stdout.splitlines()}
    moved = 0xFFFFFFFF81000000
    logs = re.sub(r"(\w+)\+(0x\w+)/0x\w+", lambda at: hex(moved + starts[at[1]] + int(at[2], 16)),
                  "".join(case.logs))
    reports = decode(f"{logs}Kernel Offset: {moved:#x} from 0x0\n", case.kernel)
    assert [each["explanation"] for each in reports] == [r["explanation"] for _, r in case.both]


def test_nothing_is_said_of_a_build_in_doubt(crashed):
    case = crashed("x86_64")
    [report] = decode(re.sub(r"/0x\w+", "/0x999", case.logs[0]), case.kernel)
    assert report["explanation"] == {
        "variables": [], "access": None, "note": "the pc's result has a warning",
    }


def test_no_access_is_named_that_does_not_make_the_fault_address(crashed):
    case = crashed("x86_64")
    log = case.logs[0].replace("address: 0000000000000018", "address: 0000000000000010")
    [report] = decode(log, case.kernel)
    assert report["explanation"]["access"] is None and report["explanation"]["variables"]


def test_split_dwarf_is_not_guessed_at(crashed, tmp_path):
    kernel = build(tmp_path, CPUS["x86_64"], "clang-19", "-gsplit-dwarf")
    [report] = decode(crashed("x86_64").logs[0], kernel)
    assert report["explanation"]["note"] == "the locations of split DWARF are not read"


def test_a_server_explains_if_asked_and_loads_capstone_only_for_logs(crashed, serve):
    def with_capstone():
        maps = (Path(f"/proc/{pid}/maps").read_text() for pid in server.workers())
        return [each for each in maps if "capstone" in each]

    case = crashed("x86_64")
    server = serve("-F", case.kernel)
    [kernel] = server.api("/kernels")["items"]
    server.api(f"/buildid/{kernel['build_id']}/sections")
    assert server.workers() and not with_capstone()
    assert "capstone" not in run("llvm-readelf-19", "--dynamic", RELINFOD).stdout

    [plain] = server.api("/oops", case.logs[0])["reports"]
    assert "explanation" not in plain and plain["code"] == case.both[0][1]["code"]
    assert len(with_capstone()) == 1
    assert server.api("/oops?explain=1", "".join(case.logs))["reports"] == [r for _, r in case.both]
    assert server.request("POST", "/api/v1/oops?explain=maybe", b"x").status == 400
