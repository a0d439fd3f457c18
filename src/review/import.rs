//! Takes a linter's results from its SARIF log, keeping those on lines that the change wrote.

use std::collections::BTreeSet;
use std::path::Path;

use percent_encoding::percent_decode_str;
use serde_json::Value;

use super::scope::{Depth, Scoped, is_rewritten};
use crate::error::{Error, IoContext, Result};
use crate::git::{Repo, path};
use crate::report::{Finding, Severity};
use crate::secrets::Masker;
use crate::text::{self, clip};

const MAX_BYTES: u64 = 128 << 20;
const MAX_QUOTED: usize = 300;

pub(super) struct Imported {
    pub findings: Vec<Finding>,
    /// One for each linter that did not finish. Its silence says nothing about the change.
    pub errors: Vec<String>,
    /// The paths of results that name no file here.
    pub unknown_files: BTreeSet<String>,
}

pub(super) fn read(
    repo: &Repo,
    project: &str,
    masker: &Masker,
    log: &Path,
    files: &[Scoped<'_>],
) -> Result<Imported> {
    let refuse = |why: String| {
        Error::input(
            format!("{} {why}", log.display()),
            "Give --import a linter's SARIF 2.1 log.",
        )
    };
    let reading = || format!("read {}", log.display());
    let mut bytes = Vec::new();
    let file = std::fs::File::open(log).when(reading)?;
    std::io::Read::read_to_end(&mut std::io::Read::take(file, MAX_BYTES + 1), &mut bytes)
        .when(reading)?;
    if bytes.len() as u64 > MAX_BYTES {
        return Err(refuse("is over the limit of 128 MiB".into()));
    }
    let text = text::decode(&bytes).ok_or_else(|| refuse("is not text".into()))?;
    let document: Value =
        serde_json::from_str(&text).map_err(|error| refuse(format!("is not JSON ({error})")))?;
    let runs = document["runs"]
        .as_array()
        .ok_or_else(|| refuse("has no `runs`".into()))?;
    let results = runs.iter().flat_map(|run| {
        list(&run["results"])
            .iter()
            .map(move |result| (run, result))
    });
    let (mut findings, mut unknown_files) = (Vec::new(), BTreeSet::new());
    for (run, result) in results {
        let Some(name) = path_of(
            run,
            &result["locations"][0]["physicalLocation"]["artifactLocation"],
        ) else {
            continue;
        };
        let changed = |name: &str| {
            files
                .binary_search_by(|it| it.file.path.as_str().cmp(name))
                .ok()
        };
        let is_known = |file: &String| changed(file).is_some() || repo.absolute(file).is_file();
        match readings(repo, project, &name).into_iter().find(is_known) {
            Some(file) => {
                findings.extend(changed(&file).and_then(|at| finding(run, result, &files[at])))
            }
            None => drop(unknown_files.insert(clip(&name, MAX_QUOTED).into_owned())),
        }
    }
    let failures = runs.iter().filter_map(|run| failure(log, run));
    let errors = failures
        .map(|error| masker.mask(&error.to_string()).into_owned())
        .collect();
    Ok(Imported {
        findings,
        errors,
        unknown_files,
    })
}

fn failure(log: &Path, run: &Value) -> Option<Error> {
    let invocations = list(&run["invocations"]);
    let mut notifications = invocations.iter().flat_map(|invocation| {
        [
            "toolExecutionNotifications",
            "toolConfigurationNotifications",
        ]
        .map(|key| list(&invocation[key]))
    });
    let error = notifications.find_map(|all| {
        all.iter()
            .find(|notification| notification["level"] == "error")
    });
    if error.is_none()
        && !invocations
            .iter()
            .any(|invocation| invocation["executionSuccessful"] == false)
    {
        return None;
    }
    let linter = run["tool"]["driver"]["name"]
        .as_str()
        .unwrap_or("the linter");
    let mut cause = format!(
        "{} says that {} did not finish",
        log.display(),
        clip(linter, MAX_QUOTED)
    );
    if let Some(error) = error {
        let file = &error["locations"][0]["physicalLocation"]["artifactLocation"]["uri"];
        for detail in [file, &error["message"]["text"]]
            .into_iter()
            .filter_map(Value::as_str)
        {
            cause = format!("{cause}: {}", clip(detail, MAX_QUOTED));
        }
    }
    Some(Error::input(
        cause,
        "Mend what stopped it, and import its new log.",
    ))
}

fn list(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

fn finding(run: &Value, result: &Value, scoped: &Scoped<'_>) -> Option<Finding> {
    let suppressed = list(&result["suppressions"])
        .iter()
        .any(|it| it["status"] != "rejected");
    if suppressed
        || result["kind"] == "pass"
        || result["kind"] == "notApplicable"
        || result["baselineState"] == "absent"
    {
        return None;
    }
    let place = &result["locations"][0]["physicalLocation"];
    let file = (scoped.depth >= Depth::Checks).then_some(scoped.file)?;
    let number = |key: &str| {
        place["region"][key]
            .as_u64()
            .map(|it| it as usize)
            .filter(|it| *it > 0)
    };
    let length = file.new_text()?.content.lines().count();
    let line = number("startLine");
    let end_line = line.map(|line| number("endLine").unwrap_or(line).min(length).max(line));
    let is_new = match line.zip(end_line) {
        Some((first, last)) => {
            first <= length
                && (is_rewritten(file) || (first..=last).any(|line| file.adds_line(line)))
        }
        None => file.old.is_none(),
    };
    if !is_new {
        return None;
    }
    let driver = &run["tool"]["driver"];
    let (rules, id) = (
        list(&driver["rules"]),
        result["ruleId"].as_str().or(result["rule"]["id"].as_str()),
    );
    let by_index = result["ruleIndex"]
        .as_u64()
        .and_then(|index| rules.get(index as usize));
    let rule = by_index
        .or_else(|| rules.iter().find(|rule| rule["id"].as_str() == id))
        .unwrap_or(&Value::Null);
    let score = &rule["properties"]["security-severity"];
    let severity = match result["level"]
        .as_str()
        .or(rule["defaultConfiguration"]["level"].as_str())
    {
        _ if score
            .as_f64()
            .or_else(|| score.as_str()?.parse().ok())
            .is_some_and(|it| it >= 9.0) =>
        {
            Severity::Critical
        }
        Some("error") => Severity::Major,
        Some("note" | "none") => Severity::Suggestion,
        _ => Severity::Minor,
    };
    let name = format!(
        "{}/{}",
        driver["name"].as_str().unwrap_or("linter"),
        id.or(rule["id"].as_str()).unwrap_or("result")
    );
    let said = &result["message"];
    let template = said["text"]
        .as_str()
        .or_else(|| rule["messageStrings"][said["id"].as_str()?]["text"].as_str());
    let arguments = list(&said["arguments"])
        .iter()
        .filter_map(Value::as_str)
        .enumerate();
    let text = arguments.fold(template.unwrap_or_default().to_owned(), |text, (at, it)| {
        text.replace(&format!("{{{at}}}"), it)
    });
    let message = if text.chars().count() < 10 {
        format!("{name} reports: {text}")
    } else {
        text
    };
    let advice = result["fixes"][0]["description"]["text"]
        .as_str()
        .or(rule["helpUri"].as_str());
    Some(Finding {
        end_line,
        suggestion: advice.unwrap_or_default().into(),
        ..Finding::new(&name, severity, &file.path, line, message)
    })
}

/// With forward slashes, and without a scheme.
fn path_of(run: &Value, location: &Value) -> Option<String> {
    let indexed =
        || run["artifacts"][location["index"].as_u64()? as usize]["location"]["uri"].as_str();
    let uri = location["uri"].as_str().or_else(indexed)?;
    let base = location["uriBaseId"]
        .as_str()
        .and_then(|id| run["originalUriBaseIds"][id]["uri"].as_str());
    let uri = base.filter(|_| !uri.contains(":/")).map_or_else(
        || uri.to_owned(),
        |base| format!("{}/{uri}", base.trim_end_matches('/')),
    );
    let bare = uri
        .strip_prefix("file://")
        .or(uri.strip_prefix("file:"))
        .unwrap_or(&uri);
    let bytes: Vec<u8> = percent_decode_str(bare).collect();
    Some(path::from_bytes(&bytes).replace('\\', "/"))
}

/// The repository paths that a name may mean: from the project's folder, from the root, or in another checkout.
fn readings(repo: &Repo, project: &str, name: &str) -> Vec<String> {
    let has_drive = name.get(1..3) == Some(":/");
    if !name.starts_with('/') && !has_drive {
        return [&path::join(project, name), name]
            .into_iter()
            .filter_map(path::normalize)
            .collect();
    }
    match path::relative_to(&repo.root, &path::to_os(name)) {
        Some(inside) => vec![inside],
        None => name
            .match_indices('/')
            .filter_map(|(at, _)| path::normalize(&name[at + 1..]))
            .collect(),
    }
}
