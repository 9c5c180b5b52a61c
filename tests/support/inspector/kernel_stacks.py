"""Made-up kernels with unwind tables, and stacks for them, laid out as Linux's headers say."""

import base64
import struct
from dataclasses import dataclass

from tests.support.elf.modules import build_id_of, clang_target
from tests.support.programs import run

TEXT = {
    "x86_64": 0xFFFF_FFFF_8100_0000,
    "aarch64": 0xFFFF_8000_0800_0000,
    "loongarch64": 0x9000_0000_0020_0000,
}
FUNCTION_SIZE = 32

# From arch/x86/include/asm/orc_types.h: the bases by number, and the flags for each type.
FIRST_BASES = "none prev_sp dx di fp sp r10 r13 fp_indirect sp_indirect".split()
SECOND_BASES = "none ax dx sp fp di r10 r13 prev_sp sp_indirect fp_indirect".split()
SPLIT_TYPES = {"gap": 0, "end": 1, "call": 2, "regs": 3 | 8, "iret": 4 | 8}
VERSIONS = {
    "4.14": (FIRST_BASES, {"gap": 0, "end": 0, "call": 0, "regs": 1, "iret": 2}),
    "4.19": (FIRST_BASES, {"gap": 0, "end": 4, "call": 0, "regs": 1, "iret": 2}),
    "6.3": (FIRST_BASES, {"gap": 0, "end": 8, "call": 0, "regs": 1 | 4, "iret": 2 | 4}),
    "6.4": (FIRST_BASES, SPLIT_TYPES),
    "7.1": (SECOND_BASES, SPLIT_TYPES),
}
HEADERS = {
    "6.3": "db84aed4103b31dd51e017f8f79783ca985c2c51",
    "6.4": "fe5d32bf581bd63b2ca9a5c65ba5a625eab3fe24",
    "7.1": "137c36ad7627c4dd55932176bb0ecdbd5041fc82",
    "unknown": "00" * 20,
}


@dataclass(frozen=True)
class Orc:
    type: str
    base: str = "none"
    offset: int = 0
    fp: int = 0  # where it is saved, from the CFA; 0 if it is not
    ra: int = 0  # the same, on LoongArch

    def encode(self, version):
        if version == "loongarch":
            bases = {"none": 0, "sp": 2, "fp": 3}[self.base] | bool(self.fp) << 4
            flags = bases | bool(self.ra) << 8 | (SPLIT_TYPES[self.type] & 7) << 12
            return struct.pack("<3hH", self.offset, self.fp, self.ra, flags)
        bases, types = VERSIONS[version]
        saved = bases.index("prev_sp" if self.fp else "none")
        return struct.pack(
            "<2h2B", self.offset, self.fp, bases.index(self.base) | saved << 4, types[self.type]
        )


@dataclass(frozen=True)
class Binary:
    path: object
    addresses: dict
    placement: dict

    def at(self, function, offset=8):
        return self.addresses[function] + offset


def _bytes(data):
    return ".byte " + ",".join(map(str, data))


def _source(functions, version, header):
    lines, rows = [".cfi_sections .debug_frame", ".text"], []
    for name, rule in functions.items():
        cfi = [".cfi_startproc", rule] if isinstance(rule, str) else []
        lines += [f".globl {name}", f".type {name}, @function", f"{name}:", *cfi, "nop",
                  f".balign {FUNCTION_SIZE}", *[".cfi_endproc"] * bool(cfi),
                  f".size {name}, {FUNCTION_SIZE}"]
        # As if each were an object of its own, whose gap follows the rule that starts the next.
        rows += [(f"{name} + {FUNCTION_SIZE}", Orc("gap"))]
        rows += [(name, rule)] * isinstance(rule, Orc)
    if version:
        rows.reverse()
        lines += ['.section .orc_unwind_ip, "a"', *(f".long {place} - ." for place, _ in rows),
                  '.section .orc_unwind, "a"', *(_bytes(orc.encode(version)) for _, orc in rows)]
    if header:
        lines += ['.section .orc_header, "a"', _bytes(bytes.fromhex(HEADERS[header]))]
    return lines


def _link(path, cpu, lines, *flags):
    path.parent.mkdir(parents=True, exist_ok=True)
    compiled = path.with_suffix(".o")
    run("clang-19", f"--target={clang_target(cpu)}", "-g", "-c", "-x", "assembler", "-",
        "-o", compiled, input="\n".join(lines) + "\n")
    run("ld.lld-19", "--build-id=sha1", "-zmax-page-size=16", *flags, compiled, "-o", path)
    compiled.unlink()


def _addresses(functions, start):
    return {name: start + FUNCTION_SIZE * index for index, name in enumerate(functions)}


