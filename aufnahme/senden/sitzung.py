"""One session with an MCP server. The `mcp` package is an extra, and so is loaded late.

The connection lives in a task of its own. When it breaks, the package cancels the task that holds
it, and that must not be one that waits for a paid answer.
"""

import asyncio
import logging
import tempfile
from collections.abc import Awaitable, Callable
from contextlib import AsyncExitStack, suppress
from http import HTTPStatus
from inspect import signature
from typing import TYPE_CHECKING, Any, Self, TextIO, TypeVar

import httpx2
from msgspec import Struct

from analyse.begriffe import Aufruf, Werkzeugergebnis
from analyse.fehler import Eingabefehler
from analyse.grenzen import MAX_ZEILE
from analyse.jsonwerte import als_text, lade, sauberes_json
from aufnahme.austausch import erster_fehler, fehlertext
from aufnahme.verbindung import neuer_client

if TYPE_CHECKING:
    from mcp import Client
    from mcp.types import CallToolResult, ContentBlock, Tool

T = TypeVar("T")

MAX_TIMEOUT_S = 120
# A limit that suits a call may be too short for a process to start.
_MIN_START_S = 30
_OHNE_MELDUNG = "Error: the tool failed and gave no message."


class Werkzeugausfall(Exception):
    """The server gave no usable result. The text may hold credentials."""


class Zugang(Struct, frozen=True):
    """A command with its variables, or else a URL with its headers."""

    befehl: list[str]
    umgebung: dict[str, str]
    url: str
    kopfzeilen: dict[str, str]
    timeout_s: float


def _blocktext(block: "ContentBlock") -> str:
    if block.type == "text":
        return block.text
    traeger = block.resource if block.type == "resource" else block
    if (base64 := getattr(traeger, "data", None) or getattr(traeger, "blob", None)) is None:
        return block.model_dump_json(exclude_none=True)
    art = getattr(traeger, "mime_type", None) or "binary"
    return f"[{block.type}: {art}, {len(base64.rstrip('=')) * 3 // 4} bytes]"


def _ergebnistext(ergebnis: "CallToolResult") -> str:
    text, struktur = "\n".join(map(_blocktext, ergebnis.content)), ergebnis.structured_content
    # A model sees no flag, and would take an empty result for a success.
    if ergebnis.is_error and not text.strip():
        return f"Error: {als_text(struktur)}" if struktur else _OHNE_MELDUNG
    return text if ergebnis.content or struktur is None else als_text(struktur)


