"""From a few cases to a verdict: `[lauf]`, several models, and bare questions."""

import sys
from pathlib import Path

import pytest
import yaml

from analyse.schnittstellen.lesen.antwort import SCHNITTSTELLEN
from aufnahme.endpunkt import Endpunkt
from aufnahme.variablen import ANBIETER
from aufnahme.verbindung import neuer_client
from tests.attrappe import RICHTIG as GUT
from tests.attrappe import fehler
from tests.drahtformate import Skizze
from tests.gespraeche import FERTIG, skizze
from tests.saetze import RICHTIG, WERKZEUGE, aufruf, zeilen_von


@pytest.fixture
def projekt(datei, modell):
    def schreibe(*zeilen):
        datei("f.jsonl", [{"frage": f"Frage {n}", "soll": [RICHTIG]} for n in range(2)])
        datei("w.json", [WERKZEUGE])
        kopf = ['faelle = "f.jsonl"', "[lauf]", 'werkzeuge = "w.json"', f'url = "{modell.url}"']
        Path("analyse.toml").write_text("\n".join([*kopf, *zeilen]))

    return schreibe


def modelle(modell):
    return [eingang.koerper["model"] for eingang in modell.eingaenge]


def test_the_file_gives_what_is_not_typed(projekt, aufnahme, modell, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "geheim-von-openai")
    monkeypatch.setenv("OPENAI_BASE_URL", f"{modell.ursprung}/anderswo")
    Path("a.txt").write_text("Sei kurz.\n")
    extra = 'extra = {top_k = 3, stop = "7", denken = {an = false}}'
    projekt(
        'modell = "m"', "runden = 3", "temperatur = 0", "max-tokens = 9", 'auftakt = "a.txt"', extra
    )
    aus = aufnahme("lauf", "-o", "p", "--runden", 1, "--max-completion-tokens", 5)
    assert aus.err.splitlines()[0] == f"Asking {modell.url} with the key in OPENAI_API_KEY."
    koerper = modell.eingaenge[0].koerper
    assert koerper.pop("messages")[0]["content"] == "Sei kurz."
    assert (len(modell.eingaenge), koerper) == (
        2,
        {"model": "m", "temperature": 0, "max_completion_tokens": 5, "tools": WERKZEUGE}
        | {"top_k": 3, "stop": "7", "denken": {"an": False}},
    )
    assert aufnahme("lauf", "-o", "q", "--ohne-vorgaben").code == 2


def test_a_replay_stands_in_for_the_files_server(projekt, aufnahme, modell):
    projekt('modell = "m"')
    aufnahme("lauf", "-o", "p")
    aus = aufnahme("wiedergabe", "p", "--", sys.executable, "-m", "aufnahme", "lauf", "-o", "q")
    assert (aus.code, len(modell.eingaenge), len(zeilen_von("q"))) == (0, 2, 2)


@pytest.mark.parametrize(
    ("url", "in_datei", "getippt", "bekommt"),
    [
        ("https://fremd.invalid/v1", None, None, None),
        ("https://fremd.invalid/v1", "HAFEN_API_KEY", None, None),
        ("https://api.openai.com.invalid/v1", None, None, None),
        ("https://api.openai.com/v1", "HAFEN_API_KEY", None, None),
        ("https://eigen.in/v1", None, None, None),
        ("http://eigen.invalid/v1", None, None, None),
        ("https://api.openai.com/v1", None, None, "OPENAI_API_KEY"),
        ("https://eigen.invalid/v2", "HAFEN_API_KEY", None, "HAFEN_API_KEY"),
        ("https://fremd.invalid/v1", "OPENAI_API_KEY", "HAFEN_API_KEY", "HAFEN_API_KEY"),
    ],
)
def test_a_file_alone_gets_no_key_sent_to_a_stranger(
    projekt, aufnahme, modell, monkeypatch, url, in_datei, getippt, bekommt
):
    for name in ("OPENAI_API_KEY", "HAFEN_API_KEY"):
        monkeypatch.setenv(name, f"geheim-{name}")
    monkeypatch.setenv("OPENAI_BASE_URL", "https://eigen.invalid/v1")
    # Whatever the URL, the mock gets the requests.
    monkeypatch.setattr(Endpunkt, "url", lambda _, pfad, abfrage="": modell.ursprung + pfad)
    monkeypatch.setattr(Endpunkt, "client", lambda _: neuer_client(modell.url))
    projekt('modell = "m"', *([f'schluessel_variable = "{in_datei}"'] if in_datei else ()))
    Path("analyse.toml").write_text(Path("analyse.toml").read_text().replace(modell.url, url))
    aus = aufnahme("lauf", "-o", "p", *(["--schluessel-variable", getippt] if getippt else ()))
    gesendete = {eingang.kopf.get("authorization") for eingang in modell.eingaenge}
    assert gesendete == {bekommt and f"Bearer geheim-{bekommt}"}
    assert ("without a key" in aus.err.splitlines()[0]) == (not bekommt)


