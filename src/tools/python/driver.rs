//! Puts the Python driver where the sandbox can see it, and says how to start it.

use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};

use serde_json::Value;

use crate::error::{IoContext, Result};

macro_rules! modules {
    ($($name:literal)*) => { [$((concat!($name, ".py"), include_str!(concat!("regreen_driver/", $name, ".py")))),*] };
}

const MODULES: &[(&str, &str)] = &modules!(
    "__init__" "bench" "forks" "injected" "live" "main" "observing" "project" "recorder" "screening" "server" "swap"
    "timers" "tracing" "variation" "with_pytest" "with_unittest"
);

const START: &str =
    "import sys; sys.path.insert(0, sys.argv.pop()); from regreen_driver import main; sys.exit(main.main())";

pub(super) struct Installed {
    folder: PathBuf,
    orders: PathBuf,
}

pub(super) fn install(exchange: &Path, orders: &Value) -> Result<Installed> {
    let folder = exchange.join("python");
    let package = folder.join("regreen_driver");
    let installed = Installed { orders: exchange.join("orders.json"), folder };
    let write = || {
        fs::create_dir_all(&package)?;
        // Each time, since an earlier run's tests could have changed it.
        let _ = fs::remove_dir_all(package.join("__pycache__"));
        for (path, content) in MODULES.iter().map(|(name, content)| (package.join(name), *content)) {
            replace(&path, content)?;
        }
        replace(&installed.orders, &orders.to_string())
    };
    write().when(|| format!("write the test driver in {}", exchange.display()))?;
    Ok(installed)
}

/// Never writes through a link that a test may have left.
fn replace(path: &Path, content: &str) -> std::io::Result<()> {
    let _ = fs::remove_file(path);
    std::io::Write::write_all(&mut fs::File::create_new(path)?, content.as_bytes())
}

/// A path that no earlier run can have known.
pub(super) fn new_report(exchange: &Path) -> PathBuf {
    exchange.join(format!("{}.jsonl", uuid::Uuid::new_v4()))
}

impl Installed {
    pub fn arguments(self) -> [OsString; 4] {
        ["-c".into(), START.into(), self.orders.into(), self.folder.into()]
    }

    /// Makes the first pytest that a command starts load the driver as a plug-in.
    pub fn plugin_variables(self) -> [(String, OsString); 3] {
        [
            ("PYTHONPATH".into(), self.folder.into()),
            ("PYTEST_PLUGINS".into(), "regreen_driver.injected".into()),
            ("REGREEN_ORDERS".into(), self.orders.into()),
        ]
    }
}
