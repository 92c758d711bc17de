#pragma once

// What the Python package needs to give an array in blocks the answers of the whole. It is no part of the
// public interface, and may change in any release.

#include "rowcol/reduce.hpp"
#include "rowcol/spectral.hpp"

namespace rowcol::detail {

/// Each exact sum as int64 words along a new last axis. The words of up to 2^30 sums add up, as integers, to
/// those of their total. The work is done on the CPU.
ROWCOL_API Array exact_words(const View& a, const SumOptions& options);

/// The sums over `divisor`, rounded once. `dtype` is that of the terms; integers give float64.
ROWCOL_API Array round_words(const View& words, DType dtype, std::int64_t divisor, const SumOptions& options);

/// The states from which `result`, which is "var", "std" or "norm", follows for each output, as int64 words
/// along a new last axis.
ROWCOL_API Array moment_states(const View& a, std::string_view result, const VarianceOptions& options);

/// Merges such states along their first axis, on the CPU. With `is_last` it gives `result` for terms of type
/// `dtype`, and otherwise states again.
ROWCOL_API Array merge_states(const View& states, std::string_view result, DType dtype, bool is_last,
                              const VarianceOptions& options);

/// What a search with these options must know of all of a block's pixels, as a float64 vector.
ROWCOL_API Array summarize_cube(const View& block, const EndmembersOptions& options);

/// One summary from the rows of a host matrix of them.
ROWCOL_API Array merge_summaries(const View& summaries, const EndmembersOptions& options);

/// `count_endmembers`, from a host summary that was made without a count.
ROWCOL_API std::int64_t count_summarized(const View& summary, const EndmembersOptions& options);

/// The positions of the pixels that decide a search among some of a cube's, as far as it gets. If no block,
/// joined to a set of pixels in the cube's order, has a contender outside the set, then `endmembers_among`
/// finds in the set what `endmembers` finds in the cube. Both take the whole cube's summary, on the host.
ROWCOL_API Array find_contenders(const View& pixels, const View& summary, const EndmembersOptions& options);
ROWCOL_API Endmembers endmembers_among(const View& pixels, const View& summary,
                                       const EndmembersOptions& options);

}  // namespace rowcol::detail
