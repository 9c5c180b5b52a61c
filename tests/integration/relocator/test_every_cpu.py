"""Stock gdb and pahole on a stripped module of every CPU, against the table in the manual."""

import re

import pytest

from tests.support.elf.elf_files import ET_EXEC, Elf
from tests.support.elf.modules import build_id_of
from tests.support.programs import TOP, run
from tests.support.relocator.targets import CLANG, GCC, NO_TLS, RELABELLED
from tests.support.relocator.toolchains import SOURCES, strip, view_of
from tests.support.server.clients import debian_release_of_clients, gdb, pahole

CASES = [
    *(pytest.param(*case, id=f"clang-{name}") for name, case in CLANG.items()),
    *(pytest.param(*case, id=f"relabelled-{name}") for name, case in RELABELLED.items()),
    *(pytest.param(*case, id=f"gcc-{name}", marks=pytest.mark.slow) for name, case in GCC.items()),
]
ELFUTILS = {12: "0.188", 13: "0.192"}
PLACES = {".init.text": 0x700000, ".data": 0x9000000}
# Then .init.text holds the four lines of driver_init(), and no others.
FLAGS = NO_TLS, "-fno-inline"
DRIVER = SOURCES[1].read_text().splitlines()
INIT_LINE = next(number for number, line in enumerate(DRIVER, 1) if "driver_init" in line)


def documented(arch, machine, release):
    """The last four cells of the row for that e_machine, or else of the one for that name."""
    manual = (TOP / "docs/architectures.md").read_text()
    table = manual.split("## Stock clients")[1].split("\n## ")[0]
    rows = [line.split("|")[1:-1] for line in table.splitlines() if line.startswith("| ")]
    (row,) = [cells for cells in rows if f"(machine {machine:#x})" in cells[0]] or [
        cells for cells in rows if f"`{arch}`" in cells[0]
    ]
    return [cell.strip().split(" → ")[0 if release == 12 else -1] for cell in row[-4:]]


def gdb_is_right(url, *load):
    """Whether DWARF puts a function and a variable where the symbols alone do."""
    plain = gdb(*load, "info files", "output/x &driver_queue", check=False).stdout
    bounds = re.findall(r"(0x\w+) - (0x\w+) is \.init\.text", plain)[-1]
    middle, address = sum(int(bound, 16) for bound in bounds) // 2, plain.splitlines()[-1]
    assert int(address, 16) and int(bounds[0], 16)
    questions = [f"info line *{middle}", "whatis driver_queue", "output/x &driver_queue"]
    answers = gdb(*load, *questions, url=url, check=False).stdout
    line = re.search(r'Line (\d+) of ".*driver\.c"', answers)
    variable = f"type = struct queue\n{address}"
    return bool(line) and int(line[1]) >= INIT_LINE and answers.endswith(variable)


def pahole_is_right(url, module):
    return bool(re.search(r"int +slots\[16\]; +/\* +8 +64 \*/", pahole(url, module, "queue")))


def measure(server, build_id, stripped, release):
    client = {"User-Agent": f"elfutils/{ELFUTILS[release]},Linux/x86_64,debian/{release}"}
    served = Elf.load(server.fetch(f"/buildid/{build_id}/debuginfo", client))
    places = " ".join(f"-s {name} {address:#x}" for name, address in PLACES.items())
    placing = f"file {stripped}", "symbol-file", f"add-symbol-file {stripped} 0x10000 {places}"
    ways = {"yes": server.url, "with `/linked`": server.url + "/linked"}
    return [
        "linked" if served.type == ET_EXEC else "portable",
        "yes" if gdb_is_right(server.url, f"file {stripped}") else "no",
        "yes" if gdb_is_right(server.url, *placing) else "no",
        next((way for way, url in ways.items() if pahole_is_right(url, stripped)), "no"),
    ]


@pytest.mark.parametrize("arch, toolchain", CASES)
def test_stock_clients_do_what_the_manual_says(arch, toolchain, serve, clients, tmp_path):
    module, release = toolchain.build(tmp_path, *FLAGS), debian_release_of_clients()
    measured = measure(serve(module), build_id_of(module), strip(module), release)
    assert measured == documented(arch, Elf.load(module).machine, release)
    assert measured[1] == "yes" and measured[3] != "no"


@pytest.mark.slow
@pytest.mark.parametrize("name", ["arcv2", "openrisc", "parisc", "xtensa"])
def test_filled_fields_do_not_mislead_a_bfd_that_knows_the_cpu(name, tmp_path):
    """addr2line relocates with the code that a gdb for that CPU would use."""
    toolchain = GCC[name][1]
    module = toolchain.build(tmp_path, *FLAGS)
    addr2line = toolchain.linker[0].removesuffix("ld") + "addr2line"
    question = "-fi", "-j", ".init.text", "0", "8"
    before, after = (run(addr2line, "-e", path, *question) for path in (module, view_of(module)))
    assert before.stdout.startswith("driver_init") and "driver.c:" in before.stdout
    assert after.stdout == before.stdout
