"""deploy/nginx.conf in front of two replicas that have one share store."""

import os
import shutil
from contextlib import ExitStack

import pytest

from nnviz.data.samples import SAMPLES
from tests.serving import ROOT, serving, settle

NGINX = shutil.which("nginx") or shutil.which("nginx", path="/usr/sbin")


@pytest.fixture
def site(tmp_path):
    """The public address, and each replica's process by its own address."""
    if NGINX is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("nginx is not installed")
    env = {"NNVIZ_SHARE_STORE": str(tmp_path / "shares"), "STREAMLIT_SERVER_COOKIE_SECRET": "test"}
    with ExitStack() as stack:
        started = [stack.enter_context(serving(env=env)) for _ in range(2)]
        replicas = {url.removeprefix("http://"): process for url, process in started}

        def nginx(port):
            text = (ROOT / "deploy/nginx.conf").read_text()
            places = ["127.0.0.1:8501", "127.0.0.1:8502", "listen 8080"]
            for old, new in zip(places, [*replicas, f"listen 127.0.0.1:{port}"], strict=True):
                assert old in text
                text = text.replace(f"{old};", f"{new};")
            (tmp_path / "nginx.conf").write_text(text)
            return [NGINX, "-p", tmp_path, "-e", "stderr", "-c", tmp_path / "nginx.conf"]

        url, master = stack.enter_context(serving(nginx))
        stack.callback(master.wait, 30)
        stack.callback(master.terminate)  # killed outright, it would leave its workers behind
        yield url, replicas


def test_upload_download_and_share_work_and_a_link_outlives_its_replica(site, visit, tmp_path):
    url, replicas = site
    header, rows = SAMPLES["iris"].content().split(b"\n", 1)
    (tmp_path / "many.csv").write_bytes(header + b"\n" + rows * 400)  # past nginx's usual 1 MB
    page = visit(url=url)
    page.locator(".st-key-upload input").set_input_files(tmp_path / "many.csv")
    page.get_by_text("many.csv · 60,000 rows").wait_for()
    page.get_by_role("button", name="Share").click()
    page.get_by_role("button", name="Share with my data").click()
    page.get_by_text("The data travels with this link").wait_for()
    settle(page)
    with page.expect_download() as download:
        page.get_by_role("button", name="Report (HTML)").click()
    assert "60,000 rows" in download.value.path().read_text("utf-8")

    page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    page.locator(".st-key-sharing [data-testid=stCode] button").first.click()
    link = page.evaluate("navigator.clipboard.readText()")
    assert link.startswith(f"{url}/?v=1&")

    log = (tmp_path / "access.log").read_text().splitlines()
    [used] = {line.split()[-2] for line in log if "health" not in line}
    replicas[used].kill()
    replicas[used].wait()
    page.goto(link)  # its cookie still names the dead one
    page.get_by_text("many.csv · 60,000 rows").wait_for()
    assert visit(link.partition("?")[2], url).get_by_text("many.csv · 60,000 rows").is_visible()
    assert "share=" not in (tmp_path / "access.log").read_text()
