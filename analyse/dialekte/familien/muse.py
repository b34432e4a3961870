"""Muse: a message's recipient says whether it is reasoning, words or calls in `invoke` tags."""

from analyse.dialekte.familien.harmony import mit_empfaenger
from analyse.dialekte.form import NAME, Dialekt, Form, Fund, Text
from analyse.dialekte.scanner.tags import ATTRIBUT, Tagleser

_NACHRICHT = r"\s*+<\|message\|>"
# The next header may follow without a closing token.
NACHRICHTENENDE = rf"<\|eo[mt]\|>|(?=to={NAME}{_NACHRICHT})"
GEDANKENKOEPFE = mit_empfaenger(f"(?:self|developer){_NACHRICHT}")

_AN_NUTZER = f"(?:user|commentary){_NACHRICHT}"
_INVOKE = r"<atem:invoke(?=\s++name)"
_AUFRUFE = rf"{NAME}{_NACHRICHT}\s*+(?:<atem:function_calls>\s*+)?{_INVOKE}"


class _Invokeleser(Tagleser):
    def werkzeug(self, text: Text, name: str) -> str:
        """The name may be doubled, as `pack.pack`."""
        haelfte = name[: len(name) // 2]
        return haelfte if name == f"{haelfte}.{haelfte}" and not text.bietet(name) else name


_lies = _Invokeleser(
    "<atem:parameter",
    rf"{ATTRIBUT}\s*+>",
    "</atem:parameter>",
    "</atem:invoke>",
    aussen=("</atem:function_calls>", "<|eom|>", "<|eot|>"),
).lies_element


def _worte(text: Text, _start: int, stelle: int) -> Fund:
    return Fund([], text.finde(NACHRICHTENENDE, stelle).von)


MUSE = Dialekt(
    (
        *(Form(kopf, _worte) for kopf in mit_empfaenger(_AN_NUTZER)),
        *(Form(kopf, _lies) for kopf in (*mit_empfaenger(_AUFRUFE), _INVOKE)),
    ),
    ("<atem:function_calls>",),
    mit_empfaenger(_AN_NUTZER),
)
