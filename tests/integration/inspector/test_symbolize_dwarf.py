"""Lines and inline chains, against llvm-symbolizer on every byte of code."""

import pytest

from tests.support.elf.modules import section_of
from tests.support.inspector.handmade_dwarf import assemble, die
from tests.support.inspector.symbolizer import (
    FIXTURES, SOURCES, assert_agrees_with_llvm, build_driver, clang, code_addresses,
    compare_index, compile_objects, functions_named, link, link_at, marked, places, return_offset,
    symbolize,
)
from tests.support.programs import relinfo, run

SECTIONS = {".text": 0x410000, ".init.text": 0x470000}
SECTION_FLAGS = [f"--section={name}:{address:#x}" for name, address in SECTIONS.items()]
GCC = ("gcc",)


def library(folder, *flags, link_flags=(), linker="ld.lld-19", **options):
    objects = compile_objects(folder, "-fPIC", *flags, **options)
    return link(folder / "libdriver.so", objects, "-shared", *link_flags, linker=linker)


def check(path, *flags, reference=None):
    addresses = code_addresses(reference or path)
    assert_agrees_with_llvm(symbolize(path, addresses, *flags), reference or path, addresses)
    assert compare_index(path, *flags) == "same"


@pytest.mark.parametrize(
    "cpu",
    "x86_64 i386 aarch64 aarch64_be arm powerpc powerpc64le s390x riscv64 loongarch64 mips64el "
    "hexagon".split(),
)
def test_a_module_agrees_with_its_linked_form(tmp_path, cpu):
    module = build_driver(tmp_path, *(["-G0"] if cpu == "hexagon" else []), cpu=cpu)
    check(module, *SECTION_FLAGS, reference=link_at(tmp_path / "linked", [module], SECTIONS))


@pytest.mark.parametrize("compiler", [GCC, clang()], ids=["gcc", "clang"])
@pytest.mark.parametrize(
    "flags",
    ["-gdwarf-2", "-gdwarf-4", "-gdwarf-5", "-gdwarf-5 -gdwarf64",
     "-gdwarf-4 -ffunction-sections", "-ffunction-sections -fdebug-prefix-map=/=./"],
)
def test_every_form_of_dwarf_agrees(tmp_path, compiler, flags):
    check(library(tmp_path, *flags.split(), compiler=compiler))


@pytest.mark.parametrize("compiler", [GCC, clang()], ids=["gcc", "clang"])
def test_cpp_methods_and_lambdas_agree(tmp_path, compiler):
    path = library(tmp_path, compiler=compiler, sources=[FIXTURES / "meter.cpp"])
    check(path)
    [(address, _)] = functions_named(path, "_ZN3lab7measureEi")
    outermost = symbolize(path, [address])[0]["frames"][-1]
    assert (outermost["function"], outermost["linkage_name"]) == ("measure", "_ZN3lab7measureEi")


def test_link_time_optimisation_agrees(tmp_path):
    path = tmp_path / "libdriver.so"
    run("gcc", "-O2", "-g", "-flto", "-fPIC", "-shared", "-nostdlib", *SOURCES, "-o", path)
    check(path)


@pytest.mark.parametrize(
    "change",
    ["--remove-section=.debug_aranges", "--only-keep-debug", "--compress-debug-sections=zlib",
     "--compress-debug-sections=zlib-gnu", "--compress-debug-sections=zstd"],
)
def test_a_repacked_file_gives_the_same_answers(tmp_path, change):
    path = library(tmp_path, compiler=GCC)
    run("objcopy", change, path, tmp_path / "changed")
    check(tmp_path / "changed", reference=path)


@pytest.fixture(params=[[], ["--dwarf-5"]], ids=["gnu", "dwarf5"])
def dwz_files(request, tmp_path):
    path = library(tmp_path, compiler=GCC)
    for name in "one", "two":
        (tmp_path / name).write_bytes(path.read_bytes())
    run("dwz", *request.param, "-m", "common.debug", "one", "two", cwd=tmp_path)
    return path, tmp_path / "one", tmp_path / "common.debug"


def test_names_come_from_a_dwz_supplement(dwz_files):
    original, shrunk, supplement = dwz_files
    check(shrunk, "--with", supplement, reference=original)


