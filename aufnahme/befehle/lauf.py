"""`lauf`."""

import os
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import typer

from analyse.befehle import optionen as gemeinsam
from analyse.befehle.konsole import melde
from analyse.begriffe import Sendeart
from analyse.fehler import Eingabefehler
from aufnahme.befehle import optionen as o
from aufnahme.variablen import WIEDERGABE

if TYPE_CHECKING:
    from analyse.erwartung.projektdatei import Vorgaben
    from aufnahme.endpunkt import Endpunkt

# An option also takes the place of the key that would not go with it.
_VERDRAENGT = {
    "url": "schluessel_variable",
    "mcp": "werkzeuge",
    "max_tokens": "max_completion_tokens",
    "max_completion_tokens": "max_tokens",
}
# What a run does not give, so that the file's value holds beside --wie too.
_ZUM_SERVER = {"url", "schluessel_variable", "parallel", "versuche", "timeout", "aufwaermen"}


def _geltende(vorgaben: "Vorgaben", aufruf: typer.Context) -> dict[str, Any]:
    """The file's values for the options that were not typed."""
    quellen = {name: aufruf.get_parameter_source(name) for name in aufruf.params}
    getippt = {name for name, quelle in quellen.items() if quelle and quelle.name == "COMMANDLINE"}
    if WIEDERGABE in os.environ:
        getippt.add("url")  # a replay stands in for the file's server
    getippt |= {_VERDRAENGT[name] for name in getippt & _VERDRAENGT.keys()}
    werte = vorgaben.werte | vorgaben.werte.get("lauf", {})
    if "wie" in getippt:
        # What a server speaks goes with its URL.
        mit_url = {"schnittstelle"} if "url" in werte.keys() - getippt else set()
        getippt |= werte.keys() - _ZUM_SERVER - mit_url - {"faelle"}
    return {name: wert for name, wert in werte.items() if name not in getippt}


def lauf(
    aufruf: typer.Context,
    fragen: o.Frageoptionen,
    aus: o.Zieloptionen,
    senden: o.Sendeoptionen,
    projekt: gemeinsam.Regeloptionen,
) -> None:
    """Ask a model the cases and record every exchange. [lauf] in analyse.toml gives defaults."""
    from analyse.schnittstellen.senden.muster import SENDEFORMEN
    from aufnahme.befehle.aufzeichnen import endpunkt_fuer, zeichne_auf
    from aufnahme.befehle.laufplan import plane, sendeart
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
    art = sendeart(fragen.schnittstelle, senden.url)

    def endpunkt_bei(art: Sendeart) -> "Endpunkt":
        geheime = server.geheimnisse.werte if server else ()
        getippter_schluessel = senden.schluessel_variable and "schluessel_variable" not in geltende
        nur_laut_datei = "url" in geltende and not getippter_schluessel
        endpunkt = endpunkt_fuer(senden, SENDEFORMEN[art].pfad_unter(""), geheime, nur_laut_datei)
        if eigene := [name for name in vorgaben.werte.get("lauf", ()) if name in geltende]:
            melde(f"Defaults from [lauf] in {vorgaben.datei}: {', '.join(eigene)}.")
        return endpunkt

    if not fragen.wie:
        endpunkt, regeln, gegen = endpunkt_bei(art := art or Sendeart.CHAT), projekt.regeln(), []
        plaene = list(plane(SENDEFORMEN[art], fragen, senden, tags, endpunkt, server, regeln))
    else:
        from analyse.schnittstellen.senden.uebernahme import sendeart_von
        from aufnahme.befehle import nachspielplan as wie

        werkzeuge = (vorgaben.werte | vorgaben.werte.get("lauf", {})).get("werkzeuge")
        with wie.vorlage(fragen.wie, fragen.faelle, projekt.regeln()) as alt:
            endpunkt = endpunkt_bei(art or sendeart_von(alt.erste.anfrage) or Sendeart.CHAT)
            plaene = list(wie.plane(alt, art, fragen, senden, tags, endpunkt, server, werkzeuge))
            regeln, gegen = alt.optionen.regeln, wie.zum_vergleich(alt, fragen, senden, vorgaben)
    eingaben = fragen.faelle, fragen.werkzeuge, fragen.wie
    zeichne_auf(plaene, endpunkt, aus, senden, eingaben, regeln, gegen)
