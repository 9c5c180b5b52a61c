"""A small reader and writer of ELF files, for inputs that no compiler would make."""

import struct
from dataclasses import astuple, dataclass, field
from pathlib import Path

ET_REL, ET_EXEC = 1, 2
EM_MIPS = 8
NULL, PROGBITS, SYMTAB, STRTAB, RELA, NOTE, NOBITS, REL, SYMTAB_SHNDX = 0, 1, 2, 3, 4, 7, 8, 9, 18
WRITE, ALLOC, EXECINSTR, MERGE, STRINGS, TLS, COMPRESSED = 1, 2, 4, 0x10, 0x20, 0x400, 0x800
UNDEFINED, ABSOLUTE, COMMON, XINDEX = 0, 0xFFF1, 0xFFF2, 0xFFFF
STT_TLS = 6


@dataclass
class Section:
    name_offset: int = 0
    type: int = NULL
    flags: int = 0
    address: int = 0
    offset: int = 0
    size: int = 0  # when writing, that of `data` unless the type is NOBITS
    link: int = 0
    info: int = 0
    alignment: int = 0
    entry_size: int = 0
    name: str = ""
    data: bytes = b""


@dataclass(frozen=True)
class Relocation:
    offset: int
    type: int
    symbol: int
    addend: int = 0


@dataclass
class Elf:
    """Change `sections` freely, then save(). Program headers are not kept."""

    machine: int
    bits: int = 64
    byte_order: str = "little"
    flags: int = 0
    type: int = ET_REL
    os_abi: int = 0
    names_index: int = 0
    sections: list = field(default_factory=lambda: [Section()])

    def layout(self, fields):
        """A struct format, in which A stands for an address."""
        order = "<" if self.byte_order == "little" else ">"
        return struct.Struct(order + fields.replace("A", "Q" if self.bits == 64 else "I"))

    @classmethod
    def load(cls, source):
        data = source if isinstance(source, bytes) else Path(source).read_bytes()
        elf = cls(0, 32 * data[4], "little" if data[5] == 1 else "big", os_abi=data[7])
        header = elf.layout("HHIAAAIHHHHHH").unpack_from(data, 16)
        elf.type, elf.machine, _, _, _, table, elf.flags, *_, count, names_index = header
        entry = elf.layout("IIAAAAIIAA")
        first = Section(*entry.unpack_from(data, table))
        headers = data[table:table + (count or first.size) * entry.size]
        elf.sections = [Section(*values) for values in entry.iter_unpack(headers)]
        elf.sections[0] = Section()
        elf.names_index = first.link if names_index == XINDEX else names_index
        names = elf.sections[elf.names_index].offset
        for section in elf.sections:
            start = names + section.name_offset
            section.name = data[start:data.index(0, start)].decode()
            if section.type != NOBITS:
                section.data = data[section.offset:section.offset + section.size]
        return elf

    def save(self, path):
        header, entry = self.layout("HHIAAAIHHHHHH"), self.layout("IIAAAAIIAA")
        body = bytearray(16 + header.size)
        for section in self.sections[1:]:
            body += bytes(-len(body) % 8)
            section.offset = len(body)
            if section.type != NOBITS:
                section.size = len(section.data)
                body += section.data
        body += bytes(-len(body) % 8)
        order = 1 if self.byte_order == "little" else 2
        body[:8] = b"\x7fELF" + bytes([self.bits // 32, order, 1, self.os_abi])
        header.pack_into(
            body, 16, self.type, self.machine, 1, 0, 0, len(body), self.flags,
            16 + header.size, 0, 0, entry.size, len(self.sections), self.names_index,
        )
        for section in self.sections:
            body += entry.pack(*astuple(section)[:10])
        path.write_bytes(body)
        return path

    def __getitem__(self, name):
        return next(section for section in self.sections if section.name == name)

    def allocated(self):
        return [section for section in self.sections if section.flags & ALLOC]

    def debug_sections(self):
        return {s.name: s.data for s in self.sections if s.name.startswith(".debug_")}

    def relocation_tables(self, debug=True):
        """The tables for debug sections, or else all the others."""
        return [
            table for table in self.sections
            if table.type in (REL, RELA) and ("debug_" in self.sections[table.info].name) == debug
        ]

    def debug_relocation_count(self):
        return sum(table.size // table.entry_size for table in self.relocation_tables())

    def encode(self, relocation, with_addend):
        if self.bits == 64 and self.machine == EM_MIPS:
            info = self.layout("I").pack(relocation.symbol) + relocation.type.to_bytes(4, "big")
        else:
            shift = 32 if self.bits == 64 else 8
            info = self.layout("A").pack(relocation.symbol << shift | relocation.type)
        addend = self.layout("A").pack(relocation.addend % 2**self.bits) if with_addend else b""
        return self.layout("A").pack(relocation.offset) + info + addend


class ObjectBuilder:
    """Makes a relocatable file. Sections and symbols are named by the numbers that it returns."""

    def __init__(self, machine, bits=64, byte_order="little", rela=True, **header):
        self.elf = Elf(machine, bits, byte_order, names_index=1, **header)
        self.rela = rela
        self.symbol_count = 0
        self.elf.sections.append(Section(type=STRTAB, alignment=1, data=b"\0"))
        self.elf.sections[1].name_offset = self._name(".strtab")
        self.symtab = self.section(
            ".symtab", type=SYMTAB, link=1, entry_size=8 + self.elf.bits // 4, alignment=4
        )
        self.symbol(UNDEFINED)

    def _name(self, name):
        names = self.elf.sections[1]
        names.data += name.encode() + b"\0"
        return len(names.data) - len(name) - 1

    def section(self, name, data=b"", type=PROGBITS, alignment=1, **header):
        self.elf.sections.append(
            Section(self._name(name), type, name=name, data=data, alignment=alignment, **header)
        )
        return len(self.elf.sections) - 1

    def symbol(self, section, value=0, type=0):
        table = self.elf.sections[self.symtab]
        name = self._name(f"symbol{self.symbol_count}") if self.symbol_count else 0
        if self.elf.bits == 64:
            table.data += self.elf.layout("IBBHQQ").pack(name, type, 0, section, value, 0)
        else:
            table.data += self.elf.layout("IIIBBH").pack(name, value, 0, type, 0, section)
        table.info = self.symbol_count = self.symbol_count + 1
        return self.symbol_count - 1

    def relocate(self, section, relocations):
        self.section(
            (".rela" if self.rela else ".rel") + self.elf.sections[section].name,
            b"".join(self.elf.encode(relocation, self.rela) for relocation in relocations),
            RELA if self.rela else REL, alignment=4, link=self.symtab, info=section,
            entry_size=self.elf.bits // 8 * (3 if self.rela else 2),
        )

    def save(self, path):
        return self.elf.save(path)
