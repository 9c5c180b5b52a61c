"""Two builds of a module and of a kernel, for the tests of what differs."""

from tests.support.elf.kernels import debug_files
from tests.support.indexer.packages import make_deb
from tests.support.programs import TOP, run

FIXTURES = TOP / "tests/fixtures/explorer"


def build_changes(folder):
    """changes.c before and after, each with a struct twin from north.c and one from south.c."""
    modules = []
    for version, flags in ("before", []), ("after", ["-DNEXT"]):
        units = [["changes.c"]] + [
            ["twin.c", f"-DNAME={name}", f'-DFILE_NAME="{name}.c"'] for name in ("north", "south")
        ]
        objects = [folder / f"{version}-{number}.o" for number in range(len(units))]
        for unit, compiled in zip(units, objects):
            run("clang-19", "--target=x86_64-linux-gnu", "-g", *flags, "-c", *unit,
                "-o", compiled, cwd=FIXTURES)
        modules.append(folder / f"{version}.ko")
        run("ld.lld-19", "-r", "--build-id=sha1", *objects, "-o", modules[-1])
    return modules


def package_kernels(workshop, folder):
    """5.9-old and 5.10-new, as {name: file}. Only driver_state differs, in the module `disk`."""
    kernels = []
    for release, slots in ("5.9-old", 1), ("5.10-new", 3):
        files = {
            "vmlinux": workshop.vmlinux(release),
            "disk": workshop.driver(release, "disk", slots),
            "mouse": workshop.driver(release, "mouse", 7),
        }
        make_deb(folder / f"{release}.deb", debug_files(*files.values()))
        kernels.append(files)
    return kernels
