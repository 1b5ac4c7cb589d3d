//! A stream gives each case the events that a log gives its trace.

use std::collections::BTreeMap;
use std::io::{Seek, Write};

use deepdfa_datasets::Origin;
use deepdfa_formats::{Backlog, EventStream, ReadOptions, StreamLine};
use rand::seq::SliceRandom;
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

use crate::read_with;

type Cases = BTreeMap<String, String>;

fn of_stream(mut stream: EventStream<'_>) -> Cases {
    let mut held = Backlog::default();
    while let Some(line) = stream.next_line().unwrap() {
        if let StreamLine::Event(event) = line {
            held.push(&event);
        }
    }
    held.order();
    let mut cases = Cases::new();
    for event in (0..held.len()).map(|at| held.get(at)) {
        *cases.entry(event.case.into()).or_default() += &event.symbol;
    }
    cases
}

#[test]
fn a_file_and_a_pipe_give_the_traces_of_the_log() {
    let mut rng = ChaCha8Rng::seed_from_u64(0);
    for round in 0..60 {
        let mut second = 0;
        let mut rows = Vec::from_iter((0..40).map(|_| {
            second += rng.random_range(0..2);
            let time = [
                format!("{second}"),
                format!("2024-01-01T10:00:{second:02}Z"),
                format!("03/04/2024 10:00:{second:02}"),
            ];
            format!(
                "c{},{},{}\n",
                rng.random_range(0..4),
                rng.random_range(0..9),
                time[round / 3 % 3]
            )
        }));
        match round % 3 {
            0 => rows.reverse(),
            1 => rows.shuffle(&mut rng),
            _ => {}
        }
        let text = format!("case,event,timestamp\n{}", rows.concat());
        let traces = read_with(&text, "").unwrap().traces;
        let trace = |index| match traces.origin(index) {
            Origin::Id(id) => (id.to_string(), traces.names(index).collect()),
            other => panic!("{other} has no id"),
        };
        let expected = Cases::from_iter((0..traces.len()).map(trace));

        let (mut file, options) = (tempfile::tempfile().unwrap(), ReadOptions::default());
        file.write_all(text.as_bytes()).unwrap();
        file.rewind().unwrap();
        assert_eq!(
            of_stream(EventStream::of_file(file, &options).unwrap()),
            expected,
            "{text}"
        );
        assert_eq!(
            of_stream(EventStream::new(text.as_bytes(), &options).unwrap()),
            expected,
            "{text}"
        );
    }
}
