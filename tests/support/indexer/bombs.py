"""Small files that unpack to a great deal."""

import tarfile

import zstandard


def write_huge_member(path, name, gibibytes):
    """A .tar.zst whose one member is that many zeros."""
    entry = tarfile.TarInfo(name)
    entry.size = gibibytes << 30
    sixteen_mebibytes = zstandard.compress(bytes(16 << 20))
    path.write_bytes(zstandard.compress(entry.tobuf()) + sixteen_mebibytes * (64 * gibibytes + 1))
