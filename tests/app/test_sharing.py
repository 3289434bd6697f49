"""The Share control: what a link carries, and what its recipient sees."""

import re
import shutil
from urllib.parse import parse_qsl, urlsplit

import numpy as np
import pytest
from streamlit.testing.v1 import AppTest

import nnviz
from nnviz.data.samples import SAMPLES
from nnviz.sharing.keys import derived
from tests.serving import ROOT

IRIS = SAMPLES["iris"].content()
FIXTURE = ROOT / "tests/sharing/version_1.share"


@pytest.fixture
def store(tmp_path, monkeypatch):
    monkeypatch.setenv("NNVIZ_SHARE_STORE", str(tmp_path / "shares"))
    return tmp_path / "shares"


def upload(app, content=IRIS, name="flowers.csv"):
    app.file_uploader(key="upload").set_value((name, content, "text/csv")).run()
    assert not app.exception
    return app


def panel(app, button=None):
    """Open the Share control, perhaps press a button, and give the links that it shows."""
    for pressed in [None, button] if button else [None]:
        if pressed:
            press(app, pressed, run=False)
        app.session_state["share panel"] = True
        app.run()
        assert not app.exception
    links = [re.search(r'/\?[^"]*', code.value.replace("&amp;", "&")) for code in app.code]
    return [dict(parse_qsl(urlsplit(link[0]).query, True)) for link in links if link]


def share(app):
    link, deleting, _ = panel(app, "Share with my data")
    return link, deleting


def press(app, label, run=True):
    button = next(button for button in app.button if button.label == label).click()
    if run:
        button.run()


def words(app):
    kinds = "markdown", "caption", "text", "info", "warning", "error", "success"
    return " ".join(element.value for kind in kinds for element in getattr(app, kind))


def charts(app):
    specs = [chart.proto.spec for chart in app.get("plotly_chart")]
    assert specs
    return specs


def state(app):
    return app.session_state["state"]


def train(app):
    state(app).change({"page": "train", "speed": "full", "epochs": 3})
    press(app.run(), "Start")
    app.session_state["practice"].job.wait()
    return app.run()


def turn_to(app, page):
    state(app).change({"page": page})
    assert not app.run().exception
    return app


@pytest.mark.parametrize(
    "view", [{"page": "row", "row": "17"}, {"page": "compare", "pin": "activation=sigmoid"}]
)
def test_the_link_restores_the_view(open_app, view):
    sender = open_app(data="penguins", label="island", hidden="3", seed="5", **view)
    link = panel(sender)[0]
    assert link.items() >= {"v": "1", "init": "auto", "holdout": "0.2", **view}.items()
    assert "The data travels" in words(sender)
    assert charts(open_app(**link)) == charts(sender)


def test_a_link_to_an_upload_asks_for_the_file_and_knows_it(open_app, store):
    sender = upload(open_app(activation="tanh"))
    state(sender).change({"label": ""})
    link = panel(sender)[0]
    assert "does not travel" in words(sender)
    assert not store.exists()

    recipient = open_app(**link)
    assert "Upload that file" in words(recipient)
    assert not recipient.get("plotly_chart")
    assert charts(upload(recipient, name="renamed.csv")) == charts(sender)
    assert not recipient.warning
    assert "is not the file" in words(upload(open_app(**link), IRIS.replace(b"5.1", b"5.2", 1)))


def test_without_a_store_a_host_offers_the_report_and_says_how(open_app, monkeypatch):
    monkeypatch.delenv("NNVIZ_SHARE_STORE", raising=False)
    app = upload(open_app())
    panel(app)
    assert "Share with my data" not in [button.label for button in app.button]
    assert "NNVIZ_SHARE_STORE" in words(app)
    assert "Report (HTML)" in [each.proto.label for each in app.get("download_button")]


def test_the_local_launcher_has_a_private_folder_from_the_start(tmp_path, monkeypatch):
    monkeypatch.delenv("NNVIZ_SHARE_STORE", raising=False)
    monkeypatch.setattr("click.get_app_dir", lambda name: tmp_path / name)
    monkeypatch.setattr("sys.argv", ["local.py"])
    app = AppTest.from_file(str(ROOT / "nnviz/app/local.py"), default_timeout=120).run()
    link, _ = share(upload(app))
    assert "on this computer only" in words(app)
    [stored] = (tmp_path / "nnviz/shares").iterdir()
    assert stored.stem == derived(link["share"])
    assert stored.parent.stat().st_mode & 0o077 == 0


def test_the_recipient_sees_the_same_pages_of_a_trained_network(open_app, store):
    sender = train(upload(open_app(hidden="5", norm="batch")))
    link, _ = share(sender)
    assert "share" not in sender.query_params
    recipient = open_app(**link)
    assert recipient.query_params == link
    mine, theirs = state(sender).active.run, state(recipient).active.run
    assert theirs.summary() == mine.summary()
    np.testing.assert_array_equal(theirs.held_out, mine.held_out)
    for page in "train", "evaluate", "explore", "row":
        assert charts(turn_to(recipient, page)) == charts(turn_to(sender, page))
    assert state(open_app(**link)).active.run is theirs  # a class holds one copy
    assert state(open_app(share=link["share"])).active.run is theirs
    assert state(open_app(**link | {"seed": "9"})).active is None


