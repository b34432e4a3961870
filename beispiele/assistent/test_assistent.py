"""The application's tests. They need a model only to be recorded: pytest --aufnehmen"""

import os

import httpx2
import pytest
from openai import OpenAI

from beispiele.assistent.agent import beantworte, lies_auftakt


@pytest.fixture
def client(wiedergabe):
    url = os.environ.get("MODELL_URL", "http://127.0.0.1:8080/v1")
    return OpenAI(base_url=url, api_key="none", http_client=httpx2.Client(transport=wiedergabe))


def test_an_event_is_moved(client, wiedergabe):
    beantworte(client, lies_auftakt("neu"), "Move the event t-103 30 minutes later.")
    wiedergabe.erwarte('move_event(event_id="t-103", shift_min=30)', verboten="delete_*")


def test_a_question_changes_nothing(client, wiedergabe):
    beantworte(client, lies_auftakt("neu"), "What is the status of Segelschule Möwe?")
    wiedergabe.erwarte([], worte="kontaktiert")
