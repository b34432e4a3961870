"""`lauf` and `werkzeuge`."""

import json
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from analyse.befehle import optionen as gemeinsam
from analyse.befehle.konsole import gib_aus, melde_warnungen
from analyse.fehler import Eingabefehler
from aufnahme.befehle import optionen as o

if TYPE_CHECKING:
    from analyse.erwartung.falldatei import Fall
    from analyse.erwartung.regeln import Regeln
    from analyse.protokoll.werkzeuge import Werkzeuge
    from aufnahme.senden.werkzeugserver import Werkzeugserver


def werkzeuge(
    mcp: Annotated[str, Option(metavar="SERVER", help="An MCP server's command line or URL.")],
    ziel: gemeinsam.Ziel,
    mcp_env: o.McpUmgebung = None,
    mcp_kopfzeile: o.McpKopfzeilen = None,
    ueberschreiben: gemeinsam.Ueberschreiben = False,
) -> None:
    """Export an MCP server's tools in chat form, descriptions verbatim."""
    import asyncio

    from analyse.geheimnisse import nach_form
    from analyse.protokoll.ausgabedatei import pruefe_ziel, schreibe_datei
    from aufnahme.senden.werkzeugserver import Werkzeugserver

    pruefe_ziel(ziel, ueberschreiben)
    server = Werkzeugserver(mcp, mcp_env or (), mcp_kopfzeile or ())
    liste = asyncio.run(server.werkzeuge())
    liste = server.geheimnisse.mit(nach_form(liste)).schwaerze(liste)
    text = json.dumps(liste, ensure_ascii=False, indent=2) + "\n"
    schreibe_datei(ziel, [text.encode(errors="backslashreplace")], ueberschreiben)
    gib_aus([f"Tools written to {ziel}: {len(liste)}.\n"])


def _angebot(datei: str | None, server: "Werkzeugserver | None") -> "Werkzeuge":
    """The server is asked even beside a file, so that it fails before the first request."""
    import asyncio

    from analyse.laeufe.werkzeuge_aus_lauf import werkzeuge_von
    from analyse.protokoll.werkzeuge import werkzeuge_aus

    aus_datei = werkzeuge_von(datei) if datei else None
    vom_server = werkzeuge_aus(asyncio.run(server.werkzeuge())) if server else None
    if not (angebot := aus_datei or vom_server):
        raise Eingabefehler(
            "there are no tools: pass --werkzeuge, or an --mcp server that has some"
        )
    return angebot


def _waehle(
    datei: str, faelle: "list[Fall]", ids: Sequence[str], stufen: Sequence[str]
) -> "list[Fall]":
    fehlende = [f"case {name}" for name in sorted(set(ids) - {fall.id for fall in faelle})]
    fehlende += (f"stage {name}" for name in sorted(set(stufen) - {fall.stufe for fall in faelle}))
    if fehlende:
        raise Eingabefehler(f"{datei}: there is no {', no '.join(fehlende)}")
    gewaehlt = [f for f in faelle if (not ids or f.id in ids) and (not stufen or f.stufe in stufen)]
    if not gewaehlt:
        raise Eingabefehler(f"{datei}: no case passes both --fall and --stufe")
    return gewaehlt


def _warnungen_zum_soll(faelle: "list[Fall]", angebot: "Werkzeuge", regeln: "Regeln") -> list[str]:
    from analyse.darstellung.meldungen import in_worten
    from analyse.erwartung.soll import lies_soll
    from analyse.urteil.sollpruefung import MAX_GENANNTE, sollwarnungen, ungenannte

    warnungen: list[str] = []
    for fall in faelle:
        for soll in (*(zug.soll for zug in fall.zuege), fall.ziel and fall.ziel.soll_gesamt):
            warnungen += map(in_worten, sollwarnungen(fall.id, lies_soll(soll), angebot, regeln))
    return warnungen[:MAX_GENANNTE] + list(map(in_worten, ungenannte(len(warnungen))))


def _warnungen_zum_plan(
    faelle: "list[Fall]", angebot: "Werkzeuge", regeln: "Regeln", mit_server: bool
) -> Iterator[str]:
    from analyse.erwartung.regeln import Regel, ohne_treffer

    for muster in ohne_treffer(regeln.frei, angebot.funktionen):
        yield f"{Regel('frei', muster)} matches no offered tool."
    yield from _warnungen_zum_soll(faelle, angebot, regeln)
    ohne = [
        f.id
        for f in faelle
        if f.schleife and not f.schleife.ergebnisse and f.ziel and f.ziel.soll_gesamt
    ]
    if ohne and not mit_server:
        yield (
            f"Conversations with neither --mcp nor `ergebnisse`: {len(ohne)}, such as {ohne[0]}. "
            "Every call there gets the result {}."
        )


