"""A protocol line as a typed value. What kind of evidence it holds is decided here, once.

The answer's evidence is the rawest that the line has: the body as it came over the wire, else the
answer as some program parsed it, else that together with the program's own reading of it.
"""

import unicodedata
from functools import lru_cache
from typing import Any

from msgspec import UNSET, Raw, Struct
from msgspec.structs import astuple

from analyse.begriffe import Antwort, Befund, Bruch, Ende, Fortgang, Lesung
from analyse.fehler import Zeilenfehler
from analyse.jsonwerte import ist_gleich, lade
from analyse.protokoll import felder
from analyse.protokoll.aufrufe import gespeicherte_aufrufe, lies_aufrufe
from analyse.protokoll.format import NICHTS, Zeilenfelder, lies_felder, objekt_in

GESPEICHERT = "gespeichert"
# The course's logger keeps this many characters of the text.
_KURSLAENGE = 400
_BEFUNDE = {befund.value: befund for befund in Befund}
_FORTGAENGE = {fortgang.value: fortgang for fortgang in Fortgang}


class Laufkopf(Struct, frozen=True, gc=False):
    """What a whole recording shares. `felder` is all of it as stored."""

    felder: dict[str, Any] = {}
    id: str = ""
    runden: int = 0  # planned per case, where that is stated
    geplant: int = 0  # planned in all
    nur: Any = None  # the verdicts by which its requests were picked from another run


class Kopiermarke(Struct, frozen=True, omit_defaults=True):
    """What `bewerte` leaves on a line: the hashes of the files it came through, and the parser."""

    quellen: list[str]
    parser: str | None
    regeln: Any = None  # those in force at the time, by option


class Rundenziel(Struct, frozen=True, omit_defaults=True):
    """What is expected of a whole round, as it was written."""

    soll_gesamt: Any = None
    verboten: Any = None
    worte: Any = None
    max_zuege: int | None = None
    reihenfolge: bool | None = None

    def ergaenze(self, neueres: "Rundenziel") -> "Rundenziel":
        """What the newer one leaves open stays."""
        paare = zip(astuple(self), astuple(neueres), strict=True)
        return Rundenziel(*(alt if neu is None else neu for alt, neu in paare))


class Erwartung(Struct, frozen=True, gc=False):
    soll: Any = None
    reihenfolge: bool = False
    zuege: int | None = None
    # The verdict against it on what was really said, where redaction has changed that.
    echter_befund: Befund | None = None
    worte: Any = None  # of this answer, beside its `soll`
    ziel: Rundenziel | None = None
    fragen: int | None = None  # the user's messages that a chat plans

    def felder(self) -> dict[str, Any]:
        """As a line stores it; None stands for what is absent."""
        ziel, je_zug = self.ziel or Rundenziel(), self.soll is not None
        return {
            "soll": self.soll,
            "reihenfolge": (self.reihenfolge if je_zug else ziel.reihenfolge or self.reihenfolge),
            "zuege_soll": self.zuege,
            "fragen_soll": self.fragen,
            "echter_befund": self.echter_befund,
            "soll_gesamt": ziel.soll_gesamt,
            "verboten": ziel.verboten,
            "worte": self.worte if je_zug else ziel.worte,
            "worte_gesamt": ziel.worte if je_zug else None,
            "max_zuege": ziel.max_zuege,
        }


class Anfragebeleg(Struct, frozen=True, gc=False):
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

    def werte(self) -> dict[str, Any]:
        return {name: lade(wert) for name, wert in self.koerper.items()}


class Antwortkoerper(Struct, frozen=True, gc=False):
    inhalt: str | list[Any] | dict[str, Any]
    status: int | None
    inhaltstyp: str | None


class GespeicherteLesung(Struct, frozen=True, gc=False):
    """Another program's reading of an answer of which too little is left to derive it again."""

    antwort: Antwort
    lesung: Lesung
    gekuerzt: bool


# The stop reason of a parsed answer is not yet interpreted.
Antwortbeleg = Antwortkoerper | Antwort | GespeicherteLesung


