"""`fanlight-train energy` and `loads`, and the plugins that they write, on made-up buildings."""

import os
import subprocess

import numpy as np
import pandas as pd
import pytest
from trainer import fanlight, train, trained

HOURS, TRAINED = 70 * 24, 56 * 24


def predict(model, rows, folder, *options):
    rows.to_csv(folder / "log.csv", index=False)
    command = [os.environ["FANLIGHT"], "predict", "log.csv", "--plugin", model, "--out", "out.csv", *options]
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return pd.read_csv(folder / "out.csv"), done.stderr


def rmse(errors):
    return np.mean(np.square(errors)) ** 0.5


@pytest.fixture(scope="module")
def office():
    """Its load follows its hours and the cold, with noise of 1 kWh. Its room follows the weather slowly."""
    random, times = np.random.default_rng(0), pd.date_range("2024-01-01", periods=HOURS, freq="h")
    spells = np.interp(np.arange(HOURS), np.arange(0, HOURS, 36), random.uniform(-5, 5, len(range(0, HOURS, 36))))
    outside = 8 + spells + 4 * np.sin((times.hour - 9) * np.pi / 12)
    is_open = (times.day_of_week < 5) & (times.hour >= 8) & (times.hour < 18)
    kwh = 20 + 30 * is_open + 1.5 * (16 - outside) + random.normal(0, 1, HOURS)
    room = 16 + pd.Series(0.4 * outside + 4 * is_open).ewm(alpha=0.15).mean() + random.normal(0, 0.02, HOURS)
    return pd.DataFrame({"time": times, "kwh": kwh, "outdoor_temp": outside, "room_temp": room}).round({"kwh": 3})


@pytest.fixture(scope="module")
def model(office, tmp_path_factory):
    folder = tmp_path_factory.mktemp("energy")
    office[:TRAINED].to_csv(folder / "log.csv", index=False, sep=";", decimal=",", date_format="%d.%m.%Y %H:%M")
    ranking = trained("energy", folder / "log.csv", "--out", folder / "office")
    for learner in ["ann", "svr", "forest", "boosting", "autoregression", "degree-day", "hybrid"]:
        assert f"| {learner} |" in ranking
    return folder / "office"


def test_new_hours_are_forecast_near_the_noise_and_scored(office, model, tmp_path):
    new = predict(model, office, tmp_path)[0][TRAINED:]
    error = rmse(new.forecast_24h - new.kwh)
    assert 0.9 < error < 2
    assert 0.8 < new.kwh.between(new.lower_24h, new.upper_24h).mean() <= 1
    scores = pd.read_csv(tmp_path / "out.scores.csv").set_index(["forecast", "data", "step"]).loc["24h", "new", "hour"]
    assert scores.cv_rmse_pct == pytest.approx(100 * error / new.kwh.mean(), abs=0.02)
    assert (scores["count"], scores.cv_rmse_limit, scores.nmbe_limit) == (HOURS - TRAINED, 30, 10)
    day = pd.read_csv(tmp_path / "out.daily.csv").set_index("date").loc["2024-03-10"]
    assert [day.measured, day.forecast] == pytest.approx([new.kwh[-24:].sum(), new.forecast_24h[-24:].sum()], rel=1e-3)
    year = pd.read_csv(tmp_path / "out.annual.csv").iloc[0]
    assert year.measured == pytest.approx(office.kwh.sum(), rel=1e-3) and year.lower < year.measured < year.upper


def test_the_folder_is_a_valid_plugin(model):
    fanlight("plugin", "validate", model, "--table", model.parent / "log.csv")


def test_later_readings_change_no_forecast(office, model, tmp_path):
    before, _ = predict(model, office, tmp_path)
    after, _ = predict(model, office.assign(kwh=office.kwh.where(office.index < 1500, office.kwh * 2)), tmp_path)
    for hours in (1, 24):
        differs = before.filter(like=f"_{hours}h") != after.filter(like=f"_{hours}h")
        assert differs.any(axis=1).idxmax() == 1500 + hours
    # The doubled load shows in the errors, and the intervals follow.
    assert (after.upper_24h - after.lower_24h).iloc[-1] > 3 * (before.upper_24h - before.lower_24h).iloc[-1]


