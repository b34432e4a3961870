"""Which case, round and step an application's request belongs to.

Several rounds of one case may be under way at once, so a step joins the round whose history it
repeats. One that goes on from no round starts a new one, where the missing steps then show.
"""

from collections import Counter, defaultdict
from enum import Enum, auto

from msgspec import Struct

from analyse.begriffe import ZERBROCHEN, Befund
from analyse.schnittstellen.lesen.anfrage import Anfrageverlauf, fallkennung
from analyse.schnittstellen.lesen.spur import Anfang, Spur, antwortmarke
from analyse.urteil.beurteilung import BeurteilteZeile

_MAX_RUNDEN_UNTERWEGS = 1000  # per case


class Angaben(Struct, frozen=True):
    """What a request's headers say. `erneut`: an SDK calls it a retry."""

    fall: str | None
    stufe: str | None
    runde: int | None
    zug: int | None
    erneut: bool


class _Stand(Enum):
    OFFEN = auto()
    BEANTWORTET = auto()
    UNBRAUCHBAR = auto()  # broken, and without a call that could have been executed
    GESCHEITERT = auto()


class Buchung(Struct, eq=False):
    """A request in its round. `gezaehlt` is its step as its own history has it."""

    fall: str
    stufe: str | None
    runde: int
    zug: int
    gezaehlt: int
    anfang: Anfang
    kennung: bytes  # of the round's latest call
    stand: _Stand = _Stand.OFFEN
    antwort: int | None = None


def _geht_voraus(buchung: Buchung, spur: Spur) -> bool:
    return buchung.antwort is not None and buchung.antwort == spur.antwort_auf(buchung.anfang)


def _gescheiterte(letzte: list[Buchung], gezaehlt: int, spur: Spur) -> list[Buchung]:
    """The requests that a retry may stand for. It takes the place of one, and replaces its line."""
    alle = [b for b in letzte if b.stand is _Stand.GESCHEITERT and b.gezaehlt == gezaehlt]
    return [buchung for buchung in alle if buchung.anfang == spur.ganz] or alle


def _nach_anschluss(letzte: list[Buchung], gehalten: Buchung, erneut: bool) -> list[Buchung]:
    """The step that a request names, unless its round has been taken further already."""
    neuester = letzte[0] if letzte else gehalten
    if neuester.gezaehlt != gehalten.gezaehlt + 1:
        return [gehalten] if neuester is gehalten else []
    if neuester.stand is _Stand.UNBRAUCHBAR:
        return [neuester]
    return [gehalten] if erneut or neuester.stand is _Stand.GESCHEITERT else []


