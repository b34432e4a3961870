"""The single changes between two requests, and the new request with some of them undone.

Each is undone where it stands. All else goes out as it was recorded.
"""

from collections.abc import Iterator, Sequence
from typing import Any

from msgspec import UNSET, Struct
from msgspec.structs import replace

from analyse.auswertung.ursachensuche.auftakte import Auftaktpaar
from analyse.auswertung.ursachensuche.einzelaenderung import (
    Art,
    Einzelaenderung,
    Wahl,
    gewaehlt,
    mit_wert,
)
from analyse.auswertung.ursachensuche.werkzeuglisten import werkzeugliste
from analyse.auswertung.vergleich.ursachen import OHNE_WIRKUNG
from analyse.erwartung.muster import maskiere
from analyse.jsonwerte import ist_gleich
from analyse.protokoll.werkzeuge import Werkzeuge, werkzeuge_aus
from analyse.schnittstellen.adressen import modell_in, schnittstelle_von
from analyse.schnittstellen.bausteine import als_objekt
from analyse.schnittstellen.lesen.anfrage import GRENZHUELLEN, KEINE_PARAMETER
from analyse.schnittstellen.lesen.angebot import WERKZEUGHUELLEN
from analyse.schnittstellen.lesen.verlauf import ohne_aufrufkennungen
from analyse.schnittstellen.schnittstelle import WERKZEUGABSCHNITT, Koerper
from analyse.schnittstellen.senden.abwandlung import Abwandlung, Sendeanfrage
from analyse.schnittstellen.senden.muster import werkzeugabschnitt
from analyse.schnittstellen.senden.systemtexte import mit_systemtexten, systemtexte

_HUELLEN = GRENZHUELLEN | WERKZEUGHUELLEN.keys()


class Anfrageseite(Struct, frozen=True):
    sendung: Sendeanfrage
    im_prompt: Werkzeuge | None = None  # the tools, where the system prompt lists them

    @property
    def modell(self) -> str | None:
        return modell_in(self.sendung.pfad) or self.sendung.koerper.get("model")

    @property
    def auftakt(self) -> list[str]:
        return [text.partition(WERKZEUGABSCHNITT)[0] for text in systemtexte(self.sendung.koerper)]

    @property
    def werkzeugort(self) -> tuple[str, ...]:
        alte_form = "functions" in self.sendung.koerper
        return ("functions",) if alte_form else schnittstelle_von(self.sendung.pfad).werkzeugort

    @property
    def werkzeuge(self) -> Any:
        wert: Any = self.sendung.koerper
        for feld in self.werkzeugort:
            wert = als_objekt(wert).get(feld)
        return self.im_prompt.in_chatform() if self.im_prompt else wert

    @property
    def bauart(self) -> object:
        """Requests can be mixed only if it is the same."""
        return schnittstelle_von(self.sendung.pfad).name, self.werkzeugort, not self.im_prompt

    def parameter(self) -> Iterator[tuple[tuple[str, ...], Any]]:
        for name, wert in self.sendung.koerper.items():
            if name in _HUELLEN and isinstance(wert, dict):
                felder = (feld for feld in wert if feld != WERKZEUGHUELLEN.get(name))
                yield from (((name, feld), wert[feld]) for feld in felder)
            elif name not in (*KEINE_PARAMETER, *OHNE_WIRKUNG, "model"):
                yield (name,), wert


class Anfragepaar:
    def __init__(self, alt: Anfrageseite, neu: Anfrageseite, masken: Sequence[str]) -> None:
        self._alt, self._neu, self._masken = alt, neu, masken
        self._auftakte = Auftaktpaar(alt.auftakt, neu.auftakt, masken)

    def _mit_parametern(self, koerper: Koerper, zurueck: Wahl) -> Koerper:
        alt, neu = dict(self._alt.parameter()), dict(self._neu.parameter())
        for pfad in alt | neu:
            werte = alt.get(pfad, UNSET), neu.get(pfad, UNSET)
            wert = gewaehlt(Art.PARAMETER, ".".join(pfad), *werte, zurueck)
            koerper = mit_wert(koerper, pfad, wert)
        # Servers refuse these without a stream.
        seite = self._neu if koerper.get("stream") == neu.get(("stream",)) else self._alt
        strom = seite.sendung.koerper.get("stream_options", UNSET)
        return mit_wert(koerper, ["stream_options"], strom)

    def _mit_auftakt(self, koerper: Koerper, texte: list[str], werkzeuge: list[Koerper]) -> Koerper:
        if not self._neu.auftakt:
            schnittstelle = schnittstelle_von(self._neu.sendung.pfad)
            return schnittstelle.mit_auftakt(koerper, texte[0]) if texte[0] else koerper
        naechste = iter(texte)

        def ersatz(text: str) -> str:
            angebot = WERKZEUGABSCHNITT in text and werkzeuge_aus(werkzeuge)
            return next(naechste) + (werkzeugabschnitt(angebot) if angebot else "")

        return mit_systemtexten(koerper, ersatz)

    def anfrage(self, zurueck: Wahl, basis: str = "") -> Sendeanfrage:
        """`basis` is the path of the server's base URL."""
        alt, neu = self._alt, self._neu
        modell = gewaehlt(Art.MODELL, "model", alt.modell, neu.modell, zurueck)
        koerper = self._mit_parametern(neu.sendung.koerper, zurueck)
        texte = self._auftakte.texte(zurueck)
        werkzeuge = werkzeugliste(alt.werkzeuge, neu.werkzeuge, zurueck)
        koerper = self._mit_auftakt(koerper, texte, werkzeuge)
        if (werkzeuge or neu.werkzeuge) and not neu.im_prompt:
            koerper = mit_wert(koerper, neu.werkzeugort, werkzeuge or UNSET)
        abwandlung = Abwandlung(None if modell == neu.modell else modell)
        return abwandlung.wende_an(replace(neu.sendung, koerper=koerper), basis)

    def alte_anfrage(self, basis: str) -> Sendeanfrage:
        return Abwandlung().wende_an(self._alt.sendung, basis)

    def aenderungen(self) -> list[Einzelaenderung]:
        alle: list[Einzelaenderung] = []

        def merke(aenderung: Einzelaenderung) -> bool:
            alle.append(aenderung)
            return False

        self.anfrage(merke)
        return alle

    def rest(self) -> Einzelaenderung | None:
        """What still differs from the old request once all those are undone."""
        alt, neu = (
            maskiere(
                {n: w for n, w in ohne_aufrufkennungen(k).items() if n not in OHNE_WIRKUNG},
                self._masken,
            )
            for k in (self._alt.sendung.koerper, self.anfrage(lambda _: True).koerper)
        )
        return None if ist_gleich(alt, neu) else Einzelaenderung(Art.REST, "", alt, neu, kern=())
