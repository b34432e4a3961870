"""An import as a protocol: the lines that reading its source gives, each with its verdict."""

from collections import Counter
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import Any

from analyse.begriffe import Verlaeufe
from analyse.fehler import Eingabefehler
from analyse.importe.funde import FORMFEHLER, Einfuhr, schaden_durch
from analyse.importe.zeilen import Gesehenes, zeilen_aus
from analyse.jsonwerte import schreibe
from analyse.protokoll.ausgabedatei import schreibe_datei
from analyse.protokoll.format import zeilentext
from analyse.protokoll.zeile import Kopiermarke, lies_zeile
from analyse.urteil.ausgang import erfolg_fuer
from analyse.urteil.beurteilung import beurteile_zeile
from analyse.urteil.urteilsoptionen import Urteilsoptionen

# Compressed together, lines take a fraction of the room.
_STAPEL = 500


def _mit_urteil(werte: dict[str, Any], optionen: Urteilsoptionen) -> dict[str, Any]:
    beurteilt = beurteile_zeile(zeile := lies_zeile(schreibe(werte)), optionen)
    alt, neu = zeile.erwartung.felder(), beurteilt.zeile.erwartung.felder()
    if ersetzte := {name: werte.get(name) for name in neu if neu[name] != alt[name]}:
        werte = werte | {name: neu[name] for name in ersetzte} | {"urspruenglich": ersetzte}
    werte = werte | {"stufe": beurteilt.zeile.stufe} | beurteilt.abgeleitete_felder()
    if zeile.veroeffentlicht and (erfolg := erfolg_fuer(zeile, optionen)):
        werte["bewertung"] = Kopiermarke([], None, erfolg=erfolg)
    # The other tool's kinds of failure are rough, so ours stand where both say "failed".
    if (befund := zeile.frueher.befund) and (befund == "gelungen") != werte["gelungen"]:
        werte |= {"befund": befund, "gelungen": not werte["gelungen"]}
    return werte


def schreibe_protokoll(
    einfuhr: Einfuhr, tag: str | None, optionen: Urteilsoptionen, ziel: Path, ueberschreiben: bool
) -> Counter[str]:
    """Adds to the import's warnings what its source cannot tell."""
    befunde: Counter[str] = Counter()

    def zeilen() -> Iterator[bytes]:
        for ort, fund in einfuhr.funde:
            fund.werte |= {"tag": tag} if tag else {}
            if fund.luecke and fund.luecke not in einfuhr.warnungen:
                einfuhr.warnungen.append(fund.luecke)
            try:
                for werte in zeilen_aus(fund, Verlaeufe.ALLE, Gesehenes()):
                    befunde[(werte := _mit_urteil(werte, optionen))["befund"]] += 1
                    yield zeilentext(werte) + b"\n"
            except FORMFEHLER as fehler:
                raise Eingabefehler(f"{ort}: {schaden_durch(fehler).grund}") from None
        if not befunde:
            gruende = (text for text in einfuhr.warnungen if isinstance(text, str))
            raise Eingabefehler(" ".join([f"{einfuhr.eingaben[0]}: nothing to import.", *gruende]))

    alle = zeilen()
    stapel = iter(lambda: b"".join(islice(alle, _STAPEL)), b"")
    schreibe_datei(ziel, stapel, ueberschreiben, einfuhr.eingaben)
    return befunde
