"""The wording of each `Meldung`, whose cases give it `{anzahl}`, `{beispiel}` and `{namen}`."""

import shlex

from analyse.darstellung.sprache import FACHLICH, Sprache
from analyse.erwartung.regeln import Regel
from analyse.meldung import Meldung, Warnung

_GRUENDE = {
    "verlorene_faelle": "cases lost, unanswered or without {soll}: {anzahl}",
    "fehlende_runden": "planned rounds that are missing: {anzahl}",
    "weniger_runden": "cases that lack rounds which the others have: {anzahl}",
    "unfertig": "unfinished rounds: {anzahl}",
    "abgebrochen": "cases that break off where {alt} went on: {anzahl}",
    "soll_verloren": "cases with a step that lost its {soll}: {anzahl}",
    "mehr_unlesbare": "more unreadable lines: {danach}, against {davor}",
    "unklar": "conversations of {name} that may belong to any of several rounds, which the headers "
    "X-Aufnahme-Fall and X-Aufnahme-Runde would decide: {anzahl}",
    "zeilen_verloren": "its recorder lost lines",
    "unlesbare": "unreadable lines: {anzahl}",
    "nur_auswahl": "it repeats only selected answers of another run",
    "ohne_antwort": "cases without any answer: {anzahl}",
    "abgerissen": "cases that break off at a call without a result: {anzahl}",
    "gescheitert": "cases that fail: {anzahl}",
    "unter_quote": "{gelungen:,} of {runden:#round} succeeded, and the rate takes {noetig:,}",
    "nichts_beurteilt": "no case has a verdict{tipp:? (--faelle gives expectations)}",
    "erwartet_nichts": "cases that cannot succeed, for lack of {a soll}: {anzahl}",
    "mehr_anfragefehler": "more request errors: {danach} of {runden}, against {davor} of {alte}",
    "verschobene_anfragefehler": "cases with more request errors: {anzahl}",
    "neue_aufrufe": "cases with a round whose calls no round of {alt} made: {anzahl}",
    "neue_faelle": "cases that {alt} has no round of: {anzahl}",
    "anderes_verhalten": "it acts differently (p = {p:.3g}), in {anzahl:#case}",
    "zu_wenige_fuer_verhalten": "too few rounds to show any change in behaviour; record six cases, "
    "three of two rounds, or one of four",
    "kein_verhaltenstest": "re-scored copies and repeated failures allow no test of behaviour",
    "nicht_wie_zuvor": "its calls differ beyond noise (p = {p:.3g}), and are not as before in "
    "{anzahl:#case}",
    "zuvor_ohne_test": "cases that are not as before, with too few rounds to tell that from noise "
    "(record more rounds per case): {anzahl}",
    "seit_annahme": "cases that are worse than in the run that was accepted, which an earlier run "
    "cannot tell from noise (compare with the accepted run): {anzahl}",
    "ohne_vorlage": "cases that fail, and that {alt} has no answer for (record it again): {anzahl}",
    "vor_dem_soll": "dialogues that break before any step with {a soll}: {anzahl}",
    "nichts_verglichen": "no case could be compared",
    "einbruch": "a significant drop of {punkte:.1f} points",
    "belegt_schlechter": "cases that got worse beyond noise: {anzahl}",
    "schlechter": "cases that got worse: {anzahl}",
    "schlechter_ohne_test": "cases that got worse, with too few paired for a test: {anzahl}",
    "ohne_inhalt": "answers of {name} whose content was not logged: {anzahl}",
    "andere_frage_schlechter": "cases whose question changed and that got worse: {anzahl}",
    "verbotene": "cases with a {neu:?new }call of a forbidden tool: {anzahl}",
    "ohne_zeile": "cases of {--faelle} that meet no line: {anzahl}",
    "unpruefbar": "cases that cannot be checked, since they expect a redacted value: {anzahl}",
    "verschobene_nummern": "cases that cannot be checked, since each run has a redacted argument "
    "from another source{tipp:? (--ignoriere)}: {anzahl}",
    "ohne_ausgang": "cases with a round that lacks its outcome: {anzahl}",
    "ohne_schwelle": "cases of {name} with a score that needs a threshold{tipp:? (--erfolg)}: "
    "{anzahl}",
    "ungleich_beurteilt": "cases that the runs do not judge by the same outcome: {anzahl}",
    "mehr_ohne_latenz": "more answers without a latency: {danach}, against {davor}",
    "keine_latenzen": "there are no latencies to hold against the bound",
    "latenz": "latency x{faktor:.2f}, above the bound of x{grenze:g}",
    "latenzmittel": "latency x{faktor:.2f} in the geometric mean, above the bound of x{grenze:g}",
    "ohne_preis": "the cost of {anzahl:#answer} of {name} is unknown, for lack of a price"
    "{tipp:? (add {tabelle} with `ein` and `aus` to analyse.toml)}",
    "ohne_tokens": "the cost of {anzahl:#answer} of {name} is unknown, for lack of token counts"
    "{tipp:? (prices in [preise.MODELL] need them, and a stream may have them only with "
    "`stream_options.include_usage`)}",
    "keine_kosten": "no case has a cost in both runs to hold against the bound",
    "kosten_statt_keiner": "it has a cost where {alt} had none, which is above any bound",
    "kosten": "cost x{faktor:.2f}, above the bound of x{grenze:g}",
}
# These go on from "Checked: ...".
_VORBEHALTE = {
    "gegen_vorigen": "each against the run before it",
    "nicht_einzeln": "not {anzahl:#worse case} of {name} singly, for lack of rounds",
    "nicht_unbekanntes_format": "not what looks like calls in an unknown format, "
    "in {anzahl:#answer} of {name}",
    "nicht_ohne_ausgang": "not the rounds of {name} that lack their outcome, in {anzahl:#case}",
    "nicht_ohne_soll": "not the rounds of {name} without {a soll}, in {anzahl:#case}",
    "nur_platzhalter": "credentials only by their placeholders, in {anzahl:#answer} of {name}",
    "nie_gelungen": "not {anzahl:#failing case} of {--faelle}"
    "{anderes_soll:? or with a changed {soll}} that "
    "{vorher:?the run before}{vorher:!{alt}} did not pass either",
}
_ZUM_VERGLEICH = {
    "anderer_parser": "{name} was read with the parser {parser}, which {anderer} has not met."
    "{tipp:? Pass --parser to treat both alike.}",
    "neueres_soll": "Cases of {name} with a newer {soll} in a later run: {anzahl}. "
    "{gespeichert:?The stored verdicts ignore it}{gespeichert:!They are judged against that}.",
    "soll_unerfuellbar": "Cases whose newer {soll} names a tool that {name} did not offer: "
    "{anzahl}. There each run keeps its own.",
    "zu_viele_aenderungen": "The requests differ in {anzahl} ways; only the {geprueft} most "
    "frequent were examined.",
    "modell_und_auftakt": "{alt} and {neu} differ in both the model and the AUFTAKT (system "
    "prompt), so the effects of the two cannot be told apart.",
    "andere_frage": "Cases left out of the rate's test, since their question changed: {anzahl}.",
    "anderer_massstab": "Cases that {alt} and {neu} do not judge by the same outcome: "
    "{anzahl}. Their rates are not alike{tipp:?; pass --faelle or --erfolg}.",
    "anders_parallel": "{alt} and {neu} ran at different concurrency; their latencies are not "
    "alike.",
    "kopien_wie_gespeichert": "Re-scored copies are compared as stored, without "
    "{--parser, --dialekt or --faelle}.",
}
_ZUM_LAUF = {
    "am_ort": "{ort}: {was}",
    "gelesen_als": "{datei}: read as {format}.{luecken:? {luecken}}",
    "ohne_rohe_antwort": "Some answers have no raw response, and Inspect may have repaired their "
    "arguments, which hides format errors{tipp:?; run it with --log-model-api}.",
    "ohne_werkzeuge": "It has no raw bodies, and no tool definitions{tipp:? (--werkzeuge)}.",
    "nur_zusicherungen": "A test is one request, and its assertions give only its outcome"
    "{tipp:?; to judge its calls, pass --faelle}.",
    "doppelte_runde": "{datei}, line {zeile}: repeats an earlier line's round of {beispiel}. "
    "Each repeat counts as one more round; {tag} has {anzahl}.",
    "endet_frueh": "{datei}: rounds of {tag} that stop early without having failed: {anzahl}. "
    "They are unfinished, and in no rate.",
    "erwartet_geschwaerztes": "{datei}: cases of {tag} that cannot be checked, since they expect "
    "a value that was redacted: {anzahl}, such as {beispiel}. "
    'Expect its placeholder, or {{"$beliebig": true}}.',
    "ausgang_fehlt": "{datei}: rounds of {tag} that lack their outcome ({erfolg}): "
    "{anzahl}, such as {beispiel}. They have no verdict, and no gate passes them.",
    "schwelle_fehlt": "{datei}: rounds of {tag} whose {erfolg} is neither 0 nor 1: "
    "{anzahl}, such as {beispiel}. They count as failed, and no gate passes without a threshold"
    "{tipp:?, as in --erfolg '{erfolg}>=0.8'}.",
    "erfolg_ohne_treffer": "{--erfolg:gross} decides no round of {name}, which lacks the field "
    "or has {a soll}.",
    "geteilte_frage": "{datei}: cases that ask the same as another, under another system prompt or "
    "other tools: {anzahl}, such as {beispiel}. If they are one case, mask the text that "
    "differs{tipp:? with --maskiere}, or send X-Aufnahme-Fall.",
    "mehrdeutig": "{datei}: conversations of {tag} that ran while calls of several rounds waited, "
    "and that nothing ties to one of them: {anzahl}, such as {beispiel}. Each counts as a round of "
    "its own, and no gate passes. Send X-Aufnahme-Fall and X-Aufnahme-Runde with every request.",
    "abgezweigt": "{datei}: conversations of {tag} that part from the history they were given: "
    "{anzahl}. Each is judged up to there{tipp:?; only `lauf` can tell how it goes on}.",
    "fruehere_regeln": "{name} was last judged with rules that are not in force here: {regeln}",
    "regel_ohne_treffer": "{regel:gross} matched nothing"
    "{nur_runden:?; it does not apply to a step-by-step {`soll`}}.",
    "stufe_ohne_treffer": "{--stufe:gross} {stufe} matches no line.",
    "befund_ohne_treffer": "{--befund:gross} {befund} matches no answer.",
    "faelle_ohne_treffer": "{--faelle:gross} names no case of {name}.",
}
_ZU_DEN_FAELLEN = {
    "fall_ohne_zeile": "The case {beispiel} meets no line, so it is not judged. {naechstes}",
    "naechste_id": "The nearest id is {beispiel}.",
    "frage_vergeben": "Its question was asked, but counts for a longer chat or for a later case.",
    "naechste_frage": "Its question, and the nearest recorded one: {fragen}"
    "{anzahl:?, which goes by the id {beispiel}}",
    "weitere_ohne_zeile": "Nor do {anzahl:,} more: {namen}",
    "soll_ohne_werkzeug": "the {soll} of {fall} names {werkzeug}, which is not offered",
    "soll_gegen_schema": "the {soll} of {fall} violates the schema of {ort}: {verstoss}",
    "weitere_sollfehler": "faults of {a soll} beyond those named: {anzahl}",
}
WORTLAUTE = _GRUENDE | _VORBEHALTE | _ZUM_VERGLEICH | _ZUM_LAUF | _ZU_DEN_FAELLEN
_MAX_NAMEN = 100


def _wert(wert: object, sprache: Sprache) -> object:
    if isinstance(wert, tuple):
        return sprache("{tipp:!,} ").join(str(_wert(teil, sprache)) for teil in wert)
    if isinstance(wert, Regel):
        return f"{sprache.begriff(f'--{wert.option}')} {shlex.quote(wert.muster)}"
    return in_worten(wert, sprache) if isinstance(wert, Meldung) else wert


def in_worten(meldung: Warnung, sprache: Sprache = FACHLICH) -> str:
    if isinstance(meldung, str):
        return meldung
    faelle = meldung.faelle
    werte: dict[str, object] = {
        "anzahl": len(faelle),
        "beispiel": faelle[0] if faelle else "",
        "namen": ", ".join(faelle[:_MAX_NAMEN]) + (", ..." if len(faelle) > _MAX_NAMEN else "."),
    }
    werte |= {name: _wert(wert, sprache) for name, wert in meldung.werte.items()}
    return sprache(WORTLAUTE[meldung.art], **werte)
