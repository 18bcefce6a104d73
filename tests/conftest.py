import shutil
import signal

import pytest
from hypothesis import HealthCheck
from hypothesis import settings as hypothesis_settings
from threadpoolctl import threadpool_limits

from shaney import process
from shaney.config import Settings
from shaney.store import reserve
from shaney.store.cipher import new_key
from shaney.store.opening import open_store
from tests.forking import run_shaney
from tests.helpers import MovableClock
from tests.loopback.process import Process, environment
from tests.loopback.server import Discord
from tests.postgres import Postgres, find_programs

hypothesis_settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=HealthCheck
)
hypothesis_settings.load_profile("seeded")


@pytest.fixture(scope="session", autouse=True)
def tuned_as_the_product_is():
    threadpool_limits(1)
    process.tune_for_serving()
    reserve.BYTES = 1  # One block, or each test would leave megabytes behind.


@pytest.fixture(scope="session")
def postgres():
    if not find_programs():
        pytest.skip("PostgreSQL's server programs are not installed")
    with Postgres.running() as server:
        yield server


@pytest.fixture(params=["sqlite", "postgresql"])
def settings(request, tmp_path):
    """Where a test asks for the `store` too, it is copied, which is quicker than migrating."""
    folder, is_made = tmp_path / "data", "store" in request.fixturenames
    if request.param == "sqlite":
        if is_made:
            shutil.copytree(request.getfixturevalue("new_data_folder"), folder)
        return Settings(data_dir=folder)
    postgres = request.getfixturevalue("postgres")
    if not is_made:
        return Settings(data_dir=folder, database_url=postgres.new_database(), key=new_key())
    made = request.getfixturevalue("new_postgres_store")
    url = postgres.new_database(copy_of=made.database_url)
    return Settings(data_dir=folder, database_url=url, key=made.key)


@pytest.fixture(scope="session")
def new_data_folder(tmp_path_factory):
    with open_store(Settings(data_dir=(folder := tmp_path_factory.mktemp("data"))), create=True):
        return folder


@pytest.fixture(scope="session")
def new_postgres_store(postgres, tmp_path_factory):
    folder = tmp_path_factory.mktemp("data")
    settings = Settings(data_dir=folder, database_url=postgres.new_database(), key=new_key())
    with open_store(settings, create=True):
        return settings


@pytest.fixture
def clock():
    return MovableClock()


@pytest.fixture
def store(settings, clock):
    with open_store(settings, create=True, clock=clock) as store:
        yield store


@pytest.fixture
async def discord():
    async with Discord().running() as discord:
        yield discord
    assert discord.refused == []
    for post in discord.posts:
        assert post["request"]["allowed_mentions"] == {"parse": []}
        # An edit of a deferred answer cannot suppress embeds, so it must have nothing to embed.
        is_bare = post["request"].get("is_edit") and "://" not in post["content"]
        assert is_bare or post["request"]["flags"] & 4, "embeds are not suppressed"


@pytest.fixture
def room(discord):
    return discord.add_channel(discord.add_guild())


@pytest.fixture
async def spawn(discord, tmp_path):
    """Start `shaney` as a process that lives no longer than the test."""
    started = []

    async def spawn(*arguments, **variables):
        started.append(await Process.start(discord, tmp_path, *arguments, **variables))
        return started[-1]

    yield spawn
    for child in started:
        await child.stop(signal.SIGKILL)
        assert "Traceback" not in child.output


@pytest.fixture
def shaney(tmp_path):
    """Run one of the commands that never talk to Discord."""

    def shaney(command, *arguments, stdin="", **variables):
        assert command not in ("run", "doctor")
        result = run_shaney(
            [command, *map(str, arguments)], stdin, tmp_path, environment(**variables)
        )
        assert "Traceback" not in result.stderr
        return result

    return shaney
