//! GitHub and GitHub Enterprise.

use std::cell::OnceCell;

use serde_json::{Value, json};

use super::api::{Api, component, failure, text, time};
use super::{Comment, FileDiff, Forge, Inline, Labelling, Labels, NewRequest, Refusal, Reply};
use crate::environment::Env;

const THREADS: &str = "query($owner: String!, $name: String!, $number: Int!, $after: String) {
  repository(owner: $owner, name: $name) { pullRequest(number: $number) { reviewThreads(first: 100, after: $after) {
    pageInfo { hasNextPage endCursor }
    nodes { id isResolved comments(first: 1) { nodes { databaseId } } } } } } }";
const RESOLVE: &str = "mutation($threadId: ID!) { resolveReviewThread(input: {threadId: $threadId}) { thread { id } } }";

pub(super) struct GitHub {
    api: Api,
    project: String,
    graphql: String,
    login: OnceCell<String>,
}

impl GitHub {
    pub fn new(api: Api, project: &str, env: &Env) -> Self {
        let derived = || format!("{}/graphql", api.root.trim_end_matches("/v3"));
        let graphql = env
            .get("GITHUB_GRAPHQL_URL")
            .map_or_else(derived, String::from);
        let login = env
            .get("REGREEN_FORGE_USER")
            .map_or_else(OnceCell::new, |login| login.to_owned().into());
        Self {
            api,
            project: project.into(),
            graphql,
            login,
        }
    }

    fn url(&self, path: &str) -> String {
        format!("{}/repos/{}/{path}", self.api.root, self.project)
    }

    /// Anyone can paste a marker, so a comment is ours only by its author.
    fn own_comments(&self, path: &str) -> Reply<Vec<Comment>> {
        if self.login.get().is_none() {
            let login = match self.api.get(&format!("{}/user", self.api.root)) {
                // A workflow's own token may not ask who it is.
                Err(Refusal::ReadOnly(_)) => "github-actions[bot]".into(),
                user => text(&user?["login"]),
            };
            self.login.get_or_init(|| login);
        }
        let is_own = |it: &&Value| {
            it["user"]["login"].as_str() == self.login.get().map(String::as_str)
                && it["in_reply_to_id"].is_null()
        };
        let comment = |it: &Value| Comment {
            id: text(&it["id"]),
            body: text(&it["body"]),
            path: it["path"].as_str().map(String::from),
        };
        Ok(self
            .api
            .list(&self.url(path))?
            .iter()
            .filter(is_own)
            .map(comment)
            .collect())
    }

    /// A commit's own dates are its author's word, so this is when it started its first workflow.
    fn arrival_of(&self, head: &Value) -> Reply<Option<jiff::Timestamp>> {
        let found = self.api.get(&self.url(&format!(
            "actions/runs?event=pull_request&per_page=100&branch={}",
            component(&text(&head["ref"]))
        )))?;
        let newest_first = found["workflow_runs"].as_array().into_iter().flatten();
        let first = newest_first
            .filter(|run| run["head_repository"]["id"] == head["repo"]["id"])
            .take_while(|run| run["head_sha"] == head["sha"])
            .last();
        Ok(first.and_then(|run| time(&run["created_at"])))
    }

    fn query(&self, query: &str, variables: Value) -> Reply<Value> {
        let mut answer = self.api.write(
            "POST",
            &self.graphql,
            &json!({ "query": query, "variables": variables }),
        )?;
        match answer["errors"][0]["message"].as_str() {
            Some(message) => Err(Refusal::Failed(failure(
                format!("GitHub says: {message}"),
                "The token may need `contents: write`.",
            ))),
            None => Ok(answer["data"].take()),
        }
    }
}

impl Forge for GitHub {
    fn find_request(&self, fork: Option<&str>, branch: &str) -> Reply<Option<(u64, String)>> {
        let owner = fork.or(self.project.split('/').next()).unwrap_or_default();
        let found = self.api.get(&self.url(&format!(
            "pulls?state=open&head={}",
            component(&format!("{owner}:{branch}"))
        )))?;
        Ok(found[0]["number"]
            .as_u64()
            .map(|number| (number, text(&found[0]["html_url"]))))
    }

    fn labels(&self, number: u64) -> Reply<Labels> {
        let request = self.api.get(&self.url(&format!("pulls/{number}")))?;
        let present = Vec::from_iter(request["labels"].as_array().into_iter().flatten());
        let events = self
            .api
            .list(&self.url(&format!("issues/{number}/events")))?;
        let additions = events.iter().filter(|event| {
            event["event"] == "labeled"
                && present
                    .iter()
                    .any(|it| it["name"] == event["label"]["name"])
        });
        let labelling = |event: &Value| {
            Some(Labelling {
                name: text(&event["label"]["name"]),
                account: text(&event["actor"]["login"]),
                time: time(&event["created_at"])?,
            })
        };
        Ok(Labels {
            author: text(&request["user"]["login"]),
            pushed: self.arrival_of(&request["head"])?,
            additions: additions.filter_map(labelling).collect(),
        })
    }

