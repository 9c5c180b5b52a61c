"""A small vmlinux and module that change with their age, from tests/fixtures/history."""

from tests.support.elf.modules import clang_target
from tests.support.programs import TOP, run

SOURCES = TOP / "tests/fixtures/history"


def build_aged_kernel(folder, release, age, cpu="x86_64"):
    folder.mkdir(parents=True)
    compiler = ["gcc"] if cpu == "x86_64" else ["clang-19", f"--target={clang_target(cpu)}"]
    run(*compiler, "-g", "-O2", "-fno-pic", f"-DAGE={age}", f'-DRELEASE="{release}"', "-c",
        *SOURCES.glob("*.c"), cwd=folder)
    link = ["ld.lld-19", "--build-id=sha1"]
    run(*link, "--entry=start_kernel", "kernel.o", "other.o", "-o", "vmlinux", cwd=folder)
    run(*link, "-r", "tunnel.o", "-o", "tunnel.ko", cwd=folder)
    for path in folder.glob("*.o"):
        path.unlink()
