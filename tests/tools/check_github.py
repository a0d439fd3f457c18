"""Checks calls to GitHub, and the mock's answers, against GitHub's OpenAPI description and GraphQL schema.

Reads the calls as JSON, and prints a line for each one that does not fit.
"""

import json
import os
import re
import sys
from pathlib import Path

import graphql
import jsonschema

PACKAGES = Path(os.environ["REGREEN_TEST_GITHUB_DESCRIPTIONS"]) / "node_modules/@octokit"
REST = json.loads((PACKAGES / "openapi/generated/api.github.com.json").read_text())
GRAPH = graphql.build_schema((PACKAGES / "graphql-schema/schema.graphql").read_text(), assume_valid=True)


def resolved(node):
    while "$ref" in node:
        _, components, kind, name = node["$ref"].split("/")
        node = REST[components][kind][name]
    return node


def strict(schema, value, whole):
    """The part of the schema that `value` meets, with unknown keys refused. A mock's answer may leave keys out."""
    schema = dict(resolved(schema))
    if "properties" in schema and isinstance(value, dict):
        known = schema["properties"]
        schema["properties"] = {name: strict(known[name], value[name], whole) for name in value if name in known}
        schema |= {"additionalProperties": False} | ({} if whole else {"required": []})
    elif "anyOf" in schema:
        schema["anyOf"] = [strict(one, value, whole) for one in schema["anyOf"]]
    elif "items" in schema and isinstance(value, list):
        item = schema["items"]
        schema["items"] = [strict(item, one, whole) for one in value]
    return schema


def check(content, value, whole):
    schema = strict(resolved(content)["content"]["application/json"]["schema"], value, whole)
    jsonschema.Draft7Validator(schema).validate(value)


def check_rest(call):
    templates = [it for it in REST["paths"] if re.fullmatch(re.sub(r"\{\w+\}", "[^/]+", it), call["path"])]
    operation = REST["paths"][min(templates, key=lambda it: it.count("{"))][call["method"].lower()]
    assert set(call["query"]) <= {resolved(it)["name"] for it in operation.get("parameters", [])}, call["query"]
    response = operation["responses"][str(call["status"])]
    if call["body"] is not None:
        check(operation["requestBody"], call["body"], whole=True)
    check(response, call["answer"], whole=False)


def check_graphql(call):
    query = graphql.parse(call["body"]["query"])
    assert not (errors := graphql.validate(GRAPH, query)), errors
    result = graphql.execute_sync(GRAPH, query, call["answer"]["data"], variable_values=call["body"]["variables"])
    assert result.data == call["answer"]["data"], result.errors


for call in json.load(sys.stdin):
    try:
        (check_graphql if call["path"].endswith("graphql") else check_rest)(call)
    except (AssertionError, KeyError, ValueError, jsonschema.ValidationError) as error:
        print(call["method"], call["path"], repr(error)[:300])
