"""Split DWARF, against llvm-symbolizer and against the same code built without -gsplit-dwarf."""

import shutil
import struct

import pytest

from tests.support.elf.modules import build_id_of
from tests.support.indexer.packages import make_deb
from tests.support.inspector.layouts import SOURCES as TYPES, ask
from tests.support.inspector.symbolizer import (
    FIXTURES, SOURCES, assert_agrees_with_llvm, build_driver, clang, code_addresses,
    compile_objects, functions_named, link, link_at, symbolize,
)
from tests.support.programs import relinfo, run
from tests.support.server.openapi import problem_from

COMPILERS = {"gcc": ("gcc",), "clang": clang(), "powerpc": clang("powerpc")}
MIXED = (*SOURCES, FIXTURES / "meter.cpp")


def library(folder, compiler, *flags, sources=MIXED):
    objects = compile_objects(folder, "-fPIC", "-w", *flags, compiler=COMPILERS[compiler],
                              sources=sources)
    return link(folder / "lib.so", objects, "-shared")


def pack(path, tool="llvm-dwp-19"):
    """Replaces the .dwo files beside `path` with a package."""
    package, parts = path.with_name(path.name + ".dwp"), sorted(path.parent.glob("*.dwo"))
    run(tool, "-o", package, *parts)
    for part in parts:
        part.unlink()
    return package


# llvm-dwp 19 can pack neither gcc's DWARF 5 nor big-endian files, and GNU's dwp no DWARF 5.
FORMS = [
    ("gcc", "-gdwarf-4", None), ("gcc", "-gdwarf-5", None), ("gcc", "-gdwarf-4", "dwp"),
    ("gcc", "-gdwarf-5 -ffunction-sections", None), ("gcc", "-gdwarf-5 -gz", None),
    ("clang", "-gdwarf-4", None), ("clang", "-gdwarf-5", None),
    ("clang", "-gdwarf-4 -ffunction-sections", "llvm-dwp-19"),
    ("clang", "-gdwarf-5 -ffunction-sections", "llvm-dwp-19"),
    ("clang", "-gdwarf-4 -fsplit-dwarf-inlining", None), ("clang", "-gdwarf64", None),
    ("clang", "-gsplit-dwarf=single", None), ("powerpc", "-gdwarf-5", None),
    ("powerpc", "-gdwarf-4", "powerpc64-linux-gnu-dwp"),
]


@pytest.mark.parametrize("compiler, flags, packer", FORMS)
def test_frames_agree_with_llvm(tmp_path, compiler, flags, packer):
    path = library(tmp_path / "split", compiler, "-gsplit-dwarf", *flags.split())
    if packer:
        pack(path, packer)
    addresses = code_addresses(path)
    assert_agrees_with_llvm(symbolize(path, addresses), path, addresses)


def test_a_module_is_relocated_and_joined(tmp_path):
    module, sections = build_driver(tmp_path, "-gsplit-dwarf"), {".text": 0x410000}
    reference = link_at(tmp_path / "linked", [module], {**sections, ".init.text": 0x470000})
    addresses = code_addresses(reference)
    flags = ["--section=.text:0x410000", "--section=.init.text:0x470000"]
    assert_agrees_with_llvm(symbolize(module, addresses, *flags), reference, addresses)


def optimized_together(folder, mode, *flags):
    objects = compile_objects(folder, "-fPIC", "-gsplit-dwarf", f"-flto={mode}")
    return link(folder / "lib.so", objects, "-shared", "-Bsymbolic",
                f"--plugin-opt=dwo_dir={folder}/parts", *flags)


@pytest.mark.parametrize("mode", ["thin", "full"])
def test_link_time_optimization(tmp_path, mode):
    path = optimized_together(tmp_path, mode)
    addresses = code_addresses(path)
    assert_agrees_with_llvm(symbolize(path, addresses), path, addresses)


def test_units_that_refer_to_one_another_are_left_out(tmp_path):
    path = optimized_together(tmp_path, "full", "-mllvm", "-split-dwarf-cross-cu-references")
    assert "refers to another" in ask("dwarf", path)["warning"]


def test_units_that_a_linker_has_merged_are_left_out(tmp_path):
    objects = compile_objects(tmp_path, "-gsplit-dwarf=single")
    module = link(tmp_path / "merged.ko", objects, "-r")
    for part in objects:
        part.unlink()
    assert "several objects" in ask("dwarf", module, "--with", module)["warning"]


def without_ids(value):
    if isinstance(value, dict):
        return {k: without_ids(v) for k, v in value.items() if k not in ("id", "build_id")}
    return [*map(without_ids, value)] if isinstance(value, list) else value


