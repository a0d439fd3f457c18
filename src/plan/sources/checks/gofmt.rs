//! gofmt exits 0 whatever it finds, so each project wraps it in a test of its output. They all become one form.

use crate::lang::descendants;
use crate::plan::Step;
use crate::plan::scope::Command;
use crate::plan::words::{Word, appended, parse, words_of};

const BEFORE: &str = "! ";
const AFTER: &str = " 2>&1 | grep .";

pub(super) fn check(command: &Command) -> Option<Step> {
    let text = command.text.as_str();
    if text.ends_with("|| true") || text.ends_with("|| :") {
        return None;
    }
    let syntax = parse(text).filter(|_| text.contains("fmt"))?;
    let inner_commands = descendants(syntax.root_node()).filter(|node| node.kind() == "command");
    let arguments = inner_commands
        .filter_map(|node| words_of(text.get(node.byte_range())?))
        .find_map(arguments_of)?;
    let (flags, mut paths): (Vec<Word>, Vec<Word>) = arguments
        .into_iter()
        .partition(|it| it.value.starts_with('-'));
    // Paths that another command lists are taken to be all of them.
    if !paths
        .iter()
        .all(|path| path.is_literal() && path.value != "{}" && !path.value.ends_with("..."))
    {
        paths.clear();
    }
    let program = if flags.iter().any(|flag| flag.value == "-s") {
        "gofmt -l -s"
    } else {
        "gofmt -l"
    };
    let line = if paths.is_empty() {
        format!("{program} .")
    } else {
        appended(program, &paths)
    };
    let step = Command::new(&line, command.scope.clone()).to_step();
    Some(Step {
        command: format!("{BEFORE}{line}{AFTER}"),
        ..step
    })
}

/// The call of gofmt inside the form that [`check`] gives. Any other command is left as it is.
pub(super) fn plain(command: &str) -> &str {
    command
        .strip_prefix(BEFORE)
        .and_then(|rest| rest.strip_suffix(AFTER))
        .unwrap_or(command)
}

fn arguments_of(words: Vec<Word>) -> Option<Vec<Word>> {
    let values: Vec<&str> = words.iter().map(|word| word.value.as_str()).collect();
    let position = match values[..] {
        ["gofmt", ..] => 0,
        // Its arguments are packages.
        ["go", "fmt", ..] => return Some(Vec::new()),
        ["xargs" | "find", ..] => values.iter().position(|word| *word == "gofmt")?,
        _ => return None,
    };
    // `-r` rewrites code by a rule.
    (!values.contains(&"-r")).then(|| words[position + 1..].to_vec())
}
