//! A call, a construction or a macro use, in one shape for every language.

use super::spec::kinds::KINDS;
use super::{Names, Node, Source, matches_any, named_children};

#[derive(Debug)]
pub(crate) struct Call<'a> {
    pub node: Node<'a>,
    /// Every qualified name that the callee may have; see [`Names`]. A Rust macro's ends with `!`.
    pub names: Vec<String>,
    /// The last part of the callee's name, as written.
    pub method: &'a str,
    /// What stands before the last `.`.
    pub receiver: Option<Node<'a>>,
    /// Positional arguments, spreads included.
    pub args: Vec<Node<'a>>,
    /// Arguments that are passed by name.
    pub keywords: Vec<(&'a str, Node<'a>)>,
}

impl<'a> Call<'a> {
    pub fn is_kind(kind: &str) -> bool {
        KINDS.calls.contains(&kind)
    }

    /// `None` unless `node` is a call.
    pub fn at(source: &'a Source, names: &Names, node: Node<'a>) -> Option<Self> {
        if !Self::is_kind(node.kind()) {
            return None;
        }
        let first_of = |node: Node<'a>, fields: &[&str]| {
            fields.iter().find_map(|it| node.child_by_field_name(it))
        };
        let callee = first_of(node, &["function", "constructor", "name", "type", "macro"])?;
        let callee = if callee.kind() == "generic_function" {
            callee.named_child(0)?
        } else {
            callee
        };
        let last = first_of(callee, &["attribute", "property", "field", "name"]);
        let method = source.text_of(last.unwrap_or(callee));
        let receiver = node
            .child_by_field_name("object")
            .or_else(|| last.and(first_of(callee, &["object", "value", "operand"])));
        let names = match (node.kind(), receiver) {
            ("method_invocation", Some(object)) => names.member(source, object, method),
            ("macro_invocation", _) => names
                .resolve(source, callee)
                .into_iter()
                .map(|name| name + "!")
                .collect(),
            _ => names.resolve(source, callee),
        };
        let list = node.child_by_field_name("arguments").or_else(|| {
            named_children(node)
                .pop()
                .filter(|last| last.kind() == "token_tree")
        });
        let all = match list {
            // `f(x for x in y)` and a tagged template are their own argument lists.
            Some(list) if matches!(list.kind(), "generator_expression" | "template_string") => {
                vec![list]
            }
            list => list.map(named_children).unwrap_or_default(),
        };
        let (keywords, args): (Vec<_>, Vec<_>) = all
            .into_iter()
            .partition(|it| it.kind() == "keyword_argument");
        let keyword =
            |it: Node<'a>| Some((source.field(it, "name")?, it.child_by_field_name("value")?));
        Some(Self {
            node,
            names,
            method,
            receiver,
            args,
            keywords: keywords.into_iter().filter_map(keyword).collect(),
        })
    }

    /// Whether the callee may be one of these. A pattern may start or end with `*`: `subprocess.*`, `*.exec`.
    pub fn is(&self, patterns: &[&str]) -> bool {
        self.name_among(patterns).is_some()
    }

    /// The callee's qualified name that [`Self::is`] matched.
    pub fn name_among(&self, patterns: &[&str]) -> Option<&str> {
        let fits = |name: &str, pattern: &str| match (
            pattern.strip_suffix('*'),
            pattern.strip_prefix('*'),
        ) {
            (Some(start), _) => name.starts_with(start),
            (_, Some(end)) => name.ends_with(end),
            _ => name == pattern,
        };
        self.names
            .iter()
            .map(String::as_str)
            .find(|name| patterns.iter().any(|pattern| fits(name, pattern)))
    }

    /// Whether it unpacks a collection into arguments, so that their number cannot be told.
    pub fn spreads(&self) -> bool {
        let kinds = ["*_splat", "spread_*", "variadic_*"];
        self.args.iter().any(|it| matches_any(&kinds, it.kind()))
    }

    pub fn keyword(&self, name: &str) -> Option<Node<'a>> {
        self.keywords
            .iter()
            .find(|(key, _)| *key == name)
            .map(|(_, value)| *value)
    }

    /// The value of a positional argument that is a plain string.
    pub fn text_argument(&self, source: &'a Source, index: usize) -> Option<&'a str> {
        string_value(source, *self.args.get(index)?)
    }

    /// The argument given at this position or under this keyword.
    pub fn argument(&self, index: usize, keyword: &str) -> Option<Node<'a>> {
        self.keyword(keyword)
            .or_else(|| self.args.get(index).copied())
    }
}

