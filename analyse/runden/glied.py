"""One exchange, as little of it as the joiner needs: checksums, ids and the starts of texts.

Call ids repeat between rounds or are missing, so what was said counts first.
"""

import hashlib
import re
import zlib
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from datetime import datetime
from enum import Enum, auto
from functools import lru_cache
from itertools import islice
from typing import Any

from msgspec import Struct

from analyse.begriffe import Antwort, Ende, Lesung, Nachricht, Rohaufruf, Rolle
from analyse.erwartung.muster import maskiere
from analyse.fehler import Zeilenfehler
from analyse.jsonwerte import lade, normalform, pruefsumme
from analyse.protokoll.werkzeuge import Werkzeuge
from analyse.protokoll.zeile import Laufkopf, Platz, Umfeld, Zeile
from analyse.runden.rahmen import Rahmen, rahmen_von
from analyse.runden.verlaufsende import Verlaufsende, fragen_in, verlaufsende
from analyse.schnittstellen.lesen.angebot import bietet_an
from analyse.schnittstellen.lesen.nachrichtenfolge import Nachrichtenfolge
from analyse.schnittstellen.lesen.verlauf import Anschluss, anschluss_von

ANFANG = 80  # characters by which a text is known again in another
_ERGEBNISANFANG = 240  # a framework may put words of its own before a sub-agent's
_MAX_TEXTE = 3
_NAMENLOSE = ("",)  # tools that the provider runs
_KEIN_WORT = re.compile(r"(?:\\[nt]|[\W_])+")


class Ausgang(Enum):
    GANZ = auto()
    ZERBROCHEN = auto()  # cut, filtered, unreadable or empty
    GESCHEITERT = auto()  # the application got no answer


class Frage(Struct, frozen=True, gc=False):
    """Of a request that brings a message of the user, or that has no history."""

    neue: tuple[str, ...]
    fruehere: tuple[str, ...]
    modellzuege: int  # in its history
    rahmen: Rahmen
    vorgabe: str  # words in the model's name, such as a folded history
    alte: int  # of its messages, those that a repeat wrote out, and its id does not stem from


class Anfragemarken(Struct, frozen=True, gc=False):
    """Its history in two checksums, and the same of the request that it says it goes on from.

    `roh` is of all of it as sent, `stand` only of its last turn, and only of what that means.
    """

    roh: int
    stand: int
    roh_davor: int
    stand_davor: int
    wiederholt: tuple[int, ...]  # what `marke` the answer before may have
    ergebnis_zu: str | None  # the least id of a call that it answers
    ergebnisse: tuple[str, ...]
    anschluss: Anschluss
    vorgabe: int | None  # the `marke` of words that the model is to go on from
    werkzeuge: tuple[str, ...]  # the names of those that it offers
    frage: Frage | None

    @property
    def bietet_werkzeuge(self) -> bool:
        return bool(self.werkzeuge)


class Gerufen(Struct, frozen=True, gc=False):
    name: str
    id: str | None
    texte: tuple[str, ...]  # its longest arguments


class Antwortmarken(Struct, frozen=True, gc=False):
    ausgang: Ausgang
    marke: int  # as a later history will have it
    id: str | None
    aufrufe: tuple[Gerufen, ...]
    worte: str
    ruft_auf: bool  # or may have: it is unreadable, the provider's, or was not logged

    @property
    def kennung(self) -> str | None:
        return min((aufruf.id for aufruf in self.aufrufe if aufruf.id), default=None)


class Glied(Struct, frozen=True, gc=False, eq=False):
    """`platz` is as its line has it; of that, only what is `angegeben` is sure."""

    position: int
    tag: str
    kopf: Laufkopf
    platz: Platz
    angegeben: frozenset[str]
    umfeld: Umfeld
    beginn: float | None
    ende: float | None  # None also where the application stopped waiting before that
    erneut: bool
    erwartet: int  # a checksum of its own expectation
    anfrage: Anfragemarken
    antwort: Antwortmarken


def schlicht(text: str, laenge: int | None = None) -> str:
    """Only its words, so that quotes and escapes around it do not hide it."""
    anfang = text if laenge is None else text[: 2 * laenge]
    return _KEIN_WORT.sub(" ", anfang).strip().lower()[:laenge]


def _summe(wert: object) -> int:
    return int.from_bytes(hashlib.blake2b(normalform(wert), digest_size=7).digest())


def _argumente(aufruf: Rohaufruf) -> Any:
    with suppress(ValueError, Zeilenfehler):
        return lade(aufruf.arguments) if isinstance(aufruf.arguments, str) else aufruf.arguments
    return aufruf.arguments


def _marke(modellzug: Sequence[Nachricht]) -> int:
    """Applications often drop the words beside a call."""
    aufrufe = [[a.name, _argumente(a) or {}] for nachricht in modellzug for a in nachricht.aufrufe]
    return _summe(aufrufe or " ".join(nachricht.text for nachricht in modellzug).split())


def _wortmarke(text: str) -> int:
    return _summe(text.split())


def _stand(ende: Verlaufsende, marke: int) -> int:
    return _summe((marke, [e.text for e in ende.ergebnisse], " ".join(ende.fragen).split()))


@lru_cache(maxsize=64)
def _werkzeugnamen(werkzeuge: Werkzeuge) -> tuple[str, ...]:
    """Remembered, so that lines that offer the same share them."""
    return tuple(sorted((*werkzeuge.funktionen, *werkzeuge.eingebaute)))


