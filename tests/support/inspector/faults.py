"""Real faults of real code, seen by gdb under qemu-user, and written out as each CPU's oops."""

import json
import subprocess
from dataclasses import dataclass
from pathlib import Path
from typing import Callable

from tests.support.programs import TOP, run
from tests.support.server.process import wait_until

SOURCE = TOP / "tests/fixtures/explain/faults.c"
TASK = "CPU: 0 PID: 7 Comm: sh Not tainted 6.12.0-demo #1"


def rows(registers, names, per_row, form):
    cells = [form.format(name=name, NAME=name.upper(), value=registers[name]) for name in names]
    return [" ".join(cells[i:i + per_row]) for i in range(0, len(cells), per_row)]


def numbered_rows(values, per_row, head, digits):
    return [
        head.format(i) + "".join(f" {value:0{digits}x}" for value in values[i:i + per_row])
        for i in range(0, len(values), per_row)
    ]


def code_words(fault, width, order, marks):
    """The function's code as numbers of `width` bytes."""
    code = bytes.fromhex("".join(text for _, text in fault["code"]))
    words = [
        f"{int.from_bytes(code[at:at + width], order):0{2 * width}x}"
        for at in range(0, len(code), width)
    ]
    at = fault["offset"] // width
    words[at] = marks[0] + words[at] + marks[1]
    return " ".join(words)


def x86_64(fault, at, registers):
    names = "rsp rax rbx rcx rdx rsi rdi rbp r8 r9 r10 r11 r12 r13 r14 r15".split()
    return [
        f"BUG: kernel NULL pointer dereference, address: {fault['address']:016x}",
        "Oops: 0000 [#1] SMP", TASK, f"RIP: 0010:{at}",
        "Code: " + code_words(fault, 1, "little", "<>"),
        *rows(registers, names, 3, "{NAME}: {value:016x}"),
    ]


def i386(fault, at, registers):
    return [
        f"BUG: kernel NULL pointer dereference, address: {fault['address']:08x}",
        "Oops: 0000 [#1] SMP", TASK, f"EIP: {at}", "Code: " + code_words(fault, 1, "little", "<>"),
        *rows(registers, "eax ebx ecx edx esi edi ebp esp".split(), 4, "{NAME}: {value:08x}"),
    ]


def unable(fault, digits):
    return (
        "Unable to handle kernel NULL pointer dereference at virtual address "
        f"{fault['address']:0{digits}x}"
    )


def aarch64(fault, at, registers):
    return [
        unable(fault, 16), "Internal error: Oops: 0000000096000004 [#1] SMP", TASK,
        "pstate: 60400005 (nZCv daif +PAN -UAO -TCO -DIT -SSBS BTYPE=--)", f"pc : {at}",
        *rows(registers, [f"x{n}" for n in range(29, -1, -1)], 3, "{name:3}: {value:016x}"),
        "Call trace:", f" {at}", "Code: " + code_words(fault, 4, "little", "()"),
    ]


def arm(fault, at, registers, width=4):
    registers = {**registers, "fp": registers["r11"], "ip": registers["r12"]}
    return [
        unable(fault, 8), "Internal error: Oops: 5 [#1] SMP ARM", TASK, f"PC is at {at}",
        f"pc : [<{fault['pc']:08x}>]    lr : [<{registers['lr']:08x}>]    psr: 60000013",
        *rows(registers, ["sp", "ip", "fp"], 3, "{name:3}: {value:08x}"),
        *rows(registers, [f"r{n}" for n in range(10, -1, -1)], 3, "{name:3}: {value:08x}"),
        "Code: " + code_words(fault, width, "little", "()"),
    ]


def thumb(fault, at, registers):
    return arm(fault, at, registers, 2)


def ppc64le(fault, at, registers):
    return [
        f"BUG: Kernel NULL pointer dereference on read at 0x{fault['address']:08x}",
        "Oops: Kernel access of bad area, sig: 11 [#1]", TASK,
        f"NIP:  {fault['pc']:016x} LR: 0000000000000000 CTR: 0000000000000000",
        *numbered_rows([registers[f"r{n}"] for n in range(32)], 4, "GPR{:02}:", 16),
        f"NIP [{fault['pc']:016x}] {at}", "Code: " + code_words(fault, 4, "little", "<>"),
    ]


