"""What reading another tool's record yields. No format knows anything of the other records."""

import hashlib
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, TypeVar

from msgspec import Raw, Struct

from analyse.begriffe import Verbrauch
from analyse.fehler import Zeilenfehler
from analyse.geheimnisse import schwaerze
from analyse.jsonwerte import pruefsumme, schreibe
from analyse.meldung import Warnung
from analyse.protokoll.format import objekt_in
from analyse.protokoll.satz import Satz

T = TypeVar("T")
# Another program's values are of any type, and a reader that trips over one has found damage.
FORMFEHLER = (
    Zeilenfehler,
    AttributeError,
    LookupError,
    TypeError,
    ValueError,
    OverflowError,
    RecursionError,
)
_JAHR_9999 = 253_370_764_800
# Arguments to an SDK that never were part of the body.
_NICHT_GESENDET = re.compile(r"\w*headers|extra_query|extra_body|timeout")


class Fremdantwort(Struct, kw_only=True):
    """One exchange, as a line's fields. Without `fall`, it gets the id that the proxy would derive.

    With `zug`, its format has placed it. Otherwise that is left to the joiner.
    """

    werte: dict[str, Any]
    beginn: float | None = None  # a `zeitpunkt`
    rang: float = 0  # what to sort by where there is no such time
    geheime: Iterable[str] = ()  # credentials that stood around it, such as in headers
    kennung: int | None = None  # a `kennzahl`, by which a copy of it and its span are known
    vom_sdk: bool = False  # an SDK's own span, which may lack the parent that it repeats
    luecke: Warnung = ""  # what cannot be told, beyond what its format never can
    eintrag: int | None = None  # its number, where a file is one record of many entries


class Gespraechsschritt(Struct, frozen=True):
    """An answer as a line's fields, and which of its conversation's messages it was given."""

    werte: dict[str, Any]
    verlauf: Sequence[int]


class Wegmarke(Struct, gc=False, array_like=True):
    """An answer of a session, which a fork of that session may have copied."""

    kennung: str  # the same in every copy; of two that follow one answer, the earlier sorts first
    zug: int
    stand: Verbrauch | None = None  # the session's totals, if its log has them at this point
    unterschritte: int = 0  # of its sub-agents, which a fork does not copy


class Fremdgespraech(Struct, kw_only=True):
    """A conversation that a log holds whole, with each message once. `werte` are of all steps."""

    werte: dict[str, Any]
    nachrichten: list[dict[str, Any]]
    schritte: list[Gespraechsschritt]
    eingeschobene: set[int] = set()  # the places of messages that only pose as the user's
    geheime: Iterable[str] = ()
    kennung: str | None = None  # of its session, which its other forms share
    teil: object = None  # tells it from what the same form has of that session elsewhere
    gesamt: Verbrauch = Verbrauch()  # as its log states it of the whole
    wegmarken: list[Wegmarke] = []
    beilagen: list[str] = []  # files and folders that belong to it, and are no logs of their own
    agentenordner: str | None = None  # in which only an agent's own log is one
    bereich: str | None = None  # within which its id is unique
    luecke: Warnung = ""
    eintrag: int | None = None


class Werkzeugende(Struct, frozen=True, gc=False):
    """What a tool's span tells of its result, besides the call's id and tool."""

    argumente: int  # their checksum
    text: str
    gescheitert: bool


class Span(Struct, frozen=True, gc=False, array_like=True):
    """A node of a trace's tree. Only a tool's span has a call's id or a tool's name."""

    kennung: int
    eltern: int | None
    aufruf: str | None = None
    werkzeug: str | None = None
    beginn: float = 0
    ende: Werkzeugende | None = None
    agent: bool = False  # the requests within it are its own


class Haelfte(Struct):
    """A part of an exchange whose rest may stand elsewhere, under the same key."""

    schluessel: str
    wert: Any

    def __post_init__(self) -> None:
        # It waits in a file. What JSON cannot hold must fail while its reader can still say where.
        self.wert = Raw(schreibe(self.wert))


class Schaden(Struct, frozen=True):
    grund: str
    eintrag: int | None = None
    zeile: int | None = None  # where a whole file is read at once
    datei: str | None = None  # which may be one beside the log
    ohne_json: bool = False  # the line does not even look like a record


Fremdfund = Fremdantwort | Fremdgespraech | Span | Haelfte | Schaden


class Beilage(Struct, frozen=True):
    """What the files beside a log tell, as further fields for each of its records."""

    dateien: list[str] = []
    felder: dict[str, Any] = {}
    luecke: Warnung = ""


class Einfuhr(Struct, frozen=True):
    """What an `import` command reads: each find, after the place that a message about it names."""

    funde: Iterable[tuple[str, Fremdantwort | Fremdgespraech]]
    eingaben: list[str]
    warnungen: list[Warnung]


def kennzahl(*werte: object) -> int:
    """Stands for an id of any length, in little memory."""
    return int.from_bytes(hashlib.blake2b(schreibe(werte), digest_size=8).digest())


def argumentsumme(argumente: Any) -> int:
    """The same for an object and for its JSON text."""
    return pruefsumme(objekt_in(schreibe(argumente)))


def schaden_durch(fehler: Exception, eintrag: int | None = None) -> Schaden:
    """A message may quote a value, which may be a credential. Python's own may quote any."""
    if isinstance(fehler, Zeilenfehler):
        return Schaden(schwaerze({"fehler": str(fehler)}).felder()["fehler"], eintrag)
    was = f"it has no {fehler}" if isinstance(fehler, KeyError) else "a field is of another type"
    return Schaden(f"not in its format's layout: {was}", eintrag)


def je_eintrag(
    eintraege: Iterable[T], lies: Callable[[T], Iterable[Fremdfund]], gezaehlt: bool = True
) -> Iterator[Fremdfund]:
    """A damaged entry costs only itself. Those that are not `gezaehlt` go by their line."""
    for stelle, eintrag in enumerate(eintraege, 1):
        nummer = stelle if gezaehlt else None
        try:
            funde = list(lies(eintrag))
        except FORMFEHLER as fehler:
            funde = [schaden_durch(fehler, nummer)]
        for fund in funde:
            if isinstance(fund, Fremdantwort | Fremdgespraech):
                fund.eintrag = nummer
            yield fund


def je_satz(
    saetze: Iterable[Satz | Schaden], nimm: Callable[[Any], Iterable[T] | None], datei: object
) -> Iterator[T | Schaden]:
    """For a file that is read at once. A damaged record costs only itself."""
    for satz in saetze:
        if isinstance(satz, Schaden):
            yield satz
            continue
        try:
            funde: list[T | Schaden] = list(nimm(satz.wert) or ())
        except FORMFEHLER as fehler:
            funde = [Schaden(schaden_durch(fehler).grund, zeile=satz.zeile, datei=str(datei))]
        yield from funde


def liste(name: str, wert: Any) -> list[Any]:
    if not isinstance(wert, list | None):
        raise Zeilenfehler(f"`{name}` must be a list")
    return wert or []


def zeitpunkt(sekunden: float | None) -> float | None:
    """Seconds since 1970. In another unit, durations and the order of the steps would be wrong."""
    if sekunden is not None and not 0 <= sekunden < _JAHR_9999:
        raise Zeilenfehler("its time is no date from 1970 on; is it in another unit?")
    return sekunden


def als_gesendet(argumente: dict[str, Any]) -> dict[str, Any]:
    """The body that an SDK makes of its arguments."""
    eigene = {name: wert for name, wert in argumente.items() if not _NICHT_GESENDET.fullmatch(name)}
    return eigene | (argumente.get("extra_body") or {})
