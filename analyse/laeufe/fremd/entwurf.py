"""One foreign answer as a line without credentials, and all that is needed to give it its place."""

from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from analyse.begriffe import Ende
from analyse.jsonwerte import pruefsumme, schreibe
from analyse.protokoll import felder
from analyse.protokoll.fallkennung import fallkennung
from analyse.protokoll.platzhalter import ANFANG
from analyse.protokoll.zeile import Zeile, lies_zeile
from analyse.schnittstellen.lesen.anfrage import ANSCHLUSSFELDER, gespraech, gespraech_in
from analyse.schnittstellen.lesen.spur import Spur, antwortmarke
from analyse.schnittstellen.lesen.verlauf import letzte_ergebnisse
from analyse.urteil.belege import antwort_von

ORTSFELDER = ("tag", "lauf", "fall", "runde", "zug")
_VORLAEUFIG = b'{"fall":"-",'


class Verlaufsmarken(Struct, frozen=True, gc=False, array_like=True):
    """Checksums: of its history and its answer, and of those of the step that it goes on from."""

    verlauf: int
    antwort: int | None  # None, if the request failed
    voriger_verlauf: int
    vorige_antwort: int | None
    erneut: bool
    # Call ids may repeat, so they only choose among steps that said the same.
    aufruf: str | None
    ergebnis_zu: str | None
    lose: bool  # a server holds its history and the log does not say so, which leaves only the id


class Platzangabe(Struct, frozen=True, gc=False, array_like=True):
    """With `marken`, `zug` only counts the turns in its history, and its round is to be found."""

    fall: str
    zug: int
    runde: int | None = None
    tag: str | None = None
    lauf: Any = None
    marken: Verlaufsmarken | None = None
    frage: int | None = None  # a checksum, where it has an id of its own
    ungeschwaerzt: str | None = None  # its id, had its questions kept their credentials; not stored


def _nach_verlauf(zeile: Zeile, erneut: bool) -> Platzangabe:
    antwort, koerper = antwort_von(zeile), zeile.anfrage.koerper
    verlauf = gespraech(koerper)
    spur = Spur(koerper)
    lose = zeile.anfrage.nachgebaut and not verlauf.fragen and ANSCHLUSSFELDER.isdisjoint(koerper)
    ergebnisse = letzte_ergebnisse(koerper) if lose or verlauf.zuege_seit_frage else []
    ergebnis_zu = min((ergebnis.id for ergebnis in ergebnisse if ergebnis.id), default=None)
    marken = Verlaufsmarken(
        spur.ganz.summe,
        None if antwort.ende is Ende.ABBRUCH else antwortmarke(antwort),
        spur.vor_letztem_zug().summe,
        spur.letzte_antwort() if verlauf.zuege_seit_frage else None,
        erneut,
        min((aufruf.id for aufruf in antwort.aufrufe if aufruf.id), default=None),
        ergebnis_zu,
        bool(lose and ergebnis_zu),
    )
    return Platzangabe(fallkennung(verlauf.fragen), verlauf.zuege_seit_frage, marken=marken)


def eigener_platz(werte: dict[str, Any], frage: int | None = None) -> Platzangabe:
    """Takes the fields that say so out of a line's."""
    tag, lauf, fall, runde, zug = (werte.pop(name, None) for name in ORTSFELDER)
    return Platzangabe(
        felder.text("fall", fall) or "",
        felder.ganzzahl("zug", zug) or 0,
        felder.ganzzahl("runde", runde),
        felder.text("tag", tag),
        lauf,
        frage=frage,
    )


def entwirf(werte: dict[str, Any], fund: Any) -> tuple[bytes, Platzangabe]:
    """The text lacks the fields of its place. Raises Zeilenfehler if it is unusable."""
    ort = {name: werte.pop(name) for name in ORTSFELDER if name in werte}
    angegeben = werte.pop("angegeben")
    text = schreibe(werte)
    zeile = lies_zeile(_VORLAEUFIG + text[1:])
    if angegeben:
        erste = zeile.anfrage.koerper and not ort["zug"] and not zeile.anfrage.aufgabe
        frage = pruefsumme(gespraech(zeile.anfrage.koerper).fragen) if erste else None
        return text, eigener_platz(ort, frage)
    if "faden" in werte.get("umfeld", ()):
        return text, eigener_platz(ort)
    platz, klar = _nach_verlauf(zeile, werte.get("versuche", 1) > 1), fund.werte.get("anfrage")
    if isinstance(klar, dict) and ANFANG.encode() in text:
        platz = replace(platz, ungeschwaerzt=fallkennung(gespraech_in(klar).fragen))
    return text, platz


def mit_platz(text: bytes, platz: dict[str, Any]) -> bytes:
    """Joined as text, so that the line is never decoded again."""
    vorn = {name: wert for name, wert in platz.items() if wert is not None}
    return b"%s,%s\n" % (schreibe(vorn)[:-1], text[1:])
