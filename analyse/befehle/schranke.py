"""A gate at the command line: the rate as people type it, and how the command ends."""

import os
import re
from collections.abc import Sequence
from fractions import Fraction
from typing import TYPE_CHECKING

import typer

from analyse.befehle.konsole import UNVOLLSTAENDIG, als_eine_zeile, melde
from analyse.befehle.optionen import Berichtsoptionen
from analyse.begriffe import Schrankenart
from analyse.fehler import Eingabefehler

if TYPE_CHECKING:
    from analyse.auswertung.schranke.ergebnis import Schranke

_QUOTE = re.compile(r"([0-9]{0,9}[.,]?[0-9]{1,20})\s*(%?)")
# Hardly anyone asks for so few per cent. They may be 9 of 10, or a slip for 0.9.
_ZWEIFELHAFT_BIS = 10


def _lies_quote(text: str) -> Fraction:
    if treffer := _QUOTE.fullmatch(text.strip()):
        zahl, prozent = Fraction(treffer[1].replace(",", ".")), treffer[2]
        if zahl <= 1 and not prozent:
            return zahl
        if zahl < _ZWEIFELHAFT_BIS and not prozent:
            raise Eingabefehler(
                f"--mindestquote {text} is ambiguous; write a share up to 1, or else {text}%"
            )
        if zahl <= 100:
            return zahl / 100
    raise Eingabefehler(f"--mindestquote takes a rate such as 0.9 or 90%, not {text!r}")


def verlangte_quote(schranke: bool, quote: str | None, laeufe: Sequence[str]) -> Fraction | None:
    """A value after `--schranke` arrives as one more run."""
    for wort in (wort for wort in laeufe if schranke and not os.path.exists(wort)):
        if wort in list(Schrankenart) or _QUOTE.fullmatch(wort):
            art = wort if wort in list(Schrankenart) else Schrankenart.FALL
            raise Eingabefehler(
                f"in `bericht`, --schranke takes no value, so leave out `{wort}`: every case must "
                "then succeed. --mindestquote X asks for a rate instead, and `analyse vergleich "
                f"ALT NEU --schranke {art}` holds a run against an old one"
            )
    if quote is not None:
        return _lies_quote(quote)
    return Fraction(1) if schranke else None


def ende_mit(schranke: "Schranke | None", aus: Berichtsoptionen, format: str) -> None:
    from analyse.darstellung.schranke import schrankensatz

    if not schranke:
        return
    # Where the result is no text on stdout, a CI log still ends with the gate.
    if aus.ziel or (format != "text" and not schranke.bestanden):
        for abhilfe in () if aus.ohne_inhalte else schranke.abhilfen:
            melde(f"{als_eine_zeile(abhilfe.wann)}:\n  {als_eine_zeile(abhilfe.befehl)}")
        melde(schrankensatz(schranke).text)
    if not schranke.bestanden:
        raise typer.Exit(UNVOLLSTAENDIG)
