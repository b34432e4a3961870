"""What an importer yields, and writing it as a protocol."""

from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from msgspec import Struct

from analyse.begriffe import Befund
from analyse.fehler import Eingabefehler, Zeilenfehler
from analyse.jsonwerte import schreibe
from analyse.protokoll.zeile import FORMAT, lies_zeile
from analyse.protokoll.ziel import schreibe_datei
from analyse.urteil.bewertung import abgeleitete_felder, bewerte
from analyse.urteil.regeln import Regeln

_STAPEL = 500


class Satz(Struct, frozen=True):
    """`ort` is for messages; `veroeffentlicht` is stored instead of our verdict."""

    ort: str
    felder: dict[str, Any]
    veroeffentlicht: Befund | None = None


class Einfuhr(Struct, frozen=True):
    """`warnungen` is complete once `saetze` has been read."""

    saetze: Iterable[Satz]
    eingaben: list[str]
    warnungen: list[str]


def _zeile(satz: Satz) -> dict[str, Any]:
    felder = {"format": FORMAT} | {n: wert for n, wert in satz.felder.items() if wert is not None}
    try:
        felder |= abgeleitete_felder(bewerte(lies_zeile(schreibe(felder)), Regeln()))
    except Zeilenfehler as fehler:
        raise Eingabefehler(f"{satz.ort}: {fehler}") from None
    # The other tool's kinds of failure are rough, so ours stand where both say "failed".
    if satz.veroeffentlicht and (satz.veroeffentlicht is Befund.GELUNGEN) != felder["gelungen"]:
        felder |= {"befund": satz.veroeffentlicht, "gelungen": not felder["gelungen"]}
    return felder


def schreibe_protokoll(einfuhr: Einfuhr, ziel: Path, ueberschreiben: bool) -> Counter[str]:
    befunde: Counter[str] = Counter()

    def stuecke() -> Iterator[bytes]:
        stapel = []
        for zeile in map(_zeile, einfuhr.saetze):
            befunde[zeile["befund"]] += 1
            stapel.append(schreibe(zeile) + b"\n")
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
