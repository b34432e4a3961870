"""Cases as YAML. An edit replaces only a value's own text, so comments and layout stay."""

import re
import textwrap
from collections.abc import Iterator
from typing import Any

import yaml
from yaml.constructor import ConstructorError

from analyse.erwartung.fallfelder import TEXTFELDER, feldname
from analyse.erwartung.fallformate.format import (
    Bearbeitung,
    Ersetzung,
    Fallformat,
    Feldaenderung,
    ersetzt,
    mit_zeilenende,
)
from analyse.protokoll import yamlwerte
from analyse.protokoll.satz import Satz
from analyse.protokoll.yamlwerte import LEER, TEXT, VERSCHMELZUNG, Yamlleser, kinder

_JSON_TAGS = re.compile(r"tag:yaml.org,2002:(?:str|int|float|bool|null|seq|map|merge)")
_OEFFNET = (yaml.MappingStartEvent, yaml.SequenceStartEvent)
_SCHLIESST = (yaml.MappingEndEvent, yaml.SequenceEndEvent)
_OHNE_UMBRUCH = 2**30
# A key may lack it, as the `world` of `{frage: Hello, world}` does.
_DOPPELPUNKT = re.compile(r"\s*+:")


def _paare(knoten: yaml.Node) -> list[tuple[yaml.Node, yaml.Node]]:
    return knoten.value if isinstance(knoten, yaml.MappingNode) else []


def _mit_tag(knoten: yaml.Node, tag: str, inhalt: Any) -> yaml.Node:
    """A copy, since an alias may stand for the same node where it is a number."""
    return type(knoten)(tag, inhalt, knoten.start_mark, knoten.end_mark)


def _als_text(knoten: yaml.Node) -> yaml.Node:
    if isinstance(knoten, yaml.SequenceNode):
        return _mit_tag(knoten, knoten.tag, list(map(_als_text, knoten.value)))
    ist_wert = isinstance(knoten, yaml.ScalarNode) and knoten.tag != LEER
    return _mit_tag(knoten, TEXT, knoten.value) if ist_wert else knoten


def _pruefe(knoten: yaml.Node, gesehene: set[yaml.Node]) -> None:
    """Only what JSON can hold, and no key twice, of which the library would keep the last."""
    if knoten in gesehene:
        return
    gesehene.add(knoten)
    if not _JSON_TAGS.fullmatch(knoten.tag):
        raise ConstructorError(None, None, f"the tag {knoten.tag} is not read", knoten.start_mark)
    namen = set()
    for nummer, (name, wert) in enumerate(_paare(knoten)):
        if not isinstance(name, yaml.ScalarNode) or name.value in namen:
            grund = f"{name.value} is given twice" if isinstance(name.value, str) else "odd key"
            raise ConstructorError(None, None, grund, name.start_mark)
        namen.add(name.value)
        if name.tag not in (TEXT, VERSCHMELZUNG):
            knoten.value[nummer] = _mit_tag(name, TEXT, name.value), wert
    for kind in kinder(knoten):
        _pruefe(kind, gesehene)


def _behalte_texte(fall: yaml.Node) -> None:
    """The id 1.10 must not become 1.1."""
    for nummer, (name, wert) in enumerate(_paare(fall)):
        if feldname(name.value) in TEXTFELDER:
            fall.value[nummer] = name, _als_text(wert)
        elif feldname(name.value) == "zuege" or name.tag == VERSCHMELZUNG:
            for teil in _faelle_in(wert):
                _behalte_texte(teil)


def _faelle_in(wurzel: yaml.Node) -> list[yaml.Node]:
    alle = kinder(wurzel) if isinstance(wurzel, yaml.SequenceNode) else [wurzel]
    return [knoten for knoten in alle if knoten.tag != LEER]


def _lies(text: str) -> list[Satz]:
    saetze, leser = [], Yamlleser(text)
    with yamlwerte.mit_yamlzeile(text):
        for wurzel in yamlwerte.dokumente(leser):
            _pruefe(wurzel, set())
            for fall in _faelle_in(wurzel):
                _behalte_texte(fall)
                saetze.append(Satz(fall.start_mark.line + 1, leser.wert(fall)))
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
        self.wurzeln = list(yamlwerte.dokumente(Yamlleser(text)))
        self._faelle = [fall for wurzel in self.wurzeln for fall in _faelle_in(wurzel)]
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

    def ersetzung(self, aenderung: Feldaenderung) -> Ersetzung:
        fall: Any = self._faelle[aenderung.satz]
        name = next((n for n, _ in fall.value if feldname(n.value) == aenderung.feld), None)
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
        paar = {name.value if name else aenderung.feld: aenderung.wert}
        text = _als_yaml(paar, len(einzug), bool(fall.flow_style)).lstrip()
        return Ersetzung(von, bis, davor + (text[1:-1] if fall.flow_style else text))


def _bearbeite(text: str, bearbeitung: Bearbeitung) -> str:
    if not text and bearbeitung.vermerk:
        text = "# " + "".join(z if z.isprintable() else "?" for z in bearbeitung.vermerk)
    if bearbeitung.neue and not _lies(text):
        text = re.sub(r"^\[\s*\]", "", text, flags=re.MULTILINE)
    bestand = _Bestand(text := mit_zeilenende(text))
    neuer_text = ersetzt(text, map(bestand.ersetzung, bearbeitung.aenderungen))
    letzte: Any = bestand.wurzeln[-1] if bestand.wurzeln else None
    offene_liste = isinstance(letzte, yaml.SequenceNode) and not letzte.flow_style
    if offene_liste and not re.search(r"^\.\.\.", text[letzte.end_mark.index :], re.MULTILINE):
        einzug = bestand.einzug_von(letzte)
    else:
        einzug, neuer_text = 0, neuer_text + ("---" if letzte and bearbeitung.neue else "")
    neue = "".join(f"\n{_als_yaml([fall], einzug)}\n" for fall in bearbeitung.neue)
    return neuer_text + neue if neuer_text else neue.lstrip("\n")


YAML = Fallformat(_lies, _bearbeite)
