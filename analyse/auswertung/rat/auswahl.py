"""Advice on what the model chooses: words or a call, and which tool."""

import re
from collections.abc import Iterator

import polars as pl
from msgspec.structs import replace

from analyse.auswertung.maengel import runden_je_mangel
from analyse.auswertung.rat.ergebnis import PROBEN_JE_MANGEL, Lage, Rat, stichprobe
from analyse.begriffe import Befund, Hinweis, Mangel
from analyse.laeufe.tabellen import BEANTWORTET, hat, ist, zaehle
from analyse.urteil.beurteilung import BeurteilteZeile

# A schema does not say whether a tool only reads. Its name mostly does.
_LESEND = re.compile(
    r"\b(?:get|list|search|find|look ?up|query|read|fetch|check(?! in\b| out\b)|show|describe"
    r"|retrieve|such|lies|lese|zeige|hole|pruefe)e?\b"
)
_SCHREIBEND = re.compile(r"\b(?:add|create|update|set|mark|save|send|replace|remove|delete)\b")
_WORT = re.compile(r"[A-Z]?[a-z]{3,}")
_STAMM = 4
_IN_WORTEN = ~pl.col("ruft_auf") & (
    ist(Befund.GELUNGEN, Befund.FALSCHE_WORTE, Befund.AUFRUF_FEHLT) | (pl.col("schnitt") == "worte")
)
_UNGEFRAGT = pl.col("soll_worte").fill_null(False) & ist(Befund.AUFRUF_ZUVIEL)
_IM_GESPRAECH = pl.col("soll_worte").is_null()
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


def _liest(werkzeug: str) -> bool:
    worte = " ".join(re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])", werkzeug)).lower()
    return bool(_LESEND.search(worte) and not _SCHREIBEND.search(worte))


def _staemme(*namen: str) -> set[str]:
    return {wort.lower()[:_STAMM] for name in namen for wort in _WORT.findall(name)}


def _ist_nachschlag(beurteilt: BeurteilteZeile, gerufen: str, erwartet: str) -> bool:
    """It reads, and either lists all there is, or is about what the due call would change."""
    if not _liest(gerufen):
        return False
    if any(aufruf.name == gerufen and not aufruf.arguments for aufruf in beurteilt.urteil.ist):
        return True
    werkzeuge = beurteilt.anfrage.werkzeuge
    felder = werkzeuge.schema(erwartet).get("properties") if werkzeuge else None
    gegenstand = _staemme(erwartet, *(felder if isinstance(felder, dict) else ()))
    return not _liest(erwartet) and not gegenstand.isdisjoint(_staemme(gerufen))


def _zum_mangel(lage: Lage, mangel: Mangel, runden: pl.DataFrame) -> Rat | None:
    erwartet, gerufen = mangel.werkzeug, mangel.detail or mangel.werkzeug
    beurteilt = lage.lauf.beurteile_bei(runden["position"][0])
    im_gespraech = zaehle(runden, _IM_GESPRAECH) == runden.height
    werte: dict[str, str | float] = {"gerufen": gerufen, "erwartet": erwartet, "ganz": im_gespraech}
    if mangel.art == "unerwartet":
        if not _liest(gerufen):
            return None
        rat = Rat("nachschlagen", "ungefragt", werte)
    elif (im_gespraech and _liest(gerufen)) or _ist_nachschlag(beurteilt, gerufen, erwartet):
        rat = Rat("nachschlagen", "stattdessen", werte)
    else:
        rat = Rat("verwechselt", werte=werte)
    angebot, hinweise = beurteilt.anfrage.werkzeuge, beurteilt.urteil.hinweise
    if angebot and Hinweis.UNBEKANNTES_WERKZEUG in hinweise and gerufen not in angebot.funktionen:
        return replace(rat, abart="unbekannt")
    return rat


def _zu_ausgelassenen(lage: Lage, hoechstens: int) -> Iterator[Rat]:
    """Calls that are missing from a whole conversation, or beside others."""
    runden = lage.gescheitert.filter(ist(Befund.AUFRUF_FEHLT))
    ganze, arten = runden.filter(_IM_GESPRAECH), ["nicht_aufgerufen"]
    for mangel, betroffene in runden_je_mangel(ganze, arten, hoechstens):
        proben = lage.lauf.runden_bei(stichprobe(betroffene, PROBEN_JE_MANGEL)["position"])
        nie = all(a.versuch.name != mangel.werkzeug for runde in proben for a in runde.gezaehlte)
        rat = Rat("ausgelassen", "im_gespraech", {"werkzeug": mangel.werkzeug, "nie": nie})
        yield lage.belege(rat, betroffene)
    # Stopping short is one fault, whichever tools it hits.
    runden = runden.filter(~_IM_GESPRAECH, "ruft_auf")
    for mangel, betroffene in runden_je_mangel(runden, arten, 1):
        ist_aufrufe = lage.lauf.beurteile_bei(betroffene["position"][0]).urteil.ist
        nie = betroffene.height == runden.height and all(
            aufruf.name != mangel.werkzeug for aufruf in ist_aufrufe
        )
        werte: dict[str, str | float] = {"werkzeug": mangel.werkzeug, "nie": nie}
        yield lage.belege(Rat("ausgelassen", "neben_anderen", werte), runden)


def zur_auswahl(lage: Lage, hoechstens: int) -> Iterator[Rat]:
    if lage.gescheitert.is_empty():
        return
    yield from _zu_ungefragten(lage)
    yield from _zu_ausgebliebenen(lage)
    yield from _zu_ausgelassenen(lage, hoechstens)
    runden = lage.gescheitert.filter(~_UNGEFRAGT)
    # Where a conversation has too many calls or too few, those left over are paired by chance.
    getauscht = runden.filter(~_IM_GESPRAECH | ist(Befund.FALSCHES_WERKZEUG))
    for art, alle in (("verwechselt", getauscht), ("unerwartet", runden)):
        for mangel, betroffene in runden_je_mangel(alle, [art], hoechstens):
            if rat := _zum_mangel(lage, mangel, betroffene):
                yield lage.belege(rat, betroffene)
