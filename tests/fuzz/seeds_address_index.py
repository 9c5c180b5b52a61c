import tempfile
from pathlib import Path

from tests.support.inspector.symbolizer import build_driver, build_kernel


def write(folder):
    """Each ends in changes that add 0."""
    for name, build in ("kernel", build_kernel), ("module", build_driver):
        with tempfile.TemporaryDirectory() as scratch:
            (folder / name).write_bytes(build(Path(scratch)).read_bytes() + bytes(16))
