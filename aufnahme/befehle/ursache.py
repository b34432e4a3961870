"""`ursache`."""

from pathlib import Path
from typing import Annotated

import typer

from analyse.befehle import optionen as gemeinsam
from analyse.begriffe import Verlaeufe
from analyse.fehler import Eingabefehler
from aufnahme.befehle import optionen as o
from aufnahme.befehle.laufvorgaben import geltende_vorgaben, mit_vorgaben

_ABLAGE = Path("ursache.jsonl")


def ursache(
    aufruf: typer.Context,
    laeufe: Annotated[
        list[str],
        typer.Argument(metavar="ALT NEU", help="Two runs with their requests, or a file of two."),
    ],
    senden: o.Serveroptionen,
    ein: gemeinsam.Leseoptionen,
    max_anfragen: Annotated[
        int | None,
        typer.Option(min=0, metavar="N", help="Send no more. Default: five times the expected."),
    ] = None,
    ziel: Annotated[
        Path | None,
        typer.Option(
            "-o",
            "--ziel",
            metavar="ZIEL",
            help=f"Keep the answers here. Default: add to {_ABLAGE}.",
        ),
    ] = None,
    ueberschreiben: gemeinsam.Ueberschreiben = False,
    format: gemeinsam.Format = "text",
    alle: gemeinsam.Alle = False,
) -> None:
    """Find which sentence, description or parameter made cases worse, by undoing changes."""
    from analyse.auswertung.ursachensuche.proben import KEINE
    from analyse.befehle import eingabe
    from analyse.darstellung.bloecke import Ansicht
    from analyse.laeufe.auswahl import Auswahl
    from aufnahme.befehle.aufzeichnen import endpunkt_fuer
    from aufnahme.befehle.ursachensuche import plane, suche_ursachen

    aus = o.Zieloptionen(ziel or _ABLAGE, None, None, not (ziel or ueberschreiben), ueberschreiben)
    eingabe.pruefe_ausgabe(aus.ziel, True, laeufe, ein)
    senden = mit_vorgaben(senden, geltende := geltende_vorgaben(ein.projektdatei, aufruf))
    with eingabe.lader_fuer(ein, ganze=Verlaeufe.ALLE) as lader:
        paar, *weitere = lader.laufpaare(laeufe, Auswahl(stufen=senden.stufe))
        if weitere:
            raise Eingabefehler(f"these are {len(weitere) + 2} runs; choose two, as DATEI:TAG")
        plan = plane(paar, senden.fall or ())
        erste = plan.anfrage(plan.kandidaten[0].alle()[0], KEINE, "")
        endpunkt = endpunkt_fuer(senden, erste.pfad, geltende)
        suche_ursachen(paar, plan, endpunkt, senden, aus, max_anfragen, Ansicht(format, alle))
