"""Real stacks: builds a program, and steps through it under qemu-user, as a debugger would."""

import base64
import socket
import subprocess
from dataclasses import dataclass
from pathlib import Path

from elftools.elf.elffile import ELFFile

from tests.support.elf.modules import build_id_of, clang_target
from tests.support.programs import TOP, run
from tests.support.server.process import wait_until

SOURCES = TOP / "tests/fixtures/unwind"
CALLERS = {
    "leaf_without_frame": "has_called",
    "leaf_with_frame": "has_called",
    "has_called": "returns_early",
    "returns_early": "sized_at_run_time",
    "sized_at_run_time": "run",
    "huge_frame": "run",
    "in_a_case": "switches",
    "switches": "run",
    "stop": "run",
    "run": "_start",
}


@dataclass(frozen=True)
class Cpu:
    qemu: str
    byte_order: str
    registers: dict  # each one's offset in qemu's answer to `g`
    flags: tuple = ()
    word: int = 8


def _riscv(word):
    registers = {"pc": 32 * word, "sp": 2 * word, "fp": 8 * word, "lr": word}
    return Cpu(f"riscv{8 * word}", "little", registers, ("-mno-relax",), word)


_POWER = {"pc": 256, "sp": 8, "fp": 248, "lr": 276, "0": 0, "12": 96, "30": 240}
CPUS = {
    "x86_64": Cpu("x86_64", "little", {"pc": 128, "sp": 56, "fp": 48}),
    "aarch64": Cpu("aarch64", "little", {"pc": 256, "sp": 248, "fp": 232, "lr": 240}),
    "s390x": Cpu("s390x", "big", {"pc": 8, "sp": 136, "fp": 104, "lr": 128}),
    "riscv64": _riscv(8),
    "riscv32": _riscv(4),
    "powerpc64": Cpu("ppc64", "big", _POWER, ("-mabi=elfv2",)),
    "powerpc64le": Cpu("ppc64le", "little", _POWER),
}


@dataclass(frozen=True)
class Sample:
    registers: dict
    stack: bytes  # from SP
    function: str
    at_probe: bool

    @property
    def chain(self):
        names = [self.function]
        while names[-1] in CALLERS:
            names.append(CALLERS[names[-1]])
        return names

    def request(self, *modules):
        return {
            "modules": modules,
            "registers": {name: hex(value) for name, value in self.registers.items()},
            "stack": {
                "address": hex(self.registers["sp"]),
                "data": base64.b64encode(self.stack).decode(),
            },
        }


@dataclass(frozen=True)
class Program:
    objects: list
    path: Path
    samples: list  # one for each instruction that ran

    @property
    def placement(self):
        return {"build_id": build_id_of(self.path)}

    @property
    def probes(self):
        return [sample for sample in self.samples if sample.at_probe]

    def probe(self, function):
        return next(sample for sample in self.probes if sample.function == function)


class _Stub:
    """As much of gdb's remote protocol as stepping needs."""

    def __init__(self, connection):
        self.connection = connection
        # Until it has described them, qemu lays out some CPUs' registers in an older way.
        self.ask("qXfer:features:read:target.xml:0,100")

    def ask(self, text):
        self.connection.sendall(f"+${text}#{sum(text.encode()) % 256:02x}".encode())
        answer = b""
        while answer[-3:-2] != b"#":
            part = self.connection.recv(65536)
            assert part, "qemu ended"
            answer += part
        return answer[answer.index(b"$") + 1:-3].decode()

    def registers(self, cpu):
        data = bytes.fromhex(self.ask("g"))
        return {
            name: int.from_bytes(data[offset:offset + cpu.word], cpu.byte_order)
            for name, offset in cpu.registers.items()
        }

    def memory(self, start, end):
        parts = (self.ask(f"m{at:x},{min(2000, end - at):x}") for at in range(start, end, 2000))
        return bytes.fromhex("".join(parts))


def _step_through(stub, cpu, path):
    with open(path, "rb") as file:
        symbols = list(ELFFile(file).get_section_by_name(".symtab").iter_symbols())
    probes = {symbol["st_value"] for symbol in symbols if symbol.name.startswith("probe_")}
    top, samples = stub.registers(cpu)["sp"] + 64, []
    while not (samples and samples[-1].function == "stop" and samples[-1].at_probe):
        assert len(samples) < 2000 and stub.ask("s").startswith("T05"), "the program went astray"
        registers = stub.registers(cpu)
        pc = registers["pc"]
        function = next(s.name for s in symbols if 0 <= pc - s["st_value"] < s["st_size"])
        if function != "_start":
            samples.append(
                Sample(registers, stub.memory(registers["sp"], top), function, pc in probes)
            )
    return samples


def _record(cpu, path):
    address = path.parent / "stub"
    qemu = subprocess.Popen([f"qemu-{cpu.qemu}", "-g", address, path], stderr=subprocess.DEVNULL)
    try:
        with socket.socket(socket.AF_UNIX) as connection:
            wait_until(lambda: connection.connect_ex(str(address)) == 0, "qemu to listen", 60)
            return _step_through(_Stub(connection), cpu, path)
    finally:
        qemu.kill()
        qemu.wait()


def keep_only(method, path):
    """Removes the tables of every other method."""
    others = {".sframe", ".eh_frame", ".debug_frame"} - {f".{method}"}
    renames = [f"--rename-section={name}=.unused{name}" for name in others]
    run("llvm-objcopy-19", *renames, path)


def build_program(folder, cpu_name, method, flags=(), compiler=None):
    """chain.c, with what `method` needs and nothing for any other. "all" keeps every table."""
    cpu = CPUS[cpu_name]
    clang = ["clang-19", f"--target={clang_target(cpu_name)}", *cpu.flags]
    needs = {
        "sframe": ["-Wa,--gsframe"],
        "all": ["-Wa,--gsframe"],
        "debug_frame": ["-fno-asynchronous-unwind-tables", "-fno-unwind-tables"],
        "frame_pointer": ["-fno-omit-frame-pointer"],
        "back_chain": ["-mbackchain"] if cpu_name == "s390x" else [],
    }
    objects, path = [folder / "chain.o", folder / "start.o"], folder / "chain"
    run(
        *(compiler or clang), "-O2", "-g", "-fno-pic", "-fno-stack-protector",
        "-fomit-frame-pointer", "-fasynchronous-unwind-tables", *needs.get(method, []), *flags,
        "-c", SOURCES / "chain.c", "-o", objects[0],
    )
    run(*clang, "-c", SOURCES / "start.S", "-o", objects[1])
    # The name goes into the build id, which must differ where only the tables do.
    run("ld.lld-19", "--build-id=sha1", f"--defsym={method}=0", *objects, "-o", path)
    if method != "all":
        keep_only(method, path)
    return Program(objects, path, _record(cpu, path))
