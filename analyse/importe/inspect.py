"""Logs of Inspect AI. A sample is a conversation, with all its answers."""

from collections.abc import Iterator
from functools import partial
from itertools import groupby
from pathlib import Path
from typing import Any

from analyse.begriffe import Fortgang
from analyse.erwartung.erfolg import MASSGEBLICH
from analyse.fehler import Eingabefehler
from analyse.geheimnisse import geheime_um
from analyse.importe.ausgang import ausgangsfelder
from analyse.importe.funde import (
    FORMFEHLER,
    Einfuhr,
    Fremdantwort,
    Fremdfund,
    Fremdgespraech,
    je_eintrag,
    schaden_durch,
)
from analyse.importe.inspect_log import kopf_und_proben, mit_anhaengen
from analyse.importe.inspect_probe import (
    Probe,
    fremde_ereignisse,
    hat_rohes,
    modellereignisse,
    soll_im_ziel,
)
from analyse.meldung import meldung

_OHNE_ROH = meldung("ohne_rohe_antwort")
# Correct, partial, incorrect, and no answer.
_NOTEN = {"C": 1, "P": 0.5, "I": 0, "N": 0}
_UNFERTIG = "The evaluation did not finish, so samples may be missing."


def erkennt(satz: dict[str, Any]) -> bool:
    return isinstance(satz.get("eval"), dict) and "model" in satz["eval"]


def _als_zahl(wert: Any) -> Any:
    if isinstance(wert, dict):
        return {name: _als_zahl(teil) for name, teil in wert.items()}
    return _NOTEN.get(wert, wert) if isinstance(wert, str) else wert


def _wertung(log: dict[str, Any], probe: dict[str, Any]) -> dict[str, Any] | None:
    """The log's headline score decides, or else its first. A score may be several."""
    noten = {name: _als_zahl(s.get("value")) for name, s in (probe.get("scores") or {}).items()}
    felder, summe = ausgangsfelder(noten), log.get("results") or {}
    if erste := summe.get("headline") or next(iter(summe.get("scores") or ()), None):
        name = erste.get("score") or erste.get("name")
        richter = erste.get("scorer") or name
        ist_teil = name not in (None, richter) or isinstance(noten.get(richter), dict)
        return felder | {MASSGEBLICH: f"{richter}.{name}" if ist_teil else richter}
    return felder | {MASSGEBLICH: next(iter(felder or noten))} if noten else None


def _lies_probe(
    log: dict[str, Any], roh: dict[str, Any]
) -> Iterator[Fremdantwort | Fremdgespraech]:
    """Answers with their raw bodies are exchanges, and those between them a conversation."""
    satz, modell = mit_anhaengen(roh, roh.get("attachments") or {}), log["eval"]["model"]
    probe, ereignisse = Probe(satz), modellereignisse(satz, modell)
    luecke = _UNFERTIG if log.get("status") != "success" else ""
    gemeinsam = {
        "tag": modell,
        "lauf": {"id": log["eval"].get("eval_id")},
        "fall": str(satz["id"]),
        "stufe": (satz.get("metadata") or {}).get("stufe"),
        "runde": satz.get("epoch", 1) - 1,
        "soll_gesamt": (ziel := soll_im_ziel(satz)),
        "veroeffentlicht": (wertung := _wertung(log, satz)),
        "referenz": False if wertung and ziel is not None else None,
    }
    abgebrochen = satz.get("error") or not ereignisse

    def ende(zug: int) -> dict[str, Any]:
        return {} if abgebrochen or zug + 1 < len(ereignisse) else {"fortgang": Fortgang.BEENDET}

    for ist_roh, gruppe in groupby(range(len(ereignisse)), lambda zug: hat_rohes(ereignisse[zug])):
        if ist_roh:
            for zug in gruppe:
                werte = gemeinsam | probe.roh(ereignisse[zug]) | {"zug": zug} | ende(zug)
                geheime = geheime_um(einstellungen=ereignisse[zug]["call"].get("request"))
                yield Fremdantwort(werte=werte, geheime=geheime, luecke=luecke)
            continue
        zuege = list(gruppe)
        schritte = [probe.nachgebaut(ereignisse[zug]) for zug in zuege]
        schritte[-1].werte.update(ende(zuege[-1]))
        yield Fremdgespraech(
            werte=gemeinsam | {"zug": zuege[0]},
            nachrichten=probe.nachrichten,
            schritte=schritte,
            luecke=luecke or _OHNE_ROH,
        )
    schritte = []
    for ereignis, ort in fremde_ereignisse(satz, ereignisse):
        schritte.append(schritt := probe.nachgebaut(ereignis))
        schritt.werte.update(ort)
    if schritte:
        werte = gemeinsam | {"zug": 0}
        yield Fremdgespraech(werte=werte, nachrichten=probe.nachrichten, schritte=schritte)
    if abgebrochen:
        fehler = (satz.get("error") or {}).get("message") or "the sample has no model event"
        werte = {"zug": len(ereignisse), "fehler": fehler, "fortgang": Fortgang.BEENDET}
        yield Fremdantwort(werte=gemeinsam | werte, luecke=luecke)


def lies(log: dict[str, Any]) -> Iterator[Fremdfund]:
    return je_eintrag(log.get("samples") or (), partial(_lies_probe, log))


def lies_inspect(log: Path) -> Einfuhr:
    def funde() -> Iterator[tuple[str, Fremdantwort | Fremdgespraech]]:
        teile, ort = kopf_und_proben(log, str(log)), str(log)
        try:
            if not erkennt(kopf := next(teile)):
                raise Eingabefehler(f"{log}: not an Inspect log")
            for probe in teile:
                ort = f"{log}, sample {probe['id']}"
                yield from ((ort, fund) for fund in _lies_probe(kopf, probe))
        except FORMFEHLER as fehler:
            grund = schaden_durch(fehler).grund
            raise Eingabefehler(f"{ort}: cannot be read as an Inspect log: {grund}") from None

    return Einfuhr(funde(), [str(log)], [])
