// The last error, devices and profiles.

#include <array>
#include <cstring>
#include <deque>
#include <map>

#include "capi/bridge.hpp"
#include "rowcol/profile.hpp"

using namespace rowcol;
using namespace rowcol::capi;

struct rowcol_profile {
  Profile profile;
  std::deque<CallReport> calls;
  std::deque<rowcol_call_report> reports;  ///< They point into `calls`.
};

namespace {

// Fixed in size, so that setting it cannot fail; long enough for a path and a sentence.
thread_local std::array<char, 5000> last_error;

}  // namespace

const char* rowcol_last_error() { return last_error.data(); }

void rowcol_set_last_error(const char* message) {
  const std::size_t length = message == nullptr ? 0 : strnlen(message, last_error.size() - 1);
  if (length > 0) std::memmove(last_error.data(), message, length);
  last_error[length] = '\0';
}

rowcol_status rowcol_device(int position, const rowcol_device_info** result) {
  return guarded("devices", [&] {
    thread_local std::map<int, std::pair<DeviceInfo, rowcol_device_info>> described;
    const std::vector<DeviceInfo> all = devices();
    *required(result, "result") = nullptr;
    if (position < 0 || position >= std::ssize(all)) return;
    auto& [info, latest] = described[position];
    info = all[position];
    latest = {info.id.c_str(), info.description.c_str(), info.problem.c_str(), info.blas.c_str()};
    *result = &latest;
  });
}

rowcol_status rowcol_thread_count(int* result) {
  return guarded("thread_count", [&] { *required(result, "result") = thread_count(); });
}

int rowcol_gpu_available() {
  try {
    return gpu_available() ? 1 : 0;
  } catch (const std::exception&) {
    return 0;
  }
}

rowcol_place rowcol_locate(const void* pointer) { return locate(pointer).gpu_index; }

rowcol_status rowcol_synchronize(rowcol_place place, void* stream) {
  return guarded("synchronize", [&] { synchronize(place_of(place), stream); });
}

rowcol_status rowcol_set_gpu_memory_limit(int64_t bytes) {
  return guarded("set_gpu_memory_limit", [&] { set_gpu_memory_limit(bytes); });
}

rowcol_status rowcol_release_gpu_memory() { return guarded("release_gpu_memory", release_gpu_memory); }

void rowcol_count_gpu_startup(int enabled) { count_gpu_startup(enabled != 0); }

const char* rowcol_version() { return version(); }

rowcol_status rowcol_profile_start(rowcol_profile** result) {
  return guarded("profile", [&] {
    required(result, "result");
    *result = new rowcol_profile();
  });
}

void rowcol_profile_stop(rowcol_profile* profile) {
  if (profile != nullptr) profile->profile.stop();
}

const rowcol_call_report* rowcol_profile_call(rowcol_profile* profile, int64_t position) {
  if (profile == nullptr || position < 0) return nullptr;
  auto& reports = profile->reports;
  if (position >= std::ssize(reports)) {
    try {
      const std::vector<CallReport> all = profile->profile.calls();
      while (reports.size() < all.size()) {
        const CallReport& call = profile->calls.emplace_back(all[reports.size()]);
        reports.push_back({call.operation.c_str(), call.device.c_str(), call.algorithm.c_str(),
                           call.total_seconds, call.kernel_seconds, call.transfer_seconds,
                           call.peak_gpu_bytes});
      }
    } catch (const std::bad_alloc&) {
      return nullptr;
    }
  }
  return position < std::ssize(reports) ? &reports[position] : nullptr;
}

void rowcol_profile_free(rowcol_profile* profile) { delete profile; }
