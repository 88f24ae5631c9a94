import html
import os
import re
import shutil
import subprocess
import sys

import matplotlib
import numpy as np
import pandas as pd
import pytest
from sklearn.exceptions import NotFittedError

from manyview import GraphClassifier, GraphSet, InputError, NodeClassifier, load
from manyview.estimator import reporting
from manyview.evidence import Estimate, Opinions
from manyview.evidence.audit import Audit
from manyview.report import Report, Result, render
from tests.samples import blobs, connectomes

MARKUP = "<script>document.title = 'ran'</script>"
CLASSES = np.array([MARKUP, "$x^$", "細胞 & {{ 7 * 7 }}"], object)
IDS = [f"<i>{i}</i>" for i in range(90)]


def words(report, part):
    """The text of the part of the page with this id, to the end of its section."""
    markup = re.search(rf'id="{part}">(.*?)</section>', report.html, re.DOTALL)[1]
    return " ".join(html.unescape(re.sub(r"<[^>]*>", " ", markup)).split())


@pytest.fixture(scope="module")
def model():
    """Every other row is labelled, and the first wrongly."""
    X, y = blobs((30, 30, 30))
    labels = np.where(np.arange(90) % 2, None, CLASSES[y])
    labels[0] = CLASSES[1]
    return NodeClassifier(random_state=0).fit({"<left>": X[:, :3], "right": X[:, 3:]}, labels)


@pytest.fixture(scope="module")
def report(model):
    return model.report(ids=IDS, title=MARKUP)


def test_it_leads_with_the_answer(model, report):
    answer, (low, high) = words(report, "answer"), model.estimate_.interval
    assert answer.startswith("The model is right on 97.8% of rows")
    assert f"between {low:.1%} and {high:.1%} (a 95% interval, from 45 labels)" in answer
    assert "clearly better than always answering the commonest class (35.6%)" in answer
    assert "not clearly different from logistic regression (97.8%)" in answer


def test_it_names_what_to_check_and_to_label(model, report):
    assert f"Confidence <i>0</i> $x^$ {MARKUP}" in words(report, "suspects")
    assert f"$x^$ {MARKUP} 1 of 16" in words(report, "confusion")
    listed = re.findall(r"<i>(\d+)</i>", words(report, "suggestions"))
    assert list(map(int, listed)) == model.suggest(10).tolist()
    assert f"<left> {model.opinions_.weight[:, 0].mean():.0%}" in words(report, "views")
    assert "random_state 0" in words(report, "repeat")


