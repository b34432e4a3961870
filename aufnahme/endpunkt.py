"""The server to talk to: its URL, and the headers and key that go with each request."""

import base64
import os
import re
from collections.abc import Iterable, Sequence
from urllib.parse import parse_qsl, unquote, urlencode, urlsplit

import httpx2
from msgspec import Struct

from analyse.fehler import Eingabefehler
from analyse.geheimnisse import Geheimnisse, geheime_um
from analyse.schnittstellen.adressen import adresse_von, kodierter_pfad
from aufnahme.variablen import WIEDERGABE, Anbieter
from aufnahme.verbindung import liegt_hier, neuer_client

VERBINDUNG_S = 15
# llama.cpp drops the connection after a stream, and the next request would find it dead.
NACH_STROM = {"connection": "close"}

# People paste the URL of a request as often as the base URL.
_ENDEN = re.compile("/(chat/completions|responses|messages)$")
_KOPFZEILE = re.compile(r"([\w!#$%&'*+.^`|~-]+)\s*[:=]\s*([ -~]*?)\s*", re.ASCII)


class Schluessel(Struct, frozen=True):
    """`variable` is where it was found, or else where it was looked for."""

    variable: str | None = None
    wert: str | None = None


_KEINER = Schluessel()


class Endpunkt(Struct, frozen=True):
    ursprung: str
    basis: str
    abfrage: str
    schluessel: Schluessel
    kopfzeilen: dict[str, str]
    geheimnisse: Geheimnisse

    @property
    def basisurl(self) -> str:
        """Fit to be shown."""
        return str(self.geheimnisse.schwaerze(self.ursprung + self.basis))

    @property
    def name(self) -> str:
        """As it is stored. A replay's free port is no change of server."""
        return "wiedergabe" if self.ursprung == os.environ.get(WIEDERGABE) else self.basisurl

    def url(self, pfad: str, abfrage: str = "") -> str:
        abfragen = "&".join(filter(None, (self.abfrage, abfrage)))
        return self.ursprung + pfad + (f"?{abfragen}" if abfragen else "")

    def url_fuer(self, pfad: str, aufgenommene_abfrage: str | None) -> str:
        """For a request of our own. The base URL's query counts before a recorded one."""
        eigene = dict(parse_qsl(self.abfrage))
        fehlende = [paar for paar in parse_qsl(aufgenommene_abfrage or "") if paar[0] not in eigene]
        abfragen = urlencode(fehlende), adresse_von(pfad).abfrage(pfad)
        return self.url(kodierter_pfad(pfad), "&".join(filter(None, abfragen)))

    def kopfzeilen_fuer(self, pfad: str) -> dict[str, str]:
        kopf = {"content-type": "application/json", "accept-encoding": "gzip"}
        return kopf | adresse_von(pfad).kopfzeilen(self.schluessel.wert) | self.kopfzeilen

    def client(self) -> httpx2.AsyncClient:
        return neuer_client(self.ursprung)


def lies_schluessel(genannte: str | None, anbieter: Anbieter | None) -> Schluessel:
    """From the variable that the user names, or else from the provider's own."""
    variablen = (genannte,) if genannte else anbieter.schluessel if anbieter else ()
    for variable in variablen:
        if wert := os.environ.get(variable, "").strip():
            if not (wert.isascii() and wert.isprintable()):
                raise Eingabefehler("the key contains characters that no header can carry")
            return Schluessel(variable, wert)
    # The name is not repeated, in case the key itself was given in its place.
    if genannte:
        raise Eingabefehler("the variable that --schluessel-variable names is not set")
    return Schluessel(variablen[0] if variablen else None)


def darf_schluessel_sehen(
    server: str, aussteller: Anbieter | None, genannte: Iterable[str]
) -> bool:
    """It is this machine, the key's own provider, or one of the URLs named for that key."""
    genannt = any(f"{url}/".startswith(f"{server}/") for url in genannte)
    return genannt or liegt_hier(server) or bool(aussteller and aussteller.betreibt(server))


def lies_kopfzeilen(option: str, angaben: Sequence[str]) -> dict[str, str]:
    treffer = [_KOPFZEILE.fullmatch(angabe) for angabe in angaben]
    if not all(treffer):
        raise Eingabefehler(f"{option} takes 'Name: value', in ASCII")
    return {zeile[1].lower(): zeile[2] for zeile in treffer if zeile}


def lies_endpunkt(
    url: str,
    schluessel: Schluessel = _KEINER,
    kopfzeilen: Sequence[str] = (),
    geheime: Iterable[str] = (),
) -> Endpunkt:
    try:
        teile = urlsplit(url.strip())
        gueltig = teile.scheme in ("http", "https") and teile.hostname and teile.port != 0
        httpx2.URL(url.strip())
    except (ValueError, httpx2.InvalidURL):
        gueltig = False
    if not gueltig:
        raise Eingabefehler("--url must be a base URL such as http://127.0.0.1:8080/v1")
    kopf = lies_kopfzeilen("--kopfzeile", kopfzeilen)
    if teile.username or teile.password:
        zugang = f"{unquote(teile.username or '')}:{unquote(teile.password or '')}"
        kopf.setdefault("authorization", f"Basic {base64.b64encode(zugang.encode()).decode()}")
    return Endpunkt(
        f"{teile.scheme}://{teile.netloc.rpartition('@')[2]}",
        _ENDEN.sub("", teile.path.rstrip("/")),
        teile.query,
        schluessel,
        kopf,
        Geheimnisse([schluessel.wert or "", *geheime_um(url, kopf.items()), *geheime]),
    )
