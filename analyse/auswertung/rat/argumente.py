"""Advice on arguments. The tables hold no values, so some of the failed rounds are read again."""

from collections import Counter
from collections.abc import Iterator
from typing import Any

import polars as pl
from msgspec import UNSET, Struct
from msgspec.structs import replace

from analyse.auswertung.maengel import runden_je_mangel
from analyse.auswertung.rat.ergebnis import Lage, Rat, in_runden
from analyse.auswertung.rat.werte import Abweichung, abweichung, ist_erfunden, wortstaemme
from analyse.begriffe import Aufruf, Befund, Mangel
from analyse.erwartung.aufrufpaare import Paar, je_argument
from analyse.erwartung.matcher import passt
from analyse.erwartung.wertdiff import pfeil, werttext
from analyse.laeufe.lauf import Lauf
from analyse.laeufe.tabellen import ist
from analyse.schnittstellen.lesen.anfrage import was_gesagt_wurde
from analyse.urteil.beurteilung import BeurteilteZeile

MAX_PROBEN = 200
_PROBEN_JE_ARGUMENT = 20


class _Wortlaut(Struct, frozen=True):
    wie: str
    ursache: str
    versuch: str


_WORTLAUTE: dict[Abweichung | str, _Wortlaut] = {
    Abweichung.TYP: _Wortlaut(
        "has the wrong type",
        "The value is right, but its JSON type is not.",
        "Turn on constrained decoding, or show a value of the right type in its description.",
    ),
    Abweichung.SCHREIBUNG: _Wortlaut(
        "differs only in letter case",
        "The model does not know which spelling is wanted.",
        "List the values as an `enum`. If case does not matter, expect them as `$text`.",
    ),
    Abweichung.FORMAT: _Wortlaut(
        "has the right content in another format",
        "The model does not know which format is wanted.",
        "Give the format and an example in its description.",
    ),
    Abweichung.WERT: _Wortlaut(
        "has another value",
        "The model misreads the question, or what the argument means.",
        "Say in its description what belongs there and in which unit, with an example.",
    ),
    "fehlt": _Wortlaut(
        "is left out",
        "The model takes it for optional.",
        "Make it `required`, or say in its description when it must be given.",
    ),
    "zuviel": _Wortlaut(
        "is given unasked",
        "The model fills in what it could leave out.",
        "Say in its description when to leave it out. If it does no harm, expect it as "
        "`$optional` or pass --ignoriere.",
    ),
}


class _Probe(Struct, frozen=True):
    """A failed round, with its calls that did not match."""

    position: int
    beurteilt: BeurteilteZeile
    paare: list[Paar]


