"""What differs between two runs' requests and settings, each change once."""

from collections.abc import Callable, Iterator
from typing import Any

import polars as pl
from msgspec import UNSET
from msgspec.structs import replace

from analyse.auswertung.unterschiede import unterschiede, wortdiff
from analyse.auswertung.vergleich.ergebnis import Aenderung
from analyse.jsonwerte import gleich
from analyse.tabelle.lauf import Lauf
from analyse.tabelle.reihe import vorgaben_an_modell
from analyse.urteil.bewertung import Bewertung

# Runs whose every case has its own tools or prompt would otherwise diff them all.
MAX_PAARE = 200
_LANGER_TEXT = 40


def _aus(bereich: str, alt: Any, neu: Any, wurzel: str = "") -> Iterator[Aenderung]:
    for unterschied in unterschiede(alt, neu, wurzel):
        yield Aenderung(bereich, unterschied.pfad, unterschied.alt, unterschied.neu)


def _parameter(alt: Bewertung, neu: Bewertung) -> Iterator[Aenderung]:
    a, b = vorgaben_an_modell(alt)[2], vorgaben_an_modell(neu)[2]
    yield from _aus("modell", a.pop("model", None), b.pop("model", None), "model")
    if bool(a.get("stream")) != bool(b.get("stream")):
        a["stream_options"] = b["stream_options"] = None
    yield from _aus("parameter", a, b)
    if alt.zeile.pfad and neu.zeile.pfad:
        yield from _aus("lauf", alt.zeile.pfad, neu.zeile.pfad, "pfad")


def _auftakt(alt: Bewertung, neu: Bewertung) -> Iterator[Aenderung]:
    a, b = vorgaben_an_modell(alt)[1], vorgaben_an_modell(neu)[1]
    return _aus("auftakt", a, b, "system prompt")


def _werkzeuge(alt: Bewertung, neu: Bewertung) -> Iterator[Aenderung]:
    a, b = (w.funktionen if (w := seite.umstaende.werkzeuge) else {} for seite in (alt, neu))
    for aenderung in _aus("werkzeug", a, b):
        ganzes = aenderung.name in a.keys() ^ b.keys()
        da = {s: "offered" for s in ("alt", "neu") if getattr(aenderung, s) is not UNSET}
        yield replace(aenderung, **da) if ganzes else aenderung
    folge_a, folge_b = [n for n in a if n in b], [n for n in b if n in a]
    if folge_a != folge_b:
        yield Aenderung("werkzeug", "order of tools", " ".join(folge_a), " ".join(folge_b))


_TEILE: dict[str, Callable[[Bewertung, Bewertung], Iterator[Aenderung]]] = {
    "parameter_summe": _parameter,
    "auftakt_summe": _auftakt,
    "werkzeug_summe": _werkzeuge,
}


def _anfragepaare(alt: Lauf, neu: Lauf, spalte: str) -> pl.DataFrame:
    """A pair of lines for each way in which the same case's requests differ, with its cases."""
    werte = [lauf.zeilen[spalte].drop_nulls().unique() for lauf in (alt, neu)]
    if len(werte[0]) == len(werte[1]) == 1 and werte[0][0] == werte[1][0]:
        return pl.DataFrame()
    a, b = (
        lauf.zeilen.lazy()
        .select(pl.col("fall").hash(), "zug", "runde", "position", "mit_anfrage", wert=spalte)
        .drop_nulls()
        # The nth round meets the nth, so that a seed per round is no change.
        .with_columns(pl.col("runde") - pl.col("runde").min())
        .unique(["fall", "zug", "runde"], keep="first")
        for lauf in (alt, neu)
    )
    return (
        # An import's account of a request is not comparable with a request as sent.
        a.join(b, on=["fall", "zug", "runde", "mit_anfrage"], suffix="_neu")
        .filter(pl.col("wert") != pl.col("wert_neu"))
        .group_by("wert", "wert_neu")
        .agg(pl.col("position", "position_neu").min(), faelle=pl.col("fall").unique())
        .sort(pl.col("faelle").list.len(), "position", descending=[True, False])
        .select("position", "position_neu", "faelle")
        .collect(engine="in-memory")
    )


