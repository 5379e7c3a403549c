//! `cargo-mutate` under another name, because cargo gives a benchmark only its own package's programs.

fn main() -> std::process::ExitCode {
    cargo_mutate::main()
}
