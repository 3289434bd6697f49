"""The Share control: a link, a share that carries the data, the report, and a frame to embed."""

from urllib.parse import urlencode

import streamlit as st

from nnviz.app.embed import CONTROLS, USUAL_CONTROLS, frame
from nnviz.app.page import Page
from nnviz.app.shares import make_share, weights_to_share
from nnviz.app.source import is_own_file
from nnviz.app.state import Share, State
from nnviz.app.text import literal
from nnviz.app.widgets import download
from nnviz.basics.wording import count
from nnviz.data.dataset import Dataset
from nnviz.errors import InputError
from nnviz.sharing.keys import expiry_text
from nnviz.sharing.params import VERSION, Params, spelt_out, without, write_link
from nnviz.sharing.store import ShareGoneError


def share_panel(state: State, data: Dataset | None, page: Page | None) -> None:
    top = st.container()
    if data and (is_own_file(state) or weights_to_share(state)):
        _offer(state, data)
    for share in [share for share in reversed(state.shares) if share.key]:
        _own_share(state, share)
    carrying = state.carrying_share()
    link = write_link(state.naming(carrying) | spelt_out(without(state.params, ("controls",))))
    with top:  # written last, since the buttons above change the link
        st.markdown("**Link to this view**")
        st.code(address(link), None)
        st.markdown(_what_travels(state, carrying))
    if page:
        _report(page)
    with st.expander("Embed in a course page"):
        chosen = st.multiselect(
            "Controls to show", list(CONTROLS), USUAL_CONTROLS, CONTROLS.__getitem__, "embedded"
        )
        st.code(frame(address(link | {"controls": ",".join(chosen) or "none"})), "html")


def address(query: Params) -> str:
    return f"{(st.context.url or '').rstrip('/')}/?{urlencode(query, safe=',')}"


def deletion_page(state: State) -> None:
    """What a deletion link opens. It takes a click, since mail programs open links unasked."""
    key = state.get("delete")
    st.markdown(f"This link deletes a share that would last until {expiry_text(key)}.")
    if st.button("Delete the share", type="primary", icon=":material/delete:"):
        _delete(state, key)


def _what_travels(state: State, share: Share | None) -> str:
    carried = share.ids if share else ()
    if share:
        what = [*(["the file"] if state.get("file") else []), *(["its weights"] if carried else [])]
        text = (
            f"**The data travels with this link.** Anyone who has it can open "
            f"{' and '.join(what)} until {expiry_text(share.token)}."
        )
    elif state.get("file"):
        text = (
            "**Your data does not travel with this link.** It holds the settings, and any column "
            "names that you chose. Whoever opens it is asked for the same file."
        )
    else:
        text = "**The data travels with this link**, since it is a sample on this server."
    if any(kept.id not in carried for kept in state.on_show()):
        text += " The weights on show do not: it opens with fresh random ones."
    if not state.host.limits.hosted:
        text += " It opens on this computer only; to reach others, send the report."
    return text


def _offer(state: State, data: Dataset) -> None:
    store, kept, share = state.host.store, weights_to_share(state), state.carrying_share()
    if share and all(each.id in share.ids for each in kept):
        return
    if store is None:
        st.caption(
            "To send the results, download the report. Links can carry files and weights once the "
            "host turns that on, by setting `NNVIZ_SHARE_STORE` to a lasting folder or a bucket."
        )
        return
    parts = [
        *([literal(data.name)] if is_own_file(state) else []),
        *([count(len(kept), "set of weights", "sets of weights")] if kept else []),
    ]
    offer = st.empty()
    with offer.container():
        asked = st.button("Share with my data", type="primary", icon=":material/cloud_upload:")
        st.caption(
            f"Stores {' and '.join(parts)} on this server for "
            f"{count(state.host.limits.max_share_days, 'day')}. Anyone with the link can open it."
        )
    if asked:
        try:
            make_share(state, store, data)
        except InputError as error:
            st.error(literal(str(error)))
        else:
            offer.empty()


def _own_share(state: State, share: Share) -> None:
    assert share.key
    with st.container(border=True):
        what = "your file" if "file" in share.params else "your weights"
        st.markdown(f"You shared {what} until {expiry_text(share.token)}.")
        st.caption("Keep this second link to yourself. It deletes the share at any later time.")
        st.code(address({"v": VERSION, "delete": share.key}), None)
        clicked = st.button("Delete now", key=f"delete:{share.token}", icon=":material/delete:")
        if clicked and _delete(state, share.key):
            state.shares.remove(share)
            state.notices.append("The share was deleted.")
            st.rerun()


def _delete(state: State, key: str) -> bool:
    try:
        if state.host.store is None:
            raise ShareGoneError("This server keeps no shares.")
        state.host.store.delete(key)
    except ShareGoneError as error:
        st.info(str(error))
    except InputError as error:
        st.error(str(error))
        return False
    else:
        st.success("The share was deleted. Its link no longer opens the data.")
    return True


def _report(page: Page) -> None:
    run = page.run
    st.markdown("**Report**")
    st.caption("One HTML file with these figures, findings and settings. It opens offline.")
    with st.container(horizontal=True, vertical_alignment="center"):
        button = st.container(width="content")
        rows = st.checkbox("Include data rows", key="report rows")
    with button:
        download("Report (HTML)", "report.html", lambda: run.report_html(rows), mime="text/html")
