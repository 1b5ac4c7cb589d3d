//! The time that a line has, or takes from the lines round it.

use super::header;
use crate::cells::time::Spelling;

/// A log that has this many more times of another spelling has changed its own.
const MOST_STRAYS: usize = 100;

pub(super) struct Latest {
    pub time: String,
    /// How many times of another spelling may yet be passed over, as a cut line's or a child process's.
    strays: usize,
}

impl Latest {
    /// Starts at the first time that is spelled as most of these lines' are.
    pub fn of<'a>(lines: impl Iterator<Item = &'a str>) -> Self {
        let times = Vec::from_iter(lines.filter_map(|line| {
            let mut time = String::new();
            header::around_time(line.trim())?.1.write(&mut time);
            Some(time)
        }));
        let looks = Vec::from_iter(times.iter().map(|own| look(own)));
        let alike = |time: &str| looks.iter().filter(|&&own| own == look(time)).count();
        let usual = times.iter().rev().max_by_key(|time| alike(time));
        let time = usual.cloned().unwrap_or_default();
        let strays = alike(&time).min(MOST_STRAYS);
        Self { time, strays }
    }

    /// Takes a line's own time, unless it is a stray.
    #[inline]
    pub fn advance(&mut self, own: &mut String) {
        let is_stray = || {
            let fitting = Spelling::usual().filter(|usual| usual.read(&self.time).is_some());
            let misfits = fitting.map(|usual| usual.read(own).is_none());
            misfits.reduce(|all, next| all && next) == Some(true)
        };
        if look(own) == look(&self.time) {
            self.strays = MOST_STRAYS.min(self.strays + 1);
        } else if self.strays > 0 && is_stray() {
            return self.strays -= 1;
        }
        std::mem::swap(&mut self.time, own);
    }
}

/// Tells most spellings apart without reading them: whether a long number comes first, and the mark after that.
fn look(time: &str) -> (bool, Option<u8>) {
    let digits = time.bytes().take_while(u8::is_ascii_digit).count();
    (
        digits > 2,
        time.as_bytes().get(digits).map(|&mark| mark.min(b'A')),
    )
}
