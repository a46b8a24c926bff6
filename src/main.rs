fn main() -> std::process::ExitCode {
    git_crit::cli::main()
}
