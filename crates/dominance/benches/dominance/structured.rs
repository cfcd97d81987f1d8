//! Nets with structure, from the literature on complexity and planning. The tests use them too.

use clap::ValueEnum;
use cpnet_core::{CpNet, Cpt, Order, Outcome, Pair, Parents, Value, Var, Variables};
use rand::seq::IteratorRandom;
use rand::seq::index::sample;
use rand::{Rng, RngExt};

/// A family. Each has queries that are true and false, by its parameter or by chance.
#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub enum Structure {
    /// A binary chain, whose query takes quadratically many flips (Boutilier et al., 2004).
    Chain,
    /// Four chains that meet in a parity, with one more below it.
    Polytree,
    /// The same with a random table, some of whose rows are missing, where three chains meet.
    Junction,
    /// One path through all outcomes.
    Gray,
    /// Blocks of ones that travel round a ring.
    Ring,
    /// Pairs of variables that each cycle once for a step of the next pair.
    Counter,
    /// A three-valued chain, whose query takes exponentially many flips.
    WideChain,
    /// The proof that dominance is NP-hard (Boutilier et al., 2004), at 4.26 clauses a Boolean.
    Sat,
    /// Roots that flip once, and children that each need one root to flip between two others.
    Betweenness,
    /// A lorry that may turn a few times on a road, and parcels to carry along it.
    Delivery,
    /// Four robots on a one-way torus, which cannot share a cell. The query is as in `utility`.
    Robots,
    /// Rows from a utility with terms for neighbours on a chain, and for a quarter as many other pairs.
    /// The query is a walk of up to 30 flips, or that with one more value changed.
    Utility,
}

impl Structure {
    /// The usual sizes: variables, or else Booleans, roots, parcels, or cells along a side.
    pub fn sizes(self) -> &'static [usize] {
        match self {
            Self::Chain => &[20, 600, 2000],
            Self::Polytree | Self::Junction => &[25, 125, 1000],
            Self::Gray => &[10, 13, 16],
            Self::Ring => &[18, 22, 26],
            Self::Counter => &[14, 22, 30],
            Self::WideChain => &[10, 20, 26],
            Self::Sat => &[5, 20, 50],
            Self::Betweenness => &[8, 20, 40],
            Self::Delivery => &[5, 20, 100],
            Self::Robots => &[3, 4, 5],
            Self::Utility => &[10, 30, 100],
        }
    }

    /// A net with a query. Where the family has a threshold, the query lies just `beyond` it or on it.
    pub fn draw(self, size: usize, beyond: bool, rng: &mut impl Rng) -> (CpNet, Pair) {
        let mut net = Sketch::default();
        match self {
            Self::Chain => {
                let last = net.source(size / 2);
                net.sink(last, size - size / 2 + 2 + 2 * usize::from(beyond));
            }
            Self::Polytree => {
                let arms = Vec::from_iter((0..4).map(|_| net.source(size / 8)));
                let hub = net.binary(arms, |arms| Some(arms.iter().sum::<usize>() % 2));
                net.sink(hub, 4 * (size / 8) + 2 * usize::from(beyond));
            }
            Self::Junction => {
                let arms = Vec::from_iter((0..3).map(|_| net.source(size / 6)));
                let hub = net.binary(arms, |_| {
                    rng.random_bool(0.8).then(|| rng.random_range(0..2))
                });
                net.sink(hub, size / if beyond { 2 } else { 6 });
            }
            Self::Gray => net.gray(size, beyond),
            Self::Ring => net.ring(size, beyond, rng),
            Self::Counter => net.counter(size / 2, beyond),
            Self::WideChain => net.wide_chain(size / 2 + 1 - usize::from(beyond), size),
            Self::Sat => net.sat(size, rng),
            Self::Betweenness => net.betweenness(size, beyond, rng),
            Self::Delivery => net.delivery(size, if beyond { 3 } else { 6 }, rng),
            Self::Robots => net.robots(size, rng),
            Self::Utility => net.utility(size, rng),
        }
        let (net, mut pair) = net.finish();
        if matches!(self, Self::Robots | Self::Utility) {
            pair.better = pair.worse.clone();
            for _ in 0..30 {
                let flip = net.improving_flips(&pair.better).choose(rng);
                flip.inspect(|flip| pair.better[flip.var] = flip.to);
            }
            let var = Var::new(rng.random_range(0..net.variables().len()));
            let shifted = pair.better[var].index() + usize::from(beyond);
            pair.better[var] = Value::new(shifted % net.variables().size(var));
        }
        (net, pair)
    }
}

