"""From the run that `lauf --wie` names to the runs that it records."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from functools import cache
from itertools import chain

from msgspec.structs import asdict, replace

from analyse.befehle.konsole import melde_warnungen
from analyse.begriffe import Sendeart, Verlaeufe
from analyse.darstellung.meldungen import in_worten
from analyse.erwartung.erfolg import SOLL
from analyse.erwartung.falldatei import lies_faelle
from analyse.erwartung.korrektur import korrekturen_aus
from analyse.erwartung.projektdatei import Vorgaben
from analyse.erwartung.regeln import Regeln
from analyse.fehler import Eingabefehler
from analyse.geheimnisse import ohne_geheime_felder
from analyse.laeufe.lader import Lader
from analyse.laeufe.lauf import Lauf
from analyse.laeufe.warnungen import laufwarnungen
from analyse.protokoll.werkzeuge import Werkzeuge
from analyse.schnittstellen.lesen.angebot import ruft_selbst_auf
from analyse.schnittstellen.senden.muster import SENDEFORMEN
from analyse.schnittstellen.senden.uebernahme import Uebernahme
from analyse.urteil.gewohnheit import Gewohnheit
from analyse.urteil.urteilsoptionen import Urteilsoptionen
from aufnahme.befehle.aufzeichnen import Laufplan, quellenangabe
from aufnahme.befehle.laufplan import angebot, getipptes_muster, waehle
from aufnahme.befehle.optionen import Frageoptionen, Sendeoptionen
from aufnahme.endpunkt import Endpunkt
from aufnahme.senden.fortsetzung import pruefsummen
from aufnahme.senden.nachspiel import Nachspiel
from aufnahme.senden.vorbild import Vorbild, Vorbildleser
from aufnahme.senden.werkzeugserver import Werkzeugserver


def _lies(lader: Lader, angabe: str, falldatei: str | None, regeln: Regeln) -> Lauf:
    """A kind of rule that neither an option nor the project gives is as the run last had it."""
    faelle = lies_faelle(falldatei) if falldatei else []

    def lade(regeln: Regeln) -> Lauf:
        lader.nimm_regeln(regeln)
        lader.nimm_faelle(korrekturen_aus(faelle, regeln.maskiere))
        return lader.lauf(angabe)

    lauf = lade(regeln)
    alle = replace(lauf.fruehere_regeln, **{art: m for art, m in asdict(regeln).items() if m})
    return lauf if alle == regeln else lade(alle)


@contextmanager
def vorlage(angabe: str, falldatei: str | None, regeln: Regeln) -> Iterator[Lauf]:
    """Judged by its calls, since nothing tells a new round's outcome."""
    with Lader(Urteilsoptionen(erfolg=SOLL), ganze=Verlaeufe.ALLE) as lader:
        yield _lies(lader, angabe, falldatei, regeln)


def zum_vergleich(
    lauf: Lauf, fragen: Frageoptionen, senden: Sendeoptionen, vorgaben: Vorgaben
) -> list[str]:
    """The run, and the options with which `vergleich` reads it as it was read here."""
    eigene_faelle = fragen.faelle and fragen.faelle != vorgaben.werte.get("faelle")
    optionen = [("--faelle", str(fragen.faelle))] if eigene_faelle else []
    optionen += (("--stufe", stufe) for stufe in senden.stufe or ())
    for art, muster in asdict(lauf.optionen.regeln).items():
        optionen += ((f"--{art}", m) for m in muster if muster != getattr(vorgaben.regeln(), art))
    optionen += [("--erfolg", SOLL)] if lauf.antworten["veroeffentlicht"].count() else []
    return [lauf.angabe, *chain.from_iterable(optionen)]


def _gewaehlte(lauf: Lauf, alle: list[Vorbild], senden: Sendeoptionen) -> list[Vorbild]:
    """A case goes by its id in the run, by that in the file of cases, or by its question."""
    namen = {fall: korrektur.name for fall, korrektur in lauf.optionen.korrekturen.items()}
    faelle, ids = {vorbild.fall.id: vorbild.fall for vorbild in alle}, []
    for angabe in senden.fall or ():
        ids += [fall for fall in faelle if namen.get(fall) == angabe] or [angabe]
    gewaehlt = {f.id for f in waehle(lauf.angabe, list(faelle.values()), ids, senden.stufe or ())}
    return [vorbild for vorbild in alle if vorbild.fall.id in gewaehlt]


