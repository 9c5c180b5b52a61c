"""DWARF that no compiler would write."""

from tests.support.programs import run

NAME, TYPE, SIZE = (0x03, 0x08), (0x49, 0x13), (0x0B, 0x07)
OFFSET, COUNT = (0x38, 0x07), (0x37, 0x07)
SIBLING, LOWER, UPPER = (0x01, 0x13), (0x22, 0x07), (0x2F, 0x07)
LOW_PC, HIGH_PC, RANGES, DATA_LOCATION = (0x11, 0x01), (0x12, 0x07), (0x55, 0x17), (0x50, 0x07)
# Each kind of DIE: its tag, whether it has children, and its attributes with their forms.
KINDS = {
    "unit": (0x11, True, [(0x13, 0x07), LOW_PC, HIGH_PC]),
    "struct": (0x13, True, [NAME, SIZE]),
    "member": (0x0D, False, [NAME, TYPE, OFFSET]),
    "typedef": (0x16, False, [NAME, TYPE]),
    "pointer": (0x0F, False, [TYPE]),
    "const": (0x26, False, [TYPE]),
    "array": (0x01, True, [TYPE]),
    "subrange": (0x21, False, [COUNT]),
    "function": (0x15, True, []),
    "parameter": (0x05, False, [TYPE]),
    "namespace": (0x39, True, [NAME]),
    "variant part": (0x33, True, []),
    "variant": (0x19, True, []),
    "base": (0x24, False, [NAME, SIZE]),
    "code": (0x2E, False, [NAME, RANGES]),
    "descriptor": (0x01, True, [TYPE, DATA_LOCATION]),
    "up to": (0x21, False, [UPPER]),
    "from, to": (0x21, False, [LOWER, UPPER]),
    "namespace, then": (0x39, True, [SIBLING]),
    "variant part, then": (0x33, True, [SIBLING]),
    "argument": (0x2F, False, [TYPE]),
}
DIRECTIVES = {
    0x01: ".quad {}", 0x07: ".quad {}", 0x08: '.asciz "{}"', 0x13: ".long {} - unit",
    0x17: ".long {}",
}
C99, CPP, FORTRAN, GO, RUST = 0x0C, 0x04, 0x08, 0x16, 0x1C


def die(kind, *values, label=None, children=()):
    """Assembly for a DIE. A type is given by its label."""
    _, has_children, attributes = KINDS[kind]
    lines = [f"{label}:"] if label else []
    lines.append(f".byte {list(KINDS).index(kind) + 1}")
    lines += [DIRECTIVES[form].format(value) for (_, form), value in zip(attributes, values)]
    return "\n".join([*lines, *children, *[".byte 0"] * has_children])


def assemble(path, dies, language=C99, more=""):
    """An object with one byte of code, and one unit. `more` is assembly for other sections."""
    lines = [".text", "code: nop", more, ".section .debug_abbrev"]
    for code, (tag, has_children, attributes) in enumerate(KINDS.values(), 1):
        pairs = [number for pair in attributes for number in pair]
        lines.append(".byte " + ",".join(map(str, [code, tag, int(has_children), *pairs, 0, 0])))
    lines += [".byte 0", ".section .debug_info", "unit: .long end - unit - 4"]
    lines += [".short 4", ".long 0", ".byte 8", die("unit", language, "code", 1, children=dies)]
    lines += ["end:", ""]
    run("clang-19", "--target=x86_64-linux-gnu", "-xassembler", "-c", "-", "-o", path,
        input="\n".join(lines))
    return path
