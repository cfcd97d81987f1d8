//! Pictures for Graphviz.

use maud::html;

use super::{Picture, printable};

impl Picture {
    /// The picture in the DOT language.
    pub fn dot(&self) -> String {
        let direction = if self.rising { "BT" } else { "TB" };
        let mut dot = format!("digraph {{\n  rankdir={direction};\n  node [shape=plain];\n");
        if !self.caption.is_empty() {
            dot += &format!("  label=<{}>;\n", html! { (text(&self.caption)) }.0);
        }
        for (at, card) in self.cards.iter().enumerate() {
            let columns = card.rows.iter().map(Vec::len).max().unwrap_or(1).max(1);
            let label = html! {
                table border="1" cellborder="0" cellspacing="0" {
                    tr { td colspan=(columns) bgcolor=(card.colour()) { b { (text(&card.title)) } } }
                    @for row in card.shown() {
                        tr { @for cell in row { td align="left" { (text(cell)) } } }
                    }
                    @for remark in &card.remarks { tr { td colspan=(columns) { i { (text(remark)) } } } }
                }
            };
            dot += &format!("  n{at} [label=<{}>];\n", label.0);
        }
        for arrow in &self.arrows {
            let (from, to, colour, width) = (arrow.from, arrow.to, arrow.colour(), arrow.width());
            let style = if arrow.dashed { ", style=dashed" } else { "" };
            dot +=
                &format!("  n{from} -> n{to} [color=\"{colour}\", penwidth={width:.1}{style}];\n");
        }
        dot + "}\n"
    }
}

/// Graphviz expands `\N` and its like even in HTML labels.
fn text(name: &str) -> String {
    printable(name).replace('\\', "\\\\")
}
