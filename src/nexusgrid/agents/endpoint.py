"""One question to an OpenAI-compatible endpoint, asked in the strictest form that it accepts."""

import logging
import threading
from concurrent.futures import Future
from functools import cache
from http import HTTPStatus
from typing import Any, NamedTuple

import openai
from pydantic import BaseModel, Field, ValidationError

from nexusgrid.agents.parsing import split_thinking
from nexusgrid.agents.settings import ModelSettings

# Parameters that some providers refuse, those most often refused first.
OPTIONAL = ("reasoning_effort", "response_format", "seed", "temperature", "max_tokens")
ERROR_CHARACTERS = 300
URL_HINT = "does the URL end in /v1?"


class EndpointError(ConnectionError):
    """The endpoint gave no reply. That says nothing about how well the model plays."""


class Completion(NamedTuple):
    text: str
    thinking: str
    cut_off: bool
    prompt_tokens: int
    completion_tokens: int


class _Message(BaseModel):
    content: str | None = None
    reasoning: str | None = None
    reasoning_content: str | None = None


class _Choice(BaseModel):
    message: _Message
    finish_reason: str | None = None


class _Usage(BaseModel):
    prompt_tokens: int | None = None
    completion_tokens: int | None = None


class _Body(BaseModel):
    """The client checks nothing in a reply, and a wrong URL may well answer 200 with a web page."""

    choices: list[_Choice] = Field(min_length=1)
    usage: _Usage | None = None


class Endpoint:
    """Safe to share among threads. The OpenAI client backs off on 429 and 5xx, and honours Retry-After."""

    def __init__(self, settings: ModelSettings) -> None:
        self.settings = settings
        self.refused: frozenset[str] = frozenset()
        """Optional parameters that this endpoint turned out not to take."""
        self.answered = False
        self._last_failure = "it was not asked in time"
        self._client = self._connect()

    def _connect(self) -> openai.OpenAI:
        settings = self.settings
        return openai.OpenAI(
            base_url=settings.url,
            api_key=settings.key,
            timeout=settings.model_timeout_s,
            max_retries=settings.model_retries,
        )

    def ask(
        self, messages: list[dict[str, str]], schema: dict[str, Any], seed: int, within_s: float | None = None
    ) -> Completion:
        """The model's reply. `within_s` bounds the whole call, retries included, and is not for shared endpoints."""
        request = {
            "model": self.settings.model_name,
            "messages": messages,
            "response_format": {"type": "json_schema", "json_schema": {"name": "action", "schema": schema}},
            "temperature": self.settings.model_temperature,
            "max_tokens": self.settings.max_tokens,
            "seed": seed,
        } | ({} if self.settings.model_thinking else {"reasoning_effort": "none"})
        try:
            body = self._negotiate(self._client, request) if within_s is None else self._by_deadline(request, within_s)
        except openai.APIStatusError as error:
            astray = error.status_code == HTTPStatus.NOT_FOUND and not self.settings.endpoint.endswith("/v1")
            hint = f" ({URL_HINT})" if astray else ""
            raise self._failure(f"HTTP {error.status_code}{hint}: {error.body or error}") from None
        except openai.OpenAIError as error:
            raise self._failure(f"{error} {error.__cause__ or ''}") from None
        except ValidationError:
            raise self._failure(f"its reply is not a chat completion; {URL_HINT}") from None
        self.answered = True
        choice, usage = body.choices[0], body.usage or _Usage()
        text = choice.message.content or ""
        thinking = choice.message.reasoning or choice.message.reasoning_content or split_thinking(text)[0]
        cut_off = choice.finish_reason == "length"
        return Completion(text, thinking, cut_off, usage.prompt_tokens or 0, usage.completion_tokens or 0)

    def _negotiate(self, client: openai.OpenAI, request: dict[str, Any]) -> _Body:
        """Leave out optional parameters until the request is taken, and then remember which."""
        refused = set(self.refused)
        while True:
            try:
                body = self._send(client, request, refused)
                break
            except (openai.BadRequestError, openai.UnprocessableEntityError) as error:
                left = [name for name in OPTIONAL if name in request and name not in refused]
                named = [name for name in left if name in f"{error} {error.body}"]
                # Without being told to, drop nothing that would change how the model samples.
                guessed = [name for name in left if name in OPTIONAL[:3]]
                if not named and not guessed:
                    raise
                refused.add((named or guessed)[0])
        for name in sorted(refused - self.refused):
            logging.getLogger(__name__).warning("%s refused %s, so it is left out.", self.settings.endpoint, name)
        self.refused = frozenset(refused)
        return body

    def _send(self, client: openai.OpenAI, request: dict[str, Any], refused: set[str]) -> _Body:
        arguments = {name: value for name, value in request.items() if name not in refused}
        if "max_tokens" in refused:  # OpenAI's newer name for it, which Ollama ignores
            arguments["max_completion_tokens"] = request["max_tokens"]
        return _Body.model_validate_json(client.chat.completions.with_raw_response.create(**arguments).content)

    def _by_deadline(self, request: dict[str, Any], within_s: float) -> _Body:
        """The client's own timeout starts again with every retry and every byte, so the call gets a thread."""
        client, outcome = self._client, Future[_Body]()

        def call() -> None:
            try:
                outcome.set_result(self._negotiate(client, request))
            except Exception as error:
                outcome.set_exception(error)

        threading.Thread(target=call, daemon=True).start()
        try:
            return outcome.result(within_s)
        except TimeoutError:
            self._client = self._connect()
            client.close()  # so that the abandoned call sends nothing more
            raise self._failure(f"no reply within {within_s:.0f} s") from None

    def _failure(self, cause: str) -> EndpointError:
        if self.settings.api_key or self.settings.hf_token:
            cause = cause.replace(self.settings.key, "***")
        self._last_failure = " ".join(cause.split())[:ERROR_CHARACTERS]
        return EndpointError(f"{self.settings.endpoint}: {self._last_failure}")

    def never_answered(self) -> EndpointError:
        return EndpointError(
            f"{self.settings.model_name} at {self.settings.endpoint} never answered, so there is no score. "
            f"Check API_BASE_URL, MODEL_NAME and the key. The last failure: {self._last_failure}"
        )


@cache
def shared_endpoint(settings: ModelSettings) -> Endpoint:
    """One endpoint for all episodes, so that they share its connections and what it was found to refuse."""
    return Endpoint(settings)
