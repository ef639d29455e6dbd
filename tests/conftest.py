"""Real parts that several test modules share."""

import os
import shutil
import socket
import subprocess
import tempfile
from pathlib import Path

import pytest
from hypothesis import settings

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
