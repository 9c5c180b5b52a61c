"""Small user-space programs, to put in packages."""

from dataclasses import dataclass
from pathlib import Path

from tests.support.elf.modules import build_id_of
from tests.support.programs import run


@dataclass(frozen=True)
class Program:
    path: Path
    build_id: str

    @property
    def bytes(self):
        return self.path.read_bytes()

    def twin(self, number):
        """The same program with another build id, which is cheaper than compiling."""
        build_id = f"{number:08x}{self.build_id[8:]}"
        path = self.path.with_name(f"{self.path.name}-{number}")
        path.write_bytes(self.bytes.replace(bytes.fromhex(self.build_id), bytes.fromhex(build_id)))
        return Program(path, build_id)


def write_files(folder, files):
    for name, text in files.items():
        path = folder / name.lstrip("/")
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(text)


def compile_program(folder, *arguments, name="program", compiler="gcc"):
    """Runs the compiler in `folder`. The entry point is main(), and there is no C library."""
    folder.mkdir(parents=True, exist_ok=True)
    run(compiler, "-g", "-nostdlib", "-Wl,--build-id,-emain", *arguments, "-o", name, cwd=folder)
    return Program(folder / name, build_id_of(folder / name))


def small_program(folder, *flags):
    write_files(folder, {"main.c": b"int main(void) { return 0; }\n"})
    return compile_program(folder, "main.c", *flags)
