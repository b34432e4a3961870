"""Advice on how the model is run: the token limit, the server's parser, errors and latency."""

import shlex
from collections.abc import Iterator

import polars as pl
from msgspec.structs import replace

from analyse.auswertung.rat.ergebnis import Lage, Rat
from analyse.auswertung.schnitte import Schnitte
from analyse.begriffe import Befund, Hinweis
from analyse.laeufe.lauf import Lauf
from analyse.laeufe.tabellen import BEANTWORTET, GELUNGEN, GESCHNITTEN, hat, ist, zaehle

_VORSCHLAG_AB = 2048
_MIN_FUER_KALTSTART = 5
_MIN_KALTSTART_S = 0.1  # less than this is a new connection, not a model that loads
_NOCH_ZU_RETTEN = GESCHNITTEN & ~hat(Hinweis.SCHON_FALSCH)
# Advice on the answers that meet a condition. With these, a success is in doubt too.
_AUCH_GELUNGENE = {
    "unbekanntes_format": hat(Hinweis.UNBEKANNTES_FORMAT),
    "nur_im_text": hat(Hinweis.NUR_IM_TEXT) & GELUNGEN,
}
_BEDINGUNGEN = _AUCH_GELUNGENE | {
    "aufruf_im_denken": hat(Hinweis.AUFRUF_IM_DENKEN),
    "formatfehler": ist(Befund.FORMATFEHLER) & ~hat(Hinweis.ABGEWIESEN),
    "abgewiesen": ist(Befund.FORMATFEHLER) & hat(Hinweis.ABGEWIESEN),
    "schema_verletzt": hat(Hinweis.SCHEMA_VERLETZT) & ~GESCHNITTEN,
    "anfragefehler": ist(Befund.ANFRAGEFEHLER),
}


def _selbst_gesendet(lauf: Lauf) -> bool:
    """Whether `lauf` or `wiederhole` made it. Only those have --aufwaermen and --fortsetzen."""
    return "parallel" in lauf.erste.kopf.felder


def _faelle(lauf: Lauf, bedingung: pl.Expr) -> pl.Series:
    return lauf.antworten.select(pl.col("fall").filter(bedingung)).to_series()


def _zur_bedingung(lage: Lage, art: str, bedingung: pl.Expr) -> Iterator[Rat]:
    lauf = lage.lauf
    if (faelle := _faelle(lauf, bedingung)).is_empty():
        return
    if art in _AUCH_GELUNGENE:
        betroffene = lauf.antworten.select("fall", "runde", "befund", "hinweise", "mit_soll")
        runden = betroffene.filter(bedingung, "mit_soll").n_unique(["fall", "runde"])
    else:
        runden = zaehle(lage.gescheitert, bedingung)
    rat = Rat(
        art,
        werte={"selbst_gesendet": _selbst_gesendet(lauf)},
        anzahl=len(faelle),
        anteil=lage.anteil(runden),
        fall=faelle[0],
        faelle=faelle,
    )
    if rat.ist_zweifel:
        erste = lauf.antworten.select(pl.col("position").filter(bedingung).first()).item()
        rat = replace(rat, probe=lauf.beurteile_bei(erste).lesung.verdacht)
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
    im_denken = 2 * schnitte.orte.get("denken", 0) > schnitte.anzahl
    return Rat(
        "abgeschnitten",
        "schon_falsch" if not offene else "im_denken" if im_denken else "zu_knapp",
        {"schon_falsch": schnitte.schon_falsch, "offene": offene},
        _befehl(lauf, schnitte),
        schnitte.anzahl,
        lage.anteil(zaehle(lage.gescheitert, _NOCH_ZU_RETTEN)),
        _faelle(lauf, _NOCH_ZU_RETTEN if offene else GESCHNITTEN)[0],
        faelle=_faelle(lauf, GESCHNITTEN),
    )


def _zur_schnittdauer(lauf: Lauf, limit: Rat) -> Iterator[Rat]:
    dauer = pl.col("dauer_s")
    geschnitten, fertig = lauf.antworten.select(
        a=dauer.filter(GESCHNITTEN).median(), b=dauer.filter(BEANTWORTET & ~GESCHNITTEN).median()
    ).row(0)
    if geschnitten is None:
        return
    abart = "alle" if fertig is None else "kuerzer" if geschnitten < fertig else "laenger"
    werte = {"geschnitten": geschnitten, "fertig": fertig}
    yield Rat(
        "schnitt_latenz", abart, werte, anzahl=limit.anzahl, fall=limit.fall, faelle=limit.faelle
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
        faelle = _faelle(lage.lauf, gemessen).head(1)
        yield Rat(
            "kaltstart",
            "selbst_gesendet" if _selbst_gesendet(lage.lauf) else "mitgeschnitten",
            {"erste": erste, "median": median},
            anzahl=1,
            fall=faelle[0],
            faelle=faelle,
        )


def zum_betrieb(lage: Lage, schnitte: Schnitte) -> Iterator[Rat]:
    if schnitte.anzahl:
        yield (limit := _zum_limit(lage, schnitte))
        yield from _zur_schnittdauer(lage.lauf, limit)
    for art, bedingung in _BEDINGUNGEN.items():
        yield from _zur_bedingung(lage, art, bedingung)
    yield from _zum_kaltstart(lage)
