"""A foreign file as a temporary protocol, so that all that follows knows only one format."""

from collections import Counter
from collections.abc import Iterator
from contextlib import AbstractContextManager, nullcontext, suppress
from itertools import islice

from analyse.fehler import Eingabefehler, Zeilenfehler
from analyse.importe.formate import Fremdformat, format_von
from analyse.importe.transkript import Rundenzaehler
from analyse.protokoll.format import zeilentext
from analyse.protokoll.quelle import Quelle, abschrift, ist_leer, lade_satz, oeffne

_PROBEZEILEN = 20


def _format(quelle: Quelle) -> Fremdformat | None:
    """The first record that is a protocol's, or of a known format, decides."""
    zeilen = (
        zeile for _, zeile in quelle.zeilen_zwischen(0, quelle.groesse) if not ist_leer(zeile)
    )
    for zeile in islice(zeilen, _PROBEZEILEN):
        with suppress(Zeilenfehler):
            satz = lade_satz(quelle.als_utf8(zeile))
            if (fremd := format_von(satz)) or (isinstance(satz, dict) and "fall" in satz):
                return fremd
    return None


def als_protokoll(quelle: Quelle) -> AbstractContextManager[Quelle]:
    if not (erkannt := _format(quelle)):
        return nullcontext(quelle)
    runden: Rundenzaehler = Counter()

    def zeilen(_position: int, text: bytes) -> Iterator[bytes]:
        try:
            fremd = format_von(satz := lade_satz(text))
        except Zeilenfehler:
            fremd = None
        if fremd:
            yield from (zeilentext(felder.werte()) for felder in fremd.lies(satz, runden))
        else:
            yield text

    return abschrift(quelle, zeilen, f"{quelle.name}: read as {erkannt.name}. {erkannt.luecke}")


def ist_lauf(datei: str) -> bool:
    """By its first record. Any other file is left to its own reader, faults and all."""
    with suppress(Eingabefehler), oeffne(datei) as quelle:
        for _, zeile in quelle.zeilen_zwischen(0, quelle.groesse):
            if not ist_leer(zeile):
                satz = lade_satz(quelle.als_utf8(zeile))
                return bool(format_von(satz)) or (isinstance(satz, dict) and "fall" in satz)
    return False
