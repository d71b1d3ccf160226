"""A typed function of a memory as an HTTP endpoint, and its description in OpenAPI."""

import inspect
from collections.abc import Iterable
from typing import Any

from pydantic import ConfigDict, ValidationError, create_model
from pydantic.json_schema import JsonSchemaValue

from gitmem import __version__
from gitmem.base.errors import UsageError
from gitmem.serve.functions import Function, parameters_of

_FAILURES = {
    "400": "A wrong argument or query",
    "401": "The bearer token is missing or wrong",
    "403": "The Host or Origin header is foreign",
    "413": "The body is too large",
    "414": "The URL is too long",
    "422": "It cannot be done, as when there is no such id or file",
    "429": "Too many requests",
}


class Endpoint:
    def __init__(self, method: str, path: str, function: Function) -> None:
        self.method, self.path, self.function = method, path, function
        fields: dict[str, Any] = {
            p.name: (
                str if p.annotation is p.empty else p.annotation,
                ... if p.default is p.empty else p.default,
            )
            for p in parameters_of(function)
        }
        # Clients of other servers add parameters of their own to the one route that they share.
        config = ConfigDict(extra="forbid" if method == "GET" else "ignore")
        self._model = create_model(function.__name__, __config__=config, **fields)

    def arguments(self, given: dict[str, str]) -> dict[str, object]:
        try:
            return dict(self._model.model_validate(given))
        except ValidationError as error:
            problems = (f"{'.'.join(map(str, e['loc']))}: {e['msg']}" for e in error.errors()[:5])
            raise UsageError("; ".join(problems)) from None

    def describe(self) -> dict[str, object]:
        schema = self._model.model_json_schema()
        parameters = [
            {
                "name": name,
                "in": "query",
                "description": about.pop("description", ""),
                "required": name in schema.get("required", ()),
                "schema": _plain(about),
            }
            for name, about in schema["properties"].items()
        ]
        reply = {"type": "object" if self.path.startswith("/api/") else "array"}
        responses = {"200": _response("The JSON of the command of this name", reply)}
        for status, meaning in _FAILURES.items():
            responses[status] = _response(meaning, {"$ref": "#/components/schemas/Error"})
        about = {
            "operationId": self.function.__name__,
            "description": inspect.getdoc(self.function) or "",
        }
        return {self.method.lower(): about | {"parameters": parameters, "responses": responses}}


def openapi(endpoints: Iterable[Endpoint]) -> dict[str, object]:
    error = {"type": "object", "properties": {"error": {"type": "string"}}, "required": ["error"]}
    return {
        "openapi": "3.1.0",
        "info": {"title": "gitmem", "version": __version__},
        "security": [{"token": []}],
        "paths": {endpoint.path: endpoint.describe() for endpoint in endpoints},
        "components": {
            "securitySchemes": {"token": {"type": "http", "scheme": "bearer"}},
            "schemas": {"Error": error},
        },
    }


def _plain(schema: JsonSchemaValue) -> JsonSchemaValue:
    """A query string has no null: an optional parameter is just left out."""
    real = [choice for choice in schema.get("anyOf", ()) if choice.get("type") != "null"]
    return real[0] if len(real) == 1 else {k: v for k, v in schema.items() if k != "title"}


def _response(meaning: str, schema: dict[str, str]) -> dict[str, object]:
    return {"description": meaning, "content": {"application/json": {"schema": schema}}}
