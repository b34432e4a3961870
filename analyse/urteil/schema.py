"""Whether a call's arguments fit its tool's JSON Schema."""

from collections.abc import Callable
from functools import lru_cache
from typing import Any

import jsonschema_rs

from analyse.begriffe import Aufruf
from analyse.jsonwerte import lade
from analyse.protokoll.werkzeuge import Werkzeuge

_TYPEN = {"STRING", "NUMBER", "INTEGER", "BOOLEAN", "ARRAY", "OBJECT", "NULL"}


def _als_json_schema(schema: Any) -> Any:
    """Gemini writes types in capitals and marks nullable ones as OpenAPI does."""
    if isinstance(schema, list):
        return [_als_json_schema(teil) for teil in schema]
    if not isinstance(schema, dict):
        return schema
    neu = {name: _als_json_schema(wert) for name, wert in schema.items()}
    if isinstance(typ := neu.get("type"), str) and typ.upper() in _TYPEN:
        neu["type"] = [typ.lower(), "null"] if neu.get("nullable") is True else typ.lower()
    return neu


@lru_cache(maxsize=512)
def _pruefer(schematext: bytes) -> Callable[[Any], bool] | str:
    """The check, or why there is none: the schema is invalid or refers to the outside."""
    try:
        schema = _als_json_schema(lade(schematext))
        return jsonschema_rs.validator_for(schema, offline=True).is_valid
    except (ValueError, jsonschema_rs.ReferencingError) as fehler:
        return str(fehler).partition("\n")[0][:120]


def verletzt_schema(aufruf: Aufruf, werkzeuge: Werkzeuge) -> bool:
    pruefer = _pruefer(werkzeuge.schematexte[aufruf.name])
    try:
        return callable(pruefer) and not pruefer(aufruf.arguments)
    except ValueError:
        return False


def schemafehler(aufrufe: tuple[Aufruf, ...], werkzeuge: Werkzeuge | None) -> list[str]:
    texte = werkzeuge.schematexte if werkzeuge else {}
    return [
        f"the schema of {aufruf.name} is unusable, so its calls are not checked against it: {grund}"
        for aufruf in aufrufe
        if aufruf.name in texte and isinstance(grund := _pruefer(texte[aufruf.name]), str)
    ]


def fehlt_pflichtargument(aufruf: Aufruf, werkzeuge: Werkzeuge | None) -> bool:
    pflicht = werkzeuge.schema(aufruf.name).get("required") if werkzeuge else None
    return isinstance(pflicht, list) and any(str(n) not in aufruf.arguments for n in pflicht)
