"""`proxy` and `wiedergabe`."""

import os
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager, nullcontext
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Argument, Option

from analyse.befehle import optionen as gemeinsam
from analyse.befehle.konsole import UNVOLLSTAENDIG, als_eine_zeile, gib_aus, melde, melde_warnungen
from analyse.begriffe import Verlaeufe
from analyse.fehler import Eingabefehler
from aufnahme.befehle import optionen as o
from aufnahme.kommando import Kommando, Kommandofehler

if TYPE_CHECKING:
    from aufnahme.mitschnitt.ablage import Ablage
    from aufnahme.mitschnitt.wege import Weg

_LOKAL = "127.0.0.1"

Befehl = Annotated[
    list[str] | None,
    Argument(
        metavar="-- COMMAND",
        help="Run this with the SDKs' base URL variables pointed here, and end with it.",
    ),
]
Port = Annotated[int, Option("--port", min=0, max=65535, metavar="N", help="0 picks a free one.")]
Host = Annotated[
    str,
    Option("--host", metavar="HOST", help="The address to listen on. There is no authentication."),
]


@contextmanager
def _kommando(befehl: list[str] | None) -> Iterator[Kommando | None]:
    try:
        yield Kommando(befehl) if befehl else None
    except Kommandofehler as fehler:
        melde(f"error: {als_eine_zeile(str(fehler))}")
        raise typer.Exit(fehler.code) from None


def _nenne_ziele(wege: Mapping[str, "Weg"]) -> None:
    from aufnahme.variablen import ANBIETER

    ziele: dict[str, dict[str, None]] = {}
    for anbieter in ANBIETER:
        for weg in filter(None, map(wege.get, anbieter.variablen)):
            ziele.setdefault(weg.endpunkt.name, {})[anbieter.name] = None
    for ziel, namen in ziele.items():
        wessen = "all providers" if len(namen) >= len(ANBIETER) - 1 else ", ".join(namen)
        melde(f"Recording for {ziel}, from clients of {wessen}.")


def _summe(aus: o.Zieloptionen, ablage: "Ablage") -> str:
    fehler = ablage.geschrieben - ablage.beantwortet
    davon = f" Request errors among them: {fehler}." if fehler else ""
    return f"Lines added to {aus.ziel}: {ablage.geschrieben}.{davon}"


def proxy(
    aus: o.Zieloptionen,
    befehl: Befehl = None,
    url: Annotated[
        str | None,
        Option(
            "--url", metavar="URL", help="The model's base URL. Default: the SDKs' variables say."
        ),
    ] = None,
    runden: Annotated[int, Option(min=1, metavar="N", help="Run the command this many times.")] = 1,
    port: Port = 0,
    host: Host = _LOKAL,
) -> None:
    """Record an application's own traffic: proxy -o neu.jsonl -- python app.py"""
    from analyse.geheimnisse import Geheimnisse
    from aufnahme.befehle.aufzeichnen import oeffne_protokoll
    from aufnahme.beobachtung import neuer_kopf
    from aufnahme.mitschnitt.ablage import Ablage
    from aufnahme.mitschnitt.ertrag import Ertrag
    from aufnahme.mitschnitt.mitschnitt import Mitschnitt
    from aufnahme.mitschnitt.proxy import Proxy
    from aufnahme.mitschnitt.wege import direkter_weg, plane_wege, uebergangene
    from aufnahme.server import Auftrag, adresse, adresse_von_hier, diene, lausche

    if not befehl and (runden > 1 or not url):
        ohne = "--runden needs a command" if url else "give --url, or a command"
        raise Eingabefehler(f"{ohne}, as in: aufnahme proxy -o neu.jsonl -- python app.py")
    wege = plane_wege(url, os.environ, port) if befehl else {}
    # A port for each, so that nothing but the port decides where a key goes. The first has --port.
    alle = dict.fromkeys([*([direkter_weg(url)] if url else ()), *wege.values()])
    kopf = neuer_kopf(aus.ziel, aus.tag, o.paare("--meta", aus.meta))
    geheimnisse = Geheimnisse([wert for weg in alle for wert in weg.endpunkt.geheimnisse.werte])
    with _kommando(befehl) as kommando, oeffne_protokoll(aus) as schreiber, ExitStack() as offene:
        ablage = Ablage(lambda _: nullcontext(schreiber), lambda text: melde_warnungen([text]))
        mitschnitt = Mitschnitt(kopf, ablage.lege_ab, geheimnisse, ablage.bereinige)
        anschluesse = {
            weg: offene.enter_context(lausche(host, 0 if nummer else port))
            for nummer, weg in enumerate(alle)
        }
        proxys = {anschluss: Proxy(weg, mitschnitt) for weg, anschluss in anschluesse.items()}
        if aus.ueberschreiben:
            # Even if no request comes, a gate must not meet the run before this one.
            schreiber.ordne_ende()
        if kommando:
            _nenne_ziele(wege)
            melde_warnungen(uebergangene(wege, os.environ))
            urls = {v: adresse_von_hier(anschluesse[weg]) + weg.basis for v, weg in wege.items()}
            ertrag = Ertrag(ablage, mitschnitt, proxys.values(), url)
            if runden > 1:
                mitschnitt.neuer_start()
            # The standard output is the command's.
            offene.callback(lambda: melde(_summe(aus, ablage)))
            diene(proxys, Auftrag(kommando, urls, ertrag.schliesse_start, runden))
        else:
            [(weg, anschluss)] = anschluesse.items()
            ort = f"{adresse(anschluss)}{geheimnisse.schwaerze(weg.basis)}"
            melde(f"Listening on {ort}, for {weg.endpunkt.name}. Ctrl-C stops.")
            diene(proxys)
            gib_aus([f"Lines added to {aus.ziel}: {ablage.geschrieben}.\n"])
    if ablage.verloren:
        raise typer.Exit(UNVOLLSTAENDIG)


def wiedergabe(
    lauf: gemeinsam.Lauf,
    projekt: gemeinsam.Vorgabeoptionen,
    befehl: Befehl = None,
    port: Port = 0,
    host: Host = _LOKAL,
    echtzeit: Annotated[bool, Option("--echtzeit", help="Answer at the recorded pace.")] = False,
    maskiere: gemeinsam.Masken = None,
) -> None:
    """Serve a run's recorded answers, as the endpoint that it was recorded from."""
    from aufnahme.server import Auftrag, adresse, adresse_von_hier, diene, lausche

    # Listening comes first, so that a client that starts soon after waits instead of failing.
    with _kommando(befehl) as kommando, lausche(host, port) as anschluss:
        from analyse.darstellung.meldungen import in_worten
        from analyse.laeufe.lader import Lader
        from analyse.laeufe.warnungen import laufwarnungen
        from aufnahme.abspielen.antwortindex import Antwortindex
        from aufnahme.abspielen.dienst import Wiedergabe

        with Lader(ganze=Verlaeufe.ALLE) as lader:
            gelesen = lader.lauf(lauf)
            melde_warnungen(map(in_worten, laufwarnungen(gelesen)))
            index = Antwortindex(gelesen, projekt.vorgaben.regeln(maskiere=maskiere).maskiere)
            bedienung, auftrag = Wiedergabe(index, echtzeit), None
            if kommando:
                urls = bedienung.urls(adresse_von_hier(anschluss), os.environ)
                auftrag = Auftrag(kommando, urls, bedienung.mangel)
            else:
                ort = f"{adresse(anschluss)}/v1"
                melde(f"Listening on {ort} with {index.anfragen} answers. Ctrl-C stops.")
            diene({anschluss: bedienung}, auftrag)
