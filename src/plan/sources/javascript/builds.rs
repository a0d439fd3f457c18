//! The builds that tests depend on, and that their command leaves to the developer.

use super::{Tested, script_commands};
use crate::git::path;
use crate::lang::Language;
use crate::plan::kinds::is_build_task;
use crate::plan::network::needs_registry;
use crate::plan::projects::glob_in;
use crate::plan::runners::packages::{Package, Workspace};
use crate::plan::scope::Command;
use crate::plan::tree::Tree;
use crate::plan::{BuildInputs, Step, ci};
use crate::report::StepKind;

/// What a package with a `src` folder is built from.
const SOURCES: [&str; 3] = ["src/**", "*.json", "*.{js,mjs,cjs,ts,mts,cts}"];

/// For the packages of the workspace, or the single package, at `root`.
pub(super) fn needed(tree: &Tree, root: &str, tested: &[Tested]) -> Vec<Step> {
    let Ok(root_package) = Package::read(tree, root) else {
        return Vec::new();
    };
    let workspace = Workspace::around(tree, root).unwrap_or(Workspace {
        root: root_package,
        members: Vec::new(),
    });
    if workspace.members.is_empty() && workspace.root.built_entries(tree).is_empty() {
        return Vec::new();
    }
    let is_unbuilt = |package: &&Package| {
        !package.built_entries(tree).is_empty() && !is_built_by_tests(package, tested)
    };
    let imported: Vec<&Package> = imported_members(&workspace, tested)
        .into_iter()
        .filter(is_unbuilt)
        .collect();
    let all_build_themselves = imported
        .iter()
        .all(|member| member.script("build").is_some());
    let has_root_build = workspace.root.script("build").is_some();
    if has_root_build && (!all_build_themselves || ci_builds_first(tree, &workspace.root)) {
        let built: Vec<&Package> = workspace
            .members
            .iter()
            .chain([&workspace.root])
            .filter(is_unbuilt)
            .collect();
        // The root's build may pass over a member that nothing imports, whose entry point then stays missing.
        let certainly_built = if imported.is_empty() {
            &built
        } else {
            &imported
        };
        return build_steps(
            tree,
            &workspace.root,
            &inputs(tree, &workspace, &built, certainly_built),
        );
    }
    let own_build = |member: &&Package| {
        build_steps(
            tree,
            member,
            &inputs(tree, &workspace, &[member], &[member]),
        )
    };
    imported.iter().flat_map(own_build).collect()
}

/// The members that a tested one depends on, each after its own dependencies.
fn imported_members<'a>(workspace: &'a Workspace, tested: &[Tested]) -> Vec<&'a Package> {
    let is_tested = |package: &&Package| {
        tested
            .iter()
            .any(|it| path::is_under(&package.folder, &it.package.folder))
    };
    let importers: Vec<&Package> = workspace
        .members
        .iter()
        .chain([&workspace.root])
        .filter(is_tested)
        .collect();
    let needed = workspace.with_dependencies(&importers);
    let is_imported = |member: &&Package| {
        member
            .name()
            .is_some_and(|name| needed.iter().any(|it| it.depends_on(name)))
    };
    needed.iter().copied().filter(is_imported).collect()
}

fn is_built_by_tests(package: &Package, tested: &[Tested]) -> bool {
    let builds_it = |command: &Command| {
        let is_build = command
            .scope
            .tasks
            .iter()
            .any(|task| is_build_task(&task.name))
            || command.arguments().contains(&"build")
            || command.to_step().kind == StepKind::Build;
        is_build && path::is_under(&package.folder, &command.scope.folder)
    };
    tested
        .iter()
        .flat_map(|tested| &tested.commands)
        .any(builds_it)
}

fn ci_builds_first(tree: &Tree, root: &Package) -> bool {
    let is_in_build = |command: &Command| {
        command
            .scope
            .tasks
            .iter()
            .any(|task| task.name == "build" && task.file == root.file())
    };
    let is_test = |command: &Command| {
        let runs_tests = command.scope.tasks.iter().any(|task| task.name == "test")
            || command.to_step().kind == StepKind::Tests;
        runs_tests && command.scope.language == Some(Language::JavaScript)
    };
    ci::jobs(tree).iter().any(|job| {
        job.iter()
            .skip_while(|command| !is_in_build(command))
            .any(is_test)
    })
}

/// The sources of the packages that are `read`, and the entry points of those that are `written`.
fn inputs(
    tree: &Tree,
    workspace: &Workspace,
    read: &[&Package],
    written: &[&Package],
) -> BuildInputs {
    let mut sources = Vec::new();
    // A bundler copies a package's dependencies into it.
    for package in workspace.with_dependencies(read) {
        let has_src = tree.has_folder(&path::join(&package.folder, "src"));
        let patterns = if has_src { &SOURCES[..] } else { &["**"] };
        sources.extend(
            patterns
                .iter()
                .map(|pattern| glob_in(&package.folder, pattern)),
        );
    }
    BuildInputs {
        sources,
        products: written
            .iter()
            .flat_map(|package| package.built_entries(tree))
            .collect(),
    }
}

fn build_steps(tree: &Tree, builder: &Package, inputs: &BuildInputs) -> Vec<Step> {
    if inputs.products.is_empty() || builder.script("build").is_none() {
        return Vec::new();
    }
    let mut commands = script_commands(tree, builder, "build");
    commands.retain(|command| !needs_registry(command));
    let to_build_step = |command: &Command| Step {
        kind: StepKind::Build,
        inputs: Some(inputs.clone()),
        ..command.to_step()
    };
    commands.iter().map(to_build_step).collect()
}
