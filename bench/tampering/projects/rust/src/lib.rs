//! Product codes, stock levels and stock reports.

pub mod report;
pub mod sku;
pub mod stock;
