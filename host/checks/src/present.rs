//! A check as people read it: in the terminal, in a report, in a spreadsheet and back in their model.

use std::collections::BTreeMap;

use anyhow::Result;
use fanlight_ifc::{Properties, Value};
use fanlight_report::{Cell, Listing, Plans, REPORT_FILE, Scale, Tone, day_by_hour, grouped, html, printable};
use maud::{Markup, PreEscaped, html};
use rayon::prelude::*;

use crate::figures::LIGHTING;
use crate::request::keyword;
use crate::{Check, Checked, RoomCheck, RouteKind, RouteResult, SCHEDULE_FILE, Status};

pub const CHECK_FILE: &str = "check.json";

impl Status {
    pub fn words(self) -> &'static str {
        match self {
            Self::Reaches => "reaches",
            Self::FallsShort => "falls short",
            Self::Borderline => "borderline",
            Self::Estimate => "estimate",
            Self::LeftOut => "left out",
            Self::NotAssessed => "not assessed",
        }
    }

    pub(crate) fn tone(self) -> Tone {
        match self {
            Self::Reaches => Tone::Good,
            Self::FallsShort => Tone::Bad,
            Self::Borderline | Self::Estimate | Self::NotAssessed => Tone::Unsure,
            Self::LeftOut => Tone::Neutral,
        }
    }

    pub(crate) fn cell(self) -> Cell {
        Cell::Status(self.words().into(), self.tone())
    }
}

fn level_text(level: Option<&String>) -> &str {
    level.map_or("none", String::as_str)
}

impl RoomCheck {
    fn is_assessed(&self) -> bool {
        !matches!(self.status, Status::LeftOut | Status::NotAssessed)
    }

    /// Empty if it was not assessed.
    pub(crate) fn level_text(&self) -> &str {
        if self.is_assessed() { level_text(self.level.as_ref()) } else { "" }
    }
}

impl Check {
    /// What a room misses, or what it only just meets, and by how much.
    pub fn shortfall(&self, room: &RoomCheck) -> String {
        self.misses(room).join("; ")
    }

    fn misses(&self, room: &RoomCheck) -> Vec<String> {
        let is_close = |finding: &&crate::Finding| {
            room.status == Status::Borderline && (finding.low..=finding.high).contains(&finding.limit)
        };
        let missed = room.findings.iter().filter(|finding| !finding.is_met || is_close(finding));
        missed.map(|finding| self.describe(finding)).collect()
    }

    fn numbered(&self) -> impl Iterator<Item = (Cell, &RoomCheck)> + Clone {
        self.rooms.iter().zip(1..).map(|(room, number)| (Cell::Number(f64::from(number), 0), room))
    }

    fn figure(&self, room: &RoomCheck, name: &str) -> Cell {
        Cell::maybe(room.figures.get(name).copied(), self.definitions[name].decimals)
    }

    fn route_table(&self) -> Listing {
        let mut listing =
            Listing::new(["Method or aspect", "Level", "Decides", "Rooms at target", "Against the target"]);
        listing.rows.extend(self.routes.iter().map(|route| {
            let findings: Vec<_> = route.findings.iter().map(|finding| self.describe(finding)).collect();
            let decides = if route.decides { "yes" } else { "" };
            let rooms = format!("{} of {}", route.rooms_reaching[0], route.rooms_reaching[1]);
            [route.title.as_str(), level_text(route.level.as_ref()), decides, &rooms, &findings.join("; ")]
                .map(Cell::text)
                .into()
        }));
        listing
    }

