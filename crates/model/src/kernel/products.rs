//! The matrix products, in register tiles. Rows are reached through indices, so nothing is
//! gathered or packed.

use pulp::Simd;

use super::rows::Rows;

/// Rows in a tile. With four vectors (two, on 16 registers) the sums fill three quarters of them.
const TILE_ROWS: usize = 6;
/// Links summed in one pass of the outer product, so that their rows stay in the first cache.
const OUTER_CHUNK: usize = 96;

/// Two rows of the workspace, and how much of one goes into the other.
#[derive(Debug, Clone, Copy)]
pub(super) struct Link {
    pub from: u32,
    pub to: u32,
    pub weight: f32,
}

/// For each link, `rows[to] += weight · rows[from] · M`, where `M` is square and the
/// `matrix`-th in `matrices`. No link may read a row that another writes.
#[inline(always)]
pub(super) fn multiply<S: Simd>(
    simd: S,
    rows: &mut Rows,
    links: &[Link],
    matrices: &Rows,
    matrix: usize,
) {
    let (width, stride) = check_shapes(rows, links, matrices, matrix);
    let operands = RowsTimesMatrix {
        rows: rows.all_mut().as_mut_ptr(),
        links,
        matrix: matrices.all()[matrix * width * stride..].as_ptr(),
        stride,
    };
    // SAFETY: `check_shapes` has bounded every row, and rows are padded to whole vectors.
    unsafe { product(simd, operands, links.len(), width, width) }
}

/// Adds each link's outer product `weight · rows[from]ᵀ · rows[to]` to the `matrix`-th of `sums`.
/// Unless `WEIGHTED`, weights are taken as 1.
#[inline(always)]
pub(super) fn add_outer_products<S: Simd, const WEIGHTED: bool>(
    simd: S,
    rows: &Rows,
    links: &[Link],
    sums: &mut Rows,
    matrix: usize,
) {
    let (width, stride) = check_shapes(rows, links, sums, matrix);
    let sum = sums.all_mut()[matrix * width * stride..].as_mut_ptr();
    for links in links.chunks(OUTER_CHUNK) {
        let mut pairs = [(rows.all().as_ptr(), rows.all().as_ptr(), 0.0); OUTER_CHUNK];
        for (pair, link) in pairs.iter_mut().zip(links) {
            let start = |row| rows.all()[row as usize * stride..].as_ptr();
            *pair = (start(link.from), start(link.to), link.weight);
        }
        // SAFETY: `check_shapes` has bounded every row, and rows are padded to whole vectors.
        unsafe {
            product(
                simd,
                OuterProducts::<WEIGHTED> {
                    pairs: &pairs,
                    sum,
                    stride,
                },
                width,
                links.len(),
                width,
            )
        }
    }
}

#[inline(always)]
fn check_shapes(rows: &Rows, links: &[Link], matrices: &Rows, matrix: usize) -> (usize, usize) {
    let (width, stride) = (rows.width(), rows.stride());
    let last = links
        .iter()
        .fold(0, |last, link| link.from.max(link.to).max(last)) as usize;
    assert!(matrices.width() == width && (last + 1) * stride <= rows.all().len());
    assert!((matrix + 1) * width * stride <= matrices.all().len());
    (width, stride)
}

/// Where `C += A · B` finds its numbers. Every index must be inside the shape given to `product`.
trait Operands: Copy {
    unsafe fn a(self, row: usize, inner: usize) -> f32;
    /// A row of `B`, and a factor for it.
    unsafe fn b(self, inner: usize) -> (*const f32, Option<f32>);
    /// A row of `C`, and a factor for what is added to it.
    unsafe fn c(self, row: usize) -> (*mut f32, f32);
}

#[derive(Clone, Copy)]
struct RowsTimesMatrix<'a> {
    rows: *mut f32,
    links: &'a [Link],
    matrix: *const f32,
    stride: usize,
}

impl Operands for RowsTimesMatrix<'_> {
    #[inline(always)]
    unsafe fn a(self, row: usize, inner: usize) -> f32 {
        unsafe {
            *self
                .rows
                .add(self.links.get_unchecked(row).from as usize * self.stride)
                .add(inner)
        }
    }

    #[inline(always)]
    unsafe fn b(self, inner: usize) -> (*const f32, Option<f32>) {
        unsafe { (self.matrix.add(inner * self.stride), None) }
    }

    #[inline(always)]
    unsafe fn c(self, row: usize) -> (*mut f32, f32) {
        unsafe {
            let link = self.links.get_unchecked(row);
            (self.rows.add(link.to as usize * self.stride), link.weight)
        }
    }
}