def test_a_missing_supplement_is_named(dwz_files):
    original, shrunk, _ = dwz_files
    [(address, _)] = functions_named(original, "give_up")
    [result] = symbolize(shrunk, [address])
    assert places(result) == [("give_up", None, None)]
    assert "common.debug" in result["warning"]


@pytest.mark.parametrize("version", ["-gdwarf-4", "-gdwarf-5"])
def test_discarded_code_does_not_shadow_what_was_kept(tmp_path, version):
    objects = compile_objects(tmp_path, "-ffunction-sections", version)
    # So low that the discarded function, which DWARF leaves at 0, reaches over the others.
    flags = ["--gc-sections", "-e", "poll_device", "-Ttext=0x10", "-N"]
    path = link(tmp_path / "low", objects, *flags, linker="ld.bfd")
    high = link(tmp_path / "high", objects, *flags, "-Ttext=0x100010", linker="ld.bfd")
    assert not functions_named(path, "never_called")
    check(path, "--bias=0x100000", reference=high)


def test_inlined_frames_come_innermost_first(tmp_path):
    module = build_driver(tmp_path)
    [(start, _)] = functions_named(module, "poll_device")
    address = 0x1000 + start + return_offset(module, "poll_device")
    [result] = symbolize(module, [address], "--section=.text:0x1000", "--return-addresses")
    assert places(result) == [
        ("read_port", *marked("innermost call")),
        ("read_twice", *marked("middle call")),
        ("poll_device", *marked("outer call")),
    ]
    assert [frame["inlined"] for frame in result["frames"]] == [True, True, False]


def test_without_its_dwo_file_a_line_is_given_no_function(tmp_path):
    path = library(tmp_path, "-gsplit-dwarf")
    (tmp_path / "driver.dwo").unlink()
    [(start, _)] = functions_named(path, "reset_device")
    [result] = symbolize(path, [start + return_offset(path, "reset_device")], "-r")
    assert places(result) == [(None, *marked("plain call"))]
    assert result["symbol"] == "reset_device"
    assert "driver.dwo is missing" in result["warning"]


def test_a_damaged_unit_spoils_only_its_own_addresses(tmp_path):
    path = library(tmp_path)
    run("objcopy", f"--dump-section=.debug_line={tmp_path}/lines", path)
    lines = bytearray((tmp_path / "lines").read_bytes())
    lines[4] = 99  # the version of the first table
    (tmp_path / "lines").write_bytes(lines)
    run("objcopy", f"--update-section=.debug_line={tmp_path}/lines", path)
    addresses = [functions_named(path, name)[0][0] for name in ("give_up", "halt", "give_up")]
    damaged, whole, again = symbolize(path, addresses)
    assert places(damaged) == [("give_up", None, None)]
    assert ".debug_line: a line table of an unknown version" in damaged["warning"]
    assert whole["frames"][0]["file"] == str(FIXTURES / "bus.c")
    assert again == damaged


def test_a_unit_that_cannot_be_read_is_reported_for_the_addresses_of_no_other(tmp_path):
    path = library(tmp_path)
    units = bytearray(section_of(path, ".debug_info"))
    second = 4 + int.from_bytes(units[:4], "little")
    units[second + 4] = 99  # its version
    (tmp_path / "units").write_bytes(units)
    run("objcopy", f"--update-section=.debug_info={tmp_path}/units", path)
    whole, lost = symbolize(path, [functions_named(path, n)[0][0] for n in ("give_up", "halt")])
    assert "warning" not in whole
    assert places(lost) == [("halt", None, None)] and "is damaged: unit 2" in lost["warning"]


def test_a_long_list_of_empty_ranges_is_not_read_for_every_function(tmp_path):
    ranges = ".section .debug_ranges\n.fill 4000, 8, 1\n.quad 0, 0"
    path = assemble(tmp_path / "shared.o", [die("code", "f", 0)] * 2000, more=ranges)
    assert "absurdly many address ranges" in symbolize(path, [0])[0]["warning"]
    assert "absurdly many address ranges" in relinfo("dwarf", path, check=False).stderr


