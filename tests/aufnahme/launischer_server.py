"""An MCP server whose one tool misbehaves as told: stdio, or HTTP with a port and a token."""

import json
import os
import sys
from pathlib import Path

import anyio
import uvicorn
from mcp import types
from mcp.server import Server
from mcp.server.stdio import stdio_server
from starlette.responses import Response

OBJEKT = {"type": "object"}
ZAHL = OBJEKT | {"properties": {"n": {"type": "integer"}}}


async def liste(*_):
    werkzeuge = [
        types.Tool(name="tu", input_schema=OBJEKT),
        types.Tool(name="zaehle", input_schema=OBJEKT, output_schema=ZAHL),
    ]
    return types.ListToolsResult(tools=werkzeuge)


async def rufe(_, aufruf):
    was = aufruf.arguments.get("was")
    Path("aufgerufen").write_text(json.dumps(aufruf.arguments))
    if was == "absturz":
        os._exit(3)
    while was == "warten" and not Path("weiter").exists():
        await anyio.sleep(0.02)
    if was == "bild":
        bild = types.ImageContent(data="QUJD" * 1000, mime_type="image/png")
        return types.CallToolResult(content=[bild])
    if was == "stumm":
        return types.CallToolResult(content=[], is_error=True)
    text = " ".join(os.environ.get(name, "ok") for name in aufruf.arguments.get("zeige", "-"))
    return types.CallToolResult(
        content=[types.TextContent(text=text)], structured_content={"n": "x"}
    )


server = Server("launisch", on_list_tools=liste, on_call_tool=rufe)


async def ueber_stdio():
    async with stdio_server() as (ein, aus):
        await server.run(ein, aus, server.create_initialization_options())


def ueber_http(port, token):
    app = server.streamable_http_app()

    async def pforte(scope, receive, send):
        erlaubt = (b"authorization", f"Bearer {token}".encode()) in scope.get("headers", ())
        await (app if erlaubt or scope["type"] != "http" else Response("", 401))(
            scope, receive, send
        )

    uvicorn.run(pforte, host="127.0.0.1", port=int(port), log_level="critical")


if __name__ == "__main__":
    ueber_http(*sys.argv[1:]) if sys.argv[1:] else anyio.run(ueber_stdio)
