//! The commands that `make TARGET` runs.

mod makefile;
mod variables;

use std::collections::BTreeSet;

use self::makefile::{Makefile, Rule};
use self::variables::Variables;
use crate::plan::expansion::expand;
use crate::plan::scope::{Command, Scope};
use crate::plan::shell::only_prints;
use crate::plan::tree::{Tree, resolve};

/// In the order in which make looks for them.
pub(in crate::plan) const FILE_NAMES: [&str; 3] = ["GNUmakefile", "makefile", "Makefile"];
const HARMLESS_OPTIONS: [&str; 6] = [
    "-s",
    "--silent",
    "--quiet",
    "-k",
    "--keep-going",
    "--no-print-directory",
];
const MAX_PREREQUISITE_DEPTH: usize = 32;

#[derive(Default)]
struct MakeCall<'a> {
    folder: String,
    file: Option<&'a str>,
    goals: Vec<&'a str>,
    overrides: Vec<(&'a str, &'a str)>,
}

/// One run of make.
struct Run<'a> {
    tree: &'a Tree<'a>,
    file: String,
    makefile: &'a Makefile,
    /// An inner make would inherit them.
    has_overrides: bool,
    made: BTreeSet<String>,
    commands: Vec<Command>,
}

pub(super) fn follow(tree: &Tree, command: &Command) -> Option<Vec<Command>> {
    let call = parse(command)?;
    let name = call.file.or_else(|| {
        FILE_NAMES
            .into_iter()
            .find(|name| tree.has(&call.folder, name))
    })?;
    let file = resolve(&call.folder, name)?;
    let mut scope = Scope {
        folder: call.folder.clone(),
        ..command.scope.clone()
    };
    let inherited: Vec<&str> = scope
        .variables
        .iter()
        .filter_map(|word| word.split('=').next())
        .collect();
    let makefile = Makefile::read(
        tree,
        &call.folder,
        &file,
        Variables::new(&inherited, &call.overrides),
    )?;
    let exports = makefile.variables.exports();
    if !scope.is_searching() && (makefile.is_obscure || exports.contains(&None)) {
        return None;
    }
    scope.variables.extend(exports.into_iter().flatten());

    let chosen_default = makefile.variables.expand("$(.DEFAULT_GOAL)", "").text;
    let default = if chosen_default.is_empty() {
        makefile.default_goal.as_deref()
    } else {
        Some(&*chosen_default)
    };
    let goals = if call.goals.is_empty() {
        vec![default?]
    } else {
        call.goals
    };
    let has_overrides = !call.overrides.is_empty();
    let mut run = Run {
        tree,
        file,
        makefile: &makefile,
        has_overrides,
        made: BTreeSet::new(),
        commands: Vec::new(),
    };
    for goal in goals {
        makefile.rules.get(goal)?;
        run.make(goal, &scope, 0)?;
    }
    (!run.commands.is_empty()).then_some(run.commands)
}

fn parse(command: &Command) -> Option<MakeCall<'_>> {
    let ["make" | "gmake", ref arguments @ ..] = command.arguments()[..] else {
        return None;
    };
    if !command.words.iter().all(|word| word.is_literal()) {
        return None;
    }
    let mut call = MakeCall {
        folder: command.scope.folder.clone(),
        ..MakeCall::default()
    };
    let mut arguments = arguments.iter().copied();
    while let Some(argument) = arguments.next() {
        match argument {
            "-C" | "--directory" => call.folder = resolve(&call.folder, arguments.next()?)?,
            "-f" | "--file" => call.file = Some(arguments.next()?),
            _ if HARMLESS_OPTIONS.contains(&argument) || argument.starts_with("-j") => {}
            _ if argument.starts_with('-') => return None,
            _ => match argument.split_once('=') {
                Some(assignment) => call.overrides.push(assignment),
                None => call.goals.push(argument),
            },
        }
    }
    Some(call)
}

