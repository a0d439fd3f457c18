//! Fits the calls of a function to parameters that were renamed, reordered, removed or added.

use std::collections::HashMap;

use super::Editing;
use super::uses::{Form, Symbol, Users, has_variable};
use crate::error::Result;
use crate::fix::proposal::Doubt;
use crate::lang::spec::signature::{Parameter, Signature};
use crate::lang::{Call, Node, Source, line_of};
use crate::rules::Versions;
use crate::rules::definitions::Definition;
use crate::testing::Splice;

pub(in crate::fix) struct ParameterChange {
    pub function: Symbol,
    old: Signature,
    new: Signature,
}

/// The arguments that a call should have.
#[derive(Default)]
struct Arguments {
    written: Vec<String>,
    /// A new parameter that gets the caller's variable of the same name.
    guessed: Option<String>,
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
        let (old, new) = (
            old.signature(file.old.as_ref()?)?,
            new.signature(file.new.as_ref()?)?,
        );
        let are_named = old
            .parameters
            .iter()
            .chain(&new.parameters)
            .all(|it| !it.name.is_empty());
        (are_named && !old.same_shape(&new)).then_some(Self { function, old, new })
    }

    pub(super) fn finish(&self, editing: &mut Editing<'_>) -> Result<()> {
        let users = Users::of(&self.function, None, editing)?;
        for user in &users.documents {
            let Some(source) = user.source() else {
                continue;
            };
            let mut splices = Vec::new();
            for (name, form) in users.uses_in(user, editing) {
                let Some(call) = call_of(source, name, form) else {
                    continue;
                };
                let mut lines = line_of(call.node)..=call.node.end_position().row + 1;
                let authored = editing.branch.file(&user.path);
                // A call that the author has touched is as the author wants it.
                let is_touched = authored.is_some_and(|it| lines.any(|line| it.adds_line(line)));
                if is_touched && self.new.accepts(&call)
                    || call.spreads()
                    || !self.old.accepts(&call)
                {
                    continue;
                }
                let Some(Arguments { written, guessed }) = self.arguments_for(source, &call) else {
                    continue;
                };
                splices.extend(rewritten(source, &call, &written));
                editing.doubts.extend(guessed.map(|name| {
                    Doubt::Other(format!(
                        "it guesses that callers should pass their own `{name}`"
                    ))
                }));
            }
            editing.splice(&user.path, &splices)?;
        }
        Ok(())
    }

    /// The old parameter that a new one stands for: its namesake, or else one that it has replaced.
    fn predecessor(&self, index: usize, parameter: &Parameter) -> Option<&Parameter> {
        let old = &self.old.parameters;
        let is_gone = |it: &&Parameter| self.new.parameters.iter().all(|new| new.name != it.name);
        let namesake = old.iter().find(|it| it.name == parameter.name);
        namesake.or(old.get(index).filter(is_gone))
    }

    /// `None` if a parameter needs a value that cannot be told.
    fn arguments_for(&self, source: &Source, call: &Call<'_>) -> Option<Arguments> {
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
        let (mut arguments, mut needs_keyword) = (Arguments::default(), false);
        for (index, parameter) in self.new.parameters.iter().enumerate() {
            let old = self
                .predecessor(index, parameter)
                .map(|it| it.name.as_str());
            let value = match old.and_then(|it| given.get(it)) {
                Some(value) => source.text_of(*value),
                None if !parameter.required => {
                    needs_keyword = true;
                    continue;
                }
                None if has_variable(source, call.node, &parameter.name) => {
                    arguments.guessed = Some(parameter.name.clone());
                    &parameter.name
                }
                None => return None,
            };
            needs_keyword |=
                !parameter.positional || old.is_some_and(|it| call.keyword(it).is_some());
            arguments.written.push(match (needs_keyword, has_keywords) {
                (false, _) => value.to_owned(),
                (true, true) => format!("{}={value}", parameter.name),
                (true, false) => return None,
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

/// Keeps the call's layout where it can, and keyword arguments in the order that they had.
fn rewritten(source: &Source, call: &Call<'_>, wanted: &[String]) -> Vec<Splice> {
    let keywords = call.keywords.iter().filter_map(|(_, value)| value.parent());
    let present: Vec<Node<'_>> = call.args.iter().copied().chain(keywords).collect();
    let splice = |range, text: &str| Splice {
        range,
        text: text.into(),
    };
    if present.len() != wanted.len() {
        let list = call.node.child_by_field_name("arguments");
        let inside = list.map(|it| it.start_byte() + 1..it.end_byte() - 1);
        return Vec::from_iter(inside.map(|range| splice(range, &wanted.join(", "))));
    }
    let stays = |(at, node): &(usize, &Node<'_>)| {
        let places = if *at < call.args.len() {
            *at..at + 1
        } else {
            call.args.len()..wanted.len()
        };
        wanted[places].iter().any(|it| it == source.text_of(**node))
    };
    let (kept, replaced): (Vec<_>, Vec<_>) = present.iter().enumerate().partition(stays);
    let is_kept = |(at, text): &(usize, &String)| {
        let is_it = |(place, node): &(usize, &Node<'_>)| {
            source.text_of(**node) == *text && (place == at || call.args.len() <= *place.min(at))
        };
        kept.iter().any(is_it)
    };
    let missing = wanted.iter().enumerate().filter(|it| !is_kept(it));
    let pairs = replaced.into_iter().zip(missing);
    pairs
        .map(|((_, node), (_, text))| splice(node.byte_range(), text))
        .collect()
}
