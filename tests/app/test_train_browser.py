"""Live training, in a real browser."""

import re
import time

import psutil
from playwright.sync_api import expect

from tests import serving

ENDLESS = "page=train&data=spiral&epochs=100000"
FEWEST_PAINTED = """async () => {
    let fewest = Infinity;
    for (const end = performance.now() + 1500; performance.now() < end; ) {
        await new Promise(requestAnimationFrame);
        const painted = document.querySelectorAll('.st-key-steady-curves-rows .js-plotly-plot');
        fewest = Math.min(fewest, painted.length);
    }
    return fewest;
}"""
PATIENCE = {"timeout": 30_000}


def press(page, name):
    page.get_by_role("button", name=name).click()


def epoch(page, stage):
    text = page.get_by_text(f"{stage} at epoch").inner_text()
    return int(re.search(r"epoch ([\d,]+)", text)[1].replace(",", ""))


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline


def test_training_moves_pauses_and_goes_on(visit):
    page = visit(ENDLESS)
    press(page, "Start")
    wait_until(lambda: epoch(page, "Training") > 0)
    ridges = page.locator(".js-plotly-plot", has_text="Layer 1 activations").first
    expect(ridges).not_to_have_text(ridges.text_content(), **PATIENCE)
    assert page.evaluate(FEWEST_PAINTED) >= 1
    assert page.locator(".st-key-steady-curves-rows > *").first.bounding_box()["width"] > 900
    assert visit("data=iris").get_by_text("150 rows").first.is_visible()  # another visitor
    press(page, "Pause")
    paused = epoch(page, "Paused")
    page.wait_for_timeout(1_200)
    press(page, "Step")
    expect(page.get_by_text(f"Trained for {paused + 1:,} epochs")).to_be_visible(**PATIENCE)


def test_another_page_catches_up_and_a_wrong_row_opens(visit):
    page = visit("page=train")
    press(page, "Start")
    page.get_by_role("button", name="Pause").wait_for()
    page.locator(".st-key-top").get_by_text("Evaluate").click()
    page.get_by_text("36 held-out rows").wait_for()
    expect(page.get_by_text("Still training")).to_have_count(0, **PATIENCE)
    serving.settle(page)
    expect(page.get_by_role("combobox", name="Weights")).to_have_value(re.compile("80 epochs"))
    table = page.get_by_test_id("stDataFrame")
    row = table.locator("[data-testid=glide-cell-1-0]").text_content()
    table.hover(position={"x": 45, "y": 48})
    table.click(position={"x": 45, "y": 48}, delay=100)
    expect(page).to_have_url(re.compile(rf"page=row.*row={row}\b"), **PATIENCE)


def test_closing_the_tab_stops_the_work(visit):
    with serving.serving() as (url, process):
        page, server = visit(ENDLESS, url=url), psutil.Process(process.pid)
        press(page, "Start")
        wait_until(lambda: epoch(page, "Training") > 0)
        assert server.cpu_percent(1) > 5
        page.close()
        wait_until(lambda: server.cpu_percent(1) < 3)
