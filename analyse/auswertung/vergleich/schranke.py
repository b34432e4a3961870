"""The gate for CI. It passes only what it has checked, and says what that was."""

from collections.abc import Iterator, Sequence

from msgspec import Struct

from analyse.auswertung.bericht import Laufbericht
from analyse.auswertung.mehrzahl import mit_nomen
from analyse.auswertung.statistik import MIN_GEAENDERTE
from analyse.auswertung.vergleich.ergebnis import (
    Paartest,
    Schranke,
    Schrankentests,
    Vergleich,
    Vergleichsart,
)
from analyse.begriffe import TESTENDE, Hinweis, Schrankenart

_LAUF = "{lauf}"
_MASSSTAB = {
    Schrankenart.FALL: "any worse case",
    Schrankenart.SIGNIFIKANT: "a significant drop",
    Schrankenart.BELEGT: "a drop beyond noise, overall or in one case",
    Schrankenart.AUFRUFE: "calls that no old round made",
}


class Anspruch(Struct, frozen=True):
    art: Schrankenart | None = None
    max_latenzfaktor: float | None = None


class Pruefling(Struct, frozen=True):
    """A pair of runs. `nie_gelungen` are its cases of --faelle that cannot get worse."""

    alt: Laufbericht
    neu: Laufbericht
    vergleich: Vergleich
    nie_gelungen: set[str]


def verlustgruende(alt: Laufbericht, neu: Laufbericht, vergleich: Vergleich) -> Iterator[str]:
    luecken = vergleich.luecken
    anzahlen = {
        "cases lost, unanswered or without soll": len(vergleich.nur_alt + vergleich.ausgefallen),
        "planned rounds that are missing": neu.fehlende_runden,
        "cases that lack rounds which the others have": len(luecken.runden),
        # A copy's looser `soll` leaves dialogues unfinished without anything being lost.
        "unfinished dialogues": 0 if vergleich.art is Vergleichsart.NEUBEWERTUNG else neu.unfertig,
        f"cases that break off where {alt.name} went on": len(luecken.zuege),
        "cases with a step that lost its soll": len(luecken.soll),
    }
    yield from (f"{was}: {anzahl}" for was, anzahl in anzahlen.items() if anzahl)
    if neu.uebersprungen > alt.uebersprungen:
        yield f"more unreadable lines: {neu.uebersprungen}, against {alt.uebersprungen}"
    if neu.verloren:
        yield "its recorder lost lines"


def _mehr_anfragefehler(pruefling: Pruefling, art: Schrankenart | None) -> Iterator[str]:
    alt, neu = pruefling.alt, pruefling.neu
    # Counted apart: a new `soll` can leave old dialogues unfinished, which must hide no outage.
    davor, danach = (lauf.anfragefehler - lauf.unfertig for lauf in (alt, neu))
    if danach * alt.runden > davor * neu.runden:
        yield f"more request errors: {danach} of {neu.runden}, against {davor} of {alt.runden}"
    # Errors that only moved to other cases leave the run's share as it was.
    elif art and (faelle := pruefling.vergleich.luecken.antworten):
        yield f"cases with more request errors: {len(faelle)}"


def _neues_verhalten(alt: Laufbericht, vergleich: Vergleich) -> Iterator[str]:
    if anzahl := len(vergleich.mit_neuen_aufrufen):
        yield f"cases with a round whose calls no round of {alt.name} made: {anzahl}"
    if anzahl := len(vergleich.nur_neu):
        yield f"cases that {alt.name} has no round of: {anzahl}"
    if not vergleich.nach_aufrufen:
        yield "no case could be compared"


def _belegte_einbrueche(test: Paartest, auch_einzelne: bool) -> Iterator[str]:
    if test.gepaart and test.signifikant and test.gepaart.aenderung < 0:
        yield f"a significant drop of {-100 * test.gepaart.aenderung:.1f} points"
    if auch_einzelne and test.belegt_schlechter:
        yield f"cases that got worse beyond noise: {len(test.belegt_schlechter)}"


