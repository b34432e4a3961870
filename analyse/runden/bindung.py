"""How surely a conversation that seems to start afresh was caused by a step of another."""

import re
from collections.abc import Iterable, Iterator
from enum import IntEnum
from functools import cached_property, lru_cache

from msgspec import Struct

from analyse.runden.glied import ANFANG, Gerufen, schlicht
from analyse.runden.rahmen import Rahmen, ohne_wechselndes
from analyse.runden.strang import Fragen, Station, Strang, folgt_auf, vereinbar

# A shorter text recurs by chance: an order's id, a place, "Done".
_EIGENER_TEXT = 20
_KUERZESTER_TEXT = 2
_FRAGENANFANG = 200
_UEBERGABE = re.compile(
    r"(?i)(transfer|switch|route|escalate)_?(back_?)?to(?!_?human)|hand_?o(ff|ver)|delegate"
    r"|(?<!human_)agent$"
)


class Staerke(IntEnum):
    ZEIT = 1  # it ran while the call waited
    LOSE = 2  # and a short text, a case's id or a trace fits too
    FEST = 3
    GENANNT = 4  # its trace has it under the call


class Bindung(Struct, frozen=True):
    staerke: Staerke
    station: Station
    aufruf: int = 0
    texte: int = 0  # how many of its question and its answer recur at the call

    @property
    def guete(self) -> tuple[int, int, bool]:
        """One who takes over inside a sub-agent is nearer to that than to the outer call."""
        return self.staerke, self.texte, self.station.danach is None


def _fragenanfang(strang: Strang) -> str:
    return schlicht(strang.fragen[-1], _FRAGENANFANG) if strang.fragen else ""


@lru_cache(maxsize=64)
def _auftakt(rahmen: Rahmen | None) -> str:
    return schlicht(rahmen.auftakt) if rahmen else ""


def _steht_im_auftakt(text: str, strang: Strang) -> bool:
    return _ist_eigen(text) and schlicht(ohne_wechselndes(text)) in _auftakt(strang.rahmen)


def _enthaelt(text: str, teil: str) -> bool:
    """From a word's start, in scripts that have blanks."""
    rand = " " if teil[:1].isascii() else ""
    return len(teil) >= _KUERZESTER_TEXT and f"{rand}{teil}" in f" {text}"


def _ist_eigen(text: str) -> bool:
    """In bytes, since a character of Chinese says as much as several letters."""
    return len(text.encode(errors="replace")) >= _EIGENER_TEXT


class Schluss(Struct, frozen=True):
    """A conversation's last step, with the least that one who takes over must have of it.

    Most starts have nothing to do with most ends, and this tells so quickly.
    """

    station: Station
    fragen: Fragen
    fall: str | None
    stichwort: str | None  # its question where it ends in a call, else its words
    argumente: tuple[str, ...]
    uebergibt: bool

    @classmethod
    def von(cls, station: Station) -> "Schluss":
        strang, antwort = station.strang, station.glied.antwort
        stichwort = antwort.worte if _ist_eigen(antwort.worte) else None
        return cls(
            station,
            strang.fragen,
            strang.benannt,
            _fragenanfang(strang) if antwort.aufrufe else stichwort,
            tuple(text for aufruf in antwort.aufrufe for text in aufruf.texte),
            any(_UEBERGABE.search(aufruf.name) for aufruf in antwort.aufrufe),
        )


