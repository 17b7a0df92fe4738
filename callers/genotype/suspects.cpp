#include "callers/genotype/suspects.hpp"

#include <algorithm>

#include "callers/fragments/preferences.hpp"

namespace plait::genotype {
namespace {

constexpr int kReadEndBases = 10;

}  // namespace

void Suspects::start(const ScoredWindow& window, const Fragments& fragments, int sample,
                     const HaplotypeGenotypes& genotypes, const model::HaplotypePriors& priors,
                     double duplication_posterior) {
  window_ = &window;
  fragments_ = &fragments;
  genotypes_ = &genotypes;
  priors_ = &priors;
  sample_ = sample;
  best_mapq_ = model_->learnt().samples[sample].profile.best_mapq;
  duplication_posterior_ = duplication_posterior;
  causes_.choose(sample, genotypes.ploidy());
  stutter_.start(window);
  words_ = fragments::set_words(fragments.count());
  const std::size_t haplotypes = window.haplotypes.size();
  pairs_.resize(haplotypes * haplotypes * words_);
  favouring_.resize(words_);
  for (std::size_t h = 0; h < haplotypes; ++h) {
    compared_[h] = 0;
    known_[h].clear();
  }
  sets_.clear();
  suspects_.clear();
  known_groups_.clear();
}

const u64* Suspects::favouring_over(int haplotype, int rival) {
  u64* set = pairs_.data() + (((haplotype * window_->haplotypes.size()) + rival) * words_);
  if (has_bit(compared_[haplotype], rival)) return set;
  compared_[haplotype] |= bit(rival);
  const fragments::Columns& likelihoods = fragments_->likelihoods();
  fragments::find_favouring(likelihoods[haplotype], likelihoods[rival], likelihoods.rows(), fragments::kDecisiveRatio,
                            {set, words_});
  return set;
}

int Suspects::count_favouring(int haplotype, u64 rivals) {
  if (has_bit(rivals, haplotype)) return 0;
  int count = 0;
  for (bool is_first = true; rivals != 0; rivals &= rivals - 1, is_first = false) {
    const u64* set = favouring_over(haplotype, lowest_bit(rivals));
    count = 0;
    for (std::size_t word = 0; u64& kept : favouring_) {
      kept = (is_first ? ~u64{0} : kept) & set[word++];
      count += count_bits(kept);
    }
    if (count == 0) break;
  }
  return count;
}

Suspect* Suspects::find(int genotype, int haplotype) {
  for (const auto& [known, index] : known_[haplotype]) {
    if (known == genotype) return &suspects_[index];
  }
  const u64 own = window_->haplotypes[haplotype];
  const std::span<const int> members = genotypes_->members(genotype);
  u64 rivals = 0;
  u64 novel = own;
  u64 differences = own ^ window_->haplotypes[members[0]];
  for (const int member : members) {
    const u64 events = window_->haplotypes[member];
    rivals |= bit(member);
    novel &= ~events;
    differences = count_bits(own ^ events) < count_bits(differences) ? own ^ events : differences;
  }
  if (count_favouring(haplotype, rivals) == 0) return nullptr;
  known_[haplotype].emplace_back(genotype, size_of(suspects_));
  Suspect& suspect = suspects_.emplace_back();
  suspect.genotype = genotype;
  suspect.haplotype = haplotype;
  suspect.differences = differences;
  suspect.novel = novel;
  suspect.novel_prior = priors_->of_haplotype(novel);
  suspect.favouring = sets_.size();
  for (const u64 word : favouring_) sets_.push_back(word);
  return &suspect;
}

// An aligner with its own scale, such as bowtie2, also lowers MAPQ for mismatches, so there the other reads' MAPQ must
// be low as well.
double Suspects::mean_mapq(const Suspect& suspect) const {
  const auto mapq_of = [&](int fragment) { return std::min<int>(fragments_->mapq(fragment), best_mapq_); };
  const int count = fragments::count_fragments(favouring(suspect));
  int sum = 0;
  fragments::each_fragment(favouring(suspect), [&](int fragment) { sum += mapq_of(fragment); });
  double mean = static_cast<double>(sum) / count;
  if (const int others = fragments_->count() - count; best_mapq_ < kUniqueMappingQuality && others > 0) {
    int total = 0;
    for (int fragment = 0; fragment < fragments_->count(); ++fragment) total += mapq_of(fragment);
    mean = std::max(mean, static_cast<double>(total - sum) / others);
  }
  return mean * kUniqueMappingQuality / best_mapq_;
}

const UnbiasedPriors& Suspects::unbiased_priors(Suspect& suspect) {
  if (suspect.unbiased) return *suspect.unbiased;
  double stuttered = 0;
  for (const int member : genotypes_->members(suspect.genotype)) stuttered += stutter(member, suspect.haplotype);
  return suspect.unbiased.emplace(causes_.unbiased({.depth = fragments_->count_covering(suspect.differences),
                                                    .mapq = mean_mapq(suspect),
                                                    .stutter = stuttered / genotypes_->ploidy(),
                                                    .only_adds_alleles = suspect.differences == suspect.novel,
                                                    .duplication_posterior = duplication_posterior_}));
}

// If the read covers none of the events, the last event's values are read and not used.
inline Suspects::ReadGroups Suspects::groups_of(int fragment, u64 events) const {
  const int read = fragments_->read_at(fragment, events);
  const u64 covered = fragments_->covered_by_read(read) & events;
  const std::size_t count = window_->events.size();
  const ReadAtEvent at_event =
      window_->at_events[(read * count) + lowest_bit(covered | bit(static_cast<int>(count) - 1))];
  return {window_->reads[read].reverse, at_event.end_distance < kReadEndBases * static_cast<int>(covered != 0)};
}

// A fragment may favour a single event without covering it. That counts as a base of quality 0.
inline std::pair<int, int> Suspects::qualities_of(int fragment, u64 events) const {
  const u64 covered = fragments_->covered(fragment) & events;
  const Range mates = fragments_->reads(fragment);
  const u64 by_first = fragments_->covered_by_read(mates.begin);
  const ReadAtEvent* first = &window_->at_events[mates.begin * window_->events.size()];
  const ReadAtEvent* last = &window_->at_events[(mates.end - 1) * window_->events.size()];
  int sum = 0;
  for (u64 left = covered; left != 0; left &= left - 1)
    sum += (has_bit(by_first, lowest_bit(left)) ? first : last)[lowest_bit(left)].quality;
  return {count_bits(events) == 1 ? 1 : count_bits(covered), sum};
}

void Suspects::find_groups(Suspect& suspect) {
  for (const auto& [differences, start] : known_groups_) {
    suspect.groups = start;
    if (differences == suspect.differences) return;
  }
  suspect.groups = sets_.size();
  known_groups_.emplace_back(suspect.differences, suspect.groups);
  const std::span<u64> sets = grow(sets_, kErrorGroups.size() * words_);
  for (std::size_t word = 0; word < words_; ++word) {
    const int first = static_cast<int>(word) * fragments::kSetWordBits;
    u64 reverse = 0;
    u64 near_end = 0;
    u64 all = 0;
    for (int fragment = std::min(fragments_->count(), first + fragments::kSetWordBits) - 1; fragment >= first;
         --fragment) {
      const ReadGroups groups = groups_of(fragment, suspect.differences);
      reverse = (2 * reverse) + u64{groups.reverse};
      near_end = (2 * near_end) + u64{groups.near_end};
      all = (2 * all) + 1;
    }
    const auto word_of = [&](FragmentGroup which) -> u64& {
      return sets[(static_cast<std::size_t>(which) * words_) + word];
    };
    word_of(FragmentGroup::kForward) = all & ~reverse;
    word_of(FragmentGroup::kReverse) = reverse;
    word_of(FragmentGroup::kReadEnds) = near_end;
  }
}

// Errors come in runs. The first is priced by the mean base quality, and the others cost as much as linked variants.
const Suspect::ErrorPriors& Suspects::error_priors(Suspect& suspect) {
  if (suspect.errors) return *suspect.errors;
  Suspect::ErrorPriors& priors = suspect.errors.emplace();
  std::array<int, kErrorGroups.size()> bases{};
  std::array<int, kErrorGroups.size()> qualities{};
  fragments::each_fragment(favouring(suspect), [&](int fragment) {
    const auto [reverse, near_end] = groups_of(fragment, suspect.differences);
    const auto [count, sum] = qualities_of(fragment, suspect.differences);
    const std::array is_in = {1 - static_cast<int>(reverse), static_cast<int>(reverse), static_cast<int>(near_end)};
    for (std::size_t index = 0; index < kErrorGroups.size(); ++index) {
      bases[index] += is_in[index] * count;
      qualities[index] += is_in[index] * sum;
    }
  });
  for (std::size_t index = 0; index < kErrorGroups.size(); ++index) {
    const double first = shared_error_prior(bases[index], qualities[index]);
    if (first == 0) continue;
    priors[index] = Wide(first) * priors_->of_haplotype(suspect.differences) /
                    priors_->of_haplotype(bit(lowest_bit(suspect.differences)));
    find_groups(suspect);
  }
  return priors;
}

}  // namespace plait::genotype
