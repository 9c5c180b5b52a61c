import shutil

from tests.support.layouts import build_with_gcc, sample


def write(folder):
    small = ["-Wl,-z,noseparate-code,-z,norelro"]
    build_with_gcc(folder / "shapes", "shapes.c other.c", *small)
    build_with_gcc(folder / "classes", "classes.cc", "-gdwarf-4", "-fdebug-types-section", *small)
    shutil.copy(sample("shapes.c", "mips").full, folder / "module")
