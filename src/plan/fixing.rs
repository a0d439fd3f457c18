//! The command that mends what a check finds.

use super::Step;
use super::words::{parse, values, with_arguments, words_of};
use crate::lang::descendants;
use crate::tools::{Tool, recognise};

pub(crate) struct FixingCommand {
    pub line: String,
    /// The checker's name.
    pub tool: &'static str,
    /// Whether the tool promises that the code does the same afterwards.
    pub is_safe: bool,
}

impl Step {
    /// The safest first. The checker may stand inside a longer line, as in `test -z "$(gofmt -l .)"`.
    pub fn fixing_commands(&self) -> Vec<FixingCommand> {
        let Some(syntax) = parse(&self.command) else {
            return Vec::new();
        };
        let commands = descendants(syntax.root_node()).filter(|node| node.kind() == "command");
        commands
            .filter_map(|node| fixing_commands(self.command.get(node.byte_range())?))
            .next()
            .unwrap_or_default()
    }
}

fn fixing_commands(command: &str) -> Option<Vec<FixingCommand>> {
    let words = words_of(command)?;
    let known = recognise(&values(&words))?;
    let Tool::Checker(checker) = known.tool else {
        return None;
    };
    let fixers = checker.fixers.iter().map(|fixer| FixingCommand {
        line: with_arguments(&words, known.position, fixer.arguments),
        tool: checker.name,
        is_safe: fixer.is_safe,
    });
    let mut commands: Vec<FixingCommand> = fixers.collect();
    commands.dedup_by(|later, earlier| later.line == earlier.line);
    Some(commands)
}

#[test]
fn the_fixer_is_started_as_the_check_is() {
    let first = |command: &str| {
        let step = Step {
            command: command.into(),
            ..Step::default()
        };
        step.fixing_commands().first().map(|it| it.line.clone())
    };
    assert_eq!(
        first("python -m black --check src/*.py").unwrap(),
        "python -m black src/*.py"
    );
    assert_eq!(first("test -z \"$(gofmt -l .)\"").unwrap(), "gofmt -w .");
    assert_eq!(first("mypy src"), None);
}
