"""Reads a model's text from left to right, once, letting each payload find its own end."""

from msgspec import Struct

from analyse.begriffe import Aufruf, Bruch, Fragment, Lesung
from analyse.dialekte.denken import Huelle
from analyse.dialekte.form import Form, Strecke, Text
from analyse.dialekte.netz import verdacht_in, versuch_in
from analyse.dialekte.tabelle import SCHLUSSMARKEN, Dialektform, Tabelle, rahmen, tabelle
from analyse.fehler import Zeilenfehler
from analyse.grenzen import MAX_AUFRUFE, ZU_VIELE
from analyse.protokoll.aufrufe import KAPUTT, Aufruffehler
from analyse.protokoll.werkzeuge import Werkzeuge

_SCHLUSSZEILE = rf"\n(?:{SCHLUSSMARKEN})|(?:{SCHLUSSMARKEN})\n"


class _Gelesenes(Struct):
    """What the marked, or the unmarked, forms have read so far."""

    aufrufe: list[Aufruf]
    bruch: Bruch | None = None
    dialekt: str | None = None
    offen: bool = False
    fragment: Fragment | None = None
    vielleicht_entwurf: bool = False
    vielleicht_satz: bool = False


def _fragment(fehler: Aufruffehler, form: Form) -> Fragment | None:
    """Without a marker, a name alone may be a link or data."""
    fragment = fehler.fragment
    if form.markiert or not fragment or fragment.kaputt:
        return fragment
    return None if fragment.arguments is None and not fragment.davor else fragment


