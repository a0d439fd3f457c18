//! GitHub and GitLab: comments and labels on a pull request, and a fix pushed to it or proposed beside it.

mod api;
mod commit;
mod findings;
mod github;
mod gitlab;
mod labels;
mod proposal;
mod publish;
mod push;
mod site;
mod suggestions;

use jiff::Timestamp;

use crate::error::Error;
use crate::git::{Row, rows};
pub(crate) use commit::Target;
pub(crate) use labels::WAIVER_LABEL;
pub(crate) use publish::{Delivery, Publisher};

/// Why a call to a forge did not go through.
#[derive(Debug)]
enum Refusal {
    /// The token may not do this, as on a pull request from a fork.
    ReadOnly(Error),
    /// The forge understood the request and will not take its content.
    Invalid(Error),
    /// There is no such thing, or the token may not see it.
    Missing(Error),
    Failed(Error),
}

type Reply<T> = Result<T, Refusal>;

impl From<Refusal> for Error {
    fn from(refusal: Refusal) -> Self {
        let (Refusal::ReadOnly(error)
        | Refusal::Invalid(error)
        | Refusal::Missing(error)
        | Refusal::Failed(error)) = refusal;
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

impl FileDiff {
    /// The hunk that shows this line of the new file. Empty if none does, and then no comment can stand there.
    fn hunk_with(&self, line: usize) -> Vec<Row<'_>> {
        let rows = rows(&self.patch);
        let mut hunks = rows.split(|row| row.old.is_none() && row.new.is_none());
        let hunk = hunks.find(|hunk| hunk.iter().any(|row| row.new == Some(line)));
        hunk.unwrap_or_default().to_vec()
    }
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

/// The labels that a request has now.
struct Labels {
    /// The account that opened the request.
    author: String,
    /// When the forge received the request's last commit, if it tells.
    pushed: Option<Timestamp>,
    /// Each time that one of them was added, the oldest first.
    additions: Vec<Labelling>,
}

struct Labelling {
    name: String,
    account: String,
    time: Timestamp,
}

struct NewRequest<'a> {
    branch: &'a str,
    base: &'a str,
    title: &'a str,
    body: &'a str,
}

/// `number` is a pull request's, or a merge request's `iid`.
trait Forge {
    /// The number and the address of the open request from this branch, of this repository or of a fork.
    fn find_request(&self, fork: Option<&str>, branch: &str) -> Reply<Option<(u64, String)>>;
    fn labels(&self, number: u64) -> Reply<Labels>;
    /// Whether this account may merge.
    fn is_maintainer(&self, account: &str) -> Reply<bool>;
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
