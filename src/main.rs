fn main() -> std::process::ExitCode {
    readignore::cli::main()
}
