//! Decides how each changed path is treated, and says why where it is not reviewed in full.

use globset::{GlobBuilder, GlobMatcher};

use super::omission::Omission;
use crate::config::Globs;
use crate::config::units::show_size;
use crate::error::Result;
use crate::git::{Blob, ChangeSet, FileChange, Mode, Repo, path};
use crate::lang::{Language, matches_any};
use crate::secrets::Masker;

const MAX_FILE_BYTES: usize = 4 << 20;
const MAX_FILES: usize = 20_000;

#[rustfmt::skip]
const LOCK_FILES: &[&str] = &[
    "*.lock", "*.lockb", "*.lockfile", "package-lock.json", "npm-shrinkwrap.json", "pnpm-lock.yaml",
    "go.sum", "go.work.sum", "packages.lock.json", "pylock*.toml", ".terraform.lock.hcl",
];
#[rustfmt::skip]
const VENDOR_FOLDERS: &[&str] = &[
    "vendor", "_vendor", "vendored", "third_party", "third-party", "node_modules", "site-packages",
    ".yarn",
];
#[rustfmt::skip]
const BUILT_FILES: &[&str] = &[
    "*.min.js", "*.min.mjs", "*.min.css", "*.js.map", "*.mjs.map", "*.cjs.map", "*.ts.map",
    "*.css.map",
];
#[rustfmt::skip]
const GENERATED_FILES: &[&str] = &[
    "*_pb2.py", "*_pb2.pyi", "*_pb2_grpc.py", "*.pb.go", "*.pb.gw.go", "*_pb.js", "*_pb.ts",
    "*.generated.ts",
];

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Depth {
    Nothing,
    /// Only secrets and conflict markers are looked for.
    Text,
    /// Every check runs, but no model sees it.
    Checks,
    Full,
}

#[derive(Debug, Clone)]
pub(super) struct Scoped<'a> {
    pub file: &'a FileChange,
    pub depth: Depth,
    pub reviewed: bool,
    pub reason: Option<String>,
}

/// One entry for each changed file, in order. `wanted` is empty, or the paths to keep to.
pub(super) fn sort_out<'a>(
    repo: &Repo,
    masker: &Masker,
    exclude: &[String],
    change: &'a ChangeSet,
    wanted: &[String],
) -> Result<Vec<Scoped<'a>>> {
    let marks = PathAttributes::on_base(repo, exclude, change)?;
    let mut taken = 0;
    let scope = |file: &'a FileChange| {
        let asked = |name: &String| path::is_under(&file.path, name) || file.old_path() == name;
        let mut limit = match wanted {
            [_, ..] if !wanted.iter().any(asked) => {
                Some((Depth::Nothing, Omission::NotAsked.reason()))
            }
            _ => limit_for(file, &marks),
        };
        taken += usize::from(limit.is_none());
        if limit.is_none() && taken > MAX_FILES {
            let reason =
                Omission::TooManyFiles.reason_with(format!("{MAX_FILES} files in one review"));
            limit = Some((Depth::Text, reason));
        }
        match limit {
            Some((depth, reason)) => Scoped {
                file,
                depth,
                reviewed: false,
                reason: Some(reason),
            },
            None if masker.withholds_change(file) => {
                let reason = Some("may hold secrets: checked, but kept from the model".into());
                Scoped {
                    file,
                    depth: Depth::Checks,
                    reviewed: true,
                    reason,
                }
            }
            None => Scoped {
                file,
                depth: Depth::Full,
                reviewed: true,
                reason: None,
            },
        }
    };
    Ok(change.files.iter().map(scope).collect())
}

