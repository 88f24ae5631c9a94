"""`python -m manyview`."""

from manyview.cli import main

main()
