"""The table of all runs' own figures, each with the address of its cases."""

from collections.abc import Iterator

from msgspec import Struct

from analyse.auswertung.bericht import Laufbericht
from analyse.auswertung.seitendaten.gruppen import Laufgruppen
from analyse.auswertung.seitendaten.mappe import Mappe
from analyse.darstellung import wortlaut as w
from analyse.darstellung.seite.bedeutungen import BEFUNDE, HINWEISE
from analyse.darstellung.seite.register import Register, adresse

MAX_MAENGEL = 15


class Zahl(Struct, frozen=True):
    abschnitt: str
    name: str
    text: str
    adresse: str
    begriff: str = ""  # the German term that `name` explains


class _Zaehler(Struct, frozen=True):
    lauf: Laufbericht
    gruppen: Laufgruppen
    register: Register

    def _zahl(
        self, abschnitt: str, name: str, text: str, faelle: list[str], begriff: str = ""
    ) -> Zahl:
        ziel = self.register.gruppe(f"{self.lauf.name}: {name}", faelle)
        return Zahl(abschnitt, name, text, ziel, begriff)

    def umfang(self) -> Iterator[Zahl]:
        lauf, alle = self.lauf, adresse(lauf=self.lauf.name)
        yield Zahl("In all", "cases", f"{lauf.faelle:,}", alle)
        yield Zahl("In all", "rounds", f"{lauf.runden:,}", alle)
        if lauf.wackelnd:
            yield self._zahl("In all", "flaky cases", f"{len(lauf.wackelnd):,}", lauf.wackelnd)
        for k, chance in lauf.pass_k.items():
            if k > 1:
                yield Zahl("In all", f"chance that {k} tries all succeed", w.prozent(chance), alle)
        if quelle := lauf.veroeffentlicht:
            name, anzahl = "rounds unlike the published verdict", quelle.runden - quelle.gleich
            faelle = self.gruppen.anders_veroeffentlicht
            yield self._zahl("In all", name, w.von(anzahl, quelle.runden), faelle)

    def befunde(self) -> Iterator[Zahl]:
        for befund, anzahl in self.lauf.befunde.items():
            ziel = adresse(lauf=self.lauf.name, befund=befund)
            yield Zahl("Rounds by verdict", BEFUNDE[befund].kurz, f"{anzahl:,}", ziel, befund)

    def antworten(self) -> Iterator[Zahl]:
        if anzahl := self.lauf.schnitte.anzahl:
            yield self._zahl("Answers", "cut off", f"{anzahl:,}", self.gruppen.geschnitten)
        if anzahl := self.lauf.dauer_s.timeouts:
            yield self._zahl("Answers", "timed out", f"{anzahl:,}", self.gruppen.timeouts)
        for hinweis, anzahl in self.lauf.hinweise.items():
            faelle = self.gruppen.hinweise[hinweis]
            yield self._zahl("Answers", HINWEISE[hinweis], f"{anzahl:,}", faelle, hinweis)

    def maengel(self, gezeigte: set[str]) -> Iterator[Zahl]:
        for mangel, faelle in zip(self.lauf.maengel, self.gruppen.maengel, strict=True):
            if (name := w.mangel(mangel)) in gezeigte:
                anzahl = f"{mangel.anzahlen[0]:,}"
                yield self._zahl("Rounds by their commonest faults", name, anzahl, faelle)


def zahlentafel(mappe: Mappe, register: Register) -> dict[str, dict[str, dict[str, Zahl]]]:
    """By section, row and run."""
    laeufe = mappe.ergebnis.laeufe
    gezeigte = {w.mangel(mangel) for lauf in laeufe for mangel in lauf.maengel[:MAX_MAENGEL]}
    tafel: dict[str, dict[str, dict[str, Zahl]]] = {}
    for lauf, teil in zip(laeufe, mappe.laeufe, strict=True):
        zaehler = _Zaehler(lauf, teil.gruppen, register)
        teile = zaehler.umfang(), zaehler.befunde(), zaehler.antworten(), zaehler.maengel(gezeigte)
        for zahl in (zahl for zahlen in teile for zahl in zahlen):
            tafel.setdefault(zahl.abschnitt, {}).setdefault(zahl.name, {})[lauf.name] = zahl
    return tafel
