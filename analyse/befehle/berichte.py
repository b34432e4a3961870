"""`bericht` and `vergleich`."""

from typing import Annotated

import typer

from analyse.befehle import optionen as o
from analyse.befehle.konsole import UNVOLLSTAENDIG, melde
from analyse.begriffe import Schrankenart


def bericht(
    laeufe: o.Laeufe,
    format: o.Berichtsausgabe = None,
    ziel: o.Berichtsziel = None,
    ueberschreiben: o.Ueberschreiben = False,
    alle: o.Alle = False,
    ohne_inhalte: o.OhneInhalte = False,
    tag: o.Tags = None,
    stufe: o.Stufen = None,
    befund: o.Fallbefunde = None,
    parser: o.Parser = None,
    faelle: o.Faelle = None,
    werkzeuge: o.Werkzeuge = None,
    dialekt: o.Dialekt = None,
    wie_gespeichert: o.WieGespeichert = False,
    kerne: o.Kerne = None,
) -> None:
    """Rate, stages, verdicts, what fails most, latency and advice."""
    from analyse.auswertung.bericht import bericht
    from analyse.befehle import ablauf
    from analyse.darstellung.bericht import dokument
    from analyse.tabelle.lauf import Lesart, lies_laeufe, warnungen_von
    from analyse.urteil.regeln import lade_regeln

    ablauf.pruefe_ausgabe(ziel, ueberschreiben, *laeufe, faelle, werkzeuge, parser)
    art, gezeigt = ablauf.format_fuer(format, ziel), None if alle else ablauf.GEZEIGT
    regeln = lade_regeln(parser, faelle, werkzeuge, dialekt, wie_gespeichert)
    with ablauf.betrieb(kerne) as betrieb:
        gelesen = lies_laeufe(laeufe, Lesart(regeln, None, tag or (), stufe or (), betrieb))
    ergebnis = bericht(gelesen, ablauf.umfang(art, alle, ohne_inhalte, befund))
    bloecke = dokument(ergebnis, gezeigt, mit_faellen=art != "html")
    stuecke = ablauf.gesetzter_bericht(art, ergebnis, bloecke, alle, ziel)
    ablauf.liefere(stuecke, warnungen_von(gelesen), ziel, ueberschreiben)


def vergleich(
    laeufe: Annotated[
        list[str],
        typer.Argument(
            metavar="ALT NEU...", help="Protocols or DATEI:TAG; one file with several runs will do."
        ),
    ],
    schranke: Annotated[
        Schrankenart | None,
        typer.Option(
            help="Exit 1 if any case got worse (fall), on a significant drop (signifikant), "
            "or on that or a single case's drop beyond noise (belegt)."
        ),
    ] = None,
    max_latenzfaktor: Annotated[
        float | None,
        typer.Option(
            min=0, metavar="X", help="Exit 1 if the median case takes more than X times as long."
        ),
    ] = None,
    format: o.Berichtsausgabe = None,
    ziel: o.Berichtsziel = None,
    ueberschreiben: o.Ueberschreiben = False,
    alle: o.Alle = False,
    ohne_inhalte: o.OhneInhalte = False,
    tag: o.Tags = None,
    stufe: o.Stufen = None,
    befund: o.Fallbefunde = None,
    parser: o.Parser = None,
    faelle: o.Faelle = None,
    werkzeuge: o.Werkzeuge = None,
    dialekt: o.Dialekt = None,
    wie_gespeichert: o.WieGespeichert = False,
    kerne: o.Kerne = None,
) -> None:
    """Each later run against the first: did it get better, where, and why."""
    from analyse.auswertung.vergleich.gesamt import stelle_gegenueber
    from analyse.auswertung.vergleich.schranke import Anspruch
    from analyse.befehle import ablauf
    from analyse.darstellung.vergleich import dokument, schrankensatz
    from analyse.tabelle.lauf import Lesart, lies_laeufe, warnungen_von
    from analyse.tabelle.reihe import SUMMEN
    from analyse.urteil.regeln import lade_regeln

    ablauf.pruefe_ausgabe(ziel, ueberschreiben, *laeufe, faelle, werkzeuge, parser)
    art, gezeigt = ablauf.format_fuer(format, ziel), None if alle else ablauf.GEZEIGT
    regeln = lade_regeln(parser, faelle, werkzeuge, dialekt, wie_gespeichert)
    anspruch = (
        Anspruch(schranke, max_latenzfaktor) if schranke or max_latenzfaktor is not None else None
    )
    with ablauf.betrieb(kerne) as betrieb:
        gelesen = lies_laeufe(
            laeufe, Lesart(regeln, SUMMEN, tag or (), stufe or (), betrieb, bool(anspruch))
        )
        ergebnis = stelle_gegenueber(
            gelesen, ablauf.umfang(art, alle, ohne_inhalte, befund), anspruch
        )
    bloecke = dokument(ergebnis, gezeigt, mit_bild=art == "html")
    stuecke = ablauf.gesetzter_bericht(art, ergebnis, bloecke, alle, ziel)
    ablauf.liefere(stuecke, [*warnungen_von(gelesen), *ergebnis.warnungen], ziel, ueberschreiben)
    if not ergebnis.schranke:
        return
    # Where the result is no text on stdout, a CI log still ends with the gate.
    if ziel or (art != "text" and not ergebnis.schranke.bestanden):
        melde(schrankensatz(ergebnis.schranke).text)
    if not ergebnis.schranke.bestanden:
        raise typer.Exit(UNVOLLSTAENDIG)
