//! Code that deletes files or folders.

use super::callee::{self, Callees};
use crate::lang::{Language, Node, listed};
use crate::report::Severity;
use crate::rules::{Check, Document, Hit, Rule};

pub(super) static RULE: Rule = Rule {
    id: "deletes-files",
    severity: Severity::Major,
    summary: "New code that deletes files.",
    advice: "Leave the files alone, or make this change as a feature that a person reviews.",
    check: Check::Node(callee::KINDS, check),
};

const CALLEES: Callees = Callees {
    python: "os.{remove,unlink,rmdir,removedirs,truncate} *.os.{remove,unlink} *.rmtree send2trash.send2trash \
        distutils.dir_util.remove_tree pathlib.Path.{unlink,rmdir}",
    script: "fs*.{rm,rmSync,rmdir,rmdirSync,unlink,unlinkSync,truncate,truncateSync} \
        fs-extra.{remove,removeSync,emptyDir,emptyDirSync} rimraf rimraf.{rimraf,rimrafSync,sync} shelljs.rm \
        del.{deleteAsync,deleteSync} Deno.{remove,removeSync}",
    rust: "*fs.{remove_file,remove_dir,remove_dir_all} libc.{unlink,rmdir,remove}",
    go: "os.{Remove,RemoveAll,Truncate} syscall.{Unlink,Rmdir}",
    java: "*Files.{delete,deleteIfExists} java.io.File*.{delete,deleteOnExit} *FileUtils.deleteDirectory",
};

/// Lists, trees and graphs have an `unlink` too.
const NOT_PATHS: &str =
    "self *node *link *dom *doc *document *element *edge *child *parent *head *tail *account";

fn check(document: &Document, node: Node<'_>) -> Option<Hit> {
    let name = CALLEES.used_at(document, node).or_else(|| path_method(document, node))?;
    Some(Hit::at(document, node, format!("`{name}` deletes files.")))
}

fn path_method(document: &Document, node: Node<'_>) -> Option<String> {
    let call = document.call(node).filter(|call| matches!(call.method, "unlink" | "rmdir"))?;
    let receiver = document.text_of(call.receiver?).to_lowercase();
    let is_path = document.is(Language::Python)
        && call.args.iter().all(|argument| argument.kind() == "true")
        && (call.is(&["pathlib.*"])
            || !listed(NOT_PATHS, &receiver) && !document.text.contains(&format!("def {}(", call.method)));
    is_path.then(|| format!("Path.{}", call.method))
}

#[test]
fn finds_a_deletion_but_not_a_removal_from_a_collection() {
    use crate::rules::examples::{must_match, must_not_match};
    must_match(
        &RULE,
        &[
            ("a.py", "from shutil import rmtree as tidy\ntidy(folder)"),
            ("a.py", "def f(folder):\n    (folder / 'a').unlink(missing_ok=True)"),
            ("a.py", "import os\nlist(map(os.remove, files))"),
            ("a.js", "require('fs').promises.rm(file)"),
            ("a.ts", "import { unlink } from 'node:fs/promises'; await unlink(file)"),
            ("a.rs", "use std::fs;\nfs::remove_dir_all(folder);"),
            ("a.go", "import \"os\"\ndefer os.RemoveAll(folder)"),
        ],
    );
    must_not_match(
        &RULE,
        &[
            ("a.py", "import os\nitems.remove(1)\nos.path.join(a, b)\nnode.unlink()\ngraph.unlink(a, b)"),
            ("a.js", "items.delete(key); element.remove()"),
            ("a.rs", "items.remove(0);"),
        ],
    );
}
