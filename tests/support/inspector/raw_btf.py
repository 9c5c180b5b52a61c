"""Reads raw BTF as its specification says, and spells its types so that two files compare."""

import functools
import struct
from dataclasses import dataclass

KINDS = """void int ptr array struct union enum fwd typedef volatile const restrict func proto var
    datasec float decl_tag type_tag enum64""".split()
# The words that follow a type's head: once, and for each of its members.
WORDS = {"int": (1, 0), "array": (3, 0), "var": (1, 0), "decl_tag": (1, 0), "struct": (0, 3),
         "union": (0, 3), "enum": (0, 2), "proto": (0, 2), "datasec": (0, 3), "enum64": (0, 3)}


@dataclass(frozen=True)
class Type:
    kind: str
    name: str = ""
    flag: bool = False
    number: int = 0  # a size, or a type
    words: tuple = ()
    members: tuple = ()


class RawBtf:
    def __init__(self, data, base=None):
        self.order = "<" if data[0] == 0x9F else ">"
        magic, _, _, start, types, types_size, strings, strings_size = struct.unpack_from(
            self.order + "HBB5I", data)
        assert magic == 0xEB9F and start + strings + strings_size == len(data)
        self.strings = (base.strings if base else b"") + data[start + strings:]
        self.types = list(base.types) if base else [Type("void")]
        self.first_own = len(self.types)
        self.spell = functools.cache(self._spell)
        words = struct.unpack_from(f"{self.order}{types_size // 4}I", data, start + types)
        at = 0
        while at < len(words):
            name, info, number = words[at:at + 3]
            kind = KINDS[info >> 24 & 31]
            once, each = WORDS.get(kind, (0, 0))
            first = at + 3 + once
            at = first + each * (info & 0xFFFF)
            members = tuple(words[i:i + each] for i in range(first, at, each or 1))
            self.types.append(Type(kind, self.text(name), bool(info >> 31), number,
                                   words[first - once:first], members))

    def text(self, offset):
        return self.strings[offset:self.strings.index(0, offset)].decode()

    def own(self, kind, name=None):
        return [t for t in self.types[self.first_own:] if t.kind == kind and name in (None, t.name)]

    def _spell(self, number):
        """In full, down to the structs and unions that have names."""
        type = self.types[number]
        if type.kind == "fwd":
            return f"{'union' if type.flag else 'struct'} {type.name}"
        if type.name and type.kind in ("struct", "union", "enum", "enum64"):
            return f"{type.kind.removesuffix('64')} {type.name}"
        return self.define(type)

    def define(self, type):
        kind, spell, text = type.kind, self.spell, self.text
        if kind in ("struct", "union"):
            rest = f"{type.number} " + "".join(
                f"{text(name)}@{at & 0xFFFFFF if type.flag else at}:{at >> 24 if type.flag else 0}"
                f" {spell(member)}; " for name, member, at in type.members)
        elif kind in ("enum", "enum64"):
            values = [(text(name), *value) for name, *value in type.members]
            rest = f"{type.number} {type.flag} {values}"
        elif kind == "proto":
            parameters = ", ".join(f"{text(name)} {spell(each)}" for name, each in type.members)
            rest = f"({parameters}) {spell(type.number)}"
        elif kind == "datasec":
            rest = f"{type.number} {[(spell(var), *place) for var, *place in type.members]}"
        elif kind == "array":
            rest = f"{type.words[2]} {spell(type.words[0])}"
        elif kind in ("int", "float", "void"):
            rest = f"{type.number} {type.words}"
        else:
            rest = f"{type.words or ''}{spell(type.number)}"
        return f"{kind} {type.name} {{{rest}}}"

    def definitions(self, *kinds):
        """Of its own types that have names, and of its enums and tags."""
        return {self.define(type) for type in self.types[self.first_own:]
                if type.kind in kinds and (type.name or type.kind.startswith("enum"))}


ALL_KINDS = "struct union enum enum64 typedef int float func var datasec decl_tag".split()
