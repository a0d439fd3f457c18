//! Reads the command line of npm, pnpm or yarn: which script it runs, in which packages, with what arguments.

use std::slice::Iter;

use super::Manager;
use crate::plan::scope::Command;
use crate::plan::tree::resolve;
use crate::plan::words::Word;

/// They change what is printed or how much runs at once, and not what fails.
const HARMLESS_OPTIONS: [&str; 17] = [
    "-s",
    "--silent",
    "-q",
    "--quiet",
    "-v",
    "--verbose",
    "--color",
    "--no-color",
    "--stream",
    "--aggregate-output",
    "--parallel",
    "--sequential",
    "--no-bail",
    "--offline",
    "--interlaced",
    "--all",
    "--worktree",
];
/// pnpm and yarn run their own command of this name, even if a script has it too.
const BUILT_IN: [&str; 11] = [
    "install", "add", "remove", "audit", "publish", "pack", "version", "dlx", "dedupe", "link",
    "update",
];

pub(super) struct ScriptCall {
    pub manager: Manager,
    pub folder: String,
    /// With none, it runs in the package around `folder`.
    pub members: Option<MemberChoice>,
    pub name: String,
    pub arguments: Vec<Word>,
    /// A package without the script is passed over.
    pub if_present: bool,
    /// `name` is a program, even if a script has that name.
    pub is_exec: bool,
    /// The script that makes this call is passed over, and does not start again.
    pub skips_caller: bool,
}

#[derive(Default)]
pub(super) struct MemberChoice {
    /// Names or folders, perhaps with `*`. With none, all members.
    pub include: Vec<String>,
    pub exclude: Vec<String>,
    pub with_root: bool,
    pub dependencies_first: bool,
}

impl ScriptCall {
    pub fn parse(command: &Command) -> Option<Self> {
        let (program, rest) = command.words.split_first()?;
        let mut call = Self {
            manager: Manager::named(&program.value)?,
            folder: command.scope.folder.clone(),
            members: None,
            name: String::new(),
            arguments: Vec::new(),
            if_present: false,
            is_exec: false,
            skips_caller: false,
        };
        let mut words = rest.iter();
        call.read_up_to_name(&mut words)?;
        call.read_arguments(words)?;
        Some(call)
    }

    fn read_up_to_name(&mut self, words: &mut Iter<Word>) -> Option<()> {
        let mut expects_name = false;
        loop {
            let word = words
                .next()
                .filter(|word| word.is_literal())?
                .value
                .as_str();
            match (self.manager, word) {
                _ if word.starts_with('-') => self.read_option(word, words)?,
                _ if expects_name => break self.name = word.into(),
                (_, "run" | "run-script") => expects_name = true,
                (Manager::Npm | Manager::Pnpm, "test" | "t" | "tst") => {
                    break self.name = "test".into();
                }
                (Manager::Npm, _) => return None,
                (_, "exec") => (self.is_exec, expects_name) = (true, true),
                (Manager::Pnpm, "recursive") => self.read_option("-r", words)?,
                (Manager::Yarn, "workspace") => {
                    self.members().include.push(words.next()?.value.clone())
                }
                (Manager::Yarn, "workspaces") => _ = self.members(),
                (Manager::Yarn, "foreach") => {
                    self.members().with_root = true;
                    (self.if_present, self.skips_caller) = (true, true);
                }
                _ if BUILT_IN.contains(&word) => return None,
                _ => break self.name = word.into(),
            }
        }
        self.if_present &= !self.is_exec;
        Some(())
    }

    /// npm takes options for itself up to `--`. The others pass on all that follows the name.
    fn read_arguments(&mut self, mut words: Iter<Word>) -> Option<()> {
        if self.manager == Manager::Npm {
            while let Some(word) = words.next().filter(|word| word.value != "--") {
                if word.value.starts_with('-') {
                    self.read_option(&word.value, &mut words)?;
                } else {
                    self.arguments.push(word.clone());
                }
            }
        } else if self.manager == Manager::Yarn
            && words.as_slice().first().is_some_and(|it| it.value == "--")
        {
            words.next();
        }
        self.arguments.extend(words.cloned());
        Some(())
    }

    /// `None` for an option whose effect is not known.
    fn read_option(&mut self, option: &str, words: &mut Iter<Word>) -> Option<()> {
        let (name, attached) = option
            .split_once('=')
            .map_or((option, None), |(name, value)| (name, Some(value)));
        let mut value = || {
            attached
                .map(String::from)
                .or_else(|| words.next().map(|word| word.value.clone()))
        };
        match (self.manager, name) {
            (_, "--if-present") => self.if_present = true,
            (_, "--prefix" | "--dir" | "--cwd" | "-C") => {
                self.folder = resolve(&self.folder, &value()?)?
            }
            (_, "--include-workspace-root") => self.members().with_root = true,
            (Manager::Npm, "--workspaces" | "--ws" | "-ws") if attached != Some("false") => {
                _ = self.members()
            }
            (Manager::Npm, "--workspace" | "-w") | (Manager::Yarn, "--include") => {
                self.members().include.push(value()?);
            }
            (Manager::Yarn, "--exclude") => self.members().exclude.push(value()?),
            (Manager::Yarn, "--topological" | "--topological-dev") => {
                self.members().dependencies_first = true
            }
            (Manager::Pnpm, "--recursive" | "-r") => self.select_as_pnpm(None),
            (Manager::Pnpm, "--filter" | "-F") => self.select_as_pnpm(Some(&value()?)),
            (_, "--loglevel" | "--reporter" | "--workspace-concurrency" | "--jobs" | "-j") => {
                _ = value()?
            }
            _ if HARMLESS_OPTIONS.contains(&name) => {}
            // The short options of `foreach`, as in `-Apt`.
            (Manager::Yarn, _)
                if self.skips_caller && name[1..].chars().all(|it| "AWpivt".contains(it)) =>
            {
                self.members().dependencies_first |= name.contains('t');
            }
            _ => return None,
        }
        Some(())
    }

    fn select_as_pnpm(&mut self, filter: Option<&str>) {
        self.if_present = true;
        let members = self.members();
        members.dependencies_first = true;
        match filter.and_then(|filter| filter.strip_prefix('!')) {
            Some(excluded) => members.exclude.push(excluded.into()),
            None => members.include.extend(filter.map(String::from)),
        }
    }

    fn members(&mut self) -> &mut MemberChoice {
        self.members.get_or_insert_default()
    }
}
