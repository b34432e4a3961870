"""Synthetic agents that delegate, hand over, summarise and retry, and their traffic in three forms.

A task is a generator of events. `verschraenkt` runs several at once, on a clock of its own.
"""

import json
from dataclasses import dataclass, field
from datetime import UTC, datetime
from itertools import count

import httpx

import aufnahme
from tests import fremde_logs as otel
from tests.saetze import werkzeug

URL = "http://modell.example/v1/chat/completions"
TOKENS = 10
_EPOCHE = 1_800_000_000


@dataclass
class Spanne:
    """Of an agent, a call or an exchange. `antwort` is a message, or an HTTP status."""

    spur: str
    eltern: "Spanne | None" = None
    aufruf: dict | None = None
    anfrage: dict | None = None
    antwort: dict | int | None = None
    stopp: str = "stop"
    kopf: dict = field(default_factory=dict)
    beginn: float = 0
    ende: float = 0


def nutzer(text):
    return {"role": "user", "content": text}


def worte(text):
    return {"role": "assistant", "content": text}


def ruft(*aufrufe):
    """Each is an id, a name, and the arguments or their broken text."""
    gerufene = [
        {
            "id": kennung,
            "type": "function",
            "function": {"name": name, "arguments": w if isinstance(w, str) else json.dumps(w)},
        }
        for kennung, name, w in aufrufe
    ]
    return {"role": "assistant", "content": None, "tool_calls": gerufene}


def ergebnis(kennung, text="ok"):
    return {"role": "tool", "tool_call_id": kennung, "content": text}


def anfrage(auftakt, verlauf, werkzeuge="", modell="m"):
    angebot = {"tools": [werkzeug(name) for name in werkzeuge.split()]} if werkzeuge else {}
    return {
        "model": modell,
        "messages": [{"role": "system", "content": auftakt}, *verlauf],
        **angebot,
    }


def austausch(koerper, antwort, **kopf):
    """`kopf` are the X-Aufnahme headers, by the ends of their names."""
    kopfzeilen = {f"x-aufnahme-{name}": str(wert) for name, wert in kopf.items()}
    stopp = "tool_calls" if isinstance(antwort, dict) and "tool_calls" in antwort else "stop"
    return Spanne("t", anfrage=koerper, antwort=antwort, stopp=stopp, kopf=kopfzeilen)


def nacheinander(*spannen):
    for nummer, spanne in enumerate(spannen):
        spanne.beginn, spanne.ende = nummer, nummer + 0.5
    return list(spannen)


def _zugleich(zufall, ablaeufe, hoechstens):
    wartende, laufende, ergebnisse = list(enumerate(ablaeufe)), [], {}
    while wartende or laufende:
        while wartende and len(laufende) < hoechstens:
            laufende.append(wartende.pop(0))
        nummer, ablauf = gewaehlt = zufall.choice(laufende)
        try:
            yield next(ablauf)
        except StopIteration as ende:
            laufende.remove(gewaehlt)
            ergebnisse[nummer] = ende.value
    return [ergebnisse[nummer] for nummer in sorted(ergebnisse)]


def verschraenkt(zufall, ablaeufe, hoechstens):
    """An event is a span: its first is its start, and its second its end."""
    spannen = []
    for takt, spanne in enumerate(_zugleich(zufall, ablaeufe, hoechstens), 1):
        spannen += [] if spanne.beginn else [spanne]
        spanne.beginn, spanne.ende = spanne.beginn or takt / 10, takt / 10
    return spannen


