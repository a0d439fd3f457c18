//! The project's written conventions, read from the base so that a change cannot rewrite its own rules.

use std::collections::{BTreeSet, HashSet};
use std::sync::LazyLock;

use globset::{GlobBuilder, GlobMatcher};
use pulldown_cmark::{Event, Parser, Tag, TagEnd, TextMergeWithOffset};
use regex::Regex;

use crate::error::Result;
use crate::events::Events;
use crate::formats;
use crate::git::{Mode, Repo, Snapshot, path};
use crate::lang::{Role, role_of};

/// What coding agents read in each folder.
const FILES: [&str; 6] = [
    "CLAUDE.md",
    ".claude/CLAUDE.md",
    "AGENTS.md",
    "AGENTS.override.md",
    "GEMINI.md",
    ".github/copilot-instructions.md",
];
/// Each Markdown file in here is read too.
const RULES: &str = ".claude/rules/";
const MAX_BYTES: usize = 64 << 10;
/// How far links and `@path` imports are followed.
const MAX_HOPS: usize = 5;

pub(super) struct Convention {
    pub path: String,
    pub scope: Scope,
    pub text: String,
    /// Each heading, after those that it stands under.
    headings: Vec<Vec<String>>,
    /// The scope's globs.
    matchers: Vec<GlobMatcher>,
}

/// The files that a convention governs. An imported file has the scope of the one that imports it.
#[derive(Clone, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(super) struct Scope {
    folder: String,
    /// From `paths` in the front matter, relative to the folder. With none, all of the folder.
    globs: Vec<String>,
}

impl Scope {
    /// `None` for the whole repository.
    pub fn describe(&self) -> Option<String> {
        let whole_folder = ["**".to_owned()];
        let globs = match (&*self.folder, &*self.globs) {
            ("", []) => return None,
            (_, []) => &whole_folder,
            (_, globs) => globs,
        };
        Some(
            globs
                .iter()
                .map(|glob| path::join(&self.folder, glob))
                .collect::<Vec<_>>()
                .join(", "),
        )
    }
}

impl Convention {
    fn new(path: String, mut scope: Scope, markdown: &str) -> Self {
        let (front_matter, text) = formats::split_front_matter(markdown);
        if let Some(globs) = Some(paths_in(front_matter)).filter(|it| !it.is_empty()) {
            scope.globs = globs;
        }
        let compile = |glob: &String| GlobBuilder::new(glob).literal_separator(true).build().ok();
        Self {
            path,
            matchers: scope
                .globs
                .iter()
                .filter_map(compile)
                .map(|it| it.compile_matcher())
                .collect(),
            scope,
            headings: headings(text),
            text: text.into(),
        }
    }

