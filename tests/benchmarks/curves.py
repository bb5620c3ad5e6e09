"""The held-out log-loss of `train --curves`, beside straight lines and an explainable boosting machine.

TABLES names a folder with the files below; a table whose file is missing is skipped. R's packages give the others.
"""

import io
import json
import os
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
from interpret.glassbox import ExplainableBoostingClassifier
from sklearn.metrics import log_loss
from sklearn.model_selection import RepeatedStratifiedKFold

from datasets import CACHE
from files import best_seconds, build_program, run

FOLDER = Path(os.environ.get("TABLES", "."))
Split = tuple[np.ndarray, np.ndarray]


@dataclass
class Source:
    place: str  # a file, or an R package and its data frame
    label: str
    repeats: int  # of five folds
    dropped: tuple[str, ...] = ()

    def exists(self) -> bool:
        return "::" in self.place or (FOLDER / self.place).exists()

    def read(self) -> tuple[pd.DataFrame, list[Split]]:
        """The table, with its label last, and its splits."""
        if self.place == "adult.data":
            parts = [
                pd.read_csv(FOLDER / name, header=None, skiprows=skipped, skipinitialspace=True)
                for name, skipped in (("adult.data", 0), ("adult.test", 1))
            ]
            table = pd.concat(parts, ignore_index=True).add_prefix("c")
            table["label"] = table.pop(self.label).str.rstrip(".")
            return table, [(np.arange(len(parts[0])), np.arange(len(parts[0]), len(table)))]
        if "::" in self.place:
            package, name = self.place.split("::")
            script = f'data({name}, package="{package}"); write.csv({name}, row.names=FALSE)'
            table = pd.read_csv(io.StringIO(run(["Rscript", "-e", script])))
        else:
            table = pd.read_csv(FOLDER / self.place, sep=None, engine="python")
        table = table.drop(columns=list(self.dropped)).dropna(axis=1, how="all")
        table["label"] = table.pop(self.label).astype(str)
        folds = RepeatedStratifiedKFold(n_splits=5, n_repeats=self.repeats, random_state=0)
        return table, list(folds.split(table, table["label"]))


SOURCES = {
    "adult": Source("adult.data", "c14", 0),
    "spam": Source("kernlab::spam", "type", 1),
    "bank": Source("bank-additional.csv", "y", 1),
    "titanic": Source("titanic.csv", "Survived", 3, ("PassengerId", "Name", "Ticket", "Cabin")),
    "vehicle": Source("mlbench::Vehicle", "Class", 1),
    "pima": Source("mlbench::PimaIndiansDiabetes2", "diabetes", 3),
    "wdbc": Source("wdbc.csv", "diagnosis", 3, ("id",)),
    "admissions": Source("admissions.csv", "admit", 3),
    "ionosphere": Source("mlbench::Ionosphere", "Class", 3, ("V2",)),
    "penguins": Source("penguins.csv", "species", 3),
}


def boosted_loss(name: str, table: pd.DataFrame, splits: list[Split]) -> float:
    """It takes minutes, so it is kept."""
    kept = CACHE / f"boosted-{name}.json"
    if not kept.exists():
        x, y = table.drop(columns="label"), table["label"].to_numpy(str)
        machine = ExplainableBoostingClassifier(interactions=0, outer_bags=3, n_jobs=1, random_state=0)
        losses = [
            log_loss(y[test], machine.fit(x.iloc[train], y[train]).predict_proba(x.iloc[test]))
            for train, test in splits
        ]
        kept.write_text(json.dumps(losses))
    return float(np.mean(json.loads(kept.read_text())))


def own_loss(program: Path, table: pd.DataFrame, splits: list[Split], *options: str) -> float:
    losses = []
    with tempfile.TemporaryDirectory() as folder:
        fitted, held_out, model = (Path(folder, name) for name in ("fitted.csv", "held-out.csv", "model.json"))
        for train, test in splits:
            table.iloc[train].to_csv(fitted, index=False)
            table.iloc[test].to_csv(held_out, index=False)
            run([program, "train", fitted, "--label", "label", "-o", model, *options])
            losses.append(json.loads(run([program, "evaluate", model, held_out, "--json"]))["log_loss"])
    return float(np.mean(losses))


def large(program: Path, rows: int = 200_000) -> None:
    """Synthetic: 20 normal columns, of which one acts as a wave. The peak of memory is GNU time's."""
    rng = np.random.default_rng(0)
    x = rng.normal(size=(rows, 20)).round(5)
    table = pd.DataFrame(x).add_prefix("x")
    table["label"] = (rng.logistic(size=rows) < np.sin(2 * x[:, 0]) + x[:, 1:] @ rng.normal(size=19) * 0.4) * 1
    with tempfile.TemporaryDirectory() as folder:
        table.to_csv(path := Path(folder, "large.csv"), index=False)
        for option in ("--l2=auto", "--curves"):
            command = ["time", "-f", "%e s, %M kB", str(program), "train", str(path), "--label", "label", option]
            print(option, subprocess.run(command, check=True, capture_output=True, text=True).stderr.splitlines()[-1])


def main() -> None:
    program = build_program()
    print(f"{'table':12}{'rows':>7}{'lines':>9}{'l2 auto':>9}{'curves':>9}{'boosted':>9}")
    for name in sys.argv[1:] or [*SOURCES, "large"]:
        if name == "large":
            large(program)
        if name == "large" or not SOURCES[name].exists():
            continue
        table, splits = SOURCES[name].read()
        losses = [own_loss(program, table, splits, *options) for options in ([], ["--l2", "auto"], ["--curves"])]
        losses.append(boosted_loss(name, table, splits))
        print(f"{name:12}{len(table):7}" + "".join(f"{loss:9.4f}" for loss in losses), flush=True)
        if name == "adult":
            print(f"  trained in {best_seconds([program, 'train', FOLDER / 'adult.data', '--curves']):.2f} s")


if __name__ == "__main__":
    main()
