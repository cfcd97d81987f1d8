//! Curves of means, from which a table, a CSV file and a figure are all made.

use crate::Mean;
use crate::mean::rounded;

/// One pair of axes.
#[derive(Clone, Debug)]
pub(crate) struct Panel {
    pub title: String,
    pub x: &'static str,
    pub y: &'static str,
    pub logarithmic: bool,
    pub series: Vec<Series>,
}

/// One curve.
#[derive(Clone, Debug)]
pub(crate) struct Series {
    pub name: String,
    pub points: Vec<(usize, Mean)>,
    /// Whether these are a paper's values, which come without errors.
    pub published: bool,
}

impl Panel {
    pub fn new(
        title: impl ToString,
        x: &'static str,
        y: &'static str,
        series: impl IntoIterator<Item = Series>,
    ) -> Self {
        Self {
            title: title.to_string(),
            x,
            y,
            logarithmic: false,
            series: series.into_iter().collect(),
        }
    }

    pub fn logarithmic(self) -> Self {
        Self {
            logarithmic: true,
            ..self
        }
    }

    pub fn points(&self) -> impl Iterator<Item = &(usize, Mean)> + Clone {
        self.series.iter().flat_map(|series| &series.points)
    }
}

impl Series {
    pub fn new(name: impl ToString, points: impl IntoIterator<Item = (usize, Mean)>) -> Self {
        Self {
            name: name.to_string(),
            points: points.into_iter().collect(),
            published: false,
        }
    }

    /// The paper's values at the same points.
    pub fn beside(&self, values: impl IntoIterator<Item = f64>) -> Self {
        let points = self
            .points
            .iter()
            .zip(values)
            .map(|(&(x, _), value)| (x, Mean::constant(value)));
        Self {
            published: true,
            ..Self::new("paper", points)
        }
    }

    pub fn means(&self) -> impl Iterator<Item = Mean> + Clone + '_ {
        self.points.iter().map(|&(_, mean)| mean)
    }

    pub fn last(&self) -> Mean {
        self.points[self.points.len() - 1].1
    }
}

/// The rows of a table with a column for each curve, headings first. The curves share their points.
pub(super) fn table(panels: &[Panel], digits: usize) -> Vec<Vec<String>> {
    let mut rows = vec![vec![panels[0].x.to_owned()]];
    rows.extend(
        panels[0].series[0]
            .points
            .iter()
            .map(|(x, _)| vec![x.to_string()]),
    );
    for panel in panels {
        for series in &panel.series {
            rows[0].push(match panel.title.as_str() {
                "" => series.name.clone(),
                title => format!("{title}: {}", series.name),
            });
            for (row, mean) in rows[1..].iter_mut().zip(series.means()) {
                row.push(if series.published {
                    mean.value.to_string()
                } else {
                    format!("{mean:.digits$}")
                });
            }
        }
    }
    rows
}

/// The rows of a CSV file with a line for each point, headings first.
pub(super) fn records(panels: &[Panel]) -> Vec<Vec<String>> {
    let headings = [
        "panel",
        "series",
        "x_name",
        "x",
        "y_name",
        "y",
        "standard_error",
        "trials",
        "basis",
    ];
    let mut rows = vec![headings.map(str::to_owned).to_vec()];
    for panel in panels {
        for series in &panel.series {
            for (x, mean) in &series.points {
                let mut row = vec![
                    panel.title.clone(),
                    series.name.clone(),
                    panel.x.into(),
                    x.to_string(),
                    panel.y.into(),
                    rounded(mean.value, 4).to_string(),
                ];
                row.extend(if series.published {
                    ["", "", "published"].map(str::to_owned)
                } else {
                    let basis = if mean.sampled { "sampled" } else { "exact" };
                    [
                        rounded(mean.error, 2).to_string(),
                        mean.trials.to_string(),
                        basis.into(),
                    ]
                });
                rows.push(row);
            }
        }
    }
    rows
}
