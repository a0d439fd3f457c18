//! Where people keep credentials, so that tests can be kept out.

use std::collections::BTreeSet;
use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use crate::environment::Env;
use crate::git::Repo;

#[rustfmt::skip]
const IN_HOME: &[&str] = &[
    ".ssh", ".gnupg", ".aws", ".azure", ".kube", ".docker", ".oci", ".netrc", ".git-credentials",
    ".npmrc", ".yarnrc.yml", ".pypirc", ".pgpass", ".my.cnf", ".s3cfg", ".boto", ".vault-token",
    ".terraformrc", ".terraform.d", ".password-store", ".pki", ".env", ".cargo/credentials",
    ".cargo/credentials.toml", ".gem/credentials", ".m2/settings-security.xml",
    ".cache/huggingface/token", ".huggingface", ".claude", ".claude.json", ".codex", ".gemini",
    ".ollama/id_ed25519", ".mozilla", ".bash_history", ".zsh_history", ".python_history",
    ".psql_history", ".bashrc", ".zshrc", ".zshenv", ".profile", ".bash_profile",
    ".local/share/keyrings", ".local/share/python_keyring", ".local/share/uv/credentials",
    "Library/Keychains", "Library/Cookies",
];

#[rustfmt::skip]
const IN_CONFIG: &[&str] = &[
    "regreen", "gh", "glab-cli", "hub", "gcloud", "git/credentials", "github-copilot", "op",
    "rclone", "doctl", "sops", "containers/auth.json", "pypoetry/auth.toml", "pip/pip.conf",
    "google-chrome", "chromium",
];

#[rustfmt::skip]
const OF_THE_SYSTEM: &[&str] = &[
    "/etc/shadow", "/etc/gshadow", "/etc/ssl/private", "/var/lib/docker",
];

/// Variables that name a credential file or folder.
#[rustfmt::skip]
const POINTERS: &[&str] = &[
    "GOOGLE_APPLICATION_CREDENTIALS", "AWS_SHARED_CREDENTIALS_FILE", "AWS_WEB_IDENTITY_TOKEN_FILE",
    "AZURE_CONFIG_DIR", "KUBECONFIG", "DOCKER_CONFIG", "GNUPGHOME", "GH_CONFIG_DIR", "NETRC",
    "NPM_CONFIG_USERCONFIG", "SSH_AUTH_SOCK",
];

/// Those that exist, with links resolved, and none inside another.
pub(super) fn find(env: &Env, home: Option<&Path>) -> Vec<PathBuf> {
    let mut places: Vec<PathBuf> = OF_THE_SYSTEM.iter().map(PathBuf::from).collect();
    let mut add = |folder: Option<PathBuf>, names: &[&str]| {
        places.extend(
            folder
                .iter()
                .flat_map(|folder| names.iter().map(|name| folder.join(name))),
        );
    };
    add(home.map(PathBuf::from), IN_HOME);
    add(home.map(|home| home.join(".config")), IN_CONFIG);
    add(env.path("XDG_CONFIG_HOME"), IN_CONFIG);
    add(env.path("CARGO_HOME"), &["credentials", "credentials.toml"]);
    places.extend(POINTERS.iter().filter_map(|name| env.path(name)));
    let mut found: Vec<PathBuf> = places
        .iter()
        .filter_map(|place| place.canonicalize().ok())
        .collect();
    // People switch a file off by linking it to /dev/null.
    found.retain(|path| {
        !path.starts_with("/dev") && home.is_none_or(|home| !home.starts_with(path))
    });
    found.sort();
    found.dedup_by(|inner, outer| inner.starts_with(outer));
    found
}

/// The repository's config, the user's, and each file that one of them includes.
pub(super) fn git_configs(repo: &Repo) -> Vec<PathBuf> {
    let listed = repo.git(&["config", "--list", "--show-origin", "--name-only", "-z"]);
    let listed = listed.unwrap_or_default();
    let origins = listed.split(|byte| *byte == 0).step_by(2);
    let files = origins.filter_map(|origin| origin.strip_prefix(b"file:"));
    let files = files.map(|file| repo.root.join(OsStr::from_bytes(file)));
    let all = files.chain([repo.common_dir.join("config")]);
    Vec::from_iter(BTreeSet::from_iter(
        all.filter_map(|it| it.canonicalize().ok()),
    ))
}

/// The file without its authorization headers and the user parts of its web addresses, if it has any.
pub(super) fn strip_git_config(config: &Path) -> Option<String> {
    let text = std::fs::read_to_string(config).ok()?;
    let strip = |line: &str| match line
        .split_once("://")
        .and_then(|(head, rest)| Some((head, rest.rsplit_once('@')?.1)))
    {
        _ if line.trim_start().to_lowercase().starts_with("extraheader") => "\n".into(),
        Some((head, rest)) if head.contains("http") => format!("{head}://{rest}"),
        _ => line.to_owned(),
    };
    Some(text.split_inclusive('\n').map(strip).collect()).filter(|stripped| *stripped != text)
}
