//! Fits the calls of a function to parameters that were renamed, reordered, removed or added.

use std::collections::HashMap;

use super::Editing;
use super::uses::{Form, Symbol, Users, has_variable};
use crate::error::Result;
use crate::fix::proposal::Doubt;
use crate::lang::spec::signature::{Parameter, Signature};
use crate::lang::{Call, Node, Source, descendants, uses_of, words};
use crate::rules::definitions::Definition;
use crate::rules::{Document, Versions};
use crate::testing::Splice;

pub(in crate::fix) struct ParameterChange {
    pub function: Symbol,
    old: Signature,
    new: Signature,
    /// Apart from the names of parameters, its body is as it was.
    is_the_same_code: bool,
}

/// One argument that a call should have.
struct Argument<'a> {
    keyword: Option<&'a str>,
    value: &'a str,
    /// Where the call has that value now. With none, it is the caller's variable of the parameter's name.
    given: Option<Node<'a>>,
}

impl Argument<'_> {
    fn written(&self) -> String {
        match self.keyword {
            Some(keyword) => format!("{keyword}={}", self.value),
            None => self.value.into(),
        }
    }
}

impl ParameterChange {
    pub(super) fn between(
        file: &Versions<'_>,
        old: &Definition<'_>,
        new: &Definition<'_>,
    ) -> Option<Self> {
        let mut function = Symbol::of(&file.change.path, new);
        // A constructor is called by its class's name.
        if matches!(new.name, "__init__" | "constructor") {
            function.name = std::mem::take(&mut function.owner);
        }
        let bodies = [(&file.old, old), (&file.new, new)].map(|(document, it)| {
            let body = document
                .as_ref()
                .and_then(|document| document.field(it.node, "body"));
            Vec::from_iter(words(body.unwrap_or_default()))
        });
        let (old, new) = (
            old.signature(file.old.as_ref()?)?,
            new.signature(file.new.as_ref()?)?,
        );
        let are_named = old
            .parameters
            .iter()
            .chain(&new.parameters)
            .all(|it| !it.name.is_empty());
        let is_renamed = |before: &str, after: &str| {
            let mut pairs = old.parameters.iter().zip(&new.parameters);
            pairs.any(|(old, new)| old.name == before && new.name == after)
        };
        let [before, after] = &bodies;
        let is_the_same_code = before.len() == after.len()
            && before
                .iter()
                .zip(after)
                .all(|(a, b)| a == b || is_renamed(a, b))
            && old.parameters.iter().zip(&new.parameters).all(|(a, b)| {
                a.name == b.name || !after.contains(&&*a.name) && after.contains(&&*b.name)
            });
        (are_named && !old.same_shape(&new)).then_some(Self {
            function,
            old,
            new,
            is_the_same_code,
        })
    }

    pub(super) fn finish(&self, editing: &mut Editing<'_>) -> Result<()> {
        let users = Users::of(&self.function, None, editing)?;
        for user in &users.documents {
            let Some(source) = user.source() else {
                continue;
            };
            let mut splices = Vec::new();
            for found in users
                .uses_in(user, editing)
                .iter()
                .filter(|it| !it.is_a_guess)
            {
                let call = call_of(source, found.name, found.form);
                let Some(call) = call.filter(|it| self.is_left_behind(user, it, editing)) else {
                    continue;
                };
                if let Some(arguments) = self.arguments_for(source, &call) {
                    editing
                        .doubts
                        .extend(self.doubt_about(&call, &arguments).map(Doubt::Other));
                    splices.extend(rewritten(source, &call, &arguments));
                }
            }
            editing.splice(&user.path, &splices)?;
        }
        Ok(())
    }

    /// Whether the call is written for the old parameters, in a form that can be fitted to the new.
    fn is_left_behind(&self, user: &Document, call: &Call<'_>, editing: &Editing<'_>) -> bool {
        let rows = call.node.start_position().row..=call.node.end_position().row;
        let hunks = editing
            .branch
            .file(&user.path)
            .map_or(&[][..], |it| &it.hunks);
        let is_touched = hunks
            .iter()
            .any(|it| it.new.start <= *rows.end() && *rows.start() < it.new.end);
        let passes_its_receiver = call
            .receiver
            .is_some_and(|it| user.text_of(it) == self.function.owner)
            && call
                .args
                .first()
                .is_some_and(|it| user.text_of(*it) == "self");
        let is_nested = uses_of(&self.function.name, user.text_of(call.node)).count() > 1;
        // A call that the author has touched is as the author wants it.
        let is_as_wanted = is_touched && self.new.accepts(call);
        self.old.accepts(call)
            && !(is_as_wanted || passes_its_receiver || is_nested || call.spreads())
    }

