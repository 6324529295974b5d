//! The `fanlight` command.

mod commands;

use std::process::ExitCode;

use clap::Parser;

/// Daylight prediction for CAD and BIM.
#[derive(Parser)]
#[command(name = "fanlight", version)]
enum Command {
    #[command(flatten)]
    Analyze(commands::analyze::Command),
    #[command(flatten)]
    Check(commands::check::Command),
    #[command(flatten)]
    Inspect(commands::inspect::Command),
    #[command(flatten)]
    Predict(commands::predict::Command),
    #[command(flatten)]
    Serve(commands::serve::Command),
    #[command(flatten)]
    Plugin(commands::plugin::Command),
    #[command(flatten)]
    Export(commands::export::Command),
    #[command(flatten)]
    Dataset(commands::dataset::Command),
}

fn main() -> ExitCode {
    let outcome = match Command::parse() {
        Command::Analyze(command) => command.run(),
        Command::Check(command) => command.run(),
        Command::Inspect(command) => command.run(),
        Command::Predict(command) => command.run(),
        Command::Serve(command) => command.run(),
        Command::Plugin(command) => command.run(),
        Command::Export(command) => command.run(),
        Command::Dataset(command) => command.run(),
    };
    outcome.unwrap_or_else(|error| {
        eprintln!("error: {error:#}");
        ExitCode::FAILURE
    })
}
