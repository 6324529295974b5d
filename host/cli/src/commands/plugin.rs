use std::process::ExitCode;

#[derive(clap::Subcommand)]
pub enum Command {
    #[command(name = fanlight_loader::worker::SUBCOMMAND, hide = true)]
    Worker,
}

impl Command {
    pub fn run(self) -> anyhow::Result<ExitCode> {
        match self {
            Self::Worker => fanlight_loader::worker::serve().map(|()| ExitCode::SUCCESS),
        }
    }
}
