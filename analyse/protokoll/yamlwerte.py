"""YAML as JSON values. No tag builds an object, and neither nesting nor aliases are unbounded."""

import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, ClassVar

import yaml
from yaml.constructor import ConstructorError

from analyse.fehler import Textfehler
from analyse.grenzen import MAX_TIEFE, ZU_TIEF
from analyse.protokoll.satz import Satz

# What aliases may add to a document, where each value counts as 8 bytes and its text.
MAX_ALIASZUWACHS = 2**24
TEXT, LEER, VERSCHMELZUNG = (f"tag:yaml.org,2002:{name}" for name in ("str", "null", "merge"))
_LISTE, _OBJEKT = (f"tag:yaml.org,2002:{name}" for name in ("seq", "map"))

# YAML 1.1 would also take no, 007, 12:30 and 2027-03-04 for something else than text.
_KEIN_TEXT = {
    "null": r"~|null|Null|NULL|",
    "bool": r"true|True|TRUE|false|False|FALSE",
    "int": r"-?(?:0|[1-9][0-9]{0,3999})",
    "float": r"-?(?:0|[1-9][0-9]*)(?:\.[0-9]+(?:[eE][-+]?[0-9]+)?|[eE][-+][0-9]+)",
    "merge": r"<<",
}
AUFLOESUNG = [(f"tag:yaml.org,2002:{n}", re.compile(rf"(?:{m})\Z")) for n, m in _KEIN_TEXT.items()]
_JSON_TAGS = re.compile(r"tag:yaml.org,2002:(?:str|int|float|bool|null|seq|map|merge)")
_ANKER = re.compile(r"&[\w-]")


class Yamlleser(yaml.CSafeLoader):
    """Reads a plain scalar as JSON would, and as text where JSON has no such value."""

    yaml_implicit_resolvers: ClassVar = {None: AUFLOESUNG}  # type: ignore[misc]
    _tiefe = 0

    # The parser recurses in C, where it would crash instead of raising. It calls these two.
    def descend_resolver(self, current_node: Any, current_index: Any) -> None:
        self._tiefe += 1
        if self._tiefe > MAX_TIEFE + 1:
            raise ConstructorError(None, None, ZU_TIEF, current_node.start_mark)

    def ascend_resolver(self) -> None:
        self._tiefe -= 1

    def _baue(self, knoten: yaml.Node) -> Any:
        """Plain values are built here, since the library's constructor is slow on them."""
        art, inhalt = (type(knoten), knoten.tag), knoten.value
        if art == (yaml.ScalarNode, TEXT):
            return inhalt
        if art == (yaml.SequenceNode, _LISTE):
            return list(map(self._baue, inhalt))
        if art == (yaml.MappingNode, _OBJEKT) and all(name.tag == TEXT for name, _ in inhalt):
            return {self._baue(name): self._baue(teil) for name, teil in inhalt}
        return self.construct_document(knoten)

    def wert(self, knoten: yaml.Node) -> Any:
        try:
            return self._baue(knoten)
        except (ValueError, KeyError, AttributeError, IndexError):
            grund = "a value does not fit its !!tag"
            raise ConstructorError(None, None, grund, knoten.start_mark) from None


def kinder(knoten: yaml.Node) -> list[yaml.Node]:
    if isinstance(knoten, yaml.MappingNode):
        return [teil for paar in knoten.value for teil in paar]
    return knoten.value if isinstance(knoten, yaml.SequenceNode) else []


def paare(knoten: yaml.Node) -> list[tuple[yaml.Node, yaml.Node]]:
    return knoten.value if isinstance(knoten, yaml.MappingNode) else []


def mit_tag(knoten: yaml.Node, tag: str, inhalt: Any) -> yaml.Node:
    """A copy, since an alias may stand for the same node where it is a number."""
    return type(knoten)(tag, inhalt, knoten.start_mark, knoten.end_mark)


def pruefe_json(
    knoten: yaml.Node, gesehene: set[yaml.Node], auch: Callable[[yaml.Node], None]
) -> None:
    """Only what JSON can hold, and no key twice, of which the library would keep the last.

    `auch` gets each node first.
    """
    if knoten in gesehene:
        return
    gesehene.add(knoten)
    auch(knoten)
    if not _JSON_TAGS.fullmatch(knoten.tag):
        raise ConstructorError(None, None, f"the tag {knoten.tag} is not read", knoten.start_mark)
    namen = set()
    for nummer, (name, wert) in enumerate(paare(knoten)):
        if not isinstance(name, yaml.ScalarNode) or name.value in namen:
            grund = f"{name.value} is given twice" if isinstance(name.value, str) else "odd key"
            raise ConstructorError(None, None, grund, name.start_mark)
        namen.add(name.value)
        if name.tag not in (TEXT, VERSCHMELZUNG):
            knoten.value[nummer] = mit_tag(name, TEXT, name.value), wert
    for kind in kinder(knoten):
        pruefe_json(kind, gesehene, auch)


