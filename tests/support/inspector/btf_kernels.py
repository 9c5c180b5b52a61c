"""A small kernel and a module with DWARF, from tests/fixtures/btf, and pahole's BTF for them."""

from tests.support.elf.modules import clang_target
from tests.support.programs import TOP, run

SOURCES = TOP / "tests/fixtures/btf"


def with_sections(path, output, **sections):
    """A copy that also has these: BTF_base stands for .BTF.base."""
    output.parent.mkdir(parents=True, exist_ok=True)
    flags = []
    for name, data in sections.items():
        contents = output.with_name(f"{output.name}.{name}")
        contents.write_bytes(data)
        flags.append(f"--add-section=.{name.replace('_', '.')}={contents}")
    run("llvm-objcopy-19", *flags, path, output)
    return output


class Kernel:
    """`cpu` may also be "gcc", for the host's."""

    def __init__(self, folder, cpu="x86_64", *flags, release="6.1.0-btf"):
        self.folder = folder
        folder.mkdir(parents=True, exist_ok=True)
        compiler = ["gcc"] if cpu == "gcc" else ["clang-19", f"--target={clang_target(cpu)}"]
        self.compiler = [*compiler, "-O1", "-g", "-ffreestanding", "-fno-pic",
                         f'-DRELEASE="{release}"', *flags]
        run(*self.compiler, "-c", *(SOURCES / f"{s}.c" for s in ("kernel", "sched", "driver")),
            cwd=folder)
        self.vmlinux = self.link("vmlinux", "kernel.o", "sched.o")
        self.module = self.link("driver.ko", "-r", "driver.o")

    def link(self, name, *inputs):
        script = [] if "-r" in inputs else ["-T", SOURCES / "vmlinux.lds"]
        run("ld.lld-19", "-e0", "--build-id=sha1", *script, *inputs, "-o", name, cwd=self.folder)
        return self.folder / name

    def by_pahole(self, path, base=None, flags=("--btf_gen_floats",)):
        """A module is linked first, since pahole cannot relocate every CPU's DWARF."""
        output, base_file = self.folder / "pahole.btf", self.folder / "base.btf"
        output.unlink(missing_ok=True)
        if base:
            base_file.write_bytes(base)
            flags = (*flags, f"--btf_base={base_file}")
        linked = self.link("linked", path) if path.suffix == ".ko" else path
        run("pahole", f"--btf_encode_detached={output}", *flags, linked)
        return output.read_bytes()
