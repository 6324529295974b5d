//! From the rooms' figures to the answer.

use std::collections::BTreeMap;

use anyhow::{Context, Result};
use fanlight_prepare::names::listing;
use fanlight_report::room_label;
use fanlight_schemas::{Analysis, Column, Provenance, RoomResult, Table};

use crate::calendar::Period;
use crate::figures::LIGHTING;
use crate::judge::{Judged, PASSING_AREA, Route, Standing};
use crate::setup::Setup;
use crate::solve::Run;
use crate::standards::ASE_PERCENT;
use crate::{Check, Checked, Definition, RoomCheck, RouteKind, RouteResult, Status, Use, WindowGroup, schedule};

pub struct Verdict<'a> {
    pub setup: &'a Setup<'a>,
    pub run: &'a Run<'a>,
    /// The building on each route that applies to any room.
    pub routes: Vec<Option<Standing>>,
    /// The route of the method that decides.
    method: usize,
    pub overall: Standing,
}

impl<'a> Verdict<'a> {
    pub fn new(setup: &'a Setup, run: &'a Run) -> Result<Self> {
        let (rules, goal) = (&setup.rules, &setup.goal);
        let rooms: Vec<Judged> =
            setup.assessed().map(|place| (&setup.places[place].subject, &run.rooms[place].figures)).collect();
        let building = |route: &Route| {
            // A method must speak for every room.
            let is_whole =
                route.kind != RouteKind::Method || rooms.iter().all(|room| route.room(*room, goal.rank).is_some());
            route.building(&rooms, goal.rank).filter(|_| is_whole)
        };
        let routes: Vec<_> = rules.routes.iter().map(building).collect();
        let methods = goal.methods.iter().filter_map(|index| Some((*index, routes[*index].clone()?)));
        let better = |(best, so_far): (usize, Standing), (index, next): (usize, Standing)| {
            (if next.rank() > so_far.rank() { index } else { best }, so_far.or(next))
        };
        let lack = || match setup.case.design.weather {
            None => "this method needs a weather file: give one with --weather".into(),
            Some(_) => format!("plugin {} does not give what this method needs", run.plugins[0].id),
        };
        let (method, mut overall) =
            methods.take(if rules.is_best_of { usize::MAX } else { 1 }).reduce(better).with_context(lack)?;
        for standing in goal.required.iter().filter_map(|index| routes[*index].clone()) {
            overall = overall.and(standing);
        }
        Ok(Self { setup, run, routes, method, overall })
    }

