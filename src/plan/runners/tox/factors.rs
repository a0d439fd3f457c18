//! tox's patterns for the names of environments: `py{311,312}-django`, `!pypy`.

use std::sync::LazyLock;

use regex::Regex;

const MAX_NAMES: usize = 512;
const MAX_PATTERN_BYTES: usize = 1024;

static CONDITIONAL_LINE: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"^((?:[\w.!{}-]|,\s*)+):(?:\s+(.*))?$").expect("the pattern is valid")
});

/// The names in a list such as `lint, py{311,312}`.
pub(super) fn names_in(list: &str) -> Vec<String> {
    let mut names = Vec::new();
    let mut pending = outside_braces(list);
    pending.reverse();
    for _ in 0..MAX_NAMES {
        let Some(pattern) = pending.pop() else { break };
        let group = pattern
            .split_once('{')
            .and_then(|(head, rest)| Some((head, rest.split_once('}')?)));
        match group.filter(|_| pattern.len() <= MAX_PATTERN_BYTES) {
            Some((head, (choices, tail))) => {
                pending.extend(
                    choices
                        .rsplit(',')
                        .map(|choice| format!("{head}{}{tail}", choice.trim())),
                );
            }
            None => names.push(pattern),
        }
    }
    names.retain(|name| !name.is_empty());
    names
}

fn outside_braces(list: &str) -> Vec<String> {
    let mut is_inside = false;
    let is_separator = move |character: char| {
        is_inside = character == '{' || (is_inside && character != '}');
        character == ',' && !is_inside
    };
    list.split(is_separator)
        .map(|pattern| pattern.trim().to_owned())
        .collect()
}

/// The line without its condition, or `None` if that does not hold for the environment.
pub(super) fn line_for<'a>(environment: &str, line: &'a str) -> Option<&'a str> {
    let Some(parts) = CONDITIONAL_LINE.captures(line) else {
        return Some(line);
    };
    let has = |factor: &str| environment.split('-').any(|own| own == factor);
    let holds = |factor: &str| {
        factor
            .strip_prefix('!')
            .map_or_else(|| has(factor), |negated| !has(negated))
    };
    let applies = names_in(&parts[1])
        .iter()
        .any(|condition| condition.split('-').all(holds));
    parts.get(2).filter(|_| applies).map(|rest| rest.as_str())
}

/// Whether the name picks a CPython 3: `py`, `py312-django`, `3.12`.
pub(super) fn names_an_interpreter(environment: &str) -> bool {
    environment.split('-').any(|factor| {
        factor == "py"
            || ["py3", "python3", "3."]
                .iter()
                .any(|start| factor.starts_with(start))
    })
}
