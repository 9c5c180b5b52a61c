"""The module of tests/fixtures/names, for the tests of its functions and of its members."""

import pytest

from tests.support.inspector.names import ServedModule, build_module


@pytest.fixture(scope="session")
def names_module(tmp_path_factory):
    return build_module(tmp_path_factory.mktemp("names"))


@pytest.fixture(scope="module")
def names(serve_shared, names_module):
    return ServedModule(names_module, serve_shared("-F", names_module))
