"""Credentials on the wire: in tool results, and in pieces across a stream's events.

Every interface streams a text as successive values of one field, so one rule serves them all.
"""

import json
import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator
from itertools import accumulate
from typing import Any

from msgspec import Struct

from analyse.geheimnisse.funde import in_ergebnis
from analyse.geheimnisse.sieb import siebe
from analyse.geheimnisse.textstellen import Stelle, Suche, ersetze
from analyse.schnittstellen.lesen.anfrage import GESPRAECHSFELDER
from analyse.schnittstellen.lesen.bauplan import ERGEBNISARTEN, eintraege_in
from analyse.schnittstellen.lesen.nachrichten import rohe_ergebnisse

_SSE_FELD = re.compile(r"(?<=[\r\n])data:")
_OBJEKT = re.compile(r"\{")
_lies_ab = json.JSONDecoder().raw_decode
# What tells texts apart that arrive interleaved under the same field.
_KANALFELDER = ("index", "item_id", "thought", "contentBlockIndex")
_ARGUMENTFELDER = ("input", "args", "arguments")


def eintraege_von(anfrage: Any) -> list[Any]:
    """Those of its history."""
    verlaeufe = map(anfrage.get, GESPRAECHSFELDER) if isinstance(anfrage, dict) else ()
    return [eintrag for verlauf in verlaeufe if verlauf for eintrag in eintraege_in(verlauf)]


def in_ergebnissen_von(eintraege: list[Any]) -> Iterator[str]:
    return in_ergebnis([ergebnis for e in eintraege for ergebnis in rohe_ergebnisse(e)])


def in_werkzeugergebnissen(anfrage: Any) -> Iterator[str]:
    """The credentials that tools returned earlier in this conversation."""
    return in_ergebnissen_von(siebe(eintraege_von(anfrage)).nach_namen)


class _Ereignis(Struct):
    von: int
    bis: int
    wert: dict[str, Any]
    geaendert: bool = False


class _Stueck(Struct):
    """A text value, by the object and the field that hold it."""

    ereignis: _Ereignis
    objekt: dict[str, Any]
    feld: str


def _ereignisse_in(koerper: str) -> Iterator[_Ereignis]:
    # An event may span several `data:` lines. Blanks keep every position as it is.
    text, ab = _SSE_FELD.sub("     ", koerper), 0
    while anfang := _OBJEKT.search(text, ab):
        try:
            wert, ab = _lies_ab(text, anfang.start())
            yield _Ereignis(anfang.start(), ab, wert)
        except (ValueError, RecursionError):
            ab = text.find("\n", anfang.start()) + 1 or len(text)


def in_anbieterergebnissen(antwort: Any) -> Iterator[str]:
    """The credentials that tools returned which the provider ran within this answer."""
    offene = [antwort]
    if isinstance(antwort, str):
        # Most answers have no such result, and are spared a second parse.
        lohnt = any(f'{art}"' in antwort for art in ERGEBNISARTEN)
        offene = [ereignis.wert for ereignis in _ereignisse_in(antwort)] if lohnt else []
    for wert in offene:
        if isinstance(wert, list):
            offene += wert
        elif isinstance(wert, dict):
            if str(wert.get("type")).endswith(ERGEBNISARTEN):
                yield from in_ergebnis(list(rohe_ergebnisse(wert)))
            else:
                offene += (teil for feld, teil in wert.items() if feld not in _ARGUMENTFELDER)


def _kanaele(ereignisse: list[_Ereignis]) -> list[list[_Stueck]]:
    """Each text's pieces: by exact place, and by field alone for servers that number loosely."""
    nach_ort: dict[tuple[str, str], list[_Stueck]] = defaultdict(list)
    nach_feld: dict[str, list[_Stueck]] = defaultdict(list)
    for ereignis in ereignisse:
        offene: list[tuple[str, Any]] = [("", ereignis.wert)]
        for ort, wert in offene:
            if isinstance(wert, list):
                offene += ((ort, teil) for teil in wert)
            elif isinstance(wert, dict):
                ort += "".join(f"[{wert[feld]}]" for feld in _KANALFELDER if wert.get(feld))
                for feld, teil in wert.items():
                    if isinstance(teil, str):
                        nach_ort[ort, feld].append(stueck := _Stueck(ereignis, wert, feld))
                        nach_feld[feld].append(stueck)
                    elif isinstance(teil, list | dict):
                        offene.append((f"{ort}.{feld}", teil))
    return [*nach_ort.values(), *nach_feld.values()]


def _ersetze_im_kanal(stuecke: list[_Stueck], suche: Suche) -> None:
    """The marker stands in the piece where the credential began."""
    texte = [stueck.objekt[stueck.feld] for stueck in stuecke]
    anfaenge = list(accumulate(map(len, texte), initial=0))
    for stelle in reversed(list(suche.stellen("".join(texte)))):
        erstes = bisect_right(anfaenge, stelle.von) - 1
        ende = bisect_right(anfaenge, stelle.bis - 1)
        for nummer in range(erstes, ende):
            stueck, anfang = stuecke[nummer], anfaenge[nummer]
            ersatz = stelle.ersatz if nummer == erstes else ""
            teil = Stelle(max(stelle.von - anfang, 0), stelle.bis - anfang, ersatz)
            stueck.objekt[stueck.feld] = ersetze(stueck.objekt[stueck.feld], [teil])
            stueck.ereignis.geaendert = True


def ersetze_im_koerper(koerper: str, suche: Suche) -> str:
    """Events that hold no part of a credential stay byte for byte."""
    if not suche.werte:
        return koerper
    ereignisse = list(_ereignisse_in(koerper))
    for stuecke in _kanaele(ereignisse):
        if len(stuecke) > 1:
            _ersetze_im_kanal(stuecke, suche)
    stellen = (
        Stelle(e.von, e.bis, json.dumps(e.wert, ensure_ascii=koerper[e.von : e.bis].isascii()))
        for e in ereignisse
        if e.geaendert
    )
    return str(suche.ersetze_in(ersetze(koerper, stellen)))
