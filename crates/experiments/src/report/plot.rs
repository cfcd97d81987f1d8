//! Panels as an SVG figure.

use std::ops::Range;

use plotters::coord::Shift;
use plotters::element::DashedPathElement;
use plotters::prelude::*;
use plotters::style::text_anchor::{HPos, Pos, VPos};

use super::panel::{Panel, Series};
use crate::mean::rounded;
use crate::{Error, Mean};

type Area<'a> = DrawingArea<SVGBackend<'a>, Shift>;
type Drawn = Result<(), DrawingAreaErrorKind<std::io::Error>>;
type Pixel = (i32, i32);

const FONT: &str = "sans-serif";
const PANEL_HEIGHT: u32 = 360;
const LEGEND_HEIGHT: u32 = 56;

/// Okabe and Ito's colours, which stay apart under colour blindness.
const COLOURS: [RGBColor; 5] = [
    RGBColor(0, 114, 178),
    RGBColor(213, 94, 0),
    RGBColor(0, 158, 115),
    RGBColor(204, 121, 167),
    RGBColor(230, 159, 0),
];

/// A shape for each colour, so that curves stay apart in grey too.
const MARKERS: [&[Pixel]; 5] = [
    &[(-4, -4), (4, -4), (4, 4), (-4, 4)],
    &[(0, -5), (5, 0), (0, 5), (-5, 0)],
    &[(0, -5), (5, 4), (-5, 4)],
    &[(0, 5), (5, -4), (-5, -4)],
    &[(-4, -5), (5, 0), (-4, 5)],
];

/// Draws the panels side by side, over one legend. Those that measure the same share their range.
pub(super) fn figure(panels: &[Panel]) -> Result<String, Error> {
    let mut svg = String::new();
    let width = [760, 960, 1080, 1160][panels.len().min(4) - 1];
    let root = SVGBackend::with_string(&mut svg, (width, PANEL_HEIGHT + LEGEND_HEIGHT))
        .into_drawing_area();
    draw(root, panels).map_err(|cause| Error::Picture(cause.to_string()))?;
    Ok(svg)
}

fn draw(root: Area, panels: &[Panel]) -> Drawn {
    root.fill(&WHITE)?;
    let mut legend: Vec<&Series> = Vec::new();
    for series in panels.iter().flat_map(|panel| &panel.series) {
        if legend.iter().all(|known| known.name != series.name) {
            legend.push(series);
        }
    }
    let areas = root
        .split_vertically(PANEL_HEIGHT)
        .0
        .split_evenly((1, panels.len()));
    for (panel, area) in panels.iter().zip(&areas) {
        let range = y_range(panel, panels.iter().filter(|other| other.y == panel.y));
        draw_panel(&root, area, panel, range, &legend)?;
    }
    let sampled = panels
        .iter()
        .flat_map(Panel::points)
        .any(|(_, mean)| mean.sampled);
    draw_legend(&root, &legend, sampled)?;
    root.present()
}

/// Where a value lies on the vertical axis. A logarithmic one has no place for zero.
fn height(panel: &Panel, value: f64) -> Option<f64> {
    if panel.logarithmic {
        (value > 0.0).then(|| value.log10())
    } else {
        Some(value)
    }
}

fn y_range<'a>(panel: &Panel, alike: impl Iterator<Item = &'a Panel>) -> Range<f64> {
    let ends = |&(_, mean): &(usize, Mean)| {
        let below = if panel.logarithmic { 0.0 } else { mean.error };
        [mean.value - below, mean.value + mean.error]
    };
    let heights = alike
        .flat_map(Panel::points)
        .flat_map(ends)
        .filter_map(|value| height(panel, value));
    let (low, high) = heights.fold((f64::MAX, f64::MIN), |(low, high), y| {
        (low.min(y), high.max(y))
    });
    let (low, high) = match () {
        () if low >= high => (low.min(0.0), high.max(0.0) + 1.0),
        () if panel.logarithmic => (low.floor(), high.ceil()),
        () if low < high / 3.0 => (low.min(0.0), high),
        () => (low, high),
    };
    let margin = (high - low) * 0.04;
    low - margin..high + margin
}

