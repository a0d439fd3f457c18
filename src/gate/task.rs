//! The task that a gate is asked about, and the commit at which its change starts.

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::error::{Error, Result};
use crate::git::{Repo, path};
use crate::secrets::Masker;
use crate::text;

/// Every review carries the whole spec.
pub(crate) const MAX_SPEC_BYTES: usize = 256 << 10;
pub(crate) const MAX_INPUT_BYTES: usize = 8 << 20;

const SHAPE: &str = r#"Give one JSON object: {"task_spec": "...", "changed_files": [], "git_shas": [], "task_id": "..."}."#;

/// What was asked of an implementer, and what it says that it did.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Task {
    /// What was asked. Without it the gate is blocked.
    pub task_spec: String,
    /// The files that the implementer names. Others that changed are reviewed too, and reported.
    pub changed_files: Vec<String>,
    /// The task's commits. The change runs from the parent of the oldest to the working tree.
    pub git_shas: Vec<String>,
    /// Your own name for the task.
    pub task_id: Option<String>,
}

impl Task {
    /// A task whose change starts at the merge base.
    pub fn new(spec: impl Into<String>) -> Self {
        Self {
            task_spec: spec.into(),
            ..Self::default()
        }
    }

    /// Reads a spec as an editor saved it.
    pub(crate) fn from_spec(bytes: &[u8]) -> Result<Self> {
        decode(bytes, "spec").map(Self::new)
    }

    /// Reads a task file in any common encoding. An id may be a number, and a list a single string.
    pub fn from_json(bytes: &[u8]) -> Result<Self, Error> {
        let text = decode(bytes, "task")?;
        let value: Value = serde_json::from_str(&text)
            .map_err(|error| Error::input(format!("the task is not valid JSON: {error}"), SHAPE))?;
        let Some(fields) = value.as_object() else {
            return Err(Error::input("the task is not a JSON object", SHAPE));
        };
        for known in ["task_spec", "changed_files", "git_shas"]
            .into_iter()
            .filter(|known| !fields.contains_key(*known))
        {
            let is_slip = |name: &&String| strsim::levenshtein(&name.to_lowercase(), known) <= 2;
            if let Some(name) = fields.keys().find(is_slip) {
                return Err(Error::input(
                    format!("the task has the unknown key `{name}`"),
                    format!("Did you mean `{known}`?"),
                ));
            }
        }
        let wrong = |key: &str, wanted: &str| {
            Error::input(format!("the task's `{key}` is not {wanted}"), SHAPE)
        };
        let word = |value: &Value| {
            value
                .as_str()
                .map(|text| text.trim().to_owned())
                .or_else(|| value.as_number().map(ToString::to_string))
        };
        let list = |key: &str| {
            let words: Option<Vec<String>> = match &value[key] {
                Value::Null => Some(Vec::new()),
                Value::Array(items) => items.iter().map(word).collect(),
                one => word(one).map(|word| vec![word]),
            };
            let mut words = words.ok_or_else(|| wrong(key, "a list of strings"))?;
            words.retain(|word| !word.is_empty());
            Ok::<_, Error>(words)
        };
        Ok(Self {
            task_spec: match &value["task_spec"] {
                Value::Null => String::new(),
                spec => spec
                    .as_str()
                    .ok_or_else(|| wrong("task_spec", "a string"))?
                    .to_owned(),
            },
            changed_files: list("changed_files")?,
            git_shas: list("git_shas")?,
            task_id: match &value["task_id"] {
                Value::Null => None,
                id => Some(word(id).ok_or_else(|| wrong("task_id", "a string or a number"))?),
            },
        })
    }

    /// The same task with plain newlines, repository paths and no secrets, as it is stored and shown.
    pub(super) fn tidied(&self, repo: &Repo, project: &str, masker: &Masker) -> Result<Self> {
        if self.task_spec.len() > MAX_SPEC_BYTES {
            return Err(too_large("spec", MAX_SPEC_BYTES));
        }
        let repository_path = |written: &String| {
            let written = written.replace('\\', "/");
            let relative = path::relative_to(&repo.root, written.as_ref()).unwrap_or(written);
            let in_project = path::normalize(&path::join(project, &relative))
                .filter(|file| repo.absolute(file).exists());
            let at_root = path::normalize(&relative);
            (at_root
                .clone()
                .filter(|file| repo.absolute(file).exists())
                .or(in_project)
                .or(at_root))
            .unwrap_or(relative)
        };
        Ok(Self {
            task_spec: masker
                .mask(self.task_spec.replace("\r\n", "\n").trim())
                .into_owned(),
            changed_files: self.changed_files.iter().map(repository_path).collect(),
            git_shas: self.git_shas.clone(),
            task_id: self.task_id.clone().filter(|id| !id.trim().is_empty()),
        })
    }

