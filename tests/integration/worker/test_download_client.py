"""The HTTP client of worker/pool/download.h, against nginx and against servers that misbehave."""

import base64
import email.utils
import gzip
import json
import os
import random
import time
from types import SimpleNamespace

import pytest

from tests.support.programs import BUILD, run
from tests.support.server.nginx import free_port, nginx
from tests.support.service.upstream import Upstream, head, raw, redirect

FILE = random.Random(0).randbytes(3 << 20)
MODIFIED = 784111777
BASIC = "Basic " + base64.b64encode(b"me:se:cret").decode()


@pytest.fixture
def get(tmp_path):
    def download(*urls, env=None, to=tmp_path / "out", **settings):
        words = [f"url={url}" for url in urls] + [f"{k}={v}" for k, v in settings.items()]
        env = {"NETRC": str(tmp_path / "netrc"), **(env or {})}
        result = run(BUILD / "tests/unit/test_download", to, *words, env=env)
        assert "cret" not in result.stdout + result.stderr
        last = json.loads(result.stdout.strip().splitlines()[-1])
        return SimpleNamespace(**last, data=to.read_bytes() if os.path.isfile(to) else None)

    return download


@pytest.fixture
def mock():
    with Upstream() as server:
        server.answers["/file"] = FILE
        yield server


@pytest.fixture
def other():
    with Upstream() as server:
        server.answers["/file"] = FILE
        yield server


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    folder, port, tls_port = tmp_path_factory.mktemp("site"), free_port(), free_port()
    (folder / "file").write_bytes(FILE)
    os.utime(folder / "file", (MODIFIED, MODIFIED))
    run(
        *"openssl req -x509 -nodes -newkey ec -pkeyopt ec_paramgen_curve:prime256v1".split(),
        *"-subj /CN=test -addext subjectAltName=IP:127.0.0.1 -keyout key -out cert".split(),
        cwd=folder,
    )
    settings = f"""server {{
        listen 127.0.0.1:{port}; listen 127.0.0.1:{tls_port} ssl; root {folder};
        ssl_certificate cert; ssl_certificate_key key;
        location /no-ranges/ {{ alias {folder}/; max_ranges 0; }}
        location /to {{ if ($http_authorization = "") {{ return 401; }} return 302 $args; }}
    }}"""
    with nginx(folder, settings, port):
        yield SimpleNamespace(
            ranges=f"http://127.0.0.1:{port}/file",
            no_ranges=f"http://127.0.0.1:{port}/no-ranges/file",
            tls=f"https://127.0.0.1:{tls_port}",
            local=(folder / "file").as_uri(),
            trust={"SSL_CERT_FILE": str(folder / "cert")},
        )


@pytest.mark.parametrize("source", ["ranges", "no_ranges", "local"])
@pytest.mark.parametrize(
    "offset, size", [(0, 0), (0, 10), (70000, 100000), (70000, 0), (len(FILE), 0)]
)
def test_only_the_range_is_written_and_in_its_place(get, site, tmp_path, source, offset, size):
    before = b"-" * (len(FILE) + 5)
    (tmp_path / "out").write_bytes(before)
    got = get(getattr(site, source), offset=offset, size=size)
    end = offset + size if size else len(FILE)
    assert (got.error, got.end, got.total_size) == (None, end, len(FILE))
    assert got.data == before[:offset] + FILE[offset:end] + before[end:]
    if source == "no_ranges":
        assert end <= got.received < end + (1 << 20)
    else:
        assert got.received == end - offset


@pytest.mark.parametrize("source", ["ranges", "no_ranges", "local"])
def test_ranges_past_the_end_missing_files_and_the_limit(get, site, source):
    url = getattr(site, source)
    assert get(url, offset=len(FILE) + 1).error == "busy"
    assert get(url, offset=len(FILE) - 1, size=2).error == "busy"
    assert get(url + "-not").error == "not found"
    assert get(url, size=10, limit=len(FILE) - 1).error == "limit"
    assert get(url, limit=len(FILE)).error is None


def test_a_range_that_is_ignored_ends_with_its_last_byte(get, mock):
    mock.answers["/file"] = raw(head(200, Content_Length=1000), FILE[:20], then_hang=True)
    got = get(mock.url + "/file", offset=10, size=10)
    assert (got.error, got.data[10:]) == (None, FILE[10:20])


@pytest.mark.parametrize(
    "headers",
    [
        {},
        {"Content_Range": "bytes 0-9/100"},
        {"Content_Range": "bytes 11-20/100"},
        {"Content_Range": "bytes 10-12/100"},
        {"Content_Range": "bytes 10-29/100", "Content_Length": 10},
    ],
)
def test_a_206_of_another_range_is_not_written(get, mock, headers):
    mock.answers["/file"] = raw(head(206, **headers) + b"0123456789")
    got = get(mock.url + "/file", offset=10, size=10)
    assert (got.error, got.end, got.data) == ("busy", 10, b"")


@pytest.mark.parametrize(
    "answer", [head(200, Content_Length=100), head(206, Content_Range="bytes 4-13/100")]
)
def test_a_download_that_stops_short_says_how_far_it_came(get, mock, answer):
    mock.answers["/file"] = raw(answer, FILE[4 if b"206" in answer else 0:14])
    got = get(mock.url + "/file", offset=4)
    assert (got.error, got.end, got.data[4:]) == ("busy", 14, FILE[4:14])


