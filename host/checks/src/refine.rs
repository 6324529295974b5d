//! Which rooms are worth solving again with a smaller sampling error.

use crate::Status;
use crate::judge::Pool;
use crate::verdict::Verdict;

impl Verdict<'_> {
    /// The places to solve again. The first round takes all whose status is in doubt, and then those whose level is;
    /// the second only those that could settle the building. Beyond the first of these, a round takes at most a
    /// quarter of the sensors.
    pub fn to_refine(&self, is_first_round: bool) -> Vec<usize> {
        let size = |place: usize| self.setup.places[place].weights.len();
        let allowed = self.setup.assessed().map(size).sum::<usize>() / 4;
        let mut places = self.unsure_rooms(!is_first_round);
        let mut taken: usize = places.iter().copied().map(size).sum();
        if !is_first_round {
            return if taken <= allowed { places } else { vec![] };
        }
        for place in self.setup.assessed().filter(|place| self.run.is_physical(*place)) {
            let is_in_doubt = self.room(place).is_some_and(|room| room.doubt().is_some());
            if is_in_doubt && taken + size(place) <= allowed && !places.contains(&place) {
                taken += size(place);
                places.push(place);
            }
        }
        places
    }

    fn unsure_rooms(&self, for_verdict: bool) -> Vec<usize> {
        let is_open = self.overall.status() == Status::Borderline;
        let is_unsure = |place: &usize| {
            let sways = |index: &usize| {
                let route = &self.setup.rules.routes[*index];
                let is_route_open =
                    self.routes[*index].as_ref().is_some_and(|building| building.status() == Status::Borderline);
                is_route_open
                    && route.room(self.judged(*place), self.setup.goal.rank).is_some_and(|room| match route.pool {
                        Pool::Mean => room.findings.iter().any(|finding| finding.low < finding.high),
                        _ => room.status() == Status::Borderline,
                    })
            };
            let is_borderline = self.room(*place).is_some_and(|room| room.status() == Status::Borderline);
            is_borderline && (is_open || !for_verdict) || is_open && self.setup.goal.methods.iter().any(sways)
        };
        self.setup.assessed().filter(|place| self.run.is_physical(*place)).filter(is_unsure).collect()
    }
}
