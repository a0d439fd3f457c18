//! Takes a shell command line apart just far enough to see which programs it runs.

/// One command of a line. Its words are as written, so that a shell can still expand them.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub(crate) struct Step {
    /// Leading `NAME=VALUE` words.
    pub variables: Vec<String>,
    pub words: Vec<String>,
}

impl Step {
    pub fn new(words: impl IntoIterator<Item = String>) -> Self {
        let mut words: Vec<String> = words.into_iter().collect();
        let sets = |word: &&String| {
            word.split_once('=')
                .is_some_and(|(name, _)| name.chars().all(|c| c.is_alphanumeric() || c == '_'))
        };
        Self { variables: words.drain(..words.iter().take_while(sets).count()).collect(), words }
    }

    /// The words after `program`, if the step starts with its words.
    pub fn after(&self, program: &str) -> Option<&[String]> {
        let program: Vec<&str> = program.split(' ').collect();
        (self.words.get(..program.len())? == program).then(|| &self.words[program.len()..])
    }

    pub fn line(&self) -> String {
        [&self.variables[..], &self.words[..]].concat().join(" ")
    }
}

/// The commands that `&&` or `;` join. `None` for pipes, redirections, subshells and the like.
pub(crate) fn steps(line: &str) -> Option<Vec<Step>> {
    let (mut steps, mut words, mut word) = (Vec::new(), Vec::new(), String::new());
    let (mut characters, mut quote) = (line.chars().chain([';']).peekable(), None);
    while let Some(character) = characters.next() {
        match (quote, character) {
            (None | Some('"'), '\\') => word.extend([character, characters.next()?]),
            (None, '\'' | '"') => {
                quote = Some(character);
                word.push(character);
            }
            (Some(open), _) => {
                quote = quote.filter(|_| character != open);
                word.push(character);
            }
            (None, '|' | '<' | '>' | '(' | ')' | '`') => return None,
            (None, ' ' | '\t' | '\n' | ';' | '&') => {
                if character == '&' {
                    characters.next_if_eq(&'&')?;
                }
                words.extend(Some(std::mem::take(&mut word)).filter(|word| !word.is_empty()));
                if !matches!(character, ' ' | '\t') && !words.is_empty() {
                    steps.push(Step::new(words.drain(..)));
                }
            }
            _ => word.push(character),
        }
    }
    quote.is_none().then_some(steps)
}

/// The only command of a line.
pub(crate) fn single(line: &str) -> Option<Step> {
    steps(line).filter(|steps| steps.len() == 1)?.pop()
}

pub(crate) fn quote(word: impl AsRef<std::ffi::OsStr>) -> String {
    format!("'{}'", word.as_ref().to_string_lossy().replace('\'', r"'\''"))
}

/// Arguments that have a shell run `line`.
pub(crate) fn through_shell(line: &str) -> Vec<std::ffi::OsString> {
    ["/bin/sh", "-c", line].map(Into::into).into()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_line_splits_into_commands_with_their_words_as_written() {
        let found = steps(r#"tsc && TZ=UTC mocha 'a b/*.js' -g "x && y""#).unwrap();
        assert_eq!(found[0].words, ["tsc"]);
        assert_eq!(found[1].variables, ["TZ=UTC"]);
        assert_eq!(found[1].after("mocha").unwrap(), ["'a b/*.js'", "-g", "\"x && y\""]);
    }

    #[test]
    fn what_only_a_shell_understands_is_left_alone() {
        for line in ["jest | tee log", "jest || true", "jest &", "(jest)", "jest 'open"] {
            assert_eq!(steps(line), None, "{line}");
        }
    }
}
