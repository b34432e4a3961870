"""Keeps the credentials that were found out of protocols and messages."""

import json
import re
from collections.abc import Container, Iterable
from itertools import chain, filterfalse
from typing import Any

from analyse.geheimnisse.namen import ist_geheim, mischt_zeichen
from analyse.geheimnisse.textstellen import KURZ, Suche
from analyse.jsonwerte import schreibe
from analyse.protokoll.platzhalter import ANFANG, GESCHWAERZT, MIN_LAENGE, freie_platzhalter

# By value, the placeholders that a conversation's credentials have got so far.
Vergebene = dict[str, str]

# To replace one of these would destroy the exchange.
_DRAHTWORT = re.compile(
    "arguments|assistant|candidates|completed|contents|description|function|messages|parameters"
    "|properties|reasoning|response|thinking|tool_use|tool_calls"
)


def _schreibweisen(wert: str) -> set[str]:
    in_json = json.dumps(wert)[1:-1]
    return {wert, in_json, in_json.replace("/", "\\/")}


def _ist_ersetzbar(wert: str) -> bool:
    """Local servers take keys such as "x" or "EMPTY". Replacing those would corrupt the answers."""
    lang_genug = len(wert) >= (MIN_LAENGE if mischt_zeichen(wert) else KURZ)
    return lang_genug and not _DRAHTWORT.fullmatch(wert)


class Geheimnisse:
    def __init__(self, werte: Iterable[str] = (), vergebene: Vergebene | None = None) -> None:
        self._vergebene = vergebene = dict(vergebene or {})
        self.werte = {wert for wert in (*werte, *vergebene) if wert and ANFANG not in wert}
        # A value that is another's escaped form is the same credential.
        ersetzbare = sorted(filter(_ist_ersetzbar, self.werte), key=len, reverse=True)
        self._wert_von = {form: wert for wert in ersetzbare for form in _schreibweisen(wert)}
        self.suche = Suche({f: vergebene.get(w, GESCHWAERZT) for f, w in self._wert_von.items()})

    def mit(self, weitere: Iterable[str]) -> "Geheimnisse":
        return Geheimnisse([*self.werte, *weitere], self._vergebene)

    def nur(self, werte: Container[str]) -> "Geheimnisse":
        """Those of them that have a number."""
        return Geheimnisse(vergebene={w: p for w, p in self._vergebene.items() if w in werte})

    def nummeriert(self, gespraech: list[Any], vergebene: Vergebene) -> "Geheimnisse":
        """Those that stand in the conversation get the next placeholders, noted in `vergebene`."""
        alle = self.mit(vergebene) if vergebene else self
        if offene := set(alle._wert_von.values()).difference(vergebene):
            texte = [schreibe(teil).decode() for teil in gespraech]
            freie = freie_platzhalter("".join([*texte, *vergebene.values()]))
            for stelle in chain.from_iterable(map(alle.suche.stellen, texte)):
                if (wert := alle._wert_von[stelle.wert]) in offene:
                    vergebene[wert] = next(freie)
                    offene.remove(wert)
                    if not offene:
                        break
        return Geheimnisse(self.werte, vergebene) if vergebene else alle

    def schwaerze(self, wert: Any) -> Any:
        return self.suche.ersetze_in(wert)

    def schwaerze_felder(self, felder: dict[str, Any]) -> dict[str, Any]:
        """The format's own field names stay, whatever a password is."""
        return dict(zip(felder, self.schwaerze(list(felder.values())), strict=True))

    def in_meldung(self, text: str) -> str:
        """An error's text holds no answer, so short keys go too where they stand as a word."""
        kurze = Suche(dict.fromkeys(filterfalse(_ist_ersetzbar, self.werte), GESCHWAERZT))
        return str(kurze.ersetze_in(self.schwaerze(text)))


def _ist_geheimes_feld(name: str, wert: object) -> bool:
    if isinstance(wert, bool | None) or not ist_geheim(name):
        return False
    # Such as `max_token`: a count, or a place in the model's vocabulary.
    zaehlt = isinstance(wert, int | float) and name.lower().endswith("token")
    return not (zaehlt and len(str(wert)) < KURZ)


def ohne_geheime_felder(felder: Any) -> Any:
    """Blanks by name, so that a key of any length goes and requests match whatever their key."""
    if not isinstance(felder, dict):
        return felder
    return {n: GESCHWAERZT if _ist_geheimes_feld(n, w) else w for n, w in felder.items()}
