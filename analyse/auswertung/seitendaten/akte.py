"""One round as the page shows it. Values are JSON text, since a browser would round numbers."""

from msgspec import Struct

from analyse.auswertung.einzelfall import Fundstelle
from analyse.begriffe import Befund, Hinweis
from analyse.erwartung.wertdiff import Unterschied


class Sollakte(Struct, frozen=True, omit_defaults=True):
    """What is expected of an answer or a round. No `aufrufe` are not the same as none expected."""

    aufrufe: list[str] | None = None
    geordnet: bool = False
    worte: list[str] = []
    verboten: list[str] = []
    max_zuege: int | None = None


class Argument(Struct, frozen=True, omit_defaults=True):
    """Within a case, values that count as equal have the same `form`. An ignored one has none."""

    name: str
    wert: str
    form: int | None = None
    falsch: bool = False


class Aufrufakte(Struct, frozen=True, omit_defaults=True):
    """`beiseite` says why it does not count: a kind of rule, or `verworfen`.

    An unreadable call has no `name`, since that may be any text.
    """

    name: str
    argumente: list[Argument] = []
    unterschiede: list[Unterschied] = []
    ergebnis: str | None = None
    mit_ergebnis: bool = False
    beiseite: str | None = None
    verboten: bool = False


class Zugakte(Struct, frozen=True, omit_defaults=True):
    """`unterschiede` are those that belong to none of its calls. `roh` is the answer as it came.

    `auftakt` is an index into the page's system prompts, where the step has a new one.
    """

    zug: int
    befund: Befund
    auftakt: int | None = None
    fragen: list[str] = []
    denken: str = ""
    worte: str = ""
    roh: str = ""
    aufrufe: list[Aufrufakte] = []
    soll: Sollakte | None = None
    unterschiede: list[Unterschied] = []
    schon_falsch: list[Unterschied] | None = None
    unlesbar: Fundstelle | None = None
    fehler: str | None = None
    hinweise: tuple[Hinweis, ...] = ()
    dialekt: str | None = None
    finish_reason: str | None = None
    dauer_s: float | None = None
    tokens_aus: int | None = None
    tokengrenze: int | None = None


class Nachricht(Struct, frozen=True):
    rolle: str
    text: str


class Rundenakte(Struct, frozen=True, omit_defaults=True):
    """`vorgeschichte` is the history of a first request in which the model has spoken already.

    `unerreicht` counts the planned steps after the last, and `abzweig` is the step after which a
    repeat had another run's history.
    """

    runde: int
    zuege: list[Zugakte]
    je_zug: bool = False
    vorgeschichte: list[Nachricht] = []
    soll: Sollakte | None = None
    unterschiede: list[Unterschied] = []
    erwartete_werkzeuge: list[str] = []
    unerreicht: int = 0
    unfertig: bool = False
    offen: bool = False
    abzweig: int | None = None
    veroeffentlicht: bool | None = None
