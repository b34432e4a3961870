"""The contact world. Its contacts are invented firms."""

import uuid
from typing import Any

from .werkzeug import JETZT, Absage, Werkzeug, text

STATUS = ("neu", "kontaktiert", "kunde", "verloren")
_KONTAKTE = (
    ("5d0c7a52-91be-4f36-8a1d-2c64e7b09f13", "Werft Nordkai", "kunde", "Zahlt per Rechnung."),
    ("b83e41f7-06ad-4c95-b7e2-91f5a3d8c620", "Bäckerei Leuchtturm", "neu", ""),
    (
        "2a9f6c18-d47b-43e0-9c58-e0b17d4a6f35",
        "Segelschule Möwe",
        "kontaktiert",
        "Will ein Angebot.",
    ),
    ("e61b95d3-7c2f-48a4-a0d9-5f83c26e1b47", "Hotel Deichblick", "kontaktiert", "Rückruf im März."),
    ("7c45e0a9-38f1-4b6d-85c7-a9d2f1604e8b", "Fischhalle Ost", "verloren", "Zu teuer."),
)


def _pruefe(status: str | None) -> None:
    if status is not None and status not in STATUS:
        raise Absage(f"The status must be one of: {', '.join(STATUS)}.")


class Kontaktwelt:
    def __init__(self) -> None:
        felder = ("contact_id", "name", "status", "notes")
        self._kontakte = {
            kontakt[0]: dict(zip(felder, kontakt, strict=True)) | {"stand": "2027-02-15T12:00"}
            for kontakt in _KONTAKTE
        }
        self._angelegt = 0

    def search_contacts(self, query: str = "", status: str | None = None) -> list[dict[str, str]]:
        _pruefe(status)
        return [
            {feld: kontakt[feld] for feld in ("contact_id", "name", "status")}
            for kontakt in self._kontakte.values()
            if query.casefold() in kontakt["name"].casefold()
            and status in (None, kontakt["status"])
        ]

    def get_contact(self, contact_id: str) -> dict[str, str]:
        if contact_id not in self._kontakte:
            raise Absage(f"There is no contact {contact_id}.")
        return self._kontakte[contact_id]

    def create_contact(self, name: str, status: str = "neu", notes: str = "") -> dict[str, str]:
        _pruefe(status)
        self._angelegt += 1
        kennung = str(uuid.uuid5(uuid.NAMESPACE_OID, f"{self._angelegt} {name}"))
        kontakt = {
            "contact_id": kennung,
            "name": name,
            "status": status,
            "notes": notes,
            "stand": JETZT,
        }
        return self._kontakte.setdefault(kennung, kontakt)

    def update_contact(
        self, contact_id: str, status: str | None = None, notes: str | None = None
    ) -> dict[str, str]:
        _pruefe(status)
        kontakt, neu = (
            self.get_contact(contact_id),
            {"status": status, "notes": notes, "stand": JETZT},
        )
        kontakt |= {feld: wert for feld, wert in neu.items() if wert is not None}
        return kontakt

    def delete_contact(self, contact_id: str) -> dict[str, Any]:
        return {"deleted": self._kontakte.pop(self.get_contact(contact_id)["contact_id"])}

    def werkzeuge(self) -> list[Werkzeug]:
        kontakt = {"contact_id": text("Id of the contact, a uuid.")}
        status = {"status": text(f"One of: {', '.join(STATUS)}.")}
        felder = status | {"notes": text("The note.")}
        return [
            Werkzeug(
                self.search_contacts,
                "Find contacts by name, by status, or both.",
                wahl={"query": text("Part of the name.")} | status,
            ),
            Werkzeug(self.get_contact, "Read one contact.", kontakt),
            Werkzeug(self.create_contact, "Create a contact.", {"name": text("Name.")}, felder),
            Werkzeug(
                self.update_contact,
                "Change fields of one contact. Only the fields you pass are touched - everything "
                "else stays as it is. `notes` REPLACES the note; if you want to keep what is "
                "there, read it first and pass the combined text. `stand` is set to now.",
                kontakt,
                felder,
            ),
            Werkzeug(self.delete_contact, "Delete a contact.", kontakt),
        ]
