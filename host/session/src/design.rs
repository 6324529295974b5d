//! A design as the user gave it, and the edits that change it.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Error, Result, ensure};
use fanlight_schemas::{
    Config, Grid, InputRecord, Mesh, Point, Role, Room, Scene, Schedule, Sensor, Thresholds, Weather,
};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// Where a design comes from.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Files {
    /// IFC, 3dm, HBJSON or scene JSON. Several make one scene.
    pub models: Vec<PathBuf>,
    /// EPW, WEA or weather JSON.
    pub weather: Option<PathBuf>,
    /// A `.pts` file, which replaces the model's own sensors.
    pub sensors: Option<PathBuf>,
    /// A TOML config file.
    pub config: Option<PathBuf>,
}

/// All that opens a design: model files or a scene, or neither for an empty one. The last three beat the config.
#[derive(Clone, Debug, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Origin {
    pub files: Files,
    pub scene: Option<Scene>,
    /// Instead of a config file.
    pub config: Option<Config>,
    /// The distance between sensors.
    pub grid_m: Option<f64>,
    pub north_deg: Option<f64>,
    pub transmittance: Option<f64>,
}

impl Origin {
    pub fn design(self) -> Result<Design> {
        let Self { files, scene, config, grid_m, north_deg, transmittance } = self;
        ensure!(files.models.is_empty() || scene.is_none(), "give model files or a scene, not both");
        ensure!(files.config.is_none() || config.is_none(), "give a config or a config file, not both");
        ensure!(files.sensors.is_none() || grid_m.is_none(), "give sensors or a grid, not both");
        let (from_file, config_input) = files.config.as_deref().map(fanlight_import::read_config).transpose()?.unzip();
        let config = from_file.or(config).unwrap_or_default();
        let (design, weather) = rayon::join(
            || match files.models.is_empty() {
                true => Design::new(scene.unwrap_or_default(), config),
                false => Design::read(&files.models, config),
            },
            || files.weather.as_deref().map(fanlight_import::read_weather).transpose(),
        );
        let (mut design, (weather, weather_input)) = (design?, weather?.unzip());
        (design.weather, design.weather_input) = (weather.map(Arc::new), weather_input);
        let (sensors, sensors_input) = files.sensors.as_deref().map(fanlight_import::read_sensors).transpose()?.unzip();
        design.inputs.extend(sensors_input.into_iter().chain(config_input));
        let edits = [
            sensors.map(Edit::SetSensors),
            grid_m.map(|pitch_m| Edit::SetGrid(Grid { pitch_m: Some(pitch_m), ..design.config.grid })),
            north_deg.map(|north_deg| Edit::SetNorth(Some(north_deg))),
            transmittance.map(|transmittance| Edit::SetTransmittance(Some(transmittance))),
        ];
        design.apply_all(edits.into_iter().flatten())?;
        Ok(design)
    }
}

/// One change to a design.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
pub enum Edit {
    /// Adds a mesh, or replaces the one with its id.
    SetMesh(Mesh),
    MoveMesh {
        id: String,
        by_m: Point,
    },
    RemoveMesh(String),
    /// Adds a room, or replaces the one with its id.
    SetRoom(Room),
    RemoveRoom(String),
    /// Sensors to use instead of grids; none to go back to grids.
    SetSensors(Vec<Sensor>),
    /// Replaces any sensors with grids.
    SetGrid(Grid),
    /// Degrees counter-clockwise from +Y; null for the model's own.
    SetNorth(Option<f64>),
    /// Of all glazing; null for the model's own.
    SetTransmittance(Option<f64>),
    SetSchedule(Option<Schedule>),
    SetThresholds(Thresholds),
    SetSeed(u64),
    SetWeather(Option<Box<Weather>>),
    /// Reads a weather file.
    OpenWeather(PathBuf),
}

/// A scene, its weather and the user's settings, at one moment. Cheap to clone.
#[derive(Clone, Debug, Default)]
pub struct Design {
    /// As drawn, after the config's rules but before its north and transmittance, so that edits can take those back.
    pub scene: Arc<Scene>,
    pub weather: Option<Arc<Weather>>,
    pub config: Config,
    /// The model, sensor and config files.
    pub inputs: Vec<InputRecord>,
    pub weather_input: Option<InputRecord>,
    /// Set by the session that holds it.
    pub revision: u64,
}

