"""Each link of a page's summary lists exactly the cases of its figure.

The runs are synthetic. What a link must list, and the figure that those cases give, are worked
out here from the generated rounds. A link that no function below takes fails the test.
"""

import json
import random
import re
from collections import Counter
from dataclasses import dataclass, field, replace
from fractions import Fraction
from html.parser import HTMLParser
from itertools import combinations, product
from math import comb
from statistics import mean, median, quantiles
from urllib.parse import parse_qsl

import pytest

from analyse.begriffe import Befund
from analyse.darstellung.wortlaut import prozent, punkte, sekunden
from tests.saetze import RICHTIG, aufruf, hermes, satz

NAMEN = {"+": "succeeded", "-": "wrong arguments", "w": "wrong tool", "/": "cut off"}
NAMEN |= {"!": "request failed", "v": "extra call"}
ZEICHEN = {name: zeichen for zeichen, name in NAMEN.items()}
GEMACHTE = {"f20", "f21", "f22"}
# The outcomes of the rounds that have a finding's feature.
MERKMALE = {"kunde": "+", '"neu"': "-", "call of suche": "wv", "call of notiere": "+-"}
MERKMALE |= {"cut at": "/", "request error": "!", "erledigt": "+-wv"}


@dataclass
class Runde:
    ausgang: str
    dauer: float
    kosten: float
    gespraech: bool = False

    @property
    def schritte(self):
        """The outcome and time of each. A conversation looks up first, and ends with words."""
        schluss = [("worte", 0.9 * self.dauer)] * (self.ausgang not in "/!")
        eigener = (self.ausgang, self.dauer)
        return [("lies", 1.1 * self.dauer), eigener, *schluss] if self.gespraech else [eigener]


def stufe(fall):
    return f"S{int(fall[1:]) % 9}"


def erzeuge(zufall, guete, runden, gespraech, tempo=1):
    """Some cases are missing, and one never gets an answer."""
    faelle = {}
    for n in sorted(zufall.sample(range(20), 18)) + list(range(20, 26)):
        folge = [zufall.choice("+" if zufall.random() < guete else "--w/!") for _ in range(runden)]
        faktor = tempo if n % 4 else 1
        faelle[f"f{n}"] = [
            Runde(a, faktor * zufall.uniform(1, 2), faktor * zufall.uniform(1, 2), gespraech)
            for a in folge
        ]
    for runde in faelle[zufall.choice(list(faelle)[:18])]:
        runde.ausgang = "!"
    return faelle


def als_zeilen(lauf, gemachte=(), mit_soll=True):
    texte = {"lies": hermes(aufruf("lies")), "worte": "Erledigt."}
    for fall, runden in lauf.items():
        for nummer, r in enumerate(runden):
            felder = {"runde": nummer, "stufe": stufe(fall), "kosten": r.kosten}
            felder |= {"herkunft": "r0"} if fall in gemachte else {}
            felder |= {"verboten": "suche"} if r.ausgang == "v" else {}
            felder |= {"soll": None} if r.gespraech else {}
            felder |= {"soll_gesamt": [RICHTIG]} if r.gespraech and mit_soll else {}
            for zug, (art, dauer) in enumerate(r.schritte):
                eigene = {"zug": zug, "dauer_s": dauer, **felder}
                if art in texte:
                    yield satz(fall, roh_inhalt=texte[art], **eigene)
                else:
                    yield satz(fall, art.replace("v", "w"), **eigene)


@dataclass(repr=False, eq=False)
class Knoten:
    art: str
    werte: dict
    eltern: "Knoten | None"
    kinder: list = field(default_factory=list)

    @property
    def text(self):
        return " ".join("".join(getattr(k, "text", k) + " " for k in self.kinder).split())

    @property
    def elemente(self):
        return [kind for kind in self.kinder if isinstance(kind, Knoten)]

    def ist(self, wahl):
        return wahl in (self.art, self.werte.get("id"), *self.werte.get("class", "").split())

    def alle(self, wahl):
        for kind in self.elemente:
            yield from [kind] * kind.ist(wahl)
            yield from kind.alle(wahl)

    def um(self, wahl):
        return self if self.ist(wahl) else self.eltern and self.eltern.um(wahl)

    def stelle(self):
        return self.eltern.elemente.index(self)


