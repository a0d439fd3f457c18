//! The commands of tox's environments, to be run directly, since tox itself would install.

mod config;
mod environment;
mod factors;

use self::config::Config;
use self::environment::{Environment, ROOT, SCRATCH, absolute, shell_word};
use self::factors::{names_an_interpreter, names_in};
use crate::plan::expansion::expand;
use crate::plan::projects::below;
use crate::plan::scope::{Command, Scope};
use crate::plan::tree::{Tree, resolve};
use crate::plan::words::{is_variable_name, joined};

const TEST_NAMES: [&str; 5] = ["test", "tests", "unit", "unittests", "pytest"];
const HARMLESS_WORDS: [&str; 11] = [
    "run",
    "r",
    "run-parallel",
    "p",
    "-p",
    "--parallel",
    "auto",
    "-q",
    "-v",
    "-vv",
    "--skip-pkg-install",
];
const HARMLESS_OPTIONS_WITH_VALUE: [&str; 4] = [
    "--installpkg",
    "--colored",
    "--skip-missing-interpreters",
    "--workdir",
];

/// Those of the environment that runs the tests.
pub(in crate::plan) fn test_commands(tree: &Tree, scope: &Scope) -> Option<Vec<Command>> {
    let config = Config::read(tree, &scope.folder)?;
    commands_of(tree, &config, &test_environment(&config), "", scope)
}

pub(super) fn follow(tree: &Tree, command: &Command) -> Option<Vec<Command>> {
    let mut words = command.after_python_program("tox")?.iter();
    let config = Config::read(tree, &command.scope.folder)?;
    let mut names = command
        .scope
        .literal("TOXENV")
        .map(|list| names_in(&list))
        .unwrap_or_default();
    while let Some(word) = words.next().filter(|word| word.value != "--") {
        let (option, attached) = word
            .value
            .split_once('=')
            .map_or((&*word.value, None), |(a, b)| (a, Some(b)));
        match option {
            "-e" => names = names_in(&words.next().filter(|list| list.is_literal())?.value),
            _ if option.starts_with("-e") && word.is_literal() => {
                names = names_in(attached.unwrap_or(&option[2..]))
            }
            _ if HARMLESS_OPTIONS_WITH_VALUE.contains(&option) && attached.is_none() => {
                _ = words.next()
            }
            _ if HARMLESS_WORDS.contains(&option)
                || HARMLESS_OPTIONS_WITH_VALUE.contains(&option) => {}
            _ => return None,
        }
    }
    if names.is_empty() {
        names = default_environments(&config);
    }
    let posargs = joined(words.as_slice());
    let mut commands: Vec<Command> = Vec::new();
    for name in &names {
        match commands_of(tree, &config, name, &posargs, &command.scope) {
            Some(found) => commands.extend(found),
            None if command.scope.is_searching() => {}
            None => return None,
        }
    }
    (!commands.is_empty()).then_some(commands)
}

fn listed_environments(config: &Config) -> Vec<String> {
    config
        .lines("tox", "envlist")
        .unwrap_or_default()
        .iter()
        .flat_map(|line| names_in(line))
        .collect()
}

fn test_environment(config: &Config) -> String {
    let has_commands = |name: &String| {
        Environment::new(config, name, "")
            .setting("commands")
            .is_none_or(|lines| !lines.is_empty())
    };
    let mut candidates = listed_environments(config);
    candidates.retain(|name| names_an_interpreter(name));
    // Next to `py312` there may be `py312-lint`, with a section of its own.
    candidates.sort_by_key(|name| Environment::new(config, name, "").own_section().is_some());
    candidates.extend(["py"].into_iter().chain(TEST_NAMES).map(String::from));
    candidates
        .into_iter()
        .find(has_commands)
        .unwrap_or_else(|| "py".into())
}

/// What plain `tox` runs. There is one interpreter here, so the environments that only vary it count as one.
fn default_environments(config: &Config) -> Vec<String> {
    let tests = test_environment(config);
    let mut names = listed_environments(config);
    let is_variant = |name: &str| {
        (names_an_interpreter(name) || name.starts_with("py2") || name.starts_with("pypy"))
            && Environment::new(config, name, "").own_section().is_none()
    };
    names.retain(|name| *name == tests || !is_variant(name));
    if !names.contains(&tests) {
        names.insert(0, tests);
    }
    names
}

