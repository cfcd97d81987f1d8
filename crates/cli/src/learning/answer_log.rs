//! The file that keeps an interview's answers.

use std::fs::{File, TryLockError};
use std::io::{Read, Write};
use std::path::{Path, PathBuf};

use anyhow::{Result, bail, ensure};
use cpnet_api::{Error, ErrorKind, Interview};

pub struct AnswerLog {
    pub path: PathBuf,
    file: File,
    /// What it held when it was opened.
    pub earlier: Vec<u8>,
}

impl AnswerLog {
    /// Opens or starts a log, and keeps other interviews out of it.
    pub fn open(path: &Path) -> Result<Self> {
        let mut file = File::options()
            .read(true)
            .append(true)
            .create(true)
            .open(path)?;
        if let Err(TryLockError::WouldBlock) = file.try_lock() {
            bail!("another interview is using it");
        }
        ensure!(file.metadata()?.is_file(), "it is not a regular file");
        let mut earlier = Vec::new();
        file.read_to_end(&mut earlier)?;
        Ok(Self {
            path: path.to_owned(),
            file,
            earlier,
        })
    }

    /// Makes it end with a whole line. This waits until the file is known to be a log.
    pub fn mend(&mut self) -> Result<()> {
        let whole = Interview::whole_log(&self.earlier);
        self.file.set_len(whole.len() as u64)?;
        if whole.last().is_some_and(|&last| last != b'\n') {
            self.file.write_all(b"\n")?;
        }
        Ok(())
    }

    /// Adds a line. With `sync`, it waits until that would outlast a power cut.
    pub fn append(&mut self, line: &str, sync: bool) -> Result<(), Error> {
        let written = self.file.write_all(format!("{line}\n").as_bytes());
        let written = written.and_then(|()| if sync { self.file.sync_data() } else { Ok(()) });
        written.map_err(|cause| Error::new(ErrorKind::Io, cause).within(self.path.display()))
    }
}
