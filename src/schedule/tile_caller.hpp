#pragma once

#include <string>
#include <vector>

#include "callers/genotyper.hpp"
#include "src/backend/backend.hpp"
#include "src/backend/realignment.hpp"

namespace plait {

/// What all threads of a run share.
struct CallContext {
  const ReadFiles* reads = nullptr;
  const Reference* reference = nullptr;
  Device* device = nullptr;
  const ErrorModel* model = nullptr;
  ReadRules rules;
  AssemblySettings assembly;
  GenotyperSettings genotyper;
  bool realigns = false;  ///< whether windows are reported with their reads
};

/// A window that reached a limit, or any if the context realigns. One at the edge of two tiles comes from both.
struct WindowOutput {
  Interval owned;
  std::string limits;  ///< their names, between commas
  std::vector<AlignedRow> rows;
};

struct TileOutput {
  std::string vcf_lines;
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
  void genotype(const Segment& segment, int index, const WindowWatcher& watcher, TileOutput& output);
  void write_records(const Segment& segment, TileOutput& output);

  const CallContext* context_;
  Backend backend_;
  Genotyper genotyper_;
  WindowPlan plan_;
  std::vector<Variant> records_;
};

}  // namespace plait
