"""-gsimple-template-names, against the names that clang writes without it."""

from urllib.parse import quote

import pytest

from tests.support.elf.modules import build_id_of
from tests.support.inspector.handmade_dwarf import CPP, RUST, assemble, die
from tests.support.inspector.layouts import SOURCES, ask
from tests.support.inspector.symbolizer import (
    FIXTURES, clang, code_addresses, compile_objects, link, llvm_frames, symbolize,
)
from tests.support.programs import relinfo, run

SIMPLE = "-gsimple-template-names"


def library(folder, *flags, source=SOURCES / "templates.cc"):
    flags = ("-fPIC", "-std=c++20", "-fstandalone-debug", "-w", *flags)
    objects = compile_objects(folder, *flags, compiler=clang(), sources=[source])
    return link(folder / "lib.so", objects, "-shared")


def names(command, path):
    return [item["name"] for item in ask("dwarf", path, command)["items"]]


@pytest.mark.parametrize("flags", [
    "", "-gdwarf-4 -fdebug-types-section", "-fdebug-types-section -gsplit-dwarf",
])
def test_names_are_those_of_a_build_without_the_flag(tmp_path, flags):
    full = library(tmp_path / "full", *flags.split())
    simple = library(tmp_path, SIMPLE, *flags.split())
    strings = run("llvm-strings-19", "-n3", simple, *tmp_path.glob("*.dwo")).stdout.splitlines()
    assert "Box" in strings and "Box<int>" not in strings
    assert "Box<Box<Box<int> >, Box<> >" in names("types", full)
    for command in "types", "functions", "variables":
        assert names(command, simple) == names(command, full)
    members = ask("type", simple, "Holder")["members"]
    assert [member["type"] for member in members] == ["struct Box<int>", "struct Box<char> *"]
    assert ask("diff", full, simple)["items"] == []


def test_frames_have_whole_names(tmp_path):
    full, simple = (library(tmp_path / name, *flags, source=FIXTURES / "meter.cpp")
                    for name, flags in [("full", []), ("simple", [SIMPLE])])
    templates = library(tmp_path / "templates", SIMPLE), library(tmp_path / "whole")
    seen = set()
    for ours, reference in (simple, full), templates:
        addresses = code_addresses(reference)
        for result, frames in zip(symbolize(ours, addresses), llvm_frames(reference, addresses)):
            if frames[-1][0]:
                assert [frame["function"] for frame in result["frames"]] == [f[0] for f in frames]
                seen.add(frames[-1][0])
    assert "scale<long, 5>" in seen


def test_the_server_finds_a_rebuilt_name(serve, tmp_path):
    simple = library(tmp_path, SIMPLE)
    server = serve("-F", simple)
    route = f"/buildid/{build_id_of(simple)}/types/struct/{quote('Box<int>')}"
    assert server.api(route)["size"] == 2
    for name in "lab::Outer<long>::Plain", "scale<int, 3>":
        assert server.api(f"/search?q={quote(name)}")["items"][0]["name"] == name


def instance(name, *arguments):
    return die("struct", name, 1, label=name, children=[die("argument", a) for a in arguments])


def test_rust_has_parameters_that_are_no_part_of_a_name(tmp_path):
    dies = [die("base", "u8", 1, label="u8"), instance("Some", "u8")]
    assert "Some<u8>" in names("types", assemble(tmp_path / "cpp.o", dies, CPP))
    assert "Some" in names("types", assemble(tmp_path / "rust.o", dies, RUST))


@pytest.mark.parametrize("dies, complaint", [
    ([instance("a", "a")], "cyclic"),
    ([instance("t0"), *(instance(f"t{n + 1}", f"t{n}", f"t{n}") for n in range(60))], "absurdly"),
], ids=["cycle", "doubling"])
def test_an_endless_name_is_refused(tmp_path, dies, complaint):
    result = relinfo("dwarf", assemble(tmp_path / "odd.o", dies, CPP), check=False)
    assert result.returncode == 1 and complaint in result.stderr
