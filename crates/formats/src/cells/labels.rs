//! The labels that speak for themselves.

/// The first two tell a truth, as 1 and 0 do. The others give an automaton's answer.
const PAIRS: [(&str, &str); 8] = [
    ("true", "false"),
    ("yes", "no"),
    ("+", "-"),
    ("accept", "reject"),
    ("accepted", "rejected"),
    ("positive", "negative"),
    ("pos", "neg"),
    ("required", "forbidden"),
];

/// Understood too where the kind needs no labels.
const NORMALITY: [(&str, bool); 4] = [
    ("normal", true),
    ("anomalous", false),
    ("anomaly", false),
    ("abnormal", false),
];

/// The meaning of a label that need not be named as positive.
pub(crate) fn known(label: &str) -> Option<bool> {
    truth(label).or_else(|| among(&PAIRS, label))
}

/// What `1`, `0.0`, `True` or `no` says.
pub(crate) fn truth(label: &str) -> Option<bool> {
    // A word such as `001` is no label, though it is a number. Some locales write `1,0`.
    let is_word = label.len() > 1 && label.bytes().all(|byte| byte.is_ascii_digit());
    match label.replace(',', ".").parse::<f64>() {
        Ok(number) if !is_word => (number == 0.0 || number == 1.0).then_some(number == 1.0),
        _ => among(&PAIRS[..2], label),
    }
}

fn among(pairs: &[(&str, &str)], label: &str) -> Option<bool> {
    // A spreadsheet may put an apostrophe before `+` and `-`.
    let label = label.trim().trim_start_matches('\'');
    pairs.iter().find_map(|(yes, no)| {
        let is_yes = label.eq_ignore_ascii_case(yes);
        (is_yes || label.eq_ignore_ascii_case(no)).then_some(is_yes)
    })
}

pub(crate) fn is_normal(label: &str) -> Option<bool> {
    NORMALITY
        .iter()
        .find(|word| label.eq_ignore_ascii_case(word.0))
        .map(|word| word.1)
}
