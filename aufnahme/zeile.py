"""The one way in which an exchange becomes a protocol line."""

import uuid
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from analyse.begriffe import Befund
from analyse.fehler import Zeilenfehler
from analyse.jsonwerte import lade, schreibe
from analyse.protokoll.geheimnisse import Geheimnisse, in_feldern, ohne_geheime_felder
from analyse.protokoll.quelle import dateitag
from analyse.protokoll.zeile import FORMAT, lies_zeile
from analyse.urteil.bewertung import Bewertung, abgeleitete_felder, bewerte
from analyse.urteil.regeln import Regeln
from aufnahme.austausch import Austausch


def laufkopf(
    ziel: Path, tag: str | None, meta: Mapping[str, str], **angaben: object
) -> dict[str, Any]:
    """The fields that all lines of a new recording share."""
    lauf = {
        "id": uuid.uuid4().hex[:12],
        **angaben,
        "meta": Geheimnisse(in_feldern(meta)).schwaerze(ohne_geheime_felder(dict(meta))),
    }
    return {"format": FORMAT, "tag": tag or dateitag(str(ziel)), "lauf": lauf}


def _beobachtet(austausch: Austausch, geheimnisse: Geheimnisse) -> dict[str, Any]:
    antwort, fehler = austausch.antwort, austausch.fehler
    if antwort and (austausch.status or 0) >= 400:
        antwort = geheimnisse.in_meldung(antwort)
    return {
        "zeit": austausch.zeit,
        "dauer_s": austausch.dauer_s,
        "erstes_token_s": austausch.erstes_token_s(),
        "versuche": austausch.versuche,
        "pfad": austausch.pfad,
        "status": austausch.status,
        "inhaltstyp": austausch.inhaltstyp,
        "fehler": fehler and geheimnisse.in_meldung(fehler),
        "anfrage": ohne_geheime_felder(austausch.anfrage),
        "antwort": antwort,
    }


class Protokollzeile:
    """Judged as the analyser will judge it: from the line's own text, credentials removed."""

    def __init__(
        self, felder: dict[str, Any], austausch: Austausch, geheimnisse: Geheimnisse
    ) -> None:
        self._geheimnisse = geheimnisse.mit(in_feldern(austausch.anfrage))
        self.felder = felder | {"roh_inhalt": "", "finish_reason": None, "ergebnisse": None}
        self.felder |= _beobachtet(austausch, self._geheimnisse)
        self.unbekannte_form = False
        self.bewertung = self._bewertet()
        self.felder |= abgeleitete_felder(self.bewertung)
        # A client may well hang up once it has the whole answer.
        self.felder["fehler"] = self.bewertung.antwort.fehler

    def _bewertet(self) -> Bewertung:
        try:
            return bewerte(lies_zeile(self.als_json()), Regeln())
        except Zeilenfehler as fehler:
            self.unbekannte_form = True
            ersatz = {"fall": "-", "fehler": str(fehler), "soll": self.felder.get("soll")}
            return bewerte(lies_zeile(schreibe(ersatz)), Regeln())

    @property
    def befund(self) -> Befund:
        return self.bewertung.urteil.befund

    def als_json(self) -> bytes:
        text = schreibe(self.felder)
        if self._geheimnisse.kommen_vor(text):
            return schreibe(self._geheimnisse.schwaerze(lade(text)))
        return text