def s390x(fault, at, registers):
    first, *others = numbered_rows([registers[f"r{n}"] for n in range(16)], 4, "", 16)
    pc, start = fault["offset"], fault["pc"] - fault["offset"]
    marks = {offset: "#" for offset, text in fault["code"] if offset + len(text) // 2 == pc}
    code = [
        f"{marks.get(offset, '>' if offset == pc else ' ')}{start + offset:016x}: {text}\t\tinsn"
        for offset, text in fault["code"]
    ]
    return [
        "Unable to handle kernel pointer dereference in virtual kernel address space",
        f"Failing address: {fault['address'] & ~0xfff:016x} TEID: 0000000000000483",
        "Oops: 0038 ilc:3 [#1] SMP", TASK, f"Krnl PSW : 0704c00180000000 {fault['pc']:016x} ({at})",
        f"Krnl GPRS:{first}", *(f"          {row}" for row in others),
        f"Krnl Code:{code[0]}", *(f"          {row}" for row in code[1:]),
    ]


def riscv64(fault, at, registers):
    names = "gp tp t0 t1 t2 s0 s1 a0 a1 a2 a3 a4 a5 a6 a7 s2 s3 s4 s5 s6 t3 t4 t5 t6".split()
    return [
        unable(fault, 16), "Oops [#1]", TASK, f"epc : {at}",
        f"epc : {fault['pc']:016x} ra : {registers['ra']:016x} sp : {registers['sp']:016x}",
        *rows({**registers, "s0": registers["fp"]}, names, 3, " {name:3}: {value:016x}"),
        "Code: " + code_words(fault, 2, "little", "()"),
    ]


def mips(fault, at, registers):
    values = list(registers.values())[:32]
    return [
        f"CPU 0 Unable to handle kernel paging request at virtual address {fault['address']:08x},"
        f" epc == {fault['pc']:08x}, ra == {registers['ra']:08x}",
        "Oops[#1]:", TASK, *numbered_rows(values, 4, "${:2}   :", 8), "Hi    : 00000000",
        f"epc   : {fault['pc']:08x} {at}", "Code: " + code_words(fault, 4, "big", "<>"),
    ]


@dataclass(frozen=True)
class Cpu:
    triple: str
    qemu: str
    write_oops: Callable
    flags: tuple = ()


# qemu cannot start over after a fault in one.
NO_DELAY_SLOTS = ("-mllvm", "-disable-mips-delay-filler")
CPUS = {
    "x86_64": Cpu("x86_64-linux-gnu", "x86_64", x86_64),
    "i386": Cpu("i386-linux-gnu", "i386", i386, ("-mregparm=3",)),
    "aarch64": Cpu("aarch64-linux-gnu", "aarch64", aarch64, ("-march=armv8.1-a",)),
    "arm": Cpu("armv7-linux-gnueabi", "arm", arm),
    "thumb": Cpu("armv7-linux-gnueabi", "arm", thumb, ("-mthumb",)),
    "ppc64le": Cpu("powerpc64le-linux-gnu", "ppc64le", ppc64le),
    "s390x": Cpu("s390x-linux-gnu", "s390x", s390x),
    "riscv64": Cpu("riscv64-linux-gnu", "riscv64", riscv64),
    "mips": Cpu("mips-linux-gnu", "mips", mips, ("-mno-abicalls", "-G0", *NO_DELAY_SLOTS)),
}


def build(folder, cpu, compiler="clang-19", *flags, source=SOURCE):
    target = [f"--target={cpu.triple}"] if compiler.startswith("clang") else []
    run(
        compiler, *target, *cpu.flags, "-O2", "-g", "-ffreestanding", "-fno-pic", *flags,
        "-c", source, "-o", folder / "faults.o",
    )
    run("ld.lld-19", "--build-id=sha1", "-e", "start", "faults.o", "-o", "vmlinux", cwd=folder)
    return folder / "vmlinux"


def observe(kernel, cpu):
    """What gdb_faults.py says of each fault."""
    socket = kernel.with_name("gdb")
    command = [f"qemu-{cpu.qemu}", "-g", socket, kernel]
    with subprocess.Popen(command, cwd=kernel.parent, stderr=subprocess.DEVNULL) as qemu:
        try:
            wait_until(socket.exists, "qemu's socket")
            result = run(
                "gdb-multiarch", "-nx", "-batch", "-ex", f"target remote {socket}",
                "-x", Path(__file__).with_name("gdb_faults.py"), kernel,
            )
        finally:
            qemu.kill()
    assert "FAULTS" in result.stdout, result.stderr
    return json.loads(result.stdout.partition("FAULTS")[2].partition("\n")[0])


def oops_of(fault, cpu):
    at = f"{fault['function']}+{fault['offset']:#x}/{fault['size']:#x}"
    lines = cpu.write_oops(fault, at, fault["registers"])
    return "\n".join([*lines, "---[ end trace 0000000000000000 ]---", ""])
