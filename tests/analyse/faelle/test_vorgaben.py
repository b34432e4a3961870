"""`analyse.toml`, and tools and system prompts that are taken from a run."""

from pathlib import Path

import pytest

import analyse as api
from tests.drahtformate import Skizze
from tests.gespraeche import BUCHE, FERTIG, LIES, WERKZEUGE, gespraech
from tests.saetze import werkzeug


@pytest.fixture
def p(datei):
    Path("f.yaml").write_text("- {id: a, frage: x, soll_gesamt: buche(nr=1)}")
    return datei("p", gespraech(LIES, BUCHE, FERTIG))


@pytest.mark.parametrize(
    ("name", "kopf"), [("analyse.toml", "\ufeff"), ("pyproject.toml", "[tool.x]\n[tool.analyse]\n")]
)
@pytest.mark.filterwarnings("ignore:--frei")
def test_defaults_apply_and_the_command_line_wins(p, bericht, analyse, name, kopf):
    Path(name).write_text(f"{kopf}frei = 'l*'\nfaelle = 'f.yaml'\n")
    assert bericht(p)["befunde"] == {"gelungen": 1}
    assert f"Defaults from {name}: frei, faelle." in analyse("bericht", p).err
    assert bericht(p, "--frei", "x")["befunde"] == {"aufruf_zuviel": 1}
    assert bericht(p, "--ohne-vorgaben")["befunde"] == {"ohne_soll": 1}
    assert bericht(p, "--wie-gespeichert")["befunde"] == {"ohne_soll": 1}
    assert api.lies_lauf(p, je="runde")["befund"].to_list() == ["gelungen"]
    assert api.lies_lauf(p, je="runde", frei=[])["befund"].to_list() == ["aufruf_zuviel"]
    assert "f.yaml: 1 case, 0 added" in analyse("faelle", p).out


@pytest.mark.parametrize(
    ("text", "meldung"),
    [
        ("fre = []", "unknown key `fre`; is `frei` meant?"),
        ("[x]", "the keys are frei, fehlschlag"),
        ("parser = 'p.py:f'", "never names code"),
        ("frei = [1]", "must be text"),
        ("faelle = ['a']", "a file's name"),
        ("maskiere = '('", "no valid regular expression"),
        ('maskiere = "\\d"', "line 2, column 15); a regular expression goes in single quotes"),
    ],
)
def test_a_fault_in_the_defaults_is_an_error(p, analyse, text, meldung):
    Path("analyse.toml").write_text(f"\n{text}\n")
    ausgang = analyse("bericht", p)
    assert ausgang.code == 2
    assert ausgang.err.startswith("error: analyse.toml: ")
    assert meldung in ausgang.err


def test_a_broken_project_file_that_has_nothing_for_us_is_no_obstacle(p, analyse):
    Path("pyproject.toml").write_bytes(b"[project\nname = 'aufnahme-analyse' \xff")
    assert (analyse("bericht", p).code, analyse("bericht", p).err) == (0, "")


def _mit(auftakt, werkzeuge, **felder):
    (zeile,) = gespraech(FERTIG, **felder)
    nachrichten = [{"role": "system", "content": auftakt}, *zeile["anfrage"]["messages"]]
    return zeile | {"anfrage": {"messages": nachrichten, "tools": werkzeuge}}


@pytest.fixture
def lauf(aufnahme, modell, p):
    modell.sonst = Skizze(FERTIG)
    ziel = "--url", modell.url, "--modell", "m", "-o", "neu", "--ueberschreiben"
    return lambda *optionen: aufnahme("lauf", *optionen, *ziel)


def test_lauf_takes_tools_and_prompt_from_a_run_and_its_cases_from_the_defaults(
    lauf, datei, modell
):
    zeilen = [_mit(f"Tag {n}\n", WERKZEUGE[n:], fall=str(n), tag="t") for n in range(2)]
    datei("q", [*zeilen, _mit("Anders", [werkzeug("x")], tag="u")])
    Path("analyse.toml").write_text("faelle = 'f.yaml'\nwerkzeuge = 'q:t'\nmaskiere = '\\d'")
    assert "offer different tools" in lauf("--auftakt", "q:t").err
    gesendet = modell.eingaenge[0].koerper
    assert (gesendet["tools"], gesendet["messages"][0]["content"]) == (WERKZEUGE, "Tag 0\n")


def test_a_run_that_is_ambiguous_about_them_is_refused(lauf, datei):
    datei("q", [_mit(f"Tag {n}", [werkzeug("buche", nr=t)], fall=t) for n, t in enumerate("ab")])
    assert "q, line 2: defines buche otherwise" in lauf("f.yaml", "--werkzeuge", "q").err
    fehler = lauf("f.yaml", "--werkzeuge", "p", "--auftakt", "q").err
    assert 'line 2: has another system prompt than an earlier line ("Tag 0" -> "Tag 1")' in fehler
    assert (
        "no request of this run has a system"
        in lauf("f.yaml", "--werkzeuge", "p", "--auftakt", "p").err
    )


def test_a_prompt_that_looks_a_little_like_a_log_stays_a_prompt(lauf, modell):
    Path("auftakt").write_text(text := "Keep these\ninteractions:\n- short")
    lauf("f.yaml", "--werkzeuge", "p", "--auftakt", "auftakt")
    assert modell.eingaenge[0].koerper["messages"][0]["content"] == text
