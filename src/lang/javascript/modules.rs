//! A module is a file, named by its relative path. It offers only what it exports.

use std::collections::HashSet;

use super::Script;
use crate::git::path;
use crate::lang::spec::modules::{
    Definitions, Modules, Outline, User, exists_in_another_form, rest_after, stem_of,
};
use crate::lang::spec::signature::{Declares, Signature};
use crate::lang::{Language, Node, Source, ancestors, descendants, named_children, words};

/// Code that can export names without spelling them out.
const OPEN_ENDED: &[&str] = &[
    "export *",
    "__getattr__",
    "globals()",
    "Object.assign(",
    "defineProperty(",
];

impl Modules for Script {
    fn define<'a>(&self, source: &'a Source, item: Node<'a>, found: &mut Outline<'a>) {
        match item.kind() {
            "export_statement" => self.exports(source, item, found),
            "expression_statement" => self.common_exports(source, item, found),
            _ => {}
        }
    }

    fn signature_of(&self, source: &Source, function: Node<'_>) -> Option<Signature> {
        self.signature(source, function)
    }

    fn name_within<'n>(&self, user: &User<'_>, name: &'n str, module: &str) -> Option<&'n str> {
        rest_after(name, |specifier| means_module(user, specifier, module))
    }

    fn has_successor(&self, module: &str, files: &HashSet<&str>) -> bool {
        exists_in_another_form(module, &["js", "jsx", "ts", "tsx"], files)
    }

    fn import_needs_file(&self, _: &str) -> bool {
        true
    }

    fn is_private(&self, source: &Source, definition: Node<'_>, name: &str, owner: &str) -> bool {
        let exports = |it: Node<'_>| {
            it.kind() == "export_statement" || source.text_of(it).starts_with("module.exports")
        };
        owner.is_empty()
            && !ancestors(definition).any(exports)
            && !source
                .text
                .split("exports")
                .skip(1)
                .flat_map(words)
                .any(|word| word == name)
    }

    fn may_still_offer(&self, source: &Source, name: &str, now: &Definitions) -> bool {
        let text = &source.text;
        OPEN_ENDED.iter().any(|it| text.contains(it))
            || text.contains("module.exports") && (now.is_empty() || text.contains("..."))
            || text.contains(&format!("exports.{name}"))
    }

    fn is_stub(&self, module: &str) -> bool {
        module.ends_with(".d.ts")
    }
}

impl Script {
    fn exports(&self, source: &Source, statement: Node<'_>, found: &mut Outline<'_>) {
        if source.text_of(statement).starts_with("export default") {
            return;
        }
        let Some(declared) = statement.child_by_field_name("declaration") else {
            for item in descendants(statement).filter(|it| it.kind() == "export_specifier") {
                let name = source.field(item, "name").unwrap_or_default();
                found.add(
                    source.field(item, "alias").or(Some(name)),
                    self.local_function(source, name),
                );
            }
            return;
        };
        let is_one = declared.child_by_field_name("name").is_some();
        for item in if is_one {
            vec![declared]
        } else {
            named_children(declared)
        } {
            let function = item
                .child_by_field_name("value")
                .filter(|_| item.child_by_field_name("type").is_none());
            found.add(
                source.field(item, "name"),
                self.signature(source, function.unwrap_or(item)),
            );
        }
    }

    /// `exports.a = ...` and `module.exports = { a, b: ... }`.
    fn common_exports(&self, source: &Source, statement: Node<'_>, found: &mut Outline<'_>) {
        let Some(assignment) = statement.named_child(0) else {
            return;
        };
        let Some((left, right)) = source
            .field(assignment, "left")
            .zip(assignment.child_by_field_name("right"))
        else {
            return;
        };
        let signature = |value: Node<'_>| {
            self.signature(source, value)
                .or_else(|| self.local_function(source, source.text_of(value)))
        };
        match left.trim_start_matches("module.").split_once('.') {
            Some(("exports", name)) if !name.contains('.') => {
                found.add(Some(name), signature(right))
            }
            None if left == "module.exports" && right.kind() == "object" => {
                for entry in named_children(right) {
                    let key = source.field(entry, "key").or(source.field(entry, "name"));
                    let value = entry.child_by_field_name("value").unwrap_or(entry);
                    found.add(key.or(Some(source.text_of(entry))), signature(value));
                }
            }
            _ => {}
        }
    }

    fn local_function(&self, source: &Source, name: &str) -> Option<Signature> {
        let mut named = named_children(source.root());
        named.retain(|it| source.field(*it, "name") == Some(name));
        let [function] = named[..] else { return None };
        self.signature(source, function)
    }

    fn signature(&self, source: &Source, function: Node<'_>) -> Option<Signature> {
        let is_plain = *self == Self::Plain;
        let signature = Signature::of(source, function, |entry, name| match entry.kind() {
            _ if source.text_of(entry).starts_with("...") => Declares::MorePositional,
            "optional_parameter" | "assignment_pattern" => Declares::Optional,
            _ if entry.child_by_field_name("value").is_some() => Declares::Optional,
            _ if is_plain && tolerates_absence(source.text_of(function), name) => {
                Declares::Optional
            }
            _ => Declares::Required,
        })?;
        Some(if is_plain {
            signature.ignoring_extra_arguments()
        } else {
            signature
        })
    }
}

/// Ways to ask whether `@` was given.
#[rustfmt::skip]
const PRESENCE_TESTS: &[&str] = &[
    "!@", "@ ||", "@ ?", "@?.", "@ &&", "typeof @", "@ === undefined", "@ !== undefined",
    "@ == null", "@ != null", "if (@)", "arguments",
];

/// Plain JavaScript marks an optional parameter only by testing for it, or by merely passing it on.
fn tolerates_absence(function: &str, name: &str) -> bool {
    let count = |template: &&str| function.matches(&template.replace('@', name)).count();
    let uses = words(function).filter(|word| *word == name).count();
    let in_lists: usize = ["(@,", "(@)", ", @,", ", @)"].iter().map(count).sum();
    uses > 1 && in_lists == uses || PRESENCE_TESTS.iter().any(|test| count(test) > 0)
}

fn means_module(user: &User<'_>, specifier: &str, module: &str) -> bool {
    if !specifier.starts_with('.') {
        return false;
    }
    let Some(target) = path::normalize(&path::join(path::parent(user.path), specifier)) else {
        return false;
    };
    let stem = stem_of(module);
    // TypeScript sources are imported under the name of their output.
    let compiled = Language::of(&target).is_some_and(Language::is_script)
        && stem_of(&target) == stem
        && !user.files.contains(&*target);
    target == module || target == stem || compiled || path::join(&target, "index") == stem
}