impl Design {
    /// Reads the files. `config` stands in where they name no config file.
    pub fn open(files: &Files, config: Option<Config>) -> Result<Self> {
        Origin { files: files.clone(), config, ..Origin::default() }.design()
    }

    fn read(models: &[PathBuf], config: Config) -> Result<Self> {
        let (scene, inputs) = fanlight_import::read_models(models, &without_overrides(&config))?;
        Ok(Self { inputs, ..Self::of_settled(scene, config)? })
    }

    /// A design from memory, with no weather yet.
    pub fn new(scene: Scene, config: Config) -> Result<Self> {
        Self::of_settled(fanlight_import::apply_config(scene, &without_overrides(&config))?, config)
    }

    fn of_settled(mut scene: Scene, config: Config) -> Result<Self> {
        config.validate().map_err(Error::msg)?;
        if config.grid != Grid::default() {
            scene.sensors.clear();
        }
        Ok(Self { scene: Arc::new(scene), config, ..Self::default() })
    }

    /// After an error the design may be half changed: edit a clone.
    pub fn apply(&mut self, edit: Edit) -> Result<()> {
        self.apply_all([edit])
    }

    /// As [`Self::apply`], in time that grows with the edits and the meshes, not with their product.
    pub fn apply_all(&mut self, edits: impl IntoIterator<Item = Edit>) -> Result<()> {
        let mut places = Places::default();
        edits.into_iter().try_for_each(|edit| self.apply_one(edit, &mut places))?;
        if !places.removed.is_empty() {
            let mut indices = 0..;
            self.scene_mut().meshes.retain(|_| indices.next().is_some_and(|index| !places.removed.contains(&index)));
        }
        self.config.validate().map_err(Error::msg)
    }

    fn apply_one(&mut self, edit: Edit, places: &mut Places) -> Result<()> {
        let missing = |id: &str| format!("there is no mesh {id:?}");
        match edit {
            Edit::SetMesh(mesh) => {
                mesh.validate().map_err(Error::msg)?;
                let scene = self.scene_mut();
                let index = *places.of(scene).entry(mesh.id.clone()).or_insert(scene.meshes.len());
                if scene.meshes.get(index).is_some_and(|old| old.vertices_m != mesh.vertices_m) {
                    close_opening(scene, index);
                }
                put(&mut scene.meshes, index, mesh);
            }
            Edit::MoveMesh { id, by_m } => {
                let scene = self.scene_mut();
                let index = *places.of(scene).get(&id).with_context(|| missing(&id))?;
                close_opening(scene, index);
                let mesh = &mut scene.meshes[index];
                mesh.vertices_m
                    .iter_mut()
                    .for_each(|vertex| *vertex = std::array::from_fn(|axis| vertex[axis] + by_m[axis]));
                mesh.validate().map_err(Error::msg)?;
            }
            Edit::RemoveMesh(id) => {
                let scene = self.scene_mut();
                let index = places.of(scene).remove(&id).with_context(|| missing(&id))?;
                close_opening(scene, index);
                places.removed.insert(index);
            }
            Edit::SetRoom(room) => {
                Scene { rooms: vec![room.clone()], ..Scene::default() }.validate().map_err(Error::msg)?;
                let rooms = &mut self.scene_mut().rooms;
                let index = rooms.iter().position(|old| old.id == room.id).unwrap_or(rooms.len());
                put(rooms, index, room);
            }
            Edit::RemoveRoom(id) => {
                let scene = self.scene_mut();
                let index = scene.rooms.iter().position(|room| room.id == id);
                scene.rooms.remove(index.with_context(|| format!("there is no room {id:?}"))?);
                scene.sensors.retain(|sensor| sensor.room != id);
            }
            Edit::SetSensors(sensors) => {
                let alone = Scene { sensors, ..Scene::default() };
                alone.validate().map_err(Error::msg)?;
                self.scene_mut().sensors = alone.sensors;
            }
            Edit::SetGrid(grid) => {
                self.config.grid = grid;
                self.scene_mut().sensors.clear();
            }
            Edit::SetNorth(north_deg) => self.config.north_deg = north_deg,
            Edit::SetTransmittance(transmittance) => self.config.transmittance = transmittance,
            Edit::SetSchedule(schedule) => self.config.schedule = schedule,
            Edit::SetThresholds(thresholds) => self.config.thresholds = thresholds,
            Edit::SetSeed(seed) => self.config.seed = seed,
            Edit::SetWeather(weather) => {
                weather.as_deref().map(Weather::validate).transpose().map_err(Error::msg)?;
                (self.weather, self.weather_input) = (weather.map(Arc::from), None);
            }
            Edit::OpenWeather(path) => self.open_weather(&path)?,
        }
        Ok(())
    }

