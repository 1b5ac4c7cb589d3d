use super::{Interruption, Run};

/// Units of work between two looks at the clock. A unit takes a few nanoseconds or less.
const WORK_PER_CHECK: usize = 1 << 18;

/// Checks a run from loops that are too hot to read the clock at every turn.
pub struct Pacer<'a> {
    run: Run<'a>,
    work_until_check: usize,
}

impl<'a> Pacer<'a> {
    /// A pacer that has counted nothing yet.
    pub fn new(run: &Run<'a>) -> Self {
        Self {
            run: *run,
            work_until_check: 0,
        }
    }

    /// Counts some work. The first call always checks.
    #[inline]
    pub fn spend(&mut self, work: usize) -> Result<(), Interruption> {
        self.work_until_check = self.work_until_check.saturating_sub(work);
        if self.work_until_check == 0 {
            self.run.check()?;
            self.work_until_check = WORK_PER_CHECK;
        }
        Ok(())
    }
}
