import json
import warnings

import pytest

import analyse


@pytest.fixture
def antworten():
    """A run's rows, with `ist` as a value."""

    def lies(lauf, **optionen):
        with warnings.catch_warnings(action="ignore"):
            reihen = analyse.lies_lauf(lauf, **optionen).to_dicts()
        return [reihe | {"ist": json.loads(reihe.get("ist") or "null")} for reihe in reihen]

    return lies
