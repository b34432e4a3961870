"""BFCL's functions as JSON Schema, and its possible answers as `soll`."""

import re
from typing import Any

_TYPEN = {"dict": "object", "float": "number", "tuple": "array", "any": "string"}
_WEGLASSBAR = ""
_ZAEHLER = re.compile(r"[_ ]\d+$")


def als_json_schema(schema: Any) -> Any:
    if not isinstance(schema, dict):
        return schema
    neu = dict(schema)
    if isinstance(typ := schema.get("type"), str):
        neu["type"] = _TYPEN.get(typ, typ)
    if isinstance(felder := schema.get("properties"), dict):
        neu["properties"] = {name: als_json_schema(feld) for name, feld in felder.items()}
    if "items" in schema:
        neu["items"] = als_json_schema(schema["items"])
    return neu


def _suchmuster(wert: Any) -> Any:
    return {"$woertlich": wert} if isinstance(wert, dict | list) and wert else wert


def _lies_locker(wert: Any) -> Any:
    return {"$bfcl_text": wert} if isinstance(wert, str) else _suchmuster(wert)


def _eins_von(werte: list[Any], weglassbar: bool) -> Any:
    wahl = werte[0] if len(werte) == 1 else {"$eins_von": werte}
    return {"$optional": wahl} if weglassbar else wahl


def _objekt(erlaubt: dict[str, Any]) -> dict[str, Any]:
    def feld(werte: Any) -> Any:
        if isinstance(werte, dict):
            return _objekt(werte)
        werte = werte if isinstance(werte, list) else [werte]
        return _eins_von([_lies_locker(wert) for wert in werte], _WEGLASSBAR in werte)

    return {name: feld(werte) for name, werte in erlaubt.items()}


def _wert(wert: Any, typ: str | None) -> Any:
    """A value of another type than the schema's, such as a variable's name, must be exact."""
    if typ == "object" and isinstance(wert, dict):
        return _objekt(wert)
    if typ == "array" and isinstance(wert, list):
        return [_objekt(teil) if isinstance(teil, dict) else _lies_locker(teil) for teil in wert]
    return _lies_locker(wert) if typ == "string" else _suchmuster(wert)


def _argument(erlaubt: list[Any], typ: str | None, pflicht: bool) -> Any:
    werte = [_wert(wert, typ) for wert in erlaubt if wert != _WEGLASSBAR or typ == "string"]
    weglassbar = _WEGLASSBAR in erlaubt
    if weglassbar and typ == "array" and [] not in werte:
        werte.append([])
    return _eins_von(werte, weglassbar and not pflicht)


def _funktion_fuer(schluessel: str, funktionen: dict[str, Any]) -> str:
    """v1 numbers repeated calls, and with one function offered the key does not matter."""
    for name in (schluessel, _ZAEHLER.sub("", schluessel)):
        if name in funktionen:
            return name
    if len(funktionen) == 1:
        return next(iter(funktionen))
    return next((name for name in funktionen if name in schluessel), schluessel)


def soll_aus(antworten: Any, funktionen: dict[str, Any]) -> list[dict[str, Any]]:
    """`funktionen` maps each offered name to its JSON Schema."""
    soll = []
    for aufrufe in antworten if isinstance(antworten, list) else [antworten]:
        for schluessel, erlaubt in aufrufe.items():
            # One answer of v1 has a parameter at the level of the calls.
            if isinstance(erlaubt, list):
                continue
            name = _funktion_fuer(schluessel, funktionen)
            schema = funktionen.get(name) or {}
            felder, pflicht = schema.get("properties") or {}, schema.get("required") or []
            argumente = {
                feld: _argument(
                    werte if isinstance(werte, list) else [werte],
                    felder.get(feld, {}).get("type"),
                    feld in pflicht,
                )
                for feld, werte in erlaubt.items()
            }
            soll.append({"name": name, "arguments": argumente})
    return soll
