"""The Model page: bring a trained model, see how it meets the table, and take one away."""

import streamlit as st

from nnviz.app.page import Page
from nnviz.app.source import current_data
from nnviz.app.text import literal
from nnviz.app.views.model.draft import Draft, Outcome, current_draft, opened_model, settle, upload
from nnviz.app.views.model.questions import ask, ask_about_file, describe_fix
from nnviz.app.views.model.wiring import downloads, wiring
from nnviz.data.dataset import Dataset
from nnviz.errors import InputError
from nnviz.formats.chain import Foreign
from nnviz.formats.confirm import WHAT_TO_CHECK


def show(page: Page) -> None:
    bring, take = st.columns([7, 2], gap="medium")
    with take:
        downloads(page)
    with bring:
        st.markdown("**Bring a trained model**")
        st.file_uploader(
            "ONNX (with its .data file, if it has one), safetensors or .npz",
            accept_multiple_files=True,
            key="model files",
            on_change=lambda: upload(page.state, st.session_state["model files"]),
            max_upload_size=page.state.host.limits.max_upload_mb,
        )
        draft = current_draft()
        if draft is None:
            _how_to_export()
        else:
            _import(page, draft)
        # A model that fails to agree is not on show, but its wiring is where to look for why.
        tried = draft and draft.outcome and not draft.kept and draft.outcome.run
        if tried or draft is None or page.state.active:
            wiring(tried or page.run)


def _how_to_export() -> None:
    with st.expander("How do I get such a file?"):
        st.code(
            "# PyTorch\n"
            'torch.onnx.export(model.eval(), (x[:1],), "model.onnx", external_data=False)\n\n'
            "# scikit-learn\n"
            'onnx.save(skl2onnx.to_onnx(model, X[:1].astype("float32")), "model.onnx")\n\n'
            "# Keras\n"
            'model.export("model.onnx", format="onnx")\n\n'
            "# NumPy\n"
            'np.savez("model.npz", W1=W1, b1=b1, W2=W2, b2=b2)'
        )


def _import(page: Page, draft: Draft) -> None:
    data = current_data(page.state)
    try:
        model = opened_model(draft)
    except InputError as error:
        _refusal(str(error))
        ask_about_file(draft, str(error))
        return
    if isinstance(model, Foreign):
        shape = " → ".join(f"{size:,}" for size in model.sizes)
        scales = "It scales its own inputs; state the rest here."
        unsaid = "It does not say how its inputs were prepared, so state that here."
        about = f"is {shape}. {scales if model.scales_itself else unsaid}"
    else:
        about = "was saved by nnviz, with its columns, scaling and classes."
    st.caption(literal(f"{draft.file.name} {about}"))
    waiting_for = ask(draft, model, data)
    if outcome := settle(draft, None if waiting_for else model, data):
        _outcome(page, draft, outcome, data)
    else:
        st.info(f"Choose the {' and the '.join(waiting_for)}. Nothing runs until you do.")


def _refusal(message: str) -> None:
    """Any code that converts the file comes on a line of its own."""
    sentence, _, code = message.partition(":\n")
    is_ours = sentence.endswith("Convert the model in Python")
    st.error(literal(f"{sentence}:" if is_ours else message))
    if is_ours:
        st.code(code.replace("; ", "\n"), wrap_lines=True)


def _outcome(page: Page, draft: Draft, outcome: Outcome, data: Dataset) -> None:
    check = outcome.check
    if outcome.error:
        st.error(literal(outcome.error))
    elif outcome.table != data.file_digest:
        st.info("The model was set up on another table. Doing so here fits any scaling afresh.")
        st.button("Set it up on this table", on_click=draft.start_again)
    elif check and not check.agrees:
        way_out = f"It does with {describe_fix(outcome.fix)}." if outcome.fix else WHAT_TO_CHECK
        st.error(literal(f"{check.message} {way_out}"))
        if outcome.fix:
            st.button("Use those", type="primary", on_click=draft.answer, args=(outcome.fix,))
    elif page.state.active is draft.kept:
        message = f"{check.message} " if check else ""
        message += "Every page now shows this model."
        if check is None and outcome.is_foreign:
            st.info(f"{message} To be sure of the inputs, name a column of your own predictions.")
        else:
            st.success(literal(message))
