"""Expectations that reach a line from outside. What they leave open stays as it was."""

from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from analyse.erwartung.falldatei import Fall, Zug
from analyse.protokoll.zeile import Erwartung, Zeile
from analyse.schnittstellen.anfrage import fallkennung


class Sollkorrektur(Struct, frozen=True):
    soll: Any
    reihenfolge: bool | None
    zuege: int  # the steps that the case plans
    stufe: str | None = None


# By case and step.
Korrekturen = dict[tuple[str, int], Sollkorrektur]


def _je_zug(fall: str, zuege: list[Zug], stufe: str | None) -> Korrekturen:
    return {
        (fall, nummer): Sollkorrektur(zug.soll, zug.reihenfolge, len(zuege), stufe)
        for nummer, zug in enumerate(zuege)
    }


def korrekturen_aus(faelle: list[Fall]) -> Korrekturen:
    """A case applies to the lines with its id, and to those that the proxy gave its question's."""
    nach_frage: Korrekturen = {}
    nach_id: Korrekturen = {}
    for fall in faelle:
        fragen: list[str] = []
        # The proxy starts a new case with each question, under an id made of all so far.
        abschnitte: dict[str, list[Zug]] = {}
        for zug in fall.zuege:
            fragen += [zug.frage] if zug.frage else []
            if fragen:
                abschnitte.setdefault(fallkennung(fragen), []).append(zug)
        nach_id |= _je_zug(fall.id, fall.zuege, fall.stufe)
        for kennung, zuege in abschnitte.items():
            nach_frage |= _je_zug(kennung, zuege, fall.stufe)
    return nach_frage | nach_id


def korrigiere(zeile: Zeile, korrekturen: Korrekturen) -> Zeile:
    if not (korrektur := korrekturen.get((zeile.fall, zeile.zug))):
        return zeile
    bisher = zeile.erwartung
    # `wiederhole --nur` sends single steps on purpose.
    laenger = korrektur.zuege > (bisher.zuege or 1) and not zeile.kopf.nur
    erwartung = Erwartung(
        bisher.soll if korrektur.soll is None else korrektur.soll,
        bisher.reihenfolge if korrektur.reihenfolge is None else korrektur.reihenfolge,
        korrektur.zuege if laenger else bisher.zuege,
        bisher.echter_befund if korrektur.soll in (None, bisher.soll) else None,
    )
    stufe = korrektur.stufe if zeile.stufe is None else zeile.stufe
    return replace(zeile, erwartung=erwartung, stufe=stufe)
