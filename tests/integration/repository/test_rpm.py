"""rpm repositories, and dnf's files that name them."""

import hashlib
import re
import shutil

import pytest

from tests.support.indexer.packages import make_rpm
from tests.support.programs import run
from tests.support.service.listed import debuginfo, reasons, repository_of, states
from tests.support.service.repositories import Kernel, publish_rpms

ARCH = run("uname", "-m").stdout.strip()
RELEASE = f"6.8.5-1.{ARCH}"


@pytest.fixture(scope="module")
def kernel(workshop):
    return Kernel(workshop, RELEASE)


@pytest.fixture(scope="module")
def built(kernel, tmp_path_factory):
    folder = tmp_path_factory.mktemp("rpms")
    for name, debug, provides in [("kernel-debuginfo", True, []),
                                  ("kernel-core", False, [f"kernel-uname-r = {RELEASE}"])]:
        make_rpm(folder / f"{name}.rpm", kernel.files(debug), name=name, version="6.8.5",
                 provides=provides)
    return folder


@pytest.fixture
def rpms(built, mirror):
    return shutil.copytree(built, mirror.root / "os")


def sha256(data):
    return hashlib.sha256(data).hexdigest()


def rewrite_primary(root, compressor, extension, edit=lambda text: text):
    (packed,), repomd = root.glob("repodata/*primary.xml.gz"), root / "repodata/repomd.xml"
    old, plain = packed.read_bytes(), root / "repodata/primary.xml"
    plain.write_text(edit(run("zcat", packed).stdout))
    new = run(compressor, "-c", plain, text=False).stdout
    text = repomd.read_text().replace(packed.name, f"primary.xml.{extension}")
    text = text.replace(sha256(old), sha256(new))
    repomd.write_text(text.replace(f"<size>{len(old)}<", f"<size>{len(new)}<"))
    (root / f"repodata/primary.xml.{extension}").write_bytes(new)


@pytest.mark.parametrize("compression, checksum", [("gz", "sha256"), ("xz", "sha512"),
                                                   ("zstd", "sha256")])
def test_a_kernel_by_build_id(serve, rpms, mirror, signer, kernel, compression, checksum):
    publish_rpms(rpms, None, compression.replace("zstd", "gz"), checksum)
    if compression == "zstd":
        rewrite_primary(rpms, "zstd", "zst")  # this createrepo_c is older than zstd indexes
    signer.gpg("-abs", rpms / "repodata/repomd.xml")
    server = serve("--repository", f"rpm [gpgkey={signer.armored}] {mirror.url}/os")
    assert states(server) == {RELEASE: "listed"}
    assert mirror.requests("debuginfo") == []
    assert server.fetch(debuginfo(kernel.module)) == kernel.module.full.read_bytes()
    assert states(server) == {RELEASE: "ready"}

    mirror.forget()
    server.rescan()
    assert [each.status for each in mirror.requests("repodata")] == [304]


def test_names_and_provides(serve, mirror, module):
    """A debug package takes its release from the others of its build, or else from its name."""
    program = module()
    for name, provides in [
        ("kernel-rt-debuginfo", []), ("kernel-tools-debuginfo", []),
        ("kernel-default-debuginfo", ["debuginfo(build-id) = 0011"]),
        ("kernel-default", ["kernel-uname-r = 6.8.5.1-default"]),
        ("kernel-devel", [f"kernel-devel-uname-r = {RELEASE}"]),
        ("sensor-debuginfo", [f"debuginfo(build-id) = {program.build_id}"]),
    ]:
        make_rpm(mirror.root / f"{name}.rpm", {"/usr/lib/debug/x": program.full}, name=name,
                 version="6.8.5", provides=provides)
    publish_rpms(mirror.root)
    flags = ["--repository", f"rpm [trusted=yes] {mirror.url}"]
    assert set(states(serve(*flags))) == {f"{RELEASE}+rt", "6.8.5.1-default"}
    assert mirror.requests(".rpm") == []
    server = serve(*flags, "--repository-packages=*-debuginfo")
    assert server.fetch(debuginfo(program)) == program.full.read_bytes()
    assert {each.path for each in mirror.requests(".rpm")} == {"/sensor-debuginfo.rpm"}


