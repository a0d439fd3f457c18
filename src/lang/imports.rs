//! The import statements of each language, read into one shape.

use super::{Language, Node, Source, line_of, named_children, string_value};

/// One name that a file imports.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Import {
    /// What the file calls it; `*` for a wildcard.
    pub local: String,
    /// Its qualified name. Relative modules stay as written: `..pricing.shipping`, `./pricing.js.shipping`.
    pub target: String,
    /// The last part of `target`, where the statement picks a name out of a module.
    pub member: Option<String>,
    pub line: usize,
    /// Python's `import a.b` binds `a`, not `a.b`.
    binds_root: bool,
}

impl Import {
    pub(super) fn bound_to(&self) -> String {
        if self.binds_root { self.local.clone() } else { self.target.clone() }
    }

    fn module(local: &str, target: &str, node: Node<'_>) -> Self {
        Self {
            local: local.into(),
            target: target.into(),
            member: None,
            line: line_of(node),
            binds_root: false,
        }
    }

    fn member(local: &str, module: &str, member: &str, node: Node<'_>) -> Self {
        let joint =
            if module.is_empty() || module.ends_with('.') && !module.contains('/') { "" } else { "." };
        Self { member: Some(member.into()), ..Self::module(local, &format!("{module}{joint}{member}"), node) }
    }
}

/// What `node` imports, if it is an import.
pub(crate) fn at(source: &Source, node: Node<'_>) -> Vec<Import> {
    let found = match (source.language, node.kind()) {
        (Language::Python, "import_statement" | "import_from_statement") => Some(python(source, node)),
        (Language::Rust, "use_declaration") => {
            node.child_by_field_name("argument").map(|it| rust(source, it))
        }
        (Language::Go, "import_spec") => go(source, node).map(|import| vec![import]),
        (Language::Java, "import_declaration") => java(source, node).map(|import| vec![import]),
        (language, "import_statement" | "export_statement") if language.is_script() => script(source, node),
        (language, "variable_declarator") if language.is_script() => required(source, node),
        _ => None,
    };
    found.unwrap_or_default()
}

fn python(source: &Source, node: Node<'_>) -> Vec<Import> {
    let from = source.field(node, "module_name");
    let one = |item: Node<'_>| {
        let (name, alias) =
            (source.field(item, "name").unwrap_or(source.text_of(item)), source.field(item, "alias"));
        match (from, alias) {
            (Some(module), _) => Import::member(alias.unwrap_or(name), module, name, item),
            (None, Some(alias)) => Import::module(alias, name, item),
            (None, None) => Import {
                binds_root: true,
                ..Import::module(name.split('.').next().unwrap_or(name), name, item)
            },
        }
    };
    let mut imports: Vec<Import> = node.children_by_field_name("name", &mut node.walk()).map(one).collect();
    if imports.is_empty() {
        imports.extend(from.map(|module| Import::module("*", module, node)));
    }
    imports
}

fn script(source: &Source, node: Node<'_>) -> Option<Vec<Import>> {
    let clause = named_children(node).into_iter().find(|child| child.kind().ends_with("_clause"))?;
    let origin = node.child_by_field_name("source").or_else(|| clause.child_by_field_name("source"))?;
    let module = string_value(source, origin)?.trim_start_matches("node:");
    let one = |item: Node<'_>| match item.kind() {
        "identifier" => Some(Import::module(source.text_of(item), module, item)),
        "import_specifier" | "export_specifier" => {
            let name = source.field(item, "name")?;
            let local = source.field(item, "alias").unwrap_or(name);
            Some(match name {
                "default" => Import::module(local, module, item),
                _ => Import::member(local, module, name, item),
            })
        }
        _ => None,
    };
    let items = named_children(clause).into_iter().flat_map(|part| match part.kind() {
        "named_imports" | "namespace_import" => named_children(part),
        _ => vec![part],
    });
    Some(items.filter_map(one).collect())
}

/// `const x = require("m")` and `const { a, b: c } = require("m")`.
fn required(source: &Source, node: Node<'_>) -> Option<Vec<Import>> {
    let call =
        node.child_by_field_name("value").filter(|it| source.field(*it, "function") == Some("require"))?;
    let module = string_value(source, call.child_by_field_name("arguments")?.named_child(0)?)?;
    let (module, name) = (module.trim_start_matches("node:"), node.child_by_field_name("name")?);
    Some(match name.kind() {
        "identifier" => vec![Import::module(source.text_of(name), module, node)],
        _ => {
            destructured(source, name).map(|(local, key)| Import::member(local, module, key, node)).collect()
        }
    })
}

/// The local name and the key of each entry in `{ a, b: c }`.
pub(super) fn destructured<'a>(
    source: &'a Source,
    pattern: Node<'a>,
) -> impl Iterator<Item = (&'a str, &'a str)> {
    named_children(pattern).into_iter().filter_map(|entry| match entry.kind() {
        "shorthand_property_identifier_pattern" => Some((source.text_of(entry), source.text_of(entry))),
        "pair_pattern" => Some((source.field(entry, "value")?, source.field(entry, "key")?)),
        _ => None,
    })
}

fn rust(source: &Source, tree: Node<'_>) -> Vec<Import> {
    let joined = |prefix: &str, path: Option<Node<'_>>| {
        let parts = prefix.split('.').chain(path.map_or("", |path| source.text_of(path)).split("::"));
        parts.map(str::trim).filter(|part| !part.is_empty()).collect::<Vec<_>>().join(".")
    };
    let (mut imports, mut pending) = (Vec::new(), vec![(String::new(), tree)]);
    while let Some((prefix, node)) = pending.pop() {
        let path = node.child_by_field_name("path");
        match node.kind() {
            "use_list" => {
                pending.extend(named_children(node).into_iter().rev().map(|it| (prefix.clone(), it)))
            }
            "scoped_use_list" => {
                pending.extend(node.child_by_field_name("list").map(|list| (joined(&prefix, path), list)));
            }
            "use_wildcard" => imports.push(Import::module("*", &joined(&prefix, node.named_child(0)), node)),
            kind => {
                let full = joined(&prefix, if kind == "use_as_clause" { path } else { Some(node) });
                let full = full.strip_suffix(".self").unwrap_or(&full);
                let (module, name) = full.rsplit_once('.').unwrap_or(("", full));
                imports.push(Import::member(source.field(node, "alias").unwrap_or(name), module, name, node));
            }
        }
    }
    imports
}

fn go(source: &Source, node: Node<'_>) -> Option<Import> {
    let path = string_value(source, node.child_by_field_name("path")?)?;
    let is_version = |part: &&str| part.strip_prefix('v').is_some_and(|digits| digits.parse::<u32>().is_ok());
    let last = path.rsplit('/').find(|part| !is_version(part))?.split('.').next()?;
    let local = source.field(node, "name").unwrap_or(last);
    Some(Import::module(if local == "." { "*" } else { local }, path, node))
}

fn java(source: &Source, node: Node<'_>) -> Option<Import> {
    let parts = named_children(node);
    let path = source.text_of(*parts.first()?);
    if parts.len() > 1 {
        return Some(Import::module("*", path, node));
    }
    let (package, name) = path.rsplit_once('.')?;
    Some(Import::member(name, package, name, node))
}
