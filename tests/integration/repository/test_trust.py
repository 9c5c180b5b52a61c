"""Signatures, checksums, paths and credentials."""

import re
from urllib.parse import quote

import pytest

from tests.support.server.process import wait_until
from tests.support.service.listed import (await_file, await_listing, debuginfo, list_again, reasons,
                                          repository_of, states)
from tests.support.service.repositories import Kernel, Mirror, filler


def replace_in(path, old, new):
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new))


def by_a_stranger(apt, stranger):
    own, apt.signer = apt.signer, stranger
    apt.publish()
    apt.signer = own


def changed(apt, _):
    apt.publish()
    replace_in(apt.top / "InRelease", "Suite: stable", "Suite: stabel")


def changed_beside(apt, _):
    apt.publish(signature="detached")
    replace_in(apt.top / "Release", "Suite: stable", "Suite: stabel")


def bare_inrelease(apt, _):
    apt.publish(signature=None)
    (apt.top / "Release").rename(apt.top / "InRelease")


def expired(apt, _):
    apt.publish(fields={"Valid-Until": "Sat, 01 Jan 2000 00:00:00 UTC"})


@pytest.mark.parametrize("spoil, cause", [
    (by_a_stranger, "which is not trusted"),
    (changed, "signature does not match"),
    (changed_beside, "signature does not match"),
    (lambda apt, _: apt.publish(signature=None), "not signed"),
    (bare_inrelease, "no signature"),
    (expired, "Valid-Until is 2000-01-01"),
    (lambda apt, _: apt.publish(fields={"Date": "Thu, 01 Jan 2099 00:00:00 UTC"}), "future"),
])
def test_a_release_that_fails_lists_nothing(serve, apt, mirror, kernel, stranger, spoil, cause):
    apt.add_kernel(kernel)
    spoil(apt, stranger)
    server = serve("--repository", apt.line(mirror.url))
    assert cause in repository_of(server)["error"] and cause in reasons(server)
    assert server.api("/status")["counts"]["problems"] == 1
    assert (states(server), mirror.requests("Packages")) == ({}, [])
    assert server.get(debuginfo(kernel.module)).status == 404


@pytest.mark.parametrize("spoil, option", [
    (by_a_stranger, "trusted=yes"), (lambda apt, _: apt.publish(signature=None), "trusted=yes"),
    (expired, "check-valid-until=no")])
def test_a_check_can_be_waived_by_name(serve, apt, mirror, kernel, stranger, spoil, option):
    apt.add_kernel(kernel)
    spoil(apt, stranger)
    server = serve("--repository", apt.line(mirror.url, f"arch=amd64 {option}"))
    assert states(server) == {kernel.release: "listed"}
    server.stop()
    assert states(serve("--repository", apt.line(mirror.url), state=server.state)) == {}


def test_text_outside_the_signature_does_not_count(serve, apt, mirror, kernel, workshop):
    apt.add_kernel(kernel)
    apt.publish()
    signed = (apt.top / "InRelease").read_text()
    apt.add_kernel(Kernel(workshop, "6.1.0-10-amd64"))
    apt.publish(signature=None)
    forged = (apt.top / "Release").read_text()
    for text in f"{forged}\n{signed}", f"{signed}\n{forged}":
        (apt.top / "InRelease").write_text(text)
        server = serve("--repository", apt.line(mirror.url))
        assert repository_of(server)["error"] and states(server) == {}


@pytest.mark.parametrize("signing", ["--clearsign", "--sign"])
def test_a_signed_message_is_no_detached_signature(serve, apt, mirror, kernel, tmp_path, signing):
    apt.add_kernel(kernel)
    apt.publish(signature=None)
    (tmp_path / "other").write_text("Suite: other\n")
    apt.signer.gpg(signing, "-o", apt.top / "Release.gpg", tmp_path / "other")
    server = serve("--repository", apt.line(mirror.url))
    assert "signature" in repository_of(server)["error"] and states(server) == {}


def test_sha1_is_too_weak(serve, apt, mirror, stranger):
    apt.signer = stranger
    apt.publish(signing=["--digest-algo=SHA1"])
    assert "weak digest" in repository_of(serve("--repository", apt.line(mirror.url)))["error"]


