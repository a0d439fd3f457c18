//! Whether a qualified name in one file points into another file, by each language's rules.

use std::collections::HashSet;

use crate::git::path;
use crate::lang::Language;
use crate::rules::Document;

/// A word that any file which reaches `module` from another folder must contain.
pub(in crate::review) fn handle(module: &str) -> &str {
    let stem = stem_of(path::file_name(module));
    let by_folder = module.ends_with(".go") || ["__init__", "index", "mod"].contains(&stem);
    if by_folder {
        path::file_name(path::parent(module))
    } else if stem == "lib" {
        ""
    } else {
        stem
    }
}

/// The rest of `name` after the part that means `module`, if it does. An empty rest is the module itself.
/// `files` are the repository's paths.
pub(super) fn within<'n>(
    user: &Document,
    name: &'n str,
    module: &str,
    files: &HashSet<&str>,
) -> Option<&'n str> {
    if let Some(own) = name.strip_prefix("<own>.") {
        return (user.path == module).then_some(own);
    }
    let (folder, same_folder) = (path::parent(module), path::parent(module) == path::parent(&user.path));
    if user.is(Language::Go) && same_folder && !name.contains('.') {
        return Some(name);
    }
    let means_module = |head: &str| match user.language {
        Some(Language::Python) => python(&user.path, head, module, files),
        Some(Language::Rust) => rust(&user.path, head, module),
        Some(Language::Go) => {
            let imported = user.names().imports.iter().any(|import| import.target == head);
            let standard =
                !head.contains('/') || !head.contains('.') && !head.ends_with(&format!("/{folder}"));
            imported && !standard && !folder.is_empty() && is_suffix(head, folder)
        }
        Some(Language::Java) => is_suffix(folder, &head.replace('.', "/")),
        _ => script(&user.path, head, module, files),
    };
    let cuts = name.match_indices('.').map(|(at, _)| at).chain([name.len()]);
    let found = cuts.rev().find(|&at| at > 0 && means_module(&name[..at]));
    let rest = found.map(|at| name[at..].trim_start_matches('.')).or_else(|| {
        // `from . import x` names the package's own `__init__`.
        let bare = name.trim_start_matches('.');
        (user.is(Language::Python)
            && bare.len() < name.len()
            && means_module(&name[..name.len() - bare.len()]))
        .then_some(bare)
    });
    rest.or((user.is(Language::Java) && same_folder).then_some(name))
}

fn stem_of(path: &str) -> &str {
    path.rsplit_once('.').filter(|(_, end)| !end.contains('/')).map_or(path, |(stem, _)| stem)
}

fn is_suffix(path: &str, end: &str) -> bool {
    path.strip_suffix(end).is_some_and(|root| root.is_empty() || root.ends_with('/'))
}

fn python(user: &str, dotted: &str, module: &str, files: &HashSet<&str>) -> bool {
    let target = stem_of(module).trim_end_matches("/__init__");
    let bare = dotted.trim_start_matches('.');
    let (levels, written) = (dotted.len() - bare.len(), bare.replace('.', "/"));
    if levels > 0 {
        let from = path::ancestors(path::parent(user)).nth(levels - 1);
        return from.is_some_and(|from| path::join(from, &written).trim_end_matches('/') == target);
    }
    let Some(root) = target.strip_suffix(&written).filter(|_| is_suffix(target, &written)) else {
        return false;
    };
    // An absolute import starts outside any package; a lone script is visible only from its own folder.
    let visible = written.contains('/')
        || module.ends_with("__init__.py")
        || ["", "src/"].contains(&root)
        || user.starts_with(root);
    visible && !files.contains(&*format!("{root}__init__.py"))
}

fn script(user: &str, specifier: &str, module: &str, files: &HashSet<&str>) -> bool {
    let Some(target) = specifier
        .starts_with('.')
        .then(|| path::normalize(&path::join(path::parent(user), specifier)))
        .flatten()
    else {
        return false;
    };
    let stem = stem_of(module);
    // TypeScript sources are imported under the name of their output.
    let compiled = Language::of(&target).is_some_and(Language::is_script)
        && stem_of(&target) == stem
        && !files.contains(&*target);
    target == module || target == stem || compiled || path::join(&target, "index") == stem
}

fn rust(user: &str, written: &str, module: &str) -> bool {
    let place = |file: &str| {
        let (home, inner) =
            format!("/{file}").rsplit_once("/src/").map(|(a, b)| (a.to_owned(), stem_of(b).to_owned()))?;
        let parts = inner.split('/').filter(|part| !["mod", "lib", "main"].contains(part));
        Some((home, parts.map(String::from).collect::<Vec<_>>()))
    };
    let Some((home, target)) = place(module) else { return false };
    let mut parts = written.split('.');
    let Some((_, mut at)) = place(user).filter(|(other, _)| *other == home) else {
        // The crate's own tests and examples reach it by its name.
        let beside = format!("/{user}").starts_with(&format!("{home}/")) && !user.contains("src/");
        return beside
            && !target.is_empty()
            && !["std", "core", "crate"].contains(&parts.next().unwrap_or_default())
            && parts.eq(target.iter().map(String::as_str));
    };
    for part in parts {
        match part {
            "crate" => at.clear(),
            "super" => drop(at.pop()),
            "self" => {}
            _ => at.push(part.into()),
        }
    }
    at == target && (module != user || written.starts_with("crate")) && !module.ends_with("/main.rs")
}