class FrueheresUrteil(Struct, frozen=True, gc=False):
    """What the line's writer made of it. The course stores only whether it succeeded."""

    befund: Befund | None
    gelungen: bool | None
    ist: Any
    form_ok: bool | None
    dialekt: str | None

    @property
    def von_parser(self) -> bool:
        """Format 1 stores a user's parser in place of a dialect, as `datei.py:funktion`."""
        return ":" in (self.dialekt or "")

    def stimmt_ueberein(self, lesung: Lesung) -> bool:
        aufrufe = [{"name": a.name, "arguments": a.arguments} for a in lesung.aufrufe]
        return self.form_ok == (lesung.bruch is None) and ist_gleich(self.ist, aufrufe)

    def lesung(self) -> Lesung:
        lesung = lies_aufrufe(gespeicherte_aufrufe(self.ist), self.dialekt)
        unlesbar = lesung.bruch or self.form_ok is False
        bruch = Bruch("the stored reading found a call unreadable") if unlesbar else None
        return Lesung(lesung.aufrufe, bruch, self.dialekt, von_parser=self.von_parser)


class Zeile(Struct, frozen=True, gc=False):
    tag: str
    kopf: Laufkopf
    fall: str
    stufe: str | None
    runde: int
    zug: int
    erwartung: Erwartung
    anfrage: Anfragebeleg
    beleg: Antwortbeleg
    fehler: str | None
    ergebnisse: Raw
    fortgang: Fortgang | None
    abgezweigt: bool  # in a repeat, the later steps' history holds another answer than this
    veroeffentlicht: bool | None  # whether it succeeded, by an import's source
    zeit: str | None
    dauer_s: float | None
    erstes_token_s: float | None
    frueher: FrueheresUrteil
    marke: Kopiermarke | None
    verluste: list[str]  # why side figures, or a case, were left out
    ohne_inhalt: bool = False  # its question or its answer was not logged, so nothing is expected


@lru_cache(maxsize=64)
def _kopf(text: bytes) -> Laufkopf:
    """Remembered, so that the lines of a run share one."""
    kopf = objekt_in(text)
    runden, geplant = (
        n if type(n := kopf.get(name)) is int else 0 for name in ("runden", "geplant")
    )
    nur = auswahl.get("nur") if isinstance(auswahl := kopf.get("auswahl"), dict) else auswahl
    return Laufkopf(kopf, str(kopf.get("id") or ""), runden, geplant, nur)


def _marke(roh: Raw) -> Kopiermarke:
    marke = objekt_in(roh)
    quellen, parser = marke.get("quellen"), marke.get("parser")
    return Kopiermarke(
        list(map(str, quellen)) if isinstance(quellen, list) else [],
        str(parser) if parser else None,
        marke.get("regeln"),
    )


def _fremde_lesung(f: Zeilenfelder) -> Lesung | None:
    ist, form_ok, ursprung = f.ist, f.form_ok, f.urspruenglich or {}
    if "ist" in ursprung or "form_ok" in ursprung:
        ist = felder.struktur("ist", ursprung.get("ist"))
        form_ok = felder.wahrheit("form_ok", ursprung.get("form_ok"))
    elif (f.befund is not None and f.dialekt is not UNSET) or (ist is None and form_ok is None):
        return None
    return FrueheresUrteil(None, None, ist, form_ok, GESPEICHERT).lesung()


