"""The wording of each kind of `Meldung`. `{anzahl}` is the number of its cases, unless it says."""

from analyse.darstellung.sprache import FACHLICH, Sprache
from analyse.meldung import Warnung

_GRUENDE = {
    "verlorene_faelle": "cases lost, unanswered or without {soll}: {anzahl}",
    "fehlende_runden": "planned rounds that are missing: {anzahl}",
    "weniger_runden": "cases that lack rounds which the others have: {anzahl}",
    "unfertig": "unfinished dialogues: {anzahl}",
    "abgebrochen": "cases that break off where {alt} went on: {anzahl}",
    "soll_verloren": "cases with a step that lost its {soll}: {anzahl}",
    "mehr_unlesbare": "more unreadable lines: {danach}, against {davor}",
    "zeilen_verloren": "its recorder lost lines",
    "mehr_anfragefehler": "more request errors: {danach} of {runden}, against {davor} of {alte}",
    "verschobene_anfragefehler": "cases with more request errors: {anzahl}",
    "neue_aufrufe": "cases with a round whose calls no round of {alt} made: {anzahl}",
    "neue_faelle": "cases that {alt} has no round of: {anzahl}",
    "nichts_verglichen": "no case could be compared",
    "einbruch": "a significant drop of {punkte:.1f} points",
    "belegt_schlechter": "cases that got worse beyond noise: {anzahl}",
    "schlechter": "cases that got worse: {anzahl}",
    "schlechter_ohne_test": "cases that got worse, with too few paired for a test: {anzahl}",
    "ohne_inhalt": "answers of {name} whose content was not logged: {anzahl}",
    "andere_frage_schlechter": "cases whose question changed and that got worse: {anzahl}",
    "verbotene": "cases with a new call of a forbidden tool: {anzahl}",
    "ohne_zeile": "cases of {--faelle} that meet no line: {anzahl}",
    "unpruefbar": "cases that cannot be checked, since they expect a redacted value: {anzahl}",
    "mehr_ohne_latenz": "more answers without a latency: {danach}, against {davor}",
    "keine_latenzen": "there are no latencies to hold against the bound",
    "latenz": "latency x{faktor:.2f}, above the bound of x{grenze:g}",
    "latenzmittel": "latency x{faktor:.2f} in the geometric mean, above the bound of x{grenze:g}",
}
# These go on from "Checked: ...".
_VORBEHALTE = {
    "gegen_vorigen": "each against the run before it",
    "nicht_einzeln": "not {anzahl:#worse case} of {name} singly, for lack of rounds",
    "nicht_unbekanntes_format": "not what looks like calls in an unknown format, "
    "in {anzahl:#answer} of {name}",
    "nur_platzhalter": "credentials only by their placeholders, in {anzahl:#answer} of {name}",
    "nie_gelungen": "not {anzahl:#failing case} of {--faelle}"
    "{anderes_soll:? or with a changed {soll}} that {alt}{vorher:?the run before} "
    "did not pass either",
}
WORTLAUTE = _GRUENDE | _VORBEHALTE


def in_worten(meldung: Warnung, sprache: Sprache = FACHLICH) -> str:
    if isinstance(meldung, str):
        return meldung
    return sprache(WORTLAUTE[meldung.art], **{"anzahl": len(meldung.faelle), **meldung.werte})
