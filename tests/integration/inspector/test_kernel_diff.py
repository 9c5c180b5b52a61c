"""Differences between two kernels together with their modules."""

import pytest

from tests.support.elf.kernels import Workshop, all_pages, debug_files
from tests.support.indexer.packages import make_deb
from tests.support.inspector.changes import package_kernels
from tests.support.programs import relinfo, run
from tests.support.server.process import wait_until


class Kernels:
    def __init__(self, serve, folder):
        workshop, self.served = Workshop(folder / "workshop"), folder / "served"
        self.old, self.new = package_kernels(workshop, self.served)
        self.alone = workshop.vmlinux("6.0-alone")
        self.other = workshop.vmlinux("6.1-other")
        self.small = workshop.vmlinux("5.9-small", cpu="arm")
        for number, files in enumerate([
            [self.alone],
            [self.other, workshop.driver("6.1-other", "tape", 2),
             workshop.driver("6.1-other", "mouse", 7)],
            [self.small, workshop.driver("5.9-small", "disk", cpu="arm")],
        ]):
            make_deb(self.served / f"{number}.deb", debug_files(*files))
        self.server = serve(self.served)

    def route(self, more="&modules=1", to=None):
        to = to or self.new["vmlinux"]
        return f"/diff?from={self.old['vmlinux'].build_id}&to={to.build_id}{more}"

    def diff(self, *arguments, **options):
        return self.server.api(self.route(*arguments, **options))


@pytest.fixture(scope="module")
def kernels(serve_shared, tmp_path_factory):
    return Kernels(serve_shared, tmp_path_factory.mktemp("kernels"))


def test_a_type_of_a_module_is_listed_and_leads_to_its_comparison(kernels):
    answer = kernels.diff()
    [item] = answer["items"]
    assert answer["modules"] == {"from": 2, "to": 2} and "warning" not in answer
    assert (item["name"], item["status"], item["changed"]) == ("driver_state", "changed", 1)
    assert item["to_size"] - item["from_size"] == 2 * 8
    assert (item["from_module"], item["to_module"]) == ("disk", "disk")
    assert item["from_build_id"] == kernels.old["disk"].build_id
    assert item["to_file"].endswith("/driver.c")
    one = kernels.server.api(
        "/diff?from={from_build_id}&to={to_build_id}&type=struct/driver_state"
        "&from_id={from_id}&to_id={to_id}".format(**item)
    )
    assert [entry["to"]["type"] for entry in one["changed"]] == ["long[3]"]


def test_without_modules_the_answer_says_that_none_was_compared(kernels):
    assert kernels.diff("") == {"items": [], "next": None, "modules": {"from": 0, "to": 0}}


def test_one_type_is_found_in_vmlinux_or_else_in_a_module(kernels):
    own = kernels.diff("&modules=1&type=struct/run_queue")
    assert own["to"]["build_id"] == kernels.new["vmlinux"].build_id
    answer = kernels.diff("&modules=1&type=struct/driver_state")
    assert answer["to"]["build_id"] in (kernels.new[name].build_id for name in ("disk", "mouse"))
    assert "5.10-new have 2 different types of this name" in answer["warning"]


def test_modules_on_one_side_only_are_not_taken_for_removed_types(kernels):
    answer = kernels.diff(to=kernels.alone)
    assert answer["items"] == [] and "only one of the two kernels" in answer["warning"]


def test_a_type_follows_its_source_file_into_another_module(kernels):
    [item] = kernels.diff(to=kernels.other)["items"]
    assert (item["status"], item["from_module"], item["to_module"]) == ("changed", "disk", "tape")


def test_across_cpus_the_list_has_all_of_vmlinux_and_can_be_paged(kernels):
    def rows(items):
        return {(item["kind"], item["name"], item["status"]) for item in items}

    whole = kernels.diff(to=kernels.small)["items"]
    alone = rows(kernels.diff("", to=kernels.small)["items"])
    assert alone and alone < rows(whole)
    sides = {"from": kernels.old["vmlinux"].build_id, "to": kernels.small.build_id}
    assert all_pages(kernels.server, "/diff", 1, modules=1, **sides) == whole


def test_a_server_without_search_says_that_it_leaves_them_out(kernels, serve):
    answer = serve("--disable-search", kernels.served).api(kernels.route())
    assert answer["items"] == [] and "--disable-search" in answer["warning"]


def test_a_module_that_cannot_be_read_is_owned_up_to(kernels, serve, tmp_path):
    (tmp_path / "junk").write_bytes(b"no end")
    run("llvm-objcopy-19", f"--update-section=.debug_str={tmp_path / 'junk'}",
        kernels.new["disk"].full, tmp_path / "disk.ko")
    sound = [*kernels.old.values(), kernels.new["vmlinux"], kernels.new["mouse"]]
    server = serve("-F", tmp_path / "disk.ko", *(file.full for file in sound))
    answer = server.api(kernels.route())
    assert answer["modules"] == {"from": 2, "to": 1}
    assert answer["warning"] == (
        "1 of the modules of 5.10-new cannot be read in full, so their types may seem removed"
    )


def test_modules_that_are_not_indexed_yet_are_left_out_with_a_warning(kernels, serve, tmp_path):
    """A module cannot be indexed while its package is away."""
    sound = [*kernels.old.values(), kernels.new["vmlinux"]]
    staying = make_deb(tmp_path / "staying.deb", debug_files(*sound))
    leaving = make_deb(tmp_path / "leaving.deb", debug_files(kernels.new["disk"]))
    first = serve("--disable-search", staying, leaving)
    first.stop()
    first.delete_store()
    leaving.unlink()
    server = serve("--passive", state=first.state, wait=False)
    wait_until(lambda: "must wait" in server.log, "a try at the module")
    answer = server.api(kernels.route())
    assert answer["items"] == [] and "not indexed the names in them yet" in answer["warning"]


def test_only_kernels_have_modules(kernels):
    response = kernels.server.get("/api/v1" + kernels.route(to=kernels.new["disk"]))
    assert response.status == 400 and "disk is not a vmlinux" in response.json()["detail"]


def test_the_command(kernels):
    command = "diff", "--server", kernels.server.url, "5.9-old", "5.10-new"
    assert "struct driver_state (driver.c:7) [disk]" in relinfo(*command, "--modules").stdout
    assert "no modules were compared" in relinfo(*command).stdout
    files = kernels.old["vmlinux"].full, kernels.new["vmlinux"].full
    assert "only a server" in relinfo("diff", "--modules", *files, check=False).stderr
