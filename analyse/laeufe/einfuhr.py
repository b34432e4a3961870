"""An import as a protocol: each of its lines, judged."""

from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from analyse.fehler import Eingabefehler, Zeilenfehler
from analyse.importe.fremdzeile import Einfuhr, Fremdzeile
from analyse.protokoll.ausgabedatei import schreibe_datei
from analyse.protokoll.format import FORMAT, zeilentext
from analyse.protokoll.zeile import zeile_aus
from analyse.urteil.beurteilung import beurteile_zeile

# Compressed together, lines take a fraction of the room.
_STAPEL = 500


def _mit_urteil(fremd: Fremdzeile) -> dict[str, Any]:
    try:
        felder = beurteile_zeile(zeile_aus(fremd.felder)).abgeleitete_felder()
    except Zeilenfehler as fehler:
        raise Eingabefehler(f"{fremd.ort}: {fehler}") from None
    # The other tool's kinds of failure are rough, so ours stand where both say "failed".
    if fremd.befund and (fremd.befund == "gelungen") != felder["gelungen"]:
        felder |= {"befund": fremd.befund, "gelungen": not felder["gelungen"]}
    return {"format": FORMAT} | fremd.felder.werte() | felder


def schreibe_protokoll(einfuhr: Einfuhr, ziel: Path, ueberschreiben: bool) -> Counter[str]:
    befunde: Counter[str] = Counter()

    def stuecke() -> Iterator[bytes]:
        stapel = []
        for felder in map(_mit_urteil, einfuhr.zeilen):
            befunde[felder["befund"]] += 1
            stapel.append(zeilentext(felder) + b"\n")
            if len(stapel) == _STAPEL:
                yield b"".join(stapel)
                stapel.clear()
        if not befunde:
            raise Eingabefehler(
                " ".join([f"{einfuhr.eingaben[0]}: nothing to import.", *einfuhr.warnungen])
            )
        yield b"".join(stapel)

    schreibe_datei(ziel, stuecke(), ueberschreiben, einfuhr.eingaben)
    return befunde
