//! An edit reaches the tests of its own package, and of those that import it.

use std::collections::HashSet;

use super::Module;
use crate::git::path;
use crate::testing::TestResult;
use crate::tools::reach::{Texts, with_users};

/// Code with one of these may build or read any package.
const OPEN_ENDED: &[&str] = &[
    "\"os/exec\"",
    "\"go/",
    "\"plugin\"",
    "/go/packages\"",
    "go:linkname",
    "go:embed",
    ".Walk",
    ".go\"",
];

pub(in crate::tools) fn unreached(
    texts: &Texts,
    edited: &[&str],
    tests: &[TestResult],
) -> Option<HashSet<String>> {
    let mut manifests = texts
        .iter()
        .filter(|(file, _)| path::file_name(file) == "go.mod");
    let (Some((manifest, text)), None) = (manifests.next(), manifests.next()) else {
        return None;
    };
    let module = Module::named_in(path::parent(manifest), text)?;
    let is_in_a_package = |file: &&str| {
        let is_set_apart = file
            .split('/')
            .any(|part| ["testdata", "vendor"].contains(&part) || part.starts_with(['_', '.']));
        file.ends_with(".go") && path::is_under(file, &module.root) && !is_set_apart
    };
    if !edited.iter().all(is_in_a_package) {
        return None;
    }
    let packages_with = |has: &dyn Fn(&str) -> bool| {
        let files = texts
            .iter()
            .filter(|(file, text)| file.ends_with(".go") && has(text));
        Vec::from_iter(files.map(|(file, _)| path::parent(file)))
    };
    let open_ended = packages_with(&|text| OPEN_ENDED.iter().any(|it| text.contains(it)));
    let start = edited
        .iter()
        .map(|file| path::parent(file))
        .chain(open_ended);
    let reached = with_users(start, |folder| {
        let import = format!("{}\"", module.import_path(folder));
        packages_with(&|text| text.contains(&import))
    });
    let reached: HashSet<String> = reached.iter().map(|it| module.import_path(it)).collect();
    let is_unreached = |id: &&String| {
        id.split_once("::")
            .is_some_and(|(package, _)| !reached.contains(package))
    };
    Some(
        tests
            .iter()
            .map(|test| &test.id)
            .filter(is_unreached)
            .cloned()
            .collect(),
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn importers_and_packages_that_start_programs_are_reached() {
        let texts = [
            ("go.mod", "module x.io/shop\n"),
            ("shop.go", "import \"x.io/shop/cart\""),
            ("cart/cart.go", "import \"x.io/shop/tax\""),
            ("tax/tax.go", ""),
            ("mail/mail.go", ""),
            ("cli/cli_test.go", "import \"os/exec\""),
        ];
        let texts = texts.map(|(file, text)| (file.into(), text.into())).into();
        let tests = ["", "/cart", "/tax", "/mail", "/cli"]
            .map(|it| TestResult::listed(format!("x.io/shop{it}::TestA"), None));
        let found = unreached(&texts, &["tax/tax.go"], &tests);
        assert_eq!(found, Some(["x.io/shop/mail::TestA".into()].into()));
        assert_eq!(unreached(&texts, &["tax/testdata/a.go"], &tests), None);
    }
}
