"""Boot images, as the kernel's makefiles wrap them, and container images."""

import gzip
import hashlib
import json
import random
import struct
import tempfile
from pathlib import Path

from tests.support.cli.dump_files import note
from tests.support.programs import run

# The commands of Linux's scripts/Makefile.lib, at levels that take less time.
KERNEL_COMPRESSORS = {
    "gzip": ["gzip", "-n"],
    "bzip2": ["bzip2"],
    "lzma": ["lzma", "-1"],
    "xz": ["xz", "--check=crc32", "--x86", "--lzma2=dict=1MiB"],
    "lz4": ["lz4", "-l", "-c"],
    "zstd": ["zstd", "--long=27"],
}


def compressed(data, *command):
    return run(*command, input=data, text=False).stdout


def with_size(data, method):
    """gzip ends with the size by itself."""
    size = b"" if method == "gzip" else struct.pack("<I", len(data))
    return compressed(data, *KERNEL_COMPRESSORS[method]) + size


def bzimage(payload, setup_sects=3):
    """By Linux's Documentation/arch/x86/boot.rst. A setup_sects of 0 means 4."""
    setup = bytearray(512 * (1 + (setup_sects or 4)))
    setup[0x1F1] = setup_sects
    setup[0x1FE:0x208] = b"\x55\xaa\xeb\x66HdrS\x0f\x02"
    setup[0x248:0x250] = struct.pack("<II", 77, len(payload))
    return bytes(setup) + b"\x90" * 77 + payload + b"the decompressor"


def raw_kernel(release, build_id):
    """As in arm64's Image, a vDSO with another build id comes first."""
    vdso = note("GNU", 3, b"\x11" * 20) + note("Linux", 0, bytes(4))
    notes = note("GNU", 3, bytes.fromhex(build_id)) + note("Linux", 0x101, bytes(4))
    banner = f"Linux version %s\0Linux version {release} (tests)\n\0".encode()
    return b"MZ" + banner + vdso + random.Random(1).randbytes(1 << 20) + notes


def zboot(data, method):
    """By Linux's zboot-header.S: the size that follows the stream is not part of the payload."""
    payload = with_size(data, method)
    size = len(payload) - (0 if method == "gzip" else 4)
    header = b"MZ\0\0zimg" + struct.pack("<II8x32s", 4096, size, method.encode())
    return header.ljust(4096, b"\0") + payload + b"the decompressor"


def uki(image):
    """A PE file from lld, with the image as its section .linux."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "image").write_bytes(image)
        (folder / "stub.s").write_text(
            '.globl start\nstart: ret\n.section .linux,"dr"\n.incbin "image"\n')
        run("clang-19", "--target=x86_64-windows", "-c", "stub.s", "-o", "stub.o", cwd=folder)
        run("lld-link-19", "/subsystem:efi_application", "/entry:start", "/out:uki", "stub.o",
            cwd=folder)
        return (folder / "uki").read_bytes()


def oci_layout(*layers):
    """The files of an OCI image layout."""
    files = {"/oci-layout": b'{"imageLayoutVersion":"1.0.0"}'}

    def blob(kind, data):
        digest = hashlib.sha256(data).hexdigest()
        files[f"/blobs/sha256/{digest}"] = data
        return {"mediaType": f"application/vnd.oci.image.{kind}", "digest": f"sha256:{digest}",
                "size": len(data)}

    manifest = {"schemaVersion": 2, "config": blob("config.v1+json", b"{}"),
                "layers": [blob("layer.v1.tar", layer) for layer in layers]}
    blob("layer.v1.tar+gzip", gzip.compress(bytes(1024), mtime=0))  # an empty layer
    index = [blob("manifest.v1+json", json.dumps(manifest).encode())]
    files["/index.json"] = json.dumps({"schemaVersion": 2, "manifests": index}).encode()
    return files
