"""Types in DWARF that is packed, shared, split, missing or malicious."""

import shutil

import pytest

from tests.support.elf.modules import build_id_of
from tests.support.inspector.handmade_dwarf import CPP, FORTRAN, RUST, assemble, die
from tests.support.inspector.layouts import (
    ask, build_with_gcc, compile_for, layout_of, object_of, pahole, sample,
)
from tests.support.programs import relinfo, run

NAMES = ["holes", "bits", "nested", "everything", "elsewhere"]


def refusal(*arguments):
    result = relinfo(*arguments, check=False)
    assert result.returncode == 1, result.stdout
    return result.stderr


@pytest.fixture(scope="module")
def plain(tmp_path_factory):
    return build_with_gcc(tmp_path_factory.mktemp("plain") / "plain.so", "shapes.c other.c")


def check_like(plain, file, *flags):
    expected = pahole(plain)
    for name in NAMES:
        answer = ask("type", file, "struct", name, *flags)
        assert ({layout_of(answer)}, answer["alternatives"]) == (expected[name], [])
        assert answer["file"].endswith(".c")
    ref = ask("type", file, "everything", *flags)["members"][0]["ref"]
    assert ask("type", file, ref["name"], "--id", ref["id"], *flags)["size"] == 32
    assert len(ask("type", file, "twin", *flags)["alternatives"]) == 1


@pytest.mark.parametrize("flags", [
    "-flto", "-gz", "-gdwarf64",
    "-gdwarf-4 -fdebug-types-section", "-gdwarf-5 -fdebug-types-section",
])
def test_other_forms_of_dwarf_give_the_same_layouts(flags, plain, tmp_path):
    check_like(plain, build_with_gcc(tmp_path / "other.so", "shapes.c other.c", *flags.split()))


@pytest.mark.parametrize("version", ["-gdwarf-4", "-gdwarf-5"])
def test_type_units_in_an_object_file(version):
    module = sample("classes.cc", "x86_64", version, "-fdebug-types-section", "-fstandalone-debug")
    assert ask("type", module.full, "shapes::square")["members"][2]["size"] == 16


@pytest.fixture(scope="module", params=[[], ["--dwarf-5"]], ids=["gnu", "dwarf5"])
def shrunk(request, plain, tmp_path_factory):
    """A library whose types dwz has moved to a supplement, and that supplement."""
    folder = tmp_path_factory.mktemp("dwz")
    first = shutil.copy(plain, folder / "first.so")
    others = [build_with_gcc(folder / "second.so", "shapes.c other.c versions.c"),
              build_with_gcc(folder / "third.so", "versions.c")]
    run("dwz", *request.param, "-m", folder / "common.debug", first, *others)
    return first, folder / "common.debug"


def test_types_in_a_dwz_supplement(plain, shrunk):
    library, supplement = shrunk
    assert ask("type", library, "holes", "--with", supplement)["id"].startswith("s")
    check_like(plain, library, "--with", supplement)


def test_the_types_of_a_supplements_other_users_are_not_the_files(shrunk):
    assert ask("type", shrunk[1], "device")["size"] == 24
    assert "has no type device" in refusal("type", shrunk[0], "device", "--with", shrunk[1])


def test_a_supplement_of_nothing_but_strings(tmp_path):
    files = [tmp_path / "a.so", tmp_path / "b.so"]
    for file, kind in zip(files, ["char", "double"]):
        run("gcc", "-g", "-shared", "-nostdlib", "-Wl,--build-id", "-xc", "-", "-o", file,
            input=f"struct shared_name {{ {kind} shared_member; }} {kind}_variable;")
    supplement = tmp_path / "strings.debug"
    run("dwz", "-m", supplement, *files)
    assert ".debug_info" not in run("readelf", "-SW", supplement).stdout
    (member,) = ask("type", files[1], "shared_name", "--with", supplement)["members"]
    assert member["declaration"] == "double shared_member"


def test_the_path_of_a_supplement_is_never_opened(shrunk, tmp_path):
    renamed = tmp_path / "renamed.so"
    renames = [f"--rename-section=.{name}=.z{name}" for name in ("gnu_debugaltlink", "debug_sup")]
    run("llvm-objcopy-19", *renames, shrunk[0], renamed)
    assert "common.debug" in refusal("type", renamed, "holes")


