"""What differs between two runs' requests and settings, each change once."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Any

import polars as pl
from msgspec import UNSET, Struct
from msgspec.structs import replace

from analyse.auswertung.vergleich.ergebnis import Aenderung
from analyse.auswertung.vergleich.wortdiff import wortdiff
from analyse.erwartung.muster import maskiere
from analyse.erwartung.wertdiff import unterschiede
from analyse.jsonwerte import ist_gleich
from analyse.laeufe.andere_fragen import SCHRITT
from analyse.laeufe.angleichung import Laufpaar
from analyse.laeufe.lauf import Lauf
from analyse.laeufe.tabellen import EIGENE
from analyse.protokoll.zeile import Anfrage, Zeile
from analyse.schnittstellen.adressen import schnittstelle_von
from analyse.schnittstellen.lesen.anfrage import GRENZPFADE, lies_anfrage, prompt_von
from analyse.schnittstellen.lesen.angebot import weitere_werkzeuge

# Runs whose every case has its own tools or prompt would otherwise diff them all.
MAX_PAARE = 200
_LANGER_TEXT = 40


class Aenderungen(Struct, frozen=True):
    liste: list[Aenderung]
    unverglichen: list[str]
    zu_viele: list[int]  # where not all ways in which requests differ were examined, how many


def _aus(bereich: str, alt: Any, neu: Any, wurzel: str = "") -> Iterator[Aenderung]:
    for unterschied in unterschiede(alt, neu, wurzel):
        yield Aenderung(bereich, unterschied.pfad, unterschied.alt, unterschied.neu)


def im_einzelnen(aenderung: Aenderung) -> Iterator[Aenderung]:
    return _aus(aenderung.bereich, aenderung.alt, aenderung.neu, aenderung.name)


def _parameter(alt: Anfrage, neu: Anfrage) -> Iterator[Aenderung]:
    a, b = prompt_von(alt).parameter, prompt_von(neu).parameter
    if alt.nachgebaut != neu.nachgebaut:
        # What one kind of log lacks is unknown, and the limit may go by another name.
        a, b = ({name: seite[name] for name in a if name in b} for seite in (a, b))
        if not any(pfad[0] in a for pfad in GRENZPFADE):
            grenzen = [lies_anfrage(seite, None).tokengrenze for seite in (alt, neu)]
            a["tokengrenze"], b["tokengrenze"] = grenzen if all(grenzen) else (None, None)
    yield from _aus("modell", a.pop("model", None), b.pop("model", None), "model")
    if bool(a.get("stream")) != bool(b.get("stream")):
        a["stream_options"] = b["stream_options"] = None
    yield from _aus("parameter", a, b)
    if alt.pfad and neu.pfad:
        yield from _aus("lauf", alt.pfad, neu.pfad, "pfad")


def _auftakt(masken: Sequence[str], alt: Anfrage, neu: Anfrage) -> Iterator[Aenderung]:
    a, b = (maskiere(prompt_von(seite).auftakt, masken) for seite in (alt, neu))
    yield from _aus("auftakt", a, b, "system prompt")
    alte, neue = alt.vorlagen or {}, neu.vorlagen or {}
    for name in filter(neue.__contains__, alte):
        yield from _aus("auftakt", maskiere(alte[name], masken), maskiere(neue[name], masken), name)


def _werkzeuge(alt: Anfrage, neu: Anfrage) -> Iterator[Aenderung]:
    a, b = (
        w.funktionen if (w := lies_anfrage(seite, None).werkzeuge) else {} for seite in (alt, neu)
    )
    folge_a, folge_b = [n for n in a if n in b], [n for n in b if n in a]
    if alt.nachgebaut != neu.nachgebaut:
        a, b = ({name: f | {"strict": None} for name, f in seite.items()} for seite in (a, b))
    elif schnittstelle_von(alt.pfad or "") is not schnittstelle_von(neu.pfad or ""):
        # Responses has to spell out what the others mean by default.
        a, b = ({name: {"strict": False} | f for name, f in seite.items()} for seite in (a, b))
    if not (alt.nachgebaut or neu.nachgebaut):
        a, b = a | weitere_werkzeuge(alt.koerper), b | weitere_werkzeuge(neu.koerper)
    for aenderung in _aus("werkzeug", a, b):
        ganzes = aenderung.name in a.keys() ^ b.keys()
        da = {s: "offered" for s in ("alt", "neu") if getattr(aenderung, s) is not UNSET}
        yield replace(aenderung, **da) if ganzes else aenderung
    if folge_a != folge_b:
        yield Aenderung("werkzeug", "order of tools", " ".join(folge_a), " ".join(folge_b))


def _anfragepaare(alt: Lauf, neu: Lauf, spalte: str) -> pl.DataFrame:
    """A pair of lines for each way in which the same case's requests differ, with its cases."""
    werte = [lauf.antworten[spalte].drop_nulls().unique() for lauf in (alt, neu)]
    if len(werte[0]) == len(werte[1]) == 1 and werte[0][0] == werte[1][0]:
        return pl.DataFrame()
    ort = [*SCHRITT, "runde"]
    # Which of a run's agents takes a later step is the model's choice, and no change of ours.
    spaeter = (pl.col("zug") != 0) | ~EIGENE
    anderer_agent = pl.col("wert").is_in(werte[1].implode()) | pl.col("wert_neu").is_in(
        werte[0].implode()
    )
    a, b = (
        lauf.antworten.lazy()
        .select(pl.col("fall").hash(), *ort[1:], "position", "mit_anfrage", wert=spalte)
        .drop_nulls()
        # The nth round meets the nth, so that a seed per round is no change.
        .with_columns(pl.col("runde") - pl.col("runde").min())
        .unique(ort, keep="first")
        for lauf in (alt, neu)
    )
    return (
        # An import's account of a request is not comparable with a request as sent.
        a.join(b, on=[*ort, "mit_anfrage"], suffix="_neu")
        .filter(pl.col("wert") != pl.col("wert_neu"), ~(spaeter & anderer_agent))
        .group_by("wert", "wert_neu")
        .agg(pl.col("position", "position_neu").min(), faelle=pl.col("fall").unique())
        .sort(pl.col("faelle").list.len(), "position", descending=[True, False])
        .select("position", "position_neu", "faelle")
        .collect(engine="in-memory")
    )