@pytest.mark.parametrize("named, is_trusted", [("nothing", True), ("it", True), ("another", False),
                                               ("a file with no key", False)])
def test_the_systems_keyrings(serve, apt, mirror, kernel, stranger, tmp_path, named, is_trusted):
    apt.add_kernel(kernel)
    apt.publish()
    (tmp_path / "keys").mkdir()
    (tmp_path / "keys/ours.asc").write_text(apt.signer.armored.read_text())
    (tmp_path / "keys/other.gpg").write_bytes(stranger.keyring.read_bytes())
    (tmp_path / "keys/empty.gpg").touch()
    (tmp_path / "none.asc").write_text(
        "-----BEGIN PGP PUBLIC KEY BLOCK-----\n\n-----END PGP PUBLIC KEY BLOCK-----\n")
    option = {"nothing": "", "it": f"signed-by={apt.signer.fingerprint.lower()}",
              "another": f"signed-by={stranger.fingerprint}",
              "a file with no key": f"signed-by={tmp_path}/none.asc"}[named]
    script = 'mount --bind "$0" /etc/apt/trusted.gpg.d && exec "$@"'
    mounted = ["unshare", "-rm", "sh", "-c", script, tmp_path / "keys"]
    server = serve("--repository", f"deb [arch=amd64 {option}] {mirror.url} stable main",
                   wrapper=mounted)
    assert bool(states(server)) == is_trusted, server.log


def test_an_older_release_does_not_replace_a_newer(serve, apt, mirror, kernel):
    debug, image = apt.add_kernel(kernel)
    apt.publish()
    server = serve("--repository", apt.line(mirror.url))
    debug.unlink()
    image.unlink()
    apt.publish(fields={"Date": "Sat, 01 Jan 2000 00:00:00 +0100"})
    list_again(server)
    assert "older than" in repository_of(server)["error"]
    assert states(server) == {kernel.release: "listed"}


@pytest.mark.parametrize("megabytes", [0, 17], ids=["small", "streamed"])
@pytest.mark.parametrize("spoil, cause", [
    (lambda data: data.replace(b"driver_state", b"driver_stale"), "SHA-256"),
    (lambda data: data[:-2], "size"), (lambda data: data + b"\n\n", "size")])
def test_nothing_of_a_bad_package_is_served(serve, apt, mirror, kernel, megabytes, spoil, cause):
    debug, _ = apt.add_kernel(kernel, compression="none", extra={"/z": filler(megabytes)})
    apt.publish()
    sound = debug.read_bytes()
    debug.write_bytes(spoil(sound))
    server = serve("--repository", apt.line(mirror.url))

    response = server.get(debuginfo(kernel.module, ""))
    assert response.status == 503 and cause in response.text
    (problem,) = server.api("/problems")["items"]
    assert problem["path"] == f"{mirror.url}/pool/{debug.name}" and cause in problem["reason"]
    assert server.api("/files")["items"] == []

    debug.write_bytes(sound)
    assert b"driver_state" in await_file(server, debuginfo(kernel.module, ""))
    wait_until(lambda: not reasons(server), "the problem to go")


@pytest.mark.parametrize("path", [
    "../secret.deb", "pool/../../secret.deb", "/secret.deb", "{url}/secret.deb", "..\\secret.deb"])
def test_a_path_cannot_lead_outside(serve, apt, mirror, kernel, path):
    apt.add(f"linux-image-{kernel.release}", kernel.files(debug=False))
    line = "Filename: " + path.format(url=mirror.url)
    apt.publish(edit=lambda text: re.sub("Filename: .*", lambda _: line, text))
    server = serve("--repository", apt.line(mirror.url))
    assert "does not stay within the repository" in reasons(server)
    assert (states(server), mirror.requests("secret")) == ({}, [])


def test_a_path_is_only_a_name(serve, apt, mirror, kernel):
    debug, _ = apt.add_kernel(kernel)
    debug.rename(debug.with_name("%2e%2e%2f a?b#c+d_1_amd64.deb"))
    apt.publish()
    server = serve("--repository", apt.line(mirror.url))
    assert server.fetch(debuginfo(kernel.module)) == kernel.module.full.read_bytes()


