"""Granite 3 and Granite 20B: a marker and JSON, with no closing marker."""

from analyse.dialekte.form import Dialekt, Form, Fund, Text
from analyse.dialekte.scanner.jsonwert import LISTE, json_aufrufe, json_form

MARKE = rf"<\|tool_call\|>\s*+{LISTE}"


def _liste(text: Text, _start: int, stelle: int) -> Fund:
    fund = json_aufrufe(text, stelle)
    # Phi writes the same list and differs only in closing it.
    geschlossen = text.inhalt.startswith("<|/tool_call|>", text.nach_leerraum(fund.ende))
    return Fund(fund.aufrufe, fund.ende, dialekt="phi" if geschlossen else None)


GRANITE = Dialekt(
    (
        Form(MARKE, _liste),
        json_form(rf"<tool_call>\s*+(?=\[){LISTE}"),
        json_form(rf"<function_call>\s*+{LISTE}"),
    ),
    (r"<\|tool_call\|>", "<tool_call>", "<function_call>"),
)
