"""The share store, in a folder and in a real S3 server on loopback."""

import time
import uuid
from concurrent.futures import ThreadPoolExecutor

import fsspec
import pytest
from fsspec.implementations.local import LocalFileSystem
from hypothesis import given
from hypothesis import strategies as st

from nnviz.errors import InputError
from nnviz.limits import Limits
from nnviz.sharing.keys import derived, expiry, expiry_text, new_key
from nnviz.sharing.store import DAY, ShareGoneError, Store

LIMITS = Limits(max_store_mb=1, max_share_days=7)


@pytest.fixture(scope="module")
def s3(tmp_path_factory):
    """Dummy credentials and an explicit endpoint, so that nothing leaves this machine."""
    from moto.server import ThreadedMotoServer

    server = ThreadedMotoServer("127.0.0.1", port=0, verbose=False)
    server.start()
    absent = str(tmp_path_factory.mktemp("aws") / "absent")
    with pytest.MonkeyPatch.context() as patch:
        for name, value in {
            "AWS_ENDPOINT_URL": f"http://127.0.0.1:{server.get_host_and_port()[1]}",
            "AWS_ACCESS_KEY_ID": "dummy",
            "AWS_SECRET_ACCESS_KEY": "dummy",
            "AWS_DEFAULT_REGION": "us-east-1",
            "AWS_EC2_METADATA_DISABLED": "true",
            "AWS_CONFIG_FILE": absent,
            "AWS_SHARED_CREDENTIALS_FILE": absent,
            "NO_PROXY": "127.0.0.1",
        }.items():
            patch.setenv(name, value)
        yield fsspec.filesystem("s3")
    server.stop()


@pytest.fixture(params=["folder", "s3"])
def url(request, tmp_path):
    if request.param == "folder":
        return str(tmp_path / "not" / "made" / "yet")
    bucket = uuid.uuid4().hex
    request.getfixturevalue("s3").mkdir(bucket)
    return f"s3://{bucket}/shares"


def stored(url):
    files, root = fsspec.url_to_fs(url, use_listings_cache=False)
    return sorted(path.rpartition("/")[2] for path in files.find(root))


def test_a_share_outlives_the_server_that_made_it(url):
    key = Store(url, LIMITS).put(b"one")
    assert Store(url, LIMITS).get(derived(key)) == b"one"
    [name] = stored(url)
    assert key not in name
    assert derived(key) not in name


def test_only_the_key_deletes(url):
    store = Store(url, LIMITS)
    key, other = store.put(b"one"), store.put(b"two")
    with pytest.raises(ShareGoneError):
        store.delete(derived(key))  # all that a recipient has
    store.check(derived(key))
    Store(url, LIMITS).delete(key)
    for attempt in store.check, store.get:
        with pytest.raises(ShareGoneError, match="deleted"):
            attempt(derived(key))
    assert store.get(derived(other)) == b"two"
    assert len(stored(url)) == 1


def test_an_expired_share_is_refused_and_removed(url):
    Store(url, LIMITS).remove_expired()  # there is no folder yet
    token = derived(Store(url, LIMITS).put(b"old"))
    assert expiry(token).timestamp() == pytest.approx(time.time() + 7 * DAY, abs=600)
    with fsspec.open(f"{url}/notes.share", "wb") as file:
        file.write(b"the host's own")
    six, eight = (Store(url, LIMITS, lambda days=days: time.time() + days * DAY) for days in (6, 8))
    newer = derived(six.put(b"new"))
    assert six.get(token) == b"old"
    with pytest.raises(ShareGoneError, match="expired on"):
        eight.get(token)
    eight.remove_expired()
    assert stored(url) == [f"{derived(newer)}.share", "notes.share"]


def test_a_later_date_in_the_token_opens_nothing(url):
    store = Store(url, LIMITS)
    token = derived(store.put(b"one"))
    with pytest.raises(ShareGoneError):
        store.get("9" + token[1:])


def test_a_full_store_says_so_and_keeps_what_it_has(url):
    store = Store(url, LIMITS)
    key = store.put(bytes(700_000))
    with pytest.raises(InputError, match=r"store is full.*1\.4 MB"):
        store.put(bytes(700_000))
    assert store.get(derived(key)) == bytes(700_000)
    store.delete(key)
    store.put(bytes(700_000))
    assert len(stored(url)) == 1


def test_replicas_writing_at_once_stay_within_the_quota(tmp_path):
    def put(_):
        try:
            return Store(str(tmp_path), LIMITS).put(bytes(300_000))
        except InputError:
            return None

    with ThreadPoolExecutor(8) as pool:
        keys = list(filter(None, pool.map(put, range(16))))
    assert 0 < len(keys) == len(stored(str(tmp_path))) <= 3


def test_a_write_that_fails_half_way_leaves_nothing(tmp_path, monkeypatch):
    def half(self, path, content):
        with open(path, "wb") as file:  # noqa: PTH123
            file.write(content[:2])
        raise OSError(28, "No space left on device", path)

    store = Store(str(tmp_path), LIMITS)
    token = derived(store.put(b"first"))
    monkeypatch.setattr(LocalFileSystem, "pipe_file", half)
    with pytest.raises(InputError, match="Nothing was shared") as raised:
        store.put(b"second")
    assert str(tmp_path) not in str(raised.value)
    assert store.get(token) == b"first"
    assert len(stored(str(tmp_path))) == 1


@pytest.mark.parametrize("where", ["a file/shares", "unknown://shares"])
def test_a_store_that_cannot_work_gives_a_message(tmp_path, monkeypatch, where):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "a file").touch()
    with pytest.raises(InputError, match="not working"):
        Store(where, LIMITS).put(b"one")


NEARLY = st.sampled_from(["../", "/", "*", "\n", "\0", "::", "٣"]).flatmap(
    lambda mark: st.sampled_from(
        [mark + new_key(2e9), new_key(2e9) + mark, mark + new_key(2e9)[1:]]
    )
)


@given(st.text() | NEARLY)
def test_a_malformed_token_never_reaches_the_store(text):
    store = Store("unknown://shares", LIMITS)  # to reach it would give another message
    for attempt in store.check, store.get, store.delete:
        with pytest.raises(InputError, match="not one that nnviz made"):
            attempt(text)


def test_names_are_derived_as_in_version_1():
    key = "4102444800-000102030405060708090a0b0c0d0e0f"
    assert derived(key) == "4102444800-aa0fe96632b523719bbdccbc27d6cffc"  # by sha256sum
    assert expiry_text(key) == "1 January 2100, 00:00 UTC"


def test_a_share_that_one_listing_misses_still_counts(tmp_path, monkeypatch):
    store = Store(str(tmp_path), LIMITS)
    for _ in range(3):
        store.put(bytes(300_000))
    listing, seen = LocalFileSystem.ls, set()

    def as_if_being_renamed(*args, **kwargs):
        entries = sorted(listing(*args, **kwargs), key=lambda entry: entry["name"])
        first_look = len(entries) not in seen
        seen.add(len(entries))
        return entries[1:] if first_look else entries

    with monkeypatch.context() as patch, pytest.raises(InputError, match="full"):
        patch.setattr(LocalFileSystem, "ls", as_if_being_renamed)
        store.put(bytes(300_000))
    assert len(stored(str(tmp_path))) == 3
