//! The mock's GitHub routes.

use serde_json::{Value, json};

use super::mock::{Answer, Call, Comment, Label, PAGE, PEOPLE, PUSH_TIME, State};

pub fn answer(state: &mut State, call: &Call) -> Answer {
    let shown = |(id, it): (usize, &Comment)| {
        let mut comment = json!({ "id": id, "body": it.body, "user": { "login": it.author } });
        it.place
            .iter()
            .for_each(|(path, _)| comment["path"] = path.as_str().into());
        comment
    };
    let request = |number: usize| json!({ "number": number, "html_url": format!("https://forge.test/pull/{number}") });
    let (route, body) = (
        call.path.trim_start_matches("/repos/town/library/"),
        &call.body,
    );
    match (call.method.as_str(), route) {
        ("GET", "/user") => (
            403,
            json!({ "message": "Resource not accessible by integration" }),
        ),
        ("GET", "pulls") => {
            let heads = [json!("change")]
                .into_iter()
                .chain(state.opened.iter().map(|it| it["head"].clone()));
            let wanted = heads.zip(7..).filter(|(head, _)| {
                let owner = if state.is_from_a_fork {
                    "visitor"
                } else {
                    "town"
                };
                call.query["head"] == format!("{owner}:{}", head.as_str().unwrap())
            });
            (200, wanted.map(|(_, number)| request(number)).collect())
        }
        ("POST", "pulls") => {
            let is_pushed = !state
                .git(&["branch", "--list", body["head"].as_str().unwrap()])
                .is_empty();
            if !is_pushed || state.opened.iter().any(|it| it["head"] == body["head"]) {
                return (422, json!({ "message": "Validation Failed" }));
            }
            state.opened.push(body.clone());
            (201, request(7 + state.opened.len()))
        }
        ("GET", "pulls/7") => {
            let labels: Value = state
                .labels
                .iter()
                .map(|it| json!({ "name": it.name }))
                .collect();
            let head = json!({ "ref": "change", "sha": state.git(&["rev-parse", "change"]), "repo": { "id": 12 } });
            (
                200,
                json!({ "user": { "login": PEOPLE[0] }, "labels": labels, "head": head }),
            )
        }
        ("GET", "issues/7/events") => {
            let event = |it: &Label| json!({ "event": "labeled", "label": { "name": it.name }, "actor": { "login": it.by }, "created_at": it.time });
            (200, state.labels.iter().map(event).collect())
        }
        ("GET", "actions/runs") => {
            // The last commit was pushed once before, and then replaced for a while.
            let runs = [
                ("change", "2026-03-09T00:00:00Z"),
                ("change", PUSH_TIME),
                ("main", "2026-02-02T00:00:00Z"),
                ("change", "2026-02-01T00:00:00Z"),
            ];
            let run = |(commit, time)| json!({ "head_sha": state.git(&["rev-parse", commit]), "head_repository": { "id": 12 }, "created_at": time });
            (200, json!({ "workflow_runs": runs.map(run) }))
        }
        ("GET", _) if route.starts_with("collaborators/") => {
            let may_merge = PEOPLE[..2].contains(&route.split('/').nth(1).unwrap());
            (
                200,
                json!({ "permission": if may_merge { "write" } else { "read" } }),
            )
        }
        ("GET", "pulls/7/files") => (
            200,
            state
                .patches()
                .iter()
                .map(|(name, patch)| json!({ "filename": name, "patch": patch }))
                .collect(),
        ),
        ("GET", "pulls/7/comments") => (200, state.numbered(true).map(shown).collect()),
        ("GET", "issues/7/comments") => (200, state.numbered(false).map(shown).collect()),
        ("POST", "issues/7/comments") => (201, json!({ "id": state.add(&body["body"], None) })),
        ("PATCH", _) if route.starts_with("issues/comments/") => {
            let id: usize = route.rsplit('/').next().unwrap().parse().unwrap();
            state.comments[id - 1].body = body["body"].as_str().unwrap().into();
            (200, json!({ "id": id }))
        }
        ("POST", "pulls/7/reviews") => review(state, body),
        ("POST", "/api/graphql") => (200, json!({ "data": graphql(state, &body["variables"]) })),
        _ => (404, json!({ "message": "Not Found" })),
    }
}

/// One anchor outside the hunks rejects the whole review.
fn review(state: &mut State, review: &Value) -> Answer {
    let comments = review["comments"].as_array().unwrap();
    let is_anchored = |it: &Value| {
        let hunk = |line: &Value| Some(state.anchor(it["path"].as_str()?, line.as_u64()?)?.0);
        let is_range = it["start_line"].as_u64() < it["line"].as_u64()
            && hunk(&it["start_line"]) == hunk(&it["line"]);
        hunk(&it["line"]).is_some()
            && it["side"] == "RIGHT"
            && (it["start_line"].is_null() || is_range && it["start_side"] == "RIGHT")
            && it["body"].as_str().unwrap().chars().count() <= 65_536
    };
    let is_current = review["commit_id"] == state.git(&["rev-parse", "change"]);
    if review["event"] != "COMMENT"
        || !review["body"].is_string()
        || !is_current
        || !comments.iter().all(is_anchored)
    {
        return (
            422,
            json!({ "message": "Unprocessable Entity", "errors": ["Line could not be resolved"] }),
        );
    }
    for it in comments {
        state.add(
            &it["body"],
            Some((
                it["path"].as_str().unwrap().into(),
                it["line"].as_u64().unwrap(),
            )),
        );
    }
    (200, json!({ "id": 1 }))
}

fn graphql(state: &mut State, variables: &Value) -> Value {
    if let Some(thread) = variables["threadId"].as_str() {
        state.comments[thread
            .trim_start_matches("thread-")
            .parse::<usize>()
            .unwrap()
            - 1]
        .resolved = true;
        return json!({ "resolveReviewThread": { "thread": { "id": thread } } });
    }
    let start: usize = variables["after"]
        .as_str()
        .map_or(0, |cursor| cursor.parse().unwrap());
    let node = |(id, it): (usize, &Comment)| json!({ "id": format!("thread-{id}"), "isResolved": it.resolved, "comments": { "nodes": [{ "databaseId": id }] } });
    let threads = json!({
        "nodes": state.numbered(true).skip(start).take(PAGE).map(node).collect::<Value>(),
        "pageInfo": { "hasNextPage": state.numbered(true).count() > start + PAGE, "endCursor": (start + PAGE).to_string() },
    });
    json!({ "repository": { "pullRequest": { "reviewThreads": threads } } })
}
