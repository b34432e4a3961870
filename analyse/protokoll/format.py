"""Format 1: a line's fields as they stand in a file, each with the way to read it leniently.

Only readers and writers of files see these. Everything else works on a `Zeile`.
"""

from collections.abc import Callable, Mapping
from datetime import UTC, datetime
from typing import Annotated, Any, get_type_hints

import msgspec
from msgspec import UNSET, Meta, Raw, Struct, UnsetType

from analyse.fehler import Eingabefehler, Zeilenfehler
from analyse.grenzen import MAX_ZEILE, ZU_TIEF
from analyse.jsonwerte import als_text, lade, schreibe, zerlege
from analyse.protokoll import felder
from analyse.protokoll.satz import lade_satz

FORMAT = 1
NICHTS = Raw(b"null")
_NAN = Raw(b"NaN")  # as pandas writes an empty cell
# Starts the `fehler` of a whole answer whose call failed in a way that asking again would repeat.
WERKZEUGFEHLER = "tool failure: "
# The same, where the call itself was not at fault.
OHNE_WERKZEUGE = "no tool results: "
# An unreadable one costs only itself. Skipping its answer would change the rate.
_NEBENWERTE = {"zeit", "dauer_s", "erstes_token_s", "versuche", "modell", "inhaltstyp"}
_NEBENWERTE |= {"tokens_ein", "tokens_aus", "tokens_denken", "tokengrenze", "kosten"}
_NEBENWERTE |= {"tokens_cache", "tokens_cache_schreiben", "herkunft"}


def objekt_in(feld: Raw | bytes | str) -> dict[str, Any]:
    """The object in a JSON text, also one that is encoded twice; empty if there is none."""
    try:
        wert = lade(feld)
        wert = lade(wert) if isinstance(wert, str) else wert
    except ValueError:
        return {}
    return wert if isinstance(wert, dict) else {}


def als_roh(wert: Any) -> Raw:
    return wert if isinstance(wert, Raw) else Raw(schreibe(wert))


def anfragefelder(anfrage: Any) -> dict[str, Raw]:
    """A request's fields, undecoded. Anything but an object, or its JSON text, has none."""
    werte = anfrage if isinstance(anfrage, dict) else objekt_in(als_roh(anfrage))
    return {name: als_roh(wert) for name, wert in werte.items()}


def _fehlertext(_name: str, wert: Any) -> str | None:
    if not wert or felder.ist_nan(wert):
        return None
    return wert if isinstance(wert, str) else als_text(wert)


def _koerper(name: str, wert: Any) -> Any:
    return wert if isinstance(wert, list | dict) else felder.text(name, wert)


def _objekt(name: str, wert: Any) -> dict[str, Any] | None:
    if isinstance(wert := felder.struktur(name, wert), list):
        raise Zeilenfehler(f"`{name}` must be a JSON object")
    return wert or None


def _ohne_dekodieren(name: str, wert: Any) -> Any:
    wert = None if wert == _NAN else wert
    return anfragefelder(wert) if name == "anfrage" else als_roh(wert)


_MAX = felder.MAX_GANZZAHL
Text = Annotated[str | None, felder.text]
Ganzzahl = Annotated[Annotated[int, Meta(ge=-_MAX, le=_MAX)] | None, felder.ganzzahl]
Sekunden = Annotated[Annotated[float, Meta(ge=0, le=_MAX)] | None, felder.sekunden]
Dollar = Annotated[Annotated[float, Meta(ge=0, le=_MAX)] | None, felder.dollar]
Wahrheit = Annotated[bool | None, felder.wahrheit]
Struktur = Annotated[list[Any] | dict[str, Any] | None, felder.struktur]
Beliebig = Annotated[Any, felder.wert_oder_text]
Roh = Annotated[Raw, _ohne_dekodieren]


