"""A request in the form of Chat Completions, for logs that keep only its parts."""

import re
from collections.abc import Iterable, Sequence
from datetime import datetime
from typing import Any

from msgspec import Struct
from msgspec.structs import asdict

from analyse.begriffe import Rohaufruf, Verbrauch, Werkzeugergebnis
from analyse.importe.funde import als_gesendet
from analyse.jsonwerte import lade, schreibe
from analyse.protokoll.format import Zeilenfelder

_FELDER = frozenset(Zeilenfelder.__struct_fields__)
_NUR_FUER_LITELLM = re.compile("^(?:api|aws|vertex|azure)_|base_url|retries|drop_params|provider$")


class Werkzeuglauf(Struct, frozen=True):
    """What a tool's span says, in either convention."""

    aufruf: Any
    werkzeug: Any
    argumente: Any
    ergebnis: Any
    gescheitert: bool = False  # by its result, whatever the span's status


def aus_json(wert: Any) -> Any:
    """An attribute is JSON text, or has been given its structure already."""
    return lade(wert) if isinstance(wert, str) else wert


def json_oder_text(wert: Any) -> str:
    return wert if isinstance(wert, str) else schreibe(wert).decode()


def chataufruf(kennung: Any, name: Any, argumente: Any) -> dict[str, Any]:
    funktion = {"name": name, "arguments": json_oder_text({} if argumente is None else argumente)}
    return {"id": kennung, "type": "function", "function": funktion}


def chatergebnis(kennung: Any, inhalt: Any, gescheitert: bool) -> dict[str, Any]:
    nachricht = {"role": "tool", "tool_call_id": kennung, "content": inhalt}
    return nachricht | {"is_error": True} if gescheitert else nachricht


def aufrufliste(aufrufe: Iterable[Rohaufruf]) -> list[dict[str, Any]]:
    """As a line's `aufrufe` has them."""
    return [{"name": a.name, "arguments": a.arguments, "id": a.id} for a in aufrufe]


def ergebnisfelder(
    ergebnisse: Sequence[Werkzeugergebnis | None], mit_flaggen: bool = True
) -> dict[str, Any]:
    """A line's fields for its calls' results."""
    fehler = [ergebnis is not None and ergebnis.gescheitert for ergebnis in ergebnisse]
    unbekannte = None if mit_flaggen else [None] * len(ergebnisse) or None
    return {
        "ergebnisse": [ergebnis and ergebnis.text for ergebnis in ergebnisse] or None,
        "ergebnisfehler": fehler if any(fehler) else unbekannte,
    }


def verbrauchsfelder(verbrauch: Verbrauch) -> dict[str, Any]:
    """A line's fields for what its answer used, as far as that is known."""
    return {n: w for n, w in asdict(verbrauch).items() if w is not None and n in _FELDER}


def einstellungen_in(argumente: Any, modell: Any) -> dict[str, Any]:
    """A request's parameters, from the arguments that a harness gives LiteLLM."""
    gesendete = {n: w for n, w in (argumente or {}).items() if not _NUR_FUER_LITELLM.search(n)}
    return als_gesendet(gesendete) | ({"model": modell} if modell else {})


def summe_von(zeilen: list[dict[str, Any]], name: str) -> Any:
    return sum(zeile.get(name) or 0 for zeile in zeilen)


def verteile(zeilen: list[dict[str, Any]], name: str, rest: float) -> None:
    alle = [zeile for zeile in zeilen if not zeile.get("fehler")] or zeilen
    ziele = [zeile for zeile in alle if zeile.get(name) is None] or alle
    for nummer, zeile in enumerate(ziele):
        anteil = rest / len(ziele) if name == "kosten" else (rest + nummer) // len(ziele)
        zeile[name] = max((zeile.get(name) or 0) + anteil, 0)


def verteile_rest(zeilen: list[dict[str, Any]], gesamt: Verbrauch) -> None:
    """Spreads evenly what a conversation's total has beyond its answers' own figures."""
    for name, summe in verbrauchsfelder(gesamt).items():
        if (rest := summe - summe_von(zeilen, name)) > 1e-9:
            verteile(zeilen, name, rest)


def zeitfelder(beginn: Any, ende: Any) -> dict[str, Any]:
    """A line's fields for the time between two ISO dates. One without a zone tells no `zeit`."""
    try:
        von, bis = datetime.fromisoformat(beginn), datetime.fromisoformat(ende)
        dauer = (bis - von).total_seconds()
    except (TypeError, ValueError):
        return {}
    return {"zeit": beginn if von.tzinfo else None, "dauer_s": dauer if dauer > 0 else None}
