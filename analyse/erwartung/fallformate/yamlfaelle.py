"""Cases as YAML. An edit replaces only a value's own text, so comments and layout stay."""

import re
import textwrap
from collections.abc import Iterator
from functools import partial
from itertools import chain, starmap
from typing import Any

import yaml

from analyse.erwartung.fallfelder import TEXTFELDER, feldname, ist_huelle
from analyse.erwartung.fallformate.format import (
    Bearbeitung,
    Ersetzung,
    Fallformat,
    ersetzt,
    mit_zeilenende,
)
from analyse.erwartung.fallformate.yamlquoten import (
    nenne_fehlende_quoten,
    pruefe_ganzen_satz,
    pruefe_ungekuerzt,
)
from analyse.fehler import Textfehler
from analyse.protokoll import yamlwerte
from analyse.protokoll.satz import Satz
from analyse.protokoll.yamlwerte import (
    LEER,
    TEXT,
    VERSCHMELZUNG,
    Yamlleser,
    eintraege,
    mit_tag,
    paare,
)

_OEFFNET = (yaml.MappingStartEvent, yaml.SequenceStartEvent)
_SCHLIESST = (yaml.MappingEndEvent, yaml.SequenceEndEvent)
_OHNE_UMBRUCH = 2**30
# A key may lack it, as the `world` of `{frage: Hello, world}` does.
_DOPPELPUNKT = re.compile(r"\s*+:")


def _als_text(knoten: yaml.Node) -> yaml.Node:
    if isinstance(knoten, yaml.SequenceNode):
        return mit_tag(knoten, knoten.tag, list(map(_als_text, knoten.value)))
    ist_wert = isinstance(knoten, yaml.ScalarNode) and knoten.tag != LEER
    return mit_tag(knoten, TEXT, knoten.value) if ist_wert else knoten


def _behalte_texte(fall: yaml.Node) -> None:
    """The id 1.10 must not become 1.1."""
    for nummer, (name, wert) in enumerate(paare(fall)):
        if feldname(name.value) in TEXTFELDER:
            fall.value[nummer] = name, _als_text(wert)
        elif feldname(name.value) == "zuege" or name.tag == VERSCHMELZUNG:
            for teil in eintraege(wert):
                _behalte_texte(teil)


def _ohne_huelle(wurzel: yaml.Node) -> yaml.Node:
    match paare(wurzel):
        case [(name, yaml.SequenceNode() as liste)] if ist_huelle(name.value):
            return liste
    return wurzel


def _wurzeln(leser: Yamlleser, text: str) -> list[yaml.Node]:
    try:
        return list(yamlwerte.dokumente(leser))
    except (yaml.scanner.ScannerError, yaml.parser.ParserError):
        nenne_fehlende_quoten(text)
        raise


def _fall(knoten: yaml.Node, leser: Yamlleser) -> Any:
    if isinstance(knoten, yaml.ScalarNode):
        return {"frage": knoten.value}
    _behalte_texte(knoten)
    return leser.wert(knoten)


def _lies(text: str) -> list[Satz]:
    saetze, leser = list[Satz](), Yamlleser(text)
    with yamlwerte.mit_yamlzeile(text):
        for wurzel in _wurzeln(leser, text):
            # Its lines would be folded into one question.
            if isinstance(wurzel, yaml.ScalarNode) and wurzel.tag != LEER:
                grund = "not a list of cases; start each question with `- `, or name the file .txt"
                raise Textfehler(wurzel.start_mark.line + 1, grund)
            yamlwerte.pruefe_json(wurzel, set(), partial(pruefe_ungekuerzt, text=text))
            for fall in eintraege(_ohne_huelle(wurzel)):
                pruefe_ganzen_satz(fall, text)
                saetze.append(Satz(fall.start_mark.line + 1, _fall(fall, leser)))
    return saetze


class _Schreiber(yaml.SafeDumper):
    """Quotes whatever any reader could take for something else than text."""

    def ignore_aliases(self, data: Any) -> bool:
        return True

    def increase_indent(self, flow: bool = False, indentless: bool = False) -> None:
        super().increase_indent(flow, indentless=False)

    def represent_str(self, data: str) -> yaml.ScalarNode:
        # On one line, so that indenting a value cannot change it.
        mehrdeutig = not data.isprintable() or re.fullmatch(r"[-+.]?\d[\w.+-]*|[yYnN]", data)
        return self.represent_scalar(TEXT, data, '"' if mehrdeutig else None)


_Schreiber.add_representer(str, _Schreiber.represent_str)


def _als_yaml(wert: Any, einzug: int = 0, in_einer_zeile: bool = False) -> str:
    text = yaml.dump(
        wert,
        Dumper=_Schreiber,
        allow_unicode=True,
        sort_keys=False,
        width=_OHNE_UMBRUCH,
        default_flow_style=in_einer_zeile,
    )
    return textwrap.indent(text, " " * einzug).rstrip("\n")


def _ereignisse_des_werts(ereignisse: list[yaml.Event], ab: int) -> Iterator[Any]:
    tiefe = 0
    for nummer in range(ab, len(ereignisse)):
        yield (ereignis := ereignisse[nummer])
        tiefe += isinstance(ereignis, _OEFFNET) - isinstance(ereignis, _SCHLIESST)
        if not tiefe:
            return


