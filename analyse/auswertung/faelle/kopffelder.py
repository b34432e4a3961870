"""The fields by which a new case finds its rounds again: `id`, `frage` and perhaps `auftakt`."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import count
from typing import Any

from analyse.auswertung.faelle.sollquellen import Vorbild
from analyse.erwartung.falldatei import Fall
from analyse.erwartung.muster import maskiere
from analyse.geheimnisse import Geheimnisse
from analyse.laeufe.fallname import lesbare_id
from analyse.protokoll.fallkennung import fallkennung, ist_abgeleitet
from analyse.runden.rahmen import rahmen_von


def _geschwaerzt(vorbild: Vorbild) -> tuple[str, list[str]]:
    """Its system prompt and its questions."""
    texte = [vorbild.auftakt, *vorbild.fragen]
    auftakt, *fragen = Geheimnisse(vorbild.geheime).nummeriert(texte, {}).schwaerze(texte)
    return auftakt, fragen if all(frage.strip() for frage in fragen) else []


class Kopffelder:
    """Only lines with a derived id are found by their question, so only that is replaced."""

    def __init__(
        self, vorbilder: list[Vorbild], faelle: list[Fall], masken: tuple[str, ...]
    ) -> None:
        self._masken = masken
        self._vergeben = {fall.id for fall in faelle} | {vorbild.fall for vorbild in vorbilder}
        self._nummern: dict[str, Iterator[int]] = defaultdict(lambda: count(2))
        # By question, the prompts of the cases that ask it.
        self._auftakte: dict[str, Counter[str]] = defaultdict(Counter)
        for vorbild in (vorbild for vorbild in vorbilder if ist_abgeleitet(vorbild.fall)):
            self._zur_frage(_geschwaerzt(vorbild)[1])[self._verglichen(vorbild.auftakt)] += 1
        for fall in (fall for fall in faelle if fall.auftakt):
            self._zur_frage(fall.fragen).setdefault(self._verglichen(fall.auftakt or ""), 1)

    def _zur_frage(self, fragen: Sequence[str]) -> Counter[str]:
        return self._auftakte[fallkennung(maskiere(list(fragen), self._masken))]

    def _verglichen(self, auftakt: str) -> str:
        return rahmen_von(auftakt, (), self._masken).auftakt

    def _freie_id(self, frage: str) -> str:
        kennung = stamm = lesbare_id(frage)
        while kennung in self._vergeben:
            kennung = f"{stamm}-{next(self._nummern[stamm])}"
        self._vergeben.add(kennung)
        return kennung

    def fuer(self, vorbild: Vorbild) -> dict[str, Any]:
        """Where others ask the same, its prompt picks its rounds, or failing that its own id."""
        auftakt, fragen = _geschwaerzt(vorbild)
        auftakte, eigener = self._zur_frage(fragen), self._verglichen(auftakt)
        allein = auftakte.total() == 1
        # An `auftakt` also picks the prompts that it is a part of, unless those have their own.
        am_auftakt = auftakte[eigener] == 1 and not any(
            eigener in anderer for anderer, anzahl in auftakte.items() if anzahl > 1
        )
        lesbar = ist_abgeleitet(vorbild.fall) and fragen and (allein or am_auftakt)
        felder = {
            "id": self._freie_id(fragen[-1]) if lesbar else vorbild.fall,
            "stufe": vorbild.stufe,
            "auftakt": auftakt if lesbar and eigener and not allein else None,
            "frage": fragen if fragen[1:] else next(iter(fragen), None),
        }
        return {name: wert for name, wert in felder.items() if wert}