def test_it_shows_confounds_and_the_callers_caveats(model):
    rows = np.arange(90)
    confounds = {"<site>": rows // 30, "day": [f"d{i}" for i in np.minimum(rows // 2 % 15, 11)]}
    report = reporting.report(model, None, None, pd.DataFrame(confounds), ["No fair sample."])
    answer, table = words(report, "answer"), words(report, "confounds")
    assert "No fair sample." in answer
    assert "not clearly better than <site> alone (97.8%)" in answer
    assert "day" not in answer
    assert re.search(r"<site> alone 45 97.8% .* Within 0 15 93.3% .* Within 1 15 100.0%", table)
    assert re.search(r"day alone 45 (\S+ ){5}Within d11 12 .* And 2 smaller levels", table)


def test_the_users_text_stays_text(report):
    assert not re.search("<script|<left>|<i>0", report.html)
    assert all(name in words(report, "map") for name in CLASSES)


def test_a_loaded_model_gives_the_same_page_and_no_global_changes(model, report, tmp_path):
    model.save(tmp_path / "model")
    before = repr(matplotlib.rcParams.copy()), np.random.get_state()[1:3]  # noqa: NPY002
    assert load(tmp_path / "model").report(IDS, MARKUP) == report
    np.testing.assert_equal((repr(matplotlib.rcParams.copy()), np.random.get_state()[1:3]), before)  # noqa: NPY002


def test_a_notebook_gets_the_page_in_a_frame(report):
    frame = re.fullmatch(r'<iframe sandbox.*srcdoc="([^"<]*)".*></iframe>', report._repr_html_())
    assert html.unescape(frame[1]) == report.html
    assert repr(report) == "Report()"


def test_a_failed_save_keeps_the_earlier_file(tmp_path):
    Report("é").save(path := tmp_path / "report.html")
    with pytest.raises(TypeError):
        Report(None).save(path)
    assert path.read_bytes() == "é".encode()
    assert list(tmp_path.iterdir()) == [path]


def test_it_needs_a_fit_and_an_id_for_each_row(model):
    with pytest.raises(InputError, match="each of the 90 rows"):
        model.report(ids=["one"])
    with pytest.raises(NotFittedError):
        NodeClassifier().report()


@pytest.mark.parametrize("method", ["dualhgnn", "rsea"])
def test_without_an_estimate_it_says_so(method):
    report = NodeClassifier(method, max_epochs=2, random_state=0).fit(*blobs((10, 10))).report()
    assert "has not been measured" in words(report, "answer")
    assert words(report, "classes").endswith("0 10 1 10")


def test_it_shows_caveats_and_what_the_audit_found():
    X, y = blobs((14, 14), width=20, spread=0)
    X[1] = X[0]
    report = NodeClassifier(random_state=0).fit(pd.DataFrame(X).add_prefix("x").assign(leak=y), y)
    report = report.report()
    assert "too few for a firm estimate" in words(report, "answer")
    assert "leave it out: leak" in words(report, "audit")
    assert "nearly the same: 1." in words(report, "audit")


def test_it_warns_of_chance_accuracy_and_of_copies_that_clash():
    X, y = blobs((20, 20), width=20, spread=0)
    X[-1] = X[0]
    answer = words(NodeClassifier(random_state=0).fit(X, y).report(), "answer")
    assert "Accuracy alone does not show that the model has learned anything" in answer
    assert "near-copies with different labels: 1." in answer


def test_a_class_may_be_missing_from_the_audit_set():
    X, y = blobs((12, 12))
    report = NodeClassifier(random_state=0).fit(X, y, audit_set=np.arange(24) < 6).report()
    assert "from 6 labels drawn at random" in words(report, "answer")
    assert "1 12 not in the audit set" in words(report, "classes")
    assert "nan" not in words(report, "answer")


def test_graphs_show_the_edge_that_differs():
    A, y = connectomes(40, 5, effect=0)
    A[:, 1, [1, 3], [3, 1]] += 8 * y[:, None]
    graphs = GraphSet.from_dense(A, view_names=["u", "v", "w"], node_names=list("abcde"))
    report = GraphClassifier(random_state=0).fit(graphs, y).report()
    assert "of graphs whose label" in words(report, "answer")
    assert "Rank over the folds b – d v" in words(report, "importance")


def test_a_million_rows_of_100_classes_make_a_small_page():
    rng, answers, index = np.random.default_rng(0), np.arange(10**6) % 100, np.arange(5000)
    proba, folds = rng.dirichlet(np.ones(100), 5000), index % 5
    estimate = Estimate(index, answers[index], proba, index, folds, 10**6, proba)
    ones = np.broadcast_to(1.0, (10**6, 1))
    result = Result(
        title="Large",
        noun="row",
        ids=None,
        classes=[f"class{c}" for c in range(100)],
        labels=np.r_[answers[index], np.full(995_000, -1)],
        answers=answers,
        proba=np.broadcast_to(0.01, (10**6, 100)),
        embedding=rng.normal(size=(10**6, 3)),
        opinions=Opinions(rng.random(10**6), ("all",), np.broadcast_to(0.0, (10**6, 1, 100)), ones),
        audit=Audit(index.reshape(-1, 2), ("all",) * 2500, ()),
        estimate=estimate,
        held_out=estimate,
        caveats=(),
        confounds={},
        suspects=index,
        suggestions=index[:10] + 5000,
        importance={},
        settings={},
        versions={},
    )
    report = render(result)
    assert len(report.html) < 1_500_000
    assert "a sample of 1,500 rows" in words(report, "map")
    assert "99 class99 50 9,950" in words(report, "classes")


def test_fitting_imports_neither_matplotlib_nor_jinja():
    code = "import sys, manyview.nodes, manyview.graphs; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"matplotlib", "jinja2"} & set(loaded)


PROBE = """<meta charset="utf-8"><pre id="found"></pre>
<script>onload = () => {
  const page = frames[0].document, root = page.documentElement;
  found.textContent = [
    page.title === page.querySelector("h1").innerText,
    page.scripts.length,
    [...page.images].filter(image => image.naturalWidth > 500).length,
    frames[0].performance.getEntriesByType("resource").length,
    root.scrollWidth <= root.clientWidth,
    page.querySelector(".lead strong").innerText,
  ].join(" ");
}</script>"""


@pytest.mark.parametrize("notebook", [False, True])
def test_chromium_shows_it_whole_and_fetches_nothing(report, notebook, tmp_path):
    if not (chromium := shutil.which("chromium") or shutil.which("chromium-browser")):
        pytest.skip("There is no chromium on PATH.")
    report.save(tmp_path / "report.html")
    frame = report._repr_html_() if notebook else '<iframe src="report.html" width=1000></iframe>'
    (probe := tmp_path / "probe.html").write_text(PROBE + frame, "utf-8")
    flags = (
        "--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking"
        " --disable-component-update --disable-sync --allow-file-access-from-files --dump-dom"
    )
    if hasattr(os, "geteuid") and os.geteuid() == 0:
        flags += " --no-sandbox"
    command = [chromium, *flags.split(), f"--user-data-dir={tmp_path / 'profile'}", probe.as_uri()]
    shown = subprocess.check_output(command, encoding="utf-8", timeout=120)
    assert re.search('id="found">(.*?)<', shown)[1] == "true 0 4 0 true 97.8%"
