//! Node kinds that edits must treat apart, and that only some languages have.

type Words = &'static [&'static str];

pub(crate) struct SpecialKinds {
    /// Nodes that only declare, so that none of their children is a value.
    pub declarations: Words,
    /// Nodes that are named as patterns are, but hold a value.
    pub value_patterns: Words,
    /// Lists of parameters, besides the kinds whose name ends in `parameters`.
    pub parameter_lists: Words,
    /// Nodes that bind every name in them.
    pub binders: Words,
    /// Qualified names, whose `name` field binds nothing.
    pub paths: Words,
    /// A definition together with its decorators.
    pub decorated: Words,
    /// What documents or directs when it stands alone as a statement.
    pub docstrings: Words,
    /// Nodes whose only child is a condition.
    pub filters: Words,
    /// `a if condition else b`, whose condition has no field.
    pub inline_ifs: Words,
    /// Expressions that bind less tightly than any operator.
    pub loosest: Words,
    /// Nodes in which those need brackets.
    pub bracket_loosest: Words,
    /// Nodes in which any operator needs brackets.
    pub bracket_operators: Words,
    /// Conversions that bind as a unary operator does.
    pub casts: Words,
    /// Values with commas between them and no brackets around.
    pub bare_lists: Words,
    /// Collections in which a lone element needs a comma.
    pub tuples: Words,
    /// Collections of keys with values, to which no bare element can be added.
    pub maps: Words,
    /// What holds the bounds inside an index.
    pub slices: Words,
    /// Strings that are regular expressions.
    pub regexes: Words,
    /// `name=value` in a call.
    pub keyword_arguments: Words,
    /// Arguments that stand for several.
    pub splats: Words,
    /// Those that stand for several keyword arguments.
    pub keyword_splats: Words,
}

impl SpecialKinds {
    pub const NONE: Self = Self {
        declarations: &[],
        value_patterns: &[],
        parameter_lists: &[],
        binders: &[],
        paths: &[],
        decorated: &[],
        docstrings: &[],
        filters: &[],
        inline_ifs: &[],
        loosest: &[],
        bracket_loosest: &[],
        bracket_operators: &[],
        casts: &[],
        bare_lists: &[],
        tuples: &[],
        maps: &[],
        slices: &[],
        regexes: &[],
        keyword_arguments: &[],
        splats: &[],
        keyword_splats: &[],
    };
}
