#include "src/tiles/window_finder.hpp"

#include <algorithm>

#include "callers/stages/window_cutter.hpp"

namespace plait::tiles {

void WindowFinder::find_candidates(const Tile& tile, int sample, device::TileStages& stages, output::WorkCounts& work) {
  sample_ = sample;
  const std::span<const reads::LoadedSegment> segments = loader_->segments();
  std::vector<stages::PloidyStep> ploidies;
  std::vector<stages::ForcedEvent> forced;
  for (int index = 0; index < size_of(segments); ++index) {
    if (segments[index].reads.count == 0) continue;
    const Segment& segment = tile.segments[index];
    const RefView ref = loader_->ref_of(index);
    context_->ploidies->each_stretch(segment.contig, ref.range(), [&](Range part, std::span<const int> by_sample) {
      ploidies.push_back({segments[index].ref.first + (part.begin - ref.origin), by_sample[sample]});
    });
    const std::size_t first = forced.size();
    for (const records::ForcedSite& site :
         records::forced_sites_in(context_->forced, segment.contig, segment.range().padded(kReadHalo))) {
      for (const Event& event : site.events) forced.push_back({index, event});
    }
    std::ranges::sort(std::span(forced).subspan(first), std::less(), &stages::ForcedEvent::event);
  }
  const bool is_even = context_->model->learnt().samples[sample].profile.coverage.median > 0;
  const stages::TileEvidence evidence =
      ploidies.empty() ? stages::TileEvidence()
                       : stages.find_candidates({ploidies, forced, context_->model->designs(), is_even,
                                                 stages::LibraryErrors::of(*context_->model, sample)});
  bins_ = evidence.bins;
  breaks_.clear();
  for (std::size_t index = 0; index < evidence.breaks.size(); ++index) {
    if (evidence.breaks[index].sample == sample)
      breaks_.push_back({evidence.breaks[index], evidence.break_depths[index]});
  }
  copy_model_.reset();
  work[output::Count::kReadsWithoutMapq] += evidence.reads_without_mapq;
  candidates_.arrange(evidence.candidates, size_of(segments));
}

const WindowPlan& WindowFinder::cut_windows(const Tile& tile) {
  plan_.windows.clear();
  plan_.seeds.clear();
  for (int index = 0; index < size_of(tile.segments); ++index) {
    const Segment& segment = tile.segments[index];
    stages::append_windows(candidates_.of(index), segment, index, context_->reads->contigs()[segment.contig].length,
                           plan_);
  }
  for (Window& window : plan_.windows)
    window.ploidy = context_->ploidies->highest(tile.segments[window.segment].contig, window.owned, sample_);
  return plan_;
}

long_reads::LongIndelZones WindowFinder::long_indel_zones(int segment) const {
  std::vector<long_reads::SeenBreak> own = breaks_;
  std::erase_if(own, [&](const long_reads::SeenBreak& one) { return one.segment != segment; });
  return long_reads::find_zones(std::move(own), loader_->ref_of(segment));
}

model::CopyNumberEvidence WindowFinder::copy_number(const Window& window, int contig) {
  if (bins_.empty() || !context_->genotyper.parts.has(model::Part::kForeignReads)) return {};
  if (copy_model_ && copy_segment_ == window.segment) return copy_model_->infer(window.owned);
  const model::ErrorModel& model = *context_->model;
  const RefView ref = loader_->ref_of(window.segment);
  const Range bins{ref.origin / model::kBinLength, ((ref.range().end - 1) / model::kBinLength) + 1};
  const model::CoverageTrack track{
      bins_.subspan(stages::bin_index(loader_->segments(), window.segment, bins.begin), bins.length()),
      bins.begin,
      ref.bases,
      ref.origin,
      context_->reads->contigs()[contig].name,
      context_->reads->contigs()[contig].length};
  copy_segment_ = window.segment;
  return copy_model_
      .emplace(track, model.learnt().samples[sample_].profile.coverage,
               model.snp_heterozygosity() * model.divergence(sample_).heterozygous)
      .infer(window.owned);
}

std::span<calls::WindowRequest> WindowFinder::genotype_requests(const Tile& tile) {
  requests_.clear();
  for (const Window& window : plan_.windows) {
    const int contig = tile.segments[window.segment].contig;
    const bool is_for_host = context_->ploidies->at(contig, window.owned.begin).end < window.owned.end ||
                             !records::forced_sites_in(context_->forced, contig, window.owned).empty();
    requests_.push_back({{window.ploidy, copy_number(window, contig)}, is_for_host});
  }
  return requests_;
}

}  // namespace plait::tiles
