import shutil
import tempfile
from pathlib import Path

from tests.support.inspector.btf_kernels import Kernel, with_sections
from tests.support.programs import run

SCALAR = """int first;
__attribute__((section(".modinfo"))) char info[] = "name=a\\0vermagic=6.1.0-btf SMP";
"""


def write(folder):
    for cpu in ("gcc", "powerpc"):
        with tempfile.TemporaryDirectory() as scratch:
            kernel = Kernel(Path(scratch), cpu)
            base = kernel.by_pahole(kernel.vmlinux)
            own = kernel.by_pahole(kernel.module, base)
            shutil.copy(kernel.link("both.o", "-r", "kernel.o", "sched.o"), folder / cpu)
            for name, more in [("made", {}), ("own", {"BTF": own}),
                               ("distilled", {"BTF": own, "BTF_base": base})]:
                seed = with_sections(kernel.module, Path(scratch, name), BTF_kernel=base, **more)
                shutil.copy(seed, folder / f"{cpu}-{name}")
            # Its first type is copied from the base.
            run(*kernel.compiler, "-c", "-xc", "-", "-o", "scalar.o", input=SCALAR, cwd=scratch)
            scalar = with_sections(Path(scratch, "scalar.o"), Path(scratch, "one"), BTF_kernel=base)
            shutil.copy(scalar, folder / f"{cpu}-scalar")
