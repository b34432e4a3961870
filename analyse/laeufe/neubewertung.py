"""`bewerte`: every line again, with its derived fields renewed and nothing else lost.

Whatever is replaced and cannot be derived again goes into `urspruenglich`, once. Lines that cannot
be read are copied as they are, and a record that could not be kept has its stand-in.
"""

from collections import Counter
from functools import partial
from pathlib import Path
from typing import Any

from msgspec import UNSET, Raw, Struct, UnsetType
from msgspec.structs import replace

from analyse.begriffe import Befund
from analyse.grenzen import MAX_ZEILE, ZU_LANG
from analyse.jsonwerte import lade, normalform, ohne_surrogate, schreibe
from analyse.laeufe.abschnitt import Zeilenfund
from analyse.laeufe.auswahl import Laufkennung
from analyse.laeufe.durchgang import Durchgang
from analyse.laeufe.fallname import Fallname, fallname, ist_hash
from analyse.laeufe.prozesse import Parallelitaet
from analyse.meldung import Warnung
from analyse.protokoll.antwortbeleg import GespeicherteLesung
from analyse.protokoll.ausgabedatei import ganze_datei, packer
from analyse.protokoll.format import NICHTS, objekt_in, rohe_felder, zeilentext
from analyse.protokoll.quelle import Quelle
from analyse.protokoll.satz import ersatzgrund, ersatzzeile
from analyse.protokoll.zeile import ORTSANGABEN, Kopiermarke, Ursprung, Zeile
from analyse.urteil.ausgang import erfolg_fuer
from analyse.urteil.beurteilung import BeurteilteZeile, Etappen, beurteile_in_etappen
from analyse.urteil.urteilsoptionen import Urteilsoptionen


class Vorlage(Struct, frozen=True):
    """A file to copy, and its runs with the tags that they get. With none, all stay as they are."""

    quelle: Quelle
    laeufe: dict[Laufkennung, str]
    ursprung: Ursprung | None = None  # if it is one of a folder
    gewaehlt: bool = False  # the lines of other runs are left out


class Umwertung(Struct, frozen=True):
    zeile: int
    fall: str
    runde: int
    zug: int
    alt: str
    neu: str
    datei: str | UnsetType = UNSET  # within a folder of protocols


class Zeilenbilanz(Struct, frozen=True):
    """What became of a line."""

    alt: Befund | None
    neu: Befund
    parser: str | None
    mit_ziel: bool


class Kopie(Struct, frozen=True):
    ziel: Path
    ausgaenge: Counter[Zeilenbilanz]
    umwertungen: list[Umwertung]
    fallnamen: dict[str, Fallname]
    uebersprungen: int
    warnungen: list[Warnung]
    tags: list[str]  # of the runs that it has from a folder of protocols


class _Teil(Struct, frozen=True):
    daten: bytes
    ausgaenge: Counter[Zeilenbilanz]
    umwertungen: list[Umwertung]
    fallnamen: dict[str, Fallname]


def _kennung(zeile: Zeile) -> Laufkennung:
    return Laufkennung(ohne_surrogate(zeile.tag), ohne_surrogate(zeile.kopf.id))


def _korrigierte_felder(vorher: Zeile, nachher: Zeile) -> dict[str, Any]:
    alt, neu = vorher.erwartung.felder(), nachher.erwartung.felder()
    return {name: wert for name, wert in neu.items() if schreibe(wert) != schreibe(alt[name])}


def _platzfelder(fund: Zeilenfund, rohe: dict[str, Raw], fest: bool) -> dict[str, Any]:
    """Those that the joiner changed. Those that cases or a score were meant for stay `fest`."""
    zeile, offen = fund.zeile, fund.zeile.angegeben != ORTSANGABEN
    if zeile is fund.gespeichert and not offen:
        return {}
    felder = zeile.platzfelder() | ({"angegeben": sorted(ORTSANGABEN)} if fest and offen else {})
    return {
        n: w for n, w in felder.items() if normalform(w) != normalform(lade(rohe.get(n, NICHTS)))
    }


