"""The single changes between two requests, and the new request with some of them undone.

A prompt or a list of tools that differs is always built anew, whatever is undone. So the trials
differ in their changes alone, and never in how a message or a tool is wrapped.
"""

from collections.abc import Callable, Iterator, Sequence
from enum import StrEnum, auto
from typing import Any

from msgspec import UNSET, Struct

from analyse.auswertung.ursachensuche.saetze import Auftaktpaar, Satzpaar
from analyse.auswertung.vergleich.ergebnis import Aenderung
from analyse.auswertung.vergleich.ursachen import OHNE_WIRKUNG
from analyse.jsonwerte import ist_gleich, normalform
from analyse.protokoll.werkzeuge import Werkzeuge
from analyse.schnittstellen.adressen import modell_in, schnittstelle_von
from analyse.schnittstellen.lesen.anfrage import GRENZPFADE, KEINE_PARAMETER, gespraech_in
from analyse.schnittstellen.lesen.angebot import WERKZEUGHUELLEN
from analyse.schnittstellen.schnittstelle import WERKZEUGABSCHNITT, Koerper
from analyse.schnittstellen.senden.abwandlung import Abwandlung, Sendeanfrage

_HUELLEN = {pfad[0] for pfad in GRENZPFADE if pfad[1:]} | WERKZEUGHUELLEN.keys()
_ANGEBOTEN, _AUFTAKT = "offered", "system prompt"


class Art(StrEnum):
    MODELL = auto()
    PARAMETER = auto()
    SATZ = auto()
    LEERRAUM = auto()
    WERKZEUG = auto()
    BESCHREIBUNG = auto()
    SCHEMA = auto()
    REIHENFOLGE = auto()


_BEREICHE = {Art.MODELL: "modell", Art.PARAMETER: "parameter"}
_BEREICHE |= dict.fromkeys((Art.SATZ, Art.LEERRAUM), "auftakt")


class Einzelaenderung(Struct, frozen=True):
    art: Art
    name: str
    alt: Any = UNSET
    neu: Any = UNSET

    @property
    def schluessel(self) -> bytes:
        """The same in every case that has this change."""
        return normalform(
            [self.art, self.name, *([] if w is UNSET else [w] for w in (self.alt, self.neu))]
        )

    @property
    def aenderung(self) -> Aenderung:
        return Aenderung(_BEREICHE.get(self.art, "werkzeug"), self.name, self.alt, self.neu)


# Is told of each change, and says whether to undo it.
Wahl = Callable[[Einzelaenderung], bool]


class Anfrageseite(Struct, frozen=True):
    sendung: Sendeanfrage
    funktionen: dict[str, Koerper]

    @property
    def modell(self) -> str | None:
        return modell_in(self.sendung.pfad) or self.sendung.koerper.get("model")

    @property
    def system(self) -> str:
        return gespraech_in(self.sendung.koerper).auftakt

    @property
    def auftakt(self) -> str:
        auftakt, im_prompt, _ = self.system.partition(WERKZEUGABSCHNITT)
        return auftakt.removesuffix("\n\n") if im_prompt else auftakt

    @property
    def bauart(self) -> tuple[str, bool]:
        """Requests can be mixed only if it is the same."""
        return schnittstelle_von(self.sendung.pfad).name, WERKZEUGABSCHNITT in self.system

    def parameter(self) -> Iterator[tuple[tuple[str, ...], Any]]:
        for name, wert in self.sendung.koerper.items():
            if name in _HUELLEN and isinstance(wert, dict):
                felder = (feld for feld in wert if feld != WERKZEUGHUELLEN.get(name))
                yield from (((name, feld), wert[feld]) for feld in felder)
            elif name not in (*KEINE_PARAMETER, *OHNE_WIRKUNG, "model"):
                yield (name,), wert


def _mit_wert(koerper: Koerper, pfad: Sequence[str], wert: Any) -> Koerper:
    if pfad[1:]:
        wert = _mit_wert(koerper.get(pfad[0]) or {}, pfad[1:], wert) or UNSET
    return {name: w for name, w in (koerper | {pfad[0]: wert}).items() if w is not UNSET}


def _gewaehlt(art: Art, name: str, alt: Any, neu: Any, zurueck: Wahl) -> Any:
    return neu if ist_gleich(alt, neu) or not zurueck(Einzelaenderung(art, name, alt, neu)) else alt


