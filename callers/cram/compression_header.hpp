#pragma once

#include <vector>

#include "callers/cram/cram_request.hpp"

namespace plait::cram {

/// How a series is stored. Only the encodings that leave the core block alone can be read column by column.
struct Encoding {
  enum Kind : u8 {
    kNone,
    kConstant,  ///< a Huffman code of one symbol, which is `value`
    kExternal,
    kStopped,     ///< arrays that end in the byte `value`
    kSized,       ///< arrays whose lengths are in the block `value`
    kEqualSized,  ///< arrays of one length, which writers use only for tags
  };

  Kind kind = kNone;
  int block = 0;
  int value = 0;
};

/// What all slices of a container have in common (CRAM specification, section 8.4).
struct CompressionHeader {
  /// Throws codecs::LeftToHtslib if it is invalid, has another encoding, or leaves out the names of reads.
  explicit CompressionHeader(std::span<const u8> bytes);

  /// It has only the members that follow from this header.
  Slice slice;
  std::array<Encoding, kSeries> encodings{};
  /// The external blocks, once for each series and tag that uses them.
  std::vector<int> used_blocks;
  /// Whether there is an RG or a CG tag, by which htslib would give a read another group or CIGAR.
  bool has_overriding_tags = false;
};

}  // namespace plait::cram
