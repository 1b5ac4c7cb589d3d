use pulp::bytemuck::{self, Pod, Zeroable};

/// The floats in a cache line, and in the widest vector.
pub(super) const LINE: usize = 16;

#[derive(Clone, Copy)]
#[repr(C, align(64))]
struct Line([f32; LINE]);

// SAFETY: sixteen floats fill the alignment exactly, so there is no padding and any bits are valid.
unsafe impl Zeroable for Line {}
// SAFETY: as above.
unsafe impl Pod for Line {}

/// Rows of floats that each start on a cache line and are padded to whole vectors.
#[derive(Clone)]
pub(super) struct Rows {
    lines: Vec<Line>,
    width: usize,
    stride: usize,
}

impl Rows {
    pub fn zeroed(count: usize, width: usize) -> Self {
        let mut rows = Self {
            lines: Vec::new(),
            width,
            stride: Self::stride_for(width),
        };
        rows.reset(count);
        rows
    }

    /// An odd number of lines, so that a column spreads over all cache sets.
    pub fn stride_for(width: usize) -> usize {
        match width.div_ceil(LINE) {
            lines @ ..=4 => lines * LINE,
            lines => (lines | 1) * LINE,
        }
    }

    /// Makes it `count` rows of zeros, keeping the allocation.
    pub fn reset(&mut self, count: usize) {
        self.lines.clear();
        self.lines
            .resize(count * self.stride / LINE, Line::zeroed());
    }

    #[inline(always)]
    pub fn count(&self) -> usize {
        self.lines.len() * LINE / self.stride
    }

    #[inline(always)]
    pub fn width(&self) -> usize {
        self.width
    }

    #[inline(always)]
    pub fn stride(&self) -> usize {
        self.stride
    }

    #[inline(always)]
    pub fn all(&self) -> &[f32] {
        bytemuck::cast_slice(&self.lines)
    }

    #[inline(always)]
    pub fn all_mut(&mut self) -> &mut [f32] {
        bytemuck::cast_slice_mut(&mut self.lines)
    }

    /// A row with its padding to whole lines.
    #[inline(always)]
    pub fn row(&self, index: usize) -> &[f32] {
        &self.all()[index * self.stride..][..self.width.next_multiple_of(LINE)]
    }

    #[inline(always)]
    pub fn row_mut(&mut self, index: usize) -> &mut [f32] {
        let (start, length) = (index * self.stride, self.width.next_multiple_of(LINE));
        &mut self.all_mut()[start..][..length]
    }
}
