"""Layouts, against pahole and against what the compilers say they did."""

import pytest

from tests.support.inspector.layouts import (
    CPUS, SOURCES, all_members, ask, build_with_gcc, by_name, compile_for, layout_of, object_of,
    pahole, sample,
)
from tests.support.programs import relinfo, run

STRUCTS = ["holes", "bits", "straddling", "packed", "half_packed", "lines", "nested", "flexible",
           "declarators", "scalars", "everything"]


def shapes(cpu="x86_64", *flags):
    return sample("shapes.c other.c", cpu, *flags).full


@pytest.mark.parametrize("cpu", CPUS)
def test_sizes_and_offsets_agree_with_pahole(cpu, tmp_path):
    # pahole cannot relocate for every CPU, so it gets the linker's output.
    run("ld.lld-19", "-e0", shapes(cpu), "-o", tmp_path / "linked")
    expected = pahole(tmp_path / "linked")
    for name in STRUCTS:
        assert {layout_of(ask("type", shapes(cpu), "struct", name))} == expected[name], name


@pytest.mark.parametrize("flags", [["-gdwarf-2", "-gstrict-dwarf"], ["-gdwarf-4"], ["-gdwarf-5"]])
def test_gccs_dwarf_agrees_with_pahole(flags, tmp_path):
    library = build_with_gcc(tmp_path / "shapes.so", "shapes.c", *flags)
    expected = pahole(library)
    for name in STRUCTS:
        assert {layout_of(ask("type", library, "struct", name))} == expected[name], name


@pytest.mark.parametrize("cpu", ["x86_64", "s390x"])
@pytest.mark.parametrize("version, style", [(3, "DW_AT_bit_offset"), (4, "DW_AT_data_bit_offset")])
def test_both_styles_of_bit_field_give_the_compilers_bits(cpu, version, style):
    module = sample("shapes.c", cpu, f"-gdwarf-{version}").full
    assert style in run("llvm-dwarfdump-19", module).stdout
    # By the ABIs, where unnamed fields take room too.
    expected = {"bits": [0, 7, 16, 32, 64, 104, 128], "straddling": [0, 5, 35]}
    for name, bits in expected.items():
        members = ask("type", module, name)["members"]
        assert [m.get("bit_offset", 8 * m["offset"]) for m in members][:len(bits)] == bits


@pytest.mark.parametrize("cpu", CPUS)
def test_alignment_is_the_compilers(cpu):
    text = (SOURCES / "shapes.c").read_text()
    for name in "holes", "bits", "straddling", "lines", "nested", "scalars":
        alignment = ask("type", shapes(cpu), name)["alignment"]
        text += f'_Static_assert(_Alignof(struct {name}) == {alignment}, "{name}");'
    compile_for(cpu, text, "-fsyntax-only")


def test_holes_and_padding():
    answer = ask("type", shapes(), "struct holes")
    assert answer["holes"] == [{"offset": 1, "size": 3}, {"offset": 10, "size": 6}]
    assert (answer["padding"], answer["bit_holes"], answer["packed"]) == (7, [], False)


@pytest.mark.parametrize("name", STRUCTS)
def test_members_and_gaps_account_for_every_bit_once(name):
    answer = ask("type", shapes("powerpc64"), name)
    runs = [
        (part.get("bit_offset", 8 * part.get("offset", 0)),
         part.get("bit_size", 8 * part.get("size", 0)))
        for part in answer["members"] + answer["holes"] + answer["bit_holes"]
    ]
    bits = sorted(bit for start, count in runs for bit in range(start, start + count))
    assert bits == list(range(8 * (answer["size"] - answer["padding"])))


def test_a_straddling_field_is_stored_in_the_bytes_that_it_touches():
    answer = ask("type", shapes(), "straddling")
    further = by_name(answer["members"])["further"]
    assert (further["offset"], further["size"], answer["packed"]) == (4, 8, True)


