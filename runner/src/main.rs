fn main() -> std::process::ExitCode {
    cargo_mutate::main()
}
