"""Checks answers against the OpenAPI document."""

import functools
import json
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


def check_answer(method, path, answer, status="200"):
    """`path` is what follows /api/v1."""
    path = path.partition("?")[0]
    operations = [
        item[method]
        for template, item in document()["paths"].items()
        if method in item and re.fullmatch(re.sub(r"{\w+}", "[^/]+", template), path)
    ]
    assert operations, f"the OpenAPI document lacks {method} {path}"
    schema = operations[0]["responses"][status]["content"]["application/json"]["schema"]
    validator = jsonschema.Draft202012Validator({**schema, "components": document()["components"]})
    validator.validate(answer)
