"""How often the search for causes is right on simulated models, and with how many requests.

python -m tests.benchmarks.ursachen
"""

from statistics import median

from tests.simulierte_suche import MODELLE, versuch

VERSUCHE = 1000

if __name__ == "__main__":
    for name in MODELLE:
        spalten = []
        for faelle in (12, 3, 1):
            richtige, anfragen = zip(
                *(versuch(name, s, faelle) for s in range(VERSUCHE)), strict=True
            )
            spalten.append(f"{100 * sum(richtige) / VERSUCHE:.1f} % in {median(anfragen):.0f}")
        print(f"| {name} | {' | '.join(spalten)} |")
