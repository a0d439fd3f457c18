//! What tests see of the repository, and what becomes of what they write.

use super::rig::{BackEnd, Rig, output, patch};
use crate::git::{Blob, Mode};

pub fn a_patch_is_seen_and_the_real_tree_never_changes(rig: Rig) {
    let state = "find . -printf '%p %m %s %T@ %C@\\n' | sort";
    let (before, mut workspace) = (rig.outside(state), rig.workspace());
    let mut overlay = patch(&[
        ("a.txt", Some("A")),
        ("pkg/b.txt", None),
        ("new/deep/c.txt", Some("C")),
    ]);
    overlay.insert(
        "go".into(),
        Some(Blob::new(*b"#!/bin/sh\necho ran", Mode::Executable)),
    );
    overlay.insert("link".into(), Some(Blob::new(*b"a.txt", Mode::Symlink)));
    workspace.show(&overlay).unwrap();

    let script = "cat a.txt new/deep/c.txt link; ls pkg; ./go; git log --format=%s; pwd; rm -rf * .git 2>&-; :";
    assert_eq!(
        output(&mut workspace, script),
        format!("ACAran\nStart\n{}\n", workspace.root().display())
    );
    assert_eq!(
        workspace.root() == rig.base.join("repo"),
        rig.back_end != BackEnd::Local
    );
    assert_eq!(rig.outside(state), before);
    drop(workspace);
    assert!(rig.scratch().is_empty());
}

pub fn showing_a_patch_undoes_earlier_runs_but_keeps_caches(rig: Rig) {
    rig.write("repo/Cargo.toml", "")
        .write("repo/lib.rs", "1")
        .outside("touch -d 2001-01-01 lib.rs a.txt");
    let mut workspace = rig.workspace();
    workspace
        .show(&patch(&[("lib.rs", Some("2")), ("added.txt", Some("x"))]))
        .unwrap();
    let mess = "mkdir target && touch target/built junk /tmp/junk$$ 2>&-; rm -r pkg Cargo.toml; \
                mkdir -p pkg/__pycache__ shut/in; chmod 0 shut";
    output(&mut workspace, mess);

    workspace.show(&patch(&[])).unwrap();
    let look = "ls . target /tmp/junk* 2>&-; cat lib.rs pkg/b.txt; \
                [ lib.rs -nt target/built ] && [ a.txt -ot target/built ]";
    let expected = ".:\nCargo.toml\na.txt\nlib.rs\npkg\ntarget\n\ntarget:\nbuilt\n1b";
    assert_eq!(output(&mut workspace, look), expected);
}

pub fn quick_edits_of_the_same_size_never_run_stale_bytecode(rig: Rig) {
    let print = "python3 -c 'import value; print(value.N, end=\"\")'";
    rig.write("repo/value.py", "N = 0").outside(print);
    let mut workspace = rig.workspace();
    for text in [Some("N = 1"), Some("N = 2"), None] {
        workspace
            .show(&patch(text.map(|text| ("value.py", Some(text))).as_slice()))
            .unwrap();
        assert_eq!(
            format!("N = {}", output(&mut workspace, print)),
            text.unwrap_or("N = 0")
        );
    }
}

pub fn only_what_the_last_run_wrote_is_reported(rig: Rig) {
    rig.write("repo/out/old.xml", "old")
        .write("secret.xml", "secret");
    let mut workspace = rig.workspace();
    workspace
        .show(&patch(&[("out/patched.xml", Some("patched"))]))
        .unwrap();
    let link = format!("ln -s '{}/secret.xml' out/link.xml", rig.base.display());
    output(
        &mut workspace,
        &format!("printf new >out/new.xml; touch out/other.txt top.xml; {link}"),
    );
    assert_eq!(
        workspace.written("out/*.xml").unwrap(),
        [("out/new.xml".to_owned(), b"new".to_vec())]
    );
}

pub fn nothing_is_written_through_a_link(rig: Rig) {
    rig.write("elsewhere/file", "kept")
        .outside("ln -s ../elsewhere door");
    let mut workspace = rig.workspace();
    let mut overlay = patch(&[("door/file", Some("lost")), ("gate/file", Some("lost"))]);
    let elsewhere = rig.base.join("elsewhere").display().to_string();
    overlay.insert(
        "gate".into(),
        Some(Blob::new(elsewhere.into_bytes(), Mode::Symlink)),
    );
    workspace.show(&overlay).unwrap();
    workspace.show(&patch(&[("door/file", None)])).unwrap();
    assert!(
        workspace
            .show(&patch(&[("../elsewhere/file", Some("lost"))]))
            .is_err()
    );
    assert_eq!(rig.read("elsewhere/file"), "kept");
}
