//! Splits a shell line into the commands that can run one by one.

use super::scope::{Command, Scope};
use super::tree::{Tree, resolve};
use super::words::{Word, joined, parse, variables_read_by, words_of};
use crate::lang::{Node, descendants, named_children};

const MAX_SUBSHELL_DEPTH: usize = 8;

/// Built-in commands that change the shell for those after them.
const STATEFUL_COMMANDS: [&str; 17] = [
    "cd", "pushd", "popd", "set", "shopt", "source", ".", "trap", "exit", "exec", "eval", "return",
    "umask", "ulimit", "alias", "read", "wait",
];
const STATEFUL_SYNTAX: [&str; 10] = [
    "if_statement",
    "case_statement",
    "for_statement",
    "c_style_for_statement",
    "while_statement",
    "function_definition",
    "declaration_command",
    "unset_command",
    "variable_assignments",
    "heredoc_redirect",
];
const VARIABLE_SETTERS: [&str; 2] = ["env", "cross-env"];

/// A line that cannot be split without changing its meaning is one command, as written.
pub(super) fn split(tree: &Tree, line: &str, scope: &Scope) -> Vec<Command> {
    try_split(tree, line, scope.clone(), 0)
        .unwrap_or_else(|| vec![Command::new(line, scope.clone())])
}

fn try_split(tree: &Tree, line: &str, mut scope: Scope, depth: usize) -> Option<Vec<Command>> {
    let syntax = parse(line).filter(|_| depth <= MAX_SUBSHELL_DEPTH)?;
    let statements = named_children(syntax.root_node());
    let mut commands = Vec::new();
    for (index, statement) in statements.iter().enumerate() {
        if statement
            .next_sibling()
            .is_some_and(|next| next.kind() == "&")
        {
            if scope.is_searching() {
                continue;
            }
            return None;
        }
        let before = commands.len();
        for piece in cut_at_and(line, *statement)? {
            // To a search, `a || exit 1` is `a`.
            let piece = piece
                .strip_suffix(" || exit 1")
                .filter(|_| scope.is_searching())
                .unwrap_or(piece);
            if add(tree, piece, &mut scope, &mut commands, depth).is_none() {
                // A search keeps what it has found, but cannot tell where the rest would run.
                return scope.is_searching().then_some(commands);
            }
        }
        let exit_code_is_ignored = index + 1 < statements.len() && !scope.is_searching();
        if exit_code_is_ignored && !commands[before..].iter().all(only_prints) {
            return None;
        }
    }
    Some(commands)
}

pub(super) fn only_prints(command: &Command) -> bool {
    matches!(
        command.arguments()[..],
        ["echo" | "printf" | "true" | ":", ..]
    )
}

/// The text between a statement's `&&`s. In `a && b || c && d`, only the last can be cut.
fn cut_at_and<'a>(line: &'a str, statement: Node<'_>) -> Option<Vec<&'a str>> {
    let mut operators = Vec::new();
    let mut pending = vec![statement];
    while let Some(node) = pending.pop() {
        match node.kind() {
            "&&" | "||" => operators.push(node),
            // The grammar lets a redirection or a pipe take in the whole list before it. A shell does not.
            "list" | "redirected_statement" | "pipeline" | "negated_command" => {
                pending.extend(node.children(&mut node.walk()));
            }
            _ => {}
        }
    }
    operators.sort_by_key(Node::start_byte);
    let first_cut = operators
        .iter()
        .rposition(|operator| operator.kind() == "||")
        .map_or(0, |last| last + 1);
    let (mut pieces, mut start) = (Vec::new(), statement.start_byte());
    for operator in &operators[first_cut..] {
        pieces.push(line.get(start..operator.start_byte())?);
        start = operator.end_byte();
    }
    pieces.push(line.get(start..statement.end_byte())?);
    Some(pieces.into_iter().map(without_continuations).collect())
}

fn without_continuations(piece: &str) -> &str {
    let mut piece = piece.trim_matches([' ', '\t']);
    while let Some(rest) = piece
        .strip_prefix("\\\n")
        .or_else(|| piece.strip_suffix("\\\n"))
    {
        piece = rest.trim_matches([' ', '\t']);
    }
    piece.trim()
}

/// Adds a piece to the commands, or applies it to the scope. `None` if it is neither.
fn add(
    tree: &Tree,
    piece: &str,
    scope: &mut Scope,
    commands: &mut Vec<Command>,
    depth: usize,
) -> Option<()> {
    let syntax = parse(piece)?;
    let [statement] = named_children(syntax.root_node())[..] else {
        return None;
    };
    if statement.kind() == "subshell" {
        let inside = piece.get(statement.start_byte() + 1..statement.end_byte() - 1)?;
        let inner = try_split(tree, inside, scope.clone(), depth + 1);
        commands.extend(inner.unwrap_or_else(|| vec![Command::new(piece, scope.clone())]));
        return (!reads_exit_code(piece) || scope.is_searching()).then_some(());
    }
    let words = words_of(piece).unwrap_or_default();
    match words
        .split_first()
        .map(|(first, rest)| (first.value.as_str(), rest))
    {
        Some(("cd", arguments)) => change_folder(tree, arguments, scope)?,
        Some(("pushd" | "popd", _)) => return None,
        Some(("export", assignments)) if are_plain_assignments(assignments) => {
            scope
                .variables
                .extend(assignments.iter().map(|word| word.written.clone()));
        }
        _ if !scope.is_searching() && uses_shell_state(piece, statement) => return None,
        _ => commands.push(without_variables(piece, &words, scope)),
    }
    Some(())
}

