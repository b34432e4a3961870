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
from analyse.runden.benennung import Benennung
from analyse.runden.index import plaetze_im_lauf
from analyse.runden.runde import mit_ergebnissen
from analyse.runden.schritt import Schritt
from analyse.schnittstellen.lesen.anfrage import gespraech
from analyse.urteil.aufrufdiff import gegen_ziel
from analyse.urteil.beurteilung import BeurteilteZeile, beurteile_zeile
from analyse.urteil.glied import glied_von
from analyse.urteil.runde import BeurteilteRunde
from analyse.urteil.schritt import schritt_von
from analyse.urteil.urteilsoptionen import Urteilsoptionen


def _gespraeche(zeilen: Sequence[Zeile], optionen: Urteilsoptionen) -> list[list[Zeile]]:
    """As the joiner finds them, without side requests."""
    glieder = [glied_von(zeile, stelle, optionen) for stelle, zeile in enumerate(zeilen)]
    plaetze = plaetze_im_lauf(glieder, Benennung({}, ()))
    runden: dict[tuple[str, int], list[Zeile]] = defaultdict(list)
    for stelle, zeile in enumerate(zeilen):
        if not (zeile := zeile.am_platz(plaetze.get(stelle, zeile.platz))).nebenanfrage:
            runden[zeile.fall, zeile.runde].append(zeile)
    return [sorted(eigene, key=lambda z: (z.zug, z.unterzug)) for eigene in runden.values()]


def _endet_zerbrochen(zeilen: list[BeurteilteZeile], spaetere: list[list[BeurteilteZeile]]) -> bool:
    """An application may have got over it by asking the same again, or by going on in the chat."""
    if zeilen[-1].urteil.befund not in ZERBROCHEN:
        return False
    fragen, *weitere = (gespraech(z[0].zeile.anfrage.koerper).fragen for z in (zeilen, *spaetere))
    return not any(andere[: len(fragen)] == fragen for andere in weitere)


def _als_runde(gespraeche: list[list[BeurteilteZeile]], regeln: Regeln) -> BeurteilteRunde:
    """Conversation after conversation. One that ends broken comes last."""
    stellen = range(len(gespraeche))
    schritte: list[Schritt] = []
    antworten: list[BeurteilteZeile] = []
    for n in sorted(stellen, key=lambda n: _endet_zerbrochen(gespraeche[n], gespraeche[n + 1 :])):
        # Steps before the last check are missing on purpose.
        versatz = (schritte[-1].zug + 1 if schritte else 0) - gespraeche[n][0].zeile.zug
        eigene = mit_ergebnissen(schritt_von(z, mit_texten=True) for z in gespraeche[n])
        schritte += (replace(schritt, zug=schritt.zug + versatz) for schritt in eigene)
        antworten += gespraeche[n]
    return BeurteilteRunde("", 0, schritte, regeln, antworten=antworten)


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
    beurteilte = [
        [beurteile_zeile(replace(zeile, erwartung=erwartung), optionen) for zeile in eines]
        for eines in _gespraeche(zeilen, optionen)
    ]
    letzte = (runde := _als_runde(beurteilte, regeln)).antworten[-1]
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
