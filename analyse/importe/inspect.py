"""Logs of Inspect AI, read as they are. A sample is a conversation, with all its answers."""

from collections.abc import Iterator
from functools import partial
from typing import Any

from analyse.begriffe import Fortgang
from analyse.importe.funde import Fremdantwort, Fremdfund, je_eintrag
from analyse.importe.inspect_log import mit_anhaengen
from analyse.importe.inspect_probe import (
    abbruch_von,
    beobachtung,
    modellereignisse,
    ort_von,
    soll_im_ziel,
)

_OHNE_ROH = (
    "Some answers have no raw response, and Inspect may have repaired their arguments, which hides "
    "format errors; run it with --log-model-api."
)
_UNFERTIG = "The evaluation did not finish, so samples may be missing."


def erkennt(satz: dict[str, Any]) -> bool:
    return isinstance(satz.get("eval"), dict) and "model" in satz["eval"]


def _lies_probe(log: dict[str, Any], probe: dict[str, Any]) -> Iterator[Fremdfund]:
    probe, angaben = mit_anhaengen(probe, probe.get("attachments") or {}), log["eval"]
    zuege = [beobachtung(ereignis, probe) for ereignis in modellereignisse(probe, angaben["model"])]
    if abbruch := abbruch_von(probe, zuege):
        zuege.append(abbruch)
    zuege[-1]["fortgang"] = Fortgang.BEENDET
    gemeinsam = {
        "tag": angaben["model"],
        "lauf": {"id": angaben.get("eval_id")},
        **ort_von(probe),
        "soll_gesamt": soll_im_ziel(probe),
    }
    for nummer, zug in enumerate(zuege):
        luecke = _UNFERTIG if log.get("status") != "success" else _OHNE_ROH * ("aufrufe" in zug)
        yield Fremdantwort(werte=gemeinsam | zug | {"zug": nummer}, luecke=luecke)


def lies(log: dict[str, Any]) -> Iterator[Fremdfund]:
    return je_eintrag(log.get("samples") or (), partial(_lies_probe, log))