def _pruefe(lauf: Lauf, vorbild: Vorbild, mit_modell: bool) -> None:
    """A real request worked as it was. What a log lacks must be given."""
    erste = vorbild.etappen[0]
    if any(ruft_selbst_auf(etappe.muster.parameter) for etappe in vorbild.etappen):
        raise Eingabefehler(
            f"{lauf.angabe}: in {vorbild.fall.id} the provider calls an MCP server itself, and "
            "would execute calls again; leave such cases out with --fall or --stufe"
        )
    if vorbild.echt:
        return
    if not (mit_modell or erste.muster.parameter.get("model")):
        raise Eingabefehler(f"{lauf.angabe}: does not name its model; pass --modell")
    gerufen = any(versuch.id for etappe in vorbild.etappen for versuch in etappe.schritt.versuche)
    if (gerufen or erste.erwartung.aufrufe) and not erste.muster.werkzeuge.funktionen:
        grund = f"does not list the tools that {vorbild.fall.id} was offered"
        raise Eingabefehler(f"{lauf.angabe}: {grund}; pass --werkzeuge")


def _warnungen(lauf: Lauf, vorbilder: list[Vorbild], leser: Vorbildleser) -> Iterator[str]:
    yield from map(in_worten, laufwarnungen(lauf))
    if ohne := leser.ausgelassene:
        yield f"Rounds left out, for lack of a start or content: {len(ohne)}, such as {ohne[0]}."
    if not all(vorbild.echt for vorbild in vorbilder):
        yield "The run lacks its real requests, so only the settings that it states are sent."
    if verlorene := ", ".join(sorted(leser.uebernahme.verlorene)):
        yield f"To another interface, these do not carry over: {verlorene}. --extra sets a field."
    if chats := {v.fall.id for v in vorbilder if v.aufgabe and v.fall.fragen[1:]}:
        yield (
            f"Cases with a simulated user: {len(chats)}. Its messages are sent as recorded, "
            "whatever the new model says."
        )


def plane(
    lauf: Lauf,
    art: Sendeart | None,
    fragen: Frageoptionen,
    senden: Sendeoptionen,
    tags: Mapping[str | None, str | None],
    endpunkt: Endpunkt,
    server: Werkzeugserver | None,
    werkzeugvorgabe: str | None,
) -> Iterator[Laufplan]:
    """A run for each model. The project's tools, or else the server's, are for a run without."""
    regeln, eigene = lauf.optionen.regeln, angebot(fragen.werkzeuge, None) or Werkzeuge({})
    getippt = cache(
        lambda eine: getipptes_muster(SENDEFORMEN[eine], fragen, senden, eigene, regeln)
    )
    uebernahme = Uebernahme(getippt, art, angebot(werkzeugvorgabe, server))
    leser = Vorbildleser(lauf, uebernahme)
    if not (vorbilder := leser.vorbilder()):
        raise Eingabefehler(f"{lauf.angabe}: no round has its question, so none can be asked again")
    vorbilder = _gewaehlte(lauf, vorbilder, senden)
    for vorbild in vorbilder:
        _pruefe(lauf, vorbild, bool(fragen.modell))
    melde_warnungen(map(endpunkt.geheimnisse.schwaerze, _warnungen(lauf, vorbilder, leser)))
    gewohnheit = Gewohnheit(lauf.runden_zu(lauf.runden))
    nachspiel = Nachspiel(vorbilder, regeln, gewohnheit, endpunkt.basis, server)
    muster = getippt(uebernahme.art_fuer(lauf.erste.anfrage))
    einstellungen = {
        **ohne_geheime_felder(muster.parameter),
        "faelle": [[v.fall, *(e.erwartung for e in v.etappen)] for v in vorbilder],
        "werkzeuge": [eigene.summe, uebernahme.sonst and uebernahme.sonst.summe, muster.im_prompt],
        "auftakt": muster.auftakt,
        "mcp": server and server.kennung,
        "schnittstelle": art,
    }
    angaben = {"wie": quellenangabe(lauf)} | ({"runden": fragen.runden} if fragen.runden else {})
    for modell, tag in tags.items():
        summen = pruefsummen({"model": modell} | einstellungen, endpunkt.geheimnisse)
        yield Laufplan(
            tag, nachspiel.runden(modell, fragen.runden), angaben | {"pruefsummen": summen}
        )