    fn open_weather(&mut self, path: &Path) -> Result<()> {
        let (weather, input) = fanlight_import::read_weather(path)?;
        (self.weather, self.weather_input) = (Some(Arc::new(weather)), Some(input));
        Ok(())
    }

    fn scene_mut(&mut self) -> &mut Scene {
        Arc::make_mut(&mut self.scene)
    }

    /// The scene with every setting applied and masses turned into floors, but not yet prepared.
    pub fn configured_scene(&self) -> Result<Scene> {
        let mut scene = Scene::clone(&self.scene);
        if fanlight_massing::applies(&scene, &self.config.massing) {
            scene = fanlight_massing::apply(scene, &self.config.massing)?;
        }
        // The rules had their say when the scene was loaded.
        fanlight_import::apply_config(scene, &self.config.settings_only())
    }

    /// The scene as plugins get it.
    pub fn prepared_scene(&self) -> Result<Scene> {
        fanlight_prepare::prepare(self.configured_scene()?, &self.config.grid)
    }

    /// What errors call the model.
    pub fn label(&self) -> &str {
        self.inputs.first().map_or("the scene", |input| &input.file_name)
    }
}

/// A window that leaves a hole cut to its very corners, as in HBJSON, takes the hole with it: the wall is made
/// whole, and preparing the scene cuts it again wherever the window now is.
fn close_opening(scene: &mut Scene, window: usize) {
    let Mesh { role: Role::Glazing, vertices_m, triangles, .. } = scene.meshes[window].clone() else { return };
    for wall in scene.meshes.iter_mut().filter(|mesh| matches!(mesh.role, Role::Wall | Role::Roof | Role::Ceiling)) {
        let in_wall = |vertex: &Point| wall.vertices_m.iter().position(|own| own == vertex).map(|index| index as u32);
        let Some(indices) = vertices_m.iter().map(in_wall).collect::<Option<Vec<_>>>() else { continue };
        let patch: Vec<_> = triangles.iter().map(|triangle| triangle.map(|corner| indices[corner as usize])).collect();
        // A window as large as its wall shares the wall's corners too, but leaves it nothing of its own.
        let is_cut = wall.triangles.iter().all(|triangle| triangle.iter().any(|corner| !indices.contains(corner)));
        if is_cut {
            wall.triangles.extend(patch);
        }
    }
}

fn without_overrides(config: &Config) -> Config {
    Config { north_deg: None, transmittance: None, ..config.clone() }
}

/// Replaces an item, or adds one at the end.
fn put<T>(items: &mut Vec<T>, index: usize, item: T) {
    match items.get_mut(index) {
        Some(old) => *old = item,
        None => items.push(item),
    }
}

/// Where each mesh is during one batch of edits. A removed mesh keeps its place until the end, so that none moves.
#[derive(Default)]
struct Places {
    by_id: Option<HashMap<String, usize>>,
    removed: HashSet<usize>,
}

impl Places {
    fn of(&mut self, scene: &Scene) -> &mut HashMap<String, usize> {
        self.by_id.get_or_insert_with(|| scene.meshes.iter().map(|mesh| mesh.id.clone()).zip(0..).collect())
    }
}
