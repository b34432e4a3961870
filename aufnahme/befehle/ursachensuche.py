"""The steps of `ursache`: refuse what cannot be searched, ask the server, and report."""

import asyncio
from collections import Counter
from collections.abc import Sequence

import typer
from msgspec.structs import replace

from analyse.auswertung.fallnamen import fallnamen, finde_fall
from analyse.auswertung.fallzeilen import Umfang
from analyse.auswertung.ursachensuche.anlass import hat_anfragen, schlechtere_faelle
from analyse.auswertung.ursachensuche.einzelaenderung import Art
from analyse.auswertung.ursachensuche.ergebnis import Auswertung, Grund, Ursachenbericht
from analyse.auswertung.ursachensuche.proben import Ablauf
from analyse.auswertung.ursachensuche.suche import Phase, Suche, erwartete_anfragen
from analyse.auswertung.vergleich.laufpaar import vergleiche_paar
from analyse.befehle import ausgabe
from analyse.befehle.konsole import (
    UNVOLLSTAENDIG,
    als_eine_zeile,
    fortschrittsbalken,
    melde,
    melde_warnungen,
)
from analyse.begriffe import Schrankenart
from analyse.darstellung.bloecke import Ansicht
from analyse.darstellung.meldungen import in_worten
from analyse.darstellung.ursachensuche import PHASEN
from analyse.darstellung.wortlaut import anzahl
from analyse.fehler import Eingabefehler
from analyse.laeufe.angleichung import Laufpaar
from analyse.laeufe.lader import Lader
from analyse.laeufe.warnungen import warnungen_von
from aufnahme.befehle.aufzeichnen import Laufplan, kopf_fuer, oeffne_protokoll
from aufnahme.befehle.optionen import Serveroptionen, Zieloptionen
from aufnahme.endpunkt import Endpunkt
from aufnahme.schreiber import Abbruch
from aufnahme.senden.aufzeichnung import Aufzeichnung, Bilanz
from aufnahme.senden.erprobung import Erprobung
from aufnahme.senden.halt import Halt
from aufnahme.senden.pruefplan import Pruefplan
from aufnahme.senden.sender import Geduld, Sender

_SPIELRAUM = 5


def plane(paar: Laufpaar, gewaehlte: Sequence[str]) -> Pruefplan:
    alt, neu = paar.alt.lauf, paar.neu.lauf
    melde_warnungen(map(in_worten, warnungen_von([alt, neu])))
    for lauf in (lauf for lauf in (alt, neu) if not hat_anfragen(lauf)):
        raise Eingabefehler(
            f"{lauf.angabe} lacks its requests as they were sent, so no change can be undone; "
            "record it with `aufnahme proxy` or `lauf`"
        )
    faelle = schlechtere_faelle(vergleich := vergleiche_paar(paar, Umfang(0), Schrankenart.AUFRUFE))
    if ids := {finde_fall([neu], angabe) for angabe in gewaehlte}:
        faelle = [fall for fall in faelle if fall in ids]
    if not faelle:
        wovon = "none of these cases" if ids else "no case"
        verlorene = f", though {len(vergleich.ausgefallen)} got no answer: see `analyse vergleich`"
        sonst = verlorene if vergleich.ausgefallen else ""
        raise Eingabefehler(
            f"{wovon} is worse in {neu.name} than in {alt.name}{sonst}; nothing was sent"
        )
    if (plan := Pruefplan(alt, neu, faelle)).prueflinge:
        return plan
    if Grund.OHNE_AENDERUNG in plan.uebergangene.values():
        raise Eingabefehler(
            "the worse cases' requests do not differ in model, parameters, system prompt or tools, "
            "so the cause is the server, noise, or what the tools returned; nothing was sent"
        )
    if Grund.FUEHRT_AUS in plan.uebergangene.values():
        raise Eingabefehler("the provider would execute calls on an MCP server; nothing was sent")
    raise Eingabefehler(
        "no worse case has whole requests and answers in both runs, on one interface and with its "
        "tools offered in one way; nothing was sent"
    )


def _setze_fort(aufzeichnung: Aufzeichnung, erprobung: Erprobung, darf_anhaengen: bool) -> None:
    ziel, kopf = aufzeichnung.schreiber.pfad, aufzeichnung.kopf
    with Lader() as lader:
        for lauf in reversed(lader.laeufe([str(ziel)])):
            damals = lauf.erste.kopf.felder
            if all(damals.get(name) == kopf.lauf[name] for name in ("url", "ursache")):
                aufzeichnung.kopf = replace(kopf, tag=lauf.namen.tag, lauf=damals)
                erprobung.uebernimm(lauf)
                return
    if not darf_anhaengen:
        raise Eingabefehler(
            f"{ziel}: cannot be resumed: it has no search of these runs at this URL"
        )


