"""Signed package repositories, made with the tools that distributions use, and served by nginx."""

import os
import random
import shutil
import tempfile
import time
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import unquote

from tests.support.indexer.packages import make_deb
from tests.support.programs import run
from tests.support.server.nginx import free_port, nginx

COMPRESSORS = {"xz": "xz", "gz": "gzip", "bz2": "bzip2", "zst": "zstd", "lzma": "lzma"}


class Signer:
    """An OpenPGP key, which is made on entry."""

    def __init__(self, algorithm="ed25519"):
        self.algorithm = algorithm

    def __enter__(self):
        # The agent's socket needs a short path.
        self.home = Path(tempfile.mkdtemp())
        self.gpg("--quick-generate-key", "tests@example.org", self.algorithm, "sign", "never")
        listing = self.gpg("--list-keys", "--with-colons").stdout
        self.fingerprint = listing.split("fpr:")[1].strip(":")[:40]
        self.keyring, self.armored = self.home / "key.gpg", self.home / "key.asc"
        self.gpg("--export", "-o", self.keyring)
        self.gpg("--export", "--armor", "-o", self.armored)
        return self

    def __exit__(self, *_):
        run("gpgconf", "--homedir", self.home, "--kill", "all")
        shutil.rmtree(self.home, ignore_errors=True)

    def gpg(self, *arguments):
        return run("gpg", "--homedir", self.home, "--batch", "--yes", "--passphrase=", *arguments)

    def sign_rpm(self, package):
        macros = {"_gpg_path": self.home, "_gpg_name": self.fingerprint, "__gpg": "/usr/bin/gpg",
                  "_dbpath": self.home / "db"}
        run("rpmsign", *(f"--define={key} {value}" for key, value in macros.items()),
            "--addsign", package)


def _show_as_newer(path):
    """nginx's validators count whole seconds."""
    _show_as_newer.time = max(getattr(_show_as_newer, "time", 0) + 1, int(time.time()))
    os.utime(path, (_show_as_newer.time, _show_as_newer.time))


class AptRepository:
    """The suite is called stable, and its component main."""

    def __init__(self, root, signer, flat=False):
        self.root, self.signer, self.flat = root, signer, flat
        self.pool = root / "pool"
        self.top = root if flat else root / "dists/stable"
        self.pool.mkdir(parents=True)

    def add(self, name, files, version="6.1.1-1", arch="amd64", compression="xz", **fields):
        fields = {"Architecture": arch, **{key.replace("_", "-"): v for key, v in fields.items()}}
        return make_deb(self.pool / f"{name}_{version}_{arch}.deb", files, compression, name,
                        version, fields)

    def add_kernel(self, kernel, version="6.1.1-1", arch="amd64", extra=None, **fields):
        """Debian's pair of packages. Returns the one with the debuginfo, and then the image."""
        name, fields = f"linux-image-{kernel.release}", {"Source": "linux", **fields}
        files = {**kernel.files(debug=True), **(extra or {})}
        debug = self.add(f"{name}-dbg", files, version, arch, **fields)
        return debug, self.add(name, kernel.files(debug=False), version, arch, Source="linux")

    def write_indexes(self, architectures=("amd64",), forms=("xz",), edit=lambda text: text):
        shutil.rmtree(self.root / "dists", ignore_errors=True)
        for arch in [None] if self.flat else architectures:
            index = self.top / (f"main/binary-{arch}/Packages" if arch else "Packages")
            index.parent.mkdir(parents=True, exist_ok=True)
            only = ["--arch", arch] if arch else []
            index.write_text(
                edit(run("apt-ftparchive", *only, "packages", "pool", cwd=self.root).stdout))
            for form in filter(None, forms):
                packed = run(COMPRESSORS[form], "-c", index, text=False).stdout
                index.with_suffix(f".{form}").write_bytes(packed)

    def write_release(self, signature="inline", by_hash=False, fields=None, signing=()):
        for name in "InRelease", "Release", "Release.gpg":
            (self.top / name).unlink(missing_ok=True)
        option = f"APT::FTPArchive::DoByHash={'true' if by_hash else 'false'}"
        lines = run("apt-ftparchive", "-o", option, "release", self.top).stdout.splitlines(True)
        fields = {"Suite": "stable", **({"Acquire-By-Hash": "yes"} if by_hash else {}),
                  **(fields or {})}
        release = self.top / "Release"
        release.write_text("".join(f"{key}: {value}\n" for key, value in fields.items())
                           + "".join(line for line in lines if line.split(":")[0] not in fields))
        if signature == "inline":
            self.signer.gpg(*signing, "--clearsign", "-o", self.top / "InRelease", release)
            release.unlink()
        elif signature == "detached":
            self.signer.gpg(*signing, "-abs", "-o", self.top / "Release.gpg", release)
        _show_as_newer(self.top / ("InRelease" if signature == "inline" else "Release"))

    def publish(self, architectures=("amd64",), forms=("xz",), edit=lambda text: text, **release):
        """As on Debian's mirrors, the Release file names a plain Packages that is not there."""
        self.write_indexes(architectures, forms, edit)
        self.write_release(**release)
        for plain in [] if "" in forms else self.top.glob("**/Packages"):
            plain.unlink()

    def line(self, url, options="arch=amd64"):
        suite = "./" if self.flat else "stable main"
        return f"deb [signed-by={self.signer.keyring} {options}] {url} {suite}"


