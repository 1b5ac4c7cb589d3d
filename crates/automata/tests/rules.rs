//! Rules: their sentences against definitions, and their product against running them.

use deepdfa_automata::{
    Alphabet, Automaton, Kind, ProductTooLarge, Rule, RuleCounts, Rules, Symbol, Table,
};
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use serde_json::{Value, json};

/// Shortest first.
fn words(symbols: Symbol, longest: u32) -> impl Iterator<Item = Vec<Symbol>> + Clone {
    let of_length = move |length| {
        let word = move |number: u16| {
            (0..length)
                .map(|at| number / symbols.pow(at) % symbols)
                .collect()
        };
        (0..symbols.pow(length)).map(word)
    };
    (0..=longest).flat_map(of_length)
}

/// Whether a test holds at each of these symbols, given what comes before and after it.
fn each(word: &str, symbols: &str, holds: fn(&str, &str) -> bool) -> bool {
    let places = word.char_indices().filter(|own| symbols.contains(own.1));
    places
        .map(|own| own.0)
        .all(|at| holds(&word[..at], &word[at + 1..]))
}

fn only(word: &str, symbols: &str) -> String {
    word.chars().filter(|&own| symbols.contains(own)).collect()
}

/// What a sentence means, over words of `a`, `b`, `c` and other events.
#[rustfmt::skip]
fn means(sentence: &str, w: &str) -> bool {
    let (count, named) = (w.matches('a').count(), w.replace('o', ""));
    let is_open = |before: &str, closer: char| before.rfind('a') > before.rfind(closer);
    let turns = |closer: &str| only(w, &format!("a{closer}")).replace(&format!("a{closer}"), "|").replace('|', " ");
    let turns = |closer| { let left = turns(closer); if left.trim_start().len() > 1 { "bad".to_owned() } else { left.trim_start().to_owned() } };
    let inside = |symbol: char, closer| w.match_indices(symbol).map(|own| is_open(&w[..own.0], closer)).collect::<Vec<_>>();
    match &*sentence.replace('`', "").replace("(a or c)", "A").replace("(b or c)", "B") {
        "a never occurs" => count == 0,
        "there is at least one a" => count >= 1,
        "there is at most one a" => count <= 1,
        "there is exactly one a" => count == 1,
        "there are at least two of a" => count >= 2,
        "there are at most two of a" => count <= 2,
        "there are exactly two of a" => count == 2,
        "a trace starts with a" => w.starts_with('a'),
        "a trace does not start with a" => !w.starts_with('a'),
        "a trace starts with a, and has no other" => w.starts_with('a') && count == 1,
        "a comes only at the start" => each(w, "a", |before, _| before.is_empty()),
        "a trace ends with a" => w.ends_with('a'),
        "a trace does not end with a" => !w.ends_with('a'),
        "a trace ends with a, and has no other" => w.ends_with('a') && count == 1,
        "nothing follows a" => each(w, "a", |_, after| after.is_empty()),
        "a is never directly followed by a" => !w.contains("aa"),
        "there is an even number of a" => count % 2 == 0,
        "there is an odd number of a" => count % 2 == 1,
        "each b needs an earlier a" => each(w, "b", |before, _| before.contains('a')),
        "each a needs a later b" => each(w, "a", |_, after| after.contains('b')),
        "each b needs an earlier a, with no other b between" => each(&named, "b", |before, _| before.ends_with('a')),
        "each a needs a later b, with no other a between" => each(&named, "a", |_, after| after.starts_with('b')),
        "a and b take turns, starting with a and ending with b" => turns("b").is_empty(),
        "a and b take turns, starting with a" => ["", "a"].contains(&&*turns("b")),
        "each b comes directly after a" => each(w, "b", |before, _| before.ends_with('a')),
        "each a is directly followed by b" => each(w, "a", |_, after| after.starts_with('b')),
        "a and b come only as a pair, directly in that order" => !w.replace("ab", "o").contains(['a', 'b']),
        "only b can directly follow a" => each(w, "a", |_, after| after.is_empty() || after.starts_with('b')),
        "a trace with a also has b" => count == 0 || w.contains('b'),
        "a trace has both a and b, or neither" => (count > 0) == w.contains('b'),
        "no trace has both a and b" => count == 0 || !w.contains('b'),
        "a trace has either a or else b, and not both" => (count > 0) != w.contains('b'),
        "no b comes after a" => each(w, "a", |_, after| !after.contains('b')),
        "a is never directly followed by b" => !w.contains("ab"),
        "between two of a there is b" => !named.contains("aa"),
        "there is exactly one a, and later exactly one b" => named == "ab",
        "there is one a and later one b, or neither" => ["", "ab"].contains(&&*named),
        "some a has a later b" => named.contains("ab"),
        "some a is directly followed by b" => w.contains("ab"),
        "a, then b, then c come in whole rounds" => named == "abc".repeat(count),
        "a opens and c closes, in turn and ending closed, and b comes only while open" => turns("c").is_empty() && !inside('b', 'c').contains(&false),
        "a opens and c closes, in turn, and b comes only while open" => ["", "a"].contains(&&*turns("c")) && !inside('b', 'c').contains(&false),
        "a opens and b closes, in turn and ending closed, and c never comes while open" => turns("b").is_empty() && !inside('c', 'b').contains(&true),
        "a opens and b closes, in turn, and c never comes while open" => ["", "a"].contains(&&*turns("b")) && !inside('c', 'b').contains(&true),
        "there is one a and later one c, with any b between them" => only(w, "ac") == "ac" && named.starts_with('a') && named.ends_with('c'),
        "between a and a later b there is c" => !inside('b', 'c').contains(&true),
        "each b needs an earlier a, with no c between" => !inside('b', 'c').contains(&false),
        "each a needs a later b, with no c between" => each(&named, "a", |_, after| after.trim_start_matches('a').starts_with('b')),
        "each A is directly followed by B" => each(w, "ac", |_, after| after.starts_with(['b', 'c'])),
        "only B can directly follow A" => each(w, "ac", |_, after| !after.starts_with(['a', 'o'])),
        "each B comes directly after A" => each(w, "bc", |before, _| before.ends_with(['a', 'c'])),
        "A is never directly followed by B" => each(w, "ac", |_, after| !after.starts_with(['b', 'c'])),
        "no B comes after A" => each(w, "ac", |_, after| !after.contains(['b', 'c'])),
        other => panic!("no meaning is known for {other:?}"),
    }
}

