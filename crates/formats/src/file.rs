//! Writing within the limit on size, to any writer or atomically to a file.

use std::io::{self, BufWriter, Write};
use std::path::Path;

use crate::error::Cause;
use crate::limits::MAX_FILE_BYTES;
use crate::{Error, ErrorKind};

pub(crate) fn too_large() -> Cause {
    ErrorKind::Limit.because(format!(
        "the file is larger than {} GiB, which is the limit",
        MAX_FILE_BYTES >> 30
    ))
}

/// Writes a file so that a failure or an interruption leaves the old one whole. A link is
/// followed, a pipe or a device is written to, and a read-only file is refused.
pub fn write_atomically(
    path: impl AsRef<Path>,
    contents: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> Result<(), Error> {
    let path = path.as_ref();
    replace(path, |file| buffered(file, contents)).map_err(|e| Error::at(path, unwritten(e)))
}

pub(crate) fn write_stream(
    out: &mut dyn Write,
    contents: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> Result<(), Error> {
    buffered(out, contents).map_err(|error| Error::new(unwritten(error)))
}

#[cfg(not(target_family = "wasm"))]
fn replace(path: &Path, write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> io::Result<()> {
    const MOST_LINKS: usize = 40;
    match path.metadata() {
        Ok(old) if !old.is_file() => {
            return write(&mut std::fs::File::options().write(true).open(path)?);
        }
        Ok(old) if old.permissions().readonly() => {
            return Err(io::Error::new(
                io::ErrorKind::PermissionDenied,
                "it is read-only",
            ));
        }
        Err(error) if error.kind() != io::ErrorKind::NotFound => return Err(error),
        _ => {}
    }
    // Replacing a link would cut it from the file that it stands for, which need not exist yet.
    let follow = |link: &std::path::PathBuf| Some(link.parent()?.join(link.read_link().ok()?));
    let chain = std::iter::successors(Some(path.to_owned()), follow);
    let target = chain.take(MOST_LINKS + 1).last().unwrap_or_default();
    let mut file = atomic_write_file::AtomicWriteFile::open(target)?;
    write(&mut file)?;
    file.commit()
}

#[cfg(target_family = "wasm")]
fn replace(_: &Path, _: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> io::Result<()> {
    Err(io::ErrorKind::Unsupported.into())
}

fn buffered(
    inner: &mut dyn Write,
    contents: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> io::Result<()> {
    let left = MAX_FILE_BYTES;
    let mut out = BufWriter::with_capacity(1 << 16, Limited { inner, left });
    let written = contents(&mut out).and_then(|()| out.flush());
    // Dropping it would send on the start of what was refused.
    _ = out.into_parts();
    written
}

fn unwritten(error: io::Error) -> Cause {
    let cause = Cause::from(error);
    cause.kind.because(format!("cannot write it: {cause}"))
}

/// Refuses to write a file that would be too large to read back.
struct Limited<W> {
    inner: W,
    left: u64,
}

impl<W: Write> Write for Limited<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let written = self.inner.write(bytes)?;
        self.left = self
            .left
            .checked_sub(written as u64)
            .ok_or_else(too_large)?;
        Ok(written)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.inner.flush()
    }
}
