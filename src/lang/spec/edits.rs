//! What search and mutation need to know of a language: its node kinds, the words that its fixes tend to
//! use, and the edits that only it has.
//!
//! In a template `$` stands for the expression at hand, and `@` for another one.

use std::ops::Range;

use super::kinds::Member;
use super::special_kinds::SpecialKinds;
use crate::lang::{Node, Source};

/// Templates, each with its weight among the others.
pub(crate) type Templates = &'static [(&'static str, f32)];
type Words = &'static [&'static str];

pub(crate) struct EditGrammar {
    /// Nodes whose children are statements.
    pub blocks: Words,
    /// Parts of a statement that have a header and a block of their own, such as `elif`.
    pub clauses: Words,
    pub functions: Words,
    /// Nodes in which no edit is worth making: types, imports, attributes.
    pub opaque: Words,
    pub binary: Words,
    pub unary: Words,
    pub assignments: Words,
    pub call: &'static str,
    pub member: Member,
    pub index: &'static str,
    pub numbers: Words,
    pub strings: Words,
    pub constants: Words,
    pub collections: Words,
    /// Other kinds that are expressions.
    pub expressions: Words,
    pub special: SpecialKinds,
    /// Spellings of `not`, `and` and `or`.
    pub logic: [&'static str; 3],
    /// Operators that stand in for one another; neighbours in a list are the likelier mix-ups.
    pub operators: &'static [Words],
    /// Literals that are always worth a try, the first three being true, false and nothing.
    pub literals: Words,
    /// Functions, methods and types that get mixed up.
    pub families: &'static [Words],
    pub wrappers: Templates,
    pub methods: Templates,
    /// Questions about one value, for conditions.
    pub questions: Templates,
    /// Ways to ask whether `$` has a value, and whether it has none.
    pub is_there: Words,
    pub is_missing: Words,
    /// Ways to ask nearly the same thing, each of which may replace another.
    pub retests: &'static [Words],
    /// Well-known functions, and arguments that they are often missing.
    pub arguments: &'static [(Words, Words)],
    /// `if $ then @`; a tab stands for one more level of indentation.
    pub guard: &'static str,
    /// What ends a simple statement.
    pub end: &'static str,
    /// What a block holds in place of nothing, if it cannot be empty.
    pub empty_statement: Option<&'static str>,
    /// One level of indentation with spaces, if it is always the same.
    pub indent: Option<&'static str>,
    /// Whether an argument can be passed as `name=value`.
    pub has_keyword_arguments: bool,
    /// Built-in types that a list of types may lack.
    pub built_in_types: Words,
    /// What run-time errors call a missing value.
    pub null_names: Words,
    /// Whether such an error names the member that was asked of it.
    pub null_errors_name_member: bool,
    pub loading: Loading,
    /// Offers the edits of a slot that only this language has.
    pub own_forms: Option<OwnForms>,
}

pub(crate) type OwnForms = for<'a> fn(&mut dyn EditContext<'a>, &Slot<'a>);

/// How candidates get into the program under test, which decides how to batch them.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Loading {
    /// One at a time, into a running process.
    Patched,
    /// A batch at a time, behind switches.
    Switched,
    /// The same, with a build for each batch.
    Compiled,
}

impl EditGrammar {
    pub fn is_value(&self, kind: &str) -> bool {
        ["identifier", self.call, self.member.kind, self.index].contains(&kind)
            || [self.binary, self.unary, self.collections, self.expressions]
                .iter()
                .any(|it| it.contains(&kind))
            || self.is_literal(kind)
    }

    pub fn is_literal(&self, kind: &str) -> bool {
        [self.numbers, self.strings, self.constants]
            .iter()
            .any(|it| it.contains(&kind))
    }

    pub fn is_keyword_argument(&self, node: Node<'_>) -> bool {
        self.special.keyword_arguments.contains(&node.kind())
    }

    /// The others in each family that `name` belongs to.
    pub fn relatives<'a>(&self, name: &'a str) -> impl Iterator<Item = &'static str> + use<'a> {
        let families = self
            .families
            .iter()
            .filter(move |family| family.contains(&name));
        families
            .copied()
            .flatten()
            .copied()
            .filter(move |other| *other != name)
    }

    /// The object and the name of `object.name`.
    pub fn member_parts<'a>(&self, node: Node<'a>) -> Option<(Node<'a>, Node<'a>)> {
        let Member { kind, object, name } = self.member;
        (node.kind() == kind).then(|| super::bindings::fields(node, object, name))?
    }

    /// The last name of what a call calls.
    pub fn callee_name<'a>(&self, call: Node<'a>) -> Option<Node<'a>> {
        let callee = (call.kind() == self.call).then(|| call.child_by_field_name("function"))??;
        Some(self.member_parts(callee).map_or(callee, |(_, name)| name))
    }
}

