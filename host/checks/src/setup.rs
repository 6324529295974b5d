//! A design as a standard wants it modelled: its grid, materials, losses, window groups and hours.

use std::sync::{Arc, OnceLock};

use anyhow::{Context, Result, bail};
use fanlight_metrics::area_weights;
use fanlight_prepare::Spacing;
use fanlight_prepare::names::listing;
use fanlight_report::{printable, room_label};
use fanlight_schemas::{Grid, Material, Role, Room, Scene, Thresholds};
use fanlight_session::{Case, Design, sensors_by_room};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::blinds::Tier;
use crate::calendar::{Calendar, Period};
use crate::figures::{Column, Figure};
use crate::openings::{self, Pane, floor_m, percent};
use crate::outlook::Sight;
use crate::schedule::{Subject, match_rooms};
use crate::standards::{self, FRAME_LOSS, Goal, Rules};
use crate::{LitFrom, Request, Status, Use, tally};

/// LM-83's shade of unknown fabric.
const BLIND_TRANSMITTANCE: f64 = 0.05;

pub struct Setup<'a> {
    pub request: &'a Request,
    pub rules: Rules,
    pub goal: Goal,
    pub case: Case,
    pub calendar: Calendar,
    /// The scene's rooms in their order, then any grids that belong to none.
    pub places: Vec<Place>,
    /// Those to the outdoors.
    pub panes: Vec<Pane>,
    /// The tier and the area of each of the study's window groups.
    pub groups: Vec<(Tier, f64)>,
    pub blind_transmittance: f64,
    pub readings: Vec<String>,
    pub warnings: Vec<String>,
    sight: OnceLock<Sight>,
}

/// A room, and what the check makes of it.
pub struct Place {
    pub room: Room,
    pub subject: Subject,
    /// Its sensors, with their shares of it.
    pub weights: Vec<(usize, f64)>,
    /// Its outside panes: each one's index, and its own among that pane's rooms.
    pub openings: Vec<(usize, usize)>,
    /// Why it is not judged.
    pub skipped: Option<(Status, String)>,
}

impl<'a> Setup<'a> {
    pub fn new(design: &Design, request: &'a Request) -> Result<Self> {
        let label = || design.label().to_owned();
        let mut scene = design.configured_scene().with_context(label)?;
        let stated: FxHashMap<&str, _> = request.rooms.iter().map(|row| (row.room.as_str(), row)).collect();
        let uses: Vec<Use> =
            scene.rooms.iter().map(|room| Subject::new(room, stated.get(&*room.id).copied()).room_use).collect();
        let mut rules = standards::rules(request, &uses);
        rules.figures.extend(Figure::lighting());
        let (goal, mut readings, mut warnings) = (rules.goal(request)?, rules.readings.clone(), vec![]);

        let (own, usual) = (design.config.grid, rules.grid);
        let grid = Grid {
            pitch_m: own.pitch_m.or(usual.pitch_m),
            height_m: own.height_m.or(usual.height_m),
            wall_clearance_m: own.wall_clearance_m.or(usual.wall_clearance_m),
        };
        let has_own_sensors = !scene.sensors.is_empty();
        add_missing_grids(&mut scene, &uses, &grid)?;
        default_surroundings(&mut scene, &rules);
        let mut scene = fanlight_prepare::prepare(scene, &grid).with_context(label)?;

        let sight = OnceLock::new();
        let mut panes = openings::split_panes(&mut scene);
        openings::keep_outside(&mut panes, || sight.get_or_init(|| Sight::new(&scene)));
        let groups = if rules.blinds.is_some() { openings::group(&mut scene, &panes) } else { Default::default() };
        let dirt = request.dirt_loss.map_or(rules.dirt_loss, |loss| [loss; 3]);
        let frame = request.frame_loss.map_or(FRAME_LOSS, |loss| [loss; 2]);
        openings::apply_losses(&mut scene, &panes, dirt, frame);
        let (mut places, unmatched) = places(&scene, &panes, &rules, request)?;
        warnings.extend(unmatched);
        if !has_own_sensors {
            let is_wanted: FxHashSet<_> =
                places.iter().filter(|place| place.skipped.is_none()).map(|place| &place.room.id).collect();
            if !is_wanted.is_empty() {
                scene.sensors.retain(|sensor| is_wanted.contains(&sensor.room));
            }
        }
        let by_room = sensors_by_room(&scene);
        for place in places.iter_mut().filter(|place| place.skipped.is_none()) {
            let sensors = by_room.get(place.room.id.as_str()).into_iter().flatten().copied();
            let faces_up = |sensor: &usize| glam::DVec3::from(scene.sensors[*sensor].direction).normalize().z > 0.9;
            place.weights = area_weights(&scene.sensors, sensors.filter(faces_up));
            if place.weights.is_empty() {
                // A grid on a wall or a window is no room.
                let status = if place.room.floors.is_empty() { Status::LeftOut } else { Status::NotAssessed };
                place.skipped = Some((status, "it has no sensors that face up".into()));
            }
        }

        let Spacing { pitch_m, height_m, wall_clearance_m } = Spacing::of(&grid);
        let usual = Spacing::of(&rules.grid);
        let spacing = format!(
            "{pitch_m} m apart and {height_m} m above the floor, and leave out {wall_clearance_m} m along the walls"
        );
        readings.push(match has_own_sensors {
            true => format!(
                "The sensors are those supplied. Where a model's grids miss an occupied room, more are laid {spacing}."
            ),
            false => format!("Sensors are {spacing}."),
        });
        warnings.extend(off_grid(&scene, &places, usual));
        readings.push(format!(
            "Outside glazing loses {}, {} or {} to dirt as it is upright, sloping or level. Where its frame is not \
             modelled, a window loses a further {} and a rooflight {}.",
            percent(dirt[0]),
            percent(dirt[1]),
            percent(dirt[2]),
            percent(frame[0]),
            percent(frame[1])
        ));
        readings.push(format!(
            "The ground beyond the model reflects {}.",
            percent(scene.ground_reflectance.unwrap_or_default())
        ));
        let blind_transmittance = request.blind_transmittance.unwrap_or(BLIND_TRANSMITTANCE);
        readings.extend(rules.blinds.map(|_| {
            format!(
                "A closed blind passes {} of its window's light, none of it as a beam.",
                percent(blind_transmittance)
            )
        }));

        let mut case = Case::without_sky(design, scene)?;
        if places.iter().all(|place| place.skipped.is_some()) {
            let reasons = |status| {
                let skipped =
                    places.iter().filter_map(|place| Some((room_label(&place.room), place.skipped.as_ref()?)));
                listing(
                    "room",
                    skipped.filter(|(_, why)| why.0 == status).map(|(name, why)| format!("{name} ({})", why.1)),
                )
            };
            let reasons = reasons(Status::NotAssessed).or_else(|| {
                Some(format!("{}; --room-schedule can say that some are occupied", reasons(Status::LeftOut)?))
            });
            bail!("{}: there is no room to check: {}", design.label(), printable(&reasons.unwrap_or_default()));
        }
        let calendar = calendar(&mut case, &rules)?;
        if let Some(((latitudes, caveat), weather)) = rules.home.as_ref().zip(design.weather.as_ref()) {
            readings.extend((!latitudes.contains(&weather.site.latitude_deg)).then(|| caveat.to_string()));
        }
        if design.config.thresholds != Thresholds::default() || design.config.schedule.is_some() {
            warnings.push("a standard sets its own hours and thresholds: the config's schedule counts only for lighting energy, and its thresholds not at all".into());
        }
        let groups =
            case.study.window_groups.iter().map(|name| groups.get(name).copied().unwrap_or_default()).collect();
        Ok(Self {
            request,
            rules,
            goal,
            case,
            calendar,
            places,
            panes,
            groups,
            blind_transmittance,
            readings,
            warnings,
            sight,
        })
    }

