//! Which calls a function accepts.

use crate::lang::{Call, Node, Source, named_children};

#[derive(Debug, Clone, Default, PartialEq)]
pub(crate) struct Signature {
    /// As written, for messages.
    pub shown: String,
    pub parameters: Vec<Parameter>,
    more_positional: bool,
    more_keywords: bool,
}

#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Parameter {
    pub name: String,
    pub required: bool,
    pub positional: bool,
}

/// What one entry of a parameter list declares.
pub(in crate::lang) enum Declares {
    Required,
    Optional,
    /// Any number of further arguments. Later parameters need a keyword.
    MorePositional,
    MoreKeywords,
    /// Later parameters need a keyword.
    EndOfPositional,
    /// No argument fills it.
    Nothing,
}

impl Signature {
    /// `declares` is given each entry of the function's parameter list, with its name.
    pub(in crate::lang) fn of(
        source: &Source,
        function: Node<'_>,
        declares: impl Fn(Node<'_>, &str) -> Declares,
    ) -> Option<Self> {
        let list = function.child_by_field_name("parameters")?;
        let shown = source
            .text_of(list)
            .split_whitespace()
            .collect::<Vec<_>>()
            .join(" ");
        let mut signature = Self {
            shown,
            ..Self::default()
        };
        let mut positional = true;
        for entry in named_children(list) {
            let name = source
                .text_of(entry)
                .split(|c: char| !c.is_alphanumeric() && c != '_')
                .next()?;
            match declares(entry, name) {
                _ if name == "this" => {}
                Declares::Nothing => {}
                Declares::EndOfPositional => positional = false,
                Declares::MoreKeywords => signature.more_keywords = true,
                Declares::MorePositional => (signature.more_positional, positional) = (true, false),
                declared @ (Declares::Required | Declares::Optional) => {
                    let required = matches!(declared, Declares::Required);
                    // One entry may declare several, as in `a, b int`.
                    let mut names: Vec<&str> = entry
                        .children_by_field_name("name", &mut entry.walk())
                        .map(|it| source.text_of(it))
                        .collect();
                    if names.is_empty() {
                        names.push(name);
                    }
                    let parameter = |name: &str| Parameter {
                        name: name.into(),
                        required,
                        positional,
                    };
                    signature
                        .parameters
                        .extend(names.into_iter().map(parameter));
                }
            }
        }
        Some(signature)
    }

    pub(in crate::lang) fn ignoring_extra_arguments(self) -> Self {
        Self {
            more_positional: true,
            ..self
        }
    }

    pub fn accepts(&self, call: &Call<'_>) -> bool {
        let slots = self.parameters.iter().filter(|it| it.positional).count();
        let known = |name: &str| {
            self.parameters
                .iter()
                .skip(call.args.len().min(slots))
                .any(|it| it.name == name)
        };
        let given = |(index, it): (usize, &Parameter)| {
            !it.required
                || it.positional && index < call.args.len()
                || call.keyword(&it.name).is_some()
        };
        (self.more_positional || call.args.len() <= slots)
            && (self.more_keywords || call.keywords.iter().all(|(name, _)| known(name)))
            && self.parameters.iter().enumerate().all(given)
    }

    pub fn same_shape(&self, other: &Self) -> bool {
        (&self.parameters, self.more_positional, self.more_keywords)
            == (
                &other.parameters,
                other.more_positional,
                other.more_keywords,
            )
    }
}
