"""Timing a page as its visitor sees it: from a click to the last thing drawn."""

import time

from tests.serving import IDLE

# From the last pointer, key or file event to the frame after the page's last change.
WATCH = """
const SHOWN = "[data-testid=stMain], [data-testid=stPopoverBody]";
for (const type of ["pointerup", "keydown", "change"])
    addEventListener(type, event => { window.began = event.timeStamp; }, true);
const isShown = ({target}) => (target.closest ? target : target.parentElement)?.closest(SHOWN);
new MutationObserver(changes => {
    if (changes.some(isShown)) requestAnimationFrame(() => { window.changed = performance.now(); });
}).observe(document, {childList: true, characterData: true, subtree: true});
"""
QUIET = f"""() => ({IDLE})()
    && window.changed > (window.began ?? 0) && performance.now() - window.changed > 700"""


class Visitor:
    def __init__(self, browser, url):
        self.page = browser.new_page(viewport={"width": 1366, "height": 768})
        self.page.set_default_timeout(180_000)
        self.page.add_init_script(WATCH)
        self.received = 0
        self.page.on("websocket", lambda socket: socket.on("framereceived", self._count))
        self.page.goto(url)

    def _count(self, frame):
        self.received += len(frame)

    def first_chart(self):
        """The clock's time when the first chart is on the page."""
        self.page.wait_for_function(
            "document.querySelector('.js-plotly-plot .main-svg')", polling=20
        )
        return time.perf_counter()

    def rest(self):
        self.page.wait_for_function(QUIET, polling=250)

    def time(self, action):
        """Seconds until `action` is fully drawn, and the bytes that it took."""
        self.rest()
        before = self.received
        action()
        self.rest()
        return self.page.evaluate("changed - began") / 1000, self.received - before

    def click(self, name):
        """The page switch is tried first, since the sidebar has a label called Data too."""
        pages = self.page.locator(".st-key-top").get_by_text(name, exact=True)
        target = pages if pages.count() else self.page.get_by_text(name, exact=True)
        return self.time(target.first.click)

    def upload(self, path):
        return self.time(lambda: self.page.locator(".st-key-upload input").set_input_files(path))