@pytest.mark.parametrize("cpu, size, count", [("x86_64", 64, 4), ("s390x", 256, 1)])
def test_cache_lines_are_the_cpus(cpu, size, count):
    answer = ask("type", shapes(cpu), "lines")
    assert (answer["cache_line_size"], answer["cache_lines"]) == (size, count)
    assert ask("type", shapes(cpu), "lines", "--cache-line-size=32")["cache_lines"] == 8


def test_declarations_read_as_in_the_source():
    members = ask("type", shapes(), "declarators")["members"]
    assert [member["declaration"] for member in members] == [
        "int (*open)(void)",
        "char *(*(*table)[4])(int, const char *)",
        "const char *const names[2][3]",
        "volatile u32 *restrict reg",
        "void (*(*signal)(int, void (*)(int)))(int)",
        "callback_t callback",
        "struct elsewhere *elsewhere",
        "nowhere_t *nowhere",
        "struct declarators *self",
        "struct holes (*rows)[2]",
    ]
    assert members[0]["type"] == "int (*)(void)"


def test_a_flexible_array_differs_from_one_of_no_elements():
    members = by_name(ask("type", shapes(), "flexible")["members"])
    assert (members["data"]["flexible"], members["data"]["dimensions"]) == (True, [None])
    assert members["marker"]["dimensions"] == [0] and "flexible" not in members["marker"]


def test_anonymous_members_unfold_with_offsets_from_the_start():
    answer = ask("type", shapes(), "nested")
    assert answer["members"][1]["name"] is None
    assert by_name(all_members(answer))["b"]["offset"] == 6
    assert answer["members"][1]["members"][1]["holes"] == [{"offset": 5, "size": 1}]


def test_enumerators_keep_their_sign_and_all_their_bits(tmp_path):
    for file in shapes(), build_with_gcc(tmp_path / "shapes.so", "shapes.c"):
        for name, values in ("colour", [-2, -1, 200]), ("tiny", [0, 255]), ("huge", [2**64 - 1]):
            enumerators = ask("type", file, "enum", name)["enumerators"]
            assert [each["value"] for each in enumerators] == values
            assert [each["literal"] for each in enumerators] == list(map(str, values))


@pytest.mark.parametrize("cpu", ["x86_64", "s390x"])
def test_enumerators_of_128_bits(cpu, tmp_path):
    source = """enum narrow : __int128 { LOW = -3, HIGH = 1ULL << 63 } narrow;
                enum wide : __int128 { HUGE = (__int128)1 << 64 } wide;"""
    file = object_of(tmp_path / "a.o", source, "clang-19", f"--target={cpu}-linux-gnu", "-xc++")
    assert [each["value"] for each in ask("type", file, "narrow")["enumerators"]] == [-3, 2**63]
    assert "HUGE has no value that fits" in relinfo("type", file, "wide", check=False).stderr


def test_a_typedef_of_an_undefined_class_is_not_its_namesake_in_another_scope(tmp_path):
    source = "struct s { int x; } a; namespace n { struct s; } typedef n::s t; t *b;"
    answer = ask("type", object_of(tmp_path / "a.o", source, "clang-19", "-xc++"), "t")
    assert (answer["resolved"]["type"], answer["members"]) == ("struct n::s", [])


def test_a_typedef_has_the_members_of_what_it_names():
    answer = ask("type", shapes(), "typedef atomic_t")
    assert (answer["size"], answer["resolved"]["kind"]) == (4, "struct")
    assert [member["name"] for member in answer["members"]] == ["counter"]


def test_a_typedef_of_an_undefined_struct_has_no_size():
    assert ask("type", shapes(), "nowhere_t")["size"] is None


def test_a_struct_inside_a_function_is_found():
    assert ask("type", shapes(), "struct local")["size"] == 8


def test_the_declaration_is_located():
    answer = ask("type", shapes(), "bits")
    lines = (SOURCES / "shapes.c").read_text().splitlines()
    assert answer["file"] == str(SOURCES / "shapes.c")
    assert lines[answer["line"] - 1] == "struct bits {"


