"""`zeige` and `latenz`."""

from typing import Annotated, Literal

from typer import Argument, Option

from analyse.befehle import optionen as o
from analyse.begriffe import Verlaeufe


def zeige(
    laeufe: o.Laeufe,
    fall: Annotated[
        str, Argument(metavar="FALL", help="The case's id or name, or a part of its question.")
    ],
    ein: o.Laufoptionen,
    runde: Annotated[int | None, Option(metavar="N", help="Only this round.")] = None,
    roh: Annotated[bool, Option("--roh", help="Also the whole request and response.")] = False,
    alle: o.Alle = False,
    format: o.Format = "text",
    befund: o.Befunde = None,
) -> None:
    """One case in each run: what was asked, called and returned, and what is wrong."""
    from analyse.auswertung.fallansicht import fallansicht
    from analyse.befehle import ausgabe, eingabe
    from analyse.darstellung.bloecke import Ansicht
    from analyse.laeufe.auswahl import Auswahl

    with eingabe.lader_fuer(ein, ganze=Verlaeufe.ALLE) as lader:
        gelesen = lader.laeufe(laeufe, Auswahl(ein.tag, ein.stufe, befund))
        ergebnis = fallansicht(gelesen, fall, runde, befund or ())
    ausgabe.liefere(ergebnis, Ansicht(format, alle, mit_koerpern=roh))


def latenz(
    laeufe: o.Laeufe,
    ein: o.Laufoptionen,
    nach: Annotated[
        Literal["stufe", "befund"] | None, Option(help="A histogram per stage or verdict.")
    ] = None,
    erstes_token: Annotated[
        bool, Option("--erstes-token", help="The time to a stream's first token, not to its end.")
    ] = False,
    format: o.Format = "text",
    befund: o.Befunde = None,
) -> None:
    """Latency histograms on shared bins."""
    from analyse.auswertung.latenz import latenz
    from analyse.befehle import ausgabe, eingabe
    from analyse.darstellung.bloecke import Ansicht
    from analyse.laeufe.auswahl import Auswahl

    with eingabe.lader_fuer(ein) as lader:
        gelesen = lader.laeufe(laeufe, Auswahl(ein.tag, ein.stufe, befund))
        ergebnis = latenz(
            gelesen, nach, befund or (), "erstes_token_s" if erstes_token else "dauer_s"
        )
    ausgabe.liefere(ergebnis, Ansicht(format))
