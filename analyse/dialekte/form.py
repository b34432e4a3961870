"""What a dialect is made of: forms, each a pattern for its start and a reader for the rest."""

import re
from collections.abc import Callable
from functools import cached_property

from msgspec import Struct

from analyse.begriffe import Aufruf
from analyse.protokoll.aufrufe import KAPUTT, Aufruffehler
from analyse.protokoll.werkzeuge import Werkzeuge

NAME = r"\d{0,8}+[^\W\d][\w.\-]{0,127}+"
ZUGENDE = (
    r"<\|(?:im_end|eot_id|eom_id|eot|end|end_of_text|endoftext|observation|END_OF_TURN_TOKEN)\|>"
    r"|<\|(?:return|eom|message_sep|plamo:tag|ernie:im_end|content_model_end_sampling)\|>"
    r"|</s>|<｜end▁of▁sentence｜>|<seed:eos>|<\|tool_response>|<end_of_turn>"
    r"|<\|close\|>message<\|sep\|>"
)
SONDERTOKEN = r"<\|[\w/:]++\|>|</?｜[^<>\n]{1,40}>"
# What may stand after the last word of an answer.
TEXTENDE = rf"(?:\s*+(?:{ZUGENDE}|`{{1,3}})){{0,8}}\s*+\Z"
# What stands before a word in the middle of a sentence.
IM_SATZ = re.compile(r"(?:\S[ '\"(]|`)\Z")

_TEXTENDE = re.compile(TEXTENDE)
# A bracket, or more of the payload after one that closed too early.
_UEBERSCHUSS = re.compile(
    r"""\s*+(?:"?[}\]]|,\s*+(?:["'][^"'\n]{1,64}["']\s*+:|[\w-]++=))|(?<=\))\)|\)\s*+(?:\]|\Z)"""
)
# Unlike the start of a marker or a further call. MiniMax's markers start with `]<`.
_KLAMMER = re.compile(r"[{})]|\](?!<|\Z)")
_LEERRAUM = re.compile(r"\s*+")
_STUECK = re.compile(r"\s*+[^\s,;)\]}]*+\s*+")
_VORSPANN = re.compile(
    r"\s*+(?:<\|python_tag\|>\s*+)?(?:```(?!tool_code)(?:[\w+-]*+[ \t]*+\r?\n)?|`(?!`))?\s*+"
)
_SATZ_GEHT_WEITER = re.compile(r"[ `'\"),.\-]")
_IM_CODE = re.compile(r"(?:[^=]=|\(|\b(?:return|yield))\s{0,8}\Z")


class Strecke(Struct, frozen=True, gc=False):
    von: int
    bis: int


