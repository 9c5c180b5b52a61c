import struct

from tests.support.indexer.images import KERNEL_COMPRESSORS, bzimage, uki, with_size, zboot

ELF = b"\x7fELF\2\1\1" + bytes(57)
RAW = (b"Linux version 6.1 \0" + struct.pack("<III4s20x", 4, 20, 3, b"GNU")
       + struct.pack("<III8s4x", 6, 4, 0x101, b"Linux"))


def write(folder):
    for method in KERNEL_COMPRESSORS:
        (folder / f"bzimage-{method}").write_bytes(bzimage(with_size(ELF, method), 1))
        (folder / method).write_bytes(with_size(ELF, method))
    (folder / "zboot").write_bytes(zboot(RAW, "gzip"))
    (folder / "uki").write_bytes(uki(bzimage(ELF, 1)))
    (folder / "raw").write_bytes(RAW)
