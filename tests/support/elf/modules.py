"""Builds small kernel modules with clang, for any CPU that it knows."""

from dataclasses import dataclass
from pathlib import Path

from elftools.elf.elffile import ELFFile

from tests.support.programs import TOP, run

DEMO = TOP / "demo"
DEMO_SOURCES = (DEMO / "sensor.c", DEMO / "history.c")
RELEASE = "6.12.0-demo"


def clang_target(cpu):
    """`cpu` is the first word of a target triple, or a whole one."""
    if "-" in cpu:
        return cpu
    return {"hexagon": "hexagon-linux-musl", "arm": "armv7-linux-gnueabi"}.get(
        cpu, f"{cpu}-linux-gnu"
    )


def build_id_of(path):
    with open(path, "rb") as file:
        sections = ELFFile(file).iter_sections("SHT_NOTE")
        notes = (note for section in sections for note in section.iter_notes())
        wanted = ("GNU", "NT_GNU_BUILD_ID")
        return next(note["n_desc"] for note in notes if (note["n_name"], note["n_type"]) == wanted)


def section_of(path, name):
    """A section's bytes, inflated but never relocated."""
    with open(path, "rb") as file:
        return ELFFile(file).get_section_by_name(name).data()


@dataclass(frozen=True)
class Module:
    full: Path  # code and DWARF, as in Debian's debug packages
    stripped: Path
    build_id: str


def build_module(folder, cpu, flags=(), sources=DEMO_SOURCES, name="sensor"):
    objects = [folder / f"{source.stem}.o" for source in sources]
    for source, output in zip(sources, objects):
        run(
            "clang-19", f"--target={clang_target(cpu)}", "-O2", "-g", "-ffreestanding",
            "-fno-pic", "-fno-asynchronous-unwind-tables", *flags, "-c", source, "-o", output,
        )
    full, stripped = folder / f"{name}.ko", folder / "stripped" / f"{name}.ko"
    stripped.parent.mkdir(exist_ok=True)
    run("ld.lld-19", "-r", "--build-id=sha1", *objects, "-o", full)
    run("llvm-strip-19", "--strip-debug", full, "-o", stripped)
    return Module(full, stripped, build_id_of(full))