def _proben(lauf: Lauf, runden: pl.DataFrame, hoechstens: int) -> Iterator[_Probe]:
    """Evenly spread over the rounds."""
    positionen = runden["position"].gather_every(-(-runden.height // hoechstens)).to_list()
    verlaeufe = lauf.verlauf_je_position(positionen)
    for position in positionen:
        beurteilt = lauf.beurteile_bei(position)
        abgleich = verlaeufe[position].runde.abgleich if position in verlaeufe else None
        yield _Probe(position, beurteilt, (abgleich or beurteilt.variante).rest())


class _Werte(Struct, frozen=True):
    position: int
    soll: Any
    ist: Any


def _werte(probe: _Probe, mangel: Mangel) -> Iterator[_Werte]:
    name = mangel.detail or ""
    for soll, aufruf in probe.paare:
        if soll and aufruf and aufruf.name == mangel.werkzeug and passt(soll.name, aufruf.name):
            erwartet = (je_argument(soll) or {}).get(name, UNSET)
            gegeben = aufruf.arguments.get(name, UNSET)
            art = "zuviel" if erwartet is UNSET else "fehlt" if gegeben is UNSET else "falsch"
            if art == mangel.art and not passt(erwartet, gegeben):
                yield _Werte(probe.position, erwartet, gegeben)


def _zum_argument(lage: Lage, mangel: Mangel, runden: pl.DataFrame) -> Iterator[Rat]:
    je_art: dict[Abweichung | str, list[_Werte]] = {}
    for probe in _proben(lage.lauf, runden, _PROBEN_JE_ARGUMENT):
        for werte in _werte(probe, mangel):
            art = abweichung(werte.soll, werte.ist) if mangel.art == "falsch" else mangel.art
            je_art.setdefault(art, []).append(werte)
    if not je_art:
        return
    art = max(je_art, key=lambda art: len(je_art[art]))
    wortlaut, beispiel = _WORTLAUTE[art], je_art[art][0]
    ort, wie_oft = f"{mangel.werkzeug}.{mangel.detail}", in_runden(runden.height)
    beobachtung = f"{ort} {wortlaut.wie}, {wie_oft}."
    if len(je_art) > 1:
        beobachtung = f"{ort} is wrong {wie_oft}. Most often it {wortlaut.wie}."
    rat = lage.belege(Rat("argument", beobachtung, wortlaut.ursache, wortlaut.versuch), runden)
    probe_als_text = f"{ort}: {pfeil(beispiel.soll, beispiel.ist)}"
    yield replace(rat, fall=lage.fall_bei(beispiel.position), probe=probe_als_text)


def _ungefragte(probe: _Probe) -> Iterator[Aufruf]:
    """Of each call, the arguments that nothing expected."""
    for soll, aufruf in probe.paare:
        if aufruf and not soll:
            yield aufruf
        elif aufruf and soll and passt(soll.name, aufruf.name):
            erwartet = je_argument(soll)
            fremde = [n for n in aufruf.arguments if erwartet is not None and n not in erwartet]
            yield Aufruf(aufruf.name, {name: aufruf.arguments[name] for name in fremde})


def _erfundene(probe: _Probe) -> dict[str, Any]:
    if not (gesagt := was_gesagt_wurde(probe.beurteilt.zeile.anfrage)):
        return {}
    bekannte = wortstaemme(gesagt)
    return {
        f"{aufruf.name}.{name}": wert
        for aufruf in _ungefragte(probe)
        for name, wert in aufruf.arguments.items()
        if ist_erfunden(wert, bekannte)
    }


def _zu_erfundenen(lage: Lage) -> Iterator[Rat]:
    mit_fremdem = pl.col("maengel").cast(pl.String).str.contains('"zuviel"', literal=True)
    runden = lage.gescheitert.filter(ist(Befund.AUFRUF_ZUVIEL) | mit_fremdem)
    proben = list(_proben(lage.lauf, runden, MAX_PROBEN)) if runden.height else []
    if not (funde := {p.position: werte for p in proben if (werte := _erfundene(p))}):
        return
    anzahl = round(len(funde) * runden.height / len(proben))
    wie_oft = in_runden(anzahl, geschaetzt=len(proben) < runden.height)
    ((ort, _),) = Counter(ort for werte in funde.values() for ort in werte).most_common(1)
    position = next(position for position, werte in funde.items() if ort in werte)
    yield Rat(
        "erfunden",
        f"Invents a value that is not written in the question, {wie_oft}, most often for {ort}.",
        "The model fills an argument rather than ask for it or leave it out.",
        "Tell it never to guess and to ask for what is missing. Take example values out of the "
        "descriptions, and require only what is needed.",
        anzahl=anzahl,
        anteil=lage.anteil(anzahl),
        fall=lage.fall_bei(position),
        probe=f"{ort}: {werttext(funde[position][ort])}",
    )


def zu_argumenten(lage: Lage, hoechstens: int) -> Iterator[Rat]:
    yield from _zu_erfundenen(lage)
    arten = ["falsch", "fehlt", "zuviel"]
    for mangel, runden in runden_je_mangel(lage.gescheitert, arten, hoechstens):
        yield from _zum_argument(lage, mangel, runden)
