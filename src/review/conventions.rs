//! The project's written conventions, read from the base so that a change cannot rewrite its own rules.

use std::collections::{BTreeSet, HashSet};

use pulldown_cmark::{Event, Parser, Tag, TagEnd};

use crate::error::Result;
use crate::events::Events;
use crate::git::{Mode, Repo, Snapshot, path};
use crate::lang::{Role, role_of};

const FILES: [&str; 2] = ["CLAUDE.md", "AGENTS.md"];
const MAX_BYTES: usize = 64 << 10;
/// How far links and `@path` lines are followed.
const MAX_HOPS: usize = 3;

pub(super) struct Convention {
    pub path: String,
    /// The folder that it governs.
    pub folder: String,
    pub text: String,
    /// Each heading, after those that it stands under.
    headings: Vec<Vec<String>>,
}

pub(super) struct Conventions(pub Vec<Convention>);

impl Conventions {
    /// Those that govern any of `files`, outermost first.
    pub fn load(
        repo: &Repo,
        events: &Events,
        configured: &[String],
        base: &Snapshot,
        files: &[&str],
    ) -> Result<Self> {
        let folders: BTreeSet<&str> = files
            .iter()
            .flat_map(|file| path::ancestors(path::parent(file)))
            .collect();
        let configured: Vec<String> = configured
            .iter()
            .filter_map(|name| path::normalize(name))
            .collect();
        let mut wanted: Vec<(String, &str)> =
            configured.iter().map(|name| (name.clone(), "")).collect();
        wanted.extend(
            folders
                .iter()
                .flat_map(|folder| FILES.map(|name| (path::join(folder, name), *folder))),
        );
        let (mut found, mut seen) = (Vec::new(), HashSet::new());
        for _ in 0..MAX_HOPS {
            wanted.retain(|entry| role_of(&entry.0) != Role::Secret && seen.insert(entry.clone()));
            let blobs = repo.read_all(
                base,
                &wanted.iter().map(|(name, _)| name).collect::<Vec<_>>(),
            )?;
            for ((name, folder), blob) in std::mem::take(&mut wanted).into_iter().zip(blobs) {
                let beside = |target: &str| {
                    Some((
                        path::normalize(&path::join(path::parent(&name), target.trim()))?,
                        folder,
                    ))
                };
                match blob.as_ref().map(|blob| (blob, blob.read_only_text())) {
                    Some((link, _)) if link.mode == Mode::Symlink => {
                        wanted.extend(beside(&path::from_bytes(&link.bytes)))
                    }
                    Some((_, Some(mut text))) => {
                        wanted.extend(
                            text.lines()
                                .filter_map(|line| beside(line.strip_prefix('@')?)),
                        );
                        if text.len() > MAX_BYTES {
                            events.warn(format!(
                                "only the first 64 KiB of {name} are used as conventions"
                            ));
                            text.truncate(text.floor_char_boundary(MAX_BYTES));
                        }
                        found.push(Convention {
                            headings: headings(&text),
                            path: name,
                            folder: folder.into(),
                            text,
                        });
                    }
                    _ if configured.contains(&name) => {
                        events.warn(format!("the base has no conventions file {name}"))
                    }
                    _ => {}
                }
            }
        }
        found.retain(|it| !it.text.trim().is_empty());
        found.sort_by(|a, b| a.folder.cmp(&b.folder));
        found.dedup_by(|a, b| (&a.folder, &a.text) == (&b.folder, &b.text));
        Ok(Self(found))
    }

    pub fn governing<'a>(&'a self, file: &'a str) -> impl Iterator<Item = &'a Convention> {
        self.0
            .iter()
            .filter(move |it| path::is_under(file, &it.folder))
    }

    /// The real heading that `reference` means, in a convention that governs `file`.
    pub fn resolve(&self, file: &str, reference: &str) -> Option<String> {
        let plain = |text: &str| {
            text.to_lowercase()
                .replace(|c: char| !c.is_alphanumeric(), "")
        };
        let reference = reference
            .split_once(".md")
            .map_or(reference, |(_, rest)| rest);
        let parts: Vec<String> = reference
            .split('>')
            .map(plain)
            .filter(|part| !part.is_empty())
            .collect();
        self.governing(file)
            .flat_map(|it| &it.headings)
            .find_map(|trail| {
                let mut real = trail.iter().map(|heading| plain(heading));
                let ends_there = plain(trail.last()?) == *parts.last()?;
                (ends_there
                    && parts
                        .iter()
                        .all(|part| real.any(|heading| heading == *part)))
                .then(|| trail[trail.len().saturating_sub(parts.len().max(2))..].join(" > "))
            })
    }
}

fn headings(markdown: &str) -> Vec<Vec<String>> {
    let (mut all, mut trail, mut inside) = (Vec::new(), Vec::<(_, String)>::new(), false);
    for event in Parser::new(markdown) {
        match (event, trail.last_mut()) {
            (Event::Start(Tag::Heading { level, .. }), _) => {
                trail.retain(|(above, _)| *above < level);
                trail.push((level, String::new()));
                inside = true;
            }
            (Event::Text(text) | Event::Code(text), Some((_, title))) if inside => *title += &text,
            (Event::End(TagEnd::Heading(_)), _) => {
                all.push(trail.iter().map(|(_, title)| title.clone()).collect());
                inside = false;
            }
            _ => {}
        }
    }
    all
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_reference_must_be_a_real_heading_that_governs_the_file() {
        let text = "# Guide\n## Style\n### `Naming`\n```sh\n# Not a heading\n```\n## Tests\n";
        let all = Conventions(vec![Convention {
            path: "web/AGENTS.md".into(),
            folder: "web".into(),
            text: text.into(),
            headings: headings(text),
        }]);
        for reference in ["style > naming", "Naming", "web/AGENTS.md > Style > Naming"] {
            assert_eq!(
                all.resolve("web/a.js", reference).as_deref(),
                Some("Style > Naming")
            );
        }
        for (file, reference) in [
            ("web/a.js", "Tests > Naming"),
            ("web/a.js", "Not a heading"),
            ("web/a.js", ""),
            ("api/a.py", "Naming"),
        ] {
            assert_eq!(all.resolve(file, reference), None);
        }
    }
}
