"""A protocol line as a typed value. Its stored fields are interpreted here, once."""

from functools import lru_cache
from typing import Annotated, Any, TypeVar

from msgspec import UNSET, Meta, Raw, Struct, ValidationError, convert
from msgspec.structs import asdict, astuple, replace

from analyse.begriffe import Befund, Fortgang
from analyse.fehler import Zeilenfehler
from analyse.jsonwerte import lade
from analyse.protokoll.antwortbeleg import (
    Antwortbeleg,
    FrueheresUrteil,
    antwortbeleg,
)
from analyse.protokoll.fallkennung import ist_abgeleitet
from analyse.protokoll.felder import MAX_GANZZAHL
from analyse.protokoll.format import NICHTS, Zeilenfelder, felder_aus, lies_felder, objekt_in

T = TypeVar("T")

_BEFUNDE = {befund.value: befund for befund in Befund}
ORTSANGABEN = frozenset(("runde", "zug"))
_OHNE_ANGABEN = frozenset[str]()
_SOLLFELDER = ("soll", "soll_gesamt")
_FORTGAENGE = {fortgang.value: fortgang for fortgang in Fortgang}


class Laufkopf(Struct, frozen=True, gc=False):
    """What a whole recording shares. `felder` is all of it as stored."""

    felder: dict[str, Any] = {}
    id: str = ""
    runden: int = 0  # planned per case, where that is stated
    geplant: int = 0  # planned in all
    nur: Any = None  # the verdicts by which its requests were picked from another run


class Ursprung(Struct, frozen=True):
    """Which protocol of a folder a line was copied from."""

    datei: str
    unlesbar: int  # that file's lines
    tag: str = ""  # as the line had it there


class Kopiermarke(Struct, frozen=True, omit_defaults=True):
    """What `bewerte` leaves on a line: the hashes of the files it came through, and the parser."""

    quellen: list[str]
    parser: str | None
    regeln: Any = None  # those in force at the time, by option
    erfolg: str | None = None  # what judged a line that has an outcome, if not that
    ursprung: Ursprung | None = None


class Rundenziel(Struct, frozen=True, omit_defaults=True):
    """What is expected of a whole round, as it was written."""

    soll_gesamt: Any = None
    verboten: Any = None
    worte: Any = None
    max_zuege: int | None = None
    reihenfolge: bool | None = None
    # `soll_gesamt` is one way in which a benchmark's authors solved it, lookups included.
    referenz: bool = False

    @property
    def verlangt_etwas(self) -> bool:
        """Calls or words, as opposed to setting bounds."""
        return self.soll_gesamt is not None or bool(self.worte)

    def ergaenze(self, neueres: "Rundenziel") -> "Rundenziel":
        """What the newer one leaves open stays."""
        paare = zip(astuple(self), astuple(neueres), strict=True)
        ziel = Rundenziel(*(alt if neu is None else neu for alt, neu in paare))
        return replace(ziel, referenz=(self if neueres.soll_gesamt is None else neueres).referenz)


class Erwartung(Struct, frozen=True, gc=False):
    soll: Any = None
    reihenfolge: bool = False
    zuege: int | None = None
    # The verdict against it on what was really said, where redaction has changed that.
    echter_befund: Befund | None = None
    worte: Any = None  # of this answer, beside its `soll`
    ziel: Rundenziel | None = None
    fragen: int | None = None  # the user's messages that a chat plans
    fremd: bool = False  # its calls are not those that the line was recorded with
    herkunft: str | None = None  # the run that its case was accepted from

    @property
    def aufrufe(self) -> Any:
        """As they were written, whether for its step or its round."""
        return self.ziel.soll_gesamt if self.ziel and self.soll is None else self.soll

    def felder(self) -> dict[str, Any]:
        """As a line stores it; None stands for what is absent."""
        ziel, je_zug = self.ziel or Rundenziel(), self.soll is not None
        return {
            "soll": self.soll,
            "reihenfolge": self.reihenfolge or (not je_zug and ziel.reihenfolge) or None,
            "zuege_soll": self.zuege,
            "fragen_soll": self.fragen,
            "echter_befund": self.echter_befund,
            "soll_gesamt": ziel.soll_gesamt,
            "referenz": ziel.referenz or None,
            "verboten": ziel.verboten,
            "worte": self.worte if je_zug else ziel.worte,
            "worte_gesamt": ziel.worte if je_zug else None,
            "max_zuege": ziel.max_zuege,
            "herkunft": self.herkunft,
        }


