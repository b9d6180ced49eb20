"""An MCP client to be killed. It opens the given URL, and then waits for an answer."""

import os
import sys

import anyio
from mcp import Client, StdioServerParameters


async def main(url):
    server = StdioServerParameters(
        command=sys.executable, args=["-m", "pilothouse", "mcp"], env=dict(os.environ)
    )
    async with Client(server) as client:
        await client.call_tool("agent_browser", {"args": ["open", url]})
        while True:  # an agent asks again until it has its answer
            await client.call_tool("agent_browser", {"args": ["ask", "Shall I go on?"]})
            await anyio.sleep(0.1)


anyio.run(main, sys.argv[1])