    pub fn governs(&self, file: &str) -> bool {
        if !path::is_under(file, &self.scope.folder) {
            return false;
        }
        let inside = file[self.scope.folder.len()..].trim_start_matches('/');
        // As in `.gitignore`, a glob may name a folder, or a file at any depth.
        let mut names = path::ancestors(inside).chain([path::file_name(inside)]);
        self.matchers.is_empty()
            || names.any(|name| self.matchers.iter().any(|glob| glob.is_match(name)))
    }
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
        let configured: Vec<String> = configured
            .iter()
            .filter_map(|name| path::normalize(name))
            .collect();
        let mut wanted: Vec<_> = configured
            .iter()
            .map(|name| (name.clone(), Scope::default()))
            .collect();
        wanted.extend(agents_files(repo, base, files)?);
        let (mut found, mut seen) = (Vec::new(), HashSet::new());
        for _ in 0..=MAX_HOPS {
            wanted.retain(|entry| role_of(&entry.0) != Role::Secret && seen.insert(entry.clone()));
            if wanted.is_empty() {
                break;
            }
            let blobs = repo.read_all(
                base,
                &wanted.iter().map(|(name, _)| name).collect::<Vec<_>>(),
            )?;
            for ((name, scope), blob) in std::mem::take(&mut wanted).into_iter().zip(blobs) {
                let beside = |target: &str| {
                    path::normalize(&path::join(path::parent(&name), target.trim()))
                        .filter(|it| !it.is_empty())
                };
                match blob.as_ref().map(|blob| (blob, blob.read_only_text())) {
                    Some((link, _)) if link.mode == Mode::Symlink => {
                        wanted.extend(beside(&path::from_bytes(&link.bytes)).zip(Some(scope)))
                    }
                    Some((_, Some(mut text))) => {
                        if text.len() > MAX_BYTES {
                            events.warn(format!(
                                "only the first 64 KiB of {name} are used as conventions"
                            ));
                            text.truncate(text.floor_char_boundary(MAX_BYTES));
                        }
                        let convention = Convention::new(name.clone(), scope, &text);
                        let imported = imports(&convention.text).into_iter().filter_map(beside);
                        wanted.extend(imported.map(|file| (file, convention.scope.clone())));
                        found.push(convention);
                    }
                    _ if configured.contains(&name) => {
                        events.warn(format!("the base has no conventions file {name}"))
                    }
                    _ => {}
                }
            }
        }
        let mut distinct = HashSet::new();
        found.retain(|it| !it.text.trim().is_empty() && files.iter().any(|file| it.governs(file)));
        found.retain(|it| distinct.insert((it.scope.clone(), it.text.clone())));
        found.sort_by(|a, b| a.scope.cmp(&b.scope));
        Ok(Self(found))
    }

    pub fn governing<'a>(&'a self, file: &'a str) -> impl Iterator<Item = &'a Convention> {
        self.0.iter().filter(move |it| it.governs(file))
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

/// The files that a coding agent would read before it edits `files`.
fn agents_files(repo: &Repo, base: &Snapshot, files: &[&str]) -> Result<Vec<(String, Scope)>> {
    let folders: BTreeSet<&str> = files
        .iter()
        .flat_map(|file| path::ancestors(path::parent(file)))
        .collect();
    let (present, mut found) = (repo.files(base)?, Vec::new());
    for folder in folders {
        let named = FILES.map(|name| path::join(folder, name));
        let named = named
            .iter()
            .filter(|file| present.binary_search(file).is_ok());
        let prefix = path::join(folder, RULES);
        let rules = present[present.partition_point(|file| *file < prefix)..].iter();
        let rules = rules
            .take_while(|file| file.starts_with(&prefix))
            .filter(|file| file.ends_with(".md"));
        let scope = Scope {
            folder: folder.into(),
            globs: Vec::new(),
        };
        found.extend(named.chain(rules).map(|file| (file.clone(), scope.clone())));
    }
    Ok(found)
}

/// `paths` is a list, or one string with commas.
fn paths_in(front_matter: &str) -> Vec<String> {
    let fields = formats::parse("front matter", front_matter).unwrap_or_default();
    let globs: Vec<&str> = match &fields["paths"] {
        serde_json::Value::String(globs) => {
            let mut in_braces = false;
            let parts = globs.split(|c| {
                in_braces = c == '{' || in_braces && c != '}';
                c == ',' && !in_braces
            });
            parts.collect()
        }
        list => list
            .as_array()
            .into_iter()
            .flatten()
            .filter_map(|it| it.as_str())
            .collect(),
    };
    let plain = |glob: &str| {
        glob.trim()
            .trim_start_matches("./")
            .trim_matches('/')
            .to_owned()
    };
    globs
        .into_iter()
        .map(plain)
        .filter(|glob| !glob.is_empty())
        .collect()
}

/// Each `@path` in the prose, so none in code or comments.
fn imports(markdown: &str) -> Vec<&str> {
    static IMPORT: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"(?:^|[\s(])@([^\s#]+)").expect("valid"));
    let (mut found, mut in_code) = (Vec::new(), false);
    for (event, range) in TextMergeWithOffset::new(Parser::new(markdown).into_offset_iter()) {
        match event {
            Event::Start(Tag::CodeBlock(_)) => in_code = true,
            Event::End(TagEnd::CodeBlock) => in_code = false,
            Event::Text(_) if !in_code => {
                let paths = IMPORT
                    .captures_iter(&markdown[range])
                    .map(|it| it.extract::<1>().1[0]);
                found.extend(
                    paths.map(|path| path.trim_end_matches(['.', ',', ';', ':', ')', '!', '?'])),
                );
            }
            _ => {}
        }
    }
    found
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

    fn in_web(text: &str) -> Convention {
        let scope = Scope {
            folder: "web".into(),
            globs: Vec::new(),
        };
        Convention::new("web/AGENTS.md".into(), scope, text)
    }

    #[test]
    fn imports_are_read_from_prose_only() {
        let text = "@a.md\n- See @docs/b_c_d.md#top, or (@e.md).\n\n`@no.md` me@no.md <!-- @no.md -->\n```\n@no.md\n```\n";
        assert_eq!(imports(text), ["a.md", "docs/b_c_d.md", "e.md"]);
    }

    #[test]
    fn a_rule_s_paths_narrow_what_it_governs() {
        for paths in ["[\"src/**/*.{ts,tsx}\", api]", "src/**/*.{ts,tsx}, api/"] {
            let rule = in_web(&format!("---\npaths: {paths}\n---\nUse hooks.\n"));
            let files = [
                "web/src/a/b.tsx",
                "web/api/c.py",
                "web/src/d.js",
                "src/e.ts",
            ];
            assert_eq!(
                files.map(|file| rule.governs(file)),
                [true, true, false, false]
            );
            assert_eq!(rule.text.trim(), "Use hooks.");
        }
    }

    #[test]
    fn a_reference_must_be_a_real_heading_that_governs_the_file() {
        let text = "# Guide\n## Style\n### `Naming`\n```sh\n# Not a heading\n```\n## Tests\n";
        let all = Conventions(vec![in_web(text)]);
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
