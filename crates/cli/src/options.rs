//! Options that several commands share.

use std::time::Duration;

use cpnet_core::{Budget, DEFAULT_SEED};

/// Options that do not go together, where only the input can tell. It exits with status 2.
#[derive(Debug)]
pub struct Usage(pub String);

impl std::fmt::Display for Usage {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for Usage {}

#[derive(clap::Args, Clone, Copy)]
pub struct Seed {
    /// The seed of the random numbers
    #[arg(long, default_value_t = DEFAULT_SEED)]
    pub seed: u64,
}

#[derive(clap::Args, Clone, Copy)]
#[command(next_help_heading = "Limits for each query")]
pub struct Limits {
    /// Give up after this long
    #[arg(long, value_name = "SECONDS", default_value = "60", value_parser = seconds)]
    timeout: Duration,
    /// Give up after this many steps, which repeats on any machine
    #[arg(long)]
    steps: Option<u64>,
    /// Give up when a search holds this much memory
    #[arg(long, value_name = "MIB", default_value_t = Budget::UNLIMITED.memory >> 20)]
    memory: usize,
}

impl Limits {
    pub fn budget(self) -> Budget {
        Budget {
            time: Some(self.timeout),
            steps: self.steps,
            memory: self.memory.saturating_mul(1 << 20),
            watch: None,
        }
    }
}

fn seconds(text: &str) -> anyhow::Result<Duration> {
    Ok(Duration::try_from_secs_f64(text.parse()?)?)
}
