/// It asks for huge pages. Faults on small ones would take a sixth of a short run.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    fanlight::run(std::env::args_os())
}
