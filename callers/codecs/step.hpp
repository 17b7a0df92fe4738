#pragma once
// The host reads the headers of CRAM's codecs, and breaks each block down into steps whose sizes are all known. A
// device then runs the steps. They read the compressed `bytes`, and read and write a `work` array.

#include <array>

#include "plait/detail/base/portable.hpp"

namespace plait::codecs {

struct Step {
  enum Kind : u8 {
    // These have `in` in the compressed bytes.
    kCopy,
    kInflate,   ///< `value` is the CRC
    kRans4x8,   ///< `spare` takes the part of a large table that does not fit in the lanes' scratch
    kRansNx16,  ///< the same, and `extra` has the frequencies, unless they are at the start of `in`
    kNames,     ///< `in` lists the NameStreams, `value` counts the names, `extra` and `spare` are for its own use
    // These have `in` in the work array.
    kRuns,        ///< `extra` has the symbols and lengths of the runs, and `spare` a word for each of its bytes
    kUnpack,      ///< `extra` has the symbols
    kInterleave,  ///< `value` counts the stripes, which lie end to end
    // These write words: first a count, and then so many values.
    kNumbers,  ///< the ITF8 numbers
    kSums,     ///< their running sums
    kStops,    ///< the offsets of the byte `value`, as far as they fit
  };

  Kind kind = kCopy;
  u8 order = 0;  ///< of rANS: the number of symbols in a context
  u8 ways = 4;   ///< of rANS: the number of states
  u32 value = 0;
  Extent in{};
  Extent out{};
  Extent extra{};
  Extent spare{};
};

/// The tokens of the name codec, by their numbers in the format. Each has a stream of values at each place of a name.
enum class Token : u8 {
  kType,
  kString,
  kChar,
  kPadded,
  kPaddedWidth,
  kDuplicate,
  kDifferent,
  kNumber,
  kDelta,
  kPaddedDelta,
  kMatch,
  kNothing,
  kEnd,
};

inline constexpr int kTokenKinds = 13;
/// The first place tells which earlier name a name is like. Each of the others gets a lane.
inline constexpr int kMaxTokenPlaces = 33;

/// What is left of a stream, in the work array.
struct NameStream {
  /// The count of a stream of types that is not stored: `first` is its first type, and all others are kMatch.
  static constexpr u32 kImplied = ~0U;

  u32 first;
  u32 count;
};

using NameStreams = std::array<NameStream, kTokenKinds>;

/// A decoded token: kString, kChar, kPadded, kNumber, kNothing or kEnd.
struct alignas(8) NameToken {
  u32 value;  ///< for a string, its offset in the work array
  Token kind;
  u8 length;
};

/// The entries of a rANS table that the lanes' scratch holds: enough for 42 symbols at order 1.
inline constexpr u32 kNearEntries = 1792;
inline constexpr u32 kMaxEntries = 65'535;

struct BlockSteps {
  std::span<const u8> bytes;
  std::span<const Step> steps;
  /// The steps of each block, which run in order. The longest come first.
  std::span<const Extent> blocks;
  u32 work_bytes = 0;
};

}  // namespace plait::codecs