def test_validators_make_a_request_conditional(get, site):
    first = get(site.ranges)
    assert first.modified == MODIFIED and first.server.startswith("nginx")
    for condition in ({"etag": first.etag}, {"modified": MODIFIED}):
        got = get(site.ranges, **condition)
        assert (got.error, got.status, got.received, got.etag) == (None, 304, 0, first.etag)
    assert get(site.ranges, etag='"old"').end == len(FILE)


@pytest.mark.parametrize("status", [204, 206, 302, 304, 401, 403, 404, 408, 410, 429, 500])
def test_no_other_status_passes_for_the_file(get, mock, status):
    mock.answers["/file"] = status
    got = get(mock.url + "/file")
    assert got.error == ("not found" if status in (404, 410) else "busy")
    assert (got.status, got.data) == (status, b"")


def test_retry_after_is_seconds_or_a_date(get, mock):
    def wait_for(value):
        mock.answers["/file"] = raw(head(503, Retry_After=value))
        return get(mock.url + "/file").retry_after

    assert wait_for(120) == 120
    assert 3000 < wait_for(email.utils.formatdate(time.time() + 3600, usegmt=True)) <= 3600
    assert wait_for("Sun, 06 Nov 1994 08:49:37 GMT") == wait_for("soon") == 0


def test_a_coding_is_undone_only_if_asked_for_and_within_the_limit(get, mock):
    mock.answers["/file"] = packed = gzip.compress(b"a" * 100000)
    mock.headers["Content-Encoding"] = "gzip"
    assert get(mock.url + "/file").data == packed
    assert "Accept-Encoding" not in mock.requests[0][1]
    assert get(mock.url + "/file", decode=1).data == b"a" * 100000
    assert get(mock.url + "/file", decode=1, limit=99999).error == "limit"


def test_a_connection_serves_many_jobs(get, mock):
    assert get(*[mock.url + path for path in ("/file", "/missing", "/file")]).data == FILE
    assert (len(mock.requests), len(mock.connections)) == (3, 1)


def test_progress_is_told_and_can_end_the_download(get, site):
    ends = get(site.ranges).ends
    assert ends == sorted(ends) and len(set(ends)) >= 3
    got = get(site.ranges, stop_at=1)
    assert got.error == "busy" and 0 < got.end < len(FILE)


def test_a_slow_download_outlasts_the_job_time_and_a_silent_one_stalls(get, mock):
    mock.answers["/file"] = raw(head(200, Content_Length=13), *[b"x"] * 13, pause=0.25)
    assert get(mock.url + "/file", job_time=2).data == b"x" * 13
    mock.answers["/file"] = raw(head(200, Content_Length=9), b"x", then_hang=True)
    got = get(mock.url + "/file", stall=1)
    assert got.error == "busy" and "silent" in got.message


def test_a_full_disk_is_named(get, site):
    assert get(site.ranges, to="/dev/full").error == "disk full"


@pytest.fixture(params=["given", "url", "netrc"])
def get_as_me(request, get, tmp_path):
    def download(url, **settings):
        if request.param == "given":
            settings["credentials"] = "me:se:cret"
        elif request.param == "url":
            url = url.replace("://", "://me:se%3Acret@", 1)
        else:
            (tmp_path / "netrc").write_text("default login me password se:cret\n")
        return get(url, private="X-Token: secret", **settings)

    return download


@pytest.mark.parametrize("host", ["127.0.0.1", "localhost"])
def test_credentials_stay_with_their_origin(get_as_me, mock, other, host):
    elsewhere = f"//{host}:{other.server_port}/away"
    mock.answers.update({"/a": redirect("b"), "/b": redirect(elsewhere)})
    other.answers["/away"] = redirect(mock.url + "/file")
    got = get_as_me(mock.url + "/a")
    assert (got.data, got.url) == (FILE, mock.url + "/file")
    for server, expected in ((mock, [(BASIC, "secret")] * 3), (other, [(None, None)])):
        assert [(sent["Authorization"], sent["X-Token"]) for _, sent in server.requests] == expected


def test_credentials_do_not_go_from_https_to_http(get_as_me, site, mock):
    assert get_as_me(f"{site.tls}/to?{mock.url}/file", env=site.trust).data == FILE
    assert "Authorization" not in mock.requests[0][1]


def test_no_failure_shows_credentials(get_as_me, get, site):
    down = f"127.0.0.1:{free_port()}"
    assert get_as_me(f"http://{down}/").error == "busy"
    assert get_as_me(f"http://{down}x/").error == "busy"
    assert "certificate" in get_as_me(site.tls + "/file").message
    assert get(site.ranges, env={"http_proxy": f"odd://me:secret@{down}"}).error == "busy"


def test_the_environments_proxy_is_used(get, mock, other):
    mock.answers[other.url + "/file"] = b"by proxy"
    assert get(other.url + "/file", env={"http_proxy": mock.url}).data == b"by proxy"


def test_redirects_lead_only_to_http_and_not_for_ever(get, site, mock, other):
    ftp = other.url.replace("http", "ftp")
    for location in (site.local, ftp, "/file"):
        mock.answers["/file"] = redirect(location)
        got = get(mock.url + "/file")
        assert (got.error, got.data) == ("busy", b"") and "redirect" in got.message
    assert "not http" in get(ftp).message


def test_the_first_alternative_to_have_the_file_wins(get, mock, other):
    assert get(mock.url + "/no", alternative=other.url + "/no").error == "not found"
    other.answers["/no"] = 500
    assert get(mock.url + "/no", alternative=other.url + "/no").error == "busy"
    mock.speaking.clear()
    got = get(mock.url + "/file", alternative=other.url + "/file")
    assert (got.chosen, got.data) == (1, FILE)
