// Works in a GPU's primary context. cudaSetDevice cannot be undone: going back would make a context on the
// GPU before, which takes hundreds of MiB there, and would displace a context of the caller's own.

#include <cuda.h>

#include <atomic>

#include "core/error.hpp"
#include "core/shared_library.hpp"
#include "gpu/runtime/cuda.hpp"

namespace rowcol::gpu {
namespace {

struct ContextApi {
  ContextApi() {
    SharedLibrary driver({"libcuda.so.1"});
    driver.bind(device, "cuDeviceGet");
    driver.bind(retain_primary, "cuDevicePrimaryCtxRetain");
    driver.bind(current, "cuCtxGetCurrent");
    driver.bind(push, "cuCtxPushCurrent_v2");
    driver.bind(pop, "cuCtxPopCurrent_v2");
    if (!driver.problem().empty())
      fail(ErrorKind::runtime, "the NVIDIA driver did not load: {}", driver.problem());
  }

  decltype(&cuDeviceGet) device = nullptr;
  decltype(&cuDevicePrimaryCtxRetain) retain_primary = nullptr;
  decltype(&cuCtxGetCurrent) current = nullptr;
  decltype(&cuCtxPushCurrent) push = nullptr;
  decltype(&cuCtxPopCurrent) pop = nullptr;
};

const ContextApi& context_api() {
  static const ContextApi api;
  return api;
}

/// The driver and the runtime number their errors alike.
void check_start(CUresult status) { check(static_cast<cudaError_t>(status), "starting"); }

struct PrimaryContext {
  std::atomic<CUcontext> handle{nullptr};
};

CUcontext primary_context(int index) {
  std::atomic<CUcontext>& known = per_gpu<PrimaryContext>(index).handle;
  CUcontext context = known;
  if (context != nullptr) return context;
  CUdevice device = 0;
  check_start(context_api().device(&device, index));
  check_start(context_api().retain_primary(&context, device));
  return known = context;
}

}  // namespace

DeviceScope::DeviceScope(int index) {
  CUcontext current = nullptr;
  CUcontext wanted = primary_context(index);
  check_start(context_api().current(&current));
  if (current == wanted) return;
  // The runtime would do the same at a thread's first call.
  if (current == nullptr && index == 0) {
    check(cudaSetDevice(0), "starting");
  } else {
    check_start(context_api().push(wanted));
    previous_ = index;
  }
}

DeviceScope::~DeviceScope() {
  if (previous_ >= 0) context_api().pop(nullptr);
}

}  // namespace rowcol::gpu
