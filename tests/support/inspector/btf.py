"""Kernels and modules with BTF from pahole, and .BTF_ids as the kernel's build lays it out."""

from dataclasses import dataclass, field

from tests.support.elf.modules import clang_target
from tests.support.programs import TOP, run

SOURCE = TOP / "tests/fixtures/btf_ids/kernel.c"


@dataclass
class Group:
    kind: str
    name: str
    members: list  # "KIND NAME" for each symbol; None for an unused slot
    flags: dict = field(default_factory=dict)  # of a set8's members
    ids: list = None  # to store instead of the right ones
    count: int = None


def _swap(word):
    return int.from_bytes(word.to_bytes(4, "little"), "big")


def _assembly(groups, known, swap):
    def word(value, part):
        return f".long {_swap(value) if part in swap else value}"

    lines = ['.section .BTF_ids, "a"']
    for group in groups:
        entries = [(known.get(member, 0), group.flags.get(member, 0)) for member in group.members]
        marker = f"__BTF_ID__{group.kind}__{group.name}"
        lines.append(f"{group.name}:")
        if group.kind != "list":
            entries.sort()
            lines += [f"{marker}:", word(group.count or len(entries), "ids")]
        if group.kind == "set8":
            lines.append(word(1, "flags"))
        for number, (member, (right, flags)) in enumerate(zip(group.members, entries)):
            if member:
                lines.append(f"__BTF_ID__{member.replace(' ', '__')}__{len(lines)}:")
            lines.append(word(group.ids[number] if group.ids else right, "ids"))
            if group.kind == "set8":
                lines.append(word(flags, "flags"))
        if group.kind != "list":
            lines.append(f".size {marker}, . - {group.name}")
    return "\n".join(lines) + "\n"


class Build:
    """The code and BTF of a kernel, or with `base` of a module, to link with any .BTF_ids."""

    def __init__(self, folder, cpu, base=None):
        self.clang = ["clang-19", f"--target={clang_target(cpu)}", "-fno-pic"]
        self.is_module = base is not None
        stem = "conn" if base else "kernel"
        self.code, self.btf = folder / f"{stem}.o", folder / f"{stem}.btf"
        run(*self.clang, "-g", "-O1", *(["-DMODULE"] if base else []), "-c", SOURCE,
            "-o", self.code)
        # Linked, since pahole cannot relocate every CPU's DWARF.
        linked = folder / f"{stem}.linked"
        run("ld.lld-19", "-e0", self.code, "-o", linked)
        run("pahole", f"--btf_encode_detached={self.btf}",
            *([f"--btf_base={base.btf}"] if base else []), linked)
        self.ids = {**(base.ids if base else {}), **self._read_ids(base)}

    def _read_ids(self, base):
        """Walks the BTF as its specification says."""
        data = self.btf.read_bytes()
        order = "little" if data[0] == 0x9F else "big"

        def word(offset):
            return int.from_bytes(data[offset:offset + 4], order)

        start, end = word(4) + word(8), word(4) + word(8) + word(12)
        self.strings = (base.strings if base else b"") + data[word(4) + word(16):]
        self.last_id, ids = base.last_id if base else 0, {}
        while start < end:
            kind, count = word(start + 4) >> 24 & 31, word(start + 4) & 0xFFFF
            name = self.strings[word(start):].partition(b"\0")[0].decode()
            self.last_id += 1
            if label := {4: "struct", 5: "union", 8: "typedef", 12: "func"}.get(kind):
                ids[f"{label} {name}"] = self.last_id
            start += 12 + {1: 4, 3: 12, 4: 12 * count, 5: 12 * count, 13: 8 * count}.get(kind, 0)
        return ids

    def link(self, output, groups, swap=(), extra=""):
        """`swap` may hold "ids" and "flags". `extra` is more assembly."""
        text = _assembly(groups, self.ids, swap) + extra
        text += f'\n.section .BTF, "a"\n.incbin "{self.btf}"\n'
        ids = self.code.with_name("ids.o")
        run(*self.clang, "-c", "-x", "assembler", "-", "-o", ids, input=text)
        run("ld.lld-19", "--build-id=sha1", *(["-r"] if self.is_module else []), self.code, ids,
            "-o", output)
        return output
