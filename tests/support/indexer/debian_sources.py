"""Builds Debian source packages part by part, so that a test decides every byte of a patch."""

import gzip
import hashlib

from tests.support.elf.samples import compile_program, write_files
from tests.support.indexer.packages import make_deb, make_tar
from tests.support.programs import run


def make_dsc(folder, parts, form="3.0 (quilt)", name="sample", version="1.0-1"):
    """`parts` maps the end of each file's name to its members, or to the text of a diff."""
    folder.mkdir(parents=True, exist_ok=True)
    full = version.split(":")[-1]
    paths = []
    for suffix, contents in parts.items():
        its_version = full.split("-")[0] if "orig" in suffix else full
        paths.append(folder / f"{name}_{its_version}.{suffix}")
        if isinstance(contents, bytes):
            paths[-1].write_bytes(gzip.compress(contents))
        else:
            make_tar(paths[-1], contents)
    text = f"Format: {form}\nSource: {name}\nVersion: {version}\n"
    for field, digest in ("Checksums-Sha256", hashlib.sha256), ("Files", hashlib.md5):
        text += f"{field}:\n" + "".join(
            f" {digest(path.read_bytes()).hexdigest()} {path.stat().st_size} {path.name}\n"
            for path in paths)
    dsc = folder / f"{name}_{full}.dsc"
    dsc.write_text(text)
    return dsc


def quilt(patches, folder="patches", series="series"):
    """The members of a debian.tar that applies `patches`, which maps names to texts."""
    return {f"/debian/{folder}/{series}": "".join(f"{name}\n" for name in patches).encode(),
            **{f"/debian/{folder}/{name}": text for name, text in patches.items()}}


def unpack(dsc, into):
    """The tree that dpkg-source makes, or None if it refuses."""
    done = run("dpkg-source", "--no-copy", "-x", dsc, into, check=False,
               env={"DEB_VENDOR": "Debian"})
    return None if done.returncode else into


def program_naming(folder, names, top="."):
    """A program whose DWARF names these sources, from a unit whose folder is `top`."""
    text = "int main(void) { return 0; }\n" + "".join(
        f'#line 1 "{name}"\nint v{number};\n' for number, name in enumerate(names))
    write_files(folder, {"unit.c": text.encode()})
    return compile_program(folder, "unit.c", f"-fdebug-prefix-map={folder}={top}")


def make_dbgsym(folder, program, version="1.0-1", suffix="deb", member="/usr/lib/debug/sample"):
    return make_deb(folder / f"sample-dbgsym.{suffix}", {member: program.path}, "none",
                    "sample-dbgsym", f"{version}+b1", {"Source": f"sample ({version})"})
