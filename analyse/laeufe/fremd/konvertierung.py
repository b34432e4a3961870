"""From a foreign file or a folder to its copy: convert, join the halves, sort, and place."""

import os
import tempfile
from collections import defaultdict
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path
from sys import intern

from analyse.fehler import Eingabefehler
from analyse.importe.formate import BEKANNTE, FORMATE, format_von
from analyse.laeufe.fremd.dubletten import ohne_doppelte, ohne_kopien, plaetze_von
from analyse.laeufe.fremd.einordnung import Platz
from analyse.laeufe.fremd.entwurf import mit_platz
from analyse.laeufe.fremd.saetze import erster_bekannter_satz, ist_am_stueck
from analyse.laeufe.fremd.umwandlung import (
    Ausbeute,
    Stueck,
    Umwandler,
    texte_von,
    wandle_abschnitt,
    wandle_dateien,
)
from analyse.laeufe.prozesse import Parallelitaet, verteile
from analyse.protokoll.quelle import Quelle, oeffne

_ABSCHNITT = 4 * 2**20
_DATEIEN_JE_AUFGABE = 25
# Converting takes about this many times as long as judging as many bytes of a protocol.
_AUFWAND_JE_ZEILE, _AUFWAND_JE_DATEI = 2, 10
_MAX_GENANNTE = 3


def _vereine(gesamt: Ausbeute, teil: Ausbeute) -> None:
    gesamt.stuecke += teil.stuecke
    gesamt.leere_dateien += teil.leere_dateien
    gesamt.warnungen += teil.warnungen
    for reihe, luecken in teil.luecken.items():
        gesamt.luecken.setdefault(reihe, {}).update(luecken)


def _aus_datei(quelle: Quelle, ablage: str, parallelitaet: Parallelitaet) -> Ausbeute:
    bereiche = [range(von, von + _ABSCHNITT) for von in range(0, quelle.groesse, _ABSCHNITT)]
    aufgaben: list[range | None] = [None] if ist_am_stueck(quelle) else [*bereiche]
    arbeit, gesamt = partial(wandle_abschnitt, ablage, quelle), Ausbeute()
    for teil in verteile(
        arbeit, aufgaben, parallelitaet, quelle.name, quelle.groesse * _AUFWAND_JE_ZEILE
    ):
        for stueck in teil.stuecke:
            stueck.nummer += 0 if stueck.ist_eintrag else gesamt.zeilen
        gesamt.zeilen += teil.zeilen
        _vereine(gesamt, teil)
    return gesamt


def _dateien_in(name: str) -> Iterator[str]:
    """In every subfolder too, without what is hidden."""
    for ordner, unterordner, dateien in os.walk(name):
        unterordner[:] = sorted(u for u in unterordner if not u.startswith("."))
        pfade = (os.path.join(ordner, d) for d in sorted(dateien) if not d.startswith("."))
        yield from filter(os.path.isfile, pfade)


def _aus_ordner(name: str, ablage: str, parallelitaet: Parallelitaet) -> Ausbeute:
    dateien, gesamt = list(_dateien_in(name)), Ausbeute()
    n = _DATEIEN_JE_AUFGABE if len(dateien) > 4 * _DATEIEN_JE_AUFGABE else 1
    aufgaben = [dateien[von : von + n] for von in range(0, len(dateien), n)]
    groesse = sum(map(os.path.getsize, dateien)) * _AUFWAND_JE_DATEI
    for teil in verteile(partial(wandle_dateien, ablage), aufgaben, parallelitaet, name, groesse):
        _vereine(gesamt, teil)
    return gesamt


def _verbinde_haelften(ausbeute: Ausbeute, ablage: str) -> None:
    haelften: dict[tuple[int, str], list[Stueck]] = defaultdict(list)
    for stueck in ausbeute.stuecke:
        if stueck.schluessel is not None and stueck.format is not None:
            haelften[stueck.format, stueck.schluessel].append(stueck)

    with Umwandler(ablage) as umwandler:
        umwandler.nimm_haelften(haelften.values())
    ausbeute.stuecke = [stueck for stueck in ausbeute.stuecke if stueck.schluessel is None]
    _vereine(ausbeute, umwandler.ausbeute)


