"""From `fanlight dataset` through `fanlight-train` to a plugin that the host runs."""

import os

import numpy as np
import pandas as pd
import pytest
import tomllib
from trainer import fanlight, train, trained


def scores(dataset, plugin, folder):
    fanlight("evaluate", dataset, "--plugin", plugin, "--out", folder / "scores")
    return pd.read_csv(folder / "scores/scores.csv", index_col="metric")


@pytest.fixture(scope="module")
def dataset(tmp_path_factory):
    folder = tmp_path_factory.mktemp("dataset")
    fanlight("dataset", "--count", 12, "--seed", 5, "--use", "home", "--error-scale", 3, "--out", folder)
    return folder


def test_a_model_of_light_becomes_a_valid_plugin(dataset, tmp_path):
    ranking = trained("fit", dataset, "--learners", "forest,linear,knn", "--select", 12, "--out", tmp_path / "mine")
    assert "building and climate" in ranking and "probes alone" in ranking
    assert (tmp_path / "mine/sensitivity.png").exists() and "90% interval" in (tmp_path / "mine/README.md").read_text()
    fanlight("plugin", "validate", tmp_path / "mine")
    assert scores(dataset, tmp_path / "mine", tmp_path).loc["da", "mae"] < 3


def test_a_model_of_a_metric_answers_with_it(dataset, tmp_path):
    trained("fit", dataset, "--target", "da", "--learners", "boosting", "--out", tmp_path / "da")
    assert scores(dataset, tmp_path / "da", tmp_path).loc["da", "r2"] > 0.8


def test_classes_and_clusters(dataset, tmp_path):
    trained("classify", dataset, "--target", "udi", "--learners", "naive-bayes", "--out", tmp_path / "udi")
    model = os.path.join(os.path.dirname(__file__), "../../examples/office.ifc")
    weather = model.replace("office.ifc", "greensboro.epw")
    fanlight("analyze", model, "--weather", weather, "--plugin", tmp_path / "udi", "--no-fallback", "--out", tmp_path)
    assert set(pd.read_csv(tmp_path / "sensors.csv")["udi_class"]) == {0, 1, 2}

    trained("cluster", dataset, "--min-size", 3, "--out", tmp_path)
    rooms = pd.read_csv(tmp_path / "clusters.csv")
    assert not rooms.duplicated(["building", "room"]).any() and rooms["cluster"].min() == -1 < rooms["cluster"].max()


@pytest.mark.parametrize("base", ["tabular", "tabular-forest"])
def test_tuning_learns_a_systematic_difference(dataset, tmp_path, base):
    # As if the user's rooms were all a third darker than the ray tracer makes them.
    darker = tmp_path / "darker"
    darker.mkdir()
    (darker / "dataset.json").write_bytes((dataset / "dataset.json").read_bytes())
    for part in dataset.glob("*.parquet"):
        rows = pd.read_parquet(part)
        rows[["light_direct", "light_reflected"]] -= np.float32(0.4)
        rows.to_parquet(darker / part.name)
    trained("tune", darker, "--base", base, "--out", tmp_path / "tuned")
    assert scores(dataset, tmp_path / "tuned", tmp_path).loc["df", "nmbe"] == pytest.approx(-35, abs=5)


def test_a_lux_log_in_and_predictions_out(tmp_path):
    times = pd.date_range("2024-03-01", periods=20 * 48, freq="30min")
    outdoor = np.random.default_rng(0).uniform(1000, 50_000, len(times))
    lux = 0.02 * outdoor + 300 * (times.hour >= 8)
    log = pd.DataFrame({"Time": times.strftime("%d.%m.%Y %H:%M"), "Outdoor": outdoor, "Lux": lux})
    (tmp_path / "log.csv").write_text("Logger 7\n\n" + log.to_csv(sep=";", decimal=",", index=False))
    assert "Split by day" in trained("fit", tmp_path / "log.csv", "--target", "Lux", "--out", tmp_path / "desk")
    fanlight("predict", tmp_path / "log.csv", "--plugin", tmp_path / "desk", "--out", tmp_path / "out.csv")
    found = pd.read_csv(tmp_path / "out.csv", sep=None, engine="python")["Lux_predicted"]
    assert np.abs(found.astype(str).str.replace(",", ".").astype(float) - lux).mean() < 15

    refused = train("fit", tmp_path / "log.csv", "--target", "Glare", "--out", tmp_path / "none")
    assert refused.returncode == 1 and "log.csv: no column 'Glare'" in refused.stderr
    assert not (tmp_path / "none").exists()


def test_a_model_of_noise_is_warned_of(tmp_path):
    noise = pd.DataFrame(np.random.default_rng(0).random((400, 3)), columns=["a", "b", "y"])
    noise.to_csv(tmp_path / "noise.csv", index=False)
    done = train("fit", tmp_path / "noise.csv", "--target", "y", "--learners", "knn", "--out", tmp_path / "noise")
    assert done.returncode == 0 and "no better than the mean" in done.stderr


def test_a_table_is_trained_on_as_fanlight_reads_it(tmp_path):
    lines = [f"0{1 + row // 10}/02/2024 1{row % 10}:00;{row % 7},5;{row % 2}" for row in range(90)]
    (tmp_path / "log.csv").write_text("\n".join(["Time;Outdoor;Open", *lines, "Total;9;9"]))
    arguments = ["classify", tmp_path / "log.csv", "--target", "Open", "--learners", "tree", "--out", tmp_path / "open"]
    assert "--date-order" in train(*arguments).stderr
    assert "Split by day" in trained(*arguments, "--date-order", "day-first")
    model = tomllib.loads((tmp_path / "open/plugin.toml").read_text())["model"]
    assert [each["name"] for each in model["inputs"]] == ["Outdoor", "hour_of_day", "day_of_week"]
    assert 6.5 < model["inputs"][0]["maximum"] < 7.5 and model["outputs"][0]["classes"] == ["0", "1"]
