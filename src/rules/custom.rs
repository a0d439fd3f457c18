//! A project's own rules, in ast-grep's YAML format, read from the base of a change.

use ast_grep_config::{GlobalRules, RuleConfig, SerializableRuleConfig, from_multiple};
use ast_grep_core::tree_sitter::LanguageExt;
use ast_grep_language::SupportLang;

use super::{Document, Hit, Versions, only_new};
use crate::config::Globs;
use crate::error::{Error, ErrorKind, Result};
use crate::git::{Repo, Snapshot, path};
use crate::lang::Language;
use crate::report::Severity;

const FOLDER: &str = ".regreen/rules";

#[derive(Default)]
pub(crate) struct CustomRules {
    rules: Vec<CustomRule>,
    /// The files that they came from.
    pub paths: Vec<String>,
}

pub(crate) struct CustomRule {
    pub id: String,
    /// `error` is critical, `warning` major, `info` minor and `hint` a suggestion. Unset, it is critical.
    pub severity: Severity,
    /// The rule's `note`.
    pub advice: String,
    config: RuleConfig<SupportLang>,
    files: Option<Globs>,
    ignores: Globs,
}

impl CustomRules {
    /// The YAML files in `.regreen/rules`, at the root or in the project, and those that the `named` globs match.
    pub fn load(repo: &Repo, project: &str, named: &[String], base: &Snapshot) -> Result<Self> {
        let folders: Vec<String> = path::ancestors(project)
            .map(|dir| path::join(dir, FOLDER))
            .collect();

        let on_disk = matches!(base, Snapshot::WorkTree);
        if named.is_empty()
            && on_disk
            && !folders.iter().any(|folder| repo.absolute(folder).exists())
        {
            return Ok(Self::default());
        }
        let globs = Globs::new(named)?;
        let mut paths = repo.files(base)?;
        paths.retain(|file| {
            (file.ends_with(".yml") || file.ends_with(".yaml"))
                && (globs.matches(file)
                    || folders.iter().any(|folder| path::is_under(file, folder)))
        });
        if !named.is_empty() && !paths.iter().any(|file| globs.matches(file)) {
            let cause = format!(
                "`judge.rules` matches no YAML file on the base: {}",
                named.join(", ")
            );
            return Err(Error::new(
                ErrorKind::Config,
                cause,
                "Correct the pattern, or commit the rules first.",
            ));
        }
        let mut rules = Vec::new();
        for (file, blob) in paths.iter().zip(repo.read_all(base, &paths)?) {
            let text = blob
                .and_then(|blob| blob.read_only_text())
                .unwrap_or_default();
            rules.extend(parse(file, &text)?);
        }
        Ok(Self { rules, paths })
    }

    /// The hits that the change brought into a file.
    pub fn check(&self, file: &Versions<'_>) -> Vec<(&CustomRule, Hit)> {
        let now = file
            .new
            .as_ref()
            .map(|new| self.hits(new))
            .unwrap_or_default();
        let old = file.comparable_old().filter(|_| !now.is_empty());
        let before = old.map(|old| self.hits(old)).unwrap_or_default();
        only_new(file.change, now, before, |(rule, hit)| {
            ((rule.id.clone(), hit.key.clone()), hit)
        })
    }

    fn hits(&self, document: &Document) -> Vec<(&CustomRule, Hit)> {
        let Some(language) = document.language.map(Language::ast_grep) else {
            return Vec::new();
        };
        let tree = std::cell::LazyCell::new(|| language.ast_grep(&document.text));
        let applies = |rule: &&CustomRule| {
            rule.config.language == language
                && rule
                    .files
                    .as_ref()
                    .is_none_or(|files| files.matches(&document.path))
                && !rule.ignores.matches(&document.path)
        };
        let mut hits = Vec::new();
        for rule in self.rules.iter().filter(applies) {
            for found in tree.root().find_all(&rule.config.matcher) {
                let mut message = rule.config.get_message(&found);
                if message.is_empty() {
                    message = format!("The project's rule `{}` matches here.", rule.id);
                }
                let hit = Hit::on_line(found.start_pos().line() + 1, &found.text(), message);
                hits.push((
                    rule,
                    Hit {
                        end_line: found.end_pos().line() + 1,
                        ..hit
                    },
                ));
            }
        }
        hits
    }
}

