"""Blocks as text for a terminal or a pipe."""

import io
import textwrap
from collections.abc import Iterable, Iterator

from rich.console import Console
from rich.style import Style
from rich.table import Table
from rich.text import Text

from analyse.auswertung.latenz import Histogramm
from analyse.darstellung.bloecke import (
    Absatz,
    Befehl,
    Block,
    Eintrag,
    Roh,
    Tabelle,
    Titel,
)
from analyse.darstellung.histogramm import beschriftung, zeichne
from analyse.darstellung.zeichen import als_eine_zeile, entschaerfe

_STILE = {"stark": "bold", "gut": "green", "schlecht": "red", "leise": "dim", "normal": "none"}
_MAX_BILDBREITE = 100


class Textsatz:
    def __init__(self, breite: int, farbe: bool) -> None:
        self._breite, self._farbe = breite, farbe

    def _toene(self, zeile: str, ton: str) -> str:
        return Style.parse(_STILE[ton]).render(zeile) if self._farbe else zeile

    def _umbrich(
        self, text: str, ton: str = "normal", einzug: int = 0, weiter: int = 0
    ) -> list[str]:
        # A figure stays on the line of its unit.
        text = (
            als_eine_zeile(text).replace(" %", "\0%").replace(" s,", "\0s,").replace(" s.", "\0s.")
        )
        zeilen = textwrap.wrap(
            text,
            self._breite,
            initial_indent=" " * einzug,
            subsequent_indent=" " * (einzug + weiter),
            break_on_hyphens=False,
            break_long_words=False,
        )
        return [self._toene(zeile.replace("\0", " "), ton) for zeile in zeilen]

    def _tabelle(self, tabelle: Tabelle) -> list[str]:
        gitter = Table(box=None, pad_edge=False, padding=(0, 1, 0, 2))
        for nummer, name in enumerate(tabelle.kopf):
            links = nummer < tabelle.links
            gitter.add_column(
                Text(als_eine_zeile(name)), justify="left" if links else "right", overflow="fold"
            )
        for reihe in tabelle.reihen:
            gitter.add_row(*(Text(als_eine_zeile(zelle)) for zelle in reihe))
        puffer = io.StringIO()
        Console(file=puffer, width=self._breite, height=25, color_system=None).print(gitter)
        kopf, *zeilen = (zeile.rstrip() for zeile in puffer.getvalue().splitlines())
        return [self._toene(kopf, "stark"), *zeilen]

    def _eintrag(self, eintrag: Eintrag) -> Iterator[str]:
        daten = [als_eine_zeile(zeile) for zeile in eintrag.daten]
        zusammen = f"  {als_eine_zeile(eintrag.kopf)} {''.join(daten)}"
        if eintrag.kopf.endswith(":") and len(daten) == 1 and len(zusammen) <= self._breite:
            yield zusammen
            return
        yield from self._umbrich(eintrag.kopf, einzug=2, weiter=6)
        for satz in eintrag.saetze:
            yield from self._umbrich(satz, einzug=4, weiter=2)
        for zeile in daten:
            # After advice comes a command, which must survive being copied.
            kurz = eintrag.saetze or len(zeile) + 4 <= self._breite
            yield from [f"    {zeile}"] if kurz else self._umbrich(zeile, einzug=4, weiter=2)

    def _histogramm(self, histogramm: Histogramm) -> Iterator[str]:
        for nummer, reihe in enumerate(histogramm.reihen):
            titel, kennzahlen = beschriftung(histogramm, reihe)
            yield from [""] if nummer else ()
            yield from self._umbrich(titel, "stark") + self._umbrich(kennzahlen)
            yield from zeichne(histogramm, reihe, min(self._breite - 1, _MAX_BILDBREITE))

    def _block(self, block: Block) -> Iterable[str]:
        match block:
            case Titel():
                return self._umbrich(block.text, "stark")
            case Absatz(am_stueck=True):
                return ["", self._toene(als_eine_zeile(block.text), block.ton)]
            case Absatz():
                return self._umbrich(block.text, block.ton)
            case Tabelle():
                return self._tabelle(block)
            case Eintrag():
                return self._eintrag(block)
            case Roh():
                return [self._toene(f"--- {block.titel}", "leise"), entschaerfe(block.text)]
            case Befehl():
                return ["", *self._umbrich(f"{block.wann}:"), f"  {als_eine_zeile(block.text)}"]
            case Histogramm():
                return self._histogramm(block)

    def zeilen(self, bloecke: Iterable[Block]) -> Iterator[str]:
        davor: Block | None = None
        for block in bloecke:
            fussnote = isinstance(block, Absatz) and block.text.startswith("...")
            steht_frei = isinstance(block, Titel | Tabelle | Histogramm)
            if davor and (steht_frei or (isinstance(davor, Tabelle) and not fussnote)):
                yield "\n"
            yield from (zeile + "\n" for zeile in self._block(block))
            davor = davor if fussnote else block
