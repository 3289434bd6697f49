"""What a host runs: the dashboard, with limits fit for a shared machine."""

from nnviz.app.start import start
from nnviz.limits import hosted_limits

start(hosted_limits())