/// Variables in the making: their parents, ascending, with their rows, and the query.
#[derive(Default)]
struct Sketch {
    sizes: Vec<usize>,
    tables: Vec<(Vec<usize>, Vec<Order>)>,
    worse: Vec<usize>,
    better: Vec<usize>,
}

fn chain(values: &[usize]) -> Order {
    let values = Vec::from_iter(values.iter().map(|&value| Value::new(value)));
    Order::chain(&values).expect("no value repeats")
}

fn both(first: Order, second: Order) -> Order {
    first.union(&second).expect("the two agree")
}

impl Sketch {
    /// Adds a variable that goes from its first value to its last. `row` gets the values of the
    /// parents as they are listed. A parent that is still to come has this variable's size.
    fn add(
        &mut self,
        size: usize,
        parents: Vec<usize>,
        mut row: impl FnMut(&[usize]) -> Order,
    ) -> usize {
        let mut places = Vec::from_iter(0..parents.len());
        places.sort_by_key(|&place| parents[place]);
        let size_of = |place: usize| *self.sizes.get(parents[place]).unwrap_or(&size);
        let mut values = vec![0; parents.len()];
        let rows = (0..places.iter().map(|&place| size_of(place)).product()).map(|mut rest| {
            for &place in places.iter().rev() {
                (values[place], rest) = (rest % size_of(place), rest / size_of(place));
            }
            row(&values)
        });
        let rows = rows.collect();
        let parents = places.iter().map(|&place| parents[place]).collect();
        self.tables.push((parents, rows));
        self.sizes.push(size);
        self.worse.push(0);
        self.better.push(size - 1);
        self.sizes.len() - 1
    }

    fn binary(
        &mut self,
        parents: Vec<usize>,
        mut preferred: impl FnMut(&[usize]) -> Option<usize>,
    ) -> usize {
        self.add(2, parents, |values| {
            preferred(values).map_or(Order::EMPTY, |value| Order::binary(Value::new(value)))
        })
    }

    fn root(&mut self) -> usize {
        self.binary(Vec::new(), |_| Some(1))
    }

    fn copy(&mut self, parent: usize) -> usize {
        self.binary(vec![parent], |values| Some(values[0]))
    }

    /// A chain whose last variable can flip as often as the chain is long.
    fn source(&mut self, length: usize) -> usize {
        (1..length).fold(self.root(), |parent, depth| {
            let x = self.copy(parent);
            self.worse[x] = depth % 2;
            x
        })
    }

    /// A chain that needs `parent` to flip about as often as the chain is long.
    fn sink(&mut self, parent: usize, length: usize) {
        (1..length).fold(parent, |parent, depth| {
            let x = self.copy(parent);
            self.better[x] = (depth + 1) % 2;
            x
        });
    }

    fn gray(&mut self, length: usize, backwards: bool) {
        for x in 0..length {
            let others = Vec::from_iter((0..length).filter(|&y| y != x));
            self.binary(others.clone(), |values| {
                let code: usize = others.iter().zip(values).map(|(y, bit)| bit << y).sum();
                let rank = |code: usize| (0..length).fold(0, |rank, shift| rank ^ code >> shift);
                let (low, high) = (rank(code), rank(code | 1 << x));
                (low.abs_diff(high) == 1).then_some(usize::from(low < high))
            });
            self.better[x] = usize::from(x + 1 == length);
        }
        if backwards {
            (self.worse[length - 1], self.worse[length - 2]) = (1, 1);
            (self.better[length - 1], self.better[length - 2]) = (0, 1);
        }
    }