class Leser(HTMLParser):
    def __init__(self, text):
        super().__init__()
        self.wurzel = self.offen = Knoten("", {}, None)
        self.feed(text)

    def handle_starttag(self, art, werte):
        self.offen.kinder.append(knoten := Knoten(art, dict(werte), self.offen))
        self.offen = self.offen if art in ("br", "meta", "input") else knoten

    def handle_endtag(self, _):
        self.offen = self.offen.eltern

    def handle_data(self, text):
        self.offen.kinder.append(text)


def zahlen(text):
    """Without those in names."""
    return [float(z) for z in re.findall(r"(?<![\w.])x?(\d+(?:\.\d+)?)", text)]


def quote(runden, mit_fehlern=False):
    gezaehlte = [r.ausgang == "+" for r in runden if mit_fehlern or r.ausgang != "!"]
    return Fraction(sum(gezaehlte), len(gezaehlte)) if gezaehlte else None


def mit(lauf, ausgaenge, unter=None):
    """A case for each such round."""
    faelle = lauf if unter is None else unter
    return [fall for fall in faelle for r in lauf[fall] if r.ausgang in ausgaenge]


def beantwortete(*laeufe):
    return set.intersection(*(set(mit(lauf, "+-w/v")) for lauf in laeufe))


def mittel(lauf, faelle):
    return float(mean(quote(lauf[fall]) for fall in faelle))


def gesunkene(alt, neu, mit_fehlern=False):
    paare = beantwortete(alt, neu)
    return {f for f in paare if quote(neu[f], mit_fehlern) < quote(alt[f], mit_fehlern)}


def wackelnde(*laeufe):
    return {f for lauf in laeufe for f in beantwortete(lauf) if 0 < quote(lauf[f]) < 1}


def mehr_fehler(alt, neu):
    return {f for f in alt.keys() & neu.keys() if len(mit(neu, "!", [f])) > len(mit(alt, "!", [f]))}


def verlorene(alt, neu):
    return {f for f in neu if quote(neu[f]) is None and (f not in alt or quote(alt[f]) is not None)}


def zeiten(lauf, ausgaenge="+-w/v"):
    schritte = [(s, fall) for fall, runden in lauf.items() for r in runden for s in r.schritte]
    return [
        (dauer, f) for (art, dauer), f in schritte if (art if art in NAMEN else "+") in ausgaenge
    ]


def anteile(alt, neu, ausgaenge):
    """Of each case's rounds, in each run."""
    alle = "+-w/v" + "!" * (ausgaenge == "!")
    faelle = set(mit(alt, alle)) & set(mit(neu, alle))
    return (
        {f: Fraction(len(mit(lauf, ausgaenge, [f])), len(mit(lauf, alle, [f]))) for f in faelle}
        for lauf in (alt, neu)
    )


def einigkeit(alt, neu, gleiche):
    """Each case's share of pairs of rounds that agree: within the runs, and across them."""

    def anteil(paare):
        return mean(Fraction(a == b or {a, b} <= {*gleiche}) for a, b in paare)

    innen, quer = {}, {}
    for fall in alt.keys() & neu.keys():
        x, y = ([r.ausgang for r in lauf[fall]] for lauf in (alt, neu))
        innen[fall] = anteil([*combinations(x, 2), *combinations(y, 2)])
        quer[fall] = anteil(product(x, y))
    return innen, quer


def fisher(alte, neue):
    (a, n), (b, m) = ((len(mit(e, "+")), len(mit(e, "+-w/v"))) for e in (alte, neue))
    wege = [comb(n, k) * comb(m, a + b - k) for k in range(a + b + 1)]
    return sum(w for w in wege if w <= wege[a]) / sum(wege)


def belegt_gesunkene(alt, neu):
    """With Holm's correction over the cases that moved."""
    bewegte = gesunkene(alt, neu) | gesunkene(neu, alt)
    p_werte, belegte = sorted((fisher({f: alt[f]}, {f: neu[f]}), f) for f in bewegte), set()
    for rang, (p_wert, fall) in enumerate(p_werte):
        if p_wert * (len(bewegte) - rang) >= 0.05:
            break
        belegte.add(fall)
    return belegte & gesunkene(alt, neu)