class Anfang(Struct, dict=True):
    """A conversation's start, with what is looked for in it."""

    strang: Strang

    @cached_property
    def text(self) -> str:
        frage = self.strang.erstes.anfrage.frage
        return schlicht(" ".join((*self.strang.fragen, frage.vorgabe if frage else "")))

    def wiederholt(self, worte: str) -> bool:
        return _ist_eigen(worte) and worte in self.text

    def zitiert(self, anderer: Strang) -> bool:
        """Whether it has the other's question."""
        return _enthaelt(self.text, _fragenanfang(anderer))

    def nennt_aufruf(self, station: Station) -> bool:
        aufrufe = station.glied.antwort.aufrufe
        return any(self.wiederholt(text) for aufruf in aufrufe for text in aufruf.texte)

    def _steht_in(self, aufruf: Gerufen) -> Iterator[str]:
        """The arguments that are its task, or a part of it."""
        for text in aufruf.texte:
            im_auftakt = _steht_im_auftakt(text, self.strang)
            if im_auftakt or _enthaelt(self.text, text) or _enthaelt(text, self.text):
                yield text

    def _ist_auftrag(self, aufruf: Gerufen, aufrufer: Strang) -> bool:
        """Not if the call only repeats its own question, which others may be asked too."""
        texte = (t for t in self._steht_in(aufruf) if t == self.text or _ist_eigen(t))
        return any(
            t not in Anfang(aufrufer).text and not _steht_im_auftakt(t, aufrufer) for t in texte
        )

    def _gehoert_dazu(self, station: Station) -> bool:
        """By a case's id or a trace, either of which may hold several rounds."""
        spur, fall = self.strang.erstes.umfeld.spur, self.strang.benannt
        return bool(spur and spur == station.glied.umfeld.spur) or bool(
            fall and fall == station.strang.oberster.benannt
        )

    def _in_derselben_runde(self, station: Station) -> bool:
        genannt = "runde" in self.strang.erstes.angegeben and "runde" in station.glied.angegeben
        return genannt and bool(self.strang.benannt) and self._gehoert_dazu(station)

    def _kommt_in_frage(self, station: Station) -> bool:
        eigener, anderer = self.strang, station.strang
        if (eigener.fragen, eigener.rahmen) == (anderer.fragen, anderer.rahmen):
            return False
        spuren = {eigener.erstes.umfeld.spur, station.glied.umfeld.spur} - {None}
        verbunden = len(spuren) < 2 and vereinbar(eigener.erstes, anderer.oberster.erstes)
        return verbunden and folgt_auf(eigener.erstes, station.wartet_ab.glied)

    def an_wartende(self, station: Station, danach: Station) -> Iterator[Bindung]:
        """To each call of a step whose results came after it had begun."""
        if not self._kommt_in_frage(station):
            return
        letzte, aufrufer = self.strang.letzte, station.strang
        innerhalb = letzte.rang < danach.erster_rang and folgt_auf(danach.glieder[0], letzte.glied)
        worte, ergebnisse = letzte.glied.antwort.worte, danach.glied.anfrage.ergebnisse
        aufrufe = station.glied.antwort.aufrufe
        for nummer, aufruf in enumerate(aufrufe):
            eigene = (
                ergebnisse[nummer : nummer + 1] if len(ergebnisse) == len(aufrufe) else ergebnisse
            )
            geliefert = innerhalb and any(_enthaelt(ergebnis, worte) for ergebnis in eigene)
            texte = any(self._steht_in(aufruf)) + geliefert
            anderer_agent = self.strang.rahmen != aufrufer.rahmen
            eigene_worte = _ist_eigen(worte) and self.strang.fragen != aufrufer.fragen
            belege = (
                # Another task for the same agent may well name what this one looks up.
                self._ist_auftrag(aufruf, aufrufer) and (innerhalb or anderer_agent),
                geliefert and eigene_worte and anderer_agent,
                self._in_derselben_runde(station),
            )
            # Without tools, one that only quotes the call may be a guard or a summary.
            if not (self.strang.mit_werkzeugen or geliefert):
                continue
            if any(belege):
                yield Bindung(Staerke.FEST, station, nummer, texte)
            elif innerhalb:
                lose = texte or self._gehoert_dazu(station)
                yield Bindung(Staerke.LOSE if lose else Staerke.ZEIT, station, nummer, texte)

    def _setzt_fort(self, station: Station) -> bool:
        """It has the step's conversation in another form: folded, summarised, or handed on."""
        eigener, anderer, antwort = self.strang, station.strang, station.glied.antwort
        andere_werkzeuge = eigener.erstes.anfrage.werkzeuge != anderer.erstes.anfrage.werkzeuge
        if not anderer.mit_werkzeugen:
            return False
        im_fall = andere_werkzeuge and eigener.benannt and eigener.benannt == anderer.benannt
        if im_fall or eigener.fragen == anderer.fragen:
            return bool(im_fall and (antwort.aufrufe or eigener.fragen != anderer.fragen))
        if not antwort.aufrufe:
            neu = self.wiederholt(antwort.worte) and not Anfang(anderer).wiederholt(antwort.worte)
            return neu and andere_werkzeuge
        if anderer.fragen and eigener.fragen[: len(anderer.fragen)] == anderer.fragen:
            return eigener.rahmen == anderer.rahmen
        frage = eigener.erstes.anfrage.frage
        roh = " ".join((*eigener.fragen, frage.vorgabe if frage else ""))
        genannte = (
            a for a in antwort.aufrufe if a.name in roh and a.name not in str(anderer.fragen)
        )
        return any(genannte) and self.zitiert(anderer)

    def an_schluesse(self, schluesse: Iterable[Schluss], ab_rang: int) -> Iterator[Bindung]:
        """A loose tie counts only to a step since `ab_rang`, when the last start was."""
        text, fragen, fall = self.text, self.strang.fragen, self.strang.benannt
        for s in schluesse:
            zitiert = s.stichwort and s.stichwort in text and s.fragen != fragen
            zuletzt = s.station.rang >= ab_rang
            genannt = text[:ANFANG] in s.argumente or (zuletzt and s.argumente)
            if zitiert or s.uebergibt or genannt or (fall and fall == s.fall):
                mindestens = Staerke.ZEIT if zuletzt else Staerke.FEST
                yield from (b for b in self._an_letzte(s.station) if b.staerke >= mindestens)

    def _an_letzte(self, station: Station) -> Iterator[Bindung]:
        """To a step that nothing has gone on from, as the one who takes over."""
        eigener, anderer = self.strang, station.strang
        if not (eigener.rahmen and self._kommt_in_frage(station)):
            return
        # A test of single steps leaves every call unanswered, and so says nothing by that.
        fuehrt_aus = bool(eigener.stationen[1:])
        if eigener.mit_werkzeugen and self._setzt_fort(station):
            yield Bindung(Staerke.FEST, station, texte=self.zitiert(anderer))
        for aufruf in station.glied.antwort.aufrufe if eigener.rahmen != anderer.rahmen else ():
            if self.text[:ANFANG] in aufruf.texte and self._ist_auftrag(aufruf, anderer):
                yield Bindung(Staerke.FEST, station, texte=1)
            elif _UEBERGABE.search(aufruf.name):
                texte = self.zitiert(anderer) or self._ist_auftrag(aufruf, anderer)
                if texte or self._gehoert_dazu(station):
                    yield Bindung(Staerke.FEST, station, texte=texte)
                elif fuehrt_aus:
                    yield Bindung(Staerke.ZEIT, station)
            elif self._ist_auftrag(aufruf, anderer) and (
                fuehrt_aus or not eigener.letzte.glied.antwort.aufrufe
            ):
                yield Bindung(Staerke.LOSE, station, texte=1)
