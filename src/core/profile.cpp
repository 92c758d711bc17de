#include "core/profile.hpp"

#include <atomic>
#include <cstdio>

#include "core/error.hpp"
#include "core/settings.hpp"

namespace rowcol {

struct Profile::State {
  std::vector<CallReport> calls;
  std::atomic<bool> stopped{false};
};

namespace {

// Shared with the Profile, which another thread may destroy.
thread_local std::vector<std::shared_ptr<Profile::State>> listeners;

}  // namespace

Profile::Profile() : state_(std::make_shared<State>()) { listeners.push_back(state_); }

Profile::~Profile() { stop(); }

void Profile::stop() { state_->stopped = true; }

const std::vector<CallReport>& Profile::calls() const { return state_->calls; }

bool is_profiling() {
  std::erase_if(listeners, [](const auto& state) { return state->stopped.load(); });
  return !listeners.empty() || settings().log;
}

void publish(const CallReport& report) {
  for (const auto& state : listeners) state->calls.push_back(report);
  if (settings().log) std::fputs(fmt::format("rowcol: {}\n", to_string(report)).c_str(), stderr);
}

std::string to_string(const CallReport& report) {
  return fmt::format("{} on {} ({}): total {:.3f} ms, kernel {:.3f} ms, transfer {:.3f} ms, GPU memory {}",
                     report.operation, report.device, report.algorithm, report.total_seconds * 1e3,
                     report.kernel_seconds * 1e3, report.transfer_seconds * 1e3,
                     bytes_text(static_cast<double>(report.peak_gpu_bytes)));
}

}  // namespace rowcol
