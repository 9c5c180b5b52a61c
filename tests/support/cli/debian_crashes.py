"""Debian's kernels, crashed by crash_guest.py and kept in the benchmark's cache."""

import re
from pathlib import Path

from tests.bench import debian
from tests.support.cli import crash_guest
from tests.support.programs import run


def _options(arch, suite="bookworm"):
    """apt's, for lists of our own of that CPU."""
    archive = debian.archive_url(security="security" in suite)
    home = debian.CACHE / f"apt-{suite}-{arch}"
    options = [*debian.private_apt(home, f"deb [arch={arch}] {archive} {suite} main"),
               f"-oAPT::Architecture={arch}", f"-oAPT::Architectures={arch}"]
    run("apt-get", *options, "update")
    return options


def packages(series, arch):
    """A folder with the newest cloud kernel of Linux 6.1 or 6.12, and all that a guest needs."""
    suite = "bookworm" if series == "6.1" else "bookworm-security"

    def fill(folder: Path) -> None:
        options = _options(arch, suite)
        names = run("apt-cache", *options, "pkgnames", f"linux-image-{series}.").stdout
        release = max(re.findall(rf"(?m)^linux-image-(\S+-cloud-{arch})-dbg$", names),
                      key=lambda name: [int(number) for number in re.findall(r"\d+", name)])
        needs = run("apt-cache", *options, "depends", f"linux-headers-{release}").stdout
        common, kbuild = (re.search(rf"Depends: (linux-{part}-\S+)", needs)[1]
                          for part in ["headers", "kbuild"])
        run("apt-get", *options, "download", f"linux-image-{release}", f"linux-image-{release}-dbg",
            f"linux-headers-{release}", common, cwd=folder)
        run("apt-get", *_options(arch), "download", "busybox-static", cwd=folder)
        host = run("dpkg", "--print-architecture").stdout.strip()
        run("apt-get", *_options(host, suite), "download", kbuild, cwd=folder)

    return debian.cached(f"guest-{series}-{arch}", fill)


def debug_package(series, arch):
    return next(packages(series, arch).glob("*-dbg_*.deb"))


def crashed(series, arch, place="thread", memory=256, by_kexec=False):
    """The folder that crash_guest.crash() fills. `place` is thread or timer."""
    guest = [path for path in packages(series, arch).glob("*.deb") if "-dbg_" not in path.name]
    return debian.cached(
        f"crash-{series}-{arch}-{place}-{memory}" + "-kexec" * by_kexec,
        lambda folder: crash_guest.crash(guest, arch, folder, place == "timer", memory, by_kexec))
