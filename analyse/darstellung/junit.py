"""A report or a comparison as JUnit XML: a suite per run, and a test per case.

In a report a case fails if a round of it does. In a comparison it fails if it got worse or was
lost. Neither holds where a gate has looked at that and passed.
"""

from collections.abc import Iterable, Iterator
from typing import Literal
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from msgspec import Struct
from msgspec.structs import replace

from analyse.auswertung.bericht import Bericht, Laufbericht
from analyse.auswertung.fallzeilen import Fallzeile
from analyse.auswertung.schranke.ergebnis import Schranke
from analyse.auswertung.vergleich.ergebnis import Gegenueberstellung, Vergleich
from analyse.begriffe import OHNE_URTEILE, UNENTSCHIEDEN, Befund, Schrankenart
from analyse.darstellung import wortlaut as w
from analyse.darstellung.bericht import massstab
from analyse.darstellung.bloecke import Ansicht
from analyse.darstellung.einzelfall import kurze_gruende
from analyse.darstellung.kennzahlen import bewegtes, summensatz
from analyse.darstellung.meldungen import in_worten
from analyse.darstellung.schranke import faelle_je_grund, schrankensatz
from analyse.darstellung.vergleich.faelle import fallwechsel, verluste
from analyse.darstellung.vergleich.schlagzeile import schlagzeile
from analyse.darstellung.vergleich.verhalten import befund, merkmalstext
from analyse.darstellung.zeichen import als_eine_zeile

_ZAEHLER = {"failures": "failure", "errors": "error", "skipped": "skipped"}
_KEIN_XML = str.maketrans({"\ufffe": "\\ufffe", "\uffff": "\\uffff"})


class _Test(Struct, frozen=True):
    """Without an `ausgang`, it passed."""

    name: str
    stufe: str = ""
    ausgang: Literal["failure", "error", "skipped"] | None = None
    meldung: str = ""
    zeilen: Iterable[str] = ()


def _text(text: str) -> str:
    return als_eine_zeile(text).translate(_KEIN_XML)


def _im_lauf(fall: Fallzeile, nummer: int, ansicht: Ansicht) -> _Test | None:
    if not (stand := fall.staende[nummer]):
        return None
    name, einzelheit = ansicht.name(fall.fall), fall.einzelheiten[nummer]
    if stand.befund == Befund.GELUNGEN:
        return _Test(name, fall.stufe)
    if stand.befund == Befund.OHNE_SOLL:
        return _Test(name, fall.stufe, "skipped", "it has no soll")
    runden = f"; {w.von(stand.gelungen, stand.runden)} rounds gelungen" if stand.runden > 1 else ""
    return _Test(
        name,
        fall.stufe,
        "error" if stand.befund in UNENTSCHIEDEN else "failure",
        stand.befund + " by its log's own outcome" * (stand.befund == Befund.GESCHEITERT) + runden,
        kurze_gruende(einzelheit, ansicht.alle) if einzelheit else (),
    )


def _geduldet(test: _Test, schranke: Schranke | None) -> _Test:
    if schranke and schranke.bestanden and test.ausgang in ("failure", "error"):
        return replace(test, ausgang="skipped", meldung=f"within the gate: {test.meldung}")
    return test


def _zum_lauf(bericht: Bericht, nummer: int, ansicht: Ansicht) -> Iterator[_Test]:
    faelle = filter(None, (_im_lauf(fall, nummer, ansicht) for fall in bericht.falltabelle))
    for test in (*faelle, *_vollstaendigkeit(bericht.laeufe[nummer])):
        yield _geduldet(test, bericht.schranke)


def _vollstaendigkeit(lauf: Laufbericht) -> Iterator[_Test]:
    """What is missing has no case that could fail for it."""
    fehlend = {
        "planned rounds that are missing": lauf.fehlende_runden,
        "recordings that lost lines": int(lauf.verloren),
        "unreadable lines": lauf.uebersprungen,
        "rounds without an answer": lauf.ohne_antwort,
        "unfinished rounds": lauf.unfertig,
        "rounds that lack their outcome": lauf.ohne_ausgang,
    }
    if gruende := [f"{was}: {anzahl:,}" for was, anzahl in fehlend.items() if anzahl]:
        yield _Test("(the run is complete)", "", "error", "; ".join(gruende))


def _rueckschritte(
    vergleich: Vergleich, schranke: Schranke | None, ansicht: Ansicht
) -> dict[str, list[str]]:
    """By case, a message and its details."""
    alle = {fall: [titel] for titel, ids in verluste(vergleich).items() for fall in ids}
    if schranke and schranke.art is Schrankenart.AUFRUFE:
        alle |= {fall: [f"Only in {vergleich.neu}"] for fall in vergleich.nur_neu}
    if schranke and schranke.art is Schrankenart.VERHALTEN and vergleich.verhalten:
        for merkmal in vergleich.verhalten.merkmale:
            for fall in merkmal.faelle:
                alle.setdefault(fall, []).append(f"Part of a finding: {merkmalstext(merkmal)}")
    for wechsel in (*vergleich.neue_aufrufe, *vergleich.verschlechtert, *vergleich.rueckfaelle):
        eintrag = fallwechsel(wechsel, vergleich, ansicht)
        alle[wechsel.fall] = [eintrag.kopf, *eintrag.daten]
    return alle


