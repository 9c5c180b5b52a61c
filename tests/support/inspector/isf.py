"""Volatility's symbol tables: a kernel to make one of, and a reader that follows the format."""

import json
import lzma

from elftools.elf.elffile import ELFFile

from tests.support.inspector.btf_kernels import Kernel
from tests.support.programs import TOP, run

SOURCES = TOP / "tests/fixtures/isf"
KEYS = {"base": "name", "struct": "name", "union": "name", "enum": "name", "function": "",
        "pointer": "subtype", "array": "count subtype", "bitfield": "bit_position bit_length type"}


def build_kernel(folder, cpu, *flags, more=(), **options):
    """The kernel of tests/fixtures/btf, with the variables of tests/fixtures/isf."""
    kernel = Kernel(folder, cpu, *flags, **options)
    run(*kernel.compiler, "-c", SOURCES / "values.c", SOURCES / "more.c", *more, cwd=folder)
    objects = ["kernel.o", "sched.o", "values.o", "more.o", *(f"{path.stem}.o" for path in more)]
    kernel.vmlinux = kernel.link("vmlinux", "--defsym=jiffies=init_task", *objects)
    return kernel


def _without_repeats(pairs):
    assert len(dict(pairs)) == len(pairs), [key for key, _ in pairs]
    return dict(pairs)


class Table:
    """Fails unless the table has the shape of ISF 6.2.0."""

    def __init__(self, compressed):
        text = lzma.decompress(compressed, lzma.FORMAT_XZ).decode()
        whole = json.loads(text, object_pairs_hook=_without_repeats)
        self.metadata, self.bases, self.types, self.enums, self.symbols = (
            whole.pop(key) for key in ("metadata", "base_types", "user_types", "enums", "symbols"))
        assert not whole and self.metadata["format"] == "6.2.0"
        assert set(self.metadata) == {"format", "producer", "linux"}
        for base in self.bases.values():
            assert set(base) == {"kind", "size", "signed", "endian"}
            assert base["kind"] in ("void", "int", "float", "char", "bool")
        for enum in self.enums.values():
            assert set(enum) == {"size", "base", "constants"}
            assert self.bases[enum["base"]]["size"] == enum["size"]
        for type in self.types.values():
            assert set(type) == {"kind", "size", "fields"} and type["kind"] in ("struct", "union")
            for field in type["fields"].values():
                assert set(field) - {"anonymous"} == {"offset", "type"}
                self._check(field["type"])
        for symbol in self.symbols.values():
            assert set(symbol) - {"constant_data"} == {"address", "type"}
            self._check(symbol["type"])

    def _check(self, type, may_be_declared=False):
        kind = type["kind"]
        assert set(type) == {"kind", *KEYS[kind].split()}
        if kind == "bitfield":
            assert type["type"]["kind"] in ("base", "enum")
            assert type["bit_position"] + type["bit_length"] <= 8 * self.size(type["type"])
        elif "subtype" in type:
            self._check(type["subtype"], kind == "pointer")
        elif kind in ("base", "enum") or (kind != "function" and not may_be_declared):
            assert self.definition(type)

    def definition(self, type):
        return {"base": self.bases, "enum": self.enums}.get(type["kind"], self.types)[type["name"]]

    def size(self, type):
        if type["kind"] == "array":
            return type["count"] * self.size(type["subtype"])
        return (self.bases["pointer"] if "subtype" in type else self.definition(type))["size"]

    def fields(self, name, start=0):
        """The offset and type of each, with those of anonymous members."""
        found = {}
        for key, field in self.types[name]["fields"].items():
            at, type = start + field["offset"], field["type"]
            found |= self.fields(type["name"], at) if field.get("anonymous") else {key: (at, type)}
        return found

    def decode(self, type, data):
        kind = type["kind"]
        if kind in ("struct", "union"):
            return {name: self.decode(member, data[at:])
                    for name, (at, member) in self.fields(type["name"]).items()}
        if kind == "array":
            step = self.size(type["subtype"])
            return [self.decode(type["subtype"], data[i * step:]) for i in range(type["count"])]
        if kind == "bitfield":
            return self.decode(type["type"], data) >> type["bit_position"] & (
                (1 << type["bit_length"]) - 1)
        name = self.enums[type["name"]]["base"] if kind == "enum" else type.get("name", "pointer")
        base = self.bases[name]
        assert len(data) >= base["size"]
        return int.from_bytes(data[:base["size"]], base["endian"], signed=base["signed"])

    def value(self, path, name):
        """Of a variable, from just as many of the file's bytes as its type takes."""
        symbol = self.symbols[name]
        with open(path, "rb") as file:
            [offset] = ELFFile(file).address_offsets(symbol["address"])
            file.seek(offset)
            return self.decode(symbol["type"], file.read(self.size(symbol["type"])))