def test_the_files_key_goes_only_to_the_files_url(projekt, aufnahme, modell, monkeypatch):
    monkeypatch.setenv("HAFEN_API_KEY", "geheim-vom-hafen")
    projekt('modell = "m"', 'schluessel_variable = "HAFEN_API_KEY"')
    aufnahme("lauf", "-o", "p", "--fall", "Frage 1")
    aufnahme("lauf", "-o", "q", "--fall", "Frage 1", "--url", f"{modell.ursprung}/anderswo")
    assert [e.kopf.get("authorization") for e in modell.eingaenge] == [
        "Bearer geheim-vom-hafen",
        None,
    ]


@pytest.mark.parametrize(
    ("zeile", "grund"),
    [
        ('api_key = "geheim-123456"', "never holds a key"),
        ('schluessel = "geheim-123456"', "never holds a key"),
        ('kopfzeile = "Authorization: geheim-123456"', "never holds a key"),
        ('extra = {api_key = "geheim-123456"}', "never holds a key"),
        ('url = "https://ich:geheim-123456@127.0.0.1/v1"', "never holds a key"),
        ('url = "https://127.0.0.1/v1?key=geheim-123456"', "never holds a key"),
        ('url = "http://127.0.0.1"\nschluessel_variable = "geheim-123456"', "ends in _API_KEY"),
        ('url = "http://127.0.0.1"\nschluessel_variable = "GITHUB_TOKEN"', "ends in _API_KEY"),
        ('schluessel_variable = "HAFEN_API_KEY"', "needs the `url`"),
        ('mcp = "python server.py"', "pass --mcp"),
        ('url = "localhost:8080"', "begins with http"),
        ('model = "m"', "is `modell` meant?"),
        ("max_token = 9", "is `max_tokens` meant?"),
        ('frei = "get_*"', "goes above the line [lauf]"),
        ("runden = 0", "`runden` must be a whole number, 1 or more"),
        ('temperatur = "0,2"', "must be a number"),
        ("modell = []", "a name in quotes"),
        ('schnittstelle = "gemini"', "chat, responses, anthropic"),
    ],
)
def test_what_the_file_may_not_hold(zeile, grund, aufnahme):
    Path("analyse.toml").write_text(f"[lauf]\n{zeile}\n")
    aus = aufnahme("lauf", "-o", "p")
    assert (aus.code, aus.err.startswith("error: analyse.toml: [lauf]: ")) == (2, True)
    assert (grund in aus.err, "geheim" in aus.err) == (True, False)


def test_a_key_of_lauf_at_the_top_is_told_its_place(aufnahme):
    Path("analyse.toml").write_text('modell = "m"\n')
    assert "`modell` goes below a line [lauf]" in aufnahme("lauf", "-o", "p").err


def test_every_provider_that_an_interface_names_has_its_variables():
    genannte = {adresse.anbieter for s in SCHNITTSTELLEN for adresse in s.adressen} - {""}
    assert genannte <= {anbieter.name for anbieter in ANBIETER if anbieter.schluessel}


def test_each_model_gets_a_run(projekt, aufnahme, analyse, modell):
    projekt('modell = ["klein:1b", "org/gross"]')
    modell.sonst = lambda e: GUT if e.koerper["model"] == "org/gross" else Skizze("Nein.")
    aus = aufnahme("lauf", "-o", "p")
    assert (aus.code, modelle(modell)) == (0, ["klein:1b"] * 2 + ["org/gross"] * 2)
    assert "klein:1b: 0 of 2 gelungen" in aus.out
    assert "org/gross: 2 of 2 gelungen" in aus.out
    assert "klein:1b -> org/gross: 0 of 2 -> 2 of 2" in analyse("vergleich", "p").out
    assert "2 of 2" in analyse("bericht", "p:org/gross").out
    aufnahme("lauf", "-o", "q", "--modell", "a", "--modell", "b", "--tag", "t")
    assert [zeile["tag"] for zeile in zeilen_von("q")] == ["t-a", "t-a", "t-b", "t-b"]


