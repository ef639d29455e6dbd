"""The flows on a real Prefect server and a real Dask cluster, each in a process of its own."""

import json
import os
import re
import signal
import sqlite3
import subprocess
import sys
import time
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from urllib.parse import urlsplit

import duckdb
import httpx
import pandas as pd
import psutil
import pytest
from adbc_driver_postgresql import dbapi
from distributed import Client, Event, LocalCluster, WorkerPlugin

from segmentry.flows.orchestration.mailboxes import mailboxes
from segmentry.flows.shares import read_share
from segmentry.settings.job import resolve_job
from segmentry.store.locking import locked

SEGMENTRY = [sys.executable, "-m", "segmentry"]
STEPS = {
    "read_customers",
    "recall_history",
    "scale_features",
    "fit_model",
    "describe_segments",
    "forecast_customers",
    "record",
    "publish",
}


def eventually(probe, seconds=120):
    deadline = time.monotonic() + seconds
    while not (found := probe()):
        assert time.monotonic() < deadline
        time.sleep(0.2)
    return found


class Server:
    """The server that `segmentry schedule` starts."""

    def __init__(self, home, address, environment):
        self.home, self.api = home, f"{address}/api"
        self.environment = environment | {"PREFECT_API_URL": self.api}

    def post(self, path, body):
        """A server whose SQLite is busy answers 503, and Prefect's own client then tries again."""

        def answers():
            answer = httpx.post(f"{self.api}/{path}", json=body, timeout=60, trust_env=False)
            return answer.status_code != 503 and answer

        return eventually(answers).raise_for_status().json()

    def find(self, kind, **filters):
        return self.post(f"{kind}/filter", filters)

    def trigger(self, name=None):
        """Makes a run of a deployment due now."""
        found = next(d for d in self.find("deployments") if name in (None, d["name"]))
        self.post(f"deployments/{found['id']}/create_flow_run", {})

    def states(self):
        return {run["state_name"] for run in self.find("flow_runs")}

    def tasks_of(self, out):
        (run,) = [r for r in self.find("flow_runs") if r["parameters"].get("out") == str(out)][
            :1
        ] or [None]
        return self.find("task_runs", flow_runs={"id": {"any_": [run["id"]]}}) if run else []

    def python(self, script, *arguments):
        subprocess.run([sys.executable, "-c", script, *arguments], env=self.environment, check=True)

    def run(self, *words):
        command = [*SEGMENTRY, *map(str, words)]
        return subprocess.run(command, env=self.environment, capture_output=True, text=True)

    def assert_nowhere(self, secret):
        files = [path for path in self.home.rglob("*") if path.is_file()]
        assert self.home / "prefect.db" in files
        assert not [path for path in files if secret.encode() in path.read_bytes()]


def environment_in(home):
    plain = {name: value for name, value in os.environ.items() if not name.startswith("PREFECT_")}
    return plain | {"PREFECT_HOME": str(home), "PREFECT_RUNNER_POLL_FREQUENCY": "1"}


@pytest.fixture(scope="module")
def orders_url(postgres, demo_orders):
    with dbapi.connect(postgres) as connection, connection.cursor() as cursor:
        cursor.adbc_ingest(
            "scheduled_orders", duckdb.read_parquet(str(demo_orders)).to_arrow_table()
        )
        connection.commit()
    return postgres


@contextmanager
def scheduled(home, port):
    """Runs `segmentry schedule` on the config file in a Prefect home."""
    command = [*SEGMENTRY, "schedule", "--config", home / "shop.toml", "--cron", "* * * * *"]
    command += ["--timezone", "Asia/Kolkata", "--port", str(port)]
    log, environment = home / "schedule.log", environment_in(home)
    with log.open("w") as output:
        process = subprocess.Popen(command, env=environment, stdout=output, stderr=output)
    try:
        printed = eventually(
            lambda: re.search(r"Prefect UI: (\S+)\nNext runs \(Asia", log.read_text())
        )
        yield Server(home, printed[1], environment), process
    finally:
        process.send_signal(signal.SIGINT)
        process.wait(60)


@pytest.fixture(scope="module")
def server(tmp_path_factory, demo_orders, free_port):
    """A schedule that was killed during a run, with its server, and has been started again."""
    home = tmp_path_factory.mktemp("prefect")
    (home / "shop.toml").write_text(f"source = '{demo_orders}'\nout = 'weekly'\n")
    with locked(home / "weekly"), scheduled(home, free_port()) as (first, process):
        eventually(lambda: first.find("deployments"))
        first.trigger()
        eventually(lambda: "Running" in first.states())  # It waits for the folder.
        first.trigger()
        eventually(lambda: "Cancelled" in first.states())
        for victim in (parent := psutil.Process(process.pid), *parent.children(recursive=True)):
            with suppress(psutil.NoSuchProcess):
                victim.kill()
    with scheduled(home, free_port()) as (second, process):
        yield second
    assert process.returncode == 0
    with pytest.raises(httpx.ConnectError):
        second.find("flow_runs")


