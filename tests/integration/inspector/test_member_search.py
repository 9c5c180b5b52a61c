"""Finding types by their declarations, and members by their paths and offsets."""

from urllib.parse import urlencode

import pytest

from tests.support.elf.kernels import all_pages
from tests.support.server.openapi import problem_from


@pytest.mark.parametrize("q", ["struct sock *", "const struct sock *sk;", "sock*", "struct sock;"])
def test_a_declaration_finds_its_type(names, q):
    first = names.server.api("/search?" + urlencode({"q": q}))["items"][0]
    assert (first["kind"], first["name"], first["match"]) == ("struct", "sock", "exact")


# first.c asserts these offsets; sk_high follows three bits at the end of `peers`.
@pytest.mark.parametrize("name, facts", [
    ("len", {"offset": 12}),
    ("sk_cookie", {"offset": 16}),
    ("sk_high", {"bit_offset": 8 * 72 + 3}),
    ("backlog_length", {"offset": 16, "nested": True}),
    ("slot_value", {"offset": 12, "nested": True}),
    ("position", {"nested": True}),
    ("beyond", {}),
])
def test_a_hit_says_where_its_member_lies_if_that_is_known(names, name, facts):
    hit = names.server.api(f"/search?q={name}&kind=member")["items"][0]
    assert hit["name"] == name
    assert {key: hit[key] for key in ("offset", "bit_offset", "nested") if key in hit} == facts


def members(names, **arguments):
    path = f"{names.route}/types/struct/sock/members?{urlencode(arguments)}"
    return names.server.api(path)["items"]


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
def test_a_path_leads_to_a_member(names, q, path, parent, offset):
    [found] = members(names, q=q)
    assert (found["path"], found["parent"]["name"], found["offset"]) == (path, parent, offset)
    assert found["member"] == path.split("->")[-1]


@pytest.mark.parametrize("q", [
    "nosuch", "sk_mark.x", "sk_mar.", "sk_opaque->x", "peers[2][0]", "peers[0]", "sk_mark[0]",
    "peers.skc_hash", "sk_socket->sk_mark", "peers[99999999999999999999][0]",
])
def test_no_member_is_made_up(names, q):
    assert members(names, q=q) == []


def test_the_best_match_and_the_least_nested_come_first(names):
    assert [found["path"] for found in members(names, q="h")] == [
        "sk_high", "common.skc_hash",
    ]
    assert [(found["path"], found["match"]) for found in members(names, q="co")] == [
        ("common", "prefix"), ("sk_cookie", "substring"),
    ]
    assert [found["member"] for found in members(names, q="sk_socket->")] == ["mode", "sk"]
    path = f"{names.route}/types/struct/sock/members"
    assert all_pages(names.server, path, 2) == members(names) and len(members(names)) == 9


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
def test_an_offset_leads_to_what_covers_it(names, offset, paths):
    assert [found["path"] for found in members(names, offset=offset)] == paths


@pytest.mark.parametrize("query, word", [
    ("q=a..b", "no path"), ("q=peers[", "no path"), ("q=[1]", "no path"),
    ("q=" + "a" * 600, "over"), ("offset=-1", "offset"), ("q=a&offset=1", "either"),
])
def test_a_bad_question_about_members_names_its_fault(names, query, word):
    path = f"{names.route}/types/struct/sock/members?{query}"
    assert word in problem_from(names.server, path, 400)["detail"]
