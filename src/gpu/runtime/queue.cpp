#include <dlfcn.h>

#include <array>
#include <utility>

#include "core/error.hpp"
#include "core/portable.hpp"
#include "gpu/runtime/cuda.hpp"
#include "gpu/runtime/mapped_buffers.hpp"
#include "gpu/runtime/pool.hpp"
#include "gpu/runtime/staging.hpp"
#include "rowcol/detail/guest.hpp"
#include "rowcol/detail/preload.hpp"

namespace rowcol::gpu {
namespace {

const Card& usable_card(int index) {
  const DeviceList& found = device_list();
  if (found.cards.empty()) fail(ErrorKind::runtime, "no usable GPU: {}", found.problem);
  if (index < 0 || index >= static_cast<int>(found.cards.size())) {
    fail(ErrorKind::runtime, "there is no gpu:{}; the last is gpu:{}", index, found.cards.size() - 1);
  }
  const Card& card = found.cards[static_cast<std::size_t>(index)];
  if (!card.problem.empty()) {
    fail(ErrorKind::runtime, "gpu:{} ({}) is unusable: {}", index, card.name, card.problem);
  }
  return card;
}

cudaStream_t create_stream() {
  cudaStream_t stream = nullptr;
  check(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking), "creating a stream");
  return stream;
}

/// Under `rowcol run`, keeps the products that cuSOLVER and cuBLAS make for us from coming back to us.
class PreloadBypass {
 public:
  PreloadBypass() { add(1); }
  PreloadBypass(const PreloadBypass&) = delete;
  PreloadBypass& operator=(const PreloadBypass&) = delete;
  ~PreloadBypass() { add(-1); }

 private:
  static void add(int step) {
    static const auto nesting = reinterpret_cast<int* (*)()>(dlsym(RTLD_DEFAULT, detail::nesting_function));
    if (nesting != nullptr) *nesting() += step;
  }
};

class CudaQueue final : public Queue {
 public:
  CudaQueue(int index, Stream stream, bool is_private)
      : card_(usable_card(index)),
        scope_(index),
        index_(index),
        pool_(per_gpu<Pool>(index)),
        stream_(is_private ? private_streams().take(create_stream) : static_cast<cudaStream_t>(stream)),
        is_private_(is_private),
        mapped_buffers_(index) {}

  ~CudaQueue() override {
    if (!mapped_buffers_.empty()) cudaStreamSynchronize(stream_);
    CudaQueue::free_scratch_from(0);
    for (cudaEvent_t event : timer_) {
      if (event != nullptr) cudaEventDestroy(event);
    }
    if (is_private_) private_streams().give_back(stream_);
  }

  Place place() const override { return Place::gpu(index_); }
  const DeviceProperties& properties() const override { return card_.properties; }
  Stream stream() const override { return stream_; }
  int64_t bytes_taken() const override { return bytes_taken_; }
  int64_t bytes_free() const override { return pool_.bytes_free(); }
  void* mapped_buffer(int64_t bytes) override { return mapped_buffers_.take(bytes); }

  void* try_scratch(int64_t bytes) override {
    bytes = padded(bytes);
    void* pointer = lender_ == nullptr ? take_reserve(bytes) : counted(lender_->lend(index_, bytes), bytes);
    if (pointer == nullptr && lender_ == nullptr) pointer = take(bytes);
    if (pointer != nullptr) scratch_.emplace_back(pointer, bytes);
    return pointer;
  }

  void* scratch(int64_t bytes) override {
    void* pointer = try_scratch(bytes);
    if (pointer == nullptr) pool_.throw_exhausted(bytes);
    return pointer;
  }

  std::size_t scratch_blocks() const override { return scratch_.size(); }

  void free_scratch_from(std::size_t block) override {
    for (; scratch_.size() > block; scratch_.pop_back()) {
      const auto [pointer, bytes] = scratch_.back();
      if (lender_ != nullptr) {
        lender_->take_back(pointer);
      } else if (reserve_.pointer != nullptr && pointer == end_of_reserve(bytes)) {
        pool_.return_reserve(std::exchange(reserve_, {}), bytes);
      } else {
        pool_.free(pointer, bytes, stream_);
      }
      bytes_held_ -= bytes;
    }
  }