    pub fn judged(&self, place: usize) -> Judged<'a> {
        (&self.setup.places[place].subject, &self.run.rooms[place].figures)
    }

    /// By the routes that decide.
    pub fn room(&self, place: usize) -> Option<Standing> {
        let deciding = std::iter::once(&self.method).chain(&self.setup.goal.required);
        deciding
            .filter_map(|route| self.setup.rules.routes[*route].room(self.judged(place), self.setup.goal.rank))
            .reduce(Standing::and)
    }

    /// Says which levels sampling error leaves open, unless it is the target that is.
    fn doubt(&self, standing: &Standing) -> Option<String> {
        let ranks = standing.doubt().filter(|_| standing.status() != Status::Borderline)?;
        let [low, high] = ranks.map(|rank| self.setup.rules.level(rank).unwrap_or("none".into()));
        Some(format!("level is borderline between {low} and {high}"))
    }

    pub fn checked(&self, refined: &[usize]) -> Checked {
        let (setup, run) = (self.setup, self.run);
        let (rules, places) = (&setup.rules, &setup.places);
        let rooms: Vec<RoomCheck> =
            (0..places.len()).map(|place| self.room_check(place, refined.contains(&place))).collect();
        let is_estimate = setup.assessed().any(|place| !run.is_physical(place));
        let unknown = rooms.iter().filter(|room| room.room_use == Use::Unknown && room.status != Status::LeftOut);
        let unrecognised_rooms = unknown.map(|room| room.id.clone()).collect();
        let mut warnings = [&setup.case.warnings[..], &setup.warnings].concat();
        let mut of_plugins = run.warnings.clone();
        of_plugins.sort();
        of_plugins.dedup();
        warnings.extend(of_plugins);
        let names = |status| rooms.iter().filter(move |room| room.status == status).map(|room| room.name.clone());
        warnings.extend(
            listing("room", names(Status::NotAssessed))
                .map(|rooms| format!("the result leaves out occupied floor area that could not be assessed: {rooms}")),
        );
        for route in setup.goal.required.iter().map(|route| &rules.routes[*route]) {
            let lacking = setup.assessed().filter(|place| route.room(self.judged(*place), setup.goal.rank).is_none());
            let lacking = listing("room", lacking.map(|place| rooms[place].name.clone()));
            warnings.extend(lacking.map(|rooms| format!("{} is required, but was not assessed for {rooms}", route.id)));
        }

        let mut definitions: BTreeMap<_, _> =
            rules.figures.iter().map(|figure| (figure.name.clone(), figure.definition.clone())).collect();
        definitions.retain(|name, _| rooms.iter().any(|room| room.figures.contains_key(name)));
        let meaning = "The share of the assessed floor area that is in rooms which meet the limits.".into();
        definitions.insert(
            PASSING_AREA.into(),
            Definition { label: "Floor area that passes".into(), unit: "%".into(), decimals: 1, meaning },
        );
        let is_occupied = setup.calendar.mask(Period::Occupied);
        let group = |(index, name): (usize, &String)| WindowGroup {
            name: name.clone(),
            area_m2: setup.groups[index].1,
            hours_closed: run
                .closed
                .get(&(index as u32))
                .map_or(0, |hours| hours.iter().zip(&is_occupied).filter(|(a, b)| **a && **b).count()),
        };
        let mut check = Check {
            name: setup.case.scene.name.clone(),
            edition: rules.edition.into(),
            target: rules.level(setup.goal.rank).unwrap_or_default(),
            level: rules.level(self.overall.rank()),
            status: if is_estimate { Status::Estimate } else { self.overall.status() },
            reaches_target: self.overall.reaches_target(),
            is_estimate,
            figures: definitions.keys().filter_map(|name| Some((name.clone(), pooled(&rooms, name)?))).collect(),
            routes: (0..rules.routes.len()).filter_map(|route| self.route_result(route, &definitions)).collect(),
            rooms,
            unrecognised_rooms,
            window_groups: setup
                .case
                .study
                .window_groups
                .iter()
                .enumerate()
                .filter(|_| rules.blinds.is_some() && !is_estimate)
                .map(group)
                .collect(),
            definitions,
            readings: setup.readings.clone(),
            warnings,
            request: setup.request.clone(),
            ..Check::default()
        };
        if let Some([diffuse_lux, _]) = setup.calendar.median_outdoor_lux {
            check.readings.push(format!(
                "This climate's median diffuse illuminance over the daylight hours is {diffuse_lux:.0} lx."
            ));
        }
        check.headline = headline(&check);
        if let Some(doubt) = self.doubt(&self.overall).filter(|_| !is_estimate) {
            check.headline += &format!(" Its {doubt}.");
        }
        Checked {
            analysis: self.analysis(&check),
            check,
            scene: setup.case.scene.clone(),
            schedule: schedule::to_csv(places.iter().map(|place| (&place.room, &place.subject))),
            mean_lux: run.rooms.iter().map(|room| room.mean_lux.clone()).collect(),
            hourly: BTreeMap::new(),
        }
    }

    fn route_result(&self, index: usize, known: &BTreeMap<String, Definition>) -> Option<RouteResult> {
        let (route, standing) = (&self.setup.rules.routes[index], self.routes[index].as_ref()?);
        let (mut figures, mut rooms_reaching) = (route.shown.clone(), [0, 0]);
        for room in self.setup.assessed().filter_map(|place| route.room(self.judged(place), self.setup.goal.rank)) {
            rooms_reaching = [rooms_reaching[0] + usize::from(room.reaches_target()), rooms_reaching[1] + 1];
            for finding in room.findings {
                if !figures.contains(&finding.figure) {
                    figures.push(finding.figure);
                }
            }
        }
        figures.retain(|name| known.contains_key(name));
        Some(RouteResult {
            id: route.id.into(),
            title: route.title.into(),
            kind: route.kind,
            rooms_reaching,
            decides: index == self.method || self.setup.goal.required.contains(&index),
            level: self.setup.rules.level(standing.rank()),
            findings: standing.findings.clone(),
            figures,
        })
    }

    fn room_check(&self, index: usize, is_refined: bool) -> RoomCheck {
        let (rules, place, solved) = (&self.setup.rules, &self.setup.places[index], &self.run.rooms[index]);
        let mut room = RoomCheck {
            id: place.room.id.clone(),
            name: room_label(&place.room).into(),
            storey: place.room.storey.clone(),
            area_m2: place.subject.area_m2,
            room_use: place.subject.room_use,
            is_refined,
            ..RoomCheck::default()
        };
        let Some(standing) = self.room(index).filter(|_| place.skipped.is_none()) else {
            (room.status, room.note) =
                place.skipped.clone().map_or((Status::NotAssessed, None), |(status, why)| (status, Some(why)));
            return room;
        };
        room.status = if self.run.is_physical(index) { standing.status() } else { Status::Estimate };
        let doubt = self.doubt(&standing).filter(|_| room.status != Status::Estimate);
        (room.level, room.findings) = (rules.level(standing.rank()), standing.findings);
        let level = |route: &Route| {
            Some((route.id.into(), rules.level(route.room(self.judged(index), self.setup.goal.rank)?.rank())))
        };
        room.levels = rules.routes.iter().filter_map(level).collect();
        // Sums of weights such as 1/20 are not exact.
        room.figures =
            solved.figures.iter().map(|(name, range)| (name.clone(), (range[1] * 1e9).round() / 1e9)).collect();
        let is = |name: &str, test: &dyn Fn(f64) -> bool| room.figures.get(name).is_some_and(|value| test(*value));
        let notes = [
            doubt,
            fanlight_session::why_dark(&self.setup.case.scene, &place.room, room.figures.get("df")),
            is("ase", &|ase| ase > ASE_PERCENT)
                .then(|| format!("ASE is over {ASE_PERCENT}%, so glare needs addressing")),
            (solved.unshaded_hours > 0).then(|| {
                format!(
                    "for {} hours too much sun comes through openings with no glazing, and so no blind",
                    solved.unshaded_hours
                )
            }),
            (place.subject.lit_from == crate::LitFrom::Roof).then(|| "rooflit".into()),
            solved.note.clone(),
        ];
        room.note = Some(notes.into_iter().flatten().collect::<Vec<_>>().join("; ")).filter(|note| !note.is_empty());
        room
    }

    fn analysis(&self, check: &Check) -> Analysis {
        let (setup, run, scene) = (self.setup, self.run, &self.setup.case.scene);
        let mut columns = vec![vec![f64::NAN; scene.sensors.len()]; setup.rules.columns.len()];
        let mut answered_by = vec![0; scene.sensors.len()];
        let mut rooms = vec![];
        for ((place, solved), room) in setup.places.iter().zip(&run.rooms).zip(&check.rooms) {
            let mut metrics = room.figures.clone();
            for (((name, _), column), values) in setup.rules.columns.iter().zip(&mut columns).zip(&solved.columns) {
                place.weights.iter().zip(values).for_each(|((sensor, _), value)| column[*sensor] = *value);
                let mean: f64 = place.weights.iter().zip(values).map(|((_, weight), value)| weight * value).sum();
                metrics.extend((!mean.is_nan()).then(|| (name.to_string(), mean)));
            }
            place.weights.iter().for_each(|(sensor, _)| answered_by[*sensor] = solved.plugin as u8);
            let plugin = place.skipped.is_none().then(|| &run.plugins[solved.plugin]);
            rooms.push(RoomResult {
                room: place.room.clone(),
                area_m2: room.area_m2,
                sensor_count: place.weights.len(),
                plugin: plugin.map(|plugin| plugin.id.clone()).unwrap_or_default(),
                is_estimate: plugin.is_some_and(|plugin| !plugin.physical),
                is_declined: solved.note.is_some(),
                note: room.note.clone(),
                metrics,
            });
        }
        let filled =
            setup.rules.columns.iter().zip(columns).filter(|(_, values)| values.iter().any(|value| !value.is_nan()));
        let column = |((name, _), values): (&(&str, _), _)| {
            Column::numbers(*name, fanlight_report::Metric::named(name).unit, values)
        };
        Analysis {
            name: scene.name.clone(),
            revision: setup.case.design.revision,
            is_final: true,
            provenance: Provenance { plugins: run.plugins.clone(), ..setup.case.provenance.clone() },
            rooms,
            sensors: scene.sensors.clone(),
            answered_by,
            metrics: Table::new(filled.map(column).collect()),
            warnings: check.warnings.clone(),
            ..Analysis::default()
        }
    }
}