class Anfrage(Struct, frozen=True, gc=False):
    """The request as sent, and what a line tells about it that has no `koerper`."""

    pfad: str | None
    koerper: dict[str, Raw]
    werkzeuge: Raw | None
    tokengrenze: int | None
    auftakt: str | None
    frage: str | None
    aufgabe: str | None = None  # a simulated user's, whose own words differ in every round
    nachgebaut: str | None = None  # the kind of log from whose parts `koerper` was put together
    abfrage: str | None = None
    # In a repeat that wrote out a history which the server had held, the user's messages in that.
    alte_fragen: int | None = None
    nativ: bool = False  # it offered tools as such, which its log does not list
    vorlagen: dict[str, str] | None = None  # by name, the templates around its `aufgabe`

    @property
    def ist_echt(self) -> bool:
        """Its body is the one that was sent."""
        return bool(self.koerper) and not self.nachgebaut

    def werte(self) -> dict[str, Any]:
        return {name: lade(wert) for name, wert in self.koerper.items()}


class Umfeld(Struct, frozen=True, omit_defaults=True, gc=False):
    """What a log states about where an exchange happened."""

    spur: str | None = None  # the id of its trace, if its span has a parent
    aufruf: str | None = None  # the id of the call in whose span it ran
    werkzeug: str | None = None  # that call's tool
    gespraech: str | None = None  # the id that a framework gives its conversation
    datei: str | None = None  # of a folder, where steps never go on in another file
    faden: str | None = None  # shared by the steps of a conversation that a log holds whole
    start: int | None = None  # which start of the command that the proxy ran several times


_OHNE_UMFELD = Umfeld()


class Unterort(Struct, frozen=True, omit_defaults=True):
    """Where an answer stands that belongs to a step of its round, but is not that step."""

    # Its place: below 0 before that step, above 0 after it. The tables keep it in 16 bits.
    nummer: Annotated[int, Meta(gt=-(2**15), lt=2**15)]
    ersetzt: bool = False  # its request was sent again
    # In a sub-agent: the `nummer` of the answer that called it, or 0, and the index of the call.
    von: int | None = None
    aufruf: int = 0


class Platz(Struct, frozen=True, gc=False):
    """Where a line stands in its run."""

    fall: str
    runde: int
    zug: int
    stufe: str | None = None
    unter: Unterort | None = None
    nebenanfrage: bool = False  # without `unter`, it is in no round
    unklar: bool = False  # its conversation may be part of another round
    gefragt: int | None = None  # of the messages that it brings, the last so many are the user's
    doppelt: bool = False  # it states a round that another conversation has already
    bricht_ab: bool = False  # the chat that its case lists was to go on
    kopf: Laufkopf | None = None  # its run's, where that is not its own
    delegierte: tuple[str, ...] = ()  # in a first step: tools that only other agents offer


