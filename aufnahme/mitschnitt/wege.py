"""Which server the requests go to that come through each base URL variable.

A key belongs to its provider's variables. So no server named for one provider gets another's.
"""

import re
from collections.abc import Iterable, Iterator, Mapping
from urllib.parse import urlsplit

from msgspec import Struct

from analyse.fehler import Eingabefehler, warne
from analyse.geheimnisse import geheime_um
from aufnahme.endpunkt import Endpunkt, darf_schluessel_sehen, lies_endpunkt
from aufnahme.variablen import ANBIETER, AZURE, OPENAI, Anbieter
from aufnahme.verbindung import liegt_hier

# What one client or another wants after a server's root.
_UNTER_DER_WURZEL = re.compile(r"(?:(?:/v1beta)?/openai(?:/deployments/[^/]+)?)?(?:/v\d\w*)?$")
_UNTER_V1 = ("/messages", "/chat/completions", "/responses")
_OLLAMA_PORT = 11434


class Weg(Struct, frozen=True):
    """From one port of the proxy to a base URL."""

    url: str  # as the user gave it, credentials included
    basis: str  # the path on that server which its clients want
    ohne_version: bool = False  # some of those clients expect it in `basis`, and some add it
    gesperrt: Anbieter | None = None  # nothing says that this server may see the keys it issues

    @property
    def endpunkt(self) -> Endpunkt:
        return lies_endpunkt(self.url)

    def mit_version(self, pfad: str) -> str:
        rest = pfad.removeprefix(self.basis)
        return f"{self.basis}/v1{rest}" if self.ohne_version and rest in _UNTER_V1 else pfad

    def einwand(self, url: str, kopfzeilen: Iterable[tuple[str, str]]) -> str | None:
        """Why this request must not go on."""
        anbieter = self.gesperrt
        if not (anbieter and any(map(anbieter.hat_ausgestellt, geheime_um(url, kopfzeilen)))):
            return None
        return (
            f"a key that {anbieter.name} issued is not sent to {self.endpunkt.ursprung}. "
            f"Set {anbieter.variable} to the server that is to get it, even if it is that one"
        )


def _server(url: str) -> str:
    return lies_endpunkt(url).ursprung


def _basis(url: str) -> str:
    return lies_endpunkt(url).basis


def direkter_weg(url: str) -> Weg:
    return Weg(url, _basis(url))


def _als_url(variable: str, wert: str) -> str:
    """Ollama takes a bare host."""
    if variable != "OLLAMA_HOST" or "://" in wert:
        return wert
    ort, strich, pfad = wert.partition("/")
    ort = f"127.0.0.1{ort}" if ort.startswith(":") else ort
    return f"http://{ort}{'' if urlsplit(f'//{ort}').port else f':{_OLLAMA_PORT}'}{strich}{pfad}"


def _gesetzte(anbieter: Anbieter, umgebung: Mapping[str, str], port: int) -> dict[str, str]:
    """A variable that names the proxy's own `port` names no server."""
    urls = {}
    for variable in anbieter.variablen:
        if wert := umgebung.get(variable, "").strip():
            try:
                server = _server(url := _als_url(variable, wert))
            except (ValueError, Eingabefehler):
                warne(f"{variable} is no base URL such as http://127.0.0.1:8080/v1; it is ignored")
                continue
            if not (liegt_hier(server) and urlsplit(server).port == port):
                urls[variable] = url
    return urls


def _nutzer(url: str, gesetzte: Mapping[Anbieter, Mapping[str, str]]) -> list[Anbieter]:
    """The providers that `--url` is for. It replaces what their variables say."""
    if betreiber := [anbieter for anbieter in ANBIETER if anbieter.betreibt(url)]:
        return [*betreiber, OPENAI] if "/openai/" in f"{_basis(url)}/" else betreiber
    dort = [a for a, urls in gesetzte.items() if _server(url) in map(_server, urls.values())]
    freie = [anbieter for anbieter in ANBIETER if anbieter.am_gateway and not gesetzte[anbieter]]
    if AZURE in dort and OPENAI in freie:
        freie.remove(OPENAI)
    return [*(dort or [OPENAI]), *freie]


def _abgeleitet(anbieter: Anbieter, variable: str, url: str, gesetzte: Mapping[str, str]) -> Weg:
    """For a variable that does not itself name `url`. `gesetzte` are its provider's."""
    vertraut = darf_schluessel_sehen(_server(url), anbieter, map(_server, gesetzte.values()))
    gesperrt, basis = None if vertraut else anbieter, _basis(url)
    # Its servers have their interface below any path.
    if anbieter is OPENAI:
        return Weg(url, basis or "/v1", gesperrt=gesperrt)
    ende = anbieter.variablen[variable]
    return Weg(url, _UNTER_DER_WURZEL.sub("", basis, count=1) + ende, not ende, gesperrt)


def _wege_von(anbieter: Anbieter, gesetzte: Mapping[str, str], url: str | None) -> dict[str, Weg]:
    if url:
        return {v: _abgeleitet(anbieter, v, url, gesetzte) for v in anbieter.variablen}
    if not (erste := next(iter(gesetzte.values()), None)):
        return {}
    # The AI SDK adds the version to Anthropic's own address, and to no other.
    return {v: _abgeleitet(anbieter, v, erste, gesetzte) for v in anbieter.variablen} | {
        v: Weg(eigene, _basis(eigene), anbieter.betreibt(eigene) and not _basis(eigene))
        for v, eigene in gesetzte.items()
    }


def plane_wege(url: str | None, umgebung: Mapping[str, str], port: int) -> dict[str, Weg]:
    """By variable. One that is missing here stays as it is."""
    gesetzte = {anbieter: _gesetzte(anbieter, umgebung, port) for anbieter in ANBIETER}
    nutzer = _nutzer(url, gesetzte) if url else []
    wege: dict[str, Weg] = {}
    for anbieter, urls in gesetzte.items():
        wege |= _wege_von(anbieter, urls, url if anbieter in nutzer else None)
    if not wege:
        raise Eingabefehler(
            "no server is named: give --url, such as https://api.openai.com/v1, or set your SDK's "
            "variable, such as OPENAI_BASE_URL or ANTHROPIC_BASE_URL"
        )
    if AZURE.variable in wege and "OPENAI_API_BASE" not in gesetzte[OPENAI]:
        wege.pop("OPENAI_API_BASE", None)
    return wege


def uebergangene(wege: Mapping[str, Weg], umgebung: Mapping[str, str]) -> Iterator[str]:
    """A warning for each provider whose key is at hand, and whose clients go past the proxy."""
    for anbieter in (a for a in ANBIETER if wege.keys().isdisjoint(a.variablen)):
        if schluessel := next(filter(umgebung.get, anbieter.schluessel), None):
            yield (
                f"{schluessel} is set, but requests to {anbieter.name} are not recorded. "
                f"If the command makes any, set {anbieter.variable} to its server"
            )
