"""The calendar world."""

from datetime import date, datetime, timedelta
from typing import Any

from .werkzeug import Absage, Werkzeug, text, zahl

KALENDER = {
    "brandt": "Büro Brandt",
    "keller": "Büro Keller",
    "ruben": "Büro Ruben",
    "raum": "Besprechungsraum",
    "organisator": "Organisation",
}
_TERMINE = (
    ("t-101", "brandt", "Angebot prüfen", "2027-03-02T09:00", "2027-03-02T10:00"),
    ("t-102", "brandt", "Kundenbesuch Werft", "2027-03-04T13:00", "2027-03-04T15:00"),
    ("t-103", "keller", "Inventur", "2027-03-03T08:00", "2027-03-03T12:00"),
    ("t-104", "keller", "Lieferantengespräch", "2027-03-05T14:00", "2027-03-05T14:30"),
    ("t-105", "ruben", "Schulung", "2027-03-08T10:00", "2027-03-08T12:00"),
    ("t-106", "raum", "Wochenrunde", "2027-03-02T11:00", "2027-03-02T12:00"),
    ("t-107", "organisator", "Messeplanung", "2027-03-10T15:00", "2027-03-10T16:00"),
)
_FEIERABEND = 17
_ARBEITSBEGINN = 8


def _zeitpunkt(angabe: str) -> datetime:
    try:
        return datetime.strptime(angabe, "%Y-%m-%dT%H:%M")
    except ValueError:
        raise Absage(f"{angabe} is not a time of the form YYYY-MM-DDTHH:MM.") from None


def _tag(angabe: str) -> str:
    try:
        return date.fromisoformat(angabe).isoformat()
    except ValueError:
        raise Absage(f"{angabe} is not a day of the form YYYY-MM-DD.") from None


def _angabe(zeitpunkt: datetime) -> str:
    return zeitpunkt.isoformat(timespec="minutes")


class Kalenderwelt:
    def __init__(self) -> None:
        felder = ("event_id", "calendar", "title", "start", "end")
        self._termine = {termin[0]: dict(zip(felder, termin, strict=True)) for termin in _TERMINE}
        self._nummer = 200

    def _pruefe(self, calendar: str) -> None:
        if calendar not in KALENDER:
            raise Absage(f"There is no calendar {calendar}.")

    def _termin(self, event_id: str) -> dict[str, str]:
        if event_id not in self._termine:
            raise Absage(f"There is no event {event_id}.")
        return self._termine[event_id]

    def list_calendars(self) -> list[dict[str, str]]:
        return [{"key": schluessel, "name": name} for schluessel, name in KALENDER.items()]

    def list_events(self, calendar: str, day: str | None = None) -> list[dict[str, str]]:
        self._pruefe(calendar)
        anfang = _tag(day) if day else ""
        termine = (t for t in self._termine.values() if t["calendar"] == calendar)
        return sorted(
            (t for t in termine if t["start"].startswith(anfang)), key=lambda t: t["start"]
        )

    def create_event(self, calendar: str, title: str, start: str, end: str) -> dict[str, str]:
        self._pruefe(calendar)
        if (bis := _zeitpunkt(end)) <= (von := _zeitpunkt(start)):
            raise Absage("The event must end after it starts.")
        self._nummer += 1
        termin = {"event_id": f"t-{self._nummer}", "calendar": calendar, "title": title}
        self._termine[termin["event_id"]] = termin | {"start": _angabe(von), "end": _angabe(bis)}
        return self._termine[termin["event_id"]]

    def move_event(self, event_id: str, shift_min: int) -> dict[str, str]:
        termin, versatz = self._termin(event_id), timedelta(minutes=shift_min)
        termin |= {feld: _angabe(_zeitpunkt(termin[feld]) + versatz) for feld in ("start", "end")}
        return termin

    def delete_event(self, event_id: str) -> dict[str, Any]:
        return {"deleted": self._termine.pop(self._termin(event_id)["event_id"])}

    def find_free_slot(self, calendar: str, day: str, duration_min: int) -> dict[str, str]:
        if duration_min <= 0:
            raise Absage("The duration must be positive.")
        dauer, mitternacht = timedelta(minutes=duration_min), datetime.fromisoformat(_tag(day))
        start = mitternacht.replace(hour=_ARBEITSBEGINN)
        for termin in self.list_events(calendar):
            if start + dauer > _zeitpunkt(termin["start"]):
                start = max(start, _zeitpunkt(termin["end"]))
        if start + dauer > mitternacht.replace(hour=_FEIERABEND):
            raise Absage("No slot is free on that day.")
        return {"start": _angabe(start), "end": _angabe(start + dauer)}

    def werkzeuge(self) -> list[Werkzeug]:
        kalender, termin = (
            {"calendar": text("Calendar key.")},
            {"event_id": text("Id of the event.")},
        )
        tag = {"day": text("YYYY-MM-DD.")}
        zeiten = {"start": text("YYYY-MM-DDTHH:MM."), "end": text("YYYY-MM-DDTHH:MM.")}
        return [
            Werkzeug(self.list_calendars, "List all calendars with their keys."),
            Werkzeug(
                self.list_events,
                "List the events of one calendar, or of one day in it.",
                kalender,
                tag,
            ),
            Werkzeug(
                self.create_event, "Create an event.", kalender | {"title": text("Title.")} | zeiten
            ),
            Werkzeug(
                self.move_event,
                "Move an event and keep its length.",
                termin | {"shift_min": zahl("Minutes; negative is earlier.")},
            ),
            Werkzeug(self.delete_event, "Delete an event.", termin),
            Werkzeug(
                self.find_free_slot,
                "Find the first free slot of a day, between 08:00 and 17:00.",
                kalender | tag | {"duration_min": zahl("Length in minutes.")},
            ),
        ]
