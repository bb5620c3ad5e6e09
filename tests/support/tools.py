"""What the tests against real tools share. The variable HYPERPLANE names the command line."""

import csv
import io
import json
import os
import random
import subprocess
import tempfile
import unittest
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

HYPERPLANE = os.environ["HYPERPLANE"]
IRIS = Path(__file__).resolve().parents[2] / "data" / "iris.csv"
Prediction = tuple[str, list[float]]


def run(*command: object, status: int = 0, timeout: float = 120) -> subprocess.CompletedProcess[str]:
    done = subprocess.run([str(word) for word in command], capture_output=True, text=True, timeout=timeout, check=False)
    assert done.returncode == status, f"{command} ended with {done.returncode}:\n{done.stdout}{done.stderr}"
    return done


def train(*arguments: object, launcher: Sequence[object] = ()) -> dict[str, Any]:
    summary: dict[str, Any] = json.loads(run(*launcher, HYPERPLANE, "train", *arguments, "--json").stdout)
    return summary


def predict(model: Path, data: Path, values: str = "--proba") -> list[Prediction]:
    rows = list(csv.reader(io.StringIO(run(HYPERPLANE, "predict", model, data, values).stdout)))
    return [(row[0], [float(cell) for cell in row[1:]]) for row in rows[1:]]


def write_csv(path: Path, rows: Iterable[Sequence[object]]) -> Path:
    with path.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows(rows)
    return path


def libsvm_lines(rows: int, labels: Sequence[int], seed: int = 0, features: int = 30) -> list[str]:
    """Overlapping classes, in turn."""
    rng = random.Random(seed)
    lines = []
    for row in range(rows):
        k = row % len(labels)
        indices = sorted(rng.sample(range(1, features + 1), 8))
        entries = " ".join(f"{j}:{rng.gauss(0.5 + (j % len(labels) == k), 1):.4f}" for j in indices)
        lines.append(f"{labels[k]} {entries}\n")
    return lines


class InFolder(unittest.TestCase):
    def setUp(self) -> None:
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)

    def file(self, name: str, lines: Iterable[str]) -> Path:
        (self.folder / name).write_text("".join(lines))
        return self.folder / name
