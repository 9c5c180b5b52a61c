"""fixtures/toy_kernel, with a module, and the memory of a machine on which it has crashed."""

import struct

from elftools.elf.elffile import ELFFile

from tests.support.cli import dump_files
from tests.support.cli.dump_files import PAGE
from tests.support.elf.modules import build_id_of, clang_target
from tests.support.inspector.kernel_builds import line_of, make_module
from tests.support.programs import TOP, run

SOURCE = TOP / "tests/fixtures/toy_kernel/kernel.c"
RELEASE = "6.1.0-toy"
TEXT = {"x86_64": 0xFFFF_FFFF_8100_0000, "aarch64": 0xFFFF_8000_0800_0000,
        "riscv64": 0xFFFF_FFFF_8000_0000}
OFFSET = 0x2340_0000
# Physical addresses. The kernel's image comes last, and ends with the stack of init.
TABLES, LOG, IMAGE = 0x1000, 0x8000, 0x10000
DRIVER = """void send(void);
void probe(void)
{
\tsend(); /* call */
\t__asm__(".globl in_driver\\nin_driver: nop");
}
"""
SECRET = "audit: the password is swordfish"


def symbols_of(path):
    with open(path, "rb") as file:
        table = ELFFile(file).get_section_by_name(".symtab")
        return {symbol.name: symbol["st_value"] for symbol in table.iter_symbols()}


class ToyKernel:
    """`vmlinux` is as linked; `at` has the addresses of its copy that KASLR has moved."""

    NOTES = ""

    def __init__(self, folder, cpu="x86_64", module_form=61):
        self.cpu, self.folder, self.base = cpu, folder, TEXT[cpu] + OFFSET
        flags = ["-fno-omit-frame-pointer", "-mno-omit-leaf-frame-pointer"]
        self.driver = make_module(folder / "files", DRIVER, RELEASE, cpu, flags)
        self.driver_text = self.base + 0x1000_0000
        self.in_driver = symbols_of(self.driver)["in_driver"]
        macros = {
            "RELEASE": f'"{RELEASE}"', "MODULE_FORM": module_form,
            "DRIVER_TEXT": hex(self.driver_text),
            "IN_DRIVER": hex(self.driver_text + self.in_driver),
            "DRIVER_ID": ",".join(map(str, bytes.fromhex(build_id_of(self.driver)))),
        }
        run("clang-19", f"--target={clang_target(cpu)}", "-g", "-fno-pic", *flags,
            "-fno-asynchronous-unwind-tables", *["-mcmodel=kernel"] * (cpu == "x86_64"),
            *(f"-D{name}={value}" for name, value in macros.items()),
            "-c", SOURCE, "-o", folder / "kernel.o")
        self.vmlinux = self._link(folder / "files/vmlinux", TEXT[cpu])
        moved = self._link(folder / "moved", self.base)
        self.at = symbols_of(moved)
        run("llvm-objcopy-19", "-O", "binary", "-R", ".data..percpu", moved, folder / "image")
        self.image = (folder / "image").read_bytes()
        self.halt_line = line_of(SOURCE.read_text(), "halts")
        self.call_line = line_of(DRIVER, "call")

    def _link(self, path, base):
        script = self.folder / "script"
        script.write_text(f"""SECTIONS {{
            .data..percpu 0 : {{ *(.data..percpu) }}
            .text {base:#x} : {{ *(.text) }} .init.text : {{ *(.init.text) }}
            {self.NOTES} .rodata : {{ *(.rodata*) }} .init.data : {{ *(.init.data) }}
            .bss : {{ *(.bss .sbss) }} .data : {{ *(.sdata .data) }}
            .stacks : {{ *(.stacks.init_task .stacks.[a-hj-z]*) *(.stacks.init) }} }}""")
        run("ld.lld-19", "--build-id=sha1", "-e0", "-T", script, self.folder / "kernel.o",
            "-o", path)
        return path

    def log(self):
        size = self.in_driver + 32
        panic = f"Kernel panic - not syncing: {'Oops: ' * (self.cpu == 'aarch64')}Fatal exception"
        return [
            f"Linux version {RELEASE} (tests) #1", SECRET + 100 * ".", "", "two\nlines\tand a tab",
            "BUG: kernel NULL pointer dereference, address: 0000000000000018",
            "Oops: 0000 [#1] SMP", f"CPU: 2 PID: 30 Comm: culprit Not tainted {RELEASE} #1",
            "Call Trace:", f" probe+{self.in_driver:#x}/{size:#x} [demo]",
            "---[ end trace 0000000000000000 ]---", panic, f"---[ end {panic} ]---", SECRET,
        ]


