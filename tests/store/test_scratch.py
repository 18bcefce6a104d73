import subprocess
import sys

from shaney.config import Settings
from shaney.store.opening import open_store, scratch_folder

KILLED = """
import os, pathlib, sys
from shaney.store.opening import scratch_folder
with scratch_folder(pathlib.Path(sys.argv[1])) as folder:
    (folder / "backup.db").touch()
    os.kill(os.getpid(), 9)
"""


def test_a_killed_process_s_copy_goes_and_a_living_one_s_stays(tmp_path):
    with scratch_folder(tmp_path) as living:
        subprocess.run([sys.executable, "-c", KILLED, tmp_path], check=False)
        assert len([*tmp_path.glob(".shaney-*")]) == 2
        with open_store(Settings(data_dir=tmp_path), create=True):
            assert [*tmp_path.glob(".shaney-*")] == [living]
