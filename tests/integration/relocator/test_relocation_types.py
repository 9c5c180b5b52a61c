"""Every data relocation of every ABI, on generated files: against its formula, and GNU ld."""

from dataclasses import replace

import pytest

from tests.support.elf.elf_files import ALLOC, EXECINSTR, STT_TLS, TLS, WRITE, Elf, Relocation
from tests.support.relocator.abis import ABIS
from tests.support.relocator.targets import GCC
from tests.support.relocator.toolchains import view_of

# Low, so that an address fits in every field, even one of 6 bits.
ADDRESSES = {".text": 0x10, ".tdata": 0x4000}
SLOT, SYMBOL, HELD = 8, 8, 2


def generate(abi, types, path, addend=4, **header):
    """Saves a file with one field for each type, and returns what its section must become."""
    builder = abi.builder(**header)
    text = builder.section(".text", bytes(32), flags=ALLOC | EXECINSTR, alignment=4)
    tdata = builder.section(".tdata", bytes(32), flags=ALLOC | WRITE | TLS, alignment=4)
    code, variable = builder.symbol(text, SYMBOL), builder.symbol(tdata, SYMBOL, STT_TLS)
    before, after, relocations = b"", b"", []
    for type in types:
        symbol, section = (variable, ".tdata") if type.operation == "tls" else (code, ".text")
        old = type.write(HELD, abi.byte_order)
        new = abi.apply(
            type, old, ADDRESSES[section] + SYMBOL, addend, len(before), ADDRESSES[section],
            ADDRESSES[".tdata"],
        )
        relocations.append(Relocation(len(before), type.number, symbol, addend))
        before, after = before + old.ljust(SLOT, b"\xaa"), after + new.ljust(SLOT, b"\xaa")
    builder.relocate(builder.section(".debug_info", before, alignment=8), relocations)
    builder.save(path)
    return after


def by_type(types, data):
    return {type: data[SLOT * index:][:SLOT].hex() for index, type in enumerate(types)}


@pytest.mark.parametrize("abi", ABIS.values(), ids=ABIS)
def test_each_type_follows_its_formula(abi, tmp_path):
    expected = generate(abi, abi.types, tmp_path / "all.o")
    linked = Elf.load(view_of(tmp_path / "all.o", "linked", ADDRESSES))
    assert by_type(abi.types, linked[".debug_info"].data) == by_type(abi.types, expected)


# From include/elf/common.h of binutils 2.40, for the CPUs whose BFD target still takes them.
OLD_MACHINES = [
    ("csky", 39), ("microblaze-big", 0xBAAB), ("ppc-big", 17), ("ppc-big", 0x9025),
    ("s390", 0xA390), ("s390x", 0xA390), ("sparc64", 11), ("xtensa", 0xABC7),
]


@pytest.mark.parametrize("name, machine", OLD_MACHINES)
def test_old_machine_numbers(name, machine, tmp_path):
    abi = replace(ABIS[name], machine=machine)
    expected = generate(abi, abi.types, tmp_path / "old.o")
    linked = Elf.load(view_of(tmp_path / "old.o", "linked", ADDRESSES))
    assert (linked.machine, linked[".debug_info"].data) == (machine, expected)


# Types that binutils 2.40 does not know for that class, or takes only in code or shared objects.
BEYOND_GNU_LD = {
    "aarch64": [1029],
    "aarch64-big": [1029],
    "mips-n64-big": [39],
    "mips-n64-little": [39],
    "openrisc": [2, 3],
    "parisc": [41, 244],
    "riscv32": [60, 61],
    "riscv64": [60, 61],
    "s390x": [52],
    "sh": [146],
    "xtensa": [52, 63, 64],
}


@pytest.mark.slow
@pytest.mark.parametrize("name", [name for name in ABIS if name in GCC])
def test_gnu_ld_agrees_with_the_formulas(name, tmp_path):
    abi, (_, toolchain) = ABIS[name], GCC[name]
    types = [type for type in abi.types if type.number not in BEYOND_GNU_LD.get(name, ())]
    real = Elf.load(toolchain.build(tmp_path))
    # Unlike Linux, GNU ld ignores SuperH's addends, and adds those of RISC-V's subtractions.
    # Its assembler leaves both 0.
    addend = 0 if name in ("sh", "riscv32", "riscv64") else 4
    header = {"flags": real.flags, "os_abi": real.os_abi}
    expected = generate(abi, types, tmp_path / "all.o", addend, **header)
    linked = toolchain.link(tmp_path / "all.o", ADDRESSES)
    assert by_type(types, linked[".debug_info"]) == by_type(types, expected)
