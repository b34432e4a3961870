"""Credentials where a coding agent's log has them, and code that resembles one. All are made up."""

import base64
import json

import numpy  # noqa: F401  (with it, shorter texts count as long)
import pytest

from analyse.geheimnisse import schwaerze, sieb
from analyse.geheimnisse.formen import PRAEFIXE
from analyse.laeufe.fremd import konvertierung
from tests.fremde_logs import har_eintrag
from tests.saetze import zeilen_von

WORT, GETIPPT, ERZEUGT = "swordfish", "Sommer2024!", "Zq7Kx9Pm2Lw8Rt4V"
HEX = "9f8e7d6c5b4a3210" * 2
PEM = base64.b64encode(b"-----BEGIN EC " + b"PRIVATE KEY-----\n" + HEX.encode()).decode()
CODE = "def weiter(tokens):\n    token = next(tokens)\n    return sorted(token, key=len)\n" * 30


def ruf(argumente):
    return {
        "role": "assistant",
        "tool_calls": [{"function": {"name": "f", "arguments": argumente}}],
    }


def nachrichten(text):
    for inhalt in (text, f"{CODE}{text}\n{CODE}", f" {CODE}{text}\n"):
        yield {"role": "tool", "content": inhalt}
        yield {"role": "tool", "content": json.dumps({"output": inhalt}).replace("/", "\\/")}
        yield ruf(json.dumps({"command": inhalt}))
        aufruf = {"type": "tool_use", "name": "Write", "input": {"content": inhalt}}
        yield {"role": "assistant", "content": [aufruf]}


def gespeichert(*verlauf):
    return schwaerze({"anfrage": {"messages": list(verlauf)}}).felder()["anfrage"]["messages"]


@pytest.mark.parametrize(
    ("muster", "geheim"),
    [
        *((f"{kopf}DB_PASSWORD=%s", WORT) for kopf in ("  12→", "12:", ".env-12-", "+", "-")),
        ("-  DB_PASS: %s", WORT),
        ("docker run -eDB_PASSWORD=%s db", WORT),
        ("export DB_PASSWORD=%s", "Xy7(kd93!a"),
        ("GITHUB_PAT=%s", ERZEUGT),
        ("STRIPE_KEY=%s", HEX),
        ("SECRET_KEY_BASE=%s", HEX),
        ("SECRET_KEY = '%s'", "insecure-k3$9(x!q@7z#m2&v"),
        ("aws_secret_access_key = %s", f"a/{ERZEUGT}+b"),
        ("aws configure set aws_secret_access_key %s", f"a/{ERZEUGT}+b"),
        ("npm config set //h/:_authToken %s", ERZEUGT),
        ("//h/:_authToken=%s", ERZEUGT),
        ("origin\thttps://anna:%s@h/a.git (fetch)", WORT),
        ("url = https://%s@h/a.git", HEX),
        ("curl -H 'Authorization: token %s' h", HEX),
        ("curl \\\n -s \\\n -u anna:%s h", WORT),
        ("tool --password=%s", WORT),
        ("tool --password %s --user anna", WORT),
        ("tool --user anna --password %s && ls", WORT),
        ("DATABASES = {'USER': 'anna', 'PASSWORD': '%s'}", WORT),
        ("tool --client-secret %s", ERZEUGT),
        ("mysql -u root -p%s db", WORT),
        ("sshpass -p %s ssh h", WORT),
        ("docker login -u anna -p %s", WORT),
        ("machine h login anna password %s", WORT),
        ("1→machine h\n2→  login anna\n3→  password %s", WORT),
        ("[pypi]\nusername = anna\npassword = %s", WORT),
        ("AccountName=a;AccountKey=%s;EndpointSuffix=h", f"{HEX}/{ERZEUGT}+b=="),
        ("password: %s", GETIPPT),
        ("db:\n  password: %s\n  port: 1", WORT),
        ("- name: DB_PASSWORD\n  value: %s", GETIPPT),
        ("    client-key-data: %s", PEM),
        ('os.environ["API_KEY"] = "%s"', ERZEUGT),
        ('api_key: str = "%s"', ERZEUGT),
        ('token := "%s"', ERZEUGT),
        ("'password' => '%s',", GETIPPT),
        ("secret:\t%s", "q" * 40),
        ('<a:Password t="x">\n  %s\n</a:Password>', GETIPPT),
        ('user,note,password\nbo,"a, b",\nanna,x,%s\n', GETIPPT),
        ("2 rows:\r\nid\tAPI Key\tn2\r\n1\t%s\t7", ERZEUGT),
        (" id | password | name\n----+----------+-----\n  1 | %s | anna\n(1 row)", GETIPPT),
        ("| token | user |\n|---|---|\n| none | bo |\n| %s | anna |", ERZEUGT),
        ('API_KEYS=[\n  "x",\n  "%s"\n]', ERZEUGT),
    ],
)
def test_a_credential_goes_from_commands_files_and_output(muster, geheim):
    for klar, soll in zip(*(nachrichten(muster % w) for w in (geheim, "[redacted]")), strict=True):
        assert gespeichert(klar) == [soll]


@pytest.mark.parametrize(
    "befehl",
    ["curl -u anna:%s h", "tool --token %s", "mysql -p%s", "sshpass -p %s", "docker login -p %s"],
)
def test_a_command_may_be_a_list(befehl):
    klar, soll = (ruf(json.dumps({"cmd": (befehl % w).split()})) for w in (ERZEUGT, "[redacted]"))
    assert gespeichert(klar) == [soll]


