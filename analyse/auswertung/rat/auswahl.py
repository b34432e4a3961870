"""Advice on what the model chooses: words or a call, and which tool."""

import re
from collections.abc import Iterator

import polars as pl

from analyse.auswertung.maengel import runden_je_mangel
from analyse.auswertung.rat.ergebnis import Lage, Rat, in_runden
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
    beobachtung = f"Calls a tool in {runden.height:,} of {alle:,} answers that should be words."
    ursache = "The model reaches for a tool even where none fits or a value is missing."
    versuch = (
        "Say in the system prompt when to answer or ask back instead of calling, with an example "
        "of each."
    )
    # An answer to a tool's result is no refusal.
    if not zaehle(antworten, _IN_WORTEN & (pl.col("zug") == 0)):
        beobachtung = (
            f"Never declines or asks back: calls a tool unasked {in_runden(runden.height)}."
        )
        versuch += " Check that `tool_choice` does not force a call."
    yield lage.belege(Rat("keine_worte", beobachtung, ursache, versuch), runden)


def _zu_ausgebliebenen(lage: Lage) -> Iterator[Rat]:
    if (runden := lage.gescheitert.filter(_OHNE_AUFRUF)).is_empty():
        return
    antworten = lage.lauf.antworten
    alle = zaehle(antworten, ~pl.col("soll_worte").fill_null(True) & BEANTWORTET)
    beobachtung = f"Gives no call in {runden.height:,} of {alle:,} answers that should have one."
    if zaehle(antworten, pl.col("dialekt").is_not_null() | pl.col("ruft_auf")):
        ursache = "The model does not see that a tool fits, or asks back needlessly."
        versuch = "Say in each tool's description when to use it, in the words that users choose."
    else:
        wie_oft = in_runden(runden.height)
        beobachtung = f"Always answers in words, if at all: misses a call {wie_oft}."
        ursache = "The tools may not reach the model: some chat templates drop them."
        versuch = "Check the server's chat template, or put the tools into the prompt."
    yield lage.belege(Rat("nur_worte", beobachtung, ursache, versuch), runden)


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


def _zum_nachschlagen(nachschlag: str, wo: str, anzahl: int) -> Rat:
    return Rat(
        "nachschlagen",
        f"Looks up with {nachschlag} {wo}, {in_runden(anzahl)}.",
        "The model may want its result before the real call.",
        f"If that is fine, expect `soll_gesamt` and pass --frei {nachschlag}. If not, say in "
        "the descriptions that no lookup is needed.",
    )


def _zum_mangel(lage: Lage, mangel: Mangel, runden: pl.DataFrame) -> Rat | None:
    erwartet, gerufen = mangel.werkzeug, mangel.detail or mangel.werkzeug
    if mangel.art == "unerwartet":
        liest = _LIEST.search(gerufen)
        return _zum_nachschlagen(gerufen, "unasked", runden.height) if liest else None
    if _ist_nachschlag(lage.lauf.beurteile_bei(runden["position"][0]), gerufen, erwartet):
        return _zum_nachschlagen(gerufen, f"where {erwartet} is due", runden.height)
    return Rat(
        "verwechselt",
        f"Calls {gerufen} in place of {erwartet}, {in_runden(runden.height)}.",
        "Their names or descriptions do not tell the two apart.",
        f"Say in the description of {gerufen} what it is not for, and name {erwartet} there.",
    )


def _zu_ausgelassenen(lage: Lage, hoechstens: int) -> Iterator[Rat]:
    """Calls that are missing beside others, or from a whole conversation."""
    runden = lage.gescheitert.filter(ist(Befund.AUFRUF_FEHLT), _NEBEN_ANDEREN | _IM_GESPRAECH)
    for mangel, betroffene in runden_je_mangel(runden, ["nicht_aufgerufen"], hoechstens):
        ursache = "The model, or its chat template, stops short of the calls that are due at once."
        versuch = (
            "Say that one answer may hold several calls, and check `parallel_tool_calls`. If "
            "one after the other is fine, expect `soll_gesamt`."
        )
        if 2 * zaehle(betroffene, _IM_GESPRAECH) > betroffene.height:
            ursache = "The model ends the conversation early, or gives up after a failed call."
            versuch = (
                "See in `analyse zeige` where it stops. Let a tool's error say what to do next, "
                "and name the steps in the system prompt."
            )
        beobachtung = f"Does not get to {mangel.werkzeug}, {in_runden(betroffene.height)}."
        yield lage.belege(Rat("ausgelassen", beobachtung, ursache, versuch), betroffene)


def zur_auswahl(lage: Lage, hoechstens: int) -> Iterator[Rat]:
    yield from _zu_ungefragten(lage)
    yield from _zu_ausgebliebenen(lage)
    yield from _zu_ausgelassenen(lage, hoechstens)
    runden = lage.gescheitert.filter(~_UNGEFRAGT)
    for art in ("verwechselt", "unerwartet"):
        for mangel, betroffene in runden_je_mangel(runden, [art], hoechstens):
            if rat := _zum_mangel(lage, mangel, betroffene):
                yield lage.belege(rat, betroffene)
