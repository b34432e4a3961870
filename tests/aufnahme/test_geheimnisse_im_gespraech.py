"""Credentials that a conversation itself carries, and cases that name them. All are made up."""

import gzip
import hashlib
import json
import random
import string
from pathlib import Path

import httpx
import pytest
import yaml

import aufnahme
from analyse.protokoll.fallkennung import fallkennung
from analyse.schnittstellen.lesen.antwort import lies_antwort
from tests import drahtformate as d
from tests.attrappe import Erwiderung
from tests.drahtformate import Skizze
from tests.fremde_logs import har_eintrag
from tests.gespraeche import FERTIG, Mit, Nutzer, app, skizze, transkript
from tests.saetze import aufruf, hermes, zeilen_von

CHAT = "/chat/completions"
_ZUFALL = random.Random(24)


def erzeugt(anfang, laenge, zeichen=string.ascii_letters + string.digits):
    """Put together here, so that no scanner finds a key in this file."""
    return anfang + "".join(_ZUFALL.choices(zeichen, k=laenge))


PEM = "\n".join(
    [
        "-----BEGIN RSA " + "PRIVATE KEY-----",
        *(erzeugt("M+/", 61) for _ in range(25)),
        "-----END RSA " + "PRIVATE KEY-----",
    ]
)
SCHLUESSEL = [
    *(erzeugt(anfang, 40) for anfang in ("sk-proj-", "sk-ant-api03-", "ghp_", "hf_", "xoxb-1-")),
    erzeugt("sk_live_", 24),
    erzeugt("AIza", 35),
    erzeugt("AKIA", 16, string.ascii_uppercase + "234567"),
    ".".join([erzeugt("eyJ", 20), erzeugt("eyJ", 30), erzeugt("", 30)]),
    PEM,
]
PASSWORT, TEST, PROD = "Tr0ub4dor-x9", "tok_8f3kQ2mZ7a", "tok_Lm03Hh28xW"
FRAGE = f"Melde anna mit {PASSWORT} an."


def stuecke_in(geheim, *texte):
    teile = (geheim[von : von + 7] for von in range(len(geheim) - 6))
    return [teil for teil in teile if any(teil in text for text in texte)]


def anmeldung(passwort=PASSWORT, nutzer="anna"):
    return aufruf("login", user=nutzer, password=passwort)


def rede(client, frage, ergebnis="ok", auftakt="Hilf.", weitere=(), **kopf):
    """An application's loop. Gives back the calls that it got."""
    verlauf, gerufene = [{"role": "system", "content": auftakt}], []
    for text in (frage, *weitere):
        verlauf.append({"role": "user", "content": text})
        while True:
            antwort = client.post("/v1/chat/completions", json={"messages": verlauf}, headers=kopf)
            verlauf.append(nachricht := antwort.raise_for_status().json()["choices"][0]["message"])
            if not nachricht["tool_calls"]:
                break
            for gerufen in nachricht["tool_calls"]:
                gerufene.append(json.loads(gerufen["function"]["arguments"]))
                verlauf.append({"role": "tool", "tool_call_id": gerufen["id"], "content": ergebnis})
    return gerufene


@pytest.fixture
def nimm_auf(modell):
    def aufnehmen(ziel, frage, *schritte, **weitere):
        modell.folge = list(map(skizze, schritte))
        with httpx.Client(transport=aufnahme.transport(ziel), base_url=modell.ursprung) as client:
            rede(client, frage, **weitere)
        return Path(ziel).read_text()

    return aufnehmen


