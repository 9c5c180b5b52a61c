"""A made-up vmlinux and modules for it, from tests/fixtures/finder."""

import functools
from urllib.parse import urlencode

from tests.support.elf.modules import Module, build_id_of, clang_target
from tests.support.programs import TOP, run

SOURCES = TOP / "tests/fixtures/finder"


def _build(output, source, cpu, link, **macros):
    output.parent.mkdir(parents=True)
    definitions = [f"-D{name}={value}" for name, value in macros.items()]
    compiled, stripped = output.with_name("compiled.o"), output.with_name("stripped")
    run("clang-19", f"--target={clang_target(cpu)}", "-g", "-fno-pic", *definitions,
        "-c", SOURCES / source, "-o", compiled)
    run("ld.lld-19", link, "--build-id=sha1", compiled, "-o", output)
    run("llvm-strip-19", "--strip-debug", output, "-o", stripped)
    return Module(output, stripped, build_id_of(output))


class Workshop:
    """Builds each file once."""

    def __init__(self, folder):
        self.folder = folder

    @functools.cache
    def vmlinux(self, release, build=1, cpu="x86_64"):
        output = self.folder / f"{release}-{build}-{cpu}" / "vmlinux"
        return _build(output, "kernel.c", cpu, "--entry=start_kernel",
                      RELEASE=f'"{release}"', BUILD=f'"{build}"')

    @functools.cache
    def driver(self, release, name, slots=1, cpu="x86_64"):
        output = self.folder / f"{release}-{name}-{slots}-{cpu}" / f"{name}.ko"
        return _build(output, "driver.c", cpu, "-r",
                      RELEASE=f'"{release}"', NAME=f'"{name}"', SLOTS=slots)


def debug_files(*files):
    """The contents of a debug package, for make_deb()."""
    return {f"/usr/lib/debug/{i}/{file.full.name}": file.full for i, file in enumerate(files)}


def all_pages(server, path, limit, **arguments):
    items, cursor = [], {}
    while True:
        page = server.api(f"{path}?{urlencode({**arguments, **cursor, 'limit': limit})}")
        assert len(page["items"]) <= limit
        items += page["items"]
        if page["next"] is None:
            return items
        cursor = {"cursor": page["next"]}
