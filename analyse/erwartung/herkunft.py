"""A case's `herkunft`: the name of the run that it was accepted from, a blank, and its start."""

from datetime import datetime, timedelta


def herkunft_aus(lauf: str, beginn: str | None) -> str:
    return f"{lauf} {beginn}" if beginn else lauf


def abstand(beginn: str | None, herkunft: str) -> timedelta | None:
    """By how much a run began later than that one, where both times are known."""
    try:
        damals = herkunft.rpartition(" ")[2]
        return datetime.fromisoformat(beginn or "") - datetime.fromisoformat(damals)
    except (ValueError, TypeError):
        return None


def begann_danach(beginn: str | None, herkunft: str) -> bool:
    return (abstand(beginn, herkunft) or timedelta()) > timedelta()