    fn doubt_about(&self, call: &Call<'_>, arguments: &[Argument<'_>]) -> Option<String> {
        let name = &self.function.name;
        if let Some(guessed) = arguments.iter().find(|it| it.given.is_none()) {
            return Some(format!(
                "it guesses that callers should pass their own `{}`",
                guessed.value
            ));
        }
        let is_renamed = |it: &Argument<'_>| {
            it.keyword
                .is_some_and(|keyword| self.old.parameters.iter().all(|old| old.name != keyword))
        };
        if !self.is_the_same_code && arguments.iter().any(is_renamed) {
            return Some(format!(
                "a new parameter of `{name}` may mean something else than the one in its place"
            ));
        }
        let has_effects = |value: &Node<'_>| descendants(*value).any(|it| Call::is_kind(it.kind()));
        let present = call
            .args
            .iter()
            .copied()
            .chain(call.keywords.iter().map(|it| it.1));
        let kept = arguments.iter().filter_map(|it| it.given);
        (!present.filter(has_effects).eq(kept.filter(has_effects)))
            .then(|| format!("it drops or reorders calls among the arguments of `{name}`"))
    }

    /// The old parameter that a new one stands for: its namesake, or else one that it has replaced.
    fn predecessor(&self, index: usize, parameter: &Parameter) -> Option<&Parameter> {
        let old = &self.old.parameters;
        let is_gone = |it: &&Parameter| self.new.parameters.iter().all(|new| new.name != it.name);
        let namesake = old.iter().find(|it| it.name == parameter.name);
        namesake.or(old.get(index).filter(is_gone))
    }

    /// `None` if a parameter needs a value that cannot be told.
    fn arguments_for<'a>(
        &'a self,
        source: &'a Source,
        call: &Call<'a>,
    ) -> Option<Vec<Argument<'a>>> {
        let positional = self.old.parameters.iter().filter(|it| it.positional);
        let is_known = |keyword: &str| self.old.parameters.iter().any(|it| it.name == keyword);
        if call.args.len() > positional.clone().count()
            || !call.keywords.iter().all(|(name, _)| is_known(name))
        {
            return None;
        }
        let by_position = positional
            .map(|it| it.name.as_str())
            .zip(call.args.iter().copied());
        let given: HashMap<&str, Node<'_>> =
            by_position.chain(call.keywords.iter().copied()).collect();
        let has_keywords = source.language.spec().modules.has_keyword_arguments();
        let (mut arguments, mut needs_keyword) = (Vec::new(), false);
        for (index, parameter) in self.new.parameters.iter().enumerate() {
            let old = self
                .predecessor(index, parameter)
                .map(|it| it.name.as_str());
            let given = old.and_then(|it| given.get(it).copied());
            let value = match given {
                Some(value) => source.text_of(value),
                None if !parameter.required => {
                    needs_keyword = true;
                    continue;
                }
                None if has_variable(source, call.node, &parameter.name) => &parameter.name,
                None => return None,
            };
            needs_keyword |=
                !parameter.positional || old.is_some_and(|it| call.keyword(it).is_some());
            if needs_keyword && !has_keywords {
                return None;
            }
            let keyword = needs_keyword.then_some(&*parameter.name);
            arguments.push(Argument {
                keyword,
                value,
                given,
            });
        }
        Some(arguments)
    }
}

/// The call whose callee ends with `name`.
fn call_of<'a>(source: &'a Source, name: Node<'a>, form: Form) -> Option<Call<'a>> {
    let parent = name.parent()?;
    let holders = [
        Some(parent),
        parent.parent().filter(|_| form == Form::Qualified),
    ];
    let is_its_callee = |call: &Call<'_>| {
        let list = call.node.child_by_field_name("arguments");
        call.method == source.text_of(name)
            && list.is_some_and(|it| it.start_byte() >= name.end_byte())
    };
    holders
        .into_iter()
        .flatten()
        .filter_map(|it| source.call(it))
        .find(is_its_callee)
}

/// Where no argument comes or goes, each is edited in its place, so that the call keeps its layout.
fn rewritten(source: &Source, call: &Call<'_>, wanted: &[Argument<'_>]) -> Vec<Splice> {
    let (positional, by_keyword): (Vec<_>, Vec<_>) =
        wanted.iter().partition(|it| it.keyword.is_none());
    let had_a_keyword = |it: &&Argument<'_>| {
        call.keywords
            .iter()
            .any(|(_, value)| Some(*value) == it.given)
    };
    let keeps_its_shape = (positional.len(), by_keyword.len())
        == (call.args.len(), call.keywords.len())
        && by_keyword.iter().all(had_a_keyword);
    if !keeps_its_shape {
        let text = Vec::from_iter(wanted.iter().map(Argument::written)).join(", ");
        let list = call.node.child_by_field_name("arguments");
        let inside = list.map(|it| it.start_byte() + 1..it.end_byte() - 1);
        return Vec::from_iter(inside.map(|range| Splice { range, text }));
    }
    let in_order = call.args.iter().copied().zip(positional);
    let by_name = by_keyword
        .into_iter()
        .filter_map(|it| Some((it.given?.parent()?, it)));
    let is_as_wanted = |(node, it): &(Node<'_>, &Argument<'_>)| match it.keyword {
        Some(keyword) => source.field(*node, "name") == Some(keyword),
        None => source.text_of(*node) == it.value,
    };
    let splice = |(node, it): (Node<'_>, &Argument<'_>)| Splice {
        range: node.byte_range(),
        text: it.written(),
    };
    in_order
        .chain(by_name)
        .filter(|it| !is_as_wanted(it))
        .map(splice)
        .collect()
}
