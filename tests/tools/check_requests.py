"""Checks request bodies against the official SDKs' own types. Nothing is sent anywhere.

Reads a JSON list of {"path", "body"} on standard input and prints one line for each body that does not fit.
"""

from __future__ import annotations

import collections.abc
import json
import sys
import types
import typing
from typing import Any

import pydantic
import typing_extensions
from anthropic.types.message_create_params import MessageCreateParams
from google.genai import types as gemini
from ollama import _types as ollama
from openai.types.chat.completion_create_params import CompletionCreateParams
from openai.types.responses.response_create_params import ResponseCreateParams

WRAPPERS = (typing_extensions.Required, typing_extensions.NotRequired, typing_extensions.Annotated)
# Ollama's server takes these, and its Python client has no name for them.
OLLAMA_SERVER_ONLY = {"truncate", "shift"}


def misfit(value: Any, kind: Any, at: str) -> str | None:
    """Where `value` departs from the type. Unlike pydantic, this is strict about unknown keys at any depth."""
    origin, arguments = typing_extensions.get_origin(kind), typing_extensions.get_args(kind)
    if kind in (Any, object):
        return None
    if isinstance(kind, typing_extensions.TypeAliasType):
        return misfit(value, kind.__value__, at)
    if origin in WRAPPERS:
        return misfit(value, arguments[0], at)
    if origin in (typing.Union, types.UnionType):
        faults = [misfit(value, option, at) for option in arguments]
        return None if None in faults else max(filter(None, faults), key=lambda fault: len(fault.split(":")[0]))
    if typing_extensions.is_typeddict(kind):
        return misfit_of_fields(value, kind, at)
    if origin in (typing.Literal, typing_extensions.Literal):
        fits = value in arguments
    elif origin in (dict, collections.abc.Mapping):
        fits = isinstance(value, dict)
    elif origin is not None and isinstance(value, list):
        faults = [misfit(item, arguments[0], f"{at}[{index}]") for index, item in enumerate(value)]
        return next(filter(None, faults), None)
    else:
        fits = type(value) is kind or (kind is float and type(value) is int)
    return None if fits else f"{at}: {value!r:.60} is not {kind!r:.80}"


def misfit_of_fields(value: Any, kind: Any, at: str) -> str | None:
    if not isinstance(value, dict):
        return f"{at}: not an object"
    fields = typing_extensions.get_type_hints(kind, include_extras=True)
    for name, field in fields.items():
        if name not in value and typing_extensions.get_origin(field) is typing_extensions.Required:
            return f"{at}: `{name}` is required"
    for name, item in value.items():
        if fault := misfit(item, fields[name], f"{at}.{name}") if name in fields else f"{at}: unknown key `{name}`":
            return fault
    return None


def check_gemini(body: dict[str, Any]) -> None:
    """The SDK has no type for the whole body, so each field is checked against its own."""
    fields = {
        "systemInstruction": gemini.Content,
        "contents": list[gemini.Content],
        "tools": list[gemini.Tool],
        "generationConfig": gemini.GenerationConfig,
        "continuationToken": str,
    }
    for name, value in body.items():
        if name not in fields:
            raise ValueError(f"unknown key `{name}`")
        pydantic.TypeAdapter(fields[name]).validate_json(json.dumps(value))


def check_ollama(body: dict[str, Any]) -> None:
    unknown = body.keys() - ollama.ChatRequest.model_fields.keys() - OLLAMA_SERVER_ONLY
    unknown |= body["options"].keys() - ollama.Options.model_fields.keys()
    if unknown:
        raise ValueError(f"unknown keys {unknown}")
    ollama.ChatRequest.model_validate(body)


def check(path: str, body: dict[str, Any]) -> str | None:
    typed = {
        "/chat/completions": CompletionCreateParams,
        "/responses": ResponseCreateParams,
        "/messages": MessageCreateParams,
    }
    for route, kind in typed.items():
        if path.endswith(route):
            return misfit(body, kind, "body")
    try:
        (check_ollama if path == "/api/chat" else check_gemini)(body)
    except ValueError as error:
        return " ".join(str(error).split())
    return None


if __name__ == "__main__":
    for request in json.load(sys.stdin):
        if fault := check(request["path"], request["body"]):
            print(f"{request['path']}: {fault}")
