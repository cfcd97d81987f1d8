//! Prints a model in another format: `convert FORMAT FILE`. Without arguments, a small table is
//! read from memory and printed as RON.

use cpnet_formats::{Error, Source, read_from, write_to};

const HOLIDAY: &str = "variable,when,prefer
place,,alps = rome > lisbon
month,place=alps,february
month,otherwise,july > february
";

fn main() -> Result<(), Error> {
    let mut arguments = std::env::args().skip(1);
    let format = arguments.next().as_deref().unwrap_or("ron").parse()?;
    let sample = Source::new("holiday.csv", HOLIDAY.as_bytes());
    let document = read_from([arguments.next().map_or(sample, Source::file)])?;
    write_to(&mut std::io::stdout(), format, &document.model)
}
