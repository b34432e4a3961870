"""Whether a gate passed, why not, and what it has checked."""

from collections.abc import Iterator

from analyse.auswertung.schranke.ergebnis import Pruefumfang, Schranke, Zaehlweise
from analyse.begriffe import Schrankenart
from analyse.darstellung import wortlaut as w
from analyse.darstellung.bloecke import Absatz, Ansicht
from analyse.darstellung.meldungen import in_worten
from analyse.darstellung.sprache import FACHLICH, Sprache
from analyse.meldung import Meldung

_MASSSTAB = {
    Schrankenart.FALL: "any worse case",
    Schrankenart.SIGNIFIKANT: "a significant drop",
    Schrankenart.BELEGT: "a drop beyond noise, overall or in one case",
    Schrankenart.AUFRUFE: "calls that no old round made",
    Schrankenart.VERHALTEN: "a change in behaviour beyond noise",
}
_ZAEHLWEISEN: dict[object, str] = {
    Zaehlweise.GELIEFERT: "as delivered to the application, ",
    Zaehlweise.MIT_FEHLERN: "with request errors as failed rounds, ",
}


def grund(meldung: Meldung, sprache: Sprache = FACHLICH) -> str:
    zaehlweise = _ZAEHLWEISEN.get(meldung.werte.get("zaehlweise"), "")
    return f"{meldung.lauf}: {zaehlweise}{in_worten(meldung, sprache)}"


def faelle_je_grund(schranke: Schranke, ansicht: Ansicht) -> Iterator[str]:
    for meldung in schranke.gruende:
        if meldung.faelle:
            yield f"{grund(meldung)}; see {w.namen(meldung.faelle, ansicht)}."


def _jeder_von(namen: list[str], alle: int, umfang: Pruefumfang) -> str:
    if len(namen) == alle > 2:
        return f"each of the {alle} {'later ' * (umfang.mindestquote is None)}runs"
    return f"each of {', '.join(namen[:-1])} and {namen[-1]}" if namen[1:] else namen[0]


def _umfang(umfang: Pruefumfang, laeufe: str, art: Schrankenart | None) -> str:
    teile = [f"{w.anzahl(umfang.runden, 'round')} of {laeufe} for losses"]
    if (faktor := umfang.max_latenzfaktor) is not None:
        faelle = f"{umfang.latenzfaelle:,} of its {umfang.faelle:,} cases"
        teile.append(f"the mean and the median latency of {faelle} against x{faktor:g}")
    if (faktor := umfang.max_kostenfaktor) is not None:
        faelle = f"{umfang.kostenfaelle:,} of its {umfang.faelle:,} cases"
        teile.append(f"the cost of {faelle} against x{faktor:g}")
    if art:
        massstab = _MASSSTAB[art]
    elif (quote := umfang.mindestquote) is not None:
        massstab = "any failure" if quote == 1 else f"a rate below {100 * quote:.10g} %"
    else:
        return f"{' and '.join(teile)}, but no verdicts"
    faelle = f"{umfang.beurteilte:,} of its {umfang.faelle:,} cases"
    wie = "but no verdicts" if art is Schrankenart.VERHALTEN else "as judged and as delivered"
    return f"{', '.join(teile)}, and {faelle} for {massstab}, {wie}"


def geprueft(schranke: Schranke, sprache: Sprache = FACHLICH) -> str:
    # Runs of which the same was checked are named together.
    laeufe: dict[Pruefumfang, list[str]] = {}
    for name, umfang in schranke.geprueft.items():
        laeufe.setdefault(umfang, []).append(name)
    teile = [
        _umfang(umfang, _jeder_von(namen, len(schranke.geprueft), umfang), schranke.art)
        for umfang, namen in laeufe.items()
    ]
    return "; ".join(teile + [in_worten(vorbehalt, sprache) for vorbehalt in schranke.vorbehalte])


def zum_rauschen(schranke: Schranke, sprache: Sprache = FACHLICH) -> str:
    satz = "That may well be within noise.{tipp:? For an agent that samples, use --schranke {art}.}"
    return sprache(satz, art=schranke.passender) if schranke.passender else ""


def schrankensatz(schranke: Schranke) -> Absatz:
    urteil = (
        "passed" if schranke.bestanden else f"failed. {'; '.join(map(grund, schranke.gruende))}"
    )
    saetze = f"Gate {urteil}.", zum_rauschen(schranke), f"Checked: {geprueft(schranke)}."
    text = " ".join(filter(None, saetze))
    return Absatz(text, "gut" if schranke.bestanden else "schlecht", am_stueck=True)
