"""Two system prompts, each in one text or several, and the new one with some changes undone."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import takewhile

from msgspec import UNSET

from analyse.auswertung.ursachensuche.einzelaenderung import Art, Einzelaenderung, Wahl
from analyse.auswertung.ursachensuche.saetze import Satz, Satzpaar, saetze, satzpaare
from analyse.erwartung.muster import maskiere

_NAME = "system prompt"


def _gegenstuecke(alte: Sequence[str], neue: Sequence[str], masken: Sequence[str]) -> list[str]:
    """For each new text the old one, with any beside it that are gone."""
    if len(alte) == len(neue):
        return list(alte)
    a, b = ([Satz(None, text, maskiere(text, masken)) for text in seite] for seite in (alte, neue))
    gruppen, stelle = [list[str]() for _ in neue], 0
    for paar in satzpaare(a, b, set()):
        gruppen[min(stelle, len(neue) - 1)] += [paar.alt.text] if paar.alt else []
        stelle += paar.neu is not None
    return ["\n\n".join(gruppe) for gruppe in gruppen]


def _raender(text: str) -> tuple[str, str]:
    return text.removesuffix(text.lstrip()), text.removeprefix(text.rstrip())


def _eingriff(alt: str, neu: str) -> tuple[str, str]:
    """Without what both begin and end with, such as a customer's name."""
    for _ in range(2):
        gleich = sum(takewhile(bool, map(str.__eq__, alt, neu)))
        alt, neu = alt[gleich:][::-1], neu[gleich:][::-1]
    return alt, neu


class _Textpaar:
    def __init__(
        self, alt: str, neu: str, paare: list[tuple[Satzpaar, Einzelaenderung | None]]
    ) -> None:
        self._paare, self._raender = paare, (_raender(alt or neu), _raender(neu or alt))

    def _andere_fugen(self) -> Iterator[Einzelaenderung]:
        innere = ((p.alt.davor, p.neu.davor) for p, _ in self._paare if p.alt and p.neu)
        for alt, neu in (*zip(*self._raender, strict=True), *innere):
            if alt is not None and neu is not None and alt != neu:
                yield Einzelaenderung(Art.LEERRAUM, _NAME, alt, neu, kern=())

    def text(self, zurueck: Wahl) -> str:
        fuge, stuecke = next(self._andere_fugen(), None), list[str]()
        alte_fugen = fuge is not None and zurueck(fuge)
        for paar, aenderung in self._paare:
            if satz := paar.alt if aenderung and zurueck(aenderung) else paar.neu:
                seiten = (paar.alt, paar.neu) if alte_fugen else (paar.neu, paar.alt)
                fugen = (seite.davor for seite in seiten if seite and seite.davor is not None)
                stuecke += [next(fugen, " "), satz.text]
        vorn, hinten = self._raender[not alte_fugen]
        return "".join([vorn, *stuecke[1:], hinten]) if stuecke else ""


class Auftaktpaar:
    """A new prompt without any text counts as one empty text."""

    def __init__(self, alte: Sequence[str], neue: Sequence[str], masken: Sequence[str]) -> None:
        neue = neue or [""]
        alte = _gegenstuecke(alte, neue, masken)
        davor, danach = ([list(saetze(text, masken)) for text in seite] for seite in (alte, neue))
        a, b = (Counter(s.verglichen for text in seite for s in text) for seite in (davor, danach))
        self._bleibende, self._eingriffe = (
            {s for s in a if a[s] == b[s]},
            Counter[tuple[str, str]](),
        )
        self._texte = [
            _Textpaar(alt, neu, [(p, self._aenderung(p)) for p in satzpaare(x, y, self._bleibende)])
            for alt, neu, x, y in zip(alte, neue, davor, danach, strict=True)
        ]

    def _aenderung(self, paar: Satzpaar) -> Einzelaenderung | None:
        alt, neu = (satz.verglichen if satz else "" for satz in (paar.alt, paar.neu))
        if alt == neu:
            return None
        if (alt or neu) in self._bleibende:
            return Einzelaenderung(Art.UMSTELLUNG, _NAME, alt or neu, alt or neu)
        self._eingriffe[eingriff := _eingriff(alt, neu)] += 1
        kern = eingriff, self._eingriffe[eingriff]
        return Einzelaenderung(Art.SATZ, _NAME, alt or UNSET, neu or UNSET, kern)

    def texte(self, zurueck: Wahl) -> list[str]:
        return [paar.text(zurueck) for paar in self._texte]