@pytest.mark.parametrize(
    "text",
    [
        "auth = base64.b64encode(user_passwd.encode()).decode('ascii')",
        "auth = HTTPBasicAuth(*auth)\npassword = request.POST['password']",
        "def sign(self, private_key: SSHPrivateKeyTypes, api_keys: AsyncAPIKeys):",
        "api_key: Optional[APIKey] = None\nprivate_key: ed25519.Ed25519PrivateKey",
        "data = {'password': 'new_password'}\nGRANT_TYPE_REFRESH_TOKEN = 'refresh_token'",
        "ENV_API_KEY = 'OPENAI_API_KEY'\nf(token='{masked}', password='********')",
        'password: "${DB_PASSWORD}"\nhttps://anna:$GH_TOKEN@h https://<user>:<password>@h',
        "  --password=PASSWORD  The --token argument and the --password parameter",
        "mkdir -p irgendwohin; docker run -p 8080:8080 mysql -profile; ssh://benutzerin@h",
        f"SORT_KEY=created_at PUBLIC_KEY={HEX} tool --next-token {ERZEUGT}",
        "password: incorrect\npassword: SecretStr\npassword: something went wrong",
        "Password: unchanged\n{ password: plaintext,\n password: settings.secret }",
        "Reset password: complete\nPasswort: abgelaufen\npassword: obligatorio",
        "The database is down\nadapter: postgresql\npassword: postgres\npassword: database",
        " column | type\n--------+-----\n password | text\n address1 | text",
        f"id,next_token,token\n{HEX},{ERZEUGT},ethereum",
        "from x import (\n    PrivateKey,\n    SSHCertificateBuilder,\n)",
        "x = zeilen[eins]\npassword = eingegeben\nThe login and password required",
    ],
)
def test_code_stays(text):
    assert gespeichert(*nachrichten(text)) == list(nachrichten(text))


def test_a_word_of_the_tools_is_not_taken_for_a_password():
    anfrage = {"messages": list(nachrichten("password: database")), "tools": [{"name": "database"}]}
    assert schwaerze({"anfrage": anfrage}).felder() == {"anfrage": anfrage}


def test_a_long_text_is_searched_at_every_offset(monkeypatch):
    monkeypatch.setattr(sieb, "_BLOCK", 64)
    staemme = [*PRAEFIXE, *(stamm.decode().title() for stamm in sieb._STAEMME)]
    for ort, stamm in enumerate(staemme, sieb._LANG):
        for davor in (ort, ort + 1):
            assert {davor, davor - 1} & set(sieb._staemme_in(b" " * davor + stamm.encode()))


def test_placeholders_go_by_first_appearance_and_other_messages_are_not_touched():
    texte = f"Nimm {HEX}.", CODE, "[redacted]", f"token={ERZEUGT}\nsecret={HEX}"
    verlauf = [{"role": "tool", "content": text} for text in texte]
    danach = gespeichert(*verlauf)
    assert danach[-1]["content"] == "token=[redacted-3]\nsecret=[redacted-2]"
    assert danach[1] is verlauf[1]


def _beim_server(feld):
    """The last request shows neither token, and its call does not name what it passes."""
    for zug, geheim in enumerate([None, HEX, ERZEUGT, None]):
        ergebnis = {"call_id": f"c{zug}", "output": json.dumps({"token": geheim})}
        anfrage = {"input": [ergebnis | {"type": "function_call_output"}] if zug else "Los."}
        anfrage[feld] = "faden" if feld == "conversation" else f"resp_{zug}" if zug else None
        aufruf = {"call_id": f"c{zug + 1}", "name": "f", "type": "function_call"}
        aufruf["arguments"] = json.dumps({"mit": [ERZEUGT, HEX] if zug == 3 else []})
        yield anfrage, {"id": f"resp_{zug + 1}", "object": "response", "output": [aufruf]}


@pytest.mark.parametrize("feld", ["previous_response_id", "conversation"])
def test_numbers_go_on_where_the_server_holds_the_history(feld, analyse, datei):
    eintraege = []
    for anfrage, antwort in _beim_server(feld):
        eintrag = har_eintrag({"text": json.dumps(antwort)}, "https://modell.example/v1/responses")
        eintrag["request"]["postData"]["text"] = json.dumps(anfrage)
        eintraege.append(eintrag)
    analyse("bewerte", datei("x.har", [{"log": {"entries": eintraege}}]), "-o", "p")
    assert zeilen_von("p")[-1]["ist"][0]["arguments"] == {"mit": ["[redacted-2]", "[redacted]"]}


@pytest.mark.parametrize("feld", ["previous_response_id", "conversation"])
@pytest.mark.parametrize("quelle", ["log", "ordner"])
def test_they_go_on_across_sections_and_files(feld, quelle, analyse, datei, tmp_path, monkeypatch):
    monkeypatch.setattr(konvertierung, "_ABSCHNITT", 100)
    (tmp_path / "ordner").mkdir()
    saetze = []
    for zug, (anfrage, antwort) in enumerate(_beim_server(feld)):
        satz = {"call_type": "responses", "startTime": 1e9 + zug, "response": antwort}
        saetze.append(satz | {"messages": anfrage.pop("input"), "model_parameters": anfrage})
        datei(f"ordner/{9 - zug}.json", saetze[-1:])
    datei("log", saetze)
    analyse("bewerte", quelle, "-o", "p")
    assert zeilen_von("p")[-1]["ist"][0]["arguments"] == {"mit": ["[redacted-2]", "[redacted]"]}
