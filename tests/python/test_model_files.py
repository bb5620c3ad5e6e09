"""Models from Python on the command line, and the command line's in Python."""

import json
import pickle
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pytest
import scipy.sparse as sp
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.datasets import load_svmlight_file

import hyperplane
from hyperplane import LinearSVC, LogisticRegression
from samples import overlapping
from tools import HYPERPLANE, libsvm_lines, predict, run, train


def assert_predicts_as_the_command_line(model: Any, given: Any, model_path: Path, data_path: Path) -> None:
    labels, probabilities = zip(*predict(model_path, data_path), strict=True)
    assert [str(label) for label in model.predict(given)] == list(labels)
    assert_allclose(model.predict_proba(given), probabilities, atol=1e-12, rtol=0)


def orders(rows: int = 300) -> Any:
    """A column of each kind, with gaps."""
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(
        {
            "price": np.where(rng.random(rows) < 0.1, np.nan, rng.lognormal(2, 1, rows).round(2)),
            "city": rng.choice(np.array(["Oslo", "Tromsø", "a, b", None]), rows),
            "size": rng.choice([36, 38, 40], rows),
            "gift": rng.random(rows) < 0.3,
            "day": pd.Timestamp("2024-01-01") + pd.to_timedelta(rng.integers(300, size=rows), "D"),
            "note": [" ".join(rng.choice(["too", "late", "good", "fit", "torn", "thanks"], 6)) for _ in range(rows)],
        }
    )
    risk = frame["note"].str.count("torn") + (frame["city"] == "Oslo") + rng.logistic(size=rows)
    return frame.assign(label=np.where(risk > 1, "returned", "kept"))


@pytest.mark.parametrize("named", [False, True])
@pytest.mark.parametrize("names", [[-1, 7], ["ant", "bee", "émeu"], [1, 2**40]], ids=str)
def test_the_command_line_reads_what_python_saves(tmp_path: Path, names: list[Any], named: bool) -> None:
    x, y = overlapping(classes=len(names))
    frame = pd.DataFrame(x, columns=["label", "b", "c", "d", "e", "f"])
    given, path, data = frame if named else x, tmp_path / "model.json", tmp_path / "rows.csv"
    estimator = LogisticRegression().fit(given, np.array(names)[y])
    estimator.save(path)
    (frame.iloc[:, ::-1] if named else frame).to_csv(data, index=False, header=named)
    for model in (estimator, hyperplane.load(path)):
        assert_predicts_as_the_command_line(model, given, path, data)
        assert list(model.classes_) == names
    assert json.loads(path.read_text())["model"]["labels"] == ([-1, 7] if -1 in names else list(range(len(names))))


def test_a_saved_svm_has_scores_and_no_probabilities(tmp_path: Path) -> None:
    x, y = overlapping()
    estimator = LinearSVC().fit(x, y)
    estimator.save(tmp_path / "model.json")
    np.save(tmp_path / "x.npy", x)
    model = hyperplane.load(tmp_path / "model.json")
    assert_array_equal(model.decision_function(tmp_path / "x.npy"), estimator.decision_function(x))
    lines = run(HYPERPLANE, "predict", tmp_path / "model.json", tmp_path / "x.npy").stdout.split()
    assert_array_equal(np.array(lines[1:], int), estimator.predict(x))
    with pytest.raises(ValueError, match="support vector machine"):
        model.predict_proba(x)


@pytest.mark.parametrize("options", ["--threshold 0.8", "--model ovr --calibrate", "--curves"])
@pytest.mark.parametrize("style", [{}, {"sep": ";", "decimal": ",", "date_format": "%d.%m.%Y"}], ids=["", "European"])
def test_python_encodes_as_the_command_line_does(tmp_path: Path, options: str, style: dict[str, str]) -> None:
    frame, path, data = orders(), tmp_path / "model.json", tmp_path / "orders.csv"
    frame.to_csv(data, index=False, **style)
    train(data, "-o", path, "--text", "note", "--categorical", "size", "--test-fraction", 0, *options.split())
    model = pickle.loads(pickle.dumps(hyperplane.load(path)))
    as_text = pd.read_csv(data, sep=style.get("sep", ","), dtype=str)
    reordered = frame.iloc[:, -2::-1].assign(spare=[[row] for row in frame.index])
    for given in (data, str(data), frame, reordered, frame.convert_dtypes(), frame.astype("category"), as_text):
        assert_predicts_as_the_command_line(model, given, path, data)


def test_new_rows_give_warnings_and_errors_that_name_the_column(tmp_path: Path) -> None:
    frame = orders()
    frame.to_csv(tmp_path / "orders.csv", index=False)
    train(tmp_path / "orders.csv", "-o", tmp_path / "model.json")
    model = hyperplane.load(tmp_path / "model.json")
    with pytest.warns(UserWarning, match="city.*Bergen"):
        model.predict(frame.assign(city="Bergen"))
    for price in ("dear", -np.inf):
        with pytest.raises(ValueError, match="price"):
            model.predict(frame.assign(price=price))
    with pytest.raises(ValueError, match="price"):
        model.predict(frame.drop(columns="price"))
    with pytest.raises(ValueError, match="'day' twice"):
        model.predict(frame.rename(columns={"gift": "day"}))
    with pytest.raises(ValueError, match="no rows"):
        model.predict(frame[:0])
    with pytest.raises(TypeError, match="sparse"):
        model.predict(sp.eye_array(6))


def test_a_multi_label_model_gives_a_column_for_each_label(tmp_path: Path) -> None:
    frame, path, data = orders(), tmp_path / "model.json", tmp_path / "orders.csv"
    frame["label"] += np.where(frame["gift"], "|wrapped", "")
    frame.to_csv(data, index=False)
    train(data, "-o", path, "--label", "label", "--multi-label", "|")
    model = hyperplane.load(path)
    labels, probabilities = zip(*predict(path, data), strict=True)
    assert ["|".join(model.classes_[row == 1]) for row in model.predict(frame)] == list(labels)
    assert_allclose(model.predict_proba(frame), probabilities, atol=1e-12, rtol=0)


def test_a_libsvm_model_takes_its_file_or_its_matrix(tmp_path: Path) -> None:
    path, data = tmp_path / "model.json", tmp_path / "rows.svm"
    data.write_text("".join(libsvm_lines(200, [-1, 4, 9])))
    train(data, "-o", path)
    for given in (data, load_svmlight_file(data)[0]):
        assert_predicts_as_the_command_line(hyperplane.load(path), given, path, data)


def test_files_that_cannot_be_used_give_pythons_usual_errors(tmp_path: Path) -> None:
    estimator = LogisticRegression().fit(*overlapping())
    with pytest.raises(OSError, match="absent"):
        estimator.save(tmp_path / "absent" / "model.json")
    estimator.save(tmp_path / "model.json")
    with pytest.raises(FileNotFoundError):
        hyperplane.load(tmp_path / "model.json").predict(tmp_path / "absent.csv")
    (tmp_path / "cut.json").write_bytes((tmp_path / "model.json").read_bytes()[:99])
    with pytest.raises(ValueError, match="cut.json.*cut short"):
        hyperplane.load(tmp_path / "cut.json")
