"""The estimators beside scikit-learn's own, and within its tools."""

import pickle
import re
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.special import logsumexp
from sklearn import linear_model, svm
from sklearn.base import clone
from sklearn.exceptions import ConvergenceWarning
from sklearn.model_selection import GridSearchCV, GroupKFold, KFold
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import check_dataframe_column_names_consistency, check_estimator

import hyperplane
from hyperplane import LinearSVC, LogisticRegression, LogisticRegressionCV
from samples import overlapping

ROOT = Path(__file__).resolve().parents[2]
ESTIMATORS = [LogisticRegression, LogisticRegressionCV, LinearSVC]
PEER_CV = {"solver": "newton-cholesky", "tol": 1e-12}

pytestmark = pytest.mark.filterwarnings("ignore::FutureWarning:sklearn")


@pytest.mark.parametrize("kind", ESTIMATORS)
def test_every_check_of_scikit_learn_passes(kind: Any) -> None:
    results = check_estimator(kind(), on_fail=None)
    assert len(results) > 60
    assert [(each["check_name"], each["exception"]) for each in results if each["status"] != "passed"] == []
    check_dataframe_column_names_consistency(kind.__name__, kind())


@pytest.mark.parametrize("kind", ESTIMATORS)
def test_every_parameter_and_attribute_of_scikit_learn_is_there(kind: Any) -> None:
    peer = getattr(svm if kind is LinearSVC else linear_model, kind.__name__)().fit(*overlapping())
    ours = kind().fit(*overlapping())
    assert set(peer.get_params()) <= set(ours.get_params())
    for name in (name for name in vars(peer) if name.endswith("_")):
        assert np.shape(getattr(ours, name)) == np.shape(getattr(peer, name)), name


@pytest.mark.parametrize("classes", [2, 4])
@pytest.mark.parametrize(
    "settings",
    [
        {},
        {"C": 0.05, "fit_intercept": False},
        {"C": np.inf},
        {"penalty": None},
        {"class_weight": "balanced"},
        {"class_weight": {0: 3, 1: 0.5}},
        {"C": 0.2, "l1_ratio": 1},
        {"C": 0.2, "l1_ratio": 0.3},
        {"C": 0.2, "penalty": "elasticnet", "l1_ratio": 0.7},
    ],
    ids=str,
)
def test_logistic_regression_is_scikit_learns_run_to_the_end(classes: int, settings: dict[str, Any]) -> None:
    x, y = overlapping(classes=classes)
    weights = np.random.default_rng(1).uniform(0.5, 1.5, len(y))
    solver = "saga" if "l1_ratio" in settings else "newton-cg"
    peer = linear_model.LogisticRegression(solver=solver, tol=1e-10, max_iter=100_000, random_state=0, **settings)
    ours = LogisticRegression(**settings).fit(x, y, weights)
    assert_allclose(ours.predict_proba(x), peer.fit(x, y, weights).predict_proba(x), atol=1e-6)
    assert_array_equal(ours.predict(x), peer.predict(x))


@pytest.mark.parametrize("classes", [2, 3])
@pytest.mark.parametrize("settings", [{}, {"loss": "hinge"}, {"penalty": "l1", "C": 0.05}], ids=str)
def test_without_an_intercept_the_svm_is_scikit_learns(classes: int, settings: dict[str, Any]) -> None:
    x, y = overlapping(classes=classes)
    peer = svm.LinearSVC(fit_intercept=False, tol=1e-9, max_iter=10**6, random_state=0, **settings).fit(x, y)
    ours = LinearSVC(fit_intercept=False, tol=1e-10, **settings).fit(x, y)
    assert_allclose(ours.coef_, peer.coef_, atol=2e-4)
    assert not hasattr(ours, "predict_proba")


def test_the_svms_intercept_is_not_penalised() -> None:
    x, y = overlapping(classes=2)
    assert_allclose(LinearSVC().fit(x + 100, y).coef_, LinearSVC().fit(x, y).coef_, atol=1e-7)


