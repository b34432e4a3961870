"""Advice on how the model is run: the token limit, the server's parser, errors and latency."""

import shlex
from collections.abc import Iterator

import polars as pl
from msgspec import Struct
from msgspec.structs import replace

from analyse.auswertung.rat.ergebnis import Lage, Rat
from analyse.auswertung.schnitte import Schnitte
from analyse.begriffe import Befund, Hinweis
from analyse.laeufe.lauf import Lauf
from analyse.laeufe.tabellen import BEANTWORTET, GELUNGEN, GESCHNITTEN, hat, ist, zaehle

VOR_BEFEHL = " This sends only those requests again:"
_VORSCHLAG_AB = 2048
_MIN_FUER_KALTSTART = 5
_MIN_KALTSTART_S = 0.1  # less than this is a new connection, not a model that loads
_NOCH_ZU_RETTEN = GESCHNITTEN & ~hat(Hinweis.SCHON_FALSCH)


class _Regel(Struct, frozen=True):
    """Advice on the answers that meet a condition. `auch_gelungene`: a success is in doubt too."""

    art: str
    bedingung: pl.Expr
    beobachtung: str
    ursache: str
    versuch: str
    auch_gelungene: bool = False


_REGELN = (
    _Regel(
        "unbekanntes_format",
        hat(Hinweis.UNBEKANNTES_FORMAT),
        "Answers judged as words that look like a call",
        "The model writes calls in a format that is not known here, so these verdicts may be "
        "wrong, refusals included.",
        "Read them with --parser DATEI.py:FUNKTION.",
        auch_gelungene=True,
    ),
    _Regel(
        "nur_im_text",
        hat(Hinweis.NUR_IM_TEXT) & GELUNGEN,
        "Correct calls that arrived only as text",
        "The server's parser does not know this model's format. They count as successes here, "
        "but an application would see no call.",
        "Set the server's tool-call parser or chat template for this model.",
        auch_gelungene=True,
    ),
    _Regel(
        "aufruf_im_denken",
        hat(Hinweis.AUFRUF_IM_DENKEN),
        "Answers that left a complete call inside their reasoning",
        "The model never closed its reasoning, or the server's reasoning parser kept the call.",
        "Check the chat template and reasoning parser, or switch thinking off.",
    ),
    _Regel(
        "formatfehler",
        ist(Befund.FORMATFEHLER),
        "Answers with a call that is unreadable, and not for lack of tokens",
        "The model does not keep to the syntax of a call.",
        "Turn on constrained decoding, or check that the chat template is this model's.",
    ),
    _Regel(
        "schema_verletzt",
        hat(Hinweis.SCHEMA_VERLETZT) & ~GESCHNITTEN,
        "Answers with arguments that violate the tool's schema",
        "Nothing holds the model to the schema's types and required arguments.",
        "Turn on strict or constrained decoding, or put an example into the description.",
    ),
    _Regel(
        "anfragefehler",
        ist(Befund.ANFRAGEFEHLER),
        "Requests that got no answer",
        "The server or the connection failed, not the model. They still lower the rate.",
        "List them with --befund anfragefehler, and record them again.",
    ),
)


def _selbst_gesendet(lauf: Lauf) -> bool:
    """Whether `lauf` or `wiederhole` made it. Only those have --aufwaermen and --fortsetzen."""
    return "parallel" in lauf.erste.kopf.felder


def _erste(lauf: Lauf, bedingung: pl.Expr) -> int:
    return int(lauf.antworten.select(pl.col("position").filter(bedingung).first()).item())


def _nach_regel(lage: Lage, regel: _Regel) -> Iterator[Rat]:
    lauf = lage.lauf
    if not (anzahl := zaehle(lauf.antworten, regel.bedingung)):
        return
    if regel.auch_gelungene:
        betroffene = lauf.antworten.select("fall", "runde", "befund", "hinweise", "mit_soll")
        runden = betroffene.filter(regel.bedingung, "mit_soll").n_unique(["fall", "runde"])
    else:
        runden = zaehle(lage.gescheitert, regel.bedingung)
    position, versuch = _erste(lauf, regel.bedingung), regel.versuch
    if regel.art == "anfragefehler" and _selbst_gesendet(lauf):
        versuch = f"{versuch.removesuffix('.')} with --fortsetzen."
    rat = Rat(
        regel.art,
        f"{regel.beobachtung}: {anzahl}.",
        regel.ursache,
        versuch,
        anzahl=anzahl,
        anteil=lage.anteil(runden),
        fall=lage.fall_bei(position),
    )
    if rat.ist_zweifel:
        rat = replace(rat, probe=lauf.beurteile_bei(position).lesung.verdacht)
    yield rat


