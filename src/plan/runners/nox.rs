//! The literal `session.run(...)` calls of nox's sessions, to be run directly, since nox itself would install.

use crate::git::path;
use crate::lang::{Call, Language, Names, Node, Source, descendants, named_children, string_value};
use crate::plan::expansion::expand;
use crate::plan::scope::{Command, Scope};
use crate::plan::tree::{Tree, resolve};
use crate::plan::words::{joined, quote};

const TEST_NAMES: [&str; 6] = ["tests", "test", "unit", "unit_tests", "unittests", "pytest"];
const SESSION_OPTIONS: [&str; 4] = ["-s", "--session", "--sessions", "-e"];
const HARMLESS_OPTIONS: [&str; 8] = [
    "-r",
    "-R",
    "-v",
    "--verbose",
    "--no-venv",
    "--no-install",
    "--non-interactive",
    "--error-on-missing-interpreters",
];

struct Noxfile {
    file: String,
    source: Source,
    names: Names,
}

/// Those of the session that runs the tests.
pub(in crate::plan) fn test_commands(tree: &Tree, scope: &Scope) -> Option<Vec<Command>> {
    let noxfile = Noxfile::read(tree, &scope.folder)?;
    TEST_NAMES
        .iter()
        .find_map(|name| noxfile.commands_of(tree, name, "", scope))
}

pub(super) fn follow(tree: &Tree, command: &Command) -> Option<Vec<Command>> {
    let mut words = command.after_python_program("nox")?.iter();
    let noxfile = Noxfile::read(tree, &command.scope.folder)?;
    let mut names = Vec::new();
    while let Some(word) = words.next().filter(|word| word.value != "--") {
        match word.value.as_str() {
            "-p" | "--python" | "--force-python" | "-db" => _ = words.next(),
            option if SESSION_OPTIONS.contains(&option) || HARMLESS_OPTIONS.contains(&option) => {}
            option if option.starts_with('-') => names.push(option.strip_prefix("--session=")?),
            name => names.push(name),
        }
    }
    if names.is_empty() {
        names = noxfile.default_sessions();
    }
    let posargs = joined(words.as_slice());
    let mut commands = Vec::new();
    for name in names {
        match noxfile.commands_of(tree, name, &posargs, &command.scope) {
            Some(found) => commands.extend(found),
            None if command.scope.is_searching() => {}
            None => return None,
        }
    }
    (!commands.is_empty()).then_some(commands)
}

impl Noxfile {
    fn read(tree: &Tree, folder: &str) -> Option<Self> {
        let source = Source::parse(Language::Python, tree.text(folder, "noxfile.py")?);
        Some(Self {
            file: path::join(folder, "noxfile.py"),
            names: Names::of(&source),
            source,
        })
    }

