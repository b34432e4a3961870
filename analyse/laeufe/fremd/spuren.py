"""What only a trace's whole tree tells: in which call a request ran, and how calls ended.

Its spans may stand in any order, line and file.
"""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Any

from analyse.begriffe import Rohaufruf, Werkzeugergebnis
from analyse.fehler import Zeilenfehler
from analyse.importe.funde import Span, Werkzeugende, argumentsumme
from analyse.importe.nachbau import ergebnisfelder
from analyse.laeufe.fremd.ablage import Verweis, texte_von
from analyse.protokoll.format import NICHTS, objekt_in, rohe_felder
from analyse.protokoll.platzhalter import ANFANG, GESCHWAERZT
from analyse.protokoll.zeile import lies_zeile
from analyse.runden.verlaufsende import verlaufsende
from analyse.schnittstellen.lesen.nachrichtenfolge import Nachrichtenfolge
from analyse.urteil.belege import antwort_von

# A damaged trace may have a span among its own ancestors.
_MAX_HOEHE = 500
# A tracer may log the calls of one turn as so many answers.
_MAX_ZURUECK = 16


def vorfahren(kennung: int | None, spans: dict[int, Span]) -> Iterator[int]:
    for _ in range(_MAX_HOEHE):
        if not ((span := spans.get(kennung or 0)) and (kennung := span.eltern)):
            return
        yield kennung


def werkzeugspan_um(kennung: int | None, spans: dict[int, Span]) -> Span | None:
    obere = filter(None, map(spans.get, vorfahren(kennung, spans)))
    return next((span for span in obere if span.aufruf or span.werkzeug), None)


def umfeld_in(werkzeugspan: Span, zeile: bytes) -> dict[str, Any]:
    """That of a line which ran within this call."""
    angaben = {"aufruf": werkzeugspan.aufruf, "werkzeug": werkzeugspan.werkzeug}
    bisher = objekt_in(rohe_felder(zeile).get("umfeld", NICHTS))
    return bisher | {name: wert for name, wert in angaben.items() if wert}


def _ebene(kennung: int | None, spans: dict[int, Span]) -> int | None:
    """What an agent's requests and tool spans share: the call that they ran in, or the root."""
    if werkzeug := werkzeugspan_um(kennung, spans):
        return werkzeug.kennung
    return [None, *vorfahren(kennung, spans)][-1]


def _passende(span: Span, aufrufe: Sequence[Rohaufruf]) -> list[int]:
    if span.aufruf and any(aufruf.id for aufruf in aufrufe):
        return [n for n, aufruf in enumerate(aufrufe) if aufruf.id == span.aufruf]
    return [n for n, aufruf in enumerate(aufrufe) if aufruf.name == span.werkzeug]


class _Schritt:
    """A line of an agent whose tool spans tell a result."""

    def __init__(self, verweis: Verweis, text: bytes) -> None:
        self.verweis, self._geschwaerzt = verweis, ANFANG.encode() in text
        self.aufrufe: Sequence[Rohaufruf] = ()
        self.vorige: dict[str | None, str] = {}  # the results in its request, by their call's id
        self.enden: dict[int, Werkzeugende | None] = {}  # by the place of the call
        with suppress(Zeilenfehler):
            self.aufrufe = antwort_von(zeile := lies_zeile(text)).aufrufe
            ende = verlaufsende(Nachrichtenfolge(zeile.anfrage.koerper))
            self.vorige = {e.id: e.text for e in ende.ergebnisse if e.id}

    def nimm_gleichen(self, span: Span) -> bool:
        """Whether the span is of a call with its arguments that no other has taken."""
        for n in _passende(span, self.aufrufe) if span.ende else ():
            summe = argumentsumme(self.aufrufe[n].arguments)
            if n not in self.enden and span.ende and summe == span.ende.argumente:
                self.enden[n] = span.ende
                return True
        return False

    def nimm(self, span: Span) -> bool:
        """Whether the span may be of one of its calls. Of several attempts, the last counts."""
        if len(passende := _passende(span, self.aufrufe)) == 1:
            self.enden[passende[0]] = span.ende
        return bool(passende)

    def ergebnis(self, stelle: int, gesagt: dict[str | None, str]) -> Werkzeugergebnis | None:
        """Its text is what the model was told, or else the span's."""
        if not (ende := self.enden.get(stelle)):
            return None
        # The span alone may not show that a value in its text is one of the line's credentials.
        sonst = GESCHWAERZT if self._geschwaerzt else ende.text
        text = gesagt.get(self.aufrufe[stelle].id, sonst)
        return Werkzeugergebnis(text, gescheitert=ende.gescheitert)


def _trage_ein(verweise: list[Verweis], spans: list[Span]) -> None:
    schritte = list(map(_Schritt, verweise, texte_von(verweise)))
    for span in sorted(spans, key=lambda span: span.beginn):
        davor = range(bisect_right(verweise, span.beginn, key=lambda verweis: verweis.rang))[::-1]
        if not any(schritte[nummer].nimm_gleichen(span) for nummer in davor[:_MAX_ZURUECK]):
            any(schritte[nummer].nimm(span) for nummer in davor)
    for schritt, gesagt in zip(schritte, [*(s.vorige for s in schritte[1:]), {}], strict=False):
        ergebnisse = [schritt.ergebnis(stelle, gesagt) for stelle in range(len(schritt.aufrufe))]
        if any(ergebnisse):
            schritt.verweis.trage_nach(**ergebnisfelder(ergebnisse))


def _kuerze_dauern(verweise: list[Verweis], spans: dict[int, Span]) -> None:
    """ADK's span of a request lasts while the answer's calls run."""
    anfragen = {verweis.kennung: verweis for verweis in verweise if verweis.kennung}
    for span in (span for span in spans.values() if span.aufruf or span.werkzeug):
        aussen = next(filter(None, map(anfragen.get, vorfahren(span.kennung, spans))), None)
        if aussen and 0 < (dauer := round(span.beginn - aussen.rang, 6)) < aussen.dauer_s:
            aussen.dauer_s = dauer
            aussen.trage_nach(dauer_s=dauer)


def vermerke_ergebnisse(verweise: list[Verweis], spans: dict[int, Span]) -> None:
    """Gives a line the results that its calls' spans have. Takes the lines sorted by start."""
    _kuerze_dauern(verweise, spans)
    ebenen = {_ebene(span.kennung, spans) for span in spans.values() if span.ende} - {None}
    zeilen: dict[int | None, list[Verweis]] = defaultdict(list)
    werkzeuge: dict[int | None, list[Span]] = defaultdict(list)
    for verweis in verweise if ebenen else ():
        if (ebene := _ebene(verweis.kennung, spans)) in ebenen:
            zeilen[ebene].append(verweis)
    for span in spans.values() if ebenen else ():
        if (span.aufruf or span.werkzeug) and (ebene := _ebene(span.kennung, spans)) in ebenen:
            werkzeuge[ebene].append(span)
    for ebene in zeilen:
        _trage_ein(zeilen[ebene], werkzeuge[ebene])
