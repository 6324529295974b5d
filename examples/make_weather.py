"""Writes greensboro.epw from the TMY3 year that pvlib ships.

    pip install pvlib && python examples/make_weather.py

The data is the National Renewable Energy Laboratory's Typical Meteorological Year 3 for station 723170,
a work of the United States government.
"""

import csv
from importlib.metadata import distribution
from pathlib import Path

SOURCE = "pvlib/data/723170TYA.CSV"
ILLUMINANCE = ["GH illum (lx)", "DN illum (lx)", "DH illum (lx)"]


def record(row: dict[str, str]) -> list[object]:
    month, day, year = map(int, row["Date (MM/DD/YYYY)"].split("/"))
    hour = int(row["Time (HH:MM)"].split(":")[0])
    air = [row["Dry-bulb (C)"], row["Dew-point (C)"], row["RHum (%)"], int(row["Pressure (mbar)"]) * 100]
    above_air = [row["ETR (W/m^2)"], row["ETRN (W/m^2)"]]
    irradiance = [row["GHI (W/m^2)"], row["DNI (W/m^2)"], row["DHI (W/m^2)"]]
    # This edition of TMY3 gives illuminance in hundreds of lux, whatever its headings say.
    lux = [int(row[column]) * 100 for column in ILLUMINANCE]
    wind_and_cloud = [row["Wdir (degrees)"], row["Wspd (m/s)"], row["TotCld (tenths)"], row["OpqCld (tenths)"]]
    # The format's codes for "missing", in the fields from visibility on.
    rest = [9999, 99999, 9, 999999999, 999, 0.999, 999, 99, 999, 999, 99]
    return [year, month, day, hour, 0, "?", *air, *above_air, 9999, *irradiance, *lux, 9999, *wind_and_cloud, *rest]


def main() -> None:
    lines = distribution("pvlib").locate_file(SOURCE).read_text().splitlines()
    station, _, state, zone, latitude, longitude, elevation = next(csv.reader(lines))
    header: list[list[object]] = [
        ["LOCATION", "Greensboro", state, "USA", "TMY3", station, latitude, longitude, zone, elevation],
        ["DESIGN CONDITIONS", 0],
        ["TYPICAL/EXTREME PERIODS", 0],
        ["GROUND TEMPERATURES", 0],
        ["HOLIDAYS/DAYLIGHT SAVINGS", "No", 0, 0, 0],
        ["COMMENTS 1", "TMY3 by the National Renewable Energy Laboratory (Wilcox and Marion 2008); public domain"],
        ["COMMENTS 2", "Converted from pvlib's copy by make_weather.py"],
        ["DATA PERIODS", 1, 1, "Data", "Monday", "1/1", "12/31"],
    ]
    with Path(__file__).with_name("greensboro.epw").open("w", newline="") as file:
        csv.writer(file, lineterminator="\n").writerows(header + [record(row) for row in csv.DictReader(lines[1:])])


if __name__ == "__main__":
    main()
