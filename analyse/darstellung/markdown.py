"""Blocks as GitHub-flavoured Markdown. What models and users wrote stays inside code."""

import re
from collections.abc import Iterable, Iterator
from itertools import chain, takewhile

from msgspec.structs import replace

from analyse.auswertung.latenz import Histogramm
from analyse.darstellung.bloecke import (
    Absatz,
    Befehl,
    Block,
    Daten,
    Einschub,
    Eintrag,
    Kurve,
    Roh,
    Tabelle,
    Titel,
)
from analyse.darstellung.histogramm import beschriftung, zeichne
from analyse.darstellung.kurve import zeichne_kurve
from analyse.darstellung.meldungen import in_worten
from analyse.darstellung.zeichen import als_eine_zeile, entschaerfe
from analyse.meldung import Warnung

# Backslashes do not stop GitHub from linking addresses and mentions, so such words become code.
_AKTIV = re.compile(r"[\\`*\[\]<|~&$@#]|://|www\.|(?<![^\W_])_|_(?![^\W_])|:\w+:")
_LISTENANFANG = re.compile(r"(?:\d+[.)]|[-+>=])(?=\s|$)|^[>]|-{2,}$")
# GitHub refuses a comment of more than 65,536 characters. Some room is left for a heading.
MAX_KOMMENTAR = 65_000
_MAX_SATZ = 4000
_GEKUERZT = "*Shortened to fit a comment. The text and HTML formats have the rest.*\n\n"


def _zaun(text: str, mindestens: int) -> str:
    return "`" * max([mindestens, *(len(lauf) + 1 for lauf in re.findall("`+", text))])


def _code(text: str) -> str:
    zaun = _zaun(text, 1)
    luft = " " if "`" in text else ""
    return f"{zaun}{luft}{text}{luft}{zaun}" if text else ""


def _prosa(text: str) -> str:
    worte = als_eine_zeile(text).strip().split(" ")
    sichere = [_code(wort) if wort != "<" and _AKTIV.search(wort) else wort for wort in worte]
    if _LISTENANFANG.match(sichere[0]) and worte[1:]:
        sichere[0] = _code(worte[0])
    return " ".join(sichere)


def _codeblock(text: str, einzug: str = "") -> str:
    zaun = _zaun(text, 3)
    return "\n".join(einzug + zeile for zeile in (f"{zaun}text", *text.split("\n"), zaun))


def _reihe(zellen: Iterable[str]) -> str:
    texte = (_code(als_eine_zeile(z)) if isinstance(z, Daten) else _prosa(z) for z in zellen)
    return "| " + " | ".join(text.replace("|", "\\|") for text in texte) + " |"


def _tabelle(tabelle: Tabelle) -> str:
    linie = "|" + "".join("---|" if n < tabelle.links else "--:|" for n in range(len(tabelle.kopf)))
    return "\n".join([_reihe(tabelle.kopf), linie, *map(_reihe, tabelle.reihen)])


def _eintrag(eintrag: Eintrag) -> str:
    zeilen = [f"- {_prosa(eintrag.kopf)}", *(f"  {_prosa(satz)}" for satz in eintrag.saetze)]
    if daten := [*eintrag.daten, *filter(None, [eintrag.befehl])]:
        zeilen.append(_codeblock("\n".join(map(als_eine_zeile, daten)), "  "))
    return "\n".join(zeilen)


def _histogramm(histogramm: Histogramm) -> str:
    zeilen = []
    for reihe in histogramm.reihen:
        zeilen += [
            *map(als_eine_zeile, beschriftung(histogramm, reihe)),
            *zeichne(histogramm, reihe, 76),
        ]
    return _codeblock("\n".join(zeilen))


def _block(block: Block) -> str:
    match block:
        case Titel():
            return f"### {_prosa(block.text)}"
        case Absatz():
            fett = block.ton == "stark" or block.am_stueck
            return f"**{_prosa(block.text)}**" if fett else _prosa(block.text)
        case Tabelle():
            return _tabelle(block)
        case Eintrag():
            return _eintrag(block)
        case Roh():
            return f"{block.titel}:\n\n{_codeblock(entschaerfe(block.text))}"
        case Einschub():
            return "> " + "\n\n".join(map(_block, block.bloecke)).replace("\n", "\n> ")
        case Befehl():
            return f"{_prosa(block.wann)}:\n\n{_codeblock(als_eine_zeile(block.text))}"
        case Histogramm():
            return _histogramm(block)
        case Kurve():
            return _codeblock("\n".join(zeichne_kurve(block, 76)))


def _passende(stuecke: Iterable[str], platz: int) -> Iterator[str]:
    """One huge entry costs only itself. Bytes are counted, which no count of characters exceeds."""
    platz, gekuerzt = platz - len(_GEKUERZT), False
    for stueck in stuecke:
        if (laenge := len(stueck.encode())) <= platz:
            platz -= laenge
            yield stueck
        else:
            gekuerzt = True
            if laenge < MAX_KOMMENTAR // 8:
                break
    yield from [_GEKUERZT] if gekuerzt else ()


def als_markdown(
    bloecke: Iterable[Block], warnungen: list[Warnung], begrenzt: bool
) -> Iterator[str]:
    """Warnings follow the verdict, since the document's readers never see stderr."""
    alle = list(bloecke)
    kopf = list(takewhile(lambda block: isinstance(block, Absatz | Befehl), alle))
    if begrenzt and kopf and isinstance(urteil := kopf[0], Absatz) and len(urteil.text) > _MAX_SATZ:
        kopf[0] = replace(urteil, text=f"{urteil.text[:_MAX_SATZ]} ...")
    zitate = (f"> **Warning:** {_prosa(in_worten(warnung))}" for warnung in warnungen)
    teile = chain(map(_block, kopf), zitate, map(_block, alle[len(kopf) :]))
    stuecke = (f"{teil}\n\n" for teil in teile)
    return _passende(stuecke, MAX_KOMMENTAR) if begrenzt else stuecke
