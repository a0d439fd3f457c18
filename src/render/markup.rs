//! Puts foreign text into Markdown as text: never a tag, a link, a mention, a quick action or a heading.

use super::terminal::inert;

/// Breaks what a forge would act on, and is not seen.
const JOINER: char = '\u{2060}';

/// One paragraph's worth of prose. Short `code spans` stay code.
pub(crate) fn prose(text: &str) -> String {
    let line = |line: &str| {
        let parts: Vec<&str> = line.trim().split('`').collect();
        let is_span = |index: usize| {
            index % 2 == 1 && index + 1 < parts.len() && !parts[index].trim().is_empty()
        };
        let mut out = String::new();
        for (index, part) in parts.iter().enumerate() {
            if is_span(index) && !part.contains('<') && !out.ends_with('`') {
                out += &code(part);
            } else {
                let ticks = if index % 2 == 0 {
                    (false, false)
                } else {
                    (true, index + 1 < parts.len())
                };
                out += &escape(&format!(
                    "{}{part}{}",
                    if ticks.0 { "`" } else { "" },
                    if ticks.1 { "`" } else { "" }
                ));
            }
        }
        if out.starts_with(|c: char| "/-+=:".contains(c) || c.is_ascii_digit()) {
            format!("{JOINER}{out}")
        } else {
            out
        }
    };
    inert(text)
        .lines()
        .filter(|line| !line.trim().is_empty())
        .map(line)
        .collect::<Vec<_>>()
        .join("<br>")
}

fn escape(text: &str) -> String {
    let mut out = String::with_capacity(text.len());
    for character in text.chars() {
        match character {
            '<' => out += "&lt;",
            '>' => out += "&gt;",
            '&' => out += "&amp;",
            '\\' | '`' | '*' | '_' | '[' | ']' | '|' | '~' | '$' => out.extend(['\\', character]),
            '#' => out.extend(['\\', '#', JOINER]),
            '@' | '!' => out.extend([character, JOINER]),
            _ => out.push(character),
        }
    }
    out.replace("://", &format!(":{JOINER}//"))
        .replace("www.", &format!("www{JOINER}."))
}

/// A name or a path on one line.
pub(crate) fn code(text: &str) -> String {
    let text = inert(text).replace('\n', " ");
    if text.trim().is_empty() || text.contains(['`', '<']) {
        return format!("<code>{}</code>", escape(&text));
    }
    format!("`{}`", text.replace('@', &format!("@{JOINER}")))
}

/// A code block that nothing in `text` can close.
pub(crate) fn block(tag: &str, text: &str) -> String {
    fenced(tag, &format!("{}\n", text.trim_end_matches('\n')))
}

/// A block of exactly these lines, each with its ending. There may be none.
pub(crate) fn fenced(tag: &str, lines: &str) -> String {
    let longest = lines.split(|c| c != '`').map(str::len).max().unwrap_or(0);
    let ticks = "`".repeat(longest.max(2) + 1);
    format!("{ticks}{tag}\n{}{ticks}\n", inert(lines))
}

/// A folded section. `title` is ours; `body` is Markdown.
pub(crate) fn details(title: &str, body: &str) -> String {
    format!("<details><summary>{title}</summary>\n\n{body}\n</details>\n")
}

/// Our own Markdown, cut between lines to about `limit` bytes, with what was open closed again.
pub(crate) fn fit(markdown: &str, limit: usize) -> String {
    if markdown.len() <= limit {
        return markdown.into();
    }
    let (mut out, mut folds) = (String::new(), 0usize);
    // An open code block's ticks, and where it starts.
    let mut fence: Option<(&str, usize)> = None;
    for line in markdown.split_inclusive('\n') {
        if out.len() + line.len() > limit {
            break;
        }
        let ticks = &line[..line.len() - line.trim_start_matches('`').len()];
        match fence {
            Some((open, _)) if ticks == open => fence = None,
            Some(_) => {}
            None if ticks.len() >= 3 => fence = Some((ticks, out.len())),
            None => {
                folds = (folds + usize::from(line.starts_with("<details")))
                    .saturating_sub(usize::from(line.starts_with("</details")))
            }
        }
        out += line;
    }
    // Half of a patch or of a suggestion would mislead.
    out.truncate(fence.map_or(out.len(), |(_, start)| start));
    out + &"\n</details>\n".repeat(folds)
        + "\n**The rest does not fit here.** The job's own output has all of it.\n"
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;
    use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};

    use super::*;

    #[test]
    fn a_cut_leaves_nothing_open() {
        let markdown = format!(
            "Head\n{}",
            details("More", &block("suggestion", &"```\n".repeat(50)))
        );
        assert!(
            fit(&markdown, 90)
                .starts_with("Head\n<details><summary>More</summary>\n\n\n</details>\n")
        );
    }

    proptest! {
        #![proptest_config(ProptestConfig { cases: 2000, rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn foreign_text_parses_as_nothing_but_text(parts in prop::collection::vec(prop::sample::select(vec![
            "`", "```", "\n", "    ", "<b>", "<!--", "[a](b)", "![", "@all", "#1", "/close", "- ", "1. ", "*", "_", "\\", "&", "=", "a", "> ",
        ]), 0..9)) {
            let markdown = prose(&parts.concat());
            prop_assert!(!markdown.contains("@all") && !markdown.starts_with('/') && !markdown.contains('\n'));
            for event in Parser::new_ext(&markdown, Options::all()) {
                let plain = match &event {
                    Event::InlineHtml(tag) => &**tag == "<br>",
                    other => matches!(other, Event::Text(_) | Event::Code(_) | Event::Start(Tag::Paragraph) | Event::End(TagEnd::Paragraph)),
                };
                prop_assert!(plain, "{event:?} in {markdown:?}");
            }
        }
    }
}
