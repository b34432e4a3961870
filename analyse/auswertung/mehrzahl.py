"""A count with its noun, for the sentences of the gate, the advice and the renderers."""


def mit_nomen(n: int, einzahl: str, mehrzahl: str | None = None) -> str:
    return f"{n:,} {einzahl if n == 1 else mehrzahl or einzahl + 's'}"