@pytest.mark.parametrize("schluessel", SCHLUESSEL, ids=lambda wert: wert[:6])
def test_a_key_of_a_known_shape_goes_wherever_it_stands(schluessel, nimm_auf, analyse, datei):
    satz = f"Siehe:\n{schluessel}, danke."
    texte = [
        nimm_auf("frage", satz, FERTIG),
        nimm_auf("auftakt", "?", FERTIG, auftakt=satz),
        nimm_auf("worte", "?", satz),
        nimm_auf("argument", "?", aufruf(text=satz), FERTIG),
        nimm_auf("json", "?", aufruf(), FERTIG, ergebnis=json.dumps({"a": json.dumps([satz])})),
        nimm_auf("repr", "?", aufruf(), FERTIG, ergebnis=f"Ergebnis: {[satz]!r}"),
    ]
    analyse("bewerte", datei("log", [transkript(Mit([aufruf()], [satz]), satz)]), "-o", "kopie")
    texte.append(Path("kopie").read_text())
    assert not stuecke_in(schluessel, *texte)
    assert all("n[redacted], danke." in text for text in texte)


@pytest.mark.parametrize(
    ("muster", "geheim"),
    [
        ("Send Authorization: Bearer %s with each call.", "test-token-12345"),
        ("curl -H 'X: Bearer %s'", TEST),
        ("DB_HOST=db\nDB_PASS=%s\nDEBUG=1", "supersecret"),
        ('export SMTP_PWD="%s"', "Sommer2024!"),
        ('{"db_pass": "%s"}', PASSWORT),
        ("My password is %s.", "hunter2"),
        ("Log in with password '%s', please", "swordfish"),
        ("**API key:** %s", TEST),
        ("postgres://anna:%s@db/laden", PASSWORT),
        ("host=db password=%s", "hunter2"),
        ("AUTHORIZATION: BEARER %s", "12|abcDEF1234%2B5678"),
        ("DB_PASS=%s", "$ecr3t-9xQ2"),
        ('DB_PASS="%s"', "correct horse battery"),
        ("DB_PASSWORD_2=%s", PASSWORT),
        ("API_KEY_PROD=%s", TEST),
        ("curl -u anna:%s https://h/x", "swordfish"),
        ("curl -X POST \\\n  --user 'anna@h.de:%s' h", PASSWORT),
        ("curl -su anna:%s h", PASSWORT),
        ('{"passwords": ["x", "%s"]}', "Sommer2024!"),
        ("Siehe: {'oldPasswords': ['%s']}", PASSWORT),
        ('{"apiKeys": ["%s"]}', TEST),
        ("DB_PASS: %s", "swordfish"),
        ("User: anna, **Password:** %s. Log in", "swordfish"),
        ('[{"name": "password", "value": "%s"}]', PASSWORT),
        ("env:\r\n  POSTGRES_PASSWORD: '%s'  # neu\r\n  DEBUG: 1", "swordfish"),
        *((muster, SCHLUESSEL[2]) for muster in ("@@\n-%s", "+%s", "${GH:-%s}", "_%s ")),
        *((f"\x1b[{farbe}%s\x1b[0m", SCHLUESSEL[2]) for farbe in ("32m", "0;1m", "K")),
        ("1\t%s", PEM[:96].replace("\n", "\n2\t")),
    ],
)
def test_a_named_credential_goes_from_prompts_questions_and_results(muster, geheim, nimm_auf):
    for ort in ("auftakt", "ergebnis", "frage"):
        angaben = {"frage": "?", ort: muster % geheim}
        text = nimm_auf(ort, angaben.pop("frage"), aufruf(), FERTIG, **angaben)
        assert (geheim in text, json.dumps(muster % "[redacted]") in text) == (False, True)


