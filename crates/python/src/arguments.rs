//! Keyword arguments and arrays, as they cross from Python.

use deepdfa::Kind;
use pyo3::prelude::*;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value};

use crate::errors::invalid;

/// Keyword arguments, taken one at a time so that an error can name its own.
pub struct Arguments(pub Map<String, Value>);

impl Arguments {
    pub fn parse(json: &str) -> PyResult<Self> {
        serde_json::from_str(json).map(Self).map_err(invalid)
    }

    pub fn take<T: DeserializeOwned>(&mut self, name: &str) -> PyResult<Option<T>> {
        let value = self.0.remove(name).unwrap_or_default();
        serde_json::from_value(value).map_err(|cause| {
            let in_words = |text: String, (own, words)| {
                text.replace(&format!("expected {own}"), &format!("expected {words}"))
            };
            let whole = "a whole number, 0 or more";
            let types = [("usize", whole), ("u64", whole), ("f64", "a number")];
            invalid(format_args!(
                "`{name}`: {}",
                types.into_iter().fold(cause.to_string(), in_words)
            ))
        })
    }

    /// A flag that is off unless it is given.
    pub fn flag(&mut self, name: &str) -> PyResult<bool> {
        Ok(self.take(name)?.unwrap_or_default())
    }
}

/// The items of an array of `uint32`.
pub fn numbers(bytes: &[u8]) -> impl Iterator<Item = usize> + Clone {
    bytes
        .as_chunks()
        .0
        .iter()
        .map(|&item| u32::from_ne_bytes(item) as usize)
}

/// The items of an array of `float32`.
pub fn floats(bytes: &[u8]) -> Vec<f32> {
    bytes
        .as_chunks()
        .0
        .iter()
        .map(|&item| f32::from_ne_bytes(item))
        .collect()
}

/// Cuts an array into pieces of these lengths, where a unit of length is `width` bytes.
pub fn pieces<'a>(
    mut bytes: &'a [u8],
    lengths: &'a [u8],
    width: usize,
) -> impl Iterator<Item = &'a [u8]> {
    numbers(lengths).map(move |length| {
        bytes
            .split_off(..length * width)
            .expect("the lengths are the array's")
    })
}

/// An array of `uint32`.
pub fn number_bytes(items: impl Iterator<Item = usize>) -> Vec<u8> {
    items.flat_map(|item| (item as u32).to_ne_bytes()).collect()
}

/// An array of `float64`.
pub fn float_bytes(items: impl Iterator<Item = f64>) -> Vec<u8> {
    items.flat_map(f64::to_ne_bytes).collect()
}

pub fn kind_named(name: &str) -> PyResult<Kind> {
    let names = Vec::from_iter(Kind::ALL.iter().map(|kind| kind.name()));
    Kind::named(name).ok_or_else(|| {
        invalid(format_args!(
            "`kind` must be one of {names:?}, not {name:?}"
        ))
    })
}
