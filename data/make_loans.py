"""Writes loans.csv and applications.csv beside itself. Both are synthetic: no row describes a real person or loan."""

import csv
import math
import random
from datetime import date, timedelta
from pathlib import Path

FOLDER = Path(__file__).parent
COLUMNS = ["loan_id", "applied", "age", "income", "debt_ratio", "purpose"]
PURPOSES = {"car": -0.4, "home": -0.7, "study": 0.0, "business": 0.8, "holiday": 0.5}
REPAID_PER_KEPT = 4


def application(rng: random.Random, first_day: date, days: int) -> tuple[list[object], float]:
    """The cells of one, and the true probability that its loan defaults. The date has no bearing on that."""
    age = round(rng.triangular(18, 80, 35))
    income = round(rng.lognormvariate(10.6, 0.5), -2)
    debt_ratio = round(rng.betavariate(2, 4), 2)
    purpose = rng.choice(list(PURPOSES))
    log_odds = -4.4 + ((age - 48) / 17) ** 2 - 1.3 * (math.log(income) - 10.6)
    log_odds += 9 * max(0, debt_ratio - 0.4) + PURPOSES[purpose]
    applied = first_day + timedelta(rng.randrange(days))
    told_income = f"{income:.0f}" if rng.random() > 0.04 else ""
    cells: list[object] = [f"L{rng.randrange(10**7):07}", applied, age, told_income, debt_ratio, purpose]
    return cells, 1 / (1 + math.exp(-log_odds))


def write(name: str, rows: list[list[object]]) -> None:
    with (FOLDER / name).open("w", newline="") as file:
        csv.writer(file, lineterminator="\n").writerows(rows)


def main() -> None:
    rng = random.Random(1)
    loans: list[list[object]] = []
    while len(loans) < 2000:
        cells, risk = application(rng, date(2022, 1, 1), 730)
        if rng.random() < risk:
            loans.append([*cells, 1, "defaulted"])
        elif rng.random() < 1 / REPAID_PER_KEPT:
            loans.append([*cells, REPAID_PER_KEPT, "repaid"])
    write("loans.csv", [[*COLUMNS, "stands_for", "outcome"], *loans])
    write("applications.csv", [[*COLUMNS], *(application(rng, date(2024, 1, 1), 7)[0] for _ in range(8))])


if __name__ == "__main__":
    main()
