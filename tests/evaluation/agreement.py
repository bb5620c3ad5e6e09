"""Writes real data sets, and what scikit-learn and statsmodels make of them, for agreement_test.cpp.

Usage: agreement.py FILE. Each entry of FILE is a name, a shape and the numbers row by row.
"""

import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import statsmodels.api as sm
from sklearn import datasets, metrics
from sklearn.calibration import calibration_curve
from sklearn.linear_model import LogisticRegression
from statsmodels.stats.proportion import proportion_confint

Entries = Iterator[tuple[str, Any]]


def scored(data: Any, columns: list[int]) -> Entries:
    """A model of a few columns makes errors, and whole-number columns give it tied scores."""
    x, y = data.data[:, columns], data.target
    model = LogisticRegression(max_iter=10_000).fit(x, y)
    p, predicted = model.predict_proba(x), model.predict(x)
    weights = np.random.default_rng(0).uniform(0.1, 3, len(y))
    weighted = {"sample_weight": weights}
    yield from {"truth": y, "predicted": predicted, "probabilities": p, "weights": weights}.items()

    briers = [metrics.brier_score_loss(y == k, p[:, k], **weighted) for k in model.classes_]
    yield "accuracy", metrics.accuracy_score(y, predicted, **weighted)
    yield "interval", proportion_confint(np.sum(y == predicted), len(y), method="wilson")
    yield "balanced", metrics.balanced_accuracy_score(y, predicted, **weighted)
    yield "log_loss", metrics.log_loss(y, p, **weighted)
    yield "brier", sum(briers) if len(briers) > 2 else briers[1]
    yield "top_2", metrics.top_k_accuracy_score(y, p, k=2, **weighted) if len(briers) > 2 else 1
    yield "confusion", metrics.confusion_matrix(y, predicted, **weighted)
    by_class = np.transpose(metrics.precision_recall_fscore_support(y, predicted, **weighted)[:3])
    averages = [
        metrics.precision_recall_fscore_support(y, predicted, average=average, **weighted)[:3]
        for average in ("macro", "weighted", "micro")
    ]
    yield "precision_recall_f1", np.vstack([by_class, averages])

    positive = (y == 1, p[:, 1])
    yield "roc_auc", metrics.roc_auc_score(*positive, **weighted)
    yield "average_precision", metrics.average_precision_score(*positive, **weighted)
    yield "roc", np.transpose(metrics.roc_curve(*positive, drop_intermediate=False, **weighted)[:2])
    precision, recall, _ = metrics.precision_recall_curve(*positive, **weighted)
    yield "precision_recall", np.transpose([recall, precision])[::-1]
    yield "calibration", np.transpose(calibration_curve(*positive, n_bins=10))


def inferred(x: Any, y: Any) -> Entries:
    x, y = np.asarray(x, float), np.asarray(y, int)
    fit = sm.MNLogit(y, sm.add_constant(x)).fit(method="newton", tol=1e-10, maxiter=100, disp=False)
    columns = [values.T.ravel() for values in (fit.params, fit.bse, fit.tvalues, fit.pvalues)]
    yield from {"x": x, "y": y}.items()
    yield "table", np.column_stack([*columns, fit.conf_int().reshape(-1, 2)])
    yield "deviances_and_aic", [-2 * fit.llf, -2 * fit.llnull, fit.aic]


def clustered(x: Any, y: Any, groups: Any) -> Entries:
    """The peer gets the rows as often as their weights say."""
    x, y, groups = np.asarray(x, float), np.asarray(y, int), np.asarray(groups, int)
    weights = np.random.default_rng(0).integers(0, 4, len(y))
    yield from {"x": x, "y": y, "groups": groups, "weights": weights}.items()
    model = sm.Logit if y.max() == 1 else sm.MNLogit
    for key, rows in (("errors", np.arange(len(y))), ("weighted_errors", np.repeat(np.arange(len(y)), weights))):
        fit = model(y[rows], sm.add_constant(x[rows])).fit(
            method="newton", tol=1e-10, disp=False, cov_type="cluster", cov_kwds={"groups": groups[rows]}
        )
        yield key, fit.bse.T.ravel()


def main() -> None:
    spector, fair, election = (getattr(sm.datasets, name).load_pandas() for name in ("spector", "fair", "anes96"))
    cancer = datasets.load_breast_cancer()
    sets = {
        "cancer": scored(cancer, [1, 4]),
        "wine": scored(datasets.load_wine(), [0, 1]),
        "digits": scored(datasets.load_digits(), [21, 26, 36, 42]),
        "spector": inferred(spector.exog, spector.endog),
        "fair": inferred(fair.exog, fair.endog > 0),
        "election": inferred(election.exog, election.endog),
        "tumours": inferred(cancer.data[:, :10], cancer.target),
        "fair_by_job": clustered(fair.exog, fair.endog > 0, 10 * fair.exog.occupation + fair.exog.occupation_husb),
        "election_by_age": clustered(election.exog, election.endog, election.exog.age),
    }
    with Path(sys.argv[1]).open("w") as file:
        for name, entries in sets.items():
            for key, values in entries:
                table = np.column_stack([np.atleast_1d(np.asarray(values, float))])
                print(f"{name}.{key}", *table.shape, *table.ravel().tolist(), file=file)


if __name__ == "__main__":
    main()
