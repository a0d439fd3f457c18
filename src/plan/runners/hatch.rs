//! The scripts of hatch's environments, to be run directly, since hatch itself would install.

use std::sync::LazyLock;

use regex::{Captures, Regex};
use serde_json::Value;

use crate::git::path;
use crate::plan::expansion::expand;
use crate::plan::scope::{Command, Scope};
use crate::plan::tree::{Tree, strings};
use crate::plan::words::appended;

/// Each is an environment and a script.
const TEST_SCRIPTS: [(&str, &str); 7] = [
    ("hatch-test", "run"),
    ("default", "test"),
    ("default", "tests"),
    ("test", "test"),
    ("test", "run"),
    ("tests", "test"),
    ("tests", "run"),
];
const MAX_TEMPLATES: usize = 8;

static FIELD: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"\{(args|root|env|verbosity|matrix|env_\w+)(?::([^{}]*))?\}")
        .expect("the pattern is valid")
});

struct Environment {
    file: String,
    name: String,
    /// Its own table, and then those that it inherits from.
    tables: Vec<Value>,
}

/// Those of the script that runs the tests.
pub(in crate::plan) fn test_commands(tree: &Tree, scope: &Scope) -> Option<Vec<Command>> {
    TEST_SCRIPTS.iter().find_map(|(environment, script)| {
        let environment = Environment::read(tree, &scope.folder, environment)?;
        environment.run_script(tree, script, "", &environment.scope(scope))
    })
}

pub(super) fn follow(tree: &Tree, command: &Command) -> Option<Vec<Command>> {
    let words = command.after_python_program("hatch")?;
    let values: Vec<&str> = words.iter().map(|word| word.value.as_str()).collect();
    let (chosen, rest) = match values[..] {
        ["run", ..] => ("default", &words[1..]),
        ["-e" | "--env", name, "run", ..] => (name, &words[3..]),
        ["test"] => {
            return test_commands(tree, &command.scope)
                .or_else(|| Some(expand(tree, "pytest", &command.scope)));
        }
        _ => return None,
    };
    // `+py=3.12` picks a row of the environment's matrix.
    let first = rest
        .iter()
        .position(|word| !word.value.starts_with(['+', '-']))?;
    let (target, arguments) = rest[first..].split_first()?;
    let (name, program) = target
        .value
        .split_once(':')
        .unwrap_or((chosen, &target.value));
    let environment = Environment::read(tree, &command.scope.folder, name.split('.').next()?)?;
    environment.run_line(
        tree,
        &appended(program, arguments),
        &environment.scope(&command.scope),
    )
}

impl Environment {
    fn read(tree: &Tree, folder: &str, name: &str) -> Option<Self> {
        let (own_file, pyproject) = (
            tree.document(folder, "hatch.toml"),
            tree.document(folder, "pyproject.toml"),
        );
        let (file, environments) = match own_file.get("envs") {
            Some(environments) => ("hatch.toml", environments),
            None => ("pyproject.toml", &pyproject["tool"]["hatch"]["envs"]),
        };
        if name != "default" {
            environments.get(name)?;
        }
        let template = |name: &&str| {
            let table = &environments[*name];
            let stands_alone = table["detached"] == true || name.starts_with("hatch-");
            Some(table["template"].as_str().unwrap_or("default"))
                .filter(|next| next != name && !stands_alone)
        };
        let names = std::iter::successors(Some(name), template).take(MAX_TEMPLATES);
        let tables = names.map(|name| environments[name].clone()).collect();
        Some(Self {
            file: path::join(folder, file),
            name: name.into(),
            tables,
        })
    }

    fn scope(&self, caller: &Scope) -> Scope {
        let mut scope = Scope {
            in_managed_environment: true,
            ..caller.clone()
        };
        let variables = self
            .tables
            .iter()
            .find_map(|table| table["env-vars"].as_object());
        for (name, value) in variables.into_iter().flatten() {
            if let Some(value) = value.as_str().and_then(|value| fill_in(value, "")) {
                scope.set(name, &value);
            }
        }
        scope
    }

    fn script(&self, name: &str) -> Option<&Value> {
        self.tables.iter().find_map(|table| {
            table["scripts"]
                .get(name)
                .or_else(|| table["extra-scripts"].get(name))
        })
    }

    /// A line may start with the name of a script.
    fn run_line(&self, tree: &Tree, line: &str, scope: &Scope) -> Option<Vec<Command>> {
        if let Some(line) = line.strip_prefix("- ") {
            return Some(vec![Command::tolerated(line, scope.clone())]);
        }
        let (first, arguments) = line.split_once(' ').unwrap_or((line, ""));
        match self.script(first) {
            Some(_) => self.run_script(tree, first, arguments, scope),
            None => Some(expand(tree, line, scope)),
        }
    }

    fn run_script(
        &self,
        tree: &Tree,
        name: &str,
        arguments: &str,
        caller: &Scope,
    ) -> Option<Vec<Command>> {
        let scope = caller.enter(&self.file, "script", &format!("{}:{name}", self.name))?;
        let lines = strings(self.script(name)?);
        let mut commands = Vec::new();
        for line in lines.into_iter().filter(|_| scope.may_follow_call(tree)) {
            commands.extend(self.run_line(tree, fill_in(line, arguments)?.trim(), &scope)?);
        }
        scope.may_follow_call(tree).then_some(commands)
    }
}

/// `None` if the text has a field that only hatch can fill in.
fn fill_in(text: &str, arguments: &str) -> Option<String> {
    let mut is_complete = true;
    let filled = FIELD.replace_all(text, |field: &Captures| {
        let detail = field.get(2).map_or("", |detail| detail.as_str());
        match (&field[1], detail.split_once(':')) {
            ("args", _) if arguments.is_empty() => detail.to_owned(),
            ("args", _) => arguments.into(),
            ("root", _) if detail.is_empty() => ".".into(),
            ("env", Some((_, default))) => default.into(),
            _ => {
                is_complete = false;
                String::new()
            }
        }
    });
    (is_complete && !filled.contains("{args")).then(|| filled.into())
}

#[cfg(test)]
mod tests {
    use crate::plan::examples::{steps, steps_of_test};

    #[test]
    fn scripts_call_scripts_and_inherit_them() {
        let config = "[envs.default]\nenv-vars = { A = '1' }\nscripts.unit = 'pytest {args:tests}'\n\
            [envs.test.scripts]\nrun = ['unit -q', '- coverage xml']";
        let files = [("hatch.toml", config), ("a.py", "")];
        assert_eq!(
            steps(&files),
            ["Tests A=1 pytest -q", "Other? A=1 coverage xml || true"]
        );
        assert_eq!(
            steps_of_test(&files, "hatch run unit"),
            ["Tests A=1 pytest tests"]
        );
        assert_eq!(
            steps_of_test(&files, "hatch run +py=3.12 test:pytest -x"),
            ["Tests A=1 pytest -x"]
        );
    }
}
