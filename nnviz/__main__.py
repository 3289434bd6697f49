"""`python -m nnviz` is the `nnviz` command."""

from nnviz.cli.main import main

main()
