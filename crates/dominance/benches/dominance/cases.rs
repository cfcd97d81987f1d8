//! The nets and queries, and the plain form in which other solvers get them.

use std::path::Path;

use anyhow::{Context, Result, ensure};
use clap::{Args, ValueEnum};
use cpnet_core::{
    CpNet, Cpt, DEFAULT_SEED, Order, Outcome, Pair, Parents, Value, Var, Variables, rng,
};
use cpnet_generate::{Generator, QueryKind, Shape, Spec, query};

use crate::importance::{self, Arcs};
use crate::structured::Structure;

/// Uniform nets have at most this many variables, since their counts grow costly.
const MAX_UNIFORM: usize = 200;

/// A window holds this many variables more than a variable has parents.
const WINDOW_SLACK: usize = 3;

/// A net with some queries, each named by its kind.
pub struct Case {
    pub family: String,
    /// The size by which it is reported, if its family has a line for each.
    pub size: Option<usize>,
    pub net: CpNet,
    pub queries: Vec<(String, Pair)>,
}

#[derive(Clone, Copy, Debug, ValueEnum)]
enum Family {
    /// Every net is equally likely.
    Uniform,
    /// Up to k parents, as in Cornelio et al. (2015).
    Paper,
    /// Exactly k parents.
    Exact,
    /// Exactly k parents among the last k + 3 variables.
    Window,
}

#[derive(Clone, Copy, Debug, ValueEnum)]
enum Kind {
    Random,
    Planted,
    Near,
}

/// The cells: every combination of these lists.
#[derive(Args)]
pub struct Families {
    /// Takes these families with structure, or all of them, in place of random nets.
    #[arg(long, value_delimiter = ',', num_args = 0..)]
    pub structured: Option<Vec<Structure>>,
    /// Their sizes, in place of each family's usual ones.
    #[arg(long, value_delimiter = ',')]
    sizes: Option<Vec<usize>>,
    /// Adds these kinds of importance, or each in turn, to random nets of the family `exact`.
    #[arg(long, value_delimiter = ',', num_args = 0..)]
    importance: Option<Vec<Arcs>>,
    /// The shapes of the graphs.
    #[arg(
        long,
        value_delimiter = ',',
        default_value = "uniform,paper,exact,window"
    )]
    families: Vec<Family>,
    /// The numbers of variables. Uniform nets stop at 200.
    #[arg(long, value_delimiter = ',', default_value = "10,100,1000")]
    variables: Vec<usize>,
    /// The bounds on a variable's parents.
    #[arg(long, value_delimiter = ',', default_value = "2,3")]
    parents: Vec<usize>,
    /// The sizes of the domains.
    #[arg(long, value_delimiter = ',', default_value = "2,3,4")]
    values: Vec<usize>,
    /// The kinds of query.
    #[arg(long, value_delimiter = ',', default_value = "random,planted,near")]
    kinds: Vec<Kind>,
    /// The nets in each cell.
    #[arg(long, default_value_t = 1)]
    nets: usize,
    /// The queries of each kind on each net.
    #[arg(long, default_value_t = 1)]
    queries: usize,
    /// The seed of the nets and queries.
    #[arg(long, default_value_t = DEFAULT_SEED)]
    seed: u64,
}

impl Families {
    /// The cases, or only the smallest if `quick`.
    pub fn draw(&self, quick: bool) -> Result<Vec<Case>> {
        match &self.structured {
            Some(families) if families.is_empty() => {
                Ok(self.with_structure(Structure::value_variants(), quick))
            }
            Some(families) => Ok(self.with_structure(families, quick)),
            None => self.random(if quick { &[10] } else { &self.variables }),
        }
    }

    /// Two queries for each net that is asked for: on the family's threshold, and beyond it.
    fn with_structure(&self, families: &[Structure], quick: bool) -> Vec<Case> {
        let mut cases = Vec::new();
        for family in families {
            let sizes = self.sizes.as_deref().unwrap_or(family.sizes());
            for &size in if quick { &sizes[..1] } else { sizes } {
                for trial in 0..2 * self.nets as u64 {
                    let (net, pair) = family.draw(size, trial % 2 == 1, &mut rng(self.seed, trial));
                    cases.push(Case {
                        family: format!("{family:?}"),
                        size: Some(size),
                        net,
                        queries: vec![(String::new(), pair)],
                    });
                }
            }
        }
        cases
    }

