"""A toy kernel that seems to run, behind a gdbstub on loopback that behaves as QEMU's does."""

import socketserver
import struct
import threading

from tests.support.cli.toy_kernel import Machine, ToyKernel
from tests.support.elf.modules import build_id_of

GDB_NAMES = {"x86_64": "i386:x86-64", "aarch64": "aarch64"}


class LiveKernel(ToyKernel):
    """Its build id is in its memory, as a real kernel's is."""

    NOTES = ".notes : { *(.note.gnu.build-id) }"

    def __init__(self, *arguments):
        super().__init__(*arguments)
        ids = (bytes.fromhex(build_id_of(path)) for path in (self.folder / "moved", self.vmlinux))
        self.image = self.image.replace(*ids)


def packet(text):
    return f"${text}#{sum(text.encode()) % 256:02x}".encode()


class _Session(socketserver.StreamRequestHandler):
    disable_nagle_algorithm = True

    def handle(self):
        stub = self.server
        if stub.is_running:
            self.wfile.write(packet("T02thread:01;"))
        stub.is_running, request = False, b""
        while byte := self.rfile.read(1):
            if byte != b"#":
                request = b"" if byte == b"$" else request + byte
                continue
            self.rfile.read(2)
            self.wfile.write(b"+" + packet(stub.answer(request.decode())))


class Gdbstub(socketserver.TCPServer):
    """The first of its two CPUs runs a process, and has no kernel in its page tables."""

    def __init__(self, kernel):
        super().__init__(("127.0.0.1", 0), _Session)
        self.address = f"127.0.0.1:{self.server_address[1]}"
        self.kernel, self.machine = kernel, Machine(kernel)
        self.is_running, self.cpu = True, 1
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()

    def handle_error(self, request, client_address):
        """A debugger that hangs up is no fault."""

    def read(self, address, size):
        start = address - self.machine.virtual
        if self.cpu == 1 or address < self.kernel.base or start + size > len(self.machine.memory):
            return "E14"
        return self.machine.memory[start:start + size].hex()

    def answer(self, request):
        if request.startswith("m"):
            return self.read(*(int(number, 16) for number in request[1:].split(",")))
        if request == "g":
            count = 16 if self.kernel.cpu == "x86_64" else 32
            pc = self.kernel.at["at_halt"] if self.cpu == 2 else 0x401000
            return (bytes(8 * count) + struct.pack("<Q", pc)).hex()
        if request.startswith("qXfer:features:read:target.xml"):
            return f"l<target><architecture>{GDB_NAMES[self.kernel.cpu]}</architecture></target>"
        if request.startswith("qSupported"):
            return "PacketSize=1000;qXfer:features:read+"
        if request.startswith("Hg"):
            self.cpu = int(request[2:], 16) or self.cpu
        self.is_running = request.startswith("D")
        fixed = {"?": "T05thread:02;", "qfThreadInfo": "m01,02", "qsThreadInfo": "l",
                 "qAttached": "1"}
        return fixed.get(request, "OK" if request[:1] in "DHT" else "")
