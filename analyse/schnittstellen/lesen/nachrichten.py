"""One entry of a history as a typed message."""

import hashlib
import re
from collections.abc import Iterator
from typing import Any, TypeGuard

from analyse.begriffe import Nachricht, Rohaufruf, Rolle, Werkzeugergebnis
from analyse.fehler import Zeilenfehler
from analyse.jsonwerte import als_text, normalform
from analyse.protokoll.aufrufe import rohaufruf
from analyse.protokoll.format import objekt_in
from analyse.schnittstellen.bausteine import (
    ERGEBNISMARKE,
    Gedanke,
    Koerper,
    Medium,
    Rueckgabe,
    Unbekanntes,
    VomAnbieter,
    Widerruf,
    als_kennung,
    als_objekt,
)
from analyse.schnittstellen.lesen.bauplan import FORMEN, ist_medium, rolle_von, stuecke_in

_BEIM_ANBIETER = re.compile(
    r"(?:web|file|tool)_search|server_|mcp_|code_|image_gen|\w+_tool_result"
)


def _text_im_teil(teil: Koerper) -> str | None:
    if isinstance(text := teil.get("text"), str):
        return text
    inhalte = (form.dokument(teil) for form in FORMEN)
    return next((ergebnistext(inhalt) for inhalt in inhalte if inhalt is not None), None)


def ergebnistext(inhalt: Any) -> str:
    """Parts of text are joined, without the pictures between them. Any other value is its JSON."""
    if isinstance(inhalt, list) and all("type" in als_objekt(teil) for teil in inhalt):
        texte = list(map(_text_im_teil, inhalt))
        if all(text is None for text in texte):
            return als_text(inhalt)
        teile = [
            (t, teil)
            for t, teil in zip(texte, inhalt, strict=True)
            if t is not None or not ist_medium(teil)
        ]
        return "\n".join(als_text(teil) if text is None else text for text, teil in teile)
    return inhalt if isinstance(inhalt, str) else "" if inhalt is None else als_text(inhalt)


def _ergebnis(rueckgabe: Rueckgabe) -> Werkzeugergebnis:
    text = ergebnistext(rueckgabe.inhalt)
    # Frameworks pass on an MCP server's result whole, with its flag inside.
    von_mcp = '"isError"' in text and objekt_in(text).get("isError") is True
    kennung, name = als_kennung(rueckgabe.kennung), als_kennung(rueckgabe.name)
    teile = rueckgabe.inhalt if isinstance(rueckgabe.inhalt, list) else ()
    medien = any(isinstance(teil, dict) and ist_medium(teil) for teil in teile)
    return Werkzeugergebnis(text, kennung, name, rueckgabe.gescheitert or von_mcp, medien)


def _markierte(text: str) -> list[str]:
    bloecke = text.split(ERGEBNISMARKE)[1:]
    return [block.partition("</tool_response>")[0].strip("\n") for block in bloecke]


def _ist_unlesbar(stueck: Any) -> TypeGuard[Unbekanntes]:
    return isinstance(stueck, Unbekanntes) and not stueck.mit_text


def _ablehnung(wessen: str, stueck: Any) -> Zeilenfehler:
    """It names no value, which may be a credential."""
    teil = als_objekt(getattr(stueck, "roh", None))
    art = f" of the type {als_text(teil['type'])[:40]}" if "type" in teil else ""
    return Zeilenfehler(
        f"{wessen} has an unknown part{art}, with the keys {als_text([*teil])[:60]}"
    )


def _text(stuecke: list[Any]) -> str:
    """The same words about another picture, or beside what we cannot read, are another question."""
    texte = []
    for stueck in stuecke:
        if isinstance(stueck, str):
            texte.append(stueck)
        elif isinstance(stueck, Medium) or _ist_unlesbar(stueck):
            texte.append(f"[{hashlib.sha256(normalform(stueck.roh)).hexdigest()[:12]}]")
    return "".join(texte)


