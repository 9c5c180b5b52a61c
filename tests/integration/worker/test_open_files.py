"""A worker keeps files open between questions, and still sees what has arrived since."""

import shutil

import pytest

from tests.support.elf.modules import build_id_of
from tests.support.programs import run


def symbolize(server, build_id, address):
    request = {"modules": [{"build_id": build_id}], "addresses": [address]}
    return server.api("/symbolize", request)["results"][0]


@pytest.mark.parametrize("then", ["nothing", "made again", "deleted"])
def test_a_plain_copy_that_is_written_to_is_not_read_again(serve, module, then):
    server = serve("--disable-search", "--disable-indexes", module().full)
    route = f"/buildid/{module().build_id}"
    sections = server.api(f"{route}/sections")
    (copy,) = server.store.rglob("*.raw")
    with copy.open("r+b") as file:
        file.seek(file.read().rindex(b".debug_info\0"))
        file.write(b"X")
    if then == "made again":
        assert server.get(f"{route}/debuginfo", {"Range": "bytes=1-"}).status == 206
    elif then == "deleted":
        copy.unlink()
    assert server.api(f"{route}/sections") == sections


def test_a_file_gets_its_name_from_an_executable_that_comes_later(serve, module, tmp_path):
    run("objcopy", "--only-keep-debug", module().full, tmp_path / "cdef.debug")
    server = serve(tmp_path)
    assert symbolize(server, module().build_id, "0x0")["module"] == "cdef"
    shutil.copy(module().stripped, tmp_path)
    server.rescan()
    assert symbolize(server, module().build_id, "0x0")["module"] == "sensor"


def test_symbols_come_from_a_better_executable_that_comes_later(serve, tmp_path):
    built, served = tmp_path / "lib.so", tmp_path / "served"
    served.mkdir()
    run("gcc", "-g", "-c", "-fPIC", "-xc", "-", "-o", tmp_path / "a.o", input="int described;")
    source = "static int hidden(void) { return 1; } int shown(void) { return hidden(); }"
    run("gcc", "-shared", "-Wl,--build-id", tmp_path / "a.o", "-xc", "-", "-o", built, input=source)
    symbols = (line.split() for line in run("nm", "--defined-only", built).stdout.splitlines())
    address = next(f"0x{value}" for value, _, name in symbols if name == "hidden")
    run("objcopy", "--only-keep-debug", built, served / "lib.so.debug")
    run("llvm-objcopy-19", "--remove-section=.symtab", served / "lib.so.debug")
    run("strip", built, "-o", served / "lib.so")

    server = serve(served)
    assert "hidden" not in str(symbolize(server, build_id_of(built), address))
    run("strip", "--strip-debug", built, "-o", served / "lib.so")
    server.rescan()
    assert symbolize(server, build_id_of(built), address)["frames"][0]["function"] == "hidden"
