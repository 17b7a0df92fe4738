#include "src/tiles/set_finder.hpp"

namespace plait::tiles {

SetFinder::SetFinder(const CallContext& context) : context_(context) {
  context_.output = OutputRules();
  context_.realigns = context_.reads_on_device = context_.rules.lists_dropped = false;
  context_.genotyper_place = options::GenotyperChoice::kHost;
}

std::vector<phase::Renaming> SetFinder::true_names(const phase::SegmentPhase& phase, int sample,
                                                   const std::function<bool(int)>& is_needed) {
  constexpr int kFirstSpan = 2000;
  constexpr int kGrowth = 4;
  std::vector<phase::Renaming> renamings;
  for (const auto& [name, earlier] : phase.sets) {
    if (!earlier || !is_needed(name.pos)) continue;
    // No set crosses a multiple of kLongestShortSet, so this ends.
    for (int span = kFirstSpan;; span *= kGrowth) {
      const int floor = std::max(0, *earlier - kMaxWindowLength) / phase::PhaseRules::kLongestShortSet *
                        phase::PhaseRules::kLongestShortSet;
      const phase::SegmentPhase before =
          phase_over({phase.contig, {std::max(floor, *earlier - span), *earlier + 1}}, sample);
      const phase::InSet found = before.set_of(*earlier);
      const phase::SegmentPhase::Set& set = before.sets.at(found.set);
      if (set.earlier) continue;
      renamings.push_back({name.pos, set.name, found.flipped != phase.set_of(*earlier).flipped});
      break;
    }
  }
  return renamings;
}

phase::SegmentPhase SetFinder::phase_over(Interval interval, int sample) {
  if (!source_) {
    source_ = std::make_unique<TileSource>(context_);
    caller_ = std::make_unique<SampleCaller>(context_, source_->loader());
  }
  const Tile tile{{{interval.contig, {interval.range}}}};
  const Tile loaded = with_phase_context(tile, context_);
  output::WorkCounts work;
  std::vector<output::WindowOutput> reports;
  const std::unique_ptr<device::TileStages> stages = source_->load(*cpu_, loaded, work);
  if (const int samples = size_of(context_.reads->samples()); samples > 1)
    stages->choose_sample(sample, samples, source_->loader().segments());
  caller_->score(*cpu_, tile, loaded, sample, *stages, work);
  return std::move(caller_->call_segment(0, reports, work).phases[0]);
}

}  // namespace plait::tiles