@pytest.mark.parametrize("compiler, flags, packer", [
    *((compiler, f"-gdwarf-{version}{units}", None) for compiler in ("gcc", "clang")
      for version in (4, 5) for units in ("", " -fdebug-types-section")),
    ("gcc", "-gdwarf-4 -fdebug-types-section", "dwp"),
    ("clang", "-gdwarf-4 -fdebug-types-section", "llvm-dwp-19"),
    ("clang", "-gdwarf-5 -fdebug-types-section", "llvm-dwp-19"),
])
def test_types_are_those_of_an_unsplit_build(tmp_path, compiler, flags, packer):
    sources = [TYPES / name for name in ("shapes.c", "other.c", "classes.cc")]
    whole = library(tmp_path / "whole", compiler, *flags.split(), sources=sources)
    split = library(tmp_path / "split", compiler, "-gsplit-dwarf", *flags.split(), sources=sources)
    if packer:
        pack(split, packer)
    for command, name in [*(("dwarf", name) for name in ("types", "functions", "variables")),
                          ("type", "everything"), ("type", "shapes::square")]:
        assert without_ids(ask(command, split, name)) == without_ids(ask(command, whole, name))
    assert ask("dwarf", split)["split_units"] == 0


def test_a_package_gives_no_types_of_another_program(tmp_path):
    sources = [TYPES / "classes.cc", FIXTURES / "meter.cpp"]
    package = pack(library(tmp_path, "clang", "-gsplit-dwarf", "-fdebug-types-section",
                           sources=sources))
    path = link(tmp_path / "meter.so", [tmp_path / "meter.o"], "-shared")
    names = [item["name"] for item in ask("dwarf", path, "types", "--with", package)["items"]]
    assert "lab::Meter<int>" in names and "shapes::square" not in names


def test_relinfo_follows_a_tree_that_has_moved(tmp_path):
    library(tmp_path / "old", "gcc", "-gsplit-dwarf")
    (tmp_path / "old").rename(tmp_path / "new")
    assert ask("dwarf", tmp_path / "new/lib.so")["split_units"] == 0


def spoil_section(path, name, change):
    contents = path.with_name("section")
    run("llvm-objcopy-19", f"--dump-section={name}={contents}", path)
    contents.write_bytes(change(contents.read_bytes()))
    run("llvm-objcopy-19", f"--update-section={name}={contents}", path)


def rebuild(dwo):
    compile_objects(dwo.parent, "-O0", "-gsplit-dwarf", sources=[FIXTURES / "driver.c"])


@pytest.mark.parametrize("spoil, complaint", [
    (lambda dwo: dwo.unlink(), "driver.dwo is missing"),
    (rebuild, "another build"),
    (lambda dwo: dwo.write_bytes(dwo.read_bytes()[:300]), "cannot be read"),
    (lambda dwo: spoil_section(dwo, ".debug_info.dwo", lambda b: b[:-9] + b"\x7f" * 9),
     "cannot be read"),
    (lambda dwo: spoil_section(dwo, ".debug_str.dwo", lambda b: b"\0"), "no such string"),
], ids=["missing", "stale", "cut", "dies", "strings"])
def test_one_bad_dwo_spoils_only_its_unit_and_says_so(tmp_path, spoil, complaint):
    path = library(tmp_path, "clang", "-gsplit-dwarf")
    spoil(tmp_path / "driver.dwo")
    names = "reset_device", "_ZN3lab7measureEi"
    bad, good = symbolize(path, [functions_named(path, name)[0][0] for name in names])
    assert complaint in bad["warning"] and bad["frames"][0]["function"] is None
    assert "warning" not in good and good["frames"][-1]["function"] == "measure"
    for name in ["types"], ["functions"], ["variables"], ["units"], []:
        assert complaint in ask("dwarf", path, *name)["warning"]
    assert complaint in relinfo("type", path, "lab::Meter<int>").stdout


def served_frames(server, path):
    addresses = code_addresses(path)
    request = {"modules": [{"build_id": build_id_of(path)}], "addresses": [*map(hex, addresses)]}
    return server.api("/symbolize", request)["results"], path, addresses


