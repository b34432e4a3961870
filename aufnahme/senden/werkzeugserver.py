"""An MCP server, by command line or URL: how to reach it, its credentials and its tools."""

import os
import re
import shlex
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from typing import Any
from urllib.parse import urlsplit

from analyse.fehler import Eingabefehler
from analyse.geheimnisse import Geheimnisse, geheime_um
from analyse.geheimnisse.namen import ist_geheim, wirkt_erzeugt
from aufnahme.endpunkt import lies_kopfzeilen
from aufnahme.schreiber import Abbruch
from aufnahme.senden.sender import MAX_OHNE_VERBINDUNG
from aufnahme.senden.sitzung import MAX_TIMEOUT_S, Sitzung, Werkzeugausfall, Zugang

UNTER_WINDOWS = os.name == "nt"
# A backslash belongs to a path there, and so does an apostrophe within a word.
_WINDOWSWORT = re.compile(r"""'([^']*)'|((?:"[^"]*"?|[^\s"])+)""")


def _woerter(befehl: str) -> list[str]:
    if UNTER_WINDOWS:
        return [zitat or wort.replace('"', "") for zitat, wort in _WINDOWSWORT.findall(befehl)]
    return shlex.split(befehl)


def _in_chatform(name: str, beschreibung: str | None, schema: dict[str, Any]) -> dict[str, Any]:
    # Protocol versions order a schema's top-level keys differently, and order reaches the prompt.
    vorn = {feld: schema[feld] for feld in ("type", "properties", "required") if feld in schema}
    funktion: dict[str, Any] = {"name": name}
    funktion |= {} if beschreibung is None else {"description": beschreibung}
    funktion["parameters"] = vorn | dict(sorted(schema.items()))
    return {"type": "function", "function": funktion}


class Werkzeugserver:
    def __init__(
        self,
        angabe: str,
        variablen: Sequence[str] = (),
        kopfzeilen: Sequence[str] = (),
        timeout_s: float = MAX_TIMEOUT_S,
    ) -> None:
        try:
            from mcp import Client  # noqa: F401
        except ImportError:
            raise Eingabefehler("--mcp needs the extra [mcp], or: pip install -U mcp") from None
        if any(name not in os.environ for name in variablen):
            raise Eingabefehler("a variable that --mcp-env names is not set")
        umgebung = {name: os.environ[name] for name in variablen}
        kopf = lies_kopfzeilen("--mcp-kopfzeile", kopfzeilen)
        url = angabe if angabe.startswith(("http://", "https://")) else ""
        if kopf and not url:
            raise Eingabefehler("--mcp-kopfzeile needs a URL as --mcp; a command takes --mcp-env")
        try:
            befehl = [] if url else _woerter(angabe)
            self.name = urlsplit(url).netloc.rpartition("@")[2] if url else befehl[0]
        except (ValueError, IndexError):
            raise Eingabefehler("--mcp must be a command line or a URL") from None
        self._zugang = Zugang(befehl, umgebung, url, kopf, min(timeout_s, MAX_TIMEOUT_S))
        self._fehlstarts = 0
        geheime = geheime_um(url, kopf.items(), befehl=befehl, umgebung=umgebung)
        # These headers are given for nothing but access, whatever they are called.
        geheime += (wert for n, wert in kopf.items() if not ist_geheim(n) and wirkt_erzeugt(wert))
        self.geheimnisse = Geheimnisse(geheime)
        self.kennung = self.geheimnisse.in_meldung(angabe)

    @asynccontextmanager
    async def sitzung(self) -> AsyncIterator[Sitzung]:
        """A fresh session. Raises Abbruch once the server is gone: answers would be wasted."""
        if self._fehlstarts >= MAX_OHNE_VERBINDUNG:
            raise Abbruch(self.geheimnisse.in_meldung(f"the MCP server {self.name} is gone"))
        async with Sitzung(self._zugang) as sitzung:
            yield sitzung
        if sitzung.benutzt:
            self._fehlstarts = 0 if sitzung.verbunden else self._fehlstarts + 1

    async def werkzeuge(self) -> list[dict[str, Any]]:
        """In chat form, with the descriptions as the server gives them."""
        try:
            async with self.sitzung() as sitzung:
                alle = await sitzung.werkzeuge()
        except Werkzeugausfall as fehler:
            meldung = self.geheimnisse.in_meldung(f"the MCP server {self.name} failed: {fehler}")
            raise Eingabefehler(meldung[:1000]) from None
        return [_in_chatform(w.name, w.description, w.input_schema) for w in alle]
