"""An MCP server, by command line or URL. The `mcp` package is slow to load and comes late."""

import logging
import os
import shlex
import tempfile
from collections.abc import AsyncIterator, Sequence
from contextlib import AsyncExitStack, asynccontextmanager
from itertools import pairwise
from typing import TYPE_CHECKING, Any, TextIO
from urllib.parse import urlsplit

from analyse.begriffe import Aufruf
from analyse.fehler import Eingabefehler
from analyse.jsonwerte import als_text, lade, sauberes_json
from analyse.protokoll.geheimnisse import Geheimnisse, in_feldern, in_kopfzeilen, in_url, ist_geheim
from aufnahme.austausch import erster_fehler, fehlertext
from aufnahme.schreiber import Abbruch

if TYPE_CHECKING:
    from mcp import Client

TIMEOUT_S = 120


def _geheime_argumente(worte: list[str]) -> list[str]:
    paare = [*pairwise(worte), *(wort.partition(z)[::2] for wort in worte for z in "=:")]
    return [*in_kopfzeilen((name.lstrip("-"), wert) for name, wert in paare), *in_feldern(worte)]


def _in_chatform(name: str, beschreibung: str | None, schema: dict[str, Any]) -> dict[str, Any]:
    # Protocol versions order a schema's top-level keys differently, and order reaches the prompt.
    vorn = {feld: schema[feld] for feld in ("type", "properties", "required") if feld in schema}
    funktion: dict[str, Any] = {"name": name}
    funktion |= {} if beschreibung is None else {"description": beschreibung}
    funktion["parameters"] = vorn | dict(sorted(schema.items()))
    return {"type": "function", "function": funktion}


class Sitzung:
    """Connects at the first call: a round without calls need not wait for a server to start."""

    def __init__(self, server: "Werkzeugserver", stapel: AsyncExitStack, meldungen: TextIO) -> None:
        self._server, self._stapel, self._meldungen = server, stapel, meldungen
        self._client: Client | None = None

    async def _betritt(self, ziel: Any, mode: str = "auto") -> "Client":
        from mcp import Client

        client = Client(ziel, mode=mode, read_timeout_seconds=TIMEOUT_S)
        return await self._stapel.enter_async_context(client)

    async def _verbinde(self) -> "Client":
        from mcp import StdioServerParameters, stdio_client

        # The package logs tracebacks for faults that are reported here in a sentence.
        logging.getLogger().addHandler(logging.NullHandler())
        if befehl := self._server.befehl:
            start = StdioServerParameters(
                command=befehl[0], args=befehl[1:], env=self._server.umgebung
            )
            return await self._betritt(stdio_client(start, errlog=self._meldungen))
        # Over HTTP only the handshake opens a session, by which a server can keep rounds apart.
        try:
            return await self._betritt(self._server.angabe, "legacy")
        except Exception:
            return await self._betritt(self._server.angabe)

    async def client(self) -> "Client":
        self._client = self._client or await self._verbinde()
        return self._client

    async def fuehre_aus(self, aufruf: Aufruf) -> str:
        """The result as the model gets it. A tool's refusal is a result too."""
        from mcp import MCPError
        from mcp.types import CONNECTION_CLOSED, REQUEST_TIMEOUT, TextContent

        client = await self.client()
        try:
            ergebnis = await client.call_tool(aufruf.name, lade(sauberes_json(aufruf.arguments)))
        except MCPError as fehler:
            if fehler.code in (CONNECTION_CLOSED, REQUEST_TIMEOUT):
                raise
            return str(fehler.message)
        if not ergebnis.content and ergebnis.structured_content is not None:
            return als_text(ergebnis.structured_content)
        return "\n".join(
            block.text
            if isinstance(block, TextContent)
            else block.model_dump_json(exclude_none=True)
            for block in ergebnis.content
        )


class Werkzeugserver:
    def __init__(self, angabe: str, umgebung: Sequence[str] = ()) -> None:
        if any(name not in os.environ for name in umgebung):
            raise Eingabefehler("a variable that --mcp-env names is not set")
        self.angabe, self.umgebung = angabe, {name: os.environ[name] for name in umgebung}
        self.befehl: list[str] = []
        geheime = [wert for name, wert in self.umgebung.items() if ist_geheim(name)]
        try:
            if angabe.startswith(("http://", "https://")):
                self.name = urlsplit(angabe).netloc.rpartition("@")[2]
                geheime += in_url(angabe)
            else:
                self.befehl = shlex.split(angabe, posix=os.name != "nt")
                self.name = self.befehl[0]
                geheime += _geheime_argumente(self.befehl)
        except (ValueError, IndexError):
            raise Eingabefehler("--mcp must be a command line or a URL") from None
        self.geheimnisse = Geheimnisse(geheime)

    @asynccontextmanager
    async def sitzung(self) -> AsyncIterator[Sitzung]:
        """A fresh session. A failure of the server stops the recording and quotes its last line."""
        with tempfile.TemporaryFile("w+", errors="replace") as meldungen:
            try:
                async with AsyncExitStack() as stapel:
                    yield Sitzung(self, stapel, meldungen)
            except Exception as gruppe:
                if isinstance(fehler := erster_fehler(gruppe), Abbruch | Eingabefehler):
                    raise fehler from None
                meldungen.seek(0)
                zuletzt = meldungen.read().strip().rpartition("\n")[2]
                grund = fehlertext(fehler) + (f"; it said: {zuletzt}" if zuletzt else "")
                meldung = self.geheimnisse.in_meldung(f"the MCP server {self.name} failed: {grund}")
                raise Abbruch(meldung[:1000]) from None

    async def werkzeuge(self) -> list[dict[str, Any]]:
        """In chat form, with the descriptions as the server gives them."""
        alle, marke, gesehen = [], None, set[str | None]()
        try:
            async with self.sitzung() as sitzung:
                while marke not in gesehen:
                    gesehen.add(marke)
                    seite = await (await sitzung.client()).list_tools(cursor=marke)
                    alle += seite.tools
                    marke = seite.next_cursor
        except Abbruch as fehler:
            raise Eingabefehler(str(fehler)) from None
        return [_in_chatform(w.name, w.description, w.input_schema) for w in alle]