@pytest.mark.parametrize(
    "text",
    [
        "id 3f2504e0-4f89-11d3-9a0c-0305e82c3301, commit 298ff8f0c1d2e3f4a5b6c7d8e9f0a1b2c3d4e5f6",
        "ORD-2026-000123 cus_NffrFeUfNV2Hib pi_3MtwBwLkdIwHu7ix28a3tqPa call_9f8e7d6c5b4a3210fedc",
        "task-a1b2c3d4e5f6a7b8c9d0e1f2 risk-assessment-2026-q3-final sk-learn-is-a-library-for-it",
        "sk-1000-blue-large-2024 idempotency_token=3f2504e0-4f89-11d3-9a0c-0305e82c3301",
        "password = read_password2() and DB_PASS=$db_pass",
        "Reset the password for anna2024@example.com. The password is incorrect.",
        "curl -u anna:$PASSWORT h; curl -u name:password h | docker run -u postgres:postgres db",
        "INVALID_PASSWORD: Something went wrong\nDB_PASS: required\nFROM_TOKEN: ethereum",
        '{"passwords": ["required"], "secrets": ["prod/db-2a7f9c"], "tokens": ["a1b2c3d4e5"]}',
        "Use Bearer authentication: Authorization: Bearer YOUR_API_KEY",
        "BOARDING=AB12CD34 PWD=/home/anna/projekt DB_PASS=$DB_PASS API_TOKEN=os.getenv('T')",
        '{"boarding_pass": "LH400-23A-7788", "from_token": "ethereum", "key": "PROJ-4711a9"}',
        "-----BEGIN PUBLIC KEY-----\nMIIBIjANBgkqhkiG9w0BAQEFAAOCAQ8A\n-----END PUBLIC KEY-----",
    ],
)
def test_what_is_ordinary_stays(text, nimm_auf):
    assert "redacted" not in nimm_auf("p", text, aufruf(text=text), text, auftakt=text)


@pytest.mark.parametrize(
    "passwort", [PASSWORT, "swordfish", "correct horse battery", 'a"b\\cdefgh']
)
@pytest.mark.parametrize("name", ["password", "api_key", "newPassword", "pwd", "password1"])
def test_a_calls_password_reaches_neither_protocol_nor_cases(name, passwort, nimm_auf, analyse):
    nimm_auf("p", f"Nimm {passwort} dafür.", aufruf("login", **{name: passwort}), FERTIG)
    assert analyse("faelle", "p", "-o", "f.yaml").code == 0
    (fall,) = yaml.safe_load(Path("f.yaml").read_text())
    assert (fall["id"], fall["frage"]) == ("nimm-redacted-dafuer", "Nimm [redacted] dafür.")
    assert fall["soll_gesamt"] == [aufruf("login", **{name: "[redacted]"})]
    assert passwort[-5:] not in Path("p").read_text()
    assert analyse("vergleich", "p", "p", "--faelle", "f.yaml", "--schranke", "fall").code == 0


@pytest.mark.parametrize("strom", [False, True])
@pytest.mark.parametrize("schreibe", d.MIT_AUFRUFEN)
def test_a_calls_password_goes_on_every_interface_and_from_text(schreibe, strom, modell):
    im_tag = "<tool_call><function=login><parameter=password>\nswordfish\n</parameter></function>"
    skizzen = skizze(anmeldung("swordfish")), Skizze(hermes(anmeldung("swordfish"))), Skizze(im_tag)
    modell.folge = [Erwiderung(schreibe(gesagt, strom)) for gesagt in skizzen]
    with httpx.Client(transport=aufnahme.transport("p")) as client:
        for _ in skizzen:
            client.post(modell.url + "/chat/completions", json={})
    assert [z["ist"][0]["arguments"]["password"] for z in zeilen_von("p")] == ["[redacted]"] * 3
    assert "dfis" not in Path("p").read_text()


def test_a_list_of_passwords_goes_from_calls_and_results(nimm_auf):
    ergebnis = json.dumps({"passwords": ["marlinspike"]})
    text = nimm_auf("p", "?", aufruf(passwords=["swordfish"]), FERTIG, ergebnis=ergebnis)
    assert ("swordfish" in text, "marlinspike" in text) == (False, False)


def test_no_hash_of_a_credential_is_stored(nimm_auf, lauf, bericht):
    for passwort in (PASSWORT, "Anderes-77x"):
        nimm_auf("p", f"Melde anna mit {passwort} an.", anmeldung(passwort), FERTIG)
    erste, *_ = zeilen = zeilen_von("p")
    orte = [(erste["fall"], runde, zug) for runde in range(2) for zug in range(2)]
    assert [(z["fall"], z["runde"], z["zug"]) for z in zeilen] == orte
    gespeichert = json.dumps(["Melde anna mit [redacted] an."]).encode()
    assert erste["fall"] == "frage-" + hashlib.sha256(gespeichert).hexdigest()[:12]
    for ziel, schluessel in zip("ab", SCHLUESSEL, strict=False):
        lauf("-o", ziel, faelle=[{"frage": f"Nimm {schluessel}", "soll": []}])
    (a,), (b,) = map(zeilen_von, "ab")
    assert (a["fall"], a["lauf"]["pruefsummen"]) == (b["fall"], b["lauf"]["pruefsummen"])


