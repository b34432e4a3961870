"""From a command's options to its loader, which then uses every core and shows its progress."""

import os
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from analyse.befehle.konsole import als_eine_zeile, fortschrittsbalken
from analyse.befehle.optionen import Laufoptionen, Leseoptionen
from analyse.begriffe import Verlaeufe
from analyse.laeufe.auswahl import zerlege
from analyse.laeufe.lader import Lader
from analyse.laeufe.optionen import lade_optionen
from analyse.laeufe.prozesse import PARALLEL_AB, Parallelitaet
from analyse.protokoll.ausgabedatei import pruefe_ziel


def pruefe_ausgabe(
    ziel: Path | None, ueberschreiben: bool, laeufe: Sequence[str], optionen: Leseoptionen
) -> None:
    """Before the work, not after it."""
    if ziel:
        angaben = (*laeufe, optionen.falldatei, optionen.werkzeugdatei, optionen.parser)
        pruefe_ziel(ziel, ueberschreiben, [zerlege(angabe).datei for angabe in angaben if angabe])


@contextmanager
def _parallelitaet(kerne: int | None) -> Iterator[Parallelitaet]:
    erlaubte = getattr(os, "sched_getaffinity", None)
    kerne = kerne or (len(erlaubte(0)) if erlaubte else os.cpu_count()) or 1
    if not sys.stderr.isatty():
        yield Parallelitaet(kerne)
        return
    with fortschrittsbalken() as balken:
        aufgabe = balken.add_task("", visible=False)

        def zeige(name: str, fertig: int, gesamt: int) -> None:
            titel, gross = als_eine_zeile(Path(name).name), gesamt >= PARALLEL_AB
            balken.update(aufgabe, description=titel, completed=fertig, total=gesamt, visible=gross)

        yield Parallelitaet(kerne, zeige)


@contextmanager
def lader_fuer(
    o: Leseoptionen, mit_faellen: bool = True, ganze: Verlaeufe = Verlaeufe.KEINE
) -> Iterator[Lader]:
    gespeichert = isinstance(o, Laufoptionen) and o.wie_gespeichert
    faelle = o.falldatei if mit_faellen else None
    optionen = lade_optionen(
        o.parser,
        faelle,
        o.werkzeugdatei,
        o.dialekt,
        gespeichert,
        o.regeln(),
        preise=o.vorgaben.preise,
        erfolg=o.vorgaben.wert("erfolg", o.erfolg),
    )
    with (
        _parallelitaet(o.kerne) as parallelitaet,
        Lader(optionen, parallelitaet, ganze) as lader,
    ):
        yield lader
