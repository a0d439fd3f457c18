//! Programs that only start another one: `npx`, `uv run`, `python -m`, `nyc`, `time`.

use crate::git::path::file_name;

struct Launcher {
    programs: &'static [&'static str],
    /// It launches only after one of these. An empty one means that the subcommand may be left out.
    subcommands: &'static [&'static str],
    /// Its options that take the next word as their value.
    valued: &'static [&'static str],
}

const NO_SUBCOMMAND: &[&str] = &[""];

#[rustfmt::skip]
const LAUNCHERS: &[Launcher] = &[
    Launcher { programs: &["time"], subcommands: NO_SUBCOMMAND, valued: &["-f", "--format", "-o", "--output"] },
    Launcher { programs: &["env"], subcommands: NO_SUBCOMMAND, valued: &["-u", "--unset", "-C", "--chdir"] },
    Launcher { programs: &["exec", "cross-env"], subcommands: NO_SUBCOMMAND, valued: &[] },
    Launcher { programs: &["xvfb-run"], subcommands: NO_SUBCOMMAND, valued: XVFB_OPTIONS },
    Launcher { programs: &["npx", "pnpx", "bunx"], subcommands: NO_SUBCOMMAND, valued: NPM_OPTIONS },
    Launcher { programs: &["npm"], subcommands: &["exec", "x"], valued: NPM_OPTIONS },
    Launcher { programs: &["pnpm"], subcommands: &["exec", "dlx", ""], valued: PNPM_OPTIONS },
    Launcher { programs: &["yarn"], subcommands: &["exec", "dlx", "run", ""], valued: &["--cwd", "-p", "--package"] },
    Launcher { programs: &["bun"], subcommands: &["x"], valued: NPM_OPTIONS },
    Launcher { programs: &["c8", "nyc"], subcommands: NO_SUBCOMMAND, valued: NYC_OPTIONS },
    Launcher { programs: &["istanbul"], subcommands: &["cover", "test"], valued: ISTANBUL_OPTIONS },
    Launcher { programs: &["coverage", "coverage3"], subcommands: &["run"], valued: COVERAGE_OPTIONS },
    Launcher { programs: &["uv"], subcommands: &["run"], valued: UV_OPTIONS },
    Launcher { programs: &["uvx"], subcommands: NO_SUBCOMMAND, valued: UV_OPTIONS },
    Launcher { programs: &["poetry"], subcommands: &["run"], valued: &["-C", "--directory", "-P", "--project"] },
    Launcher { programs: &["pdm"], subcommands: &["run"], valued: &["-p", "--project", "--venv"] },
    Launcher { programs: &["pipenv"], subcommands: &["run"], valued: &["--python"] },
    Launcher { programs: &["hatch", "pixi"], subcommands: &["run"], valued: &["-e", "--env", "--environment"] },
];

#[rustfmt::skip]
const XVFB_OPTIONS: &[&str] = &[
    "-e", "--error-file", "-f", "--auth-file", "-n", "--server-num", "-p", "--xauth-protocol", "-s",
    "--server-args", "-w", "--wait",
];
const NPM_OPTIONS: &[&str] = &[
    "-p",
    "--package",
    "-c",
    "--call",
    "-w",
    "--workspace",
    "--prefix",
];
const PNPM_OPTIONS: &[&str] = &[
    "-C",
    "--dir",
    "-F",
    "--filter",
    "--package",
    "--workspace-concurrency",
];
#[rustfmt::skip]
const NYC_OPTIONS: &[&str] = &[
    "-r", "--reporter", "-n", "--include", "-x", "--exclude", "-e", "--extension", "-i", "--require", "-o",
    "--reports-dir", "--report-dir", "-t", "--temp-dir", "--temp-directory", "--config", "--nycrc-path", "--cwd",
    "--src", "--lines", "--branches", "--functions", "--statements", "--cache-dir",
];
const ISTANBUL_OPTIONS: &[&str] = &[
    "--report", "--dir", "--root", "--config", "--print", "-x", "-i",
];
#[rustfmt::skip]
const COVERAGE_OPTIONS: &[&str] = &[
    "--source", "--include", "--omit", "--rcfile", "--data-file", "--context", "--concurrency", "--debug",
];
#[rustfmt::skip]
const UV_OPTIONS: &[&str] = &[
    "-w", "--with", "--with-editable", "--with-requirements", "--from", "-p", "--python", "--extra",
    "--no-extra", "--group", "--no-group", "--only-group", "--package", "--project", "--directory",
    "--env-file", "--index", "--index-url", "--extra-index-url", "--resolution", "--prerelease",
    "--exclude-newer", "--config-file", "--cache-dir", "--color", "-P", "--upgrade-package",
];
#[rustfmt::skip]
const NODE_OPTIONS: &[&str] = &[
    "-r", "--require", "--import", "--loader", "--experimental-loader", "-C", "--conditions", "--env-file",
    "-e", "--eval", "-p", "--print", "--run", "--disable-warning", "--tsconfig", "--test-reporter",
    "--test-reporter-destination", "--test-name-pattern", "--test-skip-pattern", "--test-concurrency",
    "--test-timeout", "--test-shard", "--test-coverage-include", "--test-coverage-exclude",
];