@pytest.mark.parametrize("art", ["fall", "aufrufe"])
def test_the_production_token_is_not_the_test_one(art, nimm_auf, analyse):
    ergebnis = json.dumps({"test_token": TEST, "prod_token": PROD})
    for ziel, token in (("alt", TEST), ("gleich", TEST), ("neu", PROD)):
        text = nimm_auf(ziel, "?", aufruf(), aufruf(text=token), FERTIG, ergebnis=ergebnis)
        assert "tok_" not in text
    analyse("faelle", "alt", "-o", "f.yaml")
    gleich, neu = (
        analyse("vergleich", "alt", ziel, "--faelle", "f.yaml", "--schranke", art)
        for ziel in ("gleich", "neu")
    )
    assert (gleich.code, "credentials only by their placeholders" in gleich.out) == (0, True)
    assert (neu.code, '"[redacted]" -> "[redacted-2]"' in neu.out) == (1, True)


def test_placeholders_last_where_the_server_holds_the_history(modell):
    ergebnis = {"type": "function_call_output", "output": f"token={TEST}\nsecret={PROD}"}
    gesagt = skizze(aufruf()), skizze(FERTIG), skizze(aufruf(text=PROD))
    modell.folge = [
        Erwiderung(json.dumps(json.loads(d.responses(s)) | {"id": "r"})) for s in gesagt
    ]
    with httpx.Client(transport=aufnahme.transport("p")) as client:
        client.post(modell.url + "/responses", json={"input": "?"})
        for eingabe in ([ergebnis], "Weiter."):
            anfrage = {"input": eingabe, "previous_response_id": "r"}
            client.post(modell.url + "/responses", json=anfrage)
    assert zeilen_von("p")[-1]["ist"] == [aufruf(text="[redacted-2]")]


def test_a_credential_in_the_system_prompt_changes_no_id(nimm_auf, analyse, bericht):
    frage, auftakt = f"Nimm {SCHLUESSEL[0]}", f"Nie {SCHLUESSEL[1]}"
    schritte = aufruf(text=SCHLUESSEL[0]), FERTIG, FERTIG
    nimm_auf("alt", frage, *schritte, weitere=["Danke"])
    nimm_auf("neu", frage, *schritte, weitere=["Danke"], auftakt=auftakt)
    analyse("faelle", "alt", "-o", "f.yaml")
    assert bericht("neu", "--faelle", "f.yaml")["befunde"] == {"gelungen": 1}
    assert analyse("vergleich", "alt", "neu", "--faelle", "f.yaml", "--schranke", "fall").code == 0


@pytest.mark.parametrize("kopf", [{}, {"x-aufnahme-fall": "a"}])
@pytest.mark.parametrize(
    "fall",
    [
        {"frage": FRAGE, "soll": [anmeldung()]},
        {"frage": FRAGE, "soll_gesamt": [anmeldung()]},
        {"frage": [FRAGE, "Danke"], "soll_gesamt": [anmeldung()]},
        {"zuege": [{"frage": FRAGE, "soll": [anmeldung()]}, {"soll": []}]},
    ],
)
def test_a_case_with_the_real_value_meets_its_lines(fall, kopf, nimm_auf, analyse, bericht, datei):
    faelle = "--faelle", datei("f", [{"id": "a", **fall}])
    weitere = ["Danke"] if isinstance(fall.get("frage"), list) else []
    anderes = [anmeldung(), anmeldung("Anderes-77x")]
    for ziel, gerufen in (
        ("gut", anmeldung()),
        ("falsch", anmeldung(nutzer="ben")),
        ("zwei", anderes),
    ):
        nimm_auf(ziel, FRAGE, gerufen, FERTIG, FERTIG, weitere=weitere, **kopf)
    befunde = [list(bericht(ziel, *faelle)["befunde"]) for ziel in ("gut", "falsch", "zwei")]
    assert befunde == [["gelungen"], ["falsche_argumente"], ["aufruf_zuviel"]]
    aus = analyse("vergleich", "gut", "falsch", *faelle, "--schranke", "fall", "--format", "html")
    analyse("bewerte", "falsch", *faelle, "-o", "kopie")
    assert (aus.code, stuecke_in(PASSWORT, aus.out, aus.err, Path("kopie").read_text())) == (1, [])