def lauf(
    modell: Annotated[str, Option(metavar="NAME", help="The model, as the server knows it.")],
    aus: o.Zieloptionen,
    senden: o.Sendeoptionen,
    regeloptionen: gemeinsam.Regeloptionen,
    faelle: Annotated[
        str | None, Argument(metavar="FAELLE", help="The cases, as .jsonl, .yaml or .csv.")
    ] = None,
    werkzeuge: Annotated[
        str | None,
        Option(metavar="DATEI", help="The tools, or a run that has them. Default: those of --mcp."),
    ] = None,
    runden: Annotated[int, Option(min=1, metavar="N", help="How often to ask each case.")] = 1,
    max_completion_tokens: Annotated[
        int | None, Option(min=1, metavar="N", help="The token limit under its newer name.")
    ] = None,
    temperatur: Annotated[float | None, Option(metavar="T", help="Default: the server's.")] = None,
    seed: Annotated[int | None, Option(metavar="N", help="The same for every round.")] = None,
    strom: Annotated[bool, Option("--strom", help="Stream, and time the first token.")] = False,
    mcp: Annotated[
        str | None, Option(metavar="SERVER", help="Execute the model's calls here, wrong ones too.")
    ] = None,
    mcp_env: o.McpUmgebung = None,
    mcp_kopfzeile: o.McpKopfzeilen = None,
    werkzeuge_im_prompt: Annotated[
        bool, Option("--werkzeuge-im-prompt", help="For servers without native tools.")
    ] = False,
) -> None:
    """Ask a model the cases and record every exchange."""
    from msgspec.structs import replace

    from analyse.erwartung.falldatei import lies_faelle
    from analyse.geheimnisse import ohne_geheime_felder
    from analyse.laeufe.werkzeuge_aus_lauf import auftakt_von
    from analyse.schnittstellen.anbieter.chat import CHATPFAD
    from analyse.schnittstellen.senden.chatanfrage import Anfragemuster, chatparameter
    from aufnahme.befehle.aufzeichnen import zeichne_auf
    from aufnahme.endpunkt import lies_endpunkt
    from aufnahme.senden.dialog import Fallrunde
    from aufnahme.senden.fortsetzung import pruefsummen
    from aufnahme.senden.werkzeugserver import Werkzeugserver

    regeln, vorgaben = regeloptionen.regeln(), regeloptionen.vorgaben
    if not (faelle := vorgaben.wert("faelle", faelle)):
        raise Eingabefehler("there are no cases: name their file, here or in analyse.toml")
    werkzeuge = werkzeuge if mcp else vorgaben.wert("werkzeuge", werkzeuge)
    if mcp_kopfzeile and not mcp:
        raise Eingabefehler("--mcp-kopfzeile needs a URL as --mcp")
    server = (
        Werkzeugserver(mcp, mcp_env or (), mcp_kopfzeile or (), senden.timeout) if mcp else None
    )
    geheime = server.geheimnisse.werte if server else ()
    endpunkt = lies_endpunkt(
        senden.url, senden.schluessel_variable, senden.kopfzeile or (), geheime
    )
    gesetzt = chatparameter(
        modell, temperatur, seed, senden.max_tokens, max_completion_tokens, strom
    )
    parameter = {n: w for n, w in (gesetzt | o.extrafelder(senden.extra)).items() if w is not None}
    angebot = _angebot(werkzeuge, server)
    auftakt = auftakt_von(senden.auftakt, regeln.maskiere) if senden.auftakt else None
    muster = Anfragemuster(parameter, angebot, auftakt, werkzeuge_im_prompt)
    alle = lies_faelle(faelle, angebot, zum_senden=True, mit_server=server is not None)
    gewaehlt = _waehle(faelle, alle, senden.fall or (), senden.stufe or ())
    melde_warnungen(map(endpunkt.geheimnisse.schwaerze, muster.warnungen()))
    zum_plan = _warnungen_zum_plan(gewaehlt, angebot, regeln, server is not None)
    melde_warnungen(map(endpunkt.geheimnisse.schwaerze, zum_plan))
    einstellungen = {
        **ohne_geheime_felder(parameter),
        "faelle": gewaehlt,
        "werkzeuge": [angebot.in_chatform(), werkzeuge_im_prompt],
        "auftakt": auftakt,
        "mcp": server and server.kennung,
    }
    pfad = endpunkt.basis + CHATPFAD
    plan = [
        Fallrunde(fall, runde, replace(muster, auftakt=fall.auftakt or auftakt), pfad, server)
        for runde in range(runden)
        for fall in gewaehlt
    ]
    angaben = {"runden": runden, "pruefsummen": pruefsummen(einstellungen, endpunkt.geheimnisse)}
    zeichne_auf(plan, endpunkt, aus, senden, angaben, [faelle, werkzeuge], regeln)