    pub fn sight(&self) -> &Sight {
        self.sight.get_or_init(|| Sight::new(&self.case.scene))
    }

    /// The indices of the places that are judged.
    pub fn assessed(&self) -> impl Iterator<Item = usize> {
        (0..self.places.len()).filter(|place| self.places[*place].skipped.is_none())
    }

    /// The hours that the standard counts first of all.
    pub fn period(&self) -> Period {
        tally::tallies(&self.rules)[0].period
    }
}

/// A verdict that passed over occupied rooms would be wrong. Sensors that name no room are the user's own choice.
fn add_missing_grids(scene: &mut Scene, uses: &[Use], grid: &Grid) -> Result<()> {
    let by_room = sensors_by_room(scene);
    let known = scene.rooms.iter().filter(|room| by_room.contains_key(&*room.id)).count();
    if known > 0 && known == by_room.len() {
        let bare = scene
            .rooms
            .iter()
            .zip(uses)
            .filter(|(room, room_use)| room_use.is_occupied() && !by_room.contains_key(&*room.id));
        let sensors = fanlight_prepare::sensor_grids(&bare.map(|(room, _)| room.clone()).collect::<Vec<_>>(), grid)?;
        scene.sensors.extend(sensors);
    }
    Ok(())
}

fn default_surroundings(scene: &mut Scene, rules: &Rules) {
    let outdoors = rules.surroundings;
    let ground = *scene.ground_reflectance.get_or_insert(outdoors.ground);
    for mesh in scene.meshes.iter_mut().filter(|mesh| mesh.material.is_none()) {
        mesh.material = Some(Material::matte(match mesh.role {
            Role::Terrain => ground,
            Role::Context | Role::Mass => outdoors.buildings,
            Role::Tree => outdoors.trees,
            _ => continue,
        }));
        mesh.material_source = "the standard's default".into();
    }
}

