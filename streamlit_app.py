"""What a host runs: the dashboard, with limits fit for a shared machine."""

from nnviz.app.main import main
from nnviz.limits import hosted_limits

main(hosted_limits())
