"""Advice on what the model chooses: words or a call, and which tool."""

import re
from collections.abc import Iterator

import polars as pl

from analyse.auswertung.maengel import runden_je_mangel
from analyse.auswertung.rat.ergebnis import Lage, Rat
from analyse.begriffe import Befund, Hinweis, Mangel
from analyse.laeufe.tabellen import BEANTWORTET, hat, ist, zaehle
from analyse.urteil.beurteilung import BeurteilteZeile

# A schema does not say whether a tool only reads. Its name mostly does.
_LIEST = re.compile(
    r"(?:^|[._-])(?:get|list|search|find|look_?up|query|read|fetch|check|show|describe|retrieve"
    r"|such|liste|lies|lese|finde|zeige|hole|pruefe)",
    re.IGNORECASE,
)
_WORT = re.compile(r"[A-Z]?[a-z]{3,}")
_STAMM = 4
_IN_WORTEN = ~pl.col("ruft_auf") & (
    ist(Befund.GELUNGEN, Befund.FALSCHE_WORTE, Befund.AUFRUF_FEHLT) | (pl.col("schnitt") == "worte")
)
_UNGEFRAGT = pl.col("soll_worte").fill_null(False) & ist(Befund.AUFRUF_ZUVIEL)
_IM_GESPRAECH = pl.col("soll_worte").is_null()
_NEBEN_ANDEREN = pl.col("ruft_auf")
_OHNE_AUFRUF = (
    ~pl.col("soll_worte").fill_null(True)
    & ~pl.col("ruft_auf")
    & ist(Befund.AUFRUF_FEHLT)
    # These have advice of their own.
    & ~hat(Hinweis.UNBEKANNTES_FORMAT)
    & ~hat(Hinweis.AUFRUF_IM_DENKEN)
)


def _zu_ungefragten(lage: Lage) -> Iterator[Rat]:
    if (runden := lage.gescheitert.filter(_UNGEFRAGT)).is_empty():
        return
    antworten, erwartet = lage.lauf.antworten, pl.col("soll_worte").fill_null(False)
    alle = zaehle(antworten, erwartet & BEANTWORTET)
    # An answer to a tool's result is no refusal.
    abart = "manchmal" if zaehle(antworten, _IN_WORTEN & (pl.col("zug") == 0)) else "immer"
    yield lage.belege(Rat("keine_worte", abart, {"alle": alle}), runden)


def _zu_ausgebliebenen(lage: Lage) -> Iterator[Rat]:
    if (runden := lage.gescheitert.filter(_OHNE_AUFRUF)).is_empty():
        return
    antworten = lage.lauf.antworten
    alle = zaehle(antworten, ~pl.col("soll_worte").fill_null(True) & BEANTWORTET)
    ruft_auf = zaehle(antworten, pl.col("dialekt").is_not_null() | pl.col("ruft_auf"))
    yield lage.belege(Rat("nur_worte", "manchmal" if ruft_auf else "immer", {"alle": alle}), runden)


def _staemme(*namen: str) -> set[str]:
    return {wort.lower()[:_STAMM] for name in namen for wort in _WORT.findall(name)}


def _ist_nachschlag(beurteilt: BeurteilteZeile, gerufen: str, erwartet: str) -> bool:
    """It reads, and either lists all there is, or is about what the due call would change."""
    if not _LIEST.search(gerufen):
        return False
    if any(aufruf.name == gerufen and not aufruf.arguments for aufruf in beurteilt.urteil.ist):
        return True
    werkzeuge = beurteilt.anfrage.werkzeuge
    felder = werkzeuge.schema(erwartet).get("properties") if werkzeuge else None
    gegenstand = _staemme(erwartet, *(felder if isinstance(felder, dict) else ()))
    return not _LIEST.search(erwartet) and not gegenstand.isdisjoint(_staemme(gerufen))


def _zum_mangel(lage: Lage, mangel: Mangel, runden: pl.DataFrame) -> Rat | None:
    erwartet, gerufen = mangel.werkzeug, mangel.detail or mangel.werkzeug
    werte: dict[str, str | float] = {"gerufen": gerufen, "erwartet": erwartet}
    if mangel.art == "unerwartet":
        return Rat("nachschlagen", "ungefragt", werte) if _LIEST.search(gerufen) else None
    if _ist_nachschlag(lage.lauf.beurteile_bei(runden["position"][0]), gerufen, erwartet):
        return Rat("nachschlagen", "stattdessen", werte)
    return Rat("verwechselt", werte=werte)


def _zu_ausgelassenen(lage: Lage, hoechstens: int) -> Iterator[Rat]:
    """Calls that are missing beside others, or from a whole conversation."""
    runden = lage.gescheitert.filter(ist(Befund.AUFRUF_FEHLT), _NEBEN_ANDEREN | _IM_GESPRAECH)
    for mangel, betroffene in runden_je_mangel(runden, ["nicht_aufgerufen"], hoechstens):
        im_gespraech = 2 * zaehle(betroffene, _IM_GESPRAECH) > betroffene.height
        abart = "im_gespraech" if im_gespraech else "neben_anderen"
        yield lage.belege(Rat("ausgelassen", abart, {"werkzeug": mangel.werkzeug}), betroffene)


def zur_auswahl(lage: Lage, hoechstens: int) -> Iterator[Rat]:
    yield from _zu_ungefragten(lage)
    yield from _zu_ausgebliebenen(lage)
    yield from _zu_ausgelassenen(lage, hoechstens)
    runden = lage.gescheitert.filter(~_UNGEFRAGT)
    for art in ("verwechselt", "unerwartet"):
        for mangel, betroffene in runden_je_mangel(runden, [art], hoechstens):
            if rat := _zum_mangel(lage, mangel, betroffene):
                yield lage.belege(rat, betroffene)
