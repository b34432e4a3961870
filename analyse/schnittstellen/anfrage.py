"""What a request says: its tools and limit for the verdict, its settings for a comparison."""

import hashlib
from collections.abc import Iterable
from functools import lru_cache
from typing import Any

from msgspec import Raw, Struct

from analyse.grenzen import pruefe_tiefe
from analyse.jsonwerte import kanonisch, lade, schreibe
from analyse.protokoll.felder import MAX_GANZZAHL
from analyse.protokoll.werkzeuge import Werkzeuge, werkzeuge_aus_json
from analyse.protokoll.zeile import anfragefelder
from analyse.schnittstellen.antwort import SCHNITTSTELLEN

GRENZPFADE = tuple(dict.fromkeys(pfad for s in SCHNITTSTELLEN for pfad in s.grenze))
AUFTAKTFELDER = tuple(dict.fromkeys(feld for s in SCHNITTSTELLEN for feld in s.auftakt))
GESPRAECHSFELDER = tuple(dict.fromkeys(feld for s in SCHNITTSTELLEN for feld in s.gespraech))
SYSTEMROLLEN = ("system", "developer")
# Without native tools, results travel as a user's message behind this mark.
ERGEBNISMARKE = "<tool_response>"
# And the schemas follow the system prompt behind this one.
WERKZEUGABSCHNITT = "# Tools\n\nThese are the tools, one JSON schema per line:\n"

_KEINE_PARAMETER = {*AUFTAKTFELDER, *GESPRAECHSFELDER, "tools", "functions", "previous_response_id"}


class Anfrage(Struct, frozen=True, gc=False):
    felder: dict[str, Raw]
    werkzeuge: Werkzeuge | None = None
    tokengrenze: int | None = None


class Gespraech(Struct, frozen=True, gc=False):
    """The system prompt, the user's messages, and the model's turns in all and since the last."""

    auftakt: str
    fragen: list[str]
    zuege: int
    zuege_seit_frage: int


KEINE_ANFRAGE = Anfrage({})


def _tokengrenze(felder: dict[str, Raw]) -> int | None:
    for pfad in GRENZPFADE:
        if pfad[0] in felder:
            wert = lade(felder[pfad[0]])
            for name in pfad[1:]:
                wert = wert.get(name) if isinstance(wert, dict) else None
            if isinstance(wert, str) and wert.isdecimal():
                wert = int(wert)
            if type(wert) in (int, float) and 0 < wert <= MAX_GANZZAHL:
                return int(wert)
    return None


def lies_anfrage(felder: dict[str, Raw] | None) -> Anfrage:
    if not felder:
        return KEINE_ANFRAGE
    liste = felder.get("tools") or felder.get("functions")
    werkzeuge = werkzeuge_aus_json(liste) if liste else None
    return Anfrage(felder, werkzeuge, _tokengrenze(felder))


@lru_cache(maxsize=4)
def _parameter(text: bytes) -> Any:
    pruefe_tiefe(werte := lade(text))
    return werte


def parameter(anfrage: Anfrage) -> dict[str, Any]:
    """Everything in the request that is neither conversation nor tool."""
    werte = {n: wert for n, wert in anfrage.felder.items() if n not in _KEINE_PARAMETER}
    return dict(_parameter(schreibe(werte)))


def _text(inhalt: Any) -> str:
    if isinstance(inhalt, str):
        return inhalt
    if isinstance(inhalt, list):
        return "".join(map(_text, inhalt))
    if not isinstance(inhalt, dict) or inhalt.get("type") == "tool_result":
        return ""
    for feld in ("content", "text", "parts"):
        if feld in inhalt:
            return _text(inhalt[feld])
    # The same words about another picture are another question.
    medium = not inhalt.keys().isdisjoint(("image_url", "source", "inlineData", "input_audio"))
    return f"[{hashlib.sha256(kanonisch(inhalt)).hexdigest()[:12]}]" if medium else ""


def _rolle(nachricht: Any) -> str:
    if not isinstance(nachricht, dict):
        return "user"
    if rolle := nachricht.get("role"):
        return str(rolle)
    art = str(nachricht.get("type", "message"))
    return "user" if art == "message" else "tool" if art.endswith("_output") else "assistant"


def _nachrichten(anfrage: Anfrage) -> list[Any]:
    for feld in GESPRAECHSFELDER:
        if feld in anfrage.felder:
            wert = lade(anfrage.felder[feld])
            return wert if isinstance(wert, list) else [wert]
    return []


def gespraech(anfrage: Anfrage) -> Gespraech:
    auftakt = [_text(lade(anfrage.felder[f])) for f in AUFTAKTFELDER if f in anfrage.felder]
    fragen, zuege, bei_frage, vorige = [], 0, 0, ""
    for nachricht in _nachrichten(anfrage):
        rolle = _rolle(nachricht)
        if rolle in SYSTEMROLLEN:
            auftakt.append(_text(nachricht))
        elif rolle == "user":
            if (text := _text(nachricht)) and not text.startswith(ERGEBNISMARKE):
                fragen.append(text)
                bei_frage = zuege
        elif rolle in ("assistant", "model") and rolle != vorige:
            zuege += 1
        vorige = rolle
    return Gespraech("\n".join(auftakt), fragen, zuege, zuege - bei_frage)


def gespraech_in(anfrage: dict[str, Any]) -> Gespraech:
    return gespraech(Anfrage(anfragefelder(anfrage)))


def fallkennung(fragen: Iterable[str]) -> str:
    """An id that the same conversation gets in every run."""
    return "frage-" + hashlib.sha256(kanonisch(list(fragen))).hexdigest()[:12]
