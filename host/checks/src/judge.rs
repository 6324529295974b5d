//! From figures to levels. Every standard is a set of routes, and every route a ladder of tests.

use std::collections::BTreeMap;

use crate::schedule::Subject;
use crate::{Finding, RouteKind, Status};

/// A figure with less light by its sampling error, as found, and with more.
pub type Range = [f64; 3];
pub type Figures = BTreeMap<String, Range>;

/// The building's figure under [`Pool::RoomsThatPass`] and [`Pool::EveryRoom`].
pub const PASSING_AREA: &str = "passing_area";
/// So that 11 sensors of 20 are 55%, whatever the rounding.
const SLACK: f64 = 1e-6;

/// Which end of the sampling error to believe.
#[derive(Clone, Copy, PartialEq)]
enum Luck {
    Worst,
    Even,
    Best,
}

const LUCKS: [Luck; 3] = [Luck::Worst, Luck::Even, Luck::Best];

#[derive(Clone, Debug)]
pub struct Test {
    pub figure: String,
    pub limit: f64,
    pub is_maximum: bool,
    /// Under [`Pool::Mean`] it is put to each room, and one that fails adds nothing to the means.
    pub is_gate: bool,
}

impl Test {
    pub fn at_least(figure: impl Into<String>, limit: f64) -> Self {
        Self { figure: figure.into(), limit, is_maximum: false, is_gate: false }
    }

    pub fn at_most(figure: impl Into<String>, limit: f64) -> Self {
        Self { is_maximum: true, ..Self::at_least(figure, limit) }
    }

    fn finding(&self, range: Range) -> Finding {
        let (low, high) = (range.into_iter().fold(f64::MAX, f64::min), range.into_iter().fold(f64::MIN, f64::max));
        let Self { figure, limit, is_maximum, .. } = self.clone();
        let mut finding = Finding { figure, value: range[1], low, high, limit, is_maximum, is_met: false };
        finding.is_met = is_met(&finding, Luck::Even);
        finding
    }
}

fn is_met(finding: &Finding, luck: Luck) -> bool {
    let value = match (luck, finding.is_maximum) {
        (Luck::Even, _) => finding.value,
        (Luck::Worst, false) | (Luck::Best, true) => finding.low,
        (Luck::Worst, true) | (Luck::Best, false) => finding.high,
    };
    if finding.is_maximum { value <= finding.limit + SLACK } else { value >= finding.limit - SLACK }
}

/// Whether sampling error could put a figure on either side of its limit.
pub fn is_in_doubt(finding: &Finding) -> bool {
    is_met(finding, Luck::Best) && !is_met(finding, Luck::Worst)
}

/// The tests for one level. Ranks count from 1 along the standard's levels; 0 is below them all.
pub struct Step {
    pub rank: usize,
    pub tests: Vec<Test>,
}

/// How rooms add up to a building.
pub enum Pool {
    /// The building has the level of its worst room.
    EveryRoom,
    /// The tests are put to the means of the rooms' figures, by floor area.
    Mean,
    /// For each step, the percentage of the floor area that must be in rooms that pass it.
    RoomsThatPass(Vec<f64>),
}

pub type Steps = Box<dyn Fn(&Subject) -> Vec<Step> + Send + Sync>;

pub struct Route {
    pub id: &'static str,
    pub title: &'static str,
    pub kind: RouteKind,
    /// Ascending. Every room has the same ranks, unless it has none since the route does not apply to it.
    pub steps: Steps,
    pub pool: Pool,
    /// The building gains a level if every room passes this.
    pub bonus: Option<Test>,
    /// The figures to show with it.
    pub shown: Vec<String>,
}

/// An assessed room.
pub type Judged<'a> = (&'a Subject, &'a Figures);

impl Route {
    pub fn new(id: &'static str, title: &'static str, pool: Pool, shown: &[&str], steps: Steps) -> Self {
        Self {
            id,
            title,
            kind: RouteKind::Method,
            steps,
            pool,
            bonus: None,
            shown: shown.iter().map(|name| name.to_string()).collect(),
        }
    }

    /// Each step's rank and findings. None if the route does not apply to the room, or a figure is lacking.
    fn ladder(&self, (subject, figures): Judged) -> Option<Vec<(usize, Vec<Finding>)>> {
        let findings = |step: &Step| -> Option<Vec<Finding>> {
            step.tests.iter().map(|test| Some(test.finding(*figures.get(&test.figure)?))).collect()
        };
        let ladder: Vec<_> =
            (self.steps)(subject).iter().map(|step| Some((step.rank, findings(step)?))).collect::<Option<_>>()?;
        (!ladder.is_empty()).then_some(ladder)
    }

    pub fn room(&self, room: Judged, target: usize) -> Option<Standing> {
        let ladder = self.ladder(room)?;
        let mut standing = Standing::of(&ladder, target);
        if matches!(self.pool, Pool::Mean) {
            // A room can do no more for the building than to pass the top step.
            standing.target = target.min(ladder.last()?.0);
        }
        Some(standing)
    }

