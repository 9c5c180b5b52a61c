"""The C header of a type, compiled for the file's CPU."""

import pytest

from tests.support.inspector.handmade_dwarf import GO, assemble, die
from tests.support.inspector.layouts import (
    CPUS, ask, assertions, build_with_gcc, compile_for, layout_of, object_of, pahole, sample,
)
from tests.support.programs import relinfo, run


def header(file, *name):
    return relinfo("type", file, *name, "--format=c").stdout


def check_everything(file, compile_text, tmp_path):
    """`struct everything` holds all the others. offsetof cannot reach bit fields; pahole can."""
    answer = ask("type", file, "everything")
    text = header(file, "everything") + assertions("struct everything", answer)
    inner = {m["type"]: ask("type", file, "--id", m["ref"]["id"], "-") for m in answer["members"]}
    text += "".join(assertions(name, layout) for name, layout in inner.items())
    compile_text(text + "struct everything used;", "-g", "-c", "-o", tmp_path / "again.o")
    run("ld.lld-19", "-e0", tmp_path / "again.o", "-o", tmp_path / "again")
    again = pahole(tmp_path / "again")
    for name in "bits", "straddling", "nested":
        (layout,) = again[name]
        members = tuple(m for m in layout.members if not m[0].startswith("__padding"))
        assert members == layout_of(inner[f"struct {name}"]).members


@pytest.mark.parametrize("cpu", CPUS)
def test_every_size_and_offset_holds(cpu, tmp_path):
    file = sample("shapes.c other.c", cpu).full
    check_everything(file, lambda *arguments: compile_for(cpu, *arguments), tmp_path)


def test_gcc_compiles_the_header_of_its_own_dwarf(tmp_path):
    def gcc(text, *flags):
        run("gcc", "-Werror", "-Wno-packed-bitfield-compat", *flags, "-xc", "-", input=text)

    check_everything(build_with_gcc(tmp_path / "shapes.so", "shapes.c"), gcc, tmp_path)


@pytest.mark.parametrize(
    "name, size", [("callback_t", 8), ("atomic_t", 4), ("enum tiny", 1), ("union choice", 8)]
)
def test_any_kind_of_type_has_a_header(name, size):
    text = header(sample("shapes.c other.c").full, name)
    compile_for("x86_64", f'{text}_Static_assert(sizeof({name}) == {size}, "");', "-fsyntax-only")


def test_a_plain_struct_needs_no_padding_or_attributes():
    text = header(sample("shapes.c other.c").full, "holes")
    assert "char tag;" in text and "__padding" not in text and "__attribute__" not in text


def test_the_header_is_refused_for_a_cpu_of_another_layout():
    with pytest.raises(AssertionError, match="this is for x86_64"):
        compile_for("i386", header(sample("shapes.c other.c").full, "holes"), "-fsyntax-only")


@pytest.mark.parametrize("name, tag, offsets", [
    ("shapes::square", "shapes_square", {"corners": 24, "restrict_": 40, "filled": 41}),
    ("shapes::tail_user", "shapes_tail_user", {"__base.tag": 8, "in_tail": 9}),
    ("shapes::shared", "shapes_shared", {"own": 8}),
    ("shapes::box<long>", "shapes_box_long_", {"method": 24, "nothing": 40, "letter": 48}),
])
def test_a_class_becomes_a_c_struct(name, tag, offsets):
    text = header(sample("classes.cc", "x86_64", "-fstandalone-debug").full, name)
    for member, offset in offsets.items():
        text += f'_Static_assert(__builtin_offsetof(struct {tag}, {member}) == {offset}, "");\n'
    compile_for("x86_64", text, "-fsyntax-only")


def test_another_languages_int_keeps_its_size(tmp_path):
    members = [die("member", "a", "int", 0), die("member", "b", "int", 8)]
    dies = [die("struct", "s", 16, children=members), die("base", "int", 8, label="int")]
    file = assemble(tmp_path / "go.o", dies, GO)
    compile_for("x86_64", header(file, "s") + assertions("struct s", ask("type", file, "s")),
                "-fsyntax-only")


@pytest.mark.parametrize("standard", ["gnu11", "gnu23"])
def test_the_kernels_own_bool_suits_every_standard(standard, tmp_path):
    source = "typedef _Bool bool; struct s { bool a; enum { false, true } b; } s;"
    text = header(object_of(tmp_path / "a.o", source), "s")
    compile_for("x86_64", text, f"-std={standard}", "-fsyntax-only")
