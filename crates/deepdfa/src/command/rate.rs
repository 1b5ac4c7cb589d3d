//! The flag that chooses a rate of false alarms after learning.

use std::path::Path;

use anyhow::Result;

use crate::command::input::load_model;
use crate::command::output::tell;
use crate::{Model, notes};

#[derive(clap::Args)]
pub struct RateFlag {
    /// pdfa: the share of normal traces that may raise an alarm [default: the model's]
    #[arg(long, value_name = "RATE", value_parser = crate::command::learn::rate)]
    false_alarms: Option<f64>,
}

impl RateFlag {
    pub fn load(&self, path: &Path) -> Result<Model> {
        let model = load_model(path)?;
        let Some(rate) = self.false_alarms else {
            return Ok(model);
        };
        let model = model
            .with_false_alarms(rate)
            .map_err(|error| crate::command::output::failure::<Self>(&error))?;
        notes::on_rate(&model).inspect(|note| tell("note", note));
        Ok(model)
    }
}
