//! Providers, errors and limits, seen through the cheapest job that asks a model: the gate's first stage.

use std::time::{Duration, Instant};

use serde_json::{Value, json};

use crate::harness::{BINARY, Outcome, Project};
use crate::scripted::{KEY, ORGANISATION_KEY, Reply, Role, Scripted, call, failure, text};

const EVERY_FORMAT: [&[&str]; 7] = [
    &["--model", "openai/scripted"],
    &["--model", "openai/scripted", "--api", "responses"],
    &["--model", "azure/scripted"],
    &["--model", "azure/scripted", "--api", "chat"],
    &["--model", "anthropic/scripted"],
    &["--model", "gemini/scripted"],
    &["--model", "ollama/scripted"],
];

fn answer() -> Reply {
    let gap = json!({ "requirement": "Greets", "status": "missing", "file": null, "line": null });
    call(
        "submit_compliance",
        json!({ "requirements": [gap], "extras": [] }),
    )
}

fn read(path: &str) -> Reply {
    call("open_file", json!({ "path": path }))
}

fn setup() -> (Project, Scripted) {
    let mut project = Project::new();
    let model = Scripted::for_project(&mut project);
    project
        .write("notes.txt", "first\nmarmalade\n")
        .commit()
        .branch()
        .write("hello.txt", "hello\n");
    project.write("../spec.md", "Greet.");
    model.always(Role::Spec, answer());
    (project, model)
}

/// Exit 1 means that the model's answer got through.
fn ask(project: &Project, flags: &[&str]) -> Outcome {
    project.regreen(&[&["gate", "--spec", "../spec.md", "--format", "json"], flags].concat())
}

