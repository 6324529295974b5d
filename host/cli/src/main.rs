fn main() -> std::process::ExitCode {
    fanlight::run(std::env::args_os())
}
