"""Answers a day's requests, under the old or the new system prompt."""

import argparse
import os

from openai import OpenAI

from .agent import beantworte, lies_auftakt

FRAGEN = (
    "Move the event t-103 30 minutes later.",
    "Cancel the event t-105.",
    "What is the status of Segelschule Möwe?",
    "Add Café Anker as a new contact.",
    "Book the room raum for a Teamrunde on 2027-03-09 from 10:00 to 11:00.",
    "Add Hafenkiosk as a contact. We have already called them.",
)


def main() -> None:
    argumente = argparse.ArgumentParser(description=__doc__)
    argumente.add_argument("auftakt", choices=["alt", "neu"])
    argumente.add_argument("--url", help="the model's base URL; default: OPENAI_BASE_URL")
    gegeben = argumente.parse_args()
    if not (gegeben.url or os.environ.get("OPENAI_BASE_URL")):
        argumente.error("give --url, or set OPENAI_BASE_URL")
    client = OpenAI(base_url=gegeben.url, api_key="none")
    for frage in FRAGEN:
        print(frage, "->", beantworte(client, lies_auftakt(gegeben.auftakt), frage))


if __name__ == "__main__":
    main()
