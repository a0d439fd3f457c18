//! Commands in CI files and scripts that run a check no more, or may now fail unnoticed.

use super::{Loosened, added_lines, removed_lines};
use crate::git::path;
use crate::lang::{Role, matches_any};
use crate::rules::Versions;
use crate::text::clip;
use crate::tools::{Tool, recognise};

/// Besides those of CI, the files that hold a project's commands.
const SCRIPT_FILES: &[&str] = &[
    "package.json",
    "tox.ini",
    "pyproject.toml",
    "pytest.ini",
    "setup.cfg",
    "*.sh",
];
/// Names of the scripts and targets that run checks.
const TASKS: &[&str] = &[
    "test",
    "tests",
    "test:*",
    "lint",
    "lint:*",
    "check",
    "typecheck",
    "tox",
    "nox",
];
/// Without spaces.
const IGNORES_FAILURE: &[&str] = &[
    "||true",
    "||:",
    "||exit0",
    "||echo",
    ";true",
    ";exit0",
    "--exit-zero",
];
const STRICT_FLAGS: &[&str] = &[
    "-Dwarnings",
    "--strict",
    "--max-warnings",
    "-Werror",
    "-race",
];
const FLOOR_FLAGS: &[&str] = &[
    "fail-under",
    "--lines",
    "--branches",
    "--functions",
    "--statements",
];

pub(super) fn loosened(file: &Versions<'_>, files: &[Versions<'_>]) -> Vec<Loosened> {
    if !holds_commands(file) || file.old.is_none() {
        return Vec::new();
    }
    let (added, removed) = (added_lines(file), removed_lines(file));
    let mut found = Vec::new();
    let tolerant =
        |lines: &[(usize, &str)]| lines.iter().filter(|it| ignores_failure(it.1)).count();
    if tolerant(&added) > tolerant(&removed) {
        for (line, text) in added.iter().filter(|it| ignores_failure(it.1)) {
            found.push((
                *line,
                format!("`{}` may now fail unnoticed.", clip(text.trim(), 100)),
            ));
        }
    }
    // A command may move to another file.
    let scripts = files.iter().filter(|it| holds_commands(it));
    let remaining: Vec<&str> = scripts
        .flat_map(|it| &it.new)
        .flat_map(|it| it.text.lines())
        .collect();
    for (line, text) in removed.into_iter().filter(|it| !is_a_comment(it.1)) {
        let mut others = remaining.iter().copied().filter(|it| !is_a_comment(it));
        let tools = tools_in(text);
        let lost_tool = tools
            .iter()
            .find(|tool| !others.clone().any(|it| tools_in(it).contains(tool)));
        let lost_flag = STRICT_FLAGS.iter().find(|flag| {
            !tools.is_empty()
                && tight(text).contains(*flag)
                && !others.clone().any(|it| tight(it).contains(*flag))
        });
        if let Some(tool) = lost_tool {
            found.push((
                line,
                format!("{} no longer runs from here.", name_of(*tool)),
            ));
        } else if let Some(flag) = lost_flag {
            found.push((line, format!("`{flag}` is dropped, which loosens a check.")));
        } else if let Some((flag, was)) = floor_in(text)
            && !others.any(|it| floor_in(it).is_some_and(|now| now.0 == flag && now.1 >= was))
        {
            let lowered = added.iter().find(|it| floor_in(it.1).is_some());
            let place = lowered.map_or(line, |it| it.0);
            found.push((
                place,
                format!("The floor of {was} for coverage is lowered or gone."),
            ));
        }
    }
    found
}

fn holds_commands(file: &Versions<'_>) -> bool {
    file.role() == Role::Ci || matches_any(SCRIPT_FILES, path::file_name(&file.change.path))
}

fn is_a_comment(line: &str) -> bool {
    line.trim_start().starts_with('#')
}

fn tight(line: &str) -> String {
    line.replace([' ', '\t'], "")
}

fn words_in(line: &str) -> Vec<String> {
    let pieces = line.split(|c: char| c.is_whitespace() || "\"';&|".contains(c));
    let words = pieces.map(|piece| match piece.starts_with("--") {
        true => piece,
        false => piece.trim_start_matches(['@', '-']),
    });
    words
        .filter(|it| !it.is_empty())
        .map(String::from)
        .collect()
}

/// The tools that the line may start, wherever in it a command begins. A list of packages starts none.
fn tools_in(line: &str) -> Vec<Tool> {
    let words = words_in(line);
    let names_packages = words
        .iter()
        .any(|it| matches_any(&["install", "add", "deps"], it))
        || line.contains([']', '^', '~', '<'])
        || line.contains(">=")
        || line.contains("==")
        || words.len() == 1 && line.trim_start().len() < line.len() && !line.starts_with('\t');
    let starts = (0..words.len()).filter(|_| !names_packages);
    starts
        .filter_map(|start| Some(recognise(&words[start..])?.tool))
        .collect()
}

fn name_of(tool: Tool) -> &'static str {
    match tool {
        Tool::Framework(framework) => framework.name(),
        Tool::Checker(checker) => checker.name,
    }
}

fn ignores_failure(line: &str) -> bool {
    // make and tox go on after a command that starts with a dash.
    let has_a_dash = line.starts_with("\t-") || line.starts_with("\t@-");
    let is_a_check =
        || !tools_in(line).is_empty() || words_in(line).iter().any(|it| matches_any(TASKS, it));
    !is_a_comment(line)
        && (has_a_dash || IGNORES_FAILURE.iter().any(|it| tight(line).contains(it)))
        && is_a_check()
}

fn floor_in(line: &str) -> Option<(&'static str, u32)> {
    FLOOR_FLAGS.iter().find_map(|flag| {
        let rest = line.split_once(flag)?.1.trim_start_matches(['=', ' ']);
        let digits = rest.split(|c: char| !c.is_ascii_digit()).next()?;
        Some((*flag, digits.parse().ok()?))
    })
}
