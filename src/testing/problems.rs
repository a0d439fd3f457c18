//! A check's problems as results, with ids that stay the same when the lines above them move.

use std::collections::HashMap;
use std::path::Path;

use super::ids::number_duplicates;
use super::{Place, ResultKind, TestResult, stack};
use crate::git::path;
use crate::plan::Step;
use crate::report::Problem;
use crate::sandbox::Workspace;
use crate::tools::{Tool, checkers};

/// What a step that failed said of the repository's own files, in the order of their places.
pub(super) fn read(step: &Step, workspace: &Workspace, output: &str) -> Vec<Problem> {
    let output = stack::without_colour(output);
    let printed = match step.tool {
        Some(Tool::Checker(checker)) => (checker.problems)(&output),
        Some(Tool::Framework(_)) | None => checkers::problems_in_any_format(&output),
    };
    let (mut files, root) = (HashMap::new(), format!("{}/", workspace.root().display()));
    let mut problems = Vec::new();
    for problem in printed {
        let file = files
            .entry(problem.file.clone())
            .or_insert_with(|| find(workspace, &step.folder, &problem.file));
        if let Some(file) = file.clone() {
            problems.push(Problem {
                file,
                message: problem.message.replace(&root, ""),
                ..problem
            });
        }
    }
    problems.sort_by(|a, b| (&a.file, a.line).cmp(&(&b.file, b.line)));
    problems
}

/// Tools print paths from their own folder, from the top of their workspace, or whole.
fn find(workspace: &Workspace, folder: &str, printed: &str) -> Option<String> {
    if printed.starts_with('/') {
        return path::normalize(&path::relative_to(workspace.root(), Path::new(printed))?);
    }
    let mut candidates =
        path::ancestors(folder).filter_map(|above| path::normalize(&path::join(above, printed)));
    candidates.find(|file| workspace.read(file).is_some())
}

pub(super) fn to_results(step: &Step, problems: &[Problem]) -> Vec<TestResult> {
    let to_result = |problem: &Problem| {
        let rule = problem
            .rule
            .as_ref()
            .map(|rule| format!("{rule} "))
            .unwrap_or_default();
        let headline = problem.message.lines().next().unwrap_or_default();
        TestResult {
            kind: ResultKind::Problem(step.kind),
            id: format!(
                "{}::{}: {rule}{}",
                step.name(),
                problem.file,
                without_numbers(headline)
            ),
            file: Some(problem.file.clone()),
            line: problem.line,
            message: format!("{rule}{}", problem.message),
            frames: problem
                .line
                .map(|line| Place {
                    file: problem.file.clone(),
                    line,
                })
                .into_iter()
                .collect(),
            ..TestResult::default()
        }
    };
    let mut results: Vec<TestResult> = problems.iter().map(to_result).collect();
    number_duplicates(&mut results);
    results
}

/// "Redefinition of `x` from line 12" and "too long (93 > 88)" stay the same problems when their numbers change.
fn without_numbers(message: &str) -> String {
    let pieces =
        message.split_inclusive(|character: char| !character.is_alphanumeric() && character != '_');
    let without_number = |piece: &str| {
        let rest = piece.trim_start_matches(|character: char| character.is_ascii_digit());
        let is_number = rest.len() < piece.len() && !rest.starts_with(char::is_alphabetic);
        if is_number {
            format!("N{rest}")
        } else {
            piece.to_owned()
        }
    };
    pieces.map(without_number).collect()
}

/// The id that an earlier result would have after these files were renamed.
pub(super) fn id_after_renames(result: &TestResult, renames: &HashMap<&str, &str>) -> String {
    let renamed = result
        .file
        .as_deref()
        .and_then(|file| Some((file, renames.get(file)?)));
    match (result.kind, renamed) {
        (ResultKind::Problem(_), Some((old, new))) => {
            result
                .id
                .replacen(&format!("::{old}: "), &format!("::{new}: "), 1)
        }
        _ => result.id.clone(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_problem_keeps_its_id_when_it_moves_and_a_second_one_gets_its_own() {
        let step = Step {
            command: "lint".into(),
            ..Step::default()
        };
        let problem = |line: usize| Problem {
            file: "a.py".into(),
            line: Some(line),
            rule: Some("F811".into()),
            message: format!("`x2` is defined again, after line {}", line - 1),
        };
        let ids = |problems: &[Problem]| {
            to_results(&step, problems)
                .into_iter()
                .map(|it| it.id)
                .collect::<Vec<_>>()
        };
        let id = "lint::a.py: F811 `x2` is defined again, after line N";
        assert_eq!(ids(&[problem(3)]), [id]);
        assert_eq!(
            ids(&[problem(30), problem(40)]),
            [id.to_owned(), format!("{id}#2")]
        );
        let moved = id_after_renames(
            &to_results(&step, &[problem(3)])[0],
            &HashMap::from([("a.py", "b.py")]),
        );
        assert_eq!(moved, id.replace("a.py", "b.py"));
    }
}
