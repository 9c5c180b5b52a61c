"""Unchanged gdb and pahole, given a stripped module and nothing but DEBUGINFOD_URLS."""

import re

import pytest

from tests.support.elf.modules import DEMO, RELEASE
from tests.support.indexer.packages import make_deb
from tests.support.relocator.targets import NO_TLS, UNKNOWN_TO_ELFUTILS
from tests.support.relocator.toolchains import strip
from tests.support.server.clients import dwarf_dump, gdb, pahole

CPUS = ["hexagon", "loongarch64", "riscv64", "aarch64", "x86_64"]


@pytest.fixture(scope="module")
def server(serve_shared, module, tmp_path_factory):
    files = {f"/usr/lib/debug/lib/modules/{RELEASE}/{cpu}.ko": module(cpu).full for cpu in CPUS}
    return serve_shared(make_deb(tmp_path_factory.mktemp("packages") / "dbg.deb", files))


def lines_of_function(name):
    lines = (DEMO / "sensor.c").read_text().splitlines()
    first = next(i for i, line in enumerate(lines) if f" {name}(" in line)
    return range(first + 1, lines.index("}", first) + 2)


@pytest.mark.parametrize("cpu", CPUS)
def test_pahole_prints_the_struct(server, module, cpu):
    layout = pahole(server.url, module(cpu).stripped, "sensor")
    pointer = 4 if cpu == "hexagon" else 8
    assert re.search(rf"struct list_head +peers; +/\* +{pointer} +{2 * pointer} \*/", layout)


@pytest.mark.parametrize("cpu", CPUS)
@pytest.mark.parametrize("function", ["sensor_read", "sensor_init"])
def test_gdb_finds_lines(server, module, cpu, function):
    result = gdb(f"info line {function}", file=module(cpu).stripped, url=server.url)
    assert result.stderr == ""
    found = re.search(rf'Line (\d+) of ".*sensor\.c" .* <{function}>', result.stdout)
    assert found, result.stdout
    assert int(found[1]) in lines_of_function(function)


def test_pahole_fails_on_the_original(serve, tmp_path):
    """Without this, the tests above could pass on a server that relocates nothing."""
    module = UNKNOWN_TO_ELFUTILS.build(tmp_path, NO_TLS)
    url = serve(module).url
    assert pahole(url, strip(module), "queue")
    assert not pahole(url + "/original", strip(module), "queue")


@pytest.mark.parametrize("cpu", CPUS)
def test_llvm_reads_the_same_dwarf_in_the_portable_view(server, module, cpu, tmp_path):
    served = tmp_path / "served.ko"
    served.write_bytes(server.fetch(f"/portable/buildid/{module(cpu).build_id}/debuginfo"))
    assert served.stat().st_size < module(cpu).full.stat().st_size
    assert dwarf_dump(served) == dwarf_dump(module(cpu).full)


@pytest.mark.parametrize("cpu", ["aarch64", "x86_64"])
def test_gdb_places_sections_far_apart(server, module, cpu, tmp_path):
    served = tmp_path / "served.ko"
    served.write_bytes(server.fetch(f"/buildid/{module(cpu).build_id}/debuginfo"))

    def answers(path):
        place = f"add-symbol-file {path} 0x10000 -s .init.text 0x700000 -s .data 0x9000000"
        questions = ["info line sensor_read", "info line sensor_init", "p &sensor_default.gain"]
        output = gdb(f"file {module(cpu).stripped}", "symbol-file", place, *questions).stdout
        return output.replace(str(path), "FILE")

    assert "0x700000 <sensor_init>" in answers(served)
    assert answers(served) == answers(module(cpu).full)
