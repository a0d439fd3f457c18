//! Compiles many candidates into one program, each behind a number that is chosen at run time.
//!
//! A candidate's *unit* is the least code around it that can be written twice: an expression in a place
//! that takes any expression, one statement, or, if that declares a name, the rest of its block.

use std::collections::BTreeMap;
use std::ops::{Range, RangeInclusive};

use super::{rewritten, runtime_code, runtime_name};
use crate::git::Blob;
use crate::lang::spec::instrument::{Instrumenter, Support, Switch};
use crate::lang::{Node, Source, ancestors, is_function, matches_any};
use crate::testing::{Place, Splice, Subject};

/// Each arm repeats its unit, so one longer than this costs more to compile than the switch saves.
const LONGEST_UNIT: usize = 6000;

/// An edit that contains one of these may declare a name.
const DECLARING_WORDS: &[&str] = &["let ", "const ", "var ", ":="];

/// A candidate that can go behind a switch.
#[derive(Debug, Clone)]
pub(crate) struct Arm {
    unit: Range<usize>,
    is_value: bool,
    /// The unit with the candidate's edit.
    text: String,
}

impl Arm {
    /// `None` for an edit outside any function's body, and for one that does not parse in isolation.
    pub fn new(_path: &str, source: &Source, splice: &Splice) -> Option<Self> {
        let instrumenter = source.language.spec().instrumenter?;
        let replaced = source.text.get(splice.range.clone())?;
        let start = splice.range.end - replaced.trim_start().len();
        let core = start..start + replaced.trim().len();
        let inner = source
            .root()
            .descendant_for_byte_range(core.start, core.end)?;
        let mut outward = [inner].into_iter().chain(ancestors(inner));
        outward.find_map(|node| {
            let (unit, first, is_value) = match instrumenter.is_free_value(node) {
                true if splice.range.start >= node.start_byte()
                    && splice.range.end <= node.end_byte() =>
                {
                    (node.byte_range(), node, true)
                }
                _ => statements_around(instrumenter, node, &core, splice)
                    .map(|(unit, first)| (unit, first, false))?,
            };
            let before = &source.text[unit.start.min(splice.range.start)..splice.range.start];
            let after = &source.text[splice.range.end..unit.end.max(splice.range.end)];
            // An insertion between two statements stays a statement of its own.
            let apart = if splice.range.end < unit.start {
                "\n"
            } else {
                ""
            };
            let after = if splice.range.end < unit.start {
                &source.text[unit.clone()]
            } else {
                after
            };
            let arm = Self {
                text: [before, &splice.text, apart, after].concat(),
                unit,
                is_value,
            };
            let allowed =
                ancestors(first).any(is_function) && instrumenter.can_change(source, first);
            (allowed
                && arm.unit.len() <= LONGEST_UNIT
                && instrumenter.can_be_arm(source, &arm.as_statements()))
            .then_some(arm)
        })
    }

    fn as_statements(&self) -> String {
        let (open, close) = if self.is_value { ("(", ");") } else { ("", "") };
        format!("{open}\n{}\n{close}", self.text)
    }
}

/// The statements of `holder` that make a unit around `core`, and the first of them.
fn statements_around<'t>(
    instrumenter: &dyn Instrumenter,
    holder: Node<'t>,
    core: &Range<usize>,
    splice: &Splice,
) -> Option<(Range<usize>, Node<'t>)> {
    let list = holder
        .named_child(0)
        .filter(|child| child.kind() == "statement_list")
        .unwrap_or(holder);
    let (statements, kinds) = (
        instrumenter.statements(list),
        instrumenter.statement_kinds(),
    );
    let braced = holder.kind().ends_with("block");
    if braced && (core.start <= holder.start_byte() || core.end >= holder.end_byte()) {
        return None;
    }
    let reaches = |node: &Node| {
        node.end_byte() > core.start || core.is_empty() && node.end_byte() == core.start
    };
    let first = statements
        .iter()
        .position(reaches)
        .unwrap_or(statements.len().checked_sub(1)?);
    let head = statements[first];
    if !braced && core.start < head.start_byte() {
        return None;
    }
    let declares = matches_any(kinds.declarations, head.kind())
        || DECLARING_WORDS
            .iter()
            .any(|word| splice.text.contains(word));
    let spills = statements
        .get(first + 1)
        .is_some_and(|next| core.end > next.start_byte());
    let unit = if declares || spills {
        &statements[first..]
    } else {
        &statements[first..=first]
    };
    let is_fixed = |node: &Node| matches_any(kinds.fixed, node.kind());
    let has_attribute = first > 0 && matches_any(kinds.attributes, statements[first - 1].kind());
    (!has_attribute && !unit.iter().any(is_fixed))
        .then(|| (head.start_byte()..unit[unit.len() - 1].end_byte(), head))
}

/// Which candidates an error at some line is the fault of.
pub(crate) enum ErrorSource {
    /// It lies in this candidate's own code.
    Arm(usize),
    /// It lies in the original code that these candidates stand in for.
    Unit(Vec<usize>),
}

