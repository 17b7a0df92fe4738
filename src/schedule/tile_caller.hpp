#pragma once

#include <string>
#include <vector>

#include "callers/genotyper.hpp"
#include "src/backend/realignment.hpp"
#include "src/io/vcf_packer.hpp"
#include "src/schedule/segment_writer.hpp"

namespace plait {

/// A window that reached a limit, or any if the context realigns. One at the edge of two tiles comes from both.
struct WindowOutput {
  Interval owned;
  std::string limits;  ///< their names, between commas
  std::vector<AlignedRow> rows;
};

struct TileOutput {
  std::string vcf_lines;
  std::string gvcf_lines;
  PackedVcf packed_vcf;  ///< the same, for a job that packs them before their turn
  PackedVcf packed_gvcf;
  std::vector<WindowOutput> windows;
  WorkCounts work;
  u64 bytes = 0;
};

/// Sees a window's steps, each as soon as it is done.
struct WindowWatcher {
  std::function<void(const Window&, const ScoredWindow&, const WindowDetail&)> scored;
  Genotyper::Observer genotyped;
};

/// Takes a tile from the file to its records. One thread uses it, and its memory, for tile after tile.
class TileCaller {
 public:
  explicit TileCaller(const CallContext& context);

  TileOutput call(const Tile& tile, const WindowWatcher& watcher = {});

 private:
  void plan_windows(const Segment& segment, int index, WorkCounts& work);
  void genotype(const Segment& segment, int index, const WindowWatcher& watcher, TileOutput& output);

  const CallContext* context_;
  Backend backend_;
  Genotyper genotyper_;
  WindowPlan plan_;
  SegmentRecords records_;
  SegmentWriter writer_;
};

}  // namespace plait