def test_twins_of_one_name_size_and_line_are_both_offered():
    first = ask("type", shapes(), "twin")
    (other,) = first["alternatives"]
    second = ask("type", shapes(), "twin", "--id", other["id"])
    assert (first["line"], first["size"]) == (second["line"], second["size"])
    assert [answer["members"][0]["type"] for answer in (first, second)] == ["int", "float"]
    assert [each["id"] for each in second["alternatives"]] == [first["id"]]


def test_copies_of_one_type_are_not_alternatives():
    assert ask("type", shapes(), "atomic_t")["alternatives"] == []


def test_an_exhaustive_search_finds_one_odd_copy_among_many_in_a_large_file(tmp_path):
    objects = {}
    for kind in "int", "float":
        objects[kind] = tmp_path / f"{kind}.o"
        run("clang-19", "-g", "-c", "-xc", "-", "-o", objects[kind],
            input=f"__attribute__((used)) static struct s {{ {kind} x; }} s;")
    linked, filler = tmp_path / "many.o", tmp_path / "filler"
    run("ld.lld-19", "-r", *[objects["int"]] * 10, objects["float"], *[objects["int"]] * 10,
        "-o", linked)
    assert len(ask("type", linked, "s")["alternatives"]) == 1
    filler.write_bytes(bytes(5 << 20))
    run("llvm-objcopy-19", f"--add-section=.debug_filler={filler}", linked)
    assert len(ask("type", linked, "s", "--exhaustive")["alternatives"]) == 1


@pytest.fixture(scope="module", params=["clang", "gcc", "gcc type units"])
def classes(request, tmp_path_factory):
    if request.param == "clang":
        return sample("classes.cc", "x86_64", "-fstandalone-debug").full
    flags = ["-fdebug-types-section"] * ("units" in request.param)
    return build_with_gcc(tmp_path_factory.mktemp("classes") / "classes.so", "classes.cc", *flags)


def test_a_class_has_its_bases_but_no_static_members(classes):
    def outline(name):
        members = ask("type", classes, name)["members"]
        return [(m["name"], m.get("role"), m["offset"]) for m in members]

    assert outline("shapes::square")[:3] == [
        ("shapes::shape", "base", 0), ("shapes::named", "base", 16), ("corners", None, 24),
    ]
    assert [role for _, role, _ in outline("class shapes::shape")] == ["base", "vtable", None]
    assert outline("shapes::tail_user")[1] == ("in_tail", None, 9)


def test_a_virtual_base_has_no_offset_and_is_not_padding(classes):
    answer = ask("type", classes, "shapes::shared")
    last = answer["members"][-1]
    assert (last["role"], last["offset"], answer["padding"]) == ("virtual_base", None, 0)


def test_nested_names_are_qualified(classes):
    corners = by_name(ask("type", classes, "shapes::square")["members"])["corners"]
    assert corners["type"] == "struct shapes::square::corner[4]"
    assert ask("type", classes, "shapes::square::corner")["size"] == 4


def test_pointers_to_members_and_references(classes):
    (name,) = [item["name"] for item in ask("dwarf", classes, "types", "-q", "box<")["items"]]
    members = ask("type", classes, name)["members"]
    assert [member["size"] for member in members] == [8, 8, 8, 16, 8, 4]
    assert members[1]["type"].endswith(" &")
    assert members[2]["declaration"] == "int shapes::named::*field"


def test_the_listing_shows_holes_bits_and_cache_lines():
    def lines(*arguments):
        listing = relinfo("type", shapes(), *arguments).stdout
        return [" ".join(line.split()) for line in listing.splitlines()]

    assert lines("holes")[2:5] == ["0 1 char tag;", "1 3 /* hole */", "4 4 u32 count;"]
    assert "0.7 9b u32 high : 9;" in lines("bits")
    assert "/* ---- cache line 2 ---- */" in lines("lines")
    assert "0x10 0x8 void *next;" in lines("holes", "--hex")
    assert "} path[2];" in lines("nested")
    assert "RED = -2," in lines("colour")