class Sitzung:
    """Connects at the first call: a round without calls need not wait for a server to start."""

    def __init__(self, zugang: Zugang) -> None:
        self._zugang, self._start_s = zugang, max(zugang.timeout_s, _MIN_START_S)
        self._client: asyncio.Future[Client] = asyncio.Future()
        self._halter: asyncio.Task[None] | None = None
        self._ende = asyncio.Event()
        self._http_fehler: int | None = None

    @property
    def benutzt(self) -> bool:
        return self._halter is not None

    @property
    def verbunden(self) -> bool:
        return self._client.done()

    async def __aenter__(self) -> Self:
        self._meldungen: TextIO = tempfile.TemporaryFile("w+", errors="replace")  # noqa: SIM115
        return self

    async def __aexit__(self, *_: object) -> None:
        self._ende.set()
        with self._meldungen:
            if self._halter:
                if not self.verbunden:
                    self._halter.cancel()
                # Every result is in, so a failure to part does no harm.
                await asyncio.gather(self._halter, return_exceptions=True)

    async def _merke_status(self, antwort: httpx2.Response) -> None:
        """The package turns every status into the same error, which reads like a tool's refusal."""
        status = antwort.status_code
        if antwort.request.method == "POST" and (status in (401, 403, 404, 429) or status >= 500):
            self._http_fehler = status

    async def _verbinde(self, stapel: AsyncExitStack) -> "Client":
        from mcp import Client, StdioServerParameters, stdio_client
        from mcp.client.streamable_http import streamable_http_client

        # The package logs tracebacks for faults that are reported here in a sentence.
        logging.getLogger().addHandler(logging.NullHandler())
        zugang = self._zugang
        if befehl := zugang.befehl:
            start = StdioServerParameters(command=befehl[0], args=befehl[1:], env=zugang.umgebung)
            return await stapel.enter_async_context(Client(stdio_client(start, self._meldungen)))
        if "max_sse_event_size" not in signature(streamable_http_client).parameters:
            raise Eingabefehler("a URL needs mcp 2.3 or later: pip install -U mcp")
        http = neuer_client(
            zugang.url,
            headers=zugang.kopfzeilen,
            timeout=httpx2.Timeout(self._start_s, read=None),
            event_hooks={"response": [self._merke_status]},
        )
        await stapel.enter_async_context(http)

        def betritt(mode: str) -> Awaitable["Client"]:
            weg = streamable_http_client(zugang.url, http_client=http, max_sse_event_size=MAX_ZEILE)
            return stapel.enter_async_context(Client(weg, mode=mode))

        # Over HTTP only the handshake opens a session, by which a server can keep rounds apart.
        with suppress(Exception):
            return await betritt("legacy")
        return await betritt("auto")

    async def _halte(self) -> None:
        async with AsyncExitStack() as stapel:
            self._client.set_result(await self._verbinde(stapel))
            await self._ende.wait()

    def _ausfall(self, fehler: BaseException) -> Werkzeugausfall:
        if isinstance(fehler, Eingabefehler):
            return Werkzeugausfall(str(fehler))
        if status := self._http_fehler:
            rat = "; check --mcp-kopfzeile" if status in (401, 403) else ""
            name = HTTPStatus(status).phrase if status in list(HTTPStatus) else "error"
            return Werkzeugausfall(f"HTTP {status} {name}{rat}")
        # The validator's own message quotes the result, credentials and all.
        if ort := getattr(fehler.__cause__, "json_path", None):
            return Werkzeugausfall(f"the result violates the tool's outputSchema at {ort}")
        self._meldungen.seek(0)
        zuletzt = self._meldungen.read().strip().rpartition("\n")[2]
        grund = fehlertext(fehler).partition("\n")[0]
        return Werkzeugausfall(grund + (f"; it said: {zuletzt}" if zuletzt else ""))

    async def _erwarte(self, arbeit: "asyncio.Future[T]", sekunden: float) -> T:
        self._halter = self._halter or asyncio.create_task(self._halte())
        beide: list[asyncio.Future[Any]] = [arbeit, self._halter]
        await asyncio.wait(beide, timeout=sekunden, return_when=asyncio.FIRST_COMPLETED)
        if arbeit.done():
            return arbeit.result()
        if self._halter.done():
            self._halter.result()
        raise TimeoutError(f"no answer within {sekunden:g} s")

    async def _frage(self, frage: Callable[["Client"], Awaitable[T]], sekunden: float) -> T:
        try:
            client = await self._erwarte(self._client, self._start_s)
            self._http_fehler, arbeit = None, asyncio.ensure_future(frage(client))
            try:
                return await self._erwarte(arbeit, sekunden)
            finally:
                arbeit.cancel()
        except Exception as fehler:
            raise self._ausfall(erster_fehler(fehler)) from None

    async def fuehre_aus(self, aufruf: Aufruf) -> Werkzeugergebnis:
        """The result as the model gets it. A tool's refusal is a result too."""

        async def rufe(client: "Client") -> Werkzeugergebnis:
            from mcp import MCPError
            from mcp.types import CONNECTION_CLOSED, REQUEST_TIMEOUT

            argumente = lade(sauberes_json(aufruf.arguments))
            try:
                ergebnis = await client.call_tool(aufruf.name, argumente)
            except MCPError as fehler:
                if self._http_fehler or fehler.code in (CONNECTION_CLOSED, REQUEST_TIMEOUT):
                    raise
                meldung = str(fehler.message).strip() or _OHNE_MELDUNG
                return Werkzeugergebnis(meldung, gescheitert=True)
            return Werkzeugergebnis(_ergebnistext(ergebnis), gescheitert=bool(ergebnis.is_error))

        return await self._frage(rufe, self._zugang.timeout_s)

    async def werkzeuge(self) -> list["Tool"]:
        async def blaettere(client: "Client") -> list["Tool"]:
            alle, marke, gesehen = [], None, set[str | None]()
            while marke not in gesehen:
                gesehen.add(marke)
                seite = await client.list_tools(cursor=marke)
                alle += seite.tools
                marke = seite.next_cursor
            return alle

        return await self._frage(blaettere, self._start_s)