def _in_anfragen(alt: Lauf, neu: Lauf, zu_viele: list[int]) -> list[Aenderung]:
    gruppen: dict[tuple[str, str], list[tuple[Aenderung, pl.Series]]] = {}
    teile: dict[str, Callable[[Anfrage, Anfrage], Iterator[Aenderung]]] = {
        "parameter_summe": _parameter,
        "auftakt_summe": partial(_auftakt, neu.optionen.regeln.maskiere),
        "werkzeug_summe": _werkzeuge,
    }
    for spalte, vergleiche in teile.items():
        paare = _anfragepaare(alt, neu, spalte)
        zu_viele += [paare.height] if paare.height > MAX_PAARE else []
        for n in range(min(paare.height, MAX_PAARE)):
            a, b = alt.zeile_bei(paare[n, 0]).anfrage, neu.zeile_bei(paare[n, 1]).anfrage
            for aenderung in vergleiche(a, b):
                gruppe = gruppen.setdefault((aenderung.bereich, aenderung.name), [])
                gruppe.append((aenderung, paare["faelle"][n]))
    alle = [_fasse_zusammen(gruppe) for gruppe in gruppen.values()]
    # A log that keeps some requests and not others tells of a new limit twice.
    genannt = [(a.alt, a.neu) for a in alle if a.name != "tokengrenze"]
    return [a for a in alle if a.name != "tokengrenze" or (a.alt, a.neu) not in genannt]


def _fasse_zusammen(gruppe: list[tuple[Aenderung, pl.Series]]) -> Aenderung:
    faelle = pl.concat([faelle for _, faelle in gruppe]).n_unique()
    varianten = len({repr((aenderung.alt, aenderung.neu)) for aenderung, _ in gruppe})
    return replace(gruppe[0][0], faelle=faelle, varianten=varianten)


def _mit_gemeldetem_modell(alt: Lauf, neu: Lauf, bisher: list[Aenderung]) -> list[Aenderung]:
    a, b = (
        ", ".join(sorted(lauf.antworten["modell"].drop_nulls().unique())) for lauf in (alt, neu)
    )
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


