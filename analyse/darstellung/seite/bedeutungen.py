"""What verdicts and hints mean, for someone who got only the file."""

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
