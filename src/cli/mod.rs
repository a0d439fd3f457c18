//! The command line: arguments, progress, output and exit codes. The only code that prints.

mod apply;
mod console;
mod dismiss;
mod doctor;
mod fix;
mod flags;
mod gate;
mod hook;
mod init;
mod manual;
mod mcp;
mod memory;
mod merge;
mod output;
mod post;
mod review;
mod rules;
mod runs;
mod schema;
mod shown_diff;
mod stats;
mod verify;

use std::process::ExitCode;

use clap::{Parser, Subcommand};

use self::flags::Global;
use self::output::{Exit, Invoked};

/// Takes a change from red or unreviewed to proven.
#[derive(Parser)]
#[command(name = "regreen", version, max_term_width = 110, after_help = EXIT_CODES)]
struct Cli {
    #[command(subcommand)]
    command: Command,
    #[command(flatten)]
    global: Global,
}

const EXIT_CODES: &str = "Exit codes: 0 good, 1 a negative verdict, 2 the job could not be done, 3 no verdict, 130 interrupted.";

#[derive(Subcommand)]
enum Command {
    /// Diagnose a red build, and repair it if a patch can be proven
    Fix(Box<fix::Args>),
    /// Apply a run's patch, or one of its alternatives
    Apply(apply::Args),
    /// Take the last applied fix back
    Undo,
    /// Judge anyone's patch or branch: do the tests pass, and honestly?
    Verify(Box<verify::Args>),
    /// Review a branch, the index or the working tree
    Review(Box<review::Args>),
    /// Accept a task only if it meets its spec and then passes quality review
    Gate(Box<gate::Args>),
    /// Join the reports of shards into what one run would have given
    Merge(merge::Args),
    /// List past repairs, or show one with its patches and rejections
    Runs(runs::Args),
    /// Sum up past repairs: success rate, size, time, cost and rejections
    Stats,
    /// Store and search past decisions, which gates show to their reviewers
    #[command(subcommand)]
    Memory(memory::Command),
    /// Silence a review's finding for good
    Dismiss(dismiss::Args),
    /// List the rules of verify and review, or explain one
    Rules(rules::Args),
    /// Show what is detected here, what works, and how to mend the rest
    Doctor(Box<doctor::Args>),
    /// Write regreen.toml, and on request CI workflows and a coding agent's stop hook
    Init(init::Args),
    /// Serve review, verify, fix and gate to a coding agent, over the Model Context Protocol
    Mcp,
    /// Hooks for coding agents
    #[command(subcommand)]
    Hook(Box<hook::Command>),
    /// Print a script that completes commands and flags in your shell
    Completions(manual::CompletionsArgs),
    /// Print the man page, or write one for every command
    Man(manual::ManArgs),
    /// Print the JSON Schema of a command's report, or of the config file
    Schema(schema::Args),
}

/// The program's entry point. Not part of the library's interface.
#[doc(hidden)]
pub fn run_command_line() -> ExitCode {
    let exit = match Cli::try_parse() {
        Ok(cli) => dispatch(cli.command, &Invoked::new(cli.global)),
        Err(error) => output::usage_error(&error),
    };
    ExitCode::from(exit as u8)
}

fn dispatch(command: Command, invoked: &Invoked) -> Exit {
    match command {
        Command::Fix(args) => fix::run(*args, invoked),
        Command::Apply(args) => apply::apply(&args, invoked),
        Command::Undo => apply::undo(invoked),
        Command::Verify(args) => verify::run(*args, invoked),
        Command::Review(args) => review::run(*args, invoked),
        Command::Gate(args) => gate::run(*args, invoked),
        Command::Merge(args) => merge::run(&args, invoked),
        Command::Runs(args) => runs::run(&args, invoked),
        Command::Stats => stats::run(invoked),
        Command::Memory(command) => memory::run(command, invoked),
        Command::Dismiss(args) => dismiss::run(&args, invoked),
        Command::Rules(args) => rules::run(&args, invoked),
        Command::Doctor(args) => doctor::run(*args, invoked),
        Command::Init(args) => init::run(&args, invoked),
        Command::Mcp => mcp::run(invoked),
        Command::Hook(command) => hook::run(*command, invoked),
        Command::Completions(args) => manual::completions(&args, invoked),
        Command::Man(args) => manual::man(&args, invoked),
        Command::Schema(args) => schema::run(&args, invoked),
    }
}
