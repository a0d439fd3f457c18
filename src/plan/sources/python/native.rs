//! Builds a Python project's extension modules, so that its tests do not run on a stale binary.

use super::project::Project;
use crate::git::path;
use crate::plan::projects::{below, glob_in, is_borrowed};
use crate::plan::scope::Command;
use crate::plan::tree::Tree;
use crate::plan::{BuildInputs, Step};
use crate::report::StepKind;

const C_EXTENSIONS: [&str; 10] = [
    "c", "cc", "cpp", "cxx", "h", "hh", "hpp", "pyx", "pxd", "pxi",
];
const RUST_SOURCES: [&str; 3] = ["**/*.rs", "**/Cargo.toml", "**/Cargo.lock"];
const PRODUCTS: [&str; 2] = ["**/*.cpython-*.so", "**/*.abi3.so"];
const SETUP_SIGNS: [&str; 4] = ["ext_modules", "Extension(", "cythonize", "cffi_modules"];
const OTHER_BACK_ENDS: [&str; 4] = ["scikit_build_core", "py_build_cmake", "sipbuild", "enscons"];

/// Some setups swallow a compile error and go on, which would leave the old binary to be tested.
/// Hidden folders and environments hold other projects' binaries.
const DELETE_PRODUCTS: &str = "find . -type d \\( -name '.?*' -o -name site-packages -o -name node_modules \\) \
    -prune -o -type f \\( -name '*.cpython-*.so' -o -name '*.abi3.so' \\) -exec rm -f {} +";

pub(super) fn build(tree: &Tree, project: &Project) -> Option<Step> {
    let folder = &project.folder;
    let pyproject = tree.document(folder, "pyproject.toml");
    let back_end = pyproject["build-system"]["build-backend"]
        .as_str()
        .unwrap_or_default();
    let c_sources = C_EXTENSIONS
        .map(|extension| format!("**/*.{extension}"))
        .to_vec();
    let rust_sources = RUST_SOURCES.map(String::from).to_vec();
    let setup = tree.text(folder, "setup.py").unwrap_or_default();
    let build_in_place =
        |setup: &str| format!("{DELETE_PRODUCTS} && python {setup} build_ext --inplace --force");
    if back_end == "mesonpy" {
        // Its editable install rebuilds on import.
        None
    } else if back_end == "maturin" {
        Some(step(
            project,
            "pyproject.toml",
            "maturin develop --offline",
            rust_sources,
        ))
    } else if OTHER_BACK_ENDS
        .iter()
        .any(|name| back_end.starts_with(name))
    {
        let mut step = step(
            project,
            "pyproject.toml",
            "python -m pip install --no-build-isolation -e .",
            c_sources,
        );
        step.unavailable = Some((
            format!("regreen cannot rebuild extension modules with {back_end}."),
            "Give --test a command that builds them and then runs the tests.".into(),
        ));
        Some(step)
    } else if setup.contains("RustExtension") {
        Some(step(
            project,
            "setup.py",
            &build_in_place("setup.py"),
            [c_sources, rust_sources].concat(),
        ))
    } else if SETUP_SIGNS.iter().any(|sign| setup.contains(sign)) && has_c_sources(tree, folder) {
        Some(step(
            project,
            "setup.py",
            &build_in_place("setup.py"),
            c_sources,
        ))
    } else if pyproject["tool"]["setuptools"].get("ext-modules").is_some() {
        let line = build_in_place("-c 'from setuptools import setup; setup()'");
        Some(step(project, "pyproject.toml", &line, c_sources))
    } else {
        None
    }
}

fn has_c_sources(tree: &Tree, folder: &str) -> bool {
    tree.files_under(folder).any(|file| {
        let is_c = file
            .rsplit_once('.')
            .is_some_and(|(_, extension)| C_EXTENSIONS.contains(&extension));
        is_c && !is_borrowed(below(folder, path::parent(file)))
    })
}

fn step(project: &Project, file: &str, line: &str, sources: Vec<String>) -> Step {
    let origin = format!("{}, extension modules", path::join(&project.folder, file));
    let inputs = BuildInputs {
        sources: sources
            .iter()
            .map(|pattern| glob_in(&project.folder, pattern))
            .collect(),
        products: PRODUCTS
            .iter()
            .map(|pattern| glob_in(&project.folder, pattern))
            .collect(),
    };
    Step {
        kind: StepKind::Build,
        inputs: Some(inputs),
        ..Command::new(line, project.scope(origin)).to_step()
    }
}
