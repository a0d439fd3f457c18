//! Reads a package's test script: which framework it runs and how, and what it builds first.

use serde_json::Value;

use crate::git::path::file_name;
use crate::testing::shell_line::{Step, steps};
use crate::lang::listed;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Framework {
    Jest,
    Vitest,
    Mocha,
    Node,
}

/// They judge style, and say nothing of whether the tests pass.
const LINTERS: &str =
    "eslint xo standard semistandard prettier tslint biome jshint oxlint stylelint jscs echo";
/// They start another program, and add nothing that a test needs.
const LAUNCHERS: &str = "npx bunx pnpm yarn npm c8 nyc istanbul";
const MANAGERS: &str = "npm pnpm yarn bun";
/// Options after which the next word is not their value.
const SWITCHES: &str = "--test --ci --silent --verbose --runInBand -i --passWithNoTests --forceExit --no-cache \
    --detectOpenHandles --run --globals --recursive --no-warnings --enable-source-maps --experimental-strip-types";
/// Options that would make it wait, stop early, write coverage or report elsewhere.
const DROPPED: &str = "--watch --watchAll --coverage --collectCoverage --experimental-test-coverage --ui --run \
    --updateSnapshot -u --update --bail -b --runInBand -i --parallel --json --ci --passWithNoTests";
const DROPPED_WITH_VALUE: &str = "--reporter --reporters -R --test-reporter --test-reporter-destination \
    --maxWorkers --outputFile --test-concurrency";

#[derive(Debug, Clone, PartialEq, Eq)]
pub(super) struct TestScript {
    pub framework: Framework,
    /// Commands to run first.
    pub builds: Vec<Step>,
    /// Up to and including the framework's own name.
    pub program: Step,
    pub options: Vec<String>,
    /// Files and patterns.
    pub paths: Vec<String>,
}

impl TestScript {
    /// One for each run of a framework in `line`. `scripts` are the package's, which `line` may call.
    pub fn all_in(line: &str, scripts: &Value) -> Vec<Self> {
        let (mut builds, mut found) = (Vec::new(), Vec::new());
        for step in expand(line, scripts, 0).unwrap_or_default() {
            match Self::new(&step, &builds) {
                _ if step.words.iter().take(2).any(|word| listed(LINTERS, file_name(word))) => {}
                Some(script) => found.push(script),
                None if step.words.first().is_some_and(|word| word == "cd") => return Vec::new(),
                None => builds.push(step),
            }
        }
        found
    }

    fn new(step: &Step, builds: &[Step]) -> Option<Self> {
        let framework_of =
            |word: &String| match file_name(word).trim_end_matches(".js").trim_end_matches(".mjs") {
                "jest" => Some(Framework::Jest),
                "vitest" => Some(Framework::Vitest),
                "mocha" | "_mocha" | "ts-mocha" => Some(Framework::Mocha),
                "react-scripts" | "craco" if step.words.contains(&"test".into()) => Some(Framework::Jest),
                "node" | "tsx" if step.words.contains(&"--test".into()) => Some(Framework::Node),
                _ => None,
            };
        let (at, framework) =
            step.words.iter().enumerate().find_map(|(at, word)| Some((at, framework_of(word)?)))?;
        let from = if listed(LAUNCHERS, &step.words[0]) { at } else { 0 };
        let mut program = Step { variables: step.variables.clone(), words: step.words[from..=at].to_vec() };
        let mut rest = step.words[at + 1..].iter().filter(|word| *word != "--").peekable();
        match framework {
            Framework::Vitest => drop(rest.next_if(|word| listed("run watch dev", word))),
            Framework::Jest if !step.words[at].contains("jest") => program.words.extend(rest.next().cloned()),
            _ => {}
        }
        let (mut options, mut paths) = (Vec::new(), Vec::new());
        while let Some(word) = rest.next() {
            let name = word.split('=').next().unwrap_or(word);
            // To mocha, `-u` names an interface and `-i` inverts a filter.
            let is_mochas = framework == Framework::Mocha && listed("-u -i", name);
            let is_dropped = listed(DROPPED, name) && !is_mochas || name.starts_with("--coverage.");
            let takes_value = word.starts_with('-') && name == word && !listed(SWITCHES, name) && !is_dropped;
            let value = rest.next_if(|next| takes_value && !next.starts_with('-'));
            if !word.starts_with('-') {
                paths.push(word.clone());
            } else if !is_dropped && !listed(DROPPED_WITH_VALUE, name) {
                options.extend([word].into_iter().chain(value).cloned());
            }
        }
        Some(Self { framework, builds: builds.into(), program, options, paths })
    }
}