#[test]
fn each_template_means_what_its_sentence_says() {
    for (roles, template) in Rule::templates() {
        // Other events are many, so that a sentence does not name them.
        let names = Vec::from_iter(
            ["a", "b", "c"][..roles - 1]
                .iter()
                .chain(&["o", "p", "q", "r"]),
        );
        let ours = (1..roles as Symbol).chain([0; 4]).map(Some);
        let rule = template.over(&Vec::from_iter(ours), false);
        let sentence = rule.sentence(&Alphabet::new(&names).unwrap()).unwrap();
        // Where the sets play the same part, either may come first.
        let sentence = sentence
            .replace("both `b` and `a`", "both `a` and `b`")
            .replace("either `b` or else `a`", "either `a` or else `b`");
        for word in words(roles as Symbol, 6) {
            let text = String::from_iter(word.iter().map(|&symbol| *names[usize::from(symbol)]));
            assert_eq!(
                rule.holds(&word),
                means(&sentence, &text),
                "{sentence}: {text}"
            );
        }
    }
}

fn rule(class_of: &[Symbol], rows: &[&[usize]], accepting: &[u8]) -> Rule {
    let (table, accepting) = (
        Table::new(rows[0].len(), rows.concat()),
        accepting.iter().map(|&own| own == 1),
    );
    Rule::new(class_of, table, accepting.collect()).unwrap()
}

#[test]
fn sets_clauses_and_words_have_sentences_and_names_stay_text() {
    let alphabet = Alphabet::new(["pay", "a `b`\n", "ship", "x", "y", "z"]).unwrap();
    let says = |rule: Rule| rule.sentence(&alphabet);
    let needs_pay = rule(
        &[1, 1, 2, 0, 0, 0],
        &[&[0, 1, 2], &[1, 1, 1], &[2, 2, 2]],
        &[1, 1, 0],
    );
    assert_eq!(
        says(needs_pay.clone()).unwrap(),
        r#"each `ship` needs an earlier (`pay` or "a `b`\n")"#
    );
    let counts = needs_pay.count([&[0, 2][..], &[2], &[0, 3], &[]]);
    assert_eq!(
        counts,
        RuleCounts {
            exercised: 2,
            broken: 1
        }
    );

    let both = rule(
        &[1, 0, 2, 0, 0, 0],
        &[&[0, 1, 3], &[1, 1, 2], &[2, 1, 2], &[3, 3, 3]],
        &[1, 0, 1, 0],
    );
    let sentence = says(both).unwrap();
    assert!(
        sentence.contains("each `ship` needs an earlier `pay`")
            && sentence.contains("each `pay` needs a later `ship`"),
        "{sentence}"
    );

    let never = rule(
        &[1, 0, 2, 0, 0, 0],
        &[&[0, 1, 0], &[1, 1, 2], &[2, 3, 2], &[3, 3, 3]],
        &[1, 1, 1, 0],
    );
    assert_eq!(
        says(never.clone()).unwrap(),
        "no trace has `pay`, later `ship`, later `pay`"
    );
    assert_eq!(
        says(never.complement()).unwrap(),
        "a trace has `pay`, later `ship`, later `pay`"
    );

    let thirds = rule(
        &[1, 0, 0, 0, 0, 0],
        &[&[0, 1], &[1, 2], &[2, 0]],
        &[1, 0, 0],
    );
    assert!(
        thirds
            .transitions_in_words(&alphabet)
            .starts_with("In s0 a trace may end: `pay` leads to s1. In s1")
    );
    assert_eq!(says(thirds), None);
}

