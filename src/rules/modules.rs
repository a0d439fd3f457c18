//! Whether a qualified name in one file points into another file.

use std::collections::HashSet;

use crate::git::path;
use crate::lang::Language;
use crate::lang::spec::files::FILES;
use crate::lang::spec::modules::{Modules, User, stem_of};
use crate::rules::Document;

/// The rules by which the file's language names and imports modules.
pub(crate) fn rules_for(path: &str) -> Option<&'static dyn Modules> {
    Language::of(path).map(|language| language.spec().modules)
}

pub(crate) fn spans_folder(module: &str) -> bool {
    rules_for(module).is_some_and(Modules::spans_folder)
}

/// A word that any file which reaches `module` from another folder must contain.
pub(crate) fn handle(module: &str) -> &str {
    let stem = stem_of(path::file_name(module));
    if spans_folder(module) || FILES.index_stems.contains(&stem) {
        path::file_name(path::parent(module))
    } else if stem == "lib" {
        ""
    } else {
        stem
    }
}

/// The rest of `name` after the part that means `module`, if it does. An empty rest is the module itself.
/// `files` are the repository's paths.
pub(crate) fn within<'n>(
    user: &Document,
    name: &'n str,
    module: &str,
    files: &HashSet<&str>,
) -> Option<&'n str> {
    if let Some(own) = name.strip_prefix("<own>.") {
        return (user.path == module).then_some(own);
    }
    user.spec()?.modules.name_within(
        &User {
            path: &user.path,
            source: user.source()?,
            files,
        },
        name,
        module,
    )
}
