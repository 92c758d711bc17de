#include <utility>

#include "rowcol/detail/guest.hpp"

namespace rowcol::detail {
namespace {

thread_local ScratchLender* innermost_lender = nullptr;

}  // namespace

ScratchLender::ScratchLender() : outer_(std::exchange(innermost_lender, this)) {}

ScratchLender::~ScratchLender() { innermost_lender = outer_; }

ScratchLender* ScratchLender::active() { return innermost_lender; }

}  // namespace rowcol::detail
