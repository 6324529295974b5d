//! How much of the horizon is seen from each sensor's place, at the height of a seated person's eyes.

use fanlight_sdk::{
    Column, Host, Manifest, Parameter, ParameterKind, Plugin, Ray, Result, Sensor, Settings, Study, Table, Value, bail,
};

/// Around the whole horizon.
const RAYS: usize = 720;

struct ViewOut {
    eye_height_m: f32,
}

impl Plugin for ViewOut {
    fn manifest() -> Manifest {
        Manifest {
            id: "view-out".into(),
            version: env!("CARGO_PKG_VERSION").into(),
            description: "The angles of the horizon in which there is glazing, and in which the view is clear".into(),
            licence: env!("CARGO_PKG_LICENSE").into(),
            parameters: vec![Parameter {
                name: "eye_height_m".into(),
                kind: ParameterKind::Number,
                description: "Above the room's floor".into(),
                default: Some(Value::Number(1.2)),
                minimum: Some(0.1),
                maximum: Some(2.5),
                ..Parameter::default()
            }],
            physical: true,
            ..Manifest::default()
        }
    }

    fn new(settings: &Settings) -> Result<Self> {
        let Some(&Value::Number(height)) = settings.get("eye_height_m") else { bail!("eye_height_m is missing") };
        Ok(Self { eye_height_m: height as f32 })
    }

    fn analyze(&mut self, study: &Study, host: &dyn Host) -> Result<()> {
        let angles = host.parallel_map(study.sensors.len(), |index| self.look(study, &study.sensors[index], host))?;
        let (glazed, clear) = angles.into_iter().unzip();
        let columns = vec![Column::numbers("glazed_deg", "deg", glazed), Column::numbers("clear_deg", "deg", clear)];
        host.put_table("", Table::new(columns))
    }
}

impl ViewOut {
    /// The degrees in which the first thing seen is glazing, and those in which nothing opaque is seen at all.
    fn look(&self, study: &Study, sensor: &Sensor, host: &dyn Host) -> Result<(f64, f64)> {
        let [x, y, z] = sensor.position_m;
        let eye = study.rooms.get(sensor.room as usize).map_or(z, |room| room.floor_z_m + self.eye_height_m);
        let ray = |index| {
            let (sin, cos) = ((index as f32 + 0.5) * std::f32::consts::TAU / RAYS as f32).sin_cos();
            Ray { origin_m: [x, y, eye], direction: [cos, sin, 0.0] }
        };
        let hits = host.cast(&(0..RAYS).map(ray).collect::<Vec<_>>())?;
        let surfaces = hits.iter().filter_map(|hit| study.triangles.get(hit.triangle as usize)).map(|t| t.surface);
        let glazed = surfaces.filter(|index| study.surfaces[*index as usize].kind == fanlight_sdk::abi::FL_GLASS);
        let clear = hits.iter().filter(|hit| hit.transmittance > 0.0);
        let degrees = |count: usize| 360.0 * count as f64 / RAYS as f64;
        Ok((degrees(glazed.count()), degrees(clear.count())))
    }
}

fanlight_sdk::export!(ViewOut);