impl Run<'_> {
    /// `None` if only make can tell what would run. A search takes all that might.
    fn make(&mut self, target: &str, caller: &Scope, depth: usize) -> Option<()> {
        if !self.made.insert(target.into()) {
            return Some(());
        }
        let Some(rule) = self.makefile.rules.get(target) else {
            let is_done =
                self.makefile.is_phony(target) || self.tree.has_path(&caller.folder, target);
            return (is_done || caller.is_searching()).then_some(());
        };
        let is_certain = !rule.is_obscure && self.always_runs(target, rule, caller);
        if depth > MAX_PREREQUISITE_DEPTH || !(is_certain || caller.is_searching()) {
            return None;
        }
        for prerequisite in &rule.prerequisites {
            self.make(prerequisite, caller, depth + 1)?;
        }
        let scope = caller.enter(&self.file, "target", target)?;
        rule.recipe
            .iter()
            .try_for_each(|line| self.add_line(line, target, &scope))
    }

    /// A target that is a file runs only when that is out of date. Many Makefiles do not mark the others.
    fn always_runs(&self, target: &str, rule: &Rule, scope: &Scope) -> bool {
        let writes_itself = rule
            .recipe
            .iter()
            .any(|line| line.contains("$@") || line.contains("touch "));
        let is_file =
            target.contains(['/', '.']) || writes_itself || self.tree.has(&scope.folder, target);
        self.makefile.is_phony(target) || !is_file
    }

    fn add_line(&mut self, written: &str, target: &str, scope: &Scope) -> Option<()> {
        let expanded = self.makefile.variables.expand(written, target);
        let line = expanded.text.trim_start_matches(['@', '+', '-', ' ', '\t']);
        let passes_on_overrides =
            self.has_overrides && line.split_whitespace().any(|word| word == "make");
        if !scope.is_searching() && (!expanded.is_exact || passes_on_overrides) {
            return None;
        }
        let may_fail = expanded.text[..expanded.text.len() - line.len()].contains('-');
        if may_fail {
            self.commands.push(Command::tolerated(line, scope.clone()));
        } else {
            self.commands.extend(
                expand(self.tree, line, scope)
                    .into_iter()
                    .filter(|it| !only_prints(it)),
            );
        }
        Some(())
    }
}

#[cfg(test)]
mod tests {
    use crate::plan::examples::{steps, steps_of_test};

    #[test]
    fn prerequisites_come_first_and_run_once() {
        let makefile = "GO ?= go\nFLAGS := -race # why\nFLAGS += -v\nexport CGO = 1\n.PHONY: test vet\n\
            test: vet generate go.mod\n\t@echo testing\n\t$(GO) test $(FLAGS) $(MORE) \\\n\t  ./...\n\t-rm out\n\
            vet: generate ; $(GO) vet\ngenerate:\n\t$(MAKE) -C api\n";
        let files = [
            ("Makefile", makefile),
            ("go.mod", ""),
            ("a_test.go", ""),
            ("api/Makefile", "build:\n\tsh a"),
        ];
        let expected = [
            "Build CGO=\"1\" sh a (in api)",
            "Lint CGO=\"1\" go vet",
            "Tests CGO=\"1\" go test -race -v  \\\n  ./...",
            "Other CGO=\"1\" rm out || true",
        ];
        assert_eq!(steps(&files), expected);
    }

    #[test]
    fn what_only_make_can_work_out_is_left_to_it() {
        for makefile in [
            "test:\n\tsh $(shell ls)",
            "ifdef A\nB = 1\nendif\ntest:\n\tsh $(B)",
            "test: out.bin\n\t./out.bin\nout.bin:\n\tcc a.c",
            "SHELL := bash\ntest:\n\tsh a",
            "include missing.mk\ntest:\n\tsh a",
            "test: A = 1\ntest:\n\tsh $(A)",
            "A = $(A) $(A)\ntest:\n\tsh $(A)",
        ] {
            assert_eq!(
                steps(&[("Makefile", makefile)]),
                ["Tests make test"],
                "{makefile}"
            );
        }
    }

    #[test]
    fn the_command_line_overrides_a_variable() {
        let files = [("Makefile", "A = a\ncheck:\n\tsh $(A) $$HOME")];
        assert_eq!(
            steps_of_test(&files, "make -s A=b"),
            ["Tests A=\"b\" sh b $HOME"]
        );
    }
}
