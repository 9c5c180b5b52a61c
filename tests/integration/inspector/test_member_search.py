"""Finding types by their declarations, and members by their paths and offsets."""

from urllib.parse import urlencode

import pytest

from tests.support.elf.kernels import all_pages
from tests.support.elf.modules import build_id_of
from tests.support.inspector.names import build_module
from tests.support.server.openapi import problem_from


@pytest.fixture(scope="module")
def module(tmp_path_factory):
    return build_module(tmp_path_factory.mktemp("names"))


@pytest.fixture(scope="module")
def server(serve_shared, module):
    return serve_shared("-F", module)


@pytest.fixture(scope="module")
def route(module):
    return f"/buildid/{build_id_of(module)}"


@pytest.mark.parametrize("q", ["struct sock *", "const struct sock *sk;", "sock*", "struct sock;"])
def test_a_declaration_finds_its_type(server, q):
    first = server.api("/search?" + urlencode({"q": q}))["items"][0]
    assert (first["kind"], first["name"], first["match"]) == ("struct", "sock", "exact")


@pytest.mark.parametrize("name, nested", [
    ("len", None), ("sk_cookie", None), ("backlog_length", True),
])
def test_a_hit_says_if_another_member_holds_it(server, name, nested):
    hit = server.api(f"/search?q={name}&kind=member")["items"][0]
    assert (hit["name"], hit.get("nested")) == (name, nested)


def members(server, route, **arguments):
    return server.api(f"{route}/types/struct/sock/members?{urlencode(arguments)}")["items"]


# first.c asserts these offsets.
@pytest.mark.parametrize("q, path, parent, offset", [
    ("skc_family", "common.skc_family", "sock", 12),
    ("common -> SKC_FAM", "common.skc_family", "sock", 12),
    ("sk_socket", "sk_socket", "sock", 16),
    ("peers[1][2].family", "peers[1][2].skc_family", "sock", 68),
    ("sk_data[5]", "sk_data[5]", "sock", 93),
    ("sk_socket->sk", "sk_socket->sk", "socket_t", 8),
    ("sk_socket.sk.skc_family", "sk_socket->sk->common.skc_family", "sock", 12),
])
def test_a_path_leads_to_a_member(server, route, q, path, parent, offset):
    [found] = members(server, route, q=q)
    assert (found["path"], found["parent"]["name"], found["offset"]) == (path, parent, offset)
    assert found["member"] == path.split("->")[-1]


@pytest.mark.parametrize("q", [
    "nosuch", "sk_mark.x", "sk_mar.", "sk_opaque->x", "peers[2][0]", "peers[0]", "sk_mark[0]",
    "peers.skc_hash", "sk_socket->sk_mark", "peers[99999999999999999999][0]",
])
def test_no_member_is_made_up(server, route, q):
    assert members(server, route, q=q) == []


def test_the_best_match_and_the_least_nested_come_first(server, route):
    assert [found["path"] for found in members(server, route, q="h")] == [
        "sk_high", "common.skc_hash",
    ]
    assert [(found["path"], found["match"]) for found in members(server, route, q="co")] == [
        ("common", "prefix"), ("sk_cookie", "substring"),
    ]
    assert [found["member"] for found in members(server, route, q="sk_socket->")] == ["mode", "sk"]
    path = f"{route}/types/struct/sock/members"
    assert all_pages(server, path, 2) == members(server, route) and len(members(server, route)) == 9


@pytest.mark.parametrize("offset, paths", [
    ("13", ["common.skc_family"]),
    ("14", []),
    ("0x10", ["sk_socket", "sk_cookie"]),
    ("20", ["sk_socket"]),
    ("68", ["peers"]),
    ("72", ["sk_low", "sk_high"]),
    ("73", []),
    ("500", ["sk_data"]),
])
def test_an_offset_leads_to_what_covers_it(server, route, offset, paths):
    assert [found["path"] for found in members(server, route, offset=offset)] == paths


@pytest.mark.parametrize("query, word", [
    ("q=a..b", "no path"), ("q=peers[", "no path"), ("q=[1]", "no path"),
    ("q=" + "a" * 600, "over"), ("offset=-1", "offset"), ("q=a&offset=1", "either"),
])
def test_a_bad_question_about_members_names_its_fault(server, route, query, word):
    path = f"{route}/types/struct/sock/members?{query}"
    assert word in problem_from(server, path, 400)["detail"]
