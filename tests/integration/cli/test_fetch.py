"""relinfo fetch: a server's kernel as a tree like /usr/lib/debug."""

import json
import os
import pty
import re
import subprocess
from types import SimpleNamespace

import pytest

from tests.support.elf.kernels import Workshop
from tests.support.elf.modules import build_id_of
from tests.support.indexer.packages import make_deb, make_rpm
from tests.support.programs import RELINFO, relinfo, run
from tests.support.service.relay import Relay
from tests.support.service.repositories import AptRepository, Kernel, Mirror, Signer
from tests.support.service.upstream import Upstream, head, raw

DEBIAN, FEDORA = "6.1.0-9-amd64", "6.9.1-200.fc40.x86_64"
MODULES = {"nf_nat": "kernel/net/nf_nat", "nf_log": "kernel/net/nf_log", "dm_mod": "kernel/dm-mod"}


@pytest.fixture(scope="module")
def site(tmp_path_factory, serve_shared):
    workshop, folder = Workshop(tmp_path_factory.mktemp("workshop")), tmp_path_factory.mktemp("p")
    trees = {
        release: {
            vmlinux: workshop.vmlinux(release),
            **{f"lib/modules/{release}/{path}{ending}": workshop.driver(release, name)
               for name, path in MODULES.items()},
        }
        for release, vmlinux, ending in [(DEBIAN, f"boot/vmlinux-{DEBIAN}", ".ko"),
                                         (FEDORA, f"lib/modules/{FEDORA}/vmlinux", ".ko.debug")]
    }
    for release, make, name in (DEBIAN, make_deb, "k.deb"), (FEDORA, make_rpm, "k.rpm"):
        make(folder / name, {f"/usr/lib/debug/{path}": file.full
                             for path, file in trees[release].items()})
    return SimpleNamespace(server=serve_shared(folder), trees=trees, workshop=workshop)


def fetch(url, release, folder, *flags, **options):
    return relinfo("fetch", "--server", url, release, "-o", folder, *flags, **options)


def files_in(folder):
    return sorted(path.name for path in folder.rglob("*")
                  if path.is_file() and not path.is_symlink())


@pytest.mark.parametrize("release", [DEBIAN, FEDORA])
def test_the_tree_is_as_the_package_has_it(site, tmp_path, release):
    fetch(site.server.url, release, tmp_path / "first")
    tree = (tmp_path / "first").rename(tmp_path / "moved")
    assert len(files_in(tree)) == 4
    for path, file in site.trees[release].items():
        served = site.server.fetch(f"/portable/buildid/{file.build_id}/debuginfo")
        link = tree / f".build-id/{file.build_id[:2]}/{file.build_id[2:]}.debug"
        assert (tree / path).read_bytes() == link.read_bytes() == served
    for path in f"vmlinux-{release}", f"boot/vmlinux-{release}", f"lib/modules/{release}/vmlinux":
        assert build_id_of(tree / path) == site.workshop.vmlinux(release).build_id
    assert "slots" in run("gdb-multiarch", "-nx", "-batch", f"-iex=set debug-file-directory {tree}",
                          "-ex=ptype struct driver_state", file.stripped).stdout


def test_only_what_is_missing_or_damaged_is_downloaded(site, tmp_path):
    def downloads():
        with Relay(site.server.port) as relay:
            fetch(relay.url, DEBIAN, DEBIAN, cwd=tmp_path)
            return re.findall(rb"(?s)GET /portable/.*?\r\n\r\n", relay.sent)

    first = downloads()
    assert len(first) == 4 and all(re.search(rb"Accept-Encoding:.*zstd", each) for each in first)
    assert not downloads()
    module = next(tmp_path.rglob("nf_nat.ko"))
    whole = module.read_bytes()
    other = site.workshop.driver(DEBIAN, "nf_nat", 2)
    for unfit in whole[:-100], other.full.read_bytes():
        module.write_bytes(unfit)
        assert len(downloads()) == 1 and module.read_bytes() == whole


