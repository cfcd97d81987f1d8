//! Tables of numbers over a few variables.

/// One number for each assignment of `scope`, the last variable changing fastest.
///
/// Domain sizes are not stored: every method takes those of the whole problem.
#[derive(Clone, Debug)]
pub(crate) struct Factor {
    pub scope: Vec<usize>,
    pub values: Vec<f64>,
}

impl Factor {
    pub fn filled(scope: Vec<usize>, sizes: &[usize], value: f64) -> Self {
        let values = vec![value; entries(&scope, sizes)];
        Factor { scope, values }
    }

    /// The sum of `parts`, whose variables must all be in `scope`.
    pub fn sum<'a>(
        scope: Vec<usize>,
        sizes: &[usize],
        parts: impl IntoIterator<Item = &'a Factor>,
    ) -> Self {
        let mut sum = Factor::filled(scope, sizes, 0.0);
        for part in parts {
            sum.add(part, sizes);
        }
        sum
    }

    /// The variables of any of `factors`, in order.
    pub fn union(factors: &[Factor]) -> Vec<usize> {
        let mut scope: Vec<_> = factors.iter().flat_map(|f| &f.scope).copied().collect();
        scope.sort_unstable();
        scope.dedup();
        scope
    }

    pub fn map(&self, f: impl Fn(f64) -> f64) -> Self {
        Factor {
            scope: self.scope.clone(),
            values: self.values.iter().copied().map(f).collect(),
        }
    }

    pub fn at(&self, assignment: &[usize], sizes: &[usize]) -> f64 {
        self.values[index(&self.scope, assignment, sizes)]
    }

    /// How far apart two entries lie that differ by one in `var`; 0 outside the scope.
    pub fn stride(&self, var: usize, sizes: &[usize]) -> usize {
        let place = self.scope.iter().position(|&v| v == var);
        place.map_or(0, |place| entries(&self.scope[place + 1..], sizes))
    }

    /// Adds `part`, whose variables must all be in this scope.
    pub fn add(&mut self, part: &Factor, sizes: &[usize]) {
        let (blocks, within) = part.offsets(&self.scope, sizes);
        for (block, start) in self.values.chunks_exact_mut(within.len()).zip(blocks) {
            let source = &part.values[start..];
            for (value, &offset) in block.iter_mut().zip(&within) {
                *value += source[offset];
            }
        }
    }

    /// The least value for each assignment of `scope`, a subset of this one.
    pub fn minima(&self, scope: Vec<usize>, sizes: &[usize]) -> Factor {
        let mut minima = Factor::filled(scope, sizes, f64::INFINITY);
        let (blocks, within) = minima.offsets(&self.scope, sizes);
        for (block, start) in self.values.chunks_exact(within.len()).zip(blocks) {
            let target = &mut minima.values[start..];
            for (&value, &offset) in block.iter().zip(&within) {
                target[offset] = lesser(target[offset], value);
            }
        }
        minima
    }

    /// Subtracts the minimum over the first variable, and returns that minimum.
    pub fn split_off_minimum(&mut self, sizes: &[usize]) -> Factor {
        let mut least = Factor::filled(self.scope[1..].to_vec(), sizes, f64::INFINITY);
        let len = least.values.len();
        for block in self.values.chunks_exact(len) {
            for (least, &value) in least.values.iter_mut().zip(block) {
                *least = lesser(*least, value);
            }
        }
        for block in self.values.chunks_exact_mut(len) {
            for (value, &least) in block.iter_mut().zip(&least.values) {
                // Infinity less infinity stays infinite.
                *value -= lesser(least, f64::MAX);
            }
        }
        least
    }

    /// Fixes `var` at `value` and drops it from the scope.
    pub fn restrict(&mut self, var: usize, value: usize, sizes: &[usize]) {
        let stride = self.stride(var, sizes);
        if stride > 0 {
            let blocks = self.values.chunks_exact(stride);
            self.values = blocks
                .skip(value)
                .step_by(sizes[var])
                .flatten()
                .copied()
                .collect();
            self.scope.retain(|&v| v != var);
        }
    }

    /// Where the assignments of a `wider` scope fall in this table, as offsets of
    /// its leading and of its trailing variables, so that both lists stay short.
    fn offsets(&self, wider: &[usize], sizes: &[usize]) -> (Vec<usize>, Vec<usize>) {
        let list = |vars: &[usize]| {
            let mut offsets = Vec::with_capacity(entries(vars, sizes));
            offsets.push(0);
            for &var in vars.iter().rev() {
                let (len, stride) = (offsets.len(), self.stride(var, sizes));
                for i in 0..len * (sizes[var] - 1) {
                    offsets.push(offsets[i] + stride);
                }
            }
            offsets
        };
        let (leading, trailing) = wider.split_at(wider.len() / 2);
        (list(leading), list(trailing))
    }
}

/// The number of assignments of `scope`, saturating.
pub(crate) fn entries(scope: &[usize], sizes: &[usize]) -> usize {
    scope.iter().fold(1, |n, &var| n.saturating_mul(sizes[var]))
}

/// The number of `assignment` among those of `scope`.
pub(crate) fn index(scope: &[usize], assignment: &[usize], sizes: &[usize]) -> usize {
    scope
        .iter()
        .fold(0, |i, &var| i * sizes[var] + assignment[var])
}

/// `f64::min` without its care for NaN, which keeps loops from vectorising well.
fn lesser(a: f64, b: f64) -> f64 {
    if a < b { a } else { b }
}
