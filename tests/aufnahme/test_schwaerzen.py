"""Credentials go from what is stored. Nothing else changes, and nothing that is sent."""

import json
import time
from pathlib import Path
from urllib.parse import quote, quote_plus

import httpx
import pytest

import aufnahme
from analyse.geheimnisse import Geheimnisse, geheime_um, ohne_geheime_felder, ohne_geheimes
from analyse.geheimnisse.funde import in_ergebnis
from aufnahme.beobachtung import neuer_kopf
from tests import drahtformate as d
from tests.attrappe import Erwiderung
from tests.drahtformate import Skizze
from tests.saetze import RICHTIG, aufruf, hermes, satz, zeilen_von

TOKEN = "ya29.Qx7geheim4Zk81"
ERGEBNIS = json.dumps({"access_token": TOKEN, "key": "PROJ-4711a9", "next_token": "Seite2x9k"})
CHAT = "/v1/chat/completions"


def notiz(**argumente):
    return Skizze(aufrufe=(("notiere", json.dumps(argumente)),))


def frage(text, **felder):
    return {"messages": [{"role": "user", "content": text}], **felder}


@pytest.fixture
def sende(modell):
    with httpx.Client(transport=aufnahme.transport("p"), base_url=modell.ursprung) as client:
        yield lambda anfrage, pfad=CHAT, **kopf: client.post(pfad, json=anfrage, headers=kopf)


@pytest.mark.parametrize("schreibe", [*d.MIT_AUFRUFEN, d.completions])
@pytest.mark.parametrize("zeilenende", ["\n", "\r\n"])
def test_a_key_in_pieces_goes_from_every_stream(schreibe, zeilenende, sende, modell, analyse):
    def skizze(wert):
        aufrufe = () if schreibe is d.completions else notiz(text=wert).aufrufe * 2
        return Skizze(f"Grüße {wert} und {wert}.", f"Hm, {wert}", aufrufe)

    gesendet = schreibe(skizze(TOKEN), True).replace("\n", zeilenende)
    modell.folge = [Erwiderung(gesendet), Erwiderung(schreibe(skizze("[redacted]"), True))]
    assert sende({}, authorization=f"Bearer {TOKEN}").text == gesendet
    sende({})
    geschwaerzt, vorbild = zeilen_von("p")
    for feld in ("roh_inhalt", "ist", "befund"):
        assert geschwaerzt[feld] == vorbild[feld]
    assert not [von for von in range(len(TOKEN) - 4) if TOKEN[von : von + 5] in str(geschwaerzt)]
    assert analyse("bewerte", "p", "-o", "neu").code == 0
    assert "geheim" not in Path("neu").read_text()


def test_interleaved_calls_keep_their_own_arguments(sende, modell):
    stuecke = [f'{{"a": "{TOKEN[:9]}', f'{{"b": "{TOKEN[:4]}', f'{TOKEN[9:]}"}}', f'{TOKEN[4:]}"}}']
    aufrufe = [
        {"index": n % 2, "function": {"name": "f", "arguments": s}} for n, s in enumerate(stuecke)
    ]
    wahlen = [*({"delta": {"tool_calls": [a]}} for a in aufrufe), {"finish_reason": "stop"}]
    modell.sonst = Erwiderung(d.sse([{"choices": [wahl]} for wahl in wahlen]))
    sende({}, authorization=TOKEN)
    (zeile,) = zeilen_von("p")
    assert zeile["ist"] == [aufruf("f", a="[redacted]"), aufruf("f", b="[redacted]")]
    assert "Zk81" not in zeile["antwort"]


