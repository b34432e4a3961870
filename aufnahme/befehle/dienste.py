"""`proxy` and `wiedergabe`."""

from contextlib import nullcontext
from functools import partial
from typing import Annotated

import typer

from analyse.befehle import optionen as gemeinsam
from analyse.befehle.konsole import UNVOLLSTAENDIG, gib_aus, melde, melde_warnungen
from analyse.begriffe import Verlaeufe
from aufnahme.befehle import optionen as o

_LOKAL = "127.0.0.1"


def proxy(url: o.Url, port: o.Port, aus: o.Zieloptionen, host: o.Host = _LOKAL) -> None:
    """Record an application's own traffic: point its base URL here."""
    from aufnahme.befehle.aufzeichnen import oeffne_protokoll
    from aufnahme.beobachtung import neuer_kopf
    from aufnahme.endpunkt import lies_endpunkt
    from aufnahme.mitschnitt.ablage import Ablage
    from aufnahme.mitschnitt.mitschnitt import Mitschnitt
    from aufnahme.mitschnitt.proxy import Proxy
    from aufnahme.server import adresse, diene, lausche

    endpunkt = lies_endpunkt(url, mit_schluessel=False)
    kopf = neuer_kopf(aus.ziel, aus.tag, o.paare("--meta", aus.meta), url=endpunkt.name)
    with oeffne_protokoll(aus) as schreiber, lausche(host, port) as anschluss:
        if aus.ueberschreiben:
            # Even if no request comes, a gate must not meet the run before this one.
            schreiber.ordne_ende()
        ablage = Ablage(lambda _: nullcontext(schreiber), lambda text: melde_warnungen([text]))
        bedienung = Proxy(endpunkt, Mitschnitt(kopf, ablage.lege_ab, endpunkt.geheimnisse))
        basis = endpunkt.geheimnisse.schwaerze(endpunkt.basis)
        melde(f"Listening on {adresse(anschluss)}{basis}, for {endpunkt.name}. Ctrl-C stops.")
        diene(anschluss, bedienung)
    gib_aus([f"Lines added to {aus.ziel}: {ablage.geschrieben}.\n"])
    if ablage.verloren:
        raise typer.Exit(UNVOLLSTAENDIG)


def wiedergabe(
    lauf: gemeinsam.Lauf,
    port: o.Port,
    projekt: gemeinsam.Vorgabeoptionen,
    host: o.Host = _LOKAL,
    echtzeit: Annotated[
        bool, typer.Option("--echtzeit", help="Answer at the recorded pace.")
    ] = False,
    maskiere: gemeinsam.Masken = None,
) -> None:
    """Serve a run's recorded answers, as the endpoint that it was recorded from."""
    from aufnahme.server import adresse, diene, lausche

    # Listening comes first, so that a client that starts soon after waits instead of failing.
    with lausche(host, port) as anschluss:
        from analyse.darstellung.meldungen import in_worten
        from analyse.laeufe.lader import Lader
        from analyse.laeufe.warnungen import laufwarnungen
        from aufnahme.abspielen.antwortindex import Antwortindex
        from aufnahme.abspielen.dienst import bediene

        with Lader(ganze=Verlaeufe.ALLE) as lader:
            gelesen = lader.lauf(lauf)
            melde_warnungen(map(in_worten, laufwarnungen(gelesen)))
            index = Antwortindex(gelesen, projekt.vorgaben.regeln(maskiere=maskiere).maskiere)
            ort = f"{adresse(anschluss)}/v1"
            melde(f"Listening on {ort} with {index.anfragen} answers. Ctrl-C stops.")
            diene(anschluss, partial(bediene, index, echtzeit))
