"""Which function and line an entry of a kernel log means."""

import pytest

from tests.support.elf.modules import build_id_of
from tests.support.inspector.kernel_builds import (
    DRIVER, Function, cpu_line, decode, doubted_place, line_of, make_kernel, make_module, place,
)
from tests.support.programs import run

CALL, STORE = line_of(DRIVER, "call"), line_of(DRIVER, "store")
OFFSET = "Kernel Offset: 0x1e00000 from 0xffffffff81000000 (relocation range: 0x0-0x1)"


def renamed(path, old, new):
    copy = path.parent / new / path.name
    copy.parent.mkdir()
    run("llvm-objcopy-19", "--redefine-sym", f"{old}={new}", path, copy)
    return copy


@pytest.fixture(scope="module")
def kernel(tmp_path_factory):
    return make_kernel(tmp_path_factory.mktemp("kernel"))


@pytest.mark.parametrize("suffix", [".1", ".llvm.77", ".lto_priv.0", ".cfi", "$" + "0a" * 16])
def test_a_static_function_is_found_under_the_suffix_of_lto(kernel, suffix):
    path = renamed(kernel, "detach", "probe" + suffix)
    line = line_of(DRIVER, "detach")
    at = Function(kernel, "detach").at(line, "probe")
    [result] = decode([path], cpu_line(), f"RIP: 0010:{at}")
    assert place(result) == ("detach", line)


def test_a_cold_part_does_not_stand_in_for_its_function(kernel):
    at = Function(kernel, "detach").at(line_of(DRIVER, "detach"), "probe")
    [result] = decode([renamed(kernel, "detach", "probe.cold")], cpu_line(), f"RIP: 0010:{at}")
    assert result["symbol"] == "probe" and "another build" in result["warning"]


def test_code_tells_static_functions_of_one_size_apart(tmp_path):
    twin = "\n" * 30 + "void twin(int *port)\n{\n*port = 8;\n}\n"
    path = make_kernel(tmp_path, DRIVER + twin)
    function = Function(path, "twin")
    line = function.lines[-1] - 1
    log = [cpu_line(), f"RIP: 0010:{function.at(line, 'detach')}"]
    path = renamed(path, "twin", "detach")
    assert len(decode([path], *log)[0]["candidates"]) == 2
    assert place(decode([path], *log, function.code(line))[0]) == ("twin", line)


def test_the_end_of_a_function_is_a_pointer_to_the_next(kernel):
    size = Function(kernel).size
    [result] = decode([kernel], cpu_line(), f" ? probe+{size:#x}/{size:#x}")
    assert place(result) == ("detach", Function(kernel, "detach").lines[0])
    assert not result["return_address"]


def test_such_a_pointer_may_lead_into_a_modules_next_section(tmp_path):
    source = DRIVER + '__attribute__((section(".exit.text"))) void leave(void) {} /* exit */\n'
    path = make_module(tmp_path, source)
    size = Function(path, "detach").length + 15 & ~15
    found, lost = decode([path], cpu_line(), f" ? detach+{size:#x}/{size:#x} [demo]",
                         " ? leave+0xf00/0xf00 [demo]")
    assert place(found) == ("leave", line_of(source, "exit"))
    assert "no function" in lost["error"]


@pytest.mark.parametrize("prefix", ["__pfx_", "__cfi_"])
def test_padding_stands_for_the_function_after_it(tmp_path, prefix):
    labels = "".join(
        f'__asm__(".type {prefix}{name}, @function; .set {prefix}{name}, {name} - 16;'
        f'.size {prefix}{name}, 16");\n' for name in ("probe", "detach"))
    source = DRIVER.replace("port[1] = total;", "send(); __builtin_unreachable(); /* last */")
    path = make_kernel(tmp_path, source + labels, flags=["-fpatchable-function-entry=16,16"])
    results = decode([path], cpu_line(), f" ? {prefix}probe+0x10/0x10", f" {prefix}probe+0x10/0x10",
                     f"RIP: 0010:{prefix}probe+0x6/0x10")
    assert list(map(place, results)) == [("probe", Function(path).lines[0])] * 3


