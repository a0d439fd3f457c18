//! Has each commit checked, through the pre-commit framework, husky or git's own hook.

use std::path::PathBuf;

use super::files::Files;
use crate::error::{Error, Result};
use crate::git::Repo;

const FRAMEWORK_CONFIG: &str = ".pre-commit-config.yaml";
const COMMAND: &str = "regreen review --staged --model none --quiet";

pub(super) fn add_to(files: &mut Files<'_>) -> Result<()> {
    if files.exists(FRAMEWORK_CONFIG) {
        return add_to_the_framework(files);
    }
    let hook = match files.exists(".husky") {
        true => ".husky/pre-commit".into(),
        false => own_hook(files.repo)?,
    };
    files
        .edit(&hook, |script| with_command(&hook, script))
        .map(drop)
}

fn own_hook(repo: &Repo) -> Result<String> {
    let path = hooks_folder(repo).join("pre-commit");
    let is_in_git_dir = path.starts_with(git_path(repo, &["--git-common-dir"]));
    if !is_in_git_dir && !path.starts_with(&repo.root) {
        return Err(Error::input(
            format!("other repositories share {}", path.display()),
            format!("Add `{COMMAND}` to it by hand."),
        ));
    }
    let shown = path.strip_prefix(&repo.root).unwrap_or(&path);
    let shown = shown.to_string_lossy().into_owned();
    if !is_in_git_dir && repo.ignores(&shown) {
        return Err(Error::input(
            format!("git ignores {shown}, so the tool that installed it may write it again"),
            format!("Have that tool run `{COMMAND}`."),
        ));
    }
    Ok(shown)
}

pub(super) fn hooks_folder(repo: &Repo) -> PathBuf {
    git_path(repo, &["--git-path", "hooks"])
}

fn git_path(repo: &Repo, which: &[&str]) -> PathBuf {
    let words = [&["rev-parse", "--path-format=absolute"], which].concat();
    repo.ask(&words).unwrap_or_default().into()
}

fn add_to_the_framework(files: &mut Files<'_>) -> Result<()> {
    let item = format!(
        "- repo: local
  hooks:
    - id: regreen-review
      name: regreen review
      entry: {COMMAND}
      language: system
      pass_filenames: false
      stages: [pre-commit]"
    );
    let is_new = files.add_to_list(FRAMEWORK_CONFIG, "repos", &item, "regreen-review")?;
    if is_new && !hooks_folder(files.repo).join("pre-commit").exists() {
        files.next_steps.push("Run `pre-commit install`.".into());
    }
    Ok(())
}

/// The command goes first, since a script may end with `exec` or `exit`.
fn with_command(name: &str, script: &str) -> Result<Option<String>, String> {
    if script.contains("regreen review") {
        return Ok(None);
    }
    let (first, rest) = match script.split_once('\n') {
        Some((first, rest)) if first.starts_with("#!") => (first, rest),
        _ => ("#!/bin/sh", script),
    };
    let mut words = first.split(['/', ' ']);
    if !words.any(|word| ["sh", "bash", "dash", "zsh"].contains(&word)) {
        return Err(format!("{name} is not a shell script"));
    }
    Ok(Some(format!("{first}\n{COMMAND} || exit\n{rest}")))
}
