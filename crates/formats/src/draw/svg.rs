//! Pictures as SVG.

use layout::core::geometry::Point;
use maud::{Markup, html};
use unicode_width::{UnicodeWidthChar, UnicodeWidthStr};

use super::placement::{Route, place};
use super::{Card, DrawError, INK, MARK, Picture, printable};
use crate::limits::{MAX_DRAWN_EDGES, MAX_DRAWN_VARIABLES};

/// The font is monospaced, so that text can be measured without it.
const FONT: &str = "'DejaVu Sans Mono', Menlo, Consolas, monospace";
const LETTER: f64 = 7.3;
const LINE: f64 = 17.0;
const TITLE: f64 = 24.0;
const PAD: f64 = 8.0;
const MARGIN: f64 = 14.0;
/// Longer text is cut, and shows in full under the pointer.
const MOST_LETTERS: usize = 48;

impl Picture {
    /// The picture as SVG, which needs no Graphviz and holds no script.
    pub fn svg(&self) -> Result<String, DrawError> {
        if self.cards.len() > MAX_DRAWN_VARIABLES || self.arrows.len() > MAX_DRAWN_EDGES {
            return Err(DrawError::TooLarge);
        }
        let sizes: Vec<Point> = self.cards.iter().map(size).collect();
        let placement = place(self, &sizes);
        let corners: Vec<Point> = placement
            .centres
            .iter()
            .zip(&sizes)
            .map(|(centre, size)| centre.sub(size.scale(0.5)))
            .collect();
        let ends = corners
            .iter()
            .zip(&sizes)
            .flat_map(|(&corner, &size)| [corner, corner.add(size)]);
        let points: Vec<Point> = ends
            .chain(
                placement
                    .routes
                    .iter()
                    .flat_map(|route| route.points.clone()),
            )
            .collect();
        let (left, right) = span(points.iter().map(|point| point.x));
        let (top, bottom) = span(points.iter().map(|point| point.y));
        let width = (right - left)
            .max(self.caption.width() as f64 * LETTER + 2.0 * MARGIN)
            .ceil();
        let height = (bottom - top + if self.caption.is_empty() { 0.0 } else { LINE }).ceil();
        let left = ((left + right - width) / 2.0).round();

        let markup = html! {
            svg xmlns="http://www.w3.org/2000/svg" viewBox={(left) " " (top) " " (width) " " (height)}
                width=(width) height=(height) font-family=(FONT) font-size="12" fill="#1c2530" {
                defs {
                    @for (id, colour) in [("cpnet-head", INK), ("cpnet-mark", MARK)] {
                        marker id=(id) viewBox="0 0 10 8" refX="9" refY="4" markerWidth="11" markerHeight="9"
                            markerUnits="userSpaceOnUse" orient="auto" { path d="M0 0L10 4L0 8z" fill=(colour) {} }
                    }
                }
                rect x=(left) y=(top) width=(width) height=(height) fill="white" {}
                @for route in &placement.routes { (self.arrow(route)) "\n" }
                @for ((card, &corner), &size) in self.cards.iter().zip(&corners).zip(&sizes) {
                    (draw_card(card, corner, size)) "\n"
                }
                text x=(left + MARGIN) y=(bottom + LINE / 2.0) fill=(INK) { (printable(&self.caption)) }
            }
        };
        Ok(markup.0 + "\n")
    }

    fn arrow(&self, route: &Route) -> Markup {
        // Between the ends, each point has one control point, which is mirrored after it.
        let mut points = route.points[..4].to_vec();
        for next in route.points[4..].chunks(2) {
            let (control, point) = (points[points.len() - 2], points[points.len() - 1]);
            points.push(point.add(point.sub(control)));
            points.extend(next);
        }
        if route.backwards {
            points.reverse();
        }
        let words: Vec<String> = points
            .iter()
            .map(|point| format!("{:.0} {:.0}", point.x, point.y))
            .collect();
        let arrow = &self.arrows[route.arrow];
        let head = if arrow.marked {
            "url(#cpnet-mark)"
        } else {
            "url(#cpnet-head)"
        };
        html! {
            path d={"M" (words[0]) "C" (words[1..].join(" "))} fill="none" stroke=(arrow.colour())
                stroke-width=(format!("{:.1}", arrow.width())) marker-end=(head)
                stroke-dasharray=[arrow.dashed.then_some("6 4")] {}
        }
    }
}

/// The least and the greatest, with a margin.
fn span(numbers: impl Iterator<Item = f64> + Clone) -> (f64, f64) {
    let [least, greatest] =
        [f64::min, f64::max].map(|pick| numbers.clone().reduce(pick).unwrap_or(0.0));
    ((least - MARGIN).floor(), (greatest + MARGIN).ceil())
}

/// Where each column starts, in letters, and last where the table ends.
fn column_starts(card: &Card) -> Vec<usize> {
    let mut starts = vec![0];
    for column in 0..card.rows.iter().map(Vec::len).max().unwrap_or(0) {
        let cells = card.rows.iter().filter_map(|row| row.get(column));
        let widest = cells.map(|cell| shorten(cell).width()).max().unwrap_or(0);
        starts.push(starts[column] + if widest == 0 { 0 } else { widest + 2 });
    }
    starts
}

fn size(card: &Card) -> Point {
    let table = column_starts(card)
        .last()
        .map_or(0, |end| end.saturating_sub(2));
    let letters = table.max(shorten(&card.title).width()).max(
        card.remarks
            .iter()
            .map(|remark| shorten(remark).width())
            .max()
            .unwrap_or(0),
    );
    let lines = card.shown().len() + card.remarks.len();
    let body = if lines == 0 {
        0.0
    } else {
        lines as f64 * LINE + PAD
    };
    Point::new((letters as f64 * LETTER + 2.0 * PAD).ceil(), TITLE + body)
}

fn draw_card(card: &Card, corner: Point, size: Point) -> Markup {
    let starts = column_starts(card);
    let baseline = |line: usize| TITLE + LINE * (line + 1) as f64 - 1.0;
    html! {
        g transform=(format!("translate({:.0} {:.0})", corner.x, corner.y)) {
            rect width=(size.x) height=(size.y) fill="white" {}
            rect width=(size.x) height=(TITLE) fill=(card.colour()) {}
            rect width=(size.x) height=(size.y) fill="none" stroke=(if card.marked { MARK } else { INK }) {}
            text x=(size.x / 2.0) y="16" text-anchor="middle" font-weight="bold" { (label(&card.title)) }
            @for (line, row) in card.shown().iter().enumerate() {
                @let heading = line == 0 && card.has_heading();
                @for (cell, start) in row.iter().zip(&starts).filter(|(cell, _)| !cell.is_empty()) {
                    text x=((PAD + *start as f64 * LETTER).round()) y=(baseline(line))
                        fill=[heading.then_some(INK)] font-weight=[heading.then_some("bold")] { (label(cell)) }
                }
            }
            @for (line, remark) in card.remarks.iter().enumerate() {
                text x=(PAD) y=(baseline(card.shown().len() + line)) fill=(INK) font-style="italic" { (label(remark)) }
            }
        }
    }
}

fn label(text: &str) -> Markup {
    let short = shorten(text);
    html! { @if short != text { title { (printable(text)) } } (short) }
}

fn shorten(text: &str) -> String {
    let text = printable(text);
    if text.width() <= MOST_LETTERS {
        return text;
    }
    let mut width = 0;
    let fits = |c: &char| {
        width += c.width().unwrap_or(0);
        width < MOST_LETTERS
    };
    text.chars().take_while(fits).chain(['…']).collect()
}