@pytest.mark.parametrize("place", ["url", "netrc", "auth file"])
def test_credentials_work_and_show_nowhere(serve, apt, mirror, kernel, tmp_path, place):
    apt.add_kernel(kernel)
    apt.publish()
    url, flags, environment, file = f"{mirror.url}/private", ["-vv"], {}, tmp_path / "logins"
    if place == "url":
        url = url.replace("//", f"//reader:{quote(mirror.PASSWORD, safe='')}@")
    elif place == "netrc":
        file.write_text(f"machine 127.0.0.1 login reader password {mirror.PASSWORD}\n")
        environment["NETRC"] = str(file)
    else:
        file.write_text(f"machine http://127.0.0.1/other login reader password wrong\r\n"
                        f"machine http://127.0.0.1/private\r\n login reader\r\n"
                        f" password {mirror.PASSWORD}\r\n")
        flags.append(f"--repository-auth={file}")
    server = serve("--repository", apt.line(url), "--repository",
                   apt.line(url).replace("stable", "nothing"), *flags, env=environment)

    response = server.get(debuginfo(kernel.module))
    assert response.body == kernel.module.full.read_bytes()
    shown = [server.fetch(f"/api/v1/{path}").decode()
             for path in ("repositories", "problems", "kernels", "files")]
    server.stop()
    for text in *shown, str(response.headers), server.log, server.index.read_text("latin-1"):
        assert "w0rd" not in text


@pytest.mark.parametrize("other", ["priv", ""])
def test_repositories_on_one_host_keep_their_credentials(serve, apt, mirror, kernel, other):
    apt.add_kernel(kernel)
    apt.publish()
    urls = [f"{mirror.url}/{path}".replace("//", f"//{login}@") for path, login in [
        (other, "other:secret"), ("private/", f"reader:{quote(mirror.PASSWORD, safe='')}")]]
    server = serve("--repository", apt.line(urls[0]), "--repository", apt.line(urls[1]))
    assert server.api("/repositories")["items"][1]["error"] is None
    assert {each.user for each in mirror.requests("/private/")} == {"reader"}


def test_a_default_entry_does_not_change_the_one_before(serve, apt, mirror, tmp_path):
    apt.publish()
    (tmp_path / "logins").write_text(f"machine {mirror.url} login reader password {mirror.PASSWORD}"
                                     "\ndefault login other password secret\n")
    server = serve("--repository", apt.line(f"{mirror.url}/private"),
                   f"--repository-auth={tmp_path}/logins")
    assert repository_of(server)["error"] is None


def test_an_auth_entry_without_a_scheme_is_not_sent_in_the_clear(serve, apt, mirror, tmp_path):
    apt.publish()
    (tmp_path / "logins").write_text(f"machine 127.0.0.1 login reader password {mirror.PASSWORD}")
    server = serve("--repository", apt.line(f"{mirror.url}/private"),
                   f"--repository-auth={tmp_path}/logins")
    assert "401" in repository_of(server)["error"]
    assert {each.user for each in mirror.requests()} == {"-"}


def test_a_redirect_is_followed_without_the_credentials(serve, apt, mirror, kernel, tmp_path):
    apt.add_kernel(kernel)
    apt.publish()
    with Mirror(tmp_path / "front").running() as front:
        url = f"{front.url}/moved/{mirror.port}".replace("//", "//reader:secret@")
        server = serve("--repository", apt.line(url))
        assert server.fetch(debuginfo(kernel.module)) == kernel.module.full.read_bytes()
        assert {each.user for each in front.requests()} == {"reader"}
    assert {each.user for each in mirror.requests()} == {"-"}


def test_a_proxy_from_the_environment(serve, apt, mirror, kernel):
    """nginx answers a request for any host. The name itself can never be resolved."""
    apt.add_kernel(kernel)
    apt.publish()
    server = await_listing(serve("--repository", apt.line("http://mirror.invalid"),
                                 env={"http_proxy": mirror.url}, wait=False))
    assert await_file(server, debuginfo(kernel.module)) == kernel.module.full.read_bytes()