def _geparste_antwort(f: Zeilenfelder, fremd: Lesung | None) -> Antwort:
    aufrufe, stopp = gespeicherte_aufrufe(f.aufrufe), f.finish_reason
    if f.status and not 200 <= f.status < 300:
        return Antwort(fehler=f.fehler or f"HTTP {f.status}")
    # Where the course has a stop reason, text or call, `fehler` was its parser's.
    kam_etwas = f.roh_inhalt or aufrufe or (fremd and fremd.aufrufe)
    if f.fehler and not stopp and not (kam_etwas and f.format is None):
        return Antwort(f.roh_inhalt, fehler=f.fehler)
    nur_aufrufe = f.aufrufe is not None or fremd is not None or f.ohne_inhalt
    if f.roh_inhalt is None and not (nur_aufrufe or stopp or f.denken):
        raise Zeilenfehler("no trace of an answer: no `antwort`, `roh_inhalt`, `ist` or `fehler`")
    text = f.roh_inhalt if nur_aufrufe else f.roh_inhalt or ""
    return Antwort(
        text, f.denken or "", aufrufe, stopp, Ende.NORMAL, f.tokens_ein, f.tokens_aus, f.modell
    )


def _beleg(f: Zeilenfelder) -> Antwortbeleg:
    if f.antwort is not None:
        return Antwortkoerper(f.antwort, f.status, f.inhaltstyp)
    fremd = _fremde_lesung(f) if f.aufrufe is None and not f.ohne_inhalt else None
    antwort, text = _geparste_antwort(f, fremd), f.roh_inhalt or ""
    if fremd is None:
        return antwort
    # A later copy may have split the accents off their letters.
    gekuerzt = _KURSLAENGE in (len(text), len(unicodedata.normalize("NFC", text)))
    return GespeicherteLesung(antwort, fremd, gekuerzt and f.format is None)


def _erwartung(f: Zeilenfelder) -> Erwartung:
    je_zug, ziel = f.soll is not None, None
    if je_zug and f.soll_gesamt is not None:
        raise Zeilenfehler("`soll` and `soll_gesamt` exclude each other")
    worte = f.worte_gesamt if je_zug or f.worte is None else f.worte
    if not (f.soll_gesamt is f.verboten is worte is f.max_zuege is None):
        geordnet = None if f.soll_gesamt is None else f.reihenfolge or False
        ziel = Rundenziel(f.soll_gesamt, f.verboten, worte, f.max_zuege, geordnet)
    echter = _BEFUNDE.get(f.echter_befund or "")
    eigene = f.worte if je_zug else None
    return Erwartung(
        f.soll, f.reihenfolge or False, f.zuege_soll, echter, eigene, ziel, f.fragen_soll
    )


def _veroeffentlicht(roh: Raw) -> bool | None:
    gelungen = None if roh is NICHTS else objekt_in(roh).get("gelungen")
    return gelungen if isinstance(gelungen, bool) else None


def zeile_aus(f: Zeilenfelder, verluste: list[str] | None = None) -> Zeile:
    if not f.fall:
        raise Zeilenfehler("not a protocol line: it has no `fall`")
    werkzeuge = None if f.werkzeuge is NICHTS else f.werkzeuge
    befund = _BEFUNDE.get(f.befund.lower()) if f.befund else None
    dialekt = None if f.dialekt is UNSET else f.dialekt
    return Zeile(
        tag=f.tag or "",
        kopf=_kopf(bytes(f.lauf)),
        fall=f.fall,
        stufe=f.stufe,
        runde=f.runde or 0,
        zug=f.zug or 0,
        erwartung=Erwartung() if f.ohne_inhalt else _erwartung(f),
        anfrage=Anfragebeleg(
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
        ),
        beleg=_beleg(f),
        fehler=f.fehler,
        ergebnisse=f.ergebnisse,
        fortgang=_FORTGAENGE.get(f.fortgang or ""),
        abgezweigt=bool(f.abgezweigt),
        veroeffentlicht=_veroeffentlicht(f.veroeffentlicht),
        zeit=f.zeit,
        dauer_s=f.dauer_s,
        erstes_token_s=f.erstes_token_s,
        frueher=FrueheresUrteil(befund, f.gelungen, f.ist, f.form_ok, dialekt),
        marke=None if f.bewertung is NICHTS else _marke(f.bewertung),
        verluste=verluste or [],
        ohne_inhalt=bool(f.ohne_inhalt),
    )


def lies_zeile(text: bytes) -> Zeile:
    verluste: list[str] = []
    return zeile_aus(lies_felder(text, verluste), verluste)