def test_the_server_finds_a_supplement_among_its_files(shrunk, serve):
    answer = serve("-F", *shrunk).api(f"/buildid/{build_id_of(shrunk[0])}/types/struct/holes")
    assert answer["id"].startswith("s") and answer["size"] == 32


def test_functions_keep_their_signatures_with_a_supplement(plain, shrunk):
    def signatures(*arguments):
        return [item["signature"] for item in ask("dwarf", *arguments, "functions")["items"]]

    assert signatures(shrunk[0], "--with", shrunk[1]) == signatures(plain) != []


def test_a_missing_supplement_is_named(shrunk):
    assert "common.debug" in refusal("type", shrunk[0], "holes")


@pytest.mark.parametrize("version", ["-gdwarf-4", "-gdwarf-5"])
def test_a_missing_dwo_file_is_named(version, tmp_path):
    library = build_with_gcc(tmp_path / "split.so", "shapes.c", "-gsplit-dwarf", version)
    for dwo in tmp_path.glob("*.dwo"):
        dwo.unlink()
    assert "shapes.dwo is missing" in refusal("type", library, "holes")
    assert ask("dwarf", library)["split_units"] == 1


def test_a_stripped_file_says_why_it_has_no_types():
    assert "has no usable DWARF" in refusal("type", sample("shapes.c other.c").stripped, "holes")


def holder(label, name="s"):
    return die("struct", name, 8, label=name, children=[die("member", "m", label, 0)])


def doubling(kind, child, *values):
    """Sixty levels from t0, each of which has the next one twice."""
    levels = [
        die(kind, *values, label=f"t{i}", children=[child(f"t{i + 1}")] * 2) for i in range(60)
    ]
    return [*levels, die("base", "long", 8, label="t60")]


def own_siblings(kind):
    """Sixty levels, each of which says that its child is also its sibling."""
    nest = die("base", "long", 8, label="n60")
    for i in reversed(range(60)):
        nest = die(kind, f"n{i + 1}", label=f"n{i}", children=[nest])
    return nest


MALICIOUS = {
    "typedef of itself": [holder("t"), die("typedef", "t", "t", label="t")],
    "qualifier of itself": [holder("t"), die("const", "t", label="t")],
    "pointer to itself": [holder("t"), die("pointer", "t", label="t")],
    "array of itself": [holder("t"), die("array", "t", label="t", children=[die("subrange", 1)])],
    "struct in itself": [holder("s")],
    "function taking itself": [
        holder("t"), die("function", label="t", children=[die("parameter", "t")]),
    ],
    "deep structs": [
        holder("t0"), *(holder(f"t{i + 1}", f"t{i}") for i in range(5000)),
        die("base", "long", 8, label="t5000"),
    ],
    "doubling structs": [
        holder("t0"), *doubling("struct", lambda label: die("member", "", label, 0), "", 8),
    ],
    "doubling parameters": [
        holder("p"), die("pointer", "t0", label="p"),
        *doubling("function", lambda label: die("parameter", label)),
    ],
    "wide and doubling parameters": [
        holder("p"), die("pointer", "t0", label="p"), die("base", "long", 8, label="b"),
        *(die("function", label=f"t{i}", children=[die("parameter", f"t{i + 1}")] * 2)
          for i in range(12)),
        die("function", label="t12", children=[die("parameter", "b")] * 1000),
    ],
    "variants that are their own siblings": [
        die("struct", "s", 8, children=[own_siblings("variant part, then")]),
    ],
    "huge array": [
        holder("t"), die("array", "b", label="t", children=[die("subrange", 1 << 62)]),
        die("base", "long", 8, label="b"),
    ],
    "reference past the unit": [holder("end + 100")],
}


@pytest.mark.parametrize("case", MALICIOUS)
def test_malicious_dwarf_ends_in_an_error(case, tmp_path):
    file = assemble(tmp_path / "bad.o", MALICIOUS[case])
    for command in ("type", file), ("type", file, "--format=c"), ("diff", file, file):
        message = refusal(*command, "s")
        assert "DWARF entry at 0x" in message or "unfolds to more than" in message


