"""Expectations that no good answer can meet: against a tool's schema, or for one not on offer."""

from collections.abc import Iterator
from typing import Any

from analyse.begriffe import Aufruf
from analyse.erwartung.matcher import matcher_in
from analyse.erwartung.regeln import Regeln
from analyse.erwartung.soll import Aufrufliste, Erwartet, Soll
from analyse.jsonwerte import schreibe
from analyse.meldung import Meldung, meldung
from analyse.protokoll.werkzeuge import Werkzeuge
from analyse.urteil.schema import Verstoss, verletzt_schema, verstoesse

# There may be a warning for every case, so the others are only counted.
MAX_GENANNTE = 10
SOLLFEHLER = ("soll_ohne_werkzeug", "soll_gegen_schema")
_MAX_ALTERNATIVEN = 8
_MAX_MELDUNG = 160

_Ort = tuple[str | int, ...]


class _Beispiel:
    """A value that meets an expectation, with the nth of all alternatives.

    At the places in `offen`, a matcher leaves too much to choose. Those in `laenger` may have more.
    """

    def __init__(self, soll: Any, wahl: int) -> None:
        self.wahl, self.hat_weitere = wahl, False
        self.offen: list[_Ort] = []
        self.laenger: list[_Ort] = []
        self.wert = self._wert(soll, ())

    def _wert(self, soll: Any, ort: _Ort) -> Any:
        art, angabe = matcher_in(soll)
        if art == "$eins_von" and angabe:
            self.hat_weitere |= self.wahl + 1 < len(angabe)
            return self._wert(angabe[min(self.wahl, len(angabe) - 1)], ort)
        if art in ("$mindestens", "$menge"):
            self.laenger.append(ort)
            return self._wert(angabe, ort)
        if art and art != "$woertlich":
            self.offen.append(ort)
        if art:
            return angabe
        if isinstance(soll, dict):
            return {name: self._wert(teil, (*ort, name)) for name, teil in soll.items()}
        if isinstance(soll, list):
            return [self._wert(teil, (*ort, nummer)) for nummer, teil in enumerate(soll)]
        return soll

    def gilt(self, verstoss: Verstoss) -> bool:
        ort = verstoss.ort
        if any(ort[: len(offener)] == offener for offener in self.offen):
            return False
        # Such a rule may fail because of what was left open further down.
        offen_darunter = any(o[: len(ort)] == ort for o in self.offen + self.laenger)
        if verstoss.regel == "required":
            return ort not in self.laenger
        return verstoss.regel == "type" or not offen_darunter


def _ignoriert(name: str, verstoss: Verstoss, regeln: Regeln) -> bool:
    wert: Any = 0
    for schritt in reversed((*verstoss.ort, *filter(None, [verstoss.fehlt]))):
        wert = {str(schritt): wert}
    return isinstance(wert, dict) and regeln.ohne_ignorierte(Aufruf(name, wert)).arguments != wert


def _gegen_schema(erwartet: Erwartet, werkzeuge: Werkzeuge, regeln: Regeln) -> Verstoss | None:
    """One that every alternative has at the same place."""
    bleiben: dict[tuple[_Ort, str | None], Verstoss] = {}
    for wahl in range(_MAX_ALTERNATIVEN):
        beispiel = _Beispiel(erwartet.arguments, wahl)
        gefundene = {
            (verstoss.ort, verstoss.fehlt): verstoss
            for verstoss in verstoesse(Aufruf(erwartet.name, beispiel.wert), werkzeuge)
            if beispiel.gilt(verstoss) and not _ignoriert(erwartet.name, verstoss, regeln)
        }
        bleiben = {ort: v for ort, v in bleiben.items() if ort in gefundene} if wahl else gefundene
        if not (bleiben and beispiel.hat_weitere):
            return next(iter(bleiben.values()), None)
    return None


def _fehler(fall: str, erwartet: Erwartet, werkzeuge: Werkzeuge, regeln: Regeln) -> Meldung | None:
    if not isinstance(name := erwartet.name, str) or name in werkzeuge.eingebaute:
        return None
    if name not in werkzeuge.funktionen:
        return meldung("soll_ohne_werkzeug", fall=fall, werkzeug=name)
    if not (verstoss := _gegen_schema(erwartet, werkzeuge, regeln)):
        return None
    ort = ".".join(map(str, (name, *verstoss.ort)))
    return meldung(
        "soll_gegen_schema", fall=fall, ort=ort, verstoss=verstoss.meldung[:_MAX_MELDUNG]
    )


def ist_schlicht_gueltig(soll: Aufrufliste | None, werkzeuge: Werkzeuge) -> bool:
    """A shortcut: without a matcher, a call is its own example."""
    return b"$" not in schreibe(soll) and all(
        erwartet.name in werkzeuge.funktionen
        and not verletzt_schema(Aufruf(erwartet.name, erwartet.arguments), werkzeuge)
        for erwartet in soll or ()
    )


def sollwarnungen(
    fall: str, soll: Soll | None, werkzeuge: Werkzeuge | None, regeln: Regeln
) -> Iterator[Meldung]:
    """At most one, and only if every variant has a fault. An alternative may suit another run."""
    if not (soll and werkzeuge):
        return
    fehler = []
    for variante in soll:
        gefundene = (_fehler(fall, e, werkzeuge, regeln) for e in variante.aufrufe or ())
        if not (erster := next(filter(None, gefundene), None)):
            return
        fehler.append(erster)
    yield fehler[0]


def ungenannte(anzahl: int) -> list[Meldung]:
    """What stands for those of so many warnings that are not named."""
    weitere = anzahl - MAX_GENANNTE
    return [meldung("weitere_sollfehler", anzahl=weitere)] if weitere > 0 else []
