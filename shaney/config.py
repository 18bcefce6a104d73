"""Settings: the environment, over `.env`, over `config/shaney.toml`, over the defaults."""

import io
import os
import re
import tomllib
from collections.abc import Mapping
from dataclasses import dataclass, field
from difflib import get_close_matches
from pathlib import Path
from typing import Annotated, Any, Literal, get_type_hints

import msgspec
from dotenv import dotenv_values
from msgspec import Meta

from shaney.clock import ID_TIME_SHIFT
from shaney.disk import encoding_of
from shaney.errors import ShaneyError

ENV_FILE = Path(".env")
TOML_FILE = Path("config/shaney.toml")
_QUOTED = re.compile(r"""\A\s*(["'])(.*)\1\s*\Z""")
_TYPO_SIMILARITY = 0.92  # A variable at least this close to a setting's name is a typo.

_THOUSANDS = re.compile(r",(?=\d{3}\b)")

Seconds = Annotated[float, Meta(ge=0, le=366 * 24 * 3600)]


@dataclass(frozen=True)
class Shards:
    """The share of the servers that this process looks after. With no ids, all of them."""

    count: int | None = None
    ids: tuple[int, ...] | None = None

    def owns(self, guild_id: int) -> bool:
        if not self.count or not self.ids:
            return True
        return (guild_id >> ID_TIME_SHIFT) % self.count in self.ids


@dataclass(frozen=True)
class Settings:
    """What the operator has set for this process. docs/settings.md describes each field."""

    discord_token: str | None = field(default=None, repr=False)
    data_dir: Path = Path("data")
    database_url: str | None = field(default=None, repr=False)
    key: str | None = field(default=None, repr=False)
    snapshot_seconds: Seconds = 30
    timer_seconds: Seconds = 0
    cooldown_seconds: Seconds = 3
    window_words: Annotated[int, Meta(gt=0, le=1_000_000_000)] = 5_000_000
    memory_mb: Annotated[int, Meta(gt=0)] = 256
    log_level: Literal["debug", "info", "warning", "error"] = "info"
    shard_count: Annotated[int, Meta(gt=0, le=100_000)] | None = None
    shard_ids: tuple[Annotated[int, Meta(ge=0)], ...] | None = None

    @property
    def shards(self) -> Shards:
        return Shards(self.shard_count, self.shard_ids)


TYPES = get_type_hints(Settings, include_extras=True)
_NUMBERS = [name for name in TYPES if name.endswith(("_seconds", "_words", "_mb", "_count"))]
# What a value must be. The library's own words could quote it, and it may be a misplaced secret.
_RULES = dict.fromkeys(_NUMBERS, "a number of seconds, from 0 to a year's") | {
    "data_dir": "a path, and any ~ must stand for a known home folder",
    "window_words": "a whole number from 1 to 1,000,000,000",
    "memory_mb": "a whole number above 0",
    "log_level": "debug, info, warning or error",
    "shard_count": "a whole number from 1 to 100,000",
    "shard_ids": "whole numbers with commas between, such as 0,1",
}


def variable(setting: str) -> str:
    return "DISCORD_TOKEN" if setting == "discord_token" else f"SHANEY_{setting.upper()}"


def load_settings() -> Settings:
    # Pasting from a web page brings no-break spaces.
    toml, dotenv = (read_text(path).replace("\xa0", " ") for path in (TOML_FILE, ENV_FILE))
    in_dotenv = dotenv_values(stream=io.StringIO(dotenv), interpolate=False)
    layers = {
        str(TOML_FILE): _from_toml(toml),
        str(ENV_FILE): _from_variables(in_dotenv, str(ENV_FILE)),
        "the environment": _from_variables(os.environ, "the environment"),
    }
    given: dict[str, tuple[Any, str]] = {}
    for source, layer in layers.items():
        given |= {name: (value, source) for name, value in layer.items() if str(value).strip()}
    settings = Settings(**{name: _checked(name, *given[name]) for name in given})
    ids = settings.shard_ids or ()
    if len(set(ids)) < len(ids) or max(ids, default=-1) >= (settings.shard_count or 0):
        raise ShaneyError("SHANEY_SHARD_IDS must differ, and all be below SHANEY_SHARD_COUNT.")
    return settings


def read_text(path: Path) -> str:
    """Read a settings file in whatever encoding an editor saved it. A missing file is empty."""
    try:
        data = path.read_bytes() if path.is_file() else b""
        return io.TextIOWrapper(io.BytesIO(data), encoding_of(data) or "utf-8").read()
    except (OSError, UnicodeError) as error:
        cause = error.strerror if isinstance(error, OSError) else "it is not text"
        raise ShaneyError(f"Cannot read {path}: {cause}.") from None


def _checked(name: str, value: Any, source: str) -> Any:
    try:
        if isinstance(value, str):
            value = float(_THOUSANDS.sub("", value)) if name in _NUMBERS else value.strip()
        if name == "shard_ids" and not isinstance(value, list):
            value = list(map(int, str(value).strip("[]").split(",")))
        if name == "data_dir":
            return Path(value).expanduser()
        value = str(value).lower() if name == "log_level" else value
        return msgspec.convert(value, TYPES[name], strict=False)
    except (ValueError, TypeError, RuntimeError):
        shown = name if source == str(TOML_FILE) else variable(name)
        rule = _RULES.get(name, "text")
        raise ShaneyError(f"{shown} in {source} is not valid. It must be {rule}.") from None


def _from_toml(text: str) -> dict[str, Any]:
    try:
        values = tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        raise ShaneyError(f"{TOML_FILE} is not valid TOML: {error}.") from None
    for name in values.keys() - TYPES.keys():
        raise _unknown_setting(name, str(TOML_FILE), list(TYPES))
    return values


def _from_variables(variables: Mapping[str, str | None], source: str) -> dict[str, Any]:
    known = {variable(name): name for name in TYPES}
    for name in variables.keys() - known.keys():
        upper = name.upper()
        if upper.startswith("SHANEY_") or get_close_matches(upper, known, cutoff=_TYPO_SIMILARITY):
            raise _unknown_setting(name, source, list(known))
    # Docker hands a value of .env over as it was written, quotes and all.
    given = (name for name in variables if name in known)
    return {known[name]: _QUOTED.sub(r"\2", variables[name] or "") for name in given}


def _unknown_setting(name: str, source: str, known: list[str]) -> ShaneyError:
    in_same_case = name.upper() if known[0].isupper() else name.lower()
    close = get_close_matches(in_same_case, known, n=1)
    advice = f"Did you mean {close[0]}?" if close else f"The settings are {', '.join(known)}."
    return ShaneyError(f"{name[:40]!r} in {source} is not a setting. {advice}")
