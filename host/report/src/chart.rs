//! The day-by-hour chart: days run across and the hours of the day run up.

use base64::Engine;
use fanlight_schemas::DAYS_IN_MONTH;
use maud::html;

use crate::number::trimmed;
use crate::{Scale, plan};

const MONTHS: [&str; 12] = ["Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec"];

/// An SVG picture, with its legend, of 24 values a day. NaN is left blank.
///
/// The first value is the hour from midnight on `first_day_of_year`, where 1 January is 0.
pub fn day_by_hour(values: &[f32], first_day_of_year: usize, scale: &Scale) -> String {
    let (left, top, width, height) = (40.0, 8.0, 511.0, 120.0);
    let days = values.len().div_ceil(24).max(1);
    let dates = DAYS_IN_MONTH.iter().enumerate().flat_map(|(month, length)| (1..=*length).map(move |day| (month, day)));
    let dates = dates.cycle().skip(first_day_of_year % 365).take(days).enumerate();
    let ticks = dates.filter_map(|(index, (month, day))| {
        let label = match days {
            ..=92 => (index % days.div_ceil(10) == 0).then(|| format!("{day} {}", MONTHS[month])),
            _ => (day == 1 && month % days.div_ceil(430).min(12) == 0).then(|| MONTHS[month].to_string()),
        };
        Some((left + width * index as f64 / days as f64, label?))
    });
    let picture = base64::engine::general_purpose::STANDARD.encode(picture(values, days, scale));
    let body = html! {
        image x=(left) y=(top) width=(width) height=(height) preserveAspectRatio="none"
            style="image-rendering:pixelated" href={ "data:image/png;base64," (picture) } {}
        g font-size="11" fill="#4d5967" {
            @for hour in [0, 6, 12, 18, 24] {
                text x=(left - 5.0) y=(top + height + 4.0 - f64::from(hour) * height / 24.0) text-anchor="end" {
                    (format!("{hour:02}:00"))
                }
            }
            @for (x, label) in ticks {
                path d={ "M" (trimmed(x, 1)) " " (top + height) "v6" } stroke="#8792a0" {}
                text x=(trimmed(x + 3.0, 1)) y=(top + height + 14.0) { (label) }
            }
        }
        (scale.legend(left, top + height + 24.0, 360.0))
    };
    plan::svg_root("chart", 560.0, top + height + 72.0, &scale.title, body)
}

/// A PNG with a pixel for each hour, which is far smaller than as many rectangles.
fn picture(values: &[f32], days: usize, scale: &Scale) -> Vec<u8> {
    let blank = scale.colours.len().min(255);
    let mut pixels = vec![blank as u8; days * 24];
    for (hour, value) in values.iter().enumerate() {
        pixels[(23 - hour % 24) * days + hour / 24] = scale.band(f64::from(*value)).unwrap_or(blank).min(blank) as u8;
    }
    let mut bytes = vec![];
    let mut encoder = png::Encoder::new(&mut bytes, days as u32, 24);
    encoder.set_color(png::ColorType::Indexed);
    encoder.set_palette([scale.colours[..blank].as_flattened(), &[238, 240, 243]].concat());
    encoder.set_deflate_compression(png::DeflateCompression::Level(1));
    let written = encoder.write_header().and_then(|mut writer| writer.write_image_data(&pixels));
    written.expect("the pixels match the header, and memory takes every write");
    bytes
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn days_run_across_and_hours_run_up() {
        let mut values = [f32::NAN; 48];
        values[24 + 9] = 95.0;
        let bytes = picture(&values, 2, &Scale::of("da", &[]));
        let mut pixels = [0; 48];
        png::Decoder::new(std::io::Cursor::new(bytes)).read_info().unwrap().next_frame(&mut pixels).unwrap();
        let coloured: Vec<_> = pixels.iter().enumerate().filter(|(_, band)| **band != 10).collect();
        assert_eq!(coloured, [(14 * 2 + 1, &9)]);
        assert!(day_by_hour(&values, 58, &Scale::of("da", &[])).contains(">1 Mar<"));
    }
}
