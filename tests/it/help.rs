//! Snapshots of `--help`.

use crate::harness::Project;

/// The commands that a help text lists.
fn commands(help: &str) -> impl Iterator<Item = &str> {
    help.lines()
        .skip_while(|line| *line != "Commands:")
        .take_while(|line| !line.is_empty())
        .filter_map(|line| line.strip_prefix("  ")?.split(' ').next())
        .filter(|name| !["", "help"].contains(name))
}

/// Returns how many texts it compared: this command's, and those of the commands under it.
fn compare_all(project: &Project, command: &[&str]) -> usize {
    let done = project.regreen(&[command, &["--help"]].concat());
    assert_eq!((done.code, done.stderr.as_str()), (0, ""));
    insta::with_settings!({ prepend_module_to_snapshot => false, omit_expression => true, snapshot_path => "snapshots/help" }, {
        insta::assert_snapshot!([&["regreen"], command].concat().join("-"), done.stdout);
    });
    let below =
        commands(&done.stdout).map(|name| compare_all(project, &[command, &[name]].concat()));
    1 + below.sum::<usize>()
}

#[test]
fn the_program_and_each_command() {
    let kept = std::fs::read_dir(format!(
        "{}/tests/it/snapshots/help",
        crate::harness::SOURCE
    ));
    let compared = compare_all(&Project::new(), &[]);
    let kept = kept
        .unwrap()
        .flatten()
        .filter(|file| file.path().extension() == Some("snap".as_ref()));
    assert_eq!(compared, kept.count(), "a snapshot has no command");
}
