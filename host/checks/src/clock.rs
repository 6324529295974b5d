//! Daylight saving, for the standards whose hours go by the clock.

use std::fmt;
use std::str::FromStr;

use fanlight_schemas::day_of_year;
use serde::{Deserialize, Serialize};

/// The day on which clocks go forward an hour and the day on which they go back, written as `03-10..11-03`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct DaylightSaving([(usize, usize); 2]);

impl DaylightSaving {
    /// The hour of standard time in which clocks show a daytime hour of the year.
    pub(crate) fn standard_hour(self, clock_hour: u16) -> u16 {
        let [start, end] = self.0.map(|(month, day)| day_of_year(month, day).expect("parsing checked the date"));
        let day = usize::from(clock_hour / 24);
        // In the south, summer runs over New Year.
        let is_summer = if start <= end { (start..end).contains(&day) } else { !(end..start).contains(&day) };
        clock_hour - u16::from(is_summer)
    }
}

impl FromStr for DaylightSaving {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let date = |text: &str| {
            let (month, day) = text.trim().split_once('-')?;
            let (month, day): (usize, usize) = (month.parse().ok()?, day.parse().ok()?);
            day_of_year(month, day).map(|_| (month, day))
        };
        let dates = text.split_once("..").and_then(|(start, end)| Some([date(start)?, date(end)?]));
        dates.map(Self).ok_or("give the month and day on which clocks go forward and back, as in 03-10..11-03")
    }
}

impl fmt::Display for DaylightSaving {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0.map(|(month, day)| format!("{month:02}-{day:02}")).join(".."))
    }
}

impl TryFrom<String> for DaylightSaving {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        text.parse()
    }
}

impl From<DaylightSaving> for String {
    fn from(dates: DaylightSaving) -> Self {
        dates.to_string()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn eight_on_the_clock_is_seven_in_summer_in_either_hemisphere() {
        let at_eight =
            |dates: &str, day: u16| dates.parse::<DaylightSaving>().unwrap().standard_hour(day * 24 + 8) % 24;
        // 10 March is day 68 and 3 November day 306, counted from 0.
        assert_eq!([0, 67, 68, 305, 306].map(|day| at_eight("03-10..11-03", day)), [8, 8, 7, 7, 8]);
        assert_eq!([0, 67, 68, 305, 306].map(|day| at_eight("11-03..03-10", day)), [7, 7, 8, 8, 7]);
        assert!(["03-10", "02-30..11-03", "0-1..13-1"].iter().all(|text| text.parse::<DaylightSaving>().is_err()));
    }
}
