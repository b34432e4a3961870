"""What only a trace's whole tree tells: in which call a request ran, and which calls failed.

Its spans may stand in any order, line and file.
"""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Any

from analyse.begriffe import Rohaufruf, Werkzeugergebnis
from analyse.fehler import Zeilenfehler
from analyse.importe.funde import Span, Werkzeugfehler, argumentsumme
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


def _vorfahren(kennung: int | None, spans: dict[int, Span]) -> Iterator[int]:
    for _ in range(_MAX_HOEHE):
        if not ((span := spans.get(kennung or 0)) and (kennung := span.eltern)):
            return
        yield kennung


def werkzeugspan_um(kennung: int | None, spans: dict[int, Span]) -> Span | None:
    obere = filter(None, map(spans.get, _vorfahren(kennung, spans)))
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
    return [None, *_vorfahren(kennung, spans)][-1]


def _passende(span: Span, aufrufe: Sequence[Rohaufruf]) -> list[int]:
    if span.aufruf and any(aufruf.id for aufruf in aufrufe):
        return [n for n, aufruf in enumerate(aufrufe) if aufruf.id == span.aufruf]
    return [n for n, aufruf in enumerate(aufrufe) if aufruf.name == span.werkzeug]


class _Schritt:
    """A line of an agent that had a failed call."""

    def __init__(self, verweis: Verweis, text: bytes) -> None:
        self.verweis, self._geschwaerzt = verweis, ANFANG.encode() in text
        self.aufrufe: Sequence[Rohaufruf] = ()
        self.vorige: dict[str | None, str] = {}  # the results in its request, by their call's id
        self.fehler: dict[int, Werkzeugfehler | None] = {}  # by the place of the call
        with suppress(Zeilenfehler):
            self.aufrufe = antwort_von(zeile := lies_zeile(text)).aufrufe
            ende = verlaufsende(Nachrichtenfolge(zeile.anfrage.koerper))
            self.vorige = {e.id: e.text for e in ende.ergebnisse if e.id}

    def nimm(self, span: Span) -> bool:
        """Whether the span may be of one of its calls. Of several attempts, the last counts."""
        stellen = passende = _passende(span, self.aufrufe)
        if passende[1:]:
            summe = span.fehler and span.fehler.argumente
            gleiche = (n for n in passende if argumentsumme(self.aufrufe[n].arguments) == summe)
            stellen = [n for n in gleiche if n not in self.fehler]
        self.fehler |= dict.fromkeys(stellen[:1], span.fehler)
        return bool(passende)

    def ergebnis(self, stelle: int, gesagt: dict[str | None, str]) -> Werkzeugergebnis | None:
        """Its text is what the model was told, or else the span's."""
        if not (fehler := self.fehler.get(stelle)):
            return None
        # The span alone may not show that a value in its text is one of the line's credentials.
        sonst = GESCHWAERZT if self._geschwaerzt else fehler.text
        return Werkzeugergebnis(gesagt.get(self.aufrufe[stelle].id, sonst), gescheitert=True)


def _trage_fehler_ein(verweise: list[Verweis], spans: list[Span]) -> None:
    schritte = list(map(_Schritt, verweise, texte_von(verweise)))
    for span in sorted(spans, key=lambda span: span.beginn):
        davor = bisect_right(verweise, span.beginn, key=lambda verweis: verweis.rang)
        any(schritte[nummer].nimm(span) for nummer in reversed(range(davor)))
    for schritt, gesagt in zip(schritte, [*(s.vorige for s in schritte[1:]), {}], strict=False):
        ergebnisse = [schritt.ergebnis(stelle, gesagt) for stelle in range(len(schritt.aufrufe))]
        if any(ergebnisse):
            schritt.verweis.nachtrag = ergebnisfelder(ergebnisse)


def vermerke_gescheiterte(verweise: list[Verweis], spans: dict[int, Span]) -> None:
    """Gives a line whose call has a failed span that result. Takes the lines sorted by start."""
    ebenen = {_ebene(span.kennung, spans) for span in spans.values() if span.fehler} - {None}
    zeilen: dict[int | None, list[Verweis]] = defaultdict(list)
    werkzeuge: dict[int | None, list[Span]] = defaultdict(list)
    for verweis in verweise if ebenen else ():
        if (ebene := _ebene(verweis.kennung, spans)) in ebenen:
            zeilen[ebene].append(verweis)
    for span in spans.values() if ebenen else ():
        if (span.aufruf or span.werkzeug) and (ebene := _ebene(span.kennung, spans)) in ebenen:
            werkzeuge[ebene].append(span)
    for ebene in zeilen:
        _trage_fehler_ein(zeilen[ebene], werkzeuge[ebene])
