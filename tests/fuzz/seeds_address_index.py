import tempfile
from pathlib import Path

from tests.support.inspector.kernel_stacks import X86_FUNCTIONS, build_vmlinux
from tests.support.inspector.symbolizer import build_driver, build_kernel


def build_with_orc(folder):
    return build_vmlinux(folder, "x86_64", X86_FUNCTIONS, "6.4").path


def write(folder):
    """Each ends in changes that add 0."""
    for name, build in ("kernel", build_kernel), ("module", build_driver), ("orc", build_with_orc):
        with tempfile.TemporaryDirectory() as scratch:
            (folder / name).write_bytes(build(Path(scratch)).read_bytes() + bytes(16))
