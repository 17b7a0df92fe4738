#pragma once
// A shard's counts, which `plait gather-qc` adds up. The file is CBOR, and only the version that wrote it reads it.

#include "src/qc/results.hpp"

namespace plait::qc {

struct Shard {
  int index = 0;  ///< from 0
  int count = 1;
};

inline constexpr const char* kShardEnding = ".qc.shard";

std::string shard_bytes(Shard shard, const Results& results);

struct GatheredShards {
  Results results;
  std::vector<std::string> prefixes;  ///< of the shards that have any bases, in their order
};

/// Throws unless they are all the shards of one run, each once. They may be in any order.
GatheredShards read_shards(std::span<const std::string> prefixes);

}  // namespace plait::qc
