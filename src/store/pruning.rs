//! Keeps a folder of past runs from growing for ever.

use std::fs;
use std::path::Path;
use std::time::Duration;

const ALWAYS_KEPT: usize = 500;
const MIN_AGE: Duration = Duration::from_secs(90 * 24 * 3600);

/// Removes the entries that are both old and not among the latest. What cannot be removed stays.
pub(crate) fn prune(folder: &Path) {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    let mut by_age: Vec<_> = entries
        .filter_map(|it| {
            Some((
                it.metadata().ok()?.modified().ok()?.elapsed().ok()?,
                it.path(),
            ))
        })
        .collect();
    by_age.sort();
    for (_, path) in by_age
        .iter()
        .skip(ALWAYS_KEPT)
        .filter(|(age, _)| *age > MIN_AGE)
    {
        let _ = fs::remove_dir_all(path).or_else(|_| fs::remove_file(path));
    }
}

#[test]
fn only_what_is_old_and_beyond_the_latest_goes() {
    let folder = tempfile::tempdir().unwrap();
    let make = |name: usize, age: Duration| {
        let file = fs::File::create(folder.path().join(name.to_string())).unwrap();
        file.set_modified(std::time::SystemTime::now() - age)
            .unwrap();
    };
    let left = || {
        prune(folder.path());
        fs::read_dir(folder.path()).unwrap().count()
    };
    (0..3).for_each(|name| make(name, 2 * MIN_AGE));
    assert_eq!(left(), 3);
    (3..ALWAYS_KEPT + 10).for_each(|name| make(name, MIN_AGE / 2));
    assert_eq!(left(), ALWAYS_KEPT + 7);
}
