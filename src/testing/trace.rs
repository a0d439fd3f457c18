//! What each test of a run depended on, where the listener can see that.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Dependency {
    /// A file and a name. Loading the file counts as running `<module>`.
    Function(String, String),
    File(String),
    /// State that outlasts a test, by the name of a global, a fixture or a file.
    Reads(String),
    Writes(String),
    /// Something that could not be followed, such as another process.
    Unseen,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub(crate) struct Trace {
    /// The other fields hold positions in it.
    table: Vec<Dependency>,
    /// Used outside any one test, so that all may depend on it.
    shared: BTreeSet<usize>,
    tests: BTreeMap<String, Vec<usize>>,
    #[serde(skip)]
    positions: HashMap<Dependency, usize>,
}

impl Trace {
    pub fn add_shared(&mut self, dependencies: impl IntoIterator<Item = Dependency>) {
        let positions = self.intern(dependencies);
        self.shared.extend(positions);
    }

    pub fn add_test(&mut self, id: String, dependencies: impl IntoIterator<Item = Dependency>) {
        let positions = self.intern(dependencies);
        self.tests.entry(id).or_default().extend(positions);
    }

    /// Adds what `other` shares, and those of its tests that are wanted.
    pub fn merge(&mut self, other: &Self, is_wanted: impl Fn(&str) -> bool) {
        self.add_shared(other.shared().cloned());
        for id in other.ids().filter(|id| is_wanted(id)) {
            self.add_test(id.into(), other.of_test(id).cloned());
        }
    }

    pub fn is_empty(&self) -> bool {
        self.table.is_empty() && self.tests.is_empty()
    }

    pub fn ids(&self) -> impl Iterator<Item = &str> {
        self.tests.keys().map(String::as_str)
    }

    pub fn has_test(&self, id: &str) -> bool {
        self.tests.contains_key(id)
    }

    /// Each dependency once, whoever has it.
    pub fn all(&self) -> &[Dependency] {
        &self.table
    }

    pub fn shared(&self) -> impl Iterator<Item = &Dependency> {
        self.shared.iter().filter_map(|&at| self.table.get(at))
    }

    pub fn of_test(&self, id: &str) -> impl Iterator<Item = &Dependency> {
        let positions = self.tests.get(id).into_iter().flatten();
        positions.filter_map(|&at| self.table.get(at))
    }

    /// The state that these tests changed, for each that changed any.
    pub fn writes_of<'a>(
        &self,
        ids: impl Iterator<Item = &'a str>,
    ) -> BTreeMap<String, Vec<String>> {
        let mut writes = BTreeMap::<_, Vec<_>>::new();
        for id in ids {
            for dependency in self.of_test(id) {
                if let Dependency::Writes(name) = dependency {
                    writes.entry(id.to_owned()).or_default().push(name.clone());
                }
            }
        }
        writes
    }

    fn intern(&mut self, dependencies: impl IntoIterator<Item = Dependency>) -> Vec<usize> {
        if self.positions.len() != self.table.len() {
            self.positions = self.table.iter().cloned().zip(0..).collect();
        }
        let position = |dependency: Dependency| {
            *self.positions.entry(dependency).or_insert_with_key(|new| {
                self.table.push(new.clone());
                self.table.len() - 1
            })
        };
        dependencies.into_iter().map(position).collect()
    }
}