/// What a language's own forms may know of the statement under edit, and where they put their edits.
pub(crate) trait EditContext<'a> {
    fn source(&self) -> &'a Source;

    /// Whether `node` is the whole statement, and that is inside a function.
    fn is_statement_of_function(&self, node: Node<'a>) -> bool;

    /// The `count` likeliest variables within reach.
    fn values(&self, count: usize) -> Vec<Choice>;

    /// More of the same kind as `element`.
    fn more_like(&self, element: Node<'a>) -> Vec<Choice>;

    /// Names that a call of `function` may have meant by the keyword `present`.
    fn other_keywords(&self, function: &str, present: &str) -> Vec<Choice>;

    /// Whether the failures raise `error` and mention `name`, which the file does not import.
    fn lacks_import(&self, name: &str, error: &str) -> bool;

    /// Offers each choice in place of `range`. Together they get `rate`.
    fn offer(
        &mut self,
        slot: &Slot<'a>,
        range: Range<usize>,
        form: Form,
        rate: f32,
        choices: Vec<Choice>,
    );
}

/// A place in a statement where something else could stand.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Slot<'a> {
    pub node: Node<'a>,
    pub parent: Node<'a>,
    pub usage: Usage,
    pub weight: f32,
    /// An expression that binds more loosely than this needs parentheses here.
    pub binding: u8,
}

impl Slot<'_> {
    pub fn is_value(&self) -> bool {
        matches!(
            self.usage,
            Usage::Value | Usage::Condition | Usage::Receiver
        )
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Usage {
    Value,
    /// A value whose truth is tested.
    Condition,
    /// What is called.
    Callee,
    /// What a member is taken from.
    Receiver,
    /// What is assigned to.
    Target,
    /// Not an expression: an assignment, a slice, a keyword argument.
    Other,
}

/// One thing that could go in a place.
#[derive(Clone)]
pub(crate) struct Choice {
    pub text: String,
    pub weight: f32,
    pub from_tests: bool,
}

pub(crate) fn choice(text: impl Into<String>, weight: f32) -> Choice {
    Choice {
        text: text.into(),
        weight,
        from_tests: false,
    }
}

impl Choice {
    pub fn seen_only_in_tests(self) -> Self {
        Self {
            from_tests: true,
            ..self
        }
    }

    pub fn map(self, change: impl FnOnce(String) -> String) -> Self {
        Self {
            text: change(self.text),
            ..self
        }
    }

    pub fn times(self, factor: f32) -> Self {
        Self {
            weight: self.weight * factor,
            ..self
        }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Form {
    Operator,
    Number,
    Constant,
    Text,
    Name,
    Attribute,
    Function,
    Operand,
    Swap,
    OffByOne,
    Negate,
    Wrap,
    AddMethod,
    AddArgument,
    AddElement,
    AddOperand,
    AddImport,
    Keyword,
    /// The same condition asked another way: `x is None` for `not x`.
    Retest,
    AddCondition,
    AddStatement,
    Remove,
    Move,
    Revert,
}

impl Form {
    /// One token replaced, or a small addition. The other forms too often pass by dodging the fault.
    pub fn is_trusted(self) -> bool {
        use Form::*;
        !matches!(
            self,
            Operand | AddOperand | AddCondition | AddStatement | Remove | Move
        )
    }

    /// It makes a new value, where the other forms choose among what the code has.
    pub fn computes_a_value(self) -> bool {
        use Form::*;
        matches!(self, Number | Text | OffByOne | Wrap | AddMethod)
    }

    /// Completes "the fix ...".
    pub fn describe(self) -> &'static str {
        match self {
            Self::Operator => "uses another operator",
            Self::Number => "uses another number",
            Self::Constant => "uses another constant",
            Self::Text => "changes a string",
            Self::Name => "uses another name",
            Self::Attribute => "uses another attribute",
            Self::Function => "calls another function",
            Self::Operand => "uses another expression",
            Self::Swap => "swaps two values",
            Self::OffByOne => "moves a value by one",
            Self::Negate => "negates a value",
            Self::Wrap => "wraps a value in a call",
            Self::AddMethod => "adds a method call or an attribute",
            Self::AddArgument => "adds an argument",
            Self::AddElement => "adds an element",
            Self::AddOperand => "adds an operand",
            Self::AddImport => "adds an import",
            Self::Keyword => "uses another keyword",
            Self::Retest => "tests the same value another way",
            Self::AddCondition => "adds a condition",
            Self::AddStatement => "adds a statement",
            Self::Remove => "removes code",
            Self::Move => "moves code",
            Self::Revert => "takes back part of the change",
        }
    }
}
