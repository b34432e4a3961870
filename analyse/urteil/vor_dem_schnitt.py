"""Whether a cut answer was wrong before the cut. In doubt it was not."""

from collections.abc import Iterator
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from analyse.begriffe import Aufruf, Fragment, Lesung
from analyse.erwartung.aufrufpaare import Paar, je_argument, paare_rest, trifft
from analyse.erwartung.matcher import matcher_in, passt, passt_soweit
from analyse.erwartung.paarung import groesste_zuordnung
from analyse.erwartung.regeln import Regeln
from analyse.erwartung.soll import Aufrufliste, Erwartet, Soll, Variante
from analyse.jsonwerte import als_text
from analyse.protokoll.antwortbeleg import GESPEICHERT
from analyse.urteil.befund import NATIV


class Bisher(Struct, frozen=True):
    """What an answer had called when it was cut. `letzter` could have gone on."""

    ganze: tuple[Aufruf, ...]
    letzter: Fragment | None
    # A server may have closed its last value, and a tag may be part of that.
    letzter_wert_offen: bool = False

    @property
    def anzahl(self) -> int:
        return len(self.ganze) + (self.letzter is not None)


def bisher_in(lesung: Lesung, regeln: Regeln) -> Bisher:
    ganze, letzter, wert_offen = lesung.aufrufe, lesung.fragment, False
    if letzter:
        ganze += letzter.davor
        # Of a key that is given twice, the later value counts.
        fertige = {n: w for n, w in (letzter.arguments or {}).items() if n != letzter.offen}
        letzter = replace(letzter, arguments=fertige)
    elif ganze and not lesung.bruch:
        *ganze_davor, aufruf = ganze
        ganze, wert_offen = (
            tuple(ganze_davor),
            lesung.offen or lesung.dialekt in (NATIV, GESPEICHERT),
        )
        name_offen = wert_offen and not aufruf.arguments
        letzter = Fragment(aufruf.name, aufruf.arguments, name_offen=name_offen)
    if letzter and regeln.ignoriere:
        gekuerzt = regeln.ohne_ignorierte(Aufruf(letzter.name or "", letzter.arguments or {}))
        letzter = replace(letzter, arguments=gekuerzt.arguments if letzter.name else {}, offen=None)
    return Bisher(tuple(map(regeln.ohne_ignorierte, ganze)), letzter, wert_offen)


def _name_passt(erwartet: Erwartet, fragment: Fragment) -> bool:
    if fragment.name is None:
        return True
    if not fragment.name_offen:
        return passt(erwartet.name, fragment.name)
    return not isinstance(erwartet.name, str) or erwartet.name.startswith(fragment.name)


def _koennte_weitergehen(erwartet: Any, wert: Any) -> bool:
    """Whether the expected value may be a longer one that starts so."""
    return bool(matcher_in(erwartet)[0]) or als_text(wert).rstrip('"]}') in als_text(erwartet)


def _koennte_treffen(erwartet: Erwartet, fragment: Fragment, wert_offen: bool) -> bool:
    argumente, erwartete = dict(fragment.arguments or {}), je_argument(erwartet)
    if wert_offen and argumente:
        name, wert = argumente.popitem()
        if erwartete is not None and not _koennte_weitergehen(erwartete.get(name), wert):
            argumente[name] = wert
    beliebige = erwartete is None or matcher_in(erwartet.arguments)[0] == "$mindestens"
    return (
        _name_passt(erwartet, fragment)
        and passt_soweit(erwartet.arguments, argumente)
        and (beliebige or fragment.offen in (None, *(erwartete or ())))
    )


def _passende(bisher: Bisher, soll: Aufrufliste, geordnet: bool) -> dict[int, int]:
    """From each call that can still be right to its place in `soll`."""

    def passt_zu(i: int, s: int) -> bool:
        if bisher.letzter and i == len(bisher.ganze):
            return _koennte_treffen(soll[s], bisher.letzter, bisher.letzter_wert_offen)
        return trifft(soll[s], bisher.ganze[i])

    alle = range(len(soll))
    return groesste_zuordnung(
        [alle[i : i + 1] if geordnet else alle for i in range(bisher.anzahl)], passt_zu
    )


def _ist_erreichbar(bisher: Bisher, variante: Variante) -> bool:
    if variante.aufrufe is None or variante.weitere:
        return True
    return len(_passende(bisher, variante.aufrufe, variante.geordnet)) == bisher.anzahl


def _koennte_anders_kommen(lesung: Lesung, soll: Soll | None) -> bool:
    """Whether more text could have shown that these calls are not the answer."""
    worte_genuegen = any(variante.aufrufe == () for variante in soll or ())
    return lesung.vielleicht_entwurf or (lesung.vielleicht_satz and worte_genuegen)


def ist_schon_falsch(lesung: Lesung, soll: Soll | None, regeln: Regeln) -> bool:
    if _koennte_anders_kommen(lesung, soll):
        return False
    if lesung.kaputt or soll is None:
        return lesung.kaputt
    bisher = bisher_in(lesung, regeln)
    return not any(_ist_erreichbar(bisher, variante) for variante in soll)


def falsche_paare(bisher: Bisher, soll: Aufrufliste) -> Iterator[Paar]:
    """The calls that can no longer be right, each with the expectation that it comes closest to."""
    aufrufe = list(bisher.ganze)
    if letzter := bisher.letzter:
        offene = {} if letzter.offen is None else {letzter.offen: "..."}
        name = (letzter.name or "") + ("..." if letzter.name_offen or not letzter.name else "")
        aufrufe.append(Aufruf(name, (letzter.arguments or {}) | offene))
    treffer = {s: i for i, s in _passende(bisher, soll, geordnet=False).items()}
    for erwartet, aufruf in paare_rest(soll, aufrufe, treffer):
        if letzter and erwartet and aufruf is aufrufe[-1] and (erwartete := je_argument(erwartet)):
            # What it had not come to yet is no fault, and neither is a value that it had begun.
            gegebene = {n: w for n, w in erwartete.items() if n in aufruf.arguments}
            gegebene |= offene if letzter.offen in erwartete else {}
            erwartet = Erwartet(erwartet.name, gegebene)
        if aufruf:
            yield erwartet, aufruf