    /// The occupied rooms, with the first two figures of the method that decides and their level in each aspect.
    fn room_table(&self, with_storey: bool) -> Listing {
        let deciding = self.routes.iter().find(|route| route.decides);
        let all: Vec<&String> = deciding.into_iter().flat_map(|route| &route.figures).collect();
        // Rooms with different targets, as under the UK annex, need the first figure at each of them.
        let kind = |name: &str| name.trim_end_matches(|c: char| c.is_ascii_digit()).to_owned();
        let mut figures: Vec<&String> = all.iter().copied().filter(|name| kind(name) == kind(all[0])).collect();
        if figures.len() < 2 {
            figures = all.into_iter().take(2).collect();
        }
        let aspects = || self.routes.iter().filter(|route| route.kind == RouteKind::Aspect);
        let headers = ["#", "Room", "Storey", "Area (m²)", "Status", "Level"].map(String::from).into_iter();
        let mut listing = Listing::new(
            headers
                .chain(figures.iter().map(|name| self.definitions[*name].header()))
                .chain(aspects().map(|route| route.title.clone()))
                .chain(["Remarks".into()]),
        );
        for (number, room) in self.numbered().filter(|(_, room)| room.status != Status::LeftOut) {
            let storey = Cell::text(room.storey.as_deref().filter(|_| with_storey).unwrap_or_default());
            let mut row = vec![
                number,
                Cell::text(&room.name),
                storey,
                Cell::Number(room.area_m2, 1),
                room.status.cell(),
                Cell::text(room.level_text()),
            ];
            row.extend(figures.iter().map(|name| self.figure(room, name)));
            row.extend(aspects().map(|route| route_level(room, route)));
            let remarks = self.misses(room).into_iter().take(2).chain(room.note.clone());
            row.push(Cell::Text(remarks.collect::<Vec<_>>().join("; ")));
            listing.rows.push(row);
        }
        listing.without_blank_columns()
    }

    /// Such as `Rooms: 4 at or above the target, 2 short of it.`
    fn tally(&self) -> String {
        let count = |status| self.rooms.iter().filter(|room| room.status == status).count();
        let kinds = [
            (Status::Reaches, "at or above the target"),
            (Status::FallsShort, "short of it"),
            (Status::Borderline, "borderline"),
            (Status::Estimate, "estimated"),
            (Status::NotAssessed, "not assessed"),
            (Status::LeftOut, "left out"),
        ];
        let parts = kinds
            .into_iter()
            .filter(|(status, _)| count(*status) > 0 || *status == Status::Reaches && !self.is_estimate);
        format!(
            "Rooms: {}.",
            parts.map(|(status, words)| format!("{} {words}", count(status))).collect::<Vec<_>>().join(", ")
        )
    }

    /// The names of the rooms whose use was not recognised.
    pub fn unrecognised_names(&self) -> Vec<String> {
        let is_unknown = |room: &&RoomCheck| room.room_use == crate::Use::Unknown && room.status != Status::LeftOut;
        self.rooms.iter().filter(is_unknown).map(|room| room.name.clone()).collect()
    }

    /// The rooms, the routes and, last since that is what stays on a screen, the answer.
    pub fn terminal(&self) -> String {
        let (rooms, routes) = (self.room_table(false).terminal(), self.route_table().terminal());
        format!("{rooms}\n\n{routes}\n\n{}\n{}: {}", self.tally(), self.edition, printable(&self.headline))
    }

    /// A row for each room: its status, its level by each route, and every figure.
    pub fn csv(&self) -> String {
        let figures: Vec<&String> = self
            .definitions
            .keys()
            .filter(|name| self.rooms.iter().any(|room| room.figures.contains_key(*name)))
            .collect();
        let first = ["room", "name", "area_m2", "use", "status", "level", "shortfall"].map(String::from).into_iter();
        let levels = self.routes.iter().map(|route| format!("level_{}", route.id.replace('-', "_")));
        let mut listing =
            Listing::new(first.chain(levels).chain(figures.iter().map(|name| name.to_string())).chain(["note".into()]));
        for room in &self.rooms {
            let mut row = vec![
                Cell::text(&room.id),
                Cell::text(&room.name),
                Cell::Number(room.area_m2, 1),
                Cell::Text(keyword(room.room_use)),
            ];
            row.extend([
                Cell::text(room.status.words().replace(' ', "_")),
                Cell::text(room.level_text()),
                Cell::Text(self.shortfall(room)),
            ]);
            row.extend(self.routes.iter().map(|route| route_level(room, route)));
            row.extend(figures.iter().map(|name| self.figure(room, name)));
            row.push(Cell::text(room.note.as_deref().unwrap_or_default()));
            listing.rows.push(row);
        }
        listing.csv()
    }

