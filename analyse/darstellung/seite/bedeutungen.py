"""What verdicts, hints and terms mean, for someone who got only the file."""

from msgspec import Struct

from analyse.begriffe import OFFENER_AUFRUF, Befund, Hinweis


class Bedeutung(Struct, frozen=True):
    kurz: str
    satz: str
    ton: str = "schlecht"


BEFUNDE: dict[str, Bedeutung] = {
    Befund.GELUNGEN: Bedeutung("succeeded", "It did what was expected.", "gut"),
    Befund.ANFRAGEFEHLER: Bedeutung("request failed", "No answer came.", "achtung"),
    Befund.UNFERTIG: Bedeutung(
        "unfinished", "It stops early, and nobody knows how it would have ended.", "achtung"
    ),
    Befund.GEFILTERT: Bedeutung("filtered", "The provider's filter ended the answer."),
    Befund.ABGESCHNITTEN: Bedeutung("cut off", "The answer hit the token limit unfinished."),
    Befund.FORMATFEHLER: Bedeutung("unreadable call", "A call was attempted and is malformed."),
    Befund.OHNE_SOLL: Bedeutung("no expectation", "There is nothing to judge it against.", "leise"),
    Befund.KEINE_ANTWORT: Bedeutung("empty answer", "Words were expected, and none came."),
    Befund.AUFRUF_FEHLT: Bedeutung("missing call", "An expected call was not made."),
    Befund.AUFRUF_ZUVIEL: Bedeutung("extra call", "A call was not expected, or is forbidden."),
    Befund.FALSCHES_WERKZEUG: Bedeutung("wrong tool", "Another tool was called than expected."),
    Befund.FALSCHE_ARGUMENTE: Bedeutung("wrong arguments", "The right tool got other arguments."),
    Befund.FALSCHE_REIHENFOLGE: Bedeutung("wrong order", "The right calls came in another order."),
    Befund.FALSCHE_WORTE: Bedeutung("wrong words", "The model did not say what was expected."),
    Befund.ZU_LANG: Bedeutung("too many steps", "The conversation took more answers than allowed."),
    Befund.GESCHEITERT: Bedeutung("failed", "Its log says that it did not reach its goal."),
}

HINWEISE: dict[str, str] = {
    Hinweis.LIMIT_VERMUTET: "only the token count shows the limit",
    Hinweis.LIMIT_ERREICHT: "at the token limit, but whole",
    Hinweis.NUR_IM_TEXT: "the call came only as text",
    Hinweis.AUFRUF_IM_DENKEN: "the call stands only in the reasoning",
    Hinweis.SCHEMA_VERLETZT: "arguments violate the tool's schema",
    Hinweis.UNBEKANNTES_WERKZEUG: "calls a tool that was not offered",
    Hinweis.ROH_UNVOLLSTAENDIG: "the recorded text is incomplete",
    Hinweis.GESCHWAERZT: "a credential was removed",
    Hinweis.OHNE_INHALT: "the log lacks the question or the answer",
    Hinweis.UNBEKANNTES_FORMAT: "looks like a call in an unknown format",
    Hinweis.SCHON_FALSCH: "already wrong before the cut",
    Hinweis.AUFGELEGT: "the application had stopped waiting for it",
    Hinweis.ABGEWIESEN: "the agent could make no call of it",
    OFFENER_AUFRUF: "the last call has no result",
}

BEGRIFFE = {
    "case": "One task for the model. A round is one try at it, and a step one answer in that try.",
    "stage": "A group of cases.",
    "flaky": "Some rounds of the case succeed and others fail, within one run.",
    "sure": "Noise alone would give a change as large less than 5 % of the time. That chance is p.",
    "paired": "A case is paired if it has the same question, an expectation and an answer in both "
    "runs. Only those are compared. Each counts once, with the share of its rounds that succeed, "
    "and a point is one percent of that rate.",
    "gate": "A rule that the sender chose, and by which a run passes or fails, as a test in a "
    "build does. It fails a run with losses too, such as missing cases or answers.",
    "as delivered": "Counting only what an application would have got. A right call that came "
    "only as text, or after the application had stopped waiting, succeeds as judged, and fails "
    "as delivered.",
}

# What an expectation accepts where it has one of these in place of a value.
MATCHER = {
    "$beliebig": "any value",
    "$eins_von": "one of these values",
    "$optional": "this value, or none at all",
    "$text": "this text, whatever its letter case and spacing",
    "$enthaelt": "a text that contains this one",
    "$bfcl_text": "this text, whatever its letter case, blanks and punctuation",
    "$regex": "a text that this regular expression matches in full",
    "$ungefaehr": "a number that is no further from the first than the second allows",
    "$menge": "these elements, in any order",
    "$mindestens": "at least these keys or elements",
    "$woertlich": "exactly this value",
}

# Which cases stand behind a gate's reason, where its figure does not count them.
DAHINTER = {
    "einbruch": "worse",
    "unter_quote": "with a failed round",
    **dict.fromkeys(("latenz", "latenzmittel", "kosten"), "above that bound"),
}
