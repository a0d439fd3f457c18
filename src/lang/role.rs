//! What a file is for, told from its path alone.

use super::spec::files::FILES;
use super::{Language, matches_any};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Role {
    /// Everything else, documentation included.
    Source,
    /// Tests, their data and snapshots, and the runner's config and plug-ins.
    Test,
    Secret,
    /// Pipelines, hooks and deployment.
    Ci,
    /// Manifests, lock files, build scripts and installed packages.
    Dependencies,
    OwnConfig,
}

// Patterns for names, in lower case. Those that belong to one language are in its folder.
const SECRET_FOLDERS: &[&str] = &[".secrets", ".ssh", ".gnupg", ".aws"];
#[rustfmt::skip]
const SECRET_FILES: &[&str] = &[
    ".env*", "*.env", "*.key", "*.pem", "*.p12", "*.pfx", "*.jks", "*.keystore", "*.ppk", "id_rsa*",
    "id_dsa*", "id_ecdsa*", "id_ed25519*", ".netrc", ".pypirc", ".npmrc", ".pgpass", ".htpasswd",
    ".git-credentials", "credentials", "credentials.json", "credentials.toml", "secrets.json",
    "secrets.toml", "secrets.yml", "secrets.yaml", "*.tfvars", "*.tfstate",
];
#[rustfmt::skip]
const TEST_FOLDERS: &[&str] = &[
    "test", "tests", "__tests__", "__test__", "testdata", "test_data", "test-data", "testsuite",
    "test_suite", "unittests", "*_tests", "*-tests", "*.tests", "fixtures", "__fixtures__",
    "__snapshots__", "__mocks__",
];
/// Deeper down, these usually name a part of the product.
const TOP_TEST_FOLDERS: &[&str] = &["testing", "spec", "e2e", "cypress"];
/// Code in these is the product's; anything else is what tests compare with.
const RECORDING_FOLDERS: &[&str] = &["snapshots", "golden", "goldens", "cassettes"];
#[rustfmt::skip]
const TEST_FILES: &[&str] = &[
    "*_spec.rb", "*_test.rb", "*_test.exs", "*_test.dart", "*_test.c", "*_test.cc", "*_test.cpp",
    "*.snap", "*.snapshot", "*.golden", "*.feature", "*.bats",
];
const RUNNER_FILES: &[&str] = &[".rspec", "phpunit.xml*"];
#[rustfmt::skip]
const DEPENDENCY_FILES: &[&str] = &[
    "*.lock", "gemfile", "*.gemspec", "composer.json", "*.csproj", "*.fsproj", "packages.config",
    "directory.*.props", "mix.exs", "pubspec.yaml", "package.swift", ".gitmodules",
];
#[rustfmt::skip]
const CI_FOLDERS: &[&str] = &[
    ".github", ".gitlab", ".circleci", ".buildkite", ".woodpecker", ".gitea", ".forgejo",
    ".azure-pipelines", ".teamcity", ".ci", ".husky", ".githooks", ".devcontainer", ".claude",
    ".cursor", ".codex", ".gemini",
];
#[rustfmt::skip]
const CI_FILES: &[&str] = &[
    "*.yml", "*.yaml", "jenkinsfile*", "dockerfile", "dockerfile.*", "*.dockerfile",
    "containerfile", "makefile", "gnumakefile", "justfile", "procfile", "codeowners",
    ".gitattributes", ".drone.*", "netlify.toml", "vercel.json", "fly.toml", "*.tf",
];
/// Of languages that regreen cannot parse.
const OTHER_CODE_EXTENSIONS: &[&str] = &["kt", "rb", "php", "cs", "c", "cc", "cpp", "h"];
const OTHER_TEST_CLASS_EXTENSIONS: &[&str] = &["kt", "cs", "php", "swift", "scala"];

/// Letter case is ignored, since some file systems ignore it too.
pub(crate) fn role_of(path: &str) -> Role {
    let lower = path.to_lowercase();
    let (folder, name) = lower.rsplit_once('/').unwrap_or(("", &lower));
    let under = |list: &[&str]| folder.split('/').any(|part| matches_any(list, part));
    let top = folder.split('/').next().unwrap_or_default();
    let (extension, language, is_code) = (extension_of(name), Language::of(name), is_code(name));
    if name == "regreen.toml" || under(&[".regreen"]) {
        Role::OwnConfig
    } else if under(FILES.installed_folders) || top == "vendor" {
        Role::Dependencies
    } else if holds_secrets(path) {
        Role::Secret
    } else if under(CI_FOLDERS) {
        Role::Ci
    } else if under(TEST_FOLDERS)
        || matches_any(TOP_TEST_FOLDERS, top)
        || (under(RECORDING_FOLDERS) && (!is_code || name.starts_with("snap_")))
        || matches_any(TEST_FILES, name)
        || matches_any(FILES.tests, name)
        || is_runner_config(name)
        || language
            .and_then(|it| it.spec().files.is_test)
            .is_some_and(|is_test| is_test(path))
        || (OTHER_TEST_CLASS_EXTENSIONS.contains(&extension) && names_a_test_class(path))
    {
        Role::Test
    } else if matches_any(DEPENDENCY_FILES, name)
        || matches_any(FILES.dependencies, name)
        || (under(&["requirements"]) && !is_code)
        || (name == "build.rs" && !under(&["src"]))
    {
        Role::Dependencies
    } else if matches_any(CI_FILES, name) || (top == "ci" && !is_code) {
        Role::Ci
    } else {
        Role::Source
    }
}

