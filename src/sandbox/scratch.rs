//! A job's scratch folder in the user's cache, and the clearing up of those that dead jobs left.

use std::fs::{self, DirBuilder, File, Permissions};
use std::io;
use std::os::unix::fs::{DirBuilderExt, MetadataExt, PermissionsExt};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};

use crate::error::{Error, IoContext, Result};

/// With less free space than this, a run that failed probably failed for want of it.
const LEAST_FREE_BYTES: u64 = 1 << 20;

/// A folder that is removed when this is dropped.
pub(super) struct Folder(PathBuf);

impl Folder {
    pub fn create(path: PathBuf) -> Result<Self> {
        create_dir(&path)?;
        Ok(Self(path))
    }

    pub fn path(&self) -> &Path {
        &self.0
    }
}

impl Drop for Folder {
    fn drop(&mut self) {
        // What stays is cleared up by the next job.
        let _ = remove(&self.0);
    }
}

pub(super) struct Scratch {
    folder: Folder,
    /// Held for as long as the job lives, which is how other jobs know that it does.
    _lock: File,
    issued: AtomicUsize,
}

impl Scratch {
    pub fn create(cache_dir: &Path, repo: &Path) -> Result<Self> {
        let all = all_scratch(cache_dir, repo)?;
        // One job at a time, so that none takes a folder that is not yet locked for an abandoned one.
        let turn = open(&all)?;
        turn.lock().when(|| format!("lock {}", all.display()))?;
        let others = fs::read_dir(&all)
            .into_iter()
            .flatten()
            .flatten()
            .map(|entry| entry.path());
        let abandoned: Vec<_> = others
            .filter_map(|path| {
                Some((
                    File::open(&path)
                        .ok()
                        .filter(|lock| lock.try_lock().is_ok())?,
                    path,
                ))
            })
            .collect();
        // A short name leaves room for the path of a Unix socket below it.
        let folder = Folder::create(all.join(&uuid::Uuid::new_v4().simple().to_string()[..10]));
        let locked = folder.and_then(|folder| {
            let lock = open(folder.path())?;
            lock.lock()
                .when(|| format!("lock {}", folder.path().display()))?;
            Ok((folder, lock))
        });
        let _ = turn.unlock();
        abandoned
            .into_iter()
            .for_each(|(_lock, path)| drop(Folder(path)));
        let (folder, lock) = locked?;
        require_space(folder.path())?;
        Ok(Self {
            folder,
            _lock: lock,
            issued: AtomicUsize::new(0),
        })
    }

    pub fn path(&self) -> &Path {
        self.folder.path()
    }

    /// The folder that holds every job's scratch folder.
    pub fn parent(&self) -> &Path {
        self.path().parent().expect("it was made inside one")
    }

    pub fn new_folder(&self) -> Result<Folder> {
        Folder::create(
            self.path()
                .join(self.issued.fetch_add(1, Ordering::Relaxed).to_string()),
        )
    }
}

/// Scratch space inside the repository would be part of its own view, so it then moves out.
fn all_scratch(cache_dir: &Path, repo: &Path) -> Result<PathBuf> {
    let user = rustix::process::geteuid().as_raw();
    let existing = cache_dir
        .ancestors()
        .find_map(|folder| folder.canonicalize().ok());
    let all = if existing.is_some_and(|folder| folder.starts_with(repo)) {
        PathBuf::from(format!("/var/tmp/regreen-scratch-{user}"))
    } else {
        cache_dir.join("scratch")
    };
    create_dir(&all)?;
    let action = || format!("use {} as scratch space", all.display());
    if all.symlink_metadata().when(action)?.uid() != user {
        let foreign = io::Error::new(
            io::ErrorKind::PermissionDenied,
            "it belongs to another user",
        );
        return Err(Error::io(action(), &foreign));
    }
    all.canonicalize().when(action)
}

fn open(folder: &Path) -> Result<File> {
    File::open(folder).when(|| format!("open {}", folder.display()))
}

pub(super) fn create_dir(path: &Path) -> Result<()> {
    DirBuilder::new()
        .recursive(true)
        .mode(0o700)
        .create(path)
        .when(|| format!("create {}", path.display()))
}

/// Fails when the disk that holds `folder` is full.
pub(super) fn require_space(folder: &Path) -> Result<()> {
    match rustix::fs::statvfs(folder) {
        Ok(disk)
            if disk.f_blocks > 0
                && disk.f_bavail.saturating_mul(disk.f_frsize) < LEAST_FREE_BYTES =>
        {
            Err(Error::io(
                format!("run tests in {}", folder.display()),
                &rustix::io::Errno::NOSPC.into(),
            ))
        }
        _ => Ok(()),
    }
}

/// Removes whatever is at `path`, following no link, even if a test took its permissions away.
pub(crate) fn remove(path: &Path) -> io::Result<()> {
    match path.symlink_metadata() {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(()),
        Err(error) => Err(error),
        Ok(meta) if !meta.is_dir() => fs::remove_file(path),
        Ok(_) => fs::remove_dir_all(path).or_else(|_| {
            fs::set_permissions(path, Permissions::from_mode(0o700))?;
            fs::read_dir(path)?.try_for_each(|entry| remove(&entry?.path()))?;
            fs::remove_dir(path)
        }),
    }
}

/// Gives `copy` the files of `folder` that it lacks. Nothing is written through a link that a test has left.
pub(super) fn copy_missing(folder: &Path, copy: &Path) -> io::Result<()> {
    if !copy.symlink_metadata().is_ok_and(|meta| meta.is_dir()) {
        remove(copy)?;
        fs::create_dir(copy)?;
    }
    for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
        let target = copy.join(entry.file_name());
        if entry.file_type()?.is_dir() {
            copy_missing(&entry.path(), &target)?;
        } else if target.symlink_metadata().is_err() {
            // Another job may have trimmed it away meanwhile, and it is only a cache.
            let _ = reflink_copy::reflink_or_copy(entry.path(), target);
        }
    }
    Ok(())
}
