"""`pilothouse mcp`: the one tool, `agent_browser`, over standard input and output."""

import itertools
import json
import os
from contextlib import aclosing
from typing import Any

import anyio
from mcp import types
from mcp.server import Server, ServerRequestContext
from mcp.server.stdio import stdio_server

from pilothouse import __version__
from pilothouse.client.agent import public
from pilothouse.client.connection import Connection
from pilothouse.commands import verbs as verbs  # fills the command table
from pilothouse.commands.manual import tool_description
from pilothouse.home import Home
from pilothouse.pipeline.toolinput import input_schema

TOOL = "agent_browser"


def serve_stdio(home: Home, *, text_only: bool) -> int:
    anyio.run(_serve, home, text_only)
    return 0


async def _serve(home: Home, text_only: bool) -> None:
    tool = types.Tool(name=TOOL, description=tool_description(), input_schema=input_schema())

    async def list_tools(*_: object) -> types.ListToolsResult:
        return types.ListToolsResult(tools=[tool])

    async def call_tool(
        context: ServerRequestContext[Any], request: types.CallToolRequestParams
    ) -> types.CallToolResult:
        if request.name != TOOL:
            text = types.TextContent(text=f"The only tool here is {TOOL}.")
            return types.CallToolResult(content=[text], is_error=True)
        ticks = itertools.count(1)

        async def on_progress(message: str) -> None:
            await context.session.report_progress(next(ticks), message=message)

        tool_input, agent = request.arguments or {}, _agent_name(context)
        reply = await connection.call(tool_input, agent, on_progress, images=True)
        return _result(reply, text_only)

    server = Server(
        "pilothouse", version=__version__, on_list_tools=list_tools, on_call_tool=call_tool
    )
    async with aclosing(Connection(home)) as connection, stdio_server() as (reader, writer):
        await server.run(reader, writer, server.create_initialization_options())


def _agent_name(context: ServerRequestContext[Any]) -> str:
    client = context.session.client_params
    named = client.client_info.name.strip() if client else ""
    return os.environ.get("PILOTHOUSE_AGENT") or named or "mcp"


def _result(reply: dict[str, Any], text_only: bool) -> types.CallToolResult:
    text = json.dumps(public(reply)) if reply.get("asJson") else reply["text"]
    images = [
        types.ImageContent(data=image["data"], mime_type=image["mimeType"])
        for image in reply.get("images", [])
    ]
    return types.CallToolResult(
        content=[types.TextContent(text=text), *images],
        structured_content=None if text_only else public(reply),
        is_error=not reply["success"],
    )