    /// A room's figure beside the limit of the bonus, if there is one.
    pub fn bonus_finding(&self, (_, figures): Judged) -> Option<Finding> {
        self.bonus.as_ref().map(|bonus| bonus.finding(figures[&bonus.figure]))
    }

    /// None if it applies to no room.
    pub fn building(&self, rooms: &[Judged], target: usize) -> Option<Standing> {
        let (rooms, ladders): (Vec<Judged>, Vec<_>) =
            rooms.iter().filter_map(|room| Some((*room, self.ladder(*room)?))).unzip();
        let steps = (self.steps)(rooms.first()?.0);
        let total_m2: f64 = rooms.iter().map(|(subject, _)| subject.area_m2).sum();
        let pooled = |index: usize, step: &Step| match &self.pool {
            Pool::Mean => {
                let findings = |room: usize| step.tests.iter().zip(&ladders[room][index].1);
                let is_admitted = |room| findings(room).all(|(test, found)| !test.is_gate || found.is_met);
                let pool = |(position, test): (usize, &Test)| {
                    let (mut sum, mut below, mut above) = (0.0, 0.0f64, 0.0f64);
                    for room in (0..rooms.len()).filter(|room| is_admitted(*room)) {
                        let (found, share) = (&ladders[room][index].1[position], rooms[room].0.area_m2 / total_m2);
                        sum += found.value * share;
                        // Rooms are sampled apart, so their errors partly cancel.
                        below = below.hypot((found.value - found.low) * share);
                        above = above.hypot((found.high - found.value) * share);
                    }
                    test.finding([sum - below, sum, sum + above])
                };
                step.tests.iter().enumerate().filter(|(_, test)| !test.is_gate).map(pool).collect()
            }
            pool => {
                let passes = |room: usize, luck| ladders[room][index].1.iter().all(|found| is_met(found, luck));
                let needed = if let Pool::RoomsThatPass(shares) = pool { shares[index] } else { 100.0 };
                let passing = |luck| (0..rooms.len()).filter(move |room| passes(*room, luck));
                let percent =
                    |luck| passing(luck).fold(0.0, |sum, room| sum + rooms[room].0.area_m2) * 100.0 / total_m2;
                vec![Test::at_least(PASSING_AREA, needed).finding(LUCKS.map(percent))]
            }
        };
        let ladder: Vec<_> = steps.iter().enumerate().map(|(index, step)| (step.rank, pooled(index, step))).collect();
        let mut standing = Standing::of(&ladder, target);
        if let Some(bonus) = rooms.iter().map(|room| self.bonus_finding(*room)).collect::<Option<Vec<_>>>() {
            for luck in LUCKS {
                let all_pass = bonus.iter().all(|finding| is_met(finding, luck));
                let rank = &mut standing.ranks[luck as usize];
                *rank = (*rank + usize::from(all_pass)).min(steps.last()?.rank);
            }
        }
        Some(standing)
    }
}

/// Where a room or a building stands on a route.
#[derive(Clone, Debug)]
pub struct Standing {
    /// By [`Luck`].
    pub ranks: [usize; 3],
    target: usize,
    /// Of the lowest step that gives the target, or else the top one.
    pub findings: Vec<Finding>,
}

impl Standing {
    fn of(ladder: &[(usize, Vec<Finding>)], target: usize) -> Self {
        let rank = |luck| {
            let passed = ladder.iter().filter(|(_, findings)| findings.iter().all(|found| is_met(found, luck)));
            passed.map(|(rank, _)| *rank).max().unwrap_or(0)
        };
        let asked = ladder.iter().find(|(rank, _)| *rank >= target).or(ladder.last());
        let findings = asked.map(|(_, findings)| findings.clone()).unwrap_or_default();
        Self { ranks: LUCKS.map(rank), target, findings }
    }

    pub fn rank(&self) -> usize {
        self.ranks[Luck::Even as usize]
    }

    /// The lowest and the highest rank that sampling error allows, if they differ.
    pub fn doubt(&self) -> Option<[usize; 2]> {
        let [low, _, high] = self.ranks;
        (low < high).then_some([low, high])
    }

    pub fn reaches_target(&self) -> bool {
        self.rank() >= self.target
    }

    pub fn status(&self) -> Status {
        match self.ranks.map(|rank| rank >= self.target) {
            [true, ..] => Status::Reaches,
            [.., false] => Status::FallsShort,
            _ => Status::Borderline,
        }
    }

    /// Where either of two routes will do: the better one's findings, and the first's on a tie.
    pub fn or(self, other: Self) -> Self {
        let ranks = std::array::from_fn(|luck| self.ranks[luck].max(other.ranks[luck]));
        Self { ranks, ..if other.rank() > self.rank() { other } else { self } }
    }

    /// Where both routes are needed.
    pub fn and(mut self, other: Self) -> Self {
        self.findings.extend(other.findings);
        Self { ranks: std::array::from_fn(|luck| self.ranks[luck].min(other.ranks[luck])), ..self }
    }
}
