#pragma once

#include <string>
#include <vector>

#include "callers/genotyper.hpp"
#include "src/backend/backend.hpp"

namespace plait {

/// What all threads of a run share.
struct CallContext {
  const AlignmentFile* reads = nullptr;
  const Reference* reference = nullptr;
  Device* device = nullptr;
  ErrorModel model;
  AssemblySettings assembly;
  GenotyperSettings genotyper;
};

struct TileOutput {
  std::string vcf_lines;
  WorkCounts work;
  u64 bytes = 0;
};

/// Takes a tile from the file to its records. One thread uses it, and its memory, for tile after tile.
class TileCaller {
 public:
  explicit TileCaller(const CallContext& context);

  TileOutput call(const Tile& tile);

 private:
  void write_records(const Segment& segment, TileOutput& output);

  const CallContext* context_;
  Backend backend_;
  Genotyper genotyper_;
  WindowPlan plan_;
  std::vector<Variant> records_;
};

}  // namespace plait
