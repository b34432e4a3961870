"""The net under the dialects: what none of them read, and still is no answer in words.

Behind a marker that we know, a payload is an unreadable call. Elsewhere it is only a suspicion.
"""

import re

from analyse.begriffe import Bruch
from analyse.dialekte.form import NAME, SONDERTOKEN, Strecke, Text

_VORSCHAU = 300  # bounded, to keep reading linear
_PROBE = 200

_WORT = re.compile(NAME)
_BLOCKENDE = re.compile(r"</|<[|｜]")
# A sentence has none of these among its first words.
_CODE = re.compile(r"[{=]|<[^\W\d]|\w\(|\[\s*+[^\s\]]|```|\w:[^\s/\d]")
_FELDZEILEN = re.compile(r"[ -]*+[\w-]++:[ \t]*+\S*+[ \t\r]*+\n[ -]*+[\w-]++:")

_TAG = re.compile(
    r"<[^\s<>/!?=][^<>\n]{0,200}+>|\[[A-Z][A-Z_]{2,40}+\]|◁[^\s▷]{1,40}+▷|✿\w{1,40}+✿"
)
# HTML, and what models put around an answer in words.
_UM_WORTE = re.compile(
    r"<(?:a|b|i|p|h\d|br|em|li|td|th|tr|ul|ol|dt|dd|div|img|kbd|nav|pre|svg|tt|code|form|link|meta"
    r"|span|input|label|button|option|script|select|strong|section|summary|textarea|title|https?"
    r"|answer|response|\|(?:message|content|content_text|START_RESPONSE)\|)[\s>:/]"
)
_IM_TAG = re.compile(
    r"""(?:^<\|?|[:|]|(?:^<\w++|name|tool|function|fn|action|call|\bto|\bid)\s*+=\s*+["']?)"""
    rf"""({NAME})(?=["'>|/]|\s++[\w-]++\s*+=|\s*+/?>)"""
)
_OHNE_SATZ = re.compile(
    rf"[\s:]*+(?:functions\.)?({NAME})(?![,:]? ++[^\W\d]++(?:[ ,.'<]|\Z)|[,!?)`])"
)
_VOR_ARGUMENTEN = re.compile(rf"({NAME})\s*+(?:[-=]>|[:|])?\s*+\{{")
_JSON = re.compile(r"""[\s:]*+(?:```\w*+\s*+)?\[?\s*+\{\s*+["']""")
_ZITIERT = re.compile(rf"""["']({NAME})["']""")
# Without a tag, JSON may well be the answer. Then the name must stand as a call's would.
_IN_JSON = re.compile(
    rf"""["']({NAME})["']\s*+(?::\s*+\{{|,\s*+["'][\w-]++["']\s*+:\s*+\{{)"""
    rf"""|(?:tool|function|action)\w*+["']\s*+:\s*+["']({NAME})["']"""
)

# Behind a name's key or a marker, or before its arguments.
_WIE_EIN_NAME = re.compile(
    r"""(?:(?:name|tool)["']?\s{0,9}[:=]\s{0,9}["']|functions?[=.]|(?:call|>):|to=(?!functions\.)"""
    r"""|Action: |[\]>]\n?)([\w.-]++)"""
    r"""|(?<![\w.-])([\w.-]++)(?:\(|\n\{|":\s{0,9}\{)"""
)


def markenfolge(marken: list[str], rahmen: list[str]) -> re.Pattern[str]:
    """A call marker, with the further markers and special tokens that stand before its payload."""
    eine = "|".join(marken) or "(?!)"
    return re.compile(rf"(?:{eine})(?:\s*+(?:{'|'.join([eine, *rahmen, SONDERTOKEN])}))*+\s*+")


def _ist_nutzlast(text: Text, marke: re.Match[str], bis: int) -> bool:
    danach = text.inhalt[marke.end() : min(marke.end() + _VORSCHAU, bis)]
    block = _BLOCKENDE.split(danach, maxsplit=1)[0]
    stuecke, worte = block.split(), _WORT.findall(block)
    if text.nur_erwaehnt(marke.start(), marke.start() + len(marke[0].rstrip())):
        return any(map(_CODE.search, stuecke[:1])) and any(map(text.bietet, worte))
    ist_code = _CODE.search(" ".join(stuecke[:3])) or _FELDZEILEN.match(block)
    # A name comes first, or with too few words for a sentence, or fills the block.
    namen = worte if len(worte) <= 3 else worte[:1]
    nur_ein_name = block != danach and _WORT.fullmatch(block.rstrip("\r\n")) and block[-1] != "."
    return bool(ist_code or nur_ein_name) or any(map(text.bietet, namen))


def versuch_in(text: Text, strecke: Strecke, marken: re.Pattern[str]) -> Bruch | None:
    for marke in marken.finditer(text.inhalt, strecke.von, strecke.bis):
        if _ist_nutzlast(text, marke, strecke.bis):
            return Bruch("what follows the call's marker is in no known form", marke.end())
    return None


def _namen_am_anfang(probe: str) -> list[str]:
    if _JSON.match(probe):
        return [vorn or hinten for vorn, hinten in _IN_JSON.findall(probe)]
    return [name[1]] if (name := _VOR_ARGUMENTEN.match(probe)) else []


def _namen_bei(text: Text, tag: re.Match[str], bis: int) -> list[str]:
    """Those in the tag, and those that a payload behind it names."""
    # `<search>` in a sentence, or in a usage line, is a placeholder.
    if _UM_WORTE.match(tag[0]) or ("=" not in tag[0] and text.nur_erwaehnt(*tag.span())):
        return []
    danach = text.inhalt[tag.end() : min(tag.end() + _VORSCHAU, bis)]
    if _JSON.match(danach):
        return _IM_TAG.findall(tag[0]) + _ZITIERT.findall(danach)
    return _IM_TAG.findall(tag[0]) + ([name[1]] if (name := _OHNE_SATZ.match(danach)) else [])


def verdacht_in(text: Text, strecke: Strecke) -> str | None:
    """A sample of what looks like a call: an offered tool's name, set in tags or special tokens."""

    def probe(von: int) -> str:
        return text.inhalt[von : min(von + _PROBE, strecke.bis)]

    anfang = text.erstes_wort()
    if strecke.von <= anfang and any(map(text.bietet, _namen_am_anfang(probe(anfang)))):
        return probe(anfang)
    for tag in _TAG.finditer(text.inhalt, strecke.von, strecke.bis):
        if any(map(text.bietet, _namen_bei(text, tag, strecke.bis))):
            return probe(tag.start())
    return None


def namen_in_aufrufsyntax(inhalt: str) -> set[str]:
    """What could be the name of a call that is unreadable. No word of a sentence is."""
    return {vorn or hinten for vorn, hinten in _WIE_EIN_NAME.findall(inhalt)}
