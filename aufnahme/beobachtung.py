"""The one way in which an exchange becomes a protocol line.

The recorder acts on what was really said. Only the line is redacted, and where that would change
its verdict, it keeps the real one. No line is longer than the analyser reads.
"""

import uuid
from collections.abc import Iterable, Iterator, Mapping
from itertools import zip_longest
from pathlib import Path
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from analyse.begriffe import Fortgang, Werkzeugergebnis
from analyse.erwartung.regeln import KEINE_REGELN, Regeln
from analyse.fehler import Eingabefehler, Zeilenfehler, warne
from analyse.geheimnisse import (
    Geheimnisse,
    Schwaerzung,
    Vergebene,
    geheime_um,
    ohne_geheime_felder,
    ohne_geheimes,
    schwaerze,
)
from analyse.grenzen import MAX_FEHLERTEXT, MAX_ZEILE, ZU_LANG
from analyse.protokoll import format as f
from analyse.protokoll.dateiname import dateitag
from analyse.protokoll.format import NICHTS, Zeilenfelder, als_roh
from analyse.protokoll.platzhalter import hat_platzhalter
from analyse.protokoll.zeile import Zeile, zeile_aus
from analyse.urteil.beurteilung import BeurteilteZeile, beurteile_zeile
from analyse.urteil.urteilsoptionen import Urteilsoptionen
from aufnahme.austausch import Austausch

# These tie a line to its run and round, so what a tool returns must not change them.
KENNFELDER = ("tag", "lauf", "fall", "stufe", "runde", "zug", "zuege_soll", "fortgang")
_ERWARTUNGSFELDER = ("soll", "soll_gesamt", "verboten", "worte", "worte_gesamt", "max_zuege")
_RUNDENFELDER = (*KENNFELDER, "format", "herkunft", "fragen_soll")
# What a line says of its own run, and does not take along to another.
_NUR_DORT = {*_ERWARTUNGSFELDER, "angegeben", "umfeld", "urspruenglich", "bewertung", "verloren"}
_NUR_DORT |= {"veroeffentlicht", "referenz", "echter_befund", "unklar"}
# Programs may rely on these being there, even where they have no value.
_IMMER = {"format": f.FORMAT, "roh_inhalt": ""} | dict.fromkeys(
    (
        "stufe",
        "soll",
        "erstes_token_s",
        "status",
        "inhaltstyp",
        "antwort",
        "finish_reason",
        "ergebnisse",
    )
)


class Aufnahmekopf(Struct, frozen=True):
    """What all lines of a recording share."""

    tag: str
    lauf: dict[str, Any]
    regeln: Regeln = KEINE_REGELN


def neuer_kopf(
    ziel: Path, tag: str | None, meta: Mapping[str, str], **angaben: object
) -> Aufnahmekopf:
    # These notes are no evidence, so they are searched as strictly as a request's `auth`.
    meta = ohne_geheimes(
        ohne_geheime_felder(dict(meta)), geheime_um(einstellungen={"auth": dict(meta)})
    )
    lauf = {"id": uuid.uuid4().hex[:12], **angaben, "meta": meta}
    return Aufnahmekopf(tag or dateitag(str(ziel)), lauf)


class Ausfuehrung(Struct):
    """What became of an answer's calls. `fehler` is never the model's fault."""

    ergebnisse: list[str | None] | None = None
    fehler: str | None = None
    fortgang: Fortgang | None = None
    abgezweigt: bool = False
    ergebnisfehler: list[bool] = []  # for each of `ergebnisse`, whether its tool flagged it

    def fuers_modell(self) -> list[Werkzeugergebnis]:
        paare = zip_longest(self.ergebnisse or (), self.ergebnisfehler)
        return [Werkzeugergebnis(text or "", gescheitert=bool(fehler)) for text, fehler in paare]


class Protokollzeile(Struct, frozen=True):
    """A line's text, its verdict, and its error, which is fit to be shown."""

    text: bytes
    beurteilt: BeurteilteZeile
    fehler: str | None
    echte: Zeile  # as it was said, credentials included
    geheimnisse: Geheimnisse


