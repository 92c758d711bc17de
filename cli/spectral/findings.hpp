#pragma once

// The spectra that a run works with, found in the cube or given, and what is known of each.

#include <rowcol/detail/count.hpp>
#include <rowcol/detail/fractions.hpp>

#include "spectral/library.hpp"

namespace rowcol::cli {

using detail::Match;

struct Findings {
  Library library;       ///< In the scene's scaled units.
  Array stored_spectra;  ///< The same in the units of its cube.
  std::optional<Endmembers> found;
  std::optional<Library> reference;
  std::vector<std::optional<Match>> matches;  ///< For each spectrum; empty where no angle is defined.
  std::vector<std::optional<Match>> runners_up;
  std::vector<std::int64_t> compared_bands;  ///< The used bands that the reference has.
  bool are_means = false;                    ///< The spectra that were found are no single pixels.
  std::optional<detail::SuggestedCount> suggestion;
  detail::Grouping grouping;  ///< What the bands of the abundances stand for.

  std::int64_t count() const { return std::ssize(library.names); }
  std::int64_t position(std::int64_t j) const { return found.value().indices.at<std::int64_t>(j); }
  /// How many rows and columns come before that pixel. A list of pixels is one column.
  AxisPair place(std::int64_t j, const Scene& scene) const {
    const std::int64_t width = as_image(scene.cube).shape[1];
    return {position(j) / width, position(j) % width};
  }
  const std::string& name_of(const Match& match) const { return reference.value().names[match.index]; }
};

/// `own` and the options of the search.
std::vector<Option> with_search_options(std::vector<Option> own);

class Search {
 public:
  /// Checks the options, before any file is read. Without --count, `estimate` gives the count, though for
  /// purified endmembers the misfit does.
  Search(const Arguments& arguments, CountMethod estimate);

  /// Takes the spectra from a second input, or else finds them. The scene is calibrated, and loses the
  /// bands that the input lacks.
  Findings run(Scene& scene, Constraint constraint = Constraint::full) const;

 private:
  /// Notes a suggestion in the findings. Without a value, `endmembers` takes HySime's count itself.
  std::optional<std::int64_t> count_for(const Scene& scene, Findings& findings) const;

  const Arguments& arguments_;
  EndmembersOptions options_;
  CountMethod estimate_;
  std::optional<AxisPair> radius_;
};

/// Each spectrum's pixel and nearest reference.
void print_summary(const Findings& findings, const Scene& scene);

}  // namespace rowcol::cli
