//! Declare4Py's text format. Each template means what its checker does when vacuous satisfaction counts.

use std::collections::HashSet;

use super::FormulaError;
use super::ltlf::{Formulas, Id, spelled};

const MAX_COUNT: usize = 50;
/// The templates that take a count, as `Existence2` does.
const COUNTING: [&str; 3] = ["Exactly", "Absence", "Existence"];

/// The others, in LTLf over `A` and `B`. One that implies another comes before it.
#[rustfmt::skip]
pub(super) const TEMPLATES: [(&str, &str); 23] = [
    ("Init",                    "A"),
    ("End",                     "F(A & last)"),
    ("Chain Succession",        "!B & G(A <-> X B)"),
    ("Alternate Succession",    "G(A -> (B | X(!A U B))) & (A R (A | !B)) & G(B -> WX(A R (A | !B)))"),
    ("Succession",              "G(A -> F B) & (A R (A | !B))"),
    ("Chain Response",          "G(A -> X B)"),
    ("Chain Precedence",        "!B & G(X B -> A)"),
    ("Alternate Response",      "G(A -> (B | X(!A U B)))"),
    ("Alternate Precedence",    "(A R (A | !B)) & G(B -> WX(A R (A | !B)))"),
    ("Response",                "G(A -> F B)"),
    ("Precedence",              "A R (A | !B)"),
    ("Co-Existence",            "F A <-> F B"),
    ("Responded Existence",     "F A -> F B"),
    ("Exclusive Choice",        "F A <-> !F B"),
    ("Choice",                  "F A | F B"),
    ("Not Responded Existence", "F A -> !F B"),
    ("Not Co-Existence",        "F A -> !F B"),
    ("Not Response",            "G(A -> !F B)"),
    ("Not Precedence",          "G(A -> !F B)"),
    ("Not Succession",          "G(A -> !F B)"),
    ("Not Chain Response",      "G(A -> !X B)"),
    ("Not Chain Precedence",    "G(A -> !X B)"),
    ("Not Chain Succession",    "G(A -> !X B)"),
];

/// Each constraint, with its text. Declared activities become propositions too.
pub(super) fn constraints(
    text: &str,
    formulas: &mut Formulas,
) -> Result<Vec<(String, Id)>, FormulaError> {
    let (mut constraints, mut end, mut attributes) = (Vec::new(), 0, HashSet::new());
    for whole in text.split_inclusive('\n') {
        let (line, start) = (whole.trim(), end + whole.len() - whole.trim_start().len());
        end += whole.len();
        if let Some(activity) = line.strip_prefix("activity ") {
            let name = activity.split(" # ").next().unwrap_or_default();
            formulas.propositions.intern(name.trim())?;
            continue;
        }
        // Attributes and their values matter only to conditions, which are refused.
        let line = without_comment(line);
        let head = line.split('[').next().unwrap_or_default();
        if let Some((name, values)) = head.split_once(": ") {
            if name.starts_with("bind ") {
                attributes.extend(values.split(',').map(str::trim));
            }
            let is_a_constraint = values.trim().is_empty() || template(name).is_ok();
            if !is_a_constraint || attributes.contains(name) {
                continue;
            }
        }
        if line.is_empty() {
            continue;
        }
        let (length, formula) =
            in_ltlf(line).map_err(|(at, problem)| FormulaError::at(text, start + at, problem))?;
        constraints.push((line[..length].to_owned(), formulas.parse(&formula, false)?));
    }
    match formulas.propositions.is_empty() {
        true => Err(FormulaError::at(text, 0, "there is no constraint")),
        false => Ok(constraints),
    }
}

/// A comment is a whole line or follows a constraint, since an activity's name may have a `#`.
fn without_comment(line: &str) -> &str {
    let mut before = line.match_indices('#').map(|(at, _)| &line[..at]);
    let is_whole =
        |own: &&str| own.is_empty() || own.trim_end_matches([' ', '\t', '|']).ends_with(']');
    before.find(is_whole).unwrap_or(line)
}

/// A constraint's length without its empty conditions, and its formula. Or else a byte, and what is wrong there.
pub(super) fn in_ltlf(line: &str) -> Result<(usize, String), (usize, String)> {
    let problem = |at, text: &str| (at, text.to_owned());
    let expected = "expected `activity NAME`, or a constraint such as `Response[a, b]`";
    let open = line.find('[').ok_or_else(|| problem(0, expected))?;
    let conditions = line[open..].find('|').map_or(line.len(), |at| open + at);
    let close = line[open..conditions].rfind(']');
    let close = open + close.ok_or_else(|| problem(conditions, "expected `]`"))?;
    if let Some(at) = line[close + 1..].find(|own: char| own != '|' && !own.is_whitespace()) {
        let text = "conditions on data and time are not read, since a step is only its activity";
        return Err(problem(close + 1 + at, text));
    }
    let name = line[..open].trim_end();
    let template = template(name).map_err(|text| (0, text))?;
    let (inside, wanted) = (
        &line[open + 1..close],
        1 + usize::from(template.contains('B')),
    );
    let separator = if inside.contains(", ") { ", " } else { "," };
    let names = Vec::from_iter(inside.split(separator).map(str::trim));
    if names.len() != wanted
        || names
            .iter()
            .any(|own| own.is_empty() || own.starts_with('{'))
    {
        let wanted = ["one activity", "two activities"][wanted - 1];
        return Err((open + 1, format!("{name} takes {wanted}")));
    }
    let filled = template.chars().map(|own| match own {
        'A' => spelled(names[0]),
        'B' => spelled(names[1]),
        _ => own.to_string(),
    });
    Ok((close + 1, filled.collect()))
}

/// Letter case, spaces and hyphens do not matter.
fn template(name: &str) -> Result<String, String> {
    let plain = |name: &str| name.replace([' ', '-', '_'], "").to_lowercase();
    let stem = name.trim_end_matches(|own: char| own.is_ascii_digit());
    if let Some(which) = COUNTING.iter().position(|own| plain(own) == plain(stem)) {
        let count = match &name[stem.len()..] {
            "" => 1,
            digits => digits.parse().unwrap_or(usize::MAX),
        };
        if count > MAX_COUNT {
            return Err(format!("the count is past the limit of {MAX_COUNT}"));
        }
        let at_least = |count: usize| match count.checked_sub(1) {
            None => "true".to_owned(),
            Some(more) => format!("{}F A{}", "F(A & X ".repeat(more), ")".repeat(more)),
        };
        return Ok(match COUNTING[which] {
            "Existence" if count == 0 => "F A | true".to_owned(),
            "Absence" if count == 0 => "F A & false".to_owned(),
            "Existence" => at_least(count),
            "Absence" => format!("!{}", at_least(count)),
            _ => format!("{} & !{}", at_least(count), at_least(count + 1)),
        });
    }
    let found = TEMPLATES.iter().find(|own| plain(own.0) == plain(name));
    found.map(|own| own.1.to_owned()).ok_or_else(|| {
        let known = COUNTING.into_iter().chain(TEMPLATES.map(|own| own.0));
        let known = Vec::from_iter(known).join(", ");
        format!("{name:?} is not one of the templates: {known}")
    })
}
