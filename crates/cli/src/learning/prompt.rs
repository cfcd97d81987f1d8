//! Putting a question to a person or a program.

use std::io::{self, IsTerminal, Write};

use console::{Alignment, Key, Term, measure_text_width, pad_str, style};
use cpnet_api::{Assignment, Interview, Question};

use crate::console::{Console, harmless};

const KEYS: &str = "?: cannot say   u: undo   q: stop for now";
const BAR: usize = 20;

/// What the user did.
#[derive(PartialEq)]
pub enum Action {
    Answer(String),
    Undo,
    Stop,
    /// The input ended.
    Gone,
}

fn read_line() -> io::Result<Action> {
    let Some(line) = io::stdin().lines().next().transpose()? else {
        return Ok(Action::Gone);
    };
    Ok(match line.trim().to_lowercase().as_str() {
        "u" | "undo" => Action::Undo,
        "q" | "quit" | "stop" => Action::Stop,
        _ => Action::Answer(line),
    })
}

pub fn ask_program(console: &mut Console, question: &Question) -> io::Result<Action> {
    console.object(question)?;
    console.flush()?;
    read_line()
}

/// Takes single keys from a terminal, and a line from anything else.
pub fn ask_person(interview: &Interview, question: &Question) -> io::Result<Action> {
    let (mut term, options) = (Term::stderr(), question.options());
    let (body, keys, prompt) = match question {
        Question::Pair { first, second } => {
            let size = term
                .size_checked()
                .map(|(rows, columns)| (rows.into(), columns.into()));
            let sides = side_by_side(first, second, size.unwrap_or((usize::MAX, usize::MAX)));
            (sides, "1 or 2: the better one", "Which do you prefer?")
        }
        _ if options.len() == 2 => (
            listed(&options),
            "1 or 2: the better one",
            "Which do you prefer?",
        ),
        _ => (listed(&options), "Best first, then Enter", "Your order:"),
    };
    write!(
        term,
        "\n{}\n\n{body}\n{keys}   {KEYS}\n{prompt} ",
        heading(interview)
    )?;
    let action = match term.is_term() && io::stdin().is_terminal() {
        true => read_keys(&term, &options, matches!(question, Question::Pair { .. })),
        false => read_line(),
    };
    writeln!(term)?;
    action
}

/// One key chooses between two options. A longer ranking waits for Enter, so that it can be
/// corrected or left unfinished.
fn read_keys(mut term: &Term, options: &[&Assignment], is_pair: bool) -> io::Result<Action> {
    let mut typed = String::new();
    loop {
        let key = match term.read_key()? {
            Key::Char('\u{4}') => 'q',
            Key::Char(key) => key.to_ascii_lowercase(),
            Key::ArrowLeft if is_pair => '1',
            Key::ArrowRight if is_pair => '2',
            Key::Backspace if typed.is_empty() => 'u',
            Key::Backspace => {
                typed.truncate(typed.len() - 2);
                term.clear_chars(2)?;
                continue;
            }
            Key::Enter if !typed.is_empty() => return Ok(Action::Answer(typed)),
            _ => continue,
        };
        let is_option = key
            .to_digit(10)
            .is_some_and(|at| (1..=options.len()).contains(&(at as usize)));
        let action = match key {
            'u' => Some(Action::Undo),
            'q' => Some(Action::Stop),
            '?' => Some(Action::Answer(key.into())),
            _ if !is_option || typed.contains(key) => continue,
            _ => (options.len() == 2).then(|| Action::Answer(key.into())),
        };
        write!(term, "{key} ")?;
        typed.extend([key, ' ']);
        if let Some(action) = action {
            return Ok(action);
        }
    }
}

fn heading(interview: &Interview) -> String {
    let progress = interview.progress();
    let filled = (progress * BAR as f64) as usize;
    let (done, left) = ("#".repeat(filled), "-".repeat(BAR - filled));
    let number = style(format!("Question {}", interview.answered() + 1))
        .for_stderr()
        .bold();
    format!("{number}   [{done}{left}] about {}% done", 5 * filled)
}

/// What the options share, and then the values of the one variable in which they differ.
fn listed(options: &[&Assignment]) -> String {
    let differing = options[0].changes_from(options[1]);
    let name = differing.iter().next().unwrap_or_default().0;
    let shared = Vec::from_iter(options[0].iter().filter(|held| held.0 != name));
    let width = shared.iter().map(|held| measure_text_width(held.0)).max();
    let mut text = String::new();
    if let Some(width) = width {
        let line = |(name, value): &(&str, &str)| {
            format!(
                "  {}   {value}\n",
                pad_str(name, width, Alignment::Left, None)
            )
        };
        text = format!(
            "Suppose\n{}\n",
            harmless(&String::from_iter(shared.iter().map(line)))
        );
    }
    text += &format!(
        "Which {}?\n",
        style(harmless(name)).for_stderr().bold().cyan()
    );
    for (number, option) in (1..).zip(options) {
        let line = format!("[{number}] {}", option.get(name).unwrap_or_default());
        text += &format!("  {}\n", style(harmless(&line)).for_stderr().bold().cyan());
    }
    text
}

/// The two outcomes in columns, with their differences marked. When they would not fit on the
/// screen, what they share is run together above.
fn side_by_side(
    first: &Assignment,
    second: &Assignment,
    (height, width): (usize, usize),
) -> String {
    let mut sides = Vec::from_iter(
        first
            .iter()
            .zip(second.iter())
            .map(|((name, a), (_, b))| [name, a, b]),
    );
    let widths = |sides: &[[&str; 3]]| {
        [0, 1, 2].map(|at| {
            sides
                .iter()
                .map(|side| measure_text_width(side[at]))
                .fold(3, usize::max)
        })
    };
    let crowded = sides.len() + 7 > height || widths(&sides).iter().sum::<usize>() + 8 > width;
    let shared = sides.extract_if(.., |side| crowded && side[1] == side[2]);
    let (shared, mut text) = (
        Vec::from_iter(shared.map(|[name, value, _]| format!("{name}={value}"))),
        String::new(),
    );
    if !shared.is_empty() {
        text = format!("In both: {}\n\n", harmless(&shared.join(", ")));
    }
    let widths = widths(&sides);
    let line = |[name, a, b]: [&str; 3]| {
        let [name, a] = [(name, widths[0]), (a, widths[1])]
            .map(|(cell, width)| pad_str(cell, width, Alignment::Left, None));
        harmless(&format!("{name}   {a}   {b}")).into_owned()
    };
    text += &format!("  {}\n", line(["", "[1]", "[2]"]));
    for side in sides {
        text += &match (side[1] == side[2], line(side)) {
            (true, row) => format!("  {row}\n"),
            (false, row) => format!("{}\n", style(format!("> {row}")).for_stderr().bold().cyan()),
        };
    }
    text
}
