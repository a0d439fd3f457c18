//! The scripts of a `package.json`, as npm, pnpm and yarn run them.

mod call;
mod manager;
mod package;
mod run_all;
mod workspace;

use regex::Regex;

use self::call::ScriptCall;
pub(in crate::plan) use self::manager::Manager;
pub(in crate::plan) use self::package::Package;
pub(super) use self::run_all::follow as follow_run_all;
pub(in crate::plan) use self::workspace::Workspace;
use crate::git::path;
use crate::lang::Language;
use crate::plan::expansion::expand;
use crate::plan::scope::{Command, Scope};
use crate::plan::tree::Tree;
use crate::plan::words::{Word, appended, values, variables_read_by};
use crate::tools::recognise;

pub(super) fn follow(tree: &Tree, command: &Command) -> Option<Vec<Command>> {
    let call = ScriptCall::parse(command)?;
    let here = Package::around(tree, &call.folder)?;
    let packages = match &call.members {
        None => vec![here],
        Some(choice) => Workspace::around(tree, &here.folder)?.select(choice, &call.folder)?,
    };
    let mut commands = Vec::new();
    for package in packages {
        let scripts = scripts_called(&call, &package);
        if scripts.is_empty() && !call.if_present {
            commands.extend(run_program(tree, &call, &package, &command.scope)?);
        }
        for name in scripts {
            let is_calling_itself = command
                .scope
                .enter(&package.file(), "script", name)
                .is_none();
            if !(is_calling_itself && call.skips_caller) {
                commands.extend(run_script(
                    tree,
                    call.manager,
                    &package,
                    name,
                    &call.arguments,
                    &command.scope,
                )?);
            }
        }
    }
    // Whether running nothing is an error is for the manager to say.
    (!commands.is_empty() || call.if_present && call.manager == Manager::Npm).then_some(commands)
}

/// pnpm takes `/^test:/` for all the scripts that match.
fn scripts_called<'a>(call: &ScriptCall, package: &'a Package) -> Vec<&'a str> {
    let pattern = call
        .name
        .strip_prefix('/')
        .and_then(|name| name.strip_suffix('/'));
    let pattern = pattern
        .filter(|_| call.manager == Manager::Pnpm)
        .and_then(|text| Regex::new(text).ok());
    let is_called = |name: &&str| {
        pattern
            .as_ref()
            .map_or(*name == call.name, |pattern| pattern.is_match(name))
    };
    package
        .script_names()
        .filter(is_called)
        .filter(|_| !call.is_exec)
        .collect()
}

/// `yarn jest` starts a dependency's program.
fn run_program(
    tree: &Tree,
    call: &ScriptCall,
    package: &Package,
    caller: &Scope,
) -> Option<Vec<Command>> {
    let words = [vec![call.name.clone()], values(&call.arguments)].concat();
    let is_program = call.is_exec || package.depends_on(&call.name) || recognise(&words).is_some();
    if call.manager == Manager::Npm || !is_program {
        return None;
    }
    Some(expand(
        tree,
        &appended(&call.name, &call.arguments),
        &scope_in(tree, package, caller),
    ))
}

pub(in crate::plan) fn scope_in(tree: &Tree, package: &Package, caller: &Scope) -> Scope {
    let scope = Scope {
        folder: package.folder.clone(),
        launcher: manager::launcher(tree, &package.folder),
        ..caller.clone()
    };
    scope.for_language(Language::JavaScript)
}

/// The commands of a script, with those of its `pre` and `post` scripts if the manager runs them.
pub(in crate::plan) fn run_script(
    tree: &Tree,
    manager: Manager,
    package: &Package,
    name: &str,
    arguments: &[Word],
    caller: &Scope,
) -> Option<Vec<Command>> {
    let mut commands = Vec::new();
    let runs_hooks = manager.runs_hooks(tree, &package.folder);
    for (script, arguments) in [
        (format!("pre{name}"), &[][..]),
        (name.into(), arguments),
        (format!("post{name}"), &[]),
    ] {
        let Some(line) = package
            .script(&script)
            .filter(|_| runs_hooks || script == name)
        else {
            continue;
        };
        let mut scope = scope_in(
            tree,
            package,
            &caller.enter(&package.file(), "script", &script)?,
        );
        scope
            .variables
            .retain(|variable| !is_set_by_manager(variable));
        scope.set("npm_lifecycle_event", &script);
        for (variable, value) in package.variables() {
            scope.set(&variable, &value);
        }
        if lacks_variables(line, &scope) && !scope.is_searching() {
            return None;
        }
        commands.extend(expand(tree, &appended(line, arguments), &scope));
    }
    Some(commands)
}

fn is_set_by_manager(variable: &str) -> bool {
    variable.starts_with("npm_lifecycle_event=") || variable.starts_with("npm_package_")
}

/// Whether the line reads one of the many other variables that only the manager can set.
fn lacks_variables(line: &str, scope: &Scope) -> bool {
    let is_managers =
        |name: &str| name.starts_with("npm_") || ["INIT_CWD", "PROJECT_CWD"].contains(&name);
    variables_read_by(line).any(|name| is_managers(name) && !scope.defines(name))
}

fn nearest_with<'a>(tree: &Tree, folder: &'a str, name: &str) -> Option<&'a str> {
    path::ancestors(folder).find(|folder| tree.has(folder, name))
}