@pytest.mark.parametrize("classes", [2, 3])
@pytest.mark.parametrize(
    "settings",
    [
        {},
        {"scoring": "neg_log_loss", "class_weight": "balanced", "use_legacy_attributes": False},
        {"Cs": [3, 0.01, 0.3], "refit": False, "fit_intercept": False, "l1_ratios": [0], "cv": KFold(3)},
        {"Cs": [0.4, 2], "l1_ratios": [0, 0.5, 1], "scoring": "neg_log_loss", "solver": "saga", "max_iter": 10**5},
    ],
    ids=str,
)
def test_cross_validation_is_scikit_learns(classes: int, settings: dict[str, Any]) -> None:
    x, y = overlapping(classes=classes)
    settings = {"Cs": 4, "solver": "newton-cholesky", "tol": 1e-10, "random_state": 0, **settings}
    weights = np.random.default_rng(1).uniform(0.5, 1.5, len(y))
    peer = linear_model.LogisticRegressionCV(**settings).fit(x, y, weights)
    ours = LogisticRegressionCV(**settings).fit(x, y, weights)
    for name in ("Cs_", "C_", "scores_", "coefs_paths_", "coef_", "intercept_"):
        own, other = getattr(ours, name), getattr(peer, name)
        if isinstance(other, dict):
            assert list(own) == list(other)
            own, other = list(own.values()), list(other.values())
        assert_allclose(own, other, atol=1e-5, strict=True, err_msg=name)
    assert ours.n_iter_.shape == peer.n_iter_.shape
    assert ours.score(x, y) == pytest.approx(peer.score(x, y), abs=1e-6)


def test_cross_validation_takes_groups_and_a_class_that_a_fold_lacks() -> None:
    x, y = overlapping()
    y[0] = 3
    groups = np.arange(len(y)) % 4
    model = LogisticRegressionCV(Cs=[1], cv=GroupKFold(4), scoring="neg_log_loss", use_legacy_attributes=False)
    model.fit(x, y, groups=groups)
    for path, (train, _) in zip(model.coefs_paths_, GroupKFold(4).split(x, y, groups), strict=True):
        alone = LogisticRegression().fit(x[train], y[train])
        assert_allclose(path[0, 0, alone.classes_, :-1], alone.coef_, atol=1e-7)
    assert np.isfinite(model.scores_).all() and list(model.classes_) == [0, 1, 2, 3]


@pytest.mark.parametrize("l1_ratio", [0, 1])
def test_the_librarys_search_finds_a_c_far_off_the_grid(l1_ratio: int) -> None:
    x, y = overlapping(300)
    model = LogisticRegressionCV(Cs="auto", l1_ratios=[l1_ratio], use_legacy_attributes=False).fit(1e-6 * x, y)
    assert 1e4 < model.C_ == model.Cs_[model.scores_.argmax()]
    assert model.score(1e-6 * x, y) == pytest.approx(LogisticRegression().fit(x, y).score(x, y), abs=0.02)
    assert_array_equal(model.coef_, LogisticRegression(C=model.C_, l1_ratio=l1_ratio).fit(1e-6 * x, y).coef_)


def test_the_librarys_search_keeps_groups_together() -> None:
    rng = np.random.default_rng(0)
    x, y = rng.standard_normal((40, 60)).repeat(5, 0), (np.arange(40) % 2).repeat(5)  # nothing to learn but by heart
    model = LogisticRegressionCV(Cs="auto")
    assert model.fit(x, y).scores_[1].max() > -0.1
    assert model.fit(x, y, groups=np.arange(40).astype(str).repeat(5)).scores_[1].max() < -0.5


@pytest.mark.parametrize("kind", [LogisticRegression, LinearSVC])
@pytest.mark.parametrize("seed", range(10))
def test_on_small_data_a_weight_is_a_repeated_row_to_eight_digits(kind: Any, seed: int) -> None:
    rng = np.random.default_rng(seed)
    x, y = overlapping(15 + 3 * seed, int(rng.integers(2, 50)), 2 + seed % 2, seed)
    repeats = rng.integers(0, 4, len(y))
    weighted, repeated = kind().fit(x, y, repeats), kind().fit(x.repeat(repeats, 0), y.repeat(repeats))
    assert_allclose(weighted.decision_function(x), repeated.decision_function(x), atol=1e-8, rtol=0)
    assert weighted.gap_ < 1e-11


@pytest.mark.parametrize("tol", [1e-2, 1e-6, 1e-9])
def test_the_gap_bounds_the_excess_over_the_optimum(tol: float) -> None:
    x, y = overlapping(1500, 8)

    def objective(model: Any) -> float:
        scores = x @ model.coef_.T + model.intercept_
        return (logsumexp(scores, axis=1) - scores[np.arange(len(y)), y]).sum() + (model.coef_**2).sum() / 2

    model = LogisticRegression(tol=tol).fit(x, y)
    assert model.gap_ is not None
    assert objective(model) / objective(linear_model.LogisticRegression(**PEER_CV).fit(x, y)) - 1 <= model.gap_ <= tol