class Rundenbuch:
    def __init__(self) -> None:
        # By case and round, the latest request.
        self._letzte: dict[str, dict[int, Buchung]] = defaultdict(dict)
        self._runden = Counter[str]()
        self._vorlauf: dict[str, int] = {}
        self._zuletzt_gescheitert: dict[str, int] = {}
        self._angeschlossene: set[tuple[str, Anfang]] = set()

    def _zug(self, fall: str | None, verlauf: Anfrageverlauf) -> int:
        if fall is None:
            return verlauf.zuege_seit_frage
        # Turns in a case's first request are examples in the prompt, not steps.
        return max(verlauf.zuege - self._vorlauf.setdefault(fall, verlauf.zuege), 0)

    def _nach_verlauf(
        self, fall: str, letzte: list[Buchung], gezaehlt: int, spur: Spur
    ) -> list[Buchung]:
        """The requests that this one fits best. Applications may rewrite or trim their history."""
        if genaue := [buchung for buchung in letzte if _geht_voraus(buchung, spur)]:
            self._angeschlossene.add((fall, spur.ganz))
            return genaue
        am_platz, marke = [b for b in letzte if b.gezaehlt + 1 == gezaehlt], spur.letzte_antwort()
        sichere = [b for b in am_platz if b.stand is _Stand.OFFEN and spur.beginnt_mit(b.anfang)]
        sichere += (b for b in letzte if b.stand is _Stand.UNBRAUCHBAR and b.anfang == spur.ganz)
        # A second branch from a step that has been taken further already.
        if sichere or (fall, spur.ganz) in self._angeschlossene:
            return sichere
        return [b for b in letzte if b.antwort == marke and b.gezaehlt + 1 >= gezaehlt] or am_platz

    def trage_ein(
        self,
        angaben: Angaben,
        verlauf: Anfrageverlauf,
        spur: Spur,
        koerper: bytes,
        gehalten: Buchung | None,
    ) -> Buchung:
        """`gehalten` is the step that the request names, where the server holds the history."""
        fall, stufe, runde = angaben.fall, angaben.stufe, angaben.runde
        # A new message of the user starts a new case there too, unless the case is named.
        if gehalten and (fall == gehalten.fall if fall else not verlauf.fragen):
            fall, stufe, gezaehlt = gehalten.fall, stufe or gehalten.stufe, gehalten.gezaehlt + 1
            runde = gehalten.runde if runde is None else runde
        else:
            gehalten, gezaehlt = None, self._zug(fall, verlauf)
            fall = fall or fallkennung(verlauf.fragen)
        gezaehlt = gezaehlt if angaben.zug is None else angaben.zug
        letzte = [b for b in reversed(self._letzte[fall].values()) if runde in (None, b.runde)]
        if not gezaehlt:
            vorige = []
        elif gehalten:
            vorige = _nach_anschluss(letzte, gehalten, angaben.erneut)
        else:
            vorige = self._nach_verlauf(fall, letzte, gezaehlt, spur)
        # Without the SDK's word for it, a later step is a retry if its case has just failed there,
        # and no other round is waiting for it.
        eben_gescheitert = self._zuletzt_gescheitert.pop(fall, None) == gezaehlt > 0
        erwartet = any(_geht_voraus(buchung, spur) for buchung in vorige)
        erneut = angaben.erneut or (eben_gescheitert and not erwartet)
        ersetzte = _gescheiterte(letzte, gezaehlt, spur) if erneut else []
        if passende := ersetzte or vorige:
            davor = next((b for b in passende if b.kennung and b.kennung in koerper), passende[0])
            runde = davor.runde if angaben.runde is None else angaben.runde
            zug, kennung = davor.zug + (not ersetzte), davor.kennung
        else:
            runde = self.neue_runde(fall) if angaben.runde is None else angaben.runde
            zug, kennung = gezaehlt, b""
        zug = zug if angaben.zug is None else angaben.zug
        return self._merke(Buchung(fall, stufe, runde, zug, gezaehlt, spur.ganz, kennung))

    def neue_runde(self, fall: str) -> int:
        self._runden[fall] += 1
        return self._runden[fall] - 1

    def _merke(self, buchung: Buchung) -> Buchung:
        letzte = self._letzte[buchung.fall]
        letzte.pop(buchung.runde, None)
        letzte[buchung.runde] = buchung
        if len(letzte) > _MAX_RUNDEN_UNTERWEGS:
            del letzte[next(iter(letzte))]
        return buchung

    def scheitere(self, buchung: Buchung) -> None:
        buchung.stand = _Stand.GESCHEITERT
        self._zuletzt_gescheitert[buchung.fall] = buchung.gezaehlt

    def schliesse(self, buchung: Buchung, beurteilt: BeurteilteZeile) -> None:
        urteil, antwort = beurteilt.urteil, beurteilt.antwort
        if urteil.befund is Befund.ANFRAGEFEHLER:
            self.scheitere(buchung)
            return
        unbrauchbar = urteil.befund in ZERBROCHEN and not urteil.ist
        buchung.stand = _Stand.UNBRAUCHBAR if unbrauchbar else _Stand.BEANTWORTET
        buchung.antwort = antwortmarke(antwort)
        if antwort.aufrufe and (kennung := antwort.aufrufe[-1].id):
            buchung.kennung = kennung.encode(errors="replace")
