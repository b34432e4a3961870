"""Hermes and its kin: markers around a call object, or around a list of them."""

from analyse.dialekte.form import NAME, Dialekt
from analyse.dialekte.scanner.jsonwert import LISTE, ZAUN, json_form


def _umschlossen(marke: str, *schluss: str) -> Dialekt:
    return Dialekt((json_form(rf"{marke}\s*+{ZAUN}{LISTE}", *schluss),), (marke,))


# A key counts as the payload's start too: the opening brace may be what is missing.
HERMES = Dialekt(
    (json_form(rf"""<tool_call>\s*+{ZAUN}(?=\{{|"(?:name|arguments)")""", "</tool_call>"),),
    ("<tool_call>",),
)
LONGCAT = _umschlossen("<longcat_tool_call>", "</longcat_tool_call>")
NEMOTRON = _umschlossen("<TOOLCALL>", "</TOOLCALL>")
INTERNLM = _umschlossen(r"<\|action_start\|>(?:\s*+<\|plugin\|>)?", "<|action_end|>")

_INKLING = _umschlossen(
    r"<\|content_invoke_tool_(?:json|text)\|>", "<|end_message|>", "<|content_model_end_sampling|>"
)
INKLING = Dialekt(_INKLING.formen, _INKLING.marken, (rf"<\|message_model\|>{NAME}\Z",))
