"""`lauf`."""

import os
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import typer

from analyse.befehle import optionen as gemeinsam
from analyse.befehle.konsole import melde
from analyse.fehler import Eingabefehler
from aufnahme.befehle import optionen as o
from aufnahme.variablen import WIEDERGABE

if TYPE_CHECKING:
    from analyse.erwartung.projektdatei import Vorgaben

# An option also takes the place of the key that would not go with it.
_VERDRAENGT = {
    "url": "schluessel_variable",
    "mcp": "werkzeuge",
    "max_tokens": "max_completion_tokens",
    "max_completion_tokens": "max_tokens",
}


def _geltende(vorgaben: "Vorgaben", aufruf: typer.Context) -> dict[str, Any]:
    """The file's values for the options that were not typed."""
    quellen = {name: aufruf.get_parameter_source(name) for name in aufruf.params}
    getippt = {name for name, quelle in quellen.items() if quelle and quelle.name == "COMMANDLINE"}
    if WIEDERGABE in os.environ:
        getippt.add("url")  # a replay stands in for the file's server
    getippt |= {_VERDRAENGT[name] for name in getippt & _VERDRAENGT.keys()}
    werte = vorgaben.werte | vorgaben.werte.get("lauf", {})
    return {name: wert for name, wert in werte.items() if name not in getippt}


def lauf(
    aufruf: typer.Context,
    fragen: o.Frageoptionen,
    aus: o.Zieloptionen,
    senden: o.Sendeoptionen,
    projekt: gemeinsam.Regeloptionen,
) -> None:
    """Ask a model the cases and record every exchange. [lauf] in analyse.toml gives defaults."""
    from aufnahme.befehle.aufzeichnen import endpunkt_fuer, zeichne_auf
    from aufnahme.befehle.laufplan import plane, sendeform
    from aufnahme.senden.werkzeugserver import Werkzeugserver

    vorgaben = projekt.projektdatei
    geltende = _geltende(vorgaben, aufruf)
    fragen = replace(fragen, **{n: wert for n, wert in geltende.items() if hasattr(fragen, n)})
    senden = replace(senden, **{n: wert for n, wert in geltende.items() if hasattr(senden, n)})
    tags = o.tags_je_modell(fragen.modell, aus, senden, aufruf)
    if fragen.mcp_kopfzeile and not fragen.mcp:
        raise Eingabefehler("--mcp-kopfzeile needs a URL as --mcp")
    zugang = fragen.mcp_env or (), fragen.mcp_kopfzeile or ()
    server = Werkzeugserver(fragen.mcp, *zugang, senden.timeout) if fragen.mcp else None
    form = sendeform(fragen.schnittstelle, senden.url)
    endpunkt = endpunkt_fuer(
        senden, form.pfad_unter(""), server.geheimnisse.werte if server else ()
    )
    regeln = projekt.regeln()
    if eigene := [name for name in vorgaben.werte.get("lauf", ()) if name in geltende]:
        melde(f"Defaults from [lauf] in {vorgaben.datei}: {', '.join(eigene)}.")
    plaene = list(plane(form, fragen, senden, tags, endpunkt, server, regeln))
    zeichne_auf(plaene, endpunkt, aus, senden, [fragen.faelle, fragen.werkzeuge], regeln)
