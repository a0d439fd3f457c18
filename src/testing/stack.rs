//! Finds places in the repository in what compilers and failing tests print.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use regex::Regex;

use super::{Place, TestResult};
use crate::git::path;
use crate::lang::Language;
use crate::sandbox::Workspace;

/// Stands in for the repository's root, whose own path may hold spaces and brackets.
const ROOT: &str = "\u{1}";

const MAX_PLACES: usize = 60;

static PLACE: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(
        r#"(?:\x01([^\n:\x01]+?\.\w+)|([^\s:()'"\[\x01]+\.\w+))(?::\[?|\(|", line |:line )(\d+)"#,
    )
    .expect("the pattern is valid")
});

/// Colours, and the links that terminals show.
static COLOUR: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"\x1b(\[[0-9;]*[mK]|\(B|\]8;[^\x07\x1b]*(\x07|\x1b\\))")
        .expect("the pattern is valid")
});

/// In the order printed. A relative path is tried under each of `folders`.
pub(crate) fn places(workspace: &Workspace, folders: &[&str], text: &str) -> Vec<Place> {
    let root = format!("{}/", workspace.root().display());
    let text = COLOUR
        .replace_all(text, "")
        .replace(&root, ROOT)
        .replace(&root.replace(' ', "%20"), ROOT);
    let found = PLACE.captures_iter(&text).filter_map(|found| {
        let candidates = match (found.get(1), found.get(2)) {
            (Some(file), _) => vec![file.as_str().to_owned()],
            (_, file) => {
                // Vite starts a path from the project's folder with a slash.
                let file = file?.as_str().trim_start_matches('/');
                folders
                    .iter()
                    .map(|folder| path::join(folder, file))
                    .collect()
            }
        };
        let own = |file: &String| !file.contains("node_modules/") && workspace.read(file).is_some();
        let file = candidates
            .iter()
            .filter_map(|file| path::normalize(file))
            .find(own)?;
        Some(Place {
            file,
            line: found[3].parse().ok()?,
        })
    });
    let mut places: Vec<Place> = found.take(MAX_PLACES).collect();
    places.dedup();
    places
}

/// Where package managers install: pip, npm, cargo and go. The group is the package's name.
static INSTALLED: LazyLock<Regex> = LazyLock::new(|| {
    let places = [
        r"(?:site|dist)-packages/([^/.]+)",
        r"node_modules/((?:@[^/]+/)?[^/.][^/]*)/",
        r"/registry/src/[^/]+/([^/]+?)-\d+\.\d+[^/]*/",
        r"/pkg/mod/([^@\s]+)@",
    ];
    Regex::new(&places.join("|")).expect("the pattern is valid")
});

/// The name of the installed package that holds a file.
pub(crate) fn library_of(file: &str) -> Option<String> {
    let found = INSTALLED.captures_iter(file).last()?;
    Some(found.extract::<1>().1[0].to_owned())
}

/// The library in which a trace ends, if it does so outside the repository. The innermost frame comes first.
pub(crate) fn innermost_library(
    workspace: &Workspace,
    folder: &str,
    trace: &str,
) -> Option<String> {
    let mut frames = trace.lines().filter(|line| PLACE.is_match(line));
    let is_own = |frame: &str| !places(workspace, &[folder], frame).is_empty();
    library_of(frames.find(|frame| library_of(frame).is_some() || is_own(frame))?)
}

/// The frames that lie in `files`, innermost first, of a trace that only its language can read.
pub(crate) fn frames(
    language: Language,
    files: &BTreeSet<&str>,
    near: &str,
    trace: &str,
) -> Vec<Place> {
    let mut places = Vec::new();
    for frame in language.spec().tests.frames(trace) {
        if let Some(file) = file_ending_with(files, near, &frame.path_end) {
            places.push(Place {
                file: file.into(),
                line: frame.line,
            });
        }
    }
    places.dedup();
    places.truncate(MAX_PLACES);
    places
}

/// Of several, the one that is least deep in the folder `near`.
pub(crate) fn file_ending_with<'a>(
    files: &BTreeSet<&'a str>,
    near: &str,
    end: &str,
) -> Option<&'a str> {
    let fits = |file: &&str| {
        file.strip_suffix(end)
            .is_some_and(|it| it.is_empty() || it.ends_with('/'))
    };
    let distance = |file: &&str| (!path::is_under(file, near), file.matches('/').count());
    files.iter().copied().filter(fits).min_by_key(distance)
}

/// Sets a failure's frames from a trace that prints the innermost first, and its place from those.
pub(crate) fn locate(result: &mut TestResult, mut frames: Vec<Place>) {
    let own = frames
        .iter()
        .find(|frame| result.file.as_ref().is_none_or(|file| *file == frame.file));
    if let Some(place) = own {
        (result.file, result.line) = (Some(place.file.clone()), Some(place.line));
    }
    frames.reverse();
    result.frames = frames;
}

pub(crate) fn without_colour(text: &str) -> String {
    COLOUR.replace_all(text, "").into_owned()
}

/// Places a failure by a whole command's output, whichever way round its traces are printed.
pub(crate) fn locate_in_output(
    workspace: &Workspace,
    folder: &str,
    result: &mut TestResult,
    output: &str,
) {
    let mut frames = places(workspace, &[folder, ""], output);
    if output.contains("Traceback (most recent call last)") {
        frames.reverse();
    }
    locate(result, frames);
}

#[test]
fn a_library_is_named_by_its_place() {
    for (file, library) in [
        (
            "/p/.venv/lib/python3.12/site-packages/yaml/parser.py",
            "yaml",
        ),
        (
            "/p/node_modules/.pnpm/a@1/node_modules/@scope/b/index.js",
            "@scope/b",
        ),
        (
            "/h/.cargo/registry/src/index-1/serde-json-1.0.2/src/de.rs",
            "serde-json",
        ),
        (
            "/h/go/pkg/mod/example.org/money@v1.2.0/round.go",
            "example.org/money",
        ),
    ] {
        assert_eq!(library_of(file).as_deref(), Some(library));
    }
    assert_eq!(library_of("/p/src/price.js"), None);
}