    /// Each session's name and function.
    fn sessions(&self) -> Vec<(&str, Node<'_>)> {
        let mut sessions = Vec::new();
        for statement in named_children(self.source.root()) {
            let Some(function) = statement.child_by_field_name("definition") else {
                continue;
            };
            let is_session = |node: &Node<'_>| {
                let decorator = self
                    .source
                    .text_of(*node)
                    .split('(')
                    .next()
                    .unwrap_or_default();
                node.kind() == "decorator" && decorator.trim_end().ends_with("session")
            };
            let Some(decorator) = named_children(statement).into_iter().find(is_session) else {
                continue;
            };
            let call = decorator.named_child(0).and_then(|node| self.call(node));
            let given = call.and_then(|call| self.string(keyword(&call, "name")?));
            sessions.extend(
                given
                    .or_else(|| self.source.field(function, "name"))
                    .map(|name| (name, function)),
            );
        }
        sessions
    }

    /// Those in `nox.options.sessions`, or else all.
    fn default_sessions(&self) -> Vec<&str> {
        let is_option =
            |node: &Node<'_>| self.source.field(*node, "left") == Some("nox.options.sessions");
        match self
            .source
            .nodes()
            .find(is_option)
            .and_then(|node| node.child_by_field_name("right"))
        {
            Some(list) => named_children(list)
                .into_iter()
                .filter_map(|item| self.string(item))
                .collect(),
            None => self.sessions().into_iter().map(|(name, _)| name).collect(),
        }
    }

    /// `None` if there is no such session, or if only Python can tell what it runs.
    fn commands_of(
        &self,
        tree: &Tree,
        name: &str,
        posargs: &str,
        caller: &Scope,
    ) -> Option<Vec<Command>> {
        // `tests-3.12` is the session `tests` on one interpreter.
        let is_meant = |own: &str| {
            name.strip_prefix(own).is_some_and(|rest| {
                rest.is_empty() || rest.starts_with("-3") || rest.starts_with("-pypy")
            })
        };
        let (name, function) = self.sessions().into_iter().find(|(own, _)| is_meant(own))?;
        let mut scope = caller.enter(&self.file, "session", name)?;
        scope.in_managed_environment = true;
        let mut commands = Vec::new();
        let mut pending = named_children(function.child_by_field_name("body")?);
        pending.reverse();
        while let Some(statement) = pending.pop() {
            if statement.kind() == "try_statement" {
                // The body and then `finally` run; a handler does not.
                let blocks = named_children(statement)
                    .into_iter()
                    .filter(|it| it.kind() != "except_clause");
                let blocks =
                    blocks.filter_map(|it| descendants(it).find(|node| node.kind() == "block"));
                pending.extend(
                    blocks
                        .flat_map(named_children)
                        .collect::<Vec<_>>()
                        .into_iter()
                        .rev(),
                );
            } else if let Some((line, inner)) = self.run_in(statement, posargs, &scope) {
                commands.extend(expand(tree, &line, &inner));
            } else if self.apply(tree, statement, &mut scope).is_none()
                && self.matters(statement)
                && !scope.is_searching()
            {
                return None;
            }
        }
        Some(commands)
    }

    /// The line and the scope of a statement that is a literal `session.run(...)`.
    fn run_in(&self, statement: Node<'_>, posargs: &str, scope: &Scope) -> Option<(String, Scope)> {
        let call = self
            .session_call(statement)
            .filter(|call| call.method == "run")?;
        if keyword(&call, "success_codes").is_some() {
            return None;
        }
        let words: Option<Vec<String>> = call
            .args
            .iter()
            .map(|node| self.argument(*node, posargs))
            .collect();
        let mut scope = scope.clone();
        if let Some(variables) = keyword(&call, "env") {
            for pair in Some(variables)
                .filter(|node| node.kind() == "dictionary")
                .map(named_children)?
            {
                let field = |name: &str| self.string(pair.child_by_field_name(name)?);
                scope.set(field("key")?, field("value")?);
            }
        }
        Some((words?.join(" ").trim().into(), scope))
    }

    /// The shell words for `"text"`, `*session.posargs` or `*(session.posargs or ["text"])`.
    fn argument(&self, node: Node<'_>, posargs: &str) -> Option<String> {
        if node.kind() != "list_splat" {
            return self.string(node).map(quote);
        }
        let spread =
            descendants(node).find(|it| ["attribute", "boolean_operator"].contains(&it.kind()))?;
        let first = spread.child_by_field_name("left").unwrap_or(spread);
        if self.source.text_of(first) != "session.posargs" {
            return None;
        }
        let Some(default) = spread
            .child_by_field_name("right")
            .filter(|_| posargs.is_empty())
        else {
            return Some(posargs.into());
        };
        let items = Some(default)
            .filter(|it| ["list", "tuple"].contains(&it.kind()))
            .map(named_children)?;
        let words: Option<Vec<String>> = items
            .into_iter()
            .map(|item| self.string(item).map(quote))
            .collect();
        Some(words?.join(" "))
    }

    /// Applies `session.chdir("text")` or `session.env["text"] = "text"`.
    fn apply(&self, tree: &Tree, statement: Node<'_>, scope: &mut Scope) -> Option<()> {
        if let Some(call) = self
            .session_call(statement)
            .filter(|call| ["chdir", "cd"].contains(&call.method))
        {
            let folder = resolve(&scope.folder, self.string(*call.args.first()?)?);
            scope.folder = folder.filter(|folder| tree.has_folder(folder))?;
            return Some(());
        }
        let assignment = statement.named_child(0)?;
        let target = assignment.child_by_field_name("left")?;
        let name = target
            .child_by_field_name("subscript")
            .filter(|_| self.source.field(target, "value") == Some("session.env"))?;
        scope.set(
            self.string(name)?,
            self.string(assignment.child_by_field_name("right")?)?,
        );
        Some(())
    }

    /// Whether a statement that was not understood may run a command, or change how one runs.
    fn matters(&self, statement: Node<'_>) -> bool {
        let mentions_running = |node: Node<'_>| {
            [".run(", ".chdir(", ".cd(", "session.env"]
                .iter()
                .any(|sign| self.source.text_of(node).contains(sign))
        };
        let helper = |call: Call<'_>| {
            let is_called = |node: &Node<'_>| self.source.field(*node, "name") == Some(call.method);
            named_children(self.source.root())
                .into_iter()
                .find(is_called)
        };
        let mut helpers = descendants(statement)
            .filter_map(|node| self.call(node))
            .filter_map(helper);
        mentions_running(statement) || helpers.any(mentions_running)
    }

    fn session_call<'a>(&'a self, statement: Node<'a>) -> Option<Call<'a>> {
        let call = self.call(
            statement
                .named_child(0)
                .filter(|_| statement.kind() == "expression_statement")?,
        )?;
        (self.source.text_of(call.receiver?) == "session").then_some(call)
    }

    fn call<'a>(&'a self, node: Node<'a>) -> Option<Call<'a>> {
        Call::at(&self.source, &self.names, node)
    }

    fn string(&self, node: Node<'_>) -> Option<&str> {
        string_value(&self.source, node).filter(|text| !text.contains('\\'))
    }
}

