//! A module is a file or a package, named by its dotted path.

use std::collections::HashSet;

use super::Python;
use crate::git::path;
use crate::lang::spec::modules::{
    Modules, Outline, User, exists_in_another_form, is_suffix, rest_after, stem_of,
};
use crate::lang::spec::signature::{Declares, Signature};
use crate::lang::{Node, Source, named_children, parameter_names};

impl Modules for Python {
    fn define<'a>(&self, source: &'a Source, item: Node<'a>, found: &mut Outline<'a>) {
        let name = source.field(item, "name");
        match item.kind() {
            "function_definition" => {
                found.add(name, signature(source, item, found.class.is_some()))
            }
            "decorated_definition" => match item.child_by_field_name("definition") {
                // A decorator may give a function any signature.
                Some(inner) if inner.kind() == "function_definition" => {
                    found.add(source.field(inner, "name"), None)
                }
                Some(class) => self.define(source, class, found),
                None => {}
            },
            "class_definition" if found.class.is_none() => {
                found.add(name, None);
                found.add_members(item, name);
            }
            "expression_statement" => found.add_variables(source, item),
            _ => found.add(name, None),
        }
    }

    fn signature_of(&self, source: &Source, function: Node<'_>) -> Option<Signature> {
        let first = parameter_names(source, function).into_iter().next();
        signature(source, function, matches!(first, Some("self" | "cls")))
    }

    fn has_keyword_arguments(&self) -> bool {
        true
    }

    fn name_within<'n>(&self, user: &User<'_>, name: &'n str, module: &str) -> Option<&'n str> {
        rest_after(name, |head| means_module(user, head, module)).or_else(|| {
            // `from . import x` names the package's own `__init__`.
            let bare = name.trim_start_matches('.');
            let dots = &name[..name.len() - bare.len()];
            (!dots.is_empty() && means_module(user, dots, module)).then_some(bare)
        })
    }

    fn has_successor(&self, module: &str, files: &HashSet<&str>) -> bool {
        exists_in_another_form(module, &["py", "pyx"], files)
    }

    /// A folder is still a package without its `__init__.py`.
    fn import_needs_file(&self, module: &str) -> bool {
        !module.ends_with("__init__.py")
    }

    fn is_private(&self, _: &Source, _: Node<'_>, name: &str, _: &str) -> bool {
        name.starts_with('_') && !name.ends_with("__")
    }

    fn keys_of_callee(&self, name: String, on_instance: bool) -> Vec<String> {
        // A method that is called on its class takes one more argument.
        if name.contains('.') == on_instance {
            vec![format!("{name}.__init__"), name]
        } else {
            Vec::new()
        }
    }

    fn is_stub(&self, module: &str) -> bool {
        module.ends_with(".pyi")
    }

    fn shows_inheritance(&self) -> bool {
        true
    }
}

fn signature(source: &Source, function: Node<'_>, is_method: bool) -> Option<Signature> {
    let first = named_children(function.child_by_field_name("parameters")?)
        .first()
        .map(Node::id);
    Signature::of(source, function, |entry, _| match entry.kind() {
        _ if is_method && Some(entry.id()) == first => Declares::Nothing,
        "positional_separator" => Declares::Nothing,
        "keyword_separator" => Declares::EndOfPositional,
        _ if source.text_of(entry).starts_with("**") => Declares::MoreKeywords,
        _ if source.text_of(entry).starts_with('*') => Declares::MorePositional,
        "default_parameter" | "typed_default_parameter" => Declares::Optional,
        _ => Declares::Required,
    })
}

fn means_module(user: &User<'_>, dotted: &str, module: &str) -> bool {
    let target = stem_of(module).trim_end_matches("/__init__");
    let bare = dotted.trim_start_matches('.');
    let (levels, written) = (dotted.len() - bare.len(), bare.replace('.', "/"));
    if levels > 0 {
        let from = path::ancestors(path::parent(user.path)).nth(levels - 1);
        return from.is_some_and(|from| path::join(from, &written).trim_end_matches('/') == target);
    }
    let Some(root) = target
        .strip_suffix(&written)
        .filter(|_| is_suffix(target, &written))
    else {
        return false;
    };
    // An absolute import starts outside any package; a lone script is visible only from its own folder.
    let visible = written.contains('/')
        || module.ends_with("__init__.py")
        || ["", "src/"].contains(&root)
        || user.path.starts_with(root);
    visible && !user.files.contains(&*format!("{root}__init__.py"))
}
