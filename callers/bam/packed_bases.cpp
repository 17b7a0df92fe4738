#include "callers/bam/packed_bases.hpp"

#include <array>

#include "callers/bam/bam_fields.hpp"

// Highway compiles this file once for each instruction set.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "callers/bam/packed_bases.cpp"
#include <hwy/foreach_target.h>  // NOLINT(misc-header-include-cycle)
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace plait::bam::HWY_NAMESPACE {
namespace {

bool unpack_bases_target(const u8* packed, std::span<u8> bases) {
  std::size_t done = 0;
  bool has_equal_signs = false;
#if HWY_TARGET != HWY_SCALAR
  namespace hn = hwy::HWY_NAMESPACE;
  constexpr std::size_t kBytes = 16;
  static constexpr auto kCodes = [] {
    std::array<u8, kBytes> codes{};
    for (u32 nibble = 0; nibble < kBytes; ++nibble) codes[nibble] = base_of_nibble(nibble);
    return codes;
  }();
  const hn::FixedTag<u8, kBytes> tag;
  const auto codes = hn::LoadU(tag, kCodes.data());
  auto all_codes = hn::Zero(tag);
  // The last vector overlaps the one before, so at most one base is left for the scalar loop.
  for (const std::size_t bytes = bases.size() / 2; bytes >= kBytes && done < 2 * bytes;) {
    const std::size_t at = std::min(done / 2, bytes - kBytes);
    const auto both = hn::LoadU(tag, packed + at);
    const auto firsts = hn::TableLookupBytes(codes, hn::ShiftRight<4>(both));
    const auto seconds = hn::TableLookupBytes(codes, hn::And(both, hn::Set(tag, 15)));
    hn::StoreInterleaved2(firsts, seconds, tag, &bases[2 * at]);
    all_codes = hn::Or(all_codes, hn::Or(firsts, seconds));
    done = 2 * (at + kBytes);
  }
  has_equal_signs = !hn::AllFalse(tag, hn::TestBit(all_codes, hn::Set(tag, kSameAsReference)));
#endif
  for (; done < bases.size(); ++done) {
    bases[done] = base_of_nibble((packed[done / 2] >> (done % 2 == 0 ? 4 : 0)) & 15);
    has_equal_signs = has_equal_signs || bases[done] == kSameAsReference;
  }
  return has_equal_signs;
}

}  // namespace
}  // namespace plait::bam::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace plait::bam {

HWY_EXPORT(unpack_bases_target);

bool unpack_bases(const u8* packed, std::span<u8> bases) {
  return HWY_DYNAMIC_DISPATCH(unpack_bases_target)(packed, bases);
}

}  // namespace plait::bam
#endif
