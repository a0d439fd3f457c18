//! A file offers its classes to its package, which is named after its folder.

use std::collections::HashSet;

use super::Java;
use crate::git::path;
use crate::lang::spec::modules::{Definitions, Modules, Outline, User, is_suffix, rest_after};
use crate::lang::spec::signature::{Declares, Signature};
use crate::lang::{Node, Source};

impl Modules for Java {
    fn define<'a>(&self, source: &'a Source, item: Node<'a>, found: &mut Outline<'a>) {
        let name = source.field(item, "name");
        match item.kind() {
            "method_declaration" | "constructor_declaration" => {
                found.add(name, signature(source, item))
            }
            "class_declaration" | "interface_declaration" if found.class.is_none() => {
                found.add(name, None);
                found.add_members(item, name);
            }
            _ => found.add(name, None),
        }
    }

    fn signature_of(&self, source: &Source, function: Node<'_>) -> Option<Signature> {
        signature(source, function)
    }

    fn name_within<'n>(&self, user: &User<'_>, name: &'n str, module: &str) -> Option<&'n str> {
        let folder = path::parent(module);
        let qualified = rest_after(name, |package| {
            is_suffix(folder, &package.replace('.', "/"))
        });
        qualified.or((folder == path::parent(user.path)).then_some(name))
    }

    /// A class may have kept its package in another source root.
    fn has_successor(&self, module: &str, files: &HashSet<&str>) -> bool {
        let wanted = below_source_root(module);
        wanted.is_some() && files.iter().any(|file| below_source_root(file) == wanted)
    }

    fn import_needs_file(&self, _: &str) -> bool {
        false
    }

    fn is_private(&self, _: &Source, _: Node<'_>, _: &str, owner: &str) -> bool {
        owner.is_empty()
    }

    fn may_still_offer(&self, _: &Source, _: &str, _: &Definitions) -> bool {
        false
    }

    fn keys_of_callee(&self, name: String, on_instance: bool) -> Vec<String> {
        if on_instance {
            Vec::new()
        } else {
            vec![format!("{name}.{name}"), name]
        }
    }

    fn has_overloads(&self) -> bool {
        true
    }

    fn shows_inheritance(&self) -> bool {
        true
    }
}

fn signature(source: &Source, function: Node<'_>) -> Option<Signature> {
    Signature::of(source, function, |entry, _| match entry.kind() {
        "spread_parameter" => Declares::MorePositional,
        _ => Declares::Required,
    })
}

fn below_source_root(file: &str) -> Option<&str> {
    file.split_once("/java/").map(|(_, rest)| rest)
}