@pytest.mark.parametrize("feld", ["soll", "soll_gesamt"])
@pytest.mark.parametrize("erwartet", [TEST, {"$regex": "tok_.*"}, SCHLUESSEL[2]])
def test_a_value_that_nothing_ties_to_a_placeholder_is_uncheckable(
    feld, erwartet, nimm_auf, analyse, bericht, datei
):
    for ziel, nutzer in (("p", "anna"), ("falsch", "ben")):
        nimm_auf(ziel, "?", aufruf(text=TEST, user=nutzer), FERTIG, auftakt=f"token: {TEST}")
    faelle = "--faelle", datei("f", [{"frage": "?", feld: [aufruf(text=erwartet, user="anna")]}])
    analyse("bewerte", "p", *faelle, "-o", "kopie")
    for ergebnis in (bericht("p", *faelle), bericht("kopie")):
        assert (ergebnis["befunde"], ergebnis["bewertet"]) == ({"ohne_soll": 1}, 0)
    aus = analyse("vergleich", "p", "p", *faelle, "--schranke", "belegt")
    assert (aus.code, "cannot be checked" in aus.err, "cannot be checked" in aus.out) == (1, 1, 1)
    assert bericht("falsch", *faelle)["befunde"] == {"falsche_argumente": 1}
    assert "ghp_" not in analyse("zeige", "falsch", "?", *faelle).out + Path("kopie").read_text()


@pytest.mark.parametrize("feld", ["soll", "soll_gesamt"])
@pytest.mark.parametrize(
    ("gesagt", "befund"), [("securePass1", "gelungen"), (PASSWORT, "falsche_argumente")]
)
def test_test_data_keeps_its_verdict(feld, gesagt, befund, lauf, modell, bericht):
    frage, soll = "Log in with password securePass1.", aufruf(status="securePass1")
    aufrufe = skizze(aufruf(status=gesagt)).aufrufe
    modell.folge = [Skizze(f"The password is {gesagt}", aufrufe=aufrufe), Skizze(FERTIG)]
    lauf(faelle=[{"id": "a", "frage": frage, feld: [soll]}])
    for optionen in ((), ("--faelle", "faelle")):
        assert bericht("p.jsonl", *optionen)["befunde"] == {befund: 1}
    assert (frage in (text := Path("p.jsonl").read_text()), PASSWORT in text) == (True, False)


def test_cases_get_no_credential_from_a_protocol_that_holds_one(analyse, bericht, datei, nimm_auf):
    schritte = anmeldung(), FERTIG, FERTIG
    alt = datei("alt", app(FRAGE, *schritte[:2], Nutzer("Danke"), FERTIG))
    aus = analyse("faelle", alt, "-o", "f.yaml")
    assert not stuecke_in(
        PASSWORT.lower(), (aus.out + aus.err + Path("f.yaml").read_text()).lower()
    )
    nimm_auf("neu", FRAGE, *schritte, weitere=["Danke"])
    for lauf in ("alt", "neu"):
        assert bericht(lauf, "--faelle", "f.yaml")["befunde"] == {"gelungen": 1}
    assert "0 added, 0 changed" in analyse("faelle", alt, "-o", "f.yaml", "--uebernimm", "*").out


