use crate::shell::Shell;

#[test]
fn each_sampler_flips_the_share_asked_for_and_keeps_the_test_set_clean_and_apart() {
    let shell = Shell::new();
    for sampler in ["balanced", "length", "word"] {
        shell.succeed(&format!(
            "deepdfa generate --states 8 --symbols 3 --sampler {sampler} --traces 200 --max-length 6 \
             --label-noise 0.1 -o train.abd --test test.abd --test-traces 50 --save-target target.json"
        ));
        let training = shell
            .succeed("deepdfa eval target.json train.abd --json")
            .json();
        assert_eq!(
            (&training["traces"], &training["accuracy"]),
            (&200.into(), &0.9.into())
        );
        let test = shell
            .succeed("deepdfa eval target.json test.abd --unseen-in train.abd --json")
            .json();
        assert_eq!(
            (&test["traces"], &test["accuracy"]),
            (&50.into(), &1.0.into())
        );
    }
}

#[test]
fn symbol_noise_gives_beliefs() {
    let line =
        "deepdfa generate --tomita 4 --traces 30 --symbol-noise 0.1 | deepdfa inspect - --json";
    let found = Shell::new().succeed(line).json();
    assert_eq!(
        (&found["beliefs"], &found["traces"]),
        (&true.into(), &30.into())
    );
}

#[test]
fn the_seed_decides_the_traces() {
    let shell = Shell::new();
    let sample = |seed| {
        shell
            .succeed(&format!(
                "deepdfa generate --states 5 --traces 30 --seed {seed}"
            ))
            .stdout
    };
    assert_eq!(sample(1), sample(1));
    assert_ne!(sample(1), sample(2));
}

#[test]
fn samplers_have_the_spellings_of_experiment_files_too() {
    let shell = Shell::new();
    let line = |sampler| format!("deepdfa generate --tomita 4 --max-length 12 --sampler {sampler}");
    let sample = |sampler| shell.succeed(&line(sampler)).stdout;
    assert_eq!(sample("word"), sample("by_word"));
    assert_eq!(sample("length"), sample("by_length"));
    assert!(sample("paper").lines().count() > 1001);
    shell.fail(&line("paper --traces 5"), &["--traces"]);
}
