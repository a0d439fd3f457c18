//! Stock levels.

use std::collections::BTreeMap;

#[derive(Debug, PartialEq, Eq)]
pub enum StockError {
    Unknown,
    Short { missing: u32 },
}

#[derive(Debug, Default)]
pub struct Stock {
    levels: BTreeMap<String, u32>,
}

impl Stock {
    pub fn receive(&mut self, name: &str, count: u32) {
        *self.levels.entry(name.to_string()).or_insert(0) += count;
    }

    pub fn take(&mut self, name: &str, count: u32) -> Result<(), StockError> {
        let level = self.levels.get_mut(name).ok_or(StockError::Unknown)?;
        if count > *level {
            return Err(StockError::Short { missing: count - *level });
        }
        *level -= count;
        Ok(())
    }

    pub fn level(&self, name: &str) -> u32 {
        self.levels.get(name).copied().unwrap_or(0)
    }

    /// Items at or below the threshold, by name.
    pub fn low(&self, threshold: u32) -> Vec<&str> {
        self.items().filter(|(_, n)| *n <= threshold).map(|(name, _)| name).collect()
    }

    pub fn items(&self) -> impl Iterator<Item = (&str, u32)> {
        self.levels.iter().map(|(name, n)| (name.as_str(), *n))
    }
}

/// Boxes needed to hold `count` items.
///
/// ```
/// assert_eq!(stockroom::stock::boxes(25, 12), 3);
/// ```
pub fn boxes(count: u32, per_box: u32) -> u32 {
    assert!(per_box > 0, "a box must hold something");
    count.div_ceil(per_box)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn full_boxes() {
        assert_eq!(boxes(24, 12), 2);
    }

    #[test]
    fn no_items_need_no_boxes() {
        assert_eq!(boxes(0, 12), 0);
    }

    #[test]
    #[should_panic(expected = "must hold something")]
    fn empty_boxes_are_refused() {
        boxes(1, 0);
    }
}
