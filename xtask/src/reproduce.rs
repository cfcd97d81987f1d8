use std::ffi::OsString;
use std::path::Path;
use std::process::{Command, ExitCode};

use anyhow::{Context, Result};

/// Reproduce the papers' tables and figures; see its own --help
#[derive(clap::Args)]
#[command(disable_help_flag = true)]
pub struct Args {
    #[arg(allow_hyphen_values = true, trailing_var_arg = true)]
    options: Vec<OsString>,
}

impl Args {
    /// Hands everything to the experiments' own program, so that xtask itself builds quickly.
    pub fn run(self) -> Result<ExitCode> {
        let root = Path::new(env!("CARGO_MANIFEST_DIR")).parent();
        let status = Command::new(env!("CARGO"))
            .args(["run", "--release", "--package", "cpnet-experiments", "--"])
            .arg("--root")
            .arg(root.context("xtask is not in a workspace")?)
            .args(self.options)
            .status()
            .context("cannot run cargo")?;
        let code = status.code().and_then(|code| u8::try_from(code).ok());
        Ok(code.map_or(ExitCode::FAILURE, ExitCode::from))
    }
}
