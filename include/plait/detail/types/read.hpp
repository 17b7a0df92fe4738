#pragma once
// One aligned read, as a view into flat arrays that is independent of the file format.

#include <array>
#include <span>
#include <string>
#include <string_view>

#include "plait/detail/base/bases.hpp"

namespace plait {

/// SAM's flags.
namespace flag {
inline constexpr u16 kPaired = 0x1;
inline constexpr u16 kProperPair = 0x2;
inline constexpr u16 kUnmapped = 0x4;
inline constexpr u16 kMateUnmapped = 0x8;
inline constexpr u16 kReverse = 0x10;
inline constexpr u16 kMateReverse = 0x20;
inline constexpr u16 kFirstOfPair = 0x40;
inline constexpr u16 kSecondary = 0x100;
inline constexpr u16 kFailedQc = 0x200;
inline constexpr u16 kDuplicate = 0x400;
inline constexpr u16 kSupplementary = 0x800;
}  // namespace flag

/// SAM's CIGAR operations. An element is `length << 4 | operation`.
enum class CigarOp : u8 { kMatch, kInsertion, kDeletion, kSkip, kSoftClip, kHardClip, kPad, kEqual, kDifferent };

PLAIT_HD constexpr CigarOp op_of(u32 element) { return static_cast<CigarOp>(element & 15); }
PLAIT_HD constexpr int length_of(u32 element) { return static_cast<int>(element >> 4); }
PLAIT_HD constexpr bool is_aligned(CigarOp op) {
  return op == CigarOp::kMatch || op == CigarOp::kEqual || op == CigarOp::kDifferent;
}

/// `=` in SEQ, until `resolve_equal_signs` replaces it.
inline constexpr u8 kSameAsReference = 8;

/// The kind of a library's reads.
enum class Platform : u8 { kShort, kHifi, kNanopore };
inline constexpr std::array<std::string_view, 3> kPlatformNames = {"short", "hifi", "ont"};

struct LibraryName {
  std::string sample;
  std::string library;  ///< empty if the read groups name none

  // nvcc 12.0 crashes on this operator as a friend.
  auto operator<=>(const LibraryName&) const = default;
};

struct Read {
  int pos = 0;
  int mate_pos = -1;  ///< negative unless the mate is on this contig
  int template_length = 0;
  u16 flags = 0;
  u16 sample = 0;
  u16 library = 0;
  u8 mapq = 0;
  u64 name_hash = 0;
  std::span<const u32> cigar;
  Bases bases;
  std::span<const u8> quals;
  Range kept;   ///< the offsets that remain after trimming adapter, primers and low-quality ends
  Range reach;  ///< contig positions of the kept bases, with soft clips laid out along the reference
  /// Once loaded, a long read is in pieces (callers/reads/pieces.hpp), and the fields above are those of some of them.
  bool is_long = false;
  bool is_later_piece = false;  ///< it does not have the alignment's first base
  bool continues = false;       ///< another piece ends where it starts
  int unbroken_end = 0;         ///< where it and the pieces that continue it end

  [[nodiscard]] PLAIT_HD bool has(u16 bits) const { return (flags & bits) != 0; }
};

/// A stretch of a contig's bases.
struct RefView {
  Bases bases;
  int origin = 0;

  [[nodiscard]] PLAIT_HD Range range() const { return {origin, origin + size_of(bases)}; }
  [[nodiscard]] PLAIT_HD Bases of(Range part) const { return bases.subspan(part.begin - origin, part.length()); }
  PLAIT_HD u8 operator[](int pos) const { return bases[pos - origin]; }
};

}  // namespace plait
