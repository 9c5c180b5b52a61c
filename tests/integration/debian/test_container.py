"""The Containerfile, built by Podman on a minimal Debian 13 made here, so no image is pulled.

A machine for tests may be unable to start containers. So the image is unpacked, and what its
configuration says is run in that root, with a network of its own.
"""

import json
import subprocess
from contextlib import contextmanager

import pytest

from tests.support.debian_root import RELEASES, Root
from tests.support.elf.kernels import Workshop
from tests.support.programs import run
from tests.support.server.process import wait_until
from tests.support.service.repositories import AptRepository, Kernel, Signer

pytestmark = [pytest.mark.slow, pytest.mark.timeout(3600)]


@pytest.fixture(scope="module")
def image(tmp_path_factory, new_root, checkout):
    """Its root, and its configuration."""
    home = tmp_path_factory.mktemp("podman")
    podman = ["podman", "--root", home / "storage", "--runroot", home / "run",
              "--cgroup-manager=cgroupfs", "--events-backend=none"]
    run("tar", "-C", new_root(RELEASES["debian-13"]).path, "-cf", home / "base.tar", ".")
    run(*podman, "import", home / "base.tar", "localhost/base")
    run(*podman, "build", "--format=docker", "--network=host", "--isolation=chroot", "--pull-never",
        "--build-arg=BASE=localhost/base", "-t", "relinfod", checkout)
    (description,) = json.loads(run(*podman, "image", "inspect", "relinfod").stdout)
    run("cp", "-a", run(*podman, "image", "mount", "relinfod").stdout.strip(), home / "root")
    run(*podman, "image", "unmount", "relinfod")
    run(*podman, "rmi", "--all", "--force")
    return Root(home / "root"), description["Config"] | {"Healthcheck": description["Healthcheck"]}


@contextmanager
def container(root, config, *arguments):
    """Gives a function that runs a command beside the server. Only its volume is writable."""
    for folder in "tmp", "var/tmp", "run/lock":
        (root.path / folder).chmod(0o555)
    user, group = config["User"].split(":")
    drop = ["setpriv", f"--reuid={user}", f"--regid={group}", "--clear-groups", "--no-new-privs",
            "--bounding-set=-all"]
    server = subprocess.Popen([*root.entry(offline=True), *drop, *config["Entrypoint"], *arguments])

    def inside(*command, **options):
        assert server.poll() is None
        return run("nsenter", f"--target={server.pid}", "--net", "chroot", root.path, *command,
                   **options)

    try:
        wait_until(lambda: run("ps", "-ouid=", str(server.pid)).stdout.strip() == user, "its start")
        check = config["Healthcheck"]["Test"][1:]
        wait_until(lambda: inside(*check, check=False).returncode == 0, "the health check")
        yield inside
    finally:
        server.terminate()
    assert server.wait(120) == 0


def test_it_is_unprivileged_with_one_volume_and_a_repository(image):
    _, config = image
    assert int(config["User"].split(":")[0]) > 0
    assert list(config["Volumes"]) == ["/var/lib/relinfod"]
    assert config["Cmd"][0] == "--repository"


def test_it_serves_a_repository_and_keeps_what_it_fetched(image, tmp_path):
    root, config = image
    kernel = Kernel(Workshop(tmp_path), "6.1.0-9-amd64")
    with Signer() as signer:
        apt = AptRepository(root.path / "apt", signer)
        apt.add_kernel(kernel)
        apt.publish()
        (apt.root / "key.gpg").write_bytes(signer.keyring.read_bytes())
    line = "deb [signed-by=/apt/key.gpg arch=amd64] file:/apt stable main"
    url = f"http://127.0.0.1:8002/original/buildid/{kernel.module.build_id}/debuginfo"

    for _ in range(2):
        with container(root, config, "--repository", line) as inside:
            served = inside("curl", "-sSf", "--retry", "9", url, text=False).stdout
            assert served == kernel.module.full.read_bytes()
        for package in apt.pool.iterdir():
            package.unlink()