    fn is_maintainer(&self, account: &str) -> Reply<bool> {
        let url = self.url(&format!("collaborators/{}/permission", component(account)));
        match self.api.get(&url) {
            Err(Refusal::Missing(_)) => Ok(false),
            access => Ok(matches!(
                access?["permission"].as_str(),
                Some("admin" | "write")
            )),
        }
    }

    fn open_request(&self, it: &NewRequest<'_>) -> Reply<String> {
        let fields =
            json!({ "title": it.title, "head": it.branch, "base": it.base, "body": it.body });
        match self.api.write("POST", &self.url("pulls"), &fields) {
            Err(Refusal::ReadOnly(error)) => Err(Refusal::ReadOnly(failure(
                error.cause().into(),
                "Grant `pull-requests: write`, and allow Actions to create pull requests in the repository's settings.",
            ))),
            opened => Ok(text(&opened?["html_url"])),
        }
    }

    fn diff(&self, number: u64) -> Reply<Vec<FileDiff>> {
        let file = |it: &Value| FileDiff {
            path: text(&it["filename"]),
            old_path: text(&it["previous_filename"]),
            patch: text(&it["patch"]),
        };
        Ok(self
            .api
            .list(&self.url(&format!("pulls/{number}/files")))?
            .iter()
            .map(file)
            .collect())
    }

    fn summaries(&self, number: u64) -> Reply<Vec<Comment>> {
        self.own_comments(&format!("issues/{number}/comments"))
    }

    fn put_summary(&self, number: u64, id: Option<&str>, body: &str) -> Reply<()> {
        let (method, path) = match id {
            Some(id) => ("PATCH", format!("issues/comments/{id}")),
            None => ("POST", format!("issues/{number}/comments")),
        };
        self.api
            .write(method, &self.url(&path), &json!({ "body": body }))
            .map(drop)
    }

    fn threads(&self, number: u64) -> Reply<Vec<Comment>> {
        self.own_comments(&format!("pulls/{number}/comments"))
    }

    fn comment(
        &self,
        number: u64,
        head: Option<&str>,
        comments: &[Inline<'_>],
    ) -> Reply<Vec<bool>> {
        let anchored = |it: &Inline<'_>| {
            let mut comment =
                json!({ "path": it.file.path, "body": it.body, "line": it.last, "side": "RIGHT" });
            if it.first < it.last {
                (comment["start_line"], comment["start_side"]) = (it.first.into(), "RIGHT".into());
            }
            comment
        };
        let mut review = json!({
            "event": "COMMENT",
            "body": "New findings from regreen. Its summary comment lists them all.",
            "comments": comments.iter().map(anchored).collect::<Value>(),
        });
        if let Some(head) = head {
            review["commit_id"] = head.into();
        }
        // One bad anchor rejects the whole review, and the answer does not say which.
        match self.api.write(
            "POST",
            &self.url(&format!("pulls/{number}/reviews")),
            &review,
        ) {
            Err(Refusal::Invalid(_)) => Ok(vec![false; comments.len()]),
            posted => posted.map(|_| vec![true; comments.len()]),
        }
    }

    fn resolve(&self, number: u64, threads: &[&Comment]) -> Reply<usize> {
        let (owner, name) = self.project.split_once('/').unwrap_or_default();
        let (mut after, mut resolved) = (Value::Null, 0);
        loop {
            let data = self.query(
                THREADS,
                json!({ "owner": owner, "name": name, "number": number, "after": after }),
            )?;
            let page = &data["repository"]["pullRequest"]["reviewThreads"];
            for thread in page["nodes"]
                .as_array()
                .into_iter()
                .flatten()
                .filter(|it| it["isResolved"] == false)
            {
                let id = text(&thread["comments"]["nodes"][0]["databaseId"]);
                if threads.iter().any(|it| it.id == id) {
                    self.query(RESOLVE, json!({ "threadId": thread["id"] }))?;
                    resolved += 1;
                }
            }
            if page["pageInfo"]["hasNextPage"] != true || page["pageInfo"]["endCursor"] == after {
                return Ok(resolved);
            }
            after = page["pageInfo"]["endCursor"].clone();
        }
    }

    fn suggestion_tag(&self, _: usize) -> String {
        "suggestion".into()
    }
}