    /// No flip changes the number of blocks.
    fn ring(&mut self, length: usize, one_more: bool, rng: &mut impl Rng) {
        for x in 0..length {
            let neighbours = vec![(x + length - 1) % length, (x + 1) % length];
            self.binary(neighbours, |two| (two[0] != two[1]).then_some(two[0]));
        }
        let mut blocks = |count: usize| {
            let ends = sample(rng, length, 2 * count).into_vec();
            Vec::from_iter((0..length).map(|x| ends.iter().filter(|&&end| end <= x).count() % 2))
        };
        self.worse = blocks(length / 6);
        self.better = blocks(length / 6 + usize::from(one_more));
    }

    fn counter(&mut self, pairs: usize, jammed: bool) {
        for x in (0..2 * pairs).step_by(2) {
            let clock = || x.checked_sub(2);
            let ticks = |values: &[usize], at| values.get(1).is_none_or(|&clock| clock == at);
            self.binary([x + 1].into_iter().chain(clock()).collect(), |values| {
                ticks(values, 1).then_some(1 - values[0])
            });
            self.binary([x].into_iter().chain(clock()).collect(), |values| {
                ticks(values, 0).then_some(values[0])
            });
        }
        self.better[..2 * pairs - 2].fill(0);
        if jammed {
            // The last pair can then not come round again, as this variable would need it to.
            let last = 2 * pairs - 1;
            self.binary(vec![last - 1, last], |two| (two == [0, 1]).then_some(1));
            self.tables[last].1[0] = Order::EMPTY;
        }
    }

    /// The first variables each flip twice as often as their parent, and the others half as often.
    fn wide_chain(&mut self, doubling: usize, length: usize) {
        self.add(3, Vec::new(), |_| chain(&[2, 1, 0]));
        for x in 1..length {
            self.add(3, vec![x - 1], |parent| match (x < doubling, parent[0]) {
                (true, 1) => chain(&[0, 1, 2]),
                (true, _) => chain(&[2, 1, 0]),
                (false, 0) => both(chain(&[0, 1]), chain(&[2, 1])),
                (false, 1) => Order::EMPTY,
                (false, _) => both(chain(&[1, 0]), chain(&[1, 2])),
            });
        }
        self.better[doubling..length - 1].fill(0);
    }

    /// A Boolean is true if the first of its two roots flips first.
    fn sat(&mut self, booleans: usize, rng: &mut impl Rng) {
        (0..2 * booleans).for_each(|_| _ = self.root());
        for _ in 0..booleans * 426 / 100 {
            let literals = sample(rng, booleans, 3).into_iter();
            let roots = literals.flat_map(|x| {
                let first = 2 * x + rng.random_range(0..2);
                [first, first ^ 1]
            });
            self.binary(roots.collect(), |roots| {
                Some(roots.chunks(2).any(|two| two == [1, 0]).into())
            });
        }
    }

    /// The middle one of three roots is neither first nor last if one of the others is seen alone
    /// and then with it. Without `random`, some order is sure to work.
    fn betweenness(&mut self, roots: usize, random: bool, rng: &mut impl Rng) {
        let order = sample(rng, roots, roots).into_vec();
        (0..roots).for_each(|_| _ = self.root());
        for _ in 0..roots * 3 / 2 {
            let mut three = sample(rng, roots, 3).into_vec();
            if !random {
                three.sort_by_key(|&root| order[root]);
            }
            self.add(3, three, |three| match three {
                [1, 0, 0] | [0, 0, 1] => chain(&[1, 0]),
                [1, 1, 0] | [0, 1, 1] => chain(&[2, 1]),
                _ => Order::EMPTY,
            });
        }
    }

