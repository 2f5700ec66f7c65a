"""The files in deploy/ name only what the product has."""

import json
import re
import subprocess
from importlib import import_module
from pathlib import Path

import pytest
import yaml
from prometheus_client.parser import text_string_to_metric_families
from typer.main import get_command

from bot.cli import app
from bot.service import metrics
from bot.settings import Settings, variable
from bot.store.database import open_database
from tests.programs import require

ROOT = Path(__file__).parents[2]
DEPLOY = ROOT / "deploy"


def queries():
    [group] = yaml.safe_load((DEPLOY / "alerts.yml").read_text())["groups"]
    panels = json.loads((DEPLOY / "grafana.json").read_text())["panels"]
    return [item["expr"] for item in group["rules"] + [t for p in panels for t in p["targets"]]]


def test_queries_use_only_metrics_and_labels_that_are_served(tmp_path):
    for counter in vars(metrics).values():
        if labels := getattr(counter, "_labelnames", None):
            counter.labels(*labels)  # a labelled counter shows only once it is used
    with open_database(Settings(data_dir=tmp_path)) as database:
        gauges = metrics.stored_gauges(database, ["twilio"], [])
    names = ("database_up", "redis_up", "build_failed", "classifier_up", "counts_hidden")
    states = dict.fromkeys(names, True)
    page = metrics.exposition(gauges + metrics.health_gauges(**states), with_counters=True).decode()
    served = {s.name: s.labels for f in text_string_to_metric_families(page) for s in f.samples}
    asked = [(name, query) for query in queries() for name in re.findall(r"botsa_\w+", query)]
    assert len(asked) > 20
    for name, query in asked:
        grouped = re.findall(r"\w+", " ".join(re.findall(r"by \((.*?)\)", query)))
        matched = re.findall(rf"{name}{{(\w+)=", query)
        assert {*grouped, *matched} <= set(served[name]), query


def test_every_setting_that_is_named_exists():
    files = [*DEPLOY.glob("[!.]*"), ROOT / "docs" / "channels.md"]
    text = "\n".join(file.read_text() for file in files if file.is_file())
    named = set(re.findall(r"\b(?:BOTSA|TWILIO|TELEGRAM|AFRICASTALKING)_[A-Z_]+", text))
    assert len(named) > 10
    assert not named - set(map(variable, Settings.model_fields))


@pytest.mark.parametrize("file", ["Dockerfile", "compose.yaml", "botsa.service"])
def test_the_start_command_has_only_options_that_exist(file):
    [command] = re.findall(r"botsa\W+serve\b(.*)", (DEPLOY / file).read_text())
    options = {name for option in get_command(app).commands["serve"].params for name in option.opts}
    assert set() < set(re.findall(r"--[\w-]+", command)) <= options


def test_the_image_is_built_from_files_that_its_context_has():
    copied = re.findall(r"^COPY (?!--)(.*) \S+$", (DEPLOY / "Dockerfile").read_text(), re.MULTILINE)
    allowed = re.findall(r"^!(.*)", (ROOT / ".dockerignore").read_text(), re.MULTILINE)
    assert sorted(" ".join(copied).split()) == sorted(allowed)
    assert all((ROOT / name).exists() for name in allowed)


def test_the_images_download_step_imports_names_that_exist():
    imports = re.findall(
        r"^from (\S+) import ([\w, ]+);", (DEPLOY / "Dockerfile").read_text(), re.M
    )
    assert imports
    for module, names in imports:
        assert all(hasattr(import_module(module), name) for name in names.split(", "))


BUSY = "0+1x1440"  # a day, a value each minute


@pytest.mark.parametrize(
    ("rule", "series", "fires"),
    [
        ("BotsaSilent", {"turns_total": BUSY}, True),  # a restart left no series
        ("BotsaSilent", {"turns_total": f"{BUSY} 0x600"}, True),
        ("BotsaSilent", {"turns_total": f"{BUSY} 0+1x600"}, False),
        *(
            ("BotsaRefusesItsProvider", {f"refusals_total,status='{status}'": "0+1x2040"}, fires)
            for status, fires in {400: True, 401: True, 403: True, 422: True, 503: False}.items()
        ),
        (
            "BotsaRefusesItsProvider",
            {"refusals_total,status='401'": "0+1x2040", "turns_total": "0+1x2040"},
            False,
        ),
    ],
)
def test_a_total_outage_fires_its_rule(tmp_path, rule, series, fires):
    named = (name.partition(",") for name in series)
    names = [f"botsa_{name}{{channel='api',{more}}}" for name, _, more in named]
    firing = f"count(ALERTS{{alertname='{rule}',alertstate='firing'}}) or vector(0)"
    expected = [{"labels": "{}", "value": int(fires)}]
    test = {
        "interval": "1m",
        "input_series": [
            {"series": n, "values": v} for n, v in zip(names, series.values(), strict=True)
        ],
        "promql_expr_test": [{"expr": firing, "eval_time": "32h", "exp_samples": expected}],
    }
    content = {
        "rule_files": [str(DEPLOY / "alerts.yml")],
        "evaluation_interval": "5m",
        "tests": [test],
    }
    (tmp_path / "test.yml").write_text(yaml.safe_dump(content))
    command = [require("promtool"), "test", "rules", tmp_path / "test.yml"]
    run = subprocess.run(command, capture_output=True, text=True)
    assert run.returncode == 0, run.stdout + run.stderr
