"""Trains a model of BANKING77's raw texts with the default settings, scores it on the test file, and times it."""

import json
import sys
import tempfile
from pathlib import Path

import datasets
from files import best_seconds, build_program, run
from yardstick import build_driver


def main() -> None:
    if not datasets.BANKING77:
        sys.exit("set YARDSTICK_BANKING77 to a folder with banking77-train.csv and banking77-test.csv")
    train, test = (Path(datasets.BANKING77, f"banking77-{part}.csv") for part in ("train", "test"))
    program, driver = build_program(), build_driver("intents.cpp")
    with tempfile.TemporaryDirectory() as folder:
        model = Path(folder, "model.json")
        training = best_seconds([program, "train", train, "--text", "text", "-o", model])
        scores = json.loads(run([program, "evaluate", model, test, "--json"]))
        loading, predicting = map(float, run([driver, model, test]).split())
        print(f"accuracy {scores['accuracy']:.2%}, log-loss {scores['log_loss']:.3f}, train {training:.1f} s")
        print(
            f"file {model.stat().st_size / 1e6:.1f} MB, load {loading * 1e3:.0f} ms, record {predicting * 1e6:.1f} µs"
        )


if __name__ == "__main__":
    main()
