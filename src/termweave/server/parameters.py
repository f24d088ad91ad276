"""A request's parameters, which DeepL's clients send as JSON, as a form or in the address."""

import json
from collections.abc import Awaitable, Callable
from typing import Any, TypeVar, get_origin
from urllib.parse import parse_qs

from fastapi import Request
from pydantic import BaseModel, ValidationError

from termweave.server.limits import Refusal

Model = TypeVar("Model", bound=BaseModel)


def parameters(model: type[Model]) -> Callable[[Request], Awaitable[Model]]:
    """Make the dependency that reads them into a model."""
    lists = {name for name, own in model.model_fields.items() if get_origin(own.annotation) is list}

    def from_form(text: str) -> dict[str, Any]:
        fields = parse_qs(text, keep_blank_values=True, errors="strict").items()
        return {name: values if name in lists else values[-1] for name, values in fields}

    async def read(request: Request) -> Model:
        is_json = "json" in request.headers.get("content-type", "")
        try:
            body = (await request.body()).decode()
            given = json.loads(body) if is_json and body else from_form(body)
            return model.model_validate(from_form(request.url.query) | given)
        except ValidationError as error:
            raise Refusal(400, described(error.errors())) from None
        except (ValueError, TypeError, RecursionError):
            raise Refusal(400, "The body is neither a JSON object nor a form, in UTF-8") from None

    return read


def documented(model: type[BaseModel]) -> dict[str, Any]:
    """Describe such a body for the OpenAPI page."""
    return {"requestBody": {"content": {"application/json": {"schema": model.model_json_schema()}}}}


def described(errors: Any) -> str:
    place = ".".join(str(part) for part in errors[0]["loc"] if part != "body")
    return f"Value for '{place}' not supported: {errors[0]['msg']}"
