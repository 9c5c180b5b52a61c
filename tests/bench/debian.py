"""The benchmark's inputs and its peer, from Debian's archive, kept in the user's cache folder."""

import fcntl
import functools
import os
import re
import shutil
from collections.abc import Callable
from pathlib import Path

from tests.support.programs import run

CACHE = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache")) / "relinfod-bench"
AS_THIS_USER = ["-o", "APT::Sandbox::User=root"]


def cached(name: str, fill: Callable[[Path], None]) -> Path:
    """A folder that `fill` makes once. It gets its name only when it is whole."""
    folder, unfinished = CACHE / name, CACHE / f"{name}.part"
    CACHE.mkdir(parents=True, exist_ok=True)
    with open(CACHE / f"{name}.lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not folder.exists():
            print(f"preparing {folder}", flush=True)
            shutil.rmtree(unfinished, ignore_errors=True)
            unfinished.mkdir()
            fill(unfinished)
            unfinished.rename(folder)
    return folder


def archive_url(security: bool = False) -> str:
    """Of the mirror that this machine's apt uses."""
    listed = run("apt-get", "indextargets", "--no-release-info", "--format", "$(REPO_URI)").stdout
    return next(uri for uri in listed.split() if ("security" in uri) == security)


def private_apt(home: Path, line: str) -> list[str]:
    """apt's options for one source, whose lists are kept in `home`."""
    for folder in ["lists/partial", "cache", "parts"]:
        (home / folder).mkdir(parents=True, exist_ok=True)
    (home / "sources.list").write_text(line + "\n")
    settings = {
        "Etc::sourcelist": home / "sources.list",
        "Etc::sourceparts": home / "parts",
        "State::lists": home / "lists",
        "State::status": os.devnull,
        "Cache": home / "cache",
    }
    return [*AS_THIS_USER, *(f"-oDir::{key}={value}" for key, value in settings.items())]


@functools.cache
def apt_options(suite: str) -> list[str]:
    """For lists of our own, so that the system's sources need not name the suite."""
    options = private_apt(CACHE / f"apt-{suite}", f"deb {archive_url()} {suite} main")
    run("apt-get", *options, "update")
    return options


def download(folder: Path, names: list[str], suite: str = "bookworm") -> None:
    run("apt-get", *apt_options(suite), "download", *names, cwd=folder)


def _download_kernel(folder: Path, flavour: str, age: int) -> None:
    names = run("apt-cache", *apt_options("bookworm"), "pkgnames", "linux-image-6.1.0-").stdout
    numbers = sorted(map(int, re.findall(rf"6\.1\.0-(\d+)-{flavour}-dbg", names)))
    download(folder, [f"linux-image-6.1.0-{numbers[-1 - age]}-{flavour}-dbg"])


def kernel(flavour: str = "cloud-amd64") -> Path:
    """The newest linux-image-6.1.0-*-FLAVOUR-dbg."""
    return next(cached(flavour, lambda folder: _download_kernel(folder, flavour, 0)).glob("*.deb"))


def older_vmlinux() -> Path:
    """That of the build before kernel(), alone in its folder."""

    def fill(folder: Path) -> None:
        _download_kernel(folder, "cloud-amd64", 1)
        script = "dpkg-deb --fsys-tarfile *.deb | tar -x --strip-components=5 ./usr/lib/debug/boot"
        run("sh", "-c", script + " && rm *.deb System.map*", cwd=folder)

    return next(cached("older", fill).glob("vmlinux-*"))


def kernel_image() -> Path:
    """The package that boots kernel()."""
    name = kernel().name.split("-dbg_")[0]
    return next(cached("image", lambda folder: download(folder, [name])).glob("*.deb"))


def packages_index() -> Path:
    """The Packages.xz of bookworm's main, made again from apt's copy."""

    def fill(folder: Path) -> None:
        listed = run("apt-get", *apt_options("bookworm"), "indextargets", "--format", "$(FILENAME)",
                     "Identifier: Packages").stdout.split()[0]
        run("sh", "-c", '/usr/lib/apt/apt-helper cat-file "$0" | xz -T1 >Packages.xz', listed,
            cwd=folder)

    return cached("index", fill) / "Packages.xz"


def kernel_tree() -> Path:
    return cached("tree", lambda folder: run("dpkg-deb", "-x", kernel(), folder))


def kernel_as_zstd() -> Path:
    """The same package with its files in one zstd frame."""

    def fill(folder: Path) -> None:
        script = (
            'ar x "$0" debian-binary control.tar.xz && dpkg-deb --fsys-tarfile "$0" | zstd -q -T0 '
            "-o data.tar.zst && ar rc zstd.deb debian-binary control.tar.xz data.tar.zst"
        )
        run("sh", "-c", script + " && rm *.tar.* debian-binary", kernel(), cwd=folder)

    return cached("zstd", fill) / "zstd.deb"


def listing_packages() -> Path:
    """A folder of the 50 largest packages under 25 MB that have a Build-Ids field."""

    def fill(folder: Path) -> None:
        records = run("apt-cache", *apt_options("bookworm"), "dumpavail").stdout.split("\n\n")
        sizes = {
            record.split()[1]: int(re.search(r"^Size: (\d+)", record, re.MULTILINE)[1])
            for record in records if "\nBuild-Ids:" in record
        }
        small = sorted((name for name in sizes if sizes[name] < 25e6), key=sizes.get)
        download(folder, small[-50:])

    return cached("listing", fill)


def elfutils(program: str) -> list[str]:
    """The command that runs a program of elfutils from bookworm-backports."""

    def fill(folder: Path) -> None:
        names = ["debuginfod", "elfutils", "libasm1", "libdebuginfod1", "libdw1", "libelf1"]
        download(folder, names, "bookworm-backports")
        for package in folder.glob("*.deb"):
            run("dpkg-deb", "-x", package, folder)

    usr = cached("elfutils", fill) / "usr"
    libraries = next(usr.glob("lib/*-linux-gnu*"))
    return ["env", f"LD_LIBRARY_PATH={libraries}", f"{usr}/bin/{program}"]
