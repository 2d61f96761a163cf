import huggingface_hub
import pytest

from nlp.hub import EMBEDDING_REPOSITORY, REVISIONS, ModelUnavailableError, get_hub_files

PINNED_REVISION = REVISIONS[EMBEDDING_REPOSITORY]
MAIN_REVISION = "0" * 40


@pytest.fixture
def snapshots(tmp_path, monkeypatch):
    """The snapshots directory of a Hugging Face cache whose `main` branch has moved past the pinned revision."""
    monkeypatch.setattr(huggingface_hub.constants, "HF_HUB_CACHE", str(tmp_path))
    repository = tmp_path / f"models--{EMBEDDING_REPOSITORY.replace('/', '--')}"
    write_file(repository / "refs/main", MAIN_REVISION)
    write_file(repository / "snapshots" / MAIN_REVISION / "config.json")
    return repository / "snapshots"


def write_file(path, text="{}"):
    path.parent.mkdir(parents=True)
    path.write_text(text)
    return path


def test_cache_lookup_uses_pinned_revision(snapshots, monkeypatch):
    monkeypatch.setattr(huggingface_hub, "hf_hub_download", lambda *_, **__: pytest.fail("unexpected download"))
    expected = write_file(snapshots / PINNED_REVISION / "config.json")
    assert get_hub_files(EMBEDDING_REPOSITORY, ["config.json"], None) == [expected]


def test_cache_miss_downloads_pinned_revision(snapshots, monkeypatch):
    monkeypatch.setattr(huggingface_hub, "hf_hub_download", lambda _, name, revision: snapshots / revision / name)
    assert get_hub_files(EMBEDDING_REPOSITORY, ["config.json"], None) == [snapshots / PINNED_REVISION / "config.json"]


def test_models_directory_replaces_cache(tmp_path):
    expected = write_file(tmp_path / EMBEDDING_REPOSITORY / "config.json")
    assert get_hub_files(EMBEDDING_REPOSITORY, ["config.json"], tmp_path) == [expected]
    with pytest.raises(ModelUnavailableError, match=r"absent\.json does not exist"):
        get_hub_files(EMBEDDING_REPOSITORY, ["absent.json"], tmp_path)
