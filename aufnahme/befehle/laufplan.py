"""From the options of `lauf` to the runs that it records."""

import asyncio
from collections.abc import Iterator, Mapping, Sequence

from msgspec.structs import replace

from analyse.befehle.konsole import melde_warnungen
from analyse.begriffe import Sendeart
from analyse.darstellung.meldungen import in_worten
from analyse.erwartung.falldatei import Fall, fall_id, lies_faelle
from analyse.erwartung.regeln import Regel, Regeln, ohne_treffer
from analyse.erwartung.soll import lies_soll
from analyse.fehler import Eingabefehler
from analyse.geheimnisse import ohne_geheime_felder
from analyse.laeufe.werkzeuge_aus_lauf import auftakt_von, werkzeuge_von
from analyse.protokoll.werkzeuge import Werkzeuge, werkzeuge_aus
from analyse.schnittstellen.senden.muster import (
    SENDEFORMEN,
    Anfragemuster,
    parameter_fuer,
    sendeart_bei,
)
from analyse.schnittstellen.senden.sendeform import Sendeform
from analyse.urteil.sollpruefung import MAX_GENANNTE, sollwarnungen, ungenannte
from aufnahme.befehle.aufzeichnen import Laufplan
from aufnahme.befehle.optionen import Frageoptionen, Sendeoptionen, extrafelder
from aufnahme.endpunkt import Endpunkt
from aufnahme.senden.dialog import Fallrunde
from aufnahme.senden.fortsetzung import pruefsummen
from aufnahme.senden.werkzeugserver import Werkzeugserver


def sendeart(gewaehlt: Sendeart | None, url: str | None) -> Sendeart | None:
    """The URL of a request tells its interface."""
    return gewaehlt or sendeart_bei((url or "").partition("?")[0].rstrip("/ "))


def angebot(datei: str | None, server: Werkzeugserver | None) -> Werkzeuge | None:
    """The server is asked even beside a file, so that it fails before the first request."""
    aus_datei = werkzeuge_von(datei) if datei else None
    vom_server = werkzeuge_aus(asyncio.run(server.werkzeuge())) if server else None
    return aus_datei or vom_server


def waehle(datei: str, faelle: list[Fall], ids: Sequence[str], stufen: Sequence[str]) -> list[Fall]:
    ids = [fall_id(angabe, faelle) for angabe in ids]
    fehlende = [f"case {name}" for name in sorted(set(ids) - {fall.id for fall in faelle})]
    fehlende += (f"stage {name}" for name in sorted(set(stufen) - {fall.stufe for fall in faelle}))
    if fehlende:
        raise Eingabefehler(f"{datei}: there is no {', no '.join(fehlende)}")
    gewaehlt = [f for f in faelle if (not ids or f.id in ids) and (not stufen or f.stufe in stufen)]
    if not gewaehlt:
        raise Eingabefehler(f"{datei}: no case passes both --fall and --stufe")
    return gewaehlt


def _warnungen_zum_soll(faelle: list[Fall], angebot: Werkzeuge, regeln: Regeln) -> list[str]:
    warnungen: list[str] = []
    for fall in faelle:
        for soll in (*(zug.soll for zug in fall.zuege), fall.ziel and fall.ziel.soll_gesamt):
            warnungen += map(in_worten, sollwarnungen(fall.id, lies_soll(soll), angebot, regeln))
    return warnungen[:MAX_GENANNTE] + list(map(in_worten, ungenannte(len(warnungen))))


def _warnungen_zum_plan(
    faelle: list[Fall], angebot: Werkzeuge, regeln: Regeln, mit_server: bool
) -> Iterator[str]:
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


def getipptes_muster(
    form: Sendeform,
    fragen: Frageoptionen,
    senden: Sendeoptionen,
    werkzeuge: Werkzeuge,
    regeln: Regeln,
) -> Anfragemuster:
    """What the options give, for any model."""
    gesetzt = parameter_fuer(
        form,
        fragen.strom,
        temperatur=fragen.temperatur,
        seed=fragen.seed,
        max_tokens=senden.max_tokens,
        max_completion_tokens=fragen.max_completion_tokens,
    )
    auftakt = auftakt_von(senden.auftakt, regeln.maskiere) if senden.auftakt else None
    return Anfragemuster(
        form, gesetzt | extrafelder(senden.extra), werkzeuge, auftakt, fragen.werkzeuge_im_prompt
    )


def plane(
    form: Sendeform,
    fragen: Frageoptionen,
    senden: Sendeoptionen,
    tags: Mapping[str | None, str | None],
    endpunkt: Endpunkt,
    server: Werkzeugserver | None,
    regeln: Regeln,
) -> Iterator[Laufplan]:
    """A run for each model."""
    if not fragen.faelle:
        raise Eingabefehler("there are no cases: name their file, here or in analyse.toml")
    if not fragen.modell:
        raise Eingabefehler(
            "there is no model: pass --modell, or name it under [lauf] in analyse.toml"
        )
    if not (werkzeuge := angebot(fragen.werkzeuge, server)):
        raise Eingabefehler(
            "there are no tools: pass --werkzeuge, or an --mcp server that has some"
        )
    muster, anzahl = getipptes_muster(form, fragen, senden, werkzeuge, regeln), fragen.runden or 1
    alle = lies_faelle(fragen.faelle, muster.werkzeuge, zum_senden=True, mit_server=bool(server))
    faelle = waehle(fragen.faelle, alle, senden.fall or (), senden.stufe or ())
    warnungen = [
        *muster.warnungen(),
        *_warnungen_zum_plan(faelle, muster.werkzeuge, regeln, bool(server)),
    ]
    melde_warnungen(map(endpunkt.geheimnisse.schwaerze, warnungen))
    pfad = form.pfad_unter(endpunkt.basis)
    for modell, tag in tags.items():
        alle_parameter = {"model": modell} | form.vorgaben | muster.parameter
        parameter = {name: wert for name, wert in alle_parameter.items() if wert is not None}
        einstellungen = {
            **ohne_geheime_felder(parameter),
            "faelle": faelle,
            "werkzeuge": [muster.werkzeuge.in_chatform(), muster.im_prompt],
            "auftakt": muster.auftakt,
            "mcp": server and server.kennung,
            # A recording that names no interface is of the chat, and must stay resumable.
            **({} if form is SENDEFORMEN[Sendeart.CHAT] else {"schnittstelle": form.pfad}),
        }
        runden = [
            Fallrunde(
                fall,
                runde,
                replace(muster, parameter=parameter, auftakt=fall.auftakt or muster.auftakt),
                pfad,
                server,
            )
            for runde in range(anzahl)
            for fall in faelle
        ]
        summen = pruefsummen(einstellungen, endpunkt.geheimnisse)
        yield Laufplan(tag, runden, {"runden": anzahl, "pruefsummen": summen})