STRIPPED = ("static void probe(int *port);\nint init_module(void) { probe(0); return 0; }\n"
            + DRIVER.replace("void probe", "static void probe"))


@pytest.mark.parametrize("cpu", ["x86_64", "aarch64"])
def test_a_stripped_module_counts_from_the_global_before(tmp_path, cpu):
    path = make_module(tmp_path, STRIPPED, cpu=cpu)
    first, static, last = (Function(path, name) for name in ("init_module", "probe", "detach"))
    line = line_of(STRIPPED, "store")
    at = f"init_module+{static.address(line) - first.start:#x}"
    size = last.start - first.start
    pc, call = decode([path], cpu_line(), f"RIP: {at}/{size:#x} [demo]", f" {at}/{size:#x} [demo]")
    assert [place(pc), place(call)] == [("probe", line), ("probe", line - 1)]
    [other] = decode([path], cpu_line(), f"RIP: {at}/{size - 4:#x} [demo]")
    assert "another build" in other["error"]


def test_a_size_that_only_stripping_could_explain_gets_a_warning(tmp_path):
    source = STRIPPED[:STRIPPED.index("void detach")]
    path, line = make_module(tmp_path, source), line_of(source, "store")
    at = f"RIP: init_module+{Function(path).address(line):#x}/0x1000"
    [doubted] = decode([path], cpu_line(), f"{at} [demo]")
    [certain] = decode([path], cpu_line(), f"{at} [demo {build_id_of(path)}]")
    assert doubted_place(doubted) == place(certain) == ("probe", line)
    assert "local symbols" in doubted["warning"]


def test_a_linkers_stub_does_not_end_a_function(kernel):
    size = Function(kernel, "send").start - Function(kernel).start
    at = f"probe+{Function(kernel).lines.index(STORE):#x}/{size:#x}"
    [result] = decode([renamed(kernel, "detach", "__send_veneer")], cpu_line(), f"RIP: {at}")
    assert place(result) == ("probe", STORE)


def bare_trace(address):
    return [cpu_line(), f"RIP: 0010:{address:#x}", "Call Trace:", f" {address:#x}"]


def test_bare_addresses_move_by_the_kernel_offset(kernel):
    address = Function(kernel).address(STORE) + 0x1E00000
    results = decode([kernel], *bare_trace(address), OFFSET)
    assert list(map(place, results)) == [("probe", STORE), ("probe", CALL)]
    assert results[0]["address"] == hex(address)
    assert "Kernel Offset" in decode([kernel], *bare_trace(address))[0]["error"]


def test_a_missing_kernel_offset_is_not_taken_for_none(kernel):
    log = bare_trace(Function(kernel).address(STORE))
    assumed = decode([kernel], *log)[0]
    assert doubted_place(assumed) == ("probe", STORE) and "assumes" in assumed["warning"]
    assert place(decode([kernel], *log, "Kernel Offset: disabled")[0]) == ("probe", STORE)

    movable = renamed(kernel, "detach", "kaslr_get_random_long")
    guessed = decode([movable], *log)[0]
    assert "KASLR" in guessed["error"] and place(guessed["candidates"][0]) == ("probe", STORE)
    confirmed = decode([movable], *log[:2], Function(kernel).code(STORE))[0]
    assert place(confirmed) == ("probe", STORE)


def test_a_kernel_without_kallsyms_and_its_module(tmp_path):
    options = {"cpu": "mips", "flags": ["-mno-abicalls"]}
    files = [make_kernel(tmp_path, start=0x80100000, **options), make_module(tmp_path, **options)]
    pc, caller = Function(files[0]).address(STORE), 0x83A40000 + Function(files[1]).address(STORE)
    first, second, outside = decode(
        files, cpu_line(), f"epc   : {pc:08x} {pc:#x}", "Call Trace:",
        f"[<{caller:08x}>] {caller:#x} [demo@83a40000+0x4a0]",
        "[<83a40400>] 0x83a40400 [demo@83a40000+0x4a0]")
    assert [place(first), place(second)] == [("probe", STORE), ("probe", CALL)]
    assert "not in the code" in outside["error"]
