//! From messages in free text to their templates.
//!
//! A message's `shape` hides what is a value on its face. `mining` then merges the shapes that differ in names. A
//! template never changes once it is made, and the first that fits wins, so a model's give any line the symbol that it
//! had in learning.

mod mining;
mod shape;
mod vocabulary;

use std::collections::{HashMap, HashSet};

use foldhash::fast::RandomState;

use crate::ReadOptions;
use mining::{NAME, WORD, may_be_name, may_be_word};
use shape::{LONGEST, REST, tokens};
pub(crate) use shape::{VALUE, is_wordless, write_shape};
pub(crate) use vocabulary::{ends_in_hex_id, is_day_or_month, is_telling};

/// Shapes are mined once there are this many, which bounds their memory.
const BATCH: usize = 20_000;

#[derive(Default)]
pub(crate) struct Templates {
    /// Those that fit only themselves.
    exact: HashSet<String, RandomState>,
    /// The others, each with the length of its fixed start.
    open: Vec<(String, usize)>,
    /// The shapes that fit none, with their numbers of lines.
    waiting: HashMap<String, usize, RandomState>,
}

impl Templates {
    /// Those of a model at hand. One that was drawn or exported has only its symbols.
    pub fn new(options: &ReadOptions) -> Self {
        let stored = options
            .remembered
            .as_ref()
            .map(|schema| &schema.templates[..]);
        let symbols = options.known_alphabet.as_ref().map(|own| own.names());
        let mut templates = Self::default();
        for template in stored
            .filter(|own| !own.is_empty())
            .or(symbols)
            .unwrap_or_default()
        {
            templates.add(template.clone());
        }
        templates
    }

    fn add(&mut self, template: String) {
        // A shape that was cut short for its length fits no more than itself.
        let rest = template.find(REST).filter(|&at| at <= LONGEST);
        match [template.find(NAME), template.find(WORD), rest]
            .into_iter()
            .flatten()
            .min()
        {
            Some(fixed) => self.open.push((template, fixed)),
            None => drop(self.exact.insert(template)),
        }
    }

    /// The shape's template, if it has one other than itself.
    #[inline]
    pub fn find(&self, shape: &str) -> Option<&str> {
        (!self.exact.contains(shape)).then(|| first_fit(&self.open, shape))?
    }

    /// The shape's template, or else the shape itself, which then waits to be mined.
    #[inline]
    pub fn name<'a>(&'a mut self, shape: &'a str) -> &'a str {
        if let Some(lines) = self.waiting.get_mut(shape) {
            *lines += 1;
        } else if !self.exact.contains(shape) {
            match first_fit(&self.open, shape) {
                Some(template) => return template,
                None => self.waiting.insert(shape.to_owned(), 1),
            };
        }
        shape
    }

    pub fn is_due(&self) -> bool {
        self.waiting.len() >= BATCH
    }

    /// Makes templates of the shapes that wait. Gives the template of each that is not its own.
    pub fn settle(&mut self) -> HashMap<String, String> {
        let (waiting, mut mined) = (std::mem::take(&mut self.waiting), Self::default());
        for template in mining::mine(waiting.iter().map(|(shape, &lines)| (&**shape, lines))) {
            mined.add(template);
        }
        let mut uses = HashMap::<_, usize>::new();
        for template in waiting.keys().filter_map(|shape| mined.find(shape)) {
            *uses.entry(template.to_owned()).or_default() += 1;
        }
        // One shape alone is its own template.
        mined
            .open
            .retain(|own| uses.get(&own.0).is_some_and(|&uses| uses > 1));
        let mut renamed = HashMap::new();
        for shape in waiting.into_keys() {
            match mined.find(&shape) {
                Some(template) => drop(renamed.insert(shape, template.to_owned())),
                None => drop(self.exact.insert(shape)),
            }
        }
        self.open.append(&mut mined.open);
        renamed
    }

    /// In the order in which they are tried.
    pub fn into_list(self) -> Vec<String> {
        let mut all = Vec::from_iter(self.exact);
        all.sort_unstable();
        all.extend(self.open.into_iter().map(|own| own.0));
        all
    }
}

/// Finds templates in the symbols of logs that were read apart, each with its number of lines. Gives the template of
/// each symbol that is not its own.
pub fn joint_templates<'a>(
    symbols: impl Iterator<Item = (&'a str, usize)>,
) -> HashMap<String, String> {
    let (mut templates, mut symbols) = (Templates::default(), Vec::from_iter(symbols));
    // Free text is found only where there are many shapes, and these are merged already.
    symbols.sort_by_key(|own| (own.0.len(), own.0));
    (symbols.iter().filter(|own| own.0.ends_with(REST)))
        .for_each(|own| templates.add(own.0.to_owned()));
    let mut renamed = HashMap::new();
    for (symbol, lines) in symbols {
        match templates.find(symbol) {
            Some(template) => drop(renamed.insert(symbol.to_owned(), template.to_owned())),
            None => *templates.waiting.entry(symbol.to_owned()).or_default() += lines,
        }
    }
    renamed.extend(templates.settle());
    renamed
}

fn first_fit<'a>(open: &'a [(String, usize)], shape: &str) -> Option<&'a str> {
    let mut alike = open
        .iter()
        .filter(|(own, fixed)| shape.starts_with(&own[..*fixed]));
    alike.find(|own| fits(&own.0, shape)).map(|own| &*own.0)
}

fn fits(template: &str, shape: &str) -> bool {
    let mut found = tokens(shape);
    for token in tokens(template) {
        match found.next() {
            _ if token == REST => return true,
            Some(own) if own == token || token == NAME && may_be_name(own) => {}
            Some(own) if token == WORD && may_be_word(own) => {}
            _ => return false,
        }
    }
    found.next().is_none()
}
