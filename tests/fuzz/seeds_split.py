import lzma
import tempfile
from pathlib import Path

from elftools.elf.elffile import ELFFile

from tests.support.programs import run

SOURCE = "struct s { int n; int f() { return n; } }; int g(s *p) { return p->f(); }"
SEEDS = [
    ("clang-19 -gdwarf-5", None), ("gcc -gdwarf-4", None), ("gcc -gdwarf-5", None),
    ("clang-19 -gdwarf-4 -fdebug-types-section", "llvm-dwp-19"),
    ("clang-19 -gdwarf-5 -fdebug-types-section", "llvm-dwp-19"),
]


def with_sections(program, sections, output):
    flags = []
    for name, contents in sections.items():
        program.with_name(name).write_bytes(contents)
        flags.append(f"--add-section={name}={program.with_name(name)}")
    run("llvm-objcopy-19", *flags, program, output)


def write(folder):
    with tempfile.TemporaryDirectory() as name:
        work = Path(name)
        (work / "a.cc").write_text(SOURCE)
        for number, (command, packer) in enumerate(SEEDS):
            run(*command.split(), "-gsplit-dwarf", "-O2", "-fno-asynchronous-unwind-tables", "-c",
                "a.cc", cwd=work)
            run("ld.lld-19", "-N", "-e0", "a.o", "-o", "a", cwd=work)
            if packer:
                run(packer, "a.dwo", "-o", "a.dwp", cwd=work)
            with open(work / ("a.dwp" if packer else "a.dwo"), "rb") as file:
                sections = {s.name: s.data() for s in ELFFile(file).iter_sections()
                            if s.name.startswith(".debug_")}
            with_sections(work / "a", sections, folder / f"seed-{number}")
        run("llvm-objcopy-19", "--strip-debug", "a", "symbols", cwd=work)
        run("llvm-objcopy-19", "--strip-all", "a", cwd=work)
        packed = lzma.compress((work / "symbols").read_bytes(), check=lzma.CHECK_NONE, preset=0)
        with_sections(work / "a", {".gnu_debugdata": packed}, folder / "minidebuginfo")
