//! A module is a package: all the files of one folder.

use std::collections::HashSet;

use super::Go;
use crate::git::path;
use crate::lang::spec::modules::{Definitions, Modules, Outline, User, is_suffix, rest_after};
use crate::lang::spec::signature::{Declares, Signature};
use crate::lang::{Call, Node, Source};

impl Modules for Go {
    fn define<'a>(&self, source: &'a Source, item: Node<'a>, found: &mut Outline<'a>) {
        match item.kind() {
            "function_declaration" => {
                found.add(source.field(item, "name"), signature(source, item))
            }
            "type_declaration" | "const_declaration" | "var_declaration" => {
                found.add_variables(source, item)
            }
            _ => {}
        }
    }

    fn signature_of(&self, source: &Source, function: Node<'_>) -> Option<Signature> {
        signature(source, function)
    }

    fn name_within<'n>(&self, user: &User<'_>, name: &'n str, module: &str) -> Option<&'n str> {
        let folder = path::parent(module);
        if folder == path::parent(user.path) && !name.contains('.') {
            return Some(name);
        }
        rest_after(name, |package| means_folder(user, package, folder))
    }

    fn has_successor(&self, _: &str, _: &HashSet<&str>) -> bool {
        false
    }

    fn import_needs_file(&self, _: &str) -> bool {
        false
    }

    fn is_private(&self, _: &Source, _: Node<'_>, name: &str, _: &str) -> bool {
        name.starts_with(char::is_lowercase)
    }

    fn may_still_offer(&self, _: &Source, _: &str, _: &Definitions) -> bool {
        false
    }

    fn may_be_local(&self, source: &Source, call: &Call<'_>, name: &str) -> bool {
        call.receiver.is_none()
            && [" :=", " func(", ", "]
                .iter()
                .any(|it| source.text.contains(&format!("{name}{it}")))
    }

    fn spans_folder(&self) -> bool {
        true
    }
}

fn signature(source: &Source, function: Node<'_>) -> Option<Signature> {
    Signature::of(source, function, |entry, _| match entry.kind() {
        "variadic_parameter_declaration" => Declares::MorePositional,
        _ => Declares::Required,
    })
}

fn means_folder(user: &User<'_>, package: &str, folder: &str) -> bool {
    let imported = user
        .source
        .names()
        .imports
        .iter()
        .any(|import| import.target == package);
    let standard = !package.contains('/')
        || !package.contains('.') && !package.ends_with(&format!("/{folder}"));
    imported && !standard && !folder.is_empty() && is_suffix(package, folder)
}