class Aufgabe:
    """One round. It knows the calls that it made, and the tokens that it cost."""

    _kennungen = count()

    def __init__(self, zufall, frage, eigene_ids):
        self.zufall, self.frage, self.eigene_ids = zufall, frage, eigene_ids
        self.spur, self.aufrufe, self.antworten, self.nebenanfragen = (
            f"t{next(self._kennungen)}",
            [],
            0,
            0,
        )

    def _fragt(self, eltern, koerper, antwort):
        spanne = austausch(koerper, antwort)
        spanne.spur, spanne.eltern = self.spur, eltern
        yield from (spanne, spanne)

    def _nebenbei(self, eltern, koerper, text):
        self.nebenanfragen += 1
        yield from self._fragt(eltern, koerper, worte(text))

    def _schritt(self, eltern, koerper, antwort, erster):
        if self.zufall.random() < 0.15:
            yield from self._fragt(eltern, koerper, self.zufall.choice([429, 500]))
            koerper = koerper | {"model": self.zufall.choice(["m", "ersatz"])}
        if self.zufall.random() < 0.15 and not erster:
            self.antworten += 1
            yield from self._fragt(eltern, koerper, ruft(("kaputt", "lies", '{"nr": ')))
        self.antworten += 1
        yield from self._fragt(eltern, koerper, antwort)

    def _aufruf(self, nummer, name, **argumente):
        self.aufrufe.append({"name": name, "arguments": argumente})
        return (
            f"call_{next(self._kennungen):012}" if self.eigene_ids else f"c{nummer}",
            name,
            argumente,
        )

    def _text(self, anfang):
        return f"{anfang} {self.zufall.getrandbits(40):x}, as the customer wishes"

    def _delegiert(self, eltern, aufruf, tiefe):
        kennung, name, argumente = aufruf
        yield (spanne := Spanne(self.spur, eltern, {"id": kennung, "name": name}))
        # Either the call's argument is its task, or only its answer shows whose it is.
        auftrag = argumente.get("task") or self._text("See to ticket")
        rahmen = f"You are clerk {'ABC'[tiefe]}.", "lies buche frage_amt"
        antwort = yield from self._arbeitet(spanne, rahmen, [nutzer(auftrag)], tiefe + 1)
        yield spanne
        return antwort

    def _verdichtet(self, eltern, auftakt, verlauf):
        kurz, art = self._text("So far we did step"), self.zufall.randrange(3)
        bitte = [*verlauf, nutzer("Condense the above.")] if art else [nutzer(json.dumps(verlauf))]
        yield from self._nebenbei(eltern, anfrage(auftakt if art else "Summarise.", bitte), kurz)
        letzter_zug = max(
            n for n, nachricht in enumerate(verlauf) if nachricht["role"] == "assistant"
        )
        return [[nutzer(kurz), *verlauf[letzter_zug:]], [verlauf[0], nutzer(kurz)], [nutzer(kurz)]][
            art
        ]

    def _arbeitet(self, eltern, rahmen, verlauf, tiefe=0):
        zufall, (auftakt, werkzeuge), frage = self.zufall, rahmen, verlauf[0]
        for zug in range(schritte := zufall.randrange(4)):
            art = zufall.choice(["lies", "buche", "frage_amt"] if tiefe < 2 else ["lies", "buche"])
            aufrufe = [
                self._aufruf(n, art, **{zufall.choice(["task", "nr"]): self._text("Please do job")})
                if art == "frage_amt"
                else self._aufruf(n, art, nr=zufall.randrange(10**6))
                for n in range(zufall.choice([1, 1, 2]))
            ]
            yield from self._schritt(
                eltern, anfrage(auftakt, verlauf, werkzeuge), ruft(*aufrufe), not zug
            )
            texte = ["ok"] * len(aufrufe)
            if art == "frage_amt":
                agenten = [self._delegiert(eltern, aufruf, tiefe) for aufruf in aufrufe]
                texte = yield from _zugleich(zufall, agenten, 2)
            verlauf = [
                *verlauf,
                ruft(*aufrufe),
                *(ergebnis(a[0], t) for a, t in zip(aufrufe, texte, strict=True)),
            ]
            if (wurf := zufall.random()) < 0.15:
                verlauf = [*verlauf, nutzer("Reminder: keep it short.")]
            elif wurf < 0.3:
                verlauf = verlauf[-1 - len(aufrufe) :]
            elif wurf < 0.45 and not tiefe:
                verlauf = yield from self._verdichtet(eltern, auftakt, verlauf)
        if not tiefe and "transfer" in werkzeuge and zufall.random() < 0.3:
            return (yield from self._uebergibt(eltern, rahmen, verlauf, frage, not schritte))
        schluss = self._text("Finished job")
        yield from self._schritt(
            eltern, anfrage(auftakt, verlauf, werkzeuge), worte(schluss), not schritte
        )
        return schluss

    def _uebergibt(self, eltern, rahmen, verlauf, frage, erster):
        aufruf = self._aufruf(0, "transfer_to_office")
        yield from self._schritt(
            eltern, anfrage(rahmen[0], verlauf, rahmen[1]), ruft(aufruf), erster
        )
        ganz = [*verlauf, ruft(aufruf), ergebnis(aufruf[0], "Transferred.")]
        gefaltet = [nutzer(f"Earlier, the user said: {frage['content']} Then: transfer_to_office")]
        # Rounds of one question that hand over nothing else can change places.
        danach = self.zufall.choice([ganz, gefaltet, [frage]] if self.einzig else [ganz])
        return (
            yield from self._arbeitet(
                eltern, ("You run the office.", "lies buche frage_amt"), danach
            )
        )

    def _titel(self, eltern):
        koerper = anfrage("Give the chat a title.", [nutzer(self.frage)], modell="klein")
        yield from self._nebenbei(eltern, koerper, "A booking")

    def ablauf(self, einzig):
        """`einzig`: no other task asks the same."""
        self.einzig = einzig
        yield (wurzel := Spanne(self.spur))
        rahmen = "You run the front desk.", "lies buche frage_amt transfer_to_office"
        teile = [self._arbeitet(wurzel, rahmen, [nutzer(self.frage)])]
        teile += [self._titel(wurzel)] if self.zufall.random() < 0.5 else []
        yield from _zugleich(self.zufall, teile, 2)
        yield wurzel


