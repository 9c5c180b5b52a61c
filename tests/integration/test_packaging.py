"""What users install: the tarball, and the Debian packages in a root that has nothing else."""

import re

import pytest

from tests.support.programs import TOP, run

pytestmark = [pytest.mark.slow, pytest.mark.timeout(3600)]

CLIENTS = "clang curl dwarves libdebuginfod1 lld llvm"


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
    script = "tools/list-sources && autoreconf -i && ./configure && make -j$(nproc) distcheck"
    run("sh", "-c", script, cwd=checkout)
    return next(checkout.glob("relinfod-*.tar.xz"))


@pytest.fixture(scope="module")
def in_root(tmp_path_factory):
    """Runs a script in a minimal Debian 12, with files copied to its /tmp."""
    root = tmp_path_factory.mktemp("root")
    uris = run("apt-get", "indextargets", "--no-release-info", "--format", "$(REPO_URI)").stdout
    archive = next(uri for uri in uris.split() if "security" not in uri)
    run("debootstrap", "--variant=minbase", "bookworm", root, archive)

    def in_root(script, *files):
        run("cp", TOP / "debian/tests/serve-module", *files, root / "tmp")
        prepare = "cd /tmp; export DEBIAN_FRONTEND=noninteractive; unset TMPDIR;"
        return run(
            "unshare", "--mount", "--pid", "--fork", f"--mount-proc={root}/proc",
            "chroot", root, "sh", "-ec", prepare + script,
        ).stdout

    yield in_root
    run("rm", "-rf", root)


def test_lintian_finds_no_error(packages):
    changes = next(packages.glob("*.changes"))
    report = run("lintian", "--allow-root", "--display-info", "--fail-on", "error", changes).stdout
    assert "hardening-no" not in report


def test_systemd_rates_the_unit_as_sandboxed():
    unit = TOP / "debian/relinfod.service"
    report = run("systemd-analyze", "security", "--offline=true", unit).stdout
    assert float(re.search(r"exposure level for \S+ ([\d.]+)", report)[1]) < 2


def test_the_packages_do_the_main_job_in_a_clean_root(in_root, packages):
    """The programs must start before the clients, which bring libraries of their own, are there."""
    install = "apt-get install -y --no-install-recommends"
    output = in_root(
        f"{install} ./relinfo*.deb; relinfod --version; relinfo --version;"
        f"{install} {CLIENTS}; ./serve-module; apt-get purge -y relinfod relinfo",
        *packages.glob("relinfo_*.deb"), *packages.glob("relinfod_*.deb"),
    )
    assert re.search(r"long long +count;", output)


def test_the_tarball_does_the_main_job_in_a_clean_root(in_root, tarball):
    output = in_root(
        "apt-get install -y xz-utils; tar -xf relinfod-*.tar.xz; cd relinfod-*/;"
        f"apt-get install -y --no-install-recommends {CLIENTS};"
        "apt-get build-dep -y --no-install-recommends .;"
        "./configure; make -j$(nproc) install; cd ..; rm -r relinfod-*; ./serve-module",
        tarball,
    )
    assert re.search(r"long long +count;", output)
