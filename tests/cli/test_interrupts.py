import signal
import subprocess
import sys
from pathlib import Path

import pytest

# The command as it is, but for a line that says when the long part of the fit has begun.
ANNOUNCING = """
import signal
from manyview.cli import main
from manyview.estimator.task import Task

signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job inherits none
shuffled = Task.shuffled
Task.shuffled = lambda *arguments: print("fitting", flush=True) or shuffled(*arguments)
main()
"""


@pytest.mark.parametrize(("number", "status"), [(signal.SIGINT, 130), (signal.SIGTERM, 143)])
def test_an_interrupted_fit_leaves_earlier_files_whole(saved, number, status):
    Path("report.html").write_text("earlier")
    before = {path: path.read_bytes() for path in Path().iterdir()}
    line = "label train.csv --target y --unlabelled -1 --quick --permutations 10000"
    line += " --out labelled.csv --model m --report report.html"
    command = [sys.executable, "-c", ANNOUNCING, *line.split()]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        try:
            assert process.stdout.readline().strip() == b"fitting"
            process.send_signal(number)
            _, errors = process.communicate(timeout=120)
        finally:
            process.kill()
    assert (process.returncode, errors.strip()) == (status, b"")
    assert {path: path.read_bytes() for path in Path().iterdir()} == before
