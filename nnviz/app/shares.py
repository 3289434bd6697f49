"""From a visitor's page to a share in the store, and from a share to another visitor's page."""

import io
from dataclasses import replace

import numpy as np

from nnviz.app.host import Host
from nnviz.app.source import WORK_PER_BYTE, is_own_file, read_sample, read_upload
from nnviz.app.state import Kept, Share, State
from nnviz.app.upload import Upload
from nnviz.data.dataset import Dataset
from nnviz.data.load import load
from nnviz.errors import InputError
from nnviz.model import check_size
from nnviz.pipeline.result import Run
from nnviz.sharing.bundle import About, Bundle, Weights, pack, unpack
from nnviz.sharing.keys import derived
from nnviz.sharing.params import NETWORK, SOURCE, only, reading_of, source_of, spelt_out, without
from nnviz.sharing.store import ShareGoneError, Store

HEAVIEST = float("inf")  # how large a share is cannot be known before it is fetched


def weights_to_share(state: State) -> list[Kept]:
    """Those made on other data stay behind: their means and categories would give it away."""
    return [kept for kept in state.kept() if source_of(kept.params) == source_of(state.params)]


def make_share(state: State, store: Store, data: Dataset) -> None:
    upload = state.upload if is_own_file(state) else None
    kept = weights_to_share(state)
    size = sum(each.nbytes for each in kept) + (upload.size if upload else 0)
    with state.host.turn(size * WORK_PER_BYTE, "Packing the share"):
        bundle = Bundle(
            spelt_out(state.params) | ({"weights": state.active.id} if state.active else {}),
            upload.name if upload else None,
            upload.content if upload else b"",
            tuple(_stored(each, data) for each in kept),
        )
        key = store.put(pack(bundle))
        # Noted before the spinner ends, where a rerun could stop this one and lose the key.
        ids = tuple(each.id for each in kept)
        state.shares.append(Share(derived(key), bundle.params, ids, key))


def open_share(state: State) -> None:
    """Take in the share that the link names. If the store fails, it is tried at the next rerun."""
    token, chosen = state.get("share"), state.get("weights")
    if not token:
        return
    host, params = state.host, without(state.params, ("share", "weights"))
    try:
        if host.store is None:
            raise ShareGoneError("This server keeps no shares.")
        host.store.check(token)
    except ShareGoneError as error:
        host.cache.forget(token)
        state.params = params
        state.notices.append(f"{error} Ask its sender for a new link.")
        return
    store = host.store
    share, upload, kept = host.cache.get(token, "share", lambda: _opened(host, store, token))
    if not only(params, SOURCE):  # the token alone opens the view that was shared
        params = without(share.params, ("weights",)) | params
        chosen = chosen or share.params.get("weights", "")
    if upload:
        state.hold(upload)
    state.shares = [*(other for other in state.shares if other.token != token), share]
    state.shelf = [*(other for other in state.shelf if other.id not in share.ids), *kept]
    by_id, network = {each.id: each for each in kept}, only(spelt_out(params), NETWORK)
    state.pinned = next((each for each in kept if each.id in params.get("pin", "")), state.pinned)
    active = by_id.get(chosen)
    state.active = active if active and only(active.params, NETWORK) == network else None
    state.params = params


def _opened(host: Host, store: Store, token: str) -> tuple[Share, Upload | None, list[Kept]]:
    with host.turn(HEAVIEST, "Opening the share"):
        bundle = unpack(store.get(token))
        upload = None if bundle.file_name is None else Upload(bundle.file_name, bundle.file, token)
        kept = [_restored(host, weights, upload, token) for weights in bundle.weights]
        host.memory.check_room(sum(each.nbytes for each in kept))
    return Share(token, bundle.params, tuple(each.id for each in kept)), upload, kept


def _stored(kept: Kept, shown: Dataset) -> Weights:
    from nnviz.formats.saved import to_bytes

    run, table = kept.run, io.BytesIO()
    if run.data.file_digest != shown.file_digest:
        run.data.cells().to_parquet(table, index=False)
    about = About(
        id=kept.id,
        title=kept.title,
        params=spelt_out(kept.params),
        reading=run.data.options.as_text(),
        data_name=run.data.name,
        data_digest=run.data.file_digest,
        notes=run.model.notes,
    )
    return Weights(
        about,
        to_bytes(run.model, run.settings),
        b"" if run.held_out is None else np.packbits(run.held_out).tobytes(),
        run.history.to_json() if run.history else b"",
        table.getvalue(),
    )


def _restored(host: Host, weights: Weights, upload: Upload | None, token: str) -> Kept:
    from nnviz.formats.saved import from_bytes
    from nnviz.training.history import History

    about, options = weights.about, reading_of(weights.about.reading)
    if weights.table:
        data = load(weights.table, name=about.data_name, limits=host.limits, **dict(options))
    elif upload:
        data = read_upload(host, upload, options)
    else:
        data = read_sample(host, source_of(about.params) | about.reading)
    if not weights.table and data.file_digest != about.data_digest:
        raise InputError("The host has changed this data since it was shared. Ask for a new link.")
    model, settings = from_bytes(weights.model, host.limits)
    check_size(model.network.sizes, data.rows, host.limits)
    bits = np.frombuffer(weights.held_out, np.uint8)
    run = Run(
        data,
        settings,
        replace(model, notes=about.notes),
        host.limits,
        np.unpackbits(bits, count=data.rows).astype(bool) if weights.held_out else None,
        History.from_json(weights.history) if weights.history else None,
    )
    return Kept(run, about.params, about.title, about.id, share=token)
