"""Federation as a debuginfod client: failing servers, forms of URL, and its variables."""

import base64
import gzip
import signal

import pytest

from tests.support.elf.copies import Copies
from tests.support.programs import RELINFOD, run
from tests.support.server.process import wait_until
from tests.support.service.stalling import signal_all
from tests.support.service.upstream import PATIENT, Upstream, head, raw, redirect


@pytest.fixture(scope="module")
def copies(module):
    return Copies(module("riscv64"), 0)


@pytest.fixture
def path(copies):
    return f"/buildid/{copies.build_id(0)}/debuginfo"


@pytest.fixture
def upstream(copies, path):
    with Upstream() as server:
        server.answers[path] = copies.original(0)
        yield server


@pytest.fixture
def other():
    with Upstream() as server:
        yield server


@pytest.fixture
def proxy(serve, upstream):
    def start(*arguments, **variables):
        variables = {"URLS": upstream.url, **variables}
        env = {f"DEBUGINFOD_{name}": str(value) for name, value in variables.items()}
        return serve(*PATIENT, *arguments, env=env)

    return start


def test_a_failing_upstream_is_never_a_miss(proxy, upstream):
    source = "/buildid/00aa/source/a.c"
    server = proxy()
    for answer in [
        *(400, 401, 403, 406, 408, 429, 500, 204),
        raw(),
        raw(b"SSH-2.0\r\n"),
        raw(head(200, Content_Length=100), b"int"),
        raw(head(200, Transfer_Encoding="chunked"), b"3\r\nint\r\n"),
        raw(head(200, X_DEBUGINFOD_SIZE=100), b"int"),
        raw(head(200, Content_Encoding="gzip"), b"not gzip at all"),
        redirect(source),
        redirect("file:///dev/null"),
    ]:
        upstream.answers[source] = answer
        assert server.get(source).status == 503, answer
    upstream.answers[source] = 410
    assert server.get(source).status == 404


def test_a_tls_failure_is_not_a_miss(proxy, upstream, path):
    upstream.RequestHandlerClass = lambda connection, *rest: connection.sendall(head(400))
    assert proxy(URLS=upstream.url.replace("http", "https")).get(path).status == 503


def test_a_miss_needs_the_word_of_every_server(proxy, upstream, other, path):
    upstream.answers[path] = 403
    for urls in (f"{upstream.url} {other.url}", f"{other.url} {upstream.url}"):
        assert proxy(URLS=urls).get(path).status == 503


def test_a_silent_server_does_not_delay_one_that_has_the_file(proxy, upstream, other, copies):
    other.speaking.clear()
    copies.check(proxy(URLS=f"{other.url} {upstream.url}"), 0)


@pytest.mark.parametrize("fault", ["cut", "wrong"])
@pytest.mark.parametrize("slower_has_it", [True, False])
def test_a_quick_bad_server_does_not_hide_another(
    proxy, upstream, other, copies, path, fault, slower_has_it
):
    whole = copies.original(0)
    other.answers[path] = raw(head(200, Content_Length=999), b"x") if fault == "cut" else b"<html>"

    def slow(handler):
        wait_until(lambda: "upstream sent" in server.log or other.url in server.log, "the other")
        raw(head(200, Content_Length=len(whole)) + whole if slower_has_it else head(404))(handler)

    upstream.answers[path] = slow
    server = proxy("-v", URLS=f"{other.url} {upstream.url}")
    assert server.get(path).status == (200 if slower_has_it else 503)
    assert len(other.requests) == 1


def test_a_download_that_stalls_runs_into_the_upstream_timeout(proxy, upstream, path):
    upstream.answers[path] = raw(head(200, Content_Length=999), b"x", then_hang=True)
    response = proxy("--upstream-timeout=1").get(path)
    assert response.status == 503 and "--upstream-timeout" in response.text


def test_a_download_that_advances_outlasts_the_upstream_timeout(proxy, upstream):
    source = "/buildid/00aa/source/a.c"
    upstream.answers[source] = raw(head(200, Content_Length=16), *[b"x"] * 16, pause=0.25)
    assert proxy("--upstream-timeout=3").fetch(source) == b"x" * 16


def test_a_compressed_answer_is_decoded(proxy, upstream, copies, path):
    upstream.answers[path] = gzip.compress(copies.original(0))
    upstream.headers["Content-Encoding"] = "gzip"
    copies.check(proxy(), 0)


def test_a_file_url(proxy, copies, path, tmp_path):
    tree = tmp_path / "a tree"
    (tree / "buildid/00aa/source/src").mkdir(parents=True)
    (tree / "buildid/00aa/source/src/a #%.c").write_text("int a;")
    (tree / "outside").write_text("private")
    (tree / path[1:]).parent.mkdir()
    (tree / path[1:]).write_bytes(copies.original(0))
    server = proxy(URLS=tree.as_uri())
    copies.check(server, 0)
    assert server.fetch("/buildid/00aa/source/src/a%20%23%25.c") == b"int a;"
    for missing in ("debuginfo", "source/src", "source/..%2F..%2F..%2Foutside"):
        assert server.get(f"/buildid/00aa/{missing}").status == 404
    assert server.get("/metadata?key=file&value=/a").json()["complete"]


