"""A visitor without a browser: it speaks Streamlit's own protocol, so thirty of them are cheap."""

import time
from dataclasses import dataclass, field
from urllib.parse import parse_qsl, urlencode

import requests
from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from streamlit.proto.WidgetStates_pb2 import WidgetState
from websockets.sync.client import connect

PATIENCE = 300


@dataclass
class Screen:
    """What one rerun drew."""

    seconds: float = 0.0
    elements: list = field(default_factory=list)

    def of(self, kind):
        return [getattr(each, kind) for each in self.elements if each.WhichOneof("type") == kind]

    @property
    def status(self):
        return next((text.body for text in self.of("text")), "")

    @property
    def alerts(self):
        return " ".join(alert.body for alert in self.of("alert"))

    @property
    def served(self):
        return bool(self.of("plotly_chart")) and not self.of("exception")


class Visitor:
    def __init__(self, url):
        self.url, self.query, self.session, self.screen = url, {}, None, Screen()
        self.http = requests.Session()
        self.http.trust_env = False
        self.http.headers["Connection"] = "close"  # an idle one may close just as it is reused
        self.http.get(f"{url}/_stcore/health", timeout=PATIENCE)  # for its cookies
        self._widgets = {}

    def __enter__(self):
        cookies = "; ".join(f"{name}={value}" for name, value in self.http.cookies.items())
        self._connection = connect(
            f"ws{self.url.removeprefix('http')}/_stcore/stream",
            additional_headers={"Cookie": cookies},
            max_size=None,
            open_timeout=PATIENCE,
            ping_interval=None,
            proxy=None,
        )
        self._socket = self._connection.__enter__()
        return self

    def __exit__(self, *error):
        self._connection.__exit__(*error)
        self.http.close()

    def open(self, **query):
        self.query = query
        return self.rerun()

    def change(self, **changes):
        return self.open(**{**self.query, **changes})

    def start(self, **query):
        """Ask for a rerun, and do not wait for it."""
        request = BackMsg()
        request.rerun_script.query_string = urlencode(query)
        request.rerun_script.widget_states.widgets.extend(self._widgets.values())
        self._socket.send(request.SerializeToString())

    def ask(self, request, answer):
        self._socket.send(request.SerializeToString())
        return self._until(answer)

    def rerun(self):
        began, self.screen = time.perf_counter(), Screen()
        self.start(**self.query)
        while self._until("script_finished") == ForwardMsg.FINISHED_EARLY_FOR_RERUN:
            pass
        self.screen.seconds = time.perf_counter() - began
        return self.screen

    def upload(self, name, content):
        request = BackMsg()
        request.file_urls_request.session_id = self.session
        request.file_urls_request.file_names.append(name)
        [urls] = self.ask(request, "file_urls_response").file_urls
        self.http.put(
            self.url + urls.upload_url,
            files={"file": (name, content)},
            headers={"X-Xsrftoken": self.http.cookies["_streamlit_xsrf"]},
            timeout=PATIENCE,
        ).raise_for_status()
        widget = WidgetState(id=self.screen.of("file_uploader")[0].id)
        widget.file_uploader_state_value.uploaded_file_info.add(
            file_id=urls.file_id, name=name, size=len(content), file_urls=urls
        )
        self._widgets[widget.id] = widget
        return self.rerun()

    def _until(self, wanted):
        while True:
            message = ForwardMsg.FromString(self._socket.recv(PATIENCE))
            kind = message.WhichOneof("type")
            if kind == wanted:
                return getattr(message, kind)
            if kind == "new_session":
                self.session = message.new_session.initialize.session_id
            elif kind == "page_info_changed":
                self.query = dict(parse_qsl(message.page_info_changed.query_string, True))
            elif kind == "delta" and message.delta.HasField("new_element"):
                self.screen.elements.append(message.delta.new_element)
