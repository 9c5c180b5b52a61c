import shutil
import tempfile
from pathlib import Path

from tests.support.inspector.isf import build_kernel


def write(folder):
    for cpu in ("gcc", "powerpc"):
        with tempfile.TemporaryDirectory() as scratch:
            shutil.copy(build_kernel(Path(scratch), cpu).vmlinux, folder / cpu)