class _Bestand:
    """A file's cases with their places. Events tell where an alias stands; nodes do not."""

    def __init__(self, text: str) -> None:
        self._text = text
        self.wurzeln = list(map(_ohne_huelle, yamlwerte.dokumente(Yamlleser(text))))
        self._faelle = [fall for wurzel in self.wurzeln for fall in eintraege(wurzel)]
        in_klammern = (w for w in self.wurzeln if getattr(w, "flow_style", False))
        self._in_klammern = {fall for wurzel in in_klammern for fall in eintraege(wurzel)}
        self._ereignisse: list[Any] = list(yaml.parse(text, Yamlleser))
        self._skalar_bei = {
            ereignis.start_mark.index: nummer
            for nummer, ereignis in enumerate(self._ereignisse)
            if isinstance(ereignis, yaml.ScalarEvent) and ereignis.start_mark
        }

    def _wert_von(self, name: Any) -> tuple[int, list[str]]:
        """Where this key's value ends, and the comments within it."""
        ende, kommentare = name.end_mark.index, []
        ab = self._skalar_bei[name.start_mark.index] + 1
        for ereignis in _ereignisse_des_werts(self._ereignisse, ab):
            # The start and the end of an indented block are no text of their own.
            if (von := ereignis.start_mark.index) < (bis := ereignis.end_mark.index):
                kommentare += re.findall(r"#.*", self._text[ende:von])
                if getattr(ereignis, "style", "") in ("|", ">"):
                    kommentare += re.findall(r"#.*", self._text[von:bis].partition("\n")[0])
                ende = von + len(self._text[von:bis].rstrip())
        doppelpunkt = _DOPPELPUNKT.match(self._text, name.end_mark.index)
        return max(ende, doppelpunkt.end() if doppelpunkt else 0), kommentare

    def einzug_von(self, liste: yaml.Node) -> int:
        """The column of its dashes. The node itself starts at any anchor or tag."""
        anfaenge: Any = (e for e in self._ereignisse if isinstance(e, yaml.SequenceStartEvent))
        anfang = next(e for e in anfaenge if e.start_mark.index == liste.start_mark.index)
        return int(anfang.end_mark.column)

    def ersetzungen(self, satz: int, felder: dict[str, Any]) -> list[Ersetzung]:
        if not isinstance(fall := self._faelle[satz], yaml.ScalarNode):
            return [self._im_feld(fall, feld, wert) for feld, wert in felder.items()]
        # A bare question becomes a case with fields.
        von, spalte = fall.start_mark.index, fall.start_mark.column
        bis = von + len(self._text[von : fall.end_mark.index].rstrip())
        text = _als_yaml({"frage": fall.value} | felder, spalte, fall in self._in_klammern)
        return [Ersetzung(von, bis, text.lstrip())]

    def _im_feld(self, fall: Any, feld: str, wert: Any) -> Ersetzung:
        name = next((n for n, _ in fall.value if feldname(n.value) == feld), None)
        einzug = " " * fall.value[0][0].start_mark.column
        if name:
            von, (bis, kommentare) = name.start_mark.index, self._wert_von(name)
            davor = "".join(f"{kommentar}\n{einzug}" for kommentar in kommentare)
        elif fall.flow_style:
            von = bis = self._wert_von(fall.value[-1][0])[0]
            davor = ", "
        else:
            # Behind the comment on the case's last line.
            von = bis = self._text.index("\n", self._wert_von(fall.value[-1][0])[0])
            davor = f"\n{einzug}"
        paar = {name.value if name else feld: wert}
        text = _als_yaml(paar, len(einzug), bool(fall.flow_style)).lstrip()
        return Ersetzung(von, bis, davor + (text[1:-1] if fall.flow_style else text))


def _bearbeite(text: str, bearbeitung: Bearbeitung) -> str:
    if not text and bearbeitung.vermerk:
        text = "# " + "".join(z if z.isprintable() else "?" for z in bearbeitung.vermerk)
    if bearbeitung.neue and not _lies(text):
        text = re.sub(r"^\[\s*\]", "", text, flags=re.MULTILINE)
    bestand = _Bestand(text := mit_zeilenende(text))
    je_satz = starmap(bestand.ersetzungen, bearbeitung.je_satz().items())
    neuer_text = ersetzt(text, chain.from_iterable(je_satz))
    letzte: Any = bestand.wurzeln[-1] if bestand.wurzeln else None
    offene_liste = isinstance(letzte, yaml.SequenceNode) and not letzte.flow_style
    if offene_liste and not re.search(r"^\.\.\.", text[letzte.end_mark.index :], re.MULTILINE):
        einzug = bestand.einzug_von(letzte)
    else:
        einzug, neuer_text = 0, neuer_text + ("---" if letzte and bearbeitung.neue else "")
    neue = "".join(f"\n{_als_yaml([fall], einzug)}\n" for fall in bearbeitung.neue)
    return neuer_text + neue if neuer_text else neue.lstrip("\n")


YAML = Fallformat(_lies, _bearbeite)
