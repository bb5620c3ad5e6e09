"""Logistic regression with its penalty chosen by cross-validation."""

from collections.abc import Callable, Sequence
from numbers import Integral
from typing import Any, Literal, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.metrics import get_scorer, log_loss, make_scorer
from sklearn.model_selection import check_cv

from ._estimators import LogisticClassifier, LogisticRegression, l1_ratios_under
from ._fitting import Fit, Problem, require, require_among, warn_of_shortfall
from ._inputs import Array, ClassWeight, Matrix

# The intercept of a class that a fold's training rows lack. Its probability is then lost in rounding.
ABSENT = np.log(np.finfo(np.float64).eps)


class LogisticRegressionCV(LogisticClassifier):
    """`LogisticRegression` with the best of `Cs` and `l1_ratios` by `scoring` over the folds of `cv`.

    The parameters and the attributes are those of scikit-learn 1.9, and `tol`, `gap_` and `n_jobs` are as in
    `LogisticRegression`. `solver`, `dual`, `max_iter`, `random_state` and `verbose` have no effect.

    `Cs="auto"` is the library's own search for the least held-out log-loss. It finds the scale of C by itself, and is
    several times faster than a grid.
    """

    Cs_: Array
    l1_ratios_: Array
    n_iter_: Array
    # Their types depend on `use_legacy_attributes`.
    C_: Any
    l1_ratio_: Any
    scores_: Any
    coefs_paths_: Any

    def __init__(
        self,
        *,
        Cs: ArrayLike = 10,
        l1_ratios: Sequence[float] | Array | None = None,
        fit_intercept: bool = True,
        cv: Any = None,
        dual: bool = False,
        penalty: Literal["l1", "l2", "elasticnet", "deprecated"] = "deprecated",
        scoring: str | Callable[..., float] | None = None,
        solver: str = "lbfgs",
        tol: float = 1e-6,
        max_iter: int = 100,
        class_weight: ClassWeight = None,
        n_jobs: int | None = None,
        verbose: int = 0,
        refit: bool = True,
        intercept_scaling: float = 1.0,
        random_state: object = None,
        use_legacy_attributes: bool = True,
    ) -> None:
        self.Cs = Cs
        self.l1_ratios = l1_ratios
        self.fit_intercept = fit_intercept
        self.cv = cv
        self.dual = dual
        self.penalty = penalty
        self.scoring = scoring
        self.solver = solver
        self.tol = tol
        self.max_iter = max_iter
        self.class_weight = class_weight
        self.n_jobs = n_jobs
        self.verbose = verbose
        self.refit = refit
        self.intercept_scaling = intercept_scaling
        self.random_state = random_state
        self.use_legacy_attributes = use_legacy_attributes

    def fit(
        self, X: Matrix, y: ArrayLike, sample_weight: ArrayLike | None = None, *, groups: ArrayLike | None = None
    ) -> Self:
        """Scores every penalty in every fold, and fits all rows with the best. `groups` goes to the splitter."""
        self._check_solver()
        require_among("refit", self.refit, True, False)
        require_among("use_legacy_attributes", self.use_legacy_attributes, True, False)
        require_among("penalty", self.penalty, "l1", "l2", "elasticnet", "deprecated")
        given: Any = [None] if self.l1_ratios is None else self.l1_ratios
        require("l1_ratios", given, np.ndim(given) == 1 and len(given) > 0, "a list of numbers")
        ratios = l1_ratios_under(self.penalty, "one of l1_ratios", list(given))
        x, problem = self._problem(X, y, sample_weight)
        if isinstance(self.Cs, str):
            fits = self._search(problem, ratios, groups)
        else:
            fits = self._try_grid(problem, x, ratios, groups)
        self._take(problem.targets.classes, fits[-1])
        self.l1_ratios_ = np.array(ratios)
        if self.use_legacy_attributes:
            self._reshape_to_legacy()
        warn_of_shortfall(self, fits[:-1], "a fold's fit")
        warn_of_shortfall(self, fits[-1:])
        return self

    def score(self, X: Matrix, y: ArrayLike, sample_weight: ArrayLike | None = None) -> float:
        """By `scoring`, which is the accuracy by default."""
        return scored(self._scorer(self.classes_), self, X, y, sample_weight)

    def _search(self, problem: Problem, ratios: list[float], groups: ArrayLike | None) -> list[Fit]:
        """Leaves the choice to the library, which keeps no fold's own results. Returns the final fit."""
        require("Cs", self.Cs, self.Cs == "auto", "a count, a list of numbers or 'auto'")
        for name, holds, rule in [
            ("cv", self.cv is None or isinstance(self.cv, Integral), "a count of folds"),
            ("scoring", self.scoring in (None, "neg_log_loss"), "None or 'neg_log_loss'"),
            ("l1_ratios", ratios in ([0], [1]), "[0] or [1]"),
            ("refit", self.refit, "True"),
        ]:
            require(name, getattr(self, name), holds, f"{rule} beside Cs='auto'")
        numbers = np.unique([] if groups is None else groups, return_inverse=True)[1].astype(np.int32)
        self.C_, self.Cs_, losses = problem.search(ratios[0], 5 if self.cv is None else int(self.cv), numbers)
        fit = problem.fit(self.C_, ratios[0])
        self.l1_ratio_, self.scores_, self.coefs_paths_ = ratios[0], -losses[None, None], None
        self.n_iter_ = np.full((1, 1, 1), fit.passes)
        return [fit]

    def _try_grid(self, problem: Problem, x: Matrix, ratios: list[float], groups: ArrayLike | None) -> list[Fit]:
        """Returns the folds' fits, and then the final one."""
        cs = np.logspace(-4, 4, max(0, int(self.Cs))) if isinstance(self.Cs, Integral) else np.array(self.Cs, float)
        require("Cs", self.Cs, cs.ndim == 1 and cs.size > 0 and all(cs > 0), "a count, or a list of numbers above 0")
        labels = problem.targets.labels
        # Stratified folds need one class with a row for each.
        cv = min(5, np.unique(labels, return_counts=True)[1].max()) if self.cv is None else self.cv
        folds = check_cv(cv, labels, classifier=True).split(x, labels, groups)
        results = [self._validate_fold(problem, x, train, test, cs, ratios) for train, test in folds]
        require("cv", self.cv, bool(results), "a splitter with at least one fold")

        fits, shape = [fit for own_fits, _ in results for fit in own_fits], (len(results), len(ratios), len(cs))
        scores = np.reshape([own_scores for _, own_scores in results], shape)
        paths = np.array([np.column_stack([fit.weights, fit.intercepts]) for fit in fits])
        paths = paths.reshape(*shape, *paths.shape[1:])
        if self.refit:
            [ratio], [c] = best_places(scores.sum(axis=0, keepdims=True))
            final = problem.fit(float(cs[c]), ratios[ratio])
        else:
            ratio, c = best_places(scores)
            mean = paths[np.arange(len(results)), ratio, c].mean(axis=0)
            final = Fit(mean[:, :-1], mean[:, -1] * self.fit_intercept, fits[0].codes, None, 0, "")
        self.Cs_, self.C_, self.l1_ratio_ = cs, float(np.mean(cs[c])), float(np.mean(np.take(ratios, ratio)))
        self.scores_, self.n_iter_ = scores, np.reshape([fit.passes for fit in fits], shape)
        self.coefs_paths_ = paths if self.fit_intercept else paths[..., :-1]
        return [*fits, final]

    def _scorer(self, classes: Array) -> Callable[..., float]:
        if self.scoring == "neg_log_loss":  # the held-out rows may lack a class
            return make_scorer(log_loss, greater_is_better=False, response_method="predict_proba", labels=classes)
        return get_scorer(self.scoring or "accuracy")

    def _validate_fold(
        self, problem: Problem, x: Matrix, train: Array, test: Array, cs: Array, ratios: list[float]
    ) -> tuple[list[Fit], list[float]]:
        """A fit and its score for each ratio and C. The training rows are picked by weight, so they are not copied."""
        targets, rows = problem.targets, x.shape[0]
        weights = np.bincount(np.arange(rows)[train], minlength=rows) * (
            1.0 if targets.weights is None else targets.weights
        )
        fits = [fit for ratio in ratios for fit in problem.path(cs, ratio, weights)]
        fits = [with_all_classes(fit, len(targets.classes)) for fit in fits]

        test = np.arange(rows)[test]
        if targets.weights is not None:
            test = test[targets.weights[test] > 0]
        held_out = (
            x[test],
            targets.labels[test],
            None if targets.sample_weights is None else targets.sample_weights[test],
        )
        model, scorer, scores = LogisticRegression(n_jobs=self.n_jobs), self._scorer(targets.classes), []
        model.n_features_in_ = x.shape[1]
        for fit in fits:
            model._take(targets.classes, fit)
            scores.append(scored(scorer, model, *held_out))
        return fits, scores

    def _reshape_to_legacy(self) -> None:
        """An entry for each hyperplane's class, and the axis of the ratios behind that of the Cs, or left out."""

        def reordered(values: Array) -> Array:
            return values[:, 0] if self.l1_ratios is None else values.swapaxes(1, 2)

        classes = self.classes_[-len(self.coef_) :]
        self.C_, self.l1_ratio_ = np.full(len(classes), self.C_), np.full(len(classes), self.l1_ratio_)
        self.scores_ = {label: reordered(self.scores_) for label in classes}
        if self.coefs_paths_ is not None:
            self.coefs_paths_ = {label: reordered(self.coefs_paths_[..., k, :]) for k, label in enumerate(classes)}
        self.n_iter_ = reordered(self.n_iter_)[None]


def scored(scorer: Callable[..., float], model: object, x: Matrix, y: ArrayLike, weights: ArrayLike | None) -> float:
    return float(scorer(model, x, y) if weights is None else scorer(model, x, y, sample_weight=weights))


def best_places(scores: Array) -> tuple[Any, Any]:
    """The places of the ratio and of the C that score best, for each fold. Of equals, the first C wins."""
    by_c = np.nan_to_num(scores, nan=-np.inf).swapaxes(1, 2)
    if np.isnan(scores).all(axis=(1, 2)).any():
        raise ValueError("every penalty has a score of NaN; choose a scoring that is defined in every fold")
    c, ratio = np.unravel_index(by_c.reshape(len(scores), -1).argmax(axis=1), by_c.shape[1:])
    return ratio, c


def with_all_classes(fit: Fit, classes: int) -> Fit:
    if len(fit.codes) == classes:
        return fit
    weights = np.zeros((classes, fit.weights.shape[1]), fit.weights.dtype)
    intercepts = np.full(classes, ABSENT, fit.weights.dtype)
    weights[fit.codes], intercepts[fit.codes] = fit.weights, fit.intercepts
    return fit._replace(weights=weights, intercepts=intercepts)