def _zum_vergleich(ergebnis: Gegenueberstellung, nummer: int, ansicht: Ansicht) -> Iterator[_Test]:
    schranke, vergleich = ergebnis.schranke, ergebnis.vergleiche[nummer - 1]
    rueckschritte = _rueckschritte(vergleich, schranke, ansicht)
    basis = ergebnis.laeufe.index(ergebnis.lauf(vergleich.alt))
    ungeprueft = dict.fromkeys(vergleich.nicht_nach_aufrufen, "a run has no answer with content")
    if schranke and schranke.art is Schrankenart.VERHALTEN:
        ungeprueft = dict.fromkeys(vergleich.nur_neu, "a new case")
    ohne_urteile = schranke and schranke.art in OHNE_URTEILE
    for fall in ergebnis.falltabelle:
        name, stand = ansicht.name(fall.fall), fall.staende[nummer]
        if zeilen := rueckschritte.get(fall.fall):
            yield _geduldet(_Test(name, fall.stufe, "failure", zeilen[0], zeilen[1:]), schranke)
        elif fall.fall in ungeprueft:
            yield _Test(name, fall.stufe, "skipped", f"not checked: {ungeprueft[fall.fall]}")
        elif stand and (stand.befund == Befund.GELUNGEN or ohne_urteile):
            yield _Test(name, fall.stufe)
        elif test := _im_lauf(fall, nummer, ansicht):
            davor = "no worse than before: " if fall.staende[basis] else "a new case: "
            davor = "" if stand and stand.befund == Befund.OHNE_SOLL else davor
            yield _Test(name, fall.stufe, "skipped", davor + test.meldung, test.zeilen)


def _im_ganzen(vergleich: Vergleich) -> Iterator[str]:
    yield f"{schlagzeile(vergleich).fazit}."
    if test := vergleich.verhalten:
        yield from [f"{befund(test)}."] if vergleich.gepaart else ()
        yield from map(merkmalstext, test.merkmale)
    yield from bewegtes(vergleich)


def _zur_schranke(schranke: Schranke, gruende: Iterable[str]) -> _Test:
    befehle = [z for abhilfe in schranke.abhilfen for z in (f"{abhilfe.wann}:", abhilfe.befehl)]
    satz = schrankensatz(schranke).text
    return _Test("gate", "", None if schranke.bestanden else "failure", satz, [*gruende, *befehle])


def _zaehle(element: Element) -> None:
    element.set("tests", str(len(element.findall(".//testcase"))))
    for name, ausgang in _ZAEHLER.items():
        element.set(name, str(len(element.findall(f".//testcase/{ausgang}"))))


def _suite(name: str, tests: Iterable[_Test], saetze: Iterable[str] = ()) -> Element:
    suite = Element("testsuite", name=_text(name))
    for test in tests:
        klasse = f"{name}.{test.stufe}" if test.stufe else name
        element = SubElement(suite, "testcase", classname=_text(klasse), name=_text(test.name))
        if test.ausgang:
            ausgang = SubElement(element, test.ausgang, message=_text(test.meldung))
            ausgang.text = "\n".join(map(_text, [test.meldung, *test.zeilen]))
        elif test.meldung:
            SubElement(element, "system-out").text = _text(test.meldung)
    if text := "\n".join(map(_text, filter(None, saetze))):
        SubElement(suite, "system-out").text = text
    _zaehle(suite)
    return suite


def als_junit(ergebnis: Bericht | Gegenueberstellung, ansicht: Ansicht) -> str:
    wurzel = Element("testsuites", name="analyse")
    if isinstance(ergebnis, Bericht):
        for nummer, lauf in enumerate(ergebnis.laeufe):
            saetze = [*(satz.text for satz in massstab(lauf)), summensatz(lauf)]
            wurzel.append(_suite(lauf.name, _zum_lauf(ergebnis, nummer, ansicht), saetze))
    else:
        for nummer, paar in enumerate(ergebnis.vergleiche, 1):
            tests = _zum_vergleich(ergebnis, nummer, ansicht)
            laeufe = map(ergebnis.lauf, (paar.alt, paar.neu))
            saetze = [*_im_ganzen(paar), *(s.text for lauf in laeufe for s in massstab(lauf))]
            wurzel.append(_suite(f"{paar.alt} -> {paar.neu}", tests, saetze))
    if schranke := ergebnis.schranke:
        gruende = faelle_je_grund(schranke, ansicht) if isinstance(ergebnis, Bericht) else ()
        wurzel.append(_suite("gate", [_zur_schranke(schranke, gruende)]))
    if warnungen := [_text(in_worten(warnung)) for warnung in ergebnis.warnungen]:
        SubElement(wurzel[0], "system-err").text = "\n".join(warnungen)
    _zaehle(wurzel)
    indent(wurzel)
    return f'<?xml version="1.0" encoding="utf-8"?>\n{tostring(wurzel, encoding="unicode")}\n'
