//! Remembers what cells have meant. A large profile repeats a few statements and agents millions
//! of times, and its reading time is that of these look-ups.

use rustc_hash::FxHashMap;

/// A map from the texts of some cells. Texts of up to `WORDS` words in all are held in the table
/// itself, so that a look-up touches memory in one place.
pub struct Memo<V, const WORDS: usize> {
    short: FxHashMap<[u64; WORDS], V>,
    long: FxHashMap<Box<[u8]>, V>,
    /// The cells of the last look-up, each followed by a byte that no text has.
    key: Vec<u8>,
}

impl<V: Copy, const WORDS: usize> Memo<V, WORDS> {
    #[inline]
    pub fn get(&mut self, cells: &[&str]) -> Option<V> {
        self.key.clear();
        for cell in cells {
            if !cell.is_empty() {
                self.key.extend_from_slice(cell.as_bytes());
            }
            self.key.push(0xff);
        }
        let length = self.key.len();
        self.key.extend_from_slice([[0; 8]; WORDS].as_flattened());
        self.key.truncate(length.max(8 * WORDS));
        match self.short_key() {
            Some(key) => self.short.get(&key).copied(),
            None => self.long.get(&*self.key).copied(),
        }
    }

    /// Stores the meaning of the cells that were last looked up.
    pub fn remember(&mut self, meaning: V) {
        match self.short_key() {
            Some(key) => self.short.insert(key, meaning),
            None => self.long.insert(self.key[..].into(), meaning),
        };
    }

    #[inline]
    fn short_key(&self) -> Option<[u64; WORDS]> {
        let words = self.key.as_chunks::<8>().0;
        (self.key.len() == 8 * WORDS)
            .then(|| std::array::from_fn(|at| u64::from_le_bytes(words[at])))
    }
}

impl<V, const WORDS: usize> Default for Memo<V, WORDS> {
    fn default() -> Self {
        let (short, long, key) = Default::default();
        Self { short, long, key }
    }
}
