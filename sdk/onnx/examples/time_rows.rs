//! Times a model for the forest benchmark: `time_rows MODEL ROWS OUT`, where both other files are raw f32.

use std::time::Instant;

use anyhow::{Context, Result, bail};

fn main() -> Result<()> {
    let [_, model, rows, out] = &std::env::args().collect::<Vec<_>>()[..] else { bail!("give MODEL ROWS OUT") };
    let model = fanlight_onnx::Model::open(model.as_ref())?;
    let width = model.text_features().context("the model does not state its width")?.len();
    let rows: Vec<f32> = std::fs::read(rows)?.as_chunks().0.iter().copied().map(f32::from_ne_bytes).collect();
    let mut best_s = f64::MAX;
    for _ in 0..10 {
        let started = Instant::now();
        model.run_rows(&rows, width)?;
        best_s = best_s.min(started.elapsed().as_secs_f64());
    }
    let values = model.run_rows(&rows, width)?.remove(0).values;
    std::fs::write(out, values.into_iter().flat_map(f32::to_ne_bytes).collect::<Vec<_>>())?;
    println!("{best_s}");
    Ok(())
}