def publish_rpms(root, signer=None, compression="gz", checksum="sha256"):
    shutil.rmtree(root / "repodata", ignore_errors=True)
    run("createrepo_c", "--no-database", f"--general-compress-type={compression}",
        f"--checksum={checksum}", root)
    if signer:
        signer.gpg("-abs", root / "repodata/repomd.xml")
    _show_as_newer(root / "repodata/repomd.xml")


class Kernel:
    """A made-up vmlinux with one module, from a Workshop."""

    def __init__(self, workshop, release, build=1, cpu="x86_64"):
        self.release = release
        self.vmlinux = workshop.vmlinux(release, build, cpu)
        self.module = workshop.driver(release, "led", build, cpu)

    def files(self, debug):
        module = f"/lib/modules/{self.release}/led.ko"
        if debug:
            return {f"/usr/lib/debug/boot/vmlinux-{self.release}": self.vmlinux.full,
                    f"/usr/lib/debug{module}": self.module.full}
        return {f"/boot/vmlinux-{self.release}": self.vmlinux.stripped,
                module: self.module.stripped}


def filler(megabytes):
    """Bytes that no compression shrinks."""
    return random.Random(megabytes).randbytes(megabytes << 20)


@dataclass
class Request:
    path: str
    status: int
    size: int
    user: str


class Mirror:
    """nginx, which serves `root` as it is, and with some habit or other under each prefix."""

    PASSWORD = "p@ss/w0rd"

    def __init__(self, folder):
        self.folder, self.root, self.port = folder, folder / "root", free_port()
        self.url = f"http://127.0.0.1:{self.port}"

    @contextmanager
    def running(self):
        self.root.mkdir(parents=True, exist_ok=True)
        (self.folder / "users").write_text(f"reader:{{PLAIN}}{self.PASSWORD}\n")
        settings = f"""
            log_format brief '$request_uri $status $body_bytes_sent $remote_user';
            server {{
                listen 127.0.0.1:{self.port}; root {self.root}; access_log access brief;
                error_page 429 @later; sendfile on;
                location @later {{ add_header Retry-After 3600 always; return 429; }}
                location / {{
                    if (-f {self.folder}/500) {{ return 500; }}
                    if (-f {self.folder}/429) {{ return 429; }}
                }}
                location /no-ranges/ {{ alias {self.root}/; max_ranges 0; }}
                location /slow/ {{ alias {self.root}/; limit_rate 20m; }}
                location /private/ {{
                    alias {self.root}/; auth_basic x; auth_basic_user_file {self.folder}/users;
                }}
                location ~ ^/moved/(\\d+)(.*) {{ return 302 http://127.0.0.1:$1$2; }}
            }}"""
        with nginx(self.folder, settings, self.port):
            yield self

    @contextmanager
    def answering(self, status):
        (self.folder / str(status)).touch()
        yield
        (self.folder / str(status)).unlink()

    def requests(self, part=""):
        """Those whose path holds `part`. A request of our own shows that the log is up to date."""
        run("curl", "-s", f"{self.url}/no-ranges/mark")
        lines = [line.split() for line in (self.folder / "access").read_text().splitlines()]
        return [Request(unquote(path), int(status), int(size), user)
                for path, status, size, user in lines
                if part in unquote(path) and not path.endswith("/mark")]

    def bytes_of(self, package):
        return sum(request.size for request in self.requests(package.name))

    def forget(self):
        self.requests()
        (self.folder / "access").write_text("")