/// The steps of a line, with calls of other scripts replaced by those scripts' own.
fn expand(line: &str, scripts: &Value, depth: usize) -> Option<Vec<Step>> {
    let mut expanded = Vec::new();
    for mut step in steps(line).filter(|_| depth < 8)? {
        if step.words.first().is_some_and(|word| listed("cross-env env", word)) {
            step = Step::new(step.variables.iter().chain(&step.words[1..]).cloned());
        }
        let words: Vec<&str> =
            step.words.iter().map(String::as_str).filter(|word| !listed("-s --silent", word)).collect();
        let (names, arguments): (Vec<&str>, &[&str]) = match &words[..] {
            [manager, "run" | "run-script", name, rest @ ..] | [manager, name, rest @ ..]
                if listed(MANAGERS, manager) =>
            {
                (vec![if *name == "t" { "test" } else { name }], rest)
            }
            ["run-s" | "npm-run-all", names @ ..] => (names.into(), &[]),
            _ => (Vec::new(), &[]),
        };
        let reaches_further = arguments
            .iter()
            .take_while(|word| **word != "--")
            .any(|word| word.starts_with("--workspace") || *word == "-ws");
        if names.is_empty() || reaches_further || !names.iter().all(|name| scripts[name].is_string()) {
            expanded.push(step);
            continue;
        }
        for name in names.into_iter().filter(|name| !name.contains("lint") && !name.contains("format")) {
            if let Some(before) = scripts[format!("pre{name}")].as_str() {
                expanded.extend(expand(before, scripts, depth + 1)?);
            }
            let line = format!("{} {}", scripts[name].as_str()?, arguments.join(" "));
            let inherit =
                |inner: Step| Step { variables: [step.variables.clone(), inner.variables].concat(), ..inner };
            expanded.extend(expand(&line, scripts, depth + 1)?.into_iter().map(inherit));
        }
    }
    Some(expanded)
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn builds_and_options_are_kept_and_linters_and_coverage_are_not() {
        let scripts = json!({
            "pretest": "npm run lint && tsc -p .",
            "test": "xo && cross-env TZ=UTC npm run unit -- --bail",
            "lint": "some-linter",
            "unit": "c8 -r text mocha -u tdd -R spec --recursive 'out/**/*.js'",
        });
        let [script] = &TestScript::all_in("npm test", &scripts)[..] else { panic!("one run of mocha") };
        assert_eq!((script.framework, script.program.line()), (Framework::Mocha, "TZ=UTC mocha".into()));
        assert_eq!(script.builds.iter().map(Step::line).collect::<Vec<_>>(), ["tsc -p ."]);
        assert_eq!(
            (script.options.join(" "), script.paths.join(" ")),
            ("-u tdd --recursive".into(), "'out/**/*.js'".into())
        );
    }

    #[test]
    fn scripts_that_call_themselves_or_other_packages_name_no_framework() {
        for test in ["npm test", "npm test --workspaces", "turbo run test", "ava", "cd web && jest"] {
            assert_eq!(TestScript::all_in("npm test", &json!({ "test": test })), [], "{test}");
        }
    }
}
