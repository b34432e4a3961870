"""The search. A remedy is a smallest set of changes whose undoing mends a case.

1. Keep the cases in which the old request still succeeds and the new one still fails.
2. Halve the changes of one such case down to a remedy, and try that on all others.
3. Look for further remedies of the cases that it mends.
4. Confirm each on fresh requests, and go on with a case that has none.
"""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from enum import StrEnum, auto

from msgspec import Struct

from analyse.auswertung.ursachensuche.bestaetigung import Beleg, Bestaetiger
from analyse.auswertung.ursachensuche.proben import (
    KEINE,
    Ablauf,
    Abstimmung,
    Menge,
    Probe,
    zugleich,
)

MAX_ZUSAMMEN = 3  # changes in a remedy
_MAX_MITTEL = 3  # of a case; that many show it to be brittle
# Other changes to undo singly, shared by a remedy's cases. One that mends more is no accident.
_EINZELPROBEN = 10
_WIE_DAMALS = [True, False]


class Phase(StrEnum):
    NACHSTELLEN = auto()
    HALBIEREN = auto()
    GEGENPROBE = auto()
    BESTAETIGEN = auto()


class Kandidaten(Struct, frozen=True):
    """The names of the requests that may show one case's failure."""

    eigene: str | None  # of the step that failed
    rest: str | None = None  # the same, with the rest of the old request as its one change
    fruehere: Sequence[str] = ()

    def alle(self) -> list[str]:
        return list(filter(None, (self.eigene, self.rest, *self.fruehere)))


class _ZuVerstreut(Exception):
    pass


