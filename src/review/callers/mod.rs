//! Finds the calls and imports that a change breaks, in files that it may never have touched.

mod definitions;
mod modules;
mod search;
mod sites;

use std::cell::LazyCell;
use std::collections::{BTreeMap, BTreeSet, HashSet};

use self::definitions::{Definitions, Signature};
use self::search::{each_user, same_family};
use crate::error::Result;
use crate::git::{ChangeSet, path};
use crate::job::Job;
use crate::lang::{Call, Language, ancestors, line_of, uses_of, words};
use crate::report::{Finding, Severity};
use crate::rules::{Document, Versions};
pub(super) use modules::handle;
pub(super) use sites::call_sites;

pub(super) const RULE: &str = "broken-caller";

/// What a change takes away from a file's users.
#[derive(Clone)]
pub(super) struct Interface {
    /// The file's old path.
    module: String,
    /// The file is no longer at that path.
    vanished: bool,
    breaks: BTreeMap<String, Break>,
}

#[derive(Clone)]
enum Break {
    Removed,
    Reshaped { old: Vec<Signature>, new: Vec<Signature> },
}

pub(super) fn interface_change(versions: &Versions<'_>) -> Option<Interface> {
    let old = versions.old.as_ref().filter(|old| {
        old.language.is_some() && !old.path.ends_with(".pyi") && !old.path.ends_with(".d.ts")
    })?;
    // In Go the folder is the module, so a file may be renamed within it.
    let stays = |new: &&Document| {
        new.path == old.path || old.is(Language::Go) && path::parent(&new.path) == path::parent(&old.path)
    };
    let new = versions.new.as_ref().filter(stays);
    if new.is_some_and(|new| {
        !may_reshape(versions, old, new) || new.source().is_none_or(|it| it.root().has_error())
    }) {
        return None;
    }
    let now = new.map(definitions::of).unwrap_or_default();
    let breaks: BTreeMap<_, _> = definitions::of(old)
        .into_iter()
        .filter_map(|(name, old)| {
            let found = match now.get(&name) {
                None if new.is_some_and(|new| may_still_offer(new, &name, &now)) => return None,
                None => Break::Removed,
                Some(new)
                    if new.is_empty() || old.iter().all(|old| new.iter().any(|it| it.same_shape(old))) =>
                {
                    return None;
                }
                Some(new) => Break::Reshaped { old, new: new.clone() },
            };
            Some((name, found))
        })
        .collect();
    (new.is_none() || !breaks.is_empty()).then(|| Interface {
        module: old.path.clone(),
        vanished: new.is_none(),
        breaks,
    })
}

/// Spares a parse of the old version: whole statements that are only added take nothing away.
fn may_reshape(versions: &Versions<'_>, old: &Document, new: &Document) -> bool {
    let lines: Vec<&str> = new.text.lines().collect();
    let continues_a_list = |line: usize| line > 0 && lines[line - 1].contains([',', '(']);
    old.is(Language::Java)
        || versions.change.hunks.iter().any(|hunk| !hunk.old.is_empty() || continues_a_list(hunk.new.start))
}

/// A name that is no longer defined may be imported, inherited, generated or defined under a condition.
fn may_still_offer(new: &Document, name: &str, now: &Definitions) -> bool {
    let mentions = |word: &str| uses_of(word, &new.text).next().is_some();
    if let Some((class, member)) = name.split_once('.') {
        let inherits = !new.is(Language::Python) && !new.is(Language::Java)
            || ["extends", "implements", "__getattr__", "lombok"].into_iter().any(mentions)
            || new.text.contains(&format!("class {class}("));
        return !now.contains_key(class)
            || inherits
            || member.starts_with("__")
            || new.text.contains(&format!(".{member} ="));
    }
    let imports = &new.names().imports;
    let bound = |node| {
        let field = |key| new.field(node, key).is_some_and(|it| words(it).any(|word| word == name));
        (field("name") || field("left") || node.kind() == "macro_invocation")
            && !ancestors(node).any(crate::lang::is_function)
    };
    let open_ended =
        ["export *", "__getattr__", "globals()", "Object.assign(", "defineProperty(", "= require("];
    match new.language {
        Some(Language::Go | Language::Java) => false,
        _ if new.is_script() => {
            open_ended[..5].iter().any(|it| new.text.contains(it))
                || new.text.contains("module.exports") && (now.is_empty() || new.text.contains("..."))
                || new.text.contains(&format!("exports.{name}"))
        }
        _ => {
            imports.iter().any(|it| it.local == name || it.local == "*" && !new.text.contains("use super::*"))
                || open_ended[1..3].iter().any(|it| new.text.contains(it))
                || mentions(name)
                    && new
                        .nodes()
                        .filter(|it| it.kind() != "keyword_argument" && it.kind() != "scoped_identifier")
                        .any(bound)
        }
    }
}

