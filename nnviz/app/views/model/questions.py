"""The controls in which a model's owner states what its file does not."""

from collections.abc import Mapping, Sequence
from typing import Any

import streamlit as st

from nnviz.app.views.model.draft import Draft
from nnviz.app.views.reading import GAPS
from nnviz.app.widgets import bound
from nnviz.data.dataset import Dataset
from nnviz.formats.chain import WITH_ALPHA, Foreign
from nnviz.formats.columns import features
from nnviz.formats.options import ImportOptions
from nnviz.formats.saved import Saved
from nnviz.net.activations import ACTIVATIONS

MOST_CHOICES = 1_000
SCALINGS = {
    "none": "none",
    "standard": "standard · StandardScaler",
    "minmax": "minmax · MinMaxScaler",
    "robust": "robust · RobustScaler",
    "minmax-global": "minmax-global · whole table",
}
ONE_HOT = {
    "all": "all · an input a value",
    "drop-first": "drop-first",
    "drop-binary": "drop-binary · if_binary",
    "binary-as-number": "binary-as-number · yes/no as 1/0",
}
FILE_CHOICES = {
    "weight_layout": ("Weight layout", {"in-out": "in-out · x @ W", "out-in": "out-in · W @ x"}),
    "norm_position": ("Norm position", {"before": "before", "after": "after"}),
}


def ask(draft: Draft, model: Saved | Foreign, data: Dataset) -> list[str]:
    """Show the controls, and say which must still be answered."""
    with st.grid(3, min_column_width=190, vertical_alignment="bottom"):
        if isinstance(model, Foreign):
            _preparation(draft, model, data)
        _own_columns(draft, data)
    with st.expander("Input order, class names and more" if isinstance(model, Foreign) else "More"):
        if isinstance(model, Foreign):
            _details(draft, model, data)
            ask_about_file(draft, "")
        _second_file(draft)
    if isinstance(model, Saved):
        return []
    has_scaler = model.scales_itself or draft.answers.keys() & {"scaler_offset", "scaler_spread"}
    needed = {"scaling": not has_scaler, "activation": model.unstated}
    return [name for name, is_needed in needed.items() if is_needed and name not in draft.answers]


def ask_about_file(draft: Draft, refusal: str) -> None:
    """These appear once a file has turned out to need them."""
    for name, (label, choices) in FILE_CHOICES.items():
        if name in refusal or name in draft.answers:
            _choice(draft, name, label, choices)
    if "layer_order" in refusal or "layer_order" in draft.answers:
        _text(draft, "layer_order", "Layer order")


def describe_fix(fix: Mapping[str, Any]) -> str:
    """Some keywords, in the words of the controls."""
    gaps = fix.get("gaps")
    words = {
        "scaling": f"{fix.get('scaling')} scaling",
        "scale_one_hot": f"the one-hot inputs {'scaled' if fix.get('scale_one_hot') else 'as is'}",
        "one_hot": f"the one-hot layout {fix.get('one_hot')}",
        "gaps": f"empty cells filled with {'0' if gaps == 'zero' else f'the {gaps}'}",
    }
    return " and ".join(words[name] for name in fix)


def _preparation(draft: Draft, model: Foreign, data: Dataset) -> None:
    _choice(
        draft,
        "scaling",
        "Scaling in training",
        SCALINGS,
        placeholder="The model's own" if model.scales_itself else "Choose one",
        help="The wrong scaling gives confident, wrong answers, so nnviz does not guess it.",
    )
    if model.unstated:
        names = dict.fromkeys([*ACTIVATIONS, draft.answers.get("activation", "relu")])
        _choice(
            draft,
            "activation",
            "Its activation",
            {name: name for name in names},
            accept_new_options=True,
            help="The file names none. Choose one, or type one a layer: tanh,relu.",
        )
    if data.categories:
        _choice(draft, "one_hot", "One-hot layout", ONE_HOT, "all")
        scaled = {False: "Left as 0 or 1", True: "Scaled with the numbers"}
        _choice(draft, "scale_one_hot", "One-hot inputs", scaled, False)
    if any(column.missing for column in data.columns if column.role == "number"):
        about = "What your own code did with them."
        _choice(draft, "gaps", "Empty number cells", GAPS, data.options.gaps, help=about)


