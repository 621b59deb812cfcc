"""JSON in, within the limits; and observations out, in OpenEnv's envelope."""

from typing import Any

import msgspec
from fastapi import Request, Response
from openenv.core.env_server.types import WSErrorCode
from pydantic_core import from_json, to_json

from nexusgrid.core.models import Observation
from nexusgrid.server.refusals import Refusal
from nexusgrid.server.settings import Settings

# Several times faster than Pydantic on rows. It hands back to Pydantic whatever it does not know.
_ENCODER = msgspec.json.Encoder(enc_hook=lambda value: msgspec.Raw(to_json(value)))


def too_large(settings: Settings) -> Refusal:
    return Refusal(f"the message is over the limit of {settings.max_message_bytes} bytes", 413)


def parse_object(raw: bytes, settings: Settings) -> dict[str, Any]:
    """The JSON object in a message. NaN passes, so that validation can name the field that holds it."""
    if len(raw) > settings.max_message_bytes:
        raise too_large(settings)
    try:
        message = from_json(raw.decode("utf-8-sig"))
    except ValueError as error:
        if "recursion limit" in str(error):
            raise _too_deep(settings) from None
        raise Refusal(f"the message is not valid JSON: {error}", 400, WSErrorCode.INVALID_JSON) from None
    if not isinstance(message, dict):
        raise Refusal("the message must be a JSON object")
    # Counting is enough to clear nearly every message without a walk.
    if raw.count(b"[") + raw.count(b"{") > settings.max_depth or raw.count(b",") >= settings.max_list_items:
        _check_shape(message, settings)
    return message


def _too_deep(settings: Settings) -> Refusal:
    return Refusal(f"the message is nested over the limit of {settings.max_depth} levels")


def _check_shape(message: dict[str, Any], settings: Settings) -> None:
    layer: list[Any] = [message]
    for _ in range(settings.max_depth):
        if any(len(container) > settings.max_list_items for container in layer):
            raise Refusal(f"a list or object in the message is over the limit of {settings.max_list_items} items")
        layer = [
            item
            for container in layer
            for item in (container.values() if isinstance(container, dict) else container)
            if isinstance(item, dict | list)
        ]
    if layer:
        raise _too_deep(settings)


async def read_body(request: Request, settings: Settings) -> dict[str, Any]:
    """A request's JSON object, whatever its content type says, since plain curl calls it a form. Empty means `{}`."""
    raw = await request.body()
    return parse_object(raw, settings) if raw.strip() else {}


def encode(observation: Observation, **beside: Any) -> bytes:
    """`{"observation": ..., "reward": ..., "done": ...}` and any fields `beside`."""
    fields = observation.for_encoding()
    return _ENCODER.encode(
        {"observation": fields, "reward": fields.pop("reward"), "done": fields.pop("done"), **beside}
    )


def json_response(body: bytes) -> Response:
    return Response(body, media_type="application/json")
