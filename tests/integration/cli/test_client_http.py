"""relinfo's side of HTTP: tokens, redirects, waiting, and servers that are not what they seem."""

import json
import os
import pty
import socket
import subprocess

import pytest

from tests.support.programs import RELINFO, relinfo
from tests.support.service.upstream import Upstream, head, raw, redirect

KERNELS = "/api/v1/kernels?limit=100000"
EMPTY = {"items": [], "next": None}


def reply(body, status=200, kind=None, **headers):
    data = body if isinstance(body, bytes) else json.dumps(body).encode()
    kind = kind or ("application/json" if status == 200 else "application/problem+json")
    return raw(head(status, Content_Type=kind, Content_Length=len(data), **headers), data)


def in_turn(*answers):
    rest = list(answers)
    return lambda handler: (rest.pop(0) if len(rest) > 1 else rest[0])(handler)


@pytest.fixture
def mock():
    with Upstream() as server:
        yield server


def failure(url, *flags, **options):
    result = relinfo("kernels", "--server", url, *flags, check=False, **options)
    assert result.returncode and not result.stdout
    return result.stderr


def test_each_way_to_give_a_token(serve, tmp_path):
    def file(text):
        (tmp_path / "file").write_bytes(text.encode())
        return tmp_path / "file"

    (tmp_path / "tokens").write_text("read s3cret\n")
    server = serve("--token-file", tmp_path / "tokens", "--require-token", tmp_path, wait=False)
    command = ["kernels", "--server", server.url]
    assert "RELINFO_TOKEN" in failure(server.url)
    assert "needs a token" in failure(server.url, "--token", "other")
    relinfo(*command, "--token", "s3cret", env={"RELINFO_TOKEN": "other"})
    relinfo(*command, "--token-file", "/dev/stdin", input="s3cret")
    for text in ["s3cret\n", "\ufeff# CI\r\n\r\n s3cret \r\n", "read s3cret # me",
                 "authorization: Bearer s3cret"]:
        relinfo(*command, "--token-file", file(text))
    relinfo(*command, env={"DEBUGINFOD_HEADERS_FILE": str(file("Authorization: Bearer s3cret"))})
    headers = {"DEBUGINFOD_HEADERS_FILE": str(file("Authorization: Bearer other\n"))}
    relinfo(*command, env={**headers, "RELINFO_TOKEN": "s3cret"})
    for text, cause in [("", "no token"), ("s3cret\nother", "one token"), ('"s3cret"', "quotes"),
                        ("s\0003\0", "UTF-16")]:
        message = failure(server.url, "--token-file", file(text))
        assert cause in message and "s3cret" not in message


def test_a_token_follows_a_redirect_only_within_its_origin(mock, tmp_path):
    (tmp_path / "headers").write_text("X-Team: storage\n")
    env = {"RELINFO_TOKEN": "s3cret", "DEBUGINFOD_HEADERS_FILE": str(tmp_path / "headers")}
    with Upstream() as other:
        mock.answers = {KERNELS: redirect("/moved"), "/moved": redirect(other.url + "/there")}
        other.answers["/there"] = reply(EMPTY)
        relinfo("kernels", "--server", mock.url, env=env)
        sent = [(h["Authorization"], h["X-Team"]) for _, h in mock.requests + other.requests]
        assert sent == [("Bearer s3cret", "storage")] * 2 + [(None, None)]
        other.answers["/there"] = 401
        assert "no token follows" in failure(mock.url, env=env)


def test_a_log_follows_a_redirect(mock, serve, kernel):
    server = serve(kernel.served(kernel.vmlinux, kernel.driver))
    mock.answers["/api/v1/oops"] = redirect(server.url + "/api/v1/oops")
    assert relinfo("oops", "--server", mock.url, input=kernel.log).stdout == relinfo(
        "oops", kernel.vmlinux, kernel.driver, input=kernel.log).stdout


