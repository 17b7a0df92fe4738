#include "src/qc/segment_survey.hpp"

#include "callers/model/sex_chromosomes.hpp"

namespace plait::qc {
namespace {

/// Pieces end at the multiples of this. So do tiles, which therefore change no piece.
constexpr int kPieceLength = 250;
static_assert(kTileGrid % kPieceLength == 0);

}  // namespace

SegmentSurvey::SegmentSurvey(const Plan& plan, const model::PloidyMap& ploidies, const Segment& segment, int sample)
    : plan_(&plan), ploidies_(&ploidies), contig_(segment.contig), sample_(sample) {
  int bases = 0;
  for (const Range wanted : segment.wanted) {
    const Range parts = plan.parts_over({contig_, wanted});
    for (int part = parts.begin; part < parts.end; ++part) {
      ploidies.each_stretch(contig_, wanted.within(plan.parts[part].range),
                            [&](Range left, std::span<const int> ploidy) {
                              const gvcf::AltCopiesCost one_copy = gvcf::RefConfidence::of(ploidy[sample]).one_copy();
                              while (!left.empty()) {
                                const int length = std::min(left.length(), kPieceLength - (left.begin % kPieceLength));
                                pieces_.push_back({{left.begin, left.begin + length}, one_copy, bases});
                                part_of_piece_.push_back(part);
                                bases += length;
                                left.begin += length;
                              }
                            });
    }
  }
}

// A collapsed copy doubles the depth, so the limit is a little over that. At low depth, chance alone must not reach it.
int SegmentSurvey::max_depth(const model::SampleModel& sample) const {
  constexpr double kMostTimesTypical = 2.5;
  constexpr double kMostStandardDeviations = 7;
  const std::string& name = plan_->contigs[contig_].name;
  const double typical =
      std::max<double>(sample.depth.median, sample.profile.coverage.expected_bases(name) / model::kBinLength);
  if (typical == 0 || model::is_mitochondrial(name)) return std::numeric_limits<int>::max();
  return static_cast<int>(
      std::max(kMostTimesTypical * typical, typical + (kMostStandardDeviations * std::sqrt(typical))));
}

void SegmentSurvey::count_reads(device::TileStages& stages, int index, const model::ErrorModel& model) {
  const callable::Survey survey =
      stages.survey({index, sample_, model.libraries_of(sample_), pieces_, model.contamination(sample_),
                     max_depth(model.learnt().samples[sample_])});
  add_depths(survey.depths);
  ContigTally& contig = tally_.contigs[contig_];
  const std::span<const u32> histogram =
      survey.histogram.first(std::min(size_of(survey.histogram), contig.depths.max + 1));
  contig.histogram.assign(histogram.begin(), histogram.end());
  for (const callable::StateRun& run : survey.runs) callable::append_run(run, runs_);
  for (int copy = 0; copy < size_of(survey.libraries); ++copy)
    tally_.libraries[copy / callable::kLibraryCopies].add(survey.libraries[copy]);
}

void SegmentSurvey::count_nothing(RefView ref) {
  add_depths({});
  ContigTally& contig = tally_.contigs[contig_];
  contig.histogram = {contig.depths.length};
  for (const callable::SurveyPiece& piece : pieces_) callable::append_unread(piece.range, ref, runs_);
}

void SegmentSurvey::add_depths(std::span<const callable::PieceDepth> depths) {
  Depths& all = tally_.contigs[contig_].depths;
  for (std::size_t index = 0; index < pieces_.size(); ++index) {
    const Range range = pieces_[index].range;
    const callable::PieceDepth found = depths.empty() ? callable::PieceDepth() : depths[index];
    const Depths piece{static_cast<u64>(range.length()), found.sum, found.min, found.max};
    all.add(piece);
    tally_.chart[plan_->chart_bin(part_of_piece_[index], range.begin)].add(piece);
    if (!plan_->targets.empty()) tally_.parts[part_of_piece_[index]].depths.add(piece);
  }
}

void SegmentSurvey::count_states(callable::StateRun run, bool is_absent) {
  tally_.states.add(run.state, run.range.length(), is_absent);
  const Range parts = plan_->targets.empty() ? Range() : plan_->parts_over({contig_, run.range});
  for (int part = parts.begin; part < parts.end; ++part) {
    const Range inside = run.range.within(plan_->parts[part].range);
    RegionTally& region = tally_.parts[part];
    region.states.add(run.state, inside.length(), is_absent);
    if (run.state != callable::BaseState::kCallable && !is_absent) region.add_gap(contig_, {inside, run.state});
  }
}

void SegmentSurvey::apply_calls(std::span<const Variant> gvcf, std::span<const Range> unresolved) {
  pieces_ = {};
  part_of_piece_ = {};
  runs_ = callable::with_calls(runs_, gvcf, unresolved);
  for (const callable::StateRun& run : runs_) {
    ploidies_->each_stretch(contig_, run.range, [&](Range range, std::span<const int> ploidy) {
      count_states({range, run.state}, ploidy[sample_] == 0);
    });
  }
  tally_.contigs[contig_].n_bases = tally_.states[callable::BaseState::kRefN];
}

}  // namespace plait::qc
