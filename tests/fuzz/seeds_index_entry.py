import struct

from tests.fuzz import seeds_identity

INPUT = struct.pack("<QB64sB6x", 1, 20, b"\xab" * 20, 0)


def entry(inputs, is64):
    """With one segment and two sections."""
    header = bytes([is64, 0, 2, 62, 0, 16, 1, 2])
    sections = bytes(9) + b".text\0" + bytes([1, 6, 16, 32, 4, 0, 0, 0])
    segment = bytes(56 if is64 else 32)
    head = struct.pack("<Q", inputs) + INPUT * inputs + header + segment + sections
    return head + bytes(-len(head) % 8) + b"payload"


def write(folder):
    seeds_identity.write(folder)
    for inputs in range(3):
        (folder / f"entry-{inputs}").write_bytes(entry(inputs, inputs % 2))
