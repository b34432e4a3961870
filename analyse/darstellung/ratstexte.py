"""The wording of advice, by its `art` and `abart`."""

from msgspec import Struct

from analyse.auswertung.rat.ergebnis import Rat
from analyse.darstellung.sprache import FACHLICH, Sprache


class Ratstext(Struct, frozen=True):
    beobachtung: str
    ursache: str
    versuch: str


_GESCHNITTEN = "Answers cut at the token limit: {anzahl}."
_ZU_GEWINNEN = _GESCHNITTEN + "{schon_falsch:? A higher limit can win at most {offene}.}"
_SCHNITTDAUER = "Truncated answers took a median of {geschnitten:.2f} s"
_UND_FERTIGE = ", finished ones {fertig:.2f} s."
_BIS_ZUM_LIMIT = "They ran up to the limit, and with a higher one they will take longer still."
_SPAETER_MESSEN = "Judge latency after raising the limit."
_KALTSTART = (
    "The first request was slow: {erste:.2f} s, against a median of {median:.2f} s.",
    "The model was still loading, or the prompt cache was cold.",
)
_ZUM_BETRIEB = {
    "abgeschnitten schon_falsch": Ratstext(
        _GESCHNITTEN + " A higher limit can win none.",
        "The model goes wrong before it runs out of tokens.",
        "Mend that first{tipp:?; `analyse zeige` shows where each went wrong}.",
    ),
    "abgeschnitten im_denken": Ratstext(
        _ZU_GEWINNEN,
        "Reasoning uses up the tokens before a call is written.",
        "Raise the limit or shorten the reasoning.",
    ),
    "abgeschnitten zu_knapp": Ratstext(
        _ZU_GEWINNEN,
        "The limit is too low for these answers, or the model runs on without stopping.",
        "Raise the limit.",
    ),
    "schnitt_latenz kuerzer": Ratstext(
        _SCHNITTDAUER + _UND_FERTIGE,
        "A truncated answer only looks fast: it was stopped before it was done.",
        _SPAETER_MESSEN,
    ),
    "schnitt_latenz laenger": Ratstext(
        _SCHNITTDAUER + _UND_FERTIGE, _BIS_ZUM_LIMIT, _SPAETER_MESSEN
    ),
    "schnitt_latenz alle": Ratstext(_SCHNITTDAUER + ".", _BIS_ZUM_LIMIT, _SPAETER_MESSEN),
    "kaltstart selbst_gesendet": Ratstext(
        *_KALTSTART, "{tipp:?Record with --aufwaermen 1.}{tipp:!Warm the server up first.}"
    ),
    "kaltstart mitgeschnitten": Ratstext(
        *_KALTSTART, "Send the server one request before the recording starts."
    ),
    "unbekanntes_format": Ratstext(
        "Answers judged as words that look like a call: {anzahl}.",
        "The model writes calls in a format that is not known here, so these verdicts may be "
        "wrong, refusals included.",
        "{tipp:?Read them with --parser DATEI.py:FUNKTION.}{tipp:!Read them with a parser for it.}",
    ),
    "nur_im_text": Ratstext(
        "Correct calls that arrived only as text: {anzahl}.",
        "The server's parser does not know this model's format. They count as successes here, "
        "but an application would see no call.",
        "Set the server's tool-call parser or chat template for this model.",
    ),
    "aufruf_im_denken": Ratstext(
        "Answers that left a complete call inside their reasoning: {anzahl}.",
        "The model never closed its reasoning, or the server's reasoning parser kept the call.",
        "Check the chat template and reasoning parser, or switch thinking off.",
    ),
    "formatfehler": Ratstext(
        "Answers with a call that is unreadable, and not for lack of tokens: {anzahl}.",
        "The model does not keep to the syntax of a call.",
        "Turn on constrained decoding, or check that the chat template is this model's.",
    ),
    "abgewiesen": Ratstext(
        "Answers that the agent rejected, so that nothing ran: {anzahl}.",
        "The model gives no command, or several where the agent takes one.",
        "Have the agent use native calls, or give its prompt an example of an answer that quotes "
        "code.",
    ),
    "schema_verletzt": Ratstext(
        "Answers with arguments that violate the tool's schema: {anzahl}.",
        "Nothing holds the model to the schema's types and required arguments.",
        "Turn on strict or constrained decoding, or put an example into the description.",
    ),
    "fehlschlag": Ratstext(
        "Failed calls of {werkzeug}: {geschaetzt:?about }{anzahl:,}, in {runden:#round}.",
        "The model passes what the tool cannot use, or the tool itself is broken.",
        "If the call was at fault, put the rule that it broke into the tool's description, and "
        "let the error say what to do next.",
    ),
    "anfragefehler": Ratstext(
        "Requests that got no answer: {anzahl}.",
        "The server or the connection failed, not the model. A rate counts them as failed.",
        "{tipp:?List them with --befund anfragefehler, and record them again"
        "{selbst_gesendet:? with --fortsetzen}.}{tipp:!Record them again.}",
    ),
}

