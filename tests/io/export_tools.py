"""Runs exported models in a C compiler, in ONNX Runtime and in LIBLINEAR, and LIBLINEAR's models here."""

import ctypes
import itertools
import json
import math
import random
import re
import unittest
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import numpy as np
import onnx
import onnxruntime

from tools import HYPERPLANE, InFolder, Prediction, libsvm_lines, predict, run, train, write_csv

# Names that would end a string, a comment or a line in C, and one that holds a trigraph.
LEVELS = ['say "hi"', "back\\slash", "a*/b", "what??/", "né1", "x@y"]
CLASSES = ["a*/ #error", 'b"; int x', "c\\", "dé"]
Row = tuple[list[float], list[str]]

C_WRAPPER = """
#include "exported.h"
#include "exported.h"
int predict(const double *numbers, const char *const *categories, double *probabilities) {
  return exported_predict(numbers, categories, probabilities);
}
const char *class_name(int k) { return exported_class_names[k]; }
"""
C_WRAPPER_OF_LABELS = """
#include "exported.h"
int predict(const double *numbers, const char *const *categories, unsigned char *labels, double *values) {
  return exported_predict(numbers, categories, labels, values);
}
"""
C_FLAGS = [
    "-std=c99",
    "-pedantic",
    "-Wall",
    "-Wextra",
    "-Wconversion",
    "-Wshadow",
    "-Werror",
    "-O1",
    "-shared",
    "-fPIC",
]


def c_inputs(row: Row) -> tuple[Any, Any]:
    numbers, kinds = row
    texts = (ctypes.c_char_p * len(kinds))(*[kind.encode() or None for kind in kinds])
    return (ctypes.c_double * len(numbers))(*numbers), texts


def raw_rows(count: int, classes: int, offset: float, seed: int) -> list[tuple[Row, str]]:
    rng = random.Random(seed)
    rows = []
    for row in range(count):
        k = row % classes
        size = math.nan if rng.random() < 0.1 else round(rng.gauss(k, 1.5), 3)
        level = rng.choice([*LEVELS, *[LEVELS[k]] * 3, "", "?"])
        rows.append((([size, offset + round(rng.gauss(k % 2, 1), 2)], [level, rng.choice(["up", "down"])]), CLASSES[k]))
    return rows


@dataclass
class Column:
    """`draw(k)` gives a cell for class k, and the number that an export takes for it; None for a category."""

    name: str
    draw: Callable[[int], tuple[str, float | None]]
    categorical: bool = False


def columns_of_every_kind(rng: random.Random) -> list[Column]:
    def levels(name: str, cells: list[str], categorical: bool = False) -> Column:
        return Column(name, lambda k: (rng.choice(cells + cells[k::3]), None), categorical)

    def amount(k: int) -> tuple[str, float]:
        if rng.random() < 0.1:
            return rng.choice([("", math.nan), ("None", math.nan), ("-999", -999.0)])
        value = round(rng.gauss(k, 2), 2)
        return f"{value:.2f}", value

    def wild(k: int) -> tuple[str, float]:
        value = 1e4 if rng.random() < 0.01 else round(rng.gauss(k, 2), 2)
        return str(value), value

    def moment(k: int) -> tuple[str, float]:
        seconds = 1_700_000_000 + int(rng.gauss(k, 2) * 3e6)
        return datetime.fromtimestamp(seconds, UTC).strftime("%d/%m/%Y %H:%M:%S"), seconds / 86400

    def flag(k: int) -> tuple[str, float]:
        value = int(rng.gauss(k, 2) > 1)
        return str(value), value

    return [
        Column("amount", amount),
        Column("wild", wild),
        Column("moment", moment),
        Column("flag", flag),
        levels("grade", ["1.0", "2.0", "3", "+3", "1", "2.000000e+00", "", "-999"], categorical=True),
        levels("version", ["1.50", "1.5", "3.10", "3.1", "1e-05", ".5", "None"], categorical=True),
        levels("zip", ["02134", "60601", "00601", "NULL"]),
        levels("region", ["NA", "EU", "AS", ""]),
        levels("island", ["Biscoe", "BISCOE", "Hu\u1ebf", "Hue\u0302\u0301", "Dream", "NA", "?"]),
        levels("member", ["True", "TRUE", "1", "False", "0"]),
        levels("shop_id", ["17", "23.0", "42"]),
    ]


