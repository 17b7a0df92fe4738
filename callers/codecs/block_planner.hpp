#pragma once

#include <exception>
#include <optional>
#include <vector>

#include "callers/codecs/byte_reader.hpp"
#include "callers/codecs/step.hpp"
#include "plait/detail/base/buffer.hpp"

namespace plait::codecs {

/// Thrown for CRAM that is invalid, or of a kind that the device does not decode. Either is left to htslib.
struct LeftToHtslib : std::exception {};

inline void require(bool holds) {
  if (!holds) throw LeftToHtslib();
}

/// A block's compression, by its number in the format. The others are bzip2, LZMA, the range coder and fqzcomp.
enum class Method : u8 { kRaw = 0, kGzip = 1, kRans4x8 = 4, kRansNx16 = 5, kNames = 8 };

/// Reads the headers inside compressed blocks, and lists the steps that decode them. Any function that adds something
/// may throw LeftToHtslib, and the planner must then be cleared.
class BlockPlanner {
 public:
  void clear();

  /// Starts a block that decodes to `size` bytes, and returns their place in the work array.
  Extent add_block(Method method, std::span<const u8> data, u32 size);
  /// Ends the last block with a kNumbers, kSums or kStops step over its bytes. Returns the offset of the count.
  u32 add_index(Step::Kind kind, Extent block, u32 most, u8 stop = 0);
  /// Appends to the compressed bytes, which the device gets. The place is a multiple of eight.
  Extent add_bytes(std::span<const u8> data);

  /// Valid until the planner changes.
  BlockSteps finish();

 private:
  Extent reserve(u64 size);
  Extent add_step(Step step, std::span<const u8> data, u32 size);
  Extent add_copy(std::span<const u8> data) { return add_step({Step::kCopy}, data, data.size()); }
  Extent add_gzip(std::span<const u8> data, u32 size);
  Extent add_rans_4x8(ByteReader in, u32 size);
  Extent add_rans_nx16(ByteReader in, std::optional<u32> size, bool may_have_stripes);
  Extent add_stripes(ByteReader in, u32 size);
  Extent add_runs(ByteReader in, u8 flags, u32 size);
  Extent add_symbols(ByteReader in, u8 flags, u32 size);
  Extent add_names(ByteReader in, u32 size);
  std::vector<NameStreams> add_name_streams(ByteReader in);
  Extent reserve_far_entries(std::size_t table_bytes);

  Buffer<u8> bytes_;
  std::vector<Step> steps_;
  std::vector<Extent> blocks_;
  u32 work_bytes_ = 0;
};

}  // namespace plait::codecs
