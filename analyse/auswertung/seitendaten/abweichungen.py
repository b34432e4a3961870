"""How the calls of two aligned rounds differ, and where they part. It blames neither."""

from bisect import bisect_left
from collections.abc import Iterable, Iterator
from enum import StrEnum, auto
from functools import cached_property

from msgspec import Struct

from analyse.auswertung.seitendaten.rundenform import Rundenform
from analyse.begriffe import Aufruf
from analyse.jsonwerte import ist_gleich, normalform


class Art(StrEnum):
    """What the other round has for a call."""

    ANDERS = auto()  # other arguments
    FRUEHER = auto()
    SPAETER = auto()
    UNGEZAEHLT = auto()  # one that does not count
    VERTAUSCHT = auto()  # a call to another tool
    ALLEIN = auto()  # none
    WIEDERHOLT = auto()  # none, and it repeats an earlier one
    OFFEN = auto()  # none, but that round breaks off


class Abweichung(Struct, frozen=True, omit_defaults=True):
    """Calls go by their numbers."""

    aufruf: int
    art: Art
    gegenstueck: int | None = None
    argumente: list[str] = []  # that differ


class Abweichungen(Struct, frozen=True, omit_defaults=True):
    """Those of one round. `trennung` is the index of the part at which it leaves the other."""

    aufrufe: list[Abweichung] = []
    trennung: int | None = None


class Spalte(Struct, frozen=True, dict=True):
    """A round as it stands beside another."""

    form: Rundenform
    gemeinsame: list[int]  # its parts that share a row
    paare: dict[int, int]  # from its calls to the other's

    def hoehe(self, teil: int) -> int:
        """Odd for a row that is shared, and even between two such."""
        davor = bisect_left(self.gemeinsame, teil)
        return 2 * davor + (self.gemeinsame[davor : davor + 1] == [teil])

    @cached_property
    def hoehen(self) -> dict[int, int]:
        return {nummer: self.hoehe(teil) for nummer, teil in self.form.orte.items()}


def _andere_argumente(links: Aufruf, rechts: Aufruf) -> list[str]:
    a, b = links.arguments, rechts.arguments
    return [
        name for name in a | b if not (name in a and name in b and ist_gleich(a[name], b[name]))
    ]


def _verschiebung(nummer: int, eigene: Spalte, andere: Spalte) -> Art | None:
    """A conversation may take more steps for the same, so only passing another call counts."""
    hier, dort, gegenstueck = eigene.form.orte, andere.form.orte, eigene.paare[nummer]
    if not (abstand := andere.hoehen[gegenstueck] - eigene.hoehen[nummer]):
        return None
    ueberholt = eigene.form.je_zug or any(
        (hier[a] - hier[nummer]) * (dort[b] - dort[gegenstueck]) < 0
        for a, b in eigene.paare.items()
        if a in eigene.form.gezaehlte and b in andere.form.gezaehlte
    )
    return (Art.SPAETER if abstand > 0 else Art.FRUEHER) if ueberholt else None


def _gepaarte(eigene: Spalte, andere: Spalte) -> Iterator[Abweichung]:
    for a, b in eigene.paare.items():
        zaehlt, zaehlt_dort = a in eigene.form.gezaehlte, b in andere.form.gezaehlte
        if not (zaehlt or zaehlt_dort):
            continue
        argumente = _andere_argumente(eigene.form.aufrufe[a], andere.form.aufrufe[b])
        if not zaehlt_dort:
            yield Abweichung(a, Art.UNGEZAEHLT, b, argumente)
        elif argumente:
            yield Abweichung(a, Art.ANDERS, b, argumente)
        elif zaehlt and (art := _verschiebung(a, eigene, andere)):
            yield Abweichung(a, art, b)


def _einzelne(eigene: Spalte, andere: Spalte) -> Iterator[Abweichung]:
    besetzt = {andere.hoehen[n] for n in andere.form.gezaehlte if n not in andere.paare}
    ende, bisherige = andere.hoehe(len(andere.form.teile) - 1), set()
    for nummer in sorted(eigene.form.gezaehlte):
        aufruf, hoehe = normalform(eigene.form.aufrufe[nummer]), eigene.hoehen[nummer]
        wiederholt = aufruf in bisherige
        bisherige.add(aufruf)
        if nummer in eigene.paare:
            continue
        if andere.form.bricht_ab or (andere.form.je_zug and hoehe > ende):
            yield Abweichung(nummer, Art.OFFEN)
        elif hoehe % 2 and hoehe in besetzt:
            yield Abweichung(nummer, Art.VERTAUSCHT)
        else:
            yield Abweichung(nummer, Art.WIEDERHOLT if wiederholt else Art.ALLEIN)


def _hoehen(alle: Iterable[Abweichung], eigene: Spalte, andere: Spalte) -> dict[int, int]:
    """By call. Two that belong together both have the height of the upper one."""
    return {
        a.aufruf: eigene.hoehen[a.aufruf]
        if a.gegenstueck is None
        else min(eigene.hoehen[a.aufruf], andere.hoehen[a.gegenstueck])
        for a in alle
    }


def _trennung(spalte: Spalte, hoehen: dict[int, int], oberste: int) -> int | None:
    """The step with its first call there, or else its next step. None if it has ended by then."""
    dort = [spalte.form.orte[nummer] for nummer, hoehe in hoehen.items() if hoehe == oberste]
    schritte = (index for index, teil in enumerate(spalte.form.teile) if teil.art != "frage")
    return min(dort or (n for n in schritte if spalte.hoehe(n) >= oberste), default=None)


def abweichungen(links: Spalte, rechts: Spalte) -> list[Abweichungen]:
    """Of each side. Another order parts them only if nothing else does."""
    in_links = [*_gepaarte(links, rechts), *_einzelne(links, rechts)]
    in_rechts = [*_gepaarte(rechts, links), *_einzelne(rechts, links)]
    for ohne in ((Art.OFFEN, Art.FRUEHER, Art.SPAETER), (Art.OFFEN,)):
        linke = _hoehen((a for a in in_links if a.art not in ohne), links, rechts)
        rechte = _hoehen((a for a in in_rechts if a.art not in ohne), rechts, links)
        if linke or rechte:
            oberste = min([*linke.values(), *rechte.values()])
            return [
                Abweichungen(in_links, _trennung(links, linke, oberste)),
                Abweichungen(in_rechts, _trennung(rechts, rechte, oberste)),
            ]
    return [Abweichungen(in_links), Abweichungen(in_rechts)]
