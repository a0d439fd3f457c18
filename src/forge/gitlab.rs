//! GitLab, hosted or self-managed.

use std::cell::OnceCell;

use serde_json::{Value, json};

use super::api::{Api, component, text, time};
use super::{Comment, FileDiff, Forge, Inline, Labelling, Labels, NewRequest, Refusal, Reply};

/// Older servers answer a larger page of diffs with a 500.
const DIFFS_A_PAGE: usize = 30;
const MAINTAINER_LEVEL: u64 = 40;

pub(super) struct GitLab {
    api: Api,
    /// The project's address in the API.
    project: String,
    user: OnceCell<Value>,
}

impl GitLab {
    pub fn new(api: Api, project: &str) -> Self {
        Self {
            project: format!("{}/projects/{}", api.root, component(project)),
            api,
            user: OnceCell::new(),
        }
    }

    fn requests(&self) -> String {
        format!("{}/merge_requests", self.project)
    }

    fn url(&self, number: u64, path: &str) -> String {
        format!("{}/{number}/{path}", self.requests())
    }

    /// Anyone can paste a marker, so a note is ours only by its author.
    fn own(&self, id: &Value, note: &Value) -> Reply<Option<Comment>> {
        if self.user.get().is_none() {
            let user = self.api.get(&format!("{}/user", self.api.root))?;
            self.user.get_or_init(|| user["id"].clone());
        }
        let path = note["position"]["new_path"].as_str().map(String::from);
        Ok(
            (self.user.get() == Some(&note["author"]["id"])).then(|| Comment {
                id: text(id),
                body: text(&note["body"]),
                path,
            }),
        )
    }
}

/// A line such as `/close` is a command, and not every version of GitLab sees that it stands in a code block.
fn without_quick_actions(body: &str) -> String {
    let is_action = |line: &str| {
        line.strip_prefix('/')
            .is_some_and(|rest| rest.starts_with(char::is_alphabetic))
    };
    if !body.lines().any(is_action) {
        return body.into();
    }
    let defuse = |line: &str| match line.split_once("`suggestion:") {
        // Code with an invisible character in it must not be applied by a click.
        Some((ticks, _)) if ticks.trim_matches('`').is_empty() => format!("{ticks}`\n"),
        _ => format!("{}{line}\n", if is_action(line) { "\u{2060}" } else { "" }),
    };
    body.lines().map(defuse).collect()
}

impl Forge for GitLab {
    fn find_request(&self, fork: Option<&str>, branch: &str) -> Reply<Option<(u64, String)>> {
        let found = self.api.list(&format!(
            "{}?state=opened&source_branch={}",
            self.requests(),
            component(branch)
        ))?;
        let has_the_source = |it: &&Value| match fork {
            Some(project) => text(&it["source_project_id"]) == project,
            None => it["source_project_id"] == it["target_project_id"],
        };
        let request = found.iter().find(has_the_source);
        Ok(request.and_then(|it| Some((it["iid"].as_u64()?, text(&it["web_url"])))))
    }

    fn labels(&self, number: u64) -> Reply<Labels> {
        let request = self.api.get(&format!("{}/{number}", self.requests()))?;
        let present = Vec::from_iter(request["labels"].as_array().into_iter().flatten());
        let events = self.api.list(&self.url(number, "resource_label_events"))?;
        let additions = events
            .iter()
            .filter(|event| event["action"] == "add" && present.contains(&&event["label"]["name"]));
        let labelling = |event: &Value| {
            Some(Labelling {
                name: text(&event["label"]["name"]),
                account: text(&event["user"]["id"]),
                time: time(&event["created_at"])?,
            })
        };
        Ok(Labels {
            author: text(&request["author"]["id"]),
            pushed: time(&self.api.get(&self.url(number, "versions"))?[0]["created_at"]),
            additions: additions.filter_map(labelling).collect(),
        })
    }

    fn is_maintainer(&self, account: &str) -> Reply<bool> {
        match self.api.get(&format!(
            "{}/members/all/{}",
            self.project,
            component(account)
        )) {
            Err(Refusal::Missing(_)) => Ok(false),
            member => Ok(member?["access_level"].as_u64() >= Some(MAINTAINER_LEVEL)),
        }
    }

    fn open_request(&self, it: &NewRequest<'_>) -> Reply<String> {
        let fields = json!({
            "source_branch": it.branch,
            "target_branch": it.base,
            "title": it.title,
            "description": without_quick_actions(it.body),
            "remove_source_branch": true,
        });
        Ok(text(
            &self.api.write("POST", &self.requests(), &fields)?["web_url"],
        ))
    }

    fn diff(&self, number: u64) -> Reply<Vec<FileDiff>> {
        let file = |it: &Value| FileDiff {
            path: text(&it["new_path"]),
            old_path: text(&it["old_path"]),
            patch: text(&it["diff"]),
        };
        Ok(self
            .api
            .list_by(DIFFS_A_PAGE, &self.url(number, "diffs"))?
            .iter()
            .map(file)
            .collect())
    }

    fn summaries(&self, number: u64) -> Reply<Vec<Comment>> {
        let notes = self.api.list(&self.url(number, "notes"))?;
        notes
            .iter()
            .filter_map(|note| self.own(&note["id"], note).transpose())
            .collect()
    }

    fn put_summary(&self, number: u64, id: Option<&str>, body: &str) -> Reply<()> {
        let (method, path) = id.map_or(("POST", "notes".into()), |id| {
            ("PUT", format!("notes/{id}"))
        });
        self.api
            .write(
                method,
                &self.url(number, &path),
                &json!({ "body": without_quick_actions(body) }),
            )
            .map(drop)
    }

    fn threads(&self, number: u64) -> Reply<Vec<Comment>> {
        let threads = self.api.list(&self.url(number, "discussions"))?;
        threads
            .iter()
            .filter_map(|thread| self.own(&thread["id"], &thread["notes"][0]).transpose())
            .collect()
    }

    fn comment(&self, number: u64, _: Option<&str>, comments: &[Inline<'_>]) -> Reply<Vec<bool>> {
        let version = self.api.get(&self.url(number, "versions"))?[0].take();
        let post = |it: &Inline<'_>| {
            let mut position = json!({
                "position_type": "text",
                "base_sha": version["base_commit_sha"],
                "start_sha": version["start_commit_sha"],
                "head_sha": version["head_commit_sha"],
                "old_path": it.file.old_path,
                "new_path": it.file.path,
                "new_line": it.last,
            });
            if let Some(line) = it.old_line {
                position["old_line"] = line.into();
            }
            let fields = json!({ "body": without_quick_actions(&it.body), "position": position });
            match self
                .api
                .write("POST", &self.url(number, "discussions"), &fields)
            {
                Err(Refusal::Invalid(_)) => Ok(false),
                posted => posted.map(|_| true),
            }
        };
        comments.iter().map(post).collect()
    }

    fn resolve(&self, number: u64, threads: &[&Comment]) -> Reply<usize> {
        let mut open = self.api.list(&self.url(number, "discussions"))?;
        open.retain(|thread| {
            thread["notes"][0]["resolved"] != true
                && threads.iter().any(|it| thread["id"] == *it.id)
        });
        for thread in &open {
            let url = self.url(number, &format!("discussions/{}", text(&thread["id"])));
            self.api.write("PUT", &url, &json!({ "resolved": true }))?;
        }
        Ok(open.len())
    }

    fn suggestion_tag(&self, lines: usize) -> String {
        format!("suggestion:-{}+0", lines - 1)
    }
}