def _funktion(alt: Koerper, neu: Koerper, zurueck: Wahl) -> Koerper:
    name, davor, danach = neu["name"], alt.get("description", UNSET), neu.get("description", UNSET)
    beschreibung = _gewaehlt(Art.BESCHREIBUNG, f"{name}.description", davor, danach, zurueck)
    a, b = (_mit_wert(f, ["description"], UNSET) for f in (alt, neu))
    kopf = _mit_wert({"name": name}, ["description"], beschreibung)
    return kopf | dict(_gewaehlt(Art.SCHEMA, name, a, b, zurueck))


def _satzaenderung(paar: Satzpaar) -> Einzelaenderung:
    alt, neu = (satz.verglichen if satz else UNSET for satz in (paar.alt, paar.neu))
    return Einzelaenderung(Art.SATZ, _AUFTAKT, alt, neu)


class Anfragepaar:
    def __init__(self, alt: Anfrageseite, neu: Anfrageseite, masken: Sequence[str]) -> None:
        self._alt, self._neu = alt, neu
        self._auftakte = Auftaktpaar(alt.auftakt, neu.auftakt, masken)

    def _koerper(self, zurueck: Wahl) -> Koerper:
        koerper, alter = self._neu.sendung.koerper, self._alt.sendung.koerper
        alt, neu = dict(self._alt.parameter()), dict(self._neu.parameter())
        for pfad in alt | neu:
            werte = alt.get(pfad, UNSET), neu.get(pfad, UNSET)
            koerper = _mit_wert(
                koerper, pfad, _gewaehlt(Art.PARAMETER, ".".join(pfad), *werte, zurueck)
            )
        # Servers refuse these without a stream.
        strom = (alter | self._neu.sendung.koerper).get("stream_options", UNSET)
        return _mit_wert(koerper, ["stream_options"], strom if koerper.get("stream") else UNSET)

    def _auftakt(self, zurueck: Wahl) -> str | None:
        """None where the prompts are the same."""
        fuge = self._auftakte.andere_fuge()
        if not fuge and all(paar.gleich for paar in self._auftakte.paare):
            return None
        alte_fugen = fuge is not None and zurueck(Einzelaenderung(Art.LEERRAUM, _AUFTAKT, *fuge))
        return self._auftakte.text(lambda paar: zurueck(_satzaenderung(paar)), alte_fugen)

    def _werkzeuge(self, zurueck: Wahl) -> Werkzeuge | None:
        """None where they are the same."""
        alt, neu = self._alt.funktionen, self._neu.funktionen
        if ist_gleich(list(alt.values()), list(neu.values())):
            return None
        a, b = (
            " ".join(name for name in seite if name in alt and name in neu) for seite in (alt, neu)
        )
        nach_alt = _gewaehlt(Art.REIHENFOLGE, "order of tools", a, b, zurueck) != b
        geteilte = (name for name in (alt if nach_alt else neu) if name in alt and name in neu)
        liste = []
        for name in neu:
            if name in alt:
                liste.append(_funktion(alt[naechstes := next(geteilte)], neu[naechstes], zurueck))
            elif not zurueck(Einzelaenderung(Art.WERKZEUG, name, neu=_ANGEBOTEN)):
                liste.append(neu[name])
        for stelle, name in enumerate(alt):
            if name not in neu and zurueck(Einzelaenderung(Art.WERKZEUG, name, alt=_ANGEBOTEN)):
                liste.insert(stelle, alt[name])
        return Werkzeuge({funktion["name"]: funktion for funktion in liste})

    def anfrage(self, zurueck: Wahl, basis: str = "") -> Sendeanfrage:
        """`basis` is the path of the server's base URL."""
        alt, neu = self._alt, self._neu
        modell = _gewaehlt(Art.MODELL, "model", alt.modell, neu.modell, zurueck)
        koerper, auftakt = self._koerper(zurueck), self._auftakt(zurueck)
        werkzeuge = self._werkzeuge(zurueck)
        # Tools can only be exchanged for tools. A request without any has no list.
        if werkzeuge and bool(werkzeuge.funktionen) != bool(neu.funktionen):
            feld = schnittstelle_von(neu.sendung.pfad).werkzeugort[0]
            liste = alt.sendung.koerper.get(feld, UNSET) if werkzeuge.funktionen else UNSET
            koerper = _mit_wert(koerper, [feld], liste)
        abwandlung = Abwandlung(
            None if modell == neu.modell else modell, None, auftakt, {}, werkzeuge
        )
        return abwandlung.wende_an(
            Sendeanfrage(neu.sendung.pfad, koerper, neu.sendung.abfrage), basis
        )

    def aenderungen(self) -> list[Einzelaenderung]:
        alle: list[Einzelaenderung] = []

        def merke(aenderung: Einzelaenderung) -> bool:
            alle.append(aenderung)
            return False

        self.anfrage(merke)
        return alle
