//! The folder that listeners work from in the sandbox: their hooks, their orders, and the sessions they write.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, Read};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use super::Orders;
use crate::error::{IoContext, Result};
use crate::sandbox::Workspace;
use crate::testing::StepCommand;
use crate::testing::shell::quote;
use crate::tools::LISTENERS;

const MAX_SESSION_BYTES: u64 = 1 << 30;

/// Ordered as the sessions began, as far as process ids tell.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct SessionId {
    numbers: Vec<u64>,
    pub extension: String,
}

pub(crate) struct Hooks {
    folder: PathBuf,
    activation: String,
    sessions: BTreeMap<SessionId, SessionFile>,
}

struct SessionFile {
    reader: BufReader<io::Take<File>>,
    /// A line whose end has not been written yet.
    partial: Vec<u8>,
    bytes_read: u64,
}

impl Hooks {
    /// At a fixed path, as Jest's cache is keyed by it; and afresh, as tests can write there.
    pub fn install(
        command: &StepCommand,
        workspace: &Workspace,
        orders: &Orders<'_>,
    ) -> Result<Self> {
        let folder = workspace.exchange().join("hooks");
        let activation = format!(
            "export REGREEN_HOOKS={}\nPATH=$REGREEN_HOOKS/bin:$PATH\n",
            quote(&folder)
        );
        let mut hooks = Self {
            folder,
            activation,
            sessions: BTreeMap::new(),
        };
        hooks
            .write(command, orders)
            .when(|| format!("write the listeners in {}", hooks.folder.display()))?;
        Ok(hooks)
    }

    fn write(&mut self, command: &StepCommand, orders: &Orders<'_>) -> io::Result<()> {
        crate::sandbox::remove(&self.folder)?;
        for part in ["", "bin", "sessions"] {
            fs::create_dir(self.folder.join(part))?;
        }
        fs::write(self.folder.join("orders.json"), serde_json::to_vec(orders)?)?;
        fs::write(
            self.folder.join("files"),
            orders
                .files
                .iter()
                .flatten()
                .map(|file| format!("{file}\n"))
                .collect::<String>(),
        )?;
        let languages = &command.host.languages;
        for listener in LISTENERS
            .iter()
            .filter(|listener| languages.iter().any(|it| (listener.hears)(*it)))
        {
            for (name, text) in listener.files {
                let file = self.folder.join(listener.name).join(name);
                fs::create_dir_all(file.parent().expect("it lies in the listener's folder"))?;
                fs::write(file, text)?;
            }
            let (programs, body) = listener.shims;
            for program in programs {
                let shim = self.folder.join("bin").join(program);
                fs::write(
                    &shim,
                    [include_str!("shim.sh"), listener.activation, body].join("\n"),
                )?;
                fs::set_permissions(shim, fs::Permissions::from_mode(0o755))?;
            }
            self.activation += listener.activation;
        }
        Ok(())
    }

    /// Shell text that runs `line` with the listeners in place.
    pub fn before(&self, line: &str) -> String {
        format!("{}{line}", self.activation)
    }

    /// Calls `hear` with what each session has written since the last call, and whether that is a whole line.
    pub fn read_news(&mut self, mut hear: impl FnMut(&SessionId, &str, bool)) {
        for entry in fs::read_dir(self.folder.join("sessions"))
            .into_iter()
            .flatten()
            .flatten()
        {
            let Some(id) = session_id(&entry.file_name().to_string_lossy()) else {
                continue;
            };
            if !self.sessions.contains_key(&id) {
                self.sessions.extend(open(&entry.path()).map(|reader| {
                    (
                        id,
                        SessionFile {
                            reader,
                            partial: Vec::new(),
                            bytes_read: 0,
                        },
                    )
                }));
            }
        }
        for (id, file) in &mut self.sessions {
            // A session that writes without end must not keep the others, and the limits, waiting.
            let enough = file.bytes_read
                + file
                    .reader
                    .get_ref()
                    .get_ref()
                    .metadata()
                    .map_or(0, |meta| meta.len());
            while file.bytes_read <= enough
                && let Ok(length @ 1..) = file.reader.read_until(b'\n', &mut file.partial)
            {
                file.bytes_read += length as u64;
                let line = file.partial.strip_suffix(b"\n");
                hear(
                    id,
                    &String::from_utf8_lossy(line.unwrap_or(&file.partial)),
                    line.is_some(),
                );
                if line.is_some() {
                    file.partial.clear();
                }
            }
        }
    }

    pub(super) fn bytes_read(&self, counts: impl Fn(&str) -> bool) -> u64 {
        self.sessions
            .iter()
            .filter(|(id, _)| counts(&id.extension))
            .map(|(_, file)| file.bytes_read)
            .sum()
    }
}

fn session_id(name: &str) -> Option<SessionId> {
    let (numbers, extension) = name.split_once('.')?;
    let numbers = numbers
        .split('-')
        .map(|number| number.parse().ok())
        .collect::<Option<_>>()?;
    Some(SessionId {
        numbers,
        extension: extension.into(),
    })
}

/// Only a regular file is read: the tests could have put a pipe or a link in its place.
fn open(session: &Path) -> Option<BufReader<io::Take<File>>> {
    session
        .symlink_metadata()
        .ok()
        .filter(fs::Metadata::is_file)?;
    Some(BufReader::new(
        File::open(session).ok()?.take(MAX_SESSION_BYTES),
    ))
}

/// The lines of a session that has ended.
pub(crate) fn read_lines(session: &Path) -> impl Iterator<Item = String> {
    open(session)
        .into_iter()
        .flat_map(|reader| reader.lines().map_while(Result::ok))
}
