"""`lauf`."""

from typing import TYPE_CHECKING

import typer

from analyse.befehle import optionen as gemeinsam
from analyse.befehle.konsole import melde
from analyse.begriffe import Sendeart
from analyse.fehler import Eingabefehler
from aufnahme.befehle import optionen as o
from aufnahme.befehle.laufvorgaben import geltende_vorgaben, mit_vorgaben

if TYPE_CHECKING:
    from aufnahme.endpunkt import Endpunkt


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
    geltende = geltende_vorgaben(vorgaben, aufruf)
    fragen, senden = mit_vorgaben(fragen, geltende), mit_vorgaben(senden, geltende)
    tags = o.tags_je_modell(fragen.modell, aus, senden, aufruf)
    if fragen.mcp_kopfzeile and not fragen.mcp:
        raise Eingabefehler("--mcp-kopfzeile needs a URL as --mcp")
    zugang = fragen.mcp_env or (), fragen.mcp_kopfzeile or ()
    server = Werkzeugserver(fragen.mcp, *zugang, senden.timeout) if fragen.mcp else None
    art = sendeart(fragen.schnittstelle, senden.url)

    def endpunkt_bei(art: Sendeart) -> "Endpunkt":
        geheime = server.geheimnisse.werte if server else ()
        endpunkt = endpunkt_fuer(senden, SENDEFORMEN[art].pfad_unter(""), geltende, geheime)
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
