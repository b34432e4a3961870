"""Stores an application's lines. If one is lost, the application goes on and the file says so."""

from collections.abc import Callable
from contextlib import AbstractContextManager, suppress

from analyse.begriffe import Befund
from analyse.fehler import Eingabefehler
from aufnahme.beobachtung import Protokollzeile
from aufnahme.nachtrag import NICHT_BEREINIGT, Bereinigung, mit_vermerk
from aufnahme.schreiber import Abbruch, Schreiber


class Ablage:
    """`oeffne` gives the writer, and is told whether that must be the only one."""

    def __init__(
        self,
        oeffne: Callable[[bool], AbstractContextManager[Schreiber]],
        warne: Callable[[str], None],
    ) -> None:
        self._oeffne, self._warne = oeffne, warne
        self._letzte: bytes | None = None
        self._vermerkt = False
        self.geschrieben = self.verloren = self.beantwortet = 0
        self.letzter_fehler: str | None = None

    def _vermerke(self) -> None:
        """Where even this fails, the next line that is written carries the mark."""
        with suppress(OSError, ValueError, Eingabefehler), self._oeffne(True) as schreiber:
            letzte = self._letzte or schreiber.letzte_ganze_zeile()
            schreiber.ersetze_zeilen({letzte: mit_vermerk(letzte)})
            self._vermerkt = True

    def bereinige(self, aendere: Bereinigung) -> None:
        try:
            with self._oeffne(True) as schreiber:
                schreiber.ersetze_zeilen(neue := aendere(schreiber.zeilen()))
            self._letzte = self._letzte and neue.get(self._letzte, self._letzte)
        except (OSError, Eingabefehler) as fehler:
            self._warne(f"{NICHT_BEREINIGT}: {fehler}")

    def lege_ab(self, zeile: Protokollzeile) -> None:
        text = mit_vermerk(zeile.text) if self.verloren and not self._vermerkt else zeile.text
        try:
            with self._oeffne(False) as schreiber:
                schreiber.schreibe(text)
        except (Abbruch, Eingabefehler) as fehler:
            self.verloren += 1
            if not self._vermerkt:
                self._vermerke()
            self._warne(f"a request was not recorded: {fehler}")
        else:
            self._letzte, self._vermerkt = text, bool(self.verloren)
            self.geschrieben += 1
            if zeile.beurteilt.urteil.befund is Befund.ANFRAGEFEHLER:
                self.letzter_fehler = zeile.fehler
            else:
                self.beantwortet += 1