/// One finding for each file and each definition that it can no longer use.
pub(super) fn broken(job: &Job, change: &ChangeSet, mut interfaces: Vec<Interface>) -> Result<Vec<Finding>> {
    if interfaces.is_empty() {
        return Ok(Vec::new());
    }
    let listing = job.repo.files(&change.new)?;
    let exists = |path: &&str| change.file(path).is_none_or(|file| file.new.is_some());
    let renamed: HashSet<&str> =
        change.files.iter().filter_map(|file| file.renamed_from.as_deref()).collect();
    let files: HashSet<&str> =
        listing.iter().map(String::as_str).filter(exists).filter(|it| !renamed.contains(it)).collect();
    interfaces.retain(|it| !it.vanished || !has_successor(&it.module, &files));
    let names: HashSet<&str> = interfaces.iter().flat_map(Interface::clues).map(|(word, _)| word).collect();
    let mut users = Vec::new();
    let modules: Vec<&str> = interfaces.iter().map(|it| &*it.module).collect();
    each_user(job, &change.new, &listing, &modules, |user| {
        let clues: BTreeSet<String> =
            words(&user.text).filter(|word| names.contains(word)).map(String::from).collect();
        if !clues.is_empty() {
            users.push((user.path, user.text, clues));
        }
    })?;
    let is_front = |path: &str| {
        ["__init__.", "index.", "lib.rs", "mod.rs"].iter().any(|it| path::file_name(path).starts_with(it))
    };
    users.sort_by_key(|(path, ..)| (!is_front(path), usize::MAX - path.len()));
    forget_what_moved(&mut interfaces, &users);
    let mut findings = Vec::new();
    for (path, text, clues) in users {
        job.cancel.check()?;
        let user = Document::new(&path, text);
        let calls = LazyCell::new(|| user.nodes().filter_map(|node| user.call(node)).collect::<Vec<_>>());
        let mut passed_on = Vec::new();
        for interface in interfaces.iter().filter(|it| it.may_concern(&user, &clues)) {
            findings.extend(interface.findings_in(&user, &calls, &files));
            passed_on.extend(is_front(&path).then(|| interface.passed_on_by(&user, &files)));
        }
        interfaces.extend(passed_on);
    }
    Ok(findings)
}

/// `a.py` may have become `a/__init__.py`, `a.js` may have become `a.ts`, and a Java class may have kept its package in another source root.
fn has_successor(module: &str, files: &HashSet<&str>) -> bool {
    if let Some((_, in_package)) = module.split_once("/java/").filter(|_| module.ends_with(".java")) {
        return files
            .iter()
            .any(|file| file.split_once("/java/").is_some_and(|(_, rest)| rest == in_package));
    }
    let stem = module.rsplit_once('.').map_or(module, |(stem, _)| stem);
    let stem = ["/__init__", "/index", "/mod"].iter().find_map(|end| stem.strip_suffix(end)).unwrap_or(stem);
    let extensions = ["py", "pyx", "js", "jsx", "ts", "tsx", "rs"];
    let mut options = ["", "/__init__", "/index", "/mod"]
        .into_iter()
        .flat_map(|end| extensions.map(|it| format!("{stem}{end}.{it}")));
    options
        .any(|option| files.contains(&*option) && (same_family(&option, module) || option.ends_with("pyx")))
}

/// In Go a definition may live in any file of its folder, or in several under build tags.
fn forget_what_moved(interfaces: &mut [Interface], users: &[(String, String, BTreeSet<String>)]) {
    for interface in interfaces.iter_mut().filter(|it| it.module.ends_with(".go")) {
        let siblings = users.iter().filter(|(path, ..)| {
            *path != interface.module && path::parent(path) == path::parent(&interface.module)
        });
        for (path, text, clues) in siblings {
            if interface.breaks.keys().any(|name| clues.contains(name)) {
                let defined = definitions::of(&Document::new(path, text));
                interface.breaks.retain(|name, _| !defined.contains_key(name));
            }
        }
    }
}

impl Interface {
    /// Words of which a broken user must contain one, each with its class, through which alone it is found.
    fn clues(&self) -> impl Iterator<Item = (&str, Option<&str>)> {
        let names = self.breaks.keys().map(|name| name.trim_end_matches(".__init__"));
        let names = names.chain(words(handle(&self.module)).filter(|_| self.vanished).take(1));
        names.map(|name| name.rsplit_once('.').map_or((name, None), |(class, member)| (member, Some(class))))
    }

