"""One protocol line: its fields, and reading them from format 1 or a foreign writer."""

import json
from collections.abc import Callable
from typing import Annotated, Any

import msgspec
from msgspec import UNSET, Meta, Raw, Struct, UnsetType

from analyse.fehler import Eingabefehler, Zeilenfehler
from analyse.grenzen import ZU_TIEF
from analyse.jsonwerte import als_text, lade, sauberes_json
from analyse.protokoll import felder
from analyse.protokoll.quelle import lade_satz

FORMAT = 1
NICHTS = Raw(b"null")

Ganzzahl = Annotated[int, Meta(ge=-felder.MAX_GANZZAHL, le=felder.MAX_GANZZAHL)]
Sekunden = Annotated[float, Meta(ge=0, le=felder.MAX_GANZZAHL)]
Struktur = list[Any] | dict[str, Any] | None


class Zeile(Struct, frozen=True, forbid_unknown_fields=True):
    """Large or rarely needed fields stay undecoded.

    An unknown field may be a known one in another letter case, so it sends the line through
    `_angeglichen` instead of being ignored.
    """

    fall: Annotated[str, Meta(min_length=1)]
    format: Annotated[int, Meta(le=FORMAT)] | None = None
    tag: str | None = None
    stufe: str | None = None
    runde: Ganzzahl = 0
    zug: Ganzzahl = 0
    zuege_soll: Ganzzahl | None = None
    lauf: Raw = NICHTS
    auftakt: str | None = None
    frage: str | None = None
    modell: str | None = None
    soll: Struktur = None
    reihenfolge: bool = False
    pfad: str | None = None
    anfrage: dict[str, Raw] | None = None
    status: Ganzzahl | None = None
    inhaltstyp: str | None = None
    antwort: str | Struktur = None
    werkzeuge: Raw = NICHTS
    tokengrenze: Ganzzahl | None = None
    aufrufe: Struktur = None
    denken: str | None = None
    tokens_ein: Ganzzahl | None = None
    tokens_aus: Ganzzahl | None = None
    ergebnisse: Raw = NICHTS
    zeit: str | None = None
    dauer_s: Sekunden | None = None
    erstes_token_s: Sekunden | None = None
    versuche: Ganzzahl | None = None
    fehler: str | None = None
    roh_inhalt: str | None = None
    finish_reason: str | None = None
    ist: Struktur = None
    form_ok: bool | None = None
    treffer: Raw = NICHTS
    schritte_soll: Raw = NICHTS
    schritte_ist: Raw = NICHTS
    gelungen: bool | None = None
    befund: str | None = None
    hinweise: Raw = NICHTS
    dialekt: str | UnsetType | None = UNSET
    urspruenglich: dict[str, Any] | None = None
    bewertung: Raw = NICHTS
    veroeffentlicht: Raw = NICHTS


def _roh(_name: str, wert: Any) -> Raw:
    return wert if isinstance(wert, Raw) else Raw(sauberes_json(wert))


def _fehlertext(_name: str, wert: Any) -> str | None:
    if not wert or felder.ist_nan(wert):
        return None
    return wert if isinstance(wert, str) else als_text(wert)


def _koerper(name: str, wert: Any) -> Any:
    return wert if isinstance(wert, list | dict) else felder.text(name, wert)


def _objekt(name: str, wert: Any) -> dict[str, Any] | None:
    if isinstance(wert := felder.struktur(name, wert), list):
        raise Zeilenfehler(f"`{name}` must be a JSON object")
    return dict(wert) if wert else None


_WANDLER: dict[str, Callable[[str, Any], Any]] = {
    name: wandler
    for wandler, namen in (
        (felder.text, "fall tag stufe frage pfad inhaltstyp denken zeit roh_inhalt"),
        (felder.text, "auftakt modell finish_reason befund dialekt"),
        (felder.ganzzahl, "format runde zug zuege_soll status versuche"),
        (felder.ganzzahl, "tokengrenze tokens_ein tokens_aus"),
        (felder.sekunden, "dauer_s erstes_token_s"),
        (felder.wahrheit, "reihenfolge form_ok gelungen"),
        (felder.struktur, "soll aufrufe ist"),
        (_koerper, "antwort"),
        (_fehlertext, "fehler"),
        (_objekt, "urspruenglich"),
        (lambda _, wert: anfragefelder(wert), "anfrage"),
        (_roh, "lauf werkzeuge ergebnisse hinweise bewertung veroeffentlicht"),
        (_roh, "treffer schritte_soll schritte_ist"),
    )
    for name in namen.split()
}
_ROHE_FELDER = {name for name, wandler in _WANDLER.items() if wandler is _roh} | {"anfrage"}
_strikt = msgspec.json.Decoder(Zeile).decode
_flach = msgspec.json.Decoder(dict[str, Raw]).decode
_UNPASSEND = (msgspec.DecodeError, UnicodeError, RecursionError)


def rohe_felder(text: bytes) -> dict[str, Raw]:
    """Every field of a line, unknown ones too, as undecoded JSON."""
    try:
        satz: dict[str, Any] = _flach(text)
    except _UNPASSEND:
        werte = felder.mit_bekannten_namen(lade_satz(text), _WANDLER)
        return {name: Raw(json.dumps(wert).encode()) for name, wert in werte.items()}
    return satz if satz.keys() <= _WANDLER.keys() else felder.mit_bekannten_namen(satz, _WANDLER)


def _angeglichen(text: bytes) -> Zeile:
    try:
        satz, roh = _flach(text), True
    except _UNPASSEND:
        satz, roh = lade_satz(text), False
    werte = felder.mit_bekannten_namen(satz, _WANDLER)
    if roh:
        werte = {n: w if n in _ROHE_FELDER else lade(w) for n, w in werte.items() if n in _WANDLER}
    return zeile_aus(werte)


def zeile_aus(satz: dict[str, Any]) -> Zeile:
    """The line with these decoded fields."""
    if (version := felder.ganzzahl("format", satz.get("format")) or 0) > FORMAT:
        raise Eingabefehler(
            f"protocol format {version} is newer than this version reads ({FORMAT}); please upgrade"
        )
    werte = {name: _WANDLER[name](name, wert) for name, wert in satz.items() if name in _WANDLER}
    if not werte.get("fall"):
        raise Zeilenfehler("not a protocol line: it has no `fall`")
    return Zeile(**{n: wert for n, wert in werte.items() if wert is not None or n == "dialekt"})


def lies_zeile(text: bytes) -> Zeile:
    """The line in a text of UTF-8."""
    try:
        return _strikt(text)
    except _UNPASSEND:
        pass
    try:
        return _angeglichen(text)
    except RecursionError:
        raise Zeilenfehler(ZU_TIEF) from None
    except ValueError as fehler:
        raise Zeilenfehler(f"not valid JSON ({fehler})"[:120]) from None


def anfragefelder(anfrage: Any) -> dict[str, Raw]:
    """A request's fields, undecoded. Anything but an object, or its JSON text, has none."""
    roh = _roh("anfrage", anfrage)
    try:
        return _flach(roh)
    except _UNPASSEND:
        return _flach(sauberes_json(objekt_in(roh)))


def objekt_in(feld: Raw | bytes) -> dict[str, Any]:
    """The object in an undecoded field; empty if it holds anything else."""
    try:
        wert = lade(feld)
        wert = lade(wert) if isinstance(wert, str) else wert
    except ValueError:
        return {}
    return wert if isinstance(wert, dict) else {}