def test_a_flow_run_shows_tasks_logs_and_artifacts(server, demo_orders, tmp_path):
    profiles = tmp_path / "profiles.toml"  # As `prefect cloud login` leaves it.
    profiles.write_text(f"active = 'shop'\n[profiles.shop]\nPREFECT_API_URL = '{server.api}'\n")
    summary = json.loads(
        subprocess.check_output(
            [*SEGMENTRY, "run", demo_orders, "--out", tmp_path, "--json"],
            env=environment_in(server.home) | {"PREFECT_PROFILES_PATH": str(profiles)},
        )
    )
    titles = {step.replace("_", " ").capitalize() for step in STEPS}
    eventually(lambda: {task["name"] for task in server.tasks_of(tmp_path)} == titles)
    assert any(f"K={summary['k']}" in log["message"] for log in server.find("logs"))
    artifacts = {artifact["key"]: artifact["data"] for artifact in server.find("artifacts")}
    assert summary["segments"][1]["name"] in artifacts["segmentry-segments"]
    assert "customers as of" in artifacts["segmentry-summary"]


def test_a_locked_source_is_retried_and_refused_input_is_not(server, demo_orders, tmp_path):
    shop, out = tmp_path / "shop.duckdb", tmp_path / "out"
    with duckdb.connect(shop) as writer:
        writer.execute(f"create table orders as from '{demo_orders}'")
        process = subprocess.Popen([*SEGMENTRY, "run", shop, "--out", out], env=server.environment)
        eventually(lambda: any("Retry" in task["state_name"] for task in server.tasks_of(out)))
    assert process.wait(120) == 0
    assert (out / "report.html").exists()

    refused = server.run("run", shop, "--table", "absent", "--out", tmp_path / "refused")
    assert (refused.returncode, "Traceback" in refused.stderr) == (2, False)
    (task,) = eventually(
        lambda: [t for t in server.tasks_of(tmp_path / "refused") if t["end_time"]]
    )
    assert (task["state_name"], task["run_count"]) == ("Failed", 1)
    of_run = {"flow_run_id": {"any_": [task["flow_run_id"]]}}
    assert not any("Traceback" in log["message"] for log in server.find("logs", logs=of_run))


FLOWS = """
import sys, pandas
from urllib.parse import urlsplit
from segmentry import run
from segmentry.flows import backfill_segments, score_customers, segment_customers
from segmentry.flows.orchestration.passwords import with_block_password
from segmentry.settings.job import resolve_job
from prefect.blocks.system import Secret
url, out = sys.argv[1:]
password, options = urlsplit(url).password, {"table": "scheduled_orders", "out": out}
Secret(value=password).save("shop")
Secret(value="1234.50").save("digits")
job = resolve_job("postgresql://shop@db", None, None, {"password_block": "digits"})
assert with_block_password(job).sources[0].endswith("=1234.50")
assert segment_customers(f"host=db password={password}", return_state=True, **options).is_failed()
backfill_segments(url, every="year", **options)
segment_customers(url.replace(f":{password}", ""), password_block="shop", k=6, **options)
assert score_customers(url, to=f"{out}/scores.csv", out=out) > 1000
assert segment_customers(url.replace("@", "wrong@"), return_state=True, **options).is_failed()
table = pandas.DataFrame({"customer_id": range(90), "visits": [*range(1, 46)] * 2})
run(table, out=f"{out}/held", k=2, k_max=2)
assert segment_customers(table[:40], out=f"{out}/held", return_state=True).is_failed()
"""


def test_flows_emit_events_and_never_store_a_password(server, orders_url, tmp_path):
    server.python(FLOWS, orders_url, tmp_path)
    ours = {"event": {"prefix": ["segmentry."]}}
    expected = {"segmentry.drift.detected", "segmentry.model.changed", "segmentry.run.held"}
    eventually(
        lambda: {e["event"] for e in server.find("events", filter=ours)["events"]} >= expected
    )
    tasks = server.tasks_of(tmp_path / "held")
    assert [task["run_count"] for task in tasks if task["name"] == "Recall history"] == [1]
    assert "segment_name" in pd.read_csv(tmp_path / "scores.csv")
    server.assert_nowhere(urlsplit(orders_url).password)


def die_once(marker):
    """Kills the first worker to start on a market. A local class is sent to it by value."""

    class DieOnce(WorkerPlugin):
        def transition(self, key, start, finish, **_):
            if finish == "executing" and not key.startswith("read") and not marker.exists():
                marker.touch()
                os.kill(os.getpid(), signal.SIGKILL)

    return DieOnce()


