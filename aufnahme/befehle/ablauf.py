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
        if self.anhaengen and self.ueberschreiben:
            raise Eingabefehler("--anhaengen and --ueberschreiben exclude each other")
        pruefe_ziel(self.ziel, True, [str(name) for name in eingaben if name])
        with Schreiber(self.ziel) as schreiber:
            if schreiber.groesse and not any(arten.values()):
                moegliche = " or ".join(name for name, gilt in arten.items() if gilt is not None)
                raise Eingabefehler(f"{self.ziel}: already exists; pass {moegliche}")
            if self.ueberschreiben and not self.fortsetzen:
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

        asyncio.run(aufzeichnung.nimm_auf(runden, parallel, aufwaermen, weiter))


def _nimm_auf(
    aufzeichnung: Aufzeichnung, runden: Sequence[Runde], erledigt: Erledigt, aufwaermen: int
) -> None:
    for befund, mit_soll in erledigt.values():
        aufzeichnung.bilanz.zaehle(befund, mit_soll)
    aufzeichnung.sender.erreicht = bool(erledigt)
    offene = [runde for runde in runden if runde.schluessel not in erledigt]
    _laufe(aufzeichnung, offene, aufzeichnung.kopf["lauf"]["parallel"], aufwaermen)


def _schliesse_ab(bilanz: Bilanz, tag: str, ziel: Path, grund: BaseException | None) -> None:
    """`grund` is why the recording stopped early, if it did."""
    fortsetzbar = isinstance(grund, KeyboardInterrupt | Abbruch)
    if grund and not fortsetzbar and not bilanz.befunde.total() + bilanz.neue_zeilen:
        raise grund
    if fortsetzbar:
        melde(f"error: {grund}" if isinstance(grund, Abbruch) else "Interrupted.")
    _fasse_zusammen(bilanz, tag, ziel)
    if bilanz.letzter_fehler:
        melde(f"The last request error: {einzeilig(bilanz.letzter_fehler)[:300]}")
    if bilanz.letzter_werkzeugfehler:
        melde(
            f"Answers stored without all their tool results: {bilanz.werkzeugfehler}. "
            f"The last: {einzeilig(bilanz.letzter_werkzeugfehler)[:400]}"
        )
    if bilanz.offen:
        melde(f"Rounds without an answer: {bilanz.offen}. --fortsetzen records them.")
    if grund and not fortsetzbar:
        raise grund
    if bilanz.offen or bilanz.werkzeugfehler:
        raise typer.Exit(UNVOLLSTAENDIG)


def zeichne_auf(
    ausgabe: Ausgabe,
    eingaben: Iterable[str | Path | None],
    kopf: dict[str, Any],
    sender: Sender,
    runden: Sequence[Runde],
    aufwaermen: int,
) -> None:
    geheimnisse = sender.endpunkt.geheimnisse
    kopf = kopf | {"lauf": kopf["lauf"] | {"geplant": len(runden)}}
    # As it will stand in the file, since resuming compares it with that.
    kopf = geheimnisse.schwaerze(lade(schreibe(kopf)))
    bilanz = Bilanz(len(runden), Counter())
    erledigt: Erledigt = {}
    with ausgabe.oeffne(eingaben) as schreiber:
        if ausgabe.fortsetzen:
            kopf, erledigt = setze_fort(schreiber, kopf, runden, ausgabe.anhaengen, geheimnisse)
        _nimm_auf(Aufzeichnung(sender, schreiber, kopf, bilanz), runden, erledigt, aufwaermen)
    _schliesse_ab(bilanz, kopf["tag"], ausgabe.ziel, sender.halt.grund)