fn places(scene: &Scene, panes: &[Pane], rules: &Rules, request: &Request) -> Result<(Vec<Place>, Option<String>)> {
    let by_room = sensors_by_room(scene);
    let known: FxHashSet<&str> = scene.rooms.iter().map(|room| room.id.as_str()).collect();
    let grids = by_room.keys().filter(|id| !known.contains(*id) && (!id.is_empty() || known.is_empty()));
    let grids = grids.map(|id| Room {
        id: id.to_string(),
        name: if id.is_empty() { "All sensors" } else { id }.into(),
        ..Room::default()
    });
    let rooms: Vec<Room> = scene.rooms.iter().cloned().chain(grids).collect();
    let (rows, unmatched) = match_rooms(&rooms, &request.rooms)?;
    let mut openings = vec![vec![]; rooms.len()];
    for (index, pane) in panes.iter().enumerate() {
        pane.rooms.iter().enumerate().for_each(|(side, facing)| openings[facing.room].push((index, side)));
    }
    let place = |((room, row), openings): ((Room, _), Vec<(usize, usize)>)| {
        let mut subject = Subject::new(&room, row);
        if let Some(sensors) = by_room.get(&*room.id).filter(|_| room.floors.is_empty()) {
            let pitch_m = Spacing::of(&rules.grid).pitch_m;
            let area_m2 = |sensor: &usize| Some(scene.sensors[*sensor].area_m2).filter(|area_m2| *area_m2 > 0.0);
            subject.area_m2 = sensors.iter().map(|sensor| area_m2(sensor).unwrap_or(pitch_m * pitch_m)).sum();
        }
        let area_m2 = |is_counted: fn(&Pane) -> bool| -> f64 {
            let counted =
                openings.iter().map(|(pane, side)| (&panes[*pane], *side)).filter(|(pane, _)| is_counted(pane));
            counted.map(|(pane, side)| pane.area_m2 * pane.rooms[side].share).sum()
        };
        let is_rooflit = area_m2(|pane| pane.slope() == 2) > area_m2(|pane| pane.slope() < 2);
        subject.lit_from =
            row.and_then(|row| row.lit_from).unwrap_or(if is_rooflit { LitFrom::Roof } else { LitFrom::Side });
        subject.is_diffusing = is_rooflit && area_m2(|pane| !pane.is_diffusing) == 0.0;
        let kind = crate::request::keyword(subject.room_use);
        let skipped = match &room.incomplete {
            _ if !subject.room_use.is_occupied() => {
                Some((Status::LeftOut, format!("{kind}, by its {}", subject.basis)))
            }
            _ if rules.irrelevant.contains(&subject.room_use) => {
                Some((Status::LeftOut, format!("the standard sets no limit for a {kind}")))
            }
            Some(fault) => Some((Status::NotAssessed, fault.clone())),
            None => (subject.area_m2 <= 0.0).then(|| (Status::NotAssessed, "it has no floor area".into())),
        };
        Place { room, subject, weights: vec![], openings, skipped }
    };
    Ok((rooms.into_iter().zip(rows).zip(openings).map(place).collect(), unmatched))
}

/// A warning if some rooms' sensors are clearly coarser than the standard's, or at another height.
fn off_grid(scene: &Scene, places: &[Place], usual: Spacing) -> Option<String> {
    let is_off = |place: &&Place| {
        let mean = |of: fn(&fanlight_schemas::Sensor) -> f64| {
            place.weights.iter().map(|(at, weight)| of(&scene.sensors[*at]) * weight).sum::<f64>()
        };
        let height_m = mean(|sensor| sensor.position_m[2]) - floor_m(&place.room);
        let is_level = place.room.floors.len() == 1
            && place.room.floors[0].boundary_m.iter().all(|at| at[2] < floor_m(&place.room) + 0.05);
        mean(|sensor| sensor.area_m2).sqrt() > usual.pitch_m * 1.25
            || is_level && (height_m - usual.height_m).abs() > 0.11
    };
    let off = places.iter().filter(|place| place.skipped.is_none()).filter(is_off);
    let rooms = listing("room", off.map(|place| room_label(&place.room).to_owned()))?;
    let Spacing { pitch_m, height_m, .. } = usual;
    Some(format!(
        "the sensors of {rooms} are not {pitch_m} m apart at {height_m} m, as this check would lay them; --grid {pitch_m} does that"
    ))
}

fn calendar(case: &mut Case, rules: &Rules) -> Result<Calendar> {
    let ground = case.study.conditions.into();
    if rules.works_without_weather && case.design.weather.is_none() {
        return Ok(Calendar::without_weather(ground));
    }
    let mut periods: Vec<Period> = tally::tallies(rules).iter().map(|tally| tally.period).collect();
    periods.dedup();
    periods.push(Period::Lighting);
    let with_equinox = rules.columns.iter().any(|(_, column)| matches!(column, Column::Equinox(_)));
    let lighting = case.design.config.schedule.unwrap_or_default();
    let calendar = Calendar::new(case.whole_year()?, &periods, lighting, with_equinox, ground);
    case.set_sky(Arc::clone(&calendar.sky));
    case.provenance.hour_count = calendar.hours(periods[0]).len();
    Ok(calendar)
}
