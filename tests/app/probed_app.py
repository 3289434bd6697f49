"""streamlit_app.py, with no folder for temporary files and a few ways for a test to look in."""

import tempfile
import time
import weakref

import streamlit as st

from nnviz.app import main, source
from nnviz.app.host import host_for
from nnviz.app.start import start
from nnviz.limits import hosted_limits


@st.cache_resource
def watched():
    """The uploads and their tables, for as long as anything keeps them alive."""
    alive, read, status = weakref.WeakSet(), source.read_upload, main.status_line

    def noting(host, upload, options):
        data = read(host, upload, options)
        alive.update([upload, data])
        return data

    def failing(run):
        if run.settings.seed == 13:
            raise KeyError(run.data.columns[0].name)
        return status(run)

    source.read_upload, main.status_line = noting, failing
    tempfile.tempdir = "/there/is/no/such/folder"
    return alive


alive, host = watched(), host_for(hosted_limits())
if "alive" in st.query_params:
    st.text(f"{len(alive)} objects, {host.memory.held()} bytes")
elif "occupy" in st.query_params:  # until this visitor leaves
    with host.jobs.slot(print):
        while True:
            st.session_state.get("a point at which Streamlit can stop the rerun")
            time.sleep(0.02)
else:
    start(hosted_limits())