def _own_columns(draft: Draft, data: Dataset) -> None:
    names = _ends([column.name for column in data.columns if column.name != data.label])
    columns = {name: name for name in reversed(names)}  # such columns are mostly added last
    _choice(draft, "confirm", "Column of your predictions", columns, placeholder="None")
    about = "It marks the rows kept from training. The scaling is fitted on the others."
    marker = _choice(
        draft, "held_out", "Column of held-out rows", columns, placeholder="None", help=about
    )
    values = data.table.field(marker).categories().values if marker else ()
    if marker:
        choices = {value: value for value in values[:MOST_CHOICES]}
        about = "Needed unless it is a word such as test, validation, true or 1."
        label = "Value that marks them"
        _choice(draft, "held_out_value", label, choices, placeholder="test, true or 1", help=about)
    else:
        draft.answer({"held_out_value": None})


def _details(draft: Draft, model: Foreign, data: Dataset) -> None:
    _text(draft, "inputs", "Inputs, in order", "Paste list(X.columns), or type age,plan=gold")
    names = _ends(features(data))
    spare = [name for name in draft.answers.get("left_out", ()) if name in names]
    draft.answer({"left_out": tuple(spare)})
    st.multiselect(
        "Columns that are not inputs",
        names,
        help="The model never saw these, so they are left out.",
        **_bound(draft, "left_out", spare),
    )
    with st.grid(3, min_column_width=190, vertical_alignment="bottom"):
        _text(draft, "class_names", "Class names, in order", ",".join(data.classes[:3]))
        _text(draft, "scaler_offset", "Your scaler's offsets", "Paste scaler.mean_")
        _text(draft, "scaler_spread", "Your scaler's spreads", "Paste scaler.scale_")
        if any(name in draft.answers.get("activation", "") for name in WITH_ALPHA):
            _text(draft, "alpha", "Alpha", "PyTorch's default")
        else:
            draft.answer({"alpha": None})
        if model.ends_in_logits and model.sizes[-1] > 1:
            heads = {"softmax": "softmax · one class a row", "sigmoid": "sigmoid · each on its own"}
            about = "The model stops at logits. This turns them into probabilities."
            _choice(draft, "output", "Its output", heads, "softmax", help=about)


def _second_file(draft: Draft) -> None:
    key = f"held-out file:{draft.id}"

    def uploaded() -> None:
        file = st.session_state[key]
        draft.answer({"held_out_file": file and file.getvalue()})

    st.file_uploader(
        "A file of held-out rows, in place of a column",
        key=key,
        on_change=uploaded,
        help="Rows that the table has already are marked. Otherwise they are added below it.",
    )
    if "held_out_file" in draft.answers and not st.session_state[key]:
        st.button(
            "Forget the held-out file", on_click=draft.answer, args=({"held_out_file": None},)
        )


def _ends(names: Sequence[str]) -> list[str]:
    half = MOST_CHOICES // 2
    return list(dict.fromkeys([*names[:half], *names[-half:]]))


def _bound(draft: Draft, name: str, value: Any) -> dict[str, Any]:

    def write(new: Any) -> None:
        draft.answer({name: tuple(new) if isinstance(new, list) else new})

    return bound(draft.state, f"model:{name}", value, write)


def _choice(
    draft: Draft,
    name: str,
    label: str,
    choices: Mapping[Any, str],
    default: Any = None,
    **options: Any,
) -> Any:
    if draft.answers.get(name) not in choices:  # a column of some earlier table
        draft.answer({name: None})
    value = draft.answers.get(name, default)
    st.selectbox(
        label,
        list(choices),
        index=None if default is None else 0,
        format_func=lambda choice: choices.get(choice, choice),
        help=options.pop("help", None) or ImportOptions.model_fields[name].description,
        **{"placeholder": "Choose one", **options},
        **_bound(draft, name, value),
    )
    return value


def _text(draft: Draft, name: str, label: str, placeholder: str = "") -> None:
    st.text_input(
        label,
        placeholder=placeholder,
        help=ImportOptions.model_fields[name].description,
        **_bound(draft, name, draft.answers.get(name, "")),
    )
