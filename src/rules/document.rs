//! One version of a file as rules see it, parsed at most once and only on demand.

use std::ops::Range;
use std::sync::{LazyLock, OnceLock};

use super::guards::Mentions;
use super::testing::Inventory;
use crate::lang::spec::Spec;
use crate::lang::{Call, Language, Names, Node, Role, Source, matches_any, role_of, words};

pub(crate) struct Document {
    pub path: String,
    pub text: String,
    pub language: Option<Language>,
    /// Told from its path, unless the caller knows better.
    pub role: Role,
    /// Whole top-level items that the tree leaves out. Set it before anything asks for the tree.
    pub unparsed: Vec<Range<usize>>,
    /// Whether [`Self::briefly`] drops the tree after each use, to bound the memory of a huge change.
    pub is_parsed_anew: bool,
    source: OnceLock<Option<Source>>,
    inventory: OnceLock<Inventory>,
    mentions: OnceLock<Mentions>,
}

impl Document {
    pub fn new(path: &str, text: impl Into<String>) -> Self {
        let (source, inventory, mentions) = Default::default();
        let language = Language::of(path);
        Self {
            path: path.into(),
            text: text.into(),
            language,
            role: role_of(path),
            unparsed: Vec::new(),
            is_parsed_anew: false,
            source,
            inventory,
            mentions,
        }
    }

    /// What is known of the file's language.
    pub fn spec(&self) -> Option<&'static Spec> {
        self.language.map(Language::spec)
    }

    /// For a rule to say which language its patterns are for.
    pub fn is(&self, language: Language) -> bool {
        self.language == Some(language)
    }

    pub fn is_script(&self) -> bool {
        self.language.is_some_and(Language::is_script)
    }

    /// `None` unless regreen can parse the file's language.
    pub fn source(&self) -> Option<&Source> {
        self.source
            .get_or_init(|| {
                Some(Source::parse_without(
                    self.language?,
                    &*self.text,
                    &self.unparsed,
                ))
            })
            .as_ref()
    }

    /// For what is read of every changed file, and borrows nothing from the tree.
    pub fn briefly<T>(&self, read: impl FnOnce(&Self) -> T) -> T {
        if !self.is_parsed_anew {
            return read(self);
        }
        read(&Self {
            role: self.role,
            unparsed: self.unparsed.clone(),
            ..Self::new(&self.path, &self.text)
        })
    }

    pub fn names(&self) -> &Names {
        static NONE: LazyLock<Names> = LazyLock::new(Names::default);
        self.source().map_or(&NONE, Source::names)
    }

    pub fn inventory(&self) -> &Inventory {
        self.inventory.get_or_init(|| self.briefly(Inventory::of))
    }

    pub fn mentions(&self) -> &Mentions {
        self.mentions.get_or_init(|| Mentions::of(self))
    }

    /// Frees the tree, which is large. The inventory stays, if it has been taken.
    pub fn forget_syntax(&mut self) {
        (self.source, self.mentions) = Default::default();
    }

    /// Every named node, in source order.
    pub fn nodes(&self) -> impl Iterator<Item = Node<'_>> {
        self.source().into_iter().flat_map(Source::nodes)
    }

    pub fn call<'a>(&'a self, node: Node<'a>) -> Option<Call<'a>> {
        self.source()?.call(node)
    }

    /// Whether the node raises or returns an error on purpose.
    pub fn raises_at(&self, node: Node<'_>) -> bool {
        matches_any(&["raise_statement", "throw_statement"], node.kind())
            || matches_any(&["call_expression", "macro_invocation"], node.kind())
                && words(self.text_of(node))
                    .next()
                    .is_some_and(|it| matches_any(&["Err", "panic", "bail", "errors"], it))
    }

    pub fn text_of(&self, node: Node<'_>) -> &str {
        &self.text[node.byte_range()]
    }

    /// The text of one of the node's fields.
    pub fn field(&self, node: Node<'_>, name: &str) -> Option<&str> {
        node.child_by_field_name(name)
            .map(|child| self.text_of(child))
    }
}
