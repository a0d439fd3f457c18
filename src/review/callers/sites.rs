//! A few lines that call each changed function, for the model to read beside the change.

use std::collections::{BTreeMap, HashMap};

use super::search::{CallerSearch, same_family};
use crate::error::Result;
use crate::git::{ChangeSet, path};
use crate::lang::words;
use crate::rules::modules::handle;
use crate::secrets::Masker;
use crate::text::clip;

const PER_FUNCTION: usize = 3;
const PER_FILE: usize = 12;

/// For each changed file, `path:line: code` of calls to `functions` (file and name) that the change did not write.
pub(in crate::review) fn call_sites<'a>(
    search: &CallerSearch<'_>,
    masker: &Masker,
    change: &ChangeSet,
    functions: &[(&'a str, &'a str)],
) -> Result<BTreeMap<&'a str, Vec<String>>> {
    let mut wanted: HashMap<&str, Vec<(&str, usize)>> = HashMap::new();
    for &(file, name) in functions
        .iter()
        .filter(|(_, name)| name.len() > 2 && !name.starts_with("__") && !name.starts_with("test"))
    {
        wanted.entry(name).or_default().push((file, 0));
    }
    let mut sites: BTreeMap<&str, Vec<String>> = BTreeMap::new();
    if wanted.is_empty() {
        return Ok(sites);
    }
    let modules: Vec<&str> = functions.iter().map(|(file, _)| *file).collect();
    let mut readable = search.repo.files(&change.new)?;
    readable.retain(|file| !masker.withholds(file));
    search.each_user(&change.new, &readable, &modules, |user| {
        let (changed, mut reaches) = (change.file(&user.path), HashMap::new());
        for (number, line) in (1..)
            .zip(user.text.lines())
            .filter(|(_, line)| line.contains('('))
        {
            if ["def", "fn", "func", "function"]
                .iter()
                .any(|it| words(line).take(3).any(|word| word == *it))
            {
                continue;
            }
            let called = line.match_indices('(').filter_map(|(at, _)| {
                line[..at]
                    .rsplit(|c: char| !c.is_alphanumeric() && c != '_')
                    .next()
            });
            for name in called {
                for (module, found) in wanted.get_mut(name).into_iter().flatten() {
                    let reaches = *reaches.entry(*module).or_insert_with(|| {
                        same_family(&user.path, module)
                            && (path::parent(module) == path::parent(&user.path)
                                || user.text.contains(handle(module)))
                    });
                    let list = sites.entry(module).or_default();
                    if reaches
                        && *found < PER_FUNCTION
                        && list.len() < PER_FILE
                        && !changed.is_some_and(|it| it.adds_line(number))
                    {
                        *found += 1;
                        list.push(format!(
                            "{}:{number}: {}",
                            user.path,
                            clip(&masker.mask(line.trim()), 160)
                        ));
                    }
                }
            }
        }
    })?;
    sites.values_mut().for_each(Vec::dedup);
    Ok(sites)
}