def test_a_choice_of_modules(site, tmp_path):
    def chosen(*flags, status=0):
        folder = tmp_path / str(len(os.listdir(tmp_path)))
        kernel = site.workshop.vmlinux(DEBIAN).build_id
        result = fetch(site.server.url, kernel, folder, *flags, check=False)
        assert result.returncode == status and ("xfs: " in result.stderr) == bool(status)
        return " ".join(files_in(folder))

    assert chosen("--no-modules") == "vmlinux"
    assert chosen("-m", "nf_*") == "nf_log.ko nf_nat.ko vmlinux"
    assert chosen("-m", "dm-mod.ko\r\nnf_nat", "-m", "xfs,", status=1) == (
        "dm-mod.ko nf_nat.ko vmlinux")
    unknown = fetch(site.server.url, "6.0.0", tmp_path / "none", check=False)
    assert "6.0.0" in unknown.stderr and not (tmp_path / "none").exists()


def test_a_terminal_shows_a_bar(site, tmp_path):
    ours, theirs = pty.openpty()
    subprocess.run([RELINFO, "fetch", "--server", site.server.url, DEBIAN, "-o", tmp_path],
                   stderr=theirs, env={**os.environ, "TERM": "xterm"}, check=True)
    os.close(theirs)
    with open(ours, "rb", buffering=0) as terminal:
        assert re.search(rb"fetching 6.1.0-9-amd64 \[#+-+\] +\d+%", terminal.read(1 << 16))


def test_a_listed_kernel_is_waited_for(site, serve, tmp_path):
    kernel = Kernel(site.workshop, "6.1.0-10-amd64")
    with Signer() as signer, Mirror(tmp_path / "mirror").running() as mirror:
        apt = AptRepository(mirror.root, signer)
        apt.add_kernel(kernel)
        apt.publish()
        server = serve("--repository", apt.line(mirror.url))
        assert server.api("/kernels")["items"][0]["state"] == "listed"
        fetch(server.url, kernel.release, tmp_path / "tree")
    assert files_in(tmp_path / "tree") == ["led.ko", "vmlinux"]


@pytest.fixture
def mock(site):
    """serve(release, modules) describes a kernel, whose modules have these names and members."""
    with Upstream() as server:
        def describe(file, **fields):
            server.answers[f"/portable/buildid/{file.build_id}/debuginfo"] = file.full.read_bytes()
            return {"build_id": file.build_id, "debuginfo": {"dwarf": True}, **fields}

        def answer(path, body):
            data = json.dumps(body).encode()
            server.answers[f"/api/v1{path}"] = raw(
                head(200, Content_Type="application/json", Content_Length=len(data)), data)

        def serve(release, modules):
            vmlinux = site.workshop.vmlinux(DEBIAN)
            answer(f"/buildid/{vmlinux.build_id}",
                   describe(vmlinux, kind="kernel", name="vmlinux", release=release))
            server.files = [site.workshop.driver(DEBIAN, name) for name in MODULES]
            answer(f"/files?kernel={vmlinux.build_id}&kind=module&limit=100000", {"items": [
                describe(file, kind="module", name=name, debuginfo={"member": member})
                for file, (name, member) in zip(server.files, modules)]})
            return server.url, vmlinux.build_id

        server.serve = serve
        yield server


def test_names_from_a_server_stay_in_the_tree(mock, tmp_path):
    tree, outside = tmp_path / "a/b/tree", tmp_path / "outside"
    (tree / "lib/modules/6.1").mkdir(parents=True)
    outside.mkdir()
    (tree / "lib/modules/6.1/build").symlink_to(outside)
    fetch(*mock.serve("6.1", [("../../../../x", "/lib/modules/6.1/../../../../x.ko"),
                              ("y", "/lib/modules/6.1/build/y.ko"), ("y", "y.ko")]), tree)
    assert files_in(tmp_path) == files_in(tree) == ["module.ko", "vmlinux", "y.ko", "y.ko"]
    for release in "..", "../../../x", "":
        assert "cannot name a folder" in fetch(*mock.serve(release, []), tree, check=False).stderr


def test_a_file_is_whole_or_absent(mock, tmp_path):
    kernel = mock.serve("6.1", [(name, "") for name in ("swapped", "good", "cut")])
    swapped, good, cut = (f"/portable/buildid/{file.build_id}/debuginfo" for file in mock.files)
    whole = mock.answers[cut]
    mock.answers[swapped] = mock.answers[good]
    for answer in raw(head(200, Content_Length=len(whole)), whole[:-9]), whole[:-9]:
        mock.answers[cut] = answer
        result = fetch(*kernel, tmp_path, check=False)
        assert result.returncode == 1 and re.search("swapped: .* another file", result.stderr)
        assert "cut: " in result.stderr and files_in(tmp_path) == ["good.ko", "vmlinux"]
