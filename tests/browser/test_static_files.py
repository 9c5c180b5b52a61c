"""How the explorer's files and the home page are served."""

import pytest

from tests.support.programs import TOP

WEB = TOP / "web"
TYPES = {".js": "text/javascript", ".css": "text/css", ".svg": "image/svg+xml"}


@pytest.fixture(scope="module")
def server(serve_shared):
    return serve_shared()


def test_every_file_is_served_with_its_type(server):
    files = [path for path in WEB.rglob("*.*") if path.name != "index.html"]
    assert files
    for path in files:
        response = server.get(f"/explorer/{path.relative_to(WEB)}")
        assert response.body == path.read_bytes()
        assert response.headers.get_content_type() == TYPES[path.suffix]


@pytest.mark.parametrize("path", ["/", "/index.html", "/explorer"])
def test_the_page_has_a_strict_policy(server, path):
    response = server.get(path)
    assert response.body == (WEB / "index.html").read_bytes()
    policy = response.headers["Content-Security-Policy"]
    assert "default-src 'none'" in policy and "trusted-types 'none'" in policy
    assert "unsafe" not in policy and "*" not in policy


def test_an_unchanged_file_is_not_sent_again(server):
    tag = server.get("/explorer/app.js").headers["ETag"]
    connection = server.connect()
    for path, status in [("/explorer/app.js", 304), ("/explorer/lib/dom.js", 200)]:
        connection.request("GET", path, headers={"If-None-Match": tag})
        response = connection.getresponse()
        assert (response.status, bool(response.read())) == (status, status == 200)
    connection.close()


@pytest.mark.parametrize("name", ["none.js", "lib", "../server/openapi/base.json"])
def test_nothing_else_is_under_the_explorer(server, name):
    assert server.get(f"/explorer/{name}").status == 404


@pytest.mark.parametrize("path", ["/explorer/", "/explorer/index.html"])
def test_the_page_is_kept_where_its_relative_links_work(server, path):
    response = server.get(path)
    assert (response.status, response.headers["Location"]) == (302, "../explorer")


def test_home_redirect_leaves_the_explorer_in_reach(serve):
    server = serve("--home-redirect", "/elsewhere")
    response = server.get("/")
    assert (response.status, response.headers["Location"]) == (302, "/elsewhere")
    assert server.fetch("/explorer") == (WEB / "index.html").read_bytes()


def test_home_html_is_the_operators_own_page(serve, tmp_path):
    page = tmp_path / "home.html"
    page.write_text("<p>first")
    server = serve("--home-html", page)
    response = server.get("/")
    assert (response.text, response.headers.get_content_type()) == ("<p>first", "text/html")
    assert "Content-Security-Policy" not in response.headers
    page.write_text("<p>second")
    assert server.fetch("/", {"If-None-Match": response.headers["ETag"]}) == b"<p>second"
    page.unlink()
    assert "--home-html" in server.get("/").text
