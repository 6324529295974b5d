//! How much of a figure's spread each parameter explains alone.

use crate::parameter::{Axis, Parameter};

const MOST_BINS: usize = 8;

/// What one parameter does to one figure, on average over the others.
pub struct Effect {
    /// The first-order Sobol index, from 0 to 1.
    pub share: f64,
    /// For each run of neighbouring levels, the parameter's mean and the figure's.
    pub means: Vec<[f64; 2]>,
}

/// `samples` are the parameter's value and the figure's, for designs that are spread evenly.
pub fn effect(axis: &Axis, samples: &[[f64; 2]]) -> Effect {
    let is_binned = axis.parameter != Parameter::Weather;
    let bin_count =
        if is_binned { (samples.len() / 8).clamp(2, MOST_BINS).min(axis.levels.len()) } else { axis.levels.len() };
    let mut bins = vec![[0.0; 3]; bin_count];
    for [value, figure] in samples {
        let level = axis.levels.partition_point(|level| level < value);
        let [count, values, figures] = &mut bins[level * bin_count / axis.levels.len()];
        (*count, *values, *figures) = (*count + 1.0, *values + value, *figures + figure);
    }
    bins.retain(|[count, ..]| *count > 0.0);
    let mean = samples.iter().map(|[_, figure]| figure).sum::<f64>() / samples.len() as f64;
    let total: f64 = samples.iter().map(|[_, figure]| (figure - mean).powi(2)).sum();
    let between: f64 = bins.iter().map(|[count, _, figures]| count * (figures / count - mean).powi(2)).sum();
    Effect {
        share: if total > 1e-12 { between / total } else { 0.0 },
        means: bins.iter().map(|[count, values, figures]| [values / count, figures / count]).collect(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::parameter::{Values, sobol};

    #[test]
    fn the_shares_of_a_sum_are_those_of_its_terms_variances() {
        let axis =
            Axis::new(Parameter::Transmittance, &Values::Range { from: 0.0, to: 1.0, step: None }, false).unwrap();
        for (index, exact) in [0.8, 0.2, 0.0].into_iter().enumerate() {
            let sample = |p: Vec<f64>| [axis.at(p[index]), 2.0 * p[0] + p[1]];
            let found = effect(&axis, &sobol(3, 1).take(1000).map(sample).collect::<Vec<_>>()).share;
            assert!((found - exact).abs() < 0.02, "{found}, not {exact}");
        }
    }
}
