"""Advice: what was observed, its likely cause, and what to try."""

import shlex
from collections.abc import Iterator

import polars as pl
from msgspec import Struct

from analyse.auswertung.schnitte import Schnitte
from analyse.begriffe import Befund, Hinweis
from analyse.laeufe.lauf import Lauf
from analyse.laeufe.tabellen import BEANTWORTET, GELUNGEN, GESCHNITTEN, hat, ist, zaehle

VOR_BEFEHL = " This sends only the cut requests again:"
_VORSCHLAG_AB = 2048
_MIN_FUER_KALTSTART = 5


class Rat(Struct, frozen=True):
    art: str
    beobachtung: str
    ursache: str
    versuch: str
    befehl: str | None = None


_NACH_ANZAHL = {
    "nur_im_text": (
        hat(Hinweis.NUR_IM_TEXT) & GELUNGEN,
        "Correct calls that arrived only as text",
        "The server's parser does not know this model's format. They count as successes here, "
        "but an application would see no call.",
        "Set the server's tool-call parser or chat template for this model.",
    ),
    "aufruf_im_denken": (
        hat(Hinweis.AUFRUF_IM_DENKEN),
        "Answers that left a complete call inside their reasoning",
        "The model never closed its reasoning, or the server's reasoning parser kept the call.",
        "Check the chat template and reasoning parser, or switch thinking off.",
    ),
    "schema_verletzt": (
        hat(Hinweis.SCHEMA_VERLETZT) & ~GESCHNITTEN,
        "Answers with arguments that violate the tool's schema",
        "Nothing holds the model to the schema's types and required arguments.",
        "Turn on strict or constrained decoding, or put an example into the description.",
    ),
    "anfragefehler": (
        ist(Befund.ANFRAGEFEHLER),
        "Requests that got no answer",
        "The server or the connection failed, not the model. They still lower the rate.",
        "List them with --befund anfragefehler; record them again with --fortsetzen.",
    ),
}


def _befehl(lauf: Lauf, schnitte: Schnitte) -> str | None:
    if not zaehle(lauf.antworten, GESCHNITTEN & pl.col("mit_anfrage")):
        return None
    grenze = max([_VORSCHLAG_AB, *(4 * grenze for grenze in schnitte.tokengrenzen)])
    angabe = shlex.quote(lauf.angabe)
    return (
        f"aufnahme wiederhole {angabe} --nur abgeschnitten --max-tokens {grenze} "
        "--url URL -o nachgeholt.jsonl"
    )


def _zu_schnitten(lauf: Lauf, schnitte: Schnitte) -> Iterator[Rat]:
    if not schnitte.anzahl:
        return
    im_denken = 2 * schnitte.orte.get("denken", 0) > schnitte.anzahl
    befehl = _befehl(lauf, schnitte)
    yield Rat(
        "abgeschnitten",
        f"Answers cut at the token limit: {schnitte.anzahl}.",
        "Reasoning uses up the tokens before a call is written."
        if im_denken
        else "The limit is too low for these answers, or the model runs on without stopping.",
        "Raise the limit"
        + (" or shorten the reasoning." if im_denken else ".")
        + (VOR_BEFEHL if befehl else ""),
        befehl,
    )
    dauer = pl.col("dauer_s")
    geschnitten, fertig = lauf.antworten.select(
        a=dauer.filter(GESCHNITTEN).median(), b=dauer.filter(BEANTWORTET & ~GESCHNITTEN).median()
    ).row(0)
    if geschnitten is not None:
        vergleich = "" if fertig is None else f", finished ones {fertig:.2f} s"
        yield Rat(
            "schnitt_latenz",
            f"Truncated answers took a median of {geschnitten:.2f} s{vergleich}.",
            "A truncated answer only looks fast: it was stopped before it was done.",
            "Judge latency after raising the limit.",
        )


def _zum_kaltstart(lauf: Lauf) -> Iterator[Rat]:
    zeiten = lauf.antworten.select(pl.col("dauer_s").filter(BEANTWORTET).drop_nulls())
    if zeiten.height < _MIN_FUER_KALTSTART:
        return
    rest = pl.first().slice(1)
    erste, median, p95 = zeiten.select(
        a=pl.first().first(), b=rest.median(), c=rest.quantile(0.95, "linear")
    ).row(0)
    if erste > max(2 * median, p95):
        yield Rat(
            "kaltstart",
            f"The first request was slow: {erste:.2f} s, against a median of {median:.2f} s.",
            "The model was still loading, or the prompt cache was cold.",
            "Record with --aufwaermen 1.",
        )


def ratschlaege(lauf: Lauf, schnitte: Schnitte) -> list[Rat]:
    rat = list(_zu_schnitten(lauf, schnitte))
    for art, (bedingung, beobachtung, ursache, versuch) in _NACH_ANZAHL.items():
        if anzahl := zaehle(lauf.antworten, bedingung):
            rat.append(Rat(art, f"{beobachtung}: {anzahl}.", ursache, versuch))
    return [*rat, *_zum_kaltstart(lauf)]
