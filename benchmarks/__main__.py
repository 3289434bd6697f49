"""`make bench` runs every section; `make bench ARGS="passes clicks"` runs those."""

import sys

from benchmarks import dashboard, features, library, load

SECTIONS = {
    section.__name__: section
    for section in (
        library.passes,
        library.training,
        library.reading,
        library.growth,
        library.starting,
        dashboard.clicks,
        dashboard.cold_start,
        features.in_python,
        features.by_command,
        features.on_the_page,
        load.under_load,
    )
}

if unknown := set(sys.argv[1:]) - set(SECTIONS):
    sys.exit(f"No section called {unknown.pop()}. Choose from {', '.join(SECTIONS)}.")
for name in sys.argv[1:] or SECTIONS:
    SECTIONS[name]()
