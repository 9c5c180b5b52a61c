"""What each ABI says its data relocations do, and a plain model of that.

A type is written NUMBER:OPERATION:FIELD. The operations, with the field's old contents F:
set S+A, add F+S+A, sub F-S-A, rel S+A-P, tls the offset in the thread's block, sec the offset in
the symbol's section, and none. A field is a number of bits, or uleb.
"""

from dataclasses import dataclass

from tests.support.elf.elf_files import ObjectBuilder


@dataclass(frozen=True)
class Type:
    number: int
    operation: str
    field: str

    @property
    def size(self):
        """In bytes. We give each ULEB128 three."""
        return {"uleb": 3, "6": 1}.get(self.field) or int(self.field) // 8

    @property
    def bits(self):
        return 21 if self.field == "uleb" else int(self.field)

    def read(self, data, byte_order):
        if self.field == "uleb":
            return sum((byte & 0x7F) << 7 * index for index, byte in enumerate(data))
        return int.from_bytes(data, byte_order) % 2**self.bits

    def write(self, value, byte_order, old=b"\x40"):
        value %= 2**self.bits
        if self.field == "uleb":
            return bytes([value & 0x7F | 0x80, value >> 7 & 0x7F | 0x80, value >> 14])
        if self.field == "6":
            return bytes([old[0] & 0xC0 | value])
        return value.to_bytes(self.size, byte_order)


@dataclass(frozen=True)
class Abi:
    machine: int
    bits: int
    byte_order: str
    listing: str
    rela: bool = True
    adds_field: bool = False  # even with RELA
    tls_bias: int = 0

    @property
    def types(self):
        rows = (word.split(":") for word in self.listing.split())
        return [Type(int(number), operation, field) for number, operation, field in rows]

    def builder(self, **header):
        return ObjectBuilder(self.machine, self.bits, self.byte_order, self.rela, **header)

    def apply(self, type, old, symbol, addend, place=0, section=0, tls_start=0):
        """The bytes of a field that held `old`."""
        if type.operation == "none":
            return old
        held = type.read(old, self.byte_order)
        operand = symbol + (addend if self.rela else 0)
        if type.operation in ("add", "sub"):
            value = held + operand if type.operation == "add" else held - operand
        else:
            origins = {"set": 0, "rel": place, "sec": section, "tls": tls_start + self.tls_bias}
            value = operand - origins[type.operation]
            value += held if self.adds_field or not self.rela else 0
        return type.write(value, self.byte_order, old)


def _pairs(first, operation, *fields):
    return " ".join(f"{first + step}:{operation}:{field}" for step, field in enumerate(fields))


ARC = "4:set:32 1:set:8 2:set:16 3:set:24 49:rel:32 0:none:32"
ARM = "2:set:32 5:set:16 8:set:8 3:rel:32 106:tls:32 0:none:32"
AARCH64 = "258:set:32 257:set:64 259:set:16 260:rel:64 261:rel:32 1029:tls:64 0:none:32"
LOONGARCH = (
    f"1:set:32 2:set:64 {_pairs(47, 'add', 8, 16, 24, 32, 64)} "
    f"{_pairs(52, 'sub', 8, 16, 24, 32, 64)} 105:add:6 106:sub:6 107:add:uleb 108:sub:uleb "
    "99:rel:32 109:rel:64 8:tls:32 9:tls:64 0:none:32"
)
MICROBLAZE = "1:set:32 2:rel:32 26:tls:32 9:none:32 10:none:32 33:none:32 0:none:32"
MIPS = "2:set:32 248:rel:32 39:tls:32 0:none:32"
MIPS64 = MIPS + " 18:set:64 41:tls:64"
PARISC = "1:set:32 41:sec:32 0:none:32"
PPC = "1:set:32 24:set:32 3:set:16 25:set:16 26:rel:32 0:none:32"
PPC64 = PPC + " 38:set:64 43:set:64 44:rel:64 78:tls:64"
RISCV = (
    f"1:set:32 2:set:64 {_pairs(33, 'add', 8, 16, 32, 64)} {_pairs(37, 'sub', 8, 16, 32, 64)} "
    f"52:sub:6 {_pairs(53, 'set', 6, 8, 16, 32)} 57:rel:32 60:set:uleb 61:sub:uleb "
    "8:tls:32 9:tls:64 0:none:32"
)
S390 = "4:set:32 1:set:8 3:set:16 5:rel:32 52:tls:32 0:none:32"
SH = "1:set:32 2:rel:32 146:tls:32 0:none:32"
SPARC = "3:set:32 23:set:32 1:set:8 2:set:16 55:set:16 6:rel:32 76:tls:32 0:none:32"
X86_64 = "10:set:32 11:set:32 1:set:64 12:set:16 14:set:8 2:rel:32 21:tls:32 0:none:32"
XTENSA = (
    f"1:add:32 14:rel:32 52:tls:32 {_pairs(17, 'none', 8, 16, 32)} "
    f"{_pairs(57, 'none', 8, 16, 32, 8, 16, 32)} 63:none:uleb 64:set:32 0:none:32"
)

