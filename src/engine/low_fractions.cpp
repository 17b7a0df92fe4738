#include "src/engine/low_fractions.hpp"

#include "callers/fractions/junction.hpp"
#include "callers/model/sex_chromosomes.hpp"
#include "plait/detail/exec/host_memory.hpp"

namespace plait::engine {
namespace {

using fractions::TestedAllele;

/// The default for --mitochondria, which is also DRAGEN's.
constexpr double kHeteroplasmy = 0.02;

/// The positions at each end of the circular contig that a read across the junction can reach.
int junction_reach(const Contig& contig) { return std::min(kMaxReadLength, contig.length / 2); }

fractions::FractionRules rules_on(const CallContext& context, int contig) {
  const tiles::LowFractions& wanted = context.low_fractions;
  fractions::FractionRules rules{
      wanted.min_fraction, context.genotyper.min_quality,
      contig == wanted.circle || model::is_mitochondrial(context.reads->contigs()[contig].name)};
  if (contig == wanted.circle && (rules.min_fraction == 0 || rules.min_fraction > kHeteroplasmy))
    rules.min_fraction = kHeteroplasmy;
  return rules;
}

/// A segment of loaded reads, and where its alleles are wanted.
struct SearchedSegment {
  Range range;
  RefView ref;
  fractions::FractionRules rules;
};

/// Calls `take(seen, verdicts)` in order. Every sample is counted at the alleles of all.
template <class Take>
void test_alleles(const CallContext& context, std::span<const SearchedSegment> searched,
                  std::span<reads::LoadedSegment> segments, device::TileStages& stages, Take take) {
  const int samples = size_of(context.reads->samples());
  const auto choose = [&](int sample) {
    if (samples > 1) stages.choose_sample(sample, samples, segments);
  };
  std::vector<fractions::SegmentSearch> searches;
  searches.reserve(searched.size());
  for (const SearchedSegment& one : searched) searches.push_back({one.range, one.rules.min_fraction});
  std::vector<fractions::SeenAllele> alleles;
  const auto key = [](const fractions::SeenAllele& allele) { return std::tie(allele.segment, allele.event); };
  for (int sample = 0; sample < samples; ++sample) {
    choose(sample);
    std::ranges::copy(stages.find_seen_alleles(searches), std::back_inserter(alleles));
    std::ranges::sort(alleles, std::less(), key);
    alleles.erase(std::ranges::unique(alleles, std::equal_to(), key).begin(), alleles.end());
  }
  std::vector<std::vector<fractions::SampleVerdict>> verdicts(alleles.size());
  for (int sample = 0; sample < samples && !alleles.empty(); ++sample) {
    choose(sample);
    const auto counts = stages.count_seen_alleles({alleles, context.model->designs(), context.rules.merge_duplicates});
    for (std::size_t index = 0; index < alleles.size(); ++index) {
      const SearchedSegment& own = searched[alleles[index].segment];
      verdicts[index].push_back(
          fractions::test_allele(alleles[index].event, own.ref, counts[index], *context.model, sample, own.rules));
    }
  }
  for (std::size_t index = 0; index < alleles.size(); ++index) take(alleles[index], std::move(verdicts[index]));
}

void sort_alleles(std::vector<TestedAllele>& alleles) {
  std::ranges::sort(alleles, {},
                    [](const TestedAllele& allele) { return std::tie(allele.pos, allele.ref, allele.alt); });
}

}  // namespace

std::vector<std::vector<TestedAllele>> test_tile_alleles(const CallContext& context, const Tile& tile,
                                                         load::TileLoader& loader, device::TileStages& stages) {
  std::vector<std::vector<TestedAllele>> tested(tile.segments.size());
  if (!context.low_fractions.are_called()) return tested;
  std::vector<SearchedSegment> searched;
  for (int index = 0; const Segment& segment : tile.segments) {
    Range range = segment.range().padded(fractions::kNeighbourReach);
    const Contig& contig = context.reads->contigs()[segment.contig];
    if (segment.contig == context.low_fractions.circle)
      range = range.within(Range{0, contig.length}.padded(-junction_reach(contig)));
    searched.push_back({range, loader.ref_of(index++), rules_on(context, segment.contig)});
  }
  if (!loader.ref().empty() &&
      std::ranges::any_of(searched, [](const SearchedSegment& one) { return one.rules.min_fraction > 0; })) {
    test_alleles(context, searched, loader.segments(), stages, [&](const fractions::SeenAllele& seen, auto verdicts) {
      tested[seen.segment].emplace_back(fractions::describe_allele(seen.event, searched[seen.segment].ref)).samples =
          std::move(verdicts);
    });
  }
  for (std::size_t index = 0; index < tested.size(); ++index) {
    if (tile.segments[index].contig == context.low_fractions.circle)
      std::ranges::copy(context.low_fractions.at_junction, std::back_inserter(tested[index]));
    sort_alleles(tested[index]);
    fractions::filter_near_indels(tested[index]);
  }
  return tested;
}

std::vector<TestedAllele> test_junction_alleles(const CallContext& context) {
  const int index = context.low_fractions.circle;
  const Contig& contig = context.reads->contigs()[index];
  const int length = contig.length;
  const int reach = junction_reach(contig);
  const int flank = std::min(length, reach + kReferenceHalo - kReadHalo);
  fasta::Reference reference(*context.reference);
  std::vector<u8> bases(std::size_t{2} * flank);
  reference.fetch(contig, {length - flank, length}, std::span(bases).first(flank));
  reference.fetch(contig, {0, flank}, std::span(bases).last(flank));
  const RefView joined{bases, length - flank};
  const RefView end{std::span(bases).first(flank), length - flank};
  const RefView start{std::span(bases).last(flank), 0};

  load::ReadLoader loader(*context.reads, reference.indexed_path(), context.rules);
  reads::ReadSet at_end;
  reads::ReadSet at_start;
  reads::ReadCounts ignored{};
  // Long reads are cut where the halo ends.
  const int halo = context.reads->has_long_reads() ? kMaxReadLength : 0;
  loader.load({index, {{length - reach, length}}, 0}, halo, end, at_end, ignored);
  loader.load({index, {{0, reach}}, 0}, halo, start, at_start, ignored);
  fractions::JunctionReads junction(joined, length);
  junction.add(at_end, 0);
  junction.add(at_start, length);
  const reads::ReadSet reads = junction.sorted(context.rules);

  std::array segments = {reads::LoadedSegment{joined.origin, whole(bases), {0, reads.size()}}};
  Arena memory = host_arena();
  const std::unique_ptr<device::TileStages> stages = device::open_cpu_device()->start_tile(memory);
  stages->take_reads(reads.view(segments, bases));
  std::vector<TestedAllele> tested;
  const std::array searched = {SearchedSegment{Range{length, length}.padded(reach), joined, rules_on(context, index)}};
  test_alleles(context, searched, segments, *stages, [&](const fractions::SeenAllele& seen, const auto& verdicts) {
    const auto add = [&](const Event& event, RefView ref) {
      tested.emplace_back(fractions::describe_allele(event, ref)).samples = verdicts;
    };
    const Event& event = seen.event;
    if (event.end() <= length) {
      add(event, end);
    } else if (event.pos >= length) {
      add(event.shifted(-length), start);
    } else {
      // A VCF record cannot run over the junction, so such a deletion gets two.
      add(Event::deletion(event.pos, length - event.pos), end);
      add(Event::deletion(0, event.end() - length), start);
    }
  });
  return tested;
}

}  // namespace plait::engine