def build_vmlinux(folder, cpu, functions, version=None, release="6.1.0", header=None):
    """Each of `functions` has an Orc, a string of CFI directives, or None."""
    banner = f"Linux version {release} (tests) #1\\n"
    lines = _source(functions, version, header) + [
        '.section .init.text, "ax"', "nop", '.section .init.data, "aw"', ".quad 0",
        '.section .rodata, "a"', ".type linux_banner, @object", "linux_banner:",
        f'.asciz "{banner}"', ".size linux_banner, . - linux_banner",
        ".bss", ".zero 64",
    ]
    path, data = folder / "vmlinux", TEXT[cpu] + 0x10_0000
    _link(path, cpu, lines, "-e0", f"--image-base={TEXT[cpu] - 0x400:#x}",
          f"-Ttext={TEXT[cpu]:#x}", f"-Tbss={data:#x}")
    addresses = {**_addresses(functions, TEXT[cpu]), ".bss": data}
    return Binary(path, addresses, {"build_id": build_id_of(path)})


def build_ko(folder, cpu, functions, start, version=None, release="6.1.0", header=None):
    lines = _source(functions, version, header) + [
        '.section .modinfo, "a"', '.asciz "name=driver"', f'.asciz "vermagic={release} SMP"',
    ]
    path = folder / "driver.ko"
    _link(path, cpu, lines, "-r")
    placement = {"build_id": build_id_of(path), "sections": {".text": hex(start)}}
    return Binary(path, _addresses(functions, start), placement)


def x86_iret(pc, sp, user=False):
    return [pc, 0x33 if user else 0x10, 0x246, sp, 0x2B if user else 0x18]


def x86_pt_regs(pc, sp, user=False, **registers):
    names = "r15 r14 r13 r12 bp bx r11 r10 r9 r8 ax cx dx si di orig_ax".split()
    return [registers.get(name, 0) for name in names] + x86_iret(pc, sp, user)


def arm64_pt_regs(pc, sp, fp, lr, typed):
    """42 words. With `typed`, as since Linux 6.13."""
    record = [0, 0, 2, 0, 0] if typed else [0, fp, pc, 0, 0]
    return [0] * 29 + [fp, lr, sp, pc, 0x6040_0005, 0, 0, 0] + record


def loongarch_pt_regs(pc, sp, ra=0, fp=0, user=False):
    general = [{1: ra, 3: sp, 22: fp}.get(number, 0) for number in range(32)]
    return general + [0, pc, 0, 0xB0, 7 if user else 4, 0, 0, 0]


def request_for(binaries, registers, ranges, **more):
    """`ranges` maps addresses to lists of words."""
    stack, *memory = (
        {"address": hex(address),
         "data": base64.b64encode(struct.pack(f"<{len(words)}Q", *words)).decode()}
        for address, words in ranges.items()
    )
    return {
        "modules": [binary.placement for binary in binaries],
        "registers": {name: hex(value) for name, value in registers.items()},
        "stack": stack, "memory": memory, **more,
    }


X86_FUNCTIONS = {
    "leaf": Orc("call", "sp", 8),
    "pushes": Orc("call", "sp", 24, fp=-16),
    "has_fp": Orc("call", "fp", 16, fp=-16),
    "aligning": Orc("call", "r10"),
    "aligned": Orc("call", "fp_indirect", -8),
    "asm_exc_page_fault": Orc("regs", "sp"),
    "asm_exc_nmi": Orc("iret", "sp", 8),
    "sysvec_timer": Orc("call", "sp_indirect", 16),
    "__crash_kexec": ".cfi_def_cfa_offset 32",
    "error_entry": None,
    "thunk": Orc("end"),
    "entry_SYSCALL_64": Orc("regs", "sp"),
    "ftrace_caller": Orc("call", "sp", 8),
    "return_to_handler": Orc("end"),
    "arch_rethook_trampoline": Orc("call", "sp", 8),
    "ret_from_fork": Orc("end"),
}
DRIVER_FUNCTIONS = {"probe": Orc("call", "sp", 16), "tick": Orc("call", "sp", 8)}
DRIVER_TEXT = 0xFFFF_FFFF_C000_0000
TASK, IRQ, NMI = 0xFFFF_C900_0001_0000, 0xFFFF_C900_0008_0000, 0xFFFF_FE00_0000_D000


def x86_through_three_stacks(kernel, driver):
    """The request, and each frame's function, with a * if it was interrupted."""
    at = kernel.at
    nmi = [0, *x86_iret(at("aligning", 0), IRQ)]
    irq = [
        at("asm_exc_page_fault"), *x86_pt_regs(driver.at("tick", 0), IRQ + 176),
        at("sysvec_timer"), TASK,
    ]
    task = [
        0, at("asm_exc_page_fault"), *x86_pt_regs(at("pushes"), TASK + 184, bp=1),
        0, TASK + 216, at("has_fp"),
        0, TASK + 240, at("aligned"),
        TASK + 256, 0, driver.at("probe", FUNCTION_SIZE),
        0, at("ret_from_fork"),
    ]
    registers = {"pc": at("asm_exc_nmi"), "sp": NMI, "10": IRQ + 8}
    chain = ("asm_exc_nmi* aligning* asm_exc_page_fault tick* sysvec_timer asm_exc_page_fault"
             " pushes* has_fp aligned probe ret_from_fork")
    return request_for([kernel, driver], registers, {NMI: nmi, IRQ: irq, TASK: task}), chain