#[derive(Clone, Copy)]
struct OuterProducts<'a, const WEIGHTED: bool> {
    pairs: &'a [(*const f32, *const f32, f32)],
    sum: *mut f32,
    stride: usize,
}

impl<const WEIGHTED: bool> Operands for OuterProducts<'_, WEIGHTED> {
    #[inline(always)]
    unsafe fn a(self, row: usize, inner: usize) -> f32 {
        unsafe { *self.pairs.get_unchecked(inner).0.add(row) }
    }

    #[inline(always)]
    unsafe fn b(self, inner: usize) -> (*const f32, Option<f32>) {
        let &(_, right, weight) = unsafe { self.pairs.get_unchecked(inner) };
        (right, WEIGHTED.then_some(weight))
    }

    #[inline(always)]
    unsafe fn c(self, row: usize) -> (*mut f32, f32) {
        unsafe { (self.sum.add(row * self.stride), 1.0) }
    }
}

/// The size of the next tile: the last two are evened out, since a thin tile is slow.
#[inline(always)]
fn next_tile(left: usize, most: usize) -> usize {
    if left >= 2 * most {
        most
    } else if left > most {
        left.div_ceil(2)
    } else {
        left
    }
}

/// `C += A · B`, where `A` is `rows × inner` and `B` is `inner × columns`.
///
/// # Safety
/// The operands must be valid for that shape, with `columns` rounded up to whole vectors.
#[inline(always)]
unsafe fn product<S: Simd>(
    simd: S,
    operands: impl Operands,
    rows: usize,
    inner: usize,
    columns: usize,
) {
    let widest = if S::REGISTER_COUNT >= 32 { 4 } else { 2 };
    let vectors = columns.div_ceil(S::F32_LANES);
    let mut vector = 0;
    while vector < vectors {
        let width = next_tile(vectors - vector, widest);
        let column = vector * S::F32_LANES;
        unsafe {
            match width {
                4 if widest == 4 => panel::<S, 4>(simd, operands, rows, inner, column),
                3 if widest == 4 => panel::<S, 3>(simd, operands, rows, inner, column),
                2 => panel::<S, 2>(simd, operands, rows, inner, column),
                _ => panel::<S, 1>(simd, operands, rows, inner, column),
            }
        }
        vector += width;
    }
}

#[inline(always)]
unsafe fn panel<S: Simd, const VECTORS: usize>(
    simd: S,
    operands: impl Operands,
    rows: usize,
    inner: usize,
    column: usize,
) {
    let mut row = 0;
    while row < rows {
        let height = next_tile(rows - row, TILE_ROWS);
        unsafe {
            match height {
                6 => tile::<S, 6, VECTORS>(simd, operands, row, inner, column),
                5 => tile::<S, 5, VECTORS>(simd, operands, row, inner, column),
                4 => tile::<S, 4, VECTORS>(simd, operands, row, inner, column),
                3 => tile::<S, 3, VECTORS>(simd, operands, row, inner, column),
                2 => tile::<S, 2, VECTORS>(simd, operands, row, inner, column),
                _ => tile::<S, 1, VECTORS>(simd, operands, row, inner, column),
            }
        }
        row += height;
    }
}

#[inline(always)]
unsafe fn tile<S: Simd, const ROWS: usize, const VECTORS: usize>(
    simd: S,
    operands: impl Operands,
    first_row: usize,
    inner: usize,
    column: usize,
) {
    let mut sums = [[simd.splat_f32s(0.0); VECTORS]; ROWS];
    unsafe {
        for position in 0..inner {
            let (b, factor) = operands.b(position);
            let mut b = b.add(column).cast::<[S::f32s; VECTORS]>().read_unaligned();
            if let Some(factor) = factor {
                for b in &mut b {
                    *b = simd.mul_f32s(*b, simd.splat_f32s(factor));
                }
            }
            for (row, sums) in sums.iter_mut().enumerate() {
                let a = simd.splat_f32s(operands.a(first_row + row, position));
                for vector in 0..VECTORS {
                    sums[vector] = simd.mul_add_e_f32s(a, b[vector], sums[vector]);
                }
            }
        }
        for (row, sums) in sums.iter().enumerate() {
            let (c, factor) = operands.c(first_row + row);
            for (vector, &sum) in sums.iter().enumerate() {
                let c = c.add(column).cast::<S::f32s>().add(vector);
                c.write_unaligned(simd.mul_add_e_f32s(
                    sum,
                    simd.splat_f32s(factor),
                    c.read_unaligned(),
                ));
            }
        }
    }
}
