"""What clients that ask for much, and read none of it, can take of the memory and the disk."""

import json
import random
import socket
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing, contextmanager
from dataclasses import replace

import pytest

from tests.support.elf.copies import Copies
from tests.support.indexer.packages import make_tar
from tests.support.inspector import crafted
from tests.support.programs import run
from tests.support.server.footprint import memory, unnamed_files
from tests.support.server.process import wait_until
from tests.support.service.upstream import PATIENT

MB, MIB = 10**6, 1 << 20
NO_BACKGROUND = ["--disable-search", "--disable-indexes"]


@contextmanager
def unread(server, count, path, body=None, headers=None, at_once=False):
    """Gives `count` responses of which only the headers have been read."""

    def send():
        connection = stack.enter_context(closing(server.connect()))
        connection.sock = socket.socket()
        connection.sock.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 1 << 16)
        connection.sock.settimeout(120)
        connection.sock.connect(("127.0.0.1", server.port))
        connection.request("POST" if body else "GET", path, body, headers or {})
        return connection

    with ExitStack() as stack:
        sent = (send() for _ in range(count))
        connections = list(sent) if at_once else sent
        yield [stack.enter_context(each.getresponse()) for each in connections]


def all_pages(server, path, limit):
    items, cursor = [], ""
    while cursor is not None:
        page = json.loads(server.fetch(f"/api/v1{path}&limit={limit}{cursor}"))
        items += page["items"]
        cursor = page["next"] and f"&cursor={page['next']}"
    return items


@pytest.fixture(scope="module")
def large(module, tmp_path_factory):
    """A folder with two loose modules of 12 MiB, and their URLs and bytes."""
    folder, copies = tmp_path_factory.mktemp("large"), Copies(module(), 2)
    padding = random.Random(1).randbytes(MIB) + bytes(11 * MIB)
    files = {}
    for number in range(2):
        data = copies.original(number) + padding
        (folder / f"m{number}.ko").write_bytes(data)
        files[f"/original/buildid/{copies.build_id(number)}/debuginfo"] = data
    return folder, files


def test_downloads_of_a_file_too_large_for_the_store_share_one_copy(serve, large):
    folder, files = large
    path, data = next(iter(files.items()))
    server = serve(*NO_BACKGROUND, "--store-size=8M", folder)
    with unread(server, 5, path, headers={"Range": "bytes=7-"}) as responses:
        assert len(unnamed_files(server, len(data))) == 1
        assert all(each.read() == data[7:] for each in responses)
    wait_until(lambda: not unnamed_files(server, len(data)), "the copy to go")


def test_downloads_of_an_evicted_file_share_one_copy(serve, large):
    folder, files = large
    (path, data), (other, _) = files.items()
    server = serve(*NO_BACKGROUND, "--store-size=20M", folder)
    server.get(path, {"Range": "bytes=0-0"})
    with ExitStack() as stack:
        responses = []
        for _ in range(3):
            responses += stack.enter_context(unread(server, 1, path, headers={"Range": "bytes=7-"}))
            assert server.get(other, {"Range": "bytes=0-0"}).status == 206
        assert len(unnamed_files(server, len(data))) == 1
        assert all(each.read() == data[7:] for each in responses)


def test_a_damaged_file_that_is_still_open_is_not_shared(serve, large):
    folder, files = large
    path, data = next(iter(files.items()))
    server = serve(*NO_BACKGROUND, folder)
    with unread(server, 1, path, headers={"Range": "bytes=7-"}):
        for entry in server.store.rglob("*.raw"):
            with entry.open("r+b") as file:
                file.write(b"rot")
        assert server.get(path, {"Range": "bytes=0-99"}).body == data[:100]


def test_unread_downloads_are_not_all_compressed_at_once(serve, module, tmp_path):
    data = module().full.read_bytes() + random.Random(1).randbytes(8 * MIB)
    (tmp_path / "m.ko").write_bytes(data)
    server = serve(*NO_BACKGROUND, tmp_path)
    path, gzip = f"/original/buildid/{module().build_id}/debuginfo", {"Accept-Encoding": "gzip"}
    server.get(path, {"Range": "bytes=0-0"})
    for entry in server.store.rglob("*.zst"):
        entry.unlink()
    with unread(server, 16, path, headers={"Accept-Encoding": "zstd, identity;q=0"}) as responses:
        assert [responses[0].status, responses[-1].status] == [200, 503]
        plain = server.get(path, gzip)
        assert plain.headers["Content-Encoding"] is None and plain.body == data
    wait_until(
        lambda: server.request("HEAD", path, headers=gzip).headers["Content-Encoding"] == "gzip",
        "compression to be offered again",
    )


