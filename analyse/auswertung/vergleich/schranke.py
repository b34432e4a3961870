"""The gate for CI. It passes only what it has checked, and says what that was."""

from collections.abc import Iterator, Sequence

from msgspec import Struct

from analyse.auswertung.bericht import Laufbericht
from analyse.auswertung.mehrzahl import mit_nomen
from analyse.auswertung.statistik import MIN_GEAENDERTE
from analyse.auswertung.vergleich.ergebnis import Paartest, Schranke, Vergleich, Vergleichsart
from analyse.begriffe import Hinweis, Schrankenart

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


class Ungeprueft(Struct, frozen=True):
    """Counts of the cases of --faelle that no gate on verdicts can fail on."""

    ohne_zeile: int
    nie_gelungen: int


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
    # Counted apart: a new `soll` can leave old dialogues unfinished, which must hide no outage.
    davor, danach = (lauf.anfragefehler - lauf.unfertig for lauf in (alt, neu))
    if danach * alt.runden > davor * neu.runden:
        yield f"more request errors: {danach} of {neu.runden}, against {davor} of {alt.runden}"
    if neu.uebersprungen > alt.uebersprungen:
        yield f"more unreadable lines: {neu.uebersprungen}, against {alt.uebersprungen}"


def _neues_verhalten(alt: Laufbericht, vergleich: Vergleich) -> Iterator[str]:
    if anzahl := len(vergleich.mit_neuen_aufrufen):
        yield f"cases with a round whose calls no round of {alt.name} made: {anzahl}"
    if anzahl := len(vergleich.nur_neu):
        yield f"cases that {alt.name} has no round of: {anzahl}"
    if not vergleich.nach_aufrufen:
        yield "no case could be compared"


def _einbrueche(art: Schrankenart, test: Paartest) -> Iterator[str]:
    if not (gepaart := test.gepaart):
        yield from () if art is Schrankenart.AUFRUFE else ["no case could be compared"]
        return
    if art is Schrankenart.FALL or test.p_wert is None:
        if gepaart.verschlechtert:
            yield f"cases that got worse: {gepaart.verschlechtert}"
        return
    if art is not Schrankenart.AUFRUFE and test.signifikant and gepaart.aenderung < 0:
        yield f"a significant drop of {-100 * gepaart.aenderung:.1f} points"
    if art is Schrankenart.BELEGT and test.belegt_schlechter:
        yield f"cases that got worse beyond noise: {len(test.belegt_schlechter)}"
    ungeprueft = test.zu_wenige_runden if art is Schrankenart.BELEGT else gepaart.verschlechtert
    if ungeprueft and gepaart.faelle < MIN_GEAENDERTE:
        yield f"cases that got worse, with too few paired for a test: {ungeprueft}"


def _rueckschritte(art: Schrankenart, vergleich: Vergleich) -> Iterator[str]:
    yield from (beurteilt := list(_einbrueche(art, vergleich)))
    if vergleich.geliefert:
        for grund in _einbrueche(art, vergleich.geliefert):
            if grund not in beurteilt:
                yield f"as delivered, where the server left calls as text, {grund}"
    if anzahl := len(vergleich.andere_frage_schlechter):
        yield f"cases whose question changed and that got worse: {anzahl}"


def _verstoesse(
    anspruch: Anspruch, alt: Laufbericht, neu: Laufbericht, vergleich: Vergleich
) -> Iterator[str]:
    yield from (verluste := list(verlustgruende(alt, neu, vergleich)))
    # Errors that only moved to other cases leave the run's share as it was.
    je_fall = anspruch.art in (Schrankenart.FALL, Schrankenart.AUFRUFE)
    if je_fall and not verluste and vergleich.luecken.antworten:
        yield f"cases with more request errors: {len(vergleich.luecken.antworten)}"
    for lauf in (alt, neu) if anspruch.art else ():
        if anzahl := lauf.hinweise.get(Hinweis.OHNE_INHALT):
            yield f"answers of {lauf.name} whose content was not logged: {anzahl}"
    if anspruch.art is Schrankenart.AUFRUFE:
        yield from _neues_verhalten(alt, vergleich)
    if anspruch.art:
        yield from _rueckschritte(anspruch.art, vergleich)
    if (hoechstens := anspruch.max_latenzfaktor) is None:
        return
    davor, danach = (b.zeilen - b.dauer_s.anzahl - b.anfragefehler + b.unfertig for b in (alt, neu))
    if danach > davor:
        yield f"more answers without a latency: {danach}, against {davor}"
    if vergleich.latenzfaktor is None:
        yield "there are no latencies to hold against the bound"
    elif not vergleich.latenzfaktor <= hoechstens:
        yield f"latency x{vergleich.latenzfaktor:.2f}, above the bound of x{hoechstens:g}"


