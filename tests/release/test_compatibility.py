"""What worked with a release still works, and what it stored still opens. See record.py."""

import json
import re
import shutil

import pytest

from tests.release import observe
from tests.support.elf.modules import build_id_of
from tests.support.programs import RELINFO, relinfo, run
from tests.support.server.openapi import document, resolve
from tests.support.service.upstream import Upstream

PROSE = {"description", "summary", "title", "example", "examples", "operationId", "tags"}


@pytest.fixture(params=sorted(observe.FIXTURES.iterdir()), ids=lambda folder: folder.name)
def release(request):
    return request.param


def recorded(release, name):
    return json.loads((release / f"{name}.json").read_text())


@pytest.fixture
def site(release, tmp_path):
    run("tar", "-xf", release / "site.tar.xz", "--no-same-owner", "-C", tmp_path)
    return tmp_path


def mounted(site):
    return ["unshare", "-rm", "sh", "-c", f'mount --bind "$0" {observe.SITE} && exec "$@"', site]


def api_breaks(old_root, new_root):
    """Where a client of the old document would be let down by the new one."""
    breaks, compared = [], set()

    def by_name(parameters, root):
        whole = (resolve(each["$ref"], root) if "$ref" in each else each for each in parameters)
        return {f"{each['in']} {each['name']}": each for each in whole}

    def compare(old, new, where):
        if isinstance(old, dict) and isinstance(new, dict):
            if "/requestBody/" in where and "anyOf" in new and "anyOf" not in old:
                return compare_widened(old, new, where)
            if "$ref" in old or "$ref" in new:
                return compare_references(old, new, where)
            for key in old.keys() - (set() if where.endswith("/properties") else PROSE):
                compare_member(key, old[key], new.get(key), f"{where}/{key}")
        elif isinstance(old, list) and isinstance(new, list) and len(old) == len(new):
            for number, pair in enumerate(zip(old, new)):
                compare(*pair, f"{where}/{number}")
        elif old != new:
            breaks.append(where)

    def compare_widened(old, new, where):
        """A request may gain forms, if the first is the old one, and nothing else narrows it."""
        compare(old, new["anyOf"][0], where)
        whole = resolve(old["$ref"], old_root) if "$ref" in old else old
        breaks.extend(f"{where}/{key}" for key in new.keys() - PROSE - {"anyOf"}
                      if new[key] != whole.get(key))

    def compare_references(old, new, where):
        pair = (old.get("$ref", where), new.get("$ref", where))
        if pair not in compared:
            compared.add(pair)
            compare(resolve(old["$ref"], old_root) if "$ref" in old else old,
                    resolve(new["$ref"], new_root) if "$ref" in new else new, where)

    def compare_member(key, old, new, where):
        if key == "parameters" and isinstance(old, list):
            old, new = by_name(old, old_root), by_name(new or [], new_root)
            compare(old, new, where)
            added = new.keys() - old.keys()
            breaks.extend(f"{where}/{name}" for name in added if new[name].get("required"))
        elif key in ("enum", "required") and isinstance(old, list):
            breaks.extend(f"{where}/{value}" for value in old if value not in (new or []))
        else:
            compare(old, new, where)

    compare(old_root["paths"], new_root["paths"], "")
    return breaks


def test_no_route_parameter_or_field_goes_or_changes_type(release):
    assert api_breaks(recorded(release, "openapi"), document()) == []


@pytest.mark.parametrize(
    "before, after",
    [
        ('"/kernels"', '"/cores"'),
        ('"name":"cursor"', '"name":"after"'),
        ('"scans_completed":{', '"scans":{'),
        ('"type":"boolean"', '"type":"integer"'),
    ],
)
def test_a_break_is_noticed(release, before, after):
    text = (release / "openapi.json").read_text()
    assert api_breaks(json.loads(text), json.loads(text.replace(before, after)))


