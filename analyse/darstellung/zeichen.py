"""Characters that could steer a terminal or disguise text, made harmless."""

import re

# Beside the controls: line separators, direction overrides and lone surrogates.
_JENSEITS_VON_ASCII = "\x7f-\x9f\u061c\u200e\u200f\u2028-\u202e\u2066-\u2069\ud800-\udfff"
UNSICHTBAR = re.compile(f"[\x00-\x08\x0b-\x1f{_JENSEITS_VON_ASCII}]")
_IN_JSON = re.compile(f"[{_JENSEITS_VON_ASCII}]")
_STRICHE = str.maketrans("█▇▆▅▄▃▂▁▒▲·─│┌┐└┘┬┴┤├", "#####___/^.-|++++++++")


def entschaerfe(text: str) -> str:
    """Spells such characters out. Line breaks and tabs stay."""
    return UNSICHTBAR.sub(lambda zeichen: ascii(zeichen[0])[1:-1], text)


def als_eine_zeile(text: str) -> str:
    return entschaerfe(text).replace("\n", "\\n").replace("\t", "\\t")


def json_ohne_steuerzeichen(text: str) -> str:
    """The same JSON, with the controls escaped that JSON itself would let through."""
    return _IN_JSON.sub(lambda zeichen: f"\\u{ord(zeichen[0]):04x}", text)


def als_ascii(zeile: str) -> str:
    """A chart's line for an output that cannot take its box characters."""
    return zeile.translate(_STRICHE)