def _unverglichene(alt: Lauf, neu: Lauf) -> list[str]:
    """A request as sent shows what it lacks. Of any other, only what it has is known."""

    def bekannte(lauf: Lauf) -> dict[str, bool]:
        zeilen = lauf.antworten
        anfrage = lauf.zeile_bei(zeilen["position"][0]).anfrage
        ganz, prompt = bool(anfrage.koerper) and not anfrage.nachgebaut, prompt_von(anfrage)
        return {
            "model": bool(zeilen["modell"].count()) or "model" in prompt.rohe_parameter,
            "system prompt": ganz or bool(prompt.auftakt),
            "tools": bool(zeilen["werkzeug_summe"].count()),
            "parameters": ganz,
        }

    a, b = bekannte(alt), bekannte(neu)
    # Only the requests of one case, and of one kind, are held against each other.
    anfragen = (
        lauf.antworten.lazy().select(pl.col("fall").hash(), "mit_anfrage") for lauf in (alt, neu)
    )
    gemeinsame = next(anfragen).join(next(anfragen), on=["fall", "mit_anfrage"], how="semi")
    verglichen = gemeinsame.head(1).collect().height
    gemeldet = alt.antworten["modell"].count() and neu.antworten["modell"].count()
    return [n for n in a if not ((a[n] and b[n] and verglichen) or (n == "model" and gemeldet))]


def _im_kopf(alt: Lauf, neu: Lauf) -> Iterator[Aenderung]:
    a, b = alt.erste.kopf.felder, neu.erste.kopf.felder
    yield from _aus("meta", a.get("meta") or {}, b.get("meta") or {}, "meta")
    for name in ("url", "parallel"):
        if a.get(name) is not None and b.get(name) is not None and not ist_gleich(a[name], b[name]):
            yield Aenderung("lauf", name, a[name], b[name])


def _soll(zeile: Zeile) -> Any:
    """With its name, if there is more to it than `soll`."""
    erwartung = zeile.erwartung
    if not (erwartung.ziel or erwartung.worte):
        return erwartung.soll
    felder = erwartung.felder().items()
    return {
        n: w
        for n, w in felder
        if w not in (None, False) and n not in ("zuege_soll", "echter_befund", "herkunft")
    }


def _an_faellen(alt: Lauf, neu: Lauf, bereich: str, faelle: list[str]) -> Iterator[Aenderung]:
    """One entry for all changed questions or expectations, with the first as its example."""
    if not faelle:
        return
    seiten = []
    for lauf in (alt, neu):
        schritte = lauf.antworten.filter(EIGENE, fall=faelle[0]).unique("zug", keep="first")
        zeilen = map(lauf.zeile_bei, schritte.sort("zug")["position"])
        seiten.append(
            [prompt_von(z.anfrage).frage if bereich == "frage" else _soll(z) for z in zeilen]
        )
    paare = list(zip(*seiten, strict=False))
    a, b = next((paar for paar in paare if not ist_gleich(*paar)), (UNSET, UNSET))
    name = "question" if bereich == "frage" else "soll"
    yield Aenderung(bereich, name, a, b, faelle=len(faelle), varianten=len(faelle), fall=faelle[0])


def mit_wortdiff(aenderung: Aenderung) -> Aenderung:
    alt, neu = aenderung.alt, aenderung.neu
    prosa = aenderung.bereich in ("auftakt", "werkzeug", "frage")
    if prosa and isinstance(alt, str) and isinstance(neu, str) and len(alt + neu) > _LANGER_TEXT:
        return replace(aenderung, wortdiff=wortdiff(alt, neu))
    return aenderung


def aenderungen(paar: Laufpaar, fragen: list[str], solls: list[str]) -> Aenderungen:
    """`fragen` and `solls` are the cases in which those changed."""
    alt, neu, zu_viele = paar.alt.lauf, paar.neu.lauf, list[int]()
    alle = [
        *_mit_gemeldetem_modell(alt, neu, _in_anfragen(alt, neu, zu_viele)),
        *_im_kopf(alt, neu),
        *_an_faellen(alt, neu, "frage", fragen),
        *_an_faellen(alt, neu, "soll", solls),
    ]
    return Aenderungen(list(map(mit_wortdiff, alle)), _unverglichene(alt, neu), zu_viele)
