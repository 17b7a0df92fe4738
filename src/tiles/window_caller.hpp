#pragma once

#include <functional>

#include "callers/fractions/allele_verdict.hpp"
#include "callers/genotype/genotyper.hpp"
#include "callers/phase/phase_sets.hpp"
#include "src/output/window_files.hpp"
#include "src/tiles/window_finder.hpp"

namespace plait::tiles {

/// Lets `plait explain` see each window when it is scored and when it is genotyped.
struct WindowObserver {
  std::function<void(int sample, const Window&, const ScoredWindow&, const pairhmm::WindowDetail&,
                     const reads::ReadSet&)>
      scored;
  std::function<void(int sample, const ScoredWindow&, const genotype::WindowGenotypes&)> genotyped;
};

/// The records of a segment's windows, in order.
struct SegmentRecords {
  std::vector<Variant> vcf;
  std::vector<Variant> gvcf;
  std::vector<Range> unresolved;  ///< owned ranges of the windows that were capped or left reads unexplained
  std::vector<fractions::TestedAllele> tested;  ///< the alleles that were tested for low fractions
  // NOLINTNEXTLINE(readability-redundant-member-init): an initialiser may leave it out
  std::vector<phase::SegmentPhase> phases{};  ///< by sample
};

/// Where a window's results go.
struct WindowSink {
  SegmentRecords* records;
  phase::HetGroups* groups;
  std::vector<output::WindowOutput>* reports;
  output::WorkCounts* work;
};

/// Takes a window's calls from the device, or genotypes it if the device has left it to the host.
class WindowCaller {
 public:
  /// The arguments must outlive it.
  WindowCaller(const CallContext& context, const load::TileLoader& loader, WindowFinder& finder,
               WindowObserver observer)
      : context_(&context),
        loader_(&loader),
        finder_(&finder),
        observer_(std::move(observer)),
        genotyper_(context.genotyper) {}

  /// For the window at `index` in the finder's plan. With any `purpose` it appends the window's groups, and with
  /// kRecords the rest too.
  void call(const Segment& segment, int sample, const device::WindowResults& batch, int index, calls::Purpose purpose,
            const WindowSink& sink);

  /// For a device that genotypes the windows.
  [[nodiscard]] calls::CallRequest request_for(std::span<const calls::WindowRequest> windows, int sample) const;

 private:
  struct Task {
    const Segment& segment;
    const Window& window;
    int sample;
    int index;
    bool has_records;
  };

  void take_called(const Task& task, const device::WindowResults& batch, const WindowSink& sink) const;
  void genotype(const Task& task, const pairhmm::ScoredBatch& batch, const WindowSink& sink);

  const CallContext* context_;
  const load::TileLoader* loader_;
  WindowFinder* finder_;
  WindowObserver observer_;
  pairhmm::ScoredWindows scored_windows_;
  genotype::Genotyper genotyper_;
  std::optional<std::pair<int, model::SampleRates>> rates_;  ///< of the last sample
  std::vector<Variant> unwanted_;
};

}  // namespace plait::tiles
