"""A case that brings its own system prompt."""

from tests.saetze import zeilen_von


def test_lauf_sends_it_in_place_of_the_runs(lauf, tmp_path):
    (tmp_path / "auftakt.txt").write_text("Allgemein")
    faelle = [
        {"question": "a", "system": "Eigen", "expected": []},
        {"frage": "b", "auftakt": "Anders", "soll": []},
        {"frage": "c", "soll": []},
    ]
    lauf("--auftakt", "auftakt.txt", faelle=faelle)
    gesendet = {
        tuple(nachricht["content"] for nachricht in zeile["anfrage"]["messages"])
        for zeile in zeilen_von("p.jsonl")
    }
    assert gesendet == {("Eigen", "a"), ("Anders", "b"), ("Allgemein", "c")}
