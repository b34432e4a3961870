"""`zeige` and `latenz`."""

from typing import Annotated, Literal

from typer import Argument, Option

from analyse.befehle import optionen as o


def zeige(
    lauf: o.Lauf,
    fall: Annotated[str, Argument(metavar="FALL", help="The case's id.")],
    ein: o.Laufoptionen,
    runde: Annotated[int | None, Option(metavar="N", help="Only this round.")] = None,
    roh: Annotated[bool, Option("--roh", help="Also the whole request and response.")] = False,
    format: o.Format = "text",
    befund: o.Befunde = None,
) -> None:
    """One case: request, raw output, ist against soll, tool results."""
    from analyse.auswertung.einzelfall import fallansicht
    from analyse.befehle import ausgabe, eingabe
    from analyse.darstellung.bloecke import Ansicht
    from analyse.laeufe.auswahl import Auswahl

    with eingabe.lader_fuer(ein) as lader:
        laeufe = lader.laeufe([lauf], Auswahl(ein.tag, ein.stufe, befund))
        ergebnis = fallansicht(laeufe, fall, runde, befund or ())
    ausgabe.liefere(ergebnis, Ansicht(format, mit_koerpern=roh))


def latenz(
    laeufe: o.Laeufe,
    ein: o.Laufoptionen,
    nach: Annotated[
        Literal["stufe", "befund"] | None, Option(help="A histogram per stage or verdict.")
    ] = None,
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
    ausgabe.liefere(latenz(gelesen, nach, befund or ()), Ansicht(format))