    /// A parcel is picked up, stamped twice and put down, each at a place of its own.
    fn delivery(&mut self, parcels: usize, turns: usize, rng: &mut impl Rng) {
        const PLACES: usize = 8;
        let heading = self.source(turns);
        let lorry = self.add(PLACES, vec![heading], |heading| {
            let mut places = Vec::from_iter(0..PLACES);
            places.sort_by_key(|&place| {
                if heading[0] == 0 {
                    place
                } else {
                    PLACES - place
                }
            });
            chain(&places)
        });
        for _ in 0..parcels {
            let stops = sample(rng, PLACES, 4).into_vec();
            self.add(5, vec![lorry], |place| {
                let stop = stops.iter().position(|&stop| stop == place[0]);
                stop.map_or(Order::EMPTY, |stop| chain(&[stop + 1, stop]))
            });
        }
    }

    /// A robot moves to the next cell of its row or column, as the others' places allow.
    fn robots(&mut self, side: usize, rng: &mut impl Rng) {
        const ROBOTS: usize = 4;
        let cells = side * side;
        for x in 0..ROBOTS {
            let others = (1..ROBOTS).map(|next| (x + next) % ROBOTS).collect();
            self.add(cells, others, |others| {
                let turn = others.iter().sum::<usize>() % 4;
                let next = |cell: usize| match turn / 2 {
                    0 => cell / side * side + (cell + 1) % side,
                    _ => (cell + side) % cells,
                };
                let line = |cell: usize| if turn < 2 { cell % side } else { cell / side };
                let moving = (0..cells).filter(|&cell| line(cell) % 2 == turn % 2);
                let moves = moving.filter(|&cell| !others.contains(&next(cell)));
                moves.fold(Order::EMPTY, |all, cell| {
                    both(all, chain(&[next(cell), cell]))
                })
            });
        }
        self.worse = sample(rng, cells, ROBOTS).into_vec();
    }

    fn utility(&mut self, length: usize, rng: &mut impl Rng) {
        let mut pairs = Vec::from_iter((1..length).map(|x| vec![x - 1, x]));
        pairs.extend((0..length / 4).map(|_| sample(rng, length, 2).into_vec()));
        pairs.iter_mut().for_each(|pair| pair.sort_unstable());
        pairs.sort_unstable();
        pairs.dedup();
        let joint = Vec::from_iter(pairs.iter().map(|_| rng.random::<[[f64; 3]; 3]>()));
        for x in 0..length {
            let links = Vec::from_iter(
                pairs
                    .iter()
                    .zip(&joint)
                    .filter(|(pair, _)| pair.contains(&x)),
            );
            let own: [f64; 3] = rng.random();
            let others = links.iter().map(|(pair, _)| pair[0] + pair[1] - x);
            self.add(3, others.collect(), |others| {
                let worth = |value: usize| {
                    let terms = links.iter().zip(others).map(|((pair, terms), &other)| {
                        match pair[0] == x {
                            true => terms[value][other],
                            false => terms[other][value],
                        }
                    });
                    own[value] + terms.sum::<f64>()
                };
                let mut values = [0, 1, 2];
                values.sort_by(|&a, &b| worth(b).total_cmp(&worth(a)));
                chain(&values)
            });
            self.worse[x] = rng.random_range(0..3);
        }
    }

    fn finish(self) -> (CpNet, Pair) {
        let variables = Variables::numbered(self.sizes).expect("the sizes are small");
        let tables = (variables.vars().zip(self.tables)).map(|(var, (parents, rows))| {
            let parents = Parents::new(&variables, var, parents.into_iter().map(Var::new));
            Cpt::new(parents.expect("the parents are few"), rows).expect("the rows fit")
        });
        let net = CpNet::new(variables.clone(), tables.collect()).expect("the tables fit");
        let pair = Pair {
            better: Outcome::from_indices(self.better),
            worse: Outcome::from_indices(self.worse),
        };
        (net, pair)
    }
}
