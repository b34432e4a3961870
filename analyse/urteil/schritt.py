"""From judged lines to the steps of their round."""

from collections.abc import Iterable, Iterator

from msgspec.structs import replace

from analyse.begriffe import UNZUGESTELLT, Ende, Werkzeugergebnis
from analyse.erwartung.regeln import Regeln
from analyse.jsonwerte import lade, textsumme
from analyse.protokoll.zeile import Zeile
from analyse.runden.runde import mit_ergebnissen
from analyse.runden.schritt import Ergebnis, Schritt, Tat, Versuch
from analyse.runden.verlaufsende import eingeschobene, ergebnisse_zu, fragen_in, verlaufsende
from analyse.schnittstellen.lesen.nachrichten import ergebnistext
from analyse.schnittstellen.lesen.nachrichtenfolge import Nachrichtenfolge
from analyse.urteil.beurteilung import BeurteilteZeile
from analyse.urteil.versuche import nebenversuche_in, versuche_im_verlauf, versuche_in


def tat_von(beurteilt: BeurteilteZeile) -> Tat:
    lesung, regeln = beurteilt.lesung, beurteilt.optionen.regeln
    if lesung.bruch is not None:
        return Tat.HANDELT
    if ist := beurteilt.urteil.ist:
        return Tat.SCHLAEGT_NACH if all(regeln.ist_frei(a.name) for a in ist) else Tat.HANDELT
    return Tat.SPRICHT if beurteilt.antwort.text is None or lesung.worte else Tat.SCHWEIGT


def ist_unzugestellt(beurteilt: BeurteilteZeile) -> bool:
    """Also where the server refused the answer with an error, and we judge it all the same."""
    verweigert = beurteilt.antwort.fehler is not None and beurteilt.antwort.ende is Ende.NORMAL
    return verweigert or any(hinweis in UNZUGESTELLT for hinweis in beurteilt.urteil.hinweise)


def als_ergebnis(roh: Werkzeugergebnis, regeln: Regeln, mit_text: bool) -> Ergebnis:
    """Under any --fehlschlag, a flag counts as a match."""
    muster = regeln.fehlschlaege(roh.text) or regeln.fehlschlag[: roh.gescheitert]
    text, summe = roh.text if mit_text else "", textsumme(roh.text)
    return Ergebnis(text, roh.id, roh.name, roh.gescheitert, roh.mit_medien, tuple(muster), summe)


def _gespeicherte_ergebnisse(zeile: Zeile) -> Iterator[Werkzeugergebnis | None]:
    wert, fehler = lade(zeile.ergebnisse), dict(enumerate(zeile.ergebnisfehler or ()))
    for stelle, teil in enumerate(wert if isinstance(wert, list) else [wert]):
        gescheitert = fehler.get(stelle) is True
        yield (
            None if teil is None else Werkzeugergebnis(ergebnistext(teil), None, None, gescheitert)
        )


def _versuche(beurteilt: BeurteilteZeile, mit_texten: bool) -> list[Versuch]:
    versuche, regeln = versuche_in(beurteilt), beurteilt.optionen.regeln
    for stelle, roh in zip(
        range(len(versuche)), _gespeicherte_ergebnisse(beurteilt.zeile), strict=False
    ):
        if roh:
            versuche[stelle] = replace(
                versuche[stelle], ergebnis=als_ergebnis(roh, regeln, mit_texten)
            )
    wartende = beurteilt.anfrage.werkzeuge.wartende if beurteilt.anfrage.werkzeuge else ()
    return [replace(v, wartet=True) if v.name in wartende else v for v in versuche]


