from tests.support.modules import section_of
from tests.support.programs import run
from tests.support.sframe import SAMPLE_NAMES, SAMPLES


def write(folder):
    for name in SAMPLE_NAMES:
        run("llvm-strip-19", "--strip-debug", SAMPLES / name, "-o", folder / name)
        (folder / f"{name}.sframe").write_bytes(section_of(SAMPLES / name, ".sframe"))
