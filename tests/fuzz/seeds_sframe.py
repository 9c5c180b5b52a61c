from tests.support.elf.modules import section_of
from tests.support.inspector.sframe import SAMPLE_NAMES, SAMPLES
from tests.support.programs import run


def write(folder):
    for name in SAMPLE_NAMES:
        run("llvm-strip-19", "--strip-debug", SAMPLES / name, "-o", folder / name)
        (folder / f"{name}.sframe").write_bytes(section_of(SAMPLES / name, ".sframe"))
