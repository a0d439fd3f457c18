//! Repository paths as strings.
//!
//! A file name need not be UTF-8. Each stray byte becomes one private-use character, so that such a
//! name can stand in a report and still find its file.

use std::ffi::OsString;
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::path::{Path, PathBuf};

const STRAY_BYTES: u32 = 0x10_FE00;

pub(crate) fn from_bytes(bytes: &[u8]) -> String {
    let mut path = String::with_capacity(bytes.len());
    for chunk in bytes.utf8_chunks() {
        path.push_str(chunk.valid());
        path.extend(
            chunk
                .invalid()
                .iter()
                .filter_map(|&byte| char::from_u32(STRAY_BYTES + u32::from(byte))),
        );
    }
    path
}

pub(crate) fn to_bytes(path: &str) -> Vec<u8> {
    let mut bytes = Vec::with_capacity(path.len());
    for character in path.chars() {
        match u8::try_from(u32::from(character).wrapping_sub(STRAY_BYTES)) {
            // Only what `from_bytes` can have made: an ASCII byte here could smuggle in a `/` or `..`.
            Ok(byte) if !byte.is_ascii() => bytes.push(byte),
            _ => bytes.extend(character.encode_utf8(&mut [0; 4]).bytes()),
        }
    }
    bytes
}

pub(crate) fn to_os(path: &str) -> PathBuf {
    OsString::from_vec(to_bytes(path)).into()
}

/// `absolute` as a repository path, if it lies under `root`. The root itself is "".
pub(crate) fn relative_to(root: &Path, absolute: &Path) -> Option<String> {
    Some(from_bytes(
        absolute.strip_prefix(root).ok()?.as_os_str().as_bytes(),
    ))
}

/// Resolves `.` and `..` by name. `None` if the path is absolute, leaves the repository or enters `.git`.
pub(crate) fn normalize(path: &str) -> Option<String> {
    if path.starts_with('/') || path.contains('\0') {
        return None;
    }
    let mut parts = Vec::new();
    for part in path.split('/') {
        match part {
            "" | "." => {}
            ".." => drop(parts.pop()?),
            _ if part.eq_ignore_ascii_case(".git") => return None,
            _ => parts.push(part),
        }
    }
    Some(parts.join("/"))
}

pub(crate) fn join(folder: &str, name: &str) -> String {
    if folder.is_empty() {
        name.to_owned()
    } else {
        format!("{folder}/{name}")
    }
}

pub(crate) fn parent(path: &str) -> &str {
    path.rsplit_once('/').map_or("", |(folder, _)| folder)
}

pub(crate) fn file_name(path: &str) -> &str {
    path.rsplit_once('/').map_or(path, |(_, name)| name)
}

/// Whether `path` is `folder` or lies in it.
pub(crate) fn is_under(path: &str, folder: &str) -> bool {
    folder.is_empty()
        || path
            .strip_prefix(folder)
            .is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
}

/// `folder` and each folder above it, ending with the root.
pub(crate) fn ancestors(folder: &str) -> impl Iterator<Item = &str> {
    std::iter::successors(Some(folder), |folder| {
        (!folder.is_empty()).then(|| parent(folder))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_that_is_not_utf8_finds_its_file_again() {
        assert_eq!(
            to_bytes(&from_bytes(b"caf\xe9/\xc3\xa9.py")),
            b"caf\xe9/\xc3\xa9.py"
        );
    }

    #[test]
    fn a_private_use_character_cannot_become_a_slash() {
        assert!(!to_bytes("..\u{10FE2F}x").contains(&b'/'));
    }

    #[test]
    fn paths_that_leave_the_repository_are_refused() {
        assert_eq!(normalize("a/./b/../c").as_deref(), Some("a/c"));
        for path in ["../a", "a/../../b", "/etc/passwd", "a/.GIT/config"] {
            assert_eq!(normalize(path), None, "{path}");
        }
    }
}
