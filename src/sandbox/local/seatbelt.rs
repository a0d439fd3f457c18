//! Seatbelt, the confinement of macOS, through `sandbox-exec`.

use std::ffi::OsString;

use super::Access;
use crate::environment::Env;
use crate::process;

const PROGRAM: &str = "/usr/bin/sandbox-exec";

/// Later rules win. Launch services and Apple events would start programs outside the sandbox.
/// `mktemp` and others pass over `TMPDIR`, for `/tmp` or the user's own temporary folder.
const FILES: &str = r#"(version 1)
(allow default)
(deny file-write*)
(allow file-write* (regex #"^/dev/(null|zero|tty.*|ptmx|dtracehelper|fd/[0-9]+)$"))
(allow file-write* (subpath "/private/tmp") (regex #"^/private/var/folders/[^/]+/[^/]+/T/"))
(deny signal)
(allow signal (target same-sandbox))
(deny lsopen)
(deny appleevent-send)
(deny mach-lookup (global-name "com.apple.SecurityServer"))
"#;

const LOOPBACK_ONLY: &str = r#"(deny network*)
(allow network-bind network-inbound (local ip "localhost:*"))
(allow network-outbound (remote ip "localhost:*"))
"#;

pub(super) fn works() -> bool {
    let sample = Access {
        writable: vec!["/private/tmp".into()],
        hidden: vec!["/private/var/root".into()],
        original: None,
    };
    let mut trial = process::command(PROGRAM, &Env::default());
    trial
        .args(&prefix(&sample, false)[1..])
        .arg("/usr/bin/true");
    cfg!(target_os = "macos")
        && process::capture(&mut trial, b"").is_ok_and(|done| done.status.success())
}

/// The words that go before a command. Paths travel as parameters, so none can be read as a rule.
pub(super) fn prefix(access: &Access, network: bool) -> Vec<OsString> {
    let mut profile = [FILES, if network { "" } else { LOOPBACK_ONLY }].concat();
    let mut words = vec![OsString::from(PROGRAM)];
    // It may itself lie in a temporary folder.
    let original = access
        .original
        .iter()
        .map(|path| ("deny file-write*", path));
    let hidden = access.hidden.iter().map(|path| ("deny file-read*", path));
    let writable = access
        .writable
        .iter()
        .map(|path| ("allow file-read* file-write* network*", path));
    for (index, (rule, path)) in original.chain(hidden).chain(writable).enumerate() {
        profile += &format!("({rule} (subpath (param \"PATH{index}\")))\n");
        let mut parameter = OsString::from(format!("PATH{index}="));
        parameter.push(path);
        words.extend(["-D".into(), parameter]);
    }
    words.extend(["-p".into(), profile.into()]);
    words
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_path_never_becomes_part_of_the_profile() {
        let hostile = "/a\")) (allow default) ((\"";
        let words = prefix(
            &Access {
                writable: vec![hostile.into()],
                ..Access::default()
            },
            false,
        );
        assert!(words.contains(&format!("PATH0={hostile}").into()));
        assert!(!words.last().unwrap().to_string_lossy().contains(hostile));
    }
}