def erwartete_anfragen(faelle: int, aenderungen: int) -> int:
    """For one cause, and answers that seldom vary."""
    halbieren = 3 * (aenderungen - 1).bit_length()
    gegenprobe = faelle + min(faelle * (aenderungen - 2), _EINZELPROBEN // faelle * faelle)
    return 3 * faelle + halbieren + max(gegenprobe, 0) + max(2 * faelle, 16)


class Suche:
    """Its fields say how far it has come, wherever it is stopped.

    `aenderungen` has the changes of each request in `stellen`, and trials go by those names.
    """

    def __init__(self, stellen: Sequence[Kandidaten], aenderungen: Mapping[str, Menge]) -> None:
        self.stellen, self.aenderungen = stellen, aenderungen
        self._bestaetiger, self.abstimmung = Bestaetiger(), Abstimmung()
        self.phase = Phase.NACHSTELLEN
        self.nachgestellte: list[str] | None = None
        self.ungesuchte: list[str] = []
        self.mittel: dict[str, dict[Menge, Beleg]] = {}  # confirmed
        self.verdacht = KEINE.union(*aenderungen.values())

    def genuegen(self, fall: str, mittel: Sequence[Menge]) -> bool:
        """Whether these changes broke the old request without any of the others."""
        uebrige = self.aenderungen[fall].difference(*mittel)
        return self.abstimmung.zaehlungen[Probe(fall, uebrige)].vorsprung < 0

    def _gelingen(self, fall: str) -> Ablauf[list[bool]]:
        """The old request and the new."""
        alt = self.abstimmung.gelingt(fall, self.aenderungen[fall], vermutet=True)
        return (yield from zugleich([alt, self.abstimmung.gelingt(fall, KEINE, vermutet=False)]))

    def _stelle_nach(self, kandidaten: Kandidaten) -> Ablauf[str | None]:
        """An earlier step is suspected only if what it left in the history makes the difference."""
        if kandidaten.eigene and any(ausgaenge := (yield from self._gelingen(kandidaten.eigene))):
            return kandidaten.eigene if ausgaenge == _WIE_DAMALS else None
        if kandidaten.rest and (yield from self._gelingen(kandidaten.rest)) != _WIE_DAMALS:
            return None
        for fall in kandidaten.fruehere:
            if (yield from self._gelingen(fall)) == _WIE_DAMALS:
                return fall
        return kandidaten.rest

    def _halbiere(self, fall: str, fest: Menge, menge: Menge, platz: int) -> Ablauf[Menge]:
        """What of `menge` must be undone beside `fest`, which is not enough by itself."""
        if platz < 1:
            raise _ZuVerstreut
        if len(menge) == 1:
            return menge
        if self.phase is Phase.HALBIEREN and not fest:
            self.verdacht = menge
        vorn = frozenset(sorted(menge)[: len(menge) // 2])
        for haelfte in (vorn, menge - vorn):
            if (yield from self.abstimmung.gelingt(fall, fest | haelfte)):
                return (yield from self._halbiere(fall, fest, haelfte, platz))
        aus_vorn = yield from self._halbiere(fall, fest | (menge - vorn), vorn, platz - 1)
        rest = platz - len(aus_vorn)
        return aus_vorn | (yield from self._halbiere(fall, fest | aus_vorn, menge - vorn, rest))

    def _mittel_in(self, fall: str, menge: Menge) -> Ablauf[Menge]:
        """Empty if it has none."""
        try:
            if menge and (yield from self.abstimmung.gelingt(fall, menge, vermutet=True)):
                return (yield from self._halbiere(fall, KEINE, menge, MAX_ZUSAMMEN))
        except _ZuVerstreut:
            pass
        return KEINE

    def _teile(self, fall: str, verdaechtige: Mapping[str, Menge]) -> Ablauf[dict[str, Menge]]:
        """A remedy of this case, for all whose suspected changes have it too."""
        mittel = yield from self._mittel_in(fall, verdaechtige[fall])
        if self.phase is Phase.HALBIEREN:
            self.verdacht = mittel or self.verdacht
        ablaeufe = (self._mittel_in(f, mittel & menge) for f, menge in verdaechtige.items())
        gefundene = yield from zugleich(ablaeufe)
        return {f: m for f, m in zip(verdaechtige, gefundene, strict=True) if m}

    def _anderer_verdacht(self, fall: str, bekannte: list[Menge], einzelne: Menge) -> Ablauf[Menge]:
        """The known remedies should break the old request too, and nothing else mend the new."""
        uebrige = self.aenderungen[fall].difference(*bekannte)
        for menge in (uebrige, *(frozenset([nummer]) for nummer in sorted(einzelne & uebrige))):
            if menge and (yield from self.abstimmung.gelingt(fall, menge, vermutet=False)):
                return menge
        return KEINE

    def _einzelne(self, gruppe: Mapping[str, Menge]) -> dict[str, Menge]:
        """Each case tries other ones."""
        je_fall, einzelne = _EINZELPROBEN // len(gruppe), {}
        for stelle, (fall, mittel) in enumerate(gruppe.items()):
            uebrige = sorted(self.aenderungen[fall] - mittel)
            reihum = range(stelle * je_fall, (stelle + 1) * je_fall) if uebrige else ()
            einzelne[fall] = frozenset(uebrige[n % len(uebrige)] for n in reihum)
        return einzelne

    def _alle_mittel(self, gruppe: Mapping[str, Menge]) -> Ablauf[dict[str, list[Menge]]]:
        alle, einzelne = {fall: [m] for fall, m in gruppe.items()}, self._einzelne(gruppe)
        for bisher in range(1, _MAX_MITTEL):
            faelle = [fall for fall in alle if len(alle[fall]) == bisher]
            mengen = yield from zugleich(
                self._anderer_verdacht(fall, alle[fall], einzelne[fall]) for fall in faelle
            )
            offene = {fall: menge for fall, menge in zip(faelle, mengen, strict=True) if menge}
            while offene:
                erster = next(iter(offene))
                # What several cases show, the others may have missed by chance.
                uebrige = {
                    f: self.aenderungen[f].difference(*alle[f])
                    for f in faelle
                    if offene.keys() - {erster} and len(alle[f]) == bisher
                }
                weitere = yield from self._teile(erster, uebrige | offene)
                for fall, mittel in weitere.items():
                    alle[fall].append(mittel)
                offene = {f: m for f, m in offene.items() if f not in weitere and f != erster}
        return alle

    def _bestaetige(self, alle: Mapping[str, list[Menge]]) -> Ablauf[None]:
        """Nothing is noted before all are tested, since a case may yet turn out to be brittle."""
        faelle: dict[Menge, list[str]] = defaultdict(list)
        for fall, mittel in ((fall, m) for fall, liste in alle.items() for m in liste):
            faelle[mittel].append(fall)
        self._bestaetiger.vergiss()
        belegte: dict[str, dict[Menge, Beleg]] = defaultdict(dict)
        for mittel, betroffene in faelle.items():
            belege = yield from self._bestaetiger.bestaetige(mittel, betroffene)
            for fall, beleg in belege.items():
                belegte[fall][mittel] = beleg
        self.mittel |= belegte

    def _suche_in(self, fall: str) -> Ablauf[None]:
        self.phase = Phase.HALBIEREN
        offene = {f: self.aenderungen[f] for f in self.nachgestellte or () if f not in self.mittel}
        if gruppe := (yield from self._teile(fall, offene)):
            self.phase = Phase.GEGENPROBE
            alle = yield from self._alle_mittel(gruppe)
            self.phase = Phase.BESTAETIGEN
            yield from self._bestaetige(alle)

    def _zweifle(self) -> Ablauf[None]:
        """A search that found nothing suggests noise, in the cases or in that search."""
        self.phase = Phase.NACHSTELLEN
        offene = {fall: self.aenderungen[fall] for fall in self.ungesuchte}
        self.verdacht = KEINE.union(*offene.values())
        self.ungesuchte = yield from self._bestaetiger.unterscheiden_sich(offene)
        self.nachgestellte = [*self.mittel, *self.ungesuchte]
        for fall in self.ungesuchte:
            self.abstimmung.vergiss(fall, ausser=(KEINE, offene[fall]))

    def ablauf(self) -> Ablauf[None]:
        stellen = yield from zugleich(map(self._stelle_nach, self.stellen))
        self.nachgestellte = [fall for fall in stellen if fall is not None]
        self.ungesuchte, gezweifelt = list(self.nachgestellte), False
        while self.ungesuchte:
            yield from self._suche_in(fall := self.ungesuchte[0])
            self.ungesuchte = [f for f in self.ungesuchte if f not in self.mittel]
            if fall not in self.mittel and gezweifelt:
                self.ungesuchte.remove(fall)
            elif fall not in self.mittel:
                gezweifelt = True
                yield from self._zweifle()
