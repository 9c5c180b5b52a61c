"""What the tests of reading files ask of a server."""

from pathlib import Path

from tests.support.elf.kernels import all_pages


def extractions(server):
    return server.metrics().get("relinfod_extractions_total", 0)


def without_store(serve, server, *arguments):
    """Another server on the same index, which extracts only what it is asked for."""
    server.stop()
    server.delete_store()
    return serve("--disable-search", *arguments, state=server.state)


def _assert_served(server, role, expected):
    for build_id, contents in expected.items():
        assert server.fetch(f"/original/buildid/{build_id}/{role}") == contents


def assert_served_both_ways(serve, role, expected, *arguments):
    """`expected` maps build ids to bytes. They come from the scan, and then from the packages."""
    server = serve("--disable-search", *arguments)
    assert listed_problems(server) == {}
    _assert_served(server, role, expected)
    server = without_store(serve, server, *arguments)
    _assert_served(server, role, expected)
    assert extractions(server) > 0
    return server


def listed_problems(server):
    """Each reason, by the base name of its member, or else of its file."""
    return {Path(item["member"] or item["path"]).name: item["reason"]
            for item in all_pages(server, "/problems", 100)}
