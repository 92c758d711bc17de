#pragma once

// The instructions that the split product uses. Only code for sm_90a has their bodies. Its kernels are empty
// for other GPUs, and the linter reads them against the bare declarations.

#include "gpu/kernel.cuh"

#ifdef __CUDA_ARCH_FEAT_SM90_ALL
#define ROWCOL_INSTRUCTION __device__ __forceinline__
#define ROWCOL_HOPPER_BODY(...) \
  { __VA_ARGS__; }
#define ROWCOL_CLUSTER(blocks) __cluster_dims__(blocks, 1, 1)
#else
#define ROWCOL_INSTRUCTION __device__
#define ROWCOL_HOPPER_BODY(...) ;
#define ROWCOL_CLUSTER(blocks)
#endif

namespace rowcol::split {

#if defined(__CUDA_ARCH_FEAT_SM90_ALL) || !defined(__CUDACC__)
inline constexpr bool compiles_for_hopper = true;
#else
inline constexpr bool compiles_for_hopper = false;
#endif

// Shared-memory addresses are 32-bit offsets.

// clang-format off
ROWCOL_INSTRUCTION uint32_t shared_address(const void* pointer)
  ROWCOL_HOPPER_BODY(return static_cast<uint32_t>(__cvta_generic_to_shared(pointer)))

ROWCOL_INSTRUCTION void init_barrier(uint32_t barrier, int arrivals)
  ROWCOL_HOPPER_BODY(asm volatile("mbarrier.init.shared::cta.b64 [%0], %1; fence.mbarrier_init.release.cluster;"
                                  ::"r"(barrier), "r"(arrivals) : "memory"))

/// Returns once the barrier's phase of this parity is complete.
ROWCOL_INSTRUCTION void await_phase(uint32_t barrier, uint32_t parity)
  ROWCOL_HOPPER_BODY(asm volatile("{ .reg .pred done; AGAIN: mbarrier.try_wait.parity.shared::cta.b64 done, [%0], %1;"
                                  "@!done bra AGAIN; }" ::"r"(barrier), "r"(parity) : "memory"))

ROWCOL_INSTRUCTION void arrive_expecting(uint32_t barrier, int bytes)
  ROWCOL_HOPPER_BODY(asm volatile("mbarrier.arrive.expect_tx.shared::cta.b64 _, [%0], %1;"
                                  ::"r"(barrier), "r"(bytes) : "memory"))

/// Arrives at that barrier of the cluster's block `rank`.
ROWCOL_INSTRUCTION void arrive_at(uint32_t barrier, int rank)
  ROWCOL_HOPPER_BODY(asm volatile("{ .reg .b32 remote; mapa.shared::cluster.u32 remote, %0, %1;"
                                  "mbarrier.arrive.shared::cluster.b64 _, [remote]; }" ::"r"(barrier), "r"(rank) : "memory"))

/// The copy engine counts the bytes off at `barrier`.
ROWCOL_INSTRUCTION void start_bulk_copy(uint32_t to, const void* from, int bytes, uint32_t barrier)
  ROWCOL_HOPPER_BODY(asm volatile("cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes [%0], [%1], %2, [%3];"
                                  ::"r"(to), "l"(from), "r"(bytes), "r"(barrier) : "memory"))

/// The same, into both blocks of a pair.
ROWCOL_INSTRUCTION void start_bulk_copy_to_pair(uint32_t to, const void* from, int bytes, uint32_t barrier)
  ROWCOL_HOPPER_BODY(asm volatile("cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes.multicast::cluster"
                                  " [%0], [%1], %2, [%3], %4;"
                                  ::"r"(to), "l"(from), "r"(bytes), "r"(barrier), "h"(uint16_t{3}) : "memory"))

ROWCOL_INSTRUCTION void sync_cluster()
  ROWCOL_HOPPER_BODY(asm volatile("barrier.cluster.arrive; barrier.cluster.wait;" ::: "memory"))

ROWCOL_INSTRUCTION void give_up_registers() ROWCOL_HOPPER_BODY(asm volatile("setmaxnreg.dec.sync.aligned.u32 40;"))
ROWCOL_INSTRUCTION void take_registers() ROWCOL_HOPPER_BODY(asm volatile("setmaxnreg.inc.sync.aligned.u32 232;"))

/// Two warpgroups take turns through these named barriers.
ROWCOL_INSTRUCTION void await_turn(int barrier)
  ROWCOL_HOPPER_BODY(asm volatile("bar.sync %0, 256;" ::"r"(barrier) : "memory"))
ROWCOL_INSTRUCTION void give_turn(int barrier)
  ROWCOL_HOPPER_BODY(asm volatile("bar.arrive %0, 256;" ::"r"(barrier) : "memory"))

ROWCOL_INSTRUCTION void begin_products() ROWCOL_HOPPER_BODY(asm volatile("wgmma.fence.sync.aligned;" ::: "memory"))
ROWCOL_INSTRUCTION void commit_products() ROWCOL_HOPPER_BODY(asm volatile("wgmma.commit_group.sync.aligned;" ::: "memory"))
ROWCOL_INSTRUCTION void await_products() ROWCOL_HOPPER_BODY(asm volatile("wgmma.wait_group.sync.aligned 0;" ::: "memory"))

/// Keeps the compiler from moving arithmetic on the sums past this point.
ROWCOL_INSTRUCTION void pin(float (&sums)[64])
  ROWCOL_HOPPER_BODY(ROWCOL_UNROLL for (float& sum : sums) asm volatile("" : "+f"(sum) :: "memory"))

#define ROWCOL_8_SUMS(i) "+f"(sums[i]), "+f"(sums[(i) + 1]), "+f"(sums[(i) + 2]), "+f"(sums[(i) + 3]), \
                         "+f"(sums[(i) + 4]), "+f"(sums[(i) + 5]), "+f"(sums[(i) + 6]), "+f"(sums[(i) + 7])

/// A warpgroup starts to add a 64 x 16 times 16 x 128 float16 product of two tiles in shared memory. Sum i of lane l
/// of warp w is row 16 w + l / 4 + 8 (i / 2 % 2), column 8 (i / 4) + 2 (l % 4) + i % 2.
ROWCOL_INSTRUCTION void start_product(float (&sums)[64], uint64_t left, uint64_t right)
  ROWCOL_HOPPER_BODY(asm volatile(
      "{ .reg .pred adds; setp.eq.b32 adds, 0, 0; wgmma.mma_async.sync.aligned.m64n128k16.f32.f16.f16 {"
      "%0,%1,%2,%3,%4,%5,%6,%7,%8,%9,%10,%11,%12,%13,%14,%15,%16,%17,%18,%19,%20,%21,%22,%23,%24,%25,%26,%27,%28,"
      "%29,%30,%31,%32,%33,%34,%35,%36,%37,%38,%39,%40,%41,%42,%43,%44,%45,%46,%47,%48,%49,%50,%51,%52,%53,%54,"
      "%55,%56,%57,%58,%59,%60,%61,%62,%63}, %64, %65, adds, 1, 1, 0, 0; }"
      : ROWCOL_8_SUMS(0), ROWCOL_8_SUMS(8), ROWCOL_8_SUMS(16), ROWCOL_8_SUMS(24), ROWCOL_8_SUMS(32),
        ROWCOL_8_SUMS(40), ROWCOL_8_SUMS(48), ROWCOL_8_SUMS(56)
      : "l"(left), "l"(right)))

/// A warp adds a 16 x 8 times 8 x 8 float64 product. With g = lane / 4 and t = lane % 4, `left[i]` is row
/// g + 8 (i % 2) at depth t + 4 (i / 2), `right[i]` column g at depth t + 4 i, and `sums` as above.
ROWCOL_INSTRUCTION void add_float64_product(double (&sums)[4], const double (&left)[4], const double (&right)[2])
  ROWCOL_HOPPER_BODY(asm("mma.sync.aligned.m16n8k8.row.col.f64.f64.f64.f64 {%0,%1,%2,%3}, {%4,%5,%6,%7}, {%8,%9}, {%0,%1,%2,%3};"
                         : "+d"(sums[0]), "+d"(sums[1]), "+d"(sums[2]), "+d"(sums[3])
                         : "d"(left[0]), "d"(left[1]), "d"(left[2]), "d"(left[3]), "d"(right[0]), "d"(right[1])))

/// Rounds two numbers to float16, and leaves in them what that lost.
ROWCOL_INSTRUCTION uint32_t take_halves(float& first, float& second)
  ROWCOL_HOPPER_BODY(uint32_t pair;
                     asm("{ .reg .f16 a, b; .reg .f32 x, y; cvt.rn.f16x2.f32 %0, %2, %1; mov.b32 {a, b}, %0;"
                         "cvt.f32.f16 x, a; cvt.f32.f16 y, b; sub.rn.f32 %1, %1, x; sub.rn.f32 %2, %2, y; }"
                         : "=&r"(pair), "+f"(first), "+f"(second));
                     return pair)

ROWCOL_INSTRUCTION bool any_in_warp(bool condition) ROWCOL_HOPPER_BODY(return __any_sync(0xffffffffU, condition) != 0)
ROWCOL_INSTRUCTION uint32_t add_to(uint32_t* counter, uint32_t amount) ROWCOL_HOPPER_BODY(return atomicAdd(counter, amount))
ROWCOL_INSTRUCTION void raise_to(uint32_t* value, uint32_t least) ROWCOL_HOPPER_BODY(atomicMax(value, least))
    // clang-format on

    /// Describes float16 rows of 128 bytes in shared memory, whose 16-byte pieces are swizzled within each 8
    /// rows.
    __device__ __forceinline__ uint64_t tile_descriptor(uint32_t address) {
  constexpr uint64_t swizzle_128 = uint64_t{1} << 62;
  constexpr uint64_t eight_rows_apart = uint64_t{1024 >> 4} << 32;
  return swizzle_128 | eight_rows_apart | 1 << 16 | (address & 0x3ffff) >> 4;
}

}  // namespace rowcol::split