fn random(rng: &mut ChaCha8Rng) -> Automaton {
    let (count, is_union) = (rng.random_range(0..4), rng.random());
    let rule = |_| {
        let class_of = Vec::from_iter((0..3).map(|_| rng.random_range(0..3)));
        let table = Table::new(3, (0..9).map(|_| rng.random_range(0..3)));
        Rule::new(
            &class_of,
            table,
            (0..3).map(|_| rng.random_bool(0.7)).collect(),
        )
        .unwrap()
    };
    let rules = Rules::new((0..count).map(rule).collect(), is_union);
    Automaton::of_rules(Alphabet::numbered(3).unwrap(), rules).unwrap()
}

#[test]
fn the_product_the_difference_and_the_file_agree_with_running_the_rules() {
    let rng = &mut ChaCha8Rng::seed_from_u64(0);
    for _ in 0..200 {
        let (one, other) = (random(rng), random(rng));
        let [flat, other_flat] = [&one, &other].map(|own| own.flattened().unwrap().into_owned());
        assert!(
            flat.kind() == Kind::Dfa
                && words(3, 5).all(|word| flat.accepts(&word) == one.accepts(&word))
        );
        assert_eq!(one.difference(&flat), Ok(None));
        let found = one.difference(&other).unwrap();
        assert_eq!(
            found.as_ref().map(Vec::len),
            flat.separating_word(&other_flat).map(|word| word.len())
        );
        assert!(found.is_none_or(|word| one.accepts_names(&word) != other.accepts_names(&word)));

        let wider = one.over(&Alphabet::new(["2", "new", "0", "1"]).unwrap());
        assert_eq!(
            (wider.difference(&one), wider.accepts(&[1])),
            (Ok(None), false)
        );
        for model in [flat.with_rules(one.rules().unwrap().clone()).unwrap(), one] {
            assert_eq!(
                Automaton::from_json(&model.to_json(&Value::Null))
                    .unwrap()
                    .0,
                model
            );
        }
    }
}

#[test]
fn a_product_past_the_limit_is_refused_and_the_same_rules_need_none() {
    let parity = |own| {
        rule(
            &Vec::from_iter((0..100).map(|symbol| (symbol == own).into())),
            &[&[0, 1], &[1, 0]],
            &[1, 0],
        )
    };
    let of = |each| {
        Automaton::of_rules(Alphabet::numbered(100).unwrap(), Rules::new(each, false)).unwrap()
    };
    let all = of((0..20).map(parity).collect());
    assert_eq!(all.flattened().err(), Some(ProductTooLarge));
    assert_eq!(
        all.difference(&of((0..20).rev().map(parity).collect())),
        Ok(None)
    );
    assert_eq!(
        all.difference(&of((1..20).map(parity).collect())),
        Ok(Some(vec!["0".to_owned()]))
    );
}

#[test]
fn a_bad_rule_in_a_file_is_named() {
    let good =
        json!({"classes": [["a"]], "accepting": [true, false], "transitions": [[0, 1], [1, 1]]});
    let load = |key: &str, value| {
        let mut bad = good.clone();
        bad[key] = value;
        let file = json!({"format": "deepdfa", "version": 1, "kind": "rules", "alphabet": ["a", "b"], "rules": [good, bad]});
        Automaton::from_json(&file.to_string()).map_err(|error| error.to_string())
    };
    assert!(
        load("text", json!("anything"))
            .unwrap()
            .0
            .accepts_names(["b"])
    );
    for (key, value) in [
        ("classes", json!([["z"]])),
        ("classes", json!([["a", "a"]])),
        ("accepting", json!([])),
        ("transitions", json!([[0, 2], [1, 1]])),
        ("transitions", json!([[0], [1, 1, 1]])),
    ] {
        assert!(load(key, value).unwrap_err().starts_with("rule 2: "));
    }
}
