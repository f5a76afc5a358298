"""Start `wom mcp` and call its tools: python examples/mcp_client.py SOURCE NAME QUESTION"""

import asyncio
import os
import sys

from mcp import Client, StdioServerParameters


async def main(source: str, name: str, question: str) -> None:
    arguments = ["-m", "wordofmouth", "mcp", source]
    server = StdioServerParameters(command=sys.executable, args=arguments, env=dict(os.environ))
    async with Client(server) as client:
        found = await client.call_tool("find_entities", {"name": name})
        entity = found.structured_content["entities"][0]["id"]
        answer = await client.call_tool("ask_reviews", {"question": question, "entity": entity})
        print(answer.structured_content["text"])


asyncio.run(main(*sys.argv[1:]))