def test_a_range_list_far_outside_its_section(tmp_path):
    """In DWARF64 such an offset wraps a pointer around, which libdw then follows."""
    path = library(tmp_path, "-gdwarf-5", "-gdwarf64", "-ffunction-sections")
    lists = bytearray(section_of(path, ".debug_rnglists"))
    header, count = 20, int.from_bytes(lists[16:20], "little")
    lists[header:header + 8 * count] = (0xFDFE << 48).to_bytes(8, "little") * count
    (tmp_path / "lists").write_bytes(lists)
    run("objcopy", f"--update-section=.debug_rnglists={tmp_path}/lists", path)
    [result] = symbolize(path, [functions_named(path, "give_up")[0][0]])
    assert places(result)[-1][0] == "give_up"


def test_absurdly_deep_inlining_ends_in_a_warning(tmp_path):
    source = tmp_path / "deep.c"
    head = "static inline __attribute__((always_inline)) void"
    source.write_text(
        f"volatile int port; {head} f0(void) {{ port = 1; }}\n"
        + "".join(f"{head} f{i + 1}(void) {{ f{i}(); }}\n" for i in range(600))
        + "void top(void) { f600(); }\n"
    )
    path = library(tmp_path, sources=[source])
    [result] = symbolize(path, [functions_named(path, "top")[0][0]])
    assert places(result) == [("top", None, None)]
    assert "nested too deeply" in result["warning"]


@pytest.mark.parametrize("cpu, flag", [("arm", "-mthumb"), ("aarch64", "-O2"), ("riscv64", "-O2")])
def test_without_dwarf_the_symbol_table_answers(tmp_path, cpu, flag):
    """These CPUs have a mode bit, mapping symbols or labels that name no function."""
    module = build_driver(tmp_path, flag, cpu=cpu)
    run("llvm-objcopy-19", "--strip-debug", module)
    [(start, size)] = functions_named(module, "poll_device")
    first = 0x1000 + (start & ~1)
    results = symbolize(module, range(first, first + size), "--section=.text:0x1000")
    assert [places(result) for result in results] == [[("poll_device", None, None)]] * size
    assert [result["symbol_offset"] for result in results] == list(range(size))
    assert "no usable DWARF" in results[0]["warning"]


def test_a_stripped_library_answers_from_its_dynamic_symbols(tmp_path):
    path = library(tmp_path)
    [(exported, _)], [(hidden, _), _] = (functions_named(path, n) for n in ("halt", "same_size"))
    run("llvm-strip-19", path)
    named, unnamed = symbolize(path, [exported, hidden])
    assert places(named) == [("halt", None, None)]
    assert "no function or line" in unnamed["error"]


def test_assembly_labels_and_aliases(tmp_path):
    source = tmp_path / "entry.s"
    source.write_text(
        ".globl __internal, public\n.type __internal, @function\n.type public, @function\n"
        "__internal:\npublic:\n nop\ninner_label:\n nop\n.size public, 2\n.size __internal, 2\n"
        "bare_label:\n nop\n nop\n"
    )
    [path] = compile_objects(tmp_path, compiler=GCC, sources=[source])
    results = symbolize(path, range(4))
    assert [result["symbol"] for result in results] == ["public"] * 2 + ["bare_label"] * 2
    assert [result["frames"][0]["line"] for result in results] == [6, 8, 12, 13]


@pytest.mark.parametrize("form", ["object", "linked", "debug file"])
def test_powerpc_descriptors_lead_to_their_code(tmp_path, form):
    objects = compile_objects(tmp_path, compiler=clang("powerpc64"))
    linker = "powerpc64-linux-gnu-ld"
    path = linked = link_at(tmp_path / "linked", objects, SECTIONS, linker=linker)
    flags = []
    if form == "object":
        path, flags = link(tmp_path / "driver.ko", objects, "-r", linker=linker), SECTION_FLAGS
    elif form == "debug file":
        path, flags = tmp_path / "debug", ["--with", linked]
        run("llvm-objcopy-19", "--only-keep-debug", linked, path)
    listing = run("powerpc64-linux-gnu-nm", "--synthetic", linked).stdout.splitlines()
    [address] = [int(line.split()[0], 16) for line in listing if line.endswith(" .reset_device")]
    [result] = symbolize(path, [address + 4], *flags)
    assert (result["symbol"], result["symbol_offset"]) == ("reset_device", 4)
