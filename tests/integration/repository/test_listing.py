"""Reading the indexes of apt repositories, and the notations that name them."""

import pytest

from tests.support.programs import RELINFOD, run
from tests.support.service.listed import (await_listing, debuginfo, list_again, reasons,
                                          repository_of, states)
from tests.support.service.repositories import AptRepository, Kernel


def add_declaring(apt, kernel, **options):
    """With Build-Ids, so that nothing has to be learned."""
    ids = f"{kernel.vmlinux.build_id} {kernel.module.build_id}"
    return apt.add_kernel(kernel, Build_Ids=ids, **options)


@pytest.mark.parametrize("publishing", [
    {"forms": ["xz"]}, {"forms": ["gz"]}, {"forms": ["bz2"]}, {"forms": ["zst"]},
    {"forms": ["lzma"]}, {"forms": [""]}, {"signature": "detached"}, {"by_hash": True},
], ids=str)
def test_listing_costs_only_the_indexes(serve, apt, mirror, kernel, publishing):
    add_declaring(apt, kernel)
    apt.add("hello", {"/usr/bin/hello": b"hello"})
    apt.publish(**publishing)
    server = serve("--repository", apt.line(mirror.url))

    assert server.api("/kernels")["items"] == [
        {"release": kernel.release, "arch": "x86_64", "build_id": None, "path": None, "modules": 0,
         "flavour": "amd64", "state": "listed"}]
    repository = repository_of(server)
    assert (repository["url"], repository["packages"], repository["error"]) == (mirror.url, 2, None)
    assert repository["last_read"]
    assert mirror.requests("/pool/") == []
    assert bool(mirror.requests("/by-hash/SHA256/")) == ("by_hash" in publishing)
    assert not list((server.store / "downloads").iterdir())


@pytest.mark.parametrize("has_release", [True, False])
def test_a_flat_repository(serve, mirror, signer, kernel, has_release):
    flat = AptRepository(mirror.root, signer, flat=True)
    flat.add_kernel(kernel)
    flat.write_indexes(forms=["gz"])
    if has_release:
        flat.write_release()
    options = "arch=amd64" + ("" if has_release else " trusted=yes")
    server = serve("--repository", flat.line(mirror.url, options))
    assert server.fetch(debuginfo(kernel.module)) == kernel.module.full.read_bytes()


def test_a_repository_in_a_folder(serve, apt, kernel):
    apt.add_kernel(kernel)
    apt.publish()
    server = serve("--repository", apt.line(f"file:{apt.root}"))
    assert server.fetch(debuginfo(kernel.module)) == kernel.module.full.read_bytes()


def test_which_packages_are_kernels(serve, apt, mirror):
    """The names are of the kinds that Debian and Ubuntu use."""
    for name in ["linux-image-6.1.0-9-cloud-amd64-dbg", "linux-image-6.12.9+deb13-rt-amd64-dbg",
                 "linux-image-unsigned-6.8.0-31-generic-dbgsym"]:
        apt.add(name, {}, Build_Ids="00112233")
    for name in ["linux-image-6.1.0-9-cloud-amd64", "linux-image-6.1.0-9-cloud-amd64-unsigned",
                 "linux-modules-6.8.0-31-generic", "linux-modules-extra-6.8.0-31-generic",
                 "linux-image-amd64", "linux-image-amd64-dbg", "linux-headers-6.1.0-9-amd64",
                 "linux-image-6.12-amd64-signed-template", "linux-modules-nvidia-535-6.8.0-31"]:
        apt.add(name, {})
    apt.add("linux-image-6.12-rt-amd64", {}, Depends="linux-image-6.12.9+deb13-rt-amd64 (= 1)")
    apt.publish()
    server = serve("--repository", apt.line(mirror.url))
    assert set(states(server)) == {
        "6.1.0-9-cloud-amd64", "6.12.9+deb13-rt-amd64", "6.8.0-31-generic"}
    assert repository_of(server)["packages"] == 7