class Zeile(Struct, frozen=True, gc=False):
    tag: str
    kopf: Laufkopf
    fall: str
    stufe: str | None
    runde: int
    zug: int
    erwartung: Erwartung
    anfrage: Anfrage
    beleg: Antwortbeleg
    fehler: str | None
    ergebnisse: Raw
    fortgang: Fortgang | None
    abgezweigt: bool  # in a repeat, the later steps' history holds another answer than this
    veroeffentlicht: bytes  # its log's outcome and scores as JSON, or empty
    zeit: str | None
    dauer_s: float | None
    erstes_token_s: float | None
    frueher: FrueheresUrteil
    marke: Kopiermarke | None
    verluste: list[str]  # why side figures, or a case, were left out
    ohne_inhalt: bool = False  # its question or its answer was not logged, so nothing is expected
    aufgelegt: bool = False  # the application had stopped waiting when the answer came
    verloren: bool = False  # other lines of its recording could not be written
    ergebnisfehler: Any = None  # for each of `ergebnisse`, whether it is flagged as an error
    angegeben: frozenset[str] = ORTSANGABEN  # which of those are stated, and no recorder's guess
    umfeld: Umfeld = _OHNE_UMFELD
    unter: Unterort | None = None
    nebenanfrage: bool = False
    unklar: bool = False
    gefragt: int | None = None
    doppelt: bool = False
    delegierte: tuple[str, ...] = ()
    erneut: bool = False  # an SDK calls it a retry
    abgewiesen: str | None = None  # why the application could make no call of its answer

    @property
    def ursprung(self) -> Ursprung | None:
        return self.marke.ursprung if self.marke else None

    @property
    def erster_tag(self) -> str:
        """The copy of a folder may have given it another."""
        return self.ursprung.tag if self.ursprung else self.tag

    @property
    def unterzug(self) -> int:
        return self.unter.nummer if self.unter else 0

    @property
    def platz(self) -> Platz:
        return Platz(
            self.fall,
            self.runde,
            self.zug,
            self.stufe,
            self.unter,
            self.nebenanfrage,
            self.unklar,
            self.gefragt,
        )

    def am_platz(self, platz: Platz) -> "Zeile":
        felder = asdict(platz) | {"kopf": platz.kopf or self.kopf}
        fortgang = Fortgang.WEITER if felder.pop("bricht_ab") else self.fortgang
        return replace(self, **felder, fortgang=fortgang)

    def platzfelder(self) -> dict[str, Any]:
        """As a line stores them; None stands for what is absent."""
        return {
            "lauf": self.kopf.felder or None,
            "fall": self.fall,
            "runde": self.runde,
            "zug": self.zug,
            "unter": self.unter,
            "nebenanfrage": self.nebenanfrage or None,
            "unklar": self.unklar or None,
            "gefragt": self.gefragt,
            "fortgang": self.fortgang,
        }


@lru_cache(maxsize=64)
def _kopf(text: bytes) -> Laufkopf:
    """Remembered, so that the lines of a run share one."""
    kopf = objekt_in(text)
    runden, geplant = (
        min(max(n, 0), MAX_GANZZAHL) if type(n := kopf.get(name)) is int else 0
        for name in ("runden", "geplant")
    )
    nur = auswahl.get("nur") if isinstance(auswahl := kopf.get("auswahl"), dict) else auswahl
    return Laufkopf(kopf, str(kopf.get("id") or ""), runden, geplant, nur)


def _marke(roh: Raw) -> Kopiermarke:
    marke = objekt_in(roh)
    quellen, parser = marke.get("quellen"), marke.get("parser")
    try:
        ursprung = convert(marke.get("ursprung"), Ursprung | None)
    except ValidationError:
        ursprung = None
    return Kopiermarke(
        list(map(str, quellen)) if isinstance(quellen, list) else [],
        str(parser) if parser else None,
        marke.get("regeln"),
        str(marke.get("erfolg") or "") or None,
        ursprung,
    )


def _ist_referenz(f: Zeilenfelder) -> bool:
    """A benchmark's own lines show it by their published verdict, until `bewerte` replaces it."""
    ersetzt = not {"soll_gesamt", "referenz"}.isdisjoint(f.urspruenglich or ())
    eigenes = f.veroeffentlicht is not NICHTS and not ersetzt
    return f.soll_gesamt is not None and (eigenes if f.referenz is None else f.referenz)


def _erwartung(f: Zeilenfelder) -> Erwartung:
    je_zug, ziel = f.soll is not None, None
    if je_zug and f.soll_gesamt is not None:
        raise Zeilenfehler("`soll` and `soll_gesamt` exclude each other")
    worte = f.worte_gesamt if je_zug or f.worte is None else f.worte
    if not (f.soll_gesamt is f.verboten is worte is f.max_zuege is None):
        geordnet = None if f.soll_gesamt is None else f.reihenfolge or False
        ziel = Rundenziel(f.soll_gesamt, f.verboten, worte, f.max_zuege, geordnet, _ist_referenz(f))
    echter = _BEFUNDE.get(f.echter_befund or "")
    eigene = f.worte if je_zug else None
    fremd = f.urspruenglich is not None and not f.urspruenglich.keys().isdisjoint(_SOLLFELDER)
    geordnet = f.reihenfolge or False
    return Erwartung(
        f.soll, geordnet, f.zuege_soll, echter, eigene, ziel, f.fragen_soll, fremd, f.herkunft
    )


def _als(typ: type[T], name: str, wert: dict[str, Any]) -> T:
    try:
        return convert(wert, typ)
    except ValidationError as fehler:
        raise Zeilenfehler(f"`{name}` is malformed: {fehler}") from None


