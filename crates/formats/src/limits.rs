//! The sizes past which a file is refused, beside those of [`cpnet_core::limits`].

/// The most bytes in a file, and in the unpacked contents of a workbook.
pub const MAX_FILE_BYTES: u64 = 1 << 30;

/// The most rows that a model's statements may imply beyond those that they write out. A row of a
/// PCP-net counts eight times, and a row over more than eight values twice its
/// [`row_cost`](cpnet_core::limits::row_cost).
pub const MAX_IMPLIED_ROWS: usize = cpnet_core::limits::MAX_MODEL_ROWS;

/// The most that a profile's agents and variables may multiply to.
pub const MAX_PROFILE_TABLES: usize = 1 << 28;

/// The most cells in a worksheet, empty ones to the left of filled ones included.
pub const MAX_WORKSHEET_CELLS: usize = 1 << 25;

/// The most values that the domains and tables in one file of constraints may list, each as often as
/// it is used.
pub const MAX_CONSTRAINT_CELLS: usize = 1 << 23;

/// The most columns in a worksheet, which is what spreadsheets allow.
pub const MAX_WORKSHEET_COLUMNS: usize = 1 << 14;

/// The most problems that are listed before reading stops, and the most notes.
pub const MAX_PROBLEMS: usize = 100;

/// The newest version of the RON and JSON schema, which is the one that is written.
pub const FORMAT_VERSION: u64 = 2;

/// The most variables in an SVG picture. DOT has no limit.
pub const MAX_DRAWN_VARIABLES: usize = 150;

/// The most edges in an SVG picture.
pub const MAX_DRAWN_EDGES: usize = 450;

/// The most outcomes in a picture of their graph.
pub const MAX_DRAWN_OUTCOMES: u64 = 64;
