//! The tests of each crate and Cargo workspace.

use super::{Chain, chain_of, make};
use crate::error::Result;
use crate::git::path;
use crate::lang::Language;
use crate::plan::scope::Scope;
use crate::plan::tree::Tree;
use crate::plan::{Choices, projects};

pub(super) fn tests(tree: &Tree, choices: Choices<'_>, _earlier: &[Chain]) -> Result<Vec<Chain>> {
    let (mut chains, mut workspaces) = (Vec::new(), Vec::new());
    for folder in projects::with_manifest(tree, choices.folder, "Cargo.toml") {
        if workspaces
            .iter()
            .any(|root: &&str| path::is_under(folder, root))
        {
            continue;
        }
        // Cargo itself says what is wrong with a manifest that does not parse.
        let manifest = tree.try_document(folder, "Cargo.toml").unwrap_or_default();
        let workspace = manifest.get("workspace");
        workspaces.extend(workspace.map(|_| folder));
        let takes_all_members =
            workspace.is_some_and(|table| table.get("default-members").is_none());
        let convention = convention(
            tree,
            folder,
            if takes_all_members {
                " --workspace"
            } else {
                ""
            },
        );
        chains.push(make::test_target_or(
            tree,
            folder,
            Language::Rust,
            convention,
        ));
    }
    Ok(chains)
}

fn convention(tree: &Tree, folder: &str, flags: &str) -> Chain {
    let scope =
        |file: &str| Scope::new(folder, path::join(folder, file)).for_language(Language::Rust);
    let plain = chain_of(tree, &format!("cargo test{flags}"), &scope("Cargo.toml"));
    if !tree.has(folder, ".config/nextest.toml") {
        return plain;
    }
    let mut nextest = chain_of(
        tree,
        &format!("cargo nextest run{flags}"),
        &scope(".config/nextest.toml"),
    );
    nextest[0].fallback = plain;
    nextest
}

#[cfg(test)]
mod tests {
    use crate::plan::Choices;
    use crate::plan::examples::{describe, plan, steps, steps_with};

    #[test]
    fn a_workspace_runs_its_members_unless_it_names_default_ones() {
        let members = [
            ("a/Cargo.toml", ""),
            ("a/src/lib.rs", ""),
            ("Cargo.toml", "[workspace]"),
        ];
        assert_eq!(steps(&members), ["Tests cargo test --workspace"]);
        assert_eq!(
            steps(&[("Cargo.toml", "workspace.default-members = ['a']")]),
            ["Tests cargo test"]
        );
        let inside = Choices {
            folder: "a/src",
            ..Choices::default()
        };
        assert_eq!(steps_with(&members, inside), ["Tests cargo test (in a)"]);
    }

    #[test]
    fn nextest_falls_back_on_cargo_test() {
        let plan = plan(&[
            ("Cargo.toml", ""),
            (".config/nextest.toml", ""),
            ("fuzz/Cargo.toml", ""),
        ]);
        assert_eq!(describe(&plan.steps), ["Tests cargo nextest run"]);
        assert_eq!(describe(&plan.steps[0].fallback), ["Tests cargo test"]);
    }
}
