use anyhow::Result;

use crate::output::{Output, Status};

#[derive(clap::Subcommand)]
pub enum Command {}

impl Command {
    pub fn run(self, _: &mut Output) -> Result<Status> {
        match self {}
    }
}