def _schreibe(
    pfad: str, stuecke: list[Stueck], plaetze: list[Platz | None], im_ordner: bool
) -> None:
    with open(pfad, "wb", 2**20) as ziel:
        for stueck, platz, text in zip(stuecke, plaetze, texte_von(stuecke), strict=True):
            if not (platz and (angabe := stueck.platz)):
                ziel.write(text + b"\n")
                continue
            kopf = {} if im_ordner else {"tag": angabe.tag, "lauf": angabe.lauf}
            ort = {"fall": angabe.fall, "runde": platz.runde, "zug": platz.zug}
            ziel.write(mit_platz(text, kopf | ort))


def _einige(namen: list[str]) -> str:
    return ", ".join(namen[:_MAX_GENANNTE]) + (", ..." if namen[_MAX_GENANNTE:] else ".")


def _vorbehalte(name: str, ausbeute: Ausbeute, im_ordner: bool) -> Iterator[str]:
    for reihe, luecken in ausbeute.luecken.items():
        format = FORMATE[reihe]
        yield " ".join(filter(None, [f"{name}: read as {format.name}.", format.luecke, *luecken]))
    if leere := [os.path.relpath(datei, name) for datei in ausbeute.leere_dateien]:
        yield f"{name}: files that hold no exchange: {len(leere):,}, namely {_einige(leere)}"
    tags = list(dict.fromkeys(s.platz.tag for s in ausbeute.stuecke if s.platz and s.platz.tag))
    if im_ordner and tags[1:]:
        yield f"{name}: is one run, though its files have {len(tags):,} tags: {_einige(tags)}"
    yield from ausbeute.warnungen


def _als_quelle(name: str, original: Quelle | None, ausbeute: Ausbeute, ablage: str) -> Quelle:
    im_ordner = original is None
    _verbinde_haelften(ausbeute, ablage)
    ausbeute.stuecke.sort(key=lambda stueck: stueck.rang)
    if not (stuecke := ohne_doppelte(ohne_kopien(ausbeute.stuecke, ausbeute.warnungen))):
        arten = " and ".join(FORMATE[reihe].name for reihe in ausbeute.luecken)
        gelesen = f", read as {arten}, holds" if arten else ": holds"
        rat = "" if arten else f" {BEKANNTE}"
        raise Eingabefehler(f"{name}{gelesen} no exchange with a model.{rat}")
    plaetze = plaetze_von(stuecke, im_ordner, ausbeute.warnungen)
    _schreibe(pfad := os.path.join(ablage, "kopie"), stuecke, plaetze, im_ordner)
    for entwurf in (datei for datei in Path(ablage).iterdir() if datei.name != "kopie"):
        entwurf.unlink()
    return Quelle(
        name,
        pfad,
        os.path.getsize(pfad),
        original=original,
        herkunft=tuple(stueck.nummer for stueck in stuecke),
        vorbehalte=tuple(_vorbehalte(name, ausbeute, im_ordner)),
        orte=tuple(intern(f"{s.datei}, {'entry' if s.ist_eintrag else 'line'}") for s in stuecke),
    )


@contextmanager
def als_protokoll(name: str, parallelitaet: Parallelitaet) -> Iterator[Quelle]:
    """A protocol is itself. Any copy lasts as long as the block."""
    with ExitStack() as offene:
        quelle = None if os.path.isdir(name) else offene.enter_context(oeffne(name))
        if not quelle or ist_am_stueck(quelle) or format_von(erster_bekannter_satz(quelle)):
            ablage = offene.enter_context(tempfile.TemporaryDirectory(prefix="analyse-"))
            ausbeute = (
                _aus_datei(quelle, ablage, parallelitaet)
                if quelle
                else _aus_ordner(name, ablage, parallelitaet)
            )
            quelle = _als_quelle(name, quelle, ausbeute, ablage)
            del ausbeute
        yield quelle
