"""MiniMax M3: arguments as nested elements. Only a tag with the prefix is one; others are data."""

import re
from typing import Any

from analyse.begriffe import Aufruf, Fragment
from analyse.dialekte.form import Dialekt, Form, Fund, Text
from analyse.dialekte.scanner.jsonwert import kopf
from analyse.dialekte.scanner.tags import ATTRIBUT
from analyse.dialekte.scanner.typen import Typ
from analyse.fehler import Zeilenfehler
from analyse.grenzen import MAX_TIEFE, ZU_TIEF
from analyse.protokoll.aufrufe import KAPUTT, Aufruffehler

_PRAEFIX = "]<]minimax[>["
_P = re.escape(_PRAEFIX)
_SCHLUSS = f"{_PRAEFIX}</invoke>"
_ELEMENT = re.compile(rf"\s*+{_P}<([^/<>\n][^<>\n]{{0,199}}+)>")
_GANZES_TAG = re.compile(rf"{_P}<[^<>]{{1,200}}+>")
_kopf = kopf(rf"{ATTRIBUT}\s*+>", "expected the tool's name")


class _Elementleser:
    def __init__(self, text: Text, stelle: int) -> None:
        self.text, self.stelle = text, stelle

    def naechstes(self) -> str | None:
        """The name of the element that opens here."""
        if not (tag := _ELEMENT.match(self.text.inhalt, self.stelle)):
            return None
        self.stelle = tag.end()
        return tag[1]

    def _blatt(self, typ: Typ) -> Any:
        von, self.stelle = self.stelle, self.text.suche(_PRAEFIX, self.stelle)
        roh = self.text.inhalt[von : self.stelle]
        if roh.strip() or "string" in typ.namen or typ.namen.isdisjoint(("array", "object")):
            return typ.lies(roh)
        return [] if "array" in typ.namen else {}

    def _kinder(self, erstes: str, typ: Typ, tiefe: int) -> Any:
        # Where the schema leaves it open, the members' name tells.
        ist_liste = erstes == "item"
        if ("array" in typ.namen) != ("object" in typ.namen):
            ist_liste = "array" in typ.namen
        liste: list[Any] = []
        objekt = {}
        name: str | None = erstes
        while name is not None:
            if ist_liste:
                liste.append(self.wert(name, typ.element(len(liste)), tiefe + 1))
            else:
                objekt[name] = self.wert(name, typ.feld(name), tiefe + 1)
            name = self.naechstes()
        self.stelle = self.text.nach_leerraum(self.stelle)
        return liste if ist_liste else objekt

    def wert(self, name: str, typ: Typ, tiefe: int) -> Any:
        """The content of the element that has just opened."""
        inhalt, schluss = self.text.inhalt, f"{_PRAEFIX}</{name}>"
        if (kind := self.naechstes()) is None:
            wert = self._blatt(typ)
        elif tiefe <= MAX_TIEFE:
            wert = self._kinder(kind, typ, tiefe)
        elif self.text.suche(_SCHLUSS, self.stelle) < len(inhalt):
            raise Zeilenfehler(ZU_TIEF)
        else:
            raise Aufruffehler("the elements never close", len(inhalt))
        if not inhalt.startswith(schluss, self.stelle):
            fragment = KAPUTT if _GANZES_TAG.match(inhalt, self.stelle) else None
            raise Aufruffehler(f"expected {schluss}", self.stelle, fragment)
        self.stelle += len(schluss)
        return wert


def _lies(text: Text, _start: int, stelle: int) -> Fund:
    name = _kopf(text, stelle)
    schema = text.werkzeuge.schema(name[1]) if text.werkzeuge else {}
    leser, typ, schluessel = _Elementleser(text, name.end()), Typ.von(schema), None
    argumente: dict[str, Any] = {}
    try:
        while (schluessel := leser.naechstes()) is not None:
            argumente[schluessel] = leser.wert(schluessel, typ.feld(schluessel), 2)
        offen = not text.inhalt.startswith(_SCHLUSS, text.nach_leerraum(leser.stelle))
        return Fund([Aufruf(name[1], argumente)], text.schliesse(leser.stelle, _SCHLUSS), offen)
    except Aufruffehler as fehler:
        raise fehler.mit(Fragment(name[1], argumente, schluessel)) from None


MINIMAX_M3 = Dialekt((Form(rf"{_P}<invoke(?=\s++name)", _lies),), ("<tool_call>",), (_P,))
