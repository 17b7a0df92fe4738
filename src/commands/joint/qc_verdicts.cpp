#include "src/commands/joint/qc_verdicts.hpp"

#include <spdlog/fmt/fmt.h>

#include <boost/math/special_functions/gamma.hpp>

#include "src/commands/joint/cohort_reader.hpp"

namespace plait::joint {
namespace {

// KING's least kinship for each degree. Each lies halfway between two degrees, on a logarithmic scale.
constexpr double kDuplicateKinship = 0.354;
constexpr double kFirstDegreeKinship = 0.177;
constexpr double kSecondDegreeKinship = 0.0884;
constexpr double kThirdDegreeKinship = 0.0442;
/// At this kinship, two samples differ at no more than a tenth as many markers as one of them has hets.
constexpr double kSameGenotypesKinship = 0.475;

/// Relatives share their expected part of the genome only on average over many crossovers. This is a third of a
/// human's.
constexpr int kLeastStretchesForDegrees = 100;
/// Siblings have the same genotypes in a quarter of the genome, but hardly ever in this many stretches at once.
constexpr int kLeastStretchesForDuplicates = 20;
/// Unrelated samples share a het at most half the time, so they share this many by chance once in a billion pairs.
constexpr int kLeastHetsForDuplicates = 30;
/// With this many hets, the standard error is half the width of the second degree's range.
constexpr int kLeastHetsForDegrees = 128;
/// Chance puts an estimate this many standard errors off once in a billion pairs, and 10,000 samples have 50 million.
constexpr double kSureStandardErrors = 6;
/// At low depth, hets reach kConfidentGq sooner than homozygotes, so that strangers look related.
constexpr double kLeastConfidentRate = 0.8;
/// Samples without reads have equal depths too, so equal depths count only with this many variants.
constexpr u64 kLeastVariantsForSameReads = 5;

/// IBS0 for each het. Strangers have about 0.2 and siblings 0.05. Parent and child have only errors, well under this.
constexpr double kMostParentIbs0PerHet = 0.01;
/// Wrong calls and new mutations stay under this share of a true trio's sites. A wrong parent gives 0.1 or more.
constexpr double kMostTrueTrioErrorRate = 0.02;
/// The chance that a family at one of those two limits is accused. Real ones are far under the limits.
constexpr double kFalseAlarmChance = 1e-3;

/// In a large cohort, this many markers show most pairs to be too distant to list.
constexpr int kScreeningMarkers = 4096;
constexpr double kScreeningStandardErrors = 4;
/// This many samples are compared with all others at once, which bounds the pairs that wait to be sorted.
constexpr int kRowsAtOnce = 64;

/// Whether `count` is too high for a Poisson count with this mean.
bool is_too_many(u64 count, double mean) {
  const auto observed = static_cast<double>(count);
  return observed > mean && boost::math::gamma_p(observed, mean) < kFalseAlarmChance;
}

/// It counts one het more, so that a pair without hets is allowed some errors too.
double most_parent_ibs0(const PairCounts& counts) {
  return kMostParentIbs0PerHet * (1 + std::max(counts.first_het, counts.second_het));
}

bool is_shallow(const SampleQc& sample) { return sample.confident_rate().value_or(0) < kLeastConfidentRate; }

bool have_same_reads(const SampleQc& one, const SampleQc& other) {
  return one.fingerprint == other.fingerprint && std::min(one.variants, other.variants) >= kLeastVariantsForSameReads;
}

Relation degree_of(const PairCounts& counts, double kinship) {
  if (kinship >= kDuplicateKinship) return Relation::kDuplicate;
  if (kinship >= kFirstDegreeKinship)
    return counts.ibs0 > most_parent_ibs0(counts) ? Relation::kSiblings : Relation::kParentChild;
  if (kinship >= kSecondDegreeKinship) return Relation::kSecondDegree;
  return kinship >= kThirdDegreeKinship ? Relation::kThirdDegree : Relation::kUnrelated;
}

Relation relation_of(const PairQc& pair, const QcResults& results) {
  const SampleQc& one = results.samples[pair.first];
  const SampleQc& other = results.samples[pair.second];
  if (have_same_reads(one, other)) return Relation::kSameReads;
  const int hets = pair.counts.fewer_hets();
  const double kinship = pair.counts.kinship().value_or(0);
  const bool is_deep = !is_shallow(one) && !is_shallow(other);
  if (is_deep && results.stretches >= kLeastStretchesForDegrees && hets >= kLeastHetsForDegrees)
    return degree_of(pair.counts, kinship);
  if (kinship < kSameGenotypesKinship || hets < kLeastHetsForDuplicates) return Relation::kTooFewSites;
  if (results.stretches >= kLeastStretchesForDuplicates)
    return is_deep ? Relation::kDuplicate : Relation::kSameGenotypes;
  // A small region has few haplotypes, so that strangers are often nearly the same there.
  return pair.counts.squared_distance() == 0 ? Relation::kSameGenotypes : Relation::kTooFewSites;
}

Finding finding_of(const PairQc& pair, bool has_pedigree) {
  if (pair.relation == Relation::kSameReads || pair.relation == Relation::kDuplicate) return Finding::kDuplicate;
  // Parent and child share an allele everywhere, so this test holds in a region of any size.
  if (pair.is_parent_child && is_too_many(pair.counts.ibs0, most_parent_ibs0(pair.counts))) return Finding::kNotParent;
  if (!has_pedigree || pair.relation < Relation::kParentChild) return Finding::kNone;
  const double kinship = pair.counts.kinship().value_or(0);
  if (std::abs(kinship - pair.expected) < kSureStandardErrors * pair.counts.standard_error()) return Finding::kNone;
  // True kinship often strays into the next degree, so only a difference of two degrees is a contradiction.
  if (pair.expected >= kSecondDegreeKinship && kinship < kThirdDegreeKinship) return Finding::kNotRelated;
  if (kinship >= kSecondDegreeKinship && kinship >= 4 * pair.expected) return Finding::kUnexpectedRelatives;
  return Finding::kNone;
}

bool is_surely_distant(const MarkerPlanes& planes, int first, int second) {
  if (planes.markers <= kScreeningMarkers) return false;
  const PairCounts counts = planes.compare(first, second, kScreeningMarkers);
  return counts.kinship().value_or(0) + (kScreeningStandardErrors * counts.standard_error()) < kSecondDegreeKinship;
}

/// The pairs to list of one sample with the samples after it.
std::vector<PairQc> pairs_of(int first, const MarkerPlanes& planes, const Ancestry& ancestry,
                             const QcResults& results) {
  const std::vector<double> expected = ancestry.kinships_of(first);
  const auto is_parent = [&](int parent, int child) {
    return std::ranges::count(ancestry.parents_of(child), parent) > 0;
  };
  std::vector<PairQc> pairs;
  for (int second = first + 1; second < size_of(results.samples); ++second) {
    const bool is_wanted = size_of(results.samples) <= kMostSamplesForAllPairs ||
                           expected[second] >= kThirdDegreeKinship ||
                           have_same_reads(results.samples[first], results.samples[second]);
    if (!is_wanted && is_surely_distant(planes, first, second)) continue;
    PairQc pair{first, second, planes.compare(first, second), expected[second],
                is_parent(first, second) || is_parent(second, first)};
    pair.relation = relation_of(pair, results);
    pair.finding = finding_of(pair, results.has_pedigree);
    if (is_wanted || (pair.relation != Relation::kTooFewSites && pair.relation <= Relation::kSecondDegree))
      pairs.push_back(pair);
  }
  return pairs;
}

void keep_first_pairs(std::vector<PairQc>& pairs) {
  std::ranges::sort(pairs, {}, [](const PairQc& pair) {
    return std::tuple(pair.finding, -pair.counts.kinship().value_or(-HUGE_VAL), pair.first, pair.second);
  });
  if (pairs.size() > kMostListedPairs) pairs.resize(kMostListedPairs);
}

void list_pairs(const MarkerPlanes& planes, const Ancestry& ancestry, QcResults& results) {
  for (int first = 0; first < size_of(results.samples); first += kRowsAtOnce) {
    std::vector<std::vector<PairQc>> rows(std::min(kRowsAtOnce, size_of(results.samples) - first));
    in_parallel(size_of(rows), [&](int row) { rows[row] = pairs_of(first + row, planes, ancestry, results); });
    for (const std::vector<PairQc>& row : rows) {
      results.listable_pairs += row.size();
      results.all_warnings += row.size() - std::ranges::count(row, Finding::kNone, &PairQc::finding);
      results.pairs.insert(results.pairs.end(), row.begin(), row.end());
      if (size_of(results.pairs) > 2 * kMostListedPairs) keep_first_pairs(results.pairs);
    }
  }
  keep_first_pairs(results.pairs);
}

std::string sentence_of(const PairQc& pair, const QcResults& results) {
  const std::string both = results.samples[pair.first].name + " and " + results.samples[pair.second].name;
  const double kinship = pair.counts.kinship().value_or(0);
  if (pair.relation == Relation::kSameReads)
    return both + " are duplicates: they have the same depths at every site, so they are the same reads.";
  if (pair.finding == Finding::kDuplicate)
    return fmt::format("{} are duplicates or identical twins: their kinship is {:.3f}.", both, kinship);
  if (pair.finding == Finding::kNotParent) {
    return fmt::format("{} are parent and child in the PED, but share no allele at {} of {} SNPs{}.", both,
                       pair.counts.ibs0, pair.counts.sites,
                       pair.relation == Relation::kSiblings ? ": they look like siblings" : "");
  }
  return fmt::format("{} have a kinship of {:.3f} ({}), but the PED gives {:.3g}.", both, kinship,
                     name_of(pair.relation), pair.expected);
}

void judge_trio(const MarkerPlanes& planes, TrioQc& trio, QcResults& results) {
  trio.father_ibs0 = planes.compare(trio.child, trio.father).ibs0;
  trio.mother_ibs0 = planes.compare(trio.child, trio.mother).ibs0;
  if (!is_too_many(trio.errors, kMostTrueTrioErrorRate * static_cast<double>(trio.sites))) return;
  trio.finding = Finding::kMendelianErrors;
  ++results.all_warnings;
  results.warnings.push_back(
      {trio.finding,
       {trio.child, trio.father, trio.mother},
       fmt::format("{} does not fit the PED's father {} and mother {}: {} of {} sites ({:.1f}%) are Mendelian errors. "
                   "The child shares no allele with the father at {} SNPs, and with the mother at {}.",
                   results.samples[trio.child].name, results.samples[trio.father].name,
                   results.samples[trio.mother].name, trio.errors, trio.sites, 100 * trio.error_rate().value_or(0),
                   trio.father_ibs0, trio.mother_ibs0)});
}

/// Says why pairs have too few sites.
void note_limits(QcResults& results) {
  if (results.samples.size() < 2) return;
  if (results.stretches < kLeastStretchesForDegrees) {
    results.notes.push_back(fmt::format(
        "There are too few sites to tell degrees of kinship. That needs SNPs in {} stretches of {} Mb, and the {} here "
        "lie in {}. Samples with the same reads, and the PED's parents, are still checked.",
        kLeastStretchesForDegrees, kStretchBases / 1'000'000, results.markers, results.stretches));
  } else if (const auto few = std::ranges::count(results.pairs, Relation::kTooFewSites, &PairQc::relation); few > 0) {
    results.notes.push_back(fmt::format("Listed pairs with too few sites to tell their degree of kinship: {}.", few));
  }
  if (const auto shallow = std::ranges::find_if(results.samples, is_shallow); shallow != results.samples.end()) {
    results.notes.push_back(fmt::format(
        "In {} of the samples, such as {}, under {:.0f}% of the SNP calls are diploid with GQ {}. Their kinship is not "
        "judged.",
        std::ranges::count_if(results.samples, is_shallow), shallow->name, 100 * kLeastConfidentRate, kConfidentGq));
  }
}

void note_relatives(QcResults& results) {
  const auto same = std::ranges::find(results.pairs, Relation::kSameGenotypes, &PairQc::relation);
  if (same != results.pairs.end()) {
    results.notes.push_back(
        fmt::format("In {} of the listed pairs, such as {} and {}, the confident genotypes agree. They may be "
                    "duplicates, but there are too few sites to tell.",
                    std::ranges::count(results.pairs, Relation::kSameGenotypes, &PairQc::relation),
                    results.samples[same->first].name, results.samples[same->second].name));
  }
  const auto relatives = std::ranges::count_if(results.pairs, [](const PairQc& pair) {
    return pair.relation >= Relation::kParentChild && pair.relation <= Relation::kSecondDegree;
  });
  if (relatives > 0)
    results.notes.push_back(fmt::format("Listed pairs of relatives of the first or second degree: {}.", relatives));
}

}  // namespace

std::string_view name_of(Relation relation) {
  constexpr std::array kNames = {"too few sites",       "same genotypes",   "same reads",
                                 "duplicates or twins", "parent and child", "siblings",
                                 "second degree",       "third degree",     "unrelated"};
  return kNames.at(static_cast<int>(relation));
}

std::string_view name_of(Finding finding) {
  constexpr std::array kNames = {"duplicate",   "mendelian_errors",     "not_parent",
                                 "not_related", "unexpected_relatives", ""};
  return kNames.at(static_cast<int>(finding));
}

void judge_cohort(const MarkerPlanes& planes, const Ancestry& ancestry, QcResults& results) {
  results.markers = planes.markers;
  results.stretches = planes.stretches;
  list_pairs(planes, ancestry, results);
  for (const PairQc& pair : results.pairs) {
    if (pair.finding != Finding::kNone)
      results.warnings.push_back({pair.finding, {pair.first, pair.second}, sentence_of(pair, results)});
  }
  for (TrioQc& trio : results.trios) judge_trio(planes, trio, results);
  std::ranges::stable_sort(results.warnings, {}, &QcWarning::finding);
  note_limits(results);
  note_relatives(results);
}

}  // namespace plait::joint
