//! Which answers survive an edit.

use std::collections::BTreeMap;
use std::sync::Arc;

use fanlight_metrics::area_weights;
use fanlight_sdk::Conditions;

use crate::answers::Answers;
use crate::summary::sensors_by_room;
use crate::{Case, reach};

/// A room is solved again once the edits since its answer may have changed its light by this share,
/// which is well under the sampling error.
const MOST_DRIFT: f64 = 0.003;

/// The last final result of a session.
pub(crate) struct Baseline {
    pub case: Arc<Case>,
    pub answers: Answers,
    /// By room id: the share by which edits may have changed its light since it was solved.
    pub drift: BTreeMap<String, f64>,
}

impl Baseline {
    /// Copies into `answers` those of the rooms that the way to `case` left as they were. Gives their drift.
    pub fn carry_over(&self, case: &Case, answers: &mut Answers) -> BTreeMap<String, f64> {
        let mut drifts = BTreeMap::new();
        let old = &self.answers;
        let settings = |case: &Case| Conditions { geometry_revision: 0, ..case.study.conditions };
        let sky = |case: &Case| case.sky.as_ref().map(Arc::as_ptr);
        // Side tables and files speak of the whole building, so they cannot be made in part.
        let comparable = settings(case) == settings(&self.case)
            && sky(case) == sky(&self.case)
            && old.files.is_empty()
            && old.tables.is_empty();
        let Some(df) = old.values("df").filter(|_| comparable) else { return drifts };
        let Some(disturbed_m2) = reach::disturbed_m2(&self.case, case) else { return drifts };

        let (before, after) = (sensors_by_room(&self.case.scene), sensors_by_room(&case.scene));
        let old_rooms: BTreeMap<_, _> = self.case.scene.rooms.iter().map(|room| (&room.id, room)).collect();
        let mut pairs = Vec::new();
        for (room, disturbed_m2) in case.scene.rooms.iter().zip(disturbed_m2) {
            let (Some(from), Some(to)) = (before.get(room.id.as_str()), after.get(room.id.as_str())) else { continue };
            let same_sensors =
                from.iter().map(|s| &self.case.scene.sensors[*s]).eq(to.iter().map(|s| &case.scene.sensors[*s]));
            if !same_sensors || old_rooms.get(&room.id) != Some(&room) {
                continue;
            }
            // Both are fluxes over the outdoor illuminance, which makes them areas.
            let weights = area_weights(&self.case.scene.sensors, from.iter().copied());
            let received_m2 =
                room.area_m2() * weights.iter().map(|(sensor, weight)| df[*sensor] / 100.0 * weight).sum::<f64>();
            let drift = self.drift.get(&room.id).unwrap_or(&0.0) + disturbed_m2 / received_m2.max(f64::MIN_POSITIVE);
            if drift <= MOST_DRIFT {
                drifts.insert(room.id.clone(), drift);
                answers
                    .declined
                    .extend(old.declined.get_key_value(&room.id).map(|(id, note)| (id.clone(), note.clone())));
                pairs.extend(from.iter().copied().zip(to.iter().copied()));
            }
        }
        for (from, to) in &pairs {
            answers.answered_by[*to] = answers.plugin_index(&old.plugins[usize::from(old.answered_by[*from])]);
        }
        if !pairs.is_empty() {
            answers.warnings.clone_from(&old.warnings);
            for series in &old.series {
                let values = answers.values_mut(&series.name, &series.unit);
                pairs.iter().for_each(|(from, to)| values[*to] = series.values[*from]);
            }
        }
        drifts
    }
}
