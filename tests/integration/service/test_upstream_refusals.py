"""An upstream server's 429 is waited out, if --upstream-timeout leaves the time."""

import time

import pytest

from tests.support.elf.copies import Copies
from tests.support.service.upstream import PATIENT, Upstream, head, raw

PAGE = b'{"items": [], "next": null}'


class RefusingOnce:
    def __init__(self, seconds, body):
        self.times = []
        problem = b'{"detail": "too many"}'
        self.answers = [
            raw(head(429, Retry_After=seconds, Content_Type="application/problem+json",
                     Content_Length=len(problem), Connection="close"), problem),
            raw(head(200, Content_Type="application/json", Content_Length=len(body),
                     Connection="close"), body),
        ]

    def __call__(self, handler):
        self.times.append(time.monotonic())
        self.answers[len(self.times) > 1](handler)

    def get(self, path, default):
        return self


@pytest.fixture(scope="module")
def front(serve_shared):
    with Upstream() as upstream:
        yield serve_shared(*PATIENT, "--upstream", upstream.url), upstream


@pytest.mark.parametrize("seconds", [1, 100_000])
def test_a_file(front, module, seconds):
    (server, upstream), copies = front, Copies(module(), 0)
    refusing = upstream.answers = RefusingOnce(seconds, copies.original(seconds))
    response = server.get(f"/buildid/{copies.build_id(seconds)}/debuginfo")
    if seconds == 1:
        assert copies.is_right(response, seconds)
        assert refusing.times[1] - refusing.times[0] >= 1
    else:
        assert response.status == 503 and "429" in response.text and len(refusing.times) == 1


@pytest.mark.parametrize("seconds", [1, 100_000])
def test_a_look_up(front, seconds):
    server, upstream = front
    refusing = upstream.answers = RefusingOnce(seconds, PAGE)
    answer = server.api("/kernels")
    if seconds == 1:
        assert "silent" not in answer and refusing.times[1] - refusing.times[0] >= 1
    else:
        assert "429" in answer["silent"][0]["reason"] and len(refusing.times) == 1
