"""Bare text as the value that the tool's schema asks for."""

from typing import Any

from analyse.dialekte.scanner.python import python_liste
from analyse.grenzen import pruefe_tiefe
from analyse.jsonwerte import lade_strikt

_JSON_TYPEN = {
    str: "string",
    bool: "boolean",
    int: "integer",
    float: "number",
    list: "array",
    dict: "object",
    type(None): "null",
}
_MAX_VERWEISE = 4  # a schema may refer to itself


def _typen(schema: Any, wurzel: dict[str, Any], tiefe: int = 0) -> set[str]:
    if not isinstance(schema, dict) or tiefe > _MAX_VERWEISE:
        return set()
    genannt = schema.get("type") or []
    typen = {str(typ).lower() for typ in (genannt if isinstance(genannt, list) else [genannt])}
    werte = [schema["const"]] if "const" in schema else schema.get("enum")
    if not typen and isinstance(werte, list):
        typen = {_JSON_TYPEN[type(wert)] for wert in werte}
    if schema.get("nullable") is True:
        typen.add("null")
    for zweig in _zweige(schema, wurzel):
        typen |= _typen(zweig, wurzel, tiefe + 1)
    return typen


def _zweige(schema: dict[str, Any], wurzel: dict[str, Any]) -> list[Any]:
    listen = (schema.get(wort) for wort in ("anyOf", "oneOf", "allOf"))
    zweige = [zweig for liste in listen if isinstance(liste, list) for zweig in liste]
    if isinstance(verweis := schema.get("$ref"), str) and verweis.startswith("#/"):
        ziel: Any = wurzel
        for schritt in verweis[2:].split("/"):
            ziel = ziel.get(schritt) if isinstance(ziel, dict) else None
        zweige.append(ziel)
    return zweige


def _passt(wert: Any, typen: set[str]) -> bool:
    typ = _JSON_TYPEN[type(wert)]
    return typ != "string" and (typ in typen or (typ == "integer" and "number" in typen))


def nach_schema(roh: str, name: str, schema: dict[str, Any]) -> Any:
    felder = schema.get("properties")
    typen = _typen(felder.get(name), schema) if isinstance(felder, dict) else set()
    if typen == {"string"}:
        return roh
    wort = roh.strip()
    if "null" in typen and wort in ("null", "None"):
        return None
    if "boolean" in typen and wort in ("True", "False"):
        return wort == "True"
    try:
        wert = lade_strikt(wort)
    except ValueError:
        liste = python_liste(wort) if "array" in typen and wort.startswith(("[", "(")) else None
        return roh if liste is None else liste
    pruefe_tiefe(wert, 2)
    return roh if "string" in typen and not _passt(wert, typen) else wert
