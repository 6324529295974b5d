//! NSGA-II over the unit cube, a generation at a time.

use anyhow::Result;
use optimizer::multi_objective::MultiObjectiveStudy;
use optimizer::parameter::{FloatParam, Parameter};
use optimizer::sampler::Nsga2Sampler;
use optimizer::{Direction, Trial};

const POPULATION: usize = 30;
/// The gain and cost of a design that failed. A generation ends only once all of it has both.
const WORST: [f64; 2] = [-1e30, 1e30];

/// The same seed and scores give the same generations.
pub struct Search {
    study: MultiObjectiveStudy,
    genes: Vec<FloatParam>,
}

impl Search {
    pub fn new(dimensions: usize, seed: u32) -> Result<Self> {
        let sampler = Nsga2Sampler::builder().population_size(POPULATION).seed(seed.into()).build();
        let study = MultiObjectiveStudy::with_sampler(vec![Direction::Maximize, Direction::Minimize], sampler);
        let search = Self { study, genes: (0..dimensions).map(|_| FloatParam::new(0.0, 1.0)).collect() };
        // The sampler learns the genes from a first trial, which is in no generation.
        search.ask()?;
        Ok(search)
    }

    fn ask(&self) -> Result<(Trial, Vec<f64>)> {
        let mut trial = self.study.ask();
        let point = self.genes.iter().map(|gene| gene.suggest(&mut trial)).collect::<Result<_, _>>()?;
        Ok((trial, point))
    }

    /// `judge` gives each point's gain and cost, unless it failed.
    pub fn next_generation(&self, judge: impl FnOnce(&[Vec<f64>]) -> Result<Vec<Option<[f64; 2]>>>) -> Result<()> {
        let (trials, points): (Vec<_>, Vec<_>) = (0..POPULATION).map(|_| self.ask()).collect::<Result<_>>()?;
        for (trial, objectives) in trials.into_iter().zip(judge(&points)?) {
            self.study.tell(trial, Ok::<_, String>(objectives.unwrap_or(WORST).into()))?;
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_nears_the_known_front_of_zdt1_and_repeats_itself() {
        // The front is where all but the first share are 0.
        let distance = |point: &Vec<f64>| point[1..].iter().sum::<f64>() / 5.0;
        let objectives = |point: &Vec<f64>| {
            let g = 1.0 + 9.0 * distance(point);
            (point[0] < 0.9).then(|| [-point[0], g * (1.0 - (point[0] / g).sqrt())])
        };
        let last_generation = || {
            let (search, mut last) = (Search::new(6, 0).unwrap(), vec![]);
            for _ in 0..40 {
                let judge = |points: &[Vec<f64>]| {
                    last = points.to_vec();
                    Ok(points.iter().map(objectives).collect())
                };
                search.next_generation(judge).unwrap();
            }
            last
        };
        let children = last_generation();
        assert_eq!(children, last_generation());
        let mean = children.iter().map(distance).sum::<f64>() / children.len() as f64;
        assert!(mean < 0.1, "{mean}, against 0.5 at random");
    }
}
