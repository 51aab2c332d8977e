//! The benchmarks that measure time, on the system's allocator.

fn main() -> anyhow::Result<()> {
    sinopia_bench::run(clap::Parser::parse())
}