class Export(InFolder):
    def table(self, name: str, rows: list[tuple[Row, str]]) -> Path:
        cells = [(kinds[0], numbers[0], numbers[1], kinds[1], label) for (numbers, kinds), label in rows]
        return write_csv(self.folder / name, [("kind */", "size", "time", "way", "label"), *cells])

    def own_cells(self, seed: int, curves: bool = False) -> tuple[Path, list[Row], list[Prediction]]:
        """A model of random columns under a random rule, with the cells of its own training file."""
        rng = random.Random(seed)
        rule = ("logistic", "softmax", "ovr", "ovo")[seed % 4]
        classes = 2 if rule == "logistic" else rng.choice([2, 3, 4])
        columns = columns_of_every_kind(rng)
        columns = rng.sample(columns, len(columns) if seed < 4 else rng.randint(2, 6))
        drawn = [[column.draw(row % classes) for column in columns] for row in range(300)]
        lines = [[*(cell for cell, _ in cells), CLASSES[row % classes]] for row, cells in enumerate(drawn)]
        data = write_csv(self.folder / "own.csv", [[*(column.name for column in columns), "label"], *lines])
        options = ["--model", rule, "--missing=-999"]
        options += ["--curves"] if curves else rng.choice([[], [], ["--l2", "0"], ["--no-intercept"]])
        options += [word for column in columns if column.categorical for word in ("--categorical", column.name)]
        print("seed", seed, options)
        train(data, "-o", model := self.folder / "model.json", *options)
        rows = [([n for _, n in cells if n is not None], [cell for cell, n in cells if n is None]) for cells in drawn]
        return model, rows, predict(model, data)

    def calendar(self, *options: str) -> tuple[Path, list[Row], list[Prediction]]:
        """Weekdays and months, on rows near midnight and far beyond the training years, with a wave beside them."""
        rng = random.Random(5)

        def table(name: str, seconds: list[int]) -> tuple[Path, list[Row]]:
            lines, rows = [], list[Row]()
            for second in seconds:
                moment, size, known = datetime.fromtimestamp(second, UTC), rng.gauss(0, 2), rng.random() > 0.05
                score = math.sin(2 * size) + math.sin(moment.month) + moment.weekday() / 3 - 1
                cell = moment.strftime("%Y-%m-%d %H:%M:%S") if known else ""
                lines.append((size, cell, int(score + rng.gauss(0, 0.5) > 0)))
                rows.append(([size, second / 86400 if known else math.nan], []))
            return write_csv(self.folder / name, [("size", "moment", "label"), *lines]), rows

        data, _ = table("years.csv", [rng.randrange(1_600_000_000, 1_700_000_000) for _ in range(600)])
        train(data, "-o", model := self.folder / "model.json", *options)
        days = [*range(19_700, 20_200), *(rng.randrange(-60_000, 200_000) for _ in range(1000))]
        data, rows = table("ages.csv", [86400 * day - rng.randrange(2) for day in days])
        return model, rows, predict(model, data)

    def spans(self) -> tuple[Path, list[Row], list[Prediction]]:
        """The label follows the few seconds between two times that span a year."""
        rng = random.Random(3)
        rows: list[Row] = []
        for start in (rng.randrange(1_700_000_000, 1_731_000_000) for _ in range(400)):
            rows.append(([start, start + rng.randrange(120)], []))
        lines = [(start, end, int(end - start + rng.gauss(0, 15) > 60)) for (start, end), _ in rows]
        data = write_csv(self.folder / "spans.csv", [("start", "end", "label"), *lines])
        train(data, "-o", model := self.folder / "model.json", "--l2", "0")
        return model, rows, predict(model, data)

    def cases(self) -> Iterator[tuple[Path, list[Row], list[Prediction]]]:
        """A model, raw rows, and what hyperplane predicts for them."""
        yield from map(self.own_cells, range(12))
        yield from (self.own_cells(seed, curves=True) for seed in range(4))
        yield self.calendar("--curves")
        yield self.calendar("--rising", "size", "--falling", "moment", "--no-intercept")
        yield self.spans()
        model = self.folder / "model.json"
        settings = [
            (2, 0, "--threshold 0.3"),
            (2, 0, "--model ovr --threshold 0.7"),
            (2, 0, "--model softmax --threshold 0.7"),
            (2, 0, "--model ovo --l2 0"),
            *[(4, offset, f"--model {rule}") for rule in ("softmax", "ovr", "ovo") for offset in (0, 1.7e9)],
        ]
        for classes, offset, options in settings:
            train(self.table("train.csv", raw_rows(400, classes, offset, 1)), "-o", model, *options.split())
            rows = raw_rows(300, classes, offset, 2)
            rows.append((([1, math.nan], ["never seen", ""]), CLASSES[0]))
            print(classes, "classes, offset", offset, options)
            yield model, [row for row, _ in rows], predict(model, self.table("new.csv", rows))
        for classes, rule in [(2, "logistic"), (2, "ovr"), (4, "ovr"), (3, "ovo"), (4, "ovo")]:
            data = self.table("train.csv", rows := raw_rows(300, classes, 0, 1))
            train(data, "-o", model, "--model", rule, "--loss", "squared-hinge")
            yield model, [row for row, _ in rows], predict(model, data, "--scores")
        lines = libsvm_lines(200, [3, 5, 8], features=8)
        train(data := self.file("data.svm", lines), "-o", model)
        numbers = [[float(entry.split(":")[1]) for entry in line.split()[1:]] for line in lines]
        yield model, [(row, []) for row in numbers], predict(model, data)
        levels = [(LEVELS[i % 6], CLASSES[i % 3]) for i in range(60)]
        train(data := write_csv(self.folder / "levels.csv", [("kind", "label"), *levels]), "-o", model)
        yield model, [([], [level]) for level, _ in levels], predict(model, data)

    def export(self, model: Path, kind: str, name: str) -> Path:
        run(HYPERPLANE, "export", model, "--format", kind, "-o", self.folder / name)
        return self.folder / name

    def assert_alike(self, got: list[Prediction], expected: list[Prediction], tolerance: float) -> None:
        self.assertEqual([label for label, _ in got], [label for label, _ in expected])
        np.testing.assert_allclose([p for _, p in got], [p for _, p in expected], atol=tolerance, rtol=0)

    def test_c(self) -> None:
        wrapper = self.file("wrapper.c", C_WRAPPER)
        for number, (model, rows, expected) in enumerate(self.cases()):
            header = self.export(model, "c", "exported.h").read_text("ascii")
            self.assertEqual(re.findall("#include.*", header), ["#include <math.h>"])
            run(("gcc", "clang")[number % 2], *C_FLAGS, wrapper, "-o", built := self.folder / f"{number}.so", "-lm")
            library = ctypes.CDLL(str(built))
            library.class_name.restype = ctypes.c_char_p
            got = []
            for numbers, kinds in rows:
                values, texts = c_inputs((numbers, kinds))
                probabilities = (ctypes.c_double * len(expected[0][1]))()
                k = library.predict(values, texts, probabilities)
                self.assertEqual(library.predict(values, texts, None), k)
                got.append((library.class_name(k).decode(), list(probabilities)))
            self.assert_alike(got, expected, 1e-6)
            if numbers:
                values[0] = math.inf
                self.assertEqual(library.predict(values, texts, None), -1)

    def onnx_session(self, model: Path, rows: list[Row]) -> tuple[Any, dict[str, Any]]:
        path = self.export(model, "onnx", "model.onnx")
        onnx.checker.check_model(onnx.load(path), full_check=True)
        session = onnxruntime.InferenceSession(path, providers=["CPUExecutionProvider"])
        metadata = session.get_modelmeta().custom_metadata_map
        self.assertEqual(len(json.loads(metadata["numbers"])), len(rows[0][0]))
        types = {"tensor(float)": np.float32, "tensor(double)": np.float64, "tensor(string)": object}
        inputs = {
            given.name: np.array([row[given.name == "categories"] for row in rows], types[given.type])
            for given in session.get_inputs()
        }
        return session, inputs

    def test_onnx(self) -> None:
        for model, rows, expected in self.cases():
            session, inputs = self.onnx_session(model, rows)
            values = "class_scores" if "loss" in json.loads(model.read_text())["model"] else "probabilities"
            labels, probabilities = session.run(["label", values], inputs)
            self.assert_alike(list(zip(labels, probabilities, strict=True)), expected, 1e-5)
            if "numbers" in inputs:
                inputs["numbers"][0, 0] = math.inf
                self.assertEqual(list(session.run(["label"], inputs)[0][:2]), ["", expected[1][0]])

    def test_several_labels_in_c_and_onnx(self) -> None:
        model, wrapper = self.folder / "model.json", self.file("wrapper.c", C_WRAPPER_OF_LABELS)
        settings = [(4, "--threshold 0.3", "--proba"), (1, "", "--proba"), (2, "--loss squared-hinge", "--scores")]
        for labels, options, kind in settings:
            rows = [(row, "|".join(CLASSES[i % 4 : labels][:2])) for i, (row, _) in enumerate(raw_rows(200, 4, 0, 1))]
            train(data := self.table("train.csv", rows), "-o", model, "--multi-label", "|", *options.split())
            expected = predict(model, data, kind)
            self.assertGreater(len({label for label, _ in expected}), labels)

            def listed(flags: Iterable[object]) -> str:
                return "|".join(name for name, flag in zip(CLASSES, flags, strict=False) if flag)

            self.export(model, "c", "exported.h")
            run("gcc", *C_FLAGS, wrapper, "-o", built := self.folder / f"{labels}.so", "-lm")
            library, got = ctypes.CDLL(str(built)), []
            for row, _ in rows:
                flags, values = (ctypes.c_ubyte * labels)(), (ctypes.c_double * labels)()
                self.assertEqual(library.predict(*c_inputs(row), flags, values), sum(flags))
                self.assertEqual(library.predict(*c_inputs(row), None, None), sum(flags))
                got.append((listed(flags), list(values)))
            self.assert_alike(got, expected, 1e-6)

            session, inputs = self.onnx_session(model, [row for row, _ in rows])
            self.assertEqual(session.get_outputs()[0].name, "labels")
            self.assert_alike([(listed(f), v) for f, v in zip(*session.run(None, inputs), strict=True)], expected, 1e-5)
            inputs["numbers"][0, 0] = math.inf
            self.assertFalse(session.run(["labels"], inputs)[0][0].any())

    def liblinear_predict(self, model: Path, data: Path) -> list[Prediction]:
        run("liblinear-predict", "-b", "1", data, model, self.folder / "answers")
        head, *rows = [line.split() for line in (self.folder / "answers").read_text().splitlines()]
        order = np.argsort([int(label) for label in head[1:]])
        return [(row[0], [float(row[1 + k]) for k in order]) for row in rows]

    def test_our_models_run_in_liblinear(self) -> None:
        model = self.folder / "model.json"
        for labels, options in [([1, -1], ""), ([2, 10], "--model ovr"), ([7, -2, 4], "--model ovr --no-intercept")]:
            data = self.file("data.svm", libsvm_lines(300, labels))
            train(data, "-o", model, *options.split())
            self.assert_alike(
                self.liblinear_predict(self.export(model, "liblinear", "m"), data), predict(model, data), 1e-5
            )

    def test_a_model_of_a_table_runs_in_liblinear(self) -> None:
        lines = libsvm_lines(300, [0, 1, 2], features=8)
        cells = [[entry.split(":")[-1] for entry in line.split()] for line in lines]
        table = write_csv(self.folder / "data.csv", [["label", *"abcdefgh"], *cells])
        train(table, "-o", model := self.folder / "model.json", "--model", "ovr")
        got = self.liblinear_predict(self.export(model, "liblinear", "m"), self.file("data.svm", lines))
        self.assert_alike(got, predict(model, table), 1e-5)

    def test_liblinear_models_load(self) -> None:
        model = self.folder / "model"
        for labels in ([1, -1], [-1, 1], [0, 5], [5, 0], [7, -2, 4, 0]):
            data = self.file("data.svm", libsvm_lines(300, labels))
            for options in ("-s 0", "-s 6 -B 1", "-s 7 -B 2.5", "-s 0 -B 0"):
                run("liblinear-train", *options.split(), data, model)
                self.assert_alike(predict(model, data), self.liblinear_predict(model, data), 1e-5)
        run("liblinear-train", "-s", "11", data, model)
        self.assertIn("-s 0 to -s 7", run(HYPERPLANE, "predict", model, data, status=1).stderr)

    def assert_same_labels(self, ours: Path, theirs: Path, data: Path) -> None:
        run("liblinear-predict", data, theirs, answers := self.folder / "answers")
        self.assertEqual(run(HYPERPLANE, "predict", ours, data).stdout.split()[1:], answers.read_text().split())

    def test_models_of_every_liblinear_classifier_load_and_go_back(self) -> None:
        model = self.folder / "model"
        for labels in ([1, -1], [0, 5], [7, -2, 4, 0]):
            data = self.file("data.svm", libsvm_lines(200, labels))
            # Rows with unseen indices, and with none, whose scores tie.
            new = self.file("new.svm", [*libsvm_lines(200, labels, seed=1, features=33), "1\n"])
            for solver, bias in itertools.product(range(8), ("-1", "2")):
                with self.subTest(labels=labels, solver=solver, bias=bias):
                    run("liblinear-train", "-s", solver, "-B", bias, data, model)
                    self.assert_same_labels(model, model, new)
                    self.assert_same_labels(model, self.export(model, "liblinear", "again"), new)

    def test_a_refusal_writes_nothing(self) -> None:
        model, output = self.folder / "model.json", self.folder / "output"
        train(self.table("train.csv", raw_rows(100, 3, 0, 1)), "-o", model, "--text", "way")
        for kind, words in [("c", "free text"), ("onnx", "free text"), ("liblinear", "--model ovr")]:
            self.assertIn(words, run(HYPERPLANE, "export", model, "--format", kind, "-o", output, status=1).stderr)
        run(HYPERPLANE, "export", model, "--format", "c", "-o", model, status=2)
        self.assertFalse(output.exists())


if __name__ == "__main__":
    unittest.main()