    /// One table of assessed rooms: a level if there is a route, and some figures.
    fn detail(&self, route: Option<&RouteResult>, figures: &[&str]) -> Markup {
        let headers = ["#", "Room"].into_iter().chain(route.map(|_| "Level")).map(String::from);
        let mut listing = Listing::new(headers.chain(figures.iter().map(|name| self.definitions[*name].header())));
        for (number, room) in self.numbered().filter(|(_, room)| room.is_assessed()) {
            let first = [number, Cell::text(&room.name)].into_iter().chain(route.map(|route| route_level(room, route)));
            listing.rows.push(first.chain(figures.iter().map(|name| self.figure(room, name))).collect());
        }
        listing.html()
    }
}

fn route_level(room: &RoomCheck, route: &RouteResult) -> Cell {
    Cell::text(room.levels.get(&route.id).map_or("", |level| level_text(level.as_ref())))
}

impl Checked {
    /// The report, `check.json`, `check.csv`, the room schedule, the plans and any hourly arrays, which it gives up.
    pub fn files(&mut self) -> Result<BTreeMap<String, Vec<u8>>> {
        let mut files = std::mem::take(&mut self.hourly);
        let plans = Plans::new(&self.scene, &self.analysis);
        files.extend(plans.files());
        files.insert(REPORT_FILE.into(), self.report(&plans).into_bytes());
        files.insert(CHECK_FILE.into(), fanlight_report::json(&self.check)?);
        files.insert("check.csv".into(), self.check.csv().into_bytes());
        files.insert(SCHEDULE_FILE.into(), self.schedule.clone().into_bytes());
        Ok(files)
    }

    /// A copy of an IFC file with each space's figures and verdict in a property set.
    pub fn annotate(&self, ifc: &[u8]) -> Result<Vec<u8>> {
        let check = &self.check;
        let of_room = |room: &RoomCheck| {
            let shortfall = check.shortfall(room);
            let texts = [
                ("Standard", &*check.edition),
                ("Target", &check.target),
                ("Status", room.status.words()),
                ("Level", room.level_text()),
                ("Shortfall", &shortfall),
            ];
            let texts = texts.into_iter().filter(|(_, text)| !text.is_empty());
            (room.id.clone(), texts.map(|(name, text)| (name.into(), Value::Text(text.into()))).collect())
        };
        fanlight_ifc::annotate(ifc, &self.analysis, &check.rooms.iter().map(of_room).collect::<Properties>())
    }

