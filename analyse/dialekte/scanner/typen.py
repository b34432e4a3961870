"""Bare text as the value that the tool's schema asks for."""

from collections.abc import Iterator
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

Schema = dict[str, Any]


def _zweige(schema: Any, wurzel: Schema, tiefe: int = 0) -> Iterator[Schema]:
    """The schema, and all that it combines or refers to."""
    if not isinstance(schema, dict) or tiefe > _MAX_VERWEISE:
        return
    yield schema
    for wort in ("anyOf", "oneOf", "allOf"):
        for zweig in liste if isinstance(liste := schema.get(wort), list) else ():
            yield from _zweige(zweig, wurzel, tiefe + 1)
    if isinstance(verweis := schema.get("$ref"), str) and verweis.partition("/")[0] == "#":
        ziel: Any = wurzel
        for schritt in verweis.split("/")[1:]:
            ziel = ziel.get(schritt) if isinstance(ziel, dict) else None
        yield from _zweige(ziel, wurzel, tiefe + 1)


def _genannte(schema: Schema) -> set[str]:
    genannt = schema.get("type") or []
    typen = {str(typ).lower() for typ in (genannt if isinstance(genannt, list) else [genannt])}
    werte = [schema["const"]] if "const" in schema else schema.get("enum")
    if not typen and isinstance(werte, list):
        typen = {_JSON_TYPEN[type(wert)] for wert in werte}
    return typen | {"null"} if schema.get("nullable") is True else typen


def _feld_in(schema: Schema, name: str) -> Any:
    felder = schema.get("properties")
    bekannt = isinstance(felder, dict) and name in felder
    return schema["properties"][name] if bekannt else schema.get("additionalProperties")


def _element_in(schema: Schema, nummer: int) -> Any:
    erste = schema.get("prefixItems")
    return erste[nummer] if isinstance(erste, list) and nummer < len(erste) else schema.get("items")


class Typ:
    """What a tool's schema allows at one place of the arguments. `namen` are JSON's types."""

    def __init__(self, schemata: list[Any], wurzel: Schema) -> None:
        # By identity, or a schema that refers to itself twice would double at every level.
        zweige = {id(zweig): zweig for schema in schemata for zweig in _zweige(schema, wurzel)}
        self._zweige, self._wurzel = zweige.values(), wurzel
        self.namen = {name for zweig in self._zweige for name in _genannte(zweig)}

    @classmethod
    def von(cls, schema: Schema) -> "Typ":
        return cls([schema], schema)

    def feld(self, name: str) -> "Typ":
        return Typ([_feld_in(zweig, name) for zweig in self._zweige], self._wurzel)

    def element(self, nummer: int) -> "Typ":
        return Typ([_element_in(zweig, nummer) for zweig in self._zweige], self._wurzel)

    def _erlaubt(self, wert: Any) -> bool:
        name = _JSON_TYPEN[type(wert)]
        als_zahl = name == "integer" and "number" in self.namen
        return name != "string" and (name in self.namen or als_zahl)

    def lies(self, roh: str) -> Any:
        if self.namen == {"string"}:
            return roh
        wort = roh.strip()
        if "null" in self.namen and wort in ("null", "None"):
            return None
        if "boolean" in self.namen and wort in ("True", "False"):
            return wort == "True"
        try:
            wert = lade_strikt(wort)
        except ValueError:
            wie_liste = "array" in self.namen and wort.startswith(("[", "("))
            liste = python_liste(wort) if wie_liste else None
            return roh if liste is None else liste
        pruefe_tiefe(wert, 2)
        return roh if "string" in self.namen and not self._erlaubt(wert) else wert


def nach_schema(roh: str, name: str, schema: Schema, sonst: str | None = None) -> Any:
    """An argument's value. The type `sonst` stands in where the schema names none."""
    typ = Typ([_feld_in(schema, name)], schema)
    if not typ.namen:
        typ = Typ.von({"type": sonst.strip()}) if sonst else Typ.von(schema).feld(name)
    return typ.lies(roh)