class Abschnittsbewerter(Struct):
    """Rewrites one section."""

    optionen: Urteilsoptionen
    ziel: Path
    quellhash: str
    vorlage: Vorlage
    _texte: dict[int, bytes] = {}
    _ausgaenge: list[Zeilenbilanz] = []
    _umwertungen: list[Umwertung] = []
    _fallnamen: dict[str, Fallname] = {}

    def _marke(self, zeile: Zeile) -> Kopiermarke:
        bisher = zeile.marke
        parser = bisher.parser if bisher else None
        if self.optionen.neu_lesen:
            parser = self.optionen.parser.name if self.optionen.parser else None
        quellen = [*(bisher.quellen if bisher else ()), self.quellhash]
        mit_wahl = zeile.veroeffentlicht or self.optionen.mit_eigenem_erfolg
        erfolg = erfolg_fuer(zeile, self.optionen) if mit_wahl else None
        regeln, ursprung = self.optionen.regeln.gespeichert() or None, zeile.ursprung
        if self.vorlage.ursprung:
            ursprung = replace(self.vorlage.ursprung, tag=zeile.erster_tag)
        return Kopiermarke(quellen, parser, regeln, erfolg, ursprung)

    def _felder(self, fund: Zeilenfund, beurteilt: BeurteilteZeile) -> dict[str, Any]:
        zeile, werkzeuge = beurteilt.zeile, self.optionen.werkzeuge
        felder: dict[str, Any] = rohe_felder(fund.text)
        korrigierte = {} if zeile is fund.zeile else _korrigierte_felder(fund.zeile, zeile)
        ersetzte = ["ist", "form_ok"] if isinstance(zeile.beleg, GespeicherteLesung) else []
        fest = bool(self.optionen.korrekturen) or self.optionen.mit_eigenem_erfolg
        korrigierte |= _platzfelder(fund, felder, fest)
        if ersetzte := [*ersetzte, *korrigierte]:
            frueher = objekt_in(felder.get("urspruenglich", NICHTS))
            felder["urspruenglich"] = {name: felder.get(name) for name in ersetzte} | frueher
        if zeile.stufe != fund.gespeichert.stufe:
            felder["stufe"] = zeile.stufe
        kennung = _kennung(zeile) if self.vorlage.laeufe else None
        if kennung and (tag := self.vorlage.laeufe.get(kennung, kennung.tag)) != kennung.tag:
            felder["tag"] = tag
        # Later commands must read the line with the same tools.
        if werkzeuge and beurteilt.anfrage.werkzeuge is werkzeuge:
            felder["werkzeuge"] = werkzeuge.in_chatform()
        marke = {"bewertung": self._marke(zeile)}
        return felder | korrigierte | beurteilt.abgeleitete_felder() | marke

    def nimm(self, fund: Zeilenfund) -> Etappen[list[Warnung]]:
        zeile = fund.zeile
        if self.vorlage.gewaehlt and _kennung(zeile) not in self.vorlage.laeufe:
            return []
        beurteilt = yield from beurteile_in_etappen(zeile, self.optionen)
        if len(text := zeilentext(self._felder(fund, beurteilt))) > MAX_ZEILE:
            self.uebergehe(fund.nummer, fund.text)
            return [f"copied unchanged, since with its new fields {ZU_LANG}"]
        alt, neu, lesung = beurteilt.gespeichert, beurteilt.urteil.befund, beurteilt.lesung
        self._texte[fund.nummer] = text
        parser = lesung.dialekt if lesung.von_parser else None
        self._ausgaenge.append(
            Zeilenbilanz(alt, neu, parser, bool(beurteilt.ziel or beurteilt.ausgang))
        )
        if alt and alt is not neu:
            umwertung = Umwertung(fund.nummer, zeile.fall, zeile.runde, zeile.zug, alt, neu)
            self._umwertungen.append(umwertung)
            if ist_hash(zeile.fall) and not (zeile.unter or zeile.nebenanfrage):
                self._fallnamen[zeile.fall] = fallname(zeile, self.optionen)
        return beurteilt.warnungen()

    def uebergehe(self, nummer: int, text: bytes) -> None:
        grund = ersatzgrund(text)
        self._texte[nummer] = ersatzzeile(grund) if grund else text.rstrip(b"\r\n")

    def buendel(self) -> _Teil:
        daten = packer(self.ziel)(
            b"\n".join([*map(self._texte.__getitem__, sorted(self._texte)), b""])
        )
        return _Teil(daten, Counter(self._ausgaenge), self._umwertungen, self._fallnamen)


def schreibe_kopie(
    vorlagen: list[Vorlage],
    ziel: Path,
    ueberschreiben: bool,
    optionen: Urteilsoptionen,
    parallelitaet: Parallelitaet,
    genannt: int | None,
) -> Kopie:
    """`genannt` caps the changed lines that are named."""
    ausgaenge, umwertungen = Counter[Zeilenbilanz](), list[Umwertung]()
    namen, uebersprungen, warnungen = dict[str, Fallname](), 0, list[Warnung]()
    with ganze_datei(ziel, ueberschreiben, [v.quelle.name for v in vorlagen]) as datei:
        for vorlage in vorlagen:
            quelle, ort = vorlage.quelle, vorlage.ursprung.datei if vorlage.ursprung else UNSET
            bewerter = partial(Abschnittsbewerter, optionen, ziel, quelle.hash, vorlage)
            for davor, teil in (durchgang := Durchgang(quelle, bewerter, parallelitaet)):
                datei.write(teil.daten)
                ausgaenge += teil.ausgaenge
                neue = teil.umwertungen[: None if genannt is None else genannt - len(umwertungen)]
                umwertungen += (
                    replace(u, zeile=quelle.zeilennummer(davor + u.zeile), datei=ort) for u in neue
                )
                namen |= {u.fall: name for u in neue if (name := teil.fallnamen.get(u.fall))}
            uebersprungen += durchgang.uebersprungen
            warnungen += durchgang.warnungen()
    tags = [tag for vorlage in vorlagen if vorlage.ursprung for tag in vorlage.laeufe.values()]
    return Kopie(ziel, ausgaenge, umwertungen, namen, uebersprungen, warnungen, tags)
