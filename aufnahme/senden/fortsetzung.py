"""What an interrupted recording has done, and whether this command may go on with it."""

import hashlib
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any

from analyse.begriffe import UNENTSCHIEDEN, Befund
from analyse.fehler import Eingabefehler
from analyse.geheimnisse import Geheimnisse, ohne_geheimes
from analyse.jsonwerte import lade, normalform, ohne_surrogate, schreibe
from analyse.urteil.urteilsoptionen import Urteilsoptionen
from aufnahme.beobachtung import Aufnahmekopf
from aufnahme.senden.aufzeichnung import Aufzeichnung, Bilanz, GeplanteRunde, ist_endgueltig

if TYPE_CHECKING:
    from analyse.laeufe.lauf import Lauf


def pruefsummen(einstellungen: Mapping[str, object], bekannte: Geheimnisse) -> dict[str, str]:
    """Short, since they stand on every line; by name, so that a refusal can say what differs.

    They cover no credential, since guesses could be tried against them.
    """
    werte = ohne_geheimes(lade(schreibe(einstellungen)), bekannte.werte)
    return {n: hashlib.sha256(normalform(wert)).hexdigest()[:8] for n, wert in werte.items()}


def _abweichungen(damals: dict[str, Any], heute: dict[str, Any]) -> list[str]:
    summen = damals.get("pruefsummen")
    a = damals | (summen if isinstance(summen, dict) else {})
    b = heute | heute["pruefsummen"]
    # `geplant` follows from the other settings, and is no option that a refusal could name.
    namen = (a.keys() | b.keys()) - {"id", "pruefsummen", "geplant"}
    return sorted(n for n in namen if a.get(n) != b.get(n))


def _offene_runden(
    lauf: "Lauf", runden: Sequence[GeplanteRunde], bilanz: Bilanz, geheimnisse: Geheimnisse
) -> Iterator[GeplanteRunde]:
    """Those that are done go into the tally."""

    def gespeichert(fall: str, runde: int) -> tuple[str, int]:
        return ohne_surrogate(geheimnisse.schwaerze(fall)), runde

    urteile = {gespeichert(*runde): urteil for runde, urteil in lauf.rundenurteile().items()}
    positionen = defaultdict(list)
    for antwort in lauf.kennzahlen():
        positionen[gespeichert(antwort.fall, antwort.runde)].append(antwort.position)
    for runde in runden:
        urteil, endgueltig = urteile.get(schluessel := gespeichert(*runde.schluessel)), False
        if urteil and urteil.befund is Befund.UNFERTIG:
            letzte = lauf.zeile_bei(positionen[schluessel][-1])
            endgueltig = ist_endgueltig(runde, len(positionen[schluessel]), letzte, letzte.fehler)
        if urteil and (endgueltig or urteil.befund not in UNENTSCHIEDEN):
            bilanz.zaehle(urteil)
        else:
            yield runde


def _uebernimm(aufzeichnung: Aufzeichnung, lauf: "Lauf") -> None:
    ziel, kopf = aufzeichnung.schreiber.pfad, aufzeichnung.kopf
    geheimnisse, bilanz = aufzeichnung.sender.endpunkt.geheimnisse, aufzeichnung.bilanz
    if "pruefsummen" not in (damals := lauf.erste.kopf.felder):
        raise Eingabefehler(f"{ziel}: cannot be resumed: `lauf` or `wiederhole` did not record it")
    if anders := ", ".join(_abweichungen(geheimnisse.schwaerze(damals), kopf.lauf)):
        raise Eingabefehler(f"{ziel}: cannot be resumed, since these settings differ: {anders}")
    aufzeichnung.kopf = Aufnahmekopf(kopf.tag, damals, kopf.regeln)
    aufzeichnung.runden = list(_offene_runden(lauf, aufzeichnung.runden, bilanz, geheimnisse))
    aufzeichnung.sender.erreicht = bool(bilanz.befunde)


def setze_fort(alle: Sequence[Aufzeichnung], darf_anhaengen: bool) -> None:
    """Each that the file has begun takes over its head and tally, and keeps what is left to ask."""
    from analyse.laeufe.lader import Lader

    ziel, geheimnisse = str(alle[0].schreiber.pfad), alle[0].sender.endpunkt.geheimnisse
    with Lader(Urteilsoptionen(wie_gespeichert=True, regeln=alle[0].kopf.regeln)) as lader:
        letzte = {geheimnisse.schwaerze(lauf.namen.tag): lauf for lauf in lader.laeufe([ziel])}
        begonnene = [aufzeichnung for aufzeichnung in alle if aufzeichnung.kopf.tag in letzte]
        if not (begonnene or darf_anhaengen):
            tags = ", ".join(letzte)
            raise Eingabefehler(f"{ziel}: cannot be resumed: the tag differs (it holds {tags})")
        for aufzeichnung in begonnene:
            _uebernimm(aufzeichnung, letzte[aufzeichnung.kopf.tag])