class Text:
    """The text being read. The answer starts at `anfang`, after any reasoning."""

    def __init__(self, inhalt: str, werkzeuge: Werkzeuge | None) -> None:
        self.inhalt = inhalt
        self.werkzeuge = werkzeuge
        self.anfang = 0
        self._erstes_wort = (-1, 0)
        self._funde: dict[str, int] = {}
        self._treffer: dict[str, Strecke] = {}

    def bietet(self, name: object) -> bool:
        return bool(self.werkzeuge and isinstance(name, str) and name in self.werkzeuge.funktionen)

    def koennte_bieten(self, name: object) -> bool:
        return self.werkzeuge is None or self.bietet(name)

    def nach_leerraum(self, stelle: int) -> int:
        luecke = _LEERRAUM.match(self.inhalt, stelle)
        return luecke.end() if luecke else stelle

    def erstes_wort(self) -> int:
        """Where the answer starts, inside any fence."""
        if self._erstes_wort[0] != self.anfang:
            vorspann = _VORSPANN.match(self.inhalt, self.anfang)
            self._erstes_wort = (self.anfang, vorspann.end() if vorspann else self.anfang)
        return self._erstes_wort[1]

    @cached_property
    def letztes_stueck(self) -> int:
        """Where the key, word, number or delimiter starts that the end of the text may have cut.

        Found once and from the end, to keep reading linear.
        """
        stueck = _STUECK.match(self.inhalt[::-1])
        return len(self.inhalt) - (stueck.end() if stueck else 0)

    def endet_bei(self, stelle: int) -> bool:
        return _TEXTENDE.match(self.inhalt, stelle) is not None

    def ist_alles(self, von: int, bis: int) -> bool:
        return von <= self.erstes_wort() and self.endet_bei(bis)

    def suche(self, marke: str, ab: int) -> int:
        """The next place of a marker, or the text's end. Remembered, to keep reading linear."""
        if self._funde.get(marke, -1) < ab:
            stelle = self.inhalt.find(marke, ab)
            self._funde[marke] = len(self.inhalt) if stelle < 0 else stelle
        return self._funde[marke]

    def finde(self, muster: str, ab: int) -> Strecke:
        """As `suche`, for a pattern."""
        if muster not in self._treffer or self._treffer[muster].von < ab:
            treffer, ende = re.compile(muster).search(self.inhalt, ab), len(self.inhalt)
            self._treffer[muster] = Strecke(*treffer.span()) if treffer else Strecke(ende, ende)
        return self._treffer[muster]

    def nur_erwaehnt(self, von: int, bis: int) -> bool:
        """Whether a marker stands in the middle of a sentence."""
        im_satz = IM_SATZ.search(self.inhalt, max(von - 2, 0), von)
        return bool(im_satz and _SATZ_GEHT_WEITER.match(self.inhalt, bis))

    def im_code(self, stelle: int) -> bool:
        """Whether a program assigns, passes or returns what starts here."""
        return _IM_CODE.search(self.inhalt, max(stelle - 16, 0), stelle) is not None

    def bricht_ab_in(self, marke: str, stelle: int) -> bool:
        """Whether the text ends at this place, or part of the way through the marker."""
        kurz = len(self.inhalt) - stelle < len(marke)
        return (kurz and marke.startswith(self.inhalt[stelle:])) or self.endet_bei(stelle)

    def schliesse(self, stelle: int, *marken: str) -> int:
        """The place after the closing marker, which only the end of the text may replace."""
        stelle = self.nach_leerraum(stelle)
        for marke in marken:
            if self.inhalt.startswith(marke, stelle):
                return stelle + len(marke)
        if any(self.bricht_ab_in(marke, stelle) for marke in marken):
            return len(self.inhalt)
        fragment = KAPUTT if _KLAMMER.match(self.inhalt, stelle) else None
        raise Aufruffehler(f"expected {marken[0]} after the call", stelle, fragment)

    def ohne_ueberschuss(self, stelle: int) -> int:
        """For forms without a closing marker: prose may follow, but no surplus bracket."""
        if _UEBERSCHUSS.match(self.inhalt, stelle):
            raise Aufruffehler("a closing bracket too many", self.nach_leerraum(stelle), KAPUTT)
        return stelle


class Fund(Struct, frozen=True):
    """The calls that a form read, and where it ended. Without calls, that stretch is prose."""

    aufrufe: list[Aufruf]
    ende: int
    offen: bool = False
    dialekt: str | None = None


class Form(Struct, frozen=True):
    """One way to open a call.

    `muster` must see the start of the payload, since a marker alone is no attempt. It starts with
    a literal character, so that all patterns join into one quick search; only a form that is tried
    `am_anfang` of the answer is free of that. `lies` starts where the pattern ended and raises
    Aufruffehler for an unreadable call.
    """

    muster: str
    lies: Callable[[Text, int, int], Fund]
    markiert: bool = True
    am_anfang: bool = False


class Dialekt(Struct, frozen=True):
    """`marken` and `rahmen` are patterns, and neither counts as words.

    A payload behind one of the `marken` is an attempt even if no form reads it. `nur_erzwungen`
    are forms that the text alone does not tell from another dialect's.
    """

    formen: tuple[Form, ...]
    marken: tuple[str, ...] = ()
    rahmen: tuple[str, ...] = ()
    nur_erzwungen: tuple[Form, ...] = ()
