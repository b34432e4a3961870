"""`proxy` and `wiedergabe`."""

from typing import Annotated

import typer

from analyse.befehle import optionen as gemeinsam
from analyse.befehle.konsole import UNVOLLSTAENDIG, gib_aus, melde, warne
from aufnahme.befehle import optionen as o

_LOKAL = "127.0.0.1"


def proxy(
    url: o.Url,
    port: o.Port,
    ziel: gemeinsam.Ziel,
    host: o.Host = _LOKAL,
    tag: o.Tag = None,
    meta: o.Meta = None,
    anhaengen: o.Anhaengen = False,
    ueberschreiben: gemeinsam.Ueberschreiben = False,
) -> None:
    """Record an application's own traffic: point its base URL here."""
    from aufnahme.befehle.ablauf import Ausgabe
    from aufnahme.endpunkt import lies_endpunkt
    from aufnahme.mitschnitt.mitschnitt import Mitschnitt
    from aufnahme.mitschnitt.proxy import Proxy
    from aufnahme.schreiber import Abbruch
    from aufnahme.server import adresse, diene, lausche
    from aufnahme.zeile import laufkopf

    endpunkt = lies_endpunkt(url, mit_schluessel=False)
    kopf = laufkopf(ziel, tag, o.paare("--meta", meta), url=endpunkt.name)
    verloren = 0

    def schreibe(zeile: bytes) -> None:
        """The application keeps its answers when the disk is full."""
        nonlocal verloren
        try:
            schreiber.schreibe(zeile)
        except Abbruch as fehler:
            verloren += 1
            warne([f"a request was not recorded: {fehler}"])

    with (
        Ausgabe(ziel, ueberschreiben, anhaengen).oeffne() as schreiber,
        lausche(host, port) as anschluss,
    ):
        if ueberschreiben:
            # Even if no request comes, a gate must not meet the run before this one.
            schreiber.ordne_ende()
        mitschnitt = Mitschnitt(kopf, schreibe, endpunkt.geheimnisse)
        bedienung = Proxy(endpunkt, mitschnitt)
        basis = endpunkt.geheimnisse.schwaerze(endpunkt.basis)
        melde(f"Listening on {adresse(anschluss)}{basis}, for {endpunkt.name}. Ctrl-C stops.")
        diene(anschluss, bedienung)
    gib_aus([f"Lines added to {ziel}: {mitschnitt.zeilen - verloren}.\n"])
    if verloren:
        raise typer.Exit(UNVOLLSTAENDIG)


def wiedergabe(
    lauf: gemeinsam.Lauf,
    port: o.Port,
    host: o.Host = _LOKAL,
    echtzeit: Annotated[
        bool, typer.Option("--echtzeit", help="Answer at the recorded pace.")
    ] = False,
) -> None:
    """Serve a run's recorded answers, as the endpoint that it was recorded from."""
    from aufnahme.server import adresse, diene, lausche

    # Listening comes first, so that a client that starts soon after waits instead of failing.
    with lausche(host, port) as anschluss:
        from analyse.tabelle.lauf import Lesart, ein_lauf
        from aufnahme.wiedergabe import Wiedergabe

        gelesen = ein_lauf(lauf, Lesart())
        warne(gelesen.warnungen)
        bedienung = Wiedergabe(gelesen, echtzeit)
        melde(
            f"Listening on {adresse(anschluss)}/v1 with {bedienung.anfragen} answers. Ctrl-C stops."
        )
        diene(anschluss, bedienung)