/// `None` if they need something that only tox knows.
fn commands_of(
    tree: &Tree,
    config: &Config,
    name: &str,
    posargs: &str,
    caller: &Scope,
) -> Option<Vec<Command>> {
    let environment = Environment::new(config, name, posargs);
    if environment
        .setting("ignore_outcome")?
        .iter()
        .any(|value| value.eq_ignore_ascii_case("true"))
    {
        return Some(Vec::new());
    }
    let mut scope = caller.enter(&config.file, "environment", name)?;
    scope.in_managed_environment = true;
    if let Some(folder) = environment.setting("changedir")?.first() {
        scope.folder =
            resolve(&caller.folder, &folder.replace(ROOT, ".")).filter(|it| tree.has_folder(it))?;
    }
    let depth = below(&caller.folder, &scope.folder)
        .split('/')
        .filter(|name| !name.is_empty())
        .count();
    let way_to_root = if depth == 0 {
        ".".into()
    } else {
        vec![".."; depth].join("/")
    };
    for line in environment.setting("setenv")? {
        let (variable, value) = line
            .split_once('=')
            .map(|(name, value)| (name.trim(), value.trim()))?;
        // Such a variable keeps the environments' files apart, and there is only one here.
        if is_variable_name(variable) && !value.contains(SCRATCH) {
            scope.variables.push(format!(
                "{variable}={}",
                shell_word(value, &absolute(&way_to_root))
            ));
        }
    }
    let mut commands = Vec::new();
    for key in ["commands_pre", "commands", "commands_post"] {
        for line in environment.setting(key)? {
            match line.strip_prefix('-').or_else(|| line.strip_prefix("'-'")) {
                Some(line) => commands.push(Command::tolerated(
                    &shell_line(line, &way_to_root)?,
                    scope.clone(),
                )),
                None => commands.extend(expand(tree, &shell_line(&line, &way_to_root)?, &scope)),
            }
        }
    }
    Some(commands)
}

/// tox starts a command without a shell, so its words are quoted for one.
fn shell_line(line: &str, way_to_root: &str) -> Option<String> {
    let mut words = shlex::split(line)?;
    // pytest empties this folder, so it must not be the shared one. Its own default is as good.
    if let Some(index) = words.iter().position(|word| word == "--basetemp") {
        words.drain(index..words.len().min(index + 2));
    }
    words.retain(|word| !word.starts_with("--basetemp="));
    let shell_words = words.iter().map(|word| {
        if word == "!" {
            word.clone()
        } else {
            shell_word(word, way_to_root)
        }
    });
    Some(shell_words.collect::<Vec<_>>().join(" "))
}

#[cfg(test)]
mod tests {
    use crate::plan::examples::{describe, plan, steps, steps_of_test};

    const TOX_INI: &str = "[tox]\nenvlist = lint, py{27, 312}-dj{4,5}\n[base]\nflags = -q\n\
        [testenv]\nchangedir = tests\nsetenv =\n  PYTHONPATH = {toxinidir}/src\n  COVERAGE_FILE = {envdir}/c\n  \
        dj4: OLD = {env:OLD:a b}\ncommands_pre = pip install .\ncommands =\n  # Why.\n  py27: nosetests\n  \
        !py27-dj4: {envpython} -m pytest {[base]flags} \\\n    --basetemp={envtmpdir} {posargs:{toxinidir}/a*}\n  \
        coverage report\n[testenv:lint]\nchangedir = .\nsetenv =\ncommands = flake8";

    #[test]
    fn the_first_python_environment_is_run_directly() {
        let steps = plan(&[("tox.ini", TOX_INI), ("tests/test_a.py", "")]).steps;
        let expected = [
            "Tests PYTHONPATH=\"$PWD\"/../src OLD='a b' python -m pytest -q '../a*' (in tests)",
            "Other? PYTHONPATH=\"$PWD\"/../src OLD='a b' coverage report (in tests)",
            "Lint? flake8",
        ];
        assert_eq!(describe(&steps), expected);
        assert_eq!(describe(&steps[0].fallback), ["Tests python -m pytest"]);
    }

    #[test]
    fn a_call_picks_environments_and_passes_arguments() {
        let files = [(
            "tox.ini",
            "[tox]\nenvlist=py311,py312,l\n[testenv]\ncommands=pytest []\n[testenv:l]\ncommands=mypy",
        )];
        assert_eq!(
            steps_of_test(&files, "tox"),
            ["Tests pytest", "Types? mypy"]
        );
        assert_eq!(
            steps_of_test(&files, "python -m tox -e py -- -k 'a b'"),
            ["Tests pytest -k 'a b'", "Types? mypy"]
        );
    }

    #[test]
    fn the_config_may_be_toml() {
        let config = "[tool.tox.env_run_base]\nset_env = { A = 'b' }\n\
            commands = [['pytest', '-k', 'a b', { replace = 'posargs', default = ['tests'], extend = true }]]";
        assert_eq!(
            steps(&[("pyproject.toml", config), ("a.py", "")]),
            ["Tests A=b pytest -k 'a b' tests"]
        );
    }

    #[test]
    fn an_environment_that_needs_tox_gives_way_to_the_convention() {
        for setting in [
            "commands = pytest {envsitepackagesdir}",
            "commands = {[testenv]commands}",
            "commands = python setup.py test",
        ] {
            let config = format!("[testenv]\n{setting}");
            assert_eq!(
                steps(&[("tox.ini", &config), ("test_a.py", "")]),
                ["Tests python -m pytest"]
            );
        }
    }
}