  std::shared_ptr<void> allocate(int64_t bytes) override {
    if (is_capturing()) fail(ErrorKind::value, "a call that is captured in a CUDA graph needs out");
    bytes = padded(bytes);
    void* pointer = take(bytes);
    if (pointer == nullptr) pool_.throw_exhausted(bytes);
    std::shared_ptr<void> owner = pool_.adopt(pointer, bytes);
    protect(pointer);
    return owner;
  }

  void protect(const void* pointer) override { pool_.protect(pointer, stream_); }

  void fill(void* pointer, int byte, int64_t bytes) override {
    check(cudaMemsetAsync(pointer, byte, static_cast<std::size_t>(bytes), stream_), "filling memory");
  }

  void upload(const HostBlock& from, void* to) override {
    per_gpu<Staging>(index_).upload(from, to, index_, stream_for_other_threads());
    wait();
  }

  void download(const void* from, const HostBlock& to) override {
    per_gpu<Staging>(index_).download(from, to, index_, stream_for_other_threads());
    wait();
  }

  void wait() override { check(cudaStreamSynchronize(stream_), "running"); }

  bool is_capturing() const override { return gpu::is_capturing(stream_); }

  void start_timer() override {
    for (cudaEvent_t& event : timer_) {
      if (event == nullptr) check(cudaEventCreate(&event), "creating an event");
    }
    check(cudaEventRecord(timer_[0], stream_), "timing");
  }

  double stop_timer() override {
    check(cudaEventRecord(timer_[1], stream_), "timing");
    check(cudaEventSynchronize(timer_[1]), "running");
    float milliseconds = 0;
    check(cudaEventElapsedTime(&milliseconds, timer_[0], timer_[1]), "timing");
    return milliseconds * 1e-3;
  }

  void* reserve() const { return reserve_.pointer; }

 private:
  static int64_t padded(int64_t bytes) { return std::max<int64_t>(bytes, 1); }

  Spares<cudaStream_t>& private_streams() const { return per_gpu<Spares<cudaStream_t>>(index_); }

  /// The per-thread handle would name each staging thread's own stream; the legacy one is ordered with all.
  cudaStream_t stream_for_other_threads() const {
    return stream_ == cudaStreamPerThread ? cudaStreamLegacy : stream_;
  }

  void* take(int64_t bytes) { return counted(pool_.try_allocate(bytes, stream_), bytes); }

  void* counted(void* pointer, int64_t bytes) {
    if (pointer != nullptr) bytes_taken_ = std::max(bytes_taken_, bytes_held_ += bytes);
    return pointer;
  }

  void* take_reserve(int64_t bytes) {
    if (reserve_.pointer != nullptr || is_private_) return nullptr;
    reserve_ = pool_.borrow_reserve(bytes, stream_);
    return reserve_.pointer == nullptr ? nullptr : counted(end_of_reserve(bytes), bytes);
  }

  /// There a sanitizer still sees an overrun. It is aligned like the pool's own blocks.
  void* end_of_reserve(int64_t bytes) const {
    return advance(reserve_.pointer, Pool::reserve_bytes - round_up(bytes, 512));
  }

  const Card& card_;
  DeviceScope scope_;
  int index_;
  Pool& pool_;
  detail::ScratchLender* lender_ = detail::ScratchLender::active();
  PreloadBypass bypass_;
  cudaStream_t stream_;
  bool is_private_;
  MappedBuffers mapped_buffers_;
  std::vector<std::pair<void*, int64_t>> scratch_;
  Pool::Reserve reserve_;
  int64_t bytes_held_ = 0;
  int64_t bytes_taken_ = 0;
  std::array<cudaEvent_t, 2> timer_{};
};

}  // namespace

std::uint64_t* arrival_counters(Queue& queue) {
  return static_cast<std::uint64_t*>(static_cast<CudaQueue&>(queue).reserve());
}

std::unique_ptr<Queue> open_queue(int index, Stream stream) {
  return std::make_unique<CudaQueue>(index, stream, false);
}

std::unique_ptr<Queue> open_private_queue(int index) {
  return std::make_unique<CudaQueue>(index, nullptr, true);
}

}  // namespace rowcol::gpu