def _pruefe_aliase(wurzel: yaml.Node) -> None:
    """An alias is the very node that it names, so its size is known when it is met."""
    groessen: dict[yaml.Node, int | None] = {}
    zuwachs = 0

    def groesse(knoten: yaml.Node) -> int:
        nonlocal zuwachs
        if knoten not in groessen:
            groessen[knoten] = None
            text = knoten.value if isinstance(knoten, yaml.ScalarNode) else ""
            groessen[knoten] = eigene = 8 + len(text) + sum(map(groesse, kinder(knoten)))
            return eigene
        bekannte = groessen[knoten]
        if bekannte is None or (zuwachs := zuwachs + bekannte) > MAX_ALIASZUWACHS:
            grund = f"aliases expand beyond the limit of {MAX_ALIASZUWACHS // 2**20} MiB"
            raise ConstructorError(None, None, grund, knoten.start_mark)
        return bekannte

    groesse(wurzel)


@contextmanager
def mit_yamlzeile(text: str) -> Iterator[None]:
    try:
        yield
    except yaml.MarkedYAMLError as fehler:
        # A quote or bracket that never closes is noticed far from where it opened.
        ort = fehler.problem_mark or fehler.context_mark
        beginn = (
            fehler.context_mark and f", {fehler.context} on line {fehler.context_mark.line + 1}"
        )
        grund = f"not valid YAML ({str(fehler.problem)[:120]}{beginn or ''})"
        if "mapping values are not allowed" in str(fehler.problem):
            grund += "; check its indentation, and put text that has a colon in quotes"
        raise Textfehler(ort.line + 1 if ort else 1, grund) from None
    except yaml.reader.ReaderError as fehler:
        zeile = text.encode()[: fehler.position].count(b"\n") + 1
        raise Textfehler(zeile, f"not valid YAML ({fehler.reason})") from None
    except RecursionError:
        raise Textfehler(1, ZU_TIEF) from None


def dokumente(leser: Yamlleser, mit_aliasen: bool = True) -> Iterator[yaml.Node]:
    while leser.check_node():
        if wurzel := leser.get_node():
            if mit_aliasen:
                _pruefe_aliase(wurzel)
            yield wurzel


def eintraege(wurzel: yaml.Node) -> list[yaml.Node]:
    alle = kinder(wurzel) if isinstance(wurzel, yaml.SequenceNode) else [wurzel]
    return [knoten for knoten in alle if knoten.tag != LEER]


def _null_als_typ(knoten: yaml.Node) -> None:
    """In a schema, `type: [string, null]` names two types."""
    for name, wert in paare(knoten):
        for typ in (kinder(wert) or [wert]) if name.value == "type" and not paare(wert) else ():
            typ.tag = TEXT if typ.value == "null" else typ.tag


def saetze_mit_schemas(text: str) -> list[Satz]:
    """Each document, or each entry of one that is a list."""
    saetze, leser = list[Satz](), Yamlleser(text)
    with mit_yamlzeile(text):
        for wurzel in dokumente(leser):
            pruefe_json(wurzel, set(), _null_als_typ)
            saetze += (Satz(k.start_mark.line + 1, leser.wert(k)) for k in eintraege(wurzel))
    return saetze


class _Fremdleser(Yamlleser):
    """For what this library has written. A Python object's tag is ignored, and nothing is run."""

    yaml_implicit_resolvers: ClassVar = yaml.CSafeLoader.yaml_implicit_resolvers  # type: ignore[misc]

    def ohne_tag(self, name: str, knoten: Any) -> Any:
        if isinstance(knoten, yaml.ScalarNode):
            return knoten.value
        if isinstance(knoten, yaml.MappingNode):
            return self.construct_mapping(knoten, deep=True)
        # A subclass of str, as aiohttp has for header names, is written as a list of its text.
        teile = self.construct_sequence(knoten, deep=True)
        return teile[0] if name.endswith("istr") and teile else teile


_Fremdleser.add_multi_constructor("tag:yaml.org,2002:python/", _Fremdleser.ohne_tag)


def lade_fremdes_yaml(text: str) -> list[Any]:
    leser = _Fremdleser(text)
    with mit_yamlzeile(text):
        # Looking for an anchor is far quicker than walking a document that has none.
        return list(map(leser.wert, dokumente(leser, mit_aliasen=bool(_ANKER.search(text)))))
