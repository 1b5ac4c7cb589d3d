use std::fs;
use std::path::Path;

use deepdfa_formats::{Format, ReadOptions, read_path};

#[test]
#[ignore = "needs the benchmark data in ../shared"]
fn every_benchmark_file_loads_whole_and_without_a_warning() {
    let data = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../../shared/data");
    for folder in [
        "abbadingo",
        "logs",
        "mlregtest",
        "noisy",
        "paper",
        "stamina",
    ] {
        for entry in fs::read_dir(data.join(folder)).unwrap() {
            let path = entry.unwrap().path();
            if path.extension().is_some_and(|end| end == "json") {
                continue;
            }
            let file = read_path(&path, &ReadOptions::default()).unwrap();
            let text = fs::read_to_string(&path).unwrap();
            let expected = match (folder, file.format) {
                ("logs", Format::Xes) => text.matches("<trace>").count(),
                ("mlregtest", Format::Table) | ("stamina", Format::Stamina) => text.lines().count(),
                ("logs", Format::Table) | (_, Format::Abbadingo) => text.lines().count() - 1,
                (_, format) => panic!("{} was read as {format}", path.display()),
            };
            assert_eq!(
                (file.traces.len(), file.warnings),
                (expected, vec![]),
                "{path:?}"
            );
        }
    }
}
