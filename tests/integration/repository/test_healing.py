"""Damage to what a server knows and keeps of a repository."""

import pytest

from tests.support.server.process import wait_until
from tests.support.service.listed import await_file, debuginfo, reasons


class Site:
    """A server that has read one kernel, and whose store is empty."""

    def __init__(self, serve, apt, mirror, kernel, *flags):
        self.package, _ = apt.add_kernel(kernel)
        self.contents = self.package.read_bytes()
        apt.publish()
        self.server = serve("--repository", apt.line(mirror.url), "--disable-search", *flags)
        self.route, self.expected = debuginfo(kernel.module), kernel.module.full.read_bytes()
        self.check()
        self.server.wait_for_scans(1)
        self.server.delete_store()

    def check(self):
        assert await_file(self.server, self.route) == self.expected

    def rotted(self):
        return self.contents[:-500] + bytes(100) + self.contents[-400:]


@pytest.fixture
def keeping(serve, apt, mirror, kernel, tmp_path):
    site = Site(serve, apt, mirror, kernel, f"--keep-dir={tmp_path}/kept")
    (site.kept,) = tmp_path.glob(f"kept/*/{site.package.name}")
    return site


def drop(site, apt):
    for package in apt.pool.iterdir():
        package.unlink()
    apt.publish()
    site.server.rescan()


def delete_index(server):
    server.index.unlink()
    wait_until(lambda: "has been deleted" in server.log, "it to be noticed")


def test_a_deleted_index_lists_the_repository_again(serve, apt, mirror, kernel):
    site = Site(serve, apt, mirror, kernel)
    delete_index(site.server)
    site.check()


def test_a_deleted_index_loses_no_kept_package(keeping, apt):
    drop(keeping, apt)
    delete_index(keeping.server)
    keeping.check()


@pytest.mark.parametrize("is_cut", [False, True])
def test_a_rotted_kept_package_is_fetched_again(keeping, is_cut):
    keeping.kept.write_bytes(keeping.contents[:1000] if is_cut else keeping.rotted())
    keeping.check()
    assert "is damaged, and will be fetched again" in keeping.server.log
    keeping.server.wait_for_scans(1)
    assert keeping.kept.read_bytes() == keeping.contents and not reasons(keeping.server)


@pytest.mark.parametrize("is_cut", [False, True])
def test_a_rotted_only_copy_is_a_problem_and_is_left_alone(keeping, apt, is_cut):
    drop(keeping, apt)
    keeping.kept.write_bytes(keeping.contents[:1000] if is_cut else keeping.rotted())
    assert [keeping.server.get(keeping.route).status for _ in range(2)] == [503, 422]
    assert "damaged since it was scanned" in reasons(keeping.server) and keeping.kept.exists()


def test_a_package_that_rots_on_its_mirror_is_a_problem_meanwhile(serve, apt, mirror, kernel):
    site = Site(serve, apt, mirror, kernel)
    site.package.write_bytes(site.rotted())
    assert [site.server.get(site.route).status for _ in range(2)] == [503, 503]
    assert "not those that it had" in reasons(site.server)
    site.package.write_bytes(site.contents)
    site.check()
    wait_until(lambda: not reasons(site.server), "the problem to go")


def test_a_keep_dir_that_is_away_for_a_while_loses_nothing(keeping, apt, tmp_path):
    drop(keeping, apt)
    (tmp_path / "away").mkdir()
    (tmp_path / "kept").rename(tmp_path / "away/kept")
    keeping.server.rescan()
    assert keeping.server.get(keeping.route).status == 503
    (tmp_path / "away/kept").rename(tmp_path / "kept")
    keeping.check()
