#pragma once
// What `call` and `recall` share around their own output: regions, tiles, the report and the files by window.

#include <functional>
#include <optional>

#include "plait/detail/base/stopwatch.hpp"
#include "src/engine/call_setup.hpp"
#include "src/engine/segment_writer.hpp"
#include "src/output/run_report.hpp"
#include "src/output/window_files.hpp"

namespace plait::engine {

/// Throws if an output of the options, or one of `more_outputs`, is an input or another output or cannot be
/// written, or if an input cannot be opened.
void check_paths(const options::CallOptions& options, std::vector<std::string> more_outputs = {});

class CallRun {
 public:
  /// Opens the inputs and the lesser outputs. `options` must outlive it.
  explicit CallRun(const options::CallOptions& options);

  [[nodiscard]] const CallSetup& setup() const { return setup_; }
  /// What the options select, of the contigs that the reference has.
  [[nodiscard]] const RegionSet& wanted() const { return wanted_; }

  /// Refuses a file of unusable reads, opens the device, and finds the model. The caller sets what the context writes.
  CallContext& prepare();

  /// Tiles over intervals that are sorted within each contig.
  [[nodiscard]] std::vector<Tile> plan(std::span<const Interval> intervals) const;

  /// As `run_pipeline`.
  void call(std::span<const Interval> intervals, const std::function<void(const TileOutput&)>& write);

  /// Closes all outputs, then gives all their names.
  output::RunReport finish(std::span<vcf::VcfWriter* const> writers);

 private:
  Stopwatch clock_;
  const options::CallOptions* options_;
  bool has_regions_ = false;  ///< they may come from a pipe, so are read once
  RegionSet wanted_{{}};
  CallSetup setup_;
  std::optional<files::PendingFile> stats_;
  output::WindowFiles window_files_;
  CallContext context_;
  output::RunReport report_;
};

}  // namespace plait::engine
