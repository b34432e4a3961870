"""Gemma 4 and FunctionGemma (`call:NAME{...}`), and Gemma 3's `tool_code` fence."""

import re
from typing import Any

from analyse.begriffe import Aufruf
from analyse.dialekte.form import NAME, Dialekt, Form, Fund, Text
from analyse.dialekte.scanner.jsonwert import kopf
from analyse.dialekte.scanner.literal import Literalleser
from analyse.dialekte.scanner.python import AUFRUF, python_aufrufe
from analyse.protokoll.aufrufe import Aufruffehler

_kopf = kopf(rf"({NAME})\s*+\{{", "expected a tool's name and '{'")
_SCHLUESSEL = re.compile(r"[^\s:,{}\[\]<\"'][^:,{}\[\]<\"\n]*+")


class _Gemmaleser(Literalleser):
    """Keys are bare, and a string runs to the next delimiter, without escapes."""

    def __init__(self, text: Text, stelle: int, begrenzer: str) -> None:
        super().__init__(text, stelle)
        self._begrenzer = begrenzer

    def zeichenkette(self) -> str | None:
        if not self.nimm(self._begrenzer):
            return None
        von, bis = self.stelle, self.text.suche(self._begrenzer, self.stelle)
        if bis == len(self.inhalt):
            raise Aufruffehler("unterminated string", bis)
        self.stelle = bis + len(self._begrenzer)
        return self.inhalt[von:bis]

    def schluessel(self, tiefe: int) -> str:
        if (kette := self.zeichenkette()) is not None:
            return kette
        if not (name := self.passend(_SCHLUESSEL)):
            raise self.fehler("expected a key")
        return name[0].rstrip()

    def argumentname(self, _bisherige: dict[str, Any]) -> str:
        name = self.schluessel(1)
        self.verlange(":")
        return name


def _block(anfang: str, begrenzer: str, schluss: str) -> Form:
    def lies(text: Text, _start: int, stelle: int) -> Fund:
        name = _kopf(text, stelle)
        leser = _Gemmaleser(text, name.end(), begrenzer)
        aufruf = Aufruf(name[1], leser.argumente(name[1], "}", leser.argumentname))
        return Fund([aufruf], text.schliesse(leser.stelle, schluss))

    return Form(rf"{re.escape(anfang)}\s*+(?:call:|:(?={NAME}))", lies)


GEMMA = Dialekt(
    (
        _block("<|tool_call>", '<|"|>', "<tool_call|>"),
        _block("<start_function_call>", "<escape>", "<end_function_call>"),
        Form(
            rf"```tool_code\s*+{AUFRUF}",
            lambda text, _, stelle: python_aufrufe(text, stelle, "```"),
        ),
    ),
    (r"<\|tool_call>", "<start_function_call>"),
    (r"<tool_call\|>", "<end_function_call>"),
)