def test_it_forecasts_past_the_end_from_a_weather_forecast_or_a_stand_in(office, model, tmp_path):
    log, monday = office[:TRAINED], office[TRAINED : TRAINED + 24]
    _, warnings = predict(model, log, tmp_path)
    assert "stand-in" in warnings and list(pd.read_csv(tmp_path / "out.ahead.csv").inputs) == ["stand-in"] * 24

    monday[["time", "outdoor_temp"]].to_csv(tmp_path / "weather.csv", index=False)
    rows, warnings = predict(model, log, tmp_path, "--future", "weather.csv")
    assert "stand-in" not in warnings and list(rows.flag[TRAINED:]) == ["ahead"] * 24
    assert rmse(pd.read_csv(tmp_path / "out.ahead.csv").forecast - monday.kwh.to_numpy()) < 2.5
    day = pd.read_csv(tmp_path / "out.next-day.csv").iloc[0]
    assert day.date == "2024-02-26" and 8 <= day.peak_hour < 18
    assert [day.peak, day.forecast] == pytest.approx([monday.kwh.max(), monday.kwh.sum()], rel=0.05)


def test_quarter_hours_get_a_quarter_of_the_hour(office, model, tmp_path):
    hourly, _ = predict(model, office, tmp_path)
    quarters = office.loc[office.index.repeat(4)].assign(
        time=pd.date_range("2024-01-01", periods=4 * HOURS, freq="15min")
    )
    found, _ = predict(model, quarters.assign(kwh=quarters.kwh / 4), tmp_path)
    assert 4 * found.forecast_24h[::4].to_numpy() == pytest.approx(hourly.forecast_24h.to_numpy(), rel=5e-3)


def test_indoor_temperature_beats_persistence(office, tmp_path):
    office[:TRAINED].to_csv(tmp_path / "train.csv", index=False)
    options = ["--target=room_temp", "--past-inputs=kwh", "--horizons=1,6", "--learners=autoregression,ann"]
    trained("energy", tmp_path / "train.csv", *options, "--out", tmp_path / "room")
    rows, _ = predict(tmp_path / "room", office, tmp_path)
    for hours in (1, 6):
        held = rows.room_temp.diff(hours)[TRAINED:]
        assert rmse((rows[f"forecast_{hours}h"] - rows.room_temp)[TRAINED:]) < 0.5 * rmse(held)


@pytest.mark.parametrize(("rows", "cause"), [(slice(100), "only"), (slice(None, None, 24), "no times of day")])
def test_a_log_that_cannot_be_trained_on_is_refused(office, tmp_path, rows, cause):
    office[rows].to_csv(tmp_path / "short.csv", index=False)
    done = train("energy", tmp_path / "short.csv", "--out", tmp_path / "model")
    assert done.returncode == 1 and "short.csv" in done.stderr and cause in done.stderr
    assert not (tmp_path / "model").exists()


def test_a_surrogate_screens_designs_that_it_has_not_seen(tmp_path):
    grid = pd.MultiIndex.from_product([[1, 2, 3, 4], [0.1, 0.2, 0.3, 0.4, 0.5], [2.5, 3, 3.5, 4, 5]])
    designs = grid.to_frame(False, ["side", "glazing", "height"]).sample(frac=1, random_state=0)
    designs["load"] = (10 + 20 * designs.glazing) * designs.height * np.where(designs.side == 3, 0.8, 1)
    designs[:85].to_csv(tmp_path / "designs.csv", index=False)
    trained("loads", tmp_path / "designs.csv", "--target=load", "--folds=2", "--out", tmp_path / "surrogate")
    rows, _ = predict(tmp_path / "surrogate", designs[85:], tmp_path)
    assert rmse(rows.load_predicted / rows.load - 1) < 0.05
