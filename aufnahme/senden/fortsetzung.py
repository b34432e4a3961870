"""What an interrupted recording has done, and whether this command may go on with it."""

import hashlib
from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

from analyse.begriffe import Befund
from analyse.fehler import Eingabefehler
from analyse.jsonwerte import kanonisch
from analyse.protokoll.geheimnisse import Geheimnisse
from analyse.protokoll.quelle import oeffne
from analyse.protokoll.zeile import lies_zeile
from analyse.urteil.regeln import Regeln
from aufnahme.schreiber import Schreiber
from aufnahme.senden.aufzeichnung import UNFERTIG, Runde
from aufnahme.zeile import WERKZEUGFEHLER

if TYPE_CHECKING:
    from analyse.tabelle.lauf import Lauf

Erledigt = dict[tuple[str, int], tuple[str, bool]]


def pruefsummen(einstellungen: Mapping[str, object]) -> dict[str, str]:
    """Short, since they stand on every line; by name, so that a refusal can say what differs."""
    return {n: hashlib.sha256(kanonisch(wert)).hexdigest()[:8] for n, wert in einstellungen.items()}


def _abweichungen(damals: dict[str, Any], heute: dict[str, Any]) -> list[str]:
    summen = damals.get("pruefsummen")
    a = damals | (summen if isinstance(summen, dict) else {})
    b = heute | heute["pruefsummen"]
    # `geplant` follows from the other settings, and older protocols lack it.
    namen = (a.keys() | b.keys()) - {"id", "pruefsummen", "geplant"}
    return sorted(n for n in namen if a.get(n) != b.get(n))


def _erledigte(lauf: "Lauf", runden: Sequence[Runde], geheimnisse: Geheimnisse) -> Erledigt:
    # A case's id is stored redacted, like everything else.
    geplant = {(geheimnisse.schwaerze(r.schluessel[0]), r.schluessel[1]): r for r in runden}
    positionen = defaultdict(list)
    for fall, nummer, position in lauf.zeilen.select("fall", "runde", "position").iter_rows():
        positionen[fall, nummer].append(position)
    erledigt: Erledigt = {}
    for fall, nummer, befund, mit_soll, unfertig in lauf.runden.select(
        "fall", "runde", "befund", "mit_soll", "unfertig"
    ).iter_rows():
        runde = geplant.get((geheimnisse.schwaerze(fall), nummer))
        if runde and unfertig:
            gesendet = positionen[fall, nummer]
            fehler = lies_zeile(lauf.quelle.zeile_bei(max(gesendet))).fehler or ""
            if len(gesendet) == runde.schritte or fehler.startswith(WERKZEUGFEHLER):
                befund = UNFERTIG
        if runde and befund != Befund.ANFRAGEFEHLER:
            erledigt[runde.schluessel] = (befund, mit_soll)
    return erledigt


def setze_fort(
    schreiber: Schreiber,
    kopf: dict[str, Any],
    runden: Sequence[Runde],
    darf_anhaengen: bool,
    geheimnisse: Geheimnisse,
) -> tuple[dict[str, Any], Erledigt]:
    """The earlier recording's head, and its answered rounds with their verdicts."""
    if not schreiber.ganze_laenge():
        return kopf, {}
    from analyse.tabelle.lauf import Lesart, laeufe_in

    ziel = str(schreiber.pfad)
    laeufe = laeufe_in(oeffne(ziel), Lesart(Regeln(wie_gespeichert=True)))
    if not (
        passende := [lauf for lauf in laeufe if geheimnisse.schwaerze(lauf.tag) == kopf["tag"]]
    ):
        if darf_anhaengen:
            return kopf, {}
        tags = ", ".join(lauf.tag for lauf in laeufe)
        raise Eingabefehler(f"{ziel}: cannot be resumed: the tag differs (it holds {tags})")
    lauf = passende[-1]
    if "pruefsummen" not in lauf.kopf:
        raise Eingabefehler(f"{ziel}: cannot be resumed: `lauf` or `wiederhole` did not record it")
    if anders := _abweichungen(geheimnisse.schwaerze(lauf.kopf), kopf["lauf"]):
        raise Eingabefehler(
            f"{ziel}: cannot be resumed, since these settings differ: {', '.join(anders)}"
        )
    return kopf | {"lauf": lauf.kopf}, _erledigte(lauf, runden, geheimnisse)
