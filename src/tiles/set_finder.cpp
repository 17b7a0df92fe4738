#include "src/tiles/set_finder.hpp"

namespace plait::tiles {

SetFinder::SetFinder(CallContext context) : context_(std::move(context)) {
  context_.output = OutputRules();
  context_.realigns = context_.reads_on_device = context_.rules.lists_dropped = false;
  context_.genotyper_place = options::GenotyperChoice::kHost;
}

std::vector<phase::Renaming> SetFinder::true_names(const phase::SegmentPhase& phase, int sample,
                                                   const std::function<bool(int)>& is_needed) {
  constexpr int kFirstSpan = 2000;
  constexpr int kGrowth = 4;
  constexpr int kLongest = phase::PhaseRules::kLongestShortSet;
  const auto renaming_of = [&](const phase::SegmentPhase& own,
                               const phase::SegmentPhase::Set& set) -> std::optional<phase::Renaming> {
    const auto* found = set.earlier ? known(own.contig, sample, *set.earlier) : nullptr;
    if (found == nullptr) return {};
    return phase::Renaming{set.name.pos, found->first, found->second != own.set_of(*set.earlier).flipped};
  };
  std::vector<phase::Renaming> renamings;
  for (const phase::SegmentPhase::Set& set : phase.sets) {
    if (!set.earlier || !is_needed(set.name.pos)) continue;
    const int goes_on_from = *set.earlier;
    const int floor = std::max(0, goes_on_from - kMaxWindowLength) / kLongest * kLongest;
    for (int span = kFirstSpan; !renaming_of(phase, set); span *= kGrowth) {
      if (span > 2 * kGrowth * kLongest) throw std::logic_error("a phase set has no start");
      const phase::SegmentPhase before =
          phase_over({phase.contig, {std::max(floor, goes_on_from - span), goes_on_from + 1}}, sample);
      std::vector<phase::Renaming> earlier;
      for (const phase::SegmentPhase::Set& other : before.sets) {
        if (const auto renaming = renaming_of(before, other)) earlier.push_back(*renaming);
      }
      remember(before, sample, earlier);
    }
    if (const auto renaming = renaming_of(phase, set)) renamings.push_back(*renaming);
  }
  return renamings;
}

void SetFinder::remember(const phase::SegmentPhase& phase, int sample, std::span<const phase::Renaming> renamings) {
  if (phase.groups.empty()) return;
  const int oldest = phase.groups.front().first - phase::PhaseRules::kLongestShortSet;
  known_.erase(known_.lower_bound({sample, 0, 0}), known_.lower_bound({sample, phase.contig, oldest}));
  for (const auto& [pos, in_set] : phase.groups) {
    const phase::SegmentPhase::Set& set = phase.sets[in_set.set];
    const auto renaming = std::ranges::find(renamings, set.name.pos, &phase::Renaming::from);
    if (!set.earlier) {
      known_[{sample, phase.contig, pos}] = {set.name, in_set.flipped};
    } else if (renaming != renamings.end()) {
      known_[{sample, phase.contig, pos}] = {renaming->to, in_set.flipped != renaming->flips};
    }
  }
}

const std::pair<phase::SetName, bool>* SetFinder::known(int contig, int sample, int pos) const {
  const auto found = known_.find({sample, contig, pos});
  return found == known_.end() ? nullptr : &found->second;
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
