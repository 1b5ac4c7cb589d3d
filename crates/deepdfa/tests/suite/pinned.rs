//! The models that fixed seeds give. A change that moves one pins it anew, in a commit of its own.

use deepdfa_model::InstructionSet;

use crate::shell::Shell;

/// Flags for `generate`, flags for `learn`, and the `cksum` of the model's transition table.
type Pin = (&'static str, &'static str, u32);

/// Exact methods, and problems whose answer does not hang on rounding.
#[rustfmt::skip]
const EVERYWHERE: &[Pin] = &[
    ("--states 30 --traces 300 --label-noise 0.05", "--method edsm", 624352558),
    ("--states 20 --symbols 5 --traces 400 --sampler word", "--method edsm --holdout 0.3 --seed 4", 3365606122),
    ("--states 8 --traces 25 --max-length 8 --sampler length", "--method sat", 3828477771),
    ("--states 8 --traces 25 --max-length 8", "--method sat --encoding naive", 2590289070),
    ("--states 15 --symbols 3 --traces 2000 --label-noise 0.05", "--seed 1", 3703018784),
    ("--tomita 4 --traces 400 --max-length 14 --symbol-noise 0.1", "", 3643662223),
    ("--tomita 4 --traces 300 --max-length 10", "--method deepdfa --states 20", 3643662223),
];

/// Answers that hang on the path taken to them. Other vector widths round differently.
#[rustfmt::skip]
const WITH_AVX2: &[Pin] = &[
    ("--states 10 --traces 120 --max-length 14 --label-noise 0.1", "--seed 2", 4081816692),
    ("--states 14 --traces 200 --max-length 12", "--seed 3", 884964137),
    ("--tomita 4 --traces 150 --max-length 12 --label-noise 0.03", "--trust-labels", 3956001914),
    ("--states 20 --traces 400", "--method deepdfa --states 30 --epochs 40", 3098311505),
    ("--states 20 --traces 200 --symbol-noise 0.1", "--method deepdfa --states 20 --epochs 30 --loss released", 3542876758),
    ("--states 10 --traces 200 --max-length 10", "--method generator --epochs 10", 1190386994),
    ("--tomita 4 --traces 200 --max-length 10", "--method lstar --hidden 10", 3643662223),
];

fn assert_pinned(pins: &[Pin]) {
    let shell = Shell::new();
    let learn = |&(data, flags, _): &Pin| {
        let ran = shell.succeed(&format!(
            "deepdfa generate {data} | deepdfa learn - {flags} -o model.json > report &&
             deepdfa export model.json --to csv | cksum"
        ));
        let sum = ran.stdout.split_whitespace().next().unwrap();
        (data, flags, sum.parse().unwrap())
    };
    assert_eq!(pins.iter().map(learn).collect::<Vec<Pin>>(), pins);
}

#[test]
fn seeds_give_the_pinned_models() {
    assert_pinned(EVERYWHERE);
    if InstructionSet::best().name() == "AVX2" {
        assert_pinned(WITH_AVX2);
    }
}