fn keyword<'a>(call: &Call<'a>, name: &str) -> Option<Node<'a>> {
    call.keywords
        .iter()
        .find(|(key, _)| *key == name)
        .map(|(_, value)| *value)
}

#[cfg(test)]
mod tests {
    use crate::plan::examples::{steps, steps_of_test};

    fn noxfile(body: &str) -> String {
        format!(
            "def helper(s):\n  s.run('a')\n@nox.session(name='tests')\ndef t(session):\n  {body}\n"
        )
    }

    #[test]
    fn literal_calls_are_steps_and_installs_are_not() {
        let noxfile = noxfile(
            "session.install('.')\n  session.run('pip', 'install', 'a')\n  session.env['A'] = '1'\n  \
             try:\n    session.run('pytest', '-k', 'a b', *(session.posargs or ['tests']), env={'B': '2'})\n  \
             finally:\n    session.run('coverage', 'report')",
        );
        let files = [("noxfile.py", noxfile.as_str())];
        assert_eq!(
            steps(&files),
            [
                "Tests A=1 B=2 pytest -k 'a b' tests",
                "Other? A=1 coverage report"
            ]
        );
        assert_eq!(
            steps_of_test(&files, "nox -s tests-3.12 -- -x")[0],
            "Tests A=1 B=2 pytest -k 'a b' -x"
        );
    }

    #[test]
    fn a_session_that_only_python_can_read_gives_way_to_the_convention() {
        for more in [
            "session.run('pytest', *args)",
            "if a: session.run('b')",
            "helper(session)",
        ] {
            let noxfile = noxfile(&format!("session.run('pytest', 'a')\n  {more}"));
            assert_eq!(
                steps(&[("noxfile.py", &noxfile), ("test_a.py", "")]),
                ["Tests python -m pytest"]
            );
        }
    }
}