def _frage(
    plan: Pruefplan, suche: Suche, erprobung: Erprobung, erwartet: int, parallel: int
) -> bool:
    """Whether the search came to its end."""
    genannte = set[Phase]()

    def ablauf() -> Ablauf[None]:
        yield from plan.klaere_modell()
        yield from suche.ablauf()

    with fortschrittsbalken() as balken:
        aufgabe = balken.add_task(PHASEN[suche.phase], total=erwartet)

        def weiter() -> None:
            gesendet = erprobung.gesendet
            text = f"{PHASEN[suche.phase]} (request {gesendet:,})"
            balken.update(aufgabe, advance=1, description=text, total=max(erwartet, gesendet + 1))
            if balken.disable and (suche.phase not in genannte or not gesendet % 50):
                genannte.add(suche.phase)
                melde(f"{text}.")

        try:
            return asyncio.run(erprobung.fuehre_aus(ablauf(), parallel, weiter))
        except KeyboardInterrupt:
            return False


def _bericht(
    paar: Laufpaar, plan: Pruefplan, suche: Suche, erprobung: Erprobung, fertig: bool
) -> Ursachenbericht:
    faelle = {name: pruefling.stelle.fall for name, pruefling in plan.prueflinge.items()}
    auswertung = Auswertung(
        suche, faelle, plan.aenderungen, erprobung.unbeantwortete, plan.am_modell
    )
    return Ursachenbericht(
        paar.alt.lauf.name,
        paar.neu.lauf.name,
        alle := [*dict.fromkeys(faelle.values()), *plan.uebergangene],
        *auswertung.ursachen(),
        ungeklaert=dict(auswertung.ungeklaerte()) | plan.uebergangene,
        fragliche=[] if fertig else list(auswertung.aenderungen(suche.verdacht)),
        anfragen=erprobung.gesendet,
        wiederverwendet=erprobung.wiederverwendet,
        fallnamen=fallnamen([paar.neu.lauf], alle),
    )


def suche_ursachen(
    paar: Laufpaar,
    plan: Pruefplan,
    endpunkt: Endpunkt,
    senden: Serveroptionen,
    aus: Zieloptionen,
    max_anfragen: int | None,
    ansicht: Ansicht,
) -> None:
    laeufe = paar.alt.lauf, paar.neu.lauf
    erwartet = erwartete_anfragen(len(plan.kandidaten), max(map(len, plan.mengen.values())))
    hoechstens = _SPIELRAUM * erwartet if max_anfragen is None else max_anfragen
    angaben = {"ursache": [f"{lauf.quelle.hash[:12]}:{lauf.namen.in_datei}" for lauf in laeufe]}
    kopf = kopf_fuer(
        Laufplan(None, (), angaben), endpunkt, aus, senden.parallel, paar.optionen.regeln
    )
    sender = Sender(endpunkt, Geduld(senden.versuche, senden.timeout, hoechstens), Halt(melde))
    suche, bilanz = Suche(plan.kandidaten, plan.mengen), Bilanz(0, Counter())
    with oeffne_protokoll(aus, senden.fortsetzen) as schreiber:
        aufzeichnung = Aufzeichnung(sender, schreiber, kopf, (), bilanz)
        erprobung = Erprobung(plan, aufzeichnung)
        if senden.fortsetzen and schreiber.ganze_laenge():
            _setze_fort(aufzeichnung, erprobung, aus.anhaengen)
        einzelne = max(len(plan.aenderungen) - len(plan.von_art(Art.REST)), 1)
        melde(
            f"{anzahl(len(plan.kandidaten), 'worse case')}, {anzahl(einzelne, 'change')}. "
            f"Expect about {erwartet:,} requests for one cause; --max-anfragen allows "
            f"{hoechstens:,}. Their answers are kept in {aus.ziel}."
        )
        fertig = _frage(plan, suche, erprobung, erwartet, senden.parallel)
    grund = sender.halt.grund
    fehler = None if isinstance(grund, KeyboardInterrupt | Abbruch) else grund
    if fehler and not bilanz.neue_zeilen:
        raise fehler
    bericht = _bericht(paar, plan, suche, erprobung, fertig)
    ausgabe.liefere(bericht, ansicht)
    if bilanz.letzter_fehler:
        melde(f"The last request error: {als_eine_zeile(bilanz.letzter_fehler)[:300]}")
    if not fertig:
        warum = f": {grund}" if isinstance(grund, Abbruch) else ""
        melde(f"Stopped{warum}. --fortsetzen goes on from the answers in {aus.ziel}.")
    if fehler:
        raise fehler
    if not fertig or Grund.OHNE_ANTWORT in bericht.ungeklaert.values():
        raise typer.Exit(UNVOLLSTAENDIG)
