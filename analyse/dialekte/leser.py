"""Reads a model's text from left to right, once, letting each payload find its own end."""

import re
from functools import cache

from msgspec import Struct

from analyse.begriffe import Aufruf, Bruch, Lesung
from analyse.dialekte.denken import HUELLEN, Huelle, nur_erwaehnt
from analyse.dialekte.familien import DIALEKTE
from analyse.dialekte.form import ZUGENDE, Form, Text
from analyse.fehler import Zeilenfehler
from analyse.grenzen import MAX_AUFRUFE, ZU_VIELE
from analyse.protokoll.aufrufe import Aufruffehler
from analyse.protokoll.werkzeuge import Werkzeuge

# Special tokens and wrappers, which are no answer in words.
_RAHMEN = re.compile(
    rf"<\|start\|>assistant|<\|channel\|>\w*+|<\|[\w/]++\|>|</?｜[^<>\n]{{1,40}}>|{ZUGENDE}"
    r"|<\|tool_call>|<tool_call\|>|<(?:start|end)_function_call>"
    r"|</?(?:(?:seed:|minimax:)?tool_call|function_calls?|response)>|\[TOOL_CALLS\]|"
    + "|".join(re.escape(huelle.schluss) for huelle in HUELLEN)
)
# Behind a name's key or a marker, or before its arguments.
_WIE_EIN_NAME = re.compile(
    r"""(?:name["']?\s{0,9}[:=]\s{0,9}["']|functions?[=.]|call:|Action: |[\]>]\n?)([\w.-]++)"""
    r"|(?<![\w.-])([\w.-]++)\("
)


class _Schlussmarke(Struct, frozen=True):
    """The end of reasoning whose start was in the prompt."""


class _Tabelle(Struct, frozen=True):
    suche: re.Pattern[str]
    zeilen: dict[str | None, tuple[str, Form] | Huelle | _Schlussmarke]
    am_anfang: list[tuple[re.Pattern[str], str, Form]]


@cache
def _tabelle(dialekt: str | None) -> _Tabelle:
    formen = [(n, form) for n, alle in DIALEKTE.items() if dialekt in (None, n) for form in alle]
    zeilen: list[tuple[str, tuple[str, Form] | Huelle | _Schlussmarke]] = [
        *((form.muster, (name, form)) for name, form in formen if not form.am_anfang),
        *((re.escape(huelle.anfang), huelle) for huelle in HUELLEN),
        *((re.escape(huelle.schluss), _Schlussmarke()) for huelle in HUELLEN if huelle.allein),
    ]
    # An empty group at the end tells which row matched and keeps the search for first characters.
    suche = re.compile("|".join(f"(?:{muster})(?P<z{n}>)" for n, (muster, _) in enumerate(zeilen)))
    am_anfang = [(re.compile(form.muster), name, form) for name, form in formen if form.am_anfang]
    return _Tabelle(suche, {f"z{n}": zeile for n, (_, zeile) in enumerate(zeilen)}, am_anfang)


class _Ernte(Struct):
    """What the marked, or the unmarked, forms have read so far."""

    aufrufe: list[Aufruf]
    bruch: Bruch | None = None
    dialekt: str | None = None
    offen: bool = False