fn draw_panel(
    root: &Area,
    area: &Area,
    panel: &Panel,
    range: Range<f64>,
    legend: &[&Series],
) -> Drawn {
    let xs = panel.points().map(|&(x, _)| x);
    let (first, last) = (
        xs.clone().min().unwrap_or(0) as f64,
        xs.max().unwrap_or(1) as f64,
    );
    let margin = (last - first) * 0.05;
    let mut builder = ChartBuilder::on(area);
    if !panel.title.is_empty() {
        builder.caption(&panel.title, (FONT, 19));
    }
    builder
        .margin(10)
        .x_label_area_size(46)
        .y_label_area_size(72);
    let mut chart = builder.build_cartesian_2d(first - margin..last + margin, range.clone())?;
    // Capping the number of labels keeps them on whole numbers.
    let room = area.dim_in_pixel().0 as usize / 42;
    let decades = (range.end - range.start) as usize + 1;
    let decimals = (1.0 - ((range.end - range.start) / 5.0).log10()) as usize;
    let label = |&y: &f64| match panel.logarithmic {
        true => rounded(10_f64.powf(y), 2).to_string(),
        false => format!("{:.decimals$}", rounded(y, 4)).replace('-', "−"),
    };
    (chart.configure_mesh())
        .x_labels(room.min((last - first) as usize + 1))
        .y_labels(if panel.logarithmic { decades } else { 9 })
        .x_label_formatter(&|x| format!("{x:.0}"))
        .y_label_formatter(&label)
        .x_desc(panel.x)
        .y_desc(panel.y)
        .label_style((FONT, 16))
        .axis_desc_style((FONT, 18))
        .disable_x_mesh()
        .max_light_lines(0)
        .bold_line_style(RGBColor(228, 228, 228))
        .draw()?;
    for series in &panel.series {
        let pen = Pen::of(series, legend);
        let pixel = |x: usize, value| {
            Some(chart.backend_coord(&(x as f64, height(panel, value)?.max(range.start))))
        };
        let shown = Vec::from_iter(
            series
                .points
                .iter()
                .filter_map(|&(x, mean)| Some((x, mean, pixel(x, mean.value)?))),
        );
        pen.line(root, shown.iter().map(|&(.., at)| at).collect())?;
        for (x, mean, at) in shown {
            let ends = [mean.value - mean.error, mean.value + mean.error];
            if let [Some(low), Some(high)] = ends.map(|end| {
                pixel(
                    x,
                    if panel.logarithmic {
                        end.max(f64::MIN_POSITIVE)
                    } else {
                        end
                    },
                )
            }) {
                pen.bar(root, low, high)?;
            }
            pen.marker(root, at, mean.sampled)?;
        }
    }
    Ok(())
}

fn draw_legend(root: &Area, legend: &[&Series], sampled: bool) -> Drawn {
    let (middle, top) = (root.dim_in_pixel().0 as i32 / 2, PANEL_HEIGHT as i32);
    let text = |size: u32, side| TextStyle::from((FONT, size)).pos(Pos::new(side, VPos::Center));
    let width = |series: &Series| 66 + 7 * series.name.chars().count() as i32;
    // A lone curve is named by its axis.
    if legend.len() > 1 {
        let (mut x, y) = (
            middle + 12 - legend.iter().map(|series| width(series)).sum::<i32>() / 2,
            top + 12,
        );
        for series in legend {
            let pen = Pen::of(series, legend);
            pen.line(root, vec![(x, y), (x + 32, y)])?;
            pen.marker(root, (x + 16, y), false)?;
            root.draw_text(&series.name, &text(17, HPos::Left), (x + 39, y))?;
            x += width(series);
        }
    }
    let hollow = if sampled {
        " Hollow marks rest on some sampled probabilities."
    } else {
        ""
    };
    let note = format!("Bars show one standard error, unless the mark hides it.{hollow}");
    root.draw_text(
        &note,
        &text(15, HPos::Center).color(&RGBColor(90, 90, 90)),
        (middle, top + 40),
    )
}

/// How one curve is drawn. A paper's is black and dashed, with round marks.
struct Pen {
    colour: RGBColor,
    marker: Option<&'static [Pixel]>,
}

impl Pen {
    fn of(series: &Series, legend: &[&Series]) -> Self {
        let mut ours = legend.iter().filter(|known| !known.published);
        match ours.position(|known| known.name == series.name) {
            Some(at) => Self {
                colour: COLOURS[at % COLOURS.len()],
                marker: Some(MARKERS[at % MARKERS.len()]),
            },
            None => Self {
                colour: BLACK,
                marker: None,
            },
        }
    }

    fn line(&self, root: &Area, points: Vec<Pixel>) -> Drawn {
        match self.marker {
            Some(_) => root.draw(&PathElement::new(points, self.colour.stroke_width(2))),
            None => root.draw(&DashedPathElement::new(points, 5, 4, self.colour)),
        }
    }

    fn bar(&self, root: &Area, (x, low): Pixel, (_, high): Pixel) -> Drawn {
        if low - high < 6 {
            return Ok(());
        }
        let beam = [
            (x - 4, low),
            (x + 4, low),
            (x, low),
            (x, high),
            (x - 4, high),
            (x + 4, high),
        ];
        root.draw(&PathElement::new(beam, self.colour))
    }

    fn marker(&self, root: &Area, (x, y): Pixel, hollow: bool) -> Drawn {
        let Some(corners) = self.marker else {
            return root.draw(&Circle::new((x, y), 3, self.colour.filled()));
        };
        let mut corners = Vec::from_iter(
            corners
                .iter()
                .map(|(dx, dy)| (x + dx * 4 / 5, y + dy * 4 / 5)),
        );
        root.draw(&Polygon::new(
            corners.clone(),
            if hollow { WHITE } else { self.colour },
        ))?;
        if hollow {
            corners.push(corners[0]);
            root.draw(&PathElement::new(corners, self.colour))?;
        }
        Ok(())
    }
}