def _austausche(spannen):
    return sorted((s for s in spannen if s.anfrage), key=lambda spanne: spanne.beginn)


def antwort_auf(spanne):
    """Its status and body."""
    if isinstance(spanne.antwort, int):
        return spanne.antwort, {"error": {"message": "Try again."}}
    wahl = {"index": 0, "message": spanne.antwort, "finish_reason": spanne.stopp}
    verbrauch = {"prompt_tokens": TOKENS, "completion_tokens": 1}
    return 200, {"object": "chat.completion", "choices": [wahl], "usage": verbrauch}


def sende(client, url, spannen, antworten):
    """`antworten` is the list from whose end the model answers."""
    for spanne in _austausche(spannen):
        antworten.append(antwort_auf(spanne))
        client.post(url, json=spanne.anfrage, headers=spanne.kopf)


def als_aufnahme(datei, spannen):
    antworten = []
    modell = httpx.MockTransport(lambda _: httpx.Response(antworten[-1][0], json=antworten[-1][1]))
    with httpx.Client(transport=aufnahme.transport(datei, innen=modell)) as client:
        sende(client, URL, spannen, antworten)
    return datei


def _schreibe(datei, saetze):
    with open(datei, "w") as ziel:
        ziel.writelines(json.dumps(satz) + "\n" for satz in saetze)
    return datei


def _har_eintrag(spanne):
    status, koerper = antwort_auf(spanne)
    return {
        "startedDateTime": datetime.fromtimestamp(_EPOCHE + spanne.beginn, UTC).isoformat(),
        "time": 1000 * (spanne.ende - spanne.beginn),
        "request": {
            "method": "POST",
            "url": URL,
            "headers": [],
            "postData": {"text": json.dumps(spanne.anfrage)},
        },
        "response": {"status": status, "content": {"text": json.dumps(koerper)}},
    }


def als_har(datei, spannen):
    return _schreibe(
        datei,
        [{"log": {"version": "1.2", "entries": list(map(_har_eintrag, _austausche(spannen)))}}],
    )


def _in_teilen(nachricht):
    if nachricht["role"] == "tool":
        return otel.ergebnis(nachricht["content"], nachricht["tool_call_id"])
    if "tool_calls" not in nachricht:
        return otel.text(nachricht["role"], nachricht["content"])
    teile = [{"type": "tool_call", "id": a["id"], **a["function"]} for a in nachricht["tool_calls"]]
    return {"role": "assistant", "parts": teile}


def _span(spanne, nummern):
    werte, felder = {"gen_ai.operation.name": "invoke_agent"}, {}
    if spanne.aufruf:
        werte = {
            "gen_ai.operation.name": "execute_tool",
            "gen_ai.tool.name": spanne.aufruf["name"],
            "gen_ai.tool.call.id": spanne.aufruf["id"],
        }
    elif spanne.anfrage:
        angebot = [{"type": "function", **w["function"]} for w in spanne.anfrage.get("tools", ())]
        mehr = {
            "gen_ai.request.model": spanne.anfrage["model"],
            "gen_ai.tool.definitions": angebot and json.dumps(angebot),
        }
        eingabe, ausgabe = list(map(_in_teilen, spanne.anfrage["messages"])), None
        if isinstance(spanne.antwort, int):
            felder["status"] = {"code": 2, "message": f"Error code: {spanne.antwort}"}
        else:
            ausgabe = _in_teilen(spanne.antwort) | {"finish_reason": spanne.stopp}
            mehr |= {"gen_ai.usage.input_tokens": TOKENS, "gen_ai.usage.output_tokens": 1}
        werte = otel.genai(eingabe, ausgabe, **mehr)
    if spanne.eltern:
        felder["parentSpanId"] = f"s{nummern[id(spanne.eltern)]}"
    dauer, kennung = spanne.ende - spanne.beginn, f"s{nummern[id(spanne)]}"
    return otel.span(spanne.beginn, werte, dauer, traceId=spanne.spur, spanId=kennung, **felder)


def als_spur(datei, spannen):
    """A span is written when it ends."""
    nummern = {id(spanne): nummer for nummer, spanne in enumerate(spannen)}
    beendete = sorted(spannen, key=lambda spanne: spanne.ende)
    return _schreibe(datei, [otel.spur(_span(spanne, nummern)) for spanne in beendete])


FORMEN = {"aufnahme": als_aufnahme, "har": als_har, "spur": als_spur}
