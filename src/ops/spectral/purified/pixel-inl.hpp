// A round's arithmetic for one pixel on the GPU, or for a vector of pixels on the CPU. It has no branch that
// depends on one pixel, so truth values are the numbers 0 and 1.
//
// It is included within a namespace that defines `Number`, its operators, and `splat`, `load`, `store`,
// `mul_add`, `neg_mul_add`, `larger`, `root`, `reciprocal`, `is_below` and `any_positive`.

/// Non-negative least squares by block principal pivoting (Judice and Pires, 1994): solve for the free
/// spectra, and exchange all that break a condition of the optimum. `Fixed` is the padded count, or 0.
template <int Fixed, int Stride>
class PivotingSolver {
 public:
  ROWCOL_HOST_DEVICE PivotingSolver(const double* gram, int padded, Number* words)
      : gram_(gram), padded_(padded), words_(words) {}

  ROWCOL_HOST_DEVICE int count() const { return Fixed > 0 ? Fixed : padded_; }
  /// The pixel's product with a spectrum.
  ROWCOL_HOST_DEVICE Number& product(int j) const { return word(0, j); }
  ROWCOL_HOST_DEVICE Number& is_free(int j) const { return word(1, j); }
  ROWCOL_HOST_DEVICE Number& amount(int j) const { return word(2, j); }

  ROWCOL_HOST_DEVICE void solve() const {
    constexpr double patience = 3;
    Number fewest = splat(count() + 1);
    Number stalls = splat(0);
    // Only rounding could use up this allowance.
    ROWCOL_KEEP_LOOP
    for (int allowance = 30 * count(); allowance > 0; --allowance) {
      solve_free();
      const Number wrong = mark_wrong();
      if (!any_positive(wrong)) break;
      const Number improves = is_below(wrong, fewest);
      fewest = mul_add(improves, wrong - fewest, fewest);
      stalls = (stalls + splat(1)) * (splat(1) - improves);
      exchange_marked(is_below(splat(patience), stalls));
    }
  }

 private:
  /// It keeps the factors finite if the spectra are dependent, and is about what rounding leaves of a slope.
  static constexpr double rounding = 1e-14;

  ROWCOL_HOST_DEVICE Number& word(int row, int j) const { return words_[(row * count() + j) * Stride]; }
  ROWCOL_HOST_DEVICE Number& inverse_pivot(int j) const { return word(3, j); }
  ROWCOL_HOST_DEVICE Number& spare(int j) const { return word(4, j); }
  /// The Gram matrix's L times D, below the diagonal.
  ROWCOL_HOST_DEVICE Number& factor(int i, int j) const { return word(5, i * (i - 1) / 2 + j); }
  ROWCOL_HOST_DEVICE Number gram(int i, int j) const { return splat(gram_[i * count() + j]); }

  /// An inverse pivot of zero takes a spectrum out of the system.
  ROWCOL_HOST_DEVICE void solve_free() const {
    ROWCOL_UNROLL
    for (int j = 0; j < count(); ++j) {
      Number pivot = splat(1 + rounding);
      Number right = product(j);
      ROWCOL_UNROLL
      for (int p = 0; p < j; ++p) {
        const Number multiplier = spare(p) = factor(j, p) * inverse_pivot(p);
        pivot = neg_mul_add(factor(j, p), multiplier, pivot);
        right = neg_mul_add(amount(p), multiplier, right);
      }
      inverse_pivot(j) = is_free(j) * reciprocal(larger(pivot, splat(rounding)));
      amount(j) = right;
      ROWCOL_UNROLL
      for (int i = j + 1; i < count(); ++i) {
        Number entry = gram(j, i);
        ROWCOL_UNROLL
        for (int p = 0; p < j; ++p) entry = neg_mul_add(factor(i, p), spare(p), entry);
        factor(i, j) = entry;
      }
    }
    ROWCOL_UNROLL
    for (int i = count() - 1; i >= 0; --i) {
      const Number solved = amount(i) = amount(i) * inverse_pivot(i);
      ROWCOL_UNROLL
      for (int j = 0; j < i; ++j) amount(j) = neg_mul_add(factor(i, j), solved, amount(j));
    }
  }

  /// Marks the free spectra that are negative, and the others along which the misfit falls. Counts them.
  ROWCOL_HOST_DEVICE Number mark_wrong() const {
    Number wrong = splat(0);
    ROWCOL_UNROLL
    for (int j = 0; j < count(); ++j) {
      Number fall = product(j);
      ROWCOL_UNROLL
      for (int i = 0; i < count(); ++i) fall = neg_mul_add(gram(j, i), amount(i), fall);
      spare(j) =
          mul_add(splat(1) - is_free(j), is_below(splat(rounding), fall), is_below(amount(j), splat(0)));
      wrong = wrong + spare(j);
    }
    return wrong;
  }

