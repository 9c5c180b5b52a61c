import shutil
import tempfile
from pathlib import Path

from tests.support.symbolizer import clang, compile_objects, link

BUILDS = [
    (("gcc",), "-gdwarf-4"),
    (("gcc",), "-gdwarf-5"),
    (clang(), "-ffunction-sections"),
    (clang("arm"), "-mthumb"),
]


def write(folder):
    with tempfile.TemporaryDirectory() as name:
        work = Path(name)
        for number, (compiler, flag) in enumerate(BUILDS):
            objects = compile_objects(work, "-fPIC", flag, compiler=compiler)
            link(folder / f"seed-{number}", objects, "-shared")
        shutil.copy(compile_objects(work, compiler=clang("powerpc64"))[0], folder / "seed-object")
