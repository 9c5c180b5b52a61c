"""Small seeds in the form that bare_dwarf.h reads."""

import tempfile
from pathlib import Path

from elftools.elf.elffile import ELFFile

from tests.support.programs import run

SECTIONS = "info line abbrev str line_str str_offsets addr ranges rnglists types".split()
SEPARATOR, TEXT = b"=||=", 0x1000


def bare(path: Path, one_unit: bool) -> bytes:
    with open(path, "rb") as file:
        elf = ELFFile(file)
        sections = [elf.get_section_by_name(f".debug_{name}") for name in SECTIONS]
        return bytes([one_unit]) + SEPARATOR.join(s.data() if s else b"" for s in sections)


def compiled(command: str, *sources: str, keep_elf: bool = False) -> bytes:
    """The DWARF that `command` writes for a program with a unit for each source."""
    with tempfile.TemporaryDirectory() as name:
        work = Path(name)
        files = [work / f"{number}.c" for number in range(len(sources))]
        for file, source in zip(files, sources):
            file.write_text(source)
        run(*command.split(), "-g", "-O2", "-w", "-fno-pic", "-fno-asynchronous-unwind-tables",
            "-gno-record-gcc-switches", f"-fdebug-prefix-map={work}=/", "-c",
            *(file.name for file in files), cwd=work)
        run("ld.lld-19", "-N", "-e0", f"-Ttext={TEXT:#x}", "--unresolved-symbols=ignore-all",
            *(file.with_suffix(".o") for file in files), "-o", work / "out")
        if keep_elf:
            return (work / "out").read_bytes()
        return bare(work / "out", len(sources) == 1 and "types-section" not in command)
