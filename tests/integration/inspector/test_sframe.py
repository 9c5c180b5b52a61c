"""SFrame, against readelf's dumps, symbol tables and .eh_frame."""

import json
import re
import struct

import pytest
from elftools.dwarf.callframe import FDE
from elftools.elf.elffile import ELFFile

from tests.support.elf.modules import build_id_of, section_of
from tests.support.inspector.sframe import (
    SAMPLE_NAMES, SAMPLES, assemble, parse_dump, patch_section, rows_of, true_starts,
)
from tests.support.programs import relinfo, run


@pytest.fixture(scope="module")
def server(serve_shared):
    return serve_shared(SAMPLES)


def route(name, rest=""):
    return f"/buildid/{build_id_of(SAMPLES / name)}/sframe{rest}"


def ask(path, *flags):
    return json.loads(relinfo("sframe", "--json", *flags, path).stdout)


def function_symbols(path):
    """{name: (section, value, size)}"""
    with open(path, "rb") as file:
        elf = ELFFile(file)
        return {
            symbol.name: (
                elf.get_section(symbol["st_shndx"]).name, symbol["st_value"], symbol["st_size"]
            )
            for symbol in elf.get_section_by_name(".symtab").iter_symbols()
            if symbol["st_info"]["type"] == "STT_FUNC" and symbol["st_size"]
        }


def place_of(function):
    start = int(function["address"], 16) if function["address"] else function["offset"]
    return function["section"], start, function["size"]


@pytest.mark.parametrize("name", SAMPLE_NAMES)
def test_every_function_is_named_and_placed(server, name):
    functions = server.api(route(name, "/functions"))["items"]
    assert [(item["name"] or "-", *place_of(item)) for item in functions] == [
        (row["symbol"], row["section"], int(row["start"], 16), int(row["size"]))
        for row in true_starts(name)
    ]
    assert all((item["address"] is None) == name.endswith(".ko") for item in functions)


@pytest.mark.parametrize("name", SAMPLE_NAMES)
def test_every_row_is_as_readelf_shows_it(server, name):
    machine = re.search("x86_64|aarch64|s390x", name)[0]
    expected = parse_dump((SAMPLES / f"{name}.txt").read_text(), machine)
    found = [rows_of(item) for item in server.api(route(name, "/functions?rows=1"))["items"]]
    # Of joined tables, readelf shows only the first.
    assert expected == (found[:4] if name.startswith("concat") else found)


@pytest.mark.parametrize("name", [name for name in SAMPLE_NAMES if "concat" not in name])
def test_summary_has_the_header_that_readelf_shows(server, name):
    dump = (SAMPLES / f"{name}.txt").read_text()
    summary = server.api(route(name))
    numbers = re.findall(r"(?:SFRAME_VERSION_|Num FDEs: |Num FREs: )(\d+)", dump)
    assert [str(summary[key]) for key in ("version", "function_count", "row_count")] == numbers
    assert summary["flags"] == [flag for flag in ("sorted", "pcrel") if flag.upper() in dump]
    abis = {"x86_64": "amd64", "aarch64": "aarch64-le", "aarch64be": "aarch64-be", "s390x": "s390x"}
    assert summary["abi"] == abis[name[:-3].rpartition("-")[2]]


def test_joined_tables_have_the_rows_of_the_merged_one(server):
    def rows(name):
        return [rows_of(item) for item in server.api(route(name, "/functions?rows=1"))["items"]]

    assert server.api(route("concat-v2pcrel-x86_64.ko"))["table_count"] == 2
    assert rows("concat-v2pcrel-x86_64.ko") == rows("v2pcrel-x86_64.ko")


def test_special_functions_are_marked(server):
    def having(name, key):
        items = server.api(route(name, "/functions"))["items"]
        return {item["name"]: item[key] for item in items if item[key]}

    assert having("v3-x86_64.so", "flexible") == {"realigned": True}
    assert having("v3-x86_64.so", "signal_frame") == {"signal_frame": True}
    assert having("v1-x86_64.so", "repeat_size") == {None: 16}
    assert having("v1-aarch64.ko", "ra_key") == {"signed_key_a": "a", "signed_key_b": "b"}


def test_coverage_names_what_the_assembler_left_out(server):
    name = "v2-x86_64.ko"
    coverage = server.api(route(name))["coverage"]
    code = sum(len(section_of(SAMPLES / name, section)) for section in (".text", ".init.text"))
    covered = sum(int(row["size"]) for row in true_starts(name))
    assert (coverage["code_bytes"], coverage["covered_bytes"]) == (code, covered)
    assert coverage["share"] == pytest.approx(covered / code)
    assert [(gap["name"], place_of(gap)) for gap in coverage["uncovered"]] == [
        ("realigned", function_symbols(SAMPLES / name)["realigned"])
    ]
    assert coverage["uncovered_count"] == 1
    assert server.api(route(name, "/uncovered"))["items"] == coverage["uncovered"]


