"""Builds packages with the tools that distributions use.

`files` maps each absolute name in the package to its bytes, or to a Path that holds them.
"""

import tempfile
from contextlib import contextmanager
from pathlib import Path

from tests.support.programs import run


@contextmanager
def staged(files):
    with tempfile.TemporaryDirectory() as folder:
        root = Path(folder) / "root"
        root.mkdir()
        for name, contents in files.items():
            path = root / name.lstrip("/")
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(contents.read_bytes() if isinstance(contents, Path) else contents)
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