/// A figure of the whole building, if every assessed room has it.
fn pooled(rooms: &[RoomCheck], name: &str) -> Option<f64> {
    let assessed = || rooms.iter().filter(|room| !room.figures.is_empty());
    let area_m2: f64 = assessed().map(|room| room.area_m2).sum();
    let share = |room: &RoomCheck| if name == LIGHTING[0] { 1.0 } else { room.area_m2 / area_m2 };
    assessed().map(|room| Some(room.figures.get(name)? * share(room))).sum()
}

fn headline(check: &Check) -> String {
    let Check { target, level, .. } = check;
    let above = level.as_ref().filter(|level| *level != target);
    let sentence = match (check.reaches_target, above) {
        (true, None) => format!("reaches its target: {target}"),
        (true, Some(level)) => format!("reaches {level}, above its target: {target}"),
        (false, None) => format!("falls short of its target: {target}"),
        (false, Some(level)) => format!("reaches {level}, short of its target: {target}"),
    };
    let unassessed = check.rooms.iter().filter(|room| room.status == Status::NotAssessed).count();
    let caveat = match unassessed {
        0 => String::new(),
        1 => " One occupied room could not be assessed.".into(),
        count => format!(" {count} occupied rooms could not be assessed."),
    };
    match check.status {
        Status::Estimate => format!("Estimate, not a verdict. By a predictor's figures the design {sentence}.{caveat}"),
        Status::Borderline => format!("Borderline. Within the sampling error, the design {sentence}.{caveat}"),
        _ => format!("The design {sentence}.{caveat}"),
    }
}