/// A command substitution would run again for each later step.
fn are_plain_assignments(words: &[Word]) -> bool {
    words.iter().all(|word| {
        word.assigned_name().is_some()
            && !word.written.contains("$(")
            && !word.written.contains('`')
    })
}

fn change_folder(tree: &Tree, arguments: &[Word], scope: &mut Scope) -> Option<()> {
    let [target] = arguments else { return None };
    let folder = resolve(&scope.folder, &target.value).filter(|folder| tree.has_folder(folder))?;
    if !target.is_literal() || scope.has_variables_tied_to_folder() {
        return None;
    }
    scope.folder = folder;
    Some(())
}

fn reads_exit_code(piece: &str) -> bool {
    ["$?", "${?}", "$!", "$OLDPWD"]
        .iter()
        .any(|name| piece.contains(name))
}

fn uses_shell_state(piece: &str, statement: Node<'_>) -> bool {
    let is_stateful = |node: Node<'_>| match node.kind() {
        "command_name" => piece
            .get(node.byte_range())
            .is_some_and(|name| STATEFUL_COMMANDS.contains(&name)),
        "variable_assignment" => node
            .parent()
            .is_none_or(|parent| parent.kind() != "command"),
        kind => STATEFUL_SYNTAX.contains(&kind),
    };
    reads_exit_code(piece) || descendants(statement).any(is_stateful)
}

/// Moves the `A=b` and `cross-env A=b` in front of a command into its scope.
fn without_variables(piece: &str, words: &[Word], scope: &Scope) -> Command {
    let is_prefix =
        |word: &Word| word.assigned_name().is_some() || VARIABLE_SETTERS.contains(&&*word.value);
    let (prefix, rest) = words.split_at(words.iter().take_while(|word| is_prefix(word)).count());
    // `env -u A` and `env "A=b"` are more than this understands.
    let has_program = rest
        .first()
        .is_some_and(|word| !word.value.starts_with('-') && !word.value.contains('='));
    // In `A=b echo $A`, the argument has the old value.
    let is_read_by_arguments =
        |name: &str| variables_read_by(&joined(rest)).any(|read| read == name);
    if prefix.is_empty()
        || !has_program
        || prefix
            .iter()
            .filter_map(Word::assigned_name)
            .any(is_read_by_arguments)
    {
        return Command::new(piece, scope.clone());
    }
    let mut scope = scope.clone();
    let assignments = prefix.iter().filter(|word| word.assigned_name().is_some());
    scope
        .variables
        .extend(assignments.map(|word| word.written.clone()));
    Command::new(&joined(rest), scope)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn split_in(scope: &Scope, line: &str) -> Vec<String> {
        let describe = |command: Command| {
            format!(
                "{}|{}|{}",
                command.scope.folder,
                command.scope.variables.join(" "),
                command.text
            )
        };
        split(&Tree::in_memory(&[("web/a.js", "")]), line, scope)
            .into_iter()
            .map(describe)
            .collect()
    }

    #[test]
    fn folders_and_variables_go_with_their_commands() {
        let line =
            "export A=1; B='x y' a && (cd web && cross-env C=2 b) && \\\n cd web && c 'd && e'";
        assert_eq!(
            split_in(&Scope::default(), line),
            ["|A=1 B='x y'|a", "web|A=1 C=2|b", "web|A=1|c 'd && e'"]
        );
    }

    #[test]
    fn pipelines_redirections_and_alternatives_stay_in_one_piece() {
        let commands = split_in(
            &Scope::default(),
            "a && b || c && d > log && e 2>&1 | f && g",
        );
        assert_eq!(
            commands,
            ["||a && b || c", "||d > log", "||e 2>&1 | f", "||g"]
        );
    }

    #[test]
    fn a_line_whose_parts_depend_on_each_other_stays_whole() {
        for line in [
            "a; b",
            "a\nb",
            "a & b",
            "set -e && a",
            ". ./env && a",
            "X=1 && a $X",
            "a && exit $?",
            "a || exit 0 && b",
            "cd built && a",
            "cd $X && a",
            "cd .. && a",
            "export P=$PWD && cd web && a",
            "export P=$(mktemp) && a && b",
            "if a; then b; fi && c",
            "A=1 echo $A",
            "env -u A b",
            "a && 'b",
        ] {
            assert_eq!(split_in(&Scope::default(), line), [format!("||{line}")]);
        }
    }

    #[test]
    fn a_search_reads_every_line_until_it_loses_track_of_the_folder() {
        let commands = split_in(
            &Scope::default().searching(),
            "set -e\na\nserver &\nb; cd $X\nc",
        );
        assert_eq!(commands, ["||set -e", "||a", "||b"]);
    }
}
