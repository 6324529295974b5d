//! The score of one reading: the phase of the day, its weight, and the formula or the tree.

use fanlight_onnx::Model;
use fanlight_sdk::{Result, ensure};

/// Beyond this the formula's parabola turns down, so the score is held.
pub const MAX_LUX: f64 = 2000.0;
/// For night, astronomical, nautical and civil twilight, and day. The tree knows only these.
pub const WEIGHTS: [f64; 5] = [0.05, 0.1, 0.15, 0.2, 0.25];
/// The sun's altitude at which each phase after night begins. Day begins when its upper edge is seen.
const PHASE_STARTS_DEG: [f64; 4] = [-18.0, -12.0, -6.0, -0.833];

/// An index into [`WEIGHTS`], and how many degrees the sun is from another phase.
pub fn phase(sun_altitude_deg: f64) -> (usize, f64) {
    let above = PHASE_STARTS_DEG.map(|start| sun_altitude_deg - start);
    (above.iter().filter(|deg| **deg >= 0.0).count(), above.into_iter().map(f64::abs).fold(90.0, f64::min))
}

fn formula(w: f64, lux: f64) -> f64 {
    (w * (5.87e-5 * lux + 0.16) + (1.0 - w) * (-2e-6 * lux * lux + 0.008 * lux - 3.157)).clamp(-3.0, 3.0)
}

pub enum Method {
    Formula,
    Tree(Box<Model>),
}

impl Method {
    pub fn tree(weights: &[f64]) -> Result<Self> {
        ensure!(
            weights.iter().all(|w| WEIGHTS.contains(w)),
            "the tree knows only the weights {WEIGHTS:?}; for others, add --set method=formula"
        );
        Ok(Self::Tree(Box::new(Model::load(include_bytes!("../model.onnx"))?)))
    }

    /// Blank where either input is.
    pub fn scores(&self, w: &[f64], lux: &[f64]) -> Result<Vec<f64>> {
        let rows = w.iter().zip(lux).map(|(w, lux)| [*w, lux.clamp(0.0, MAX_LUX)]);
        let Self::Tree(model) = self else { return Ok(rows.map(|[w, lux]| formula(w, lux)).collect()) };
        let flat: Vec<_> = rows.clone().flatten().map(|value| value as f32).collect();
        let scores = model.run_rows(&flat, 2)?.swap_remove(0).values;
        Ok(rows.zip(scores).map(|([w, lux], score)| if (w + lux).is_nan() { f64::NAN } else { score.into() }).collect())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_formula_matches_a_calculation_by_hand() {
        let scores = Method::Formula.scores(&[0.25, 0.05, 0.25, 0.25], &[500.0, 0.0, 1e5, f64::NAN]).unwrap();
        for (found, expected) in scores.iter().zip([0.304_587_5, -2.991_15, 3.0]) {
            assert!((found - expected).abs() < 1e-9, "{found}");
        }
        assert!(scores[3].is_nan());
    }

    #[test]
    fn the_tree_follows_the_formula_between_its_training_points() {
        let lux: Vec<_> = (0..5406).map(|step| f64::from(step) * 0.37).collect();
        for w in WEIGHTS {
            let scores = Method::tree(&WEIGHTS).unwrap().scores(&vec![w; lux.len()], &lux).unwrap();
            let squares: f64 = lux.iter().zip(scores).map(|(lux, score)| (score - formula(w, *lux)).powi(2)).sum();
            assert!((squares / lux.len() as f64).sqrt() <= 0.02);
        }
    }
}
