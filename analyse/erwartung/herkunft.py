"""A case's `herkunft`: the name of the run that it was accepted from, a blank, and its start."""

from datetime import datetime


def herkunft_aus(lauf: str, beginn: str | None) -> str:
    return f"{lauf} {beginn}" if beginn else lauf


def begann_danach(beginn: str | None, herkunft: str) -> bool:
    """Whether a run is known to be later than that one."""
    try:
        return datetime.fromisoformat(beginn or "") > datetime.fromisoformat(
            herkunft.rpartition(" ")[2]
        )
    except (ValueError, TypeError):
        return False
