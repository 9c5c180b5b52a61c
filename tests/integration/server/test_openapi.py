"""The served OpenAPI document. tests/unit/test_api_routes.c compares it with the routes."""

import collections
import json
import re

import jsonschema
import pytest

from tests.support.programs import TOP
from tests.support.server import openapi


@pytest.fixture(scope="module")
def server(serve_shared):
    return serve_shared()


@pytest.fixture(scope="module")
def served(server):
    return server.api("/openapi.json")


def members(value):
    """Each key and value of each object, at any depth."""
    if isinstance(value, dict):
        yield from value.items()
    if isinstance(value, (dict, list)):
        for inner in value.values() if isinstance(value, dict) else value:
            yield from members(inner)


def operations(document):
    for path, item in document["paths"].items():
        for method, operation in item.items():
            yield method, path, operation


def test_it_is_the_document_that_answers_are_checked_against(server, served):
    assert served["openapi"].startswith("3.1.")
    info = {**openapi.document()["info"], "version": server.api("/status")["version"]}
    assert served == {**openapi.document(), "info": info}


def test_no_two_parts_define_one_name():
    names = collections.Counter()
    for path in (TOP / "server/openapi").glob("*.json"):
        part = json.loads(path.read_text())
        for group, defined in {**part.get("components", {}), "paths": part["paths"]}.items():
            names.update((group, name) for name in defined)
    assert [name for name, count in names.items() if count > 1] == []


def test_every_reference_resolves(served):
    references = {value for key, value in members(served) if key == "$ref"}
    assert references
    for reference in references:
        assert isinstance(openapi.resolve(reference, served), dict), reference


def test_every_schema_is_valid_json_schema(served):
    inline = [value for key, value in members(served) if key == "schema"]
    for schema in [*inline, *served["components"]["schemas"].values()]:
        jsonschema.Draft202012Validator.check_schema(schema)


def test_every_part_of_a_path_is_a_required_parameter(served):
    for _, path, operation in operations(served):
        parameters = [
            openapi.resolve(p["$ref"], served) if "$ref" in p else p
            for p in operation.get("parameters", [])
        ]
        in_path = {p["name"] for p in parameters if p["in"] == "path" and p["required"]}
        assert in_path == set(re.findall(r"{(\w+)}", path)), path


def test_every_operation_and_response_is_explained(served):
    for _, path, operation in operations(served):
        assert operation["summary"], path
        assert all("$ref" in r or r["description"] for r in operation["responses"].values()), path


def test_every_operation_refuses_with_a_valid_problem_document(server, served):
    for method, template, _ in operations(served):
        path = re.sub(r"{\w+}", "00", template) + "?surprise=1"
        response = server.request(method.upper(), "/api/v1" + path)
        assert response.status == 400, (path, response.body)
        assert response.headers["Content-Type"] == "application/problem+json"
        assert "surprise" in response.json()["detail"]
        openapi.check_answer(method, path, response.json(), 400)
