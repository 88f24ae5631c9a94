"""The HTML report, from a plain result. Importing this imports Jinja2 and Matplotlib."""

from manyview.report.page import Report, render
from manyview.report.result import Result

__all__ = ["Report", "Result", "render"]
