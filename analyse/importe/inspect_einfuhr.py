"""`import inspect`. A sample's first answer is judged, or as many as its case has steps."""

from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from analyse.erwartung.falldatei import Fall, Zug, lies_faelle, zugfelder
from analyse.fehler import Eingabefehler
from analyse.geheimnisse import schwaerze
from analyse.importe.fremdzeile import Einfuhr, Fremdzeile, fremdzeile
from analyse.importe.funde import FORMFEHLER
from analyse.importe.inspect_log import kopf_und_proben, mit_anhaengen
from analyse.importe.inspect_probe import (
    abbruch_von,
    beobachtung,
    modellereignisse,
    nachricht_in,
    ort_von,
    soll_im_ziel,
)

_WARNUNGEN = {
    "ohne_roh": "Answers without a usable raw response: {}. Inspect may have repaired their "
    "arguments, which hides format errors; run it with --log-model-api.",
    "spaeter": "Samples whose later turns made calls that were left out: {}. Only the first answer "
    "is judged, unless --faelle gives the steps.",
    "ohne_soll": "Samples whose target is no JSON list of calls: {}. Pass --faelle.",
}


def _zuege(probe: dict[str, Any], fall: Fall | None, antworten: int) -> list[Zug]:
    soll = soll_im_ziel(probe)
    if fall and fall.schleife:
        return [Zug(None, None, None, None)] * max(antworten, 1)
    if fall and (soll is None or len(fall.zuege) > 1):
        return fall.zuege
    return [Zug(None, soll, fall.zuege[0].reihenfolge if fall else None, None)]


def _zeilen(
    probe: dict[str, Any], modell: str, fall: Fall | None, zaehler: Counter[str]
) -> Iterator[dict[str, Any]]:
    probe = mit_anhaengen(probe, probe.get("attachments") or {})
    antworten, ziel = modellereignisse(probe, modell), fall.ziel if fall else None
    zuege = _zuege(probe, fall, len(antworten))
    zaehler["ohne_soll"] += zuege[0].soll is None and ziel is None
    zaehler["spaeter"] += any(nachricht_in(e).get("tool_calls") for e in antworten[len(zuege) :])
    beobachtungen = [beobachtung(ereignis, probe) for ereignis in antworten[: len(zuege)]]
    if abbruch := abbruch_von(probe, antworten):
        beobachtungen = [abbruch]
    for nummer, (zug, beobachtet) in enumerate(zip(zuege, beobachtungen, strict=False)):
        zaehler["ohne_roh"] += "aufrufe" in beobachtet
        yield {
            **ort_von(probe, fall.stufe if fall else None),
            "zug": nummer,
            **zugfelder(zug, ziel),
            "zuege_soll": None if fall and fall.schleife else len(zuege),
            **beobachtet,
        }


def _saetze(
    log: Path, faelle: dict[str, Fall], tag: str | None, warnungen: list[str]
) -> Iterator[Fremdzeile]:
    teile, zaehler, ort = kopf_und_proben(log, str(log)), Counter[str](), str(log)
    try:
        kopf = next(teile)
        angaben = kopf["eval"]
        gemeinsam = {"tag": tag or angaben["model"], "lauf": {"id": angaben.get("eval_id")}}
        for probe in teile:
            ort = f"{log}, sample {probe['id']}"
            for zeile in _zeilen(probe, angaben["model"], faelle.get(str(probe["id"])), zaehler):
                yield fremdzeile(ort, gemeinsam | schwaerze(zeile).felder())
    except FORMFEHLER as fehler:
        raise Eingabefehler(f"{ort}: not in the layout of an Inspect log ({fehler!r})") from None
    warnungen += (text.format(zaehler[art]) for art, text in _WARNUNGEN.items() if zaehler[art])
    if kopf.get("status") != "success":
        warnungen.append(f"{log}: the evaluation did not finish, so samples may be missing.")


def lies_inspect(log: Path, faelle: str | None, tag: str | None) -> Einfuhr:
    nach_id = {fall.id: fall for fall in lies_faelle(faelle)} if faelle else {}
    warnungen: list[str] = []
    return Einfuhr(_saetze(log, nach_id, tag, warnungen), [str(log), faelle or ""], warnungen)
