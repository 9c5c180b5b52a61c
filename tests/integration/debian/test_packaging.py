"""What users install: the tarball, and the Debian packages in a root that has nothing else."""

import re
import shutil

import pytest

from tests.support.programs import TOP, run

pytestmark = [pytest.mark.slow, pytest.mark.timeout(3600)]

CLIENTS = "clang curl dwarves libdebuginfod1 lld llvm"
INSTALL = "apt-get install -y --no-install-recommends"
CHECK_UNIT = """
[Unit]
SuccessAction=poweroff
FailureAction=poweroff

[Service]
ExecStart=/srv/source/debian/tests/service
ExecStopPost=/bin/echo result: ${SERVICE_RESULT}
StandardOutput=append:/srv/check.log
RuntimeMaxSec=900
"""


@pytest.fixture(scope="module")
def checkout(tmp_path_factory):
    """A fresh clone, so that files which were never committed are missed."""
    folder = tmp_path_factory.mktemp("clone") / "relinfod"
    run("git", "clone", TOP, folder)
    return folder


@pytest.fixture(scope="module")
def packages(checkout):
    run("unshare", "--net", "dpkg-buildpackage", "--no-sign", "-tc", cwd=checkout)
    return checkout.parent


@pytest.fixture(scope="module")
def tarball(checkout, packages):
    script = "autoreconf -i && ./configure && make -j$(nproc) distcheck"
    run("sh", "-c", script, cwd=checkout)
    return next(checkout.glob("relinfod-*.tar.xz"))


@pytest.fixture(scope="module")
def root(tmp_path_factory, checkout):
    """A minimal Debian 12, with the packages' tests in /srv/source."""
    root = tmp_path_factory.mktemp("root")
    root.chmod(0o755)
    uris = run("apt-get", "indextargets", "--no-release-info", "--format", "$(REPO_URI)").stdout
    archive = next(uri for uri in uris.split() if "security" not in uri)
    run("debootstrap", "--variant=minbase", "bookworm", root, archive)
    (root / "etc/dpkg/dpkg.cfg.d/no-sync").write_text("force-unsafe-io\n")
    shutil.copytree(checkout / "debian", root / "srv/source/debian")
    yield root
    run("rm", "-rf", "--one-file-system", root)


def run_in(root, script, *files):
    """Runs a script in the root's /srv, with `files` copied there."""
    for file in files:
        shutil.copy(file, root / "srv")
    prepare = "cd /srv; export DEBIAN_FRONTEND=noninteractive; unset TMPDIR;"
    return run(
        "unshare", "--mount", "--pid", "--fork", f"--mount-proc={root}/proc",
        "chroot", root, "sh", "-ec", prepare + script,
    ).stdout


@pytest.fixture(scope="module")
def installed(root, packages):
    """The programs must start before the clients, which bring libraries of their own, are there."""
    debs = [*packages.glob("relinfo_*.deb"), *packages.glob("relinfod_*.deb")]
    run_in(root, f"{INSTALL} ./relinfo*.deb; relinfod --version; relinfo --version", *debs)
    return root


def test_lintian_finds_no_error(packages):
    changes = next(packages.glob("*.changes"))
    report = run("lintian", "--allow-root", "--display-info", "--fail-on", "error", changes).stdout
    assert "hardening-no" not in report


def test_the_autopkgtest_passes_in_a_clean_root(installed):
    """autopkgtest itself installs what the test says that it needs."""
    run_in(installed, f"{INSTALL} autopkgtest;"
           "autopkgtest -B --test-name serve-module --summary summary ./source -- null")
    assert (installed / "srv/summary").read_text().split() == ["serve-module", "PASS"]


def test_the_service_works_in_its_sandbox(installed):
    """Boots the root, with no network, to run the autopkgtest that needs systemd."""
    run_in(installed, f"{INSTALL} {CLIENTS} procps systemd-sysv")
    (installed / "etc/systemd/system/check.service").write_text(CHECK_UNIT)
    boot = run(
        "systemd-nspawn", "--boot", "--directory", installed, "--private-network", "--register=no",
        "--keep-unit", "--link-journal=no", "--console=pipe", "systemd.wants=check.service",
        check=False, input="",
    )
    log = installed / "srv/check.log"
    assert log.exists(), boot.stdout + boot.stderr
    assert log.read_text().endswith("result: success\n"), log.read_text()
    assert float(re.search(r"exposure level for \S+ ([\d.]+)", log.read_text())[1]) < 2


def test_the_tarball_does_the_main_job_in_a_clean_root(root, tarball):
    output = run_in(
        root,
        "dpkg --purge relinfod relinfo;"
        f"{INSTALL} xz-utils {CLIENTS}; tar -xf relinfod-*.tar.xz; cd relinfod-*/;"
        "apt-get build-dep -y --no-install-recommends .;"
        "./configure; make -j$(nproc) install; cd ..; rm -r relinfod-*;"
        "source/debian/tests/serve-module",
        tarball,
    )
    assert re.search(r"long long +count;", output)
