"""A project's prices, and what an answer costs by them."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import Any

from msgspec import Struct

from analyse.begriffe import Verbrauch
from analyse.fehler import Eingabefehler
from analyse.jsonwerte import als_text
from analyse.protokoll.felder import MAX_GANZZAHL

_JE = 1_000_000
_DATUM = re.compile(r"[-@]\d{4}-?\d\d-?\d\d$")


class Preis(Struct, frozen=True):
    """Dollars per million tokens. Without a price of their own, the cache's cost `ein`."""

    ein: float
    aus: float
    cache: float | None = None
    cache_schreiben: float | None = None

    def kosten(self, verbrauch: Verbrauch) -> float | None:
        v = verbrauch.berechnet or verbrauch
        if v.tokens_ein is None or v.tokens_aus is None:
            return None
        gelesen, geschrieben = v.tokens_cache or 0, v.tokens_cache_schreiben or 0
        frisch = v.tokens_ein - gelesen - geschrieben
        if not all(0 <= n <= MAX_GANZZAHL for n in (frisch, v.tokens_aus, gelesen, geschrieben)):
            return None
        return (
            frisch * self.ein
            + v.tokens_aus * self.aus
            + gelesen * (self.ein if self.cache is None else self.cache)
            + geschrieben * (self.ein if self.cache_schreiben is None else self.cache_schreiben)
        ) / _JE

    def fehlende(self, verbrauch: Verbrauch) -> Iterator[str]:
        """The cache's prices that this answer would have needed."""
        v = verbrauch.berechnet or verbrauch
        if v.tokens_cache and self.cache is None:
            yield "cache"
        if v.tokens_cache_schreiben and self.cache_schreiben is None:
            yield "cache_schreiben"


# By the model's name in lower case. It is no dict, so that a lookup can be remembered.
Preise = tuple[tuple[str, Preis], ...]
_FELDER = Preis.__struct_fields__


def tabellenkopf(modell: str | None) -> str:
    return f"[preise.{als_text(modell[:200]) if modell else 'MODELL'}]"


@lru_cache(maxsize=256)
def preis_fuer(preise: Preise, modell: str) -> Preis | None:
    """By the name as it is, else without its date; either may lack the other's `provider/`.

    No mere start of a name counts, or gpt-4o-mini would cost as much as gpt-4o.
    """
    for name in (modell.lower(), _DATUM.sub("", modell.lower())):
        gleiche = {preis for n, preis in preise if n == name}
        passende = gleiche or {
            p for n, p in preise if n.endswith(f"/{name}") or name.endswith(f"/{n}")
        }
        if passende:
            return None if len(passende) > 1 else passende.pop()
    return None


def _preis(modell: str, werte: dict[str, Any]) -> Preis:
    ort = tabellenkopf(modell)
    for name, wert in werte.items():
        if name not in _FELDER:
            raise Eingabefehler(f"{ort}: unknown key `{name}`; the keys are {', '.join(_FELDER)}")
        if type(wert) not in (int, float) or not 0 <= wert <= 1e12:
            erwartet = "dollars per million tokens, as a number from 0 up and without quotes"
            raise Eingabefehler(f"{ort}: `{name}` must be {erwartet}, not {wert!r:.60}")
    if fehlende := [f"`{name}`" for name in ("ein", "aus") if name not in werte]:
        raise Eingabefehler(
            f"{ort}: it has no {' and no '.join(fehlende)}; write 0 for what is free"
        )
    return Preis(**werte)


def _eintraege(modell: str, tabelle: dict[str, Any]) -> Iterator[tuple[str, Preis]]:
    """To TOML, an unquoted gpt-4.1 is the table 1 within gpt-4."""
    innere = {n: w for n, w in tabelle.items() if isinstance(w, dict) and n not in _FELDER}
    if len(innere) < len(tabelle) or not innere:
        yield modell.lower(), _preis(modell, {n: w for n, w in tabelle.items() if n not in innere})
    for rest, werte in innere.items():
        yield from _eintraege(f"{modell}.{rest}", werte)


def lies_preise(wert: Any) -> Preise:
    if not (isinstance(wert, dict) and all(isinstance(t, dict) for t in wert.values())):
        raise Eingabefehler(
            "`preise` takes a table per model: [preise.MODELL], with `ein` and `aus`"
        )
    preise: dict[str, Preis] = {}
    for modell, preis in (e for name, tabelle in wert.items() for e in _eintraege(name, tabelle)):
        if preise.setdefault(modell, preis) != preis:
            raise Eingabefehler(f"{tabellenkopf(modell)} is given twice, with different prices")
    return tuple(preise.items())