@pytest.mark.parametrize("passwort", [PASSWORT, 'a"b\\cdefgh', PEM], ids=lambda wert: wert[:6])
def test_a_replay_gives_back_the_credentials_that_its_request_shows(passwort, nimm_auf):
    frage = f"Nimm {passwort} dafür."
    nimm_auf("p", frage, anmeldung(passwort), aufruf(password=TEST), FERTIG)
    with httpx.Client(transport=aufnahme.wiedergabe("p"), base_url="http://x") as client:
        assert rede(client, frage) == [
            anmeldung(passwort)["arguments"],
            {"password": "[redacted-2]"},
        ]


def test_a_replay_puts_a_credential_into_a_stream_as_valid_json(modell):
    passwort = 'a"b\\cdefgh'
    anfrage = {"messages": [{"role": "user", "content": f"Nimm {passwort} dafür."}]}
    modell.sonst = Erwiderung(d.chat(skizze(anmeldung(passwort)), True))
    httpx.Client(transport=aufnahme.transport("p")).post(modell.url + CHAT, json=anfrage)
    strom = httpx.Client(transport=aufnahme.wiedergabe("p")).post(modell.url + CHAT, json=anfrage)
    (gerufen,) = lies_antwort(strom.text).aufrufe
    assert json.loads(gerufen.arguments) == anmeldung(passwort)["arguments"]


def test_a_password_that_only_a_later_step_shows(nimm_auf, analyse, bericht, datei):
    schritte = aufruf("suche"), anmeldung(), FERTIG
    assert "ub4dor" not in nimm_auf("p", FRAGE, *schritte)
    with httpx.Client(transport=aufnahme.wiedergabe("p"), base_url="http://x") as client:
        assert rede(client, FRAGE)[-1] == anmeldung()["arguments"]
    eintraege = []
    for zeile in app(FRAGE, *schritte):
        eintraege.append(eintrag := har_eintrag({"text": zeile["antwort"]}))
        eintrag["request"]["postData"]["text"] = json.dumps(zeile["anfrage"])
    for lauf in ("p", datei("x.har", [{"log": {"entries": eintraege}}])):
        analyse("faelle", lauf, "-o", "f.yaml", "--ueberschreiben")
        analyse("bewerte", lauf, "-o", "kopie", "--ueberschreiben")
        assert "ub4dor" not in Path("f.yaml").read_text() + Path("kopie").read_text()
        assert {z["fall"] for z in zeilen_von("kopie")} == {zeilen_von("p")[0]["fall"]}
        assert bericht(lauf, "--faelle", "f.yaml")["befunde"] == {"gelungen": 1}


@pytest.mark.parametrize("ziel", ["p", "p.gz"])
def test_it_goes_from_the_earlier_turns_of_a_chat_and_from_their_ids(ziel, modell, bericht):
    with httpx.Client(transport=aufnahme.transport(ziel), base_url=modell.ursprung) as client:
        for wort in ("swordfish", "marlinspike"):
            schritte = aufruf("suche"), f"{wort}?", aufruf(text=TEST), anmeldung(wort), FERTIG
            modell.folge = list(map(skizze, schritte))
            rede(client, f"Nimm {wort}", f"token={TEST}", weitere=["Ja"])
    roh = Path(ziel).read_bytes()
    text = (gzip.decompress(roh) if ziel.endswith("gz") else roh).decode()
    erste, zweite = (fallkennung(["Nimm [redacted]", *mehr]) for mehr in ([], ["Ja"]))
    assert [json.loads(z)["fall"] for z in text.splitlines()] == 2 * (2 * [erste] + 3 * [zweite])
    assert ("swordfish" in text, "marlin" in text) == (False, False)
    assert (text.count("Nimm [redacted-2]"), text.count("token=[redacted]")) == (10, 14)
    assert [bericht(ziel)[zahl] for zahl in ("faelle", "runden")] == [2, 4]