class _Leser:
    def __init__(self, text: Text, tabelle: Tabelle) -> None:
        self.text, self.tabelle = text, tabelle
        self.denken: list[str] = []
        self._leere()

    def _leere(self) -> None:
        self.markiert, self.unmarkiert = _Gelesenes([]), _Gelesenes([])
        self.prosa: list[str] = []
        self.ungelesen: list[Strecke] = []  # the prose that no form has understood
        self.geprueft = 0  # pieces of prose that are known to be only frame
        self.mit_worten = False
        self.anfang_versucht = False

    def _merke_prosa(self, von: int, bis: int, verstanden: bool = False) -> None:
        if von == bis:
            return
        self.prosa.append(self.text.inhalt[von:bis])
        if not verstanden:
            schliesst_an = self.ungelesen and self.ungelesen[-1].bis == von
            self.ungelesen.append(Strecke(self.ungelesen.pop().von if schliesst_an else von, bis))

    def _gelesenes_fuer(self, form: Form, start: int) -> _Gelesenes:
        """Its first attempt decides how far it is to be believed."""
        gelesenes = self.markiert if form.markiert else self.unmarkiert
        if gelesenes.dialekt:
            return gelesenes
        if form.markiert:
            gelesenes.vielleicht_entwurf = not self.denken and self._hat_worte()
        else:
            gelesenes.vielleicht_entwurf = start > self.text.erstes_wort()
            gelesenes.vielleicht_satz = form.am_anfang
        return gelesenes

    def _form(self, eintrag: Dialektform, start: int, stelle: int) -> int:
        gelesenes = self._gelesenes_fuer(eintrag.form, start)
        try:
            fund = eintrag.form.lies(self.text, start, stelle)
        except Aufruffehler as fehler:
            gelesenes.fragment = KAPUTT if gelesenes.bruch else _fragment(fehler, eintrag.form)
            gelesenes.bruch = gelesenes.bruch or Bruch(fehler.grund, fehler.stelle)
            gelesenes.dialekt = gelesenes.dialekt or eintrag.dialekt
            return max(self._nach_bruch(stelle, fehler.stelle), start + 1)
        if not fund.aufrufe:
            ende = max(fund.ende, start + 1)
            self._merke_prosa(start, ende, eintrag.form.markiert and ende > stelle)
            return ende
        gelesenes.aufrufe += fund.aufrufe
        # The end of the text did not break a call that another one follows.
        gelesenes.fragment = KAPUTT if gelesenes.bruch else None
        gelesenes.dialekt, gelesenes.offen = (
            gelesenes.dialekt or fund.dialekt or eintrag.dialekt,
            fund.offen,
        )
        return fund.ende

    def _nach_bruch(self, von: int, bis: int) -> int:
        """A draft that broke off must not swallow the line that ends the reasoning."""
        return bis if self.denken else min(bis, self.text.finde(_SCHLUSSZEILE, von).von)

    def _nach_denken(self, gedanke: str, stelle: int) -> int:
        self.denken.append(gedanke)
        if not (self.anfang_versucht or self._hat_worte()):
            self.text.anfang = stelle
            return self._am_anfang()
        return stelle

    def _huelle(self, huelle: Huelle, start: int, stelle: int) -> int:
        inhalt, schluss = self.text.inhalt, self.text.finde(huelle.schluss, stelle)
        if schluss.von == len(inhalt) and self.text.nur_erwaehnt(start, stelle):
            return stelle
        return self._nach_denken(inhalt[stelle : schluss.von], schluss.bis)

    def _schlussmarke(self, start: int, stelle: int) -> int:
        if self.denken:
            return stelle
        self._leere()
        return self._nach_denken(self.text.inhalt[:start], stelle)

    def _am_anfang(self) -> int:
        start = self.text.erstes_wort()
        for muster, eintrag in self.tabelle.am_anfang.items():
            if treffer := muster.match(self.text.inhalt, start):
                self.anfang_versucht = True
                return self._form(eintrag, start, treffer.end())
        return self.text.anfang

    def _hat_worte(self) -> bool:
        # No piece is looked at twice, which keeps reading linear.
        while not self.mit_worten and self.geprueft < len(self.prosa):
            stueck = self.prosa[self.geprueft].strip()
            self.mit_worten = bool(stueck) and (
                not rahmen().match(stueck) or bool(rahmen().sub("", stueck).strip())
            )
            self.geprueft += 1
        return self.mit_worten

    def _gelesenes(self) -> _Gelesenes:
        for strecke in self.ungelesen:
            if self.markiert.bruch:
                break
            self.markiert.bruch = versuch_in(self.text, strecke, self.tabelle.marken)
        # Beside a marked call, an unmarked one is the model talking about it.
        return self.markiert if self.markiert.dialekt or self.markiert.bruch else self.unmarkiert

    def _verdacht(self, gelesenes: _Gelesenes) -> str | None:
        if gelesenes.aufrufe or gelesenes.bruch or not self.text.werkzeuge:
            return None
        proben = (verdacht_in(self.text, strecke) for strecke in self.ungelesen)
        return next(filter(None, proben), None)

    def lies(self) -> Lesung:
        inhalt, stelle = self.text.inhalt, self._am_anfang()
        while treffer := self.tabelle.suche.search(inhalt, stelle):
            self._merke_prosa(stelle, treffer.start())
            eintrag = self.tabelle.eintraege[treffer.lastgroup]
            if isinstance(eintrag, Dialektform):
                stelle = self._form(eintrag, *treffer.span())
            elif isinstance(eintrag, Huelle):
                stelle = self._huelle(eintrag, *treffer.span())
            else:
                stelle = self._schlussmarke(*treffer.span())
        self._merke_prosa(stelle, len(inhalt))
        gelesenes = self._gelesenes()
        if len(gelesenes.aufrufe) > MAX_AUFRUFE:
            raise Zeilenfehler(ZU_VIELE)
        return Lesung(
            tuple(gelesenes.aufrufe),
            gelesenes.bruch,
            gelesenes.dialekt,
            self._hat_worte(),
            "\n".join(self.denken),
            gelesenes.offen,
            verdacht=self._verdacht(gelesenes),
            fragment=gelesenes.fragment,
            vielleicht_entwurf=gelesenes.vielleicht_entwurf,
            vielleicht_satz=gelesenes.vielleicht_satz,
        )


def lies_text(
    inhalt: str, werkzeuge: Werkzeuge | None = None, dialekt: str | None = None
) -> Lesung:
    """Never raises. A text past a limit comes back with that limit in `grenze`."""
    try:
        return _Leser(Text(inhalt, werkzeuge), tabelle(dialekt)).lies()
    except Zeilenfehler as fehler:
        return Lesung(grenze=str(fehler))


def worte_in(inhalt: str, werkzeuge: Werkzeuge | None, dialekt: str | None) -> str:
    """What a text says besides its reasoning, calls and special tokens."""
    leser = _Leser(Text(inhalt, werkzeuge), tabelle(dialekt))
    leser.lies()
    return rahmen().sub("", "".join(leser.prosa)).strip()
