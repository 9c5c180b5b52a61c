"""The type index. Besides these, each file of the other tests of types is compared with its own."""

import shutil

import pytest

from tests.integration.inspector.test_type_files import MALICIOUS
from tests.support.elf.modules import build_id_of
from tests.support.inspector.handmade_dwarf import RUST, assemble, die
from tests.support.inspector.layouts import (
    CPUS, SOURCES, ask, build_with_gcc, compare_types, object_of, sample,
)
from tests.support.programs import run

C_FILES = "shapes.c other.c versions.c"


def check_covered(file, other=None):
    """It has an index, which gives every answer itself. Returns its inline functions."""
    verdict, *inline = compare_types(file, other).splitlines()
    assert verdict.startswith("same: ") and ", 0 of them from DWARF" in verdict, verdict
    return [line.removeprefix("inline: ") for line in inline]


@pytest.mark.parametrize("cpu", CPUS)
def test_a_module_of_each_cpu(cpu):
    check_covered(sample("shapes.c other.c", cpu).full, sample("versions.c").full)


@pytest.mark.parametrize("flags", [
    "-gdwarf-2 -gstrict-dwarf", "-gdwarf-4", "-gdwarf-5 -O2", "-gdwarf64", "-gz", "-flto",
    "-gdwarf-4 -fdebug-prefix-map=/=./",
])
@pytest.mark.parametrize("names", [C_FILES, "classes.cc other.c"])
def test_what_gcc_writes(names, flags, tmp_path):
    check_covered(build_with_gcc(tmp_path / "lib.so", names, *flags.split()))


@pytest.mark.parametrize("flags", ["-gdwarf-4", "-gdwarf-5", "-flto", "-flto=thin"])
def test_what_clang_writes(flags, tmp_path):
    sources = [SOURCES / name for name in (C_FILES + " classes.cc").split()]
    run("clang-19", "-g", "-O2", "-w", "-shared", "-fPIC", "-nostdlib", "-fuse-ld=lld", flags,
        *sources, "-o", tmp_path / "lib.so")
    check_covered(tmp_path / "lib.so")


def test_partial_units_within_a_file(tmp_path):
    for name in "ab":
        object_of(tmp_path / f"{name}.o", (SOURCES / "shapes.c").read_text(), "gcc", "-xc", "-w",
                  "-fPIC")
    library = tmp_path / "lib.so"
    run("ld", "-shared", "-zmuldefs", tmp_path / "a.o", tmp_path / "b.o", "-o", library)
    run("dwz", library)
    assert "partial" in [unit["kind"] for unit in ask("dwarf", library, "units")["items"]]
    check_covered(library)


def test_a_rust_unit_among_c(tmp_path):
    part = die("variant part", children=[die("variant", children=[die("member", "A", "u8", 0)])])
    rust = assemble(tmp_path / "rust.o", [
        die("namespace", "crate", children=[die("struct", "E", 8, children=[part])]),
        die("base", "u8", 1, label="u8"),
    ], RUST)
    run("ld", "-r", rust, sample("shapes.c").full, "-o", tmp_path / "both.ko")
    assert ask("type", tmp_path / "both.ko", "crate::E")["language"] == "Rust"
    check_covered(tmp_path / "both.ko")


@pytest.mark.parametrize("compiler", ["gcc", "clang-19"])
def test_types_of_one_unit_that_look_alike_keep_their_own_ids(compiler, tmp_path):
    source = """
        #define TWICE(x) x(a) x(b)
        #define MEMBER(name) struct { int n; } name, *to_##name;
        #define LOCAL(name) int name(void) { static struct s { char name; } v; return v.name++; }
        struct holder { TWICE(MEMBER) } holder; TWICE(LOCAL)
    """
    check_covered(object_of(tmp_path / "alike.o", source, compiler, "-xc"))


@pytest.mark.parametrize("compiler", ["gcc", "clang-19"])
def test_a_function_that_is_only_inlined_is_kept_once(compiler, tmp_path):
    inline = "static inline int twice(const int *n, char by) { return *n * by; }\n"
    objects = [
        object_of(tmp_path / f"{name}.o", f"{inline}int {name}(int *n) {{ return twice(n, 2); }}",
                  compiler, "-xc", "-O2")
        for name in "ab"
    ]
    run("ld", "-r", *objects, "-o", tmp_path / "both.o")
    assert check_covered(tmp_path / "both.o") == ["int twice(const int *n, char by)"]


def test_an_index_too_large_to_be_compressed_whole(tmp_path):
    """Names of 30,000 bytes get it there with few types."""
    source = "".join(f"struct s{i} {{ int {'m' * 30000}{i}; }} v{i};" for i in range(120))
    file = object_of(tmp_path / "large.o", source + "int f(int n) { return n; }")
    verdict = compare_types(file, sample("shapes.c").full)
    assert ", 0 of them from DWARF" in verdict and "in blocks" in verdict


def test_an_enum_of_128_bits_is_left_to_the_dwarf(tmp_path):
    file = object_of(tmp_path / "wide.o", "enum e : __int128 { X = -1 } e;", "clang-19", "-xc++")
    verdict = compare_types(file)
    assert verdict.startswith("same: ") and ", 0 of them" not in verdict


@pytest.mark.parametrize("flags", ["-fdebug-types-section", "-gsplit-dwarf"])
def test_dwarf_in_several_places_gets_no_index(flags, tmp_path):
    assert compare_types(build_with_gcc(tmp_path / "lib.so", "shapes.c", flags)) == "no index\n"


# Each of the sixty doubling structs would take a second to reach its error.
@pytest.mark.parametrize("case", sorted(set(MALICIOUS) - {"doubling structs"}))
def test_malicious_dwarf_gets_no_index_or_the_same_errors(case, tmp_path):
    compare_types(assemble(tmp_path / "bad.o", MALICIOUS[case]))


def test_a_server_answers_from_indexes_alone(serve, tmp_path):
    files = [shutil.copy(module.full, tmp_path / f"{i}.ko") for i, module in enumerate(
        [sample(C_FILES), sample("versions.c", "s390x", "-DLATER")]
    )]
    old, new = map(build_id_of, files)
    paths = [f"/buildid/{old}/{path}" for path in (
        "types/struct/everything", "types/struct/nested?format=c", "types/any/nestde", "types",
        "functions", "variables", "units", "dwarf", "types/struct/twin?exhaustive=1",
    )] + [f"/diff?from={old}&to={new}", f"/diff?from={old}&to={new}&type=device"]

    def answers(server):
        return [server.get(f"/api/v1{path}").body for path in paths]

    expected = answers(serve("-F", "--disable-indexes", *files, state=tmp_path / "plain"))
    server = serve("-F", *files)
    answers(server)
    server.wait_for_scans(1)
    server.stop()
    server = serve("-F", *files, state=server.state)
    assert answers(server) == expected
    requests = {name: count for name, count in server.metrics().items()
                if name.startswith("relinfod_index_requests_total") and count}
    # Each diff opens two, and `exhaustive` none.
    assert requests == {'relinfod_index_requests_total{kind="types",result="hit"}': 12}
