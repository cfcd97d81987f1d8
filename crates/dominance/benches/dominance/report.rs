//! The table and the cactus plot.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::Result;
use cpnet_core::Pair;
use plotters::prelude::*;

use crate::cases::Case;
use crate::solvers::Run;

/// One query, with a run of each solver. The first is ours.
pub struct Row<'a> {
    pub case: &'a Case,
    pub kind: &'a str,
    pub pair: &'a Pair,
    pub runs: Vec<Run>,
}

impl Row<'_> {
    pub fn is_unanimous(&self) -> bool {
        self.runs
            .iter()
            .filter_map(|run| run.answer)
            .all(|answer| Some(answer) == self.answer())
    }

    fn answer(&self) -> Option<bool> {
        self.runs.iter().find_map(|run| run.answer)
    }

    /// The groups that it counts in, each with a key to sort by.
    fn groups(&self) -> Vec<((bool, u8, usize), String)> {
        let variables = self.case.net.variables();
        let (wide, count) = (!variables.is_binary(), variables.len());
        let domains = if wide { "Wider" } else { "Binary" };
        let answer = self
            .answer()
            .map_or("open".to_owned(), |answer| answer.to_string());
        if let Some(size) = self.case.size {
            // The padding sorts the sizes, and Markdown drops it.
            let line = format!("{} {size:4}, {answer}", self.case.family);
            return vec![((false, 0, 0), line), ((true, 0, 0), "**All**".to_owned())];
        }
        vec![
            (
                (wide, 0, count),
                format!("{domains}, {count} variables, {answer}"),
            ),
            (
                (wide, 1, 0),
                format!("{domains}, {} nets", self.case.family.to_lowercase()),
            ),
            (
                (wide, 2, 0),
                format!("{domains}, {} queries", self.kind.to_lowercase()),
            ),
            ((wide, 3, 0), format!("**{domains}, all**")),
        ]
    }
}

/// Prints a Markdown table. A ratio is of total times, and "both" counts only the queries that both
/// solvers answered.
pub fn print(names: &[&str], rows: &[Row]) {
    let mut groups = BTreeMap::<_, Vec<&Row>>::new();
    for row in rows {
        row.groups()
            .into_iter()
            .for_each(|group| groups.entry(group).or_default().push(row));
    }
    let peers: String = names[1..]
        .iter()
        .map(|name| format!(" {name} mean | {name} open | Ratio | Ratio where both answer |"))
        .collect();
    println!("| Queries | Count | Median | Mean | Longest | Open |{peers}");
    println!("|---|{}", "--:|".repeat(1 + 4 * names.len()));
    for ((_, group), rows) in groups {
        let ours = sorted_times(rows.iter().map(|row| row.runs[0]));
        let total = |rows: &[&Row], solver: usize| {
            rows.iter().map(|row| row.runs[solver].seconds).sum::<f64>()
        };
        let mean = |solver| time(total(&rows, solver) / rows.len() as f64);
        let open = |solver: usize| {
            rows.iter()
                .filter(|row| row.runs[solver].answer.is_none())
                .count()
        };
        let (median, longest) = (time(ours[ours.len() / 2]), time(ours[ours.len() - 1]));
        print!(
            "| {group} | {} | {median} | {} | {longest} | {} |",
            rows.len(),
            mean(0),
            open(0)
        );
        for peer in 1..names.len() {
            let ratio = |rows: &[&Row]| match total(rows, peer) / total(rows, 0) {
                ratio if ratio >= 10.0 => format!("{ratio:.0}"),
                ratio if ratio > 0.0 => format!("{ratio:.1}"),
                _ => "–".to_owned(),
            };
            let answered = |row: &&Row| row.runs[0].answer.and(row.runs[peer].answer).is_some();
            let both: Vec<&Row> = rows.iter().copied().filter(answered).collect();
            print!(
                " {} | {} | {} | {} |",
                mean(peer),
                open(peer),
                ratio(&rows),
                ratio(&both)
            );
        }
        println!();
    }
}

/// Draws, for each solver, how many queries it answers within each time.
pub fn plot(path: &Path, names: &[&str], rows: &[Row], limit: f64) -> Result<()> {
    const SHORTEST: f64 = 1e-6;
    let area = SVGBackend::new(path, (720, 440)).into_drawing_area();
    area.fill(&WHITE)?;
    let mut chart = ChartBuilder::on(&area)
        .margin(20)
        .x_label_area_size(45)
        .y_label_area_size(75)
        .build_cartesian_2d(0..rows.len(), (SHORTEST..limit).log_scale())?;
    chart
        .configure_mesh()
        .light_line_style(TRANSPARENT)
        .label_style(("sans-serif", 15))
        .x_desc("Queries answered")
        .y_desc("Time for a query")
        .y_label_formatter(&|&seconds| time(seconds))
        .draw()?;
    for (solver, name) in names.iter().enumerate() {
        let colour = Palette99::pick(3 * solver).stroke_width(2);
        let times = sorted_times(
            rows.iter()
                .map(|row| row.runs[solver])
                .filter(|run| run.answer.is_some()),
        );
        // A time of 0 is one that the solver's clock was too coarse to show.
        let points = (1..).zip(times).filter(|&(_, seconds)| seconds >= SHORTEST);
        let series = chart.draw_series(LineSeries::new(points, colour))?;
        series
            .label(*name)
            .legend(move |(x, y)| PathElement::new([(x, y), (x + 20, y)], colour));
    }
    chart
        .configure_series_labels()
        .position(SeriesLabelPosition::UpperLeft)
        .label_font(("sans-serif", 15))
        .background_style(WHITE)
        .border_style(BLACK)
        .draw()?;
    Ok(area.present()?)
}

fn sorted_times(runs: impl Iterator<Item = Run>) -> Vec<f64> {
    let mut times: Vec<f64> = runs.map(|run| run.seconds).collect();
    times.sort_by(f64::total_cmp);
    times
}

fn time(seconds: f64) -> String {
    let units = [(1.0, "s"), (1e-3, "ms")];
    let (scale, unit) = units
        .into_iter()
        .find(|&(scale, _)| seconds >= 0.999 * scale)
        .unwrap_or((1e-6, "µs"));
    let number = seconds / scale;
    format!("{number:.*} {unit}", usize::from(number < 9.95))
}
