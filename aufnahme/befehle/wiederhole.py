"""`wiederhole`."""

from pathlib import Path
from typing import Annotated

from typer import Option

from analyse.befehle import optionen as gemeinsam
from analyse.befehle.konsole import melde, warne
from analyse.begriffe import Befund
from aufnahme.befehle import optionen as o


def wiederhole(
    lauf: gemeinsam.Lauf,
    url: o.Url,
    ziel: gemeinsam.Ziel,
    nur: Annotated[
        list[Befund] | None,
        Option(metavar="BEFUND", help="Only requests whose answer had this verdict. Repeatable."),
    ] = None,
    modell: Annotated[str | None, Option(metavar="NAME", help="Another model.")] = None,
    max_tokens: o.MaxTokens = None,
    auftakt: o.Auftakt = None,
    tag: o.Tag = None,
    parallel: o.Parallel = 1,
    fall: o.Faelle = None,
    stufe: gemeinsam.Stufen = None,
    extra: o.Extra = None,
    kopfzeile: o.Kopfzeilen = None,
    schluessel_variable: o.Schluesselvariable = None,
    meta: o.Meta = None,
    aufwaermen: o.Aufwaermen = 0,
    versuche: o.Versuche = 4,
    timeout: o.Timeout = 600,
    fortsetzen: o.Fortsetzen = False,
    anhaengen: o.Anhaengen = False,
    ueberschreiben: gemeinsam.Ueberschreiben = False,
) -> None:
    """Send a run's requests again, with another server, model, limit or system prompt."""
    from msgspec.structs import asdict

    from analyse.protokoll.geheimnisse import ohne_geheime_felder
    from analyse.tabelle.lauf import Lesart, ein_lauf
    from aufnahme.befehle.ablauf import Ausgabe, zeichne_auf
    from aufnahme.endpunkt import lies_endpunkt
    from aufnahme.senden.fortsetzung import pruefsummen
    from aufnahme.senden.halt import Halt
    from aufnahme.senden.sender import Geduld, Sender
    from aufnahme.senden.wiederholung import Abwandlung, Wiederholrunde, waehle
    from aufnahme.zeile import laufkopf

    endpunkt = lies_endpunkt(url, schluessel_variable, kopfzeile or ())
    abwandlung = Abwandlung(modell, max_tokens, o.lies_auftakt(auftakt), o.extrafelder(extra))
    alt = ein_lauf(lauf, Lesart(stufen=stufe or ()))
    runden, hinweise = waehle(alt, nur or (), fall or ())
    warne([*alt.warnungen, *hinweise])
    auswahl = {
        name: sorted(werte)
        for name, werte in (("nur", nur), ("fall", fall), ("stufe", stufe))
        if werte
    }
    # A repeat of selected failures stays one, however often it is repeated in full.
    auswahl = (
        auswahl if nur or not alt.nur_gescheiterte else auswahl | {"nur": alt.nur_gescheiterte}
    )
    kopf = laufkopf(
        ziel,
        tag,
        o.paare("--meta", meta),
        url=endpunkt.name,
        parallel=parallel,
        quelle={"datei": Path(alt.quelle.name).name, "tag": alt.tag, "sha256": alt.quelle.hash()},
        auswahl=auswahl or None,
        pruefsummen=pruefsummen(
            asdict(abwandlung) | {"extra": ohne_geheime_felder(abwandlung.extra)}
        ),
    )
    plan = [Wiederholrunde(*runde, alt, endpunkt, abwandlung, not nur) for runde in runden]
    ausgabe = Ausgabe(ziel, ueberschreiben, anhaengen, fortsetzen)
    sender = Sender(endpunkt, Geduld(versuche, timeout), Halt(melde))
    zeichne_auf(ausgabe, [alt.quelle.name, auftakt], kopf, sender, plan, aufwaermen)
