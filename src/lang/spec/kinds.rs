//! What a language's tree-sitter grammar calls its nodes.

use std::sync::LazyLock;

use super::join;

pub(crate) struct Kinds {
    /// Named functions, methods and closures.
    pub functions: &'static [&'static str],
    /// Functions and classes that hide a built-in of their name when they stand at the top of a file.
    pub definitions: &'static [&'static str],
    /// Nodes whose children are statements.
    pub blocks: &'static [&'static str],
    /// Calls, constructions and macro uses.
    pub calls: &'static [&'static str],
    /// Expressions that can name a function without calling it.
    pub references: &'static [&'static str],
    /// Single names.
    pub names: &'static [&'static str],
    pub members: &'static [Member],
    /// Expressions that stand for the same thing as their first child, such as `await x`.
    pub transparent: &'static [&'static str],
    /// What may stand around a lone expression: its statement, `return` or parentheses.
    pub wrappers: &'static [&'static str],
    pub strings: &'static [&'static str],
    pub characters: &'static [&'static str],
    pub numbers: &'static [&'static str],
    /// Attributes and annotations.
    pub attributes: &'static [&'static str],
    /// Code that handles an error.
    pub handlers: &'static [&'static str],
    /// Other nodes that hold statements or members: a file, the body of a class.
    pub scopes: &'static [&'static str],
    /// Code that runs only under a condition, with that condition.
    pub branches: &'static [&'static str],
    /// Definitions of types, constants and variables.
    pub items: &'static [&'static str],
    /// Where a function that is named but not called is handed to other code.
    pub value_holders: &'static [&'static str],
    /// Collections that can hold a test's rows of data.
    pub tables: &'static [&'static str],
    /// What can be one such row.
    pub rows: &'static [&'static str],
    /// Cells of a row that have a key before their value.
    pub keyed_cells: &'static [&'static str],
}

/// The kind of `object.name`, and its two fields.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Member {
    pub kind: &'static str,
    pub object: &'static str,
    pub name: &'static str,
}

/// Every language's kinds, so that a node can be read without knowing its file. Where two grammars share
/// a kind's name, they must mean the same by it.
pub(crate) static KINDS: LazyLock<Kinds> = LazyLock::new(|| Kinds {
    functions: join(|it| it.kinds.functions),
    definitions: join(|it| it.kinds.definitions),
    blocks: join(|it| it.kinds.blocks),
    calls: join(|it| it.kinds.calls),
    references: join(|it| it.kinds.references),
    names: join(|it| it.kinds.names),
    members: join(|it| it.kinds.members),
    transparent: join(|it| it.kinds.transparent),
    wrappers: join(|it| it.kinds.wrappers),
    strings: join(|it| it.kinds.strings),
    characters: join(|it| it.kinds.characters),
    numbers: join(|it| it.kinds.numbers),
    attributes: join(|it| it.kinds.attributes),
    handlers: join(|it| it.kinds.handlers),
    scopes: join(|it| it.kinds.scopes),
    branches: join(|it| it.kinds.branches),
    items: join(|it| it.kinds.items),
    value_holders: join(|it| it.kinds.value_holders),
    tables: join(|it| it.kinds.tables),
    rows: join(|it| it.kinds.rows),
    keyed_cells: join(|it| it.kinds.keyed_cells),
});

#[test]
fn each_kind_is_in_its_language_s_grammar() {
    use ast_grep_core::tree_sitter::LanguageExt;

    use crate::lang::Language;
    for &language in Language::ALL {
        let family = Language::ALL
            .iter()
            .filter(|it| it.family() == language.family());
        let grammars: Vec<_> = family.map(|it| it.ast_grep().get_ts_language()).collect();
        let kinds = language.spec().kinds;
        let lists = [
            kinds.functions,
            kinds.definitions,
            kinds.blocks,
            kinds.calls,
            kinds.references,
            kinds.names,
            kinds.transparent,
            kinds.wrappers,
            kinds.strings,
            kinds.characters,
            kinds.numbers,
            kinds.attributes,
            kinds.handlers,
            kinds.scopes,
            kinds.branches,
            kinds.items,
            kinds.value_holders,
            kinds.tables,
            kinds.rows,
            kinds.keyed_cells,
        ];
        for kind in lists
            .concat()
            .into_iter()
            .chain(kinds.members.iter().map(|it| it.kind))
        {
            assert!(
                grammars
                    .iter()
                    .any(|it| it.id_for_node_kind(kind, true) != 0),
                "{language:?} has no {kind}"
            );
        }
    }
}