def _blosse_worte(eintrag: Any) -> str | None:
    """A shortcut: most messages have only a role and a text."""
    schlicht = isinstance(eintrag, dict) and len(eintrag) == 2 and "role" in eintrag
    return text if schlicht and isinstance(text := eintrag.get("content"), str) else None


def text_in(inhalt: Any) -> str:
    return _blosse_worte(inhalt) or _text(stuecke_in(inhalt))


def frage_in(eintrag: Any) -> str:
    """The `text` of a user's message, without the cost of reading its results."""
    return "" if (text := text_in(eintrag)).startswith(ERGEBNISMARKE) else text


def _ist_vom_anbieter(stueck: VomAnbieter) -> bool:
    """Other programs' calls have types that end as those of a provider do."""
    return _BEIM_ANBIETER.match(str(stueck.roh.get("type"))) is not None


def _vom_modell(stuecke: list[Any], streng: bool) -> Nachricht:
    text = denken = ""
    aufrufe: list[Rohaufruf] = []
    beim_anbieter: list[Rohaufruf] = []
    for stueck in stuecke:
        if isinstance(stueck, str):
            text += stueck
        elif isinstance(stueck, Rohaufruf):
            aufrufe.append(stueck)
        elif isinstance(stueck, Gedanke):
            denken += text_in(stueck.inhalt)
        elif isinstance(stueck, Widerruf):
            aufrufe.clear()
        elif isinstance(stueck, VomAnbieter) and (not streng or _ist_vom_anbieter(stueck)):
            beim_anbieter += [stueck.aufruf] if stueck.aufruf else ()
        elif streng:
            raise _ablehnung("the model's message", stueck)
        # What may be a call must not escape `verboten`.
        elif isinstance(stueck, Unbekanntes) and (aufruf := rohaufruf(als_objekt(stueck.roh))).name:
            beim_anbieter.append(aufruf)
    return Nachricht(Rolle.MODELL, text, tuple(aufrufe), (), denken, tuple(beim_anbieter))


def lies_nachricht(eintrag: Any, streng: bool = False) -> Nachricht:
    """With `streng`, a message is refused if it has a part of no known shape.

    That is for one that is to be judged, where a call must not pass for words, nor words for none.
    """
    rolle, worte = rolle_von(eintrag), _blosse_worte(eintrag)
    if worte and rolle is not Rolle.WERKZEUG and not worte.startswith(ERGEBNISMARKE):
        return Nachricht(rolle, worte)
    stuecke = stuecke_in(eintrag)
    if rolle is Rolle.MODELL:
        return _vom_modell(stuecke, streng)
    ergebnisse: list[Werkzeugergebnis] = []
    for stueck in stuecke:
        if isinstance(stueck, Rueckgabe):
            ergebnisse.append(_ergebnis(stueck))
        elif isinstance(stueck, str) and stueck.startswith(ERGEBNISMARKE):
            ergebnisse += map(Werkzeugergebnis, _markierte(stueck))
        elif streng and _ist_unlesbar(stueck):
            raise _ablehnung("a message", stueck)
    text = _text(stuecke)
    if rolle is Rolle.WERKZEUG or (rolle is Rolle.NUTZER and text.startswith(ERGEBNISMARKE)):
        rolle, text = Rolle.WERKZEUG, ""
    return Nachricht(rolle, text, (), tuple(ergebnisse))


def rohe_ergebnisse(baustein: Any) -> Iterator[Any]:
    """All that tools returned in it, the provider's too, with nothing unwrapped or left out."""
    if rolle_von(baustein) is Rolle.WERKZEUG:
        yield baustein
        return
    for stueck in stuecke_in(baustein):
        if isinstance(stueck, str):
            yield from _markierte(stueck)
        elif isinstance(stueck, Rueckgabe):
            yield stueck.roh
        elif isinstance(stueck, VomAnbieter):
            yield stueck.ergebnis
