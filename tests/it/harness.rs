//! A scratch git repository, and the program run on it in a cleared environment.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::fs;
use std::io::Write;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use serde_json::Value;
use tempfile::TempDir;

pub const BINARY: &str = env!("CARGO_BIN_EXE_regreen");
pub const SOURCE: &str = env!("CARGO_MANIFEST_DIR");

/// Where `scripts/test` has put the linters and other programs' clients.
pub fn tools() -> PathBuf {
    std::env::var_os("REGREEN_TEST_INTEGRATIONS")
        .expect("run scripts/test")
        .into()
}

/// What toolchains need besides `PATH`. No provider or forge variable is among them.
const INHERITED: [&str; 6] = [
    "HOME",
    "CARGO_HOME",
    "RUSTUP_HOME",
    "XDG_CACHE_HOME",
    "GOCACHE",
    "GOPATH",
];

pub struct Project {
    /// The repository's root. Its parent is private to the test too.
    pub root: PathBuf,
    pub env: BTreeMap<String, OsString>,
    _folder: TempDir,
}

#[derive(Debug)]
pub struct Outcome {
    pub code: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Outcome {
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap_or_else(|error| panic!("{error}: {self:#?}"))
    }
}

impl Project {
    /// An empty repository on `main`. The first Python on its `PATH` has pytest.
    pub fn new() -> Self {
        let folder = TempDir::new().unwrap();
        let outside = folder.path().canonicalize().unwrap();
        let inherited = INHERITED
            .into_iter()
            .filter_map(|name| Some((name.to_owned(), std::env::var_os(name)?)));
        let mut project = Self {
            root: outside.join("project"),
            env: inherited.collect(),
            _folder: folder,
        };
        project.set_env("PATH", crate::python::path());
        project.set_env("XDG_CONFIG_HOME", outside.join("config"));
        for (name, value) in [
            ("LANG", "C.UTF-8"),
            ("GIT_CONFIG_GLOBAL", "/dev/null"),
            ("GIT_CONFIG_NOSYSTEM", "1"),
            ("GIT_AUTHOR_NAME", "Dev"),
            ("GIT_AUTHOR_EMAIL", "dev@example.invalid"),
            ("GIT_COMMITTER_NAME", "Dev"),
            ("GIT_COMMITTER_EMAIL", "dev@example.invalid"),
        ] {
            project.set_env(name, value);
        }
        fs::create_dir(&project.root).unwrap();
        project.git(&["init", "-q", "-b", "main"]);
        project
    }

    pub fn set_env(&mut self, name: &str, value: impl Into<OsString>) -> &mut Self {
        self.env.insert(name.to_owned(), value.into());
        self
    }

    /// Last, so that Python stays the one with pytest.
    pub fn with_on_path(&mut self, folder: PathBuf) -> &mut Self {
        let path =
            std::env::join_paths(std::env::split_paths(&self.env["PATH"]).chain([folder])).unwrap();
        self.set_env("PATH", path)
    }

    pub fn with_regreen_on_path(&mut self) -> &mut Self {
        let mut path = Path::new(BINARY).parent().unwrap().as_os_str().to_owned();
        path.extend([":".as_ref(), self.env["PATH"].as_os_str()]);
        self.set_env("PATH", path)
    }