@pytest.mark.parametrize("strom", [False, True])
@pytest.mark.parametrize(
    ("schluessel", "wert", "gespeichert"),
    [
        ("12345678", 12345678, "[redacted]"),
        ("12345678", "PIN: 12345678, ja", "PIN: [redacted], ja"),
        ('ge"heim\\/&1\\', '<ge"heim\\/&1\\>', "<[redacted]>"),
        ("notgeheim", "\notgeheim notgeheim", "[redacted] [redacted]"),
        ('geheim😀"wort', '<geheim😀"wort>', "<[redacted]>"),
    ],
)
def test_json_within_strings_stays_valid(schluessel, wert, gespeichert, strom, sende, modell):
    for skizze in (notiz(text=wert), Skizze(hermes(aufruf(text=wert)))):
        modell.sonst = Erwiderung(d.chat(skizze, strom).replace("&", "\\u0026"))
        sende({"api_key": schluessel})
    assert [z["ist"] for z in zeilen_von("p")] == [[aufruf(text=gespeichert)]] * 2


def test_ordinary_values_stay_and_session_cookies_go(sende, modell, dienst):
    gewoehnlich = "Deutschland calendar Europe/Berlin 2026-12-25 Ethereum"
    modell.sonst = Skizze(f"{gewoehnlich} geheim-sitzung 9f8e7d6c5b4a3210")
    anfrage = frage(gewoehnlich, metadata={"key": "calendar", "token": "Ethereum"})
    kekse = (
        "land=Deutschland; tz=Europe/Berlin; tag=2026-12-25; sid=geheim-sitzung; u=9f8e7d6c5b4a3210"
    )
    sende(anfrage, cookie=kekse, **{"x-cache-key": "calendar"})
    (zeile,) = zeilen_von("p")
    assert (zeile["anfrage"], zeile["roh_inhalt"]) == (
        anfrage,
        f"{gewoehnlich} [redacted] [redacted-2]",
    )
    url = dienst("wiedergabe", "p").url + CHAT
    assert httpx.post(url, json=anfrage, headers={"cookie": kekse}).text == zeile["antwort"]


def test_a_protocol_that_lost_ordinary_values_is_still_replayed(dienst, datei):
    def anfrage(land, art):
        nachrichten = [{"role": "user", "content": land}, {"role": "tool", "content": ERGEBNIS}]
        return {"messages": nachrichten, "metadata": {"key": art}}

    alt = datei("alt", [satz(anfrage=anfrage("[redacted]", "[redacted]"), antwort=d.chat(notiz()))])
    url, kopf = dienst("wiedergabe", alt).url + CHAT, {"cookie": "land=Deutschland"}
    antworten = [
        httpx.post(url, json=anfrage(land, "calendar"), headers=kopf)
        for land in ("Deutschland", "das Ausland")
    ]
    assert [antwort.status_code for antwort in antworten] == [200, 404]


@pytest.mark.parametrize(
    "anfrage",
    [
        {"messages": [{"role": "tool", "content": ERGEBNIS}]},
        {"messages": [{"role": "tool", "content": f"Angemeldet: {json.loads(ERGEBNIS)}"}]},
        {"messages": [{"role": "user", "content": [{"type": "tool_result", "content": ERGEBNIS}]}]},
        {"input": [{"type": "function_call_output", "output": json.dumps([ERGEBNIS])}]},
        {"contents": [{"parts": [{"functionResponse": {"response": json.loads(ERGEBNIS)}}]}]},
        frage(f"<tool_response>\n{ERGEBNIS}\n</tool_response>"),
    ],
)
def test_a_tools_token_goes_from_an_applications_lines(anfrage, sende, modell):
    modell.sonst = notiz(text=TOKEN)
    assert TOKEN in sende(anfrage).text
    sende(frage("Weiter.", previous_response_id="r"))
    assert modell.eingaenge[0].koerper == anfrage
    assert [z["ist"] for z in zeilen_von("p")] == [[aufruf(text="[redacted]")]] * 2
    text = Path("p").read_text()
    assert ("geheim" in text, "PROJ-4711a9" in text, "Seite2x9k" in text) == (False, True, True)


