//! The builds that tests depend on, and that their command leaves to the developer.

use super::{Tested, script_commands};
use crate::git::path;
use crate::plan::kinds::is_build_task;
use crate::plan::projects::glob_in;
use crate::plan::runners::packages::{Package, Workspace};
use crate::plan::scope::Command;
use crate::plan::tree::Tree;
use crate::plan::{BuildInputs, Step};
use crate::report::StepKind;

/// What a package with a `src` folder is built from.
const SOURCES: [&str; 3] = ["src/**", "*.json", "*.{js,mjs,cjs,ts,mts,cts}"];

/// For the packages of the workspace, or the single package, at `root`.
pub(super) fn needed(tree: &Tree, root: &str, tested: &[Tested]) -> Vec<Step> {
    let Ok(root_package) = Package::read(tree, root) else { return Vec::new() };
    let workspace =
        Workspace::around(tree, root).unwrap_or(Workspace { root: root_package, members: Vec::new() });
    let is_unbuilt =
        |package: &&Package| !package.built_entries(tree).is_empty() && !is_built_by_tests(package, tested);
    let imported: Vec<&Package> =
        imported_members(&workspace, tested).into_iter().filter(is_unbuilt).collect();
    let all_build_themselves = imported.iter().all(|member| member.script("build").is_some());
    let builds_at_root =
        !all_build_themselves || (imported.is_empty() && ci_builds_first(tree, &workspace.root));
    if builds_at_root && workspace.root.script("build").is_some() {
        let all = workspace.members.iter().chain([&workspace.root]);
        let built: Vec<&Package> = all.filter(is_unbuilt).collect();
        return build_steps(tree, &workspace, &workspace.root, &built);
    }
    imported.iter().flat_map(|member| build_steps(tree, &workspace, member, &[member])).collect()
}

/// The members that a tested one depends on, each after its own dependencies.
fn imported_members<'a>(workspace: &'a Workspace, tested: &[Tested]) -> Vec<&'a Package> {
    let is_tested =
        |package: &&Package| tested.iter().any(|it| path::is_under(&package.folder, &it.package.folder));
    let importers: Vec<&Package> =
        workspace.members.iter().chain([&workspace.root]).filter(is_tested).collect();
    let needed = workspace.with_dependencies(&importers);
    let is_imported =
        |member: &&Package| member.name().is_some_and(|name| needed.iter().any(|it| it.depends_on(name)));
    needed.iter().copied().filter(is_imported).collect()
}

fn is_built_by_tests(package: &Package, tested: &[Tested]) -> bool {
    let builds_it = |command: &Command| {
        let is_build = command.scope.tasks.iter().any(|task| is_build_task(&task.name))
            || command.arguments().contains(&"build")
            || command.to_step().kind == StepKind::Build;
        is_build && path::is_under(&package.folder, &command.scope.folder)
    };
    tested.iter().flat_map(|tested| &tested.commands).any(builds_it)
}

fn ci_builds_first(_tree: &Tree, _root: &Package) -> bool {
    false
}

/// The `build` script of `builder`, which writes the entry points of `built`.
fn build_steps(tree: &Tree, workspace: &Workspace, builder: &Package, built: &[&Package]) -> Vec<Step> {
    if built.is_empty() || builder.script("build").is_none() {
        return Vec::new();
    }
    let mut inputs = BuildInputs::default();
    // A bundler copies a package's dependencies into it.
    for package in workspace.with_dependencies(built) {
        let has_src = tree.has_folder(&path::join(&package.folder, "src"));
        let patterns = if has_src { &SOURCES[..] } else { &["**"] };
        inputs.sources.extend(patterns.iter().map(|pattern| glob_in(&package.folder, pattern)));
    }
    inputs.products = built.iter().flat_map(|package| package.built_entries(tree)).collect();
    let to_build_step =
        |command: &Command| Step { kind: StepKind::Build, inputs: Some(inputs.clone()), ..command.to_step() };
    script_commands(tree, builder, "build").iter().map(to_build_step).collect()
}