def _einbrueche(art: Schrankenart, test: Paartest) -> Iterator[str]:
    if not (gepaart := test.gepaart):
        yield from () if art is Schrankenart.AUFRUFE else ["no case could be compared"]
        return
    if art is Schrankenart.FALL or test.p_wert is None:
        if gepaart.verschlechtert:
            yield f"cases that got worse: {gepaart.verschlechtert}"
        return
    if art in TESTENDE:
        yield from _belegte_einbrueche(test, art is Schrankenart.BELEGT)
    ungeprueft = test.zu_wenige_runden if art is Schrankenart.BELEGT else gepaart.verschlechtert
    if ungeprueft and gepaart.faelle < MIN_GEAENDERTE:
        yield f"cases that got worse, with too few paired for a test: {ungeprueft}"


def _rueckschritte(art: Schrankenart, tests: Schrankentests) -> Iterator[str]:
    gruende = dict.fromkeys(_einbrueche(art, tests.beurteilt), "")
    for grund in _einbrueche(art, tests.geliefert) if tests.geliefert else ():
        gruende.setdefault(grund, "as delivered to the application, ")
    if art in TESTENDE and (test := tests.mit_fehlern) and test.gepaart:
        # Errors fail these gates only beyond noise, which few cases can show only one by one.
        einzeln = art is Schrankenart.BELEGT or test.gepaart.faelle < MIN_GEAENDERTE
        for grund in _belegte_einbrueche(test, einzeln):
            gruende.setdefault(grund, "with request errors as failed rounds, ")
    yield from (zaehlweise + grund for grund, zaehlweise in gruende.items())


def _an_faellen(art: Schrankenart, pruefling: Pruefling) -> Iterator[str]:
    vergleich = pruefling.vergleich
    for lauf in (pruefling.alt, pruefling.neu):
        if anzahl := lauf.hinweise.get(Hinweis.OHNE_INHALT):
            yield f"answers of {lauf.name} whose content was not logged: {anzahl}"
    if art is Schrankenart.AUFRUFE:
        yield from _neues_verhalten(pruefling.alt, vergleich)
    if vergleich.schrankentests:
        yield from _rueckschritte(art, vergleich.schrankentests)
    faelle = {
        "cases whose question changed and that got worse": vergleich.andere_frage_schlechter,
        "cases with a new call of a forbidden tool": vergleich.verbotene,
        "cases of --faelle that meet no line": vergleich.ohne_zeile,
        "cases that cannot be checked, since they expect a redacted value": vergleich.unpruefbar,
    }
    yield from (f"{was}: {len(ids)}" for was, ids in faelle.items() if ids)


def _an_latenzen(hoechstens: float, pruefling: Pruefling) -> Iterator[str]:
    davor, danach = (
        lauf.zeilen - lauf.dauer_s.anzahl - lauf.anfragefehler + lauf.unfertig
        for lauf in (pruefling.alt, pruefling.neu)
    )
    if danach > davor:
        yield f"more answers without a latency: {danach}, against {davor}"
    median, mittel = pruefling.vergleich.latenzfaktor, pruefling.vergleich.latenzmittel
    if median is None or mittel is None:
        yield "there are no latencies to hold against the bound"
    elif not median <= hoechstens:
        yield f"latency x{median:.2f}, above the bound of x{hoechstens:g}"
    elif not mittel <= hoechstens:
        yield f"latency x{mittel:.2f} in the geometric mean, above the bound of x{hoechstens:g}"


def _verstoesse(anspruch: Anspruch, pruefling: Pruefling) -> Iterator[str]:
    yield from verlustgruende(pruefling.alt, pruefling.neu, pruefling.vergleich)
    if anspruch.art not in TESTENDE:
        yield from _mehr_anfragefehler(pruefling, anspruch.art)
    if anspruch.art:
        yield from _an_faellen(anspruch.art, pruefling)
    if anspruch.max_latenzfaktor is not None:
        yield from _an_latenzen(anspruch.max_latenzfaktor, pruefling)