def _vorlagen(roh: Raw) -> dict[str, str]:
    """Another program's field of this name is ignored."""
    return {n: w for n, w in objekt_in(roh).items() if isinstance(w, str)}


def _angegeben(f: Zeilenfelder, kopf: Laufkopf, erwartung: Erwartung) -> frozenset[str]:
    """A plan or an expectation is made for a place. So is a line that no recorder wrote."""
    if kopf.runden or kopf.geplant or erwartung.soll is not None or erwartung.ziel:
        return ORTSANGABEN
    if f.angegeben is not None:
        return ORTSANGABEN.intersection(map(str, f.angegeben)) or _OHNE_ANGABEN
    geraten = f.anfrage and (kopf.id or ist_abgeleitet(f.fall))
    return _OHNE_ANGABEN if geraten else ORTSANGABEN


def _wie_aufgenommen(f: Zeilenfelder, ursprung: dict[str, Any]) -> Zeilenfelder:
    """A copy has the places that the joiner gave. To join again, it needs those that it had."""
    ort = felder_aus(
        {"fall": f.fall, "runde": f.runde, "zug": f.zug}
        | {name: ursprung[name] for name in ("fall", "runde", "zug") if name in ursprung}
    )
    offen = dict.fromkeys(("unter", "nebenanfrage", "unklar", "gefragt"))
    return replace(f, fall=ort.fall or f.fall, runde=ort.runde, zug=ort.zug, **offen)


def zeile_aus(f: Zeilenfelder, verluste: list[str] | None = None) -> Zeile:
    if not f.fall:
        raise Zeilenfehler("not a protocol line: it has no `fall`")
    werkzeuge = None if f.werkzeuge is NICHTS else f.werkzeuge
    befund = _BEFUNDE.get(f.befund.lower()) if f.befund else None
    dialekt = None if f.dialekt is UNSET else f.dialekt
    kopf, erwartung = _kopf(bytes(f.lauf)), Erwartung() if f.ohne_inhalt else _erwartung(f)
    if (angegeben := _angegeben(f, kopf, erwartung)) != ORTSANGABEN and f.urspruenglich:
        f = _wie_aufgenommen(f, f.urspruenglich)
    return Zeile(
        tag=f.tag or "",
        kopf=kopf,
        fall=f.fall,
        stufe=f.stufe,
        runde=f.runde or 0,
        zug=f.zug or 0,
        erwartung=erwartung,
        anfrage=Anfrage(
            f.pfad,
            f.anfrage or {},
            werkzeuge,
            f.tokengrenze,
            f.auftakt,
            f.frage,
            f.aufgabe,
            f.nachgebaut,
            f.abfrage,
            f.alte_fragen,
            bool(f.nativ),
            None if f.vorlagen is NICHTS else _vorlagen(f.vorlagen),
        ),
        beleg=antwortbeleg(f),
        fehler=f.fehler,
        ergebnisse=f.ergebnisse,
        fortgang=_FORTGAENGE.get(f.fortgang or ""),
        abgezweigt=bool(f.abgezweigt),
        veroeffentlicht=b"" if f.veroeffentlicht is NICHTS else bytes(f.veroeffentlicht),
        zeit=f.zeit,
        dauer_s=f.dauer_s,
        erstes_token_s=f.erstes_token_s,
        frueher=FrueheresUrteil(befund, f.gelungen, f.ist, f.form_ok, dialekt),
        marke=None if f.bewertung is NICHTS else _marke(f.bewertung),
        verluste=verluste or [],
        ohne_inhalt=bool(f.ohne_inhalt),
        aufgelegt=bool(f.aufgelegt),
        verloren=bool(f.verloren),
        ergebnisfehler=f.ergebnisfehler,
        angegeben=angegeben,
        umfeld=_als(Umfeld, "umfeld", f.umfeld) if f.umfeld else _OHNE_UMFELD,
        unter=_als(Unterort, "unter", f.unter) if f.unter else None,
        nebenanfrage=bool(f.nebenanfrage),
        unklar=bool(f.unklar),
        gefragt=f.gefragt,
        erneut=(f.versuche or 1) > 1,
        abgewiesen=f.abgewiesen,
    )


def lies_zeile(text: bytes) -> Zeile:
    verluste: list[str] = []
    return zeile_aus(lies_felder(text, verluste), verluste)