@pytest.mark.parametrize("place", ["requestBody", "responses"])
def test_only_a_request_may_gain_forms(place):
    def breaks(schema):
        return api_breaks(*({"paths": {place: {"schema": each}}} for each in (text, schema)))

    text, number = {"type": "string"}, {"type": "integer"}
    assert bool(breaks({"anyOf": [text, number]})) == (place == "responses")
    assert breaks({"anyOf": [number]}) and breaks({"anyOf": [text], "maxLength": 1})


def test_no_command_or_flag_goes(release):
    offered = observe.command_lines()
    for command, flags in recorded(release, "flags").items():
        assert set(flags) <= set(offered[command]), command


def only_fields_of(old, new):
    """`new` without the fields that have been added since."""
    if isinstance(old, dict) and isinstance(new, dict):
        return {key: only_fields_of(old[key], new[key]) for key in old if key in new}
    if isinstance(old, list) and isinstance(new, list) and len(old) == len(new):
        return [only_fields_of(*pair) for pair in zip(old, new)]
    return new


@pytest.mark.parametrize("keeps_store", [True, False], ids=["with its store", "alone"])
def test_the_index_and_the_uploads_open_whole_with_no_rescan(serve, release, site, keeps_store):
    if not keeps_store:
        shutil.rmtree(site / "state/index.sqlite.store")
    server = serve(*observe.SITE_FLAGS, wrapper=mounted(site))
    assert "0 read (0 B), 4 unchanged, 0 gone" in server.log
    expected = recorded(release, "answers")
    assert only_fields_of(expected, observe.answers(server)) == expected

    for file in server.api("/files")["items"]:
        place = file["debuginfo"]
        package = site / place["path"].removeprefix(f"{observe.SITE}/")
        unpack = ["sh", "-c", 'dpkg-deb --fsys-tarfile "$0" | tar -xO ".$1"', package]
        original = run(*unpack, place["member"], text=False).stdout if place["member"] else None
        route = f"/buildid/{file['build_id']}/debuginfo"
        assert server.fetch(f"/original{route}") == (original or package.read_bytes())
        assert server.fetch(route)


def test_no_metric_goes(serve, release, site):
    file = site / "upstream.ko"
    route = f"/buildid/{build_id_of(file)}/debuginfo"
    with Upstream() as upstream:
        upstream.answers[route] = file.read_bytes()
        environment = {"DEBUGINFOD_URLS": upstream.url}
        server = serve(*observe.SITE_FLAGS, wrapper=mounted(site), env=environment)
        assert server.fetch(f"/original{route}") == file.read_bytes()
        headers = {"Authorization": f"Bearer {observe.TOKEN}"}
        body = (site / "uploads/pump.deb").read_bytes()
        assert server.request("PUT", "/api/v1/packages/again.deb", body, headers).status == 201
        assert set(recorded(release, "metrics")) <= set(observe.metric_names(server))


def test_an_export_goes_on_from_its_record(site):
    """A newer relocator reads everything again by design, so the record is given its number."""
    record = site / "tree/.relinfo-export"
    relinfo("export", "-o", site / "fresh", site / "packages/led.ko")
    relocator = (site / "fresh/.relinfo-export").read_text().splitlines()[1].split()[0]
    record.write_text(re.sub(r"(?m)^\d+ ", f"{relocator} ", record.read_text()))

    arguments = ["export", "-o", f"{observe.SITE}/tree", f"{observe.SITE}/packages"]
    assert "0 read, 3 unchanged" in run(*mounted(site), RELINFO, *arguments).stderr


def test_a_passive_server_reads_the_index_as_it_is(serve, release, site):
    before = (site / "state/index.sqlite").read_bytes()
    server = serve("--passive", "-d", f"{observe.SITE}/state/index.sqlite", wrapper=mounted(site))
    expected = recorded(release, "answers")
    assert only_fields_of(expected, observe.answers(server)) == expected
    assert (site / "state/index.sqlite").read_bytes() == before
