"""Advice on arguments. The tables hold no values, so some of the failed rounds are read again."""

from collections import Counter
from collections.abc import Iterator
from typing import Any

import polars as pl
from msgspec import UNSET, Struct
from msgspec.structs import replace

from analyse.auswertung.maengel import mit_mangel, runden_je_mangel
from analyse.auswertung.rat.ergebnis import Lage, Rat
from analyse.auswertung.rat.werte import abweichung, ist_erfunden, wortstaemme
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


class _Probe(Struct, frozen=True):
    """A failed round, with its calls that did not match."""

    position: int
    beurteilt: BeurteilteZeile
    paare: list[Paar]


def _proben(lauf: Lauf, runden: pl.DataFrame, hoechstens: int) -> Iterator[_Probe]:
    """Evenly spread over the rounds."""
    positionen = runden["position"].gather_every(-(-runden.height // hoechstens)).to_list()
    ganze = lauf.runde_je_position(positionen)
    for position in positionen:
        beurteilt = lauf.beurteile_bei(position)
        abgleich = ganze[position].abgleich if position in ganze else None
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
    je_art: dict[str, list[_Werte]] = {}
    for probe in _proben(lage.lauf, runden, _PROBEN_JE_ARGUMENT):
        for werte in _werte(probe, mangel):
            art = abweichung(werte.soll, werte.ist) if mangel.art == "falsch" else mangel.art
            je_art.setdefault(art, []).append(werte)
    if not je_art:
        return
    art = max(je_art, key=lambda art: len(je_art[art]))
    ort, beispiel = f"{mangel.werkzeug}.{mangel.detail}", je_art[art][0]
    rat = lage.belege(Rat("argument", art, {"ort": ort, "gemischt": len(je_art) > 1}), runden)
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


def _gesagtes(lauf: Lauf, probe: _Probe) -> str | None:
    """Where its line lacks the history, its round's first line and the later steps have it."""
    zeile = probe.beurteilt.zeile
    if (gesagt := was_gesagt_wurde(zeile.anfrage)) or not zeile.zug:
        return gesagt
    runde = lauf.runde(zeile.fall, zeile.runde)
    bisher = [schritt for schritt in runde.schritte if schritt.zug <= zeile.zug]
    texte = (text for s in bisher for text in (*s.fragen, *(e.text for e in s.mitgebracht)))
    anfang = was_gesagt_wurde(runde.antworten[0].zeile.anfrage)
    return anfang and "\n".join([anfang, *texte])


def _erfundene(lauf: Lauf, probe: _Probe) -> dict[str, Any]:
    if not (gesagt := _gesagtes(lauf, probe)):
        return {}
    bekannte = wortstaemme(gesagt)
    return {
        f"{aufruf.name}.{name}": wert
        for aufruf in _ungefragte(probe)
        for name, wert in aufruf.arguments.items()
        if ist_erfunden(wert, bekannte)
    }


def _zu_erfundenen(lage: Lage) -> Iterator[Rat]:
    mit_fremdem = mit_mangel(lage.gescheitert, "zuviel")
    runden = lage.gescheitert.filter(ist(Befund.AUFRUF_ZUVIEL) | mit_fremdem)
    proben = list(_proben(lage.lauf, runden, MAX_PROBEN)) if runden.height else []
    if not (funde := {p.position: werte for p in proben if (werte := _erfundene(lage.lauf, p))}):
        return
    anzahl = round(len(funde) * runden.height / len(proben))
    ((ort, _),) = Counter(ort for werte in funde.values() for ort in werte).most_common(1)
    position = next(position for position, werte in funde.items() if ort in werte)
    yield Rat(
        "erfunden",
        werte={"ort": ort, "geschaetzt": len(proben) < runden.height},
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
