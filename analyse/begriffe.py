"""The frozen values that flow from the wire format to the verdict."""

from enum import StrEnum, auto
from typing import Any

from msgspec import UNSET, Struct, UnsetType


class Befund(StrEnum):
    """The verdicts, in the order in which they are tried."""

    ANFRAGEFEHLER = auto()
    GEFILTERT = auto()
    ABGESCHNITTEN = auto()
    FORMATFEHLER = auto()
    OHNE_SOLL = auto()
    KEINE_ANTWORT = auto()
    AUFRUF_FEHLT = auto()
    AUFRUF_ZUVIEL = auto()
    FALSCHES_WERKZEUG = auto()
    FALSCHE_ARGUMENTE = auto()
    FALSCHE_REIHENFOLGE = auto()
    FALSCHE_WORTE = auto()
    ZU_LANG = auto()  # of a round only, where it is tried before those above
    GESCHEITERT = auto()  # of a round only, by the outcome that its log states
    UNFERTIG = auto()  # of a round only, whose end nobody saw: neither a success nor a failure
    GELUNGEN = auto()


# The verdicts after which a dialogue goes on.
UNAUFFAELLIG = (Befund.GELUNGEN, Befund.OHNE_SOLL)
# Those that say nothing about the model.
UNENTSCHIEDEN = (Befund.ANFRAGEFEHLER, Befund.UNFERTIG)
# Those of an answer that is not whole, so that none of its calls may be executed.
ZERBROCHEN = (Befund.ANFRAGEFEHLER, Befund.GEFILTERT, Befund.ABGESCHNITTEN, Befund.FORMATFEHLER)


class Hinweis(StrEnum):
    LIMIT_VERMUTET = auto()
    LIMIT_ERREICHT = auto()
    NUR_IM_TEXT = auto()
    AUFRUF_IM_DENKEN = auto()
    SCHEMA_VERLETZT = auto()
    UNBEKANNTES_WERKZEUG = auto()
    ROH_UNVOLLSTAENDIG = auto()
    GESCHWAERZT = auto()
    OHNE_INHALT = auto()
    UNBEKANNTES_FORMAT = auto()
    SCHON_FALSCH = auto()
    AUFGELEGT = auto()
    ABGEWIESEN = auto()


# With these, the application did not get the answer as it is judged.
UNZUGESTELLT = (Hinweis.NUR_IM_TEXT, Hinweis.UNBEKANNTES_FORMAT, Hinweis.AUFGELEGT)

# The one hint on a round rather than on an answer: its last call has no result.
OFFENER_AUFRUF = "offener_aufruf"


class Fortgang(StrEnum):
    """What a line's writer knew of the step after it."""

    WEITER = auto()  # one was to follow
    GESTOPPT = auto()  # one was due, but the recorder had reached its limit of answers
    BEENDET = auto()  # the conversation was over, even if this answer has a call
    OHNE_ERGEBNIS = auto()  # one was due, but the run that gave the results has none for a call


class Ende(StrEnum):
    """What a stop reason means, whichever interface spelled it."""

    NORMAL = auto()
    LIMIT = auto()
    FILTER = auto()
    ABBRUCH = auto()
    VERWORFEN = auto()  # the server rejected the model's call


class Verlaeufe(StrEnum):
    """Which steps get their whole history, where a log holds a conversation only once."""

    KEINE = auto()
    ERSTE = auto()  # of each round
    ALLE = auto()


class Sendeart(StrEnum):
    """The interfaces on which `lauf` can hold a conversation."""

    CHAT = auto()
    RESPONSES = auto()
    ANTHROPIC = auto()


class Schrankenart(StrEnum):
    FALL = auto()
    SIGNIFIKANT = auto()
    BELEGT = auto()
    AUFRUFE = auto()
    VERHALTEN = auto()


# The gates that allow for noise.
TESTENDE = (Schrankenart.SIGNIFIKANT, Schrankenart.BELEGT, Schrankenart.VERHALTEN)
# Those that need no expectation.
OHNE_URTEILE = (Schrankenart.AUFRUFE, Schrankenart.VERHALTEN)


class Aufruf(Struct, frozen=True, gc=False):
    """A readable call."""

    name: str
    arguments: dict[str, Any]


class Rohaufruf(Struct, frozen=True, gc=False):
    """A native call as the server sent it."""

    name: Any
    arguments: Any
    id: str | None = None
    namensraum: str | UnsetType = UNSET  # in the JSON only where there is one