def _frage(zeile: Zeile, folge: Nachrichtenfolge, ende: Verlaufsende, rahmen: Rahmen) -> Frage:
    alle, rollen = fragen_in(folge), [nachricht.rolle for nachricht in folge][: ende.laenge]
    wechsel = zip([None, *rollen], rollen, strict=False)
    return Frage(
        tuple(ende.fragen),
        tuple(alle[: len(alle) - len(ende.fragen)]),
        sum(rolle is Rolle.MODELL and davor is not rolle for davor, rolle in wechsel),
        rahmen,
        ende.vorgabe,
        zeile.anfrage.alte_fragen or 0,
    )


def anfragemarken(
    zeile: Zeile, werkzeuge: Werkzeuge | None, masken: tuple[str, ...]
) -> Anfragemarken:
    folge = Nachrichtenfolge(zeile.anfrage.koerper)
    ende, frage = verlaufsende(folge), None
    davor = verlaufsende(folge, ende.stelle) if ende.modellzug else None
    marke = _marke(ende.modellzug) if davor else 0
    # A system prompt may change from step to step.
    beginn = next((n for n, m in enumerate(folge) if m.rolle is not Rolle.SYSTEM), 0)
    summen = [0]
    namen = (
        _werkzeugnamen(werkzeuge) if werkzeuge else _NAMENLOSE * bietet_an(zeile.anfrage.koerper)
    )
    for roh in folge.rohe[beginn : ende.laenge]:
        summen.append(zlib.crc32(roh, summen[-1]))
    if ende.fragen or not ende.ergebnisse:
        frage = _frage(zeile, folge, ende, rahmen_von(folge.auftakt, namen, masken))
    # A framework may add a call of its own to the words with which an agent hands back.
    gesagt = [_wortmarke(nachricht.text) for nachricht in ende.modellzug[:-1] if nachricht.text]
    return Anfragemarken(
        roh=summen[-1],
        stand=_stand(ende, marke),
        roh_davor=summen[max(ende.stelle - beginn, 0)],
        stand_davor=_stand(davor, _marke(davor.modellzug) if davor.modellzug else 0)
        if davor
        else 0,
        wiederholt=(marke, *gesagt[-1:]) if ende.modellzug else (),
        ergebnis_zu=min((e.id for e in ende.ergebnisse if e.id), default=None),
        ergebnisse=tuple(schlicht(e.text, _ERGEBNISANFANG) for e in ende.ergebnisse),
        anschluss=anschluss_von(zeile.anfrage.koerper),
        vorgabe=_wortmarke(ende.vorgabe) if ende.vorgabe else None,
        werkzeuge=namen,
        frage=frage,
    )


def _texte_in(wert: Any) -> Iterator[str]:
    if isinstance(wert, str):
        yield wert
    elif isinstance(wert, dict | list):
        for teil in wert.values() if isinstance(wert, dict) else wert:
            yield from _texte_in(teil)


def _gerufene(antwort: Antwort, lesung: Lesung) -> Iterable[Gerufen]:
    kennungen = iter([roh.id for roh in antwort.aufrufe] if lesung.bruch is None else ())
    for aufruf in lesung.aufrufe:
        texte = sorted(islice(_texte_in(aufruf.arguments), 100), key=len, reverse=True)
        anfaenge = (schlicht(text, ANFANG) for text in texte[:_MAX_TEXTE])
        yield Gerufen(aufruf.name, next(kennungen, None), tuple(filter(None, anfaenge)))


def _ausgang(zeile: Zeile, antwort: Antwort, lesung: Lesung) -> Ausgang:
    if antwort.ende is Ende.ABBRUCH or zeile.aufgelegt:
        return Ausgang.GESCHEITERT
    leer = not (lesung.aufrufe or lesung.worte or antwort.text is None)
    ganz = antwort.ende is Ende.NORMAL and not (lesung.bruch or leer or antwort.fehler)
    return Ausgang.GANZ if ganz else Ausgang.ZERBROCHEN


def sekunden_von(zeit: str | None) -> float | None:
    with suppress(ValueError, OverflowError, OSError):
        return datetime.fromisoformat(zeit or "").timestamp()
    return None


def glied_aus(
    zeile: Zeile,
    position: int,
    anfrage: Anfragemarken,
    antwort: Antwort,
    lesung: Lesung,
    masken: tuple[str, ...],
) -> Glied:
    beginn, dauer_s = sekunden_von(zeile.zeit), None if zeile.aufgelegt else zeile.dauer_s
    erwartung, text = zeile.erwartung, antwort.text or ""
    erwartet = erwartung.soll is not None or erwartung.ziel
    return Glied(
        position,
        zeile.tag,
        zeile.kopf,
        zeile.platz,
        zeile.angegeben,
        zeile.umfeld,
        beginn,
        None if beginn is None or dauer_s is None else beginn + dauer_s,
        zeile.erneut,
        pruefsumme(maskiere(erwartung.felder(), masken)) if erwartet else 0,
        anfrage,
        Antwortmarken(
            _ausgang(zeile, antwort, lesung),
            _marke([Nachricht(Rolle.MODELL, text, antwort.aufrufe)]),
            antwort.id,
            tuple(_gerufene(antwort, lesung)),
            "" if lesung.aufrufe else schlicht(text.replace(lesung.denken, ""), ANFANG),
            lesung.versucht or bool(antwort.anbieteraufrufe) or zeile.ohne_inhalt,
        ),
    )
