"""`wiederhole`."""

from typing import Annotated

from typer import Context, Option

from analyse.befehle import optionen as gemeinsam
from analyse.befehle.konsole import melde_warnungen
from analyse.begriffe import Befund, Hinweis, Verlaeufe
from analyse.fehler import Eingabefehler
from aufnahme.befehle import optionen as o

_NACHGEBAUT = (
    "These requests were put together from a log, and go out without the settings, tools "
    "(--werkzeuge) or history that it lacks."
)


def wiederhole(
    aufruf: Context,
    lauf: gemeinsam.Lauf,
    aus: o.Zieloptionen,
    senden: o.Sendeoptionen,
    projekt: gemeinsam.Vorgabeoptionen,
    nur: Annotated[
        list[Befund] | None,
        Option(metavar="BEFUND", help="Only requests whose answer had this verdict. Repeatable."),
    ] = None,
    ohne_schon_falsche: Annotated[
        bool,
        Option("--ohne-schon-falsche", help="With --nur: no cut answer that was wrong already."),
    ] = False,
    modell: Annotated[
        list[str] | None, Option(metavar="NAME", help="Another model. Repeat it for a run of each.")
    ] = None,
    werkzeuge: Annotated[
        str | None,
        Option(metavar="DATEI", help="Other tools to offer, or a run that has them."),
    ] = None,
) -> None:
    """Send a run's requests again, with another server, model, limit, system prompt or tools."""
    from msgspec.structs import asdict, replace

    from analyse.auswertung.fallnamen import finde_fall
    from analyse.darstellung.meldungen import in_worten
    from analyse.geheimnisse import ohne_geheime_felder
    from analyse.laeufe.auswahl import Auswahl
    from analyse.laeufe.lader import Lader
    from analyse.laeufe.warnungen import laufwarnungen
    from analyse.laeufe.werkzeuge_aus_lauf import auftakt_von, werkzeuge_von
    from analyse.schnittstellen.adressen import ueblicher_pfad
    from analyse.schnittstellen.senden.abwandlung import Abwandlung
    from aufnahme.befehle.aufzeichnen import Laufplan, endpunkt_fuer, quellenangabe, zeichne_auf
    from aufnahme.senden.fortsetzung import pruefsummen
    from aufnahme.senden.wiederholung import Wahl, plane

    if ohne_schon_falsche and Befund.ABGESCHNITTEN not in (nur or ()):
        raise Eingabefehler("--ohne-schon-falsche needs --nur abgeschnitten")
    tags = o.tags_je_modell(modell, aus, senden, aufruf)
    extra = o.extrafelder(senden.extra)
    angebot = werkzeuge_von(werkzeuge) if werkzeuge else None
    auftakt = senden.auftakt and auftakt_von(senden.auftakt, projekt.projektdatei.regeln().maskiere)
    abwandlung = Abwandlung(None, senden.max_tokens, auftakt, extra, angebot)
    einstellungen = asdict(abwandlung) | {
        "extra": ohne_geheime_felder(extra),
        "werkzeuge": angebot and angebot.in_chatform(),
    }
    with Lader(ganze=Verlaeufe.ALLE) as lader:
        alt = lader.lauf(lauf, Auswahl(stufen=senden.stufe))
        erste = alt.erste.anfrage
        endpunkt = endpunkt_fuer(senden, erste.pfad or ueblicher_pfad(erste.werte()))
        melde_warnungen(map(in_worten, laufwarnungen(alt)))
        if erste.nachgebaut:
            melde_warnungen([_NACHGEBAUT])
        faelle = [finde_fall([alt], angabe) for angabe in senden.fall or ()]
        wahl = Wahl(nur or (), faelle, ohne_schon_falsche)
        plan = plane(alt, wahl, endpunkt.basis, abwandlung)
        gewaehlt = {"nur": nur, "fall": faelle, "stufe": senden.stufe}
        auswahl = {name: sorted(werte) for name, werte in gewaehlt.items() if werte}
        auswahl |= {"ohne": [Hinweis.SCHON_FALSCH]} if ohne_schon_falsche else {}
        # A repeat of selected failures stays one, however often it is repeated in full.
        if alt.erste.kopf.nur and not nur:
            auswahl["nur"] = alt.erste.kopf.nur
        angaben = {"quelle": quellenangabe(alt), "auswahl": auswahl or None}
        plaene = []
        for name, tag in tags.items():
            runden = [replace(runde, abwandlung=replace(abwandlung, modell=name)) for runde in plan]
            summen = pruefsummen(einstellungen | {"modell": name}, endpunkt.geheimnisse)
            plaene.append(Laufplan(tag, runden, angaben | {"pruefsummen": summen}))
        zeichne_auf(
            plaene, endpunkt, aus, senden, [alt.quelle.name, werkzeuge], alt.fruehere_regeln
        )
