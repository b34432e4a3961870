"""The net under the dialects: what none of them read, and still is no answer in words.

Behind a marker that we know, a payload is an unreadable call. Elsewhere it is only a suspicion.
"""

import re
from typing import Any

from analyse.begriffe import Bruch
from analyse.dialekte.form import NAME, SONDERTOKEN, Strecke, Text
from analyse.jsonwerte import STRIKT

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
# The keys of a call in JSON. Data has those of `_NAMENSFELD` too, so they need the rest to fit.
_WERKZEUGFELD = re.compile(r"(?:tool|function)(?:_?(?:name|call))?")
_NAMENSFELD = re.compile(
    r"name|(?:action|api|call|cmd|command|fn|func|method|op|operation|recipient)(?:_?name)?"
)
_ARGUMENTFELD = re.compile(r"(?:\w+_)?(?:args|arguments|input|kwargs|parameters|params)")
_DENKFELD = re.compile(r"thoughts?|thinking|reason(?:ing)?|plan|explanation")
_RAHMENFELDER = frozenset(("id", "call_id", "type", "jsonrpc"))
_HUELLFELD = re.compile(r"(?:tool|function|action|command|call)s?(?:_?(?:call|use)s?)?")
_HUELLEN = 4  # levels of lists and objects around a call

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


def _bietet(text: Text, name: object) -> str | None:
    """The offered tool that is meant. OpenAI's models put a namespace before it."""
    namen = (name, name.removeprefix("functions.")) if isinstance(name, str) else ()
    return next(filter(text.bietet, namen), None)


def _parameter(text: Text, name: str) -> set[str]:
    bekannte = text.werkzeuge.schema(name).get("properties") if text.werkzeuge else None
    return set(bekannte) if isinstance(bekannte, dict) else set()


def _nur_argumente(felder: dict[str, Any], parameter: set[str]) -> bool:
    """Whether all that stands beside a name belongs to a call. An id alone makes it a record."""
    rest = {feld for feld in felder if feld in parameter or not _DENKFELD.fullmatch(feld.lower())}
    argumente = {
        feld
        for feld in rest
        if feld in parameter
        or feld == "action_input"
        or (isinstance(felder[feld], dict) and _ARGUMENTFELD.fullmatch(feld.lower()))
    }
    return rest - argumente <= _RAHMENFELDER if argumente else not rest


def _ruft_auf(text: Text, objekt: dict[str, Any], feld: str, huellen: int) -> bool:
    wert, klein = objekt[feld], feld.lower()
    if name := _bietet(text, wert):
        if not _NAMENSFELD.fullmatch(klein):
            return _WERKZEUGFELD.fullmatch(klein) is not None
        uebrige = {anderes: teil for anderes, teil in objekt.items() if anderes != feld}
        return _nur_argumente(uebrige, _parameter(text, name))
    if wert and isinstance(wert, dict) and (name := _bietet(text, feld)):
        return wert.keys() <= _parameter(text, name)
    return bool(_HUELLFELD.fullmatch(klein)) and _wie_ein_aufruf(text, wert, huellen - 1)


def _wie_ein_aufruf(text: Text, wert: Any, huellen: int = _HUELLEN) -> bool:
    if huellen < 0 or not wert:
        return False
    if isinstance(wert, list):
        return all(_wie_ein_aufruf(text, teil, huellen - 1) for teil in wert)
    return isinstance(wert, dict) and any(_ruft_auf(text, wert, feld, huellen) for feld in wert)


def _beginnt_wie_ein_aufruf(text: Text, anfang: int, probe: str) -> bool:
    if any(_bietet(text, name) for name in _namen_am_anfang(probe)):
        return True
    if not _JSON.match(probe):
        return False
    try:
        return _wie_ein_aufruf(text, STRIKT.raw_decode(text.inhalt, anfang)[0])
    except (ValueError, RecursionError):
        return False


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
    """A sample of what looks like a call: an offered name in tags, special tokens or JSON."""

    def probe(von: int) -> str:
        return text.inhalt[von : min(von + _PROBE, strecke.bis)]

    anfang = text.erstes_wort()
    if strecke.von <= anfang and _beginnt_wie_ein_aufruf(text, anfang, probe(anfang)):
        return probe(anfang)
    for tag in _TAG.finditer(text.inhalt, strecke.von, strecke.bis):
        if any(_bietet(text, name) for name in _namen_bei(text, tag, strecke.bis)):
            return probe(tag.start())
    return None


def namen_in_aufrufsyntax(inhalt: str) -> set[str]:
    """What could be the name of a call that is unreadable. No word of a sentence is."""
    return {vorn or hinten for vorn, hinten in _WIE_EIN_NAME.findall(inhalt)}
