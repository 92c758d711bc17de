#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "rowcol/export.h"

namespace rowcol {

struct CallReport {
  std::string operation;
  std::string device;  ///< "cpu" or "gpu:N".
  std::string algorithm;
  double total_seconds = 0;
  double kernel_seconds = 0;
  double transfer_seconds = 0;
  std::int64_t peak_gpu_bytes = 0;  ///< What the call itself took: copies, workspace and results.
};

/// The line that `--report` and `ROWCOL_LOG=1` print.
ROWCOL_API std::string to_string(const CallReport& report);

/// Records the calls that this thread makes while it lives. A recorded GPU call waits for its kernels.
class ROWCOL_API Profile {
 public:
  Profile();
  Profile(const Profile&) = delete;
  Profile& operator=(const Profile&) = delete;
  ~Profile();

  /// Those so far. Any thread may ask.
  std::vector<CallReport> calls() const;
  /// Ends the recording early and keeps `calls`.
  void stop();

  struct State;

 private:
  std::shared_ptr<State> state_;
};

}  // namespace rowcol
