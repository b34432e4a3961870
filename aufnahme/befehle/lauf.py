"""`lauf` and `werkzeuge`."""

import json
from collections.abc import Sequence
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from analyse.befehle import optionen as gemeinsam
from analyse.befehle.konsole import gib_aus, melde, warne
from analyse.fehler import Eingabefehler
from aufnahme.befehle import optionen as o

if TYPE_CHECKING:
    from analyse.erwartung.falldatei import Fall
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

    from analyse.protokoll.ziel import pruefe_ziel, schreibe_datei
    from aufnahme.senden.werkzeugserver import Werkzeugserver

    pruefe_ziel(ziel, ueberschreiben)
    server = Werkzeugserver(mcp, mcp_env or (), mcp_kopfzeile or ())
    liste = server.geheimnisse.schwaerze(asyncio.run(server.werkzeuge()))
    text = json.dumps(liste, ensure_ascii=False, indent=2) + "\n"
    schreibe_datei(ziel, [text.encode(errors="backslashreplace")], ueberschreiben)
    gib_aus([f"Tools written to {ziel}: {len(liste)}.\n"])


def _angebot(datei: str | None, server: "Werkzeugserver | None") -> "Werkzeuge":
    """The server is asked even beside a file, so that it fails before the first request."""
    import asyncio

    from analyse.protokoll.werkzeuge import lies_werkzeuge, werkzeuge_aus

    aus_datei = lies_werkzeuge(datei) if datei else None
    vom_server = werkzeuge_aus(asyncio.run(server.werkzeuge())) if server else None
    if not (angebot := aus_datei or vom_server):
        raise Eingabefehler(
            "there are no tools: pass --werkzeuge, or an --mcp server that has some"
        )
    return angebot


def _namenswarnungen(angebot: "Werkzeuge") -> list[str]:
    """No refusal, since local servers take these names."""
    from analyse.schnittstellen.chat import WERKZEUGNAME

    if not (namen := [name for name in angebot.funktionen if not WERKZEUGNAME.fullmatch(name)]):
        return []
    return [
        f"Chat Completions forbids these tool names: {', '.join(namen)}. Hosted services refuse "
        "every request that offers them. Rename them (at most 64 letters, digits, _ and -), "
        "leave them out of a --werkzeuge file, or pass --werkzeuge-im-prompt."
    ]


def _gewaehlt(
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


def lauf(
    faelle: Annotated[
        str, Argument(metavar="FAELLE", help="The cases, as JSON Lines or a JSON list.")
    ],
    url: o.Url,
    modell: Annotated[str, Option(metavar="NAME", help="The model, as the server knows it.")],
    ziel: gemeinsam.Ziel,
    werkzeuge: Annotated[
        str | None, Option(metavar="DATEI", help="The tools to offer. Default: those of --mcp.")
    ] = None,
    auftakt: o.Auftakt = None,
    tag: o.Tag = None,
    runden: Annotated[int, Option(min=1, metavar="N", help="How often to ask each case.")] = 1,
    parallel: o.Parallel = 1,
    max_tokens: o.MaxTokens = None,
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
    fall: o.Faelle = None,
    stufe: gemeinsam.Stufen = None,
    extra: o.Extra = None,
    kopfzeile: o.Kopfzeilen = None,
    schluessel_variable: o.Schluesselvariable = None,
    meta: o.Meta = None,
    aufwaermen: o.Aufwaermen = 0,
    versuche: o.Versuche = 4,
    timeout: o.Timeout = 600,
    fortsetzen: o.Fortsetzen = False,
    anhaengen: o.Anhaengen = False,
    ueberschreiben: gemeinsam.Ueberschreiben = False,
) -> None:
    """Ask a model the cases and record every exchange."""
    from analyse.erwartung.falldatei import lies_faelle
    from analyse.protokoll.geheimnisse import ohne_geheime_felder
    from aufnahme.befehle.ablauf import Ausgabe, zeichne_auf
    from aufnahme.endpunkt import CHAT, lies_endpunkt
    from aufnahme.senden.dialog import Fallrunde
    from aufnahme.senden.fortsetzung import pruefsummen
    from aufnahme.senden.halt import Halt
    from aufnahme.senden.nachrichten import Vorlage
    from aufnahme.senden.sender import Geduld, Sender
    from aufnahme.senden.werkzeugserver import Werkzeugserver
    from aufnahme.zeile import laufkopf

    if mcp_kopfzeile and not mcp:
        raise Eingabefehler("--mcp-kopfzeile needs a URL as --mcp")
    server = Werkzeugserver(mcp, mcp_env or (), mcp_kopfzeile or (), timeout) if mcp else None
    endpunkt = lies_endpunkt(
        url, schluessel_variable, kopfzeile or (), server.geheimnisse.werte if server else ()
    )
    gesetzt: dict[str, Any] = {
        "model": modell,
        "temperature": temperatur,
        "seed": seed,
        "max_tokens": max_tokens,
        "max_completion_tokens": max_completion_tokens,
        **({"stream": True, "stream_options": {"include_usage": True}} if strom else {}),
    }
    parameter = {
        n: wert for n, wert in (gesetzt | o.extrafelder(extra)).items() if wert is not None
    }
    vorlage = Vorlage(
        parameter, _angebot(werkzeuge, server), o.lies_auftakt(auftakt), werkzeuge_im_prompt
    )
    alle = lies_faelle(faelle, vorlage.werkzeuge, zum_senden=True, mit_server=server is not None)
    gewaehlt = _gewaehlt(faelle, alle, fall or (), stufe or ())
    if not werkzeuge_im_prompt:
        warne(map(endpunkt.geheimnisse.schwaerze, _namenswarnungen(vorlage.werkzeuge)))
    einstellungen = {
        **ohne_geheime_felder(parameter),
        "faelle": gewaehlt,
        "werkzeuge": [vorlage.werkzeuge.in_chatform(), werkzeuge_im_prompt],
        "auftakt": vorlage.auftakt,
        "mcp": server and server.kennung,
    }
    angaben = {"url": endpunkt.name, "parallel": parallel, "runden": runden}
    kopf = laufkopf(
        ziel, tag, o.paare("--meta", meta), **angaben, pruefsummen=pruefsummen(einstellungen)
    )
    plan = [
        Fallrunde(f, r, vorlage, endpunkt.basis + CHAT, server)
        for r in range(runden)
        for f in gewaehlt
    ]
    ausgabe = Ausgabe(ziel, ueberschreiben, anhaengen, fortsetzen)
    sender = Sender(endpunkt, Geduld(versuche, timeout), Halt(melde))
    zeichne_auf(ausgabe, [faelle, werkzeuge, auftakt], kopf, sender, plan, aufwaermen)
