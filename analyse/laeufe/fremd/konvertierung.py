"""From a foreign file or a folder to its copy: convert, join the halves, sort, and write."""

import os
import tempfile
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from itertools import filterfalse
from pathlib import Path
from sys import intern

from analyse.begriffe import Verlaeufe
from analyse.fehler import Eingabefehler
from analyse.importe.formate import FORMATE, format_von
from analyse.importe.nachbarn import vergiss_nachbarn
from analyse.importe.zeilen import nachgeschwaerzt
from analyse.jsonwerte import schreibe
from analyse.laeufe.fremd.ablage import Verweis, Verzeichnis, texte_von
from analyse.laeufe.fremd.dubletten import ohne_doppelte, ohne_kopien
from analyse.laeufe.fremd.fassungen import je_eine_fassung
from analyse.laeufe.fremd.rundenzaehler import GLEICHE_ID, Rundenzaehler
from analyse.laeufe.fremd.saetze import erster_bekannter_satz, ist_am_stueck
from analyse.laeufe.fremd.spuren import umfeld_in, vermerke_ergebnisse, werkzeugspan_um
from analyse.laeufe.fremd.umwandlung import Auftrag, Umwandler, wandle_abschnitt, wandle_dateien
from analyse.laeufe.prozesse import Parallelitaet, verteile
from analyse.laeufe.unbekanntes import zum_ordner, zum_unbekannten
from analyse.meldung import Warnung, meldung
from analyse.protokoll.quelle import Quelle, oeffne

_ABSCHNITT = 4 * 2**20
_DATEIEN_JE_AUFGABE = 25
# Converting takes about this many times as long as judging as many bytes of a protocol.
_AUFWAND_JE_ZEILE, _AUFWAND_JE_DATEI = 2, 10
_MAX_GENANNTE = 3
_OHNE_AUSTAUSCH = "holds no exchange with a model."


def _aus_datei(quelle: Quelle, auftrag: Auftrag, parallelitaet: Parallelitaet) -> Verzeichnis:
    format = format_von(erster_bekannter_satz(quelle))
    bereiche = [range(von, von + _ABSCHNITT) for von in range(0, quelle.groesse, _ABSCHNITT)]
    aufgaben: list[range | None] = [*bereiche] if format and not format.lies_datei else [None]
    arbeit, gesamt = partial(wandle_abschnitt, auftrag, quelle), Verzeichnis()
    for teil in verteile(
        arbeit, aufgaben, parallelitaet, quelle.name, quelle.groesse * _AUFWAND_JE_ZEILE
    ):
        for verweis in teil.verweise:
            verweis.nummer += 0 if verweis.ist_eintrag else gesamt.zeilen
        gesamt.ergaenze(teil)
    return arbeit(None) if aufgaben[1:] and gesamt.gesehenes.braucht_die_folge else gesamt


def dateien_in(name: str) -> Iterator[str]:
    """In every subfolder too, without what is hidden. One that is linked counts once."""
    besuchte: set[str] = set()
    for ordner, unterordner, dateien in os.walk(name, followlinks=True):
        if (ort := os.path.realpath(ordner)) in besuchte:
            unterordner.clear()
            continue
        besuchte.add(ort)
        unterordner[:] = sorted(u for u in unterordner if not u.startswith("."))
        pfade = (os.path.join(ordner, d) for d in sorted(dateien) if not d.startswith("."))
        yield from filter(os.path.isfile, pfade)


def _aus_ordner(name: str, auftrag: Auftrag, parallelitaet: Parallelitaet) -> Verzeichnis:
    dateien, gesamt = list(dateien_in(name)), Verzeichnis()
    n = _DATEIEN_JE_AUFGABE if len(dateien) > 4 * _DATEIEN_JE_AUFGABE else 1
    aufgaben = [dateien[von : von + n] for von in range(0, len(dateien), n)]
    groesse = sum(map(os.path.getsize, dateien)) * _AUFWAND_JE_DATEI
    for teil in verteile(partial(wandle_dateien, auftrag), aufgaben, parallelitaet, name, groesse):
        gesamt.ergaenze(teil)
    if not gesamt.gesehenes.braucht_die_folge:
        return gesamt
    # Where each request has a file, their names need not tell their order.
    beginn = {verweis.datei: verweis.rang for verweis in reversed(gesamt.verweise)}
    return wandle_dateien(auftrag, sorted(dateien, key=lambda datei: beginn.get(datei, 0)))


def _verbinde_haelften(verzeichnis: Verzeichnis, auftrag: Auftrag) -> None:
    haelften: dict[tuple[int, str], list[Verweis]] = defaultdict(list)
    for verweis in verzeichnis.verweise:
        if verweis.schluessel is not None and verweis.format is not None:
            haelften[verweis.format, verweis.schluessel].append(verweis)
    with Umwandler(auftrag) as umwandler:
        for teile in haelften.values():
            umwandler.nimm_haelften(teile)
    verzeichnis.verweise = [v for v in verzeichnis.verweise if v.schluessel is None]
    verzeichnis.ergaenze(umwandler.verzeichnis)