class Verbrauch(Struct, frozen=True, gc=False):
    """What an answer used. The input includes the cache's tokens, and the output the reasoning."""

    tokens_ein: int | None = None
    tokens_aus: int | None = None
    tokens_cache: int | None = None  # read from it
    tokens_cache_schreiben: int | None = None
    tokens_denken: int | None = None
    kosten: float | None = None  # dollars, as the data states them
    am_limit: tuple[int, ...] | None = None  # what the limit may count, if not just `tokens_aus`
    berechnet: "Verbrauch | None" = None  # where a provider bills other counts than these


class Antwort(Struct, frozen=True, gc=False):
    """One answer, free of its wire format. `text` is None where an import lost it."""

    text: str | None = ""
    denken: str = ""
    aufrufe: tuple[Rohaufruf, ...] = ()
    stopp: str | None = None
    ende: Ende = Ende.NORMAL
    verbrauch: Verbrauch = Verbrauch()
    modell: str | None = None
    fehler: str | None = None
    id: str | None = None  # where a later request can go on from it by this alone
    stopp_des_anbieters: str | None = None  # as a router passes it on beside its own
    anbieteraufrufe: tuple[Rohaufruf, ...] = ()  # that the provider runs, or asks approval for


class Werkzeugergebnis(Struct, frozen=True, gc=False):
    """What a tool returned, as the model got it."""

    text: str
    id: str | None = None  # of the call that it answers
    name: str | None = None  # of that call's tool, where an interface has no ids
    gescheitert: bool = False  # its interface or log flags it as an error
    mit_medien: bool = False  # which its text does not give back


class Rolle(StrEnum):
    SYSTEM = auto()
    NUTZER = auto()
    MODELL = auto()
    WERKZEUG = auto()


class Nachricht(Struct, frozen=True, gc=False):
    """One entry of a history, free of its wire format. `text` has neither reasoning nor results."""

    rolle: Rolle
    text: str = ""
    aufrufe: tuple[Rohaufruf, ...] = ()
    ergebnisse: tuple[Werkzeugergebnis, ...] = ()
    denken: str = ""
    anbieteraufrufe: tuple[Rohaufruf, ...] = ()  # as in `Antwort`


class Bruch(Struct, frozen=True, gc=False):
    """Why a call is unreadable, and where: in the text, or in the arguments of a native call."""

    grund: str
    stelle: int | None = None
    nativer_aufruf: int | None = None


class Fragment(Struct, frozen=True, gc=False):
    """The readable start of a call that breaks off. It serves one hint, and is never a call."""

    name: str | None = None
    arguments: dict[str, Any] | None = None  # the finished ones, if it got as far as any
    offen: str | None = None  # the argument whose value it breaks off in
    name_offen: bool = False
    davor: tuple[Aufruf, ...] = ()  # whole calls in the same brackets
    kaputt: bool = False  # its syntax is wrong in a way that no more text could mend


class Lesung(Struct, frozen=True, gc=False):
    """What was read from an answer."""

    aufrufe: tuple[Aufruf, ...] = ()
    bruch: Bruch | None = None
    dialekt: str | None = None
    worte: bool = False
    denken: str = ""
    offen: bool = False  # the last call could have gone on with more tagged values
    grenze: str | None = None  # the limit that stopped the reader
    von_parser: bool = False  # `dialekt` names a user's parser
    verdacht: str | None = None  # words that look like a call in a format that we do not know
    namensraeume: dict[int, str] | None = None  # of those in `aufrufe` that name one
    fragment: Fragment | None = None  # of the call that `bruch` is about
    # Had the text been cut, more of it could still show that its calls are no answer:
    vielleicht_entwurf: bool = False  # they follow words, which may be reasoning yet to close
    vielleicht_satz: bool = False  # they count only while nothing follows them

    @property
    def kaputt(self) -> bool:
        return self.fragment is not None and self.fragment.kaputt

    @property
    def versucht(self) -> bool:
        return bool(self.aufrufe) or self.bruch is not None


class Mangel(Struct, frozen=True, array_like=True, order=True):
    """One thing that is wrong with a tool's use. `detail` is an argument or the other tool."""

    werkzeug: str
    art: str
    detail: str | None = None


class Urteil(Struct, frozen=True, gc=False):
    """The verdict on one answer, with what it rests on."""

    befund: Befund
    hinweise: tuple[Hinweis, ...] = ()
    ist: tuple[Aufruf, ...] = ()
    form_ok: bool = True
    treffer: int = 0
    schritte_soll: int | None = None
    dialekt: str | None = None
    bruch: Bruch | None = None
    schnitt: str | None = None
    maengel: tuple[Mangel, ...] = ()

    @property
    def gelungen(self) -> bool:
        return self.befund is Befund.GELUNGEN
