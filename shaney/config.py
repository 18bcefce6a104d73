"""Settings: the environment, over `.env`, over `config/shaney.toml`, over the defaults."""

import io
import os
import re
import tomllib
from collections.abc import Mapping
from dataclasses import dataclass
from difflib import get_close_matches
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from dotenv import dotenv_values
from pydantic import BaseModel, Field, ValidationError, field_validator, model_validator

from shaney.clock import ID_TIME_SHIFT
from shaney.errors import ShaneyError

ENV_FILE = Path(".env")
TOML_FILE = Path("config/shaney.toml")
_QUOTED = re.compile(r"""\A\s*(["'])(.*)\1\s*\Z""")
_TYPO_SIMILARITY = 0.92  # A variable at least this close to a setting's name is a typo.
_MAX_NAME_CHARS = 40

Seconds = Annotated[float, Field(ge=0, le=366 * 24 * 3600)]


@dataclass(frozen=True)
class Shards:
    """The share of the servers that this process looks after. With no ids, all of them."""

    count: int | None = None
    ids: tuple[int, ...] | None = None

    def owns(self, guild_id: int) -> bool:
        if not self.count or not self.ids:
            return True
        return (guild_id >> ID_TIME_SHIFT) % self.count in self.ids


class Settings(BaseModel, frozen=True, extra="forbid", hide_input_in_errors=True):
    """What the operator has set for this process. docs/settings.md describes each field."""

    discord_token: str | None = Field(None, repr=False)
    data_dir: Path = Path("data")
    database_url: str | None = Field(None, repr=False)
    key: str | None = Field(None, repr=False)
    snapshot_seconds: Seconds = 30
    timer_seconds: Seconds = 0
    cooldown_seconds: Seconds = 3
    window_words: int = Field(5_000_000, gt=0, le=1_000_000_000)
    memory_mb: int = Field(256, gt=0)
    log_level: Literal["debug", "info", "warning", "error"] = "info"
    shard_count: int | None = Field(None, gt=0, le=100_000)
    shard_ids: tuple[Annotated[int, Field(ge=0)], ...] | None = None

    @property
    def shards(self) -> Shards:
        return Shards(self.shard_count, self.shard_ids)

    @field_validator("data_dir")
    @classmethod
    def _expand_home(cls, path: Path) -> Path:
        try:
            return path.expanduser()
        except RuntimeError:
            raise ValueError("The home folder that its ~ stands for is unknown") from None

    @field_validator("window_words", "memory_mb", mode="before")
    @classmethod
    def _allow_thousands(cls, value: Any) -> Any:
        return re.sub(r",(?=\d{3}\b)", "", value) if isinstance(value, str) else value

    @field_validator("log_level", mode="before")
    @classmethod
    def _ignore_case(cls, value: Any) -> Any:
        return str(value).lower()

    @field_validator("shard_ids", mode="before")
    @classmethod
    def _split_ids(cls, value: Any) -> Any:
        if isinstance(value, list | tuple | None):
            return value
        return str(value).strip("[]").split(",")

    @model_validator(mode="after")
    def _check_shards(self) -> Self:
        ids = self.shard_ids or ()
        if len(set(ids)) < len(ids) or max(ids, default=-1) >= (self.shard_count or 0):
            raise ValueError("SHANEY_SHARD_IDS must differ, and all be below SHANEY_SHARD_COUNT")
        return self


def variable(setting: str) -> str:
    return "DISCORD_TOKEN" if setting == "discord_token" else f"SHANEY_{setting.upper()}"


def load_settings() -> Settings:
    dotenv = dotenv_values(stream=io.StringIO(_read_with_plain_spaces(ENV_FILE)), interpolate=False)
    layers = {
        str(TOML_FILE): _from_toml(),
        str(ENV_FILE): _from_variables(dotenv, str(ENV_FILE)),
        "the environment": _from_variables(os.environ, "the environment"),
    }
    values = {}
    sources = {}
    for source, layer in layers.items():
        for name, written in layer.items():
            value = written.strip() if isinstance(written, str) else written
            if value != "":
                values[name] = value
                sources[name] = source
    try:
        return Settings.model_validate(values)
    except ValidationError as error:
        detail = error.errors()[0]
        cause = detail["msg"].removeprefix("Value error, ")
        if not detail["loc"]:
            raise ShaneyError(f"{cause}.") from None
        name = str(detail["loc"][0])
        shown = name if sources[name] == str(TOML_FILE) else variable(name)
        raise ShaneyError(f"{shown} in {sources[name]} is not valid. {cause}.") from None


def write_secret(path: Path, text: str) -> None:
    """Write a file that only its owner can read, all or nothing, and sync it to disk."""
    temp_file = path.with_name(f".{path.name.removeprefix('.')}.new")
    temp_file.unlink(missing_ok=True)
    temp_file.touch(mode=0o600)
    with temp_file.open("w", encoding="utf-8") as file:
        print(text, file=file, flush=True)
        os.fsync(file.fileno())
    temp_file.replace(path)
    if os.name == "posix":
        folder = os.open(path.parent, os.O_RDONLY)
        os.fsync(folder)
        os.close(folder)


def read_text(path: Path) -> str:
    """Read a settings file in whatever encoding an editor saved it. A missing file is empty."""
    try:
        data = path.read_bytes() if path.is_file() else b""
        return io.TextIOWrapper(io.BytesIO(data), _encoding_of(data)).read()
    except (OSError, UnicodeError) as error:
        cause = error.strerror if isinstance(error, OSError) else "it is not text"
        raise ShaneyError(f"Cannot read {path}: {cause}.") from None


def _encoding_of(data: bytes) -> str:
    if b"\0" not in data and data.decode(errors="replace").encode() == data:
        return "utf-8-sig"
    import chardet  # Slow to load, with 26 MB of models.

    return chardet.detect(data, encoding_era=chardet.EncodingEra.MODERN_WEB)["encoding"] or "utf-8"


def _read_with_plain_spaces(path: Path) -> str:
    return read_text(path).replace("\xa0", " ")  # Pasting from a web page brings these.


def _from_toml() -> dict[str, Any]:
    try:
        values = tomllib.loads(_read_with_plain_spaces(TOML_FILE))
    except tomllib.TOMLDecodeError as error:
        raise ShaneyError(f"{TOML_FILE} is not valid TOML: {error}.") from None
    for name in values.keys() - Settings.model_fields.keys():
        raise _unknown_setting(name, str(TOML_FILE), list(Settings.model_fields))
    return values


def _from_variables(variables: Mapping[str, str | None], source: str) -> dict[str, Any]:
    known = {variable(name): name for name in Settings.model_fields}
    for name in variables.keys() - known.keys():
        upper = name.upper()
        if upper.startswith("SHANEY_") or get_close_matches(upper, known, cutoff=_TYPO_SIMILARITY):
            raise _unknown_setting(name, source, list(known))
    # Docker hands a value of .env over as it was written, quotes and all.
    return {
        known[name]: _QUOTED.sub(r"\2", value or "")
        for name, value in variables.items()
        if name in known
    }


def _unknown_setting(name: str, source: str, known: list[str]) -> ShaneyError:
    in_same_case = name.upper() if known[0].isupper() else name.lower()
    close = get_close_matches(in_same_case, known, n=1)
    advice = f"Did you mean {close[0]}?" if close else f"The settings are {', '.join(known)}."
    return ShaneyError(f"{name[:_MAX_NAME_CHARS]!r} in {source} is not a setting. {advice}")
