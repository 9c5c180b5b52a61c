"""Checks answers against the OpenAPI document."""

import functools
import json
import operator
import re

import jsonschema

from tests.support.programs import TOP


def _merge(whole, part):
    for key, value in part.items():
        if isinstance(whole.get(key), dict):
            _merge(whole[key], value)
        else:
            whole[key] = value


@functools.cache
def document():
    whole = {}
    for part in sorted((TOP / "server/openapi").glob("*.json")):
        _merge(whole, json.loads(part.read_text()))
    return whole


def resolve(reference, root=None):
    """What a "#/..." reference points to."""
    assert reference.startswith("#/"), f"{reference} leaves the document"
    return functools.reduce(operator.getitem, reference.split("/")[1:], root or document())


def _operation(method, path):
    """A template's last parameter may hold slashes, unless another template fits without."""
    path = path.partition("?")[0]
    for last in "[^/]+", ".+":
        for template, item in document()["paths"].items():
            pattern = re.sub(r"{\w+}", "[^/]+", re.sub(r"{\w+}$", last, template))
            if method in item and re.fullmatch(pattern, path):
                return item[method]
    raise AssertionError(f"the OpenAPI document lacks {method} {path}")


def check_answer(method, path, answer, status="200"):
    """`path` is what follows /api/v1."""
    responses = _operation(method, path)["responses"]
    failed = int(status) >= 400
    response = responses.get(str(status)) or (failed and responses["default"])
    assert response, f"the OpenAPI document lacks status {status} of {method} {path}"
    if "$ref" in response:
        response = resolve(response["$ref"])
    schema = response["content"]["application/problem+json" if failed else "application/json"]
    root = {**schema["schema"], "components": document()["components"]}
    jsonschema.Draft202012Validator(root).validate(answer)


def problem_from(server, path, status):
    """GETs /api/v1 + path, which must fail with `status` and a valid problem document."""
    response = server.get("/api/v1" + path)
    assert response.status == status, response.body
    assert response.headers["Content-Type"] == "application/problem+json"
    check_answer("get", path, response.json(), status)
    assert response.json()["status"] == status
    return response.json()
