"""`werkzeuge`."""

import json
from typing import Annotated

from typer import Option

from analyse.befehle import optionen as gemeinsam
from analyse.befehle.konsole import gib_aus
from aufnahme.befehle import optionen as o


def werkzeuge(
    mcp: Annotated[str, Option(metavar="SERVER", help="An MCP server's command line or URL.")],
    ziel: gemeinsam.Ziel,
    mcp_env: o.McpUmgebung = None,
    mcp_kopfzeile: o.McpKopfzeilen = None,
    ueberschreiben: gemeinsam.Ueberschreiben = False,
) -> None:
    """Export an MCP server's tools in chat form, descriptions verbatim."""
    import asyncio

    from analyse.geheimnisse import nach_form
    from analyse.protokoll.ausgabedatei import pruefe_ziel, schreibe_datei
    from aufnahme.senden.werkzeugserver import Werkzeugserver

    pruefe_ziel(ziel, ueberschreiben)
    server = Werkzeugserver(mcp, mcp_env or (), mcp_kopfzeile or ())
    liste = asyncio.run(server.werkzeuge())
    liste = server.geheimnisse.mit(nach_form(liste)).schwaerze(liste)
    text = json.dumps(liste, ensure_ascii=False, indent=2) + "\n"
    schreibe_datei(ziel, [text.encode(errors="backslashreplace")], ueberschreiben, privat=False)
    gib_aus([f"Tools written to {ziel}: {len(liste)}.\n"])
