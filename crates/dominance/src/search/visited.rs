//! The outcomes that a search has met, packed into words.

use std::hash::BuildHasher;

use cpnet_core::{Exhausted, Meter, Value};
use hashbrown::HashTable;
use hashbrown::hash_table::Entry;
use rustc_hash::FxBuildHasher;

/// Where each variable's value lies in a packed outcome.
#[derive(Debug)]
pub(super) struct Packing {
    /// Each variable's first bit, and the mask of its value.
    fields: Vec<(usize, u64)>,
    /// The variable that each bit belongs to.
    owners: Vec<u32>,
}

impl Packing {
    pub fn new(sizes: impl Iterator<Item = usize>) -> Self {
        let (mut fields, mut owners) = (Vec::new(), Vec::new());
        for (x, size) in (0..).zip(sizes) {
            let bits = size.max(2).next_power_of_two().ilog2() as usize;
            if owners.len() % 64 + bits > 64 {
                owners.resize(owners.len().next_multiple_of(64), x);
            }
            fields.push((owners.len(), (1 << bits) - 1));
            owners.resize(owners.len() + bits, x);
        }
        Self { fields, owners }
    }

    pub fn bits(&self) -> usize {
        self.owners.len()
    }

    /// The words of an outcome.
    pub fn width(&self) -> usize {
        self.owners.len().div_ceil(64)
    }

    pub fn pack(&self, values: impl Iterator<Item = Value>) -> Vec<u64> {
        let mut words = vec![0; self.width()];
        values
            .enumerate()
            .for_each(|(x, value)| self.set(&mut words, x, value));
        words
    }

    #[inline]
    pub fn get(&self, words: &[u64], x: usize) -> Value {
        let (bit, mask) = self.fields[x];
        Value::new((words[bit / 64] >> (bit % 64) & mask) as usize)
    }

    #[inline]
    pub fn set(&self, words: &mut [u64], x: usize, value: Value) {
        let (bit, mask) = self.fields[x];
        let word = &mut words[bit / 64];
        *word = *word & !(mask << (bit % 64)) | (value.index() as u64) << (bit % 64);
    }

    /// Turns `words` into `target`, and reports each variable that changes, from and to.
    #[inline]
    pub fn follow(
        &self,
        words: &mut [u64],
        target: &[u64],
        mut changed: impl FnMut(usize, Value, Value),
    ) {
        for (at, &word) in target.iter().enumerate() {
            while words[at] != word {
                let x = self.owners[64 * at + (words[at] ^ word).trailing_zeros() as usize];
                let (from, to) = (self.get(words, x as usize), self.get(target, x as usize));
                self.set(words, x as usize, to);
                changed(x as usize, from, to);
            }
        }
    }
}

/// Distinct packed outcomes, numbered as they came, each with a note.
#[derive(Debug)]
pub(super) struct Visited<T> {
    width: usize,
    words: Vec<u64>,
    pub notes: Vec<T>,
    /// Each outcome's hash and number, so that growing reads no outcome.
    table: HashTable<(u32, u32)>,
}

impl<T> Visited<T> {
    pub fn new(packing: &Packing) -> Self {
        Self {
            width: packing.width(),
            words: Vec::new(),
            notes: Vec::new(),
            table: HashTable::new(),
        }
    }

    pub fn len(&self) -> usize {
        self.notes.len()
    }

    pub fn get(&self, number: usize) -> &[u64] {
        &self.words[number * self.width..][..self.width]
    }

    /// The numbers from one outcome back to one that is noted as coming before itself.
    pub fn back(&self, last: usize, before: impl Fn(&T) -> u32) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(last), move |&number| {
            Some(before(&self.notes[number]) as usize).filter(|&before| before != number)
        })
    }

    /// Adds an outcome, or else gives the number that it already has.
    pub fn insert(&mut self, outcome: &[u64], note: T) -> Option<usize> {
        let hash = outcome
            .iter()
            .fold(0, |hash, word| FxBuildHasher.hash_one((hash, word)) as u32);
        let spread = |&(hash, _): &(u32, u32)| u64::from(hash) << 32 | u64::from(hash);
        let new = (hash, self.notes.len() as u32);
        let is_same = |&(other, number): &(u32, u32)| {
            let words = self.words[number as usize * self.width..].iter();
            other == hash && words.zip(outcome).all(|(a, b)| a == b)
        };
        match self.table.entry(spread(&new), is_same, spread) {
            Entry::Occupied(known) => Some(known.get().1 as usize),
            Entry::Vacant(place) => {
                place.insert(new);
                self.push(outcome, note);
                None
            }
        }
    }

    /// Adds an outcome for a caller that has its own way to know that it is new.
    #[inline]
    pub fn push(&mut self, outcome: &[u64], note: T) {
        outcome.iter().for_each(|&word| self.words.push(word));
        self.notes.push(note);
    }

    /// Fails when the outcomes take more memory than `meter` allows, or outgrow their numbers.
    pub fn fit(&self, meter: &Meter) -> Result<(), Exhausted> {
        // The table is between a third and seven eighths full, and is copied as it grows.
        const TABLE_BYTES: usize = 28;
        if self.len() > (u32::MAX / 2) as usize {
            return Err(Exhausted::Memory);
        }
        meter.hold(self.len() * (8 * self.width + size_of::<T>()) + self.table.len() * TABLE_BYTES)
    }
}
