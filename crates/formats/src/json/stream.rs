//! JSON events, a line at a time.

use super::{Keys, Object, event_cells};
use crate::roles::Places;
use crate::{Problem, ReadOptions};

pub(crate) struct EventRecords(Keys);

impl EventRecords {
    pub fn new(first: &str, options: &ReadOptions) -> Result<Self, Problem> {
        match Keys::of(&record(first)?, options)? {
            keys if keys.are_events => Ok(Self(keys)),
            _ => Err(Problem::NotForStream("a record that holds a whole trace")),
        }
    }

    /// With what was remembered of the training file.
    pub fn options(&self) -> &ReadOptions {
        &self.0.options
    }

    pub fn places(&self) -> &Places {
        &self.0.places
    }

    /// Puts the record's cells end to end.
    pub fn split(
        &mut self,
        line: &str,
        text: &mut Vec<u8>,
        ends: &mut Vec<usize>,
    ) -> Result<(), Problem> {
        let object = record(line)?;
        if let Err(problem) = self.0.update(&object) {
            // Or the next record with the same keys would pass for one that was understood.
            self.0.names.clear();
            return Err(problem);
        }
        text.clear();
        ends.clear();
        for cell in event_cells(&object, &self.0)? {
            text.extend(cell.trim().as_bytes());
            ends.push(text.len());
        }
        Ok(())
    }
}

fn record(line: &str) -> Result<Object, Problem> {
    let object: Object = serde_json::from_str(line)
        .map_err(|error| Problem::syntax("JSON", &error.to_string().replace("line 1 ", "")))?;
    if object.is_empty() {
        return Err(Problem::NoCase);
    }
    Ok(object)
}