@pytest.mark.parametrize(
    "urls", ["{host}", "{url} {url}/", "ima:ignore {url}", "{url} ima:enforcing", "\n{url}\r\n"]
)
def test_forms_of_the_list(proxy, upstream, copies, urls):
    copies.check(proxy(URLS=urls.format(url=upstream.url, host=upstream.url[7:])), 0)
    assert len(upstream.requests) == 1


@pytest.mark.parametrize("policy", ["ima:enforcing", "ima:enforce"])
def test_signatures_cannot_be_enforced_so_the_server_does_not_start(upstream, tmp_path, policy):
    env = {"DEBUGINFOD_URLS": f"{policy} {upstream.url.replace('//', '//me:secret@')} ima:ignore"}
    flags = ["--listen-address=127.0.0.1", "-p0", "-d", tmp_path / "index"]
    result = run(RELINFOD, *flags, env=env, check=False, timeout=60)
    assert result.returncode == 1 and "IMA" in result.stderr and "secret" not in result.stderr


def test_a_password_in_the_url_is_sent_and_never_shown(proxy, upstream, path):
    upstream.answers[path] = 401
    server = proxy("-vv", URLS=upstream.url.replace("//", "//me:secret@"))
    assert "secret" not in server.get(path).text + server.log
    assert base64.b64decode(upstream.requests[0][1]["Authorization"][6:]) == b"me:secret"


def test_the_headers_file_is_read_for_each_request(proxy, upstream, other, tmp_path):
    unknown, file = "/buildid/00aa/debuginfo", tmp_path / "headers"
    upstream.answers[unknown] = redirect(other.url + unknown)
    server = proxy(HEADERS_FILE=file)
    for token in ("one", "two"):
        file.write_bytes(f"X-Token: {token}\r\n \r\nno header\nX-Last: a: b".encode())
        assert server.get(unknown).status == 404
        sent, sent_on = upstream.requests[-1][1], other.requests[-1][1]
        assert (sent["X-Token"], sent["X-Last"]) == (token, "a: b")
        assert (sent_on["X-Token"], sent_on["User-Agent"]) == (None, sent["User-Agent"])


def test_maxsize(proxy, upstream, copies, path):
    size = len(copies.original(0))
    copies.check(proxy(MAXSIZE=size), 0)
    assert upstream.requests[0][1]["X-DEBUGINFOD-MAXSIZE"] == str(size)
    server = proxy(MAXSIZE=size - 1)
    for upstream.answers[path] in (copies.original(0), 406):
        response = server.get(path)
        assert response.status == 422 and "DEBUGINFOD_MAXSIZE" in response.text


@pytest.mark.parametrize("variable", ["MAXTIME", "TIMEOUT"])
def test_time_limits_end_a_download_that_trickles(proxy, upstream, path, variable):
    upstream.answers[path] = raw(head(200, Content_Length=999), *[b"x"] * 999, pause=0.1)
    response = proxy(**{variable: 1}).get(path)
    assert response.status == 503 and f"DEBUGINFOD_{variable}" in response.text


@pytest.mark.parametrize(
    "variables, status, count",
    [({}, 500, 1), ({"RETRY_LIMIT": 2}, 500, 3), ({"RETRY_LIMIT": 2}, 404, 1)],
)
def test_retry_limit(proxy, upstream, path, variables, status, count):
    upstream.answers[path] = status
    proxy(**variables).get(path)
    assert len(upstream.requests) == count


def test_metadata_is_incomplete_if_a_server_fails(proxy, upstream, other):
    query = "/metadata?key=glob&value=%2A.ko"
    other.answers[query] = b'{"results": [{"file": "a.ko"}], "complete": true}'
    server = proxy(URLS=f"{upstream.url} {other.url}")
    for upstream.answers[query], complete in ((404, True), (401, False), (raw(), False)):
        assert server.get(query).json() == {"results": [{"file": "a.ko"}], "complete": complete}


def test_a_download_survives_its_worker(proxy, upstream, copies, path):
    def longer_then_fatal(handler):
        upstream.answers[path] = copies.original(0)
        handler.wfile.write(head(200) + copies.original(0) + bytes(20 << 20))
        signal_all(server.workers(), signal.SIGKILL)

    upstream.answers[path] = longer_then_fatal
    server = proxy()
    assert server.fetch("/original" + path) == copies.original(0)
    assert server.metrics()["relinfod_worker_deaths_total"] == 1