@contextmanager
def cluster():
    options = {"host": "127.0.0.1", "dashboard_address": None, "threads_per_worker": 1}
    with LocalCluster(n_workers=2, **options) as workers, Client(workers) as client:
        yield client


def test_dask_gives_the_local_result_though_a_worker_dies(server, cli, ask, demo_orders, tmp_path):
    pd.read_parquet(demo_orders).to_parquet("orders.parquet", row_group_size=5000)
    options = ["orders.parquet", "--per", "country", "--keep", "category"]
    cli("run", *options)
    with cluster() as client:
        client.register_plugin(die_once(tmp_path / "killed"))
        done = server.run("run", *options, "--out", "spread", "--dask", client.scheduler.address)
        assert (done.returncode, "alone" in done.stderr) == (0, False), done.stderr
        assert (tmp_path / "killed").exists()

        client.wait_for_workers(2)
        with mailboxes(client) as (first, second):
            # A share that Dask starts again has lost what it was sent, so both give up.
            Event(f"{second.name}-1", client).set()
            job = resolve_job("orders.parquet", None, None, {}).anchored()
            assert client.gather(client.map(read_share, [job, job], [first, second])) == ["", ""]
    for table in ("current_customers", "segments", "segment_mix", "cohorts", "excluded", "totals"):
        assert ask(f"from {table} order by all") == ask(f"from {table} order by all", "spread")
    assert sum(task["name"] == "Read share" for task in server.tasks_of("spread")) == 2


def test_a_schedule_that_was_killed_publishes_at_its_next_time(server, ask):
    out = server.home / "weekly"
    eventually((out / "report.html").exists)
    assert ask("select count(*) > 1000 from current_customers", out) == [(True,)]
    assert "Crashed" in server.states()


def test_the_manuals_work_pool_runs_with_an_option_as_a_parameter(
    server, ask, demo_orders, tmp_path
):
    manual = Path(__file__).parents[2].joinpath("docs/scheduling.md").read_text()
    deployments = re.search("```yaml\n(.*?)```", manual, re.DOTALL)[1]
    (tmp_path / "prefect.yaml").write_text(deployments.replace("/srv/shop", str(tmp_path)))
    (tmp_path / "segmentry.toml").write_text(f"source = '{demo_orders}'\nout = 'pooled'\n")

    def prefect(*words):
        command = [sys.executable, "-m", "prefect", "--no-prompt", *words]
        subprocess.run(command, env=server.environment, cwd=tmp_path, check=True)

    server.post("work_pools/", {"name": "shop", "type": "process"})
    prefect("deploy", "--all")
    server.trigger("weekly")
    prefect("worker", "start", "--pool", "shop", "--run-once")
    assert ask("select k from runs", "pooled") == [(4,)]
    assert not any(found["global_concurrency_limit"] for found in server.find("deployments"))


def test_prefect_needs_no_server_set_up_and_loses_no_task_run(ask, demo_orders, tmp_path):
    command = [*SEGMENTRY, "run", demo_orders, "--prefect"]
    done = subprocess.run(
        command, env=environment_in(tmp_path), cwd=tmp_path, capture_output=True, text=True
    )
    assert (done.returncode, "Traceback" in done.stderr) == (0, False)
    assert ask("select count(*) > 1000 from current_customers") == [(True,)]
    with closing(sqlite3.connect(tmp_path / "prefect.db")) as database:
        states = database.execute("select state_name from task_run").fetchall()
    assert states == [("Completed",)] * len(STEPS)


@pytest.mark.parametrize(
    ("chosen", "expected"),
    [({}, "False 1"), ({"PREFECT_SERVER_ANALYTICS_ENABLED": "true"}, "True None")],
)
def test_telemetry_is_off_unless_turned_on(tmp_path, chosen, expected):
    script = (
        "from segmentry.flows import segment_customers; import os, prefect.settings as s; "
        "print(s.get_current_settings().server.analytics_enabled, os.environ.get('DO_NOT_TRACK'))"
    )
    environment = {k: v for k, v in environment_in(tmp_path).items() if k != "DO_NOT_TRACK"}
    printed = subprocess.check_output(
        [sys.executable, "-c", script], env=environment | chosen, text=True
    )
    assert printed.strip() == expected


@pytest.mark.parametrize(("option", "value"), [("--cron", "mondays"), ("--timezone", "Mars/Base")])
def test_a_bad_schedule_is_refused(demo_orders, tmp_path, option, value):
    command = [*SEGMENTRY, "schedule", demo_orders, "--cron", "0 6 * * 1", option, value]
    done = subprocess.run(command, env=environment_in(tmp_path), capture_output=True, text=True)
    assert (done.returncode, done.stderr.count("\n")) == (2, 1)
    assert option in done.stderr
