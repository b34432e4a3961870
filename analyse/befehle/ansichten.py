"""`zeige` and `latenz`."""

from enum import StrEnum, auto
from typing import Annotated

import typer

from analyse.befehle import optionen as o


class Gruppierung(StrEnum):
    STUFE = auto()
    BEFUND = auto()


def zeige(
    lauf: o.Lauf,
    fall: Annotated[str, typer.Argument(metavar="FALL", help="The case's id.")],
    runde: Annotated[int | None, typer.Option(metavar="N", help="Only this round.")] = None,
    roh: Annotated[
        bool, typer.Option("--roh", help="Also the whole request and response.")
    ] = False,
    format: o.Ausgabeformat = o.Format.TEXT,
    tag: o.Tags = None,
    befund: o.Befunde = None,
    parser: o.Parser = None,
    faelle: o.Faelle = None,
    werkzeuge: o.Werkzeuge = None,
    dialekt: o.Dialekt = None,
    wie_gespeichert: o.WieGespeichert = False,
    kerne: o.Kerne = None,
) -> None:
    """One case: request, raw output, ist against soll, tool results."""
    from analyse.auswertung.einzelfall import fallansicht
    from analyse.befehle import ablauf
    from analyse.darstellung.einzelfall import dokument
    from analyse.tabelle.lauf import Lesart, lies_laeufe
    from analyse.urteil.regeln import lade_regeln

    regeln = lade_regeln(parser, faelle, werkzeuge, dialekt, wie_gespeichert)
    with ablauf.betrieb(kerne) as betrieb:
        laeufe = lies_laeufe([lauf], Lesart(regeln, tags=tag or (), betrieb=betrieb))
    ansicht = fallansicht(laeufe, fall, runde, befund or ())
    stuecke = ablauf.gesetzt(format, ansicht, dokument(ansicht, roh), ansicht.warnungen)
    ablauf.liefere(stuecke, ansicht.warnungen)


def latenz(
    laeufe: o.Laeufe,
    nach: Annotated[
        Gruppierung | None, typer.Option(help="A histogram per stage or verdict.")
    ] = None,
    format: o.Ausgabeformat = o.Format.TEXT,
    tag: o.Tags = None,
    stufe: o.Stufen = None,
    befund: o.Befunde = None,
    parser: o.Parser = None,
    faelle: o.Faelle = None,
    werkzeuge: o.Werkzeuge = None,
    dialekt: o.Dialekt = None,
    wie_gespeichert: o.WieGespeichert = False,
    kerne: o.Kerne = None,
) -> None:
    """Latency histograms on shared bins."""
    from analyse.auswertung.latenz import latenz
    from analyse.befehle import ablauf
    from analyse.tabelle.lauf import Lesart, lies_laeufe
    from analyse.urteil.regeln import lade_regeln

    regeln = lade_regeln(parser, faelle, werkzeuge, dialekt, wie_gespeichert)
    with ablauf.betrieb(kerne) as betrieb:
        gelesen = lies_laeufe(laeufe, Lesart(regeln, None, tag or (), stufe or (), betrieb))
    ergebnis = latenz(gelesen, nach and nach.value, befund or ())
    stuecke = ablauf.gesetzt(format, ergebnis, [ergebnis.histogramm], ergebnis.warnungen)
    ablauf.liefere(stuecke, ergebnis.warnungen)