def repo_file(folder, text):
    (folder / "a.repo").write_bytes(text.encode())
    return ["--repository", folder / "a.repo"]


@pytest.mark.parametrize("index, packages, settings, cause", [
    ("ours", None, "", None),
    ("ours", None, "repo_gpgcheck=1", None),
    (None, "ours", "gpgcheck=1", None),
    (None, None, "gpgcheck=0", None),
    (None, None, "", "it is not signed"),
    (None, "theirs", "gpgcheck=1", "which is not trusted"),
    (None, "ours", "repo_gpgcheck=1", "there is no repodata/repomd.xml.asc"),
    ("theirs", "ours", "gpgcheck=1", "which is not trusted"),
])
def test_trust_as_dnf_has_it(serve, rpms, mirror, signer, stranger, kernel, tmp_path, index,
                             packages, settings, cause):
    keys = {"ours": stranger, "theirs": signer, None: None}
    if packages:
        keys[packages].sign_rpm(rpms / "kernel-debuginfo.rpm")
    (rpms / "kernel-core.rpm").unlink()
    publish_rpms(rpms, keys[index])
    text = f"[os]\nbaseurl={mirror.url}/os\ngpgkey=file://{stranger.armored}\n{settings}\n"
    server = serve(*repo_file(tmp_path, text))
    server.get(f"/api/v1/files?release={RELEASE}")
    assert (server.get(debuginfo(kernel.module)).status == 200) == (not cause)
    assert cause in reasons(server) if cause else not reasons(server)


def test_a_signed_header_vouches_for_its_payload(serve, rpms, mirror, stranger, tmp_path):
    (rpms / "kernel-core.rpm").unlink()
    stranger.sign_rpm(rpms / "kernel-debuginfo.rpm")
    with (rpms / "kernel-debuginfo.rpm").open("ab") as package:
        package.write(b"more")
    publish_rpms(rpms)
    text = f"[os]\nbaseurl={mirror.url}/os\ngpgkey={stranger.armored}"
    server = serve(*repo_file(tmp_path, text))
    assert server.get(f"/api/v1/files?release={RELEASE}").status == 503
    assert "payload is not the one" in reasons(server)


def test_a_signed_rpm_within_another_archive_vouches_for_nothing(serve, rpms, mirror, stranger,
                                                                 tmp_path):
    """The lead and the signature header are not signed, and have room for a whole archive."""
    package = rpms / "kernel-debuginfo.rpm"
    (rpms / "kernel-core.rpm").unlink()
    stranger.sign_rpm(package)
    publish_rpms(rpms)
    sound = package.read_bytes()
    package.write_bytes(b"./usr" + sound[5:])
    rewrite_primary(rpms, "gzip", "gz", lambda text: text.replace(sha256(sound),
                                                                  sha256(package.read_bytes())))
    text = f"[os]\nbaseurl={mirror.url}/os\ngpgkey={stranger.armored}"
    server = serve(*repo_file(tmp_path, text))
    assert server.get(f"/api/v1/files?release={RELEASE}").status == 503
    assert "it is no rpm" in reasons(server)


