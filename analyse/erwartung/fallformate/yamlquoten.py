"""Text that YAML takes apart for lack of quotes, and the line that would keep it whole."""

import re
from collections.abc import Iterator
from typing import NoReturn

import yaml

from analyse.erwartung.aufruftext import AUFRUFBEGINN, ende_der_aufrufe, soll_aus
from analyse.erwartung.fallfelder import feldname
from analyse.fehler import Sollfehler, Textfehler
from analyse.geheimnisse import ohne_geheimes
from analyse.protokoll.yamlwerte import TEXT, Yamlleser, eintraege, paare

_MAX_ZEILEN = 10
_MAX_LAENGE = 2000
_IN_QUOTEN = r"""["](?:[^"\\]|\\.)*+"|'[^']*+'"""
_VOR_AUFRUF = re.compile(rf"""(?:[:-] +|[\[,] *|^ *)(?:(["']?)(?={AUFRUFBEGINN})|{_IN_QUOTEN})""")
_WERT = re.compile(r"(?P<davor> *+(?:- +)*+(?:(?P<feld>\w[\w ]*+): +|(?<=- )))(?P<wert>\S.*)")
# Quotes would not mend a list that lacks a comma, or a quote or bracket that never closes.
_KEIN_TEXT = re.compile(r"""\[[^\]]*\Z|\{[^}]*\Z|[\[{].*[\]}]\Z|"[^"]*\Z|'[^']*\Z""")
_RAUTE = re.compile(r" #\w.*")
# After a name or a whole call, a # can only begin a comment.
_OHNE_SAETZE = ("id", "stufe", "verboten", "soll", "soll_gesamt")


def _in_quoten(text: str) -> str:
    """Between single quotes, a backslash stays one."""
    return "'" + text.replace("'", "''") + "'"


def _mit_aufrufen_in_quoten(zeile: str) -> str:
    ab = 0
    while beginn := _VOR_AUFRUF.search(zeile, ab):
        von, quote = beginn.end(), beginn[1]
        bis = None if quote is None else ende_der_aufrufe(zeile, von)
        # Quotes of a kind that the text has too are replaced.
        if bis and (not quote or (zeile.startswith(quote, bis) and quote in zeile[von:bis])):
            davor = zeile[: von - len(quote)] + _in_quoten(zeile[von:bis])
            zeile, ab = davor + zeile[bis + len(quote) :], len(davor)
        else:
            ab = bis or von + (quote is not None)
    return zeile


def _mit_wert_in_quoten(zeile: str, nummer: int) -> str:
    if not (teile := _WERT.match(zeile.rstrip())) or _KEIN_TEXT.match(teile["wert"]):
        return zeile
    if (feld := feldname(teile["feld"])) in ("soll", "soll_gesamt") or (
        not teile["feld"] and re.match(AUFRUFBEGINN, teile["wert"])
    ):
        try:
            soll_aus(feld if teile["feld"] else "soll", teile["wert"])
        except Sollfehler as fehler:
            raise Textfehler(nummer, str(fehler)) from None
    return teile["davor"] + _in_quoten(teile["wert"])


def _fehlerzeile(zeilen: list[str]) -> int | None:
    """Counted from 0. At the file's end, it is the last."""
    try:
        for _ in yaml.parse("\n".join(zeilen), Yamlleser):
            pass
    except yaml.YAMLError as fehler:
        ort = getattr(fehler, "problem_mark", None)
        return min(ort.line, len(zeilen) - 1) if ort else 0
    return None


def _versuche(zeilen: list[str], fehlerzeile: int) -> Iterator[tuple[int, str]]:
    """The parser may notice a fault only on the next line that is not empty."""
    davor = [n for n in range(fehlerzeile) if zeilen[n].strip()][-1:]
    nummern = [n for n in (fehlerzeile, *davor) if len(zeilen[n]) <= _MAX_LAENGE]
    yield from ((n, _mit_aufrufen_in_quoten(zeilen[n])) for n in nummern)
    # A line that parses by itself has another fault, such as its indentation.
    for n in (n for n in nummern if _fehlerzeile([zeilen[n]]) is not None):
        yield n, _mit_wert_in_quoten(zeilen[n], n + 1)


def _verlange(neue: dict[int, str]) -> NoReturn:
    """By line, counted from 0. Each stands alone, so that it can be pasted."""
    erste, *weitere = neue
    texte = {n: f"\n{z}" if ohne_geheimes(z) == z else " (not shown)" for n, z in neue.items()}
    grund = f"not valid YAML as it stands; its text needs quotes:{texte[erste]}"
    raise Textfehler(erste + 1, grund + "".join(f"\nand line {n + 1}:{texte[n]}" for n in weitere))


def nenne_fehlende_quoten(text: str) -> None:
    """For text that does not parse. It raises only where quotes do get the parser further."""
    zeilen, neue = text.split("\n"), dict[int, str]()
    stelle = _fehlerzeile(zeilen)
    while stelle is not None and len(neue) < _MAX_ZEILEN:
        for nummer, zeile in _versuche(zeilen, stelle):
            versuch = [*zeilen[:nummer], zeile, *zeilen[nummer + 1 :]]
            if (danach := _fehlerzeile(versuch)) is None or danach > stelle:
                zeilen, stelle, neue[nummer] = versuch, danach, zeile
                break
        else:
            break
    if neue:
        _verlange(neue)


def _pruefe_ganzen_aufruf(knoten: yaml.Node, text: str) -> None:
    """YAML may parse call text, and yet cut it at a comma, a colon or a #."""
    wert = knoten.value
    if not isinstance(wert, str) or "(" not in wert or not re.match(AUFRUFBEGINN, wert):
        return
    von, bis = knoten.start_mark, knoten.end_mark
    if getattr(knoten, "style", None) or von.line != bis.line or text.startswith("\n", bis.index):
        return
    zeile = text[von.index - von.column : von.index + _MAX_LAENGE].partition("\n")[0]
    if not ende_der_aufrufe(wert, 0) and (ende_der_aufrufe(zeile, von.column) or 0) > bis.column:
        _verlange({von.line: _mit_aufrufen_in_quoten(zeile)})


def pruefe_ganzen_satz(knoten: yaml.Node, text: str) -> None:
    """YAML cuts `Show order #7` at its #. A comment has a blank after that, or two before."""
    von, bis = knoten.start_mark, knoten.end_mark
    schlicht = isinstance(knoten, yaml.ScalarNode) and not knoten.style and knoten.tag == TEXT
    if schlicht and (rest := _RAUTE.match(text, bis.index)):
        if von.line != bis.line:
            raise Textfehler(bis.line + 1, "the text ends before its #, unless it is in quotes")
        davor = text[von.index - von.column : von.index]
        _verlange({von.line: davor + _in_quoten(knoten.value + rest[0].rstrip())})


def pruefe_ungekuerzt(knoten: yaml.Node, text: str) -> None:
    _pruefe_ganzen_aufruf(knoten, text)
    for name, wert in paare(knoten):
        for teil in eintraege(wert) if feldname(name.value) not in _OHNE_SAETZE else ():
            pruefe_ganzen_satz(teil, text)
