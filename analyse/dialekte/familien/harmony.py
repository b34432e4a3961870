"""gpt-oss: a message is a call when its header names a recipient, on any channel."""

from analyse.dialekte.form import NAME, Form, Fund, Text
from analyse.dialekte.scanner.jsonwert import json_argumente, kopf

_kopf = kopf(
    rf"(?:functions\.)?({NAME})(?:[\w\s]{{1,40}}+|<\|(?:channel|constrain)\|>){{0,8}}"
    r"<\|message\|>\s*+",
    "expected <|message|> after the recipient",
)
_SCHLUSS = ("<|call|>", "<|end|>", "<|return|>")


def _lies(text: Text, _start: int, stelle: int) -> Fund:
    name = _kopf(text, stelle)
    if text.inhalt.startswith(_SCHLUSS, name.end()):
        return json_argumente(text, name[1], name.end(), *_SCHLUSS)
    fund = json_argumente(text, name[1], name.end())
    # The closing token is often removed. Where it is there, the arguments fill the message.
    if text.inhalt.startswith(_SCHLUSS, text.suche("<|", fund.ende)):
        text.schliesse(fund.ende, *_SCHLUSS)
    return fund


FORMEN = (
    Form(rf"<\|channel\|>[\w ]{{1,40}}?(?:<\|constrain\|>\w++ )?to=(?={NAME})", _lies),
    Form(rf"<\|start\|>assistant\s++to=(?={NAME})", _lies),
    # The prompt usually ends with `<|start|>assistant`.
    Form(rf"to=(?={NAME}[\w\s]{{0,20}}+<\|(?:channel|constrain)\|>)", _lies),
)
