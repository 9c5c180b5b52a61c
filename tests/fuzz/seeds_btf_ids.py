import tempfile
from pathlib import Path

from tests.support.inspector.btf import Build, Group
from tests.support.programs import run

MEMBERS = ["func key_put", "func path_get", "struct gone"]
GROUPS = [Group(kind, f"a_{kind}", MEMBERS) for kind in ("list", "set", "set8")]


def write(folder):
    for cpu in ("x86_64", "powerpc"):
        with tempfile.TemporaryDirectory() as scratch:
            kernel = Build(Path(scratch), cpu)
            base = f'.section .BTF.base, ""\n.incbin "{kernel.btf}"'
            for path in (
                kernel.link(folder / f"vmlinux-{cpu}", GROUPS),
                Build(Path(scratch), cpu, kernel).link(folder / f"{cpu}.ko", GROUPS, extra=base),
            ):
                run("llvm-strip-19", "--strip-debug", path)