fn limit_for(file: &FileChange, marks: &PathAttributes) -> Option<(Depth, String)> {
    let blob = file.new.as_ref().or(file.old.as_ref())?;
    let (name, folders) = (
        path::file_name(&file.path).to_lowercase(),
        path::parent(&file.path),
    );
    let size = blob.oversized.unwrap_or(blob.bytes.len() as u64);
    let too_large = || {
        let sizes = format!(
            "{}, over the limit of {}",
            show_size(size),
            show_size(MAX_FILE_BYTES as u64)
        );
        Omission::TooLarge.reason_with(sizes)
    };
    let (depth, reason) = match blob.mode {
        Mode::Submodule => (Depth::Nothing, "submodule"),
        Mode::Symlink => (Depth::Nothing, "symbolic link"),
        _ if blob.oversized.is_some() => return Some((Depth::Nothing, too_large())),
        _ if blob.text().is_none() => (Depth::Nothing, "binary file"),
        _ if blob.bytes.len() > MAX_FILE_BYTES => return Some((Depth::Text, too_large())),
        _ if matches_any(LOCK_FILES, &name) => (Depth::Text, "lock file"),
        _ if matches_any(BUILT_FILES, &name) => (Depth::Text, "generated file"),
        _ if marks.excluded.matches(&file.path) => (Depth::Text, "excluded in the settings"),
        _ if marks
            .says("linguist-vendored", &file.path)
            .unwrap_or_else(|| {
                folders
                    .split('/')
                    .any(|folder| matches_any(VENDOR_FOLDERS, folder))
            }) =>
        {
            (Depth::Text, "vendored file")
        }
        _ if is_rewritten(file)
            || !file.hunks.is_empty()
            || file.old.is_none()
            || file.new.is_none() =>
        {
            // A name or a header is the branch's own word, so it spares the model but not the checks.
            let claimed = matches_any(GENERATED_FILES, &name)
                || file.old.iter().chain(&file.new).all(has_generated_header);
            match marks.says("linguist-generated", &file.path) {
                Some(true) => (Depth::Text, "generated file"),
                None if claimed => (Depth::Checks, "generated file"),
                _ => return None,
            }
        }
        _ if file.renamed_from.is_some() => (Depth::Checks, "renamed without a change"),
        _ => (
            Depth::Text,
            "only its mode, encoding or line endings changed",
        ),
    };
    Some((depth, reason.into()))
}

/// Whether every line counts as new, although the path had an old version.
pub(super) fn is_rewritten(file: &FileChange) -> bool {
    let family = |path| Language::of(path).map(Language::family);
    let same = family(file.old_path()) == family(&file.path);
    file.new.is_some()
        && file
            .old
            .as_ref()
            .is_some_and(|blob| !same || blob.text().is_none())
}

fn has_generated_header(blob: &Blob) -> bool {
    let head = String::from_utf8_lossy(&blob.bytes[..blob.bytes.len().min(600)]).to_lowercase();
    let comments = head
        .lines()
        .take(5)
        .filter(|line| line.trim_start().starts_with(['#', '/', '*', '<', '-']));
    comments.into_iter().any(|line| {
        line.contains("@generated") || line.contains("generated") && line.contains("do not edit")
    })
}

/// What the base's attributes and the settings say about paths.
struct PathAttributes {
    /// A pattern, an attribute and whether it is set; the last match wins.
    attributes: Vec<(GlobMatcher, String, bool)>,
    excluded: Globs,
}

impl PathAttributes {
    fn on_base(repo: &Repo, exclude: &[String], change: &ChangeSet) -> Result<Self> {
        let folders = change
            .files
            .iter()
            .flat_map(|file| path::ancestors(path::parent(&file.path)));
        let folders: std::collections::BTreeSet<&str> = folders.collect();
        let paths: Vec<String> = folders
            .iter()
            .map(|folder| path::join(folder, ".gitattributes"))
            .collect();
        let mut attributes = Vec::new();
        for (folder, blob) in folders.iter().zip(repo.read_all(&change.old, &paths)?) {
            let Some(text) = blob.and_then(|blob| blob.text()) else {
                continue;
            };
            for line in text
                .content
                .lines()
                .filter(|line| line.contains("linguist-") && !line.starts_with('#'))
            {
                let mut words = line.split_whitespace();
                let Some(Ok(glob)) = words.next().map(|pattern| matcher(folder, pattern)) else {
                    continue;
                };
                attributes.extend(words.map(|word| {
                    let (name, value) = word.split_once('=').unwrap_or((word, "true"));
                    (
                        glob.clone(),
                        name.trim_start_matches('-').into(),
                        value != "false" && !name.starts_with('-'),
                    )
                }));
            }
        }
        Ok(Self {
            attributes,
            excluded: Globs::new(exclude)?,
        })
    }

    fn says(&self, attribute: &str, path: &str) -> Option<bool> {
        self.attributes
            .iter()
            .rev()
            .find(|(glob, name, _)| name == attribute && glob.is_match(path))
            .map(|it| it.2)
    }
}

/// As in git: a pattern without a slash matches a name at any depth.
fn matcher(folder: &str, pattern: &str) -> Result<GlobMatcher, globset::Error> {
    let anchored = if pattern.contains('/') {
        pattern.trim_start_matches('/').into()
    } else {
        format!("**/{pattern}")
    };
    let glob = GlobBuilder::new(&path::join(&globset::escape(folder), &anchored))
        .literal_separator(true)
        .build()?;
    Ok(glob.compile_matcher())
}
