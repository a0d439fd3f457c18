"""Uses `regreen mcp` through the official client, which checks each result against the tool's schema.

Reads a list of [tool, arguments] as JSON. Prints the tools, and each call's result with its progress messages.
A call with the argument "cancel" is abandoned at its first progress message.
"""

import asyncio
import json
import os
import sys

import mcp


async def call(client, name, arguments):
    messages, cancels = [], arguments.pop("cancel", False)

    async def on_progress(_progress, _total, message):
        messages.append(message)
        if cancels:
            task.cancel()

    task = asyncio.create_task(client.call_tool(name, arguments, progress_callback=on_progress))
    try:
        result = await task
    except asyncio.CancelledError:
        return "cancelled"
    text = result.content[0].text
    return {"error": result.is_error, "report": result.structured_content, "text": text, "progress": messages}


async def main():
    server = mcp.StdioServerParameters(command="regreen", args=["mcp"], env=dict(os.environ))
    async with mcp.Client(server) as client:
        tools = {tool.name: tool.input_schema["properties"] for tool in (await client.list_tools()).tools}
        print(json.dumps({"tools": tools, "results": [await call(client, *it) for it in json.load(sys.stdin)]}))


asyncio.run(main())
