//! The `regreen` program.

fn main() -> std::process::ExitCode {
    regreen::run_command_line()
}
