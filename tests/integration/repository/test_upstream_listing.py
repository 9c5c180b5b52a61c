"""A kernel that only an upstream server's repository lists."""

from tests.support.server.openapi import check_answer, problem_from
from tests.support.server.process import wait_until
from tests.support.service.listed import states
from tests.support.service.relay import Relay
from tests.support.service.repositories import Kernel
from tests.support.service.upstream import PATIENT


def test_questions_and_posts_have_it_fetched_there(serve, apt, mirror, workshop):
    asked, posted = (Kernel(workshop, f"6.1.0-{number}-amd64") for number in (9, 10))
    apt.add_kernel(asked)
    apt.add_kernel(posted)
    apt.publish()
    log = f"CPU: 1 PID: 7 Comm: sh Not tainted {asked.release} #1\nRIP: 0010:queue_work+0x1/0x10"
    with Relay(mirror.port) as relay:
        distribution = serve("--repository", apt.line(relay.url), "--repository-wait=0")
        team = serve(*PATIENT, "--upstream", distribution.url)
        [item] = team.api(f"/kernels?kernel={asked.vmlinux.build_id}")["items"]
        assert item["release"] == asked.release
        assert states(team) == {asked.release: "listed", posted.release: "listed"}

        relay.hold_after(0)
        answer = team.request("POST", "/api/v1/oops", log.encode())
        assert (answer.status, bool(answer.headers["Retry-After"])) == (503, True)
        assert "is being fetched" in answer.json()["detail"]
        for route in "/files?", "/search?q=queue&":
            problem = problem_from(team, f"{route}release={asked.release}", 503)
            assert "is being fetched" in problem["detail"]
        assert states(team) == {asked.release: "fetching", posted.release: "listed"}

        answer = team.request("POST", f"/api/v1/kernels/fetch?release={posted.release}")
        check_answer("post", "/kernels/fetch", answer.json(), answer.status)
        [item] = answer.json()["items"]
        assert answer.status == 202 and item["state"] in ("fetching", "ready")

        relay.released.set()
        wait_until(lambda: set(states(team).values()) == {"ready"}, "both kernels")
        [result] = team.api("/oops", log)["results"]
        assert result["build_id"] == asked.vmlinux.build_id
