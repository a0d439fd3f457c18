//! Reads a `--test` command that runs pytest or unittest.

use crate::git::path::file_name;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Framework {
    Pytest,
    Unittest,
}

#[derive(Debug, Clone, Default, PartialEq)]
pub(super) struct TestCommand {
    pub framework: Option<Framework>,
    pub args: Vec<String>,
    pub variables: Vec<(String, String)>,
    /// The interpreter, if the command picks one.
    pub python: Option<String>,
    /// The whole line, when only a shell can run it. The driver then joins pytest as a plug-in.
    pub through_shell: Option<String>,
}

/// These run a command in the project's environment, which regreen finds by itself.
const ENVIRONMENT_MANAGERS: [&str; 6] = ["uv", "poetry", "pipenv", "pdm", "hatch", "pixi"];

impl TestCommand {
    /// `None` if the command does not say that it runs either framework.
    pub fn parse(line: &str) -> Option<Self> {
        let words = shlex::split(line)?;
        let is_plain = !line.contains(['$', '`', '*', '\n'])
            && !words.iter().any(|word| word.starts_with(['&', '|', '<', '>']) || word.ends_with(';'));
        is_plain.then(|| Self::plain(&words)).flatten().or_else(|| {
            let runs = words.iter().filter(|word| file_name(word) == "pytest").count();
            // Only the first pytest would report, and a second one's failures would be lost.
            (runs == 1).then(|| Self { through_shell: Some(line.into()), ..Self::default() })
        })
    }

    fn plain(mut words: &[String]) -> Option<Self> {
        let mut command = Self::default();
        while let Some((name, value)) = words.first()?.split_once('=') {
            command.variables.push((name.into(), value.into()));
            words = &words[1..];
        }
        if ENVIRONMENT_MANAGERS.contains(&words[0].as_str()) && words.get(1)? == "run" {
            words = &words[2..];
        }
        let (program, rest) = words.split_first()?;
        let (module, args) = match (file_name(program), rest) {
            ("pytest" | "py.test", args) => {
                command.python = program.rsplit_once('/').map(|(folder, _)| format!("{folder}/python"));
                ("pytest", args)
            }
            (name, [flag, module, args @ ..]) if name.starts_with("python") && flag == "-m" => {
                command.python = (program != "python" && program != "python3").then(|| program.clone());
                (module.as_str(), args)
            }
            _ => return None,
        };
        command.framework = Some(match module {
            "pytest" => Framework::Pytest,
            "unittest" => Framework::Unittest,
            _ => return None,
        });
        command.args = args.to_vec();
        Some(command)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_plain_command_is_taken_apart() {
        let command = TestCommand::parse("TZ=UTC uv run python3.12 -m pytest -k 'not slow'").unwrap();
        assert_eq!(command.args, ["-k", "not slow"]);
        assert_eq!(command.variables, [("TZ".into(), "UTC".into())]);
        assert_eq!((command.python.as_deref(), command.through_shell), (Some("python3.12"), None));
    }

    #[test]
    fn other_commands_go_through_the_shell_or_to_another_runner() {
        assert!(TestCommand::parse("cd api && pytest").unwrap().through_shell.is_some());
        for line in ["cargo test", "", "A=1", "pytest a && pytest b"] {
            assert_eq!(TestCommand::parse(line), None, "{line}");
        }
    }
}