@pytest.mark.parametrize("davor", [(), (aufruf("suche"),)])
def test_it_goes_from_the_rounds_of_that_question_that_never_show_it(davor, modell, bericht):
    schweigt, verraet = (aufruf("suche"), FERTIG), (*davor, anmeldung("swordfish"), FERTIG)
    with httpx.Client(transport=aufnahme.transport("p"), base_url=modell.ursprung) as client:
        for schritte in (schweigt, schweigt, verraet, schweigt, verraet):
            modell.folge = list(map(skizze, schritte))
            rede(client, "Nimm swordfish")
    assert "swordfish" not in Path("p").read_text()
    assert {z["fall"] for z in zeilen_von("p")} == {fallkennung(["Nimm [redacted]"])}
    assert [bericht("p")[zahl] for zahl in ("faelle", "runden")] == [1, 5]


def test_it_goes_from_the_prompt_and_the_call_where_a_result_shows_it(nimm_auf):
    ergebnis, auftakt = '{"password": "swordfish"}', "Nimm swordfish"
    schritte = aufruf(text="swordfish"), FERTIG
    assert "swordfish" not in nimm_auf("p", "?", *schritte, ergebnis=ergebnis, auftakt=auftakt)


def test_lauf_takes_it_from_the_rounds_earlier_lines(lauf, modell, bericht):
    modell.folge = [skizze(aufruf()), skizze(aufruf(password="hunter2"))]
    soll = [aufruf(), aufruf() | {"arguments": {"$beliebig": True}}]
    zuege = [{"frage": "Nimm hunter2", "soll": soll[:1], "ergebnisse": ["ok"]}, {"soll": soll[1:]}]
    assert lauf(faelle=[{"id": "a", "zuege": zuege}]).code == 0
    assert "hunter2" not in Path("p.jsonl").read_text()
    assert bericht("p.jsonl")["befunde"] == {"gelungen": 1}


@pytest.mark.parametrize("art", ["fall", "aufrufe"])
def test_no_gate_takes_two_credentials_with_one_number_as_equal(art, nimm_auf, analyse):
    for ziel, gesucht, token, auftakt in (
        ("alt", "test", TEST, "Hilf."),
        ("frisch", "test", PROD, "Hilf gern."),
        ("anderes", "prod", PROD, "Hilf."),
        ("auftakt", "test", TEST, f"Nie token={PROD}"),
    ):
        schritte = aufruf("hole", env=gesucht), aufruf(text=PROD if "Nie" in auftakt else token)
        nimm_auf(ziel, "?", *schritte, FERTIG, ergebnis=f"token={token}", auftakt=auftakt)
    analyse("faelle", "alt", "-o", "f.yaml", "--frei", "hole")
    for ziel in ("frisch", "anderes", "auftakt"):
        optionen = "--faelle", "f.yaml", "--frei", "hole", "--schranke", art
        aus = analyse("vergleich", "alt", ziel, *optionen)
        assert aus.code == ("from another source" in aus.fliesstext) == (ziel != "frisch")


@pytest.mark.parametrize(
    "argumente", [{"password": "function"}, {"send_password": "generate"}, {"pwd": "/home/anna"}]
)
def test_an_argument_that_is_no_secret_or_a_word_of_the_format_stays(argumente, nimm_auf):
    assert "redacted" not in nimm_auf("p", "?", aufruf(**argumente), FERTIG)


def test_accepting_prints_no_credential_that_the_case_had(nimm_auf, analyse, datei):
    nimm_auf("p", "?", anmeldung(TEST, "bob"), FERTIG)
    ziel = datei("f.jsonl", [{"frage": "?", "soll_gesamt": [anmeldung()]}])
    aus = analyse("faelle", "p", "-o", ziel, "--uebernimm", "*")
    assert ("1 changed" in aus.out, PASSWORT in aus.out + aus.err) == (True, False)


def test_encoded_data_holds_no_key_by_chance(nimm_auf):
    daten = erzeugt("", 3000) + f"/{SCHLUESSEL[6]}/" + erzeugt("", 3000)
    assert daten in nimm_auf("p", f"data:image/png;base64,{daten}", FERTIG)
