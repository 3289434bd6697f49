"""The script that `nnviz app` runs: the dashboard with the limits of your own machine."""

import sys
from pathlib import Path

from nnviz.app.start import start
from nnviz.limits import local_limits

start(local_limits(), file=Path(sys.argv[1]) if sys.argv[1:] else None)