@pytest.mark.parametrize(
    "weiteres",
    [
        ("--modell", "m"),
        ("--modell", "b", "--extra", "model=c"),
        ("--temperatur=0", "--modell", "b", "--temperatur", 1),
    ],
)
def test_runs_that_would_not_differ_as_typed_are_refused(weiteres, lauf, modell):
    assert (lauf(*weiteres).code, modell.eingaenge) == (2, [])


def test_a_repeat_takes_several_models_too(lauf, aufnahme, modell):
    lauf()
    aufnahme(
        "wiederhole", "p.jsonl", "--url", modell.url, "--modell", "a", "--modell", "b", "-o", "q"
    )
    assert (modelle(modell)[1:], [zeile["tag"] for zeile in zeilen_von("q")]) == (["a", "b"],) * 2


def test_a_mistyped_model_costs_no_earlier_run(lauf, modell):
    modell.sonst = lambda e: fehler(404, "model_not_found") if e.koerper["model"] == "x" else GUT
    aus = lauf("--modell", "x", "--modell", "c", faelle=2)
    assert (aus.code, "m: 2 of 2 gelungen" in aus.out, "model's name" in aus.err) == (2, True, True)
    assert lauf("--modell", "b", "--modell", "c", "--fortsetzen", faelle=2).code == 0
    assert modelle(modell) == ["m", "m", "x", "b", "b", "c", "c"]


def test_resuming_asks_only_what_each_run_lacks(lauf, modell):
    modell.folge = [GUT, fehler(400, "kaputt"), fehler(400, "kaputt"), GUT]
    assert lauf("--modell", "b", faelle=2).code == 1
    assert "temperature" in lauf("--modell", "b", "--fortsetzen", "--temperatur", 1, faelle=2).err
    aus = lauf("--modell", "b", "--fortsetzen", faelle=2)
    assert (aus.code, aus.out.count("2 of 2 gelungen"), modelle(modell)[4:]) == (0, 2, ["m", "b"])


def test_bare_questions_become_conversations_and_then_cases(simhaven, aufnahme, analyse, modell):
    Path("fragen.yaml").write_text("- Welche Kalender?\n- Sag t-999 ab.\n")
    schritte = [aufruf("list_calendars"), FERTIG, aufruf("delete_event", event_id="t-999"), FERTIG]
    modell.folge = list(map(skizze, schritte))
    aus = aufnahme(
        "lauf", "fragen.yaml", *simhaven, "--url", modell.url, "--modell", "m", "-o", "p"
    )
    assert (aus.code, len(modell.eingaenge), "0 of 0" in aus.out) == (0, 4, False)
    bericht = analyse("bericht", "p").fliesstext
    assert 'Failed calls of delete_event: 1, in 1 round. "There is no event t-999."' in bericht
    assert '"Welche Kalender?"' in analyse("faelle", "p", "-o", "neue.yaml").out
    assert analyse("faelle", "p", "-o", "fragen.yaml", "--uebernimm", "Welche Kalender?").code == 0
    for name in ("neue.yaml", "fragen.yaml"):
        erster = yaml.safe_load(Path(name).read_text())[0]
        assert erster["soll_gesamt"] == [aufruf("list_calendars")]
        assert "1 of 1 gelungen" in analyse("bericht", "p", "--faelle", name).out


def test_a_bare_question_that_never_ends_is_no_case(simhaven, aufnahme, analyse, modell, datei):
    modell.sonst = skizze(aufruf("list_calendars"))
    optionen = "--url", modell.url, "--modell", "m", "-o", "p"
    aus = aufnahme("lauf", datei("f", [{"frage": "?"}]), *simhaven, *optionen)
    assert (len(modell.eingaenge), "nothing to judge" in aus.out) == (10, True)
    assert analyse("bericht", "p", "--format", "json").json["laeufe"][0]["befunde"] == {
        "zu_lang": 1
    }
    assert analyse("faelle", "p", "-o", "f.yaml").code == 2
