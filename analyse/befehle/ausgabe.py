"""A result on its way out: warnings to stderr, the rest to stdout or a file."""

import os
import re
import shutil
import sys
from collections.abc import Sequence
from pathlib import Path

from msgspec.structs import replace

from analyse.auswertung.bericht import Bericht
from analyse.auswertung.fallnamen import decknamen
from analyse.auswertung.fallzeilen import ERKLAERT_FUER_PROGRAMME, Umfang
from analyse.auswertung.seitendaten.seite import Seitendaten, seitendaten_zu
from analyse.auswertung.vergleich.ergebnis import Gegenueberstellung
from analyse.befehle.konsole import gib_aus, melde, melde_warnungen
from analyse.befehle.optionen import Berichtsoptionen
from analyse.begriffe import Befund
from analyse.darstellung.bloecke import Ansicht
from analyse.darstellung.formate import Ergebnis, setze
from analyse.darstellung.meldungen import in_worten
from analyse.darstellung.zeichen import als_ascii
from analyse.laeufe.angleichung import Laufpaar
from analyse.laeufe.auswahl import Auswahl
from analyse.laeufe.lauf import Lauf
from analyse.protokoll.ausgabedatei import schreibe_datei

_ERKLAERT_FUER_GRUPPEN = 40  # like cases are found by their diffs
_VERSCHWIEGEN = "A warning is left out, since it names an id that quotes a question."
_ENDUNGEN = {".html": "html", ".htm": "html", ".md": "markdown", ".json": "json", ".xml": "junit"}


def berichtsansicht(optionen: Berichtsoptionen) -> Ansicht:
    nach_endung = _ENDUNGEN.get(optionen.ziel.suffix.lower()) if optionen.ziel else None
    return Ansicht(optionen.format or nach_endung or "text", optionen.alle, optionen.ohne_inhalte)


def umfang(ansicht: Ansicht, befunde: Sequence[Befund] | None = None) -> Umfang:
    fuer_programme = ansicht.format in ("json", "junit") and not ansicht.alle
    erklaert = ERKLAERT_FUER_PROGRAMME if fuer_programme else ansicht.gezeigt
    erklaert = _ERKLAERT_FUER_GRUPPEN if ansicht.knapp else erklaert
    if ansicht.format == "junit":
        # Every case is a test. One that --befund left out would look as if it had not failed.
        return Umfang(erklaert, falltabelle=True)
    # The page explains every case from its rounds, and needs no diffs of the result.
    erklaert = 0 if ansicht.format == "html" else erklaert
    return Umfang(erklaert, befunde=befunde or (), rat_fuer_alle=ansicht.format == "json")


def mit_decknamen(ansicht: Ansicht, laeufe: Sequence[Lauf]) -> Ansicht:
    return replace(ansicht, decknamen=decknamen(laeufe)) if ansicht.ohne_inhalte else ansicht


def fuers_format(
    ergebnis: Bericht | Gegenueberstellung,
    laeufe: Sequence[Lauf],
    paare: Sequence[Laufpaar],
    auswahl: Auswahl,
    ansicht: Ansicht,
) -> Ergebnis | Seitendaten:
    """The page needs more of the runs than their result, while their loader is open."""
    if ansicht.format != "html":
        return ergebnis
    return seitendaten_zu(ergebnis, laeufe, paare, auswahl, ansicht.alle)


def _drucke(ergebnis: Ergebnis | Seitendaten, ansicht: Ansicht) -> None:
    if ansicht.format != "text" and hasattr(sys.stdout, "reconfigure"):
        sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace")
    if sys.stdout.isatty():
        farbe = not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"
        breite = min(max(shutil.get_terminal_size().columns, 40), 120)
        ansicht = replace(ansicht, breite=breite, farbe=farbe)
    stuecke = setze(ergebnis, ansicht)
    kann_unicode = ansicht.format != "text" or "utf" in (sys.stdout.encoding or "").lower()
    gib_aus(stuecke if kann_unicode else map(als_ascii, stuecke))


def _nennt(text: str, fall: str) -> bool:
    return fall in text and re.search(rf"(?<!\w){re.escape(fall)}(?!\w)", text) is not None


def liefere(
    ergebnis: Ergebnis | Seitendaten,
    ansicht: Ansicht,
    ziel: Path | None = None,
    ueberschreiben: bool = False,
) -> None:
    melde_warnungen(
        _VERSCHWIEGEN if any(_nennt(text, fall) for fall in ansicht.decknamen) else text
        for text in map(in_worten, ergebnis.warnungen)
    )
    if ziel is None:
        _drucke(ergebnis, ansicht)
        return
    stuecke = (stueck.encode(errors="backslashreplace") for stueck in setze(ergebnis, ansicht))
    schreibe_datei(ziel, stuecke, ueberschreiben, privat=False)
    melde(f"Wrote {ziel}.")