    /// `path` may start with `../` for a file beside the repository.
    pub fn write(&self, path: &str, content: impl AsRef<[u8]>) -> &Self {
        let path = self.root.join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, content).unwrap();
        self
    }

    pub fn write_script(&self, path: &str, content: &str) -> &Self {
        fs::set_permissions(
            self.write(path, content).root.join(path),
            fs::Permissions::from_mode(0o755),
        )
        .unwrap();
        self
    }

    pub fn read(&self, path: &str) -> String {
        fs::read_to_string(self.root.join(path)).unwrap()
    }

    pub fn replace(&self, path: &str, old: &str, new: &str) -> &Self {
        let content = self.read(path);
        assert!(content.contains(old), "{old:?} is not in {path}");
        self.write(path, content.replacen(old, new, 1))
    }

    pub fn remove(&self, path: &str) -> &Self {
        fs::remove_file(self.root.join(path)).unwrap();
        self
    }

    pub fn commit(&self) -> &Self {
        self.git(&["add", "-A"]);
        self.git(&["commit", "-q", "--allow-empty", "-m", "Work"]);
        self
    }

    /// Switches to a new branch, `change`.
    pub fn branch(&self) -> &Self {
        self.git(&["checkout", "-q", "-b", "change"]);
        self
    }

    pub fn git(&self, args: &[&str]) -> String {
        let done = self.run("git", args, "");
        assert_eq!(done.code, 0, "git {args:?}: {}", done.stderr);
        done.stdout
    }

    pub fn command(&self, program: &str, args: &[&str]) -> Command {
        let mut command = Command::new(program);
        command
            .args(args)
            .current_dir(&self.root)
            .env_clear()
            .envs(&self.env);
        command
    }

    pub fn run(&self, program: &str, args: &[&str], input: &str) -> Outcome {
        let mut command = self.command(program, args);
        let piped = command
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped());
        let mut child = piped
            .spawn()
            .unwrap_or_else(|error| panic!("{program}: {error}; run scripts/test"));
        // A program may rightly exit without reading its input.
        let _ = child.stdin.take().unwrap().write_all(input.as_bytes());
        let done = child.wait_with_output().unwrap();
        let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
        let outcome = Outcome {
            code: done.status.code().unwrap_or(-1),
            stdout: text(&done.stdout),
            stderr: text(&done.stderr),
        };
        assert!(
            program != BINARY || !outcome.stderr.contains("panicked at"),
            "{}",
            outcome.stderr
        );
        outcome
    }

    /// What a script of `tests/tools` prints.
    #[track_caller]
    pub fn tool(&self, script: &str, args: &[&str], input: &str) -> String {
        let (python, script) = (
            tools().join("venv/bin/python"),
            format!("{SOURCE}/tests/tools/{script}"),
        );
        let done = self.run(
            python.to_str().unwrap(),
            &[&["-B", &script], args].concat(),
            input,
        );
        // Shown only when a test fails.
        println!("{}", done.stderr);
        assert_eq!(done.code, 0);
        done.stdout
    }

    pub fn regreen(&self, args: &[&str]) -> Outcome {
        self.run(BINARY, args, "")
    }

    /// The exit code and the JSON report.
    pub fn report(&self, args: &[&str]) -> (i32, Value) {
        let done = self.regreen(&[args, &["--format", "json"]].concat());
        (done.code, done.json())
    }

    /// All that a user would notice: files with their modes, the index, branches and the stash.
    pub fn state(&self) -> BTreeMap<String, String> {
        let mut state = BTreeMap::from([
            (":index".to_owned(), self.git(&["ls-files", "-s"])),
            (
                ":refs".to_owned(),
                self.git(&["for-each-ref", "refs/heads", "refs/stash"]),
            ),
        ]);
        self.add_files(&self.root, &mut state);
        state
    }

    fn add_files(&self, folder: &Path, state: &mut BTreeMap<String, String>) {
        for path in fs::read_dir(folder)
            .unwrap()
            .map(|entry| entry.unwrap().path())
        {
            let meta = path.symlink_metadata().unwrap();
            if path.ends_with(".git") {
                continue;
            } else if meta.is_dir() {
                self.add_files(&path, state);
                continue;
            }
            let content = match fs::read_link(&path) {
                Ok(target) => target.display().to_string(),
                Err(_) => fs::read(&path).unwrap().escape_ascii().to_string(),
            };
            let name = path.strip_prefix(&self.root).unwrap().display().to_string();
            state.insert(name, format!("{:o} {content}", meta.permissions().mode()));
        }
    }
}
