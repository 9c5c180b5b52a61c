import pytest

from tests.support.docs.reader import Reader
from tests.support.service.repositories import AptRepository, Mirror, Signer


@pytest.fixture(scope="module")
def reader(tmp_path_factory):
    return Reader(tmp_path_factory.mktemp("reader"))


@pytest.fixture(scope="module")
def sources_file(reader, tmp_path_factory):
    """Names a signed repository of the reader's kernels, whose packages are in packages/ too."""
    folder = tmp_path_factory.mktemp("distribution")
    with Signer() as signer, Mirror(folder).running() as mirror:
        repository = AptRepository(mirror.root, signer)
        reader.publish(repository)
        (reader.home / "packages").symlink_to(repository.pool)
        (folder / "debian.sources").write_text(
            f"Types: deb\nURIs: {mirror.url}\nSuites: stable\nComponents: main\n"
            f"Architectures: amd64\nSigned-By: {signer.keyring}\n"
        )
        yield folder / "debian.sources"
