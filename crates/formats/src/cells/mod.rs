//! What a cell says.

pub(crate) mod labels;
mod lists;
pub(crate) mod names;
pub(crate) mod sets;
pub(crate) mod splitting;
pub(crate) mod time;
