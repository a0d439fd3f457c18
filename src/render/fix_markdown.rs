//! A repair as Markdown, for a pull request or a job summary.

use super::fix::{DIFFERENCES, labelled_results, shows_suspects, title};
use super::markdown::{bullets, errors, test_runs};
use super::markup::{block, code, details, prose};
use crate::report::FixReport;

pub(crate) fn fix(report: &FixReport) -> String {
    let section = |title: &str, body: String| {
        if body.trim().is_empty() {
            body
        } else {
            format!("### {title}\n\n{}", body.trim())
        }
    };
    let failing = report
        .before
        .iter()
        .flat_map(|before| &before.failing_tests)
        .map(|test| {
            let set_aside = [
                (&report.flaky_tests, " (flaky)"),
                (&report.old_failures, " (already failing on the base)"),
                (&report.known_failures, " (known to fail)"),
            ];
            let note = set_aside
                .iter()
                .find(|(ids, _)| ids.contains(&test.id))
                .map_or("", |(_, note)| note);
            format!(
                "{}{note}: {}",
                code(&test.id),
                code(test.message.lines().next().unwrap_or("failed"))
            )
        });
    let failing = failing.chain(report.before.iter().flat_map(super::markdown::problems));
    let culprits = report.culprits.iter().map(|culprit| {
        format!(
            "{}\n\n{}\n\n",
            code(&format!("{}:{}", culprit.file, culprit.line_start)),
            block("diff", &culprit.diff)
        )
    });
    let suspects = report
        .suspects
        .iter()
        .take(5)
        .filter(|_| shows_suspects(report));
    let suspects = suspects.map(|one| {
        format!(
            "{} {}",
            code(&format!("{}:{}", one.file, one.line)),
            code(&one.code)
        )
    });
    let doubts = report.doubts.iter().map(|doubt| format!("But {doubt}."));
    let alternatives =
        report.alternatives.iter().zip(1..).map(|(patch, number)| {
            details(&format!("Alternative {number}"), &block("diff", patch))
        });
    let differences = report.differences.iter().map(|difference| {
        let results = labelled_results(difference).into_iter();
        let results: Vec<_> = results
            .map(|(label, result)| format!("{label} {}", code(result)))
            .collect();
        format!("{}: {}", code(&difference.input), results.join(", "))
    });
    let parts = [
        format!("## regreen fix: {}", title(report.status).to_lowercase()),
        prose(&report.summary),
        report
            .pull_request
            .as_ref()
            .map(|address| format!("Proposed in {}", code(address)))
            .unwrap_or_default(),
        report
            .commit
            .as_ref()
            .map(|commit| format!("Committed as {}", code(commit)))
            .unwrap_or_default(),
        errors(&report.errors),
        section("Failing tests", bullets(failing)),
        section("Broken by", culprits.collect()),
        section("Cause", bullets(report.causes.iter().map(|it| prose(it)))),
        section("Suspect lines", bullets(suspects)),
        section(
            "Patch",
            report
                .patch
                .as_ref()
                .map(|patch| block("diff", patch))
                .unwrap_or_default(),
        ),
        alternatives.collect::<Vec<_>>().join("\n\n"),
        section(DIFFERENCES, bullets(differences)),
        section(
            "Evidence",
            bullets(
                report
                    .evidence
                    .iter()
                    .cloned()
                    .chain(doubts)
                    .map(|fact| prose(&fact)),
            ),
        ),
        section(
            "Next",
            prose(report.next_step.as_deref().unwrap_or_default()),
        ),
        test_runs(report.before.as_ref(), report.after.as_ref()),
    ];
    parts
        .iter()
        .map(|part| part.trim())
        .filter(|part| !part.is_empty())
        .collect::<Vec<_>>()
        .join("\n\n")
        + "\n"
}