def test_weights_trained_after_a_share_are_not_said_to_travel(open_app, store):
    app = upload(open_app())
    first, _ = share(app)
    assert panel(train(app))[0]["share"] == first["share"]
    assert "The weights on show do not" in words(app)
    second = panel(app, "Share with my data")[0]
    assert second["share"] != first["share"]
    assert "The weights on show do not" not in words(app)


def test_pinned_weights_travel_and_those_from_other_data_stay(open_app, store):
    sender = train(upload(open_app()))
    state(sender).change({"data": "wine", "file": None})
    turn_to(train(sender.run()), "compare")
    state(sender).change({"seed": 3})
    link, _ = share(sender)
    recipient = open_app(**link)
    assert charts(recipient) == charts(sender)
    assert state(recipient).upload is None
    assert [kept.run.data.name for kept in state(recipient).shelf] == ["wine"]


@pytest.mark.parametrize("more_rows", [False, True])
def test_an_imported_model_travels_with_its_roles_and_held_out_rows(open_app, store, more_rows):
    table = nnviz.load("penguins").cells().assign(split=lambda t: t.index % 4 == 0)
    sender = upload(open_app(), table[:300].to_csv(index=False).encode())
    model = nnviz.train(table.drop(columns=["island", "split"]), epochs=1)
    held = {"held_out_file": table[300:]} if more_rows else {"held_out": "split"}
    mine = nnviz.run(state(sender).uploaded_data, model=model, **held)
    state(sender).keep(mine, "imported")
    theirs = state(open_app(**share(sender)[0])).active.run
    assert theirs.probabilities().equals(mine.probabilities())
    np.testing.assert_array_equal(theirs.held_out, mine.held_out)
    assert theirs.summary()["output"] == mine.summary()["output"]
    assert theirs.network.origin == mine.network.origin


def test_the_sharer_alone_can_delete_even_from_another_tab(open_app, store):
    link, deleting = share(upload(open_app()))
    recipient = open_app(**link)
    assert deleting["delete"] not in str(panel(recipient))
    press(open_app(delete=link["share"]), "Delete the share")
    later = open_app(**deleting)
    assert len(list(store.iterdir())) == 1  # opening the link is not enough
    press(later, "Delete the share")
    assert not list(store.iterdir())
    too_late = open_app(**link)
    assert "was deleted" in words(too_late)
    assert not too_late.get("plotly_chart")


def test_deleting_from_the_panel_takes_the_share_out_of_the_link(open_app, store):
    app = upload(open_app())
    share(app)
    panel(app, "Delete now")
    assert "share" not in panel(app)[0]
    assert not list(store.iterdir())


def test_a_failing_store_gives_a_message_and_the_link_stays_good(open_app, store):
    link, _ = share(upload(open_app()))
    away = store.rename(store.with_name("away"))
    store.touch()
    sender = upload(open_app())
    assert "share" not in panel(sender, "Share with my data")[0]
    assert "Nothing was shared" in words(sender)
    recipient = open_app(share=link["share"])
    assert "still good" in words(recipient)
    assert recipient.query_params == {"share": link["share"]}
    store.unlink()
    away.rename(store)
    assert recipient.run().text[0].value.startswith("flowers.csv")


def test_a_share_of_version_1_still_opens(open_app, store):
    token = "4102444800-" + "0" * 32
    store.mkdir()
    shutil.copy(FIXTURE, store / f"{derived(token)}.share")
    app = open_app(share=token)
    run = state(app).active.run
    assert (state(app).get("page"), run.data.name, run.data.rows) == (
        "evaluate",
        "flowers.csv",
        150,
    )
    assert (len(run.history.epochs), run.held_out.sum()) == (3, 30)
    np.testing.assert_allclose(
        run.probabilities().iloc[0], [0.009612, 0.882794, 0.107593], atol=1e-5
    )


def test_a_hosts_files_appear_as_samples(open_app, tmp_path, monkeypatch):
    folder = tmp_path / "course"
    folder.mkdir()
    for name in "week 1.csv", "wine.csv", ".hidden.csv", "notes.md", "../outside.csv":
        (folder / name).write_bytes(IRIS)
    monkeypatch.setenv("NNVIZ_DATA_DIR", str(folder))
    app = open_app(data="week 1")
    assert app.selectbox(key="control:data").options[:3] == ["week 1", "wine.csv", "Wine"]
    assert "150 rows" in app.text[0].value
    (folder / "week 1.csv").write_bytes(IRIS.rstrip().rpartition(b"\n")[0])
    assert "149 rows" in app.run().text[0].value
    for name in "../outside.csv", ".hidden.csv":
        assert "no sample called" in words(open_app(data=name))


def test_an_embedded_page_shows_the_chosen_controls_only(open_app):
    frame = panel(open_app(data="iris"))[-1]
    assert frame.pop("embed") == "true"
    app = open_app(**frame)
    assert [box.label for box in app.selectbox] == ["Scaling", "Activation", "Initialisation"]
    assert not app.sidebar.children
    assert not app.file_uploader
    before = charts(app)
    assert charts(app.selectbox(key="control:activation").set_value("tanh").run()) != before
    assert not open_app(controls="none").selectbox
