"""The steps that the recording commands share: name the server, open the protocol, record."""

import asyncio
import os
from collections import Counter
from collections.abc import Container, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from msgspec import Struct
from msgspec.structs import replace

from analyse.befehle.konsole import als_eine_zeile, fortschrittsbalken, melde
from analyse.erwartung.regeln import KEINE_REGELN, Regeln
from analyse.fehler import Eingabefehler
from analyse.jsonwerte import lade, schreibe
from analyse.laeufe.auswahl import zerlege
from analyse.protokoll.ausgabedatei import pruefe_ziel
from analyse.schnittstellen.adressen import adresse_von
from aufnahme.befehle.abschluss import schliesse_ab, stand
from aufnahme.befehle.optionen import Sendeoptionen, Serveroptionen, Zieloptionen, paare
from aufnahme.beobachtung import Aufnahmekopf, neuer_kopf
from aufnahme.endpunkt import (
    Endpunkt,
    Schluessel,
    darf_schluessel_sehen,
    lies_endpunkt,
    lies_schluessel,
)
from aufnahme.schreiber import Schreiber
from aufnahme.senden.aufzeichnung import Aufzeichnung, Bilanz, GeplanteRunde
from aufnahme.senden.fortsetzung import setze_fort
from aufnahme.senden.halt import Halt
from aufnahme.senden.sender import Geduld, Sender
from aufnahme.variablen import ANBIETER

if TYPE_CHECKING:
    from analyse.laeufe.lauf import Lauf


@contextmanager
def oeffne_protokoll(
    aus: Zieloptionen, fortsetzen: bool | None = None, eingaben: Iterable[str | Path | None] = ()
) -> Iterator[Schreiber]:
    """`fortsetzen` is None for a command that cannot resume."""
    if aus.anhaengen and aus.ueberschreiben:
        raise Eingabefehler("--anhaengen and --ueberschreiben exclude each other")
    pruefe_ziel(aus.ziel, True, [zerlege(str(name)).datei for name in eingaben if name])
    with Schreiber(aus.ziel) as schreiber:
        if schreiber.groesse and not (fortsetzen or aus.anhaengen or aus.ueberschreiben):
            wege = "" if fortsetzen is None else "--fortsetzen or "
            raise Eingabefehler(
                f"{aus.ziel}: already exists; pass {wege}--anhaengen or --ueberschreiben"
            )
        if aus.ueberschreiben and not fortsetzen:
            schreiber.ersetze_inhalt()
        else:
            schreiber.pruefe_anhaengbar()
        yield schreiber


def endpunkt_fuer(
    senden: Serveroptionen, pfad: str, laut_datei: Container[str] = (), geheime: Iterable[str] = ()
) -> Endpunkt:
    """Says where the key goes, since neither the URL nor the variable need have been typed.

    `laut_datei` are the options that come from a project's file, which may be anybody's.
    """
    anbieter = next((a for a in ANBIETER if a.name == adresse_von(pfad).anbieter), None)
    laut_umgebung = os.environ.get(anbieter.variable, "") if anbieter else ""
    if not (url := senden.url or laut_umgebung):
        sonst = f", or set {anbieter.variable}" if anbieter else ""
        raise Eingabefehler(f"no server is named: give --url{sonst}")
    schluessel = lies_schluessel(senden.schluessel_variable, anbieter)
    endpunkt = lies_endpunkt(url, schluessel, senden.kopfzeile or (), geheime)
    womit = f" with the key in {schluessel.variable}" if schluessel.wert else ""
    aussteller = next((a for a in ANBIETER if schluessel.variable in a.schluessel), None)
    nur_laut_datei = "url" in laut_datei and (
        "schluessel_variable" in laut_datei or not senden.schluessel_variable
    )
    vertraut = darf_schluessel_sehen(endpunkt.ursprung, aussteller, [laut_umgebung])
    if womit and nur_laut_datei and not vertraut:
        endpunkt = replace(endpunkt, schluessel=Schluessel())
        womit = (
            " without a key, since only the project's file names this server. "
            f"--schluessel-variable {schluessel.variable} sends that one"
        )
    melde(als_eine_zeile(f"Asking {endpunkt.basisurl}{womit}."))
    return endpunkt


class Laufplan(Struct, frozen=True):
    """`angaben` go into the recording's head."""

    tag: str | None
    runden: Sequence[GeplanteRunde]
    angaben: Mapping[str, object]


def quellenangabe(lauf: "Lauf") -> dict[str, str]:
    """How a recording's head names the run that it was made from."""
    return {"datei": Path(lauf.quelle.name).name, "tag": lauf.namen.tag, "sha256": lauf.quelle.hash}


def kopf_fuer(
    plan: Laufplan, endpunkt: Endpunkt, aus: Zieloptionen, parallel: int, regeln: Regeln
) -> Aufnahmekopf:
    angaben = {
        "url": endpunkt.name,
        "parallel": parallel,
        **plan.angaben,
        "geplant": len(plan.runden),
    }
    angaben |= {"regeln": regeln.gespeichert()} if regeln else {}
    kopf = neuer_kopf(aus.ziel, plan.tag, paare("--meta", aus.meta), **angaben)
    # As it will stand in the file, since resuming compares it with that.
    tag, lauf = endpunkt.geheimnisse.schwaerze(lade(schreibe([kopf.tag, kopf.lauf])))
    return Aufnahmekopf(tag, lauf, regeln)


def _nimm_auf(aufzeichnung: Aufzeichnung, senden: Sendeoptionen) -> None:
    with fortschrittsbalken() as balken:
        aufgabe = balken.add_task("", total=len(aufzeichnung.runden))

        def weiter() -> None:
            balken.update(aufgabe, advance=1, description=stand(aufzeichnung))

        asyncio.run(aufzeichnung.nimm_auf(senden.parallel, senden.aufwaermen, weiter))


def zeichne_auf(
    plaene: Sequence[Laufplan],
    endpunkt: Endpunkt,
    aus: Zieloptionen,
    senden: Sendeoptionen,
    eingaben: Iterable[str | None],
    regeln: Regeln = KEINE_REGELN,
    gegen: Sequence[str] = (),
) -> None:
    """One run after the other, so that none slows another. `eingaben` are never overwritten.

    `gegen` is the run to compare them with, and the options that this takes.
    """
    koepfe = [kopf_fuer(plan, endpunkt, aus, senden.parallel, regeln) for plan in plaene]
    geduld = Geduld(senden.versuche, senden.timeout)
    with oeffne_protokoll(aus, senden.fortsetzen, [*eingaben, senden.auftakt]) as schreiber:
        alle = [
            Aufzeichnung(
                Sender(endpunkt, geduld, Halt(melde)),
                schreiber,
                kopf,
                plan.runden,
                Bilanz(len(plan.runden), Counter()),
            )
            for plan, kopf in zip(plaene, koepfe, strict=True)
        ]
        if senden.fortsetzen and schreiber.ganze_laenge():
            setze_fort(alle, aus.anhaengen)
        for aufzeichnung in alle:
            _nimm_auf(aufzeichnung, senden)
            if grund := aufzeichnung.sender.halt.grund:
                break
    schliesse_ab(alle, grund, gegen)
