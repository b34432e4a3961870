"""gpt-oss: a message is a call when its header names a recipient, on any channel."""

from analyse.dialekte.form import NAME, Dialekt, Form, Fund, Text
from analyse.dialekte.scanner.jsonwert import json_argumente, kopf

SCHLUSS = ("<|call|>", "<|end|>", "<|return|>")
empfaenger = kopf(
    rf"(?:functions\.)?({NAME})(?:[\w\s]{{1,40}}+|<\|(?:channel|constrain)\|>){{0,8}}"
    r"<\|message\|>\s*+",
    "expected <|message|> after the recipient",
)


def mit_empfaenger(muster: str) -> tuple[str, ...]:
    """Both ways to start a header, since the prompt usually ends with `<|start|>assistant`."""
    return rf"<\|start\|>assistant\s++to={muster}", f"to={muster}"


def _lies(text: Text, _start: int, stelle: int) -> Fund:
    name = empfaenger(text, stelle)
    if text.inhalt.startswith(SCHLUSS, name.end()):
        return json_argumente(text, name[1], name.end(), *SCHLUSS)
    fund = json_argumente(text, name[1], name.end())
    # The closing token is often removed. Where it is there, the arguments fill the message.
    if text.inhalt.startswith(SCHLUSS, text.suche("<|", fund.ende)):
        text.schliesse(fund.ende, *SCHLUSS)
    return fund


HARMONY = Dialekt(
    (
        Form(rf"<\|channel\|>[\w ]{{1,40}}?(?:<\|constrain\|>\w++ )?to=(?={NAME})", _lies),
        Form(rf"<\|start\|>assistant\s++to=(?={NAME})", _lies),
        Form(rf"to=(?={NAME}[\w\s]{{0,20}}+<\|(?:channel\||constrain\||message\|>(?!`)))", _lies),
    ),
    rahmen=(r"<\|start\|>assistant", r"<\|channel\|>\w*+"),
)