def test_a_rust_enum_has_a_discriminant_and_variants_that_overlap(tmp_path):
    variants = [die("variant", children=[die("member", name, "s", 0)]) for name in "AB"]
    part = die("variant part", children=[die("member", "", "u8", 0), *variants])
    file = assemble(tmp_path / "rust.o", [
        die("namespace", "crate", children=[die("struct", "E", 8, children=[part])]),
        holder("u8"), die("base", "u8", 1, label="u8"),
    ], RUST)
    members = ask("type", file, "crate::E")["members"]
    assert [(member["name"], member["role"]) for member in members] == [
        (None, "discriminant"), ("A", "variant"), ("B", "variant"),
    ]
    header = relinfo("type", file, "crate::E", "--format=c").stdout
    check = '_Static_assert(__builtin_offsetof(struct crate_E, B) == 0, "");'
    compile_for("x86_64", header + check, "-fsyntax-only")


def test_absurdly_deep_namespaces_end_in_an_error(tmp_path):
    nest = die("base", "long", 8)
    for _ in range(1000):
        nest = die("namespace", "n", children=[nest])
    assert "nested too deeply" in refusal("dwarf", assemble(tmp_path / "deep.o", [nest], CPP))


def test_namespaces_that_are_their_own_siblings_end_in_an_error(tmp_path):
    file = assemble(tmp_path / "twice.o", [own_siblings("namespace, then")], CPP)
    assert "malformed" in refusal("dwarf", file)


@pytest.mark.parametrize("bounds, count", [
    (("up to", 10), 10), (("from, to", -2, 2), 5), (("from, to", 5, 1), 0),
])
def test_the_bounds_of_a_fortran_array(bounds, count, tmp_path):
    array = die("array", "b", label="a", children=[die(*bounds)])
    dies = [holder("a"), array, die("base", "real", 4, label="b")]
    (member,) = ask("type", assemble(tmp_path / "array.o", dies, FORTRAN), "s")["members"]
    assert (member["dimensions"], member["size"]) == ([count], 4 * count)


def test_the_descriptor_of_an_allocatable_array_is_no_hole(tmp_path):
    array = die("descriptor", "b", 0, label="a", children=[die("up to", 1)])
    dies = [holder("a"), array, die("base", "real", 4, label="b")]
    answer = ask("type", assemble(tmp_path / "array.o", dies, FORTRAN), "s")
    assert (answer["holes"], answer["padding"]) == ([], 0)


@pytest.mark.parametrize("at_zero, names", [("", ["kept"]), ("*(.percpu)", ["first", "kept"])])
def test_discarded_variables_are_not_taken_for_what_is_at_address_0(at_zero, names, tmp_path):
    source = "".join(
        f'__attribute__((section(".{section}"))) int {name} = 1;'
        for section, name in [("percpu", "first"), ("discard", "gone"), ("data", "kept")]
    )
    script = tmp_path / "script"
    script.write_text(
        f"SECTIONS {{ .percpu 0 : {{ {at_zero} }} .data 0x1000 : {{ *(.data) }}"
        " /DISCARD/ : { *(.discard) *(.percpu) } }"
    )
    run("ld", "-e0", "-T", script, object_of(tmp_path / "a.o", source), "-o", tmp_path / "a")
    assert [item["name"] for item in ask("dwarf", tmp_path / "a", "variables")["items"]] == names


def test_a_flag_that_a_list_does_not_take_is_refused(plain):
    result = relinfo("dwarf", plain, "functions", "--kind=struct", check=False)
    assert result.returncode and "--kind has no meaning" in result.stderr


def test_control_characters_reach_neither_a_terminal_nor_a_compiler(tmp_path):
    member = die("member", r"x\033[2J*/", "b", 0)
    dies = [die("struct", "s", 8, children=[member]), die("base", "long", 8, label="b")]
    file = assemble(tmp_path / "odd.o", dies)
    assert r"long x\x1b[2J*/;" in relinfo("type", file, "s").stdout
    assert "long x_2J_;" in relinfo("type", file, "s", "--format=c").stdout
