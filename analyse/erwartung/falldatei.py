"""Case files: questions and what is expected of their answers."""

from difflib import get_close_matches
from itertools import pairwise
from typing import Any

from msgspec import Struct

from analyse.erwartung.matcher import matcher_in
from analyse.erwartung.soll import Erwartet, lies_soll
from analyse.fehler import Eingabefehler, Zeilenfehler
from analyse.jsonwerte import als_text
from analyse.protokoll import felder
from analyse.protokoll.quelle import saetze
from analyse.protokoll.werkzeuge import Werkzeuge

_ZUGFELDER = ("frage", "soll", "reihenfolge", "ergebnisse")
_FALLFELDER = ("id", "fall", "stufe", "zuege", *_ZUGFELDER)
_MAX_MELDUNGEN = 20


class Zug(Struct, frozen=True):
    frage: str | None
    soll: Any
    reihenfolge: bool | None
    ergebnisse: list[str] | None


class Fall(Struct, frozen=True):
    id: str
    stufe: str | None
    zuege: list[Zug]


def _pruefe_gegen(erwartet: Erwartet, werkzeuge: Werkzeuge) -> None:
    art, angabe = matcher_in(erwartet.name)
    namen = angabe if art == "$eins_von" else [erwartet.name]
    for name in (name for name in namen if isinstance(name, str)):
        if name not in werkzeuge.funktionen:
            raise Zeilenfehler(f"`soll` names the unknown tool {name}")
    schema = werkzeuge.schema(erwartet.name) if not art else {"additionalProperties": True}
    offen = ("additionalProperties", "patternProperties", "$ref", "allOf", "anyOf", "oneOf")
    if matcher_in(erwartet.arguments)[0] or any(
        schema.get(wort, False) is not False for wort in offen
    ):
        return
    bekannt = schema.get("properties")
    for name in erwartet.arguments:
        if isinstance(bekannt, dict) and name not in bekannt:
            raise Zeilenfehler(f"`soll` gives {erwartet.name} the unknown argument {name}")


def _ergebnisse(wert: Any) -> list[str] | None:
    if wert is None:
        return None
    liste = wert if isinstance(wert, list) else [wert]
    return [teil if isinstance(teil, str) else als_text(teil) for teil in liste]


def _zug(satz: dict[str, Any], werkzeuge: Werkzeuge | None, reihenfolge: Any = None) -> Zug:
    if "soll" not in satz and (fast := get_close_matches("soll", satz, 1, 0.75)):
        raise Zeilenfehler(f"there is no `soll`; is `{fast[0]}` meant to be one?")
    wert = felder.struktur("soll", satz.get("soll"))
    soll = lies_soll(wert)
    if soll and werkzeuge:
        for erwartet in (e for variante in soll for e in variante.aufrufe or ()):
            _pruefe_gegen(erwartet, werkzeuge)
    return Zug(
        felder.text("frage", satz.get("frage")),
        wert,
        felder.wahrheit("reihenfolge", satz.get("reihenfolge", reihenfolge)),
        _ergebnisse(satz.get("ergebnisse")),
    )


def _zuege(satz: dict[str, Any], werkzeuge: Werkzeuge | None) -> list[Zug]:
    if (zuege := felder.struktur("zuege", satz.get("zuege"))) is None:
        return [_zug(satz, werkzeuge)]
    if not (isinstance(zuege, list) and zuege):
        raise Zeilenfehler("`zuege` must be a list of steps")
    if satz.get("frage") or satz.get("soll") is not None:
        raise Zeilenfehler("a dialogue has `frage` and `soll` in its `zuege`, not beside them")
    schritte = (felder.mit_bekannten_namen(zug, _ZUGFELDER) for zug in zuege)
    return [_zug(schritt, werkzeuge, satz.get("reihenfolge")) for schritt in schritte]


def _pruefe_sendbar(zuege: list[Zug], mit_server: bool) -> None:
    if not (zuege[0].frage or "").strip():
        raise Zeilenfehler("the case has no `frage`")
    for nummer, (davor, zug) in enumerate(pairwise(zuege), 1):
        if zug.frage is None and davor.soll == []:
            raise Zeilenfehler(f"step {nummer} has no `frage`, and no call comes before it")
        if zug.frage is None and davor.ergebnisse is None and not mit_server:
            raise Zeilenfehler(
                f"step {nummer} goes on from tool results: pass --mcp, or give `ergebnisse`"
            )


def _fall(wert: Any, werkzeuge: Werkzeuge | None) -> Fall:
    satz = felder.mit_bekannten_namen(wert, _FALLFELDER)
    if not (kennung := felder.text("id", satz.get("id", satz.get("fall")))):
        raise Zeilenfehler("not a case: it has no `id`")
    return Fall(kennung, felder.text("stufe", satz.get("stufe")), _zuege(satz, werkzeuge))


def lies_faelle(
    datei: str,
    werkzeuge: Werkzeuge | None = None,
    zum_senden: bool = False,
    mit_server: bool = False,
) -> list[Fall]:
    """All cases, or one error that lists every faulty line."""
    faelle, meldungen = [], []
    zeile_von: dict[str, int] = {}
    for nummer, satz in saetze(datei):
        try:
            fall = _fall(satz, werkzeuge)
            if fall.id in zeile_von:
                raise Zeilenfehler(f"duplicate id {fall.id}, first on line {zeile_von[fall.id]}")
            zeile_von[fall.id] = nummer
            if zum_senden:
                _pruefe_sendbar(fall.zuege, mit_server)
            faelle.append(fall)
        except Zeilenfehler as fehler:
            meldungen.append(f"{datei}, line {nummer}: {fehler}")
    if len(meldungen) > _MAX_MELDUNGEN:
        meldungen[_MAX_MELDUNGEN:] = [f"and {len(meldungen) - _MAX_MELDUNGEN} more"]
    if meldungen:
        raise Eingabefehler("\n".join(meldungen))
    return faelle