  /// Exchanging only the last is Murty's rule, which cannot cycle.
  ROWCOL_HOST_DEVICE void exchange_marked(Number only_last) const {
    Number may = splat(1);
    ROWCOL_UNROLL
    for (int j = count() - 1; j >= 0; --j) {
      const Number does = spare(j) * may;
      is_free(j) = mul_add(does, neg_mul_add(splat(2), is_free(j), splat(1)), is_free(j));
      may = neg_mul_add(does, only_last, may);
    }
  }

  const double* gram_;
  int padded_;
  Number* words_;
};

/// Calls `take(j, product)` for the pixel's products with `count` directions from `first` on.
template <class Take>
ROWCOL_HOST_DEVICE void apply_directions(const Round& round, int64_t index, int first, int count,
                                         const Take& take) {
  const Coordinates& z = round.z;
  ROWCOL_UNROLL
  for (int group = 0; group < count; group += direction_group) {
    const double* const rows = round.directions + int64_t{first + group} * z.axes;
    Number sums[direction_group];
    for (Number& sum : sums) sum = splat(0);
    ROWCOL_UNROLL_BY(4)
    for (int axis = 0; axis < z.axes; ++axis) {
      const Number coordinate = load(z.planes + axis * z.pixels + index);
      ROWCOL_UNROLL
      for (int i = 0; i < direction_group; ++i)
        sums[i] = mul_add(splat(rows[i * z.axes + axis]), coordinate, sums[i]);
    }
    ROWCOL_UNROLL
    for (int i = 0; i < direction_group; ++i) {
      if (group + i < count) take(group + i, sums[i]);
    }
  }
}

/// Writes the shares and the rests, or for the misfit the distance from the cone.
template <int Fixed, int Stride>
ROWCOL_HOST_DEVICE void fit_pixel(const Round& round, const double* gram, int64_t index, Number* words) {
  // A smaller share is rounding. Without it, a pure pixel's share is exactly 1 on every device.
  constexpr double least_share = 1e-10;
  constexpr double tiny = 1e-300;
  const PivotingSolver<Fixed, Stride> solver(gram, round.padded, words);
  const Coordinates& z = round.z;
  const Number brightness = load(z.brightness + index);
  const Number is_kept = is_below(splat(0), brightness);
  const Number to_unit = is_kept / larger(brightness, splat(tiny));
  apply_directions(round, index, 0, solver.count(),
                   [&](int j, Number product) { solver.product(j) = product * to_unit; });
  ROWCOL_UNROLL
  for (int j = 0; j < solver.count(); ++j)
    solver.is_free(j) =
        j < round.count ? is_below(splat(0), load(round.shares + j * z.pixels + index)) : splat(0);
  solver.solve();

  if (round.stage == Stage::misfit) {
    Number squares = splat(0);
    for (int axis = 0; axis < z.axes; ++axis) {
      Number rest = load(z.planes + axis * z.pixels + index) * to_unit;
      ROWCOL_UNROLL
      for (int j = 0; j < solver.count(); ++j)
        rest = neg_mul_add(splat(round.directions[j * z.axes + axis]), solver.amount(j), rest);
      squares = mul_add(rest, rest, squares);
    }
    return store(root(squares), round.rests + index);
  }

  Number total = splat(0);
  ROWCOL_UNROLL
  for (int j = 0; j < solver.count(); ++j) {
    solver.amount(j) = solver.amount(j) * is_below(splat(least_share), solver.amount(j));
    total = total + solver.amount(j);
  }
  ROWCOL_UNROLL
  for (int j = 0; j < solver.count(); ++j) {
    if (j >= round.count) break;
    store(mul_add(splat(1) - is_kept, splat(no_share), solver.amount(j) / larger(total, splat(tiny))),
          round.shares + j * z.pixels + index);
  }
  apply_directions(round, index, round.padded, round.features(), [&](int j, Number product) {
    store(product * to_unit, round.rests + j * z.pixels + index);
  });
}

ROWCOL_HOST_DEVICE Number weight_of(const Round& round, int j, int64_t index) {
  if (round.stage == Stage::misfit) return root(load(round.z.brightness + index));
  const Number share = load(round.shares + j * round.z.pixels + index);
  if (round.stage == Stage::spreads) {
    const Number square = larger(share, splat(0)) * share;
    return square * square;
  }
  const Number gap = (splat(round.reaches[j].peak) - share) * splat(round.reaches[j].inverse_width);
  return larger(neg_mul_add(gap, gap, splat(1)), splat(0));
}