def _beurteile(felder: Zeilenfelder, optionen: Urteilsoptionen) -> BeurteilteZeile:
    """Whatever is amiss, the answer is stored. One that cannot be read has no body here."""
    try:
        return beurteile_zeile(zeile_aus(felder), optionen)
    except (Zeilenfehler, RecursionError) as fehler:
        erwartet = {name: getattr(felder, name) for name in _ERWARTUNGSFELDER}
        leer = Zeilenfelder(fall="-", zug=felder.zug, fehler=str(fehler), **erwartet)
        return beurteile_zeile(zeile_aus(leer), optionen)
    except Eingabefehler as fehler:
        warne(f"an answer is stored without a verdict: {fehler}")
        return _beurteile(replace(felder, soll=None, worte=None), Urteilsoptionen())


def _fassungen(felder: Zeilenfelder) -> Iterator[Zeilenfelder]:
    """The line, and ever shorter ones. The answer is given up only where nothing else helps."""
    yield felder
    if felder.ergebnisse is not NICHTS:
        grund = f"{f.WERKZEUGFEHLER}with the results, {ZU_LANG}"
        yield (felder := replace(felder, ergebnisse=NICHTS, ergebnisfehler=None, fehler=grund))
    yield (felder := replace(felder, antwort=None, fehler=f"the answer was not stored: {ZU_LANG}"))
    yield (felder := replace(felder, anfrage=None, werkzeuge=NICHTS))
    yield replace(felder, stufe=None, **dict.fromkeys(_ERWARTUNGSFELDER))


