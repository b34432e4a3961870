"""A folder of protocols, whose copy keeps their runs apart. Any other folder is one run."""

import os
from collections import Counter
from collections.abc import Sequence
from contextlib import ExitStack, suppress

from msgspec import Struct

from analyse.fehler import Eingabefehler, Zeilenfehler
from analyse.importe.formate import format_von
from analyse.laeufe.auswahl import MAX_LAEUFE
from analyse.laeufe.fremd.konvertierung import dateien_in, ohne_austausch
from analyse.laeufe.fremd.saetze import erster_bekannter_satz, ist_am_stueck, saetze_am_stueck
from analyse.laeufe.lauf import Lauf
from analyse.laeufe.neubewertung import Vorlage
from analyse.protokoll.quelle import Quelle, oeffne
from analyse.protokoll.zeile import Ursprung


class Protokollordner(Struct, frozen=True):
    protokolle: list[Quelle]
    warnungen: list[str]


def _ist_fremd(quelle: Quelle) -> bool:
    saetze = saetze_am_stueck(quelle) if ist_am_stueck(quelle) else [erster_bekannter_satz(quelle)]
    return any(map(format_von, saetze))


def _ist_protokoll(quelle: Quelle) -> bool:
    """A file of cases may have a `fall` too, but has no answer."""
    if erster_bekannter_satz(quelle) is None:
        return False
    for position, _ in quelle.zeilen_zwischen(0, quelle.groesse):
        with suppress(Zeilenfehler):
            return bool(next(quelle.zeilen([position])))
    return False


def protokollordner(name: str, offene: ExitStack) -> Protokollordner | None:
    """Its protocols last as long as `offene`."""
    protokolle, uebrige = list[Quelle](), list[str]()
    for datei in dateien_in(name) if os.path.isdir(name) else ():
        with suppress(Eingabefehler), ExitStack() as eine:
            if _ist_fremd(quelle := eine.enter_context(oeffne(datei))):
                return None
            if _ist_protokoll(quelle):
                protokolle.append(quelle)
                offene.push(eine.pop_all())
                continue
        uebrige.append(datei)
    return Protokollordner(protokolle, ohne_austausch(name, uebrige)) if protokolle else None


def vorlagen_aus(ordner: str, laeufe: Sequence[Lauf]) -> list[Vorlage]:
    """A tag that does not tell its file from the others gives way to the run's name."""
    if len(laeufe) > MAX_LAEUFE:
        raise Eingabefehler(f"{ordner}: holds more runs than the limit of {MAX_LAEUFE}")
    dateien = Counter(tag for tag, _ in {(lauf.namen.tag, lauf.quelle.name) for lauf in laeufe})
    vorlagen: dict[str, Vorlage] = {}
    for lauf in laeufe:
        ursprung = Ursprung(os.path.relpath(lauf.quelle.name, ordner), lauf.uebersprungen)
        vorlage = vorlagen.setdefault(lauf.quelle.name, Vorlage(lauf.quelle, {}, ursprung))
        tag = lauf.namen.tag if dateien[lauf.namen.tag] == 1 else lauf.name
        vorlage.laeufe[lauf.namen.kennung] = tag
    return list(vorlagen.values())
