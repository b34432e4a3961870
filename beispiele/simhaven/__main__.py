"""The MCP server: over stdio, or with --port over streamable HTTP on 127.0.0.1."""

import argparse
from typing import Any

import anyio
import uvicorn

from .welt import Welt, neue_welt, rufe_auf

try:
    from mcp import types
    from mcp.server import Server, ServerRequestContext
    from mcp.server.stdio import stdio_server
except ImportError:
    raise SystemExit("Simhaven needs the extra [mcp]: pip install -e '.[mcp]'") from None

_MAX_SITZUNGEN = 4096
_welten: dict[str, Welt] = {}


def _welt_von(kontext: ServerRequestContext[Any]) -> Welt:
    """A world per session. An HTTP request without a session gets one of its own."""
    sitzung = kontext.request.headers.get("mcp-session-id") if kontext.request else "stdio"
    if sitzung is None:
        return neue_welt()
    if len(_welten) > _MAX_SITZUNGEN:
        del _welten[next(iter(_welten))]
    return _welten.setdefault(sitzung, neue_welt())


async def _liste(_kontext: ServerRequestContext[Any], _seite: object) -> types.ListToolsResult:
    werkzeuge = [
        types.Tool(name=name, description=werkzeug.beschreibung, input_schema=werkzeug.schema)
        for name, werkzeug in neue_welt().items()
    ]
    return types.ListToolsResult(tools=werkzeuge)


async def _aufruf(
    kontext: ServerRequestContext[Any], aufruf: types.CallToolRequestParams
) -> types.CallToolResult:
    ergebnis, absage = rufe_auf(_welt_von(kontext), aufruf.name, aufruf.arguments or {})
    return types.CallToolResult(content=[types.TextContent(text=ergebnis)], is_error=absage)


async def _ueber_stdio(server: Server[Any]) -> None:
    async with stdio_server() as (ein, aus):
        await server.run(ein, aus, server.create_initialization_options())


def main() -> None:
    argumente = argparse.ArgumentParser(description=__doc__)
    argumente.add_argument("--port", type=int)
    port = argumente.parse_args().port
    server = Server("simhaven", on_list_tools=_liste, on_call_tool=_aufruf)
    if port is None:
        anyio.run(_ueber_stdio, server)
    else:
        uvicorn.run(server.streamable_http_app(), host="127.0.0.1", port=port, access_log=False)


if __name__ == "__main__":
    main()
