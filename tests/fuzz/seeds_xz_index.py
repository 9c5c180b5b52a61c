import struct

from tests.support.programs import run

TEXT = b"".join(b"%d " % number for number in range(600))


def write(folder):
    blocks = run("xz", "-0", "-T2", "--block-size=300", input=TEXT, text=False).stdout
    single = run("xz", "-0", "-T1", "--check=none", input=TEXT, text=False).stdout
    files = {"blocks": blocks, "single": single, "streams": blocks + bytes(8) + single}
    for name, xz in files.items():
        for offset, size in [(0, 10), (600, 301), (2000, 900)]:
            (folder / f"{name}-{offset}").write_bytes(struct.pack("<HH", offset, size) + xz)
