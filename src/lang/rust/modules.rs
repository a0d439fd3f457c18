//! A module is a file, named by its path from its crate's `src`.

use std::collections::HashSet;

use super::Rust;
use crate::lang::spec::modules::{
    Modules, Outline, User, exists_in_another_form, rest_after, stem_of,
};
use crate::lang::spec::signature::{Declares, Signature};
use crate::lang::{Node, Source, named_children};

impl Modules for Rust {
    fn define<'a>(&self, source: &'a Source, item: Node<'a>, found: &mut Outline<'a>) {
        match item.kind() {
            "function_item" => found.add(source.field(item, "name"), signature(source, item)),
            "impl_item" if item.child_by_field_name("trait").is_none() => {
                found.add_members(
                    item,
                    source
                        .field(item, "type")
                        .and_then(|it| it.split('<').next()),
                );
            }
            "expression_statement" => found.add_variables(source, item),
            _ => found.add(source.field(item, "name"), None),
        }
    }

    fn signature_of(&self, source: &Source, function: Node<'_>) -> Option<Signature> {
        Signature::of(source, function, |entry, _| match entry.kind() {
            "attribute_item" | "self_parameter" => Declares::Nothing,
            "variadic_parameter" => Declares::MorePositional,
            _ => Declares::Required,
        })
    }

    fn name_within<'n>(&self, user: &User<'_>, name: &'n str, module: &str) -> Option<&'n str> {
        rest_after(name, |written| means_module(user.path, written, module))
    }

    fn has_successor(&self, module: &str, files: &HashSet<&str>) -> bool {
        exists_in_another_form(module, &["rs"], files)
    }

    fn import_needs_file(&self, _: &str) -> bool {
        true
    }

    fn declared_module<'a>(&self, source: &'a Source, item: Node<'a>) -> Option<&'a str> {
        source
            .field(item, "name")
            .filter(|_| item.kind() == "mod_item")
    }

    fn is_private(&self, source: &Source, definition: Node<'_>, _: &str, owner: &str) -> bool {
        !source.text_of(definition).starts_with("pub") && owner.is_empty()
    }
}

/// `None` for a method, which can be called with or without a receiver.
fn signature(source: &Source, function: Node<'_>) -> Option<Signature> {
    let entries = named_children(function.child_by_field_name("parameters")?);
    if entries.iter().any(|entry| entry.kind() == "self_parameter") {
        return None;
    }
    Rust.signature_of(source, function)
}

fn means_module(user: &str, written: &str, module: &str) -> bool {
    let place = |file: &str| {
        let (home, inner) = format!("/{file}")
            .rsplit_once("/src/")
            .map(|(a, b)| (a.to_owned(), stem_of(b).to_owned()))?;
        let parts = inner
            .split('/')
            .filter(|part| !["mod", "lib", "main"].contains(part));
        Some((home, parts.map(String::from).collect::<Vec<_>>()))
    };
    let Some((home, target)) = place(module) else {
        return false;
    };
    let mut parts = written.split('.');
    let Some((_, mut at)) = place(user).filter(|(other, _)| *other == home) else {
        // The crate's own tests and examples reach it by its name.
        let beside = format!("/{user}").starts_with(&format!("{home}/")) && !user.contains("src/");
        return beside
            && !target.is_empty()
            && !["std", "core", "crate"].contains(&parts.next().unwrap_or_default())
            && parts.eq(target.iter().map(String::as_str));
    };
    for part in parts {
        match part {
            "crate" => at.clear(),
            "super" => drop(at.pop()),
            "self" => {}
            _ => at.push(part.into()),
        }
    }
    at == target
        && (module != user || written.starts_with("crate"))
        && !module.ends_with("/main.rs")
}