@pytest.mark.parametrize("options, expected", [
    ("arch=arm64", {"aarch64"}), ("arch=amd64,arm64", {"x86_64", "aarch64"}),
    ("arch=*", {"x86_64", "aarch64"}), ("arch=amd64 arch+=arm64 arch-=amd64", {"aarch64"}),
    ("", {run("uname", "-m").stdout.strip()}),
])
def test_architectures(serve, apt, mirror, options, expected):
    for arch in "amd64", "arm64":
        apt.add(f"linux-image-6.1.0-9-{arch}-dbg", {}, arch=arch, Build_Ids="00112233")
    apt.publish(["amd64", "arm64"])
    server = serve("--repository", apt.line(mirror.url, options))
    assert {item["arch"] for item in server.api("/kernels")["items"]} == expected


@pytest.mark.parametrize("fields, is_read", [
    ({"Architectures": "all amd64"}, True), ({"Architectures": "amd64"}, False),
    ({"Architectures": "all amd64", "No-Support-for-Architecture-all": "Packages"}, False)])
def test_the_index_for_all_cpus_is_read_when_apt_would(serve, apt, mirror, fields, is_read):
    apt.publish(["amd64", "all"], fields=fields)
    serve("--repository", apt.line(mirror.url))
    assert bool(mirror.requests("binary-all")) == is_read


def test_other_packages_by_their_names(serve, apt, mirror, kernel, module):
    program = module()
    apt.add("sensor-dbgsym", {"/usr/lib/debug/sensor.debug": program.full},
            Build_Ids=program.build_id)
    apt.add("sensor", {"/usr/lib/sensor.ko": program.stripped})
    add_declaring(apt, kernel)
    apt.publish()
    server = serve("--repository", apt.line(mirror.url), "--repository-packages=sens*")

    assert states(server) == {}
    assert server.fetch(f"/buildid/{program.build_id}/executable") == program.stripped.read_bytes()
    assert server.fetch(debuginfo(program)) == program.full.read_bytes()
    assert server.get(debuginfo(kernel.module)).status == 404


def test_a_rescan_is_conditional_and_finds_what_is_new(serve, apt, mirror, kernel, workshop):
    add_declaring(apt, kernel)
    apt.publish()
    server = serve("--repository", apt.line(mirror.url))
    mirror.forget()
    server.rescan()
    assert [(each.path, each.status) for each in mirror.requests()] == [
        ("/dists/stable/InRelease", 304)]

    server.stop()
    server = serve("--repository", apt.line(mirror.url), state=server.state)
    assert mirror.requests("Packages") == []

    add_declaring(apt, Kernel(workshop, "6.1.0-10-amd64"))
    apt.publish()
    server.rescan()
    assert states(server) == {"6.1.0-10-amd64": "listed", "6.1.0-9-amd64": "listed"}


def test_a_repository_that_is_no_longer_named_is_dropped(serve, apt, mirror, kernel):
    add_declaring(apt, kernel)
    apt.publish()
    server = serve("--repository", apt.line(mirror.url))
    server.stop()
    server = serve(state=server.state)
    assert (states(server), server.api("/repositories")["items"]) == ({}, [])


SOURCES = """\
# A comment
Types: deb
URIs: {url}/
Suites: stable
# Another
Components: main
Architectures: amd64
Signed-By: {key}

Types: deb
URIs: {url}/nothing
Suites: stable
Components: main
Enabled: no
"""
LIST = """\
# A comment

deb cdrom:[Debian GNU/Linux 12]/ bookworm main
\tdeb  [ arch=amd64  signed-by={key} ]  {url}/  stable  main # here too
deb [arch=amd64 signed-by={key}] {url} stable main
"""
SAVED_AS = {
    "plain": lambda text: text,
    "windows": lambda text: "\ufeff" + text.replace("\n", "\r\n"),
    "loose": lambda text: "\n\n" + text.replace("\n", " \n").replace("URIs", "uris").rstrip(),
}


