"""What the joiner builds: strands of stations, which become rounds of steps."""

from collections.abc import Iterator

from msgspec import Struct

from analyse.protokoll.fallkennung import ist_abgeleitet
from analyse.protokoll.zeile import ORTSANGABEN
from analyse.runden.glied import Glied
from analyse.runden.rahmen import Rahmen

Fragen = tuple[str, ...]

# Times are stored to the millisecond.
_UNSCHAERFE_S = 0.002


def benannter_fall(glied: Glied) -> str | None:
    return None if ist_abgeleitet(glied.platz.fall) else glied.platz.fall


def ist_fest(glied: Glied) -> bool:
    return glied.angegeben == ORTSANGABEN


def vereinbar(a: Glied, b: Glied) -> bool:
    """Nothing that is stated keeps them out of one round."""
    hier, dort = a.umfeld, b.umfeld
    if hier.datei != dort.datei or hier.faden != dort.faden or hier.start != dort.start:
        return False
    if a.platz.runde != b.platz.runde and "runde" in a.angegeben and "runde" in b.angegeben:
        return False
    return a.platz.fall == b.platz.fall or not (benannter_fall(a) and benannter_fall(b))


def folgt_auf(glied: Glied, davor: Glied) -> bool:
    """It did not begin before the other had its answer, as far as times are known."""
    return glied.beginn is None or davor.ende is None or glied.beginn + _UNSCHAERFE_S >= davor.ende


class Unteragent(Struct, frozen=True):
    aufruf: int  # the index of the call that it runs under
    strang: "Strang"


class Station(Struct, eq=False):
    """A step. `glied` is its last attempt, and `rang` the place of that among all exchanges."""

    strang: "Strang"
    zug: int
    glied: Glied
    rang: int
    erster_rang: int
    versuche: tuple[Glied, ...] = ()  # the earlier ones
    gefragt: int | None = None  # of the messages that it brings, the last so many are the user's
    danach: "Station | None" = None
    rueckkehr: "Station | None" = None  # the first to go on from it, even as a side request
    beansprucht: bool = False  # a later request may be its retry, so no other is
    zwilling: "Station | None" = None  # an earlier one that nothing tells from it
    gehalten: Glied | None = None  # what its request names, where a server holds the history
    unteragenten: tuple[Unteragent, ...] = ()
    nebenanfragen: tuple[Glied, ...] = ()

    @property
    def glieder(self) -> tuple[Glied, ...]:
        return *self.versuche, self.glied

    @property
    def wartet_ab(self) -> "Station":
        """Twins may have got each other's results, so each has waited since the first did."""
        return self.zwilling if self.zwilling and self.zwilling.danach and self.danach else self

    @property
    def mit_werkzeugen(self) -> bool:
        return self.glied.anfrage.bietet_werkzeuge or any(g.antwort.ruft_auf for g in self.glieder)


class Strang(Struct, eq=False, weakref=True):
    """The steps from one message of the user to the next, or all those of a named case's chat."""

    neue_fragen: Fragen
    fragen: Fragen  # all so far
    stationen: list[Station] = []
    davor: "Strang | None" = None
    zweig_von: "Strang | None" = None  # it goes on from a step that another has gone on from
    anlauf_von: "Strang | None" = None  # it asks what that one asked in vain
    aufrufer: Station | None = None  # of a sub-agent
    aufgegangen: "Strang | None" = None  # in this one, which has its steps now
    doppelt: bool = False  # it states the round of another
    unklar: bool = False  # it belongs to one of several rounds

    @property
    def erstes(self) -> Glied:
        erste = self.stationen[0]
        return erste.versuche[0] if erste.versuche else erste.glied

    @property
    def letzte(self) -> Station:
        return self.stationen[-1]

    @property
    def benannt(self) -> str | None:
        stamm = self.zweig_von.heutiger.benannt if self.zweig_von else None
        return benannter_fall(self.erstes) or stamm

    @property
    def rahmen(self) -> Rahmen | None:
        """None, if its first steps are missing."""
        frage = self.erstes.anfrage.frage
        return frage.rahmen if frage and not self.stationen[0].zug else None

    @property
    def mit_werkzeugen(self) -> bool:
        return any(station.mit_werkzeugen for station in self.stationen)

    @property
    def ist_frei(self) -> bool:
        """Nothing states its place, nor that it is whole."""
        return not (ist_fest(self.erstes) or self.erstes.umfeld.faden)

    @property
    def heutiger(self) -> "Strang":
        return self.aufgegangen.heutiger if self.aufgegangen else self

    @property
    def oberster(self) -> "Strang":
        """The round that it works for."""
        return self.aufrufer.strang.oberster if self.aufrufer else self

    def glieder(self) -> Iterator[Glied]:
        for station in self.stationen:
            yield from (*station.glieder, *station.nebenanfragen)
            for agent in station.unteragenten:
                yield from agent.strang.glieder()

    def nimm_auf(self, anderer: "Strang", ab_zug: int | None = None) -> None:
        """The other's steps follow its own."""
        ab_zug = self.letzte.zug + 1 if ab_zug is None else ab_zug
        for station in anderer.stationen:
            station.strang, station.zug = self, station.zug + ab_zug
        self.stationen += anderer.stationen
        anderer.stationen, anderer.aufgegangen = [], self

    def uebergib_an(self, anderer: "Strang") -> None:
        """The other goes on with its task, in words of the application's."""
        self.letzte.danach, anderer.stationen[0].gefragt = anderer.stationen[0], 0
        self.nimm_auf(anderer)

    def stelle_beiseite(self) -> None:
        """Its last step was only a side request."""
        letzte = self.stationen.pop()
        self.letzte.nebenanfragen += (*letzte.glieder, *letzte.nebenanfragen)
        self.letzte.unteragenten += letzte.unteragenten
        self.letzte.danach = None
