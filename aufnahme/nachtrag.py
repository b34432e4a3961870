"""A credential that only a later step shows to be one goes from the lines before that step too."""

from collections import deque
from collections.abc import Callable, Iterable
from contextlib import suppress
from itertools import islice

from msgspec import Struct

from analyse.fehler import Zeilenfehler
from analyse.geheimnisse import Geheimnisse, Schwaerzung, Vergebene, ohne_testdaten
from analyse.jsonwerte import lade
from analyse.protokoll.fallkennung import fallkennung
from analyse.protokoll.format import anfragefelder, rohe_felder, zeilentext
from analyse.schnittstellen.lesen.anfrage import gespraech
from aufnahme.beobachtung import KENNFELDER

NICHT_BEREINIGT = "a credential could not be removed from earlier lines of the recording"
# Given the stored lines, those that must change, each with its new text.
Bereinigung = Callable[[Iterable[bytes]], dict[bytes, bytes]]
# They can be derived again, and so make room for the mark.
_ENTBEHRLICH = ("treffer", "schritte_soll", "schritte_ist", "gelungen", "hinweise")
_MAX_GLEICHGEFRAGTE = 100


def mit_vermerk(zeile: bytes) -> bytes:
    felder = {name: wert for name, wert in rohe_felder(zeile).items() if name not in _ENTBEHRLICH}
    return zeilentext(felder | {"verloren": True})


def summe(zeile: bytes) -> int:
    """The same once the line has got the mark of a loss."""
    with suppress(Zeilenfehler):
        zeile = mit_vermerk(zeile)
    return hash(zeile)


def nachgeschwaerzt(text: bytes, geheimnisse: Geheimnisse) -> bytes:
    if not geheimnisse.suche.ahnt(text.decode()):
        return text
    werte = lade(text)
    inhalt = {name: wert for name, wert in werte.items() if name not in KENNFELDER}
    neuer = Schwaerzung(inhalt, geheimnisse.nur(ohne_testdaten(geheimnisse.werte, werte))).felder()
    return text if neuer == inhalt else zeilentext(werte | neuer)


def _kennung(anfrage: object) -> str:
    return fallkennung(gespraech(anfragefelder(anfrage)).fragen)


class Gespraechszeilen(Struct):
    """Those of an application's conversation, by their hashes, so that they take no memory."""

    summen: set[int] = set()
    umbenannt: dict[str, str] = {}  # a derived id is a hash, against which guesses could be tried

    def bereinige(self, geheimnisse: Geheimnisse, zeilen: Iterable[bytes]) -> dict[bytes, bytes]:
        eigene = islice((z for z in zeilen if summe(z) in self.summen), len(self.summen))
        neue = {text: nachgeschwaerzt(text, geheimnisse) for text in eigene}
        for alt, neu in ((lade(a), lade(n)) for a, n in neue.items() if a is not n):
            if alt["fall"] == _kennung(alt.get("anfrage")) != _kennung(neu.get("anfrage")):
                kennung = _kennung(neu["anfrage"])
                fruehere = [f for f, bisher in self.umbenannt.items() if bisher == alt["fall"]]
                self.umbenannt |= dict.fromkeys([alt["fall"], *fruehere], kennung)
        for bisher, kennung in self.umbenannt.items():
            neue = {a: n.replace(bisher.encode(), kennung.encode()) for a, n in neue.items()}
        self.summen = set(map(summe, neue.values()))
        return {alt: neu for alt, neu in neue.items() if alt != neu}


class Gleichgefragte:
    """Conversations with the same prompt and questions. Not each need show a word's meaning."""

    def __init__(self) -> None:
        self.gespraeche: deque[Gespraechszeilen] = deque(maxlen=_MAX_GLEICHGEFRAGTE)
        self.verratene: Vergebene = {}  # the credentials in those questions

    def ergaenze(self, vergebene: Vergebene) -> None:
        """With the same numbers, so that their calls stay equal."""
        for wert, platzhalter in self.verratene.items():
            if platzhalter not in vergebene.values():
                vergebene.setdefault(wert, platzhalter)

    def nimm(self, zeilen: Gespraechszeilen, gefragte: Vergebene) -> list[Gespraechszeilen]:
        """Gives the others, if they still hold one of these credentials."""
        andere = [bisher for bisher in self.gespraeche if bisher is not zeilen]
        if len(andere) == len(self.gespraeche):
            self.gespraeche.append(zeilen)
        neue = gefragte.keys() - self.verratene.keys()
        self.verratene = gefragte | self.verratene
        return andere if neue else []
