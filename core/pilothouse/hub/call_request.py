"""An agent's request as it arrives, and the limits that it must keep to."""

from pathlib import Path
from typing import Any

from pydantic import BaseModel, Field, ValidationError
from pydantic_core import from_json
from starlette.requests import Request

from pilothouse import __version__
from pilothouse.base.failures import Category, Failure, invalid, upstream_error
from pilothouse.base.json_input import DEEPEST, nests_over
from pilothouse.base.text import shorten
from pilothouse.pipeline.caller import Caller, agent_name
from pilothouse.protocol.client.one_call import REQUEST_BYTES, TOO_DEEP, TOO_LONG


class CallRequest(BaseModel):
    agent: str = Field(min_length=1)
    folder: str = Field(pattern="^/")
    connection: str | None = None
    session: str | None = None
    id: str | None = None  # lets the client rejoin this call
    images: bool = False
    vets: bool = False  # whether a script's calls wait until the client has cleared them
    input: Any = None

    @property
    def caller(self) -> Caller:
        return Caller(agent_name(self.agent), Path(self.folder), self.connection, self.session)


async def read_envelope(request: Request) -> CallRequest:
    body = bytearray()
    async for chunk in request.stream():
        body += chunk
        if len(body) > REQUEST_BYTES:
            raise invalid(TOO_LONG)
    try:
        fields = from_json(body)
    except ValueError as error:
        raise invalid(TOO_DEEP) if "recursion" in str(error) else _unreadable(error) from None
    # Whatever else a release changes, its requests have this key.
    if isinstance(fields, dict) and (version := fields.get("version")) != __version__:
        raise upstream_error(
            f"Nothing was done: the hub is version {__version__}, and this client is "
            f"{shorten(str(version), 40)}. If the hub is the older, run `pilothouse stop`, and "
            "the next call starts one that matches. If not, restart this client, or upgrade it."
        )
    try:
        envelope = CallRequest.model_validate(fields)
    except ValidationError as error:
        raise _unreadable(error.errors()[0]["msg"]) from None
    if nests_over(DEEPEST, envelope.input):
        raise invalid(TOO_DEEP)
    return envelope


def _unreadable(problem: object) -> Failure:
    return Failure(Category.PARSE_FAILURE, f"The request cannot be read: {problem}")
