//! What a file is for, told from its path alone.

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

// Each list holds names in lower case, split by spaces. One `*` stands for any text.
const SECRET_FOLDERS: &str = ".secrets .ssh .gnupg .aws";
const SECRET_FILES: &str = ".env* *.env *.key *.pem *.p12 *.pfx *.jks *.keystore *.ppk id_rsa* id_dsa* \
    id_ecdsa* id_ed25519* .netrc .pypirc .npmrc .pgpass .htpasswd .git-credentials credentials \
    credentials.json credentials.toml secrets.json secrets.toml secrets.yml secrets.yaml *.tfvars *.tfstate";
const INSTALLED_FOLDERS: &str = "node_modules site-packages dist-packages .venv .tox .nox .yarn .cargo .mvn \
    __pypackages__ *.dist-info *.egg-info";
const TEST_FOLDERS: &str = "test tests __tests__ __test__ testdata test_data test-data testsuite test_suite \
    unittests *_tests *-tests *.tests fixtures __fixtures__ __snapshots__ __mocks__";
/// Deeper down, these usually name a part of the product.
const TOP_TEST_FOLDERS: &str = "testing spec e2e cypress";
/// Code in these is the product's; anything else is what tests compare with.
const RECORDING_FOLDERS: &str = "snapshots golden goldens cassettes";
const TEST_FILES: &str = "test_*.py *_test.py *_tests.py test.py tests.py *_test.go *_test.rs *_tests.rs \
    test.rs tests.rs *_spec.rb *_test.rb *_test.exs *_test.dart *_test.c *_test.cc *_test.cpp *.snap \
    *.snap.new *.snapshot *.ambr *.golden *.feature *.bats";
const SCRIPT_TEST_STEMS: &str = "*.test *.spec *.test-d *_test *-test test-* test *.cy";
const RUNNER_FILES: &str = "conftest.py pytest.ini .pytest.ini pytest.toml .pytest.toml tox.ini tox.toml \
    noxfile.py .coveragerc sitecustomize.py usercustomize.py *.pth jest.config.* jest.setup.* jest-preset.* \
    vitest.config.* vitest.setup.* vitest.workspace.* vite.config.* setuptests.* .mocharc* mocha.opts \
    karma.conf.* playwright.config.* cypress.config.* ava.config.* node.config.json .taprc .nycrc* .c8rc* \
    babel.config.* .babelrc* .swcrc nextest.toml .rspec phpunit.xml* junit-platform.properties testng.xml";
const DEPENDENCY_FILES: &str = "pyproject.toml setup.py setup.cfg requirements*.txt requirements*.in \
    *requirements.txt constraints*.txt pipfile environment.yml environment.yaml uv.toml pip.conf pylock*.toml \
    .python-version *.lock *.lockb *.lockfile package.json package-lock.json npm-shrinkwrap.json pnpm-*.yaml \
    .pnpmfile.cjs .pnp.* .yarnrc* .nvmrc deno.json deno.jsonc tsconfig*.json jsconfig.json cargo.toml \
    rust-toolchain rust-toolchain.toml go.mod go.sum go.work go.work.sum pom.xml *.gradle *.gradle.kts \
    gradle.properties *.versions.toml gemfile *.gemspec composer.json *.csproj *.fsproj packages.config \
    directory.*.props mix.exs pubspec.yaml package.swift .gitmodules";
const CI_FOLDERS: &str = ".github .gitlab .circleci .buildkite .woodpecker .gitea .forgejo .azure-pipelines \
    .teamcity .ci .husky .githooks .devcontainer .claude .cursor .codex .gemini";
const CI_FILES: &str = "*.yml *.yaml jenkinsfile* dockerfile dockerfile.* *.dockerfile containerfile makefile \
    gnumakefile justfile procfile codeowners .gitattributes .drone.* netlify.toml vercel.json fly.toml *.tf";
const CODE_EXTENSIONS: &str = "py pyi js jsx mjs cjs ts tsx mts cts rs go java kt rb php cs c cc cpp h";

/// Letter case is ignored, since some file systems ignore it too.
pub(crate) fn role_of(path: &str) -> Role {
    let lower = path.to_lowercase();
    let (folder, name) = lower.rsplit_once('/').unwrap_or(("", &lower));
    let under = |list: &str| folder.split('/').any(|part| listed(list, part));
    let top = folder.split('/').next().unwrap_or_default();
    let (stem, extension) = name.rsplit_once('.').unwrap_or((name, ""));
    let is_code = listed(CODE_EXTENSIONS, extension);
    if name == "regreen.toml" || under(".regreen") {
        Role::OwnConfig
    } else if under(INSTALLED_FOLDERS) || top == "vendor" {
        Role::Dependencies
    } else if under(SECRET_FOLDERS) || (under("secrets") && !is_code) || listed(SECRET_FILES, name) {
        Role::Secret
    } else if under(CI_FOLDERS) {
        Role::Ci
    } else if under(TEST_FOLDERS)
        || listed(TOP_TEST_FOLDERS, top)
        || (under(RECORDING_FOLDERS) && (!is_code || name.starts_with("snap_")))
        || listed(TEST_FILES, name)
        || listed(RUNNER_FILES, name)
        || (listed("js jsx mjs cjs ts tsx mts cts", extension) && listed(SCRIPT_TEST_STEMS, stem))
        || (listed("java kt cs php swift scala", extension) && names_a_test_class(path))
    {
        Role::Test
    } else if listed(DEPENDENCY_FILES, name)
        || (under("requirements") && !is_code)
        || (name == "build.rs" && !under("src"))
    {
        Role::Dependencies
    } else if listed(CI_FILES, name) || (top == "ci" && !is_code) {
        Role::Ci
    } else {
        Role::Source
    }
}

/// Whether the file can change which tests run or how they are judged, without being a test itself.
pub(crate) fn configures_runner(path: &str) -> bool {
    let lower = path.to_lowercase();
    let name = lower.rsplit('/').next().unwrap_or_default();
    listed(RUNNER_FILES, name)
        || listed("pyproject.toml setup.cfg package.json cargo.toml", name)
        || lower.contains(".cargo/config")
}

/// `CartTest.java`, but not `Latest.java`.
fn names_a_test_class(path: &str) -> bool {
    let stem = path.rsplit_once('.').map_or(path, |(stem, _)| stem);
    ["Test", "Tests", "TestCase"].iter().any(|ending| stem.ends_with(ending))
}

/// Whether `name` is in a list of names split by spaces, in which one `*` stands for any text.
pub(crate) fn listed(list: &str, name: &str) -> bool {
    // Checks ask this of every node, so the list is searched, and only split where that finds something.
    let around_star = |(at, _): (usize, &str)| {
        let head = list[..at].trim_end_matches(|c: char| !c.is_ascii_whitespace()).len();
        let tail = || list[at + 1..].split([' ', '\n']).next().unwrap_or_default();
        name.strip_prefix(&list[head..at]).is_some_and(|rest| rest.ends_with(tail()))
    };
    list.contains(name) && list.split_ascii_whitespace().any(|pattern| pattern == name)
        || list.match_indices('*').any(around_star)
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
        (Role::Secret, ".env .env.local secrets/db.txt tls/server.key prod.env id_rsa"),
        (Role::Ci, ".github/workflows/ci.yaml .github/x.sh .gitlab-ci.yml Jenkinsfile Dockerfile Makefile"),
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
