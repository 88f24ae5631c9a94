"""The estimator for rows."""

from collections.abc import Mapping
from functools import partial
from typing import Any, Self

import numpy as np
from sklearn.utils.validation import check_is_fitted

from manyview.errors import InputError, listing
from manyview.estimator.base import Classifier
from manyview.nn import DualHGNNSettings, RSEASettings
from manyview.nodes.auto import fit_auto
from manyview.nodes.dualhgnn import fit_dualhgnn
from manyview.nodes.encoding import RowEncoder, Rows, count_rows
from manyview.nodes.explanation import Explanation, explain, walk_over
from manyview.nodes.links import Links
from manyview.nodes.plain import plain_rows
from manyview.nodes.rsea import RSEA_DEFAULTS, fit_rsea


class NodeClassifier(Classifier[Rows]):
    """Label the rows of a table from a few labels, and then new rows.

    Parameters
    ----------
    method : "auto", or a paper's own model: "dualhgnn" or "rsea".
    views : dict of a name and its columns (names, positions or a slice), for a single X.
    unlabelled : the value, or list of values, that means no label, besides None, NaN and "".
        "auto" is -1, unless the labels are exactly -1 and +1.
    class_weight : None, "balanced", or a dict of a class and its weight.
    effort : "full", or "quick" for the default method's cheapest sources alone.
    settings : a `DualHGNNSettings` or `RSEASettings` from `manyview.nn`, for a paper's method.
    estimate : refit a paper's method in five folds, to give `estimate_`.
    permutations : refits on shuffled labels, which give `estimate_.p_value`.
    max_epochs : the most epochs that a network trains for.
    device : "auto", "cpu" or "cuda".
    random_state : with an integer, a fit on the CPU repeats exactly.

    Attributes
    ----------
    transduction_ : a label for every row given to fit; a given label is kept.
    label_distributions_, embedding_, opinions_ : the answers for those rows.
    hypergraph_ : the learned incidence, rows by hyperedges.
    estimate_ : out-of-fold scores; `held_out_` is the same for all labels, audit set or not.
    suspects_ : the labelled rows, the most doubtful label first.
    audit_ : near-copies among the labelled rows, and columns that give the label away.

    >>> X = [[0.0, 0.1], [0.1, 0.0], [0.2, 0.1], [5.0, 5.1], [5.1, 5.0], [5.2, 5.1]]
    >>> model = NodeClassifier(random_state=0).fit(X, ["cat", None, None, "dog", None, None])
    >>> model.transduction_.tolist()
    ['cat', 'cat', 'cat', 'dog', 'dog', 'dog']
    """

    _methods = ("auto", "dualhgnn", "rsea")

    def __init__(
        self,
        method: str = "auto",
        *,
        views: Mapping[Any, Any] | None = None,
        unlabelled: Any = "auto",
        class_weight: Any = None,
        effort: str = "full",
        settings: DualHGNNSettings | RSEASettings | None = None,
        estimate: bool = False,
        permutations: int = 0,
        max_epochs: int | None = None,
        device: str = "auto",
        random_state: Any = None,
    ) -> None:
        self.method = method
        self.views = views
        self.unlabelled = unlabelled
        self.class_weight = class_weight
        self.effort = effort
        self.settings = settings
        self.estimate = estimate
        self.permutations = permutations
        self.max_epochs = max_epochs
        self.device = device
        self.random_state = random_state

    def fit(
        self,
        X: Any,
        y: Any,
        groups: Any = None,
        hyperedges: Any = None,
        graphs: Mapping[Any, Any] | None = None,
        validation: Any = None,
        audit_set: Any = None,
    ) -> Self:
        """Learn from all rows of X, labelled or not.

        X is an array, a sparse matrix, a pandas or Polars frame, or a dict of these, one a view.
        Rows that share a value of `groups` stay in one fold. `hyperedges` (sparse, rows by
        hyperedges, or lists of rows) and `graphs` (a dict of adjacencies) link the rows of X.
        `validation` marks labelled rows that serve for early stopping alone. `audit_set` marks
        labelled rows that were drawn at random: `estimate_` then scores those alone.
        """
        encoder, rows = RowEncoder.fit(X, self.views)
        classes, task = self._task(y, count_rows(rows), groups, validation)
        links = Links.read(count_rows(rows), hyperedges, graphs)
        if shared := rows.keys() & links.names:
            raise InputError(
                f"Links and a view of X are both called {listing(shared)}. Rename one."
            )
        if self.method == "auto":
            method = partial(fit_auto, rows, links, self.effort == "quick")
        elif self.method == "rsea":
            method = partial(fit_rsea, rows, links, self._settings(RSEA_DEFAULTS))
        else:
            method = partial(fit_dualhgnn, rows, links, self._settings(DualHGNNSettings()))
        plain, views = (
            plain_rows(rows, encoder, task.surveyed),
            [*encoder.views, *map(str, graphs or ())],
        )
        self._learn(method, classes, task, plain, views, audit_set)
        self.encoder_ = encoder
        self.n_features_in_ = sum(layout.width for layout in encoder.layouts.values())
        if None in encoder.layouts and (names := encoder.layouts[None].names) is not None:
            self.feature_names_in_ = np.array(names, object)
        return self

    def explain(self, rows: Any) -> list[Explanation]:
        """For these rows of those given to fit: the labelled rows and views behind each answer."""
        check_is_fitted(self)
        walk, chosen = walk_over(self.hypergraph_), np.arange(len(self.labels_))[rows]
        answers = np.searchsorted(self.classes_, self.transduction_)
        return [
            explain(row, int(answers[row]), self.labels_, walk, self.opinions_)
            for row in np.atleast_1d(chosen)
        ]

    def _read(self, X: Any) -> Rows:
        return self.encoder_.encode(X)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = tags.input_tags.allow_nan = True
        tags.transformer_tags.preserves_dtype = ["float32"]
        return tags