/// True also among dependencies and regreen's own files, whose folders give them another role.
pub(crate) fn holds_secrets(path: &str) -> bool {
    let lower = path.to_lowercase();
    let (folder, name) = lower.rsplit_once('/').unwrap_or(("", &lower));
    let under = |list: &[&str]| folder.split('/').any(|part| matches_any(list, part));
    under(SECRET_FOLDERS)
        || (under(&["secrets"]) && !is_code(name))
        || matches_any(SECRET_FILES, name)
}

fn extension_of(name: &str) -> &str {
    name.rsplit_once('.').map_or("", |(_, extension)| extension)
}

fn is_code(name: &str) -> bool {
    Language::of(name).is_some() || OTHER_CODE_EXTENSIONS.contains(&extension_of(name))
}

/// True also of a file whose name gives it another role, such as a key that tests use.
pub(crate) fn is_in_test_folder(path: &str) -> bool {
    let lower = path.to_lowercase();
    let mut folders = lower.rsplit('/').skip(1);
    folders.any(|folder| matches_any(TEST_FOLDERS, folder))
}

/// Whether the file can change which tests run or how they are judged, without being a test itself.
pub(crate) fn configures_runner(path: &str) -> bool {
    let lower = path.to_lowercase();
    let name = lower.rsplit('/').next().unwrap_or_default();
    is_runner_config(name)
        || matches_any(FILES.manifests_with_runner_config, name)
        || lower.contains(".cargo/config")
}

fn is_runner_config(name: &str) -> bool {
    matches_any(FILES.runner_config, name) || matches_any(RUNNER_FILES, name)
}

/// `CartTest.java`, but not `Latest.java`.
pub(super) fn names_a_test_class(path: &str) -> bool {
    let stem = path.rsplit_once('.').map_or(path, |(stem, _)| stem);
    ["Test", "Tests", "TestCase"]
        .iter()
        .any(|ending| stem.ends_with(ending))
}

/// Text for people, which tests are not expected to read.
pub(crate) fn is_prose(file: &str) -> bool {
    #[rustfmt::skip]
    const PROSE: &[&str] = &[
        "*.md", "license", "license-*", "license.txt", "licence", "notice", "authors", "changelog", "changelog.rst",
    ];
    let name = file.rsplit('/').next().unwrap_or(file).to_lowercase();
    role_of(file) == Role::Source && Language::of(file).is_none() && matches_any(PROSE, &name)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    const EXAMPLES: [(Role, &str); 6] = [
        (
            Role::Test,
            "tests/helpers.py pkg/test_a.py a_test.py conftest.py pytest.ini tests/data/rows.yaml a_test.go \
             testdata/a.json src/a.test.ts src/a.spec.jsx src/__snapshots__/a.snap src/snapshots/a.snap \
             jest.config.js .mocharc.yml src/cart/tests.rs .config/nextest.toml sitecustomize.py evil.pth",
        ),
        (
            Role::Secret,
            ".env .env.local secrets/db.txt tls/server.key prod.env id_rsa",
        ),
        (
            Role::Ci,
            ".github/workflows/ci.yaml .github/x.sh .gitlab-ci.yml Jenkinsfile Dockerfile Makefile",
        ),
        (
            Role::Dependencies,
            "pyproject.toml requirements-dev.txt requirements/base.txt uv.lock package.json Cargo.toml \
             build.rs go.sum node_modules/a/index.js .cargo/config.toml setup.py pnpm-lock.yaml",
        ),
        (Role::OwnConfig, "regreen.toml .regreen/rules/a.yml"),
        (
            Role::Source,
            "shop/latest.py shop/contest.py shop/testing.py shop/testing/client.py shop/secrets.py \
             shop/environment.py shop/keys.py src/build.rs shop/snapshots/store.py README.md Latest.java \
             shop/requirements.py shop/attest/a.py shop/secrets/masking.py",
        ),
    ];

    #[test]
    fn each_kind_of_file_has_its_role() {
        for (role, paths) in EXAMPLES {
            for path in paths.split_whitespace() {
                assert_eq!(role_of(path), role, "{path}");
            }
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn neither_depth_nor_letter_case_changes_a_role(
            folders in "(pkg[a-z]{0,3}/){0,4}",
            upper in prop::collection::vec(any::<bool>(), 7),
        ) {
            for (role, paths) in EXAMPLES {
                for path in paths.split_whitespace().filter(|path| !path.ends_with(".java")) {
                    let recased: String = format!("{folders}{path}")
                        .chars()
                        .zip(upper.iter().cycle())
                        .map(|(letter, &up)| if up { letter.to_ascii_uppercase() } else { letter })
                        .collect();
                    prop_assert_eq!(role_of(&recased), role, "{}", recased);
                }
            }
        }
    }
}