/// The index of the first program that launches no other. `None` if a launcher starts a script of the
/// project's own, or nothing.
pub(super) fn tool_position(words: &[String]) -> Option<usize> {
    let mut position = 0;
    loop {
        let program = program_name(words.get(position)?);
        let next = position + 1;
        position = if is_python(program) {
            python_target(words, next)?
        } else if matches!(program, "node" | "nodejs" | "tsx") && !runs_node_tests(&words[next..]) {
            after_options(words, next, NODE_OPTIONS)
                .filter(|&script| is_installed(&words[script]))?
        } else if let Some(launcher) = LAUNCHERS
            .iter()
            .find(|launcher| launcher.programs.contains(&program))
        {
            launcher.target(words, next)?
        } else {
            return Some(position);
        };
    }
}

/// The bare name of the program that a word starts: without its folder, extension or version.
pub(super) fn program_name(word: &str) -> &str {
    if let Some(module) = word.strip_prefix("-m") {
        return module;
    }
    let name = file_name(word);
    if let Some((_, inside)) = word.rsplit_once("node_modules/") {
        let stem = name.split('.').next().unwrap_or(name);
        // Such an entry point is named by its package: `ava/entrypoints/cli.mjs`.
        let is_generic = matches!(stem, "cli" | "cmd" | "index" | "bin" | "bin-prettier");
        return if is_generic {
            inside.split('/').next().unwrap_or(inside)
        } else {
            stem
        };
    }
    if matches!(name, "manage.py" | "django-admin.py") {
        return name.trim_end_matches(".py");
    }
    let unversioned = name.split(['@', '=']).next().unwrap_or(name);
    // Hatch puts the environment first: `test:pytest`.
    let is_hatch_command = unversioned.ends_with(":pytest");
    if is_hatch_command {
        "pytest"
    } else {
        unversioned
    }
}

/// The index of the first word from `start` on that is neither an option nor an option's value.
pub(super) fn after_options(words: &[String], start: usize, valued: &[&str]) -> Option<usize> {
    let mut index = start;
    while words.get(index)?.starts_with('-') {
        index += if valued.contains(&words[index].as_str()) {
            2
        } else {
            1
        };
    }
    Some(index)
}

/// After the script's name, `--test` would be the script's own flag.
pub(super) fn runs_node_tests(arguments: &[String]) -> bool {
    let end = after_options(arguments, 0, NODE_OPTIONS).unwrap_or(arguments.len());
    arguments[..end].iter().any(|word| word == "--test")
}

impl Launcher {
    fn target(&self, words: &[String], start: usize) -> Option<usize> {
        let mut index = after_options(words, start, self.valued)?;
        if self.subcommands.contains(&words[index].as_str()) {
            index = after_options(words, index + 1, self.valued)?;
        } else if !self.subcommands.contains(&"") {
            return None;
        }
        while is_setting(words.get(index)?) {
            index += 1;
        }
        Some(index)
    }
}

/// `NAME=VALUE` after `env`, or hatch's `+py=3.12`; not a pinned version such as `ruff==0.8`.
fn is_setting(word: &str) -> bool {
    word.split_once('=')
        .is_some_and(|(_, value)| !value.starts_with('='))
}

fn is_python(program: &str) -> bool {
    let name = program.trim_end_matches(|letter: char| letter.is_ascii_digit() || letter == '.');
    matches!(name, "python" | "pypy")
}

fn is_installed(script: &str) -> bool {
    script.contains("node_modules/")
}

/// The module or script that Python runs.
fn python_target(words: &[String], start: usize) -> Option<usize> {
    let mut index = start;
    while let Some(letters) = words.get(index)?.strip_prefix('-') {
        // Flags may be run together, up to the first that takes a value: `-Im`, `-bbWerror`.
        let valued = letters.trim_start_matches(|letter| !"cmWX-".contains(letter));
        match valued {
            "m" => return Some(index + 1),
            "W" | "X" => index += 2,
            _ if letters.starts_with('m') => return Some(index),
            _ if valued.starts_with(['c', 'm']) => return None,
            _ => index += 1,
        }
    }
    Some(index)
}
