"""Demangled names, and the symbols of MiniDebugInfo."""

import lzma

import pytest

from tests.support.elf.modules import build_id_of
from tests.support.inspector.symbolizer import (
    FIXTURES, build_driver, clang, compile_objects, functions_named, link, symbolize,
)
from tests.support.programs import relinfo, run

CXX, V0 = "_ZNK3lab5MeterIiE7averageEi", "_RINvNtCs1a2b3c_4demo6sensor4readRShEB4_"
LEGACY = "_ZN4demo6sensor13Bus$LT$u8$GT$4read17h0123456789abcdefE"
# Each tuple holds the one before it twice; and a binder of 62**10 lifetimes that is not printed.
DOUBLING = "_Z1f1AIiiE" + "".join(f"S_IS{n}_S{n}_E" for n in "0123456789ABCDEFGHIJKLMNOPQRSTUVWXY")
SILENT_LOOP = "_RNvC1a1fINvC1a1gFGzzzzzzzzzz_EuE"


def with_symbols(folder, *names):
    """A library with a function of one byte for each name, and their addresses."""
    text = "".join(f'.type "{n}",@function\n"{n}": ret\n.size "{n}",1\n' for n in names)
    run(*clang(), "-xassembler", "-c", "-", "-o", folder / "names.o", input=text)
    path = link(folder / "names.so", [folder / "names.o"], "-shared")
    return path, [functions_named(path, name)[0][0] for name in names]


def llvm_demangled(name):
    return run("llvm-cxxfilt-19", name).stdout.strip()


def test_symbols_are_demangled_beside_their_own_names(tmp_path):
    expected = {
        CXX: llvm_demangled(CXX),
        V0: llvm_demangled(V0),
        V0 + ".llvm.123": llvm_demangled(V0),
        LEGACY: "demo::sensor::Bus<u8>::read",
        "_Z4readi.cold": "read(int) [clone .cold]",
        "plain": None, "i": None, "_Zebra": None, "_Rubbish": None,
    }
    path, addresses = with_symbols(tmp_path, *expected)
    for name, result in zip(expected, symbolize(path, addresses)):
        assert (result["symbol"], result.get("demangled_symbol")) == (name, expected[name])
        [frame] = result["frames"]
        assert (frame["function"], frame.get("demangled")) == (name, expected[name])
    assert expected[CXX] in relinfo("symbolize", path, hex(addresses[0])).stdout


def test_inlined_frames_are_demangled(tmp_path):
    objects = compile_objects(tmp_path, "-fPIC", sources=[FIXTURES / "meter.cpp"])
    path = link(tmp_path / "meter.so", objects, "-shared")
    [(start, size)] = functions_named(path, CXX)
    frames = [f for result in symbolize(path, range(start, start + size)) for f in result["frames"]]
    assert {(frame["function"], frame["demangled"]) for frame in frames} == {
        ("average", "lab::Meter<int>::average(int) const"),
        ("read", "lab::Meter<int>::read() const"),
    }


def test_a_worker_bounds_the_demangler(serve, tmp_path):
    path, addresses = with_symbols(tmp_path, DOUBLING, SILENT_LOOP, CXX)
    request = {"modules": [{"build_id": build_id_of(path)}], "addresses": [*map(hex, addresses)]}
    results = serve("-F", path).api("/symbolize", request)["results"]
    assert [result["symbol"] for result in results] == [DOUBLING, SILENT_LOOP, CXX]
    assert [r.get("demangled_symbol") for r in results] == [None, None, llvm_demangled(CXX)]


def test_an_oops_is_demangled(serve, tmp_path):
    module = build_driver(tmp_path, f"-Dreset_device={V0}", '-DRELEASE="1.0"')
    size = functions_named(module, V0)[0][1]
    log = f"RIP: 0010:{V0}+0x0/{size:#x} [my_driver]"
    [result] = serve("-F", module).api("/oops?release=1.0", log)["results"]
    assert result["demangled_symbol"] == result["frames"][-1]["demangled"] == llvm_demangled(V0)


def test_an_unwound_stack_is_demangled(serve, tmp_path):
    path, [address] = with_symbols(tmp_path, CXX)
    request = {
        "modules": [{"build_id": build_id_of(path)}], "stack": {"address": "0x7000", "data": ""},
        "registers": {"pc": hex(address), "sp": "0x7000"},
    }
    result = serve("-F", path).api("/unwind", request)["results"][0]
    assert result["demangled_symbol"] == llvm_demangled(CXX)


def minimize(path, spoil=lzma.compress):
    """A stripped copy whose MiniDebugInfo lacks what is exported, as rpm makes it."""
    mini, stripped = path.with_name("mini"), path.with_name("stripped" + path.suffix)
    run("llvm-objcopy-19", "--only-keep-debug", path, mini)
    run("llvm-objcopy-19", "--strip-debug", "-N", "poll_device", mini)
    mini.write_bytes(spoil(mini.read_bytes()))
    run("llvm-objcopy-19", "--strip-all", f"--add-section=.gnu_debugdata={mini}", path, stripped)
    return stripped


def library(folder, cpu="x86_64"):
    objects = compile_objects(folder, "-fPIC", compiler=clang(cpu))
    (folder / "exports").write_text("{ global: poll_device; local: *; };")
    path = link(folder / "driver.so", objects, "-shared", f"--version-script={folder}/exports")
    return path, [functions_named(path, name)[0][0] for name in ("give_up", "poll_device")]


@pytest.mark.parametrize("cpu", ["x86_64", "powerpc"])
def test_minidebuginfo_adds_to_the_dynamic_symbols(tmp_path, cpu):
    path, addresses = library(tmp_path, cpu)
    stripped = minimize(path)
    assert "give_up" not in run("llvm-nm-19", "-D", stripped).stdout
    assert [r["symbol"] for r in symbolize(stripped, addresses)] == ["give_up", "poll_device"]


def test_the_server_reads_minidebuginfo(serve, tmp_path):
    path, addresses = library(tmp_path)
    request = {"modules": [{"build_id": build_id_of(path)}], "addresses": [hex(addresses[0])]}
    [result] = serve("-F", minimize(path)).api("/symbolize", request)["results"]
    assert result["symbol"] == "give_up"


@pytest.mark.parametrize("spoil, complaint", [
    (lambda data: lzma.compress(data)[:-40], "xz"),
    (lambda data: lzma.compress(b"text" * 50), "ELF"),
    (lambda data: lzma.compress(data + bytes(2 << 20), preset=0), "--max-section-size"),
], ids=["cut", "text", "bomb"])
def test_bad_minidebuginfo_is_a_warning(serve, tmp_path, spoil, complaint):
    path, addresses = library(tmp_path)
    server = serve("-F", minimize(path, spoil), "--max-section-size=1M")
    request = {"modules": [{"build_id": build_id_of(path)}], "addresses": [*map(hex, addresses)]}
    lost, exported = server.api("/symbolize", request)["results"]
    assert "symbol" not in lost and exported["symbol"] == "poll_device"
    assert ".gnu_debugdata" in lost["warning"] and complaint in lost["warning"]
