//! Runs built tests through cargo-nextest, with the project's own nextest settings, and reads its JUnit report.

use std::fs;

use super::layout::Layout;
use super::{Cargo, libtest};
use crate::error::{IoContext, Result};
use crate::lang::matches_any;
use crate::sandbox::{Limit, Workspace};
use crate::testing::shell::quote;
use crate::testing::{Outcome, Request, Suite};
use crate::tools::compiled::Build;
use crate::tools::junit::xml as junit;

const SWITCHES: &[&str] = &[
    "--workspace",
    "--all",
    "--all-features",
    "--no-default-features",
    "--release",
    "-r",
    "--locked",
    "--frozen",
    "--lib",
    "--bins",
    "--tests",
    "--examples",
    "--benches",
    "--all-targets",
];
const WITH_VALUE: &[&str] = &[
    "-p",
    "--package",
    "--exclude",
    "-F",
    "--features",
    "--target",
    "--bin",
    "--test",
    "--example",
    "--bench",
    "--manifest-path",
];

/// Those of nextest's arguments that `cargo test` takes too.
pub(super) fn build_flags(words: &[String]) -> Vec<String> {
    let is_shared = |(index, word): &(usize, &String)| {
        let name = word.split('=').next().unwrap_or(word);
        matches_any(SWITCHES, name)
            || matches_any(WITH_VALUE, name)
            || index
                .checked_sub(1)
                .is_some_and(|last| matches_any(WITH_VALUE, &words[last]))
    };
    words
        .iter()
        .enumerate()
        .filter(is_shared)
        .map(|(_, word)| word.clone())
        .collect()
}

impl Cargo {
    pub(super) fn run_nextest(
        &self,
        workspace: &mut Workspace,
        layout: &Layout,
        words: &[String],
        build: &Build,
        request: &Request,
    ) -> Result<Suite> {
        // nextest stops a hung test itself, a little before the whole run would be stopped.
        let patience = request.patience.unwrap_or(workspace.timeout().mul_f64(0.8));
        let config = workspace.exchange().join("nextest.toml");
        let settings = format!(
            "[profile.default]\nslow-timeout = {{ period = \"{}ms\", terminate-after = 1, grace-period = \"0s\" }}\n\
             [profile.default.junit]\npath = \"regreen.xml\"\nstore-success-output = true\n",
            patience.as_millis()
        );
        let _ = fs::remove_file(&config);
        fs::write(&config, settings).when(|| "write nextest's settings")?;

        let filter = |id: &String| {
            let (program, test) = id.split_once("::")?;
            Some(format!(
                "(binary_id(={}) & test(={test}))",
                layout.targets.get(program)?.binary_id
            ))
        };
        let filters = request
            .tests
            .as_ref()
            .and_then(|ids| ids.iter().map(filter).collect::<Option<Vec<_>>>());
        let filters = filters
            .map(|filters| filters.join(" | "))
            .filter(|filter| (1..100_000).contains(&filter.len()));
        let words: Vec<&str> = words
            .iter()
            .map(String::as_str)
            .filter(|word| *word != "--no-fail-fast")
            .collect();
        let line = format!(
            "{} nextest run --no-fail-fast --tool-config-file {} {} {}",
            self.program,
            quote(format!("regreen:{}", config.display())),
            filters
                .map(|filter| format!("-E {}", quote(filter)))
                .unwrap_or_default(),
            words.join(" ")
        );
        let mut invocation = self.invocation(workspace, &line);
        invocation.env.extend([
            ("RUST_BACKTRACE".into(), "1".into()),
            ("RUST_LIB_BACKTRACE".into(), "0".into()),
        ]);
        invocation
            .env
            .extend((!request.is_whole()).then(|| ("NEXTEST_NO_TESTS".into(), "pass".into())));
        let mut suite = Suite::after(workspace.run(&invocation)?);
        if suite.exit_code == Some(101) {
            suite.environment_fault = self.command.environment.missing_tool(
                &self.command.step,
                suite.exit_code,
                &suite.output,
            );
        }

        let reports = workspace.written("**/nextest/*/*.xml")?;
        let Some(cases) = reports
            .first()
            .and_then(|(_, bytes)| junit::cases(bytes).ok())
        else {
            return Ok(suite);
        };
        for junit::Case {
            class,
            mut result,
            printed,
        } in cases
        {
            let is_its = |name: &str| {
                layout.targets.get(name).map_or(
                    class.ends_with(crate::git::path::file_name(name).trim_end_matches(".rs")),
                    |target| target.binary_id == class,
                )
            };
            let Some(program) = build.programs.iter().find(|program| is_its(&program.name)) else {
                return Ok(suite);
            };
            if result.outcome == Outcome::Failed && result.seconds >= patience.as_secs_f64() {
                (result.cut_short, suite.limit) = (true, Some(Limit::Time(patience)));
                result.message = format!("the test did not end within {}", Limit::Time(patience));
            } else if result.outcome == Outcome::Failed {
                result.message = printed
                    .find("thread '")
                    .map_or(result.message, |at| printed[at..].into());
            } else if printed.contains("running 1 test") && !printed.contains("test result: ok") {
                // nextest takes exit code 0 for a pass, even from the middle of a test.
                (result.outcome, result.cut_short) = (Outcome::Failed, true);
                result.message = "the test process ended during this test, with exit code 0".into();
            }
            libtest::polish(
                workspace,
                &layout.root,
                program,
                std::slice::from_mut(&mut result),
            );
            result.id = program.id_of(&result.id);
            suite.tests.push(result);
        }
        // 100 says that tests failed, and any other code that nextest did.
        suite.complete = matches!(suite.exit_code, Some(0 | 100));
        Ok(suite)
    }
}
