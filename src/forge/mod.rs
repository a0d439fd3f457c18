//! GitHub and GitLab: comments on a pull request, and a pull request for a fix.

mod api;
mod github;
mod gitlab;
mod proposal;
mod publish;
mod site;

use crate::error::Error;
pub(crate) use proposal::Target;
pub(crate) use publish::{Delivery, Publisher};

/// Why a call to a forge did not go through.
#[derive(Debug)]
enum Refusal {
    /// The token may not do this, as on a pull request from a fork.
    ReadOnly(Error),
    /// The forge understood the request and will not take its content.
    Invalid(Error),
    Failed(Error),
}

type Reply<T> = Result<T, Refusal>;

impl From<Refusal> for Error {
    fn from(refusal: Refusal) -> Self {
        let (Refusal::ReadOnly(error) | Refusal::Invalid(error) | Refusal::Failed(error)) = refusal;
        error
    }
}

/// A comment that regreen's own account wrote.
struct Comment {
    id: String,
    body: String,
    /// The file of an inline comment.
    path: Option<String>,
}

/// One file of the request's diff, as the forge shows it.
struct FileDiff {
    path: String,
    old_path: String,
    patch: String,
}

/// A comment for lines that lie in one hunk.
struct Inline<'a> {
    file: &'a FileDiff,
    first: usize,
    last: usize,
    /// The last line's number in the old file, if it is unchanged.
    old_line: Option<usize>,
    body: String,
}

struct NewRequest<'a> {
    branch: &'a str,
    base: &'a str,
    title: &'a str,
    body: &'a str,
}

/// `number` is a pull request's, or a merge request's `iid`.
trait Forge {
    /// The number and the address of the open request from this branch.
    fn find_request(&self, branch: &str) -> Reply<Option<(u64, String)>>;
    /// Returns its address.
    fn open_request(&self, request: &NewRequest<'_>) -> Reply<String>;
    fn diff(&self, number: u64) -> Reply<Vec<FileDiff>>;
    fn summaries(&self, number: u64) -> Reply<Vec<Comment>>;
    /// Edits the comment with this id, or adds one.
    fn put_summary(&self, number: u64, id: Option<&str>, body: &str) -> Reply<()>;
    /// The first comment of each inline thread, resolved or not.
    fn threads(&self, number: u64) -> Reply<Vec<Comment>>;
    /// Says of each comment whether the forge took it.
    fn comment(&self, number: u64, head: Option<&str>, comments: &[Inline<'_>])
    -> Reply<Vec<bool>>;
    /// Resolves those of these threads that are open, and counts them.
    fn resolve(&self, number: u64, threads: &[&Comment]) -> Reply<usize>;
    /// The tag that makes a code block a one-click replacement of so many lines.
    fn suggestion_tag(&self, lines: usize) -> String;
}
