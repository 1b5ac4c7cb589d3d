//! Formulas against their definitions, and rules as formulas.

use deepdfa_automata::{Alphabet, Automaton, Kind, Rule, Rules, Syntax, random_target};
use rand::seq::IndexedRandom;
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

fn model(text: &str, syntax: Syntax) -> Automaton {
    Automaton::from_formula(text, syntax).unwrap_or_else(|error| panic!("{text}: {error}"))
}

fn ltlf(text: &str) -> Automaton {
    model(text, Syntax::Ltlf)
}

fn accepts(model: &Automaton, trace: &str) -> bool {
    model.accepts_names(trace.split_whitespace())
}

/// Every word of these symbols, up to a length.
fn words<'s>(symbols: &[&'s str], longest: u32) -> Vec<Vec<&'s str>> {
    let size = symbols.len();
    let word =
        |length, number: usize| (0..length).map(move |at| symbols[number / size.pow(at) % size]);
    let of_length =
        |length| (0..size.pow(length)).map(move |number| word(length, number).collect());
    (0..=longest).flat_map(of_length).collect()
}

/// An operator or an atom, and its operands.
struct Tree(&'static str, Vec<Tree>);

impl Tree {
    fn random(depth: usize, rng: &mut impl Rng) -> Self {
        let kinds: [&[_]; 3] = [
            &["a", "b", "c", "a", "b", "c", "true", "false", "last"],
            &["!", "X", "WX", "F", "G"],
            &["&", "|", "->", "<->", "U", "R"],
        ];
        let count = *[0, 1, 1, 2, 2, 2].choose(rng).unwrap() * usize::from(depth > 0);
        let operands = (0..count).map(|_| Self::random(depth - 1, rng)).collect();
        Self(kinds[count].choose(rng).unwrap(), operands)
    }

    fn text(&self) -> String {
        match &self.1[..] {
            [] => self.0.to_owned(),
            [only] => format!("{} {}", self.0, only.text()),
            both => format!("({} {} {})", both[0].text(), self.0, both[1].text()),
        }
    }

    /// The definition, on a trace in which each step's name holds the letters of its propositions.
    fn holds(&self, trace: &[&str]) -> bool {
        let (at, mut steps) = (
            |which: usize, step| self.1[which].holds(&trace[step..]),
            0..trace.len(),
        );
        match self.0 {
            "true" | "false" => self.0 == "true",
            "last" => trace.len() <= 1,
            "!" => !at(0, 0),
            "X" => trace.len() > 1 && at(0, 1),
            "WX" => trace.len() <= 1 || at(0, 1),
            "F" => steps.any(|step| at(0, step)),
            "G" => steps.all(|step| at(0, step)),
            "&" => at(0, 0) && at(1, 0),
            "|" => at(0, 0) || at(1, 0),
            "->" => !at(0, 0) || at(1, 0),
            "<->" => at(0, 0) == at(1, 0),
            "U" => steps.any(|step| at(1, step) && (0..step).all(|earlier| at(0, earlier))),
            "R" => steps.all(|step| at(1, step) || (0..step).any(|earlier| at(0, earlier))),
            name => trace.first().is_some_and(|step| step.contains(name)),
        }
    }
}

#[test]
fn random_formulas_agree_with_the_definition() {
    let rng = &mut ChaCha8Rng::seed_from_u64(0);
    let steps = [
        "a", "b", "c", "z", "{}", "{a}", "{a,b}", "{b,c,z}", "{a,c}", "{a,b,c}",
    ];
    let mut accepted = 0;
    for _ in 0..2000 {
        let tree = Tree::random(5, rng);
        let made = ltlf(&tree.text());
        let saved = Automaton::from_json(&made.to_json(&Default::default()))
            .unwrap()
            .0;
        let drawn = Automaton::from_dot(&made.flattened().unwrap().to_dot()).unwrap();
        for length in (0..50).map(|number| number % 9) {
            let trace = Vec::from_iter((0..length).map(|_| *steps.choose(rng).unwrap()));
            let answers = [&made, &saved, &drawn].map(|own| own.accepts_names(&trace));
            assert_eq!(
                answers,
                [tree.holds(&trace); 3],
                "{} on {trace:?}",
                tree.text()
            );
            accepted += usize::from(answers[0]);
        }
    }
    assert!((30_000..70_000).contains(&accepted), "{accepted}");
}

#[test]
fn operators_group_as_in_ltlf2dfa() {
    for (text, meant, other) in [
        ("a -> b => c", "(a -> b) -> c", "a -> (b -> c)"),
        (
            "a <-> b <=> c",
            "(a & b & c) | !(a | b | c)",
            "(a <-> b) <-> c",
        ),
        ("a U b U c", "a U (b U c)", "(a U b) U c"),
        ("a R b U c", "(a R b) U c", "a R (b U c)"),
        ("a && b U c", "a & (b U c)", "(a & b) U c"),
        ("a || b & c", "a | (b & c)", "(a | b) & c"),
        ("~a U GF b", "(!a) U G(F(b))", "!(a U G F b)"),
        ("F a # one\nG \"b\"", "F(a) & G(b)", "F a"),
    ] {
        assert_eq!(ltlf(text).difference(&ltlf(meant)), Ok(None), "{text}");
        assert_ne!(ltlf(text).difference(&ltlf(other)), Ok(None), "{text}");
    }
}

#[test]
fn each_conjunct_is_a_rule_with_its_text() {
    let made = ltlf("(F a & G(b -> # why\n X c)) & G(!d & (a | b))");
    let said = |rule: &Rule| rule.sentence(made.alphabet()).unwrap();
    let said = Vec::from_iter(made.rules().unwrap().each.iter().map(said));
    assert_eq!(said, ["F a", "G(b -> X c)", "G(!d)", "G(a | b)"]);
    let lines = String::from_iter((0..30).map(|at| format!("Response[a{at}, b{at}] | | |\n")));
    let wide = model(&lines, Syntax::Decl);
    assert_eq!((wide.kind(), wide.size()), (Kind::Rules, 60));
    assert!(accepts(&wide, "a3 x {b3,y}") && !accepts(&wide, "a3 b4"));
    // Their product is far too large to search, and the conjuncts are not the same.
    let pairs = model(&lines.replace("Response", "Succession"), Syntax::Decl);
    let written = pairs.to_formula(Syntax::Ltlf).unwrap().text;
    assert_eq!(pairs.difference(&ltlf(&written)), Ok(None));
    assert_eq!(pairs.difference(&wide).unwrap().unwrap().len(), 1);
    let steps = Alphabet::new(["{a1,b1}"]).unwrap();
    assert!(wide.alphabet().check_reads(&steps).is_err());
    // One conjunct has too many states for a rule.
    let long = ltlf("F(a & X X X X X X X X b) & G !c");
    assert!(accepts(&long, "a x x x x x x x b") && !accepts(&long, "a x x x x x x b"));
}

#[test]
fn mistakes_and_blow_ups_are_named() {
    let deep = "(".repeat(100_000);
    let far = format!("F(a & {}b)", "X ".repeat(40));
    for (syntax, text, words) in [
        (
            Syntax::Ltlf,
            "F a &\n G(é -> )",
            "line 2, column 9: expected a formula:  G(é -> <HERE>)",
        ),
        (
            Syntax::Ltlf,
            "G(a -> F b",
            "column 11: it ends before an operator or `)`",
        ),
        (Syntax::Ltlf, "a W b", "column 3: expected an operator"),
        (Syntax::Ltlf, "G Fa", "column 3: capitals"),
        (Syntax::Ltlf, "", "it ends before a formula"),
        (Syntax::Ltlf, &deep, "limit of 256"),
        (Syntax::Ltlf, &far, "limit of 20000 states"),
        (
            Syntax::Decl,
            "Init[a]\nResponce[a, b]",
            "line 2, column 1: \"Responce\"",
        ),
        (
            Syntax::Decl,
            "Response[a, b] |A.cost > 5 | |",
            "column 17: conditions",
        ),
        (Syntax::Decl, "Response[a] | |", "two activities"),
        (Syntax::Decl, "Init[a]\nResponse: [a, b]", "line 2"),
        (Syntax::Decl, "Init[a]\nResponse: a, b", "line 2"),
        (Syntax::Decl, "Existence99[a]", "limit of 50"),
        (
            Syntax::Regex,
            "get check? close",
            "`( check)?` in place of ` check?`",
        ),
        (Syntax::Regex, "a (b|c)* d", "`( (b|c))*`"),
        (Syntax::Regex, "(b c){2,3} d", "`((b c) ){2,3}`"),
        (Syntax::Regex, "ab(c", "column 3: unclosed group"),
        (Syntax::Regex, "a\nb\n", "one line"),
        (Syntax::Regex, "[ab]*a[ab]{30}", "limit of 20000 states"),
    ] {
        let error = Automaton::from_formula(text, syntax)
            .unwrap_err()
            .to_string();
        assert!(error.contains(words), "{error}");
    }
}

#[test]
fn declare_agrees_with_an_expression_for_each_template() {
    for (constraints, pattern) in [
        ("Existence2[a]", ".*a.*a.*"),
        ("Absence[a]", "[^a]*"),
        ("Absence3[a]", "[^a]*(a[^a]*){0,2}"),
        ("Exactly2[a]", "[^a]*(a[^a]*){2}"),
        ("Init[a]", "a.*"),
        ("End[a]", ".*a"),
        ("Choice[a, b]", ".*[ab].*"),
        ("Exclusive Choice[a, b]", "[^b]*a[^b]*|[^a]*b[^a]*"),
        ("Responded Existence[a, b]", "[^a]*|.*b.*"),
        ("Co-Existence[a, b]", "[^ab]*|.*a.*b.*|.*b.*a.*"),
        ("Response[a, b]", "(.*b)?[^a]*"),
        ("Precedence[a, b]", "[^b]*(a.*)?"),
        ("Succession[a, b]", "x*(a.*b)?x*"),
        ("Alternate Response[a, b]", "([^a]|ax*b)*"),
        ("Alternate Precedence[a, b]", "([^b]|ax*b)*"),
        ("Alternate Succession[a, b]", "(x|ax*b)*"),
        ("Chain Response[a, b]", "([^a]|ab)*"),
        ("Chain Precedence[a, b]", "([^b]|ab)*"),
        ("chainsuccession[a,b]", "(x|ab)*"),
        (
            "Not Responded Existence[a, b];Not Co-Existence[a, b]",
            "[^a]*|[^b]*",
        ),
        (
            "Not Response[a, b];Not Precedence[a, b];Not Succession[a, b]",
            "[^a]*[^b]*",
        ),
        (
            "Not Chain Response[a, b];Not Chain Precedence[a, b];Not Chain Succession[a, b]",
            "(b|a*x)*a*",
        ),
    ] {
        let expected = regex::Regex::new(&format!("^({pattern})$")).unwrap();
        for constraint in constraints.split(';') {
            let text = format!(
                "activity a\nbind a: cost\ncost: integer between 0 and 9\n{constraint} | |\r\n"
            );
            let made = [model(&text, Syntax::Decl), model(pattern, Syntax::Regex)];
            for word in words(&["a", "b", "x"], 6) {
                let answers = made.each_ref().map(|own| own.accepts_names(&word));
                assert_eq!(
                    answers,
                    [expected.is_match(&word.concat()); 2],
                    "{constraint}, {word:?}"
                );
            }
        }
    }
}

#[test]
fn an_expression_matches_the_joined_names() {
    let symbols = ["open", "op", "close", "err_42", "error", "é", "7"];
    for pattern in [
        "open( (op|error))* close",
        r"open .* close",
        "op(en)? erro[r]? clo?se( 7)?",
        r"(\w+ )*err_\d+",
        r".*\berror\b.*",
        r"(?i)OPEN\s\S+",
        "([^ ]{1,2} )+[a-z]+?",
    ] {
        let expected = regex::Regex::new(&format!("^(?:{pattern})$")).unwrap();
        let made = model(pattern, Syntax::Regex);
        let saved = Automaton::from_json(&made.to_json(&Default::default()))
            .unwrap()
            .0;
        for word in words(&symbols, 4) {
            let answer = expected.is_match(&word.join(" "));
            assert_eq!(saved.accepts_names(&word), answer, "{pattern} on {word:?}");
        }
    }
    let solid = model("(open|a.b)*", Syntax::Regex);
    assert!(accepts(&solid, "open a anything b") && !accepts(&solid, "opener"));
}

#[test]
fn exported_expressions_load_as_what_they_were() {
    let rng = &mut ChaCha8Rng::seed_from_u64(0);
    for names in [&["0", "1"][..], &["in", "inn", "a.b"], &["log in", "out"]] {
        for _ in 0..20 {
            let dfa = random_target(6, Alphabet::new(names).unwrap(), rng).unwrap();
            let loaded = model(&dfa.to_regex().unwrap().pattern, Syntax::Regex);
            assert_eq!(dfa.difference(&loaded), Ok(None));
        }
    }
    for text in ["G(a -> F b)", "G(pay -> X paid) & F pa"] {
        let (made, regex) = (ltlf(text), ltlf(text).to_regex().unwrap());
        let expected = regex::Regex::new(&regex.pattern).unwrap();
        let (symbols, gap) = match regex.separator {
            Some(_) => (&["pay", "paid", "pa", "p", "pays", "z"][..], " "),
            None => (&["a", "b", "z"][..], ""),
        };
        for word in words(symbols, 4) {
            assert_eq!(
                expected.is_match(&word.join(gap)),
                made.accepts_names(&word),
                "{word:?}"
            );
        }
    }
    assert!(ltlf("F(a & b)").to_regex().is_err());
}

#[test]
fn guards_in_dot_are_read_as_guards() {
    let drawn = |name: &str, edges: &str| {
        let start =
            "node [shape = doublecircle]; 2; node [shape = circle]; 1; init [shape = plaintext]";
        Automaton::from_dot(&format!("digraph {name} {{ {start}; init -> 1; {edges} }}"))
    };
    let edges = r#"1 -> 1 [label="b | ~a"]; 1 -> 2 [label="a & ~b"]; 2 -> 2 [label="true"]"#;
    for name in ["MONA_DFA", "mine"] {
        let drawn = drawn(name, edges).unwrap();
        assert_eq!(drawn.difference(&ltlf("F(a & !b)")), Ok(None));
        assert!(accepts(&drawn, "x a a") && !accepts(&drawn, "{a,b}"));
    }
    let one_at_a_time = drawn(
        "",
        r#"1 -> 2 [label=a]; 1 -> 1 [label=b]; 1 -> 1 [label="!a & !b"]"#,
    );
    assert!(accepts(&one_at_a_time.unwrap(), "b x a"));
    let messages = drawn("", r#"1 -> 2 [label="!send"]; 2 -> 1 [label="R&D"]"#).unwrap();
    assert_eq!(messages.alphabet().names(), ["!send", "R&D"]);
    for (guard, formula) in [("a", "a"), ("a&b", "a & b")] {
        let edges = format!(r#"1 -> 2 [label="{guard}"]; 2 -> 2 [label=true]"#);
        assert_eq!(
            drawn("g", &edges).unwrap().difference(&ltlf(formula)),
            Ok(None)
        );
    }
    assert!(drawn("g", r#"1 -> 2 [label="not a"]; 2 -> 2 [label=true]"#).is_err());
    let flags = drawn("g", "1 -> 2 [label=false]; 2 -> 2 [label=true]").unwrap();
    assert_eq!(flags.alphabet().names(), ["false", "true"]);
    let ours = Automaton::dfa(Alphabet::new(["true"]).unwrap(), vec![true], vec![0]).unwrap();
    assert_eq!(Automaton::from_dot(&ours.to_dot()), Ok(ours));
    let bits = drawn("MONA_DFA", r#"1 -> 2 [label="X"]"#).unwrap_err();
    assert!(bits.to_string().contains("bits"));
    let rewards =
        r#"digraph { __start0 -> u; u -> u [label="a & b / 1"]; u -> u [label="!(a & b) / 0"] }"#;
    let rewards = Automaton::from_dot(rewards).unwrap();
    let both = rewards.alphabet().symbol("{a,b,c}").unwrap();
    assert_eq!(rewards.answers(&[both]), [rewards.outputs().symbol("1")]);
}

#[test]
fn templates_export_as_what_they_are() {
    let mut left_out = [0, 0];
    for (roles, template) in Rule::templates() {
        for names in [
            &["x", "a", "Pay it", "last"][..],
            &["x", "a", "b", "c", "y", "A", "B", "C"],
        ] {
            let role = |at| {
                Some(
                    Some(at as u16 % 4)
                        .filter(|&own| usize::from(own) < roles)
                        .unwrap_or(0),
                )
            };
            let rule = template.over(&Vec::from_iter((0..names.len()).map(role)), false);
            let rules = Rules::new(vec![rule], false);
            let learned = Automaton::of_rules(Alphabet::new(names).unwrap(), rules).unwrap();
            for (syntax, left_out) in [Syntax::Ltlf, Syntax::Decl].into_iter().zip(&mut left_out) {
                let written = learned.to_formula(syntax).unwrap();
                if written.left_out.is_empty() {
                    let loaded = model(&written.text, syntax);
                    assert_eq!(learned.difference(&loaded), Ok(None), "{}", written.text);
                }
                *left_out += usize::from(names.len() == 4) * written.left_out.len();
            }
        }
    }
    // LTLf lacks parity. Declare lacks that too, and most patterns over three sets.
    assert_eq!(left_out, [2, 15]);
}

#[test]
fn traces_are_drawn_with_sets_only_where_those_matter() {
    for (syntax, text, names) in [
        (Syntax::Ltlf, "F b & G(a -> X b)", "a b {}"),
        (Syntax::Ltlf, "F(a & b)", "a b {} {a,b}"),
        (Syntax::Ltlf, "F a & G(a -> b)", "a b {} {a,b}"),
        (Syntax::Ltlf, "a & b", "a b {} {a,b}"),
        (Syntax::Ltlf, "G(a & b)", "a b {a,b}"),
        (Syntax::Ltlf, "G(a -> b)", "a b {} {a,b}"),
        (Syntax::Ltlf, "G(a | b)", "a b {}"),
        (Syntax::Regex, " (ab)* \n", "a b"),
        (
            Syntax::Decl,
            "activity c # why\nInit[a] | | # [why|not]",
            "a c {}",
        ),
        (
            Syntax::Decl,
            "bind a: end\nend: x, y\nInit[#1] # why",
            "#1 {}",
        ),
        (Syntax::Decl, "activity c\nInit[a]", "a c {}"),
        (Syntax::Regex, "(ab)*", "a b"),
        (Syntax::Regex, "go( (left|right))*", "go left right"),
    ] {
        let closed = model(text, syntax).closed().unwrap().into_owned();
        let mut own = closed.alphabet().names().to_vec();
        own.sort_by_key(|name| names.find(&**name));
        assert_eq!(own.join(" "), names);
        assert_eq!(closed.difference(&model(text, syntax)), Ok(None));
    }
}

#[test]
fn a_name_and_the_set_of_it_stand_in_for_each_other() {
    let alphabet = Alphabet::new(["a", "{b}", "c", "{c}", "{d,e}", "{}"]).unwrap();
    let read = ["{a}", "b", "c", "{c}", "d,e", "{a,c}", ""].map(|name| alphabet.symbol(name));
    assert_eq!(read, [Some(0), Some(1), Some(2), Some(3), None, None, None]);
    let dfa = |names: &[&str], targets| {
        Automaton::dfa(Alphabet::new(names).unwrap(), vec![true, false], targets).unwrap()
    };
    let (one, two) = (
        dfa(&["a"], vec![0, 1]),
        dfa(&["a", "{a}"], vec![0, 1, 1, 1]),
    );
    assert_eq!(one.separating_word(&dfa(&["{a}"], vec![0, 1])), None);
    assert_eq!(one.separating_word(&two).unwrap(), ["{a}"]);
    assert_eq!(
        Automaton::from_json(&two.to_json(&().into())).unwrap().0,
        two
    );
}

#[test]
fn a_model_within_another_accepts_what_both_do() {
    let (rng, symbols) = (&mut ChaCha8Rng::seed_from_u64(0), ["a", "b", "x"]);
    for states in [2, 5, 20, 400].repeat(5) {
        let learned = random_target(states, Alphabet::new(symbols).unwrap(), rng).unwrap();
        let other = random_target(4, Alphabet::new(["b", "a"]).unwrap(), rng).unwrap();
        for required in [ltlf(&Tree::random(3, rng).text()), other] {
            let all = ["a", "b", "c", "x", "y"];
            let both = learned
                .within(&required, &Alphabet::new(all).unwrap())
                .unwrap();
            for word in words(&all, 5) {
                let expected = learned.accepts_names(&word) && required.accepts_names(&word);
                assert_eq!(both.accepts_names(&word), expected);
            }
        }
    }
}
