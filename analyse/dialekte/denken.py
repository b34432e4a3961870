"""The wrappers around a model's reasoning."""

import re

from msgspec import Struct

from analyse.dialekte.familien import muse


class Huelle(Struct, frozen=True):
    """Two patterns. `allein`: the opening one may be in the prompt, so the closing one suffices."""

    anfang: str
    schluss: str
    allein: bool = True


def _tag(name: str) -> Huelle:
    return Huelle(f"<{name}>", f"</{name}>")


def _marken(anfang: str, schluss: str, allein: bool = True) -> Huelle:
    return Huelle(re.escape(anfang), re.escape(schluss), allein)


HUELLEN = (
    _tag(r"think(?::[\w-]{1,40}+)?"),  # Hunyuan's tokenizers add a suffix
    _tag("thinking"),
    _tag("(?:seed|mm|ernie):think"),
    _tag(r"ifm\|think(?:_fast(?:er)?)?"),
    _marken("[THINK]", "[/THINK]"),
    _marken("◁think▷", "◁/think▷"),
    _marken("<|START_THINKING|>", "<|END_THINKING|>"),
    _marken("<|channel>thought", "<channel|>"),
    _marken("<|open|>think<|sep|>", "<|close|>think<|sep|>"),
    _marken("<|inner_prefix|>", "<|inner_suffix|>"),
    _marken("<|plamo:begin_think:plamo|>", "<|plamo:end_think:plamo|>"),
    # These closers end every message, or are plain words.
    _marken("<|channel|>analysis<|message|>", "<|end|>", allein=False),
    _marken("<|think|>", "<|end|>", allein=False),
    _marken("<|content_thinking|>", "<|end_message|>", allein=False),
    Huelle("Here(?: is|'s) my thought process:", "Here(?: is|'s) my response:", allein=False),
    *(Huelle(kopf, muse.NACHRICHTENENDE, allein=False) for kopf in muse.GEDANKENKOEPFE),
)