/// Parallel calls, an invented tool, broken arguments, a cut-off reply, prose and an empty reply.
fn bumpy_conversation(model: &Scripted) {
    let calls = [
        ("open_file", r#"{"path": "notes.txt"}"#),
        ("shell", "{}"),
        ("grep", "{pattern:"),
    ];
    let calls = Reply::Calls(
        calls
            .map(|(tool, arguments)| (tool.into(), arguments.into()))
            .into(),
    );
    model.script(
        Role::Spec,
        [
            calls,
            Reply::CutOff("glob".into()),
            text("Hmm."),
            read("hello.txt"),
            text(""),
        ],
    );
}

#[test]
fn every_provider_gets_a_conversation_that_it_would_accept() {
    for (flags, stream) in EVERY_FORMAT
        .into_iter()
        .flat_map(|it| [(it, true), (it, false)])
    {
        let (mut project, model) = setup();
        bumpy_conversation(&model);
        if !stream {
            project.set_env("REGREEN_STREAM", "false");
        }
        let done = ask(&project, flags);
        assert!(model.requests().iter().all(|it| it.is_streamed() == stream));
        let usage = &done.json()["usage"];
        assert_eq!(
            (done.code, &usage["input_tokens"], &usage["output_tokens"]),
            (1, &json!(600), &json!(60)),
            "{done:?}"
        );
        assert_eq!(usage["total_cost"], Value::Null);
        let seen = model.seen(Role::Spec);
        assert!(
            ["2|marmalade", "no such tool", "cut off", "Text is not read"]
                .iter()
                .all(|said| seen.contains(said)),
            "{seen}"
        );
        assert!(
            model
                .requests()
                .iter()
                .all(|asked| !asked.body.to_string().contains("temperature"))
        );
    }
}

#[test]
#[ignore = "slow: scripts/test --slow"]
fn slow_request_bodies_fit_the_official_sdks_types() {
    let (project, model) = setup();
    for flags in EVERY_FORMAT {
        bumpy_conversation(&model);
        ask(&project, flags);
        ask(
            &project,
            &[
                flags,
                &[
                    "--temperature",
                    "0.5",
                    "--effort",
                    "low",
                    "--max-cost",
                    "0.02",
                ],
            ]
            .concat(),
        );
    }
    let python = std::env::var("REGREEN_TEST_SDK_PYTHON").expect("run scripts/test --slow");
    let misfits = |requests: &[Value]| {
        let script = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/tools/check_requests.py");
        let done = project.run(&python, &["-B", script], &json!(requests).to_string());
        assert_eq!(done.code, 0, "{}", done.stderr);
        done.stdout
    };
    let mut requests: Vec<_> = model
        .requests()
        .iter()
        .map(|asked| json!({ "path": asked.path, "body": asked.body }))
        .collect();
    assert_eq!((requests.len(), misfits(&requests).as_str()), (7 * 7, ""));
    requests
        .iter_mut()
        .for_each(|request| request["body"]["invented"] = true.into());
    assert_eq!(misfits(&requests).lines().count(), requests.len());
}

#[test]
fn a_stream_that_breaks_off_is_asked_for_again_and_none_of_it_is_run() {
    std::thread::scope(|scope| {
        for flags in EVERY_FORMAT {
            scope.spawn(move || {
                let (project, model) = setup();
                let broken = |says_so| Reply::BrokenOff {
                    reply: read("notes.txt").into(),
                    says_so,
                };
                model.script(Role::Spec, [broken(true), broken(false)]);
                let done = ask(&project, flags);
                assert_eq!(
                    (done.code, model.requests().len()),
                    (1, 3),
                    "{flags:?}: {done:?}"
                );
                assert!(!model.seen(Role::Spec).contains("marmalade"));
            });
        }
    });
}

#[test]
fn what_a_server_refuses_and_a_request_can_do_without_is_left_out() {
    let (project, model) = setup();
    let complaints = [
        "You must be verified to stream this model.",
        "Encrypted content is not supported with this model.",
    ];
    model.script(Role::Spec, complaints.map(|words| failure(400, words)));
    assert_eq!(ask(&project, &["--api", "responses"]).code, 1);
    let last = model.requests().pop().unwrap();
    assert!(!last.is_streamed() && last.body.get("include").is_none());
    model.always(Role::Spec, failure(400, complaints[0]));
    assert_eq!((ask(&project, &[]).code, model.requests().len()), (2, 5));
}

#[test]
fn gemini_s_reply_in_parts_is_one_turn_and_each_part_is_paid_for() {
    let (project, model) = setup();
    model.script(
        Role::Spec,
        [Reply::Unfinished("Let me see.".into()), read("notes.txt")],
    );
    let done = ask(&project, &["--model", "gemini/scripted"]);
    assert_eq!(
        (done.code, &done.json()["usage"]["total_tokens"]),
        (1, &json!(330))
    );
    let asked = model.requests();
    let resumes = asked
        .iter()
        .map(|it| it.body["continuationToken"].is_string());
    assert_eq!(resumes.collect::<Vec<_>>(), [false, true, false]);
    assert_eq!(
        asked[2].body["contents"][1]["parts"]
            .as_array()
            .unwrap()
            .len(),
        2
    );
}

#[test]
fn a_key_for_several_workspaces_needs_one_named_and_ollama_s_thinking_can_be_turned_off() {
    let (mut project, model) = setup();
    let anthropic = ["--model", "anthropic/scripted"];
    let done = ask(
        project.set_env("ANTHROPIC_API_KEY", ORGANISATION_KEY),
        &anthropic,
    );
    assert!(
        done.code == 2 && done.stderr.contains("Set ANTHROPIC_WORKSPACE_ID"),
        "{done:?}"
    );
    assert_eq!(
        ask(
            project.set_env("ANTHROPIC_WORKSPACE_ID", "wrkspc_1"),
            &anthropic
        )
        .code,
        1
    );
    ask(
        &project,
        &["--model", "ollama/scripted", "--effort", "none"],
    );
    assert_eq!(model.requests().pop().unwrap().body["think"], false);
}

#[test]
fn a_refusal_is_no_verdict_in_any_format() {
    for flags in &EVERY_FORMAT[..6] {
        let (project, model) = setup();
        model.script(Role::Spec, [Reply::Refusal]);
        let done = ask(&project, flags);
        assert!(
            done.code == 3 && done.stdout.contains("refused to answer"),
            "{done:?}"
        );
    }
}

#[test]
fn a_known_price_gives_a_cost_with_cached_tokens_cheaper_and_can_be_overridden() {
    let (project, _model) = setup();
    let cost = |name| {
        ask(&project, &["--model", name]).json()["usage"]["total_cost"]
            .as_f64()
            .unwrap()
            * 1e6
    };
    assert_eq!(
        cost("anthropic/claude-sonnet-5-6").round(),
        60.0 * 2.0 + 40.0 * 0.1 + 10.0 * 10.0
    );
    project.write(
        "../config/regreen/config.toml",
        "[prices]\n\"openai/scripted\" = { input = 1, output = 3 }",
    );
    assert_eq!(cost("openai/scripted").round(), 130.0);
}

#[test]
fn the_model_is_named_and_its_key_never_is() {
    let (project, model) = setup();
    let body = json!({ "error": { "message": format!("Incorrect API key: {KEY}") } }).to_string();
    model.script(
        Role::Spec,
        [Reply::Http {
            status: 401,
            body,
            headers: Vec::new(),
        }],
    );
    let done = ask(&project, &[]);
    assert!(
        done.stderr.contains("Using openai/scripted at 127.0.0.1")
            && done.stderr.contains("Check OPENAI_API_KEY"),
        "{done:?}"
    );
    assert_eq!((done.code, model.requests().len()), (2, 1));
    assert_eq!(
        project.run("grep", &["-r", KEY, ".git/regreen"], "").code,
        1
    );
    assert!(!format!("{done:?}").contains(KEY));
}

#[test]
fn passing_trouble_is_retried_a_bounded_number_of_times_and_lasting_trouble_is_not() {
    let cases = [
        (429, "rate_limit_exceeded", 5),
        (529, "overloaded", 5),
        (429, "insufficient_quota", 1),
        (400, "bad", 1),
    ];
    for (status, code, requests) in cases {
        let (project, model) = setup();
        model.always(Role::Spec, failure(status, code));
        let done = ask(&project, &[]);
        assert_eq!(
            (done.code, model.requests().len()),
            (2, requests),
            "{done:?}"
        );
        assert!(done.json()["errors"].to_string().contains(code));
    }
}

#[test]
fn retry_after_is_obeyed() {
    let (project, model) = setup();
    model.script(
        Role::Spec,
        [Reply::Http {
            status: 429,
            body: "slow down".into(),
            headers: vec![("retry-after", "1")],
        }],
    );
    let started = Instant::now();
    assert_eq!(ask(&project, &[]).code, 1);
    assert!(started.elapsed() >= Duration::from_secs(1));
}

#[test]
fn a_page_that_is_no_reply_is_an_error() {
    let (project, model) = setup();
    model.script(
        Role::Spec,
        [Reply::Http {
            status: 200,
            body: "<html>Sign in</html>".into(),
            headers: Vec::new(),
        }],
    );
    let done = ask(&project, &[]);
    assert!(
        done.code == 2 && done.stderr.contains("not a model's reply"),
        "{done:?}"
    );
}

#[test]
fn another_provider_takes_over_in_mid_conversation_and_that_is_reported() {
    let (project, model) = setup();
    model.script(
        Role::Spec,
        [read("notes.txt"), failure(429, "insufficient_quota")],
    );
    let done = ask(
        &project,
        &[
            "--model",
            "anthropic/scripted",
            "--fallback-model",
            "gemini/spare",
        ],
    );
    let last = model.requests().pop().unwrap();
    assert!(
        done.code == 1 && done.stderr.contains("falling back to gemini/spare"),
        "{done:?}"
    );
    assert!(last.path.contains("/spare:") && last.body.to_string().contains("marmalade"));
}

#[test]
fn an_overflowing_conversation_goes_on_from_a_summary() {
    let (project, model) = setup();
    model.script(
        Role::Spec,
        [read("notes.txt"), failure(400, "context_length_exceeded")],
    );
    assert_eq!(ask(&project, &["--model", "anthropic/scripted"]).code, 1);
    assert_eq!(
        model.requests()[2].body["messages"]
            .as_array()
            .unwrap()
            .len(),
        1
    );
}

#[test]
fn ollama_is_never_sent_more_than_its_context() {
    let (mut project, model) = setup();
    let done = ask(
        project.set_env("REGREEN_CONTEXT_SIZE", "300"),
        &["--model", "ollama/scripted"],
    );
    assert!(
        done.code == 3 && done.stdout.contains("too large") && model.requests().is_empty(),
        "{done:?}"
    );
}

#[test]
fn each_limit_stops_the_next_request_and_is_named() {
    let cases = [
        ("REGREEN_MAX_COST", "0.0001", "--max-cost", 0),
        ("REGREEN_MAX_TOKENS", "50", "max_tokens", 0),
        ("REGREEN_MAX_STEPS", "2", "max_steps", 2),
        ("REGREEN_MAX_TIME", "2s", "max_time", 3),
    ];
    for (name, value, said, requests) in cases {
        let (mut project, model) = setup();
        model.script(
            Role::Spec,
            [read("notes.txt"), read("hello.txt"), Reply::Silence],
        );
        let done = ask(project.set_env(name, value), &[]);
        assert!(done.code == 3 && done.stdout.contains(said), "{done:?}");
        assert_eq!(model.requests().len(), requests, "{name}");
    }
}

#[test]
fn a_rut_is_pointed_out_and_a_second_ends_the_conversation() {
    let (project, model) = setup();
    model.always(Role::Spec, read("notes.txt"));
    assert_eq!((ask(&project, &[]).code, model.requests().len()), (3, 6));
    assert!(
        model.requests()[3]
            .body
            .to_string()
            .contains("repeating yourself")
    );
}

#[test]
fn an_interrupt_does_not_wait_for_the_model_and_the_transcript_is_there() {
    let (project, model) = setup();
    model.script(Role::Spec, [read("notes.txt"), Reply::Silence]);
    let mut child = project
        .command(BINARY, &["gate", "--spec", "../spec.md", "-q"])
        .stderr(std::process::Stdio::null())
        .spawn()
        .unwrap();
    while model.requests().len() < 2 {
        assert!(child.try_wait().unwrap().is_none());
        std::thread::sleep(Duration::from_millis(10));
    }
    assert_eq!(
        project
            .run(
                "grep",
                &["-rq", "marmalade", ".git/regreen/transcripts"],
                ""
            )
            .code,
        0
    );
    project.run("sh", &["-c", &format!("kill -INT {}", child.id())], "");
    assert_eq!(
        (child.wait().unwrap().code(), model.requests().len()),
        (Some(130), 2)
    );
}

#[test]
fn a_file_s_history_shows_no_part_of_a_private_key() {
    let (project, model) = setup();
    let body = "q7Zk8QwRt5YuPa3SdFgH1jK9LmN2bV4cX6zE0rT8yU5iO3pA7sD1fG9hJ2kL4mW6";
    let key = ["BEGIN", "END"].map(|edge| format!("-----{edge} PRIVATE KEY-----\n"));
    let key = key.join(&format!("{body}\n").repeat(6));
    for port in [80, 443] {
        project
            .write("conf.txt", format!("{key}port {port}\n"))
            .commit();
    }
    model.script(Role::Spec, [call("git_log", json!({ "path": "conf.txt" }))]);
    assert_eq!(ask(&project, &[]).code, 1);
    let seen = model.seen(Role::Spec);
    assert!(seen.contains("-port 80") && !seen.contains(body), "{seen}");
}

#[test]
fn the_reading_tools_see_the_repository_and_nothing_secret() {
    let (project, model) = setup();
    project
        .write(".gitignore", "private/\n")
        .write("private/a.txt", "quince ignored\n")
        .write(".env", "A=quince\n");
    project
        .write("../outside.txt", "quince outside\n")
        .write("conf.txt", format!("key {KEY}\n"))
        .write("notes.txt", "second\nmarmalade\n");
    project.run("sh", &["-c", "ln -s .env link.txt; ln -s .. up"], "");
    let paths = [
        ".env",
        "private/a.txt",
        "../outside.txt",
        "link.txt",
        "up/outside.txt",
        ".git/config",
        ".",
    ];
    let tried = ["open_file", "git_log"]
        .into_iter()
        .flat_map(|tool| paths.map(|path| (tool, json!({ "path": path }))));
    let searches = [
        ("grep", json!({ "pattern": "quinc[e]|marma|^key" })),
        ("glob", json!({ "pattern": "*.txt" })),
        ("git_log", json!({ "path": ".\\notes.txt" })),
    ];
    project.commit();
    model.script(
        Role::Spec,
        [Reply::Calls(
            tried
                .chain(searches)
                .map(|(tool, with)| (tool.into(), with.to_string()))
                .collect(),
        )],
    );
    assert_eq!(ask(&project, &[]).code, 1);
    let seen = model.seen(Role::Spec);
    assert!(
        !seen.contains("quince") && !seen.contains(KEY) && !seen.contains("[core]"),
        "{seen}"
    );
    assert!(
        ["notes.txt:2: marmalade", "\nhello.txt\n", "-first\n+second"]
            .iter()
            .all(|said| seen.contains(said)),
        "{seen}"
    );
}