_GREIFT_ZU = "The model reaches for a tool even where none fits or a value is missing."
_WANN_WORTE = (
    "Say in the system prompt when to answer or ask back instead of calling, with an example "
    "of each."
)
_NACHSCHLAG = (
    "The model may want its result before the real call.",
    "If that is fine, {tipp:?{ganz:!expect `soll_gesamt` and }pass --frei {gerufen}}"
    "{tipp:!let calls of {gerufen} go uncounted}. If not, say in the descriptions that no lookup "
    "is needed.",
)
_NICHT_ANGEBOTEN = Ratstext(
    "Calls {gerufen}, which is not offered, in {anzahl:#round}.",
    "The model makes the name up, or shortens a real one.",
    "Turn on strict or constrained decoding, or give the tools plainer names.",
)
_ZUR_AUSWAHL = {
    "keine_worte manchmal": Ratstext(
        "Calls a tool in {anzahl:,} of {alle:,} answers that should be words.",
        _GREIFT_ZU,
        _WANN_WORTE,
    ),
    "keine_worte immer": Ratstext(
        "Never declines or asks back: calls a tool unasked in {anzahl:#round}.",
        _GREIFT_ZU,
        _WANN_WORTE + "{tipp:? Check that `tool_choice` does not force a call.}",
    ),
    "nur_worte manchmal": Ratstext(
        "Gives no call in {anzahl:,} of {alle:,} answers that should have one.",
        "The model does not see that a tool fits, or asks back needlessly.",
        "Say in each tool's description when to use it, in the words that users choose.",
    ),
    "nur_worte immer": Ratstext(
        "Always answers in words, if at all: misses a call in {anzahl:#round}.",
        "The tools may not reach the model: some chat templates drop them.",
        "Check the server's chat template, or put the tools into the prompt.",
    ),
    "nachschlagen ungefragt": Ratstext(
        "Looks up with {gerufen} unasked, in {anzahl:#round}.", *_NACHSCHLAG
    ),
    "nachschlagen stattdessen": Ratstext(
        "Looks up with {gerufen} where {erwartet} is due, in {anzahl:#round}.", *_NACHSCHLAG
    ),
    "verwechselt": Ratstext(
        "Calls {gerufen} in place of {erwartet}, in {anzahl:#round}.",
        "Their names or descriptions do not tell the two apart, or the model skips a step.",
        "Say in the description of {gerufen} what it is not for, and name {erwartet} there.",
    ),
    "verwechselt unbekannt": _NICHT_ANGEBOTEN,
    "nachschlagen unbekannt": _NICHT_ANGEBOTEN,
    "ausgelassen neben_anderen": Ratstext(
        "{nie:?Does not get to {werkzeug}}{nie:!Makes only some of the calls that are due}, in "
        "{anzahl:#round}.",
        "The model, or its chat template, stops short of the calls that are due at once.",
        "Say that one answer may hold several calls{tipp:?, and check `parallel_tool_calls`. If "
        "one after the other is fine, expect `soll_gesamt`}.",
    ),
    "ausgelassen im_gespraech": Ratstext(
        "Does not get to {nie:!every call of }{werkzeug}, in {anzahl:#round}.",
        "The model ends the conversation early, or gives up after a failed call.",
        "{tipp:?See in `analyse zeige` where it stops. }Let a tool's error say what to do next, "
        "and name the steps in the system prompt.",
    ),
}


