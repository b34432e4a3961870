"""What a run adds to a file of cases, and which of its expectations it replaces."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from difflib import get_close_matches
from fnmatch import fnmatchcase
from typing import Any

from msgspec import Struct
from msgspec.structs import astuple, replace

from analyse.auswertung.faelle.annahme import Annahme, Aufrufe
from analyse.auswertung.faelle.beispiel import Beispiel
from analyse.auswertung.faelle.kopffelder import Kopffelder
from analyse.auswertung.faelle.sollquellen import Sollquelle, sollquellen_in
from analyse.auswertung.fallnamen import fallnamen
from analyse.erwartung.fallbestand import Fallbestand
from analyse.erwartung.falldatei import Fall, fall_id
from analyse.erwartung.fallformate.format import Bearbeitung, Feldaenderung
from analyse.erwartung.herkunft import herkunft_aus
from analyse.erwartung.matcher import mit_blaettern
from analyse.erwartung.regeln import Regeln
from analyse.erwartung.soll import BELIEBIG
from analyse.fehler import Eingabefehler, Zeilenfehler
from analyse.geheimnisse import Geheimnisse, ohne_geheimes
from analyse.jsonwerte import als_json_wert, als_text, ist_gleich
from analyse.laeufe.fallabdeckung import getroffene
from analyse.laeufe.fallname import Fallname
from analyse.laeufe.lauf import Lauf
from analyse.laeufe.tabellen import GELUNGEN
from analyse.laeufe.warnungen import warnungen_von
from analyse.meldung import Warnung
from analyse.protokoll.fallkennung import ist_abgeleitet


class Sollwechsel(Struct, frozen=True):
    """`alt` is None for a case that is new, or had no expectation."""

    fall: str
    feld: str
    alt: Any
    neu: Any


class Fallpflege(Struct):
    """`abgelehnt` has the reason for each case that was named and could not be accepted."""

    ziel: str = ""
    lauf: str = ""
    faelle: int = 0
    neue: list[Sollwechsel] = []
    geaenderte: list[Sollwechsel] = []
    unveraendert: list[str] = []  # named, and already as the run has them
    abgelehnt: dict[str, str] = {}
    ausgelassene_runden: dict[str, int] = {}  # by reason
    gescheiterte_aufrufe: dict[str, int] = {}  # left out of the rounds that were taken, by tool
    mit_gescheitertem: list[str] = []  # cases taken from a failed call or round, on request
    ohne_vorbild: list[str] = []  # conversations that therefore still have none
    enden_im_aufruf: int = 0  # new cases that were taken as whole although no answer followed
    zusammengelegt: list[str] = []  # new cases whose variants belong to different questions
    ohne_soll: list[str] = []  # cases that the run meets and that still expect nothing
    gescheitert: dict[str, str] = {}  # the run's verdicts against the file as it is now
    regeln: list[str] = []
    fallnamen: dict[str, Fallname] = {}
    warnungen: list[Warnung] = []


class Wunsch(Struct, frozen=True):
    """Ids or shell patterns of the cases whose expectation is replaced, and extended."""

    uebernimm: Sequence[str]
    variante: Sequence[str]


class _Auftrag(Struct, frozen=True):
    ersetzen: bool
    beim_namen: bool  # not by a pattern, which asks for no failed call


def _geheime_beliebig(soll: Any, bisher: Any, sollquellen: list[Sollquelle]) -> Any:
    """Any value will do in their place, since the next recording has only a placeholder there."""
    geschrieben = als_text(bisher)
    geheime = Geheimnisse(w for v in sollquellen for w in v.geheime if w not in geschrieben)
    return mit_blaettern(soll, lambda w: w if geheime.schwaerze(w) == w else BELIEBIG)


def _neuer_fall(sollquelle: Sollquelle, kopffelder: Kopffelder, regeln: Regeln) -> Any:
    soll = Annahme(regeln).ersatz(None, _aufrufe(sollquelle.runden))
    erwartung = {"soll_gesamt": _geheime_beliebig(soll, None, [sollquelle])}
    return als_json_wert(kopffelder.fuer(sollquelle) | erwartung)


def _genannte(
    muster: Sequence[str], faelle: list[Fall], sollquellen: list[Sollquelle], neue: set[str]
) -> set[str]:
    """A pattern means only cases that the run has."""
    ids, genannte = {fall.id for fall in faelle}, set()
    im_lauf = {sollquelle.fall: sollquelle.name for sollquelle in sollquellen if sollquelle.name}
    for angabe in muster:
        if angabe in ids or angabe in im_lauf:
            genannte.add(angabe if angabe in ids else im_lauf[angabe])
        elif passende := {name for name in im_lauf.values() if fnmatchcase(name, angabe)}:
            genannte |= passende
        elif not any(fnmatchcase(name, angabe) for name in neue):
            fast = "".join(f"; is {name} meant?" for name in get_close_matches(angabe, ids, 1))
            raise Eingabefehler(f"there is no case {angabe} to accept{fast}")
    return genannte


def _vermerke(pflege: Fallpflege, beispiele: Iterable[Beispiel]) -> None:
    """What of these rounds has not become an expectation."""
    runden, aufrufe = pflege.ausgelassene_runden, pflege.gescheiterte_aufrufe
    for beispiel in beispiele:
        if grund := beispiel.hindernis:
            runden[str(grund)] = runden.get(grund, 0) + 1
        for werkzeug in beispiel.gescheiterte:
            aufrufe[werkzeug] = aufrufe.get(werkzeug, 0) + 1


def _beispiele(sollquellen: list[Sollquelle], annahme: Annahme) -> list[Beispiel]:
    """Those of one case. Raises Zeilenfehler with the reason why it cannot be accepted."""
    if not sollquellen:
        raise Zeilenfehler("the run has no line of it")
    paare = [(v.fall, v.runden if annahme.im_ganzen else v.erste_antworten) for v in sollquellen]
    # What an admin did must not become a variant for a guest.
    rollen = [_aufrufe(alle) for fall, alle in paare if ist_abgeleitet(fall)]
    if rollen[1:] and len(set(map(annahme.verhalten, rollen))) > 1:
        raise Zeilenfehler(
            "it applies under several system prompts or sets of tools, whose calls differ; "
            "give it an `auftakt` that only one has, or the derived id of one as its `id`"
        )
    return [beispiel for _, alle in paare for beispiel in alle]


def _aufrufe(beispiele: list[Beispiel]) -> list[Aufrufe]:
    return [beispiel.aufrufe for beispiel in beispiele if not beispiel.hindernis]


def _wechsel(
    pflege: Fallpflege, fall: Fall, sollquellen: list[Sollquelle], regeln: Regeln, auftrag: _Auftrag
) -> Sollwechsel:
    im_ganzen = bool(fall.schleife) or fall.zuege[0].soll is None
    alt = (fall.ziel and fall.ziel.soll_gesamt) if im_ganzen else fall.zuege[0].soll
    annahme = Annahme(regeln, _ist_geordnet(fall), im_ganzen)
    if runden := _aufrufe(beispiele := _beispiele(sollquellen, annahme)):
        _vermerke(pflege, beispiele)
    elif auftrag.beim_namen and (runden := [b.aufrufe for b in beispiele if b.aufrufe]):
        pflege.mit_gescheitertem.append(fall.id)
    else:
        gruende = ", ".join(sorted({str(beispiel.hindernis) for beispiel in beispiele}))
        raise Zeilenfehler(f"no round of it is whole ({gruende})")
    neu = (annahme.ersatz if auftrag.ersetzen else annahme.erweiterung)(alt, runden)
    neu = als_json_wert(_geheime_beliebig(neu, alt, sollquellen))
    return Sollwechsel(fall.id, "soll_gesamt" if im_ganzen else "soll", alt, neu)


def _erwartet_nichts(fall: Fall) -> bool:
    return fall.ziel is None and all(zug.soll is None for zug in fall.zuege)


def _ist_geordnet(fall: Fall) -> bool:
    return bool(fall.zuege[0].reihenfolge if fall.zuege else fall.ziel and fall.ziel.reihenfolge)


def _nimm_an(
    pflege: Fallpflege,
    bestand: Fallbestand,
    sollquellen: list[Sollquelle],
    wunsch: Wunsch,
    regeln: Regeln,
) -> list[Feldaenderung]:
    faelle, neue = bestand.faelle, {wechsel.fall for wechsel in pflege.neue}
    wunsch = Wunsch(
        *([fall_id(angabe, faelle) for angabe in angaben] for angaben in astuple(wunsch))
    )
    ersetzte = _genannte(wunsch.uebernimm, faelle, sollquellen, neue)
    erweiterte = _genannte(wunsch.variante, faelle, sollquellen, neue)
    if beide := ersetzte & erweiterte:
        raise Eingabefehler(f"--uebernimm and --variante both name {min(beide)}")
    nach_name, aenderungen = defaultdict(list), []
    for sollquelle in sollquellen:
        nach_name[sollquelle.name].append(sollquelle)
    for nummer, fall in enumerate(faelle):
        if fall.id not in ersetzte and fall.id not in erweiterte:
            continue
        try:
            if bestand.hat_zuege(nummer):
                raise Zeilenfehler("it has `zuege`, whose steps must be edited by hand")
            auftrag = _Auftrag(
                fall.id in ersetzte, fall.id in (*wunsch.uebernimm, *wunsch.variante)
            )
            wechsel = _wechsel(pflege, fall, nach_name[fall.id], regeln, auftrag)
        except Zeilenfehler as fehler:
            pflege.abgelehnt[fall.id] = str(fehler)
            continue
        if ist_gleich(wechsel.alt, wechsel.neu):
            pflege.unveraendert.append(fall.id)
        else:
            alt, neu = ohne_geheimes([wechsel.alt, wechsel.neu])
            pflege.geaenderte.append(replace(wechsel, alt=alt, neu=neu))
            aenderungen.append(Feldaenderung(nummer, wechsel.feld, wechsel.neu))
    return aenderungen


def pflege_faelle(
    bestand: Fallbestand, lauf: Lauf, wunsch: Wunsch
) -> tuple[Fallpflege, Bearbeitung]:
    sollquellen, regeln = sollquellen_in(lauf), lauf.optionen.regeln
    pflege = Fallpflege(regeln=list(map(str, regeln.alle())))
    ohne_fall = [sollquelle for sollquelle in sollquellen if not sollquelle.hat_fall]
    kopffelder = Kopffelder(sollquellen, bestand.faelle, regeln.maskiere)
    taugliche = [sollquelle for sollquelle in ohne_fall if _aufrufe(sollquelle.runden)]
    neue = [_neuer_fall(sollquelle, kopffelder, regeln) for sollquelle in taugliche]
    pflege.neue = [Sollwechsel(f["id"], "soll_gesamt", None, f["soll_gesamt"]) for f in neue]
    _vermerke(pflege, (runde for sollquelle in ohne_fall for runde in sollquelle.runden))
    pflege.ohne_vorbild = [
        sollquelle.fall for sollquelle in ohne_fall if not _aufrufe(sollquelle.runden)
    ]
    pflege.enden_im_aufruf = sum(any(r.endet_im_aufruf for r in v.runden) for v in ohne_fall)
    pflege.faelle = len(bestand.faelle) + len(neue)
    aenderungen = _nimm_an(pflege, bestand, sollquellen, wunsch, regeln)
    pflege.zusammengelegt = [
        fall["id"]
        for fall, sollquelle in zip(neue, taugliche, strict=True)
        if regeln.maskiere
        and len(sollquelle.wortlaute) > 1
        and isinstance(fall["soll_gesamt"], dict)
    ]
    offene = {sollquelle.name for sollquelle in sollquellen} - {w.fall for w in pflege.geaenderte}
    pflege.ohne_soll = [f.id for f in bestand.faelle if f.id in offene and _erwartet_nichts(f)]
    vermerk = f"Made under these rules: {' '.join(pflege.regeln)}" if regeln else ""
    return pflege, Bearbeitung(aenderungen, neue, vermerk)


def mit_herkunft(
    bearbeitung: Bearbeitung, bestand: Fallbestand, pflege: Fallpflege, danach: Lauf
) -> Bearbeitung:
    """Notes the run in each case that was added or accepted, if the run does meet it."""
    herkunft = herkunft_aus(danach.name, danach.erste.zeit)
    gelungene = set(danach.runden.filter(GELUNGEN)["fall"])
    erfuellte = {korrektur.name for fall, korrektur in getroffene(danach) if fall in gelungene}
    geaenderte, bestaetigte = {w.fall for w in pflege.geaenderte}, set(pflege.unveraendert)
    vermerke = [
        Feldaenderung(nummer, "herkunft", herkunft)
        for nummer, fall in enumerate(bestand.faelle)
        if fall.id in erfuellte
        and (fall.id in geaenderte or (fall.id in bestaetigte and not fall.herkunft))
    ]
    neue = [f | {"herkunft": herkunft} if f["id"] in erfuellte else f for f in bearbeitung.neue]
    return replace(bearbeitung, aenderungen=bearbeitung.aenderungen + vermerke, neue=neue)


def mit_gegenprobe(pflege: Fallpflege, ziel: str, davor: Lauf, danach: Lauf) -> Fallpflege:
    """`danach` is the run as a report will judge it from now on."""
    faelle = danach.runden.filter("mit_soll", ~GELUNGEN).unique("fall", keep="first")
    gescheitert = dict(faelle.sort("position").select("fall", "befund").iter_rows())
    genannte = [
        *gescheitert,
        *pflege.ohne_vorbild,
        *pflege.ohne_soll,
        *pflege.unveraendert,
        *pflege.abgelehnt,
    ]
    genannte += (wechsel.fall for wechsel in pflege.neue + pflege.geaenderte)
    return replace(
        pflege,
        ziel=ziel,
        lauf=danach.name,
        gescheitert=gescheitert,
        fallnamen=fallnamen([danach, davor], genannte),
        warnungen=warnungen_von([danach]),
    )
