"""Blocks as one HTML file that needs no network and runs no script but its own."""

import base64
import hashlib
from collections.abc import Iterable, Sequence
from importlib.resources import files
from typing import Any

from analyse.auswertung.bericht import Bericht
from analyse.auswertung.einzelfall import Einzelheit
from analyse.auswertung.fallzeilen import Fallzeile, Stand
from analyse.auswertung.vergleich.ergebnis import Gegenueberstellung
from analyse.darstellung import achsen
from analyse.darstellung import wortlaut as w
from analyse.darstellung.bloecke import Ansicht, Block
from analyse.darstellung.einzelfall import ausgaben, eckdaten, kurze_gruende
from analyse.darstellung.histogramm import beschriftung
from analyse.darstellung.kurve import spanne
from analyse.darstellung.vergleich.faelle import LISTEN
from analyse.darstellung.zeichen import entschaerfe
from analyse.jsonwerte import schreibe

MAX_TEXT = 4000


def _kuerze(text: str, ganz: bool) -> str:
    """Start and end stay, since a cut or a call is usually at the end."""
    if ganz or len(text) <= MAX_TEXT:
        return entschaerfe(text)
    halb, fehlt = MAX_TEXT // 2, len(text) - MAX_TEXT
    return entschaerfe(
        f"{text[:halb]}\n[{fehlt:,} characters left out; see --alle]\n{text[-halb:]}"
    )


def _abschnitte(einzelheit: Einzelheit, ganz: bool) -> list[tuple[str, str]]:
    abschnitte = [(f"Round {einzelheit.runde}, step {einzelheit.zug}", eckdaten(einzelheit))]
    if gruende := kurze_gruende(einzelheit, ganz):
        abschnitte.append(("What is wrong (soll -> ist)", "\n".join(gruende)))
    if inhalt := einzelheit.inhalt:
        abschnitte += [("Question", inhalt.frage)] if inhalt.frage else []
        abschnitte += ((roh.titel, roh.text) for roh in ausgaben(inhalt))
    return [(titel, _kuerze(text, ganz)) for titel, text in abschnitte]


def _zelle(stand: Stand | None, einzelheit: Einzelheit | None, ganz: bool) -> list[Any] | None:
    if stand is None:
        return None
    abschnitte = _abschnitte(einzelheit, ganz) if einzelheit else None
    return [stand.befund, w.stand(stand), abschnitte]


def _falldaten(faelle: Sequence[Fallzeile], ansicht: Ansicht) -> str:
    ganz = ansicht.alle
    daten = [
        {
            "fall": entschaerfe(ansicht.name(fall.fall)),
            "stufe": entschaerfe(fall.stufe),
            "wechsel": [LISTEN[liste] for liste in dict.fromkeys(fall.wechsel)],
            "laeufe": [
                _zelle(*paar, ganz) for paar in zip(fall.staende, fall.einzelheiten, strict=True)
            ],
        }
        for fall in faelle
    ]
    # Without "<", nothing in the data can end its script element.
    return schreibe(daten).decode().replace("<", "\\u003c")


def _datei(name: str) -> str:
    return files(__package__).joinpath("seite", name).read_text(encoding="utf-8")


def als_html(
    ergebnis: Bericht | Gegenueberstellung, bloecke: Iterable[Block], ansicht: Ansicht
) -> str:
    import jinja2

    umgebung = jinja2.Environment(autoescape=True, trim_blocks=True, lstrip_blocks=True)
    umgebung.filters["entschaerfe"] = entschaerfe
    skript = _datei("faelle.js")
    return umgebung.from_string(_datei("seite.html")).render(
        bloecke=[(type(block).__name__, block) for block in bloecke],
        warnungen=ergebnis.warnungen,
        namen=[lauf.name for lauf in ergebnis.laeufe],
        falldaten=_falldaten(ergebnis.falltabelle, ansicht),
        stil=_datei("stil.css"),
        skript=skript,
        skripthash=base64.b64encode(hashlib.sha256(skript.encode()).digest()).decode(),
        beschriftung=beschriftung,
        achsen=achsen,
        spanne=spanne,
    )