def _in_anfragen(alt: Lauf, neu: Lauf, warnungen: list[str]) -> list[Aenderung]:
    gruppen: dict[tuple[str, str], list[tuple[Aenderung, pl.Series]]] = {}
    for spalte, vergleiche in _TEILE.items():
        paare = _anfragepaare(alt, neu, spalte)
        if paare.height > MAX_PAARE:
            warnungen.append(
                f"The requests differ in {paare.height} ways; only the {MAX_PAARE} most "
                "frequent were examined."
            )
        for n in range(min(paare.height, MAX_PAARE)):
            a, b = alt.bewertung_bei(paare[n, 0]), neu.bewertung_bei(paare[n, 1])
            for aenderung in vergleiche(a, b):
                gruppe = gruppen.setdefault((aenderung.bereich, aenderung.name), [])
                gruppe.append((aenderung, paare["faelle"][n]))
    alle = [_zusammengefasst(gruppe) for gruppe in gruppen.values()]
    # A log that keeps some requests and not others tells of a new limit twice.
    genannt = [(a.alt, a.neu) for a in alle if a.name != "tokengrenze"]
    return [a for a in alle if a.name != "tokengrenze" or (a.alt, a.neu) not in genannt]


def _zusammengefasst(gruppe: list[tuple[Aenderung, pl.Series]]) -> Aenderung:
    faelle = pl.concat([faelle for _, faelle in gruppe]).n_unique()
    varianten = len({repr((aenderung.alt, aenderung.neu)) for aenderung, _ in gruppe})
    return replace(gruppe[0][0], faelle=faelle, varianten=varianten)


def _mit_gemeldetem_modell(alt: Lauf, neu: Lauf, bisher: list[Aenderung]) -> list[Aenderung]:
    a, b = (", ".join(sorted(lauf.zeilen["modell"].drop_nulls().unique())) for lauf in (alt, neu))
    verlangt = next((aenderung for aenderung in bisher if aenderung.bereich == "modell"), None)
    if not (a and b) or (a == b and not verlangt):
        return bisher
    if not verlangt:
        return [Aenderung("modell", "model, as the server reports it", a, b), *bisher]
    if (verlangt.alt, verlangt.neu) == (a, b):
        return bisher
    ergaenzt = replace(
        verlangt, alt=f"{verlangt.alt} (reported: {a})", neu=f"{verlangt.neu} (reported: {b})"
    )
    return [ergaenzt if aenderung is verlangt else aenderung for aenderung in bisher]


def _im_kopf(alt: Lauf, neu: Lauf) -> Iterator[Aenderung]:
    a, b = alt.kopf, neu.kopf
    yield from _aus("meta", a.get("meta") or {}, b.get("meta") or {}, "meta")
    for name in ("url", "parallel"):
        if a.get(name) is not None and b.get(name) is not None and not gleich(a[name], b[name]):
            yield Aenderung("lauf", name, a[name], b[name])


def _an_faellen(alt: Lauf, neu: Lauf, bereich: str, faelle: list[str]) -> Iterator[Aenderung]:
    """One entry for all changed questions or expectations, with the first as its example."""
    if not faelle:
        return
    seiten = []
    for lauf in (alt, neu):
        zeilen = lauf.zeilen.filter(pl.col("fall") == faelle[0]).unique("zug", keep="first")
        bewertungen = [lauf.bewertung_bei(p) for p in zeilen.sort("zug")["position"]]
        seiten.append(
            [vorgaben_an_modell(b)[0] if bereich == "frage" else b.zeile.soll for b in bewertungen]
        )
    paare = list(zip(*seiten, strict=False))
    a, b = next((paar for paar in paare if not gleich(*paar)), (UNSET, UNSET))
    name = f"{'question' if bereich == 'frage' else 'soll'} of {faelle[0]}"
    yield Aenderung(bereich, name, a, b, faelle=len(faelle), varianten=len(faelle))


def _fertig(aenderung: Aenderung, mit_inhalt: bool) -> Aenderung:
    alt, neu = aenderung.alt, aenderung.neu
    if not mit_inhalt:
        zahlen = all(wert is UNSET or isinstance(wert, int | float) for wert in (alt, neu))
        offen = zahlen and aenderung.bereich in ("parameter", "lauf")
        return aenderung if offen else replace(aenderung, alt=UNSET, neu=UNSET)
    prosa = aenderung.bereich in ("auftakt", "werkzeug", "frage")
    if prosa and isinstance(alt, str) and isinstance(neu, str) and len(alt + neu) > _LANGER_TEXT:
        return replace(aenderung, wortdiff=wortdiff(alt, neu))
    return aenderung


def aenderungen(
    alt: Lauf,
    neu: Lauf,
    fragen: list[str],
    solls: list[str],
    mit_inhalt: bool,
    warnungen: list[str],
) -> list[Aenderung]:
    """Takes the runs as they were read, before any expectation was replaced."""
    alle = [
        *_mit_gemeldetem_modell(alt, neu, _in_anfragen(alt, neu, warnungen)),
        *_im_kopf(alt, neu),
        *_an_faellen(alt, neu, "frage", fragen),
        *_an_faellen(alt, neu, "soll", solls),
    ]
    return [_fertig(aenderung, mit_inhalt) for aenderung in alle]
