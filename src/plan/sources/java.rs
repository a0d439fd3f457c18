//! The tests of each Maven and Gradle build.

use super::{Chain, chain_of, make, with_fallback};
use crate::error::Result;
use crate::git::path;
use crate::lang::{Language, Role, role_of};
use crate::plan::scope::Scope;
use crate::plan::tree::Tree;
use crate::plan::{Choices, projects};

struct BuildTool {
    program: &'static str,
    wrapper: &'static str,
    manifests: &'static [&'static str],
}

/// A folder that has both is built with the first.
const BUILD_TOOLS: &[BuildTool] = &[
    BuildTool {
        program: "mvn",
        wrapper: "mvnw",
        manifests: &["pom.xml"],
    },
    BuildTool {
        program: "gradle",
        wrapper: "gradlew",
        manifests: &[
            "settings.gradle",
            "settings.gradle.kts",
            "build.gradle",
            "build.gradle.kts",
        ],
    },
];

pub(super) fn tests(tree: &Tree, choices: Choices<'_>, _earlier: &[Chain]) -> Result<Vec<Chain>> {
    let mut builds = Vec::new();
    for tool in BUILD_TOOLS {
        for manifest in tool.manifests {
            for folder in projects::with_manifest(tree, choices.folder, manifest) {
                builds.push((folder, *manifest, tool));
            }
        }
    }
    builds.sort_by_key(|(folder, ..)| *folder);
    let (mut chains, mut roots) = (Vec::new(), Vec::<&str>::new());
    for (folder, manifest, tool) in builds {
        // A build runs its modules' tests.
        if roots.iter().any(|root| path::is_under(folder, root)) || !has_tests(tree, folder) {
            continue;
        }
        roots.push(folder);
        let convention = convention(tree, folder, manifest, tool);
        chains.push(make::test_target_or(
            tree,
            folder,
            Language::Java,
            convention,
        ));
    }
    Ok(chains)
}

/// A wrapper works offline only once it has downloaded its tool.
fn convention(tree: &Tree, folder: &str, manifest: &str, tool: &BuildTool) -> Chain {
    let scope = Scope::new(folder, path::join(folder, manifest)).for_language(Language::Java);
    let installed = chain_of(tree, &format!("{} test", tool.program), &scope);
    if !tree.has(folder, tool.wrapper) {
        return installed;
    }
    with_fallback(
        chain_of(tree, &format!("./{} test", tool.wrapper), &scope),
        &installed,
    )
}

/// Tests in the JVM's other languages count too, where they lie in the usual folder.
fn has_tests(tree: &Tree, folder: &str) -> bool {
    let is_a_test = |file: &str| {
        let is_java = Language::of(file) == Some(Language::Java);
        let is_on_the_jvm = [".kt", ".groovy", ".scala"]
            .iter()
            .any(|extension| file.ends_with(extension));
        is_java && role_of(file) == Role::Test || is_on_the_jvm && file.contains("src/test/")
    };
    tree.files_under(folder).any(is_a_test)
}

#[cfg(test)]
mod tests {
    use crate::plan::examples::{describe, plan, steps};

    #[test]
    fn a_build_runs_once_for_all_its_modules() {
        let test = ("core/src/test/java/CartTest.java", "");
        assert_eq!(
            steps(&[("pom.xml", ""), ("core/pom.xml", ""), test]),
            ["Tests mvn test"]
        );
        let gradle = [
            ("settings.gradle.kts", ""),
            ("build.gradle.kts", ""),
            ("core/build.gradle", ""),
            test,
        ];
        assert_eq!(steps(&gradle), ["Tests gradle test"]);
    }

    #[test]
    fn builds_side_by_side_each_run_if_they_have_tests() {
        let files = [
            ("api/pom.xml", ""),
            ("api/src/test/java/ATest.java", ""),
            ("app/build.gradle", ""),
            ("app/src/test/kotlin/BTest.kt", ""),
            ("untested/pom.xml", ""),
            ("untested/src/main/java/C.java", ""),
        ];
        assert_eq!(
            steps(&files),
            ["Tests mvn test (in api)", "Tests gradle test (in app)"]
        );
    }

    #[test]
    fn a_wrapper_falls_back_on_the_installed_tool() {
        let plan = plan(&[
            ("build.gradle", ""),
            ("gradlew", ""),
            ("src/test/java/ATest.java", ""),
        ]);
        assert_eq!(describe(&plan.steps), ["Tests ./gradlew test"]);
        assert_eq!(describe(&plan.steps[0].fallback), ["Tests gradle test"]);
    }
}
