"""Real parts that several test modules share."""

import json
import os
import shutil
import socket
import subprocess
import tarfile
import tempfile
from pathlib import Path

import duckdb
import numpy as np
import pandas as pd
import pytest
from hypothesis import settings

from segmentry.flows.cli import main
from segmentry.flows.demo_shop import write_orders

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def require():
    """Skips a test whose outside part is absent. CI has them all, so there it fails."""

    def check(found, reason):
        if not found:
            (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)(reason)
        return found

    return check


@pytest.fixture(scope="session")
def shared(require):
    """The folder of public data sets."""
    data = Path(__file__).resolve().parents[2] / "shared" / "data"
    require(data.is_dir(), "../shared/data is absent")
    return data


@pytest.fixture(scope="session")
def free_port():
    def find():
        with socket.socket() as probe:
            probe.bind(("127.0.0.1", 0))
            return probe.getsockname()[1]

    return find


@pytest.fixture(scope="session")
def postgres(require, free_port):
    """The URL, password included, of a Postgres server on loopback."""
    found = sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb")) or [shutil.which("initdb")]
    programs = Path(require(found[-1], "Postgres is not installed")).resolve().parent
    user = "postgres" if os.geteuid() == 0 else None  # Postgres refuses to run as root.
    password, port = "planted-Pw-7731", free_port()
    with tempfile.TemporaryDirectory() as home:
        Path(home, "password").write_text(password)
        if user:
            shutil.chown(home, user)

        def call(program, *arguments):
            command = [programs / program, "-D", "data", *arguments]
            subprocess.run(command, cwd=home, user=user, check=True, stdout=subprocess.DEVNULL)

        call("initdb", "-U", "shop", "-A", "scram-sha-256", "--pwfile=password", "-EUTF8", "-N")
        call("pg_ctl", "-l", "log", "-o", f"-h 127.0.0.1 -p {port} -k {home} -F", "start")
        yield f"postgresql://shop:{password}@127.0.0.1:{port}/postgres"
        call("pg_ctl", "-m", "immediate", "stop")


@pytest.fixture(scope="session")
def demo_orders(tmp_path_factory):
    """A Parquet file of an invented shop's orders, which end on 2025-12-31."""
    path = tmp_path_factory.mktemp("shop") / "orders.parquet"
    write_orders(path, customers=1200, seed=1)
    return path


@pytest.fixture
def cli(tmp_path, monkeypatch, capsys):
    """Calls the command line in an empty folder, checks its status, and gives what it printed."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("PREFECT_API_URL", raising=False)
    monkeypatch.setenv("PREFECT_HOME", str(tmp_path / ".prefect"))  # Nor a login in a profile.

    def call(*words, status=0):
        found = main([str(word) for word in words])
        printed = capsys.readouterr()
        assert found == status, printed.err
        if "--json" in words and not status:
            return json.loads(printed.out)
        return printed.err if status else printed.out

    return call


@pytest.fixture
def ask(tmp_path):
    """Queries an output folder as an analyst does, with nothing of Segmentry's."""

    def query(sql, out="segments"):
        with duckdb.connect(tmp_path / out / "segments.duckdb", read_only=True) as connection:
            return connection.execute(sql).fetchall()

    return query


@pytest.fixture(
    params=sorted(Path(__file__).parent.glob("released/*.tar.xz")), ids=lambda p: p.name
)
def released(request, tmp_path):
    """Unpacks into tmp_path the folders and sources that released/write_folders.py describes."""
    with tarfile.open(request.param) as archive:
        archive.extractall(tmp_path, filter="tar")
    return tmp_path


@pytest.fixture
def groups(tmp_path):
    """Writes a customer table of separated groups, given as {name: (size, x, y)}."""

    def write(sizes, seed=0):
        random = np.random.default_rng(seed)
        parts = [
            pd.DataFrame(random.normal((x, y), 1, (size, 2)), columns=["x", "y"]).assign(
                customer_id=[f"{name}{i}" for i in range(size)]
            )
            for name, (size, x, y) in sizes.items()
        ]
        path = tmp_path / "groups.parquet"
        pd.concat(parts).to_parquet(path, index=False)
        return path

    return write