@pytest.mark.parametrize("count", [2000, pytest.param(45000, marks=pytest.mark.slow)])
def test_long_lists(serve, module, tmp_path, count):
    copies = Copies(module(), count)
    damaged = {f"/bad{number}.ko": b"\x7fELF" + bytes(60) for number in range(300)}
    packages = copies.pack(tmp_path / "a.tar"), make_tar(tmp_path / "b.tar", damaged)
    server = serve(*NO_BACKGROUND, "--store-size=1", *packages)
    before = memory(server, "VmRSS")

    with ThreadPoolExecutor(8) as pool:
        answers = set(pool.map(server.fetch, ["/api/v1/files?limit=100000"] * 8))
    assert len(answers) == 1
    files = json.loads(answers.pop())["items"]
    assert sorted(each["build_id"] for each in files) == sorted(map(copies.build_id, range(count)))
    assert files == all_pages(server, "/files?", 100)
    assert all_pages(server, "/problems?", 100000) == all_pages(server, "/problems?", 7)
    assert server.api("/status")["counts"]["problems"] == 300

    found = json.loads(server.fetch("/metadata?key=glob&value=/m*"))["results"]
    assert len({(each["file"], each["type"]) for each in found}) == min(2 * count, 50000)
    assert memory(server, "VmHWM") <= min(before + count * 10000, 150 * MB)

    with ThreadPoolExecutor(48) as pool:
        [page] = set(pool.map(server.fetch, ["/api/v1/files?q=sor"] * 96))
    assert json.loads(page)["items"] == files[:100]

    front = serve(*NO_BACKGROUND, *PATIENT, "--upstream", server.url)
    with ThreadPoolExecutor(8) as pool:
        [page] = set(pool.map(front.fetch, ["/api/v1/files?limit=100000"] * 8))
    assert len(json.loads(page)["items"]) == 1000 and memory(front, "VmHWM") < 100 * MB
    merged = all_pages(front, "/files?", 100000)
    assert [each["build_id"] for each in merged] == [each["build_id"] for each in files]

    assert memory(server, "VmHWM") <= 150 * MB
    wait_until(lambda: memory(server, "VmRSS") <= before + 40 * MB, "memory to be given back")


def test_a_long_search(serve, tmp_path):
    server = serve(crafted.build(tmp_path / "members", crafted.shared_members(150)))
    before = memory(server, "VmRSS")
    with ThreadPoolExecutor(8) as pool:
        answers = set(pool.map(server.fetch, ["/api/v1/search?q=n&kind=member&limit=100000"] * 8))
    assert len(answers) == 1 and memory(server, "VmHWM") <= before + 40 * MB
    hits = json.loads(answers.pop())["items"]
    assert len(hits) == 150 * 150 and hits == all_pages(server, "/search?q=n&kind=member", 5000)

    # All of its own hits, in order, and the first of upstream's.
    own = crafted.build(tmp_path / "own", crafted.shared_members(110))
    front = serve(*PATIENT, "--upstream", server.url, own)
    page = json.loads(front.fetch("/api/v1/search?q=n&kind=member&limit=100000"))
    alone = all_pages(serve(own), "/search?q=n&kind=member", 100000)
    assert [each for each in page["items"] if "upstream" not in each] == alone
    assert (len(alone), len(page["items"])) == (110 * 110, 110 * 110 + 10000)
    assert not page["next"] and not page["complete"] and "first 10000 hits" in page["warning"]


