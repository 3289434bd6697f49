"""In a real browser, on every page: what users write stays text, and nothing is fetched or run."""

import csv
import io
from urllib.parse import urlencode

import numpy as np
import pytest

import nnviz
from nnviz.formats.export import export_model
from tests.serving import serving, settle

# Every address is a path on the test's own server, and no such request is let through.
MARKUP = (
    "![i](/bait1) [l](/bait2) <img src=/bait3 onerror=window.ran=1> <a href='/bait4'>a</a> "
    "`x` ``$y$ :red[z] %{x} </script>"
)
FILE_NAME = "![i](bait5) [l](bait6) <img src=bait7 onerror=window.ran=1>"
LIVE = """() => [...document.querySelectorAll('a, img, iframe, object, embed, link')]
    .map(element => element.cloneNode().outerHTML)
    .filter(tag => /(href|src)="[^"?]*bait/.test(tag))"""
VIEWS = {
    "Explore": ["Split by class", "Gradients and weights", "Each row's probabilities"],
    "Train": ["Start"],
    "Evaluate": [],
    "Inside": [],
    "Row": [],
    "Compare": [],
    "Data": [],
    "Model": [],
}


def baited_table():
    random, text = np.random.default_rng(0), io.StringIO()
    writer = csv.writer(text)
    writer.writerow(f"={name} {MARKUP}" for name in ("id", "x", "y", "kind", "class"))
    for row in range(120):
        x, y = random.normal([row % 2, 0], [1, 1000]).round(2)
        x = MARKUP if row == 7 else x  # a stray word among numbers
        writer.writerow(
            [f"=id{row} {MARKUP}", x, y, f"@{row % 3} {MARKUP}", f"={row % 2} {MARKUP}"]
        )
    return text.getvalue().encode()


class Watch:
    def __init__(self, page, url):
        self.page, self.fetched, self.downloads = page, [], {}
        page.context.route(
            lambda address: (
                not address.startswith((url, "blob:", "data:", "file:"))
                or "bait" in address.partition("?")[0]
            ),
            lambda route: (self.fetched.append(route.request.url), route.abort()),
        )

    def check(self):
        settle(self.page)
        assert not self.page.get_by_test_id("stException").count()
        assert not self.page.evaluate(LIVE)
        assert not self.page.evaluate("window.ran")
        assert not self.fetched

    def click(self, locator):
        locator.click()
        self.check()

    def download_all(self):
        buttons = self.page.get_by_test_id("stDownloadButton").locator("button:visible")
        for button in buttons.filter(has_text="CSV").all():
            if (label := button.inner_text()) not in self.downloads:
                with self.page.expect_download() as download:
                    button.click()
                self.downloads[label] = download.value.path().read_text("utf-8")

    def every_switch(self, name):
        """Each value of each switch on the page, including switches that others bring up."""
        seen = set()
        options = self.page.locator(f".st-key-page-{name.lower()}").get_by_role("radio")
        while unseen := [text for text in options.all_inner_texts() if text not in seen]:
            seen.add(unseen[-1])
            option = options.nth(options.all_inner_texts().index(unseen[-1]))
            if option.is_visible() and option.is_enabled() and not option.is_checked():
                self.click(option)
            self.download_all()


def file(name, content):
    return {"name": name, "mimeType": "application/octet-stream", "buffer": content}


@pytest.fixture(scope="module")
def url(tmp_path_factory):
    with serving(env={"NNVIZ_SHARE_STORE": str(tmp_path_factory.mktemp("shares"))}) as (url, _):
        yield url


def test_a_files_text_stays_text_on_every_page(visit, url, tmp_path):
    label = f"=class {MARKUP}"
    page = visit(urlencode({"hidden": 3, "epochs": 2, "speed": "full"}), url, height=1400)
    watch = Watch(page, url)
    page.locator(".st-key-upload input").set_input_files(file(f"{FILE_NAME}.csv", baited_table()))
    page.get_by_text(f"{FILE_NAME}.csv · 120 rows").wait_for()
    page.get_by_role("combobox", name="Label").click()
    watch.click(page.get_by_role("option", name="=class"))
    for name, clicks in VIEWS.items():
        watch.click(page.locator(".st-key-top").get_by_role("radio", name=name))
        for text in clicks:
            watch.click(page.get_by_text(text, exact=True).first)
        if name == "Train":
            page.locator(".st-key-status").get_by_text(" trained").wait_for()
        watch.download_all()
        watch.every_switch(name)

    model = export_model(nnviz.train(baited_table(), label=label, epochs=1), "m.safetensors")
    uploader = page.locator("[data-testid=stMain] input[type=file]").first
    for content in b"not a model", model:
        uploader.set_input_files(file(f"{FILE_NAME}.safetensors", content))
        watch.check()
    page.locator(".st-key-seed, .st-key-control-seed").locator("input").fill("1")
    page.keyboard.press("Enter")
    page.get_by_text("is set aside").wait_for()
    watch.click(page.get_by_role("button", name="Share"))
    watch.click(page.get_by_role("button", name="Share with my data"))
    watch.click(page.get_by_text("Include data rows"))
    with page.expect_download() as download:
        page.get_by_role("button", name="Report (HTML)").click()
    download.value.save_as(tmp_path / "report.html")

    cells = [
        c for text in watch.downloads.values() for row in csv.reader(io.StringIO(text)) for c in row
    ]
    assert any(MARKUP in cell for cell in cells)
    assert not [cell for cell in cells if cell.lstrip().startswith(("=", "@"))]

    page.goto((tmp_path / "report.html").as_uri())
    page.locator(".main-svg").first.wait_for()
    assert "onerror=window.ran=1" in page.inner_text("body")
    assert not (page.evaluate(LIVE) or page.evaluate("window.ran") or watch.fetched)


def test_a_links_text_stays_text(visit, url):
    names = ["data", "activation", "hidden", "stage", "pin", "compare", "share", "roles", MARKUP]
    for query in dict.fromkeys(names, MARKUP) | {"page": "compare"}, {"label": MARKUP}:
        page = visit(url=url)
        watch = Watch(page, url)
        page.goto(f"{url}/?{urlencode(query)}")
        watch.check()
        assert "bait1" in page.get_by_test_id("stMain").inner_text()


def test_streamlits_own_csv_button_is_gone_and_the_camera_is_not(visit, url):
    page = visit("page=data", url, height=1400)
    page.get_by_test_id("stDataFrame").hover()
    page.get_by_role("button", name="Search").wait_for()
    assert page.locator("button[aria-label^='Download as CSV']").count() == 1
    assert not page.get_by_role("button", name="Download as CSV").count()
    chart = page.get_by_test_id("stPlotlyChart").first
    chart.hover()
    with page.expect_download() as download:
        chart.locator("[data-title^=Download]").click()
    assert download.value.path().read_bytes().startswith(b"\x89PNG")
