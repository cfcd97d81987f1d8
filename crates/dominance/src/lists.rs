//! The edges of a compiled net.

use cpnet_core::Var;

/// One end of an edge, with the distance that the child's row moves when the parent's value moves
/// by one.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Link {
    pub var: u32,
    pub stride: u32,
}

impl Link {
    pub fn new(var: usize, stride: usize) -> Self {
        Self {
            var: var as u32,
            stride: stride as u32,
        }
    }

    pub fn var(self) -> usize {
        self.var as usize
    }

    pub fn stride(self) -> usize {
        self.stride as usize
    }
}

/// A list of links for each variable, all in one array.
#[derive(Clone, Debug)]
pub(crate) struct Lists {
    starts: Vec<u32>,
    links: Vec<Link>,
}

impl Lists {
    pub fn new(
        vars: impl ExactSizeIterator<Item = Var>,
        fill: impl Fn(Var, &mut Vec<Link>),
    ) -> Self {
        let mut starts = Vec::with_capacity(vars.len() + 1);
        let mut links = Vec::with_capacity(2 * vars.len());
        starts.push(0);
        for var in vars {
            fill(var, &mut links);
            starts.push(links.len() as u32);
        }
        Self { starts, links }
    }

    /// So many lists, by a counting sort of links that each come with the number of their list.
    pub fn sorted<I: Iterator<Item = (usize, Link)>>(count: usize, links: impl Fn() -> I) -> Self {
        let mut starts = vec![0; count + 2];
        links().for_each(|(x, _)| starts[x + 2] += 1);
        (2..starts.len()).for_each(|x| starts[x] += starts[x - 1]);
        let mut sorted = vec![Link::default(); starts[count + 1] as usize];
        links().for_each(|(x, link)| {
            sorted[starts[x + 1] as usize] = link;
            starts[x + 1] += 1;
        });
        starts.pop();
        Self {
            starts,
            links: sorted,
        }
    }

    pub fn of(&self, x: usize) -> &[Link] {
        &self.links[self.starts[x] as usize..self.starts[x + 1] as usize]
    }

    /// The same edges, listed at their other ends, by a counting sort.
    pub fn reversed(&self) -> Self {
        let mut starts = vec![0; self.starts.len()];
        self.links.iter().for_each(|link| starts[link.var()] += 1);
        (1..starts.len()).for_each(|x| starts[x] += starts[x - 1]);
        let mut links = vec![Link::default(); self.links.len()];
        for x in (0..starts.len() - 1).rev() {
            for link in self.of(x) {
                starts[link.var()] -= 1;
                links[starts[link.var()] as usize] = Link::new(x, link.stride());
            }
        }
        Self { starts, links }
    }
}
