"""Keeps the credentials that were found out of protocols and messages."""

import json
from collections.abc import Iterable
from typing import Any

from analyse.jsonwerte import lade, schreibe
from analyse.protokoll.geheimnamen import ist_geheim
from analyse.protokoll.textstellen import Suche, ersetze

GESCHWAERZT = "[redacted]"
# Local servers take keys such as "x" or "EMPTY". Replacing those would corrupt the answers.
MIN_LAENGE = 8


def _schreibweisen(wert: str) -> set[str]:
    in_json = json.dumps(wert)[1:-1]
    return {wert, in_json, in_json.replace("/", "\\/")}


class Geheimnisse:
    def __init__(self, werte: Iterable[str] = ()) -> None:
        self.werte = set(werte) - {"", GESCHWAERZT}
        kurze = {wert for wert in self.werte if len(wert) < MIN_LAENGE}
        lange = {form for wert in self.werte - kurze for form in _schreibweisen(wert)}
        self.suche = Suche(lange, GESCHWAERZT)
        self._kurze = Suche(kurze, GESCHWAERZT, als_wort=True)

    def mit(self, weitere: Iterable[str]) -> "Geheimnisse":
        return Geheimnisse([*self.werte, *weitere])

    def schwaerze(self, wert: Any) -> Any:
        """A text or any JSON value. JSON within a text stays valid."""
        if isinstance(wert, str):
            return ersetze(wert, self.suche.stellen(wert))
        text = schreibe(wert).decode() if self.suche.werte else ""
        stellen = list(self.suche.stellen(text))
        return lade(ersetze(text, stellen)) if stellen else wert

    def schwaerze_felder(self, felder: dict[str, Any]) -> dict[str, Any]:
        """The format's own field names stay, whatever a password is."""
        return dict(zip(felder, self.schwaerze(list(felder.values())), strict=True))

    def in_meldung(self, text: str) -> str:
        """An error's text holds no answer, so short keys go too where they stand as a word."""
        text = self.schwaerze(text)
        return ersetze(text, self._kurze.stellen(text))


def _ist_geheimes_feld(name: str, wert: object) -> bool:
    if isinstance(wert, bool | None) or not ist_geheim(name):
        return False
    # Such as `max_token`: a count, or a place in the model's vocabulary.
    zaehlt = isinstance(wert, int | float) and name.lower().endswith("token")
    return not (zaehlt and len(str(wert)) < MIN_LAENGE)


def ohne_geheime_felder(felder: Any) -> Any:
    """Blanks by name, so that a key of any length goes and requests match whatever their key."""
    if not isinstance(felder, dict):
        return felder
    return {n: GESCHWAERZT if _ist_geheimes_feld(n, w) else w for n, w in felder.items()}
