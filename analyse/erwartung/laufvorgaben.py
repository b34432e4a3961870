"""`[lauf]` in a project's file: defaults for `aufnahme lauf`, by the names of its options.

The file is shared, and may come with somebody else's repository. So it holds no key, and can
neither start a program nor have any secret but a model's key sent.
"""

import os
import re
from collections.abc import Collection
from difflib import get_close_matches
from pathlib import Path
from typing import Annotated, Any

from msgspec import Meta, Struct, ValidationError, convert, to_builtins

from analyse.begriffe import Sendeart
from analyse.fehler import Eingabefehler
from analyse.geheimnisse import geheime_um, nach_form
from analyse.grenzen import MAX_PARALLEL
from analyse.jsonwerte import als_text


class _Art(Struct, frozen=True):
    typ: Any
    in_worten: str


_Text = Annotated[str, Meta(min_length=1)]
_ANZAHL = _Art(Annotated[int, Meta(ge=1)], "a whole number, 1 or more")
_DATEI = _Art(_Text, "a file's name in quotes")
_SCHALTER = _Art(bool, "true or false")
_ARTEN = {
    "url": _Art(
        Annotated[str, Meta(pattern="(?i)^https?://")], "a URL that begins with http:// or https://"
    ),
    "schluessel_variable": _Art(
        Annotated[str, Meta(pattern=r"^[A-Z][A-Z0-9_]*_API_KEY\Z")],
        "the name of a variable that ends in _API_KEY; pass any other as --schluessel-variable",
    ),
    "schnittstelle": _Art(Sendeart, f"one of {', '.join(Sendeart)}"),
    "modell": _Art(
        Annotated[list[_Text], Meta(min_length=1)], "a name in quotes, or a list of them"
    ),
    **dict.fromkeys(("faelle", "werkzeuge", "auftakt"), _DATEI),
    **dict.fromkeys(("runden", "max_tokens", "max_completion_tokens", "versuche"), _ANZAHL),
    **dict.fromkeys(("strom", "werkzeuge_im_prompt"), _SCHALTER),
    "temperatur": _Art(float, "a number"),
    "seed": _Art(int, "a whole number"),
    "parallel": _Art(
        Annotated[int, Meta(ge=1, le=MAX_PARALLEL)], f"a whole number from 1 to {MAX_PARALLEL}"
    ),
    "aufwaermen": _Art(Annotated[int, Meta(ge=0)], "a whole number, 0 or more"),
    "timeout": _Art(Annotated[float, Meta(gt=0)], "a number of seconds"),
    "extra": _Art(dict[str, Any], "a table of the request's fields"),
}
LAUFSCHLUESSEL = tuple(_ARTEN)
_KEIN_SCHLUESSEL = "a file never holds a key; put it into a variable"


def unbekannter_schluessel(name: str, bekannte: Collection[str]) -> str:
    rat = (f"is `{fast}` meant?" for fast in get_close_matches(name.lower(), bekannte, 1))
    return f"unknown key `{name}`; {next(rat, 'the keys are ' + ', '.join(bekannte))}"


def _pruefe_name(name: str, obere: Collection[str]) -> None:
    if name in _ARTEN:
        return
    if name.startswith("mcp"):
        raise Eingabefehler(
            "a file never names a program or server that executes calls; pass --mcp"
        )
    if re.search("key|auth|header|schluessel|kopfzeile", name):
        raise Eingabefehler(f"{_KEIN_SCHLUESSEL}, or pass --kopfzeile")
    if name in obere:
        raise Eingabefehler(f"`{name}` is for all commands, so it goes above the line [lauf]")
    raise Eingabefehler(unbekannter_schluessel(name, LAUFSCHLUESSEL))


def _als_option(name: str, wert: Any, ordner: Path) -> Any:
    """No message repeats the value, which may be a key in the wrong place."""
    art = _ARTEN[name]
    try:
        wert = convert([wert] if name == "modell" and isinstance(wert, str) else wert, art.typ)
    except ValidationError:
        raise Eingabefehler(f"`{name}` must be {art.in_worten}") from None
    geheime = geheime_um(wert if name == "url" else "", einstellungen={"extra": wert})
    if any(geheime) or (name in ("url", "extra") and any(nach_form(wert))):
        raise Eingabefehler(f"`{name}` has a credential, but {_KEIN_SCHLUESSEL}")
    if name == "extra":
        return [f"{feld}={als_text(to_builtins(teil))}" for feld, teil in wert.items()]
    return os.fspath(ordner / wert) if art is _DATEI else wert


def lies_laufvorgaben(tabelle: Any, ordner: Path, obere: Collection[str]) -> dict[str, Any]:
    """Each value as its option would give it. `obere` are the keys of the file's top level."""
    if not isinstance(tabelle, dict):
        raise Eingabefehler("`lauf` must be a table of keys, under the line [lauf]")
    werte = {name.lower().replace("-", "_"): wert for name, wert in tabelle.items()}
    try:
        for name in werte:
            _pruefe_name(name, obere)
        if "schluessel_variable" in werte and "url" not in werte:
            raise Eingabefehler("`schluessel_variable` needs the `url` that its key is for")
        return {name: _als_option(name, wert, ordner) for name, wert in werte.items()}
    except Eingabefehler as fehler:
        raise Eingabefehler(f"[lauf]: {fehler}") from None
