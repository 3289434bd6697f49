import os

import plotly.io
import pytest
from streamlit.testing.v1 import AppTest

from tests import serving


@pytest.fixture
def open_app():
    """`open_app(data="iris", page="row")` gives an AppTest that has run once without a fault."""

    def open_(**query):
        app = AppTest.from_file(str(serving.ROOT / "streamlit_app.py"), default_timeout=120)
        app.query_params.update(query)
        app.run()
        assert not app.exception
        for chart in app.get("plotly_chart"):  # the page skips Plotly's checks, to be quick
            plotly.io.from_json(chart.proto.spec)
        return app

    return open_


@pytest.fixture(scope="session")
def browser():
    if serving.chromium_path() is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("Chromium is not on the PATH")
    with serving.chromium() as browser:
        yield browser


@pytest.fixture(scope="session")
def server():
    """The address of streamlit_app.py, served on loopback."""
    with serving.serving() as (url, _):
        yield url


@pytest.fixture
def visit(browser, request):
    """`visit("data=iris")` gives a settled Playwright page, for a visitor of its own."""
    contexts = []

    def visit_(query="", url=None, width=1366, height=768, **options):
        contexts.append(browser.new_context(viewport={"width": width, "height": height}, **options))
        page = contexts[-1].new_page()
        page.set_default_timeout(60_000)
        page.goto(f"{url or request.getfixturevalue('server')}/?{query}")
        serving.settle(page)
        return page

    yield visit_
    for context in contexts:
        context.close()