ABIS = {
    "aarch64": Abi(183, 64, "little", AARCH64),
    "aarch64-big": Abi(183, 64, "big", AARCH64),
    "alpha": Abi(
        0x9026, 64, "little", "1:set:32 2:set:64 9:rel:16 10:rel:32 11:rel:64 33:tls:64 0:none:32",
        adds_field=True,
    ),
    "arcompact": Abi(93, 32, "little", ARC),
    "arcv2": Abi(195, 32, "little", ARC),
    "arcv2-big": Abi(195, 32, "big", ARC),
    "arm": Abi(40, 32, "little", ARM, rela=False),
    "arm-big": Abi(40, 32, "big", ARM, rela=False),
    "csky": Abi(252, 32, "little", "1:set:32 5:rel:32 55:tls:32 57:tls:32 0:none:32"),
    "hexagon": Abi(164, 32, "little", "6:set:32 7:set:16 8:set:8 31:rel:32 47:tls:32 0:none:32"),
    "i386": Abi(
        3, 32, "little", "1:set:32 20:set:16 22:set:8 2:rel:32 32:tls:32 0:none:32", rela=False
    ),
    "loongarch32": Abi(258, 32, "little", LOONGARCH),
    "loongarch64": Abi(258, 64, "little", LOONGARCH),
    "m68k": Abi(4, 32, "big", "1:set:32 2:set:16 3:set:8 4:rel:32 31:tls:32 0:none:32",
                tls_bias=0x8000),
    "microblaze-big": Abi(189, 32, "big", MICROBLAZE),
    "microblaze-little": Abi(189, 32, "little", MICROBLAZE),
    "mips-o32-big": Abi(8, 32, "big", MIPS, rela=False, tls_bias=0x8000),
    "mips-o32-little": Abi(8, 32, "little", MIPS, rela=False, tls_bias=0x8000),
    "mips-n32-big": Abi(8, 32, "big", MIPS, tls_bias=0x8000),
    "mips-n64-big": Abi(8, 64, "big", MIPS64, tls_bias=0x8000),
    "mips-n64-little": Abi(8, 64, "little", MIPS64, tls_bias=0x8000),
    "nios2": Abi(113, 32, "little", "12:set:32 13:set:16 14:set:8 34:tls:32 0:none:32",
                 adds_field=True),
    "openrisc": Abi(92, 32, "big", "1:set:32 2:set:16 3:set:8 9:rel:32 0:none:32"),
    "parisc": Abi(15, 32, "big", PARISC + " 244:tls:32"),
    "parisc64": Abi(15, 64, "big", PARISC + " 80:set:64"),
    "ppc-big": Abi(20, 32, "big", PPC + " 78:tls:32", tls_bias=0x8000),
    "ppc64-elfv1": Abi(21, 64, "big", PPC64, tls_bias=0x8000),
    "ppc64-elfv2-little": Abi(21, 64, "little", PPC64, tls_bias=0x8000),
    "riscv32": Abi(243, 32, "little", RISCV, tls_bias=0x800),
    "riscv64": Abi(243, 64, "little", RISCV, tls_bias=0x800),
    "s390": Abi(22, 32, "big", S390),
    "s390x": Abi(22, 64, "big", S390 + " 22:set:64 23:rel:64 53:tls:64"),
    "sh": Abi(42, 32, "little", SH, adds_field=True),
    "sh-big": Abi(42, 32, "big", SH, adds_field=True),
    "sparc": Abi(2, 32, "big", SPARC),
    "sparc-v8plus": Abi(18, 32, "big", SPARC),
    "sparc64": Abi(43, 64, "big", SPARC + " 32:set:64 54:set:64 46:rel:64 77:tls:64"),
    "x32": Abi(62, 32, "little", X86_64),
    "x86_64": Abi(62, 64, "little", X86_64 + " 24:rel:64 17:tls:64"),
    "xtensa": Abi(94, 32, "little", XTENSA),
    "xtensa-big": Abi(94, 32, "big", XTENSA),
}