def schritt_von(beurteilt: BeurteilteZeile, position: int = 0, mit_texten: bool = False) -> Schritt:
    """As far as its own line tells."""
    zeile, lesung, text = beurteilt.zeile, beurteilt.lesung, beurteilt.antwort.text
    folge, regeln = Nachrichtenfolge(zeile.anfrage.koerper), beurteilt.optionen.regeln
    ende, nebenversuche = verlaufsende(folge), list(nebenversuche_in(beurteilt))
    fragen = ende.fragen if zeile.anfrage.koerper else list(filter(None, [zeile.anfrage.frage]))
    if (ende.modellzug or ende.laenge < len(folge)) and not (zeile.zug or zeile.unter):
        fragen = fragen_in(folge)
        nebenversuche += versuche_im_verlauf(beurteilt, folge, 0)
    return Schritt(
        beurteilt.urteil.befund,
        mit_soll=zeile.erwartung.soll is not None,
        zuege_soll=zeile.erwartung.zuege,
        unzugestellt=ist_unzugestellt(beurteilt),
        fortgang=zeile.fortgang,
        tat=tat_von(beurteilt),
        position=position,
        zug=zeile.zug,
        unter=zeile.unter,
        nebenanfrage=zeile.nebenanfrage,
        auftakt=(folge.auftakt or zeile.anfrage.auftakt or "") if mit_texten else "",
        fragen=fragen if mit_texten else [""] * len(fragen),
        eingeschoben=eingeschobene(zeile, ende),
        mitgebracht=[als_ergebnis(roh, regeln, mit_texten) for roh in ende.ergebnisse],
        worte=beurteilt.worte if mit_texten or beurteilt.erwartet_worte else None,
        versuche=_versuche(beurteilt, mit_texten),
        nebenversuche=nebenversuche,
        ziel=beurteilt.ziel,
        ausgang=beurteilt.ausgang,
        fremdes_soll=zeile.erwartung.fremd,
        fragen_soll=zeile.erwartung.fragen if zeile.anfrage.koerper else None,
        lesbar=lesung.bruch is None,
        wortlos=text is not None
        and not (text.strip() if beurteilt.antwort.aufrufe else lesung.worte),
        abgezweigt=zeile.abgezweigt,
        ohne_inhalt=zeile.ohne_inhalt,
        aufgelegt=zeile.aufgelegt,
    )


def hat_luecke(schritt: Schritt, voriger: Schritt | None) -> bool:
    return schritt.zug > (voriger.zug + 1 if voriger else 0)


def hat_nur_teilergebnisse(schritt: Schritt, voriger: Schritt | None) -> bool:
    """Its request has results for some calls of the step before, and may have more further back."""
    if not voriger or any(versuch.ergebnis for versuch in voriger.versuche):
        return False
    return 0 < len(schritt.mitgebracht) < len(voriger.versuche)


def schritte_aus(
    antworten: Iterable[tuple[int, BeurteilteZeile]], erster_zug: int = 0
) -> list[Schritt]:
    """With their texts, and with what only the step before tells where to look for."""
    schritte: list[Schritt] = []
    letzte: dict[object, Schritt] = {}
    for position, beurteilt in antworten:
        schritt, regeln = schritt_von(beurteilt, position, True), beurteilt.optionen.regeln
        voriger = letzte.get(schritt.agent)
        if voriger and hat_nur_teilergebnisse(schritt, voriger):
            folge = Nachrichtenfolge(beurteilt.zeile.anfrage.koerper)
            alle = ergebnisse_zu(folge, [versuch.id for versuch in voriger.versuche if versuch.id])
            schritt = replace(schritt, mitgebracht=[als_ergebnis(e, regeln, True) for e in alle])
        if not schritt.agent and hat_luecke(schritt, voriger):
            folge = Nachrichtenfolge(beurteilt.zeile.anfrage.koerper)
            fruehere = versuche_im_verlauf(beurteilt, folge, schritt.zug - erster_zug)
            schritt = replace(schritt, nebenversuche=[*schritt.nebenversuche, *fruehere])
            if not voriger:
                schritt = replace(schritt, fragen=fragen_in(folge) or schritt.fragen)
        schritte.append(schritt)
        letzte[schritt.agent] = schritt
    return mit_ergebnissen(schritte)
