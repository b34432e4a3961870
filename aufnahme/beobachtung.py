"""The one way in which an exchange becomes a protocol line.

The recorder acts on what was really said. Only the line is redacted, and where that would change
its verdict, it keeps the real one. No line is longer than the analyser reads.
"""

import uuid
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from analyse.begriffe import Fortgang
from analyse.erwartung.regeln import KEINE_REGELN, Regeln
from analyse.fehler import Eingabefehler, Zeilenfehler, warne
from analyse.grenzen import MAX_FEHLERTEXT, MAX_ZEILE, ZU_LANG
from analyse.protokoll import format as f
from analyse.protokoll.dateiname import dateitag
from analyse.protokoll.format import NICHTS, Zeilenfelder, als_roh
from analyse.protokoll.geheimfunde import in_ergebnis, in_feldern
from analyse.protokoll.geheimnisse import GESCHWAERZT, Geheimnisse, ohne_geheime_felder
from analyse.protokoll.zeile import zeile_aus
from analyse.schnittstellen.schwaerzung import (
    in_anbieterergebnissen,
    in_werkzeugergebnissen,
    schwaerze_koerper,
)
from analyse.urteil.beurteilung import BeurteilteZeile, beurteile_zeile
from analyse.urteil.urteilsoptionen import Urteilsoptionen
from aufnahme.austausch import Austausch

# These tie a line to its run and round, so what a tool returns must not change them.
_KENNFELDER = ("tag", "lauf", "fall", "stufe", "runde", "zug", "zuege_soll", "fortgang")
_ERWARTUNGSFELDER = ("soll", "soll_gesamt", "verboten", "worte", "worte_gesamt", "max_zuege")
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
    geheimnisse = Geheimnisse([*in_feldern(meta), *in_feldern(meta, alle=True)])
    ohne_geheimes = geheimnisse.schwaerze(ohne_geheime_felder(dict(meta)))
    lauf = {"id": uuid.uuid4().hex[:12], **angaben, "meta": ohne_geheimes}
    return Aufnahmekopf(tag or dateitag(str(ziel)), lauf)


class Ausfuehrung(Struct):
    """What became of an answer's calls. `fehler` is never the model's fault."""

    ergebnisse: list[str | None] | None = None
    fehler: str | None = None
    fortgang: Fortgang | None = None
    abgezweigt: bool = False


class Niederschrift(Struct, frozen=True):
    """A line's text, its verdict, and its error, which is fit to be shown."""

    text: bytes
    beurteilt: BeurteilteZeile
    fehler: str | None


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
        yield (felder := replace(felder, ergebnisse=NICHTS, fehler=grund))
    yield (felder := replace(felder, antwort=None, fehler=f"the answer was not stored: {ZU_LANG}"))
    yield (felder := replace(felder, anfrage=None, werkzeuge=NICHTS))
    yield replace(felder, stufe=None, **dict.fromkeys(_ERWARTUNGSFELDER))


class Beobachtung:
    """A finished exchange as it really was, credentials included. `plan` has its case and step."""

    def __init__(
        self, kopf: Aufnahmekopf, plan: Zeilenfelder, austausch: Austausch, geheimnisse: Geheimnisse
    ) -> None:
        self.austausch, self._geheimnisse = austausch, geheimnisse
        self.vom_anbieter = set(in_anbieterergebnissen(austausch.antwort))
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
            antwort=austausch.antwort,
        )
        self._optionen = Urteilsoptionen(regeln=kopf.regeln)
        self.beurteilt = _beurteile(self._felder, self._optionen)

    def _ohne_geheimes(
        self, felder: Zeilenfelder, eigene: Geheimnisse, alle: Geheimnisse
    ) -> Zeilenfelder:
        if not alle.werte:
            return felder
        antwort = self.austausch.antwort and schwaerze_koerper(self.austausch.antwort, alle)
        if antwort and (felder.status or 0) >= 400:
            antwort = alle.in_meldung(antwort)
        fehler = felder.fehler and alle.in_meldung(felder.fehler)
        werte = replace(felder, antwort=antwort, fehler=fehler).werte()
        kennung = {name: werte.pop(name) for name in _KENNFELDER if name in werte}
        return f.felder_aus(eigene.schwaerze_felder(kennung) | alle.schwaerze_felder(werte), [])

    def _schreibe_nieder(
        self, felder: Zeilenfelder, ausfall: str | None, geheimnisse: Geheimnisse
    ) -> Niederschrift:
        # Redaction or shortening may change the verdict. The results cannot.
        plan = replace(felder, ergebnisse=NICHTS, fortgang=self._felder.fortgang, abgezweigt=None)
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
        # Two credentials look alike once redacted. Only a replay really says the marker.
        anders = beurteilt.urteil.befund is not echt.befund and felder.antwort is not None
        if anders and GESCHWAERZT not in str(echt.ist):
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
        return Niederschrift(f.zeilentext(werte), beurteilt, fehler)

    def niederschrift(
        self, ausfuehrung: Ausfuehrung | None = None, gemerkte: Iterable[str] = ()
    ) -> Niederschrift:
        """`gemerkte` are credentials from tool results that the request may no longer carry."""
        ausfuehrung, anfrage = ausfuehrung or Ausfuehrung(), self.austausch.anfrage
        ergebnisse = ausfuehrung.ergebnisse
        eigene = self._geheimnisse.mit(in_feldern(anfrage))
        aus_ergebnissen = [*in_ergebnis([ergebnisse, ausfuehrung.fehler]), *self.vom_anbieter]
        alle = eigene.mit([*gemerkte, *in_werkzeugergebnissen(anfrage), *aus_ergebnissen])
        felder = replace(
            self._felder,
            ergebnisse=NICHTS if ergebnisse is None else als_roh(ergebnisse),
            fortgang=ausfuehrung.fortgang or self._felder.fortgang,
            abgezweigt=ausfuehrung.abgezweigt or None,
        )
        for fassung in _fassungen(self._ohne_geheimes(felder, eigene, alle)):
            zeile = self._schreibe_nieder(fassung, ausfuehrung.fehler, alle)
            if len(zeile.text) <= MAX_ZEILE:
                break
        return zeile
