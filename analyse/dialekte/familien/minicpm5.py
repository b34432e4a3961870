"""MiniCPM5: a `function` element per call and a `param` per argument, perhaps with CDATA."""

import re

from analyse.dialekte.form import Dialekt, Form, Text
from analyse.dialekte.scanner.tags import ATTRIBUT, Tagleser
from analyse.protokoll.aufrufe import Aufruffehler

_CDATA = "<![CDATA["
_CDATA_ENDE = r"\]\]>\s*+</param>"
_FUGE = re.compile(r"\]\]><!\[CDATA\[")


class _Parameter(Tagleser):
    def wert(self, text: Text, stelle: int, ausstehend: set[str]) -> tuple[str, int]:
        anfang = text.nach_leerraum(stelle)
        if not text.inhalt.startswith(_CDATA, anfang):
            return super().wert(text, stelle, ausstehend)
        schluss = text.finde(_CDATA_ENDE, anfang)
        if schluss.von == len(text.inhalt):
            raise Aufruffehler("a value is never closed by ]]></param>", schluss.von)
        return _FUGE.sub("", text.inhalt[anfang + len(_CDATA) : schluss.von]), schluss.bis


_WERTE = _Parameter("<param", rf"{ATTRIBUT}\s*+>", "</param>", "</function>")
# A blank that the tokenizer lost, or left as Ġ, makes an attempt, and an unreadable one.
_KOPF = r"\s*+Ġ?name\s*+=[^<>\n]{1,200}+(?:(?<=/)>|>\s*+(?:<param|</function>|\{|<?/?\w{0,8}+\Z))"

MINICPM5 = Dialekt((Form(rf"<function(?={_KOPF})", _WERTE.lies_element),))
