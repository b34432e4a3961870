"""What a request adds to the step before it. A history is read from its end, and no further."""

from collections.abc import Collection, Iterator

from msgspec import Struct

from analyse.begriffe import Nachricht, Rolle, Werkzeugergebnis
from analyse.protokoll.zeile import Zeile
from analyse.schnittstellen.lesen.nachrichtenfolge import Nachrichtenfolge


class Verlaufsende(Struct, frozen=True, gc=False):
    """The model's last turn, which starts at `stelle`, and what has followed it."""

    stelle: int
    modellzug: list[Nachricht]
    fragen: list[str]
    ergebnisse: list[Werkzeugergebnis]
    vorgabe: str  # words at the very end, from which the model is to go on
    laenge: int  # of the history without those


def verlaufsende(folge: Nachrichtenfolge, bis: int | None = None) -> Verlaufsende:
    """Of the messages before `bis`."""
    stelle = laenge = len(folge) if bis is None else bis
    vorgabe, neue, modellzug = "", list[Nachricht](), list[Nachricht]()
    while stelle:
        nachricht = folge[stelle - 1]
        if nachricht.rolle is not Rolle.MODELL:
            if modellzug:
                break
            neue.append(nachricht)
        elif stelle == laenge and not nachricht.aufrufe:
            laenge, vorgabe = laenge - 1, nachricht.text + vorgabe
        else:
            modellzug.append(nachricht)
        stelle -= 1
    neue.reverse()
    ergebnisse = [ergebnis for nachricht in neue for ergebnis in nachricht.ergebnisse]
    return Verlaufsende(stelle, modellzug[::-1], fragen_in(neue), ergebnisse, vorgabe, laenge)


def eingeschobene(zeile: Zeile, ende: Verlaufsende) -> int:
    """How many of a later step's new messages are not the user's. A dialogue's all are."""
    if not zeile.zug or zeile.erwartung.zuege:
        return 0
    if zeile.gefragt is not None:
        return max(len(ende.fragen) - zeile.gefragt, 0)
    nach_aufruf = ende.ergebnisse or any(nachricht.aufrufe for nachricht in ende.modellzug)
    return len(ende.fragen) if nach_aufruf else 0


def fragen_in(nachrichten: Collection[Nachricht] | Nachrichtenfolge) -> list[str]:
    return [n.text for n in nachrichten if n.rolle is Rolle.NUTZER and n.text]


def rueckwaerts(folge: Nachrichtenfolge) -> Iterator[Verlaufsende]:
    """Turn by turn, to the start."""
    yield (ende := verlaufsende(folge))
    while ende.modellzug:
        yield (ende := verlaufsende(folge, ende.stelle))


def ergebnisse_zu(folge: Nachrichtenfolge, kennungen: Collection[str]) -> list[Werkzeugergebnis]:
    """Those after the model's last turn.

    Some applications put each result right behind its call. Only the ids of that turn's calls
    tell this from several turns, and so lead further back.
    """
    ergebnisse: list[Werkzeugergebnis] = []
    fehlende = set(kennungen)
    for ende in rueckwaerts(folge):
        gefundene = {ergebnis.id for ergebnis in ende.ergebnisse}
        if ergebnisse and not (gefundene and gefundene <= fehlende):
            break
        ergebnisse[:0] = ende.ergebnisse
        if not (ergebnisse and (fehlende := fehlende - gefundene)):
            break
    return ergebnisse
