//! Places boxes and routes arrows, with layout-rs.

use layout::core::base::Orientation;
use layout::core::format::{ClipHandle, RenderBackend};
use layout::core::geometry::Point;
use layout::core::style::StyleAttr;
use layout::std_shapes::shapes::{Arrow, Element, ShapeKind};
use layout::topo::layout::VisualGraph;

use super::Picture;

/// The room around a box.
const GAP: Point = Point { x: 26.0, y: 52.0 };

/// Beyond this many arrows, the search for fewer crossings takes seconds and helps little.
const MOST_UNTANGLED: usize = 200;

pub struct Placement {
    /// The centre of each card.
    pub centres: Vec<Point>,
    pub routes: Vec<Route>,
}

/// The curve of an arrow.
pub struct Route {
    pub arrow: usize,
    /// The start, its control point, and then a control point and a point for each further one.
    pub points: Vec<Point>,
    /// Whether the head is at the start.
    pub backwards: bool,
}

pub fn place(picture: &Picture, sizes: &[Point]) -> Placement {
    let mut graph = VisualGraph::new(Orientation::TopToBottom);
    let mut nodes = Vec::new();
    for &size in sizes {
        let mut element = Element::create(
            ShapeKind::new_box(""),
            StyleAttr::simple(),
            Orientation::TopToBottom,
            size,
        );
        element.pos =
            layout::core::geometry::Position::new(Point::zero(), size, Point::zero(), GAP);
        nodes.push(graph.add_node(element));
    }
    for (at, arrow) in picture.arrows.iter().enumerate() {
        let line = Arrow {
            properties: Some(at.to_string()),
            ..Arrow::simple("")
        };
        if picture.rising {
            graph.add_edge(line.reverse(), nodes[arrow.to], nodes[arrow.from]);
        } else {
            graph.add_edge(line, nodes[arrow.from], nodes[arrow.to]);
        }
    }
    let mut routes = Routes(Vec::new());
    if !nodes.is_empty() {
        graph.do_it(
            false,
            picture.arrows.len() > MOST_UNTANGLED,
            false,
            &mut routes,
        );
    }
    Placement {
        centres: nodes.iter().map(|&node| graph.pos(node).center()).collect(),
        routes: routes.0,
    }
}

/// Keeps the arrows that the library draws, and nothing else.
struct Routes(Vec<Route>);

impl RenderBackend for Routes {
    fn draw_arrow(
        &mut self,
        path: &[(Point, Point)],
        _: bool,
        heads: (bool, bool),
        _: &StyleAttr,
        label: Option<String>,
        _: &str,
    ) {
        if let Some(arrow) = label.and_then(|label| label.parse().ok()) {
            let points = path
                .iter()
                .flat_map(|&pair| <[Point; 2]>::from(pair))
                .collect();
            self.0.push(Route {
                arrow,
                points,
                backwards: heads.0,
            });
        }
    }

    fn draw_rect(
        &mut self,
        _: Point,
        _: Point,
        _: &StyleAttr,
        _: Option<String>,
        _: Option<ClipHandle>,
    ) {
    }

    fn draw_line(&mut self, _: Point, _: Point, _: &StyleAttr, _: Option<String>) {}

    fn draw_circle(&mut self, _: Point, _: Point, _: &StyleAttr, _: Option<String>) {}

    fn draw_text(&mut self, _: Point, _: &str, _: &StyleAttr) {}

    fn create_clip(&mut self, _: Point, _: Point, _: usize) -> ClipHandle {
        0
    }
}
