"""The fields by which a new case finds its rounds again: `id`, `frage` and perhaps `auftakt`."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import count
from typing import Any

from analyse.auswertung.faelle.sollquellen import Sollquelle
from analyse.erwartung.falldatei import Fall
from analyse.erwartung.muster import maskiere
from analyse.geheimnisse import Geheimnisse
from analyse.laeufe.fallname import lesbare_id
from analyse.protokoll.fallkennung import fallkennung, ist_abgeleitet
from analyse.runden.rahmen import rahmen_von


def _geschwaerzt(sollquelle: Sollquelle) -> tuple[str, list[str]]:
    """Its system prompt and its questions."""
    texte = [sollquelle.auftakt, *sollquelle.fragen]
    auftakt, *fragen = Geheimnisse(sollquelle.geheime).nummeriert(texte, {}).schwaerze(texte)
    return auftakt, fragen if all(frage.strip() for frage in fragen) else []


class Kopffelder:
    """Only lines with a derived id are found by their question, so only that is replaced."""

    def __init__(
        self, sollquellen: list[Sollquelle], faelle: list[Fall], masken: tuple[str, ...]
    ) -> None:
        self._masken = masken
        self._vergeben = {fall.id for fall in faelle} | {
            sollquelle.fall for sollquelle in sollquellen
        }
        self._nummern: dict[str, Iterator[int]] = defaultdict(lambda: count(2))
        # By question: how many cases ask it, and the prompts that cannot pick one of them.
        self._fragende = Counter(self._frage(fall.fragen) for fall in faelle if fall.auftakt)
        self._untaugliche: dict[str, set[str]] = defaultdict(set)
        gesehene: set[tuple[str, str]] = set()
        for sollquelle in (
            sollquelle for sollquelle in sollquellen if ist_abgeleitet(sollquelle.fall)
        ):
            auftakt, fragen = _geschwaerzt(sollquelle)
            frage, eigener = self._frage(fragen), self._verglichen(sollquelle.auftakt)
            if (frage, eigener) in gesehene or eigener != self._verglichen(auftakt):
                self._untaugliche[frage].add(eigener)
            gesehene.add((frage, eigener))
            self._fragende[frage] += 1

    def _frage(self, fragen: list[str]) -> str:
        return fallkennung(maskiere(fragen, self._masken))

    def _verglichen(self, auftakt: str) -> str:
        return rahmen_von(auftakt, (), self._masken).auftakt

    def _freie_id(self, frage: str) -> str:
        kennung = stamm = lesbare_id(frage)
        while kennung in self._vergeben:
            kennung = f"{stamm}-{next(self._nummern[stamm])}"
        self._vergeben.add(kennung)
        return kennung

    def fuer(self, sollquelle: Sollquelle) -> dict[str, Any]:
        """Where others ask the same, its prompt picks its rounds, or failing that its own id."""
        auftakt, fragen = _geschwaerzt(sollquelle)
        frage, eigener = self._frage(fragen), self._verglichen(sollquelle.auftakt)
        allein = self._fragende[frage] == 1
        # An `auftakt` also picks the prompts that it is a part of, unless those have their own.
        am_auftakt = not any(eigener in anderer for anderer in self._untaugliche[frage])
        lesbar = ist_abgeleitet(sollquelle.fall) and fragen and (allein or am_auftakt)
        felder = {
            "id": self._freie_id(fragen[-1]) if lesbar else sollquelle.fall,
            "stufe": sollquelle.stufe,
            "auftakt": auftakt if lesbar and eigener and not allein else None,
            "frage": fragen if fragen[1:] else next(iter(fragen), None),
        }
        return {name: wert for name, wert in felder.items() if wert}