@pytest.mark.parametrize("saved_as", SAVED_AS)
@pytest.mark.parametrize("name, text", [("a.sources", SOURCES), ("a.list", LIST)], ids=["822", "1"])
def test_files_of_sources(serve, apt, mirror, kernel, tmp_path, name, text, saved_as):
    add_declaring(apt, kernel)
    apt.publish()
    text = SAVED_AS[saved_as](text.format(url=mirror.url, key=apt.signer.armored))
    name = name.upper() if saved_as == "windows" else name
    (tmp_path / name).write_bytes(text.encode())
    server = serve("--repository", tmp_path / name)
    assert (repository_of(server)["error"], states(server)) == (None, {kernel.release: "listed"})


def test_a_key_within_the_file(serve, apt, mirror, kernel, tmp_path):
    add_declaring(apt, kernel)
    apt.publish()
    key = "".join(f"\n {line or '.'}" for line in apt.signer.armored.read_text().splitlines())
    (tmp_path / "a.sources").write_text(SOURCES.format(url=mirror.url, key=key))
    assert states(serve("--repository", tmp_path / "a.sources")) == {kernel.release: "listed"}


def test_a_list_of_mirrors(serve, apt, mirror, kernel, tmp_path):
    add_declaring(apt, kernel)
    apt.publish()
    (tmp_path / "mirrors").write_text(f"{mirror.url}/nothing\n{mirror.url}/\tpriority:2\n")
    server = serve("--repository", apt.line(f"mirror+file://{tmp_path}/mirrors"))
    assert server.fetch(debuginfo(kernel.module)) == kernel.module.full.read_bytes()


@pytest.mark.parametrize("spec, cause", [
    ("http://example.org/debian", "needs its type"),
    ("deb http://example.org/debian", "needs a URL and a suite"),
    ("deb http://example.org/debian stable", "needs components"),
    ("deb ftp://user:secret@example.org/a stable main", "'ftp://example.org/a' is no http"),
    ("deb [arch=amd64 http://example.org/debian stable main", "closing bracket"),
    ("deb [trusted=perhaps] http://example.org/debian stable main", "neither yes nor no"),
    ("rpm http://example.org/fedora stable", "nothing may follow"),
    ("/nonexistent.list", "/nonexistent.list"),
    ("/dev/null", "not a regular file"),
])
def test_a_bad_notation_is_refused_at_the_start(tmp_path, spec, cause):
    result = run(RELINFOD, "-d", tmp_path / "index", "--listen-address=127.0.0.1", "-p0",
                 "--repository", spec, check=False, timeout=60)
    assert result.returncode and cause in result.stderr and "secret" not in result.stderr


@pytest.mark.parametrize("suite, cause", [
    ("nothing main", "dists/nothing/Release"), ("stable other", "lists no Packages of 'other'")])
def test_what_a_repository_lacks_is_named(serve, apt, mirror, kernel, suite, cause):
    apt.publish()
    server = serve("--repository", apt.line(mirror.url).replace("stable main", suite))
    assert cause in repository_of(server)["error"] and cause in reasons(server)
    assert server.get(debuginfo(kernel.module)).status == 404


def test_one_missing_component_does_not_spoil_the_others(serve, apt, mirror, kernel):
    add_declaring(apt, kernel)
    apt.publish()
    server = serve("--repository", apt.line(mirror.url) + " contrib")
    assert states(server) == {kernel.release: "listed"}
    assert "no index of the component contrib" in reasons(server)


def test_an_index_past_its_limits_loses_nothing(serve, apt, mirror, kernel):
    add_declaring(apt, kernel)
    apt.publish()
    server = await_listing(serve("--repository", apt.line(mirror.url), wait=False))
    apt.publish(forms=["zst"], edit=lambda text: "Package: " + "x" * (17 << 20))
    list_again(server)
    assert "larger than 16 MiB" in repository_of(server)["error"]
    assert states(server) == {kernel.release: "listed"}
