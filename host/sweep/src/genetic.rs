//! NSGA-II, from radiate's operators, a generation at a time.

use anyhow::Result;
use radiate_alters::{PolynomialMutator, SimulatedBinaryCrossover};
use radiate_core::{
    Chromosome, Crossover, FloatChromosome, FloatGene, Gene, MetricSet, Mutate, Objective, Optimize, Phenotype, Select,
    random_provider,
};
use radiate_selectors::{NSGA2Selector, TournamentNSGA2Selector};

pub const POPULATION: usize = 40;
/// The usual index of both operators. A higher one keeps children nearer to their parents.
const DISTRIBUTION_INDEX: f32 = 15.0;
const CROSSOVER_RATE: f32 = 0.9;

/// Points of the unit cube, each with its gain and cost.
#[derive(Default)]
pub struct Population(Vec<Phenotype<FloatChromosome<f64>>>);

fn objective() -> Objective {
    Objective::Multi(vec![Optimize::Maximize, Optimize::Minimize])
}

impl Population {
    /// Keeps the fittest of those that it has and the newcomers.
    pub fn admit(&mut self, newcomers: impl IntoIterator<Item = (Vec<f64>, [f64; 2])>) {
        for (point, objectives) in newcomers {
            let genes = point.into_iter().map(|share| FloatGene::new(share, 0.0..1.0, 0.0..1.0));
            let mut member = Phenotype::from((vec![genes.collect()], 0));
            member.set_score(Some(objectives.as_slice().into()));
            self.0.push(member);
            // Ranking takes time by the square of their number.
            if self.0.len() >= 4 * POPULATION {
                self.cull();
            }
        }
        self.cull();
    }

    fn cull(&mut self) {
        if self.0.len() > POPULATION {
            self.0 = self.picked(&NSGA2Selector.select(&self.0, &objective(), POPULATION));
        }
    }

    fn picked(&self, indices: &[usize]) -> Vec<Phenotype<FloatChromosome<f64>>> {
        indices.iter().map(|index| self.0[*index].clone()).collect()
    }

    /// The same population and seed give the same children. There are none without two parents.
    pub fn breed(&self, seed: u64) -> Result<Vec<Vec<f64>>> {
        let [first, _, ..] = &self.0[..] else { return Ok(vec![]) };
        let mutation_rate = 1.0 / first.genotype()[0].len() as f32;
        random_provider::scoped_seed(seed, || {
            let mut children = self.picked(&TournamentNSGA2Selector.select(&self.0, &objective(), POPULATION));
            let crossover = SimulatedBinaryCrossover::new(CROSSOVER_RATE, DISTRIBUTION_INDEX).into_alterer();
            let mutation = PolynomialMutator::new(mutation_rate, DISTRIBUTION_INDEX).into_alterer();
            for mut operator in [crossover, mutation] {
                operator.alter(&mut children, &mut MetricSet::default(), 0)?;
            }
            let point = |child: &Phenotype<FloatChromosome<f64>>| {
                child.genotype()[0].iter().map(|gene| gene.allele().clamp(0.0, 1.0)).collect()
            };
            Ok(children.iter().map(point).collect())
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::parameter::sobol;

    #[test]
    fn it_nears_the_known_front_of_zdt1_and_repeats_itself() {
        // The front is where all but the first share are 0.
        let distance = |point: &[f64]| point[1..].iter().sum::<f64>() / 5.0;
        let scored = |point: Vec<f64>| {
            let g = 1.0 + 9.0 * distance(&point);
            let objectives = [-point[0], g * (1.0 - (point[0] / g).sqrt())];
            (point, objectives)
        };
        let search = || {
            let mut population = Population::default();
            population.admit(sobol(6, 0).take(POPULATION).map(scored));
            (0..40).for_each(|seed| population.admit(population.breed(seed).unwrap().into_iter().map(scored)));
            population.breed(99).unwrap()
        };
        let children = search();
        assert_eq!(children, search());
        let mean = children.iter().map(|child| distance(child)).sum::<f64>() / children.len() as f64;
        assert!(mean < 0.05, "{mean}, against 0.5 at random");
    }
}
