"""The records of a file that may be another tool's: lines of JSON, one YAML, or one archive."""

import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path

from analyse.fehler import Eingabefehler, Textfehler, Zeilenfehler
from analyse.grenzen import MAX_TEXTDATEI
from analyse.importe import vcr
from analyse.importe.formate import format_von
from analyse.importe.inspect_log import kopf_und_proben
from analyse.protokoll.entpacken import KOPF, ZIP
from analyse.protokoll.quelle import Quelle, oeffne
from analyse.protokoll.satz import ersatzgrund, ist_leer, lade_satz

_PROBEZEILEN = 20
_ERSTE_FELDER = rb'log|evalId|interactions|resource\w+|version": ?\d+,\s*"(?:status|interactions)'
_FRUEHE_FELDER = (
    rb"messages|conversations|trial_name|model_stats|num_trials|termination_reason|traceI[dD]"
    rb'|observations|batches|schema_version": ?"ATIF[^"]*'
)
_NAMEN = (".traj.json", "trajectory.json")
_ANFANG = re.compile(rb'\W*"(?:%s)"|\W*[{\[](?s:.*?)"(?:%s)"' % (_ERSTE_FELDER, _FRUEHE_FELDER))


def _kopf(quelle: Quelle) -> bytes:
    with open(quelle.pfad, "rb") as datei:
        return datei.read(KOPF).removeprefix(b"\xef\xbb\xbf")


def ist_am_stueck(quelle: Quelle) -> bool:
    """It is not made of lines of JSON."""
    if (kopf := _kopf(quelle)).startswith(b'{"'):
        return False
    return kopf.startswith(ZIP) or vcr.ALS_YAML.search(kopf) is not None


def saetze_am_stueck(quelle: Quelle) -> Iterator[object]:
    if _kopf(quelle).startswith(ZIP):
        teile = kopf_und_proben(Path(quelle.pfad), quelle.name)
        # Samples come one at a time, so an archive of any size takes the memory of one.
        yield from [log | {"samples": teile}] if format_von(log := next(teile)) else ()
        return
    from analyse.protokoll.yamlwerte import lade_fremdes_yaml

    if quelle.groesse > MAX_TEXTDATEI:
        grenze = f"{MAX_TEXTDATEI // 2**20} MiB"
        raise Eingabefehler(f"{quelle.name}: is larger than the limit of {grenze} for YAML")
    try:
        yield from lade_fremdes_yaml(quelle.als_utf8(Path(quelle.pfad).read_bytes()).decode())
    except (Textfehler, Zeilenfehler) as fehler:
        raise Eingabefehler(f"{quelle.name}, {fehler}") from None


def beginnt_wie_ein_log(datei: str) -> bool:
    """For a file that is one JSON value, and torn or too large to be recognised by its fields."""
    try:
        with open(datei, "rb") as strom:
            return datei.endswith(_NAMEN) or _ANFANG.match(strom.read(KOPF)) is not None
    except OSError:
        return True


def ist_zeile(satz: object) -> bool:
    return isinstance(satz, dict) and any(name.strip().lower() == "fall" for name in satz)


def erster_bekannter_satz(quelle: Quelle, unter: int = _PROBEZEILEN) -> object | None:
    """The first that is a protocol's or of a known format, which decides what the file is."""
    if ist_am_stueck(quelle):
        return None
    alle = quelle.alle_zeilen()
    gefuellte = islice((z for z in alle if not (ist_leer(z) or ersatzgrund(z))), 10 * unter)
    # A program's own output may stand before its records.
    for zeile in islice((z for z in gefuellte if unter == 1 or b"{" in z), unter):
        with suppress(Zeilenfehler):
            satz: object = lade_satz(quelle.als_utf8(zeile))
            # A table with a `fall` is an export, which lacks what a line was judged by.
            if format_von(satz) or (ist_zeile(satz) and not quelle.tabelle):
                return satz
    return None


def ist_lauf(datei: str) -> bool:
    """By its first record. Any other file is left to its own reader, faults and all."""
    with suppress(Eingabefehler), oeffne(datei) as quelle:
        return ist_am_stueck(quelle) or erster_bekannter_satz(quelle, 1) is not None
    return False
