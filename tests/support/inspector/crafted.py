"""Files in which `n` things each use one thing whose size grows with `n`.

A reader that goes through the shared thing for each use takes time in the square of their size.
"""

import struct

from tests.support.programs import run

CODE = 0x1000
# Each kind of DIE: its tag, whether it has children, and its attributes and forms.
KINDS = {
    "unit": (0x11, 1, [0x13, 0x0B, 0x11, 0x01, 0x12, 0x06]),
    "unit with lines": (0x11, 0, [0x10, 0x17]),
    "function": (0x2E, 1, [0x03, 0x0E, 0x11, 0x01, 0x12, 0x06]),
    "inlined": (0x1D, 0, [0x03, 0x0E, 0x11, 0x01, 0x12, 0x06]),
    "function with ranges": (0x2E, 0, [0x03, 0x0E, 0x55, 0x17]),
    "named inline": (0x2E, 0, [0x03, 0x08]),
    "instance": (0x2E, 0, [0x31, 0x10, 0x11, 0x01, 0x12, 0x06]),
    "base": (0x24, 0, [0x03, 0x0E, 0x0B, 0x0B]),
    "struct": (0x13, 1, [0x03, 0x0E, 0x0B, 0x06]),
    "anonymous": (0x13, 1, [0x0B, 0x06]),
    "member": (0x0D, 0, [0x03, 0x0E, 0x49, 0x10, 0x38, 0x06]),
    "typedef": (0x16, 0, [0x03, 0x0E, 0x49, 0x10]),
}
PACKED = {0x01: "Q", 0x06: "I", 0x0B: "B", 0x0E: "I", 0x10: "I", 0x17: "I"}
ABBREVIATIONS = b"".join(
    bytes([code, tag, has_children, *attributes, 0, 0])
    for code, (tag, has_children, attributes) in enumerate(KINDS.values(), 1)
)
FIRST_CHILD = 25  # the offset of the first DIE within the first unit


def die(kind, *values, children=()):
    _, has_children, attributes = KINDS[kind]
    fields = (
        value + b"\0" if form == 0x08 else struct.pack("<" + PACKED[form], value)
        for form, value in zip(attributes[1::2], values)
    )
    code = list(KINDS).index(kind) + 1
    return b"".join([bytes([code]), *fields, *children, bytes(has_children)])


def with_length(data):
    return struct.pack("<I", len(data)) + data


def unit(root):
    return with_length(struct.pack("<HIB", 4, 0, 8) + root)


def c_unit(children, start=CODE, size=1):
    return unit(die("unit", 0x0C, start, size, children=children))


def names(n):
    """A string section, in which name number `i` is at offset 8 * i."""
    return b"".join(b"n%06d\0" % i for i in range(n + 1))


def inlined_calls(n):
    calls = [die("inlined", 8 * (1 + i), CODE + 2 * i, 1) for i in range(n)]
    function = die("function", 0, CODE, 2 * n, children=calls)
    return {"info": c_unit([function], size=2 * n), "str": names(n)}


def shared_lines(n):
    header = bytes([1, 1, 1, 0, 1, 1, 0]) + b"a.c" + bytes(5)
    program = b"\0\x09\x02" + struct.pack("<Q", CODE) + b"\x02" * n + b"\0\x01\x01"
    table = with_length(struct.pack("<H", 4) + with_length(header) + program)
    return {"info": unit(die("unit with lines", 0)) * n, "line": table}


def shared_abbreviations(n):
    codes = ([i & 127 | 128, i >> 7 & 127 | 128, 1 + (i >> 14)] for i in range(n))
    unused = b"".join(bytes([*code, 1, 0, 0, 0]) for code in codes)
    return {"info": c_unit([]) * n, "abbrev": unused + ABBREVIATIONS}


def shared_ranges(n):
    units = (c_unit([die("function with ranges", 0, 0)], CODE + i) for i in range(n))
    ranges = b"".join(struct.pack("<QQ", 2 * i, 2 * i + 1) for i in range(n)) + bytes(16)
    return {"info": b"".join(units), "ranges": ranges}


def shared_string(n):
    return {"info": c_unit([die("base", i, 4) for i in range(n)]), "str": b"x" * 40 * n + b"\0"}


