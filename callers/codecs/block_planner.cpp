#include "callers/codecs/block_planner.hpp"

#include <algorithm>

#include "callers/codecs/transforms.hpp"

namespace plait::codecs {
namespace {

/// The most compressed bytes, and the largest work array. An offset then fits in an int.
constexpr u64 kMaxBytes = u64{15} << 27;
constexpr u32 kAlignment = 8;

/// The flags of rANS Nx16.
enum : u8 {
  kOrder1 = 1,
  kUnused = 2,
  k32Ways = 4,
  kStripes = 8,
  kNoSize = 16,
  kStored = 32,
  kRuns = 64,
  kPacked = 128
};

constexpr u64 aligned(u64 size) { return (size + kAlignment - 1) / kAlignment * kAlignment; }

Step nx16_step(u8 order, u8 flags) {
  return {Step::kRansNx16, order, static_cast<u8>((flags & k32Ways) != 0 ? 32 : 4)};
}

/// The next bytes, which must be there, as must all that was read before them.
std::span<const u8> take(ByteReader& in, u32 count) {
  const std::span<const u8> bytes = in.bytes(count);
  require(in.ok());
  return bytes;
}

}  // namespace

void BlockPlanner::clear() {
  bytes_.clear();
  steps_.clear();
  blocks_.clear();
  work_bytes_ = 0;
}

Extent BlockPlanner::add_bytes(std::span<const u8> data) {
  const std::size_t first = bytes_.size();
  require(first + data.size() <= kMaxBytes);
  // The inflater loads whole words, and so may read past the end.
  const std::span<u8> room = grow(bytes_, aligned(data.size() + kAlignment));
  std::fill(std::ranges::copy(data, room.begin()).out, room.end(), 0);
  return {static_cast<u32>(first), static_cast<u32>(data.size())};
}

Extent BlockPlanner::reserve(u64 size) {
  require(work_bytes_ + size <= kMaxBytes);
  const Extent place{work_bytes_, static_cast<u32>(size)};
  // Unpacking loads whole words too.
  work_bytes_ += aligned(size + kAlignment);
  return place;
}

Extent BlockPlanner::add_step(Step step, std::span<const u8> data, u32 size) {
  if (step.kind <= Step::kNames) step.in = add_bytes(data);
  step.out = reserve(size);
  steps_.push_back(step);
  ++blocks_.back().count;
  return step.out;
}

Extent BlockPlanner::add_block(Method method, std::span<const u8> data, u32 size) {
  blocks_.push_back({static_cast<u32>(steps_.size()), 0});
  switch (method) {
    case Method::kRaw:
      require(data.size() == size);
      return add_copy(data);
    case Method::kGzip:
      return add_gzip(data, size);
    case Method::kRans4x8:
      return add_rans_4x8(ByteReader(data), size);
    case Method::kRansNx16:
      require(!data.empty() && (data[0] & kNoSize) == 0);
      return add_rans_nx16(ByteReader(data), size, true);
    case Method::kNames:
      return add_names(ByteReader(data), size);
  }
  throw LeftToHtslib();
}

u32 BlockPlanner::add_index(Step::Kind kind, Extent block, u32 most, u8 stop) {
  const u64 size = sizeof(u32) * (u64{kind == Step::kStops ? std::min(most, block.count) : block.count} + 1);
  require(size <= kMaxBytes);
  return add_step({.kind = kind, .value = stop, .in = block}, {}, size).first;
}

Extent BlockPlanner::add_gzip(std::span<const u8> data, u32 size) {
  // The magic number, DEFLATE, and no optional fields.
  constexpr u32 kPlainStart = 0x00088b1f;
  constexpr u32 kHeaderBytes = 10;
  constexpr u32 kTrailerBytes = 8;
  require(data.size() >= kHeaderBytes + kTrailerBytes && ByteReader(data).word() == kPlainStart);
  ByteReader trailer(data.last(kTrailerBytes));
  const u32 crc = trailer.word();
  require(trailer.word() == size);
  return add_step({.kind = Step::kInflate, .value = crc},
                  data.subspan(kHeaderBytes, data.size() - kHeaderBytes - kTrailerBytes), size);
}

/// An entry takes at least a byte of a table.
Extent BlockPlanner::reserve_far_entries(std::size_t table_bytes) {
  return reserve(sizeof(u32) * (std::clamp<std::size_t>(table_bytes, kNearEntries, kMaxEntries) - kNearEntries));
}

Extent BlockPlanner::add_rans_4x8(ByteReader in, u32 size) {
  Step step{Step::kRans4x8, in.byte()};
  const u32 stored = in.word();
  require(step.order <= 1 && in.word() == size && stored == in.left());
  if (step.order == 1) step.spare = reserve_far_entries(stored);
  return add_step(step, take(in, stored), size);
}

Extent BlockPlanner::add_rans_nx16(ByteReader in, std::optional<u32> size, bool may_have_stripes) {
  const u8 flags = in.byte();
  const bool has_size = (flags & kNoSize) == 0;
  const u32 length = has_size ? in.uint7() : size.value_or(0);
  require(in.ok() && (flags & kUnused) == 0 && (size ? length == *size : has_size));
  if ((flags & kStripes) != 0) {
    require(may_have_stripes && has_size);
    return add_stripes(in, length);
  }
  if ((flags & kPacked) == 0) return add_runs(in, flags, length);
  const std::span<const u8> symbols = take(in, in.byte());
  const u32 packed = in.uint7();
  // A count of zero stands for 256 symbols, which take a byte each.
  if (symbols.empty() && packed == length) return add_runs(in, flags, length);
  require(!symbols.empty() && symbols.size() <= 16 && packed == ((u64{length} * packed_bits(symbols.size())) + 7) / 8);
  Step step{Step::kUnpack};
  step.extra = add_copy(symbols);
  step.in = add_runs(in, flags, packed);
  return add_step(step, {}, length);
}

Extent BlockPlanner::add_stripes(ByteReader in, u32 size) {
  std::vector<u32> stored(in.byte());
  require(!stored.empty());
  for (u32& bytes : stored) bytes = in.uint7();
  const auto count = static_cast<u32>(stored.size());
  const Extent stripes = reserve(size);
  for (u32 stripe = 0, at = stripes.first; stripe < count; ++stripe) {
    const u32 length = (size / count) + (stripe < size % count ? 1 : 0);
    // A stream's last step writes its result, and can as well write it here.
    add_rans_nx16(ByteReader(take(in, stored[stripe])), length, false);
    work_bytes_ = std::exchange(steps_.back().out.first, at);
    at += length;
  }
  return add_step({.kind = Step::kInterleave, .value = count, .in = stripes}, {}, size);
}

Extent BlockPlanner::add_runs(ByteReader in, u8 flags, u32 size) {
  if ((flags & kRuns) == 0) return add_symbols(in, flags, size);
  const u32 runs = in.uint7();
  const u32 literals = in.uint7();
  require(literals <= size);
  Step step{Step::kRuns};
  // The lowest bit tells whether the runs are stored as they are.
  step.extra =
      runs % 2 == 1 ? add_copy(take(in, runs / 2)) : add_step(nx16_step(0, flags), take(in, in.uint7()), runs / 2);
  step.spare = reserve(sizeof(u32) * u64{runs / 2});
  step.in = add_symbols(in, flags, literals);
  return add_step(step, {}, size);
}

Extent BlockPlanner::add_symbols(ByteReader in, u8 flags, u32 size) {
  if ((flags & kStored) != 0 || size == 0) return add_copy(take(in, size));
  Step step = nx16_step(flags & kOrder1, flags);
  if (step.order == 1) {
    const u8 table = in.byte();
    step.value = table >> 4;
    require(step.value == 10 || step.value == 12);
    if (table % 2 == 1) {
      const u32 table_bytes = in.uint7();
      require(table_bytes > 0);
      step.extra = add_step(nx16_step(0, 0), take(in, in.uint7()), table_bytes);
    }
    step.spare = reserve_far_entries(table % 2 == 1 ? step.extra.count : in.left());
  }
  return add_step(step, take(in, in.left()), size);
}

std::vector<NameStreams> BlockPlanner::add_name_streams(ByteReader in) {
  constexpr u8 kNewPlace = 128;
  constexpr u8 kSameAsEarlier = 64;
  std::vector<NameStreams> places;
  while (in.left() > 0) {
    const u8 flags = in.byte();
    const u32 token = flags % kSameAsEarlier;
    if ((flags & kNewPlace) != 0) places.emplace_back()[0] = {token, token == 0 ? 0 : NameStream::kImplied};
    require(!places.empty() && places.size() <= kMaxTokenPlaces && token < kTokenKinds);
    NameStream& stream = places.back()[token];
    require(stream.count == 0);
    if ((flags & kSameAsEarlier) == 0) {
      const Extent decoded = add_rans_nx16(ByteReader(take(in, in.uint7())), {}, true);
      stream = {decoded.first, decoded.count};
      continue;
    }
    const std::span<const u8> source = take(in, 2);
    require(source[0] < places.size() && source[1] < kTokenKinds);
    stream = places[source[0]][source[1]];
    require(stream.count > 0 && (token == 0 || stream.count != NameStream::kImplied));
  }
  return places;
}

Extent BlockPlanner::add_names(ByteReader in, u32 size) {
  require(in.word() == size);
  Step step{.kind = Step::kNames, .value = in.word()};
  const bool uses_range_coder = in.byte() != 0;
  require(in.ok() && !uses_range_coder && step.value <= size);
  const std::vector<NameStreams> places = add_name_streams(in);
  require(places.size() > 1);
  const u64 rows = places[0][static_cast<int>(Token::kDifferent)].count / sizeof(u32);
  step.extra = reserve(sizeof(u32) * u64{step.value});
  step.spare = reserve(sizeof(NameToken) * rows * (places.size() - 1));
  return add_step(step, {reinterpret_cast<const u8*>(places.data()), places.size() * sizeof(NameStreams)}, size);
}

// A GPU starts the blocks in this order, and two neighbours hold their scratch until both are done.
BlockSteps BlockPlanner::finish() {
  std::ranges::stable_sort(blocks_, std::greater(), [&](Extent block) {
    return steps_[block.end() - 1].kind >= Step::kNumbers ? steps_[block.end() - 1].in.count
                                                          : steps_[block.end() - 1].out.count;
  });
  return {bytes_, steps_, blocks_, work_bytes_};
}

}  // namespace plait::codecs
