//! The formulas of Cornelio et al. (2015), Section 5, as written.

use cpnet_core::Var;
use pcpnet::Probability;
use petgraph::unionfind::UnionFind;

use super::query::either;
use super::{Bounds, Error, Query};

impl Query<'_> {
    /// Definitions 8 and 10, where they are bounds. Definition 8 is one when the variables that
    /// differ form a forest, as they do in a polytree; elsewhere it can be 1 where the truth is 0.
    pub fn paper_bounds(&self) -> Result<Bounds, Error> {
        self.check_forest()?;
        let bounds = Bounds::new(self.definition_8()?, self.definition_10()?);
        Ok(if self.parts.is_empty() {
            Bounds::at(Probability::ZERO)
        } else {
            bounds
        })
    }

    /// The formula of Definition 8: the chance that each variable that differs has a row for its
    /// flip, among those that its differing parents select. It is not always a lower bound, and
    /// gives 1 for equal outcomes; see [`paper_bounds`](Self::paper_bounds).
    pub fn definition_8(&self) -> Result<Probability, Error> {
        let factor = |var| {
            let parents: Vec<Var> = self
                .parents(var)
                .filter(|&parent| self.differs(parent))
                .collect();
            let rows = self.single_flip_rows(var, &parents);
            let rows = rows.ok_or_else(|| cpnet_core::Error::TooManyRows(self.name(var)))?;
            Ok(Probability::new(rows.into_iter().fold(0.0, either)))
        };
        self.binary_differences()?.map(factor).product()
    }

    /// The formula of Definition 10: the chance that each variable that differs, and has no
    /// ancestor that does, can flip. It gives 1 for equal outcomes.
    pub fn definition_10(&self) -> Result<Probability, Error> {
        let fixed = self
            .binary_differences()?
            .filter(|&var| self.parents(var).next().is_none());
        Ok(fixed
            .map(|var| Probability::new(self.direct(var, |parent| self.worse[parent])))
            .product())
    }

    /// The exact probability in a net without edges (Theorem 3), which equals Definition 8
    /// (Theorem 4). It holds for any domains.
    pub fn separable(&self) -> Result<Probability, Error> {
        let mut vars = self.net.variables().vars();
        if let Some(var) = vars.find(|&var| !self.net.table(var).parents().is_empty()) {
            return Err(Error::NotSeparable(self.name(var)));
        }
        let factors = self
            .better
            .differences(self.worse)
            .map(|var| self.direct(var, |parent| self.worse[parent]));
        Ok(factors
            .map(Probability::new)
            .reduce(std::ops::Mul::mul)
            .unwrap_or(Probability::ZERO))
    }

    /// The variables that differ, parents first, if the query is of the paper's kind.
    fn binary_differences(&self) -> Result<impl Iterator<Item = Var>, Error> {
        self.net.graph().order()?;
        let moving = self.parts.iter().flatten().copied();
        match moving.clone().find(|&var| self.size(var) > 2) {
            Some(var) => Err(Error::NotBinary(self.name(var))),
            None => Ok(moving.filter(|&var| self.differs(var))),
        }
    }

    fn check_forest(&self) -> Result<(), Error> {
        let mut linked = UnionFind::new(self.net.variables().len());
        for var in self.binary_differences()? {
            let parents: Vec<Var> = self
                .parents(var)
                .filter(|&parent| self.differs(parent))
                .collect();
            for (place, &second) in parents.iter().enumerate() {
                if let Some(&first) = parents[..place]
                    .iter()
                    .find(|first| linked.equiv(first.index(), second.index()))
                {
                    let parents = [first, second].map(|parent| self.name(parent));
                    return Err(Error::NotABound {
                        variable: self.name(var),
                        parents,
                    });
                }
            }
            parents
                .iter()
                .for_each(|parent| _ = linked.union(parent.index(), var.index()));
        }
        Ok(())
    }
}
