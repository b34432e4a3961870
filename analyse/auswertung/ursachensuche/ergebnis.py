"""What a search has found, as far as it came. The field names are those of the JSON output."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from enum import StrEnum, auto

from msgspec import Struct
from msgspec.structs import replace

from analyse.auswertung.ursachensuche.einzelaenderung import Art, Einzelaenderung
from analyse.auswertung.ursachensuche.proben import KEINE, Menge, Probe, Zaehlung
from analyse.auswertung.ursachensuche.suche import Suche
from analyse.auswertung.vergleich.eingriffe import im_einzelnen, mit_wortdiff
from analyse.auswertung.vergleich.ergebnis import Aenderung
from analyse.laeufe.fallname import Fallname
from analyse.meldung import Warnung

_MAX_VOM_REST = 3


class Grund(StrEnum):
    """Why a case has no cause."""

    BEIDE_GELINGEN = auto()
    BEIDE_SCHEITERN = auto()
    RAUSCHEN = auto()
    OHNE_ANTWORT = auto()
    VERSTREUT = auto()
    OHNE_AENDERUNG = auto()
    NICHT_SENDBAR = auto()
    FUEHRT_AUS = auto()
    FRAGLICH = auto()


class Ursache(Struct, frozen=True):
    """`mit` and `ohne` count the fresh requests that confirmed it."""

    arten: list[Art]  # of each single change; that of a schema may have several `aenderungen`
    aenderungen: list[Aenderung]
    faelle: list[str]
    mit: Zaehlung
    ohne: Zaehlung
    eine_genuegt: bool = False  # they only break together, so undoing either one mends


class Ursachenbericht(Struct, frozen=True):
    alt: str
    neu: str
    faelle: list[str]  # that got worse
    ursachen: list[Ursache]
    sproede: list[Ursache]  # each with the brittle cases that it mends, as others do
    ungeklaert: dict[str, Grund]
    fragliche: list[Aenderung]  # where the search was stopped, those that it was examining
    anfragen: int
    wiederverwendet: int
    fallnamen: dict[str, Fallname]
    warnungen: list[Warnung] = []


def _summe(zaehlungen: Iterable[Zaehlung]) -> Zaehlung:
    alle = list(zaehlungen)
    return Zaehlung(*(sum(getattr(z, feld) for z in alle) for feld in Zaehlung.__struct_fields__))


class Auswertung(Struct, frozen=True):
    """`faelle` gives the case of each name that the search goes by, and `alle` its changes.

    A change comes in the forms that it has in the cases. `am_modell` is undone with the model.
    """

    suche: Suche
    faelle: Mapping[str, str]
    alle: Sequence[Sequence[Einzelaenderung]]
    unbeantwortete: Collection[str]
    am_modell: Menge = KEINE

    def aenderungen(self, menge: Menge) -> Iterator[Aenderung]:
        mit_modell = any(self.alle[nummer][0].art is Art.MODELL for nummer in menge)
        for nummer in sorted(menge | self.am_modell if mit_modell else menge):
            erste, formen = self.alle[nummer][0], len(self.alle[nummer])
            teile = (
                list(im_einzelnen(erste.aenderung)) if erste.art in (Art.SCHEMA, Art.REST) else []
            )
            for teil in teile[: _MAX_VOM_REST if erste.art is Art.REST else None] or [
                erste.aenderung
            ]:
                yield replace(mit_wortdiff(teil), varianten=formen)

    def _ursache(self, mittel: Sequence[Menge], namen: Sequence[str]) -> Ursache:
        menge = KEINE.union(*mittel)
        belege = [[self.suche.mittel[name][m] for m in mittel] for name in namen]
        return Ursache(
            [self.alle[nummer][0].art for nummer in sorted(menge)],
            [replace(aenderung, faelle=len(namen)) for aenderung in self.aenderungen(menge)],
            [self.faelle[name] for name in namen],
            # A case's remedies share its answers to the unchanged request.
            _summe(max((b.mit for b in eigene), key=lambda z: z.gesendet) for eigene in belege),
            _summe(beleg.ohne for eigene in belege for beleg in eigene),
            eine_genuegt=len(mittel) > 1,
        )

    def _wirken_zusammen(self, mittel: Sequence[Menge], namen: Sequence[str]) -> bool:
        """Two that by themselves break several old requests, or the only one that either mends."""
        geheilte = sum(not alle.keys().isdisjoint(mittel) for alle in self.suche.mittel.values())
        gebrochene = sum(self.suche.genuegen(name, mittel) for name in namen)
        return len(mittel) == 2 and gebrochene >= min(geheilte, 2)

    def ursachen(self) -> tuple[list[Ursache], list[Ursache]]:
        """The causes, and what mends brittle cases. Those that mend most come first."""
        gruppen: dict[tuple[Menge, ...], list[str]] = defaultdict(list)
        for name, mittel in self.suche.mittel.items():
            gruppen[tuple(sorted(mittel, key=sorted))].append(name)
        ursachen, sproede = [], defaultdict[Menge, list[str]](list)
        for alle, namen in gruppen.items():
            if len(alle) == 1 or self._wirken_zusammen(alle, namen):
                ursachen.append(self._ursache(alle, namen))
                continue
            for eines in alle:
                sproede[eines] += namen
        beide = ursachen, [self._ursache([eines], namen) for eines, namen in sproede.items()]
        for liste in beide:
            liste.sort(key=lambda ursache: -len(ursache.faelle))
        return beide

    def _grund(self, name: str) -> Grund:
        suche = self.suche
        if suche.nachgestellte is None or name in suche.ungesuchte:
            return Grund.FRAGLICH
        if name in self.unbeantwortete:
            return Grund.OHNE_ANTWORT
        if name in suche.nachgestellte:
            return Grund.VERSTREUT
        alt, neu = (
            suche.abstimmung.zaehlungen[Probe(name, m)] for m in (suche.aenderungen[name], KEINE)
        )
        if min(alt.vorsprung, neu.vorsprung) > 0:
            return Grund.BEIDE_GELINGEN
        return Grund.BEIDE_SCHEITERN if max(alt.vorsprung, neu.vorsprung) < 0 else Grund.RAUSCHEN

    def ungeklaerte(self) -> Iterator[tuple[str, Grund]]:
        for namen in (kandidaten.alle() for kandidaten in self.suche.stellen):
            if self.suche.mittel.keys().isdisjoint(namen):
                name = next((n for n in namen if n in (self.suche.nachgestellte or ())), namen[0])
                yield self.faelle[name], self._grund(name)