@pytest.mark.parametrize("name, expected", [
    ("v3-x86_64.so", [("frame_4byte", 70016, True), ("frame_2byte", 1024, True)]),
    # The 160 bytes between the CFA and the caller's SP are the caller's.
    ("synthetic-v3-s390x.ko", [("big_frames", 320160, True), ("saves_both", 160, False)]),
])
def test_largest_frames_come_first(server, name, expected):
    largest = server.api(route(name))["largest_frames"][:2]
    assert [(f["name"], f["frame_size"], f["frame_size_exact"]) for f in largest] == expected


@pytest.mark.parametrize("name, where, function, cfa", [
    ("v3-x86_64.so", "0x105f", "frame_2byte", "sp+16"),
    ("v3-x86_64.so", "1060", "frame_2byte", "sp+1024"),
    ("v3-x86_64.so", "0x102a", None, "sp+8"),  # in the second PLT entry
    ("v3-x86_64.so", "0x102b", None, "sp+16"),
    ("v1-x86_64.so", "0x1030", None, "sp+8"),
    ("v2-x86_64.ko", "0x80", "frame_2byte", "sp+1024"),  # .text follows notes, at 0x60
    ("v2-x86_64.ko", "0x24&section=.init.text", "init_second", "sp+16"),
])
def test_address_gives_the_row_in_force(server, name, where, function, cfa):
    at = server.api(route(name, f"?address={where}"))["at"]
    assert (at["function"]["name"], at["row"]["cfa"]["text"]) == (function, cfa)


def test_address_between_functions_has_no_row(server):
    assert server.api(route("v3-x86_64.so", "?address=0x1046"))["at"] is None


def test_functions_are_filtered_sorted_and_paged(server):
    def names(query):
        page = server.api(route("v3-x86_64.ko", f"/functions?{query}"))
        return [item["name"] for item in page["items"]], page["next"]

    first, cursor = names("q=FRAME&sort=name&limit=2")
    assert first == ["frame_2byte", "frame_4byte"]
    assert names(f"q=FRAME&sort=name&cursor={cursor}") == (["signal_frame"], None)
    assert names("sort=size&limit=1")[0] == ["long_body"]
    assert names("sort=address")[0][-2:] == ["init_first", "init_second"]
    assert names("index=2") == (["init_first"], None)


@pytest.mark.parametrize("rest, field", [
    ("?address=zz", "address"),
    ("?section=.text", "section"),
    ("?section=.debug_info&address=0", "section"),
    ("?section=.text&address=0xffff", "address"),
    ("/functions?sort=colour", "sort"),
])
def test_bad_parameters_are_named(server, rest, field):
    response = server.get("/api/v1" + route("v3-x86_64.ko", rest))
    assert response.status == 400
    assert response.json()["detail"].startswith(field)


@pytest.fixture(scope="module")
def objects(tmp_path_factory):
    return assemble(tmp_path_factory.mktemp("objects"))


def link(objects, output, *flags, linker="ld"):
    run(linker, "--build-id", *flags, *objects, "-o", output)
    return output


@pytest.mark.parametrize("linker", ["ld", "ld.lld-19"])
@pytest.mark.parametrize("kind", ["-r", "-shared"])
def test_fresh_output_agrees_with_its_symbols(objects, tmp_path, linker, kind):
    path = link(objects, tmp_path / "linked", kind, linker=linker)
    found = {item["name"]: place_of(item) for item in ask(path, "--functions")["items"]}
    gaps = {item["name"]: place_of(item) for item in ask(path, "--uncovered")["items"]}
    found.pop(None, None)
    assert len(found) >= 9 and not found.keys() & gaps.keys()
    assert found | gaps == function_symbols(path)


def test_fresh_rows_agree_with_eh_frame(objects, tmp_path):
    path = link(objects, tmp_path / "linked.so", "-shared")
    with open(path, "rb") as file:
        entries = ELFFile(file).get_dwarf_info().EH_CFI_entries()
        tables = {
            entry["initial_location"]: entry.get_decoded().table
            for entry in entries if isinstance(entry, FDE)
        }
    # Version 1 cannot say what the CFI of `outermost` does.
    functions = [f for f in ask(path, "--rows")["items"] if f["name"] not in (None, "outermost")]
    assert len(functions) >= 9
    for function in functions:
        start, rows = int(function["address"], 16), rows_of(function)
        for offset in range(function["size"]):
            cfi = [row for row in tables[start] if row["pc"] <= start + offset][-1]
            base = {7: "sp", 6: "fp"}[cfi["cfa"].reg]
            saved = [f"[cfa{cfi[column].arg}]" if column in cfi else None for column in (6, 16)]
            ours = [row for row in rows if row[0] <= offset][-1]
            assert list(ours[1:4]) == [f"{base}+{cfi['cfa'].offset}", *saved], function["name"]


