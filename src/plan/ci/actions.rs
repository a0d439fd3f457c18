//! Well-known GitHub actions, as the shell lines that they come down to.

/// `input` gives the value of one of the step's `with` keys.
///
/// `pre-commit/action` needs no line here, since the hooks are read from their own config.
pub(super) fn line_of(action: &str, input: impl Fn(&str) -> Option<String>) -> Option<String> {
    let (name, version) = action.split_once('@')?;
    let or = |key: &str, default: &str| input(key).unwrap_or_else(|| default.into());
    Some(match name.to_lowercase().as_str() {
        "astral-sh/ruff-action" | "chartboost/ruff-action" => {
            format!("ruff {} {}", or("args", "check"), or("src", "."))
        }
        "psf/black" => format!(
            "black {} {}",
            or("options", "--check --diff"),
            or("src", ".")
        ),
        "isort/isort-action" => {
            format!(
                "isort {} {}",
                or("configuration", "--check-only --diff"),
                or("sort-paths", ".")
            )
        }
        "jakebailey/pyright-action" => {
            format!(
                "cd {} && pyright {}",
                or("working-directory", "."),
                or("extra-args", "")
            )
        }
        "golangci/golangci-lint-action" => {
            format!(
                "cd {} && golangci-lint run {}",
                or("working-directory", "."),
                or("args", "")
            )
        }
        "actions-rs/cargo" => {
            let toolchain = input("toolchain")
                .map(|name| format!("+{name}"))
                .unwrap_or_default();
            format!("cargo {toolchain} {} {}", input("command")?, or("args", ""))
        }
        "actions-rs/clippy-check" | "clechasseur/rs-clippy-check" => {
            format!("cargo clippy {}", or("args", ""))
        }
        "actions-rust-lang/rustfmt" => "cargo fmt --all --check".into(),
        "dtolnay/rust-toolchain" => format!("rustup default '{}'", or("toolchain", version)),
        "actions-rs/toolchain" | "actions-rust-lang/setup-rust-toolchain" => {
            format!("rustup default '{}'", input("toolchain")?)
        }
        _ => return None,
    })
}
