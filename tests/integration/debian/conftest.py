import pytest

from tests.support.debian_root import Root
from tests.support.programs import TOP, run


@pytest.fixture(scope="module")
def new_root(tmp_path_factory):
    """new_root(suite) is a minimal Debian, which lasts for the tests of one file."""
    made = []

    def make(suite):
        made.append(Root.make(suite, tmp_path_factory.mktemp(suite)))
        return made[-1]

    yield make
    for root in made:
        root.remove()


@pytest.fixture(scope="module")
def checkout(tmp_path_factory):
    """A fresh clone, so that files which were never committed are missed."""
    folder = tmp_path_factory.mktemp("clone") / "relinfod"
    run("git", "clone", TOP, folder)
    return folder