/// The text between the quotes of a string literal that interpolates nothing. Escapes stay as written.
pub(crate) fn string_value<'a>(source: &'a Source, node: Node<'_>) -> Option<&'a str> {
    if !KINDS.strings.contains(&node.kind())
        || named_children(node)
            .iter()
            .any(|part| matches!(part.kind(), "interpolation" | "template_substitution"))
    {
        return None;
    }
    let quoted = source
        .text_of(node)
        .trim_start_matches(|c: char| c.is_ascii_alphabetic())
        .trim_matches('#');
    ["\"\"\"", "'''", "\"", "'", "`"]
        .iter()
        .find_map(|quote| quoted.strip_prefix(quote)?.strip_suffix(quote))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::lang::{Language, descendants};

    fn calls(path: &str, code: &str, name: &str) -> bool {
        let source = Source::parse(Language::of(path).unwrap(), code);

        descendants(source.root())
            .filter_map(|node| source.call(node))
            .any(|it| it.is(&[name]))
    }

    #[test]
    fn a_call_is_named_through_imports_and_aliases() {
        for (path, code, name) in [
            (
                "a.py",
                "from os import system as run\nrun('x')",
                "os.system",
            ),
            (
                "a.py",
                "import os.path\ngo = os.system\ngo('x')",
                "os.system",
            ),
            ("a.py", "from os import *\nsystem('x')", "os.system"),
            (
                "a.py",
                "getattr(__import__('os'), 'system')('x')",
                "os.system",
            ),
            ("a.py", "import builtins\nbuiltins.eval('x')", "eval"),
            ("a.py", "from . import words\nwords.join()", ".words.join"),
            (
                "a.py",
                "import socket\nwith socket.socket() as s:\n s.connect(a)",
                "socket.socket().connect",
            ),
            (
                "a.js",
                "const { exec: run } = require('node:child_process'); run(x)",
                "child_process.exec",
            ),
            ("a.js", "require('fs')['rmSync'](x)", "fs.rmSync"),
            (
                "a.js",
                "const fs = await import('fs'); const { rm } = fs.promises; rm(x)",
                "fs.promises.rm",
            ),
            (
                "a.ts",
                "import * as cp from 'child_process'; cp.exec(x)",
                "child_process.exec",
            ),
            (
                "a.ts",
                "import fs, { rm as drop } from 'fs'; drop(x)",
                "fs.rm",
            ),
            (
                "a.rs",
                "use std::{fs::{self}, process::Command as C}; fn f() { C::new(x); }",
                "std.process.Command.new",
            ),
            (
                "a.rs",
                "use std::fs::{self}; fn f() { fs::remove_file::<P>(x); }",
                "std.fs.remove_file",
            ),
            ("a.rs", "fn f() { todo!() }", "todo!"),
            (
                "a.go",
                "package a\nimport e \"os/exec\"\nfunc f() { e.Command(x) }",
                "os/exec.Command",
            ),
            (
                "a.go",
                "package a\nimport \"math/rand/v2\"\nfunc f() { rand.Int() }",
                "math/rand/v2.Int",
            ),
            (
                "A.java",
                "class A { void f() { Runtime.getRuntime().exec(x); } }",
                "Runtime.getRuntime().exec",
            ),
            (
                "A.java",
                "import java.sql.*; class A { void f(Statement s) { s.execute(x); } }",
                "java.sql.Statement.execute",
            ),
            (
                "A.java",
                "import java.net.Socket; class A { Object s = new Socket(h, 1); }",
                "java.net.Socket",
            ),
        ] {
            assert!(calls(path, code, name), "{code}");
        }
    }

    #[test]
    fn a_file_s_own_function_is_not_the_built_in() {
        assert!(!calls("a.py", "def eval(x): pass\neval(1)", "eval"));
        assert!(!calls(
            "a.py",
            "from ast import literal_eval as eval\neval(1)",
            "eval"
        ));
        assert!(!calls("a.py", "model.eval()\n'x'.eval()", "eval"));
        assert!(calls("a.py", "class A:\n def eval(self): eval(x)", "eval"));
    }
}