    fn may_concern(&self, user: &Document, clues: &BTreeSet<String>) -> bool {
        let near = path::is_under(&user.path, path::parent(&self.module));
        same_family(&user.path, &self.module)
            && self
                .clues()
                .any(|(word, class)| clues.contains(word) && class.is_none_or(|it| user.text.contains(it)))
            && (near || user.text.contains(handle(&self.module)) || handle(&self.module) == "src")
    }

    /// A package's front file offers what it imports, so its own users break too.
    fn passed_on_by(&self, front: &Document, files: &HashSet<&str>) -> Self {
        let mut breaks = BTreeMap::new();
        for import in &front.names().imports {
            let Some(name) = modules::within(front, &import.target, &self.module, files) else { continue };
            for (key, found) in self.breaks.iter().filter(|(_, it)| matches!(it, Break::Reshaped { .. })) {
                if let Some(member) =
                    key.strip_prefix(name).filter(|rest| rest.is_empty() || rest.starts_with('.'))
                {
                    breaks.insert(format!("{}{member}", import.local), found.clone());
                }
            }
        }
        Self { module: front.path.clone(), vanished: false, breaks }
    }

    fn findings_in(&self, user: &Document, calls: &[Call<'_>], files: &HashSet<&str>) -> Vec<Finding> {
        let module = &self.module;
        let mut found: BTreeMap<String, (usize, String)> = BTreeMap::new();
        let removed = |name: &str| format!("`{name}` is used here, but the change removes it from {module}.");
        let lines: Vec<&str> = user.text.lines().collect();
        // An import under `try` expects to fail.
        let optional =
            |line: usize| lines[..line - 1].iter().rev().take(2).any(|it| it.trim().starts_with("try"));
        for import in user.names().imports.iter().filter(|it| !optional(it.line)) {
            let Some(name) = modules::within(user, &import.target, module, files) else { continue };
            if self.vanished
                && (user.is_script()
                    || user.is(Language::Python) && !module.ends_with("__init__.py")
                    || user.is(Language::Rust))
            {
                let message = format!("This imports {module}, which the change moves or deletes.");
                found.entry(String::new()).or_insert((import.line, message));
            } else if let Some(Break::Removed) = self.breaks.get(name) {
                found.insert(name.into(), (import.line, removed(name)));
            }
        }
        let calls = if found.contains_key("") { &[] } else { calls };
        for call in calls {
            let Some((name, broken)) = self.callee(user, call, files) else { continue };
            let message = match broken {
                // In Go a bare name that is gone from the package may now be a local variable.
                Break::Removed
                    if user.is(Language::Go)
                        && call.receiver.is_none()
                        && [" :=", " func(", ", "]
                            .iter()
                            .any(|it| user.text.contains(&format!("{name}{it}"))) =>
                {
                    continue;
                }
                Break::Removed => removed(name),
                Break::Reshaped { old, new } => {
                    let spreads = call.args.iter().any(|it| {
                        it.kind().contains("splat")
                            || it.kind().contains("spread")
                            || it.kind().contains("variadic")
                    });
                    if spreads
                        || !old.iter().any(|it| it.accepts(call))
                        || new.iter().any(|it| it.accepts(call))
                    {
                        continue;
                    }
                    format!(
                        "This call no longer fits `{name}{}`, as the change defines it in {module}.",
                        new[0].shown
                    )
                }
            };
            found.entry(name.into()).or_insert((line_of(call.node), message));
        }
        let finding = |(name, (line, message))| Finding {
            suggestion: "Update this use, or keep the old form working.".into(),
            fingerprint: name,
            ..Finding::new(RULE, Severity::Major, &user.path, Some(line), message)
        };
        found.into_iter().map(finding).collect()
    }

    fn callee(&self, user: &Document, call: &Call<'_>, files: &HashSet<&str>) -> Option<(&str, &Break)> {
        // A variable that was given several things may hold any of them.
        if call.names.iter().filter(|name| name.contains("()")).count() > 1 {
            return None;
        }
        call.names.iter().find_map(|name| {
            let name = modules::within(user, name, &self.module, files)?;
            let (on_instance, name) = (name.contains("()."), name.replacen("().", ".", 1));
            let keys = match user.language? {
                Language::Python if name.contains('.') != on_instance => return None,
                Language::Python => [format!("{name}.__init__"), name],
                _ if on_instance => return None,
                Language::Java => [format!("{name}.{name}"), name],
                _ => [String::new(), name],
            };
            keys.iter()
                .find_map(|key| self.breaks.get_key_value(key))
                .map(|(key, found)| (key.as_str(), found))
        })
    }
}
