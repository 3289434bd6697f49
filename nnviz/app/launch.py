"""Start the dashboard on this machine alone."""

import gc
import os
from importlib.resources import files
from pathlib import Path

from nnviz.limits import MB, local_limits


def launch(file: Path | None, port: int | None, browser: bool) -> None:
    gc.disable()  # until the first rerun ends there are only imports, which make no garbage
    from streamlit.web.cli import main as streamlit

    limits = local_limits()
    if file:
        size = file.stat().st_size / MB
        limits.check("max_upload_mb", size, f"The file is {size:,.0f} MB", "Use fewer rows")
    # Or a web page could point a name of its own at 127.0.0.1, and read the file on show.
    os.environ.setdefault("STREAMLIT_SERVER_ALLOWED_HOSTS", "127.0.0.1 localhost")
    flags = [
        "--server.address=127.0.0.1",
        "--browser.gatherUsageStats=false",
        f"--server.headless={not browser}",
        f"--server.maxUploadSize={limits.max_upload_mb}",
        *([f"--server.port={port}"] if port else []),
    ]
    script = str(files("nnviz.app") / "local.py")
    streamlit(["run", script, *flags, "--", *([str(file.resolve())] if file else [])])