@pytest.mark.parametrize("packed", [False, True], ids=["dwo", "dwp"])
@pytest.mark.parametrize("loose", [False, True], ids=["deb", "loose"])
def test_the_server_finds_units_by_id_whatever_their_names(serve, tmp_path, packed, loose):
    path, served = library(tmp_path / "built", "clang", "-gsplit-dwarf"), tmp_path / "served"
    parts = [pack(path)] if packed else path.parent.glob("*.dwo")
    files = {"lib.so": path, **{f"part{n}": part for n, part in enumerate(parts)}}
    files["driver.dwo"] = library(tmp_path / "other", "clang", "-gsplit-dwarf", "-O0").with_name(
        "driver.dwo")
    served.mkdir()
    if loose:
        for name, file in files.items():
            shutil.copy(file, served / name)
    else:
        make_deb(served / "lib.deb", {f"/usr/lib/{name}": file for name, file in files.items()})
    server = serve("-F", "-U", served)
    if not loose:
        server.delete_store()
    assert_agrees_with_llvm(*served_frames(server, path))
    assert server.api("/problems")["items"] == []
    assert [file["name"] for file in server.api("/files")["items"]] == ["lib.so"]


def test_a_served_module_keeps_its_relative_folder(serve, tmp_path):
    module = build_driver(tmp_path, "-gsplit-dwarf", '-DRELEASE="1.0"', "-fdebug-compilation-dir=b",
                          f"-fdebug-prefix-map={FIXTURES}=src")
    server = serve("-F", module, *tmp_path.glob("*.dwo"))
    units = server.api(f"/buildid/{build_id_of(module)}/units")["items"]
    assert [(unit["directory"], unit["name"]) for unit in units] == [
        ("b", "src/driver.c"), ("b", "src/bus.c"),
    ]


def test_every_answer_warns_until_the_dwo_arrives(serve, tmp_path):
    path, served = library(tmp_path / "built", "clang", "-gsplit-dwarf"), tmp_path / "served"
    id = build_id_of(path)
    shutil.copytree(path.parent, served, ignore=shutil.ignore_patterns("*.o", "driver.dwo"))
    server = serve("-F", served)
    lists = [f"/buildid/{id}/{name}" for name in "dwarf units types functions variables".split()]
    routes = [*lists, f"/buildid/{id}/types/any/int", f"/diff?from={id}&to={id}", "/search?q=a"]
    for route in routes:
        assert "split DWARF" in server.api(route)["warning"], route
    assert any("driver.dwo" in r.get("warning", "") for r in served_frames(server, path)[0])
    assert "driver.dwo" in problem_from(server, f"/buildid/{id}/types/any/none", 404)["detail"]
    assert "driver.dwo" in server.get(f"/buildid/{id}/source/none.h").text
    assert not server.api("/search?q=reset_device")["items"]

    shutil.copy(path.with_name("driver.dwo"), served)
    server.rescan()
    for route in routes:
        assert "warning" not in server.api(route), route
    assert_agrees_with_llvm(*served_frames(server, path))
    assert server.api("/search?q=reset_device")["items"][0]["build_id"] == id


def test_a_damaged_dwo_is_a_problem(serve, tmp_path):
    dwo = library(tmp_path, "clang", "-gsplit-dwarf").with_name("driver.dwo")
    spoil_section(dwo, ".debug_info.dwo", lambda data: data[:9])
    [problem] = serve("-F", dwo).api("/problems")["items"]
    assert "malformed unit header" in problem["reason"]


@pytest.mark.parametrize("rows, is_refused", [(2, False), (20000, True)])
def test_a_dwp_whose_rows_all_name_one_unit(serve, tmp_path, rows, is_refused):
    def repeat_first_row(index):
        _, columns, count, slots = struct.unpack_from("<4I", index)
        offsets = 16 + 12 * slots + 4 * columns
        first_rows = (index[at:at + 4 * columns] for at in (offsets, offsets + 4 * columns * count))
        return b"".join([index[:8], struct.pack("<I", rows), index[12:offsets],
                         *(row * rows for row in first_rows)])

    package = pack(library(tmp_path, "clang", "-gsplit-dwarf", sources=[TYPES / "classes.cc"]))
    spoil_section(package, ".debug_cu_index", repeat_first_row)
    problems = serve("-F", package).api("/problems")["items"]
    assert ["its units overlap" in each["reason"] for each in problems] == [True] * is_refused


def test_a_dwp_can_be_uploaded_by_itself(serve, tmp_path):
    path = library(tmp_path / "built", "clang", "-gsplit-dwarf")
    (tmp_path / "tokens").write_text("write wr1te-secret\n")
    server = serve("--upload-dir", tmp_path / "uploads", "--token-file", tmp_path / "tokens")
    for file in path, pack(path):
        response = server.request("PUT", f"/api/v1/packages/{file.name}", file.read_bytes(),
                                  {"Authorization": "Bearer wr1te-secret"})
        assert response.status == 201, response.body
    assert_agrees_with_llvm(*served_frames(server, path))
