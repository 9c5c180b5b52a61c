"""What users install: the tarball, and the packages in a root of each release with nothing else."""

import re
import shutil

import pytest

from tests.support.debian_root import INSTALL, RELEASES
from tests.support.programs import run

pytestmark = [pytest.mark.slow, pytest.mark.timeout(3600)]

CLIENTS = "clang curl dwarves libdebuginfod1 lld llvm"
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


@pytest.fixture(scope="module", params=RELEASES)
def suite(request):
    return RELEASES[request.param]


@pytest.fixture(scope="module")
def builder(new_root, suite, checkout):
    """It has built the packages as a build daemon does: not as root, offline, with make check."""
    root = new_root(suite)
    shutil.copytree(checkout, root.path / "srv/relinfod")
    root.run("apt-get build-dep -y --no-install-recommends ./relinfod;"
             "useradd -m builder; chown -R builder .")
    root.run("cd relinfod; runuser -u builder -- dpkg-buildpackage --no-sign >../build.log 2>&1 ||"
             "{ tail -n 100 ../build.log >&2; exit 1; }", offline=True)
    return root


@pytest.fixture(scope="module")
def installed(new_root, suite, builder, checkout):
    """The programs must start before the clients, which bring libraries of their own, are there."""
    root = new_root(suite)
    shutil.copytree(checkout / "debian", root.path / "srv/source/debian")
    debs = [*builder.path.glob("srv/relinfo_*.deb"), *builder.path.glob("srv/relinfod_*.deb")]
    root.run(f"{INSTALL} ./relinfo*.deb; relinfod --version; relinfo --version", *debs)
    return root


def test_make_check_tests_the_product_with_the_build_dependencies_alone(builder):
    assert re.search(r"(?m)^[1-9]\d\d+ passed, 0 failed$", builder.run("cat build.log"))


def test_lintian_finds_no_error(builder):
    changes = next(builder.path.glob("srv/*.changes"))
    report = run("lintian", "--allow-root", "--display-info", "--fail-on", "error", changes).stdout
    assert "hardening-no" not in report


def test_the_autopkgtest_passes_in_a_clean_root(installed):
    """autopkgtest itself installs what the test says that it needs."""
    installed.run(f"{INSTALL} autopkgtest;"
                  "autopkgtest -B --test-name serve-module --summary summary ./source -- null")
    assert re.search(r"(?m)^serve-module +PASS$", installed.run("cat summary"))


def test_the_service_works_in_its_sandbox(installed):
    """Boots the root, with no network, to run the autopkgtest that needs systemd."""
    installed.run(f"{INSTALL} {CLIENTS} apt-utils gpg gpg-agent procps systemd-sysv")
    (installed.path / "etc/systemd/system/check.service").write_text(CHECK_UNIT)
    boot = run(
        "systemd-nspawn", "--boot", "--directory", installed.path, "--private-network",
        "--register=no", "--keep-unit", "--link-journal=no", "--console=pipe",
        "systemd.wants=check.service", check=False, input="",
    )
    log = installed.path / "srv/check.log"
    assert log.exists(), boot.stdout + boot.stderr
    assert log.read_text().endswith("result: success\n"), log.read_text()
    assert float(re.search(r"exposure level for \S+ ([\d.]+)", log.read_text())[1]) < 2


def test_the_tarball_does_the_main_job_in_a_clean_root(new_root, checkout, tmp_path):
    shutil.copytree(checkout, tmp_path / "source")
    run("sh", "-c", "autoreconf -i && ./configure && make dist", cwd=tmp_path / "source")
    output = new_root(RELEASES["debian-13"]).run(
        f"{INSTALL} xz-utils; tar -xf relinfod-*.tar.xz; cd relinfod-*/;"
        "apt-get build-dep -y --no-install-recommends .;"
        "./configure; make -j$(nproc) distcheck; make -j$(nproc) install;"
        "cp -r debian ..; cd ..; rm -r relinfod-*;"
        f"{INSTALL} {CLIENTS}; debian/tests/serve-module",
        *tmp_path.glob("source/relinfod-*.tar.xz"),
    )
    assert re.search(r"long long +count;", output)