def test_a_line_needs_a_signed_index(serve, rpms, mirror, signer):
    publish_rpms(rpms)
    server = serve("--repository", f"rpm [gpgkey={signer.armored}] {mirror.url}/os")
    assert "not signed" in repository_of(server)["error"] and states(server) == {}


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_a_file_like_fedoras(serve, rpms, mirror, signer, kernel, tmp_path, line_end):
    """A metalink whose first mirror is behind, variables, and debuginfo that is not enabled."""
    debug, stale = mirror.root / f"40/{ARCH}/debug", mirror.root / "stale"
    debug.mkdir(parents=True)
    stale.mkdir()
    (rpms / "kernel-debuginfo.rpm").rename(debug / "kernel-debuginfo.rpm")
    for each in rpms, debug, stale:
        publish_rpms(each, signer)
    shutil.copy(signer.armored, mirror.root / "key-40")
    digest = sha256((rpms / "repodata/repomd.xml").read_bytes())
    urls = ["rsync://127.0.0.1/os", f"file://{rpms}", f"{mirror.url}/stale", f"{mirror.url}/os"]
    (mirror.root / "metalink").write_text(
        '<?xml version="1.0"?><metalink xmlns="http://www.metalinker.org/"><files><file>'
        f'<verification><hash type="sha256">{digest}</hash></verification><resources>'
        + "".join(f"<url>{url}/repodata/repomd.xml</url>" for url in urls)
        + "</resources></file></files></metalink>")
    text = f"""\
[os]
name = Sample $releasever
#baseurl=http://example.org/
metalink={mirror.url}/metalink?repo=os-$releasever&arch=$basearch
enabled=1
gpgkey={mirror.url}/key-$releasever

[os-debuginfo]
baseurl={mirror.url}/nothing
        {mirror.url}/private/${{releasever}}/$basearch/debug/
username=reader
password={mirror.PASSWORD}
enabled=0
gpgkey=file://{signer.armored}

[os-source]
baseurl={mirror.url}/$unset
enabled=0
"""
    server = serve(*repo_file(tmp_path, text.replace("\n", line_end)),
                   env={"DNF_VAR_releasever": "40"})
    assert [each["error"] for each in server.api("/repositories")["items"]] == [None, None]
    assert server.fetch(debuginfo(kernel.module)) == kernel.module.full.read_bytes()
    assert mirror.requests("/os/kernel-core.rpm")


@pytest.mark.parametrize("comma", [",", ", ", ",\n "])
def test_commas_between_urls(serve, rpms, mirror, tmp_path, comma):
    publish_rpms(rpms)
    text = f"[os]\nbaseurl={mirror.url}/os{comma}{mirror.url}/nothing\ngpgcheck=0"
    assert states(serve(*repo_file(tmp_path, text))) == {RELEASE: "listed"}


def test_a_mirror_that_falls_behind_its_metalink_is_left(serve, rpms, mirror, tmp_path):
    def name_in_metalink(root):
        digest = sha256((root / "repodata/repomd.xml").read_bytes())
        (mirror.root / "metalink").write_text(
            f'<metalink><hash type="sha256">{digest}</hash>'
            f"<url>{mirror.url}/stale</url><url>{mirror.url}/os</url></metalink>")

    stale = mirror.root / "stale"
    stale.mkdir()
    publish_rpms(stale)
    name_in_metalink(stale)
    server = serve(*repo_file(tmp_path, f"[os]\nmetalink={mirror.url}/metalink\ngpgcheck=0"))
    assert (repository_of(server)["error"], states(server)) == (None, {})
    publish_rpms(rpms)
    name_in_metalink(rpms)
    server.rescan()
    assert states(server) == {RELEASE: "listed"}


def test_a_miss_is_503_while_any_mirror_may_recover(serve, mirror, kernel, tmp_path):
    text = f"[os]\nbaseurl={mirror.url}/os {mirror.url}/no-ranges/nothing\ngpgcheck=0"
    with mirror.answering(500):
        server = serve(*repo_file(tmp_path, text), "--startup-wait=0")
        assert "500" in repository_of(server)["error"]
        assert server.get(debuginfo(kernel.module)).status == 503


@pytest.mark.parametrize("edit, cause", [
    (lambda text: text.replace("<repomd", '<!DOCTYPE r [<!ENTITY a "b">]><repomd', 1), "DOCTYPE"),
    (lambda text: text[:300], "line "),
    (lambda text: "<html>Welcome</html>", "holds <html>"),
    (lambda text: re.sub('href="repodata', 'href="../..', text), "does not stay within"),
])
def test_a_bad_repomd(serve, rpms, mirror, edit, cause):
    publish_rpms(rpms)
    repomd = rpms / "repodata/repomd.xml"
    repomd.write_text(edit(repomd.read_text()))
    server = serve("--repository", f"rpm [trusted=yes] {mirror.url}/os")
    assert cause in repository_of(server)["error"]
