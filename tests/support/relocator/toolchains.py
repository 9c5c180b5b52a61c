"""Compilers and linkers for each CPU, and the proof that our linked view agrees with them."""

import random
from dataclasses import dataclass

from tests.support.elf.elf_files import MERGE, STRINGS, TLS, Elf
from tests.support.elf.modules import clang_target
from tests.support.programs import TOP, relinfo, run

SOURCES = [TOP / "tests/fixtures/relocator" / name for name in ("queue.c", "driver.c")]
LLD = ("ld.lld-19", "-O0")


@dataclass(frozen=True)
class Toolchain:
    compiler: tuple
    linker: tuple

    def build(self, folder, *flags, sources=SOURCES):
        """A module from optimised C files."""
        run(
            *self.compiler, "-O2", "-g", "-ffreestanding", "-fno-pic",
            "-fno-asynchronous-unwind-tables", *flags, "-c", *sources, cwd=folder,
        )
        objects = [folder / f"{source.stem}.o" for source in sources]
        run(*self.linker, "-r", "--build-id=sha1", *objects, "-o", folder / "queue.ko")
        return folder / "queue.ko"

    def link(self, module, addresses):
        """The debug sections that the linker makes of `module`, with its sections placed so.

        Like the kernel's loader, it must move nothing within a section. So it gets a copy in which
        nothing is mergeable, and code has no relocations to relax or to make stubs for.
        """
        elf = Elf.load(module)
        for section in elf.sections:
            section.flags &= ~(MERGE | STRINGS)
        for table in elf.relocation_tables(debug=False):
            if not table.name.endswith(".eh_frame"):
                table.data = b""
        script, output = module.with_suffix(".lds"), module.with_suffix(".by-linker")
        lines = [f'"{name}" {at:#x} : {{ *("{name}") }}' for name, at in addresses.items()]
        script.write_text("SECTIONS {\n" + "\n".join(lines) + "\n}\n")
        run(
            *self.linker, "--no-relax", "--unresolved-symbols=ignore-all", "--no-check-sections",
            "-N", "-e", "0", "-T", script, elf.save(module.with_suffix(".copy")), "-o", output,
        )
        return Elf.load(output).debug_sections()


@dataclass(frozen=True)
class Relabelled:
    """For a CPU with no compiler: clang's 32-bit PowerPC module, whose DWARF needs only one type of
    relocation, under that CPU's numbers. Its code is left with none."""

    machine: int
    address_type: int
    donor: str = "powerpcle"

    def build(self, folder, *flags):
        module = clang(self.donor).build(folder, *flags)
        elf = Elf.load(module)
        elf.machine, entry = self.machine, elf.layout("III")
        for table in elf.relocation_tables(debug=False):
            table.data = b""
        for table in elf.relocation_tables():
            entries = list(entry.iter_unpack(table.data))
            assert {info & 0xFF for _, info, _ in entries} == {1}
            table.data = b"".join(
                entry.pack(offset, info - 1 + self.address_type, addend)
                for offset, info, addend in entries
            )
        return elf.save(module)


def clang(cpu, *flags, linker=LLD):
    return Toolchain(("clang-19", f"--target={clang_target(cpu)}", *flags), linker)


def gcc(triple, *flags, ld=()):
    return Toolchain((f"{triple}-gcc", *flags), (f"{triple}-ld", *ld))


def strip(module):
    """GNU ld gives some sections an address, and gdb then leaves all the others at 0."""
    stripped = module.with_name("stripped.ko")
    run("llvm-strip-19", "--strip-debug", module, "-o", stripped)
    elf = Elf.load(stripped)
    for section in elf.sections:
        section.address = 0
    return elf.save(stripped)


def scatter(module, seed=1):
    """Addresses for the allocated sections, rising but not in file order, from the top half."""
    elf, chance = Elf.load(module), random.Random(seed)
    sections = [section for section in elf.allocated() if not section.flags & TLS]
    chance.shuffle(sections)
    address, addresses = 0xFFFFFFFF_A0000000 % 2**elf.bits, {}
    # Thread-local sections form one block, which starts on a boundary that suits them all.
    thread_local = [section for section in elf.allocated() if section.flags & TLS]
    for section in [*sorted(thread_local, key=lambda section: section.type), *sections]:
        if not section.flags & TLS:
            address += chance.randrange(0x1000, 0x100000)
        address += -address % max(section.alignment, 1)
        addresses[section.name] = address
        address += section.size
    return addresses


def view_of(module, view="portable", addresses=None):
    """Runs relinfo relocate, which must have nothing to say, and returns the output's path."""
    output = module.with_name(f"{module.name}.{view}")
    places = [f"--section={name}:{address:#x}" for name, address in (addresses or {}).items()]
    assert relinfo("relocate", "--view", view, *places, module, "-o", output).stderr == ""
    return output


def prove(toolchain, module, like=None):
    """Asserts that both views of `module` agree with what the linker makes of it, or of `like`."""
    addresses = scatter(like or module)
    expected = toolchain.link(like or module, addresses)
    linked, portable = view_of(module, "linked", addresses), view_of(module)

    assert expected != Elf.load(like or module).debug_sections()
    actual = Elf.load(linked).debug_sections()
    differing = [name for name in {*expected, *actual} if actual.get(name) != expected.get(name)]
    assert not differing, f"{differing} differ from the linker's"
    assert view_of(portable, "linked", addresses).read_bytes() == linked.read_bytes()
    assert view_of(portable).read_bytes() == portable.read_bytes()
    return portable
