"""A real server with a host's limits, and visitors who come, upload and go."""

import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import pytest
import requests
from streamlit.proto.BackMsg_pb2 import BackMsg

from tests.driving import Visitor
from tests.serving import ROOT, serving, streamlit_command

LIMITS = {"NNVIZ_MAX_UPLOAD_MB": "20", "NNVIZ_MAX_VISITORS_MB": "12", "NNVIZ_MAX_JOBS": "1"}
# What a careless host might have. It starts in a folder with no config.toml, too.
CARELESS = ["--client.showErrorDetails=full", "--server.maxUploadSize=1"]


def table(megabytes):
    """Random digits, so that it does not pack down to nothing."""
    numbers = np.random.default_rng(0).integers(10**8, size=(int(megabytes * 1e6 / 18), 2))
    return b"salary,secret\n" + "".join(f"{a},{b}\n" for a, b in numbers.tolist()).encode()


@pytest.fixture(scope="module")
def host(tmp_path_factory):
    def command(port):
        script = Path(__file__).with_name("probed_app.py")
        flags = ["--server.disconnectedSessionTTL=1", "--browser.gatherUsageStats=false"]
        return [*streamlit_command(port, script), *CARELESS, *flags]

    folder = tmp_path_factory.mktemp("host")
    with (folder / "log").open("wb") as log, serving(command, LIMITS, folder, log) as (url, _):
        yield url, folder / "log"


@contextmanager
def arriving(host, **query):
    with Visitor(host[0]) as visitor:
        visitor.open(**query)
        yield visitor


def held(host):
    with arriving(host, alive=1) as probe:
        return probe.screen.status


def wait_until_empty(host):
    deadline = time.monotonic() + 40
    with arriving(host, alive=1) as probe:  # it stays, so no other tab closes meanwhile
        while probe.rerun().status != "0 objects, 0 bytes":
            assert time.monotonic() < deadline, probe.screen.status
            time.sleep(0.2)


def test_an_upload_is_private_off_the_disk_and_freed_when_its_tab_closes(host):
    with arriving(host) as owner:
        assert owner.screen.of("file_uploader")[0].max_upload_size_mb == 20
        assert owner.upload("payroll.csv", table(3)).status.startswith("payroll.csv")
        assert owner.change(hidden="7").status.count("→ 7 →") == 1
        with arriving(host, **owner.query) as other:
            assert "Upload that file" in other.screen.alerts
            assert "payroll" not in str(other.screen.elements)
        assert held(host).startswith("2 objects")
        # The file is held once, and packed: another reading must still be possible.
        assert "166,667 rows" in owner.change(header="false").status + owner.screen.alerts
        time.sleep(6)  # long enough to be frozen out of the usual garbage collection
    wait_until_empty(host)


def test_a_full_server_says_so_politely_and_has_room_again_later(host):
    with arriving(host) as second:
        with arriving(host) as first:
            assert first.upload("first.csv", table(4)).served
            screen = second.upload("second.csv", table(9))
            assert "no room for another file" in screen.alerts
            assert "run nnviz locally" in screen.alerts
            assert screen.status.startswith("wine")
            assert first.rerun().status.startswith("first.csv")
        wait_until_empty(host)
        assert second.upload("second.csv", table(5)).status.startswith("second.csv")


def test_a_traceback_stays_in_the_log_and_an_upload_stays_out_of_it(host):
    with arriving(host, seed=13) as visitor:
        [shown] = visitor.screen.of("exception")
        assert not shown.stack_trace
        assert "alcohol" not in str(shown)
        assert visitor.upload("payroll.csv", b"salary,secret\n1,2\n3,4\n").of("exception")
    log = host[1].read_text()
    assert "alcohol" in log  # a sample's column, in the KeyError
    assert "might quote an upload" in log
    assert not [word for word in ("payroll", "salary") if word in log]


def test_a_heavy_job_waits_in_view_while_light_ones_go_ahead(host):
    with ThreadPoolExecutor(1) as pool, Visitor(host[0]) as heavy:
        with Visitor(host[0]) as busy:
            busy.start(occupy=1)
            time.sleep(1)
            waiting = pool.submit(heavy.open, data="digits", hidden="1024,512")
            deadline = time.monotonic() + 60
            while "number 1 in the queue" not in heavy.screen.alerts:
                assert time.monotonic() < deadline
                time.sleep(0.05)
            with arriving(host, data="iris") as light:
                assert light.screen.served
            assert not waiting.done()
        assert waiting.result().served


def test_a_download_survives_other_visitors_reruns(host):
    with arriving(host, page="model") as visitor, arriving(host) as other:
        request = BackMsg()
        operation = request.backend_operation_request
        operation.request_id, operation.session_id = "1", visitor.session
        operation.deferred_file.file_id = visitor.screen.of("download_button")[0].deferred_file_id
        address = visitor.ask(request, "backend_operation_response").deferred_file.url
        for _ in range(3):
            other.rerun()
        assert requests.get(host[0] + address, timeout=60).ok


def test_the_two_configurations_are_the_same():
    root, packaged = (ROOT / place / ".streamlit/config.toml" for place in (".", "nnviz/app"))
    assert root.read_text() == packaged.read_text()
