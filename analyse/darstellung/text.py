"""Blocks as text for a terminal or a pipe."""

import textwrap
from collections.abc import Iterable, Iterator
from itertools import chain

from rich.cells import cell_len
from rich.style import Style

from analyse.auswertung.latenz import Histogramm
from analyse.darstellung.bloecke import (
    Absatz,
    Befehl,
    Block,
    Einschub,
    Eintrag,
    Kurve,
    Roh,
    Tabelle,
    Titel,
)
from analyse.darstellung.histogramm import beschriftung, zeichne
from analyse.darstellung.kurve import zeichne_kurve
from analyse.darstellung.zeichen import als_eine_zeile, entschaerfe

_STILE = {
    "stark": "bold",
    "gut": "green",
    "achtung": "yellow",
    "schlecht": "red",
    "leise": "dim",
    "normal": "none",
}
_MAX_KURVENBREITE = 100
_SPALTENABSTAND = "   "
_RAND = "  | "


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

    def _reihe(self, zellen: list[str], breiten: list[int], links: int) -> Iterator[str]:
        """A first cell that is too long gets a line of its own, so that no name is broken."""
        if cell_len(zellen[0]) > breiten[0]:
            yield from self._umbrich(zellen[0], weiter=2) if " " in zellen[0] else zellen[:1]
            zellen = ["", *zellen[1:]]
        teile = []
        for nummer, (zelle, breite) in enumerate(zip(zellen, breiten, strict=True)):
            luft = " " * (breite - cell_len(zelle))
            teile.append(zelle + luft if nummer < links else luft + zelle)
        yield _SPALTENABSTAND.join(teile).rstrip()

    def _tabelle(self, tabelle: Tabelle) -> list[str]:
        reihen = [list(map(als_eine_zeile, reihe)) for reihe in (tabelle.kopf, *tabelle.reihen)]
        breiten = [max(map(cell_len, spalte)) for spalte in zip(*reihen, strict=True)]
        platz = self._breite - sum(breite + len(_SPALTENABSTAND) for breite in breiten[1:])
        breiten[0] = max((n for reihe in reihen if (n := cell_len(reihe[0])) <= platz), default=0)
        kopf, *rumpf = (list(self._reihe(reihe, breiten, tabelle.links)) for reihe in reihen)
        return [*(self._toene(zeile, "stark") for zeile in kopf), *chain.from_iterable(rumpf)]

    def _eintrag(self, eintrag: Eintrag) -> Iterator[str]:
        daten = [als_eine_zeile(zeile) for zeile in eintrag.daten]
        zusammen = f"  {als_eine_zeile(eintrag.kopf)} {''.join(daten)}"
        if eintrag.kopf.endswith(":") and len(daten) == 1 and len(zusammen) <= self._breite:
            yield zusammen
            daten = []
        else:
            yield from self._umbrich(eintrag.kopf, einzug=2, weiter=6)
        for zeile in daten:
            kurz = len(zeile) + 4 <= self._breite
            yield from [f"    {zeile}"] if kurz else self._umbrich(zeile, einzug=4, weiter=2)
        for satz in eintrag.saetze:
            yield from self._umbrich(satz, einzug=4, weiter=2)
        if eintrag.befehl:
            yield f"    {als_eine_zeile(eintrag.befehl)}"

    def _histogramm(self, histogramm: Histogramm) -> Iterator[str]:
        for nummer, reihe in enumerate(histogramm.reihen):
            titel, kennzahlen = beschriftung(histogramm, reihe)
            yield from [""] if nummer else ()
            yield from self._umbrich(titel, "stark") + self._umbrich(kennzahlen)
            yield from zeichne(histogramm, reihe, self._breite)

    def _absatz(self, absatz: Absatz) -> list[str]:
        if absatz.am_stueck:
            return [self._toene(als_eine_zeile(absatz.text), absatz.ton)]
        return self._umbrich(absatz.text, absatz.ton)

    def _block(self, block: Block) -> Iterable[str]:
        match block:
            case Titel():
                return self._umbrich(block.text, "stark")
            case Absatz():
                return self._absatz(block)
            case Tabelle():
                return self._tabelle(block)
            case Eintrag():
                return self._eintrag(block)
            case Roh():
                return [self._toene(f"--- {block.titel}", block.ton), entschaerfe(block.text)]
            case Einschub():
                innen = Textsatz(max(self._breite - len(_RAND), 40), self._farbe)
                zeilen = "".join(innen.zeilen(block.bloecke)).split("\n")[:-1]
                return [_RAND + zeile for zeile in zeilen]
            case Befehl():
                return ["", *self._umbrich(f"{block.wann}:"), f"  {als_eine_zeile(block.text)}"]
            case Histogramm():
                return self._histogramm(block)
            case Kurve():
                return zeichne_kurve(block, min(self._breite - 1, _MAX_KURVENBREITE))

    def zeilen(self, bloecke: Iterable[Block]) -> Iterator[str]:
        davor: Block | None = None
        for block in bloecke:
            fussnote = isinstance(block, Absatz) and block.ton == "leise"
            steht_frei = isinstance(block, Titel | Tabelle | Histogramm)
            steht_frei |= isinstance(block, Absatz) and block.abgesetzt
            if davor and (steht_frei or (isinstance(davor, Tabelle) and not fussnote)):
                yield "\n"
            yield from (zeile + "\n" for zeile in self._block(block))
            davor = davor if fussnote else block
