//! BREEAM's Hea 01 daylighting credits.

use super::{Rules, Surroundings, grid, sentences};
use crate::calendar::Period;
use crate::figures::{Column, Figure, Kind, Tally};
use crate::judge::{Pool, Route, Step, Steps, Test};
use crate::request::keyword;
use crate::{Building, Request, Use};

const UNIFORMITY: f64 = 0.3;
const SKY_VIEW_PERCENT: f64 = 80.0;

/// What earns some credits.
#[derive(Clone, Copy)]
struct Row {
    credits: usize,
    /// Of the relevant floor area.
    area_percent: f64,
    df: f64,
    hours: f64,
}

/// The lux as a room's mean and at its worst point, and the rows.
fn table(building: Building) -> ([f64; 2], Vec<Row>) {
    let row = |credits, area_percent, df, hours| Row { credits, area_percent, df, hours };
    match building {
        Building::Office | Building::School => ([300.0, 90.0], vec![row(2, 80.0, 2.0, 2000.0)]),
        Building::HigherEducation => ([300.0, 90.0], vec![row(1, 60.0, 2.0, 2000.0), row(2, 80.0, 2.0, 2000.0)]),
        Building::Healthcare => ([300.0, 90.0], vec![row(1, 80.0, 2.0, 2000.0), row(2, 80.0, 3.0, 2650.0)]),
        Building::Dwelling => ([100.0, 30.0], vec![row(2, 100.0, 2.0, 3450.0)]),
        Building::Retail => ([200.0, 200.0], vec![row(1, 35.0, 2.0, 2650.0)]),
    }
}

pub fn rules(request: &Request, uses: &[Use]) -> Rules {
    let is_home = uses.contains(&Use::Bedroom) || uses.contains(&Use::Living) && !uses.contains(&Use::Occupied);
    let building = request.building.unwrap_or(if is_home { Building::Dwelling } else { Building::Office });
    let ([mean_lux, point_lux], rows) = table(building);
    let steps = |tests: fn(Building, Row) -> Vec<Test>| -> Steps {
        let rows = rows.clone();
        Box::new(move |_| rows.iter().map(|row| Step { rank: row.credits, tests: tests(building, *row) }).collect())
    };
    let illuminance = steps(|building, row| match building {
        Building::Retail => vec![Test::at_least("lit_area", row.area_percent)],
        _ => vec![Test::at_least("mean_hours", row.hours), Test::at_least("worst_hours", row.hours)],
    });
    let daylight_factor = steps(|building, row| match building {
        Building::Retail => vec![Test::at_least("df_area", row.area_percent)],
        Building::Dwelling => vec![Test::at_least("df", row.df), Test::at_least("sky_view", SKY_VIEW_PERCENT)],
        _ => vec![Test::at_least("df", row.df), Test::at_least("uniformity", UNIFORMITY)],
    });
    // A shop is judged point by point, and all else room by room.
    let pool = || match building {
        Building::Retail => Pool::Mean,
        _ => Pool::RoomsThatPass(rows.iter().map(|row| row.area_percent).collect()),
    };
    let point = Tally { is_of_one_point: building != Building::Retail, ..Tally::new(point_lux, Period::Year) };
    let Row { df, hours, .. } = rows[0];
    let in_hours = |name, label, meaning: String, kind| Figure::new(name, label, "h", 0, &meaning, kind);
    let mut figures = vec![Figure::mean_df()];
    figures.extend(match building {
        Building::Retail => vec![
            Figure::percent(
                "lit_area",
                "Lit area",
                &format!("The share of the area with {point_lux} lx or more for {hours} hours a year."),
                Kind::AreaForHours(point, hours),
            ),
            Figure::percent(
                "df_area",
                "DF area",
                &format!("The share of the area with a daylight factor of {df}% or more."),
                Kind::DfArea(df),
            ),
        ],
        _ => vec![
            in_hours(
                "mean_hours",
                "Mean lit",
                format!("The hours of the year in which the room's mean is {mean_lux} lx or more."),
                Kind::HoursWithMean(mean_lux),
            ),
            in_hours(
                "worst_hours",
                "Worst point lit",
                format!("The hours of the year in which its worst point has {point_lux} lx or more."),
                Kind::WorstPointHours(point),
            ),
            Figure::new(
                "uniformity",
                "Uniformity",
                "",
                2,
                "The lowest daylight factor over the mean.",
                Kind::Uniformity,
            ),
            Figure::percent(
                "sky_view",
                "Sky view",
                "The share of the working plane from which some sky is seen.",
                Kind::SkyView,
            ),
        ],
    });
    let mut readings = sentences(&[
        "One route must serve the whole building. Rooms count whole or not at all, except in shops.",
        "The ways round the uniformity ratio (view of sky with room depth), the higher ratio for glazed roofs, and \
         the separate credits for glare and view are not assessed.",
        "BREEAM states no losses for dirt, so those for EN 17037 are applied.",
    ]);
    let chosen = if request.building.is_some() { "as asked" } else { "chosen from the rooms' uses" };
    readings.insert(0, format!("The criteria are those for the building type \"{}\", {chosen}.", keyword(building)));
    let height_m = if building == Building::Dwelling { 0.85 } else { 0.7 };
    Rules {
        edition: "BREEAM UK New Construction 2018, Hea 01",
        levels: &[("1", "1 credit"), ("2", "2 credits")],
        routes: vec![
            Route::new("illuminance", "Illuminance route", pool(), &[], illuminance),
            Route::new("daylight-factor", "Daylight-factor route", pool(), &["df"], daylight_factor),
        ],
        is_best_of: true,
        figures,
        columns: vec![("df", Column::DaylightFactor), ("lit_hours", Column::Hours(point))],
        grid: grid(0.5, height_m, 0.5),
        dirt_loss: super::en17037::DIRT_LOSS,
        surroundings: Surroundings { ground: 0.2, buildings: 0.2, trees: 0.2 },
        blinds: None,
        irrelevant: if building == Building::Dwelling { &[Use::Bedroom] } else { &[] },
        works_without_weather: true,
        home: Some((
            49.0..=61.0,
            "These are the UK scheme's daylight factors; the international scheme scales them by latitude.",
        )),
        readings,
    }
}