def _jeder_von(namen: list[str], alle: int) -> str:
    if len(namen) == alle > 2:
        return f"each of the {alle} later runs"
    return f"each of {', '.join(namen[:-1])} and {namen[-1]}" if namen[1:] else namen[0]


def _umfang(anspruch: Anspruch, neu: Laufbericht, vergleich: Vergleich) -> str:
    teile = [f"{mit_nomen(neu.runden, 'round')} of {_LAUF} for losses"]
    if (faktor := anspruch.max_latenzfaktor) is not None:
        faelle = f"{vergleich.latenzfaelle:,} of its {neu.faelle:,} cases"
        teile.append(f"the mean and the median latency of {faelle} against x{faktor:g}")
    if not (anspruch.art and (tests := vergleich.schrankentests)):
        return f"{' and '.join(teile)}, but no verdicts"
    gepaart = tests.beurteilt.gepaart.faelle if tests.beurteilt.gepaart else 0
    if anspruch.art is Schrankenart.AUFRUFE:
        gepaart = vergleich.nach_aufrufen
    teile.append(
        f"{gepaart:,} of its {neu.faelle:,} cases for {_MASSSTAB[anspruch.art]}, "
        "as judged and as delivered"
    )
    return f"{', '.join(teile[:-1])}, and {teile[-1]}"


def _im_zweifel(art: Schrankenart, neu: Laufbericht, vergleich: Vergleich) -> Iterator[str]:
    tests = vergleich.schrankentests
    if art is Schrankenart.BELEGT and tests and (anzahl := tests.beurteilt.zu_wenige_runden):
        yield f"not {mit_nomen(anzahl, 'worse case')} of {neu.name} singly, for lack of rounds"
    if anzahl := neu.hinweise.get(Hinweis.UNBEKANNTES_FORMAT, 0):
        antworten = mit_nomen(anzahl, "answer")
        yield f"not what looks like calls in an unknown format, in {antworten} of {neu.name}"
    if anzahl := neu.hinweise.get(Hinweis.GESCHWAERZT, 0):
        antworten = mit_nomen(anzahl, "answer")
        yield f"credentials only by their placeholders, in {antworten} of {neu.name}"


def _nie_gelungene(prueflinge: Sequence[Pruefling], davor: str) -> Iterator[str]:
    if anzahl := len({fall for pruefling in prueflinge for fall in pruefling.nie_gelungen}):
        geaendert = any(pruefling.vergleich.anderes_soll for pruefling in prueflinge)
        welche = "of --faelle or with a changed soll" if geaendert else "of --faelle"
        yield f"not {mit_nomen(anzahl, 'failing case')} {welche} that {davor} did not pass either"


def pruefe(anspruch: Anspruch, prueflinge: Sequence[Pruefling]) -> Schranke:
    gruende: list[str] = []
    # Runs of which the same was checked are named together.
    je_umfang: dict[str, list[str]] = {}
    for pruefling in prueflinge:
        neu = pruefling.neu
        gruende += (f"{neu.name}: {grund}" for grund in _verstoesse(anspruch, pruefling))
        je_umfang.setdefault(_umfang(anspruch, neu, pruefling.vergleich), []).append(neu.name)
    geprueft = [
        umfang.replace(_LAUF, _jeder_von(namen, len(prueflinge)))
        for umfang, namen in je_umfang.items()
    ]
    erster = prueflinge[0].alt.name
    gegen_ersten = all(pruefling.alt.name == erster for pruefling in prueflinge)
    if not gegen_ersten:
        geprueft.append("each against the run before it")
    if anspruch.art:
        for pruefling in prueflinge:
            geprueft += _im_zweifel(anspruch.art, pruefling.neu, pruefling.vergleich)
    if anspruch.art not in (None, Schrankenart.AUFRUFE):
        geprueft += _nie_gelungene(prueflinge, erster if gegen_ersten else "the run before")
    return Schranke(not gruende, gruende, "; ".join(geprueft), anspruch.art)
