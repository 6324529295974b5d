//! `fanlight sweep`.

use std::io::{Write, stdin, stdout};
use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;
use fanlight_sweep::{Delegate, Local, Spec, Sweep};

use super::analyze::{Progress, print_warnings, start_threads};

#[derive(clap::Subcommand)]
pub enum Command {
    /// Screen many variants of a model with a predictor, and verify the best
    Sweep {
        /// A TOML file that names the model and what to vary
        #[arg(value_name = "SWEEP.toml")]
        file: PathBuf,
        /// The folder for the results; run again to finish or enlarge a sweep
        #[arg(long, value_name = "DIR", default_value = "out")]
        out: PathBuf,
        /// How many threads to use [default: one for each core]
        #[arg(long, value_name = "N")]
        threads: Option<NonZeroUsize>,
        /// Write jobs to standard output and read their scores, for `fanlight.cluster`
        #[arg(long, hide = true)]
        delegate: bool,
        /// Read jobs from standard input and write their scores, for `fanlight.cluster`
        #[arg(long, hide = true, conflicts_with = "delegate")]
        serve: bool,
    },
}

impl Command {
    pub fn run(self) -> Result<ExitCode> {
        let Self::Sweep { file, out, threads, delegate, serve } = self;
        start_threads(threads)?;
        let sweep = Sweep::open(Spec::read(&file)?)?;
        if serve {
            fanlight_sweep::serve(&sweep, stdin().lock(), stdout())?;
            return Ok(ExitCode::SUCCESS);
        }
        let findings = if delegate {
            sweep.run(&out, &mut Delegate::new(&sweep, stdin().lock(), stdout())?, &Progress::new())?
        } else {
            sweep.run(&out, &mut Local::new(&sweep), &Progress::new())?
        };
        print_warnings(&findings.warnings());
        writeln!(stdout(), "{}", findings.best().terminal())?;
        eprintln!("{}. The report is {}", findings.summary(), out.join(fanlight_report::REPORT_FILE).display());
        Ok(ExitCode::SUCCESS)
    }
}