class _Leser:
    def __init__(self, text: Text, tabelle: _Tabelle) -> None:
        self.text, self.tabelle = text, tabelle
        self.denken: list[str] = []
        self._leere()

    def _leere(self) -> None:
        self.markiert, self.unmarkiert = _Ernte([]), _Ernte([])
        self.prosa: list[str] = []
        self.geprueft = 0  # pieces of prose that are known to be only frame
        self.mit_worten = False
        self.anfang_versucht = False

    def _form(self, dialekt: str, form: Form, start: int, stelle: int) -> int:
        ernte = self.markiert if form.markiert else self.unmarkiert
        try:
            fund = form.lies(self.text, start, stelle)
        except Aufruffehler as fehler:
            ernte.bruch = ernte.bruch or Bruch(fehler.grund, fehler.stelle)
            ernte.dialekt = ernte.dialekt or dialekt
            return max(self._nach_bruch(stelle, fehler.stelle), start + 1)
        if not fund.aufrufe:
            ende = max(fund.ende, start + 1)
            self.prosa.append(self.text.inhalt[start:ende])
            return ende
        ernte.aufrufe += fund.aufrufe
        ernte.dialekt, ernte.offen = ernte.dialekt or fund.dialekt or dialekt, fund.offen
        return fund.ende

    def _nach_bruch(self, von: int, bis: int) -> int:
        """A draft that broke off must not swallow the line that ends the reasoning."""
        if self.denken:
            return bis
        return min(bis, self.text.suche("\n</think>", von), self.text.suche("</think>\n", von))

    def _nach_denken(self, gedanke: str, stelle: int) -> int:
        self.denken.append(gedanke)
        if not (self.anfang_versucht or self._hat_worte()):
            self.text.anfang = stelle
            return self._am_anfang()
        return stelle

    def _huelle(self, huelle: Huelle, start: int, stelle: int) -> int:
        inhalt, schluss = self.text.inhalt, self.text.suche(huelle.schluss, stelle)
        if schluss == len(inhalt) and nur_erwaehnt(self.text, start, stelle):
            return stelle
        ende = min(schluss + len(huelle.schluss), len(inhalt))
        return self._nach_denken(inhalt[stelle:schluss], ende)

    def _schlussmarke(self, start: int, stelle: int) -> int:
        if self.denken:
            return stelle
        self._leere()
        return self._nach_denken(self.text.inhalt[:start], stelle)

    def _am_anfang(self) -> int:
        start = self.text.erstes_wort()
        for muster, dialekt, form in self.tabelle.am_anfang:
            if treffer := muster.match(self.text.inhalt, start):
                self.anfang_versucht = True
                return self._form(dialekt, form, start, treffer.end())
        return self.text.anfang

    def _hat_worte(self) -> bool:
        # No piece is looked at twice, which keeps reading linear.
        while not self.mit_worten and self.geprueft < len(self.prosa):
            self.mit_worten = bool(_RAHMEN.sub("", self.prosa[self.geprueft]).strip())
            self.geprueft += 1
        return self.mit_worten

    def lies(self) -> Lesung:
        inhalt, stelle = self.text.inhalt, self._am_anfang()
        while treffer := self.tabelle.suche.search(inhalt, stelle):
            self.prosa.append(inhalt[stelle : treffer.start()])
            zeile = self.tabelle.zeilen[treffer.lastgroup]
            if isinstance(zeile, tuple):
                stelle = self._form(*zeile, *treffer.span())
            elif isinstance(zeile, Huelle):
                stelle = self._huelle(zeile, *treffer.span())
            else:
                stelle = self._schlussmarke(*treffer.span())
        self.prosa.append(inhalt[stelle:])
        # Beside a marked call, an unmarked one is the model talking about it.
        ernte = self.markiert if self.markiert.dialekt else self.unmarkiert
        if len(ernte.aufrufe) > MAX_AUFRUFE:
            raise Zeilenfehler(ZU_VIELE)
        worte, denken = self._hat_worte(), "\n".join(self.denken)
        return Lesung(tuple(ernte.aufrufe), ernte.bruch, ernte.dialekt, worte, denken, ernte.offen)


def lies_text(
    inhalt: str, werkzeuge: Werkzeuge | None = None, dialekt: str | None = None
) -> Lesung:
    """Never raises. A text past a limit comes back with that limit in `grenze`."""
    try:
        return _Leser(Text(inhalt, werkzeuge), _tabelle(dialekt)).lies()
    except Zeilenfehler as fehler:
        return Lesung(grenze=str(fehler))


def worte_in(inhalt: str, werkzeuge: Werkzeuge | None, dialekt: str | None) -> str:
    """What a text says besides its reasoning, calls and special tokens."""
    leser = _Leser(Text(inhalt, werkzeuge), _tabelle(dialekt))
    leser.lies()
    return _RAHMEN.sub("", "".join(leser.prosa)).strip()


def namen_in_aufrufsyntax(inhalt: str) -> set[str]:
    """What could be the name of a call that is unreadable. No word of a sentence is."""
    return {vorn or hinten for vorn, hinten in _WIE_EIN_NAME.findall(inhalt)}