def test_a_batch_with_more_dwarf_than_a_worker_can_hold(serve, module, tmp_path):
    (tmp_path / "padding").write_bytes(bytes(2 * MIB))
    run("objcopy", f"--add-section=.debug_macro={tmp_path}/padding", module().full,
        tmp_path / "padded.ko")
    copies = Copies(replace(module(), full=tmp_path / "padded.ko"), 40)
    server = serve(*NO_BACKGROUND, "--max-job-memory=64M", copies.pack(tmp_path / "a.tar"))
    modules = [{"build_id": copies.build_id(n), "sections": {".text": hex(n << 20)}}
               for n in range(copies.count)]
    addresses = [hex(n << 20) for n in range(copies.count)] * 2
    *results, named = server.api(
        "/symbolize", {"modules": modules, "addresses": [*addresses, "sensor_read+0"]})["results"]
    [alone] = server.api("/symbolize", {"modules": modules[:1], "addresses": ["0x0"]})["results"]
    assert alone["frames"][0]["line"] and len(named["candidates"]) == 16
    assert [each["frames"] for each in results] == [alone["frames"]] * len(addresses)


@pytest.fixture(scope="module")
def questions(serve_shared, module):
    """A server, and a batch of `count` addresses for it."""
    server = serve_shared("--max-reply-space=1G", module().full)
    placed = [{"build_id": module().build_id, "sections": {".text": "0x1000"}}]

    def batch(count):
        addresses = [hex(0x1000 + number % 50) for number in range(count)]
        return json.dumps({"modules": placed, "addresses": addresses}).encode()

    return server, batch


@pytest.mark.parametrize("count", [1000, 10000])
def test_a_long_batch_is_answered_as_short_ones_are(questions, count):
    server, batch = questions
    short = server.api("/symbolize", batch(50))
    long = server.request("POST", "/api/v1/symbolize", batch(count))
    assert short["results"][0]["frames"]
    assert long.headers["Content-Type"] == "application/json"
    assert long.json() == {"results": short["results"] * (count // 50)}


@pytest.mark.parametrize("count", [200, 5000])
def test_a_long_log_is_answered_as_a_short_one_is(questions, module, count):
    server, _ = questions
    size = server.api(f"/buildid/{module().build_id}/functions?q=sensor_read")["items"][0]["size"]
    place = f"sensor_read+0x0/{size:#x} [sensor {module().build_id}]\n"
    head = f"RIP: 0010:{place}Code: 90 90 <55> 90\nCall Trace:\n"
    short = server.api("/oops", f"{head} {place}")
    long = server.request("POST", "/api/v1/oops", head + f" {place}" * count).json()
    assert list(long) == list(short) and len(long["results"]) == count + 1
    assert long["results"][:2] == short["results"] and short["results"][0]["frames"]
    assert long["results"][-1]["frames"] == short["results"][-1]["frames"]
    assert long["reports"][0]["code"] == short["reports"][0]["code"] != []


@pytest.mark.parametrize("count", [20000, pytest.param(100000, marks=pytest.mark.slow)])
def test_unread_batches_take_no_memory(questions, count):
    server, batch = questions
    with unread(server, 16, "/api/v1/symbolize", batch(count), at_once=True) as responses:
        assert {each.status for each in responses} == {200}
        assert memory(server, "VmHWM") < 60 * MB
        assert len(json.load(responses[-1])["results"]) == count
    wait_until(lambda: not unnamed_files(server, MIB), "the answers to go")


def test_large_bodies_wait_on_disk(questions):
    server, batch = questions
    body = batch(50)[:-1] + b" " * 15 * MIB + b"}"
    with ExitStack() as stack:
        connections = [stack.enter_context(closing(server.connect())) for _ in range(8)]
        for each in connections:
            each.request("POST", "/api/v1/symbolize", body[:-1], {"Content-Length": len(body)})
        for each in connections:
            each.send(body[-1:])
            assert json.load(each.getresponse()) == server.api("/symbolize", batch(50))
    assert memory(server, "VmHWM") < 80 * MB


def test_reply_space(serve, module, questions):
    server, body = serve("--max-reply-space=1M", module().full), questions[1](60000)
    with unread(server, 2, "/api/v1/symbolize", body) as (first, second):
        assert first.status == 200
        assert second.status == 503 and b"--max-reply-space" in second.read()
        server.api("/symbolize", questions[1](50))
    wait_until(lambda: server.request("POST", "/api/v1/symbolize", body).status == 200, "room")
