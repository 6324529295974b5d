//! The sky component of the daylight factor: the light that reaches a sensor straight from an overcast sky.

use std::f32::consts::TAU;

use fanlight_sdk::{
    Column, Host, Manifest, Parameter, ParameterKind, Plugin, Ray, Result, Sensor, Settings, Study, Table, Value, bail,
};

struct SkyComponent {
    /// Spread evenly over the sky.
    directions: Vec<[f32; 3]>,
}

impl Plugin for SkyComponent {
    fn manifest() -> Manifest {
        Manifest {
            id: "my-plugin".into(),
            version: env!("CARGO_PKG_VERSION").into(),
            description: "The sky component of the daylight factor".into(),
            licence: "MIT".into(),
            parameters: vec![Parameter {
                name: "rays".into(),
                kind: ParameterKind::Integer,
                description: "Rays from each sensor".into(),
                default: Some(Value::Number(1024.0)),
                minimum: Some(16.0),
                maximum: Some(1e6),
                ..Parameter::default()
            }],
            ..Manifest::default()
        }
    }

    fn new(settings: &Settings) -> Result<Self> {
        let Some(&Value::Number(count)) = settings.get("rays") else { bail!("the setting `rays` is missing") };
        let direction = |index: u32| {
            let up = ((f64::from(index) + 0.5) / count) as f32;
            let turn = TAU * (f64::from(index) * 0.618_033_988_75).fract() as f32;
            let out = (1.0 - up * up).sqrt();
            [out * turn.cos(), out * turn.sin(), up]
        };
        Ok(Self { directions: (0..count as u32).map(direction).collect() })
    }

    fn analyze(&mut self, study: &Study, host: &dyn Host) -> Result<()> {
        // The host's threads run the jobs, and stop when the user cancels.
        let values = host.parallel_map(study.sensors.len(), |index| self.percent(&study.sensors[index], host))?;
        host.put_table("", Table::new(vec![Column::numbers("sky_component", "%", values)]))
    }
}

impl SkyComponent {
    fn percent(&self, sensor: &Sensor, host: &dyn Host) -> Result<f64> {
        let rays: Vec<_> =
            self.directions.iter().map(|&direction| Ray { origin_m: sensor.position_m, direction }).collect();
        let (mut inside, mut outside) = (0.0, 0.0);
        for (Ray { direction, .. }, hit) in rays.iter().zip(host.cast(&rays)?) {
            // The CIE overcast sky is three times as bright overhead as at the horizon.
            let luminance = 1.0 + 2.0 * direction[2];
            let cosine: f32 = direction.iter().zip(sensor.direction).map(|(a, b)| a * b).sum();
            inside += f64::from(luminance * cosine.max(0.0) * hit.transmittance);
            outside += f64::from(luminance * direction[2]);
        }
        Ok(100.0 * inside / outside)
    }
}

fanlight_sdk::export!(SkyComponent);

#[cfg(test)]
mod tests {
    use fanlight_sdk::testing::Recorder;

    use super::*;

    #[test]
    fn under_an_open_sky_a_floor_gets_all_and_a_wall_two_fifths() {
        let sensors = [[0.0, 0.0, 1.0], [1.0, 0.0, 0.0]].map(|direction| Sensor { direction, ..Sensor::default() });
        let mut plugin = SkyComponent::new(&[("rays".into(), Value::Number(1024.0))].into()).unwrap();
        let host = Recorder::default();
        plugin.analyze(&Study { sensors: &sensors, ..Study::default() }, &host).unwrap();
        let record = host.record();
        let values = record.tables[""].numbers("sky_component").unwrap();
        assert!((values[0] - 100.0).abs() < 0.01 && (values[1] - 39.6).abs() < 0.2, "{values:?}");
    }
}
