import pytest

from tests.support.elf.kernels import Workshop
from tests.support.service.repositories import AptRepository, Kernel, Mirror, Signer


@pytest.fixture(scope="session")
def signer():
    with Signer() as key:
        yield key


@pytest.fixture(scope="session")
def stranger():
    with Signer("rsa2048") as key:
        yield key


@pytest.fixture(scope="session")
def workshop(tmp_path_factory):
    return Workshop(tmp_path_factory.mktemp("workshop"))


@pytest.fixture
def kernel(workshop):
    return Kernel(workshop, "6.1.0-9-amd64")


@pytest.fixture
def mirror(tmp_path):
    with Mirror(tmp_path / "mirror").running() as running:
        yield running


@pytest.fixture
def apt(mirror, signer):
    return AptRepository(mirror.root, signer)
