//! Reads cargo's JSON messages: which program came from which file, what did not compile, and what the
//! compiler suggests.

use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};

use serde_json::Value;

use crate::git::path;
use crate::sandbox::Workspace;
use crate::testing::tally::{MAX_MESSAGE_BYTES, load_error};
use crate::testing::{Place, Splice, Suggestion, stack};
use crate::tools::compiled::Build;

#[derive(Default)]
pub(super) struct Messages {
    sources: HashMap<PathBuf, PathBuf>,
    /// By the main source file of the target. A library is compiled twice, and says everything twice.
    errors: BTreeMap<PathBuf, Vec<Value>>,
}

impl Messages {
    pub fn read(&mut self, line: &str) {
        let Ok(mut message) = serde_json::from_str::<Value>(line) else { return };
        let source = PathBuf::from(message["target"]["src_path"].as_str().unwrap_or_default());
        if let Some(executable) = message["executable"].as_str() {
            self.sources.insert(executable.into(), source);
        } else if message["message"]["level"] == "error" {
            let errors = self.errors.entry(source).or_default();
            if !errors.iter().any(|error| error["rendered"] == message["message"]["rendered"]) {
                errors.push(message["message"].take());
            }
        }
    }

    /// The test program whose path is in a line of cargo's.
    pub fn executable_named_in(&self, line: &str) -> Option<PathBuf> {
        let is_named = |executable: &&PathBuf| {
            let name = executable.file_name().unwrap_or_default().to_string_lossy();
            line.split(['/', ' ', ')', '`']).any(|word| word == name) && name.contains('-')
        };
        self.sources.keys().filter(is_named).max_by_key(|executable| executable.as_os_str().len()).cloned()
    }

    pub fn source_of(&self, workspace: &Workspace, executable: &Path) -> Option<String> {
        path::normalize(&path::relative_to(workspace.root(), self.sources.get(executable)?)?)
    }

    /// Adds a load error for each of the repository's targets that failed. `root` is the cargo workspace's.
    pub fn report(&self, workspace: &Workspace, root: &str, build: &mut Build) {
        let file_of = |span: &Value| {
            let file = span["file_name"].as_str()?;
            let inside = path::relative_to(workspace.root(), Path::new(file));
            path::normalize(&inside.or_else(|| (!file.starts_with('/')).then(|| path::join(root, file)))?)
        };
        let place_of =
            |span: &Value| Some(Place { file: file_of(span)?, line: span["line_start"].as_u64()? as usize });
        for (source, errors) in &self.errors {
            let Some(id) = path::relative_to(workspace.root(), source) else { continue };
            let (mut failure, mut frames) = (load_error(&id, ""), Vec::new());
            for error in errors {
                let places: Vec<Place> = spans(error).into_iter().filter_map(place_of).collect();
                if failure.message.len() < MAX_MESSAGE_BYTES {
                    failure.message += error["rendered"].as_str().unwrap_or_default();
                    frames.extend(places.iter().cloned());
                    failure.suggestions.extend(
                        list(&error["children"]).flat_map(|help| suggestions(workspace, help, file_of)),
                    );
                }
                build.errors.extend(Some(places).filter(|places| !places.is_empty()));
            }
            failure.suggestions.sort_by_key(|suggestion| !suggestion.is_certain);
            // A linker's error has no place, and is the environment's fault as likely as the code's.
            if !frames.is_empty() {
                stack::locate(&mut failure, frames);
                build.suite.tests.push(failure);
            } else {
                build.suite.output.insert_str(0, &failure.message);
            }
        }
    }
}

fn list(value: &Value) -> impl Iterator<Item = &Value> {
    value.as_array().into_iter().flatten()
}

/// The primary spans first. A span inside a macro is followed by the places that it was called from.
fn spans(error: &Value) -> Vec<&Value> {
    let mut spans: Vec<&Value> = list(&error["spans"]).collect();
    spans.sort_by_key(|span| span["is_primary"] != true);
    let callers = |span| std::iter::successors(Some(span), |span: &&Value| span["expansion"].get("span"));
    spans.into_iter().flat_map(callers).collect()
}

/// One help's replacements belong together, unless they overlap: then they are alternatives.
fn suggestions(
    workspace: &Workspace,
    help: &Value,
    file_of: impl Fn(&Value) -> Option<String>,
) -> Vec<Suggestion> {
    let part = |span: &Value| {
        let (file, certainty) = (file_of(span)?, span["suggestion_applicability"].as_str()?);
        let content = workspace.read(&file)?.text()?.content;
        // Lines and columns, since byte offsets count a byte-order mark that the decoded text lacks.
        let offset = |line: &Value, column: &Value| {
            let start: usize = content
                .split_inclusive('\n')
                .take(line.as_u64()?.checked_sub(1)? as usize)
                .map(str::len)
                .sum();
            Some(
                start
                    + content[start..]
                        .chars()
                        .take(column.as_u64()?.checked_sub(1)? as usize)
                        .map(char::len_utf8)
                        .sum::<usize>(),
            )
        };
        let range = offset(&span["line_start"], &span["column_start"])?
            ..offset(&span["line_end"], &span["column_end"])?;
        let text = span["suggested_replacement"].as_str()?.replace('\n', crate::text::newline_of(&content));
        let is_certain = certainty == "MachineApplicable";
        (is_certain || certainty == "MaybeIncorrect").then(|| Suggestion {
            file,
            splices: vec![Splice { range, text }],
            is_certain,
        })
    };
    let Some(parts) = list(&help["spans"]).map(part).collect::<Option<Vec<_>>>() else { return Vec::new() };
    let clash = |a: &Suggestion, b: &Suggestion| {
        let (x, y) = (&a.splices[0].range, &b.splices[0].range);
        a.file != b.file || x == y || x.start < y.end && y.start < x.end
    };
    if parts.iter().enumerate().any(|(index, a)| parts[..index].iter().any(|b| clash(a, b))) {
        return parts.into_iter().map(|part| Suggestion { is_certain: false, ..part }).collect();
    }
    let joined = parts.into_iter().reduce(|mut whole, part| {
        whole.splices.extend(part.splices);
        whole
    });
    joined.into_iter().collect()
}
