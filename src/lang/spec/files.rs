//! The names of a language's files.

use std::sync::LazyLock;

use super::join;

/// Patterns for names, in lower case.
pub(crate) struct Files {
    pub tests: &'static [&'static str],
    /// For paths of this language's own files, where no pattern can tell a test.
    pub is_test: Option<fn(&str) -> bool>,
    /// The test runner's config and plug-ins.
    pub runner_config: &'static [&'static str],
    /// Whole names, in their own letter case, of the files that make a folder a project.
    pub manifests: &'static [&'static str],
    /// Manifests, lock files and build scripts.
    pub dependencies: &'static [&'static str],
    /// Those manifests that can configure the test runner too.
    pub manifests_with_runner_config: &'static [&'static str],
    /// Folders of installed packages and of the package manager's own settings.
    pub installed_folders: &'static [&'static str],
    /// Files that offer what they import to the users of their package.
    pub package_roots: &'static [&'static str],
    /// Stems of the files that are imported by their folder's name.
    pub index_stems: &'static [&'static str],
}

/// Every language's names. A manifest's path does not say which language it is for.
pub(crate) static FILES: LazyLock<Files> = LazyLock::new(|| Files {
    tests: join(|it| it.files.tests),
    is_test: None,
    runner_config: join(|it| it.files.runner_config),
    manifests: join(|it| it.files.manifests),
    dependencies: join(|it| it.files.dependencies),
    manifests_with_runner_config: join(|it| it.files.manifests_with_runner_config),
    installed_folders: join(|it| it.files.installed_folders),
    package_roots: join(|it| it.files.package_roots),
    index_stems: join(|it| it.files.index_stems),
});