def gezaehlt(text, faelle, stelle=0):
    """The figure counts these cases, or their rounds where a case stands once for each."""
    assert zahlen(text)[stelle] == len(faelle)
    return faelle


def nach_worten(text, tafel):
    treffer = [wert for worte, wert in tafel.items() if re.search(worte, text)]
    assert len(treffer) == 1, f"a link of an unknown kind: {text}"
    return treffer[0]


def gezeigt(text, zahl, faelle):
    assert zahl in text
    return faelle


class Seite:
    """Each of the `ARTEN` gives the cases that a link must list, and checks its figure."""

    def __init__(self, text, laeufe, gegen_vorigen, gemachte):
        self.wurzel, self.laeufe, self.gemachte = Leser(text).wurzel, laeufe, gemachte
        self.daten = json.loads(next(self.wurzel.alle("verzeichnis")).kinder[0])
        self.gegen_vorigen = gegen_vorigen
        self.gespraeche = next(iter(laeufe[0].values()))[0].gespraech

    def gelistete(self, verweis):
        """As `liste.js` filters."""
        ort = dict(parse_qsl(verweis.werte["href"][1:]))
        faelle, paare = self.daten["faelle"], self.daten["paare"]
        paar = next((p for p in paare if p.get("neu") == ort.get("paar")), paare[-1])
        assert ort.keys() <= {"paar", "gruppe", "wechsel", "lauf", "befund", "fall"}
        mengen = [range(len(faelle))]
        mengen += [s for titel, s in self.daten["gruppen"] if titel == ort.get("gruppe")]
        mengen += [w["faelle"] for w in paar["wechsel"] if w["titel"] == ort.get("wechsel")]
        treffer = [faelle[stelle] for stelle in set.intersection(*map(set, mengen))]
        if "lauf" in ort:
            lauf = self.daten["laeufe"].index(ort["lauf"])
            befunde = {ort["befund"]} if "befund" in ort else set(Befund)
            treffer = [fall for fall in treffer if befunde.intersection(fall["befunde"][lauf])]
        return {fall["id"] for fall in treffer if ort.get("fall", fall["id"]) == fall["id"]}

    def pruefe(self):
        """Checks all links of the summary, and gives them."""
        verweise = [a for a in next(self.wurzel.alle("main")).alle("a") if "href" in a.werte]
        for a in (a for a in verweise if not a.um("liste")):
            assert self.gelistete(a), a.eltern.text
            if a.werte["href"].startswith("#fall="):
                assert self.gelistete(a) == {a.text}
                continue
            (art, *_) = [art for art in ARTEN if a.um(art)]
            assert self.gelistete(a) == set(getattr(self, art)(a)), (art, a.eltern.text)
        for rat in self.wurzel.alle("rat"):
            assert all("href" in next(p.alle("a")).werte for p in rat.alle("p"))
        return verweise

    def lauf(self, text):
        """The first that this text names, or the only one."""
        name = re.search(r"\br(\d)\b", text)
        return self.laeufe[int(name[1]) if name else 0]

    def paar(self, nummer):
        return self.laeufe[nummer - 1 if self.gegen_vorigen else 0], self.laeufe[nummer]

    def paar_um(self, a):
        bloecke = [k for k in a.um("main").elemente if k.ist("paar")]
        return self.paar(bloecke.index(a.um("paar")) + 1)

    def lauf_um(self, a):
        """That of the block of a report."""
        block = a.um("oben") or a.um("bilder")
        return self.laeufe[
            [k for k in block.eltern.elemente if k.werte == block.werte].index(block)
        ]

    def quoten(self, a):
        paar = self.paar_um(a)
        lauf, paare = paar[a.stelle()], beantwortete(*paar) - self.gemachte
        faelle = set(mit(lauf, "+", paare))
        return gezeigt(a.text, prozent(mittel(lauf, faelle) * len(faelle) / len(paare)), faelle)

    def anzahlen(self, a):
        was = a.text.split(" ", 1)[1]
        if not a.um("paar"):
            lauf = self.lauf_um(a)
            falsche = set(mit(lauf, "-w/v"))
            alle = {"cases": lauf, "with a wrong answer": falsche, "flaky": wackelnde(lauf)}
            return gezaehlt(a.text, alle[was])
        alt, neu = self.paar_um(a)
        nie = beantwortete(alt, neu) - {*mit(alt, "+"), *mit(neu, "+")}
        alle = {"worse": gesunkene(alt, neu), "better": gesunkene(neu, alt), "still failing": nie}
        return gezaehlt(a.text, (alle | {"flaky": wackelnde(alt, neu)})[was])

    def stufe(self, a):
        name = next(a.alle("name")).text
        laeufe = self.paar_um(a) if a.um("paar") else [self.lauf_um(a)]
        alle = beantwortete(*laeufe) if a.um("paar") else laeufe[0]
        faelle = {fall for fall in alle if name in ("All", stufe(fall))}
        if a.um("paar"):
            alt, neu = (mittel(lauf, faelle) for lauf in laeufe)
            erwartet = [prozent(alt), prozent(neu), punkte(round(neu - alt, 12))]
        else:
            erwartet = [prozent(float(quote([r for f in faelle for r in alle[f]], True)))]
        assert [zahl.text for zahl in a.alle("zahl")] == erwartet
        return faelle

    def weg(self, a):
        namen = [ZEICHEN[k.text] for k in a.alle("span") if "title" in k.werte]
        if not a.um("paar"):
            return gezaehlt(a.text, mit(self.lauf_um(a), namen))
        (alt, neu), faelle = self.paar_um(a), []
        folge = list("!/vw-+")  # equal verdicts cancel, and the rest pair up in this order
        for fall in alt.keys() & neu.keys():
            x, y = (Counter(r.ausgang for r in lauf[fall]) for lauf in (alt, neu))
            weg, dazu = (sorted(z.elements(), key=folge.index) for z in (x - y, y - x))
            faelle += [fall for paar in zip(weg, dazu, strict=False) if list(paar) == namen]
        return gezaehlt(a.text, faelle)

    def histogramm(self, a):
        text, lauf = a.werte["aria-label"], self.lauf(a.eltern.werte["aria-label"])
        alle = [dauer for einer in self.laeufe for dauer, _ in zeiten(einer)]
        stueck = [r for r in a.alle("rect") if not r.ist("flaeche")]
        welche = "/" if any(r.ist("achtung") for r in stueck) else "+-wv" if stueck else "+-w/v"
        k = round(float(next(a.alle("rect")).werte["x"][:-1]) * 16 / 100)
        breite = (max(alle) - min(alle)) / 16
        faelle = [f for d, f in zeiten(lauf, welche) if min((d - min(alle)) // breite, 15) == k]
        assert sekunden(min(alle) + k * breite) in text
        return gezaehlt(re.search(r"\d+ (\w+ )?answer", text)[0], faelle)

    def kennzahl(self, name, lauf, text):
        dauern = [dauer for dauer, _ in zeiten(lauf)]
        p95 = quantiles(dauern, n=20, method="inclusive")[-1]
        for art, grenze in {"median": median(dauern), "p95": p95, "max": max(dauern)}.items():
            if art in name.split():
                assert zahlen(text.replace("p95", "")) == [pytest.approx(grenze, abs=0.00501)]
                return {fall for dauer, fall in zeiten(lauf) if dauer > grenze - 1e-9}
        if name.startswith(("cost", "chance")):
            return lauf
        ausgaenge = {"rounds": "+-w/v!", "truncations": "/", "request errors": "!", "time": "!"}
        ausgaenge |= {"notiere.status wrong": "-", "suche called instead": "w", **ZEICHEN}
        ausgaenge |= {"suche called although": "v", "notiere cut": "/", "the last call": "v"}
        ausgaenge |= {"the last call": "/"} if self.gespraeche else {}
        faelle = {"cases": lauf, "flaky cases": wackelnde(lauf)}
        faelle |= {anfang: mit(lauf, welche) for anfang, welche in ausgaenge.items()}
        return gezaehlt(text, nach_worten(name, {f"^{anfang}": f for anfang, f in faelle.items()}))

    def latenz(self, a):
        name = re.sub(r"^\d+ ", "", a.text)
        return self.kennzahl(name, self.lauf(a.eltern.text), a.text)

    def zahlen(self, a):
        name, lauf = next(a.um("tr").alle("td")).text, self.laeufe[a.eltern.stelle() - 1]
        return self.kennzahl(name, lauf, a.text)

    def in_reihe(self, text, lauf, name="All"):
        geteilte = {f for f in beantwortete(*self.laeufe) if name in ("All", stufe(f))}
        return gezeigt(text, prozent(mittel(lauf, geteilte)), mit(lauf, "+", geteilte))

    def kurve(self, a):
        return self.in_reihe(a.text, self.lauf(a.text))

    def table(self, a):
        """Those of a series."""
        nummer, geteilte = a.um("tr").stelle() - 1, beantwortete(*self.laeufe)
        spalte = list(next(a.um("table").alle("tr")).alle("th"))[a.eltern.stelle()].text
        alt, neu = self.laeufe[nummer - 1], self.laeufe[nummer]
        if spalte in ("median", "p95"):
            return self.kennzahl(spalte, neu, a.text)
        wege = {"worse": gesunkene(alt, neu) & geteilte, "better": gesunkene(neu, alt) & geteilte}
        if spalte == "change":
            faelle = wege["worse"] | wege["better"]
            summe = (mittel(neu, faelle) - mittel(alt, faelle)) * len(faelle)
            return gezeigt(a.text, punkte(round(summe / len(geteilte), 12)), faelle)
        if spalte in wege:
            return gezaehlt(a.text, wege[spalte])
        return self.in_reihe(a.text, neu, "All" if spalte == "rate" else spalte)

    def geaendert(self, a):
        (alt, neu), teile = self.paar_um(a), {}
        for fall in beantwortete(alt, neu):
            gewinn = quote(neu[fall]) - quote(alt[fall])
            x, y = (
                Fraction(len(mit(e, "/", [fall])), len(mit(e, "+-w/v", [fall]))) for e in (alt, neu)
            )
            limit = min(max(x - y, min(gewinn, 0)), max(gewinn, 0))
            teile[fall] = limit if "token limit" in a.text else gewinn - limit
        return gezeigt(a.text, punkte(float(mean(teile.values()))), [f for f in teile if teile[f]])

    def verhalten(self, a):
        text, paar = a.um("p").text, self.paar_um(a)
        if "rounds agree" in text:
            mit_worten = "+-wv" if self.gespraeche else "+-wv/"
            x, y = einigkeit(*paar, mit_worten if "last words" in text else "wv")
        else:
            x, y = anteile(*paar, nach_worten(text, MERKMALE))
        vorher, nachher = mean(x.values()), mean(y.values())
        assert zahlen(text)[:2] == pytest.approx([100 * vorher, 100 * nachher], abs=0.051)
        return gezaehlt(a.text, {f for f in x if (y[f] - x[f]) * (nachher - vorher) > 0})

    def rat(self, a):
        lauf = self.lauf(next(a.um("rat").alle("h2")).text)
        if "runs agree" in a.text:
            antworten = Counter(
                (f, art) for e in self.laeufe for art in ("-", "wv") for f in set(mit(e, art))
            )
            geloeste = {fall for einer in self.laeufe for fall in mit(einer, "+")}
            return gezaehlt(a.text, {f for (f, _), n in antworten.items() if n > 1} - geloeste)
        if a.text.startswith("Truncated answers took"):
            return gezeigt(a.text, f"{median(d for d, _ in zeiten(lauf, '/')):.2f}", mit(lauf, "/"))
        arten = {"Answers cut": "/", "notiere.status": "-", "Requests that": "!", "suche": "w"}
        return gezaehlt(a.text, mit(lauf, nach_worten(a.text, arten)))

    def schranke(self, a):
        text = a.eltern.text
        alt, neu = self.paar(int(text[1]))
        if "above the bound" in text:
            wert, mitte = ("dauer", median) if "latency" in text else ("kosten", mean)
            x, y = (
                {
                    f: mitte(getattr(r, wert) for r in e[f] if r.ausgang != "!")
                    for f in beantwortete(alt, neu)
                }
                for e in (alt, neu)
            )
            return gezaehlt(a.text, {fall for fall in x if y[fall] / x[fall] > 1.5})
        schlechtere = gesunkene(alt, neu, "errors as failed" in text)
        if "beyond noise" in text and "got worse" in text:
            return gezaehlt(text, belegt_gesunkene(alt, neu))
        if "acts differently" in text:
            merkmale = self.wurzel.alle("verhalten")
            faelle = {f for m in merkmale for v in m.alle("a") for f in self.gelistete(v)}
            return gezaehlt(text, faelle, -1)
        gruende = {
            "cases lost": alt.keys() - neu.keys() | verlorene(alt, neu),
            "got worse:": schlechtere,
            "significant drop": schlechtere - self.gemachte,
            "not as before": schlechtere & self.gemachte,
            "forbidden tool": set(mit(neu, "v")),
            "cases with more request errors": mehr_fehler(alt, neu),
            f"{text[:3]} more request errors": mit(neu, "!"),
            "cases that fail:": set(mit(neu, "-w/v!")),
            "has no answer for": set(mit(neu, "-w/v")) & alt.keys() - beantwortete(alt),
            "the rate takes": set(mit(neu, "-w/v!")),
            "without any answer": neu.keys() - beantwortete(neu),
        }
        return gezaehlt(a.text, nach_worten(text, gruende), -1 if "p =" in text else 0)

    def vorbehalte(self, a):
        if "without an answer" in a.text:
            return gezaehlt(a.text, mit(self.lauf(a.text), "!"))
        alt, neu = self.paar_um(a)
        if a.text.startswith("Worse beyond noise"):
            return gezaehlt(a.text, belegt_gesunkene(alt, neu))
        genannter = self.lauf(a.text)
        listen = {
            "Only in": genannter.keys() - (neu if genannter is alt else alt).keys(),
            "Lost to": verlorene(alt, neu),
            "With more rounds": mehr_fehler(alt, neu),
            "Without an answer": alt.keys() & neu.keys() - beantwortete(alt),
            "With a new call|changed expectation": set(mit(neu, "v")),
        }
        return gezaehlt(a.text, nach_worten(a.text, listen))

    def urteil(self, a):
        if "learnt and lost" in a.text:
            geteilte = beantwortete(*self.laeufe)
            kann = {f: "".join("-+"[quote(e[f]) > 0.5] for e in self.laeufe) for f in geteilte}
            return gezaehlt(a.text, [f for f in kann if re.search(r"-\+.*-$", kann[f])])
        if not a.um("paar"):
            return gezaehlt(a.text, mit(self.lauf_um(a), "+"))
        alt, neu = self.paar_um(a)
        if "cases made from" in a.text:
            return gezaehlt(a.text, (gesunkene(alt, neu) | gesunkene(neu, alt)) & self.gemachte)
        faelle = beantwortete(alt, neu) - self.gemachte
        assert f"{punkte(round(mittel(neu, faelle) - mittel(alt, faelle), 12))} points" in a.text
        return gezaehlt(a.text, faelle, -1)


# By the element around a link, the innermost first.
ARTEN = "quoten anzahlen stufe weg histogramm latenz zahlen kurve table geaendert verhalten rat"
ARTEN = [*ARTEN.split(), "schranke", "vorbehalte", "urteil"]
GRENZEN = ("--max-latenzfaktor", "1.5", "--max-kostenfaktor", "1.5")
FREI = ("--frei", "lies")  # the runs are then conversations


@pytest.mark.parametrize(
    ("befehl", "gueten", "runden", "gruende"),
    [
        (("bericht", "--schranke"), [0.6], 2, ["that fail", "forbidden", "without any answer"]),
        (("bericht", "--mindestquote", "0.9"), [0.6, 0.5], 3, ["the rate takes"]),
        (
            ("vergleich", "--schranke", "fall", *GRENZEN),
            [0.6, 0.6],
            2,
            ["worse:", "latency x", "cost x"],
        ),
        (
            ("vergleich", "--schranke", "belegt"),
            [0.8, 0.5],
            9,
            ["significant drop", "beyond noise:"],
        ),
        (("vergleich", "--schranke", "signifikant"), [0.9, 0.3], 3, ["significant drop"]),
        (("vergleich", "--schranke", "verhalten"), [0.9, 0.2], 3, ["acts differently"]),
        (
            ("vergleich", "--schranke", "fall"),
            [0.3, 0.8, 0.6],
            2,
            ["r1: cases lost", "r2: cases lost"],
        ),
        (("bericht", *FREI, "--schranke"), [0.6], 2, ["that fail", "forbidden"]),
        (("vergleich", *FREI, "--schranke", "fall"), [0.8, 0.3], 3, ["worse:", "cases lost"]),
        (("vergleich", "--gegen", "vorher", *GRENZEN), [0.3, 0.8, 0.5, 0.6], 1, ["r3: latency x"]),
    ],
    ids=lambda wert: " ".join(wert[:3]) if isinstance(wert, tuple) else "",
)
def test_every_link_lists_the_cases_of_its_figure(befehl, gueten, runden, gruende, analyse, datei):
    zufall = random.Random(" ".join(befehl))
    (*fruehere, letzte), gespraech = gueten, "--frei" in befehl
    laeufe = [erzeuge(zufall, guete, runden, gespraech) for guete in fruehere]
    laeufe.append(erzeuge(zufall, letzte, runden, gespraech, tempo=2.5))
    gemachte = GEMACHTE if "signifikant" in befehl else set()
    for fall in {"f25", *gemachte}:
        for alte, neue in zip(laeufe[0][fall], laeufe[-1][fall], strict=True):
            alte.ausgang, neue.ausgang = "+", "-"
    for runde in (runde for lauf in laeufe for runde in lauf["f24"]):
        runde.ausgang = "+"
    laeufe[-1]["f24"][0].ausgang = "v"
    dateien = [datei(f"r{n}", als_zeilen(lauf, gemachte)) for n, lauf in enumerate(laeufe)]
    text = analyse(*befehl, *dateien, "--format", "html").out
    seite = Seite(text, laeufe, "vorher" in befehl, gemachte)
    verweise = seite.pruefe()
    verlinkt = " ".join(a.eltern.text for a in verweise if a.um("schranke"))
    assert [grund for grund in gruende if grund not in verlinkt] == []


def test_so_does_every_link_between_a_run_and_its_copy_with_other_verdicts(analyse, datei):
    alt = erzeuge(random.Random(1), 0.5, 2, gespraech=False)
    neu = {f: [replace(r, ausgang=r.ausgang.replace("-", "+")) for r in alt[f]] for f in alt}
    analyse("bewerte", datei("roh", als_zeilen(alt)), "-o", "r0")
    analyse("bewerte", "r0", "--ignoriere", "notiere.status", "-o", "r1")
    text = analyse("vergleich", "r0", "r1", "--wie-gespeichert", "--format", "html").out
    assert "The same answers were judged again" in text
    verweise = Seite(text, [alt, neu], False, set()).pruefe()
    assert any(a.text.endswith(" better") for a in verweise)


def test_without_an_expectation_other_calls_are_those_that_no_old_round_made(analyse, datei):
    zufall = random.Random(2)
    laeufe = [
        {f"f{n}": [Runde(a, 1, 1, True) for a in zufall.choices(wahl, k=2)] for n in range(20)}
        for wahl in ("+++-", "+-ww")
    ]
    dateien = [datei(f"r{n}", als_zeilen(e, mit_soll=False)) for n, e in enumerate(laeufe)]
    text = analyse("vergleich", *dateien, "--schranke", "aufrufe", "--format", "html").out
    seite = Seite(text, laeufe, False, set())
    alte, neue = ({f: {r.ausgang for r in e[f]} for f in e} for e in laeufe)
    verweise = [a for a in seite.wurzel.alle("a") if a.um("urteil") or a.um("schranke")]
    andere = [a for a in verweise if not a.um("verhalten")]
    assert len(andere) == 3 < len(verweise)
    for a in verweise:
        faelle = {f for f in neue if neue[f] - alte[f]}
        assert seite.gelistete(a) == (
            gezaehlt(a.text, faelle) if a in andere else seite.verhalten(a)
        )