def _befehl(lauf: Lauf, schnitte: Schnitte) -> str | None:
    if not zaehle(lauf.antworten, _NOCH_ZU_RETTEN & pl.col("mit_anfrage")):
        return None
    grenze = max([_VORSCHLAG_AB, *(4 * grenze for grenze in schnitte.tokengrenzen)])
    ohne = " --ohne-schon-falsche" if schnitte.schon_falsch else ""
    return (
        f"aufnahme wiederhole {shlex.quote(lauf.angabe)} --nur abgeschnitten "
        f"--max-tokens {grenze}{ohne} --url URL -o nachgeholt.jsonl"
    )


def _zum_limit(lage: Lage, schnitte: Schnitte) -> Rat:
    lauf, offene = lage.lauf, schnitte.zu_gewinnen
    beobachtung = f"Answers cut at the token limit: {schnitte.anzahl}."
    if schnitte.schon_falsch:
        beobachtung += f" A higher limit can win {f'at most {offene}' if offene else 'none'}."
    befehl = _befehl(lauf, schnitte)
    if not offene:
        ursache = "The model goes wrong before it runs out of tokens."
        versuch = "Mend that first; `analyse zeige` shows where each went wrong."
    elif 2 * schnitte.orte.get("denken", 0) > schnitte.anzahl:
        ursache = "Reasoning uses up the tokens before a call is written."
        versuch = "Raise the limit or shorten the reasoning."
    else:
        ursache = "The limit is too low for these answers, or the model runs on without stopping."
        versuch = "Raise the limit."
    return Rat(
        "abgeschnitten",
        beobachtung,
        ursache,
        versuch + (VOR_BEFEHL if befehl else ""),
        befehl,
        schnitte.anzahl,
        lage.anteil(zaehle(lage.gescheitert, _NOCH_ZU_RETTEN)),
        lage.fall_bei(_erste(lauf, _NOCH_ZU_RETTEN if offene else GESCHNITTEN)),
    )


def _zur_schnittdauer(lauf: Lauf, limit: Rat) -> Iterator[Rat]:
    dauer = pl.col("dauer_s")
    geschnitten, fertig = lauf.antworten.select(
        a=dauer.filter(GESCHNITTEN).median(), b=dauer.filter(BEANTWORTET & ~GESCHNITTEN).median()
    ).row(0)
    if geschnitten is None:
        return
    vergleich = "" if fertig is None else f", finished ones {fertig:.2f} s"
    yield replace(
        limit,
        art="schnitt_latenz",
        beobachtung=f"Truncated answers took a median of {geschnitten:.2f} s{vergleich}.",
        ursache="A truncated answer only looks fast: it was stopped before it was done."
        if fertig is not None and geschnitten < fertig
        else "They ran up to the limit, and with a higher one they will take longer still.",
        versuch="Judge latency after raising the limit.",
        befehl=None,
        anteil=None,
    )


def _zum_kaltstart(lage: Lage) -> Iterator[Rat]:
    gemessen = BEANTWORTET & pl.col("dauer_s").is_not_null()
    zeiten = lage.lauf.antworten.select(pl.col("dauer_s").filter(gemessen))
    if zeiten.height < _MIN_FUER_KALTSTART:
        return
    rest = pl.first().slice(1)
    erste, median, p95 = zeiten.select(
        a=pl.first().first(), b=rest.median(), c=rest.quantile(0.95, "linear")
    ).row(0)
    if erste > max(2 * median, p95, median + _MIN_KALTSTART_S):
        yield Rat(
            "kaltstart",
            f"The first request was slow: {erste:.2f} s, against a median of {median:.2f} s.",
            "The model was still loading, or the prompt cache was cold.",
            "Record with --aufwaermen 1."
            if _selbst_gesendet(lage.lauf)
            else "Send the server one request before the recording starts.",
            anzahl=1,
            fall=lage.fall_bei(_erste(lage.lauf, gemessen)),
        )


def zum_betrieb(lage: Lage, schnitte: Schnitte) -> Iterator[Rat]:
    if schnitte.anzahl:
        yield (limit := _zum_limit(lage, schnitte))
        yield from _zur_schnittdauer(lage.lauf, limit)
    for regel in _REGELN:
        yield from _nach_regel(lage, regel)
    yield from _zum_kaltstart(lage)
