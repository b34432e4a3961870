"""The steps that the recording commands share: open the protocol, record, sum up."""

import asyncio
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path

import typer

from analyse.befehle.konsole import (
    UNVOLLSTAENDIG,
    als_eine_zeile,
    fortschrittsbalken,
    gib_aus,
    melde,
)
from analyse.begriffe import Befund
from analyse.erwartung.regeln import KEINE_REGELN, Regel, Regeln
from analyse.fehler import Eingabefehler
from analyse.jsonwerte import lade, schreibe
from analyse.laeufe.auswahl import zerlege
from analyse.protokoll.ausgabedatei import pruefe_ziel
from aufnahme.befehle.optionen import Sendeoptionen, Zieloptionen, paare
from aufnahme.beobachtung import Aufnahmekopf, neuer_kopf
from aufnahme.endpunkt import Endpunkt
from aufnahme.schreiber import Abbruch, Schreiber
from aufnahme.senden.aufzeichnung import Aufzeichnung, Bilanz, GeplanteRunde
from aufnahme.senden.fortsetzung import setze_fort
from aufnahme.senden.halt import Halt
from aufnahme.senden.sender import Geduld, Sender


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


def _quote(bilanz: Bilanz) -> str:
    gelungen = bilanz.befunde[Befund.GELUNGEN]
    anteil = f" ({100 * gelungen / bilanz.bewertet:.1f} %)" if bilanz.bewertet else ""
    return f"{gelungen} of {bilanz.bewertet} gelungen{anteil}"


def _fasse_zusammen(bilanz: Bilanz, kopf: Aufnahmekopf, schreiber: Schreiber) -> None:
    geschrieben = f"Lines added to {schreiber.pfad}: {bilanz.neue_zeilen}."
    if schreiber.zurueckgehalten:
        geschrieben = f"No request was answered, so {schreiber.pfad} stays as it was."
    befunde = ", ".join(f"{befund} {n}" for befund, n in bilanz.befunde.most_common())
    runden = f"{bilanz.befunde.total()} of {bilanz.geplant} rounds"
    zeilen = [
        f"{kopf.tag}: {_quote(bilanz)}; {runden} recorded.",
        f"Verdicts: {befunde or 'none'}.",
        geschrieben,
    ]
    if regeln := kopf.lauf.get("regeln"):
        alle = " ".join(str(Regel(option, m)) for option, muster in regeln.items() for m in muster)
        zeilen.append(f"Rules in force, which `analyse` needs too: {alle}")
    gib_aus(als_eine_zeile(zeile) + "\n" for zeile in zeilen)


def _schliesse_ab(
    bilanz: Bilanz, kopf: Aufnahmekopf, schreiber: Schreiber, grund: BaseException | None
) -> None:
    """`grund` is why the recording stopped early, if it did."""
    fortsetzbar = isinstance(grund, KeyboardInterrupt | Abbruch)
    if grund and not fortsetzbar and not bilanz.befunde.total() + bilanz.neue_zeilen:
        raise grund
    if fortsetzbar:
        melde(f"error: {grund}" if isinstance(grund, Abbruch) else "Interrupted.")
    _fasse_zusammen(bilanz, kopf, schreiber)
    if bilanz.letzter_fehler:
        melde(f"The last request error: {als_eine_zeile(bilanz.letzter_fehler)[:300]}")
    if bilanz.letzter_werkzeugfehler:
        melde(
            f"Answers stored without all their tool results: {bilanz.werkzeugfehler}. "
            f"The last: {als_eine_zeile(bilanz.letzter_werkzeugfehler)[:400]}"
        )
    if bilanz.offen and not schreiber.zurueckgehalten:
        melde(f"Rounds without an answer: {bilanz.offen}. --fortsetzen records them.")
    if grund and not fortsetzbar:
        raise grund
    if bilanz.offen or bilanz.werkzeugfehler:
        raise typer.Exit(UNVOLLSTAENDIG)


def zeichne_auf(
    runden: Sequence[GeplanteRunde],
    endpunkt: Endpunkt,
    aus: Zieloptionen,
    senden: Sendeoptionen,
    angaben: Mapping[str, object],
    eingaben: Iterable[str | None],
    regeln: Regeln = KEINE_REGELN,
) -> None:
    """`angaben` go into the recording's head, and `eingaben` are never overwritten."""
    angaben = {"url": endpunkt.name, "parallel": senden.parallel, **angaben, "geplant": len(runden)}
    angaben |= {"regeln": regeln.gespeichert()} if regeln else {}
    kopf = neuer_kopf(aus.ziel, aus.tag, paare("--meta", aus.meta), **angaben)
    # As it will stand in the file, since resuming compares it with that.
    tag, lauf = endpunkt.geheimnisse.schwaerze(lade(schreibe([kopf.tag, kopf.lauf])))
    kopf = Aufnahmekopf(tag, lauf, regeln)
    sender = Sender(endpunkt, Geduld(senden.versuche, senden.timeout), Halt(melde))
    bilanz = Bilanz(len(runden), Counter())
    with oeffne_protokoll(aus, senden.fortsetzen, [*eingaben, senden.auftakt]) as schreiber:
        aufzeichnung = Aufzeichnung(sender, schreiber, kopf, bilanz)
        if senden.fortsetzen and schreiber.ganze_laenge():
            runden = setze_fort(aufzeichnung, runden, aus.anhaengen)
            sender.erreicht = bool(bilanz.befunde)
        with fortschrittsbalken() as balken:
            aufgabe = balken.add_task("", total=len(runden))

            def weiter() -> None:
                balken.update(aufgabe, advance=1, description=_quote(bilanz))

            asyncio.run(aufzeichnung.nimm_auf(runden, senden.parallel, senden.aufwaermen, weiter))
    _schliesse_ab(bilanz, kopf, schreiber, sender.halt.grund)