def _zum_argument(wie: str, ursache: str, versuch: str) -> Ratstext:
    davor = "{ort} {gemischt:?is wrong in {anzahl:#round}. Most often it }"
    return Ratstext(davor + wie + "{gemischt:!, in {anzahl:#round}}.", ursache, versuch)


_ERZWINGEN = "{gegen_schema:?The schema says so already: turn on strict or constrained decoding.}"


_ZU_ARGUMENTEN = {
    "argument typ": _zum_argument(
        "has the wrong type",
        "The value is right, but its JSON type is not.",
        "Turn on constrained decoding, or show a value of the right type in its description.",
    ),
    "argument schreibung": _zum_argument(
        "differs only in letter case",
        "The model does not know which spelling is wanted.",
        _ERZWINGEN + "{gegen_schema:!List the allowed values in its schema.}"
        "{tipp:? If case does not matter, expect them as `$text`.}",
    ),
    "argument format": _zum_argument(
        "has the right content in another format",
        "The model does not know which format is wanted.",
        "Give the format and an example in its description.",
    ),
    "argument wert": _zum_argument(
        "has another value",
        "The model misreads the question, or what the argument means.",
        "Say in its description what belongs there: the unit, an example, or where to look it up.",
    ),
    "argument fehlt": _zum_argument(
        "is left out",
        "The model takes it for optional.",
        _ERZWINGEN + "{gegen_schema:!Require it, or say in its description when it must be given.}",
    ),
    "argument zuviel": _zum_argument(
        "is given unasked",
        "The model fills in what it could leave out.",
        "Say in its description when to leave it out.{tipp:? If it does no harm, expect it as "
        "`$optional` or pass --ignoriere.}",
    ),
    "argument unbekannt": _zum_argument(
        "is given though the tool has no such argument",
        "The model takes it from another tool, or misses a way to say this.",
        "Turn on strict or constrained decoding, or add the argument to the tool.",
    ),
    "argument pflicht": _zum_argument(
        "is required by the schema but not expected",
        "The {soll} lacks it, or expects a call that cannot be made yet.",
        "Add it to the {soll}{tipp:?, as `$beliebig` if any value will do}. If the model should "
        "ask for it, expect no call.",
    ),
    "argument soll": _zum_argument(
        "is expected with a value that the schema forbids",
        "The {soll} and the schema contradict each other.",
        "Correct one of them.",
    ),
    "erfunden": Ratstext(
        "Invents or recalls an id or a name that it was not given, in {geschaetzt:?about }"
        "{anzahl:#round}, most often for {ort}.",
        "The model guesses rather than ask for what is missing, or look it up.",
        "Tell it never to guess, and to ask for what is missing.",
    ),
}
TEXTE = _ZUM_BETRIEB | _ZUR_AUSWAHL | _ZU_ARGUMENTEN
_VOR_BEFEHL = "{tipp:?{befehl:? This sends only those requests again:}}"


def ratstext(rat: Rat, sprache: Sprache = FACHLICH) -> Ratstext:
    text = TEXTE[f"{rat.art} {rat.abart}" if rat.abart else rat.art]
    muster = text.beobachtung, text.ursache, text.versuch + _VOR_BEFEHL
    return Ratstext(
        *(sprache(m, anzahl=rat.anzahl, befehl=rat.befehl, **rat.werte) for m in muster)
    )
