"""Whether a call's arguments fit its tool's JSON Schema."""

import re
from functools import lru_cache
from typing import Any, NoReturn

import jsonschema_rs
from msgspec import Struct

from analyse.begriffe import Aufruf, Lesung
from analyse.jsonwerte import lade, sauberes_json
from analyse.protokoll.werkzeuge import Werkzeuge

_TYPEN = {"STRING", "NUMBER", "INTEGER", "BOOLEAN", "ARRAY", "OBJECT", "NULL"}
_ANZAHLEN = {"minItems", "maxItems", "minLength", "maxLength", "minProperties", "maxProperties"}
_ZAHL = re.compile(r"-?(?:0|[1-9][0-9]{,18})(?:\.[0-9]+)?")


def _als_zahl(wert: Any) -> Any:
    return lade(wert) if isinstance(wert, str) and _ZAHL.fullmatch(wert) else wert


def _als_json_schema(schema: Any) -> Any:
    """Gemini writes types in capitals, numbers as text, and `nullable` as OpenAPI does."""
    if isinstance(schema, list):
        return [_als_json_schema(teil) for teil in schema]
    if not isinstance(schema, dict):
        return schema
    neu = {n: _als_zahl(w) if n in _ANZAHLEN else _als_json_schema(w) for n, w in schema.items()}
    if isinstance(typ := neu.get("type"), str) and typ.upper() in _TYPEN:
        neu["type"] = typ.lower()
    if neu.get("type") in ("integer", "number") and isinstance(neu.get("enum"), list):
        neu["enum"] = list(map(_als_zahl, neu["enum"]))
    if neu.get("nullable") is True:
        neu |= {"type": [neu["type"]]} if isinstance(typ, str) else {}
        for feld, null in (("type", "null"), ("enum", None), ("anyOf", {"type": "null"})):
            if isinstance(neu.get(feld), list) and null not in neu[feld]:
                neu[feld] = [*neu[feld], null]
    return neu


def _hole_nichts(_adresse: str) -> NoReturn:
    raise LookupError("nothing is fetched")


@lru_cache(maxsize=512)
def _pruefer(schematext: bytes) -> jsonschema_rs.Validator | str:
    """The check, or why there is none: the schema is invalid or refers to the outside."""
    try:
        schema = _als_json_schema(lade(schematext))
        return jsonschema_rs.validator_for(schema, retriever=_hole_nichts)
    except (ValueError, jsonschema_rs.ReferencingError) as fehler:
        return str(fehler).partition("\n")[0][:120]


def verletzt_schema(aufruf: Aufruf, werkzeuge: Werkzeuge) -> bool:
    pruefer = _pruefer(werkzeuge.schematexte[aufruf.name])
    try:
        return not (isinstance(pruefer, str) or pruefer.is_valid(aufruf.arguments))
    except ValueError:
        return False


class Verstoss(Struct, frozen=True):
    """`regel` is the schema's keyword, and `fehlt` the required key where that is the fault."""

    ort: tuple[str | int, ...]
    regel: str
    fehlt: str | None
    meldung: str


def verstoesse(aufruf: Aufruf, werkzeuge: Werkzeuge) -> list[Verstoss]:
    pruefer = _pruefer(werkzeuge.schematexte[aufruf.name])
    if isinstance(pruefer, str) or not verletzt_schema(aufruf, werkzeuge):
        return []
    argumente = lade(sauberes_json(aufruf.arguments))
    return [
        Verstoss(tuple(f.instance_path), f.kind.name, f.kind.as_dict().get("property"), f.message)
        for f in pruefer.iter_errors(argumente)
    ]


def angebot_fuer(lesung: Lesung, nummer: int, werkzeuge: Werkzeuge) -> Werkzeuge:
    """The tools that this call chose from."""
    raeume = lesung.namensraeume
    return werkzeuge.im_namensraum(raeume.get(nummer)) if raeume else werkzeuge


def schemafehler(lesung: Lesung, werkzeuge: Werkzeuge | None) -> list[str]:
    fehler = []
    for nummer, aufruf in enumerate(lesung.aufrufe):
        text = werkzeuge and angebot_fuer(lesung, nummer, werkzeuge).schematexte.get(aufruf.name)
        if text and isinstance(grund := _pruefer(text), str):
            fehler.append(
                f"the schema of {aufruf.name} is unusable, so its calls are not checked against "
                f"it: {grund}"
            )
    return fehler


def letztem_fehlt_pflichtargument(lesung: Lesung, werkzeuge: Werkzeuge | None) -> bool:
    aufruf = lesung.aufrufe[-1]
    angebot = werkzeuge and angebot_fuer(lesung, len(lesung.aufrufe) - 1, werkzeuge)
    pflicht = angebot.schema(aufruf.name).get("required") if angebot else None
    return isinstance(pflicht, list) and any(str(n) not in aufruf.arguments for n in pflicht)
