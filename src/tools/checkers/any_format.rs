//! Reads the output of a command that is not known, and that may have started several checkers.

use super::formats::located::{self, Located};
use super::formats::{Pattern, annotations, compile, has_extension, split_trailing_rule};
use super::{biome, black, clippy, eslint, isort, mypy, prettier, pyright, ruff, rustfmt, tsc};
use crate::report::Problem;

/// No two of these read the same line. A bare file name or a diff could be anything, so none reads those.
const READERS: &[fn(&str) -> Vec<Problem>] = &[
    ruff::in_own_forms,
    black::in_own_forms,
    isort::in_own_forms,
    mypy::problems,
    pyright::problems,
    eslint::problems,
    biome::in_own_forms,
    prettier::in_own_forms,
    tsc::problems,
    rustfmt::in_own_forms,
    clippy::in_own_forms,
];

/// The problems in the output of a command that is not known: a wrapper, or a tool of the user's choice.
pub(crate) fn problems_in_any_format(output: &str) -> Vec<Problem> {
    let mut problems: Vec<Problem> = READERS.iter().flat_map(|read| read(output)).collect();
    problems.extend(annotations::problems(output, &["error"]));
    let lines = output
        .lines()
        .map(|line| line.strip_prefix("vet: ").unwrap_or(line));
    problems.extend(
        lines
            .filter_map(located::parse)
            .filter_map(|found| in_common_form(&found)),
    );
    if problems.is_empty() {
        problems.extend(output.lines().filter_map(in_greps_form));
    }
    // In `make: error: ...`, the first word is no file.
    problems.retain(|problem| has_extension(&problem.file) || problem.line.is_some());
    problems
}

fn in_greps_form(line: &str) -> Option<Problem> {
    static MATCH: Pattern = Pattern::new(|| compile(r"^([^:\s]+):(\d+):([^\d\s].*)"));
    let (_, [file, line, text]) = MATCH.captures(line)?.extract();
    Some(Problem {
        file: file.into(),
        line: line.parse().ok(),
        rule: None,
        message: text.trim_end().into(),
    })
}

fn in_common_form(found: &Located<'_>) -> Option<Problem> {
    static READ_ALREADY: Pattern =
        Pattern::new(|| compile(r"^error(?::| TS\d)|\[(?:Error|Warning)(?:/.*)?\]$"));
    // The last two are lines of Python's warnings and of pytest's tracebacks.
    static HARMLESS: Pattern = Pattern::new(|| {
        compile(r"^(?:warning|note|info|information|hint|help):|\(warning\)$|^\w+Warning:|^in \S+$")
    });
    if !has_extension(found.file)
        || READ_ALREADY.is_match(found.text)
        || HARMLESS.is_match(found.text)
    {
        return None;
    }
    let (message, rule) = split_trailing_rule(found.text, '(', ')');
    Some(
        found
            .with_leading_rule()
            .unwrap_or_else(|| found.problem(rule, message)),
    )
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::super::CHECKERS;
    use super::super::formats::shown;
    use super::*;
    use crate::fuzz;

    const SEVERAL_TOOLS: &str = "\
2026-01-05 10:53:08: starting the checks
F401 [*] `sys` imported but unused
 --> a.py:1:8
  |

would reformat b.py
ERROR: c.py Imports are incorrectly sorted and/or formatted.
d.py:4: error: Name is not defined  [name-defined]
d.py:6: note: Revealed type is int
  e.py:4:14 - error: y is not defined (reportUndefinedVariable)

f.js
  2:7   warning  Expected '==='  eqeqeq
  2:10  error    'b' is not defined  no-undef

g.js:2:10: 'b' is not defined. [Error/no-undef]
h.js:2:15 lint/suspicious/noDebugger  FIXABLE  ━━━━

  × Unexpected debugger.
[warn] i.js
j.ts:1:7 - error TS2322: Wrong type.
Diff in k.rs:1:
error[E0308]: mismatched types
 --> l.rs:1:16

::error file=m.sh,line=3,title=SC2086::Quote this
./n.py:1:1: E302 expected 2 blank lines
o.go:5:6: func g is unused (unused)
notes.txt:2: trailing space
p.py:9: DeprecationWarning: old
--- q.py
+++ q.py
@@ -1 +1 @@
";

    #[test]
    fn each_tool_s_problems_are_read_once() {
        assert_eq!(
            shown(problems_in_any_format(SEVERAL_TOOLS)),
            [
                "a.py:1 F401: `sys` imported but unused",
                "b.py: black would reformat this file",
                "c.py: isort would reformat this file",
                "d.py:4 name-defined: Name is not defined",
                "e.py:4 reportUndefinedVariable: y is not defined",
                "f.js:2 no-undef: 'b' is not defined",
                "g.js:2 no-undef: 'b' is not defined.",
                "h.js:2 lint/suspicious/noDebugger: Unexpected debugger.",
                "i.js: prettier would reformat this file",
                "j.ts:1 TS2322: Wrong type.",
                "k.rs: rustfmt would reformat this file",
                "l.rs:1 E0308: mismatched types",
                "m.sh:3 SC2086: Quote this",
                "./n.py:1 E302: expected 2 blank lines",
                "o.go:5 unused: func g is unused",
                "notes.txt:2: trailing space",
            ]
        );
    }

    proptest! {
        #![proptest_config(fuzz::seeded())]

        #[test]
        fn damaged_output_never_panics(output in fuzz::text(SEVERAL_TOOLS)) {
            let mut problems = problems_in_any_format(&output);
            problems.extend(CHECKERS.iter().flat_map(|checker| (checker.problems)(&output)));
            prop_assert!(problems.iter().all(|problem| problem.line != Some(0)));
        }
    }
}