    fn random(&self, sizes: &[usize]) -> Result<Vec<Case>> {
        let families: Vec<_> = match self.importance.as_deref() {
            None => self.families.iter().map(|&family| (family, None)).collect(),
            Some(arcs) => (if arcs.is_empty() {
                Arcs::value_variants()
            } else {
                arcs
            })
            .iter()
            .map(|&arcs| (Family::Exact, Some(arcs)))
            .collect(),
        };
        let mut cases = Vec::new();
        for &values in &self.values {
            for &variables in sizes {
                for &max_parents in &self.parents {
                    for &(family, arcs) in &families {
                        let (shape, variables) = match family {
                            Family::Uniform => (Shape::Uniform, variables.min(MAX_UNIFORM)),
                            Family::Paper => (Shape::Paper, variables),
                            Family::Exact => (Shape::Exact, variables),
                            Family::Window => {
                                (Shape::Window(max_parents + WINDOW_SLACK), variables)
                            }
                        };
                        let generator = Generator::new(Spec {
                            variables,
                            max_parents,
                            values,
                            shape,
                        })?;
                        for _ in 0..self.nets {
                            cases.push(self.case(family, arcs, &generator, cases.len() as u64)?);
                        }
                    }
                }
            }
        }
        Ok(cases)
    }

    fn case(
        &self,
        family: Family,
        arcs: Option<Arcs>,
        generator: &Generator,
        trial: u64,
    ) -> Result<Case> {
        let rng = &mut rng(self.seed, trial);
        let mut net = generator.net(rng)?;
        if let Some(arcs) = arcs {
            net = arcs.add_to(&net, rng);
        }
        let mut queries = Vec::new();
        for kind in &self.kinds {
            let drawn = match kind {
                Kind::Random => QueryKind::Random,
                Kind::Planted => QueryKind::Planted,
                Kind::Near => QueryKind::Near,
            };
            for _ in 0..self.queries {
                let pair = match (kind, arcs) {
                    (Kind::Planted, Some(_)) => importance::planted(&net, rng),
                    (Kind::Near, Some(_)) => importance::near(&net, rng),
                    _ => query(&net, drawn, rng)?,
                };
                queries.push((format!("{kind:?}"), pair));
            }
        }
        Ok(Case {
            family: arcs.map_or(format!("{family:?}"), |arcs| format!("{arcs:?}")),
            size: arcs.map(|_| net.variables().len()),
            net,
            queries,
        })
    }
}

/// A query on a complete net as one line of numbers, all counted from 0: the number of variables;
/// their sizes; for each variable the number of its parents, the parents ascending, and its rows
/// (last parent fastest, best value first); the better outcome; the worse outcome.
pub fn spell(net: &CpNet, pair: &Pair) -> String {
    let variables = net.variables();
    let mut numbers = vec![variables.len()];
    numbers.extend(variables.vars().map(|var| variables.size(var)));
    for (var, table) in variables.vars().zip(net.tables()) {
        numbers.push(table.parents().len());
        numbers.extend(table.parents().iter().map(|parent| parent.index()));
        let values = table
            .rows()
            .iter()
            .flat_map(|row| row.ranking(variables.size(var)));
        numbers.extend(values.map(Value::index));
    }
    numbers.extend(
        pair.better
            .iter()
            .chain(&pair.worse)
            .map(|(_, value)| value.index()),
    );
    Vec::from_iter(numbers.iter().map(usize::to_string)).join(" ") + "\n"
}

/// The queries of a file, each line as [`spell`] writes it.
pub fn read(path: &Path) -> Result<Vec<Case>> {
    let text = std::fs::read_to_string(path).with_context(|| path.display().to_string())?;
    let lines = text.lines().zip(1..);
    lines
        .map(|(line, number)| {
            parse(line).with_context(|| format!("{}, line {number}", path.display()))
        })
        .collect()
}

fn parse(line: &str) -> Result<Case> {
    let mut words = line.split_whitespace();
    let mut take = |count: usize, below: usize| -> Result<Vec<usize>> {
        let numbers = words
            .by_ref()
            .take(count)
            .map(str::parse)
            .collect::<Result<Vec<usize>, _>>()?;
        ensure!(numbers.len() == count, "the line ends early");
        ensure!(
            numbers.iter().all(|&number| number < below),
            "a number is not below {below}"
        );
        Ok(numbers)
    };
    let count = take(1, usize::MAX)?[0];
    let variables = Variables::numbered(take(count, 257)?)?;
    let mut tables = Vec::new();
    for var in variables.vars() {
        let (size, parents) = (variables.size(var), take(1, count)?[0]);
        let parents = Parents::new(
            &variables,
            var,
            take(parents, count)?.into_iter().map(Var::new),
        )?;
        let values: Vec<Value> = take(parents.row_count() * size, size)?
            .into_iter()
            .map(Value::new)
            .collect();
        let rows: Option<Vec<Order>> = values.chunks(size).map(Order::chain).collect();
        tables.push(Cpt::new(parents, rows.context("a row repeats a value")?)?);
    }
    let pair = Pair {
        better: Outcome::from_indices(take(count, 256)?),
        worse: Outcome::from_indices(take(count, 256)?),
    };
    Ok(Case {
        family: "File".to_owned(),
        size: None,
        net: CpNet::new(variables, tables)?,
        queries: vec![("File".to_owned(), pair)],
    })
}
