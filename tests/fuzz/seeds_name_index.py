import struct

STRUCT, FUNCTION, MEMBER = 1, 7, 9


def write(folder):
    (folder / "records").write_bytes(
        bytes([STRUCT]) + b"queue\0" + struct.pack("<QQ", 1, 16) + b"2a\0"
        + bytes([MEMBER]) + b"tag\0" + bytes([FUNCTION]) + b"Queue_a\0"
    )
    (folder / "index").write_bytes(
        struct.pack("=6I", 1, 1, 1, 1, 1, 6)
        + struct.pack("=QB351x", 0, 1)
        + struct.pack("=QQ3I20s", 1, 16, 0, 0, STRUCT, b"2a")
        + struct.pack("=4I", 0, 0, STRUCT, 0)
        + struct.pack("=4I", 0, 0, 6, 1)
        + b"queue\0queue\n\0"
    )