def test_a_dialogue_goes_by_what_was_said(lauf, modell, dienst, aufnahme):
    zuege = [
        {"frage": "?", "soll": [RICHTIG], "ergebnisse": [ERGEBNIS]},
        {"soll": [aufruf(text={"$regex": "ya29.*"})], "ergebnisse": ["ok"]},
        {"soll": []},
    ]
    faelle = [{"id": "d", "zuege": zuege}]
    modell.folge = [notiz(status="kunde"), notiz(text=TOKEN), Skizze(f"Mit {TOKEN}.")]
    lauf("--strom", faelle=faelle)
    assert str(modell.eingaenge[2].koerper).count(TOKEN) == 2
    assert (len(zeilen_von("p.jsonl")), "geheim" in Path("p.jsonl").read_text()) == (3, False)
    url = dienst("wiedergabe", "p.jsonl").url
    assert httpx.post(url + CHAT, json=modell.eingaenge[2].koerper).status_code == 200
    assert aufnahme("wiederhole", "p.jsonl", "--url", f"{url}/v1", "-o", "w").code == 0


def test_cases_that_expect_a_credential_run_against_their_replay(lauf, modell, dienst, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", TOKEN)
    erster = {"frage": TOKEN, "soll": [aufruf(text=TOKEN)], "ergebnisse": ["ok"]}
    faelle = [{"id": "d", "zuege": [erster, {"soll": []}]}]
    modell.folge = [notiz(text=TOKEN), Skizze("Fertig.")]
    lauf(faelle=faelle)
    url = dienst("wiedergabe", "p.jsonl").url
    assert "1 of 1 gelungen" in lauf("-o", "neu", faelle=faelle, url=f"{url}/v1").out


def test_two_credentials_are_not_taken_for_each_other(lauf, modell, analyse, bericht, datei):
    anderes = "rt.Hh28geheim7Lm03"
    ergebnis = json.dumps({"access_token": TOKEN, "refresh_token": anderes})
    zuege = [
        {"frage": "?", "soll": [RICHTIG], "ergebnisse": [ergebnis]},
        {"soll": [aufruf(status=TOKEN)], "ergebnisse": ["ok"]},
        {"soll": []},
    ]
    modell.folge = [notiz(status="kunde"), notiz(status=anderes)]
    for optionen in ((), ("--fortsetzen",)):
        assert "0 of 1 gelungen" in lauf(*optionen, faelle=[{"id": "d", "zuege": zuege}]).out
    assert (len(modell.eingaenge), "geheim" in Path("p.jsonl").read_text()) == (2, False)
    assert bericht("p.jsonl")["befunde"] == {"falsche_argumente": 1}
    korrektur = datei("f", [{"id": "d", "zuege": [{}, {"soll": {"$beliebig": True}}]}])
    analyse("bewerte", "p.jsonl", "--faelle", korrektur, "-o", "q")
    assert bericht("q")["unfertig"] == 1


def test_a_credential_that_only_the_recorder_knew_is_replayed(sende, dienst):
    sende({"messages": [{"role": "tool", "content": ERGEBNIS}]})
    gesendet = sende(frage(f"Nimm {TOKEN} dafür.")).text
    url = dienst("wiedergabe", "p").url + CHAT
    assert httpx.post(url, json=frage(f"Nimm {TOKEN} dafür.")).text == gesendet
    assert httpx.post(url, json=frage(f"Nimm {TOKEN} hierfür.")).status_code == 404


def nach_ergebnis(ergebnis):
    return Geheimnisse(in_ergebnis(ergebnis)).schwaerze


@pytest.mark.parametrize("passwort", ["ab&geheim7Qx", "ab;geheim, 7Qx9z4", "a\"b'\\geheim7Qx"])
@pytest.mark.parametrize(
    "huelle",
    [
        lambda wert: {"password": wert},
        lambda wert: {"password": {"type": "text", "value": wert}},
        lambda wert: {"token": ["erstes", wert]},
    ],
)
@pytest.mark.parametrize(
    "schreibe",
    [
        json.dumps,
        repr,
        lambda wert: f"Result: {json.dumps(wert, indent=2)}",
        lambda wert: f"Result: {json.dumps({'body': json.dumps(wert)})}",
    ],
)
def test_a_quoted_password_goes_whole(passwort, huelle, schreibe):
    schwaerze = nach_ergebnis(ergebnis := schreibe(huelle(passwort)))
    assert schwaerze(ergebnis) == schreibe(huelle("[redacted]"))
    assert schwaerze(f"Nimm {passwort}.") == "Nimm [redacted]."


@pytest.mark.parametrize(
    "muster",
    [
        *(f'{{"{n}": "%s"}}' for n in ("API Key", "db.password", "APIToken", "accesstoken")),
        "API key: %s",
        "PGPASSWORD=%s",
        "user:       anna\npassword:   %s",
        "secret\t= %s",
        "<password>%s</password>",
        '<wsse:Password Type="text">\n  %s\n</wsse:Password>',
        "https://h/x?access_token=%s&seite=2",
        '{"access_token": "%s',
    ],
)
def test_a_name_tells_in_any_spelling_and_layout(muster):
    assert nach_ergebnis(muster % TOKEN)(muster % TOKEN) == muster % "[redacted]"


@pytest.mark.parametrize(
    "wert",
    [
        {"password": {"type": "string", "description": "Passwort-2x9k7", "default": "a1b2c3d4e5"}},
        {"required": ["password", "token"], "max_tokens": "123456789012"},
        {"password": ["too_short", "This field is required."], "token": ["tokenization"]},
        {"login.password": "Kennwort", "Design Token": "color-primary-500"},
        {"db.password": "${DB_PASSWORD}", "Sort Key": TOKEN, "cache.key": TOKEN},
        dict.fromkeys(("Next Page Token", "next.token", "nexttoken", "Resume Token"), TOKEN),
        {"next_token": [TOKEN], "pageToken": {"value": TOKEN}, "key": [TOKEN]},
    ],
)
def test_what_only_resembles_a_credential_stays_in_results(wert):
    assert not list(in_ergebnis(json.dumps(wert)))


@pytest.mark.parametrize(
    "text",
    [
        f"<NextToken>{TOKEN}</NextToken><Key>{TOKEN}</Key><token>Ethereum</token>",
        f"Primary key:   {TOKEN}",
        "password   = read_password()",
        "{'password': 'is too short; try again'}",
    ],
)
def test_what_only_resembles_a_credential_stays_in_text(text):
    assert nach_ergebnis(text)(text) == text


STUECKE = ["a ", " ", 'token:["', "token:{ ", "<token ", "<a>", '\\"', "\\", "://a:", "%2"]
STUECKE += ["eyJ", ".eyJ", "sk-", "Bearer ", "password ", "-----BEGIN PRIVATE KEY-----", "A", "A="]
STUECKE += ["curl ", "curl -u ", "A: "]


@pytest.mark.parametrize("stueck", STUECKE)
def test_no_text_makes_the_search_quadratic(stueck):
    text, beginn = 'password: </ "' + stueck * 20_000, time.process_time()
    ohne_geheimes(text, [*in_ergebnis(text), *geheime_um(einstellungen=[text]), "a/b+c=d%e"])
    assert time.process_time() - beginn < 2


def test_a_top_level_field_is_blanked_whatever_it_holds():
    geheime = {"api_key": ["x"], "secret": {"a": "b"}, "password": 1234, "token": 987654321012}
    andere = {"max_tokens": 5, "max_token": 5, "eos_token": [2], "use_auth": True, "auth": None}
    assert ohne_geheime_felder(geheime | andere) == dict.fromkeys(geheime, "[redacted]") | andere


@pytest.mark.parametrize(
    "kodiere",
    [
        quote,
        quote_plus,
        lambda wert: quote(wert, safe="+="),
        lambda wert: quote(wert, safe="").replace("%2F", "%2f").replace("%C3", "%c3"),
    ],
)
def test_a_key_goes_however_it_is_percent_encoded(kodiere):
    schluessel = "a/b+c= ü%41geheim"
    text = json.dumps({"url": f"/x?k={kodiere(schluessel)}&a=%20"})
    assert Geheimnisse([schluessel]).schwaerze(text) == '{"url": "/x?k=[redacted]&a=%20"}'


@pytest.mark.parametrize(
    "muster",
    [
        "postgres://benutzerin:%s@h/d",
        "jdbc:mysql://h/d?password=%s&ssl=true",
        "See https://h/?accesstoken=%s now",
        "Server=h;User Id=a;Password=%s;",
    ],
)
def test_the_password_goes_from_a_url_of_any_scheme(muster, sende):
    andere = {"git": "ssh://benutzerin@h/d", "hilfe": "db://user:password@h"}
    sende(frage("?", metadata={"db": muster % TOKEN, **andere}))
    erwartet = {"db": muster % "[redacted]", **andere}
    assert zeilen_von("p")[0]["anfrage"]["metadata"] == erwartet
    assert neuer_kopf(Path("p"), None, {"db": muster % TOKEN, **andere}).lauf["meta"] == erwartet


@pytest.mark.parametrize("strom", [False, True])
def test_a_token_goes_from_a_call_that_the_provider_ran(strom, sende, modell):
    eintrag = {"type": "mcp_call", "name": "login", "arguments": "{}", "output": ERGEBNIS}
    antwort = {"object": "response", "status": "completed", "output": [eintrag]}
    ereignis = {"type": "response.completed", "response": antwort}
    modell.folge = [Erwiderung(d.sse([ereignis]) if strom else json.dumps(antwort))]
    modell.sonst = notiz(text=TOKEN)
    assert TOKEN in sende({"input": "?"}, "/v1/responses").text
    sende(frage("Weiter."))
    text = Path("p").read_text()
    assert ("geheim" in text, "Seite2x9k" in text) == (False, True)


@pytest.mark.parametrize("damals", [TOKEN, "[redacted]"])
def test_a_protocol_that_holds_a_credential_in_clear_is_still_replayed(damals, dienst, datei):
    def anfrage(token):
        ergebnis = json.dumps({"access_token": token, "API Key": "Zq7Kx9Pm2Lw8"})
        felder = {"metadata": {"db": "postgres://u:Rt4Vb7Kx9@h"}, "api_key": ["x"]}
        return {"messages": [{"role": "tool", "content": ergebnis}], **felder}

    alt = datei("alt", [satz(anfrage=anfrage(damals), antwort=d.chat(notiz()))])
    assert httpx.post(dienst("wiedergabe", alt).url + CHAT, json=anfrage(TOKEN)).status_code == 200


@pytest.mark.parametrize("schluessel", ["sk-mein-eigener-schluessel", "hf_" + "Ab3" * 6])
def test_a_short_key_with_a_known_prefix_goes_from_an_error_and_a_path(schluessel, sende, modell):
    modell.sonst = Erwiderung(json.dumps({"error": f"{schluessel} is unknown"}), 401)
    sende(frage("?"))
    assert schluessel not in Path("p").read_text()
    assert schluessel in geheime_um(f"https://h/{schluessel}/v1")


def test_no_name_is_ambiguous_among_credentials():
    felder = {"token": "swordfish", "x-app-key": "marlinspike", "url": "https://h/?key=barracuda"}
    assert not any(geheime_um(einstellungen={"metadata": felder}))
    gefunden = set(geheime_um(einstellungen={"auth": [felder]}))
    assert gefunden >= {"swordfish", "marlinspike", "barracuda"}
    assert str(neuer_kopf(Path("p"), None, felder).lauf["meta"]).count("[redacted]") == 3