def shared_inline_name(n):
    instances = [die("instance", FIRST_CHILD, CODE + i, 1) for i in range(n)]
    return {"info": c_unit([die("named inline", b"x" * 40 * n), *instances], size=n)}


def shared_inline_name_in_overlong_unit(n):
    return {"info": struct.pack("<I", 1 << 30) + shared_inline_name(n)["info"][4:]}


def _large_struct(n, kind, *values):
    """A unit with a base type at FIRST_CHILD, and after it a struct of `n` members."""
    members = [die("member", 8 * i, FIRST_CHILD, 4 * i) for i in range(n)]
    base = die("base", 0, 4)
    return c_unit([base, die(kind, *values, 4 * n, children=members)]), FIRST_CHILD + len(base)


def shared_member_type(n):
    first, large = _large_struct(n, "struct", 0)
    holder = die("struct", 8, 4 * n, children=[die("member", 0, large, 0)])
    return {"info": first + c_unit([holder]) * n, "str": names(n)}


def shared_members(n):
    first, large = _large_struct(n, "anonymous")
    typedefs = [die("typedef", 8 * i, large) for i in range(n)]
    return {"info": first + c_unit(typedefs), "str": names(n)}


def functions_in_a_row(n, start):
    """Each is one byte long."""
    functions = [die("function", 8 * i, start + i, 1) for i in range(n)]
    return {"info": c_unit(functions, start, n), "str": names(n)}


def variants(sizes, with_typedefs):
    """A struct n000001 of each size, each in a unit of its own, and a typedef n000002 of it."""
    units, offset = [], 0
    for size in sizes:
        typedefs = [die("typedef", 16, offset + FIRST_CHILD)] * with_typedefs
        units.append(c_unit([die("struct", 8, size), *typedefs]))
        offset += len(units[-1])
    return {"info": b"".join(units), "str": names(2)}


def one_byte_function(name):
    return f".type {name},@function\n{name}: nop\n.size {name},1"


def build(path, sections, code_size=1 << 17, symbols=1, code=()):
    """An executable with these .debug_ sections, `symbols` functions, and then lines of `code`."""
    sections = {"str": names(1), "abbrev": ABBREVIATIONS} | sections
    functions = (f".type f{i},@function\nf{i}:" for i in range(symbols))
    lines = [".text", *functions, f".zero {code_size}", *code]
    for name, data in sections.items():
        (part := path.with_suffix(f".{name}")).write_bytes(data + bytes(name == "abbrev"))
        lines += [f".section .debug_{name}", f'.incbin "{part}"']
    object_file = path.with_suffix(".o")
    run("llvm-mc-19", "-triple=x86_64-linux-gnu", "-filetype=obj", "-o", object_file,
        input="\n".join(lines) + "\n")
    run("ld.lld-19", "-O0", "--build-id=sha1", "-e0", "--image-base=0", f"-Ttext={CODE:#x}",
        object_file, "-o", path)
    return path


def build_shared_symbol_name(path, n):
    """Its `n` symbols are at one address, and all have one name."""
    data = bytearray(build(path, {"info": c_unit([])}, symbols=n).read_bytes())
    table, (count,) = struct.unpack_from("<Q", data, 0x28)[0], struct.unpack_from("<H", data, 0x3C)
    for header in range(table, table + 64 * count, 64):
        _, kind, _, _, offset, size, link = struct.unpack_from("<IIQQQQI", data, header)
        if kind == 2:
            for symbol in range(offset + 24, offset + size, 24):
                struct.pack_into("<I", data, symbol, 1)
            struct.pack_into("<QQ", data, table + 64 * link + 24, len(data), 40 * n + 2)
    path.write_bytes(data + b"\0" + b"_" * 40 * n + b"\0")
    return path


def build_endless_name(path):
    """Its last DIE's name has no NUL, and reaches the end of the file and of a page."""
    info = with_length(c_unit([die("named inline", b"endless")])[4:-2])
    data = bytearray(build(path, {"info": info}).read_bytes())
    old = struct.pack("<QQ", data.index(info), len(info))
    data += bytes(-(len(data) + len(info)) % (1 << 16))
    path.write_bytes(data.replace(old, struct.pack("<QQ", len(data), len(info))) + info)
    return path