class Zeilenfelder(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """An unknown field may be a known one in another letter case, so it takes the lenient way."""

    format: Annotated[Annotated[int, Meta(le=FORMAT)] | None, felder.ganzzahl] = None
    tag: Text = None
    lauf: Roh = NICHTS
    fall: Annotated[str, felder.text] = ""
    stufe: Text = None
    runde: Ganzzahl = None
    zug: Ganzzahl = None
    angegeben: Struktur = None
    umfeld: Annotated[dict[str, Any] | None, _objekt] = None
    unter: Annotated[dict[str, Any] | None, _objekt] = None
    nebenanfrage: Wahrheit = None
    unklar: Wahrheit = None
    gefragt: Ganzzahl = None
    zuege_soll: Ganzzahl = None
    fragen_soll: Ganzzahl = None
    soll: Struktur = None
    reihenfolge: Wahrheit = None
    soll_gesamt: Struktur = None
    referenz: Wahrheit = None
    verboten: Beliebig = None
    worte: Beliebig = None
    worte_gesamt: Beliebig = None
    max_zuege: Ganzzahl = None
    herkunft: Text = None
    fortgang: Text = None
    abgezweigt: Wahrheit = None
    geliehen: Wahrheit = None
    aufgelegt: Wahrheit = None
    verloren: Wahrheit = None
    zeit: Text = None
    dauer_s: Sekunden = None
    erstes_token_s: Sekunden = None
    versuche: Ganzzahl = None
    pfad: Text = None
    abfrage: Text = None
    anfrage: Annotated[dict[str, Raw] | None, _ohne_dekodieren] = None
    alte_fragen: Ganzzahl = None
    nachgebaut: Text = None
    ohne_inhalt: Wahrheit = None
    auftakt: Text = None
    frage: Text = None
    aufgabe: Text = None
    vorlagen: Roh = NICHTS
    werkzeuge: Roh = NICHTS
    nativ: Wahrheit = None
    tokengrenze: Ganzzahl = None
    status: Ganzzahl = None
    inhaltstyp: Text = None
    fehler: Annotated[str | None, _fehlertext] = None
    antwort: Annotated[str | list[Any] | dict[str, Any] | None, _koerper] = None
    roh_inhalt: Text = None
    finish_reason: Text = None
    aufrufe: Struktur = None
    anbieteraufrufe: Struktur = None
    denken: Text = None
    modell: Text = None
    tokens_ein: Ganzzahl = None
    tokens_aus: Ganzzahl = None
    tokens_cache: Ganzzahl = None
    tokens_cache_schreiben: Ganzzahl = None
    tokens_denken: Ganzzahl = None
    kosten: Dollar = None
    ergebnisse: Roh = NICHTS
    ergebnisfehler: Struktur = None
    abgewiesen: Text = None
    veroeffentlicht: Roh = NICHTS
    echter_befund: Text = None
    ist: Struktur = None
    form_ok: Wahrheit = None
    treffer: Roh = NICHTS
    schritte_soll: Roh = NICHTS
    schritte_ist: Roh = NICHTS
    gelungen: Wahrheit = None
    befund: Text = None
    hinweise: Roh = NICHTS
    # Our own lines have it even where it is null, which tells them from another program's.
    dialekt: Annotated[str | UnsetType | None, felder.text] = UNSET
    urspruenglich: Annotated[dict[str, Any] | None, _objekt] = None
    bewertung: Roh = NICHTS

    def werte(self) -> dict[str, Any]:
        """The fields that have a value."""
        alle = msgspec.structs.asdict(self).items()
        return {n: w for n, w in alle if not (w is None or w is NICHTS or w is UNSET)}


_WANDLER: dict[str, Callable[[str, Any], Any]] = {
    name: typ.__metadata__[-1]
    for name, typ in get_type_hints(Zeilenfelder, include_extras=True).items()
}
_strikt = msgspec.json.Decoder(Zeilenfelder).decode


def felder_aus(werte: Mapping[str, Any], verluste: list[str] | None = None) -> Zeilenfelder:
    """Takes values however they were written. Side figures that it drops go into `verluste`."""
    if (version := felder.ganzzahl("format", werte.get("format")) or 0) > FORMAT:
        raise Eingabefehler(
            f"protocol format {version} is newer than this version reads ({FORMAT}); please upgrade"
        )
    gelesen = {}
    for name, wert in werte.items():
        try:
            if name in _WANDLER and (wert is not None or name == "dialekt"):
                gelesen[name] = _WANDLER[name](name, wert)
        except Zeilenfehler as fehler:
            if verluste is None or name not in _NEBENWERTE:
                raise
            verluste.append(f"{fehler}; only that figure is left out")
    return Zeilenfelder(**gelesen)


def rohe_felder(text: bytes) -> dict[str, Raw]:
    """Every field of a line, unknown ones too, as undecoded JSON."""
    satz = lade_satz(text, zerlege)
    bekannt = isinstance(satz, dict) and satz.keys() <= _WANDLER.keys()
    return satz if bekannt else felder.mit_bekannten_namen(satz, _WANDLER)


def lies_felder(text: bytes, verluste: list[str]) -> Zeilenfelder:
    """The fields on a line of UTF-8."""
    try:
        return _strikt(text)
    except (ValueError, RecursionError):
        pass  # not as we write it
    try:
        rohe = ((name, roh) for name, roh in rohe_felder(text).items() if name in _WANDLER)
        werte = {n: roh if _WANDLER[n] is _ohne_dekodieren else lade(roh) for n, roh in rohe}
        return felder_aus(werte, verluste)
    except RecursionError:
        raise Zeilenfehler(ZU_TIEF) from None
    except ValueError as fehler:
        raise Zeilenfehler(f"not valid JSON ({fehler})"[:120]) from None


def zeilentext(werte: dict[str, Any]) -> bytes:
    """A line without its break. Past the limit, it loses what `antwort` can give again."""
    text = schreibe(werte)
    if len(text) > MAX_ZEILE and werte.get("antwort") not in (None, NICHTS):
        text = schreibe(werte := {n: wert for n, wert in werte.items() if n != "roh_inhalt"})
        if len(text) > MAX_ZEILE:
            text = schreibe(
                {n: w for n, w in werte.items() if n not in ("ist", "form_ok", "dialekt")}
            )
    return text


def fehlen_ergebnisse(fehler: str | None) -> bool:
    """Whether a line's `fehler` is a tool's, and not its request's."""
    return (fehler or "").startswith((WERKZEUGFEHLER, OHNE_WERKZEUGE))


def zeittext(sekunden: float) -> str:
    """A line's `zeit`, from seconds since 1970."""
    zeit = datetime.fromtimestamp(sekunden, UTC)
    return zeit.isoformat(timespec="milliseconds").replace("+00:00", "Z")