def test_a_fit_that_falls_short_warns() -> None:
    x, y = np.arange(20.0)[:, None], np.arange(20) > 9
    with pytest.warns(ConvergenceWarning, match="separable.*finite C"):
        assert LogisticRegression(C=np.inf).fit(x, y).gap_ is None
    with pytest.warns(ConvergenceWarning, match="a fold's fit"):
        LogisticRegressionCV(Cs=[1, np.inf]).fit(x, y)


@pytest.mark.parametrize(
    ("estimator", "name"),
    [
        (LinearSVC(multi_class="crammer_singer"), "multi_class"),  # type: ignore[arg-type]
        (LinearSVC(intercept_scaling=10), "intercept_scaling"),
        (LinearSVC(loss="log"), "loss"),  # type: ignore[arg-type]
        (LinearSVC(loss="hinge", penalty="l1"), "penalty"),
        (LogisticRegression(solver="liblinear", intercept_scaling=10), "intercept_scaling"),
        (LogisticRegression(penalty="l2", l1_ratio=0.5), "l1_ratio"),
        (LogisticRegression(penalty="elasticnet", l1_ratio=None), "l1_ratio"),
        (LogisticRegression(penalty=None, C=3), "C"),
        (LogisticRegression(C=0), "C"),
        (LogisticRegression(C=np.nan), "C"),
        (LogisticRegression(tol=-1), "tol"),
        (LogisticRegression(n_jobs=0), "n_jobs"),
        (LogisticRegression(class_weight={"0": 2}), "class_weight"),
        (LogisticRegression(class_weight={0: -1}), "class_weight"),
        (LogisticRegressionCV(Cs=[1, -1]), "Cs"),
        (LogisticRegressionCV(Cs="auto", scoring="f1"), "scoring"),
        (LogisticRegressionCV(Cs="auto", cv=KFold()), "cv"),
        (LogisticRegressionCV(l1_ratios=[2]), "l1_ratios"),
    ],
    ids=str,
)
def test_a_parameter_that_cannot_be_honoured_is_an_error(estimator: Any, name: str) -> None:
    with pytest.raises(ValueError, match=f"^(one of )?{name} "):
        estimator.fit(*overlapping())


def test_solver_settings_and_threads_change_no_bit() -> None:
    x, y = overlapping(3000, 20)
    other = LogisticRegression(solver="saga", dual=True, max_iter=1, warm_start=True, random_state=3, n_jobs=1)
    assert_array_equal(other.fit(x, y).coef_, LogisticRegression(n_jobs=3).fit(x, y).coef_)


@pytest.mark.parametrize("kind", ESTIMATORS)
def test_a_search_over_a_pipeline_of_named_columns_and_classes(kind: Any) -> None:
    x, y = overlapping()
    frame, names = pd.DataFrame(x).add_prefix("x"), pd.Series(np.array(["ant", "bee", "émeu"])[y])
    pipeline = make_pipeline(StandardScaler(), kind()).set_output(transform="pandas")
    search = GridSearchCV(pipeline, {f"{kind.__name__.lower()}__fit_intercept": [True, False]}, cv=2).fit(frame, names)
    assert search.best_score_ > 0.5
    assert list(search.best_estimator_[-1].feature_names_in_) == list(frame.columns)
    for copy in (pickle.loads(pickle.dumps(search)), clone(search.best_estimator_).fit(frame, names)):
        assert_array_equal(copy.predict(frame), search.predict(frame))


def test_predictions_follow_edited_weights() -> None:
    x, y = overlapping()
    model = LogisticRegression().fit(x, y)
    model.coef_[:, 0] = 0
    assert_allclose(model.decision_function(x), x @ model.coef_.T + model.intercept_, atol=1e-12)


def test_the_version_is_the_librarys() -> None:
    assert f"project(hyperplane VERSION {hyperplane.__version__} " in (ROOT / "CMakeLists.txt").read_text()


def test_the_manuals_examples_run(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    (tmp_path / "data").symlink_to(ROOT / "data")
    monkeypatch.chdir(tmp_path)
    blocks = re.findall(r"```python\n(.*?)```", (ROOT / "docs/python.md").read_text(), re.DOTALL)
    assert blocks
    exec("".join(blocks), {})
