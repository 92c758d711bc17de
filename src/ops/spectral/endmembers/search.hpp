#pragma once

// What the calls that study a whole cube share.

#include "ops/runtime/driver.hpp"
#include "ops/spectral/endmembers/methods.hpp"

namespace rowcol::spectral {

class CubeCall {
 public:
  /// Checks the arguments, which must outlive it. With `whole`, the cube is a part of that.
  CubeCall(const char* operation, const View& cube, const EndmembersOptions& options,
           const Summary* whole = nullptr);

  /// Picks the device for finding so many vertices, and makes the scene. `study` returns the algorithm's
  /// name. If the GPU has no room for a host cube, it starts over with the scene on the host.
  void run(int64_t vertices, const std::function<const char*(const Scene&)>& study);

  Driver& driver() { return driver_; }
  const Scene& scene() const { return scene_.value(); }

 private:
  void attempt(const std::function<const char*(const Scene&)>& study);

  std::array<Operand, 2> inputs_;
  Driver driver_;
  const View& cube_;
  const EndmembersOptions& options_;
  const Summary* whole_;
  std::vector<int64_t> used_;
  std::optional<Scene> scene_;
};

/// By a method that chooses pixels. Returns its name.
const char* search_by(const EndmembersOptions& options, const Search& search, std::vector<Pixel>& found);

Endmembers find_endmembers(const View& cube, const EndmembersOptions& options,
                           const Summary* whole = nullptr);

}  // namespace rowcol::spectral