    /// `None` when the change starts with the repository.
    pub(super) fn base(
        &self,
        repo: &Repo,
        usual_base: impl FnOnce() -> Option<String>,
    ) -> Result<Option<String>> {
        if self.git_shas.is_empty() {
            return match (repo.head(), usual_base()) {
                (Some(_), Some(base)) => repo.fork_point(&base).map(Some),
                (head, _) => Ok(head),
            };
        }
        let commits = self
            .git_shas
            .iter()
            .map(|sha| checked_out(repo, sha))
            .collect::<Result<Vec<_>>>()?;
        let query: Vec<&str> = ["merge-base", "--octopus"]
            .into_iter()
            .chain(commits.iter().map(String::as_str))
            .collect();
        match repo.ask(&query) {
            Some(oldest) if commits.contains(&oldest) => parent_of(repo, &oldest),
            shared_ancestor => Ok(shared_ancestor),
        }
    }
}

fn checked_out(repo: &Repo, sha: &str) -> Result<String> {
    let commit = repo.resolve(sha)?;
    repo.ask(&["merge-base", "--is-ancestor", &commit, "HEAD"])
        .map(|_| commit)
        .ok_or_else(|| {
            Error::input(
                format!("the commit `{sha}` is not part of what is checked out"),
                "Check out the branch that has it.",
            )
        })
}

/// The commit itself says whether it has a parent; a shallow clone may merely lack it.
fn parent_of(repo: &Repo, commit: &str) -> Result<Option<String>> {
    let object = String::from_utf8_lossy(&repo.git(&["cat-file", "commit", commit])?).into_owned();
    let parent = object
        .lines()
        .take_while(|line| !line.is_empty())
        .find_map(|line| line.strip_prefix("parent "));
    parent.map(|parent| repo.resolve(parent)).transpose()
}

fn decode(bytes: &[u8], what: &str) -> Result<String> {
    if bytes.len() > MAX_INPUT_BYTES {
        return Err(too_large(what, MAX_INPUT_BYTES));
    }
    text::decode(bytes)
        .filter(|text| !text.contains('\0'))
        .ok_or_else(|| {
            Error::input(
                format!("the {what} is not a text file"),
                "Save it as UTF-8 text.",
            )
        })
}

fn too_large(what: &str, limit: usize) -> Error {
    let limit = crate::config::units::show_size(limit as u64);
    Error::input(
        format!("the {what} is larger than {limit}"),
        "Split the work into smaller tasks.",
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_task_is_read_as_people_save_it() {
        let json = "{\r\n\"task_spec\": \"Café\", \"task_id\": 17, \"git_shas\": \" abc \", \"changed_files\": null, \"title\": 1}\r\n";
        let wanted = Task {
            git_shas: vec!["abc".into()],
            task_id: Some("17".into()),
            ..Task::new("Café")
        };
        let utf16: Vec<u8> = json.encode_utf16().flat_map(u16::to_le_bytes).collect();
        for bytes in [
            json.into(),
            format!("\u{feff}{json}").into_bytes(),
            [b"\xff\xfe", &utf16[..]].concat(),
        ] {
            assert_eq!(Task::from_json(&bytes).unwrap(), wanted);
        }
        // Without a byte-order mark, the encoding is not guessed.
        assert_eq!(
            Task::from_json(&utf16).unwrap_err().remedy(),
            "Save it as UTF-8 text."
        );
    }

    #[test]
    fn what_is_malformed_is_named() {
        let cases = [
            ("{\"task_spec\": \n}", "line 2"),
            ("[]", "not a JSON object"),
            (r#"{"task_spec": 1}"#, "`task_spec` is not a string"),
            (r#"{"git_shas": [{}]}"#, "`git_shas` is not a list"),
            (r#"{"gitShas": []}"#, "Did you mean `git_shas`?"),
        ];
        for (json, said) in cases {
            assert!(
                Task::from_json(json.as_bytes())
                    .unwrap_err()
                    .to_string()
                    .contains(said),
                "{json}"
            );
        }
    }
}
