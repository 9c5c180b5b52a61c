"""Builds packages with the tools that distributions use.

`files` maps each absolute name in the package to its bytes, to a Path that holds them, or to a
HardLink or Symlink.
"""

import os
import shutil
import struct
import tempfile
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from tests.support.programs import run


@dataclass(frozen=True)
class HardLink:
    name: str  # an earlier name in the same package


@dataclass(frozen=True)
class Symlink:
    target: str


@contextmanager
def staged(files):
    with tempfile.TemporaryDirectory() as folder:
        root = Path(folder) / "root"
        root.mkdir()
        for name, contents in files.items():
            path = root / name.lstrip("/")
            path.parent.mkdir(parents=True, exist_ok=True)
            if isinstance(contents, HardLink):
                path.hardlink_to(root / contents.name.lstrip("/"))
            elif isinstance(contents, Symlink):
                path.symlink_to(contents.target)
            elif isinstance(contents, Path):
                run("cp", "--sparse=auto", "--no-preserve=mode", contents, path)
            else:
                path.write_bytes(contents)
        yield root


def make_deb(path, files, compression="xz", name="sample", version="1", fields=None):
    control = {
        "Package": name,
        "Version": version,
        "Architecture": "all",
        "Maintainer": "Tests <tests@example.org>",
        "Description": "sample",
        **(fields or {}),
    }
    text = "".join(f"{key}: {value}\n" for key, value in control.items())
    path.parent.mkdir(parents=True, exist_ok=True)
    with staged({**files, "/DEBIAN/control": text.encode()}) as root:
        run("dpkg-deb", f"-Z{compression}", "--root-owner-group", "--build", root, path)
    return path


def make_tar(path, files, compressor=None):
    """Members are in the order given. Without `compressor`, the suffix decides."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with staged(files) as root:
        names = ["./" + name.lstrip("/") for name in files]
        run("tar", *(["-I", compressor] if compressor else ["-a"]), "-cf", path, "-C", root, *names)
    return path


RPM_PAYLOADS = {
    "gzip": "w1.gzdio",
    "bzip2": "w1.bzdio",
    "xz": "w1.xzdio",
    "lzma": "w1.lzdio",
    "zstd": "w1.zstdio",
    "none": "w.ufdio",
}


def rpmbuild(folder, mode, spec, sources, macros=None):
    """Builds `spec` and returns its packages, which are moved into `folder`."""
    folder.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory() as top:
        (Path(top) / "sample.spec").write_text(spec)
        macros = {"_topdir": top, "_tmppath": top, "_dbpath": f"{top}/db", "_sourcedir": sources,
                  **(macros or {})}
        defines = [f"--define={key} {value}" for key, value in macros.items()]
        run("rpmbuild", "--quiet", mode, *defines, f"{top}/sample.spec")
        built = sorted(Path(top).glob("*RPMS/**/*.rpm"))
        return [Path(shutil.move(package, folder)) for package in built]


def _build_one_rpm(path, *arguments):
    path.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory() as folder:
        (built,) = rpmbuild(Path(folder), *arguments)
        shutil.move(built, path)
    return path


def _preamble(name, version, lines):
    head = [f"Name: {name}", f"Version: {version}", "Release: 1", "Summary: sample", "License: MIT"]
    return "\n".join([*head, "AutoReqProv: no", *lines, "%description", "sample", ""])


def make_rpm(path, files, compression="zstd", name="sample", version="1", provides=()):
    """The files go in untouched. `compression` is a key of RPM_PAYLOADS, or rpm's own notation."""
    macros = {
        "_binary_payload": RPM_PAYLOADS.get(compression, compression),
        "_build_id_links": "none",
        "__os_install_post": "%{nil}",
        "__arch_install_post": "%{nil}",
    }
    with staged(files) as root:
        spec = _preamble(name, version, [f"Provides: {item}" for item in provides])
        spec += f"%install\ncp -al {root}/. %{{buildroot}}\n%files\n/*\n"
        return _build_one_rpm(path, "-bb", spec, root, macros)


def make_source_rpm(path, files, name="sample", version="1"):
    """The names in `files` have no folder. Those that end in .patch are patches."""
    lines = [
        f"{'Patch' if file.endswith('.patch') else 'Source'}{number}: {file}"
        for number, file in enumerate(files)
    ]
    with staged(files) as root:
        return _build_one_rpm(path, "-bs", _preamble(name, version, lines), root)


def make_ar(path, parts):
    """`parts` maps names to bytes, in order."""
    with staged(parts) as root:
        run("ar", "qcD", path, *parts, cwd=root)
    return path


def make_zip(path, files, *flags):
    with staged(files) as root:
        names = [name.lstrip("/") for name in files]
        run("zip", "-q", "--symlinks", *flags, path, *names, cwd=root)
    return path


def rpm_payload_offset(package):
    """Past the lead and the two headers."""
    offset = 96
    for alignment in (8, 1):
        entries, size = struct.unpack_from(">II", package, offset + 8)
        offset += 16 + 16 * entries + size
        offset += -offset % alignment
    return offset


def strip_cpio(path):
    """Gives an uncompressed rpm the payload of version 6, or of one with a 4 GiB file."""
    listing = run("rpm", "--dbpath", path.parent / ".db", "-qpl", path).stdout.splitlines()
    package = path.read_bytes()
    start = rpm_payload_offset(package)
    cpio, stripped = package[start:], b""
    while True:
        size, name_size = int(cpio[54:62], 16), int(cpio[94:102], 16)
        name = os.fsdecode(cpio[110:110 + name_size - 1])
        if name == "TRAILER!!!":
            path.write_bytes(package[:start] + stripped + cpio)
            return path
        data = (110 + name_size + 3) // 4 * 4
        end = data + (size + 3) // 4 * 4
        stripped += b"07070X%08x\0\0" % listing.index(name.removeprefix(".")) + cpio[data:end]
        cpio = cpio[end:]
