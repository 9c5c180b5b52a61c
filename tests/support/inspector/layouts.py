"""Samples of types, their layouts as pahole sees them, and ours in the same form."""

import functools
import json
import re
import tempfile
from dataclasses import dataclass
from pathlib import Path

from tests.support.elf.modules import build_module, clang_target
from tests.support.programs import BUILD, TOP, relinfo, run

SOURCES = TOP / "tests/fixtures/types"
CPUS = ["x86_64", "i386", "arm", "aarch64", "powerpc64", "s390x", "mips", "riscv64", "hexagon"]

STRUCT = re.compile(r"^struct (\w+) \{\n(.*?)^\}", re.M | re.S)
MEMBER = re.compile(r"^\t+(.*);\s*/\* +(\d+)(?:: *(\d+))? +(\d+) \*/", re.M)
# clang puts the anonymous types of members inside their struct, and pahole prints them there again.
INNER_TYPE = re.compile(r"^(\t+)(?:struct|union) +\{\n(?:\1\t.*\n|\n)*\1\}[^/\n]*;$", re.M)
ATTRIBUTE = re.compile(r" ?__attribute__ ?\(\(.*?\)\)\)?")


@dataclass(frozen=True)
class Layout:
    size: int
    members: tuple  # (name, first bit, bits) of the named ones, at every depth, sorted


def _member(declaration, offset, bit, size):
    declaration = ATTRIBUTE.sub("", declaration)
    name = re.search(r"\(\*+ ?(?:const +)?(\w+)[)\[]", declaration) or re.search(
        r"(\w+)(\[\d*\])*(:\d+)?$", declaration
    )
    width = re.search(r":(\d+)$", declaration)
    bits = int(width[1]) if width else 8 * int(size)
    return name and (name[1], 8 * int(offset) + int(bit or 0), bits)


def pahole(path):
    """Each struct's name, with the set of its layouts."""
    layouts = {}
    for name, body in STRUCT.findall(run("pahole", "-F", "dwarf", path).stdout):
        lines = MEMBER.findall(INNER_TYPE.sub("", body))
        members = filter(None, (_member(*fields) for fields in lines))
        size = int(re.search(r"^\t/\* size: (\d+)", body, re.M)[1])
        layouts.setdefault(name, set()).add(Layout(size, tuple(sorted(members))))
    return layouts


def all_members(answer):
    for member in answer.get("members", []):
        yield member
        yield from all_members(member)


def layout_of(answer):
    members = [
        (m["name"], m.get("bit_offset", 8 * m["offset"]), m.get("bit_size", 8 * m["size"]))
        for m in all_members(answer)
        if m["name"]
    ]
    return Layout(answer["size"], tuple(sorted(members)))


def assertions(type_name, answer):
    """C that compiles only if the type has the answer's size and offsets."""
    lines = [f"sizeof({type_name}) == {answer['size']}"]

    def add(record, prefix):
        for member in record.get("members", []):
            path = prefix + (member["name"] or "")
            if member["name"] and "bit_size" not in member:
                lines.append(f"__builtin_offsetof({type_name}, {path}) == {member['offset']}")
                if not member.get("flexible"):
                    lines.append(f"sizeof((({type_name} *)0)->{path}) == {member['size']}")
            step = "[0]" * len(member.get("dimensions", [])) + "." if member["name"] else ""
            add(member, path + step)

    add(answer, "")
    return "".join(f'_Static_assert({line}, "");\n' for line in lines)


def compare_types(file, other=None):
    """Fails if the file's type index answers anything differently from its DWARF."""
    program = BUILD / "tests/support/inspector/compare_types"
    return run(program, "1", file, *([other] if other else [])).stdout


_compare_once = functools.cache(compare_types)


def ask(command, *arguments):
    """relinfo's answer, as JSON. Every file that is asked about also has its type index checked."""
    _compare_once(*arguments[:2 if command == "diff" else 1])
    return json.loads(relinfo(command, "--json", *arguments).stdout)


def by_name(items):
    return {item["name"]: item for item in items}


def compile_for(cpu, text, *flags):
    run("clang-19", f"--target={clang_target(cpu)}", "-Werror", "-Wno-gnu", *flags, "-xc", "-",
        input=text)


@functools.cache
def _scratch():
    return tempfile.TemporaryDirectory(prefix="relinfod-types-")


@functools.cache
def sample(names, cpu="x86_64", *flags):
    """A module of these files in fixtures/types, built once. Do not change its files."""
    folder = Path(tempfile.mkdtemp(dir=_scratch().name))
    return build_module(folder, cpu, flags, [SOURCES / name for name in names.split()], "sample")


def object_of(path, text, *command):
    """An object file, by default from C and for this machine."""
    run(*(command or ("clang-19", "-xc")), "-g", "-c", "-", "-o", path, input=text)
    return path


def build_with_gcc(path, names, *flags):
    """A shared library for this machine."""
    sources = [SOURCES / name for name in names.split()]
    run("gcc", "-g", "-O1", "-shared", "-fPIC", "-nostdlib", "-w", "-Wno-packed-bitfield-compat",
        "-Wl,--build-id", *flags, *sources, "-o", path)
    return path
