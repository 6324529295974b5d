//! From the clock in a log to instants, through changes of clock.

use anyhow::{Context, Result};
use jiff::Timestamp;
use jiff::civil::DateTime;
use jiff::tz::{AmbiguousOffset, Offset, TimeZone};

pub const HOUR_S: f64 = 3600.0;
pub const DAY_S: f64 = 24.0 * HOUR_S;

/// The date and time that a clock shows, from its seconds since 1970. `None` for a blank.
pub fn civil(clock_s: f64) -> Option<DateTime> {
    Some(Offset::UTC.to_datetime(timestamp(clock_s)?))
}

fn timestamp(seconds: f64) -> Option<Timestamp> {
    Timestamp::from_second(seconds.floor() as i64).ok().filter(|_| seconds.is_finite())
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Instant {
    /// Since 1970.
    pub utc_s: f64,
    /// The building's clock less UTC: that of the zone if there is one, else the timestamp's.
    pub utc_offset_s: f64,
}

/// Reads a log's timestamps in their order, which tells the two passes of a repeated hour apart.
#[derive(Clone, Debug, Default)]
pub struct Clock {
    zone: Option<TimeZone>,
    previous_utc_s: Option<f64>,
    runs_backwards: bool,
    has_repeats: bool,
    /// The count of timestamps in an hour that the zone's clocks skipped.
    skipped_count: usize,
}

impl Clock {
    /// `zone` is a name such as `Europe/Brussels`, or a fixed offset such as `+01:00` or `UTC-5`.
    pub fn new(zone: Option<&str>) -> Result<Self> {
        let parse = |name: &str| {
            let found = fixed(name.trim()).or_else(|| TimeZone::get(name.trim()).ok());
            found.with_context(|| format!("{name:?} is no time zone; give one such as Europe/Brussels, UTC or +01:00"))
        };
        Ok(Self { zone: zone.map(parse).transpose()?, ..Self::default() })
    }

    /// The zone's offset at an instant.
    pub fn offset_at(&self, utc_s: f64) -> Option<f64> {
        Some(self.zone.as_ref()?.to_offset(timestamp(utc_s)?).seconds().into())
    }

    /// A timestamp's own offset wins. `None` for a blank, or with neither an offset nor a zone.
    pub fn instant(&mut self, clock_s: f64, own_offset_s: f64) -> Option<Instant> {
        if own_offset_s.is_finite() {
            let utc_s = timestamp(clock_s).map(|_| clock_s - own_offset_s)?;
            return Some(Instant { utc_s, utc_offset_s: self.offset_at(utc_s).unwrap_or(own_offset_s) });
        }
        let utc = |offset: Offset| clock_s - f64::from(offset.seconds());
        let utc_s = match self.zone.as_ref()?.to_ambiguous_timestamp(civil(clock_s)?).offset() {
            AmbiguousOffset::Unambiguous { offset } => utc(offset),
            AmbiguousOffset::Gap { before, .. } => {
                self.skipped_count += 1;
                return Some(Instant { utc_s: utc(before), utc_offset_s: before.seconds().into() });
            }
            AmbiguousOffset::Fold { before, after } => {
                let (first, second, sign) =
                    if self.runs_backwards { (after, before, -1.0) } else { (before, after, 1.0) };
                let step_s = self.previous_utc_s.map_or(1.0, |previous| sign * (utc(first) - previous));
                utc(if step_s > 0.0 || step_s == 0.0 && self.has_repeats { first } else { second })
            }
        };
        match self.previous_utc_s.replace(utc_s) {
            Some(previous) if previous == utc_s => self.has_repeats = true,
            Some(previous) => self.runs_backwards = utc_s < previous,
            None => {}
        }
        Some(Instant { utc_s, utc_offset_s: clock_s - utc_s })
    }

    /// What to tell the user if the log does not follow the zone.
    pub fn warning(&self) -> Option<String> {
        (self.skipped_count > 0).then(|| {
            format!(
                "{} times lie in an hour that the zone's clocks skipped; if the logger keeps standard time all year, \
                 give a fixed offset such as timezone=+01:00",
                self.skipped_count
            )
        })
    }
}

fn fixed(name: &str) -> Option<TimeZone> {
    let upper = name.to_ascii_uppercase();
    let text = upper.strip_prefix("UTC").or(upper.strip_prefix("GMT")).unwrap_or(&upper);
    let unparted = || text.split_at_checked(3).filter(|_| text.len() == 5 && !text.contains('.'));
    let (hours, minutes) = text.split_once(':').or_else(unparted).unwrap_or((text, "0"));
    let (hours, minutes) = (hours.parse::<f64>().ok()?, f64::from(minutes.parse::<u8>().ok()?));
    let seconds = hours * HOUR_S + minutes.copysign(hours) * 60.0;
    Offset::from_seconds(seconds as i32).ok().filter(|_| hours.abs() <= 14.0 && minutes < 60.0).map(TimeZone::fixed)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// 27 October 2024, when Brussels went from 03:00 back to 02:00.
    const AUTUMN_S: f64 = 20_023.0 * DAY_S;

    fn utc_hours(zone: &str, hours: &[f64]) -> Vec<f64> {
        let mut clock = Clock::new(Some(zone)).unwrap();
        let utc = |hour: &f64| (clock.instant(AUTUMN_S + hour * HOUR_S, f64::NAN).unwrap().utc_s - AUTUMN_S) / HOUR_S;
        hours.iter().map(utc).collect()
    }

    #[test]
    fn the_order_of_a_log_settles_a_repeated_hour() {
        assert_eq!(utc_hours("Europe/Brussels", &[1.0, 2.0, 2.0, 3.0]), [-1.0, 0.0, 1.0, 2.0]);
        assert_eq!(utc_hours("Europe/Brussels", &[2.0, 2.5, 2.0, 2.5, 3.0]), [0.0, 0.5, 1.0, 1.5, 2.0]);
        assert_eq!(utc_hours("Europe/Brussels", &[4.0, 3.0, 2.5, 2.0, 2.5, 2.0]), [3.0, 2.0, 1.5, 1.0, 0.5, 0.0]);
    }

    #[test]
    fn fixed_offsets_are_east_positive() {
        assert_eq!(["+05:30", "UTC-3:30", "1", "utc"].map(|zone| utc_hours(zone, &[0.0])[0]), [-5.5, 3.5, -1.0, 0.0]);
        assert_eq!(["+0530", "-0100", "+5.75"].map(|zone| utc_hours(zone, &[0.0])[0]), [-5.5, 1.0, -5.75]);
        assert!(Clock::new(Some("Europe/Mons")).is_err());
    }

    #[test]
    fn an_own_offset_wins() {
        let instant = Clock::new(Some("+01:00")).unwrap().instant(8.0 * HOUR_S, 8.0 * HOUR_S);
        assert_eq!(instant, Some(Instant { utc_s: 0.0, utc_offset_s: HOUR_S }));
    }
}
