"""Command R and A: a JSON list of `tool_name` and `parameters`."""

from analyse.dialekte.form import Dialekt, Form, Fund, Text
from analyse.dialekte.scanner.jsonwert import LISTE, json_aufrufe
from analyse.protokoll.aufrufe import Aufruffehler

_KEIN_WERKZEUG = ("directly-answer", "directly_answer")


def _aktion(muster: str, *schluss: str) -> Form:
    def lies(text: Text, _start: int, stelle: int) -> Fund:
        try:
            fund = json_aufrufe(text, stelle, *schluss)
        except Aufruffehler as fehler:
            # Until the name is out, this may be a refusal.
            name = (fehler.fragment and fehler.fragment.name) or ""
            ablehnung = any(wort.startswith(name) for wort in _KEIN_WERKZEUG)
            if ablehnung and fehler.fragment and not fehler.fragment.kaputt:
                fehler.fragment = None
            raise
        echte = [a for a in fund.aufrufe if a.name not in _KEIN_WERKZEUG or text.bietet(a.name)]
        return Fund(echte, fund.ende)

    return Form(muster, lies)


COMMAND_R = Dialekt(
    (
        _aktion(rf"<\|START_ACTION\|>\s*+{LISTE}", "<|END_ACTION|>"),
        _aktion(r"Action:\s*+```(?:json)?\s*+(?=\[)"),
    ),
    (r"<\|START_ACTION\|>",),
)