/// One file with its arms in it.
pub(crate) struct Schema {
    pub path: String,
    pub blob: Option<Blob>,
    /// Each candidate's number at run time, and the first number of its unit.
    pub numbers: BTreeMap<usize, (usize, usize)>,
    arm_lines: Vec<(RangeInclusive<usize>, usize)>,
    /// Innermost first.
    unit_lines: Vec<(RangeInclusive<usize>, Vec<usize>)>,
}

type Units<'a> = std::iter::Peekable<std::vec::IntoIter<Vec<(usize, &'a Arm)>>>;

struct Writer<'a> {
    source: &'a Source,
    instrumenter: &'static dyn Instrumenter,
    runtime: String,
    content: String,
    line: usize,
    next_number: &'a mut usize,
    schema: Schema,
}

impl Schema {
    /// `arms` are keyed by the caller's own index for each candidate. Numbers start at `next_number`.
    pub fn new(
        subject: &Subject,
        source: &Source,
        mut arms: Vec<(usize, &Arm)>,
        next_number: &mut usize,
    ) -> Self {
        let order = |arm: &Arm| {
            (
                arm.unit.start,
                std::cmp::Reverse(arm.unit.end),
                arm.is_value,
            )
        };
        arms.sort_by_key(|(_, arm)| order(arm));
        let units: Vec<Vec<_>> = arms
            .chunk_by(|a, b| order(a.1) == order(b.1))
            .map(<[_]>::to_vec)
            .collect();
        let (numbers, arm_lines, unit_lines) = Default::default();
        let schema = Self {
            path: subject.path.clone(),
            blob: None,
            numbers,
            arm_lines,
            unit_lines,
        };
        let Some(instrumenter) = source.language.spec().instrumenter else {
            return schema;
        };
        let Support {
            switch_header,
            imports: (top, imports),
            template,
        } = instrumenter.support(source);
        let runtime = runtime_name(&subject.path);
        let support = runtime_code(template, &runtime, 0);
        let mut writer = Writer {
            source,
            instrumenter,
            runtime,
            content: String::new(),
            line: 1,
            next_number,
            schema,
        };
        writer.push(switch_header);
        writer.push(&source.text[..top]);
        writer.push(imports);
        writer.copy(top..source.text.len(), &mut units.into_iter().peekable());
        writer.push(&support);
        Self {
            blob: rewritten(&subject.blob, &subject.text, &writer.content),
            ..writer.schema
        }
    }

    pub fn blame(&self, place: &Place) -> Option<ErrorSource> {
        let here =
            |lines: &RangeInclusive<usize>| place.file == self.path && lines.contains(&place.line);
        let arm = self
            .arm_lines
            .iter()
            .find(|(lines, _)| here(lines))
            .map(|(_, index)| ErrorSource::Arm(*index));
        arm.or_else(|| self.unit_at(place).map(ErrorSource::Unit))
    }

    /// The candidates of the innermost switch at this place.
    pub fn unit_at(&self, place: &Place) -> Option<Vec<usize>> {
        let found = self
            .unit_lines
            .iter()
            .find(|(lines, _)| place.file == self.path && lines.contains(&place.line));
        found.map(|(_, candidates)| candidates.clone())
    }
}

impl Writer<'_> {
    fn push(&mut self, text: &str) {
        self.line += text.matches('\n').count();
        self.content += text;
    }

    /// Writes this part of the source, with a switch for each unit that starts in it.
    fn copy(&mut self, part: Range<usize>, units: &mut Units) {
        let mut at = part.start;
        while let Some(arms) = units.next_if(|arms| arms[0].1.unit.start < part.end) {
            let unit = arms[0].1.unit.clone();
            if unit.start >= at && unit.end <= part.end {
                self.push(&self.source.text[at..unit.start]);
                self.switch(&arms, units);
                at = unit.end;
            }
        }
        self.push(&self.source.text[at..part.end]);
    }

    /// The original comes first, so that compilers take its type as the right one. Each arm has its own lines.
    fn switch(&mut self, arms: &[(usize, &Arm)], units: &mut Units) {
        let Arm { unit, is_value, .. } = arms[0].1;
        let (first, first_line) = (*self.next_number, self.line);
        *self.next_number += arms.len();
        let root = self.source.root();
        let node = root
            .descendant_for_byte_range(unit.start, unit.end)
            .unwrap_or(root);
        let switch = Switch {
            node,
            is_value: *is_value,
            arms: first..=first + arms.len() - 1,
        };
        let [open, close] = self.instrumenter.around_original(&self.runtime, &switch);
        self.push(&(open + "\n"));
        self.copy(unit.clone(), units);
        self.push(&format!("\n{close}"));
        for (offset, (index, arm)) in arms.iter().enumerate() {
            let [open, close] =
                self.instrumenter
                    .around_arm(&self.runtime, &switch, first + offset);
            let from = self.line + 1;
            self.push(&format!("{open}\n{}\n{close}", arm.text));
            self.schema.arm_lines.push((from..=self.line, *index));
            self.schema.numbers.insert(*index, (first + offset, first));
        }
        self.push(self.instrumenter.after_arms(&switch));
        self.schema.unit_lines.push((
            first_line..=self.line,
            arms.iter().map(|(index, _)| *index).collect(),
        ));
    }
}
