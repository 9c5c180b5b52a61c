"""A module with functions of every sort, from tests/fixtures/names."""

from tests.support.elf.modules import build_id_of
from tests.support.indexer.packages import make_deb
from tests.support.programs import TOP, run

SOURCES = TOP / "tests/fixtures/names"
FILES = ["first.c", "second.c", "copy.S"]
BUILT_IN = "/usr/src/debug/names"


def build_module(folder):
    folder.mkdir(exist_ok=True)
    objects = [folder / f"{name}.o" for name in FILES]
    for name, compiled in zip(FILES, objects):
        run("x86_64-linux-gnu-gcc", "-Os", "-g", "-fno-pic",
            f"-fdebug-prefix-map={SOURCES}={BUILT_IN}", "-c", name, "-o", compiled, cwd=SOURCES)
    run("ld.lld-19", "-r", "--build-id=sha1", *objects, "-o", folder / "names.ko")
    return folder / "names.ko"


class ServedModule:
    def __init__(self, path, server):
        self.path, self.server, self.route = path, server, f"/buildid/{build_id_of(path)}"


def build_package(folder):
    """With its sources. Returns the package and the module's build id."""
    module = build_module(folder)
    sources = {f"{BUILT_IN}/{name}": SOURCES / name for name in FILES}
    package = make_deb(folder / "names.deb", {"/usr/lib/debug/names.ko": module, **sources})
    return package, build_id_of(module)


def line_of(name, text):
    lines = (SOURCES / name).read_text().splitlines()
    return next(number for number, line in enumerate(lines, 1) if text in line)
