import os
from pathlib import Path

import pytest

from shaney.config import Settings, load_settings
from shaney.errors import ShaneyError

ROOT = Path(__file__).parents[1]


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    (tmp_path / "config").mkdir()
    monkeypatch.chdir(tmp_path)
    for name in [name for name in os.environ if name.startswith(("SHANEY_", "DISCORD_"))]:
        monkeypatch.delenv(name)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_the_environment_is_over_dotenv_over_toml(monkeypatch, encoding):
    Path("config/shaney.toml").write_text(
        "memory_mb\xa0= 1\nwindow_words = 1\ntimer_seconds = 1", encoding
    )
    Path(".env").write_text("SHANEY_MEMORY_MB=2\r\nSHANEY_WINDOW_WORDS=2\r\nOTHER=x", encoding)
    monkeypatch.setenv("SHANEY_MEMORY_MB", "3")
    assert load_settings() == Settings(memory_mb=3, window_words=2, timer_seconds=1)


def test_the_examples_as_they_stand_give_the_defaults():
    Path(".env").write_bytes((ROOT / ".env.example").read_bytes())
    Path("config/shaney.toml").write_bytes((ROOT / "config/shaney.example.toml").read_bytes())
    assert load_settings() == Settings()


def test_shards_own_their_share_of_servers():
    Path(".env").write_text("SHANEY_SHARD_COUNT=4\nSHANEY_SHARD_IDS=0, 1")
    assert [load_settings().shards.owns(n << 22) for n in range(5)] == [1, 1, 0, 0, 1]


@pytest.mark.parametrize(
    ("file", "text", "cause"),
    [
        (".env", "SHANEY_SNAPSHOT_SECS=5", "Did you mean SHANEY_SNAPSHOT_SECONDS"),
        (".env", "DISCORD_TOKN=hunter2", "Did you mean DISCORD_TOKEN"),
        (".env", "SHANEY_MEMORY_MB=hunter2", "SHANEY_MEMORY_MB in .env is not valid"),
        (".env", "SHANEY_TIMER_SECONDS=nan", "SHANEY_TIMER_SECONDS"),
        (".env", "SHANEY_DATA_DIR=~hunter2/data", "SHANEY_DATA_DIR .* home folder"),
        (".env", "SHANEY_SHARD_IDS=0", "below SHANEY_SHARD_COUNT"),
        ("config/shaney.toml", "memory = 5", "Did you mean memory_mb"),
        ("config/shaney.toml", "key = hunter2", "not valid TOML"),
    ],
)
def test_a_bad_setting_is_named_but_its_value_is_not(file, text, cause):
    Path(file).write_text(text)
    with pytest.raises(ShaneyError, match=cause) as caught:
        load_settings()
    assert "hunter2" not in str(caught.value)
