"""One request to a chat completions endpoint, sent to that address and no other."""

import json
import ssl
from typing import Annotated

import httpx
import msgspec
from msgspec import Meta, Struct

from engine.inference import ModelFailed, OverBudget
from models.roles import Budget

# Only the server has its tokenizer. No prose averages this much, so such a prompt is not sent.
_MOST_CHARACTERS_A_TOKEN = 6


class _Message(Struct):
    content: str


class _Choice(Struct):
    message: _Message
    finish_reason: str | None = None


class _Usage(Struct):
    prompt_tokens: int


class _Reply(Struct):
    choices: Annotated[list[_Choice], Meta(min_length=1)]
    usage: _Usage


class Client:
    def __init__(self, url: str, model: str, budget: Budget) -> None:
        self._url, self._model, self._budget = f"{url}/chat/completions", model, budget
        self._http = httpx.Client(
            trust_env=False,
            follow_redirects=False,
            # The system's authorities, which is where a practice installs its own.
            verify=ssl.create_default_context(),
            timeout=httpx.Timeout(budget.seconds, connect=10),
        )

    def write(self, instructions: str, material: str, schema: str, key: str) -> str:
        budget = self._budget
        too_long = OverBudget(f"The text has more than {budget.tokens_in:,} tokens")
        if len(instructions) + len(material) > budget.tokens_in * _MOST_CHARACTERS_A_TOKEN:
            raise too_long
        shape = {"name": "answer", "schema": json.loads(schema)}
        request = {
            "model": self._model,
            "messages": [
                {"role": "system", "content": _defused(instructions)},
                {"role": "user", "content": _defused(material)},
            ],
            "response_format": {"type": "json_schema", "json_schema": shape},
            "temperature": 0,
            "max_tokens": budget.tokens_out,
        }
        reply = self._post(request, key)
        if reply.usage.prompt_tokens > budget.tokens_in:
            raise too_long
        if reply.choices[0].finish_reason == "length":
            raise OverBudget(f"The answer did not end within {budget.tokens_out:,} tokens")
        return reply.choices[0].message.content

    def _post(self, request: object, key: str) -> _Reply:
        headers = {"Authorization": f"Bearer {key}"} if key else {}
        try:
            response = self._http.post(self._url, json=request, headers=headers)
        except httpx.HTTPError as error:
            raise ModelFailed(f"The server could not be reached ({type(error).__name__})") from None
        # The body of a refusal is never shown, because it may repeat the prompt.
        if response.is_redirect:
            raise ModelFailed("The server pointed to another address, which is never followed")
        if not response.is_success:
            raise ModelFailed(f"The server refused, with status {response.status_code}")
        try:
            return msgspec.json.decode(response.content, type=_Reply)
        except msgspec.DecodeError, UnicodeError:
            raise ModelFailed("The server's reply is not a chat completion") from None


def _defused(text: str) -> str:
    """Servers read markers such as <|im_end|> wherever they stand. A space keeps them text."""
    return text.replace("<|", "< |")
