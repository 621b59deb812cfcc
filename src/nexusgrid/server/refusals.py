"""How the server says no, in the same words on every transport."""

import json
import logging
from collections.abc import Iterator
from contextlib import contextmanager

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from openenv.core.env_server.types import WSErrorCode
from pydantic import ValidationError

from nexusgrid.core.errors import EpisodeError, UnknownSplit, explain, explain_faults

MAX_MESSAGE_CHARS = 2000  # a message may quote the caller's own, far longer, input


class Refusal(Exception):
    """A call that the server turns down, with its HTTP status and its WebSocket code. Nothing has changed."""

    def __init__(self, message: str, status: int = 422, code: WSErrorCode = WSErrorCode.VALIDATION_ERROR) -> None:
        super().__init__(message[:MAX_MESSAGE_CHARS])
        self.status = status
        self.code = code

    def response(self) -> Response:
        body = json.dumps({"detail": str(self), "code": self.code})
        return Response(body, self.status, media_type="application/json")

    def frame(self) -> str:
        return json.dumps({"type": "error", "data": {"message": str(self), "code": self.code}})


def refusal_for(error: Exception) -> Refusal:
    """The answer to an error that the caller caused."""
    match error:
        case Refusal():
            return error
        case EpisodeError():
            return Refusal(str(error), 409, WSErrorCode.EXECUTION_ERROR)
        case ValidationError():
            return Refusal(explain(error))
        case RequestValidationError():
            return Refusal(explain_faults(error.errors()))
    return Refusal(str(error))


def conceal(error: Exception) -> Refusal:
    """The answer to any error at all. An unforeseen one could give away the hidden truth, so only the log has it."""
    if isinstance(error, Refusal | EpisodeError):
        return refusal_for(error)
    logging.getLogger("uvicorn.error").error("A call failed", exc_info=error)
    return Refusal("the server failed; its log has the cause", 500, WSErrorCode.SESSION_ERROR)


@contextmanager
def bad_input() -> Iterator[None]:
    """Within this, a `ValueError` is the caller's mistake. Elsewhere it is our fault, and its text is not sent."""
    try:
        yield
    except ValueError as error:
        raise refusal_for(error) from None


def at_capacity(limit: int, what: str) -> Refusal:
    message = f"the server holds its limit of {limit} {what}; finish or close some, or raise --max-sessions"
    return Refusal(message, 429, WSErrorCode.CAPACITY_REACHED)


def needs_one_process(what: str) -> Refusal:
    message = (
        f"{what} must be kept in one process, and this server is one of several (--workers or --replica); "
        "play over WebSocket, where each connection has its own episode and curriculum, or use a single server"
    )
    return Refusal(message, 409, WSErrorCode.SESSION_ERROR)


def answer_refusals(app: FastAPI) -> None:
    async def answer(request: Request, error: Exception) -> Response:
        return refusal_for(error).response()

    for kind in (Refusal, EpisodeError, UnknownSplit, RequestValidationError):
        app.add_exception_handler(kind, answer)