class Machine:
    """Change `memory`, `info` or `notes` before a dump is written."""

    def __init__(self, kernel, by_kexec=False, write_log=dump_files.printk_rings):
        self.kernel, at, cpu = kernel, kernel.at, kernel.cpu
        self.virtual = kernel.base - IMAGE
        self.memory = bytearray(IMAGE) + kernel.image + bytes(-len(kernel.image) % PAGE)
        self._map_pages()
        log, log_info = write_log(self.virtual + LOG, kernel.log())
        self.write(self.virtual + LOG, log)
        root = f"{self.virtual + TABLES:x}"
        self.info = {
            "OSRELEASE": RELEASE, "BUILD-ID": build_id_of(kernel.vmlinux), "PAGESIZE": PAGE,
            "KERNELOFFSET": f"{OFFSET:x}", "SIZE(list_head)": 16, "SYMBOL(swapper_pg_dir)": root,
            "SYMBOL(_stext)": f"{kernel.base:x}", "SYMBOL(init_uts_ns)": f"{at['init_uts_ns']:x}",
            **log_info,
            **({"SYMBOL(init_top_pgt)": root, "NUMBER(pgtable_l5_enabled)": 0,
                "NUMBER(phys_base)": 0xFFFF_FFFF_8000_0000 - self.virtual} if cpu == "x86_64" else
               {"NUMBER(kimage_voffset)": hex(self.virtual), "NUMBER(VA_BITS)": 48}
               if cpu == "aarch64" else {}),
        }
        area_size = 24 + 512
        if cpu != "x86_64":
            distances = ((at["areas"] - at["runqueues"] + area_size * n) % 2**64 for n in range(3))
            self.write(at["__per_cpu_offset"], struct.pack("<3Q", *distances))
        self.notes = []
        for number, task, pid in (0, "spinner", 40), (1, "init", 0), (2, "culprit", 30):
            frame = at[f"{task}_stack"] + 24
            registers = dump_files.prstatus(cpu, pid if by_kexec else number + 1, at["at_halt"],
                                            frame, frame)
            if by_kexec and pid:
                self.write(at["areas"] + area_size * number + 24, registers)
            self.notes += [registers] * bool(pid or not by_kexec)

    def _map_pages(self):
        """Four levels of tables, which follow one another."""
        flags = 0x63 if self.kernel.cpu == "x86_64" else 0x403
        for level, shift in enumerate([39, 30, 21]):
            entry = TABLES + PAGE * level + (self.kernel.base >> shift) % 512 * 8
            struct.pack_into("<Q", self.memory, entry, TABLES + PAGE * (level + 1) | flags)
        # What precedes the image is in the 2 MiB before it.
        struct.pack_into("<Q", self.memory, entry - 8, TABLES + PAGE * 4 | flags)
        for physical in range(0, len(self.memory), PAGE):
            table = TABLES + PAGE * (3 if physical >= IMAGE else 4)
            entry = table + (self.virtual + physical >> 12) % 512 * 8
            struct.pack_into("<Q", self.memory, entry, physical | flags)

    def physical(self, symbol):
        return self.kernel.at[symbol] - self.virtual

    def write(self, address, data):
        self.memory[address - self.virtual:address - self.virtual + len(data)] = data

    def redirect(self, within, old, new):
        """Changes the first pointer to `old` that follows a symbol."""
        place = self.memory.index(struct.pack("<Q", old), self.physical(within))
        struct.pack_into("<Q", self.memory, place, new)

    def _all_notes(self):
        text = "".join(f"{key}={value}\n" for key, value in self.info.items())
        return b"".join(self.notes) + dump_files.note("VMCOREINFO", 0, text.encode())

    def elf(self, with_addresses=False, left_out=None):
        """QEMU's dumps have no virtual addresses. `left_out` is the physical one of a page."""
        cut = len(self.memory) if left_out is None else left_out
        parts = [(0, self.memory[:cut])]
        if left_out is not None:
            parts += [(cut, PAGE), (cut + PAGE, self.memory[cut + PAGE:])]
        segments = [(start, start + self.virtual * with_addresses, data) for start, data in parts]
        return dump_files.elf_core(self.kernel.cpu, self._all_notes(), segments)

    def kdump(self, machine=None, **options):
        return dump_files.kdump_file(machine or self.kernel.cpu, self._all_notes(), self.memory,
                                     **options)
