"""What an interrupted recording has done, and whether this command may go on with it."""

import hashlib
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any

from analyse.begriffe import Befund
from analyse.fehler import Eingabefehler
from analyse.jsonwerte import kanonisch
from analyse.protokoll.quelle import oeffne
from analyse.urteil.regeln import Regeln
from aufnahme.schreiber import Schreiber
from aufnahme.senden.aufzeichnung import UNFERTIG, Runde

Erledigt = dict[tuple[str, int], tuple[str, bool]]


def pruefsummen(einstellungen: Mapping[str, object]) -> dict[str, str]:
    """Short, since they stand on every line; by name, so that a refusal can say what differs."""
    return {n: hashlib.sha256(kanonisch(wert)).hexdigest()[:8] for n, wert in einstellungen.items()}


def _abweichungen(damals: dict[str, Any], heute: dict[str, Any]) -> list[str]:
    summen = damals.get("pruefsummen")
    a = damals | (summen if isinstance(summen, dict) else {})
    b = heute | heute["pruefsummen"]
    return sorted(n for n in (a.keys() | b.keys()) - {"id", "pruefsummen"} if a.get(n) != b.get(n))


def setze_fort(
    schreiber: Schreiber, kopf: dict[str, Any], runden: Sequence[Runde], darf_anhaengen: bool
) -> tuple[dict[str, Any], Erledigt]:
    """The earlier recording's head, and its answered rounds with their verdicts."""
    if not schreiber.ganze_laenge():
        return kopf, {}
    from analyse.tabelle.lauf import Lesart, laeufe_in

    ziel = str(schreiber.pfad)
    laeufe = laeufe_in(oeffne(ziel), Lesart(Regeln(wie_gespeichert=True)))
    if not (passende := [lauf for lauf in laeufe if lauf.tag == kopf["tag"]]):
        if darf_anhaengen:
            return kopf, {}
        tags = ", ".join(lauf.tag for lauf in laeufe)
        raise Eingabefehler(f"{ziel}: cannot be resumed: the tag differs (it holds {tags})")
    lauf = passende[-1]
    if "pruefsummen" not in lauf.kopf:
        raise Eingabefehler(f"{ziel}: cannot be resumed: `lauf` or `wiederhole` did not record it")
    if anders := _abweichungen(lauf.kopf, kopf["lauf"]):
        raise Eingabefehler(
            f"{ziel}: cannot be resumed, since these settings differ: {', '.join(anders)}"
        )
    geplant = {runde.schluessel: runde.schritte for runde in runden}
    gesendet = Counter(lauf.zeilen.select("fall", "runde").iter_rows())
    erledigt: Erledigt = {}
    for fall, runde, befund, mit_soll, unfertig in lauf.runden.select(
        "fall", "runde", "befund", "mit_soll", "unfertig"
    ).iter_rows():
        if unfertig and gesendet[fall, runde] == geplant.get((fall, runde)):
            befund = UNFERTIG
        if befund != Befund.ANFRAGEFEHLER:
            erledigt[fall, runde] = (befund, mit_soll)
    return kopf | {"lauf": lauf.kopf}, erledigt
