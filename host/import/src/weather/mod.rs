//! Weather files: EPW, WEA and Fanlight's own JSON.

mod epw;
mod wea;
mod year;

use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use fanlight_schemas::{HOURS_IN_YEAR, InputRecord, Site, Weather};

use crate::file;

/// A model farther than this from the weather station is worth a warning.
const FAR_KM: f64 = 300.0;
/// Above the solar constant, with room for a gauge's error.
const MAX_W_M2: f32 = 1600.0;

pub fn read_weather(path: &Path) -> Result<(Weather, InputRecord)> {
    file::read(path, file::MAX_TEXT_BYTES, parse_weather)
}

/// Tells the format by the content. A partial year is read, and lists its missing hours.
pub fn parse_weather(bytes: &[u8]) -> Result<Weather> {
    let (opening, text) = (file::opening(bytes), file::text(bytes));
    let weather = if opening.is_empty() {
        bail!("it is empty")
    } else if opening.starts_with('{') {
        serde_json::from_str(&text).context("it is not Fanlight's weather JSON")?
    } else if epw::recognises(&opening) {
        epw::parse(&text)?
    } else if wea::recognises(&opening) {
        wea::parse(&text)?
    } else if bytes.starts_with(b"PK") {
        bail!("it is a zip archive: unpack it and give the .epw file inside")
    } else {
        bail!("it is not a weather file: an EPW starts with LOCATION, and a WEA with place and latitude")
    };
    validate(&weather)?;
    Ok(weather)
}

/// Whether a file is meant as weather and not as a model, by its extension or else its first bytes.
pub fn is_weather(path: &Path) -> bool {
    use std::io::Read;
    if path.extension().is_some_and(|extension| ["epw", "wea"].iter().any(|e| extension.eq_ignore_ascii_case(e))) {
        return true;
    }
    let mut start = Vec::new();
    // A file that cannot be opened is reported by whichever reader gets it.
    let opened = path.is_file() && std::fs::File::open(path).and_then(|f| f.take(4096).read_to_end(&mut start)).is_ok();
    let opening = file::opening(&start);
    opened && (epw::recognises(&opening) || wea::recognises(&opening) || opening.contains("_w_m2\""))
}

fn validate(weather: &Weather) -> Result<()> {
    let Site { latitude_deg, longitude_deg, utc_offset_h, .. } = weather.site;
    ensure!(latitude_deg.abs() <= 90.0, "its latitude, {latitude_deg}, is not from -90 to 90");
    ensure!(longitude_deg.abs() <= 180.0, "its longitude, {longitude_deg}, is not from -180 to 180");
    ensure!(utc_offset_h.abs() <= 14.0, "its time zone, {utc_offset_h} h, is not from -14 to 14");
    let irradiance = [&weather.direct_normal_w_m2, &weather.diffuse_horizontal_w_m2];
    for series in irradiance.into_iter().chain(&weather.diffuse_horizontal_lux) {
        ensure!(series.len() == HOURS_IN_YEAR, "a series has {} values, not {HOURS_IN_YEAR}", series.len());
        ensure!(series.iter().all(|value| (0.0..1e6).contains(value)), "a series has a value below 0 or above 1e6");
    }
    let peak = irradiance.into_iter().flatten().fold(0.0, |peak, value| value.max(peak));
    ensure!(peak <= MAX_W_M2, "it has an irradiance of {peak} W/m2, which is more than the sun gives");
    ensure!(peak > 0.0, "it has no sunlight: every direct normal and diffuse horizontal irradiance is 0 or missing");
    let in_year = |hour: &u16| usize::from(*hour) < HOURS_IN_YEAR;
    ensure!(weather.missing_hours.iter().all(in_year), "a missing hour lies outside the year");
    Ok(())
}

/// Says so if the model stands far from the weather station.
pub fn distance_warning(model: Option<&Site>, weather: &Site) -> Option<String> {
    // Authoring tools write 0, 0 for "not set".
    let model = model.filter(|site| site.latitude_deg != 0.0 || site.longitude_deg != 0.0)?;
    let [a, b] = [model, weather].map(|site| site.latitude_deg.to_radians());
    let apart = (model.longitude_deg - weather.longitude_deg).to_radians();
    let km = 6371.0 * (a.sin() * b.sin() + a.cos() * b.cos() * apart.cos()).clamp(-1.0, 1.0).acos();
    (km > FAR_KM).then(|| {
        format!(
            "the model's site ({:.2}, {:.2}) is {km:.0} km from the weather's, {} ({:.2}, {:.2}); the sun and sky are \
             the weather's",
            model.latitude_deg, model.longitude_deg, weather.name, weather.latitude_deg, weather.longitude_deg
        )
    })
}
