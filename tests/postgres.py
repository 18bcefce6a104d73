"""A PostgreSQL server of the tests' own, on loopback."""

import os
import shutil
import socket
import subprocess
import tempfile
from contextlib import contextmanager
from itertools import count
from pathlib import Path

import psycopg


def find_programs():
    found = [
        *Path("/usr/lib/postgresql").glob("*/bin/initdb"),
        *filter(None, [shutil.which("initdb")]),
    ]
    return Path(found[0]).resolve().parent if found else None


class Postgres:
    def __init__(self, folder):
        self._folder = folder
        self._names = count()
        with socket.create_server(("127.0.0.1", 0)) as probe:
            self._port = probe.getsockname()[1]

    @classmethod
    @contextmanager
    def running(cls):
        with tempfile.TemporaryDirectory() as folder:
            server = cls(folder)
            if os.geteuid() == 0:
                shutil.chown(folder, "nobody")
            server._run("initdb", "--auth=trust", "--username=shaney", "--no-sync", "-E", "UTF8")
            rules = Path(folder, "data/pg_hba.conf")
            rules.write_text(f"host all guarded 127.0.0.1/32 scram-sha-256\n{rules.read_text()}")
            server.control("start")
            try:
                yield server
            finally:
                server.control("stop")

    def control(self, action):
        options = f"-p {self._port} -h 127.0.0.1 -k '' -c fsync=off -c autovacuum=off -c jit=off"
        self._run("pg_ctl", action, "-m", "fast", "-o", options, "-l", f"{self._folder}/data/log")

    def new_database(self, copy_of="template1"):
        server, name = f"postgresql://shaney@127.0.0.1:{self._port}", f"test{next(self._names)}"
        with psycopg.connect(f"{server}/postgres", autocommit=True) as connection:
            connection.execute(f"CREATE DATABASE {name} TEMPLATE {copy_of.split('/')[-1]}")
        return f"{server}/{name}"

    def new_database_with_password(self, password):
        """The URL leaves the password out. There is one such role, so call this only once."""
        url = self.new_database()
        with psycopg.connect(url, autocommit=True) as connection:
            connection.execute(f"CREATE ROLE guarded SUPERUSER LOGIN PASSWORD '{password}'")
        return url.replace("shaney@", "guarded@")

    def _run(self, program, *arguments):
        subprocess.run(
            [find_programs() / program, "-D", f"{self._folder}/data", *arguments],
            user="nobody" if os.geteuid() == 0 else None,  # PostgreSQL refuses to run as root.
            cwd=self._folder,
            check=True,
            stdout=subprocess.DEVNULL,
        )
