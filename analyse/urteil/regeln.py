"""How lines are to be judged: the options that all reading commands share."""

from typing import Any

from msgspec import Struct

from analyse.dialekte.eigener import Parser, Parserfunktion, lade_parser
from analyse.dialekte.familien import DIALEKTE
from analyse.erwartung.falldatei import Fall, Zug, lies_faelle
from analyse.fehler import Eingabefehler
from analyse.protokoll.werkzeuge import Werkzeuge, lies_werkzeuge
from analyse.schnittstellen.anfrage import fallkennung

EINGEBAUT = "eingebaut"


class Vorgabe(Struct, frozen=True):
    """What replaces or completes a line's own expectation."""

    soll: Any
    reihenfolge: bool | None
    stufe: str | None = None
    zuege: int = 1  # the steps that the case plans


class Regeln(Struct, frozen=True):
    """`neu_lesen` sets aside what an earlier user's parser read."""

    parser: Parser | None = None
    neu_lesen: bool = False
    dialekt: str | None = None
    werkzeuge: Werkzeuge | None = None
    vorgaben: dict[tuple[str, int], Vorgabe] = {}
    wie_gespeichert: bool = False


def _je_zug(fall: str, zuege: list[Zug], stufe: str | None) -> dict[tuple[str, int], Vorgabe]:
    return {
        (fall, nummer): Vorgabe(zug.soll, zug.reihenfolge, stufe, len(zuege))
        for nummer, zug in enumerate(zuege)
    }


def _vorgaben(faelle: list[Fall]) -> dict[tuple[str, int], Vorgabe]:
    nach_frage: dict[tuple[str, int], Vorgabe] = {}
    nach_id: dict[tuple[str, int], Vorgabe] = {}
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


def lade_regeln(
    parser: str | Parserfunktion | None = None,
    faelle: str | None = None,
    werkzeuge: str | None = None,
    dialekt: str | None = None,
    wie_gespeichert: bool = False,
) -> Regeln:
    if dialekt is not None and dialekt not in DIALEKTE:
        raise Eingabefehler(f"--dialekt must be one of {', '.join(DIALEKTE)}, not {dialekt}")
    if wie_gespeichert and (parser or faelle or dialekt):
        raise Eingabefehler("--wie-gespeichert excludes --parser, --faelle and --dialekt")
    return Regeln(
        lade_parser(parser) if parser and parser != EINGEBAUT else None,
        bool(parser or dialekt),
        dialekt,
        lies_werkzeuge(werkzeuge) if werkzeuge else None,
        _vorgaben(lies_faelle(faelle)) if faelle else {},
        wie_gespeichert,
    )
