"""`bericht` and `vergleich`."""

from typing import Annotated, Literal

import typer

from analyse.befehle import optionen as o
from analyse.befehle.schranke import ende_mit, verlangte_quote
from analyse.begriffe import Schrankenart


def bericht(
    laeufe: o.Laeufe,
    aus: o.Berichtsoptionen,
    ein: o.Laufoptionen,
    schranke: Annotated[
        bool, typer.Option("--schranke", help="Exit 1 unless every case succeeds.")
    ] = False,
    mindestquote: Annotated[
        str | None, typer.Option(metavar="X", help="Exit 1 below this rate instead, as 0.9 or 90%.")
    ] = None,
) -> None:
    """Rate, stages, verdicts, what fails most, latency and advice."""
    from analyse.auswertung.bericht import bericht
    from analyse.befehle import ausgabe, eingabe
    from analyse.laeufe.auswahl import Auswahl

    quote = verlangte_quote(schranke, mindestquote, laeufe)
    eingabe.pruefe_ausgabe(aus.ziel, aus.ueberschreiben, laeufe, ein)
    ansicht = ausgabe.berichtsansicht(aus)
    with eingabe.lader_fuer(ein, ganze=ansicht.verlaeufe) as lader:
        auswahl = Auswahl(ein.tag, ein.stufe, aus.befund, streng=quote is not None)
        gelesen = lader.laeufe(laeufe, auswahl)
        ergebnis = bericht(gelesen, ausgabe.umfang(ansicht, aus.befund), quote)
        gezeigt = ausgabe.fuers_format(ergebnis, gelesen, (), auswahl, ansicht)
        ansicht = ausgabe.mit_decknamen(ansicht, gelesen)
    ausgabe.liefere(gezeigt, ansicht, aus.ziel, aus.ueberschreiben)
    ende_mit(ergebnis.schranke, aus, ansicht.format)


def vergleich(
    laeufe: Annotated[
        list[str],
        typer.Argument(
            metavar="ALT NEU...",
            help="Protocols, logs or DATEI:TAG; one file with several runs will do.",
        ),
    ],
    aus: o.Berichtsoptionen,
    ein: o.Laufoptionen,
    schranke: Annotated[
        Schrankenart | None,
        typer.Option(
            help="Exit 1 if any case got worse (fall, for stable runs), on a drop beyond noise "
            "(belegt, with a soll; signifikant looks at no single case), on other behaviour "
            "beyond noise (verhalten, without a soll), or on any new calls (aufrufe)."
        ),
    ] = None,
    max_latenzfaktor: Annotated[
        float | None,
        typer.Option(
            min=0,
            metavar="X",
            help="Exit 1 if the median or mean latency ratio is above X.",
        ),
    ] = None,
    max_kostenfaktor: Annotated[
        float | None,
        typer.Option(
            min=0,
            metavar="X",
            help="Exit 1 if a round costs more than X times as much, or a cost is unknown.",
        ),
    ] = None,
    gegen: Annotated[
        Literal["erster", "vorher"],
        typer.Option(help="What each later run is held against, also by the gate."),
    ] = "erster",
) -> None:
    """Two runs or a series: did it get better, where, and why."""
    from msgspec.structs import replace

    from analyse.auswertung.vergleich.gegenueberstellung import gezeigte_laeufe, stelle_gegenueber
    from analyse.auswertung.vergleich.schranke import Anspruch
    from analyse.befehle import ausgabe, eingabe
    from analyse.befehle.abhilfe import abhilfen, ursachenbefehl
    from analyse.laeufe.auswahl import Auswahl

    eingabe.pruefe_ausgabe(aus.ziel, aus.ueberschreiben, laeufe, ein)
    ansicht = ausgabe.berichtsansicht(aus)
    mit_schranke = bool(schranke) or max_latenzfaktor is not None or max_kostenfaktor is not None
    anspruch = Anspruch(schranke, max_latenzfaktor, max_kostenfaktor) if mit_schranke else None
    with eingabe.lader_fuer(ein, ganze=ansicht.verlaeufe) as lader:
        auswahl = Auswahl(ein.tag, ein.stufe, aus.befund, mit_schranke)
        paare = lader.laufpaare(laeufe, auswahl, gegen_vorigen=gegen == "vorher")
        ergebnis = stelle_gegenueber(paare, ausgabe.umfang(ansicht, aus.befund), anspruch)
        ergebnis.vergleiche[:] = (
            replace(vergleich, ursachenbefehl=ursachenbefehl(paar, vergleich, ein))
            for paar, vergleich in zip(paare, ergebnis.vergleiche, strict=True)
        )
        if ergebnis.schranke and not ergebnis.schranke.bestanden:
            gelesen = [paare[0].alt.lauf, *(paar.neu.lauf for paar in paare)]
            ergebnis.schranke.abhilfen.extend(abhilfen(ergebnis, gelesen, ein))
        gezeigt = ausgabe.fuers_format(ergebnis, gezeigte_laeufe(paare), paare, auswahl, ansicht)
        ansicht = ausgabe.mit_decknamen(ansicht, gezeigte_laeufe(paare))
    ausgabe.liefere(gezeigt, ansicht, aus.ziel, aus.ueberschreiben)
    ende_mit(ergebnis.schranke, aus, ansicht.format)
