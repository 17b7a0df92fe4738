#pragma once
// What `call` and `recall` share: the regions, the tiles, the report, and the files other than the VCF and gVCF.

#include <functional>
#include <optional>

#include "callers/phase/set_joiner.hpp"
#include "plait/detail/base/stopwatch.hpp"
#include "src/engine/call_setup.hpp"
#include "src/engine/haplotagger.hpp"
#include "src/output/run_report.hpp"
#include "src/output/window_files.hpp"
#include "src/qc/qc_files.hpp"

namespace plait::engine {

/// Throws if an input cannot be opened, or if an output (including `outputs`) cannot be written or is also an
/// input or another output.
void check_paths(const options::CallOptions& options, std::vector<std::string> outputs = {});

class CallRun {
 public:
  /// Opens the inputs, and the outputs other than the VCF and gVCF. `options` must outlive it.
  explicit CallRun(const options::CallOptions& options);

  [[nodiscard]] const CallSetup& setup() const { return setup_; }
  /// The regions that the options select, on the contigs that the reference has.
  [[nodiscard]] const RegionSet& wanted() const { return wanted_; }

  /// Rejects files of unusable reads, opens the device and gets the model. The caller then sets the context's outputs.
  CallContext& prepare();

  /// Cuts intervals, which must be sorted within each contig, into tiles.
  [[nodiscard]] std::vector<Tile> plan(std::span<const Interval> intervals) const;

  /// For a shard that starts here: calls the wanted regions before it, as far back as the phase sets of long reads go,
  /// so that `call` continues those sets.
  void go_on_from(Interval start);

  /// Plans the tiles and passes them to `run_pipeline`.
  void call(std::span<const Interval> intervals, const std::function<void(const TileOutput&)>& write);

  /// Closes all outputs, and only then commits them together.
  output::RunReport finish(std::span<vcf::VcfWriter* const> writers);

 private:
  void read_regions(std::span<const Contig> contigs);
  void start_qc();
  void start_haplotags(std::span<const Interval> called);

  Stopwatch clock_;
  const options::CallOptions* options_;
  bool has_regions_ = false;  ///< regions may come from a pipe, so they are read only once
  RegionSet wanted_{{}};
  std::vector<qc::Target> targets_;
  CallSetup setup_;
  std::optional<files::PendingFile> stats_;
  output::WindowFiles window_files_;
  std::optional<qc::QcFiles> qc_;
  std::optional<Haplotagger> haplotagger_;
  CallContext context_;
  std::vector<phase::SetJoiner> joiners_;  ///< by sample, after `go_on_from`
  output::RunReport report_;
};

}  // namespace plait::engine