def test_kernels_are_printed_newest_first(mock):
    releases = ["6.12.122+deb13-amd64", "6.12.90+deb13-amd64", "6.12.0-rc3", "6.1.0-10", "6.1.0-9"]
    items = [{"release": release} for release in sorted(releases)]
    mock.answers[KERNELS] = reply({"items": items, "next": None})
    lines = relinfo("kernels", "--server", mock.url).stdout.splitlines()
    assert [line.split()[0] for line in lines] == releases


BUSY = reply({"detail": "6.1 is being fetched"}, 503, Retry_After=0)


def test_a_busy_server_is_waited_for(mock):
    mock.answers[KERNELS] = in_turn(BUSY, BUSY, reply(EMPTY))
    result = relinfo("kernels", "--json", "--server", mock.url)
    assert json.loads(result.stdout) == EMPTY
    assert result.stderr == "waiting: 6.1 is being fetched\n"
    mock.answers[KERNELS] = BUSY
    assert "6.1 is being fetched" in failure(mock.url, "--wait", "0")
    mock.answers[KERNELS] = reply({"detail": "closed"}, 503, Retry_After=86400)
    assert "longer than --wait, 600 s: closed" in failure(mock.url)


def test_a_terminal_shows_the_fetch_of_a_kernel(mock):
    fetching = {"release": "6.1\x1b[2J", "progress": {"done": 3, "total": 4}}
    mock.answers = {KERNELS: BUSY, KERNELS + "&release=": reply({"items": [fetching]})}
    mock.answers[KERNELS + "&release=6.1%1B%5B2J"] = reply({"items": [fetching]})
    ours, theirs = pty.openpty()
    with subprocess.Popen([RELINFO, "kernels", "--server", mock.url], stderr=theirs) as process:
        os.close(theirs)
        shown = b""
        while b"%" not in shown:
            shown += os.read(ours, 1000)
        mock.answers[KERNELS] = reply(EMPTY)
    shown += os.read(ours, 1 << 16)
    os.close(ours)
    assert process.returncode == 0
    assert b"fetching 6.1\\x1b[2J [###############-----]  75%" in shown
    assert shown.endswith(b"\r\x1b[K")


@pytest.mark.parametrize("answer, cause", [
    (404, "is not a relinfod"),
    (reply(b"<html>Sign in", kind="text/html"), "is not a relinfod: it answers with text/html"),
    (reply({"items": 1}), "is not a relinfod"),
    (reply([]), "not a JSON object"),
    (reply(b'{"items": ['), "not a JSON object"),
    (reply(b'{"items": [], "next": "\x1b[2J"}'), "not a JSON object"),
    (reply(b"<html>", 502, "text/html"), "status 502"),
    (reply({"detail": "no\x1b[2J"}, 404), "no\\x1b[2J"),
    (raw(head(200, Content_Length=100), b"{"), "no answer from"),
    (raw(b"SSH-2.0\r\n"), "no answer from"),
    (redirect(KERNELS), "more than 20 redirects"),
    (raw(then_hang=True), "silent for 1 s"),
])
def test_nonsense_gets_a_clear_message(mock, answer, cause):
    mock.answers[KERNELS] = answer
    assert cause in failure(mock.url, env={"DEBUGINFOD_TIMEOUT": "1"} if "1 s" in cause else {})


def test_a_server_that_is_down_is_named_without_its_password():
    with socket.socket() as unheard:
        unheard.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{unheard.getsockname()[1]}"
        message = failure(f"http://me:s3cret@{address}/")
    assert f"no answer from http://{address}: " in message and "s3cret" not in message


def test_a_log_goes_to_no_other_kind_of_server_in_debuginfod_urls(mock, kernel):
    options = {"input": kernel.log, "env": {"DEBUGINFOD_URLS": mock.url}}
    refused = relinfo("oops", check=False, **options)
    assert refused.returncode == 1
    assert f"DEBUGINFOD_URLS: {mock.url} is not a relinfod" in refused.stderr
    assert {path for path, _ in mock.requests} == {"/api/v1/status"}