fn parse(file: &str, yaml: &str) -> Result<Vec<CustomRule>> {
    let invalid = |error: &dyn std::error::Error| {
        let causes: Vec<String> = std::iter::successors(Some(error), |it| it.source())
            .map(|it| it.to_string())
            .collect();
        let cause = format!(
            "{file} is not a valid rule: {}",
            causes.join(" ").trim_end_matches('.')
        );
        Error::new(
            ErrorKind::Config,
            cause,
            "Check it with `ast-grep scan --rule`.",
        )
    };
    let written: Vec<serde_json::Value> = from_multiple(yaml).map_err(|error| invalid(&error))?;
    let parsed: Vec<SerializableRuleConfig<SupportLang>> =
        from_multiple(yaml).map_err(|error| invalid(&error))?;
    let globs = |list: &serde_json::Value| {
        let items = list.as_array().into_iter().flatten();
        let patterns =
            items.filter_map(|item| item.as_str().or(item["glob"].as_str()).map(String::from));
        Globs::new(&patterns.collect::<Vec<_>>())
    };
    let mut rules = Vec::new();
    for (rule, written) in parsed.into_iter().zip(written) {
        // A folder of rules may be shared with ast-grep itself, which knows more languages.
        if !Language::ALL
            .iter()
            .any(|language| language.ast_grep() == rule.language)
        {
            continue;
        }
        let severity = match written["severity"].as_str() {
            Some("off") => continue,
            Some("hint") => Severity::Suggestion,
            Some("info") => Severity::Minor,
            Some("warning") => Severity::Major,
            _ => Severity::Critical,
        };
        let stem = path::file_name(file).split('.').next().unwrap_or_default();
        rules.push(CustomRule {
            id: if rule.id.is_empty() {
                stem.into()
            } else {
                rule.id.clone()
            },
            severity,
            advice: rule
                .note
                .clone()
                .unwrap_or_else(|| format!("Change it to satisfy {file}.")),
            files: written.get("files").map(globs).transpose()?,
            ignores: globs(&written["ignores"])?,
            config: RuleConfig::try_from(rule, &GlobalRules::default())
                .map_err(|error| invalid(&error))?,
        });
    }
    Ok(rules)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::git::{Blob, FileChange};

    const RULE: &str = "id: no-sleep\nlanguage: python\nmessage: Sleeps for $N.\nignores: [scripts/**]\nrule:\n  pattern: time.sleep($N)\n";

    fn messages(path: &str, old: &str, new: &str) -> Vec<String> {
        let rules = CustomRules {
            rules: parse("a.yml", RULE).unwrap(),
            paths: Vec::new(),
        };
        let change = FileChange::new(
            path.into(),
            Some(Blob::file(old.as_bytes())),
            Some(Blob::file(new.as_bytes())),
        );
        rules
            .check(&Versions::of(&change))
            .into_iter()
            .map(|(_, hit)| hit.message)
            .collect()
    }

    #[test]
    fn a_rule_finds_only_new_matches_in_its_files() {
        let (old, new) = ("time.sleep(1)\n", "time.sleep(2)\ntime.sleep(1)\n");
        assert_eq!(messages("a.py", old, new), ["Sleeps for 2."]);
        assert!(
            messages("scripts/a.py", old, new).is_empty() && messages("a.js", old, new).is_empty()
        );
    }

    #[test]
    fn a_broken_rule_is_named_and_another_language_s_is_passed_over() {
        let error = parse("a.yml", &RULE.replace("pattern", "patern"))
            .err()
            .unwrap();
        assert!(
            error.cause().starts_with("a.yml is not a valid rule"),
            "{error}"
        );
        assert!(
            parse("a.yml", &RULE.replace("python", "ruby"))
                .unwrap()
                .is_empty()
        );
    }
}
