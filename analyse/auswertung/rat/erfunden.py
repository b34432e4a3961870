"""Advice on values that the model made up. In doubt it did not.

Words can be translated or paraphrased, and numbers and dates worked out, so those never count.
Ids, addresses and names do, where nothing that the model saw leads to them.
"""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterator
from typing import Any

from msgspec import Struct

from analyse.auswertung.maengel import mit_mangel
from analyse.auswertung.rat.ergebnis import MAX_PROBEN, PROBEN_JE_MANGEL, Lage, Probe, Rat
from analyse.begriffe import Aufruf, Befund
from analyse.erwartung.aufrufpaare import je_argument
from analyse.erwartung.matcher import passt
from analyse.erwartung.wertdiff import werttext
from analyse.jsonwerte import als_text
from analyse.laeufe.tabellen import ist
from analyse.schnittstellen.lesen.anfrage import was_gesagt_wurde
from analyse.urteil.runde import BeurteilteRunde

_MAX_ZUEGE = 1000  # of the sample, since each is read again with its history
_WERTE_JE_RUNDE = 5  # each costs a pass over the conversation
_WORT = re.compile(r"[^\W\d_]+")
_STAMM = 4  # letters that count, so that another ending or a compound is the same word
_KENNUNGSFELD = re.compile(r"(?:(?:^|_)(?i:(?:uu)?id)|[a-z]I[dD])s?$")
# Headings and categories have capitals too, and the model is meant to word them itself.
_FREIES_FELD = re.compile(r"(?i)title|subject|summary|topic|categor|genre|type|label|status")
_KENNUNG = re.compile(r"[A-Za-z]+[-_#]?\d{3}[\w-]*")
_NUMMER = re.compile(r"[1-9]\d{2,}")  # a smaller one may have been spelled out or counted
_ADRESSE = re.compile(r"[\w.+-]+@([\w-]+)\.[\w.-]+")
# Within a sentence, and not the label of a number as in "Room 5".
_SATZWORT = re.compile(r"(?<=[^.!?\s] )[\"'(]?([^\W\d_]{2,})\b(?! \d)")
_ESCAPE = re.compile(r"\\+u([0-9a-fA-F]{4})")


def _schlicht(text: str) -> str:
    """Only its letters and digits, without case and accents."""
    text = _ESCAPE.sub(lambda treffer: chr(int(treffer[1], 16)), text)
    return re.sub(r"[\W_]+", "", unicodedata.normalize("NFKD", text.casefold()))


def _schriften(text: str) -> set[str]:
    return {unicodedata.name(z, "").partition(" ")[0] for z in set(text) if z.isalpha()}


def _kennzeichen(feld: str, text: str) -> list[str]:
    """What a source of this id or address would have to hold."""
    if adresse := _ADRESSE.fullmatch(text):
        return [adresse[1]]
    return _NUMMER.findall(text) if _KENNUNGSFELD.search(feld) or _KENNUNG.fullmatch(text) else []


def _ist_name(feld: str, text: str) -> bool:
    if _FREIES_FELD.search(feld) or re.search(r"\d|^(?:True|False|None)$", text):
        return False
    return text.istitle()


class _Wissen(Struct, frozen=True):
    """What the model had seen when it made a call."""

    alles: str  # as `_schlicht` gives it
    fragen: str

    def ergibt(self, feld: str, text: str) -> bool:
        if kennzeichen := _kennzeichen(feld, text):
            return any(_schlicht(eines) in self.alles for eines in kennzeichen)
        return (
            any(_schlicht(wort)[:_STAMM] in self.alles for wort in _WORT.findall(text))
            # Any name may lead to another: Köln to Cologne, Atlanta to Georgia.
            or not all(wort.islower() for wort in _SATZWORT.findall(self.fragen))
            or not _schriften(self.fragen) <= _schriften(text)
        )


def _wissen(runde: BeurteilteRunde, aufruf: Aufruf, feld: str) -> _Wissen | None:
    """Up to the first step that passes this value, since a result may echo it."""
    texte: list[str] = []
    for schritt, beurteilt in zip(runde.schritte, runde.antworten, strict=True):
        texte += (schritt.auftakt, *schritt.fragen, *(e.text for e in schritt.mitgebracht))
        if beurteilt.antwort.anbieteraufrufe:
            return None
        if any(aufruf.arguments[feld] in v.aufruf.arguments.values() for v in schritt.versuche):
            break
        texte += (versuch.ergebnis.text for versuch in schritt.versuche if versuch.ergebnis)
    # A later line may lack its history, which the steps then have.
    if not (anfang := was_gesagt_wurde(runde.antworten[0].zeile.anfrage)):
        return None
    texte += (anfang, als_text(beurteilt.zeile.anfrage.werte()))
    if werkzeuge := beurteilt.anfrage.werkzeuge:
        texte.append(als_text(werkzeuge.funktionen))
    return _Wissen(_schlicht(" ".join(texte)), "\n".join(runde.fragen))


def _ungefragte(probe: Probe) -> Iterator[tuple[Aufruf, str]]:
    """The arguments that nothing expected, by their call and name."""
    for soll, aufruf in probe.paare:
        if aufruf and (not soll or passt(soll.name, aufruf.name)):
            erwartet = je_argument(soll) if soll else {}
            if erwartet is not None:
                yield from ((aufruf, name) for name in aufruf.arguments if name not in erwartet)


def _erfundene(lage: Lage, probe: Probe) -> dict[str, Any]:
    fragliche = [
        (aufruf, feld, text)
        for aufruf, feld in _ungefragte(probe)
        if type(aufruf.arguments[feld]) in (str, int)
        if _kennzeichen(feld, text := str(aufruf.arguments[feld])) or _ist_name(feld, text)
    ]
    if not fragliche:
        return {}
    runde = lage.lauf.runde(probe.beurteilt.zeile.fall, probe.beurteilt.zeile.runde)
    return {
        f"{aufruf.name}.{feld}": aufruf.arguments[feld]
        for aufruf, feld, text in fragliche[:_WERTE_JE_RUNDE]
        if (wissen := _wissen(runde, aufruf, feld)) and not wissen.ergibt(feld, text)
    }


def zu_erfundenen(lage: Lage) -> Iterator[Rat]:
    mit_fremdem = mit_mangel(lage.gescheitert, "zuviel")
    runden = lage.gescheitert.filter(ist(Befund.AUFRUF_ZUVIEL) | mit_fremdem)
    if runden.is_empty():
        return
    leistbare = _MAX_ZUEGE * lage.lauf.runden.height // lage.lauf.antworten.height
    proben = list(lage.proben(runden, min(MAX_PROBEN, max(leistbare, PROBEN_JE_MANGEL))))
    if not (funde := {p.position: werte for p in proben if (werte := _erfundene(lage, p))}):
        return
    anzahl = round(len(funde) * runden.height / len(proben))
    ((ort, _),) = Counter(ort for werte in funde.values() for ort in werte).most_common(1)
    position = next(position for position, werte in funde.items() if ort in werte)
    geschaetzt = len(proben) < runden.height
    yield Rat(
        "erfunden",
        werte={"ort": ort, "geschaetzt": geschaetzt},
        anzahl=anzahl,
        anteil=lage.anteil(anzahl),
        fall=lage.fall_bei(position),
        probe=f"{ort}: {werttext(funde[position][ort])}",
        faelle=None if geschaetzt else runden["fall"].filter(runden["position"].is_in(list(funde))),
    )
