"""The Containerfile under Podman, on a minimal Debian 13 made here, so no image is pulled."""

import json

import pytest

from tests.support.debian_root import RELEASES
from tests.support.elf.kernels import Workshop
from tests.support.programs import run
from tests.support.server.process import wait_until
from tests.support.service.repositories import AptRepository, Kernel, Signer

pytestmark = [pytest.mark.slow, pytest.mark.timeout(3600)]

# Limits and control groups are the host's business, and a machine for tests may not delegate them.
LOCKED_DOWN = ["--network=none", "--read-only", "--cap-drop=all", "--cgroups=disabled",
               "--security-opt=no-new-privileges", "--ulimit=host"]


@pytest.fixture(scope="module")
def podman(tmp_path_factory, new_root, checkout):
    """Runs podman on a storage of its own, which has the image `relinfod`."""
    home = tmp_path_factory.mktemp("podman")

    def podman(*words, **options):
        return run("podman", "--root", home / "root", "--runroot", home / "run", "--runtime=crun",
                   "--cgroup-manager=cgroupfs", "--events-backend=none", *words, **options)

    run("tar", "-C", new_root(RELEASES["debian-13"]).path, "-cf", home / "base.tar", ".")
    podman("import", home / "base.tar", "localhost/base")
    podman("build", "--format=docker", "--network=host", "--isolation=chroot", "--pull-never",
           "--build-arg=BASE=localhost/base", "-t", "relinfod", checkout)
    yield podman
    podman("rm", "--all", "--force", "--volumes")
    podman("rmi", "--all", "--force")


def test_it_has_one_volume_and_serves_a_repository_by_default(podman):
    (image,) = json.loads(podman("image", "inspect", "relinfod").stdout)
    assert list(image["Config"]["Volumes"]) == ["/var/lib/relinfod"]
    assert image["Config"]["Cmd"][0] == "--repository"


def test_it_serves_a_repository_unprivileged_and_keeps_what_it_fetched(podman, tmp_path):
    kernel = Kernel(Workshop(tmp_path / "workshop"), "6.1.0-9-amd64")
    with Signer() as signer:
        apt = AptRepository(tmp_path / "apt", signer)
        packages = apt.add_kernel(kernel)
        apt.publish()
        (apt.root / "key.gpg").write_bytes(signer.keyring.read_bytes())

    def inside(*command, **options):
        return podman("exec", "server", *command, **options).stdout

    def start_and_ask():
        podman("run", "--detach", "--name=server", *LOCKED_DOWN, "-v", "state:/var/lib/relinfod",
               "-v", f"{apt.root}:/apt:ro", "relinfod",
               "--repository", "deb [signed-by=/apt/key.gpg arch=amd64] file:/apt stable main")
        wait_until(lambda: not podman("healthcheck", "run", "server", check=False).returncode,
                   "the health check")
        url = f"http://127.0.0.1:8002/original/buildid/{kernel.module.build_id}/debuginfo"
        assert inside("curl", "-sSf", "--retry", "9", url, text=False) == (
            kernel.module.full.read_bytes())
        assert "Uid:\t8002\t8002" in inside("cat", "/proc/1/status")
        podman("stop", "--time=120", "server")
        assert podman("inspect", "--format={{.State.ExitCode}}", "server").stdout.strip() == "0"
        podman("rm", "server")

    start_and_ask()
    for package in packages:
        package.unlink()
    start_and_ask()