def _jeder_von(namen: list[str], alle: int) -> str:
    if len(namen) == alle > 2:
        return f"each of the {alle} later runs"
    return f"each of {', '.join(namen[:-1])} and {namen[-1]}" if namen[1:] else namen[0]


def _umfang(anspruch: Anspruch, neu: Laufbericht, vergleich: Vergleich) -> str:
    teile = [f"{mit_nomen(neu.runden, 'round')} of {_LAUF} for losses"]
    if (faktor := anspruch.max_latenzfaktor) is not None:
        faelle = f"{vergleich.latenzfaelle:,} of its {neu.faelle:,} cases"
        teile.append(f"the median latency of {faelle} against x{faktor:g}")
    if not anspruch.art:
        return f"{' and '.join(teile)}, but no verdicts"
    gepaart = vergleich.gepaart.faelle if vergleich.gepaart else 0
    if anspruch.art is Schrankenart.AUFRUFE:
        gepaart = vergleich.nach_aufrufen
    teile.append(
        f"{gepaart:,} of its {neu.faelle:,} cases for {_MASSSTAB[anspruch.art]}, "
        "as judged and as delivered"
    )
    return f"{', '.join(teile[:-1])}, and {teile[-1]}"


def _im_zweifel(art: Schrankenart, neu: Laufbericht, vergleich: Vergleich) -> Iterator[str]:
    if art is Schrankenart.BELEGT and (anzahl := vergleich.zu_wenige_runden):
        yield f"not {mit_nomen(anzahl, 'worse case')} of {neu.name} singly, for lack of rounds"
    if anzahl := neu.hinweise.get(Hinweis.UNBEKANNTES_FORMAT, 0):
        antworten = mit_nomen(anzahl, "answer")
        yield f"not what looks like calls in an unknown format, in {antworten} of {neu.name}"


def pruefe(
    anspruch: Anspruch,
    berichte: Sequence[Laufbericht],
    vergleiche: Sequence[Vergleich],
    ungeprueft: Ungeprueft,
) -> Schranke:
    nach_name = {bericht.name: bericht for bericht in berichte}
    gruende: list[str] = []
    # Runs of which the same was checked are named together.
    je_umfang: dict[str, list[str]] = {}
    for vergleich in vergleiche:
        alt, neu = nach_name[vergleich.alt], nach_name[vergleich.neu]
        gruende += (f"{neu.name}: {grund}" for grund in _verstoesse(anspruch, alt, neu, vergleich))
        je_umfang.setdefault(_umfang(anspruch, neu, vergleich), []).append(neu.name)
    geprueft = [
        umfang.replace(_LAUF, _jeder_von(namen, len(vergleiche)))
        for umfang, namen in je_umfang.items()
    ]
    gegen_ersten = all(vergleich.alt == berichte[0].name for vergleich in vergleiche)
    if not gegen_ersten:
        geprueft.append("each against the run before it")
    if anspruch.art:
        for vergleich in vergleiche:
            geprueft += _im_zweifel(anspruch.art, nach_name[vergleich.neu], vergleich)
    if anzahl := ungeprueft.ohne_zeile:
        geprueft.append(f"not {mit_nomen(anzahl, 'case')} of --faelle that no line meets")
    if anzahl := ungeprueft.nie_gelungen:
        faelle = mit_nomen(anzahl, "failing case")
        davor = berichte[0].name if gegen_ersten else "the run before"
        geaendert = any(vergleich.anderes_soll for vergleich in vergleiche)
        welche = "of --faelle or with a changed soll" if geaendert else "of --faelle"
        geprueft.append(f"not {faelle} {welche} that {davor} did not pass either")
    return Schranke(not gruende, gruende, "; ".join(geprueft), anspruch.art)