    fn report(&self, plans: &Plans) -> String {
        let (check, analysis) = (&self.check, &self.analysis);
        let assessed = || check.rooms.iter().filter(|room| room.is_assessed());
        let (area_m2, whole_m2): (f64, f64) =
            (assessed().map(|room| room.area_m2).sum(), check.rooms.iter().map(|room| room.area_m2).sum());
        let extent = format!("Floor area assessed, {}% of all rooms", grouped(100.0 * area_m2 / whole_m2, 0));
        let deciding = check.routes.iter().filter(|route| route.decides).take(1).flat_map(|route| &route.findings);
        let ase = check.figures.get_key_value("ase").map(|(name, value)| (name, *value));
        let headline = deciding.map(|finding| (&finding.figure, finding.value)).chain(ase).map(|(name, value)| {
            let definition = &check.definitions[name];
            (grouped(value, definition.decimals), definition.unit.as_str(), definition.label.as_str())
        });
        let kwh = check.figures.get(LIGHTING[0]);
        let energy = kwh.map(|kwh| (grouped(kwh / area_m2, 1), "kWh/m²", "Lighting a year, with dimming"));
        let metrics: Vec<_> = plans.metrics().into_iter().map(|name| (name, None)).collect();
        let body = html! {
            section #summary {
                @if let Some(site) = &analysis.provenance.weather { p.lead { "Climate: " (html::place(site)) } }
                (html::banner(check.status.tone(), &check.headline, &check.tally()))
                (html::figures(headline.chain([(grouped(area_m2, 0), "m²", extent.as_str())]).chain(energy)))
                (check.route_table().html())
                (html::warning_link(analysis))
            }
            section #rooms { h2 { "Rooms" } (check.room_table(plans.storey_names().len() > 1 && check.routes.iter().all(|route| route.kind != RouteKind::Aspect)).html()) }
            (html::plans(plans, &metrics))
            (self.charts())
            section #details {
                h2 { "Each method and aspect" }
                @for route in check.routes.iter().filter(|route| route.kind != RouteKind::Reading) {
                    h3 { (route.title) }
                    (check.detail(Some(route), &route.figures.iter().map(String::as_str).collect::<Vec<_>>()))
                }
                @if kwh.is_some() { h3 { "Electric lighting" } (check.detail(None, &LIGHTING)) }
            }
            (html::assumptions(analysis, self.method()))
        };
        html::page(&check.name, &format!("Daylight check: {}", check.edition), body)
    }

    fn charts(&self) -> Markup {
        let scale = Scale { title: "Mean illuminance".into(), ..Scale::of("mean_lux", &[]) };
        let rooms = self.check.rooms.par_iter().zip(&self.mean_lux).enumerate().filter(|(_, (_, lux))| !lux.is_empty());
        let chart = |(index, (room, lux)): (usize, (&RoomCheck, &Vec<f32>))| {
            html! { figure { figcaption { (index + 1) ". " (printable(&room.name)) } (PreEscaped(day_by_hour(lux, 0, &scale))) } }
        };
        let charts: Vec<Markup> = rooms.map(chart).collect();
        html! {
            @if !charts.is_empty() {
                section #year {
                    h2 { "Through the year" }
                    p.aside {
                        "Each room's mean daylight in each hour of standard time"
                        @if self.check.definitions.contains_key("blinds_closed") { ", with blinds operated" }
                        ". Grey hours do not count."
                    }
                    div.charts { @for chart in charts { (chart) } }
                }
            }
        }
    }

    fn method(&self) -> Markup {
        let check = &self.check;
        let mut left_out = Listing::new(["#", "Room", "Area (m²)", "Why"]);
        for (number, room) in check.numbered().filter(|(_, room)| room.status == Status::LeftOut) {
            left_out.rows.push(vec![
                number,
                Cell::text(&room.name),
                Cell::Number(room.area_m2, 1),
                Cell::text(room.note.as_deref().unwrap_or_default()),
            ]);
        }
        let mut groups = Listing::new(["Window group", "Glazing (m²)", "Hours closed"]);
        for group in &check.window_groups {
            groups.rows.push(vec![
                Cell::text(&group.name),
                Cell::Number(group.area_m2, 1),
                Cell::Number(group.hours_closed as f64, 0),
            ]);
        }
        let is_shown = |name: &String| {
            let of_route = |route: &RouteResult| {
                route.figures.contains(name) || route.findings.iter().any(|finding| finding.figure == *name)
            };
            LIGHTING.contains(&name.as_str()) || check.routes.iter().any(of_route)
        };
        let unrecognised = check.unrecognised_names();
        html! {
            (html::notes(&format!("How {} was read", check.edition), &check.readings))
            p.aside { "The limits come from published accounts of the standard and from other tools, not from its own text. Check them against your copy before you certify." }
            h3 { "Figures" }
            dl.facts { @for (_, definition) in check.definitions.iter().filter(|(name, _)| is_shown(name)) { dt { (definition.label) } dd { (definition.meaning) } } }
            @if !left_out.rows.is_empty() { h3 { "Rooms left out" } (left_out.html()) }
            @if !unrecognised.is_empty() { h3 { "Rooms of unknown use, taken as occupied" } p { (printable(&unrecognised.join(", "))) } }
            @if !groups.rows.is_empty() { h3 { "Blinds" } (groups.html()) }
        }
    }
}
