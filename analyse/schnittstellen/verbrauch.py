"""What the readers of token counts and costs share. An unreadable figure costs only itself."""

from collections.abc import Iterable
from typing import Any

from analyse.begriffe import Verbrauch
from analyse.fehler import Zeilenfehler
from analyse.protokoll import felder
from analyse.schnittstellen.bausteine import als_objekt

_TICKS_JE_DOLLAR = 1e10  # xAI's


def tokens(zahlen: Any, name: str, *weitere: str) -> int | None:
    """The sum of these counts in a usage object."""
    if type(zahlen) is not dict:
        return None
    # Every answer comes here several times, mostly for one plain count.
    if not weitere and ((anzahl := zahlen.get(name)) is None or type(anzahl) is int):
        return anzahl
    try:
        anzahlen = [
            w if (w := zahlen.get(n)) is None or type(w) is int else felder.ganzzahl(n, w)
            for n in (name, *weitere)
        ]
    except Zeilenfehler:
        return None
    bekannte = [anzahl for anzahl in anzahlen if anzahl is not None]
    return sum(bekannte) if bekannte else None


def dollar(wert: Any) -> float | None:
    try:
        return None if wert is None else felder.dollar("kosten", wert)
    except Zeilenfehler:
        return None


def geschaetzte_kosten(wert: Any) -> float | None:
    """Tools that reckon a cost write 0 where they have no price."""
    return dollar(wert) or None


def letzter_stand(staende: Iterable[Any]) -> dict[str, Any]:
    """A stream's counts are running totals, and one that an event leaves out keeps its value."""
    zahlen: dict[str, Any] = {}
    for stand in staende:
        if isinstance(stand, dict):
            zahlen = zahlen | {n: w for n, w in stand.items() if w is not None} if zahlen else stand
    return zahlen


def genannte_kosten(zahlen: dict[str, Any]) -> float | None:
    """What OpenRouter and xAI add to a usage object, whichever interface they speak."""
    ticks = zahlen.get("cost_in_usd_ticks")
    if ticks is not None and isinstance(ticks, int | float) and 0 <= ticks < 1e18:
        return ticks / _TICKS_JE_DOLLAR
    if not zahlen.get("is_byok"):
        return dollar(zahlen["cost"]) if "cost" in zahlen else None
    # With the user's own key at the provider, `cost` is only the router's fee.
    anbieter = dollar(als_objekt(zahlen.get("cost_details")).get("upstream_inference_cost"))
    return None if anbieter is None else anbieter + (dollar(zahlen.get("cost")) or 0)


def verbrauch_aus(
    ein: int | None,
    aus: int | None,
    *,
    cache: int | None = None,
    geschrieben: int | None = None,
    denken: int | None = None,
    gesamt: int | None = None,
    kosten: float | None = None,
) -> Verbrauch:
    """For counts that should include the cache and the reasoning, and on some servers do not.

    Those give themselves away by a larger total, or by a part that exceeds its whole.
    """
    im_cache, am_limit = (cache or 0) + (geschrieben or 0), None
    rest = gesamt - ein - aus if gesamt and ein is not None and aus is not None else None
    if ein is not None and im_cache and (im_cache > ein or im_cache == rest != denken):
        ein, rest = ein + im_cache, rest and rest - im_cache
    if rest is None and aus is not None and denken and denken > aus:
        rest = denken
    if ein and aus is not None and rest and rest > 0:
        # Some of these servers hold the reasoning against the limit, and some do not.
        aus, denken, am_limit = aus + rest, denken or rest, (aus, aus + rest)
    return Verbrauch(ein, aus, cache, geschrieben, denken, kosten, am_limit)


def _glaubhaft(anzahl: int | None) -> int | None:
    return anzahl if anzahl is not None and 0 <= anzahl <= felder.MAX_GANZZAHL else None


def ohne_ungezaehltes(verbrauch: Verbrauch) -> Verbrauch:
    """Servers and logs write 0 or -1 for what they have not counted. No request is empty."""
    gemeldet = (
        verbrauch.tokens_ein,
        verbrauch.tokens_aus,
        verbrauch.tokens_cache,
        verbrauch.tokens_cache_schreiben,
        verbrauch.tokens_denken,
    )
    ein, aus, cache, geschrieben, denken = map(_glaubhaft, gemeldet)
    if ein is not None and (im_cache := (cache or 0) + (geschrieben or 0)) > ein:
        ein = _glaubhaft(ein + im_cache)  # it was counted beside the input
    if ein == 0:
        ein, aus, cache, geschrieben, denken = None, aus or None, None, None, denken or None
    if (ein, aus, cache, geschrieben, denken) == gemeldet:
        return verbrauch
    rest = verbrauch.kosten, verbrauch.am_limit, verbrauch.berechnet
    return Verbrauch(ein, aus, cache, geschrieben, denken, *rest)
