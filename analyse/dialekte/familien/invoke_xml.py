"""MiniMax M2, Claude-style prompts and their kin: an `invoke` tag per call, a tag per argument."""

from analyse.dialekte.form import Dialekt, Form
from analyse.dialekte.scanner.jsonwert import LISTE, json_form
from analyse.dialekte.scanner.tags import ATTRIBUT, Tagleser

_HUELLEN = ("function_calls", "minimax:tool_call", "ernie:tool_call", "dots_function_call")
_HUELLE = f"<(?:{'|'.join(_HUELLEN)})>"


def _mit_praefix(praefix: str, *aussen: str) -> Tagleser:
    return Tagleser(
        f"<{praefix}parameter",
        rf"{ATTRIBUT}\s*+>",
        f"</{praefix}parameter>",
        f"</{praefix}invoke>",
        aussen=aussen,
    )


_lies = _mit_praefix("", *(f"</{huelle}>" for huelle in _HUELLEN)).lies_element

INVOKE_XML = Dialekt(
    (
        Form(rf"{_HUELLE}\s*+<invoke(?=[\s>])", _lies),
        Form(r"<invoke(?=\s++name\s*+=[^<>\n]{1,200}+(?:>\s*+(?:[<{]|\Z)|\Z))", _lies),
        json_form(rf"<dots_function_call>\s*+{LISTE}", "</dots_function_call>"),
    ),
    (_HUELLE,),
)
STEP3 = Dialekt(
    (
        Form(
            r"<steptml:invoke(?=\s++name)",
            _mit_praefix("steptml:", "<｜tool_call_end｜>").lies_element,
        ),
    ),
    ("<｜tool_calls?_begin｜>",),
    ("function<｜tool_sep｜>",),
)
