//! The mock's GitLab routes.

use serde_json::{Value, json};

use super::mock::{Answer, Call, Comment, Label, OWN_LOGIN, PEOPLE, PUSH_TIME, State};

pub fn answer(state: &mut State, call: &Call) -> Answer {
    let note = |(id, it): (usize, &Comment)| {
        let (author, position) = (
            u8::from(it.author == OWN_LOGIN),
            it.place.as_ref().map(|at| json!({ "new_path": at.0 })),
        );
        json!({ "id": id, "body": it.body, "author": { "id": author }, "position": position, "resolved": it.resolved })
    };
    let request = |number: usize| json!({ "iid": number, "web_url": format!("https://forge.test/pull/{number}") });
    let (route, body) = (
        call.path.trim_start_matches("/projects/12/merge_requests"),
        &call.body,
    );
    let id = || {
        route
            .rsplit(['/', 'd'])
            .next()
            .unwrap()
            .parse::<usize>()
            .unwrap()
    };
    let text = body["body"]
        .as_str()
        .or(body["description"].as_str())
        .unwrap_or_default();
    let [base, head] = ["main", "change"].map(|name| state.git(&["rev-parse", name]));
    match (call.method.as_str(), route) {
        _ if text.lines().any(|line| line.starts_with('/')) => {
            (418, json!({ "message": "That ran a quick action" }))
        }
        ("GET", "/user") => (200, json!({ "id": 1 })),
        ("GET", "") => {
            let sources = [json!("change")]
                .into_iter()
                .chain(state.opened.iter().map(|it| it["source_branch"].clone()));
            let wanted = sources
                .zip(7..)
                .filter(|(source, _)| *source == call.query["source_branch"]);
            (200, wanted.map(|(_, number)| request(number)).collect())
        }
        ("POST", "")
            if state
                .opened
                .iter()
                .any(|it| it["source_branch"] == body["source_branch"]) =>
        {
            (
                409,
                json!({ "message": ["Another open merge request already exists for this source branch"] }),
            )
        }
        ("POST", "") => {
            state.opened.push(body.clone());
            (201, request(7 + state.opened.len()))
        }
        ("GET", "/7") => {
            let labels = Vec::from_iter(state.labels.iter().map(|it| &it.name));
            (200, json!({ "author": { "id": 2 }, "labels": labels }))
        }
        ("GET", "/7/resource_label_events") => {
            let account = |name| PEOPLE.iter().position(|it| *it == name).unwrap() + 2;
            let event = |it: &Label| json!({ "action": "add", "label": { "name": it.name }, "user": { "id": account(it.by) }, "created_at": it.time });
            (200, state.labels.iter().map(event).collect())
        }
        ("GET", "/projects/12/members/all/2" | "/projects/12/members/all/3") => {
            (200, json!({ "access_level": 40 }))
        }
        ("GET", "/7/diffs") if call.query["per_page"].parse::<usize>().unwrap() > 30 => {
            (500, Value::Null)
        }
        ("GET", "/7/diffs") => {
            let file = |(name, diff)| json!({ "old_path": name, "new_path": name, "diff": diff });
            (200, state.patches().iter().map(file).collect())
        }
        ("GET", "/7/versions") => (
            200,
            json!([{ "base_commit_sha": base, "start_commit_sha": base, "head_commit_sha": head, "created_at": PUSH_TIME }]),
        ),
        ("GET", "/7/notes") => (200, (1..).zip(&state.comments).map(note).collect()),
        ("POST", "/7/notes") => (201, json!({ "id": state.add(&body["body"], None) })),
        ("PUT", _) if route.starts_with("/7/notes/") => {
            state.comments[id() - 1].body = text.into();
            (200, json!({ "id": id() }))
        }
        ("GET", "/7/discussions") => {
            let thread = |entry: (usize, &Comment)| json!({ "id": format!("d{}", entry.0), "notes": [note(entry)] });
            (200, (1..).zip(&state.comments).map(thread).collect())
        }
        ("POST", "/7/discussions") => {
            let at = &body["position"];
            let (path, line) = (
                at["new_path"].as_str().unwrap(),
                at["new_line"].as_u64().unwrap(),
            );
            // An unchanged line needs both of its numbers, and an added one only the new.
            let is_placed = state
                .anchor(path, line)
                .is_some_and(|(_, old)| at["old_line"].as_u64() == old)
                && [&at["base_sha"], &at["start_sha"], &at["head_sha"]] == [&base, &base, &head]
                && at["old_path"].is_string()
                && at["position_type"] == "text";
            match is_placed {
                true => (
                    201,
                    json!({ "id": state.add(&body["body"], Some((path.into(), line))) }),
                ),
                false => (
                    400,
                    json!({ "message": "line_code must be a valid line code" }),
                ),
            }
        }
        ("PUT", _) if route.starts_with("/7/discussions/") => {
            state.comments[id() - 1].resolved = body["resolved"] == true;
            (200, Value::Null)
        }
        _ => (404, json!({ "message": "404 Not Found" })),
    }
}
