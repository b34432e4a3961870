"""The steps that the recording commands share: open the protocol, record, sum up."""

import asyncio
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import typer
from msgspec import Struct

from analyse.befehle.konsole import UNVOLLSTAENDIG, fortschrittsbalken, gib_aus, melde
from analyse.begriffe import Befund
from analyse.darstellung.zeichen import einzeilig
from analyse.fehler import Eingabefehler
from analyse.jsonwerte import lade, schreibe
from analyse.protokoll.ziel import pruefe_ziel
from aufnahme.schreiber import Abbruch, Schreiber
from aufnahme.senden.aufzeichnung import Aufzeichnung, Bilanz, Runde
from aufnahme.senden.fortsetzung import Erledigt, setze_fort
from aufnahme.senden.sender import Sender


class Ausgabe(Struct, frozen=True):
    """The protocol to write, and what to do if it has lines already."""

    ziel: Path
    ueberschreiben: bool
    anhaengen: bool
    fortsetzen: bool | None = None

    @contextmanager
    def oeffne(self, eingaben: Iterable[str | Path | None] = ()) -> Iterator[Schreiber]:
        arten = {
            "--fortsetzen": self.fortsetzen,
            "--anhaengen": self.anhaengen,
            "--ueberschreiben": self.ueberschreiben,
        }
        if len(gewaehlt := [name for name, gilt in arten.items() if gilt]) > 1:
            raise Eingabefehler(f"{' and '.join(gewaehlt)} exclude each other")
        pruefe_ziel(self.ziel, True, [str(name) for name in eingaben if name])
        with Schreiber(self.ziel) as schreiber:
            if schreiber.groesse and not gewaehlt:
                moegliche = " or ".join(name for name, gilt in arten.items() if gilt is not None)
                raise Eingabefehler(f"{self.ziel}: already exists; pass {moegliche}")
            if self.ueberschreiben:
                schreiber.ersetze_inhalt()
            else:
                schreiber.pruefe_anhaengbar()
            yield schreiber


def _quote(bilanz: Bilanz) -> str:
    gelungen = bilanz.befunde[Befund.GELUNGEN]
    anteil = f" ({100 * gelungen / bilanz.bewertet:.1f} %)" if bilanz.bewertet else ""
    return f"{gelungen} of {bilanz.bewertet} gelungen{anteil}"


def _fasse_zusammen(bilanz: Bilanz, tag: str, ziel: Path) -> None:
    befunde = ", ".join(f"{befund} {n}" for befund, n in bilanz.befunde.most_common())
    zeilen = [
        f"{tag}: {_quote(bilanz)}; {bilanz.befunde.total()} of {bilanz.geplant} rounds recorded.",
        f"Verdicts: {befunde or 'none'}.",
        f"Lines added to {ziel}: {bilanz.neue_zeilen}.",
    ]
    gib_aus(einzeilig(zeile) + "\n" for zeile in zeilen)


def _laufe(
    aufzeichnung: Aufzeichnung, runden: Sequence[Runde], parallel: int, aufwaermen: int
) -> None:
    with fortschrittsbalken() as balken:
        aufgabe = balken.add_task("", total=len(runden))

        def weiter() -> None:
            balken.update(aufgabe, advance=1, description=_quote(aufzeichnung.bilanz))

        try:
            asyncio.run(aufzeichnung.nimm_auf(runden, parallel, aufwaermen, weiter))
            return
        except KeyboardInterrupt:
            grund = "Interrupted."
        except Abbruch as fehler:
            grund = f"error: {fehler}"
    melde(grund)


def zeichne_auf(
    schreiber: Schreiber,
    fortsetzen: bool,
    kopf: dict[str, Any],
    sender: Sender,
    runden: Sequence[Runde],
    aufwaermen: int,
) -> None:
    # As it will stand in the file, since resuming compares it with that.
    kopf = sender.endpunkt.geheimnisse.schwaerze(lade(schreibe(kopf)))
    erledigt: Erledigt = {}
    if fortsetzen:
        kopf, erledigt = setze_fort(schreiber, kopf)
    bilanz = Bilanz(len(runden), Counter())
    for befund, mit_soll in erledigt.values():
        bilanz.zaehle(befund, mit_soll)
    offene = [runde for runde in runden if runde.schluessel not in erledigt]
    _laufe(
        Aufzeichnung(sender, schreiber, kopf, bilanz), offene, kopf["lauf"]["parallel"], aufwaermen
    )
    _fasse_zusammen(bilanz, kopf["tag"], schreiber.pfad)
    if bilanz.offen:
        melde(f"Rounds without an answer: {bilanz.offen}. --fortsetzen records them.")
        raise typer.Exit(UNVOLLSTAENDIG)
