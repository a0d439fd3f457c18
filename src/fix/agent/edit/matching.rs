//! Finds lines in a file, as strictly as gives a match.

/// Each step forgives more: nothing, trailing space, indentation, then spacing and typographic marks.
const LOOSENINGS: [fn(&str) -> String; 4] = [
    str::to_owned,
    |line| line.trim_end().to_owned(),
    |line| line.trim().to_owned(),
    plain_marks,
];

fn plain_marks(line: &str) -> String {
    let plain = |mark: char| match mark {
        '\u{2018}' | '\u{2019}' => '\'',
        '\u{201c}' | '\u{201d}' => '"',
        '\u{2010}'..='\u{2015}' => '-',
        _ => mark,
    };
    line.split_whitespace()
        .collect::<Vec<_>>()
        .join(" ")
        .chars()
        .map(plain)
        .collect()
}

/// Where `wanted` starts in `file`, counted from 0: every match of the strictest step that has one.
pub(super) fn places(file: &[&str], wanted: &[&str]) -> Vec<usize> {
    let at_step = |loosen: &fn(&str) -> String| {
        let [file, wanted] =
            [file, wanted].map(|lines| lines.iter().map(|line| loosen(line)).collect::<Vec<_>>());
        let windows = file.windows(wanted.len().max(1)).enumerate();
        windows
            .filter(|(_, window)| *window == wanted)
            .map(|(start, _)| start)
            .collect::<Vec<_>>()
    };
    LOOSENINGS
        .iter()
        .map(at_step)
        .find(|places| !places.is_empty())
        .unwrap_or_default()
}

pub(super) fn indent(line: &str) -> &str {
    &line[..line.len() - line.trim_start().len()]
}

/// Carries a model's indentation over to the file's, as the matched lines show it.
pub(super) struct Indents<'a>(Vec<(&'a str, &'a str)>);

impl<'a> Indents<'a> {
    /// `None` if the two disagree about which lines are nested in which.
    pub fn between(written: &[&'a str], found: &[&'a str]) -> Option<Self> {
        let filled = written
            .iter()
            .zip(found)
            .filter(|(line, _)| !line.trim().is_empty());
        let mut pairs: Vec<_> = filled
            .map(|(written, found)| (indent(written), indent(found)))
            .collect();
        pairs.sort_by_key(|(written, found)| (written.len(), found.len()));
        pairs.dedup();
        let same = pairs.iter().all(|(written, found)| written == found);
        let nested_alike = pairs
            .windows(2)
            .all(|pair| pair[0].0.len() < pair[1].0.len() && pair[0].1.len() < pair[1].1.len());
        (same || nested_alike).then(|| Self(if same { Vec::new() } else { pairs }))
    }

    /// `None` for a line further left than the matched lines can place.
    pub fn carry(&self, line: &str) -> Option<String> {
        let (Some(&(least_written, least_found)), false) = (self.0.first(), line.trim().is_empty())
        else {
            return Some(line.to_owned());
        };
        let (own, code) = (indent(line), line.trim_start());
        let Some((written, found)) = self
            .0
            .iter()
            .rev()
            .find(|(written, _)| own.starts_with(written))
        else {
            return Some(format!(
                "{}{code}",
                least_found.strip_suffix(least_written.strip_prefix(own)?)?
            ));
        };
        let deeper = &own[written.len()..];
        let deeper = if self.0.iter().any(|(_, found)| found.contains('\t')) {
            deeper.replace("    ", "\t")
        } else {
            deeper.into()
        };
        Some(format!("{found}{deeper}{code}"))
    }
}

/// The lines of `file` that are most like `wanted`, numbered, for the model to copy from.
pub(super) fn closest(file: &[&str], wanted: &[&str]) -> Option<String> {
    let wanted = &wanted[..wanted.len().min(12)];
    let (offset, telling) = wanted
        .iter()
        .enumerate()
        .max_by_key(|(_, line)| line.trim().len())?;
    let likeness = |line: &str| strsim::sorensen_dice(line, telling);
    let (best, score) = file
        .iter()
        .map(|line| likeness(line))
        .enumerate()
        .max_by(|a, b| a.1.total_cmp(&b.1))?;
    let start = best.saturating_sub(offset);
    let lines = file[start..]
        .iter()
        .take(wanted.len() + 1)
        .map(|line| &line[..line.floor_char_boundary(300)]);
    (score > 0.5).then(|| crate::llm::numbered(lines, start + 1))
}
