//! Which lines each test ran.

use std::collections::{BTreeMap, HashSet};

use super::Place;

/// Control passing from one line of a file to another.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct Edge {
    /// An index into [`Coverage::files`].
    pub file: u32,
    /// 0 on entering a function, and always where the toolchain only knows lines.
    pub from: u32,
    /// 0 on leaving a function.
    pub to: u32,
}

#[derive(Debug, Clone, Default)]
pub(crate) struct Coverage {
    /// Repository paths.
    pub files: Vec<String>,
    /// Each test's distinct edges; the latest last, where the order is known.
    pub tests: BTreeMap<String, Vec<Edge>>,
    /// Edges taken while the code was loaded, before any test.
    pub loading: Vec<Edge>,
}

impl Coverage {
    /// The index of `path`, which is added if it is new.
    pub fn file_index(&mut self, path: &str) -> u32 {
        let known = self.files.iter().position(|file| file == path);
        known.unwrap_or_else(|| {
            self.files.push(path.to_owned());
            self.files.len() - 1
        }) as u32
    }

    pub fn merge(&mut self, other: Self) {
        let indices: Vec<u32> = other
            .files
            .iter()
            .map(|path| self.file_index(path))
            .collect();
        let adopt = |edges: Vec<Edge>| {
            edges.into_iter().map(|edge| Edge {
                file: indices[edge.file as usize],
                ..edge
            })
        };
        if self.loading.is_empty() {
            self.loading = adopt(other.loading).collect();
        }
        self.tests.extend(
            other
                .tests
                .into_iter()
                .map(|(id, edges)| (id, adopt(edges).collect())),
        );
    }

    /// The distinct lines that these edges reach.
    pub fn places<'a>(&self, edges: impl IntoIterator<Item = &'a Edge>) -> Vec<Place> {
        let mut seen = HashSet::new();
        let reached = edges
            .into_iter()
            .filter(|edge| edge.to > 0 && seen.insert((edge.file, edge.to)));
        reached
            .map(|edge| Place {
                file: self.files[edge.file as usize].clone(),
                line: edge.to as usize,
            })
            .collect()
    }
}
