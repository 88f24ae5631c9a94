import pytest
from numpy import nan
from numpy.testing import assert_array_equal

from manyview import InputError
from manyview.io.graphs.read import read_graphs
from manyview.io.graphs.source import Location
from manyview.io.graphs.task import GraphRequest, read_graph_task


@pytest.fixture
def scan(file, tmp_path):
    def write(name, r, atlas="Gordon"):
        folders = "/".join(part for part in name.split("_") if part[:4] in ("sub-", "ses-"))
        stem = f"derivatives/xcp_d/{folders}/func/{name}_space-fsLR_seg-{atlas}"
        file("a\tb\tc\n1\t2\t3\n", f"{stem}_stat-mean_timeseries.tsv")
        text = f"Node\ta\tb\tc\na\t1\t{r}\tn/a\nb\t{r}\t1\tn/a\nc\tn/a\tn/a\tn/a\n"
        file(text, f"{stem}_stat-pearsoncorrelation_relmat.tsv")
        return tmp_path / "derivatives/xcp_d"

    return write


@pytest.mark.parametrize("prefix", ["sub-", ""])
def test_a_folder_is_read_as_it_lies(scan, file, prefix):
    for subject, r in [("01", 0.25), ("02", 0.5), ("03", 0.75)]:
        root = scan(f"sub-{subject}_task-rest", r)
    scan("sub-02_task-nback", -0.5)
    rows = [prefix + row for row in ("03\tn/a\n", "01\till\n", "02\twell\n")]
    file("participant_id\tgroup\n" + "".join(rows), "participants.tsv")
    task = read_graph_task(GraphRequest(Location(root)))
    assert task.source.arrays["view_names"] == ["nback", "rest"]
    assert_array_equal(task.source.arrays["A"][:, :, 0, 1], [[nan, 0.25], [-0.5, 0.5], [nan, 0.75]])
    assert task.source.masked == {"c": 3}
    assert task.cohort.labels.tolist() == ["ill", "well", None]
    assert task.cohort.rows.tolist() == [1, 2, 0]


def test_sessions_share_their_persons_label_and_fold(scan, file):
    for name in ["sub-01_ses-1", "sub-01_ses-2", "sub-02_ses-1", "sub-03_ses-1"]:
        root = scan(f"{name}_task-rest", 0.5)
    file("participant_id\tgroup\n02\twell\n01\till\n09\till\n", "participants.tsv")
    task = read_graph_task(GraphRequest(Location(root)))
    assert task.cohort.labels.tolist() == ["ill", "ill", "well", None]
    assert task.cohort.groups.tolist() == [0, 0, 1, 2]
    scans = ["sub-02_ses-1", "sub-01_ses-1", "sub-01_ses-2", None, "sub-03_ses-1"]
    assert task.cohort.table.column("scan").to_pylist() == scans
    assert "In participants.tsv, but without a graph (1): '09'." in task.notes

    visits = file("subject,session,state\nsub-01,2,on\nsub-01,1,off\nsub-02,1,on\n")
    task = read_graph_task(GraphRequest(Location(root), [visits]))
    assert task.cohort.labels.tolist() == ["off", "on", "on", None]


def test_several_atlases_are_listed_until_one_is_chosen(scan):
    scan("sub-01_task-rest", 0.25, "Glasser")
    root = scan("sub-01_task-rest", 0.5, "4S156Parcels")
    with pytest.raises(InputError, match=r"'4S156Parcels', 'Glasser'.*--atlas"):
        read_graphs(root)
    with pytest.raises(InputError, match="but not 'Gordon'"):
        read_graphs(Location(root, atlas="Gordon"))
    assert read_graphs(Location(root, atlas="glasser")).arrays["A"][0, 0, 0, 1] == 0.25


def test_runs_are_averaged_unless_they_come_joined(scan):
    for subject in "12":
        scan(f"sub-{subject}_task-rest_run-1", 0.25)
        scan(f"sub-{subject}_task-rest_run-2", 0.75)
    source = read_graphs(scan("sub-2_task-rest", 0.125))
    assert source.arrays["A"][:, :, 0, 1].tolist() == [[0.5], [0.125]]


def test_other_kinds_of_one_scan_are_views(scan):
    scan("sub-1_task-rest_acq-fast", 0.25)
    source = read_graphs(scan("sub-1_task-rest_acq-slow", 0.5))
    assert source.arrays["view_names"] == ["rest_acq-fast", "rest_acq-slow"]


def test_labels_may_be_in_the_sessions_file(scan, file):
    for name in ["sub-01_ses-pre", "sub-01_ses-post", "sub-02_ses-pre"]:
        root = scan(f"{name}_task-rest+eyes", 0.5)
    file("participant_id\tage\nsub-01\t30\nsub-02\t40\n", "participants.tsv")
    rows = "sub-01\tses-pre\toff\nsub-01\tses-post\ton\nsub-02\tses-pre\tn/a\n"
    file("participant_id\tsession_id\tstate\n" + rows, "sessions.tsv")
    task = read_graph_task(GraphRequest(Location(root), target="State"))
    assert task.cohort.labels.tolist() == ["on", "off", None]
    assert task.source.arrays["view_names"] == ["rest+eyes"]


def test_people_whose_family_is_not_available_are_no_family(scan, file):
    for subject in "1234":
        root = scan(f"sub-{subject}_task-rest", 0.5)
    rows = "sub-1\ta\tf\nsub-2\tb\tf\nsub-3\ta\tn/a\nsub-4\tb\tn/a\n"
    file("participant_id\ty\tfamily\n" + rows, "derivatives/xcp_d/sourcedata/participants.tsv")
    groups = read_graph_task(GraphRequest(Location(root), group="family")).cohort.groups
    assert groups[0] == groups[1]
    assert len(set(groups)) == 3
