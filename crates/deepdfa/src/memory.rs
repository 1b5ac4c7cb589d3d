//! The memory that the system still allows this process. Only Linux's caps are known.

use std::fs;
use std::path::Path;

/// The bytes left under the tightest of `ulimit -v`, `ulimit -d` and the process's cgroups.
pub fn left() -> Option<usize> {
    let cgroup = cgroup_cap(Path::new("/sys/fs/cgroup"), &own("cgroup"));
    [reservable(), under(cgroup, "VmRSS:")]
        .into_iter()
        .flatten()
        .min()
}

/// The same under `ulimit` alone, which counts what is reserved even if it is never used.
pub fn reservable() -> Option<usize> {
    let limits = own("limits");
    let caps = [
        ("Max address space", "VmSize:"),
        ("Max data size", "VmData:"),
    ];
    let left = caps.map(|(cap, used)| under(number_after(&limits, cap), used));
    left.into_iter().flatten().min()
}

fn under(cap: Option<usize>, used: &str) -> Option<usize> {
    Some(cap?.saturating_sub(number_after(&own("status"), used)? * 1024))
}

/// The least cap on the groups that `/proc/self/cgroup` lists, and on those above them.
fn cgroup_cap(root: &Path, groups: &str) -> Option<usize> {
    let caps = groups.lines().filter_map(|line| {
        let (folder, file, group) = match line.split_once(':')?.1.split_once(":/")? {
            ("", group) => ("", "memory.max", group),
            ("memory", group) => ("memory", "memory.limit_in_bytes", group),
            _ => return None,
        };
        let cap = |group| fs::read_to_string(root.join(folder).join(group).join(file)).ok();
        let caps = Path::new(group).ancestors().filter_map(cap);
        caps.filter_map(|cap| cap.trim().parse().ok()).min()
    });
    caps.min()
}

fn own(file: &str) -> String {
    fs::read_to_string(Path::new("/proc/self").join(file)).unwrap_or_default()
}

fn number_after(text: &str, key: &str) -> Option<usize> {
    let rest = text.lines().find_map(|line| line.strip_prefix(key))?;
    rest.split_whitespace().next()?.parse().ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_cap_on_any_group_above_counts_in_both_versions_of_cgroups() {
        let root = tempfile::tempdir().unwrap();
        for (file, cap) in [
            ("jobs/memory.max", "500\n"),
            ("jobs/ours/memory.max", "max\n"),
            ("memory/memory.limit_in_bytes", "700\n"),
        ] {
            let path = root.path().join(file);
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(path, cap).unwrap();
        }
        let cap = |groups| cgroup_cap(root.path(), groups);
        assert_eq!(cap("0::/jobs/ours\n"), Some(500));
        assert_eq!(cap("5:cpu:/jobs\n4:memory:/docker/abc\n"), Some(700));
        assert_eq!(cap("0::/\n"), None);
    }
}