def assemble_text(folder, text):
    (folder / "input.s").write_text(text)
    run("as", "--gsframe", folder / "input.s", "-o", folder / "input.o")
    return folder / "input.o"


def test_rows_past_64_kib_keep_their_offsets(tmp_path):
    path = assemble_text(tmp_path, """
        .cfi_startproc
        .skip 70000
        .cfi_def_cfa_offset 32
        nop
        .cfi_endproc
    """)
    rows = rows_of(ask(path, "--rows")["items"][0])
    assert [row[:2] for row in rows] == [(0, "sp+8"), (70000, "sp+32")]


def test_table_without_functions_is_summarized(tmp_path):
    path = assemble_text(tmp_path, """
        nop
        .section .sframe, "a"
        .short 0xdee2
        .byte 2, 0, 3, 0, -8, 0
        .long 0, 0, 0, 0, 0
    """)
    summary = ask(path)
    assert (summary["function_count"], summary["coverage"]["share"]) == (0, 0)


def test_function_of_a_discarded_section_has_no_place(objects, tmp_path):
    script = tmp_path / "discard.lds"
    script.write_text("SECTIONS { /DISCARD/ : { *(.init.text) } }")
    path = link(objects, tmp_path / "a.ko", "-r", "--noinhibit-exec", "-T", script,
                linker="ld.lld-19")
    functions, symbols = ask(path, "--functions")["items"], function_symbols(path)
    assert sum(function["section"] is None for function in functions) == 2
    assert all(place_of(f) == symbols[f["name"]] for f in functions if f["section"])


def test_rows_come_from_the_executable_and_names_from_the_debuginfo(serve, tmp_path):
    whole = SAMPLES / "v2-x86_64.so"
    run("objcopy", "--only-keep-debug", whole, tmp_path / "a.debug")
    server = serve(tmp_path)
    response = server.get("/api/v1" + route(whole.name))
    assert response.status == 404
    assert "only in the executable" in response.json()["detail"]

    run("strip", whole, "-o", tmp_path / "a.so")
    server.rescan()
    functions = server.api(route(whole.name, "/functions?rows=1&q=local_helper"))["items"]
    assert [len(function["rows"]) for function in functions] == [3]


def test_file_without_sframe_says_so(serve, module):
    response = serve(module().full).get(f"/api/v1/buildid/{module().build_id}/sframe")
    assert (response.status, response.json()["detail"]) == (404, "sensor has no .sframe section")


def word(value):
    return struct.pack("<I", value)


# The sample has 12 descriptors of 20 bytes from 0x1c, and rows from 0x10c.
@pytest.mark.parametrize("changes, message", [
    ({0: b"xx"}, "no magic number at offset 0x0"),
    ({2: b"\x09"}, "unknown version 9 at offset 0x2"),
    ({4: b"\x00"}, "unknown ABI 0 at offset 0x4"),
    ({8: word(0xffffffff)}, "longer than the section at offset 0x0"),
    ({12: word(0xffffffff)}, "more rows than it has room for at offset 0x0"),
    ({0x30 + 8: word(0xfffffff0)}, "rows lie outside its table at offset 0x30"),
    ({0x30 + 12: word(0xffffffff)}, "more rows than its table has left at offset 0x30"),
    ({0x30 + 12: word(0)}, "rows that no function has at offset 0x0"),
    ({0x30 + 16: b"\x03"}, "unknown type at offset 0x30"),
    ({0x30 + 16: b"\x10\x00"}, "block of size 0 at offset 0x30"),
    ({0x10d: b"\x63"}, "unknown word size at offset 0x10c"),
    ({0x10d: b"\x07"}, "words form no rules at offset 0x10c"),
])
def test_damage_is_reported_with_its_offset(tmp_path, changes, message):
    path = patch_section(SAMPLES / "v2-x86_64.so", tmp_path / "a.so", ".sframe", changes)
    result = relinfo("sframe", path, check=False)
    assert result.returncode and message in result.stderr


def test_damage_gets_422(serve, tmp_path):
    patch_section(SAMPLES / "v2-x86_64.so", tmp_path / "a.so", ".sframe", {0x40: b"\x03"})
    response = serve(tmp_path).get("/api/v1" + route("v2-x86_64.so"))
    assert response.status == 422 and "offset 0x30" in response.json()["detail"]


def test_relinfo_prints_for_people():
    path = SAMPLES / "v3-x86_64.ko"
    assert "version    3, amd64, pcrel\n" in relinfo("sframe", path).stdout
    assert relinfo("sframe", path, "--section=.text", "-a", "0x20").stdout.split() == (
        ".text+0x10 frame_2byte: 37 bytes, frame 1024 +0x10 cfa sp+1024 fp same ra [cfa-8]".split()
    )
    assert "outermost\n" in relinfo("sframe", path, "--rows", "--match=outer").stdout