def _schreibe(pfad: str, verzeichnis: Verzeichnis, im_ordner: bool) -> None:
    """Each line with what only the others could tell."""
    verweise, zaehler = verzeichnis.verweise, Rundenzaehler(im_ordner)
    with open(pfad, "wb", 2**20) as ziel:
        for verweis, text in zip(verweise, texte_von(verweise), strict=True):
            if verratene := verzeichnis.gesehenes.verratene:
                text = nachgeschwaerzt(text, verratene)
            nachtrag = dict(verweis.nachtrag or ())
            if verweis.runde:
                nachtrag["runde"] = zaehler.runde(verweis.runde, verweis.datei)
            if span := werkzeugspan_um(verweis.kennung, verzeichnis.spans):
                nachtrag["umfeld"] = umfeld_in(span, text)
            # Of two fields with one name, every reader takes the later.
            ziel.writelines((text[:-1], b",", schreibe(nachtrag)[1:]) if nachtrag else (text,))
            ziel.write(b"\n")
    verzeichnis.warnungen += [GLEICHE_ID] if zaehler.mehrdeutig else ()


def _einige(namen: list[str]) -> str:
    return ", ".join(namen[:_MAX_GENANNTE]) + (", ..." if namen[_MAX_GENANNTE:] else ".")


def ohne_austausch(ordner: str, dateien: Iterable[str]) -> list[str]:
    if not (leere := [os.path.relpath(datei, ordner) for datei in dateien]):
        return []
    return [f"{ordner}: files that hold no exchange: {len(leere):,}, namely {_einige(leere)}"]


def _vorbehalte(name: str, verzeichnis: Verzeichnis) -> Iterator[Warnung]:
    for reihe, luecken in verzeichnis.luecken.items():
        format = FORMATE[reihe]
        alle = tuple(filter(None, [format.luecke, *luecken]))
        yield meldung("gelesen_als", datei=name, format=format.name, luecken=alle)
    yield from ohne_austausch(name, filterfalse(verzeichnis.ist_beilage, verzeichnis.leere_dateien))
    if (tags := list(verzeichnis.tags))[1:]:
        yield f"{name}: is one run, though its files have {len(tags):,} tags: {_einige(tags)}"
    yield from verzeichnis.warnungen


def _als_quelle(
    name: str, original: Quelle | None, verzeichnis: Verzeichnis, auftrag: Auftrag
) -> Quelle:
    ablage, spans = auftrag.ablageordner, verzeichnis.spans
    _verbinde_haelften(verzeichnis, auftrag)
    if auftrag.ordner:
        je_eine_fassung(verzeichnis)
    verweise = sorted(verzeichnis.verweise, key=lambda verweis: verweis.rang)
    verweise = ohne_doppelte(ohne_kopien(verweise, verzeichnis.warnungen), spans)
    if not verweise:
        arten = " and ".join(FORMATE[reihe].name for reihe in verzeichnis.luecken)
        if arten:
            raise Eingabefehler(f"{name}, read as {arten}, {_OHNE_AUSTAUSCH}")
        rat = zum_unbekannten(original) if original else zum_ordner(verzeichnis.leere_dateien)
        raise Eingabefehler(f"{name}: {_OHNE_AUSTAUSCH} {rat}")
    for verweis in (verweis for verweis in verweise if verweis.luecke):
        verzeichnis.luecken.setdefault(verweis.format or 0, {})[verweis.luecke] = None
    vermerke_ergebnisse(verweise, spans)
    verzeichnis.verweise = verweise
    _schreibe(pfad := os.path.join(ablage, "kopie"), verzeichnis, bool(auftrag.ordner))
    for entwurf in (datei for datei in Path(ablage).iterdir() if datei.name != "kopie"):
        entwurf.unlink()
    return Quelle(
        name,
        pfad,
        os.path.getsize(pfad),
        original=original,
        herkunft=tuple(verweis.nummer for verweis in verweise),
        fest=all(verweis.runde for verweis in verweise),
        vorbehalte=tuple(_vorbehalte(name, verzeichnis)),
        orte=tuple(intern(f"{v.datei}, {'entry' if v.ist_eintrag else 'line'}") for v in verweise),
    )


@contextmanager
def als_protokoll(
    name: str, parallelitaet: Parallelitaet, ganze: Verlaeufe = Verlaeufe.KEINE
) -> Iterator[Quelle]:
    """A protocol is itself. Any copy lasts as long as the block."""
    with ExitStack() as offene:
        quelle = None if os.path.isdir(name) else offene.enter_context(oeffne(name))
        if not quelle or ist_am_stueck(quelle) or format_von(erster_bekannter_satz(quelle)):
            vergiss_nachbarn()
            ablage = offene.enter_context(tempfile.TemporaryDirectory(prefix="analyse-"))
            auftrag = Auftrag(ablage, None if quelle else name, ganze)
            verzeichnis = (
                _aus_datei(quelle, auftrag, parallelitaet)
                if quelle
                else _aus_ordner(name, auftrag, parallelitaet)
            )
            quelle = _als_quelle(name, quelle, verzeichnis, auftrag)
            del verzeichnis
        elif quelle.tabelle:
            raise Eingabefehler(f"{name}: {_OHNE_AUSTAUSCH} {zum_unbekannten(quelle)}")
        yield quelle
