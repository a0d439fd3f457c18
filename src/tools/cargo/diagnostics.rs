//! Reads cargo's JSON messages: which program came from which file, what did not compile, and what the
//! compiler suggests.

use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};

use cargo_metadata::Message;
use cargo_metadata::diagnostic::{Applicability, Diagnostic, DiagnosticLevel, DiagnosticSpan};

use crate::git::path;
use crate::sandbox::Workspace;
use crate::testing::tally::{MAX_MESSAGE_BYTES, load_error};
use crate::testing::{Place, Splice, Suggestion, stack};
use crate::tools::compiled::Build;

#[derive(Default)]
pub(super) struct Messages {
    sources: HashMap<PathBuf, PathBuf>,
    /// By the main source file of the target. A library is compiled twice, and says everything twice.
    errors: BTreeMap<PathBuf, Vec<Diagnostic>>,
}

impl Messages {
    pub fn read(&mut self, line: &str) {
        match serde_json::from_str(line) {
            Ok(Message::CompilerArtifact(artifact)) => {
                if let Some(executable) = artifact.executable {
                    self.sources
                        .insert(executable.into(), artifact.target.src_path.into());
                }
            }
            Ok(Message::CompilerMessage(compiled))
                if compiled.message.level == DiagnosticLevel::Error =>
            {
                let errors = self
                    .errors
                    .entry(compiled.target.src_path.into())
                    .or_default();
                if !errors
                    .iter()
                    .any(|error| error.rendered == compiled.message.rendered)
                {
                    errors.push(compiled.message);
                }
            }
            _ => {}
        }
    }

    /// The test program whose path is in a line of cargo's.
    pub fn executable_named_in(&self, line: &str) -> Option<PathBuf> {
        let is_named = |executable: &&PathBuf| {
            let name = executable.file_name().unwrap_or_default().to_string_lossy();
            line.split(['/', ' ', ')', '`']).any(|word| word == name) && name.contains('-')
        };
        self.sources
            .keys()
            .filter(is_named)
            .max_by_key(|executable| executable.as_os_str().len())
            .cloned()
    }

    pub fn source_of(&self, workspace: &Workspace, executable: &Path) -> Option<String> {
        path::normalize(&path::relative_to(
            workspace.root(),
            self.sources.get(executable)?,
        )?)
    }

    /// Adds a load error for each of the repository's targets that failed. `root` is the cargo workspace's.
    pub fn report(&self, workspace: &Workspace, root: &str, build: &mut Build) {
        let file_of = |span: &DiagnosticSpan| {
            let file = span.file_name.as_str();
            let inside = path::relative_to(workspace.root(), Path::new(file));
            path::normalize(
                &inside.or_else(|| (!file.starts_with('/')).then(|| path::join(root, file)))?,
            )
        };
        let place_of = |span: &DiagnosticSpan| {
            Some(Place {
                file: file_of(span)?,
                line: span.line_start,
            })
        };
        for (source, errors) in &self.errors {
            let Some(id) = path::relative_to(workspace.root(), source) else {
                continue;
            };
            let (mut failure, mut frames) = (load_error(&id, ""), Vec::new());
            for error in errors {
                let places: Vec<Place> = spans(error).into_iter().filter_map(place_of).collect();
                if failure.message.len() < MAX_MESSAGE_BYTES {
                    failure.message += error.rendered.as_deref().unwrap_or_default();
                    frames.extend(places.iter().cloned());
                    failure.suggestions.extend(
                        error
                            .children
                            .iter()
                            .flat_map(|help| suggestions(workspace, help, file_of)),
                    );
                }
                build
                    .errors
                    .extend(Some(places).filter(|places| !places.is_empty()));
            }
            failure
                .suggestions
                .sort_by_key(|suggestion| !suggestion.is_certain);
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

/// The primary spans first. A span inside a macro is followed by the places that it was called from.
fn spans(error: &Diagnostic) -> Vec<&DiagnosticSpan> {
    let mut spans: Vec<&DiagnosticSpan> = error.spans.iter().collect();
    spans.sort_by_key(|span| !span.is_primary);
    spans.into_iter().flat_map(with_callers).collect()
}

fn with_callers(span: &DiagnosticSpan) -> impl Iterator<Item = &DiagnosticSpan> {
    std::iter::successors(Some(span), |span| Some(&span.expansion.as_ref()?.span))
}

/// The byte offset of a line and a column, both counted from 1.
fn offset(content: &str, line: usize, column: usize) -> Option<usize> {
    let start: usize = content
        .split_inclusive('\n')
        .take(line.checked_sub(1)?)
        .map(str::len)
        .sum();
    let width: usize = content[start..]
        .chars()
        .take(column.checked_sub(1)?)
        .map(char::len_utf8)
        .sum();
    Some(start + width)
}

/// What the compiler would put in place of `span`, unless a person must fill in a part of it.
fn replacement(workspace: &Workspace, file: String, span: &DiagnosticSpan) -> Option<Suggestion> {
    let is_certain = match span.suggestion_applicability.as_ref()? {
        Applicability::MachineApplicable => true,
        Applicability::MaybeIncorrect => false,
        _ => return None,
    };
    let content = workspace.read(&file)?.text()?.content;
    // Lines and columns, since byte offsets count a byte-order mark that the decoded text lacks.
    let start = offset(&content, span.line_start, span.column_start)?;
    let end = offset(&content, span.line_end, span.column_end)?;
    let text = span
        .suggested_replacement
        .as_ref()?
        .replace('\n', crate::text::newline_of(&content));
    Some(Suggestion {
        file,
        splices: vec![Splice {
            range: start..end,
            text,
        }],
        is_certain,
    })
}

/// One help's replacements belong together, unless they overlap: then they are alternatives.
fn suggestions(
    workspace: &Workspace,
    help: &Diagnostic,
    file_of: impl Fn(&DiagnosticSpan) -> Option<String>,
) -> Vec<Suggestion> {
    let parts = help
        .spans
        .iter()
        .map(|span| replacement(workspace, file_of(span)?, span));
    let Some(parts) = parts.collect::<Option<Vec<_>>>() else {
        return Vec::new();
    };
    let clash = |a: &Suggestion, b: &Suggestion| {
        let (x, y) = (&a.splices[0].range, &b.splices[0].range);
        a.file != b.file || x == y || x.start < y.end && y.start < x.end
    };
    if parts
        .iter()
        .enumerate()
        .any(|(index, a)| parts[..index].iter().any(|b| clash(a, b)))
    {
        return parts
            .into_iter()
            .map(|part| Suggestion {
                is_certain: false,
                ..part
            })
            .collect();
    }
    let joined = parts.into_iter().reduce(|mut whole, part| {
        whole.splices.extend(part.splices);
        whole
    });
    joined.into_iter().collect()
}
