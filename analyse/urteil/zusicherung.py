"""A test's exchanges as one round, held against what the test expects of them."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from msgspec.structs import replace

from analyse.begriffe import ZERBROCHEN, Befund
from analyse.erwartung.falldatei import fall_aus
from analyse.erwartung.regeln import Regeln
from analyse.fehler import Eingabefehler
from analyse.jsonwerte import als_json_wert, als_text
from analyse.protokoll.zeile import Erwartung, Zeile
from analyse.schnittstellen.lesen.anfrage import gespraech
from analyse.urteil.aufrufdiff import gegen_ziel
from analyse.urteil.beurteilung import BeurteilteZeile, beurteile_zeile
from analyse.urteil.runde import Runde
from analyse.urteil.schritt import Vorlauf, beitrag_von, schritt_von
from analyse.urteil.urteilsoptionen import Urteilsoptionen


def _endet_zerbrochen(zeilen: list[BeurteilteZeile], spaetere: list[list[BeurteilteZeile]]) -> bool:
    """An application may have got over it by asking the same again, or by going on in the chat."""
    if zeilen[-1].urteil.befund not in ZERBROCHEN:
        return False
    fragen, *weitere = (gespraech(z[0].zeile.anfrage.koerper).fragen for z in (zeilen, *spaetere))
    return not any(andere[: len(fragen)] == fragen for andere in weitere)


def _als_runde(beurteilte: list[BeurteilteZeile], regeln: Regeln) -> tuple[Runde, BeurteilteZeile]:
    """Conversation after conversation, and its last answer. One that ends broken comes last."""
    nach_runde: dict[tuple[str, int], list[BeurteilteZeile]] = defaultdict(list)
    for beurteilt in beurteilte:
        nach_runde[beurteilt.zeile.fall, beurteilt.zeile.runde].append(beurteilt)
    alle = list(nach_runde.values())
    nummern = sorted(range(len(alle)), key=lambda n: _endet_zerbrochen(alle[n], alle[n + 1 :]))
    folge = [beurteilt for nummer in nummern for beurteilt in alle[nummer]]
    schritte = []
    for nummer, beurteilt in enumerate(folge):
        kennungen = [aufruf.id for aufruf in folge[nummer - 1].antwort.aufrufe] if nummer else []
        beitrag = beitrag_von(beurteilt, davor=Vorlauf(kennungen))
        schritte.append(replace(schritt_von(beurteilt), zug=nummer, beitrag=beitrag))
    return Runde(schritte, regeln), folge[-1]


def abweichung(zeilen: Sequence[Zeile], erwartet: dict[str, Any], regeln: Regeln) -> str | None:
    """`erwartet` has the fields of a case. None, if the round succeeds."""
    try:
        ziel = fall_aus({"id": "-", **als_json_wert(erwartet)}).ziel
    except TypeError as fehler:
        raise Eingabefehler(f"only JSON values can be expected: {fehler}") from None
    if ziel is None or (ziel.soll_gesamt is None and erwartet.get("soll_gesamt") is not None):
        raise Eingabefehler("nothing is expected; pass calls, or [] for none")
    if not zeilen:
        return "no request has reached the model"
    optionen, erwartung = Urteilsoptionen(regeln=regeln), Erwartung(ziel=ziel, fremd=True)
    beurteilte = [beurteile_zeile(replace(z, erwartung=erwartung), optionen) for z in zeilen]
    runde, letzte = _als_runde(beurteilte, regeln)
    if (befund := runde.urteil.befund) is Befund.GELUNGEN:
        return None
    if befund is Befund.OHNE_SOLL:
        return (
            "cannot be checked: a call's credential is redacted in the recording; expect its "
            'placeholder, or {"$beliebig": true}'
        )
    grund = letzte.antwort.fehler or (letzte.urteil.bruch and letzte.urteil.bruch.grund)
    teile = [f"{befund}: {grund}" if grund and befund in ZERBROCHEN else str(befund)]
    if unterschiede := gegen_ziel(runde):
        teile += ["expected -> actual:", *(f"  {u.als_text(ganz=True)}" for u in unterschiede)]
    teile += ["calls:"] if runde.aufrufe else ()
    for aufruf in runde.aufrufe:
        beiseite = "".join(f" (not counted: {regel})" for regel in aufruf.beiseite[:1])
        teile.append(f"  {aufruf.versuch.name} {als_text(aufruf.versuch.arguments)}{beiseite}")
    return "\n".join(teile)
