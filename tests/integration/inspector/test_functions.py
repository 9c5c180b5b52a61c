"""Functions that DWARF alone does not place or describe."""

import pytest
from elftools.elf.elffile import ELFFile

from tests.support.elf.kernels import all_pages
from tests.support.inspector.layouts import compare_types, object_of
from tests.support.inspector.names import BUILT_IN, line_of
from tests.support.programs import relinfo, run


@pytest.fixture(scope="module")
def functions(names):
    return names.server.api(f"{names.route}/functions?inlined=1")["items"]


def test_each_symbol_of_code_is_listed_once_in_its_place(names):
    with open(names.path, "rb") as stream:
        elf = ELFFile(stream)
        symbols = [
            (each.name, each["st_value"], each["st_size"])
            for each in elf.get_section_by_name(".symtab").iter_symbols()
            if each.name and each["st_shndx"] == elf.get_section_index(".text")
        ]
    items = names.server.api(f"{names.route}/functions")["items"]
    assert [(item["name"], item["offset"], item["size"]) for item in items] == sorted(symbols)


@pytest.mark.parametrize("signature, code, file, text", [
    ("int parse_long(long int wide)", "described", "first.c", "int parse_long("),
    ("int parse_size(long int size)", "folded", "first.c", "int parse_size("),
    ("int stop(int first_when)", "folded", "first.c", "int stop("),
    ("int stop(int second_when)", "folded", "second.c", "int stop("),
    ("int parse_alias(long int wide)", "alias", "first.c", "int parse_long("),
    ("int dispatch(int call)", "inlined", "first.c", "int dispatch("),
    ("copy_bytes", "assembly", "copy.S", "movq"),
    ("fault_entry", "assembly", "copy.S", "cld"),
    ("endless", "assembly", "copy.S", "pause"),
    ("trampoline", "undescribed", None, None),
])
def test_a_function_says_what_is_known_of_it(functions, signature, code, file, text):
    [item] = [item for item in functions if item["signature"] == signature]
    source = (f"{BUILT_IN}/{file}", line_of(file, text)) if file else (None, None)
    assert (item["code"], item["file"], item["line"]) == (code, *source)
    assert item["external"] == signature.startswith(("int parse", "copy"))
    assert item.get("same_as") == ("parse_long" if code == "alias" else None)


def test_those_that_are_only_inlined_are_listed_on_request(names, functions):
    with_code = all_pages(names.server, f"{names.route}/functions", 9)
    [inlined] = [item for item in functions if item not in with_code]
    assert (inlined["name"], inlined["section"], inlined["size"]) == ("dispatch", None, 0)
    assert [item["name"] for item in functions] == sorted(item["name"] for item in functions)
    assert all_pages(names.server, f"{names.route}/functions", 1, inlined=1) == functions
    summary = names.server.api(f"{names.route}/dwarf")
    assert (summary["functions"], summary["inlined_functions"]) == (len(functions) - 1, 1)


def test_each_name_is_one_hit(names, functions):
    for name in {item["name"] for item in functions}:
        hits = names.server.api(f"/search?q={name}&kind=function")["items"]
        exact = [hit.get("inlined", False) for hit in hits if hit["match"] == "exact"]
        assert exact == [name == "dispatch"], name


def test_the_index_gives_the_same_answers(names_module):
    assert ", 0 of them from DWARF" in compare_types(names_module)


def test_the_index_has_the_same_cursors_though_units_declare_a_function_differently(tmp_path):
    objects = [
        object_of(tmp_path / f"{kind}.o", f"static inline int a({kind} *n) {{ return *n * 3; }}"
                  + "".join(f"int {kind}{i}({kind} *n) {{ return a(n) + {i}; }}" for i in range(5)),
                  "clang-19", "-xc", "-O2")
        for kind in ("int", "long")
    ]
    run("ld", "-r", *objects, "-o", tmp_path / "both.o")
    assert compare_types(tmp_path / "both.o").count("inline: int a(") == 2


def test_the_list_for_people(names_module):
    text = " ".join(relinfo("dwarf", names_module, "functions", "--inlined").stdout.split())
    assert "static int dispatch(int call) [inlined] //" in text
    assert " copy_bytes [assembly] //" in text