class Beobachtung:
    """A finished exchange as it really was, credentials included. `plan` has its case and step."""

    def __init__(
        self, kopf: Aufnahmekopf, plan: Zeilenfelder, austausch: Austausch, geheimnisse: Geheimnisse
    ) -> None:
        self.austausch, self._geheimnisse = austausch, geheimnisse
        self._felder = replace(
            plan,
            format=f.FORMAT,
            tag=kopf.tag,
            lauf=als_roh(kopf.lauf),
            zeit=austausch.zeit,
            dauer_s=austausch.dauer_s,
            erstes_token_s=austausch.erstes_token_s(),
            versuche=austausch.versuche,
            pfad=austausch.pfad,
            abfrage=austausch.abfrage,
            anfrage=f.anfragefelder(ohne_geheime_felder(austausch.anfrage)),
            status=austausch.status,
            inhaltstyp=austausch.inhaltstyp,
            fehler=austausch.fehler,
            aufgelegt=austausch.aufgelegt or None,
            antwort=austausch.antwort,
        )
        self._optionen = Urteilsoptionen(regeln=kopf.regeln)
        self.beurteilt = _beurteile(self._felder, self._optionen)

    def geheimnisse(
        self, ausfuehrung: Ausfuehrung, vergebene: Vergebene, gemerkte: Iterable[str] = ()
    ) -> Geheimnisse:
        """`gemerkte` are credentials from tool results that the request may no longer carry."""
        werte = self._felder.werte() | {
            "anfrage": self.austausch.anfrage,
            "ergebnisse": [ausfuehrung.ergebnisse, ausfuehrung.fehler],
        }
        bekannte = [*self._geheimnisse.werte, *gemerkte]
        return schwaerze(werte, bekannte, vergebene, self.beurteilt.antwort).geheimnisse

    def _ohne_geheimes(self, felder: Zeilenfelder, alle: Geheimnisse) -> Zeilenfelder:
        if not alle.werte:
            return felder
        werte = felder.werte()
        eigene = self._geheimnisse.mit(geheime_um(einstellungen=self.austausch.anfrage))
        kennung = {name: werte.pop(name) for name in KENNFELDER if name in werte}
        return f.felder_aus(
            eigene.schwaerze_felder(kennung) | Schwaerzung(werte, alle).felder(), []
        )

    def _schreibe_nieder(
        self, felder: Zeilenfelder, ausfall: str | None, geheimnisse: Geheimnisse
    ) -> Protokollzeile:
        # Redaction or shortening may change the verdict. The results cannot.
        plan = replace(
            felder,
            ergebnisse=NICHTS,
            ergebnisfehler=None,
            fortgang=self._felder.fortgang,
            abgezweigt=None,
        )
        if plan == self._felder:
            zeile = replace(
                self.beurteilt.zeile,
                ergebnisse=felder.ergebnisse,
                fortgang=Fortgang(felder.fortgang) if felder.fortgang else None,
                abgezweigt=bool(felder.abgezweigt),
            )
            beurteilt = replace(self.beurteilt, zeile=zeile)
        else:
            beurteilt = _beurteile(felder, self._optionen)
        echt = self.beurteilt.urteil
        # Only a replay really says a placeholder.
        anders = beurteilt.urteil.befund is not echt.befund and felder.antwort is not None
        if anders and not hat_platzhalter(echt.ist):
            beurteilt = _beurteile(
                felder := replace(felder, echter_befund=echt.befund), self._optionen
            )
        # The exchange's own error is dropped where a client hung up once it had the whole answer.
        gekuerzt = felder.fehler if (felder.fehler or "").startswith(f.WERKZEUGFEHLER) else None
        fehler = beurteilt.antwort.fehler or gekuerzt or ausfall
        abgeleitet = beurteilt.abgeleitete_felder()
        # Reading may join what was apart in the body.
        texte = {"roh_inhalt": abgeleitet.get("roh_inhalt", ""), "ist": abgeleitet["ist"]}
        fehler = fehler and geheimnisse.in_meldung(fehler)[:MAX_FEHLERTEXT]
        werte = felder.werte() | abgeleitet | geheimnisse.schwaerze_felder(texte)
        werte["fehler"] = fehler
        if felder.anfrage is not None and isinstance(self.austausch.anfrage, str):
            werte["anfrage"] = geheimnisse.schwaerze(self.austausch.anfrage)
        werte |= {name: leer for name, leer in _IMMER.items() if name not in werte}
        return Protokollzeile(
            f.zeilentext(werte), beurteilt, fehler, self.beurteilt.zeile, geheimnisse
        )

    def beilage(
        self, felder: Zeilenfelder, fortgang: Fortgang | None, vergebene: Vergebene
    ) -> Protokollzeile:
        """Another run's line, as part of this step."""
        eigene = {name: getattr(self._felder, name) for name in _RUNDENFELDER}
        fremde = {name: wert for name, wert in felder.werte().items() if name not in _NUR_DORT}
        werte = fremde | eigene | {"fortgang": fortgang, "geliehen": True}
        geschwaerzt = schwaerze(werte, self._geheimnisse.werte, vergebene)
        felder = self._ohne_geheimes(f.felder_aus(werte, []), geschwaerzt.geheimnisse)
        beurteilt = _beurteile(felder, self._optionen)
        text = f.zeilentext(felder.werte() | beurteilt.abgeleitete_felder())
        return Protokollzeile(text, beurteilt, None, beurteilt.zeile, geschwaerzt.geheimnisse)

    def niederschrift(
        self, ausfuehrung: Ausfuehrung | None = None, alle: Geheimnisse | None = None, **ort: Any
    ) -> Protokollzeile:
        """`alle` are its credentials as its round numbers them. `ort` replaces planned fields."""
        ausfuehrung = ausfuehrung or Ausfuehrung()
        ergebnisse, alle = ausfuehrung.ergebnisse, alle or self.geheimnisse(ausfuehrung, {})
        felder = replace(
            self._felder,
            **ort,
            ergebnisse=NICHTS if ergebnisse is None else als_roh(ergebnisse),
            ergebnisfehler=ausfuehrung.ergebnisfehler if any(ausfuehrung.ergebnisfehler) else None,
            fortgang=ausfuehrung.fortgang or self._felder.fortgang,
            abgezweigt=ausfuehrung.abgezweigt or None,
        )
        for fassung in _fassungen(self._ohne_geheimes(felder, alle)):
            zeile = self._schreibe_nieder(fassung, ausfuehrung.fehler, alle)
            if len(zeile.text) <= MAX_ZEILE:
                break
        return zeile
